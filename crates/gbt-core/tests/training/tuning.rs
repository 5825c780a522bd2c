//! The `auto` preset's search, and the noise on splits.

use gbt_core::{Column, Dataset, Model, Params, SparseRows, Table, Trainer, Value, train};
use gbt_kernel::Key;

use crate::paging::cramped;
use crate::workers::on_workers;
use crate::{Sample, assert_fails, auto, rmse, xgboost};

const ROWS: usize = 600;

/// Mostly noise, so that the search ends soon.
fn noisy(seed: u64, rows: usize) -> Sample {
    let mut sample = Sample::new(seed, rows as u64, 7);
    let noise = |row| 9.0 * Key::new(seed).child(row).unit();
    sample.y.iter_mut().zip(0..).for_each(|(y, row)| *y += noise(row));
    sample
}

fn number(model: &Model, name: &str) -> f64 {
    model.header().params[name].to_string().parse().unwrap()
}

#[test]
fn the_chosen_parameters_give_the_model_again() {
    let sample = noisy(1, ROWS);
    let training = Trainer::new(&Params::new()).train(&sample.data()).unwrap();
    let mut params = Params::new();
    params.set_all(training.chosen.iter().cloned()).unwrap();
    let again = Trainer::new(&params).train(&sample.data()).unwrap();
    assert!(again.chosen.is_empty() && training.chosen.len() == 6);
    assert!(again.model.to_bytes() == training.model.to_bytes());
}

#[test]
fn only_the_content_of_the_rows_and_the_seed_matter() {
    // Many rows are the same in all but their labels, and some in those too.
    let mut sample = noisy(2, ROWS).map_labels(|y| f64::from(y > 4.0));
    sample.x.truncate(3);
    let expected = sample.train(&Params::new().n_jobs(1)).to_bytes();
    let shuffled = sample.select((0..ROWS).map(|row| row * 107 % ROWS));
    assert!(shuffled.train(&Params::new().n_jobs(5)).to_bytes() == expected);

    let cells = (0..3 * ROWS).map(|at| (at as u32 % 3, sample.x[at % 3][at / 3]));
    let (columns, values): (Vec<_>, Vec<_>) = cells.unzip();
    let offsets: Vec<_> = (0..=ROWS).map(|row| 3 * row).collect();
    let table = Table::from_sparse(SparseRows::new(3, offsets, columns, values).unwrap()).unwrap();
    let paged = Trainer::new(&Params::new()).paging(cramped(0));
    assert!(paged.train(&Dataset::new(table, &sample.y)).unwrap().model.to_bytes() == expected);

    let found = on_workers(&[50..ROWS, 0..0, 0..50], |link, rows| {
        let share = sample.select(rows);
        Trainer::new(&Params::new()).among(link).train(&share.data()).unwrap().model.to_bytes()
    });
    assert!(found.iter().all(|found| *found == expected));
}

#[test]
fn the_scale_of_the_labels_changes_no_choice() {
    let sample = noisy(3, ROWS);
    let fit = sample.predict(&sample.train(&Params::new()));
    let scaled = sample.map_labels(|y| y * 1e-6 + 1.0).train(&Params::new());
    let scaled: Vec<_> = sample.predict(&scaled).iter().map(|y| (y - 1.0) * 1e6).collect();
    assert!(rmse(&scaled, &fit) < 1e-4);
}

#[test]
fn the_search_follows_the_noise_and_leaves_what_is_set() {
    let path = |model: &Model| number(model, "learning_rate") * model.rounds() as f64;
    let (sample, fresh) = (noisy(4, ROWS), noisy(5, 3000));
    let searched = sample.train(&Params::new());
    let fixed = sample.train(&Params::new().n_estimators(300));
    let error = |model| rmse(&fresh.predict(model), &fresh.y);
    // No model can explain the two uniform noises, of widths 9 and 1.
    let excess = [&searched, &fixed].map(|model| error(model).powi(2) - 82.0 / 12.0);
    assert!(excess[0] < 0.8 * excess[1], "{excess:?}");

    let mut clean = sample.clone();
    clean.y = (0..ROWS).map(|row| sample.x[0][row] * sample.x[3][row]).collect();
    let set = Params::new().max_leaves(5).reg_lambda(0.5).colsample_bytree(0.9).learning_rate(0.25);
    let model = clean.train(&set);
    assert!(path(&model) > 4.0 * path(&searched));
    let names = ["max_leaves", "reg_lambda", "colsample_bynode", "learning_rate"];
    assert_eq!(names.map(|name| number(&model, name)), [5.0, 0.5, 1.0, 0.25]);
}

