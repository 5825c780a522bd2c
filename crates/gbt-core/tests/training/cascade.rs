//! A cascade's stages against their rates.

use gbt_core::{Booster, Model, Params, Trainer, evaluate};

use crate::Sample;

#[test]
fn each_stage_of_a_cascade_meets_its_rates_on_the_held_out_rows() {
    let [sample, held_out] = [8, 9].map(|seed| {
        let sample = Sample::new(seed, 6000, 60);
        let sum =
            |row: usize| [0, 3, 4, 5].iter().map(|&column| sample.x[column][row]).sum::<f64>();
        Sample { y: (0..6000).map(|row| f64::from(sum(row) > 2.5)).collect(), ..sample.clone() }
    });
    let params = Params::new()
        .booster(Booster::Cascade)
        .stage_detection_rate(0.98)
        .stage_false_positive_rate(0.4)
        .false_positive_rate(0.05);
    let training =
        Trainer::new(&params).validate("held out", held_out.data()).train(&sample.data()).unwrap();
    let (stages, model) = (
        training.diagnostics.unwrap().stages,
        Model::from_bytes(&training.model.to_bytes()).unwrap(),
    );
    assert!(stages.len() >= 3 && training.notes.is_empty(), "{stages:?}");
    assert!(
        stages.iter().all(|stage| stage.detection_rate >= 0.98 && stage.false_positive_rate <= 0.4)
    );
    assert!(stages.is_sorted_by(|a, b| a.negatives > b.negatives));
    assert_eq!(stages.iter().map(|stage| stage.trees).sum::<usize>(), model.rounds());

    let verdicts = held_out.predict(&model);
    let rate = |class: f64| {
        let ours = || verdicts.iter().zip(&held_out.y).filter(|&(_, &y)| y == class);
        ours().map(|(verdict, _)| verdict).sum::<f64>() / ours().count() as f64
    };
    assert!(
        (rate(1.0) - stages.iter().map(|stage| stage.detection_rate).product::<f64>()).abs()
            < 1e-12
    );
    assert!(
        (rate(0.0) - stages.iter().map(|stage| stage.false_positive_rate).product::<f64>()).abs()
            < 1e-12
    );
    assert_eq!(
        evaluate(&model, &held_out.data(), &Params::new()).unwrap()[0].1,
        *training.curves[0].values.last().unwrap()
    );
    assert!(
        Trainer::new(&params.n_estimators(30)).cross_validate(&sample.data(), 2).unwrap().scores()
            [0]
        .mean
            < 0.2
    );
}

#[test]
fn a_stage_that_cannot_meet_its_rates_is_cut_at_its_best() {
    let sample = Sample::new(8, 1500, 60).map_labels(|y| f64::from(y > 1.5));
    let training =
        Trainer::new(&Params::new().booster(Booster::Cascade).stage_false_positive_rate(0.01))
            .train(&sample.data())
            .unwrap();
    assert_eq!(training.curves[0].values.len(), training.model.rounds() + 200);
    assert!(training.notes[0].ends_with("a stage could not meet its rates"));
}
