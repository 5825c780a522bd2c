//! Every finder against brute force on the raw values, in every layout of the bins. There are
//! candidates enough for every value, so all of them should be exact.

use std::collections::BTreeMap;

use gbt_data::{BinnedMatrix, Codes, SortedBlocks};
use gbt_kernel::{Key, with_threads};
use gbt_split::{
    ApproxFinder, Bounds, GainRule, GradPair, Gradients, HistFinder, Partition, Query,
    SortedFinder, Split, SplitFinder, Sums, Trend,
};
use gbt_table::{Column, DenseFeatures, Schema, SchemaOptions, Table};

/// Columns of values, the first `categorical` of them categories.
struct Case {
    columns: Vec<Vec<f64>>,
    categorical: usize,
}

/// `rows` values of which about `filled` are one of `levels` numbers or, rarely, missing.
fn column(seed: u64, rows: usize, levels: usize, filled: f64, missing: f64) -> Vec<f64> {
    let value = |row| match Key::new(seed).child(row) {
        key if key.child(0).unit() >= filled => 0.0,
        key if key.child(1).unit() < missing => f64::NAN,
        key => 1.0 + key.below(levels) as f64 - (levels / 3) as f64,
    };
    (0..rows as u64).map(value).collect()
}

fn dense(rows: usize) -> Case {
    let levels = [2, 6, 1, 3, 40, 200, 9];
    let make = |at: usize| column(at as u64, rows, levels[at % 7], 1.0, 0.2 * (at % 2) as f64);
    Case { columns: (0..40).map(make).collect(), categorical: 4 }
}

fn many_bins(rows: usize) -> Case {
    let make = |(seed, levels)| column(seed, rows, levels, 1.0, 0.1);
    Case { columns: [(0, 5), (1, 700), (2, 30)].map(make).into(), categorical: 1 }
}

fn sparse(rows: usize) -> Case {
    let (levels, filled) = ([1, 1, 4], [0.3, 0.05, 0.005, 0.04, 1.0]);
    let make = |at: usize| {
        let filled = if at < 5 { filled[at] } else { filled[at % 4] };
        column(at as u64, rows, levels[at % 3], filled, 0.1 * f64::from(at % 5 == 2))
    };
    Case { columns: (0..60).map(make).collect(), categorical: 3 }
}

/// A few rows have far more entries than the rest.
fn ragged(rows: usize) -> Case {
    let mut case = sparse(rows);
    for (at, column) in case.columns.iter_mut().enumerate() {
        column.iter_mut().skip(at % 2).step_by(997).for_each(|value| *value = 1.0);
    }
    case
}

fn sums(gradients: &Gradients, rows: impl IntoIterator<Item = usize>) -> Sums {
    let sampled = |row: &usize| gradients.sample().is_none_or(|sample| sample[*row] == 1);
    rows.into_iter().filter(sampled).map(|row| gradients.row(row)).sum()
}

/// The highest gain over every threshold or every subset of levels, with missing on either side.
fn best_gain(
    case: &Case,
    gradients: &Gradients,
    rule: &GainRule,
    rows: &[usize],
    allowed: &[bool],
    query: &Query<'_>,
) -> Option<f64> {
    let (node, mut gains) = (sums(gradients, rows.iter().copied()), Vec::new());
    for (index, column) in case.columns.iter().enumerate().filter(|&(index, _)| allowed[index]) {
        let mut by_value = BTreeMap::<i64, Sums>::new();
        for &row in rows.iter().filter(|&&row| !column[row].is_nan()) {
            let group = by_value.entry(column[row] as i64).or_default();
            *group = *group + sums(gradients, [row]);
        }
        let groups: Vec<Sums> = by_value.into_values().collect();
        let missing = node - groups.iter().copied().sum();
        let lefts: Vec<Sums> = if index < case.categorical {
            let chosen = |set: usize| (0..groups.len()).filter(move |at| set >> at & 1 == 1);
            (0..1 << groups.len()).map(|set| chosen(set).map(|at| groups[at]).sum()).collect()
        } else {
            (0..=groups.len()).map(|count| groups[..count].iter().copied().sum()).collect()
        };
        let value = |sums| rule.weight(sums).clamp(query.bounds.low, query.bounds.high);
        let score = |sums: Sums| {
            let w = value(sums);
            -(2.0 * sums.g * w + (sums.h + rule.lambda) * w * w + 2.0 * rule.alpha * w.abs())
        };
        for left in lefts.iter().flat_map(|&left| [left, left + missing]) {
            let in_order = match query.trends.get(&index) {
                Some(Trend::Rising) => value(left) <= value(node - left),
                Some(Trend::Falling) => value(left) >= value(node - left),
                None => true,
            };
            if (in_order || left == missing) && rule.fills(left, 1) && rule.fills(node - left, 1) {
                gains.push(score(left) + score(node - left) - score(node));
            }
        }
    }
    gains.into_iter().filter(|&gain| gain > rule.gain_floor).reduce(f64::max)
}