#[test]
fn the_search_keeps_groups_apart() {
    // A group's rows are copies of one another, and their label is noise.
    let sample = noisy(6, ROWS / 6).select((0..ROWS).map(|row| row / 6));
    let sample =
        Sample { y: (0..ROWS as u64).map(|row| Key::new(row / 6).unit()).collect(), ..sample };
    let groups: Vec<_> = (0..ROWS).map(|row| row / 6).collect();
    let rounds =
        |data: &Dataset<'_>| train(&Params::new().learning_rate(0.5), data).unwrap().rounds();
    // Trials that end soon give way to the usual path.
    assert_eq!(rounds(&sample.data().with_groups(&groups)), 30);
    assert!(rounds(&sample.data()) > 40);
}

#[test]
fn neither_the_levels_of_groups_nor_a_larger_target_end_the_fit_early() {
    let (sample, params) = (Sample::new(8, ROWS as u64, 7), Params::new().learning_rate(0.2));
    let noise: Vec<f64> = (0..ROWS as u64).map(|row| 500.0 * Key::new(row).unit()).collect();
    let both = Dataset::with_label_columns(sample.table(), [&sample.y, &noise].map(Column::new));
    let fit = sample.predict(&train(&params, &both).unwrap());
    assert!(rmse(&fit.into_iter().step_by(2).collect::<Vec<_>>(), &sample.y) < 0.4);

    let mut sample = sample.clone();
    let shops: Vec<f64> = (0..ROWS).map(|row| (row % 10) as f64).collect();
    let level = |shop: &f64| 30.0 * Key::new(*shop as u64).unit();
    sample.y.iter_mut().zip(&shops).for_each(|(y, shop)| *y += level(shop));
    sample.x.push(shops.clone());
    for data in [sample.data().with_groups(&shops), sample.data().with_time(&shops)] {
        assert!(rmse(&sample.predict(&train(&params, &data).unwrap()), &sample.y) < 1.0);
    }
}

#[test]
fn every_fold_of_cross_validation_has_the_settings_of_one_search() {
    let params = Params::new().grow_policy(gbt_core::GrowPolicy::DepthWise).learning_rate(0.3);
    let result = Trainer::new(&params).cross_validate(&noisy(9, ROWS).data(), 2).unwrap();
    let [first, last] = [0, 1].map(|fold| &result.folds[fold].model.header().params);
    assert!(first == last && first["max_depth"] == Value::Integer(6) && !result.chosen.is_empty());
}

#[test]
fn noise_spreads_the_thresholds_of_a_slope_and_keeps_the_gains_true() {
    let x: Vec<f64> = (0..200).map(f64::from).collect();
    let data = Dataset::new(Table::from_columns([Column::new(&x)]).unwrap(), &x);
    let stumps = xgboost().max_depth(1).reg_lambda(0.0).learning_rate(1.0).n_estimators(1);
    let lefts = |noise: f64| {
        let left = |seed| {
            let model =
                train(&stumps.clone().split_noise(noise).random_state(seed), &data).unwrap();
            let nodes = &model.trees()[0].nodes;
            let (left, gain) = (nodes[1].cover, nodes[0].branch.as_ref().unwrap().gain);
            // The two sides' means are always 100 apart.
            assert!((gain / (left * (200.0 - left) / 200.0 * 1e4) - 1.0).abs() < 1e-4);
            left as usize
        };
        (0..30).map(left).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(lefts(0.0), [100].into());
    assert!(lefts(0.3).len() > 20);
    let exact = auto().split_noise(0.3).tree_method(gbt_core::TreeMethod::Exact);
    assert_fails(train(&exact, &data), "`split_noise` needs the tree_method hist or approx");
}

#[test]
fn a_searched_model_keeps_its_monotone_constraints() {
    let sample = noisy(7, ROWS);
    let model = sample.train(&Params::new().monotone_constraints([("0", -1), ("3", 1)]));
    assert_ne!(model.header().params["split_noise"], Value::from(0.0));
    for (column, sign) in [(0, -1.0), (3, 1.0)] {
        let mut raised = sample.clone();
        raised.x[column].iter_mut().for_each(|x| *x += 0.6);
        let pairs = raised.predict(&model).into_iter().zip(sample.predict(&model));
        assert!(pairs.into_iter().all(|(after, before)| sign * (after - before) >= 0.0));
    }
}
