//! One row through many trees at once. The trees take a step each in turn, without branches, so
//! that their loads overlap.

use std::ops::Range;

use super::keys::{Keys, NO_KEY};
use crate::Tree;

/// The trees that walk together.
const ABREAST: usize = 64;

/// The crown may have this many places for each of the trees' nodes.
const PLACES_A_NODE: usize = 3;

/// Every node has a place: with `n` trees, the roots from `n`, then the nodes of depth 1, and so on.
/// The top levels, the crown, are filled out with copies of leaves, so that the left child of place
/// `p` is at `2p`. A leaf reads [`NO_KEY`], and below the crown it leads to itself.
#[derive(Clone, Debug)]
pub(super) struct Walker {
    pub keys: Keys,
    /// The crown's depth.
    crown: u32,
    /// Each tree's.
    depths: Vec<u32>,
    /// For each place, its key and its threshold. A leaf has its value for a threshold.
    tests: Vec<u32>,
    thresholds: Vec<u64>,
    /// For each place, that of its left child.
    lefts: Vec<u32>,
    /// For each place, its position among its tree's nodes.
    nodes: Vec<u32>,
}

impl Walker {
    /// Lays out the trees, unless walking them as they are is better.
    pub fn new(trees: &[Tree]) -> Option<Self> {
        let depths: Vec<u32> = trees.iter().map(|tree| tree.depth() as u32).collect();
        let mut keys = Keys::new(trees)
            .filter(|keys| keys.columns() <= 4 * depths.iter().sum::<u32>() as usize)?;
        let room = PLACES_A_NODE * trees.iter().map(|tree| tree.nodes.len()).sum::<usize>();
        let crown = depths.iter().copied().max()?.min((room / (2 * trees.len())).ilog2());

        let (mut tests, mut thresholds, mut lefts) = (Vec::new(), Vec::new(), Vec::new());
        let mut places: Vec<(&Tree, usize)> =
            trees.iter().chain(trees).map(|tree| (tree, 0)).collect();
        while let Some(&(tree, node)) = places.get(lefts.len()) {
            let (place, left) = (lefts.len(), places.len());
            let branch = tree.nodes[node].branch.as_ref().filter(|_| place >= trees.len());
            let (key, threshold) = branch
                .map_or((NO_KEY, tree.nodes[node].value.to_bits()), |branch| {
                    keys.add_split(branch)
                });
            if let Some(branch) = branch {
                places.extend([(tree, branch.left), (tree, branch.left + 1)]);
            } else if (trees.len()..trees.len() << crown).contains(&place) {
                places.extend([(tree, node); 2]);
            }
            tests.push(key);
            thresholds.push(threshold);
            lefts.push(u32::try_from(if branch.is_some() { left } else { place }).ok()?);
        }
        let nodes = places.into_iter().map(|(_, node)| node as u32).collect();
        Some(Self { keys, crown, depths, tests, thresholds, lefts, nodes })
    }

    /// The position among its tree's nodes of the leaf at `place`.
    #[inline]
    pub fn leaf(&self, place: usize) -> usize {
        self.nodes[place] as usize
    }

    /// The value of the leaf at `place`.
    #[inline]
    pub fn value(&self, place: usize) -> f64 {
        f64::from_bits(self.thresholds[place])
    }

    /// Calls `visit` with each tree's position, and the place of the leaf that a row reaches.
    #[inline]
    pub fn walk(&self, row: &[u64], trees: Range<usize>, visit: impl FnMut(usize, usize)) {
        if self.keys.has_categories() {
            self.walk_with::<true>(row, trees, visit);
        } else {
            self.walk_with::<false>(row, trees, visit);
        }
    }

    #[inline]
    fn walk_with<const CATEGORIES: bool>(
        &self,
        row: &[u64],
        trees: Range<usize>,
        mut visit: impl FnMut(usize, usize),
    ) {
        let count = self.depths.len();
        for first in trees.clone().step_by(ABREAST) {
            let trees = first..trees.end.min(first + ABREAST);
            let mut places: [u32; ABREAST] =
                std::array::from_fn(|lane| (count + first + lane) as u32);
            let places = &mut places[..trees.len()];
            (0..self.crown).for_each(|_| self.step_in_crown::<CATEGORIES>(row, places));
            let depth = self.depths[trees.clone()].iter().copied().max().unwrap_or(0);
            for _ in self.crown..depth {
                if !self.step::<CATEGORIES>(row, places) {
                    break;
                }
            }
            trees.zip(places).for_each(|(tree, place)| visit(tree, *place as usize));
        }
    }

    #[inline(never)]
    fn step_in_crown<const CATEGORIES: bool>(&self, row: &[u64], places: &mut [u32]) {
        let (tests, thresholds) = (&self.tests[..], &self.thresholds[..self.tests.len()]);
        for place in places {
            let right = self.keys.go_right::<CATEGORIES>(
                row,
                tests[*place as usize],
                thresholds[*place as usize],
            );
            *place = 2 * *place + u32::from(right);
        }
    }

    /// Takes a step below the crown from each place, and says whether any moved.
    #[inline(never)]
    fn step<const CATEGORIES: bool>(&self, row: &[u64], places: &mut [u32]) -> bool {
        let (tests, mut moved) = (&self.tests[..], NO_KEY);
        let (thresholds, lefts) = (&self.thresholds[..tests.len()], &self.lefts[..tests.len()]);
        for place in places {
            let right = self.keys.go_right::<CATEGORIES>(
                row,
                tests[*place as usize],
                thresholds[*place as usize],
            );
            moved |= tests[*place as usize];
            *place = lefts[*place as usize] + u32::from(right);
        }
        moved != NO_KEY
    }
}
