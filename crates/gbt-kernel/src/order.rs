//! Sorting and selecting in arrays that may be paged. The standard library samples its pivots from
//! all over an array, which would map all of it at once, so it gets only parts that fit.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::paging::{Budget, any_mapped};
use crate::{Key, jump, pace};

const RUN: usize = 1 << 14;

fn fits<T>(items: &[T]) -> bool {
    size_of_val(items) <= Budget::current_share() / rayon::current_num_threads() || !any_mapped()
}

/// Sorts `items`, on this thread unless they are paged.
pub fn sort<T: Copy + Send>(items: &mut [T], order: &(impl Fn(&T, &T) -> Ordering + Sync)) {
    if fits(items) {
        pace();
        return items.sort_unstable_by(order);
    }
    let [lower, _, upper] = divide(items, order);
    rayon::join(|| sort(lower, order), || sort(upper, order));
}

/// Sorts `items` on all threads.
pub fn par_sort<T: Copy + Send>(items: &mut [T], order: &(impl Fn(&T, &T) -> Ordering + Sync)) {
    if fits(items) { items.par_sort_unstable_by(order) } else { sort(items, order) }
}

/// The item that sorting would put at `rank`. It reorders them.
pub fn select<T: Copy>(
    mut items: &mut [T],
    mut rank: usize,
    order: &impl Fn(&T, &T) -> Ordering,
) -> T {
    while !fits(items) {
        let [lower, equal, upper] = divide(items, order);
        match rank.checked_sub(lower.len()) {
            None => items = lower,
            Some(past) if past < equal.len() => return equal[0],
            Some(past) => (items, rank) = (upper, past - equal.len()),
        }
    }
    *items.select_nth_unstable_by(rank, order).1
}

/// Three parts in order. The middle one has equal items, and none of the parts but that is all of them.
fn divide<'a, T: Copy>(
    items: &'a mut [T],
    order: &impl Fn(&T, &T) -> Ordering,
) -> [&'a mut [T]; 3] {
    let mut sample: [T; 15] = std::array::from_fn(|at| {
        jump();
        items[Key::new(items.len() as u64).child(at as u64).below(items.len())]
    });
    let pivot = *sample.select_nth_unstable_by(7, order).1;
    let (lower, rest) = move_to_front(items, |item| order(item, &pivot).is_lt());
    let (equal, upper) = match lower {
        [] => move_to_front(rest, |item| order(item, &pivot).is_le()),
        _ => rest.split_at_mut(0),
    };
    [lower, equal, upper]
}

fn move_to_front<T: Copy>(items: &mut [T], is_moved: impl Fn(&T) -> bool) -> (&mut [T], &mut [T]) {
    let mut moved = 0;
    for start in (0..items.len()).step_by(RUN) {
        pace();
        for at in start..items.len().min(start + RUN) {
            let step = usize::from(is_moved(&items[at]));
            items.swap(at, moved);
            moved += step;
        }
    }
    items.split_at_mut(moved)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paging::Paging;
    use crate::{Buffer, Limits, within};

    #[test]
    fn paged_items_sort_as_those_in_memory_do() {
        let mut paging = Paging::new(1 << 40, 2);
        (paging.resident, paging.share) = (0, 800);
        let job = || {
            for values in [1, 3, 100_000] {
                let mut items = Buffer::from_fn(5000, |at| Key::new(at as u64).below(values));
                let mut expected = items.to_vec();
                expected.sort_unstable();
                assert!(!fits(&items));
                for rank in [0, 1234, 4999] {
                    assert_eq!(select(&mut items, rank, &usize::cmp), expected[rank]);
                }
                par_sort(&mut items, &usize::cmp);
                assert_eq!(*items, *expected);
            }
        };
        within(Limits { paging: Some(paging), ..Limits::default() }, job).unwrap();
    }
}
