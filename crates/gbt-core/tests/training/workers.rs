//! Several workers, each with some of the rows, against one that has them all.

use std::ops::ControlFlow;
use std::sync::Arc;

use gbt_core::collective::{self, InProcess};
use gbt_core::{
    Booster, Column, Dataset, Error, GrowPolicy, Params, Round, SamplingMethod, Table, Trainer,
    Training, TreeMethod,
};

use crate::paging::{ROWS, column, cramped, few, mixed, sparse, unit};
use crate::{Sample, assert_fails, rmse, xgboost};

type Rows = std::ops::Range<usize>;

/// One worker has no rows, one has a few, and their order is not the rows'.
const SHARES: [Rows; 4] = [40..4000, 0..0, 4000..ROWS, 0..40];

pub(crate) fn on_workers<T: Send>(
    shares: &[Rows],
    work: impl Fn(Arc<InProcess>, Rows) -> T + Sync,
) -> Vec<T> {
    std::thread::scope(|scope| {
        let links = InProcess::group(shares.len()).into_iter().zip(shares);
        let workers: Vec<_> =
            links.map(|(link, rows)| scope.spawn(|| work(Arc::new(link), rows.clone()))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    })
}

fn results(training: Result<Training, Error>) -> (Vec<u8>, Vec<gbt_core::Curve>) {
    training.map(|it| (it.model.to_bytes(), it.curves)).unwrap()
}

#[track_caller]
fn assert_same<'a>(params: &Params, shares: &[Rows], part: impl Fn(Rows) -> Dataset<'a> + Sync) {
    let trainer = |rows: &Rows| Trainer::new(params).validate("set", part(rows.clone()));
    let expected = results(trainer(&(0..ROWS)).train(&part(0..ROWS)));
    let found = on_workers(shares, |link, rows| {
        // The workers need not have the same threads or memory.
        let trainer =
            if rows.start == 4000 { trainer(&rows).paging(cramped(0)) } else { trainer(&rows) };
        results(trainer.among(link).train(&part(rows)))
    });
    assert!(found.iter().all(|found| *found == expected), "{params:?}");
}

#[test]
fn every_loss_gives_the_bytes_and_metrics_of_one_machine() {
    let sample = Sample::new(1, ROWS as u64, 30_000);
    type Label = fn(f64) -> f64;
    let losses: [(&str, Label); 8] = [
        ("auto", |y| y),
        ("reg:absoluteerror", |y| y),
        ("reg:pseudohubererror", |y| y),
        ("count:poisson", |y| y.abs().round()),
        ("binary:logistic", |y| f64::from(y > 0.0)),
        ("auto", |y| y.round().clamp(0.0, 2.0)),
        ("survival:aft", |y| y + 0.001),
        ("rank:ndcg", |y| y.round().clamp(0.0, 2.0)),
    ];
    for (objective, label) in losses {
        assert_same(&few().objective(objective), &SHARES, |rows| {
            let data =
                Dataset::new(mixed(&sample, &rows), column(&rows, |row| label(sample.y[row])));
            let data = data.with_groups(column(&rows, |row| (row / 20) as f64));
            // One worker's rows all weigh nothing.
            data.with_weights(column(&rows, |row| (row / 40 % 4) as f64 * 0.3))
        });
    }
    for params in [few(), few().objective("reg:quantileerror").quantile_alpha([0.1, 0.9])] {
        assert_same(&params, &SHARES, |rows| {
            Dataset::new(mixed(&sample, &rows), column(&rows, |row| sample.y[row]))
                .with_offset(column(&rows, |row| unit(4, row)))
        });
    }
}

