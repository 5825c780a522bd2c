//! Where a column's bins begin and end. The cuts are exact order statistics, so they depend on
//! the multiset of values alone: not on their order, a sample or the number of threads.

use std::ops::Range;

use gbt_kernel::{Team, paced, single};

use crate::Bins;
use crate::buckets::Buckets;
use crate::ranks::{Ranked, Ranks};

/// A column's bins, and how its rows fall into them.
pub(crate) struct Census {
    pub bins: Bins,
    /// The bin with the most rows.
    pub common_bin: u16,
    /// The number of rows in all other bins.
    pub others: usize,
}

impl Census {
    /// `sizes` has the number of rows in each bin of present values.
    pub fn new(bins: Bins, mut sizes: Vec<usize>, missing: usize) -> Self {
        sizes.push(missing);
        let common = (0..sizes.len()).rev().max_by_key(|&bin| sizes[bin]).unwrap_or(0);
        Self {
            bins,
            common_bin: common as u16,
            others: sizes.iter().sum::<usize>() - sizes[common],
        }
    }

    /// The census of a column of codes below `levels`, of which each of `team` has a part.
    pub fn of_categories(codes: &[f64], levels: usize, team: &Team) -> Self {
        let mut sizes = vec![0; levels + 1];
        paced(codes)
            .for_each(|&code| sizes[if code.is_nan() { levels } else { code as usize }] += 1);
        team.sum_each(&mut sizes);
        let missing = sizes.pop().unwrap_or(0);
        Self::new(Bins::categorical(levels, missing > 0), sizes, missing)
    }

    /// The census of `values`, which it may overwrite, and of `absent.1` more rows with the value
    /// `absent.0`, which is 0 or NaN.
    pub fn of_numbers(values: &mut [f64], absent: (f64, usize), max_bin: usize) -> Self {
        let rows = values.len() + absent.1;
        match (absent.1 == 0).then(|| Buckets::new(values)).flatten() {
            Some(buckets) => Self::of_ranks(&buckets, rows, max_bin),
            None => Self::of_ranks(&Ranked::new(values, absent), rows, max_bin),
        }
    }

    /// The census of `rows` rows, of which those that are not `ranked` are missing.
    pub fn of_ranks(ranked: &impl Ranks, rows: usize, max_bin: usize) -> Self {
        let missing = rows - ranked.len();
        let budget = (max_bin - usize::from(missing > 0)).max(2);
        let ends = each_value(ranked, budget).unwrap_or_else(|| even_shares(ranked, budget));
        let inner = &ends[..ends.len().saturating_sub(1)];
        let cuts = inner.iter().map(|&end| between(ranked.at(end - 1), ranked.at(end))).collect();
        let sizes = ends.iter().scan(0, |start, &end| Some(end - std::mem::replace(start, end)));
        Self::new(Bins::numeric(cuts, !ends.is_empty(), missing > 0), sizes.collect(), missing)
    }
}

/// The rank at which each bin ends, if every distinct value can have its own.
fn each_value(ranked: &impl Ranks, budget: usize) -> Option<Vec<usize>> {
    let next = |&end: &usize| (end < ranked.len()).then(|| ranked.run(end).end);
    let ends: Vec<usize> = std::iter::successors(next(&0), next).take(budget + 1).collect();
    (ends.len() <= budget).then_some(ends)
}

/// The rank at which each bin ends. A value that would fill two bins gets one to itself, and the
/// stretches between such values share the rest evenly.
fn even_shares(ranked: &impl Ranks, budget: usize) -> Vec<usize> {
    let rows = ranked.len();
    let mut heavy: Vec<_> = (0..budget).map(|probe| ranked.run(probe * rows / budget)).collect();
    heavy.retain(|run| run.len() * budget >= 2 * rows);
    heavy.dedup();
    let starts = [0].into_iter().chain(heavy.iter().map(|run| run.end));
    let stops = heavy.iter().map(|run| run.start).chain([rows]);
    let stretches: Vec<_> =
        starts.zip(stops).map(|(a, b)| a..b).filter(|s| !s.is_empty()).collect();

    let mut ends: Vec<usize> = heavy.iter().map(|run| run.end).collect();
    let mut rows_left: usize = stretches.iter().map(Range::len).sum();
    for (done, stretch) in stretches.iter().enumerate() {
        let mut start = stretch.start;
        while start < stretch.end {
            let bins_left = budget - ends.len();
            let share =
                if bins_left > stretches.len() - done { rows_left / bins_left } else { rows };
            let last = (start + share.max(1)).min(stretch.end) - 1;
            // A cut among values that round alike would bar export to a format of `f32`s, so it
            // moves past them unless they are much of a bin.
            let reach = (last + 2 + share / 2).min(stretch.end);
            let end = Some(ranked.end_when_rounded(last)).filter(|&end| end <= reach);
            let end = end.unwrap_or_else(|| ranked.run(last).end);
            ends.push(end);
            rows_left -= end - start;
            start = end;
        }
    }
    ends.sort_unstable();
    ends
}

