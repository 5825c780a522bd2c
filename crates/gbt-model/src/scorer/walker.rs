//! One row through many trees at once. The trees take a step each in turn, without branches, so
//! that their loads overlap.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use gbt_table::Condition;

use super::conditions::{Source, source, zero_to_missing};
use crate::{Branch, Tree};

/// The trees that walk together.
const ABREAST: usize = 64;

/// Past this depth, it pays to look whether every tree has reached its leaf.
const BLIND_STEPS: usize = 8;

/// Trees whose categorical splits need more bits than this are left to a plain walk.
const MOST_BITS: usize = 1 << 29;

/// A node. It leads to `left`, or to the next if its key is above its threshold.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
struct Step {
    /// For a categorical split, the first of its bits above the number of the last. For a leaf,
    /// whose key is always 0 and which leads to itself, its value.
    threshold: u64,
    key: u32,
    left: u32,
}

/// An integer in the order of the numbers, and neither 0 nor the largest.
#[inline(always)]
fn number_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// A categorical split's bit for this value.
#[inline(always)]
fn code_key(value: f64) -> u64 {
    if value >= 0.0 { u64::from(value as u32) + 2 } else { u64::from(!value.is_nan()) }
}

/// A row's keys are 0, each number's with missing lowest, each number's with missing highest, and
/// each category's.
#[derive(Clone, Debug, Default)]
pub(super) struct Walker {
    /// The columns of numbers, with those whose zeros are missing last.
    numbers: Vec<usize>,
    plain_numbers: usize,
    categories: Vec<usize>,
    /// All the roots, then all the nodes of depth 1, and so on.
    steps: Vec<Step>,
    /// Each step's position among its tree's nodes.
    nodes: Vec<u32>,
    depths: Vec<usize>,
    /// The categorical splits' bits, set for the keys that go right.
    rights: Vec<u8>,
}

impl Walker {
    /// Lays out the trees, unless walking them as they are is better.
    pub fn new(trees: &[Tree]) -> Option<Self> {
        let (mut numbers, mut categories, mut bits) = (Vec::<Source>::new(), Vec::new(), 0);
        for (_, branch) in trees.iter().flat_map(Tree::branches) {
            match &branch.condition {
                Condition::AtMost(_) => numbers.push(source(branch)),
                Condition::OneOf(codes) => {
                    categories.push(branch.column);
                    bits += (last_bit(codes) + 1).next_multiple_of(8).min(MOST_BITS) as u64;
                }
            }
        }
        numbers.sort_unstable_by_key(|&(column, zero_missing)| (zero_missing, column));
        numbers.dedup();
        categories.sort_unstable();
        categories.dedup();
        let depths: Vec<usize> = trees.iter().map(Tree::depth).collect();
        if bits > MOST_BITS as u64 || numbers.len() > 4 * depths.iter().sum::<usize>() {
            return None;
        }
        let plain_numbers = numbers.partition_point(|&(_, zero_missing)| !zero_missing);
        let numbers = numbers.into_iter().map(|(column, _)| column).collect();
        let mut walker =
            Self { numbers, plain_numbers, categories, depths, rights: vec![0], ..Self::default() };

        let mut queue: Vec<(&Tree, usize)> = trees.iter().map(|tree| (tree, 0)).collect();
        while let Some(&(tree, node)) = queue.get(walker.steps.len()) {
            let step = match &tree.nodes[node].branch {
                Some(branch) => {
                    queue.extend([(tree, branch.left), (tree, branch.left + 1)]);
                    walker.split(branch, queue.len() - 2)
                }
                None => Step {
                    threshold: tree.nodes[node].value.to_bits(),
                    key: 0,
                    left: walker.steps.len() as u32,
                },
            };
            walker.steps.push(step);
            walker.nodes.push(node as u32);
        }
        Some(walker)
    }

