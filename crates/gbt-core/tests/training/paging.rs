//! Training with next to no memory, so that even small data is paged.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gbt_core::split::ApproxFinder;
use gbt_core::{
    Booster, Column, Dataset, GrowPolicy, Paging, Params, SamplingMethod, SparseRows, Spool, Table,
    Trainer, Training, TreeMethod, evaluate, train,
};
use gbt_data::SortedBlocks;
use gbt_kernel::Key;

use crate::{Sample, assert_fails, auto, xgboost};

pub const ROWS: usize = 6000;

pub fn cramped(resident: usize) -> Paging {
    let mut paging = Paging::new(1 << 40, 2);
    (paging.is_strict, paging.resident, paging.share) = (false, resident, 40_000);
    paging.folders = vec![std::env::temp_dir(); 2];
    paging
}

/// The rows that `batch` gives for each range, through a spool.
fn spooled<'a>(batch: &impl Fn(std::ops::Range<usize>) -> Dataset<'a>) -> Dataset<'static> {
    let mut spool = Spool::within(cramped(0));
    for rows in [0..1, 1..1, 1..778, 778..5001, 5001..ROWS] {
        spool.push(&batch(rows)).unwrap();
    }
    spool.finish().unwrap()
}

#[track_caller]
fn assert_same<'a>(params: &Params, batch: impl Fn(std::ops::Range<usize>) -> Dataset<'a>) {
    let results = |it: Training| (it.model.to_bytes(), it.curves);
    let (whole, spooled) = (batch(0..ROWS), spooled(&batch));
    let expected =
        results(Trainer::new(params).validate("set", whole.clone()).train(&whole).unwrap());
    for resident in [0, 150_000] {
        let trainer =
            Trainer::new(params).paging(cramped(resident)).validate("set", spooled.clone());
        assert!(results(trainer.train(&spooled).unwrap()) == expected, "{params:?}");
    }
}

pub fn column(rows: &std::ops::Range<usize>, value: impl Fn(usize) -> f64) -> Column<'static> {
    Column::new(rows.clone().map(value).collect::<Vec<_>>())
}

pub fn unit(seed: u64, row: usize) -> f64 {
    Key::new(seed).child(row as u64).unit()
}

/// Numbers that `f32` holds and does not, texts whose levels differ by batch, and many levels.
pub fn mixed(sample: &Sample, rows: &std::ops::Range<usize>) -> Table<'static> {
    let towns: Vec<_> = rows
        .clone()
        .map(|row| format!("town {}", (unit(1, row) * unit(2, row) * 400.0) as u32))
        .collect();
    let mut columns: Vec<_> = sample.x.iter().map(|x| column(rows, |row| x[row])).collect();
    columns.push(column(rows, |row| if row < 3000 { 1.0 } else { 1.7e9 + unit(3, row) }));
    columns.push(Column::from_texts(
        towns.iter().zip(rows.clone()).map(|(town, row)| (row % 9 > 0).then_some(&**town)),
    ));
    Table::from_named_columns(
        columns.into_iter().enumerate().map(|(at, it)| (format!("x{at}"), it)),
    )
    .unwrap()
}

pub fn few() -> Params {
    auto().n_estimators(4)
}

#[test]
fn every_loss_gives_the_bytes_and_metrics_that_it_does_in_memory() {
    let sample = Sample::new(1, ROWS as u64, 3000);
    type Label = fn(f64) -> f64;
    let losses: [(&str, Label); 9] = [
        ("reg:squarederror", |y| y),
        ("reg:absoluteerror", |y| y),
        ("reg:pseudohubererror", |y| y),
        ("count:poisson", |y| y.abs().round()),
        ("binary:logistic", |y| f64::from(y > 0.0)),
        ("multi:softprob", |y| y.round().clamp(0.0, 2.0)),
        ("survival:cox", |y| y + 0.001),
        ("survival:aft", |y| y + 0.001),
        ("rank:ndcg", |y| y.round().clamp(0.0, 2.0)),
    ];
    for (objective, label) in losses {
        assert_same(&few().objective(objective), |rows| {
            let data =
                Dataset::new(mixed(&sample, &rows), column(&rows, |row| label(sample.y[row])));
            // Each query's rows are scattered, and some queries weigh nothing.
            data.with_groups(column(&rows, |row| (row % 211) as f64))
                .with_weights(column(&rows, |row| (row % 211 % 4) as f64))
        });
    }
    assert_same(&few().objective("reg:quantileerror").quantile_alpha([0.1, 0.9]), |rows| {
        Dataset::new(mixed(&sample, &rows), column(&rows, |row| sample.y[row]))
            .with_offset(column(&rows, |row| unit(4, row)))
    });
    assert_same(&few(), |rows| {
        Dataset::with_label_columns(
            mixed(&sample, &rows),
            [column(&rows, |row| sample.y[row]), column(&rows, |row| unit(4, row))],
        )
    });
}