/// A threshold `t` with `low ≤ t < high`, near their middle. It has a [`single::equivalent`] just
/// when the two still differ after rounding to `f32`, which is how an export knows that it is safe.
/// The one exception is where no number lies between them, and `low` has an equivalent.
pub fn between(low: f64, high: f64) -> f64 {
    let finite =
        |value: f64| if value.is_finite() { value } else { value.signum() * f32::MAX as f64 };
    let middle = finite(low).midpoint(finite(high));
    let parts = |choice: &f64| (low..high).contains(choice);
    if low as f32 == high as f32 {
        let fits = |choice: &f64| parts(choice) && single::equivalent(*choice).is_none();
        return [middle, middle.next_up(), middle.next_down()]
            .into_iter()
            .find(fits)
            .unwrap_or(low);
    }
    // Rounding up first keeps a value at the very middle on one side, as an `f64` or an `f32`.
    let singles = [-single::floor(-middle), single::floor(middle)];
    (singles.into_iter().filter(|&single| single < high as f32).map(f64::from).find(parts))
        .unwrap_or_else(|| single::last_rounding_to(low as f32))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn census(values: &[f64], max_bin: usize) -> Census {
        Census::of_numbers(&mut values.to_vec(), (0.0, 0), max_bin)
    }

    fn sizes(bins: &Bins, values: &[f64]) -> Vec<usize> {
        let mut sizes = vec![0; bins.count()];
        values.iter().for_each(|&value| sizes[usize::from(bins.bin(value))] += 1);
        sizes
    }

    #[test]
    fn distinct_values_fill_bins_evenly() {
        let values: Vec<f64> = (0..10_000).map(|n| f64::from(n).powi(3)).collect();
        let sizes = sizes(&census(&values, 256).bins, &values);
        assert_eq!(sizes.len(), 256);
        assert!(sizes.iter().all(|size| (39..=40).contains(size)));
    }

    #[test]
    fn a_common_value_takes_one_bin_and_leaves_the_rest() {
        let values: Vec<f64> = (-300..330).map(f64::from).chain(vec![0.0; 100_000]).collect();
        let census = census(&values, 64);
        assert_eq!((census.bins.count(), census.others), (64, 629));
    }

    #[test]
    fn neighbours_stay_apart_at_any_scale() {
        let ends =
            [f64::NEG_INFINITY, f64::MIN, -1e300, 0.0, 5e-324, 1e39, f64::MAX, f64::INFINITY];
        let close = [1.0, 1f64.next_up(), f64::from(1f32.next_up()), 1.7e9, 1.7e9 + 1.0];
        for values in [&ends[..], &close] {
            assert_eq!(sizes(&census(values, 256).bins, values), vec![1; values.len()]);
        }
        let odd = 1f32.next_up();
        assert_eq!(between(odd.into(), odd.next_up().into()), f64::from(odd));
    }

    #[test]
    fn a_threshold_suits_f32_just_when_rounding_keeps_its_neighbours_apart() {
        // Steps of an `f32` are 128 here.
        let near = || (-300..300).step_by(4).map(|step| 1.7e9 + f64::from(step));
        for (low, high) in near().flat_map(|low| near().map(move |high| (low, high))) {
            if low >= high {
                continue;
            }
            let (threshold, rounded) = (between(low, high), low as f32..high as f32);
            assert!((low..high).contains(&threshold));
            let single = single::equivalent(threshold);
            assert_eq!(single.is_some(), !rounded.is_empty());
            assert!(single.is_none_or(|single| rounded.contains(&single)));
            let holds =
                |t: f64| f64::from(t as f32) == t && low <= t && rounded.contains(&(t as f32));
            assert_eq!(holds(threshold), near().any(holds), "{low} {high}");
        }
    }

    #[test]
    fn cuts_avoid_values_that_round_alike_unless_they_fill_the_bins() {
        let cuts = |step: f64| {
            let values: Vec<f64> = (0..4000).map(|n| 1.7e9 + f64::from(n) * step).collect();
            census(&values, 64).bins.cuts().to_vec()
        };
        assert!(cuts(10.0).into_iter().all(|cut| single::equivalent(cut).is_some()));
        assert!(cuts(0.01).len() >= 60);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn bins_are_within_budget_never_empty_and_blind_to_storage(
            values in prop::collection::vec(
                prop_oneof![Just(0.0), Just(f64::NAN), (-3..4).prop_map(f64::from), -5.0..5.0],
                1..200,
            ),
            max_bin in 3..24usize,
        ) {
            let dense = census(&values, max_bin);
            let sizes = sizes(&dense.bins, &values);
            prop_assert!(sizes.len() <= max_bin && !sizes.contains(&0));
            prop_assert_eq!(dense.others, values.len() - sizes.iter().max().unwrap());

            let mut stored: Vec<f64> = values.iter().rev().copied().filter(|&v| v != 0.0).collect();
            let absent = (0.0, values.len() - stored.len());
            prop_assert_eq!(Census::of_numbers(&mut stored, absent, max_bin).bins, dense.bins);
        }
    }
}
