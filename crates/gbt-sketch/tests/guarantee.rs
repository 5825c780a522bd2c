//! The guarantees, against exact weighted ranks.

use gbt_sketch::{Error, Sketch, Summary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// For rounding in sums of weights.
const SLACK: f64 = 1e-12;

/// Values with many duplicates, and weights that are 0 or span twelve orders of magnitude.
fn items(most: usize) -> impl Strategy<Value = Vec<(f64, f64)>> {
    let value = prop_oneof![(-5..5).prop_map(f64::from), -10.0..10.0];
    (0.0..6.0f64).prop_flat_map(move |orders| {
        let weight = prop_oneof![1 => Just(0.0), 5 => (-1.0..1.0).prop_map(move |e: f64| 10f64.powf(e * orders.ceil()))];
        prop::collection::vec((value.clone(), weight), 0..most)
    })
}

fn weight_of(items: &[(f64, f64)], counts: impl Fn(f64) -> bool) -> f64 {
    items.iter().filter(|item| counts(item.0)).map(|item| item.1).sum()
}

/// The bounds hold for every value, they are within `epsilon`, and so are the quantiles.
fn assert_summarises(summary: &Summary<f64>, items: &[(f64, f64)], epsilon: f64) {
    let total = weight_of(items, |_| true);
    let slack = SLACK * total;
    assert!(summary.error() <= epsilon + SLACK, "{} is over {epsilon}", summary.error());
    assert!((summary.total_weight() - total).abs() <= slack);
    let stride = items.len() / 100 + 1;
    for value in items.iter().step_by(stride).flat_map(|item| [item.0, item.0 + 1e-3]) {
        let known = summary.rank(value);
        assert!(known.min_rank <= weight_of(items, |x| x < value) + slack);
        assert!(known.max_rank >= weight_of(items, |x| x <= value) - slack);
        assert!(known.weight <= weight_of(items, |x| x == value) + slack);
        assert!(known.max_rank - known.min_rank - known.weight <= epsilon * total + slack);
    }
    for share in (0..=20).map(|step| f64::from(step) / 20.0) {
        let Some(value) = summary.quantile(share) else { return assert_eq!(total, 0.0) };
        assert!(weight_of(items, |x| x < value) <= (share + epsilon / 2.0) * total + slack);
        assert!(weight_of(items, |x| x <= value) >= (share - epsilon / 2.0) * total - slack);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn merging_and_pruning_in_any_order(
        parts in prop::collection::vec(items(80), 1..8),
        steps in prop::collection::vec((0..100usize, 0..100usize, 1..60usize), 8),
    ) {
        let exact = |items: Vec<_>| (Summary::new(items.iter().copied()).unwrap(), items, 0.0f64);
        let mut pool: Vec<_> = parts.into_iter().map(exact).collect();
        for (first, second, size) in steps {
            let (mut summary, mut items, mut epsilon) = pool.swap_remove(first % pool.len());
            if !pool.is_empty() {
                let other = pool.swap_remove(second % pool.len());
                (summary, epsilon) = (summary.merge(&other.0), epsilon.max(other.2));
                items.extend(other.1);
            }
            assert_summarises(&summary, &items, epsilon);
            let pruned = summary.prune(size);
            prop_assert!(pruned.entries().len() <= size + 1);
            assert_summarises(&pruned, &items, summary.error() + 1.0 / size as f64);
            pool.push((pruned.clone(), items, pruned.error()));
        }
    }

    #[test]
    fn one_pass_over_sorted_values(mut items in items(300), parts in 1..40usize) {
        items.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (values, weights): (Vec<f64>, Vec<f64>) = items.iter().copied().unzip();
        let summary = Summary::from_sorted(&values, &weights, Some(parts)).unwrap();
        prop_assert!(summary.entries().len() <= parts + 1);
        assert_summarises(&summary, &items, 1.0 / parts as f64);
    }

    #[test]
    fn a_stream_that_is_saved_halfway(items in items(3000), epsilon in 0.1..1.0) {
        let mut sketch = Sketch::new(epsilon).unwrap();
        for (index, &(value, weight)) in items.iter().enumerate() {
            if index == items.len() / 2 {
                sketch = serde_json::from_str(&serde_json::to_string(&sketch).unwrap()).unwrap();
            }
            sketch.push(value, weight).unwrap();
        }
        assert_summarises(&sketch.summary(), &items, epsilon);
    }
}

#[test]
fn a_long_stream_takes_little_memory() {
    let mut sketch = Sketch::new(0.1).unwrap();
    for value in 0..1_000_000 {
        sketch.push(value as f32, 1.0).unwrap();
        assert!(sketch.size() <= 321 * 13);
    }
    assert!(sketch.summary().error() <= 0.1);
}

#[test]
fn equal_weights_that_land_on_the_marks() {
    for (each, parts) in (1..200).flat_map(|each| [(each, 7), (each, 80), (each, 1024)]) {
        let values: Vec<f64> = (0..each * parts).map(|value| value as f64).collect();
        let summary = Summary::from_sorted(&values, &vec![1.0; values.len()], Some(parts)).unwrap();
        assert!(
            summary.error() <= 1.0 / parts as f64 + SLACK,
            "{each} values in each of {parts} parts"
        );
    }
}

#[test]
fn bad_input_is_refused() {
    assert_eq!(Summary::from_sorted(&[1.0, 2.0], &[1.0], None), Err(Error::Lengths(2, 1)));
    assert!(Sketch::new(0.1).unwrap().push(1.0, 1e308).is_err());
    assert_eq!(Summary::new([(f32::NAN, 1.0)]), Err(Error::NanValue));
    assert_eq!(Summary::from_sorted(&[1.0, 2.0], &[3.0, -1.0], None), Err(Error::Weight(-1.0)));
    assert_eq!(Summary::from_sorted(&[2.0, 1.0], &[1.0; 2], None), Err(Error::Unsorted));
    assert_eq!(Sketch::<f64>::new(0.0).err(), Some(Error::Epsilon(0.0)));
}