#[test]
fn so_does_every_mode() {
    let (sample, xgboost) = (Sample::new(2, ROWS as u64, 3000), || xgboost().n_estimators(4));
    let batch = |rows: std::ops::Range<usize>| {
        let labels = Column::from_texts(
            rows.clone().map(|row| Some(if sample.y[row] > 0.0 { "yes" } else { "no" })),
        );
        Dataset::new(mixed(&sample, &rows), labels)
    };
    for params in [
        xgboost().max_bin(1000).eval_metric(["auc", "aucpr", "error"]),
        xgboost().subsample(0.6).colsample_bynode(0.5).num_parallel_tree(2),
        xgboost().subsample(0.3).sampling_method(SamplingMethod::GradientBased),
        xgboost().grow_policy(GrowPolicy::LossGuide).max_depth(0).max_leaves(40).gamma(0.5),
        xgboost().tree_method(TreeMethod::Exact).subsample(0.8),
        xgboost().tree_method(TreeMethod::ApproxLocal).max_bin(16),
        few().monotone_constraints([("x0", 1)]).interaction_constraints([&["x0", "x1"][..]]),
        few().booster(Booster::Dart).rate_drop(0.5).skip_drop(0.0).class_weight("balanced"),
        few().validation_fraction(0.2).early_stopping_rounds(2),
        few().booster(Booster::AdaBoost),
    ] {
        assert_same(&params, batch);
    }
    let held_out = few().validation_fraction(0.3);
    assert_same(&held_out, |rows| {
        batch(rows.clone()).with_groups(column(&rows, |row| (row % 97) as f64))
    });
    assert_same(&held_out, |rows| batch(rows.clone()).with_time(column(&rows, |row| unit(5, row))));
}

/// Rows of very different lengths. Without a `width`, a batch is only as wide as its own rows.
pub fn sparse(rows: std::ops::Range<usize>, width: Option<usize>) -> Dataset<'static> {
    let (mut offsets, mut columns, mut values, mut labels) =
        (vec![0], Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        let stored = (0..300).filter(|&at| unit(at, row) < (row % 7) as f64 / (4 + at) as f64);
        let start = columns.len();
        stored.for_each(|at| columns.push(at as u32));
        values.extend(
            columns[start..]
                .iter()
                .map(|&at| if at % 2 == 0 { 1.0 } else { unit(999, row + at as usize) }),
        );
        labels.push(
            columns[start..].iter().map(|&at| f64::from(at % 3) - 1.0).sum::<f64>() + unit(7, row),
        );
        offsets.push(columns.len());
    }
    let width = width.unwrap_or(columns.iter().max().map_or(0, |&last| last as usize + 1));
    let matrix = SparseRows::new(width, offsets, columns, values).unwrap().open_ended();
    Dataset::new(Table::from_sparse(matrix).unwrap(), labels)
}

#[test]
fn so_does_sparse_data() {
    for params in
        [few(), few().missing(0.0).validation_fraction(0.2), few().tree_method(TreeMethod::Exact)]
    {
        assert_same(&params, |rows| sparse(rows, None));
    }
}

#[test]
fn paged_proposals_are_those_of_the_same_blocks_in_memory() {
    let sample = Sample::new(3, ROWS as u64, 3000).map_labels(|y| f64::from(y > 0.0));
    let in_blocks = |rows| {
        move |schema: &_, table: &Table<'_>| {
            Ok(ApproxFinder::new(SortedBlocks::new(schema, table, rows)?, 32))
        }
    };
    let trainer = || Trainer::new(&xgboost()).finder(in_blocks(100));
    let [paged, plain] =
        [trainer().paging(cramped(0)), trainer()].map(|it| it.train(&sample.data()).unwrap().model);
    assert!(paged.to_bytes() == plain.to_bytes());
    let params = xgboost().tree_method(TreeMethod::Approx).max_bin(32);
    // With a bin for each value, the blocks cannot matter.
    let sample = Sample::new(3, ROWS as u64, 20);
    assert_same(&params, |rows| {
        Dataset::new(
            sample.table().select(&rows.clone().collect::<Vec<_>>()).unwrap(),
            column(&rows, |row| sample.y[row]),
        )
    });
}