/// Checks each finder, and returns the layouts that the bins had.
fn check(case: &Case, rule: &GainRule, sample: bool) -> Vec<&'static str> {
    let rows = case.columns[0].len();
    let table = Table::from_columns(case.columns.iter().map(Column::new)).unwrap();
    let categorical = (0..case.categorical).map(|at| at.to_string()).collect();
    let (schema, _) =
        Schema::learn(&table, &SchemaOptions { categorical, ..Default::default() }).unwrap();
    let gbt_table::Features::Dense(features) = schema.bind(&table).unwrap() else { unreachable!() };
    let matrix = BinnedMatrix::new(&schema, &table, 1024).unwrap();

    let pair = |row: usize| {
        let effect = |(at, column): (usize, &Vec<f64>)| match column[row] {
            value if value.is_nan() => 0.4,
            value => (value * (at + 1) as f64).sin() * 0.3,
        };
        let key = Key::new(77).child(row as u64);
        GradPair::new(
            case.columns.iter().enumerate().map(effect).sum::<f64>() + key.unit(),
            0.5 + key.child(0).unit(),
        )
    };
    let sample = sample.then(|| {
        gbt_split::Sample::from_fn(rows, |row| (Key::new(row as u64).unit() < 0.7).into())
    });
    let mut gradients = Gradients::default();
    gradients.round(&(0..rows).map(pair).collect::<Vec<_>>(), sample, rule).unwrap();
    assert_eq!(gradients.total(), sums(&gradients, 0..rows));

    let layout = |codes: &Codes| match codes {
        Codes::Bytes { .. } => "bytes",
        Codes::Words { .. } => "words",
        Codes::Ragged { .. } => "ragged",
    };
    let layouts = matrix.codes().iter().map(layout).collect();
    let sorted = SortedBlocks::new(&schema, &table, 3000).unwrap();
    let finders: [Box<dyn SplitFinder>; 4] = [
        Box::new(HistFinder::new(matrix)),
        Box::new(SortedFinder::exact(&sorted).unwrap()),
        Box::new(SortedFinder::local(&sorted, 1024).unwrap()),
        Box::new(ApproxFinder::new(sorted, 1024)),
    ];
    let trend = |column: usize| (column, [Trend::Rising, Trend::Falling][column % 2]);
    let trends =
        (case.categorical..case.columns.len()).filter(|at| at % 5 > 0).map(trend).collect();
    for mut finder in finders {
        grow(case, &features, &gradients, rule, &BTreeMap::new(), &mut *finder);
        if rows < 1000 {
            grow(case, &features, &gradients, rule, &trends, &mut *finder);
        }
    }
    layouts
}

/// Grows four levels, checking each node.
fn grow(
    case: &Case,
    features: &DenseFeatures<'_>,
    gradients: &Gradients,
    rule: &GainRule,
    trends: &BTreeMap<usize, Trend>,
    finder: &mut dyn SplitFinder,
) {
    let rows = case.columns[0].len();
    finder.start_tree(gradients).unwrap();
    let (mut nodes, mut open, mut leaves) = (vec![(0..rows).collect::<Vec<_>>()], 0..1, Vec::new());
    for depth in 0..4 {
        let allowed: Vec<bool> =
            (0..case.columns.len()).map(|at| at % 4 != depth || depth == 0).collect();
        let by_position: Vec<bool> =
            finder.columns().iter().map(|&column| allowed[column]).collect();
        let query = |node: usize| {
            let mut query = Query::new(node, sums(gradients, nodes[node].iter().copied()));
            (query.allowed, query.trends) = (Some(&by_position[..]), trends);
            if !trends.is_empty() && depth % 2 == 1 {
                let own = rule.weight(query.sums);
                query.bounds = Bounds { low: own - 0.3, high: own + 0.4 - 0.2 * (node % 4) as f64 };
            }
            query
        };
        let queries: Vec<_> = open.clone().map(query).collect();
        let splits: Vec<Option<Split>> = finder.find(gradients, rule, &queries).unwrap();
        let mut partitions = Vec::new();
        for (node, split) in open.clone().zip(&splits) {
            let truth = best_gain(
                case,
                gradients,
                rule,
                &nodes[node],
                &allowed,
                &queries[node - open.start],
            );
            let Some(split) = split else {
                assert_eq!(truth, None);
                leaves.push(node);
                continue;
            };
            assert!(
                (split.gain / truth.unwrap() - 1.0).abs() < 1e-9,
                "{split:?} against {truth:?}"
            );
            let mut values = vec![0.0; rows];
            features.read(split.column, 0, &mut values);
            let goes_left = |row: &usize| {
                if values[*row].is_nan() {
                    split.missing_left
                } else {
                    split.condition.holds(values[*row])
                }
            };
            let (left, right): (Vec<usize>, _) = nodes[node].iter().copied().partition(goes_left);
            assert_eq!(split.left, sums(gradients, left.iter().copied()));
            partitions.push(Partition { node, split, left: nodes.len() });
            nodes.extend([left, right]);
        }
        finder.partition(&partitions).unwrap();
        open = open.end..nodes.len();
    }
    assert!(nodes.len() > if trends.is_empty() { 8 } else { 4 }, "the case is too easy");

    let leaves: Vec<_> = leaves.into_iter().chain(open).map(|node| (node, node as f64)).collect();
    let mut scores = vec![0.0; rows];
    finder.add_leaf_values(&leaves, &mut scores).unwrap();
    assert!(
        leaves.iter().all(|&(node, value)| nodes[node].iter().all(|&row| scores[row] == value))
    );
}