    fn split(&mut self, branch: &Branch, left: usize) -> Step {
        let position = |columns: &[usize]| columns.partition_point(|&at| at < branch.column);
        let (threshold, key) = match &branch.condition {
            Condition::AtMost(threshold) => {
                let (plain, zeroed) = self.numbers.split_at(self.plain_numbers);
                let at = if branch.zero_missing {
                    plain.len() + position(zeroed)
                } else {
                    position(plain)
                };
                (
                    number_key(*threshold),
                    1 + at + usize::from(!branch.missing_left) * self.numbers.len(),
                )
            }
            Condition::OneOf(codes) => {
                let (start, last) = (self.rights.len(), last_bit(codes));
                self.rights.resize(start + last / 8 + 1, u8::MAX);
                let lefts = codes.iter().map(|&code| code_key(code.into()) as usize);
                for bit in lefts.chain(branch.missing_left.then_some(0)) {
                    self.rights[start + bit / 8] &= !(1 << (bit % 8));
                }
                (
                    ((8 * start as u64) << 32) | last as u64,
                    self.first_category() + position(&self.categories),
                )
            }
        };
        Step { threshold, key: key as u32, left: left as u32 }
    }

    fn first_category(&self) -> usize {
        1 + 2 * self.numbers.len()
    }

    /// Makes a row's keys.
    #[inline]
    pub fn load(&self, level: Level, mut read: impl FnMut(usize) -> f64, keys: &mut Vec<u64>) {
        keys.resize(self.first_category() + self.categories.len(), 0);
        let (lows, rest) = keys[1..].split_at_mut(self.numbers.len());
        let (highs, codes) = rest.split_at_mut(self.numbers.len());
        for (key, &column) in lows.iter_mut().zip(&self.numbers) {
            *key = read(column).to_bits();
        }
        for key in &mut lows[self.plain_numbers..] {
            *key = zero_to_missing(f64::from_bits(*key)).to_bits();
        }
        dispatch!(level, _ => for (low, high) in lows.iter_mut().zip(highs) {
            let value = f64::from_bits(*low);
            (*low, *high) = if value.is_nan() { (0, u64::MAX) } else { (number_key(value), number_key(value)) };
        });
        for (key, &column) in codes.iter_mut().zip(&self.categories) {
            *key = code_key(read(column));
        }
    }

    /// Calls `visit` with each tree's position, its leaf's position and that leaf's value.
    #[inline]
    pub fn walk(&self, keys: &[u64], trees: Range<usize>, mut visit: impl FnMut(usize, &u32, f64)) {
        for first in trees.clone().step_by(ABREAST) {
            let mut places: [u32; ABREAST] = std::array::from_fn(|tree| (first + tree) as u32);
            let places = &mut places[..ABREAST.min(trees.end - first)];
            let depth = self.depths[first..][..places.len()].iter().copied().max().unwrap_or(0);
            if self.categories.is_empty() {
                self.descend::<false>(keys, depth, places);
            } else {
                self.descend::<true>(keys, depth, places);
            }
            for (tree, &place) in (first..).zip(&*places) {
                let value = f64::from_bits(self.steps[place as usize].threshold);
                visit(tree, &self.nodes[place as usize], value);
            }
        }
    }

    #[inline(never)]
    fn descend<const CATEGORIES: bool>(&self, keys: &[u64], depth: usize, places: &mut [u32]) {
        let (steps, rights, first_category) =
            (&self.steps[..], &self.rights[..], self.first_category());
        let next = |place: u32| {
            let step = &steps[place as usize];
            let key = keys[step.key as usize];
            let mut right = key > step.threshold;
            if CATEGORIES {
                let is_category = step.key as usize >= first_category;
                let bit = (step.threshold >> 32) + key.min(step.threshold & u64::from(u32::MAX));
                let bit = select_unpredictable(is_category, bit as usize, 0);
                right = (right & !is_category) | (rights[bit / 8] >> (bit % 8) & 1 == 1);
            }
            step.left + u32::from(right)
        };
        for _ in 0..depth.min(BLIND_STEPS) {
            let (fours, rest) = places.as_chunks_mut::<4>();
            fours.iter_mut().for_each(|four| {
                *four = [next(four[0]), next(four[1]), next(four[2]), next(four[3])]
            });
            rest.iter_mut().for_each(|place| *place = next(*place));
        }
        for _ in BLIND_STEPS..depth {
            let mut moved = 0;
            for place in &mut *places {
                let reached = next(*place);
                moved |= reached ^ std::mem::replace(place, reached);
            }
            if moved == 0 {
                break;
            }
        }
    }
}

/// The bit that stands for every code past the listed ones.
fn last_bit(codes: &[u32]) -> usize {
    codes.last().map_or(2, |&code| code as usize + 3)
}
