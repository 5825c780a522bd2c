//! One row through many trees at once. The trees take a step each in turn, without branches, so
//! that their loads overlap.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::Level;

use super::keys::{Keys, NO_KEY, Row, Test};
use super::top::{ABREAST, Ranks, Top};
use crate::Tree;

/// The crown may have this many places for each of the trees' nodes.
const PLACES_A_NODE: usize = 3;

thread_local! {
    /// A row's keys, kept so that a walk allocates nothing.
    static ROOM: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

/// Every node has a place: with `n` trees, the roots from `n`, then the nodes of depth 1, and so on.
/// The top levels, the crown, are filled out with copies of leaves, so that the left child of place
/// `p` is at `2p`. A leaf reads [`NO_KEY`], and below the crown it leads to itself.
#[derive(Clone, Debug)]
pub(super) struct Walker {
    keys: Keys,
    /// A quicker way through the first levels.
    top: Option<Top>,
    /// The crown's depth.
    crown: u32,
    trees: usize,
    /// The depth of each group of [`ABREAST`] trees.
    depths: Vec<u32>,
    /// For each place, its split. A leaf has its value for a threshold.
    tests: Vec<Test>,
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

        let (mut tests, mut lefts) = (Vec::new(), Vec::new());
        let mut places: Vec<(&Tree, usize)> =
            trees.iter().chain(trees).map(|tree| (tree, 0)).collect();
        while let Some(&(tree, node)) = places.get(lefts.len()) {
            let (place, left) = (lefts.len(), places.len());
            let branch = tree.nodes[node].branch.as_ref().filter(|_| place >= trees.len());
            let leaf = Test { key: NO_KEY, threshold: tree.nodes[node].value.to_bits() };
            tests.push(branch.map_or(leaf, |branch| keys.add_split(branch)));
            if let Some(branch) = branch {
                places.extend([(tree, branch.left), (tree, branch.left + 1)]);
            } else if (trees.len()..trees.len() << crown).contains(&place) {
                places.extend([(tree, node); 2]);
            }
            lefts.push(u32::try_from(if branch.is_some() { left } else { place }).ok()?);
        }
        let nodes = places.into_iter().map(|(_, node)| node as u32).collect();
        let top = (!keys.has_categories()).then(|| Top::new(trees.len(), crown, &tests)).flatten();
        let depths =
            depths.chunks(ABREAST).filter_map(|group| group.iter().copied().max()).collect();
        Some(Self { keys, top, crown, trees: trees.len(), depths, tests, lefts, nodes })
    }

    /// The position among its tree's nodes of the leaf at `place`.
    #[inline]
    pub fn leaf(&self, place: u32) -> usize {
        self.nodes[place as usize] as usize
    }

    /// The value of the leaf at `place`.
    #[inline]
    pub fn value(&self, place: u32) -> f64 {
        f64::from_bits(self.tests[place as usize].threshold)
    }

    /// Calls `visit` with some consecutive trees' positions and the places of the leaves that a row
    /// reaches, until it has seen all of `trees`.
    #[inline]
    pub fn walk(
        &self,
        level: Level,
        row: &Row<'_, impl Fn(usize) -> f64>,
        trees: Range<usize>,
        mut visit: impl FnMut(Range<usize>, &[u32]),
    ) {
        let mut room = ROOM.try_with(Cell::take).unwrap_or_default();
        self.keys.load(level, row, &mut room);
        let keys = &room[..];
        let (mut ranks, mut places) = ([0; _], [0; ABREAST]);
        self.top.iter().for_each(|top| top.rank(keys, &mut ranks));
        for group in trees.start / ABREAST..trees.end.div_ceil(ABREAST) {
            let first = group * ABREAST;
            let lanes = trees.start.saturating_sub(first)..ABREAST.min(trees.end - first);
            let depth = self.enter(level, &ranks, group, &mut places);
            let (trees, places) = (first + lanes.start..first + lanes.end, &mut places[lanes]);
            if self.keys.has_categories() {
                self.descend::<true>(keys, depth..self.depths[group], places);
            } else {
                self.descend::<false>(keys, depth..self.depths[group], places);
            }
            visit(trees, places);
        }
        let _fails_as_the_thread_ends = ROOM.try_with(|kept| kept.set(room));
    }

    /// Finds the places of a group of trees below the top, and gives their depth.
    fn enter(&self, level: Level, ranks: &Ranks, group: usize, places: &mut [u32; ABREAST]) -> u32 {
        let (depth, paths) = match &self.top {
            Some(top) => (top.levels, top.descend(level, ranks, group)),
            None => (0, [0; ABREAST]),
        };
        let first = (self.trees + group * ABREAST) as u32;
        for (lane, (place, &path)) in places.iter_mut().zip(&paths).enumerate() {
            *place = (first + lane as u32) << depth | u32::from(path);
        }
        depth
    }

    fn descend<const CATEGORIES: bool>(&self, row: &[u64], depths: Range<u32>, places: &mut [u32]) {
        let tests = &self.tests[..];
        for _ in depths.start..self.crown {
            let (fours, rest) = places.as_chunks_mut::<4>();
            let step = |place: &mut u32| {
                *place = 2 * *place
                    + u32::from(self.keys.go_right::<CATEGORIES>(row, tests[*place as usize]));
            };
            for [a, b, c, d] in fours {
                step(a);
                step(b);
                step(c);
                step(d);
            }
            rest.iter_mut().for_each(step);
        }
        for _ in self.crown..depths.end {
            if !self.step::<CATEGORIES>(row, places) {
                break;
            }
        }
    }

    /// Takes a step below the crown from each place, and says whether any moved.
    #[inline(never)]
    fn step<const CATEGORIES: bool>(&self, row: &[u64], places: &mut [u32]) -> bool {
        let (tests, mut moved) = (&self.tests[..], NO_KEY);
        let lefts = &self.lefts[..tests.len()];
        for place in places {
            let right = self.keys.go_right::<CATEGORIES>(row, tests[*place as usize]);
            moved |= tests[*place as usize].key;
            *place = lefts[*place as usize] + u32::from(right);
        }
        moved != NO_KEY
    }
}