fn check_all(make: fn(usize) -> Case) -> Vec<&'static str> {
    let (plain, mut counted, mut clipped) = <(GainRule, GainRule, GainRule)>::default();
    counted.min_child_rows = 5;
    (clipped.alpha, clipped.max_delta_step, clipped.lambda) = (0.5, 3.0, 0.0);
    let runs = [
        (400, 1, &plain, false),
        (400, 2, &clipped, true),
        (9000, 3, &plain, true),
        (9000, 2, &counted, false),
        (35_000, 5, &plain, false),
    ];
    let run = |(rows, threads, rule, sample)| {
        with_threads(Some(threads), || check(&make(rows), rule, sample)).unwrap()
    };
    runs.into_iter().flat_map(run).collect()
}

#[test]
fn dense_columns() {
    assert!(check_all(dense).contains(&"bytes"));
}

#[test]
fn columns_with_over_256_bins() {
    assert!(check_all(many_bins).contains(&"words"));
}

#[test]
fn sparse_columns() {
    assert!(check_all(sparse).iter().all(|&layout| layout != "bytes"));
}

#[test]
fn rows_of_very_different_lengths() {
    assert!(check_all(ragged).contains(&"ragged"));
}

/// The gain rises towards the best threshold and falls after it, so the split lands on the candidate
/// nearest to it, which is within a part of the Hessians.
#[test]
fn few_candidates_lie_at_the_hessians_quantiles() {
    let values: Vec<f64> = (0..10_000).map(|row| f64::from(row * 7 % 10_000 + 1)).collect();
    let table = Table::from_rows(&values, 1).unwrap();
    let (schema, _) = Schema::learn(&table, &SchemaOptions::default()).unwrap();
    let sorted = std::sync::Arc::new(SortedBlocks::new(&schema, &table, 2500).unwrap());
    let (rule, mut gradients) = (GainRule::default(), Gradients::new(true));
    // The Hessians up to x are (x / 10,000)² of all, so their quartiles are 5000, 7071 and 8660.
    for (step, quartile) in [(4800.0, 5000.0), (7200.0, 7071.0), (8600.0, 8660.0)] {
        let pair = |&x: &f64| GradPair::new(if x < step { x } else { -x }, x);
        gradients.round(&values.iter().map(pair).collect::<Vec<_>>(), None, &rule).unwrap();
        let finders: [(Box<dyn SplitFinder>, f64); 2] = [
            (Box::new(SortedFinder::local(&sorted, 4).unwrap()), 2.0),
            // The blocks' summaries put a rank off by up to 1/32, which at 5000 is 312.
            (Box::new(ApproxFinder::new(sorted.clone(), 4)), 312.0),
        ];
        for (mut finder, tolerance) in finders {
            finder.start_tree(&gradients).unwrap();
            let split = finder
                .find(&gradients, &rule, &[Query::new(0, gradients.total())])
                .unwrap()
                .remove(0);
            let gbt_table::Condition::AtMost(threshold) = split.unwrap().condition else {
                unreachable!()
            };
            assert!((threshold - quartile).abs() <= tolerance, "{threshold} is not {quartile}");
        }
    }
}
