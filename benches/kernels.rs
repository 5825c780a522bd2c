//! The kernels alone, on one thread: `cargo bench -p gbt-bench`.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use gbt::objective::losses::Logistic;
use gbt::objective::{Loss, Targets};
use gbt::split::{GainRule, Gradients, HistFinder, Partition, Query, SortedFinder, SplitFinder};
use gbt::table::Schema;
use gbt::{Dataset, GradPair, Params, PointwiseLoss, Preset, Trainer};
use gbt_bench::Sample;
use gbt_data::{BinnedMatrix, MAX_BLOCK_ROWS, SortedBlocks};
use gbt_kernel::Key;
use gbt_sketch::{Sketch, Summary};

const ROWS: usize = 100_000;

fn kernels(criterion: &mut Criterion, name: &str, (table, classes): Sample) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(20).throughput(Throughput::Elements(ROWS as u64));
    let (schema, _) = Schema::learn(&table, &Default::default()).unwrap();
    let bin = || BinnedMatrix::new(&schema, &table, 256).unwrap();
    let sort = || SortedBlocks::new(&schema, &table, MAX_BLOCK_ROWS).unwrap();
    group.bench_function("bin", |timer| timer.iter(bin));
    group.bench_function("sort", |timer| timer.iter(sort));

    let labels: Vec<f64> = classes.iter().map(|&class| class.into()).collect();
    let scores: Vec<f64> = (0..ROWS as u64).map(|row| Key::new(row).unit() - 0.5).collect();
    let (rule, mut pairs) = (GainRule::default(), vec![GradPair::default(); ROWS]);
    let mut derive = || Logistic.gradients(&Targets::new(&labels), &scores, black_box(&mut pairs));
    derive();
    group.bench_function("gradients", |timer| timer.iter(&mut derive));
    group.bench_function("round", |timer| {
        let mut gradients = Gradients::default();
        timer.iter(|| gradients.round(&pairs, None, &rule));
    });

    let (sorted, hessians) = (sort(), pairs.iter().map(|pair| pair.h.into()).collect::<Vec<f64>>());
    group.bench_function("propose", |timer| timer.iter(|| sorted.propose(&hessians, 256)));
    let finders: [(&str, bool, Box<dyn SplitFinder>); 4] = [
        ("hist", false, Box::new(HistFinder::new(bin()))),
        ("hist, wide lanes", true, Box::new(HistFinder::new(bin()))),
        ("exact", true, Box::new(SortedFinder::exact(&sorted).unwrap())),
        ("local", true, Box::new(SortedFinder::local(&sorted, 256).unwrap())),
    ];
    for (name, wide, mut finder) in finders {
        let mut gradients = Gradients::new(wide);
        gradients.round(&pairs, None, &rule).unwrap();
        let mut split_root = || {
            finder.start_tree(&gradients).unwrap();
            let splits =
                finder.find(&gradients, &rule, &[Query::new(0, gradients.total())]).unwrap();
            finder.partition(&[Partition { node: 0, split: splits[0].as_ref().unwrap(), left: 1 }])
        };
        group
            .bench_function(format!("split the root, {name}"), |timer| timer.iter(&mut split_root));
    }

    let params = Params::new().preset(Preset::XGBoost).n_estimators(10);
    let model = gbt::train(&params, &Dataset::new(table.clone(), classes)).unwrap();
    group.bench_function("score 10 trees", |timer| timer.iter(|| model.predict(&table)));
}

/// Log loss as a user would write it, with no formula for its start.
struct OwnLogistic;

impl PointwiseLoss for OwnLogistic {
    fn name(&self) -> &str {
        "own"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        score.exp().ln_1p() - label * score
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let p = gbt::math::sigmoid(score);
        GradPair::new(p - label, p * (1.0 - p))
    }
}

/// A custom loss should train within 10% of the time of its built-in twin.
fn custom_loss(criterion: &mut Criterion) {
    let ((table, classes), params) =
        (gbt_bench::dense(1, ROWS), Params::new().preset(Preset::XGBoost));
    let (data, mut group) = (Dataset::new(table, classes), criterion.benchmark_group("loss"));
    group.sample_size(10);
    group.bench_function("built in", |timer| timer.iter(|| gbt::train(&params, &data).unwrap()));
    let train = || Trainer::new(&params).loss(OwnLogistic).train(&data).unwrap();
    group.bench_function("custom", |timer| timer.iter(train));
}

fn sketch(criterion: &mut Criterion) {
    let items = |seed| (0..ROWS as u64).map(move |at| (Key::new(seed).child(at).unit(), 1.0));
    let [a, b] = [1, 2].map(|seed| Summary::new(items(seed)).unwrap());
    let mut group = criterion.benchmark_group("sketch");
    group.bench_function("merge", |timer| timer.iter(|| a.merge(&b)));
    group.bench_function("prune", |timer| timer.iter(|| a.prune(256)));
    let stream = |mut sketch: Sketch<f64>| {
        items(1).try_for_each(|(value, weight)| sketch.push(value, weight))
    };
    group.bench_function("stream", |timer| {
        timer.iter_batched(|| Sketch::new(0.01).unwrap(), stream, BatchSize::SmallInput)
    });
}

fn main() -> Result<(), gbt_kernel::Error> {
    gbt_kernel::with_threads(Some(1), || {
        let mut criterion = Criterion::default().configure_from_args();
        kernels(&mut criterion, "dense", gbt_bench::dense(1, ROWS));
        kernels(&mut criterion, "one-hot", gbt_bench::one_hot(1, ROWS));
        custom_loss(&mut criterion);
        sketch(&mut criterion);
        criterion.final_summary();
    })
}