#[test]
fn so_does_every_mode_with_a_class_that_one_worker_alone_has() {
    let (sample, xgboost) = (Sample::new(2, ROWS as u64, 300), || xgboost().n_estimators(3));
    let part = |rows: Rows| {
        let class = |row: usize| {
            if row < 9 {
                "rare"
            } else if sample.y[row] > 0.0 {
                "yes"
            } else {
                "no"
            }
        };
        Dataset::new(mixed(&sample, &rows), Column::from_texts(rows.map(|row| Some(class(row)))))
    };
    for params in [
        xgboost().max_bin(1000).eval_metric(["auc", "merror"]).early_stopping_rounds(1),
        xgboost().max_bin(7).grow_policy(GrowPolicy::LossGuide).max_depth(0).max_leaves(40),
        few().booster(Booster::Dart).rate_drop(0.5).skip_drop(0.0).class_weight("balanced"),
        few().gamma(1e9),
    ] {
        assert_same(&params, &SHARES, part);
    }
    // Rows are drawn by their place, so a sample is the same only if they are in order.
    for method in [SamplingMethod::Uniform, SamplingMethod::GradientBased] {
        assert_same(&xgboost().subsample(0.5).sampling_method(method), &[0..40, 40..ROWS], part);
    }
}

#[test]
fn so_does_sparse_data_and_approx_with_a_bin_for_each_value() {
    for params in [few(), few().missing(0.0)] {
        assert_same(&params, &SHARES, |rows| sparse(rows, Some(300)));
    }
    let sample = Sample::new(3, ROWS as u64, 20);
    assert_same(&xgboost().tree_method(TreeMethod::Approx), &SHARES, |rows| {
        Dataset::new(
            Table::from_columns(sample.x.iter().map(|x| column(&rows, |row| x[row]))).unwrap(),
            column(&rows, |row| sample.y[row]),
        )
    });
}

#[test]
fn merged_sketches_fit_as_well_as_one_does() {
    let (params, whole) = (xgboost().tree_method(TreeMethod::Approx), sparse(0..ROWS, Some(300)));
    let error = |training: Result<Training, Error>| {
        rmse(&training.unwrap().model.predict(whole.table()).unwrap(), &whole.labels()[0].to_vec())
    };
    let found = on_workers(&SHARES, |link, rows| {
        error(Trainer::new(&params).among(link).train(&sparse(rows, Some(300))))
    });
    let expected = error(Trainer::new(&params).train(&whole));
    assert!(
        found.iter().all(|&it| it == found[0] && (it / expected - 1.0).abs() < 0.02),
        "{found:?} {expected}"
    );
}

#[test]
fn a_fault_is_told_by_the_worker_that_has_it() {
    let sample = Sample::new(4, 100, 10);
    let run = |params: [Params; 2], bad: f64| {
        on_workers(&[0..50, 50..100], |link, rows| {
            let mut part = sample.select(rows.clone());
            part.y[7] = if rows.start > 0 { bad } else { 1.0 };
            Trainer::new(&params[rows.start / 50]).among(link).train(&part.data())
        })
    };
    let mut ends = run([few(), few()], f64::NAN);
    assert_fails(ends.remove(1), "row 7: the label is missing");
    assert!(matches!(ends.remove(0).unwrap_err().collective(), Some(collective::Error::Aborted)));
    run([few(), few().max_depth(2)], 1.0)
        .into_iter()
        .for_each(|end| assert_fails(end, "out of step"));
    for (params, expected) in [
        (few().tree_method(TreeMethod::Exact), "on one worker"),
        (few().objective("survival:cox"), "on one worker"),
        (few().early_stopping_rounds(3), "give a validation set"),
    ] {
        run([params.clone(), params], 1.0).into_iter().for_each(|end| assert_fails(end, expected));
    }
}

#[test]
fn workers_go_on_from_the_checkpoint_that_any_of_them_has() {
    let (sample, folder) = (Sample::new(5, 600, 50), tempfile::tempdir().unwrap());
    let run = |shares: &[Rows], last: usize| {
        on_workers(shares, |link, rows| {
            let path = folder.path().join(rows.end.to_string());
            let stop = |round: &Round<'_>| {
                if round.index == last && rows.start == 0 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let trainer =
                Trainer::new(&xgboost().checkpoint(path.to_str().unwrap())).on_round(stop);
            trainer.among(link).train(&sample.select(rows.clone()).data()).unwrap().model
        })
    };
    assert!(run(&[0..300, 300..600], 4).iter().all(|model| model.rounds() == 5));
    let whole = sample.train(&xgboost()).to_bytes();
    assert!(run(&[0..100, 100..200, 200..600], 0).iter().all(|model| model.to_bytes() == whole));
}