#[test]
fn batches_match_by_name_and_must_agree() {
    let batch = |names: [&str; 2], first: Column<'static>| {
        let table =
            Table::from_named_columns(names.into_iter().zip([first, Column::new(vec![5, 6])]));
        Dataset::new(table.unwrap(), vec![0.5, 1.5])
    };
    let join = |later: Dataset<'static>| {
        let mut spool = Spool::within(cramped(0));
        spool
            .push(&batch(["a", "b"], Column::new(vec![1, 2])))
            .and_then(|()| spool.push(&later))?;
        spool.finish()
    };
    let joined = join(batch(["b", "a"], Column::new(vec![0.5, 0.25]))).unwrap();
    let columns: Vec<_> = joined.table().columns().unwrap().iter().map(Column::to_vec).collect();
    assert_eq!(columns, [[1.0, 2.0, 5.0, 6.0], [5.0, 6.0, 0.5, 0.25]]);
    assert_fails(join(batch(["a", "c"], Column::new(vec![1, 2]))), "`b`");
    assert_fails(
        join(batch(["a", "b"], Column::from_texts([Some("x"); 2]))),
        "column `a` has numbers in one batch, but texts",
    );
    assert_fails(
        join(batch(["a", "b"], Column::new(vec![1, 2])).with_weights(vec![1, 1])),
        "columns of weights",
    );
}

#[test]
fn a_limit_or_a_folder_that_will_not_do_is_named() {
    let sample = Sample::new(4, 100, 10);
    assert_fails(train(&few().memory_limit("1MiB"), &sample.data()), "raise `memory_limit` to");
    assert_fails(train(&few().memory_limit("lots"), &sample.data()), "a size such as 256MiB");
    assert_fails(train(&few().cache_dir(["no/such/folder"]), &sample.data()), "no/such/folder");
    let roomy = few().memory_limit("64 GB");
    assert!(sample.train(&roomy).to_bytes() == sample.train(&few()).to_bytes());
    let scores = |params| evaluate(&sample.train(&few()), &sample.data(), params).unwrap();
    assert_eq!(scores(&roomy), scores(&Params::new()));

    let mut strict = cramped(0);
    strict.is_strict = true;
    let exact = Trainer::new(&few().tree_method(TreeMethod::Exact)).paging(strict);
    assert_fails(exact.train(&sample.data()), "too small for exact or local splits of 100 rows");
}

#[test]
fn a_run_goes_on_from_its_checkpoint_to_the_same_bytes() {
    let ([sample, valid], folder) =
        ([5, 6].map(|seed| Sample::new(seed, 400, 50)), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.gbt");
    let run = |params: &Params, sample: &Sample, last: usize| {
        let stop = move |round: &gbt_core::Round<'_>| {
            if round.index == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        Trainer::new(params).validate("valid", valid.data()).on_round(stop).train(&sample.data())
    };
    let stalling = xgboost().n_estimators(200).early_stopping_rounds(6);
    for params in
        [auto().subsample(0.7), stalling.clone(), stalling.booster(Booster::Dart).rate_drop(0.1)]
    {
        let whole = run(&params, &sample, usize::MAX).unwrap();
        let params = params.checkpoint(path.to_str().unwrap());
        run(&params, &sample, 2).unwrap();
        assert_fails(run(&params, &valid, 5), "other");
        assert_fails(run(&params.clone().max_depth(2), &sample, 5), "other parameters");
        run(&params, &sample, whole.curves[0].values.len() - 3).unwrap();
        // Round 0 would stop it, if it were run again.
        let resumed = run(&params, &sample, 0).unwrap();
        assert!(!path.exists() && resumed.model.to_bytes() == whole.model.to_bytes());
        assert_eq!(
            (resumed.best_round, resumed.curves[0].values.len()),
            (whole.best_round, whole.curves[0].values.len())
        );
    }
    let kept = auto().checkpoint(path.to_str().unwrap());
    let grouped = |size| sample.data().with_groups(column(&(0..400), |row| (row / size) as f64));
    Trainer::new(&kept).keep_checkpoint().train(&grouped(10)).unwrap();
    assert_fails(train(&kept, &grouped(20)), "other data");
    std::fs::write(&path, "not a checkpoint").unwrap();
    assert_fails(run(&auto().checkpoint(path.to_str().unwrap()), &sample, 5), "cannot be read");
    assert_eq!(std::fs::read(&path).unwrap(), b"not a checkpoint");
}

#[test]
fn a_stop_within_a_round_keeps_the_rounds_before_it() {
    let (sample, flag) = (Sample::new(7, 400, 50), Arc::new(AtomicBool::new(false)));
    let params = auto().learning_rate(0.1).booster(Booster::Dart).rate_drop(0.9).skip_drop(0.0);
    let trainer = Trainer::new(&params).stop_when(flag.clone()).on_round(|round| {
        flag.store(round.index == 2, Relaxed);
        ControlFlow::Continue(())
    });
    let stopped = trainer.train(&sample.data()).unwrap().model;
    assert!(stopped.trees() == sample.train(&params.clone().n_estimators(3)).trees());
    assert_fails(Trainer::new(&params).stop_when(flag).train(&sample.data()), "interrupted");
}
