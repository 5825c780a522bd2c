//! A face detector in the manner of Viola and Jones, on generated pictures: an attentional cascade
//! over Haar features, beside one AdaBoost ensemble that is as accurate.
//!
//!     cargo run --release -p gbt --example cascade

mod pictures;

use std::collections::BTreeSet;
use std::error::Error;

use gbt::{Booster, Dataset, Model, Output, Params, Predict, Table, Trainer, TreeMethod};
use gbt_kernel::Key;

use crate::pictures::{Haar, Window};

/// One window in this many has a face.
const RARITY: usize = 10;

struct Windows {
    all: Vec<Window>,
    is_face: Vec<bool>,
    /// Every feature of every window, which only training and the single ensemble need.
    values: Vec<f32>,
}

impl Windows {
    fn draw(seed: u64, count: usize, features: &[Haar]) -> Self {
        let is_face: Vec<bool> = (0..count).map(|at| at % RARITY == 0).collect();
        let all: Vec<Window> = (0..count)
            .map(|at| Window::draw(Key::new(seed).child(at as u64), is_face[at]))
            .collect();
        let values = all
            .iter()
            .flat_map(|window| features.iter().map(|feature| feature.of(window)))
            .collect();
        Self { all, is_face, values }
    }

    fn data(&self) -> Result<Dataset<'_>, Box<dyn Error>> {
        Ok(Dataset::new(
            Table::from_rows(&self.values, self.values.len() / self.all.len())?,
            &self.is_face,
        ))
    }
}

/// How a detector does on new windows.
#[derive(Debug)]
struct Outcome {
    /// The numbers of faces and of other windows that it accepts.
    found: usize,
    mistaken: usize,
    /// The mean number of features that it computes for a window without a face.
    features: f64,
}

/// Each feature is computed only when a stage asks for it.
fn run_cascade(
    model: &Model,
    test: &Windows,
    features: &[Haar],
) -> Result<Outcome, Box<dyn Error>> {
    let (mut predictor, mut accepted, mut computed) = (model.row_predictor(), [0; 2], [0; 2]);
    for (window, &is_face) in test.all.iter().zip(&test.is_face) {
        let compute = |column: usize| {
            computed[usize::from(is_face)] += 1;
            features[column].of(window).into()
        };
        accepted[usize::from(is_face)] += predictor.predict_lazily(compute, &[])?[0] as usize;
    }
    let others = test.is_face.iter().filter(|&&is_face| !is_face).count();
    Ok(Outcome {
        found: accepted[1],
        mistaken: accepted[0],
        features: f64::from(computed[0]) / others as f64,
    })
}

/// The fewest of the ensemble's rounds that do as well as `goal`, at the best threshold for that.
fn run_ensemble(model: &Model, test: &Windows, goal: &Outcome) -> Result<Outcome, Box<dyn Error>> {
    let (data, mut sums, mut columns) = (test.data()?, vec![0.0; test.all.len()], BTreeSet::new());
    for (round, tree) in model.trees().iter().enumerate() {
        let votes = model.predict_with(
            data.table(),
            &Predict::new().output(Output::Margin).rounds(round..round + 1),
        )?;
        sums.iter_mut().zip(votes).for_each(|(sum, vote)| *sum += vote);
        columns.extend(tree.columns());
        let of_class = |class| {
            sums.iter()
                .zip(&test.is_face)
                .filter(move |&(_, &is_face)| is_face == class)
                .map(|(&sum, _)| sum)
        };
        let mut faces: Vec<f64> = of_class(true).collect();
        let threshold = *faces.select_nth_unstable_by(goal.found - 1, |a, b| b.total_cmp(a)).1;
        let [mistaken, found] =
            [false, true].map(|class| of_class(class).filter(|&sum| sum >= threshold).count());
        if mistaken <= goal.mistaken {
            return Ok(Outcome { found, mistaken, features: columns.len() as f64 });
        }
    }
    Err("the single ensemble never does as well as the cascade".into())
}

fn compare(
    count: usize,
    stride: usize,
    false_positive_rate: f64,
) -> Result<[Outcome; 2], Box<dyn Error>> {
    let features = Haar::all(stride);
    let [training, held_out, test] = [1, 2, 3].map(|seed| Windows::draw(seed, count, &features));
    let params = Params::new().tree_method(TreeMethod::Hist);
    let cascade = params.clone().booster(Booster::Cascade).false_positive_rate(false_positive_rate);
    let cascade =
        Trainer::new(&cascade).validate("held out", held_out.data()?).train(&training.data()?)?;
    let sizes: Vec<_> =
        cascade.diagnostics.iter().flat_map(|all| &all.stages).map(|stage| stage.trees).collect();
    println!("{} features, and stages of {sizes:?} stumps", features.len());

    let ensemble = params
        .booster(Booster::AdaBoost)
        .class_weight("balanced")
        .n_estimators(2 * cascade.model.rounds());
    let ours = run_cascade(&Model::from_bytes(&cascade.model.to_bytes())?, &test, &features)?;
    let theirs = run_ensemble(&gbt::train(&ensemble, &training.data()?)?, &test, &ours)?;
    for (name, Outcome { found, mistaken, features }) in
        [("cascade", &ours), ("one ensemble", &theirs)]
    {
        let (found, mistaken) = (
            *found as f64 / (count / RARITY) as f64,
            *mistaken as f64 / (count - count / RARITY) as f64,
        );
        println!(
            "{name:>12}: detection rate {found:.4}, false-positive rate {mistaken:.4}, {features:.1} features for each negative window"
        );
    }
    Ok([ours, theirs])
}

fn main() -> Result<(), Box<dyn Error>> {
    compare(100_000, 2, 0.001).map(drop)
}

#[test]
fn the_cascade_computes_far_fewer_features() {
    let [cascade, ensemble] = compare(10_000, 3, 0.02).unwrap();
    assert!(cascade.found > 900 && cascade.mistaken < 400, "{cascade:?}");
    assert!(cascade.features < ensemble.features / 2.0, "{cascade:?} {ensemble:?}");
}
