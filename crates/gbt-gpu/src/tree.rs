//! The splits of the tree being grown, as `route.wgsl` reads them.

use gbt_split::{NodeId, Route};

use crate::matrix::{Place, Resident};

pub(crate) struct Tree {
    /// For each node that has been divided, where its route starts in `words`.
    starts: Vec<Option<usize>>,
    /// The routes, in the order in which they came.
    words: Vec<u32>,
}

impl Default for Tree {
    fn default() -> Self {
        Self { starts: vec![None], words: Vec::new() }
    }
}

impl Tree {
    pub fn nodes(&self) -> usize {
        self.starts.len()
    }

    /// Adds the node's two children.
    pub fn divide(&mut self, matrix: &Resident, route: &Route) {
        let Place { panel: index, member } = matrix.places[route.feature];
        let (panel, fixed) = (&matrix.layout.panels()[index], matrix.shapes[index].fixed);
        let feature = &matrix.layout.features()[route.feature];
        let common = usize::from(feature.common_bin);
        let (first_cell, sides) = match panel.slots.get(member) {
            Some(slot) => (slot.start, &route.goes_left[..feature.bins.count()]),
            // A flag's one cell is the bin that is not common.
            None => (
                panel.flags_start + member - panel.slots.len(),
                &route.goes_left[1 - common..][..1],
            ),
        };
        self.starts[route.node] = Some(self.words.len());
        self.starts.extend([None; 2]);
        let (is_sparse, absent_left) = ((member >= fixed).into(), route.goes_left[common].into());
        let fields =
            [index, member.min(fixed), is_sparse, first_cell, sides.len(), absent_left, route.left];
        self.words.extend(fields.map(|field| field as u32));
        let bits =
            |sides: &[u8]| sides.iter().rev().fold(0, |bits, &side| bits << 1 | u32::from(side));
        self.words.extend(sides.chunks(32).map(bits));
    }

    /// The routes from that of `first` on.
    pub fn routes_since(&self, first: NodeId) -> Routes<'_> {
        let skipped = self.starts[first].unwrap_or(self.words.len());
        Routes { tree: self, skipped }
    }
}

/// The last of a tree's routes, to be put at the end of a plan.
pub(crate) struct Routes<'a> {
    tree: &'a Tree,
    skipped: usize,
}

impl Routes<'_> {
    /// Where the node's route will be if `before` words of the plan precede them. 0 means none.
    pub fn position(&self, node: NodeId, before: usize) -> u32 {
        self.tree.starts[node].map_or(0, |start| (before + start - self.skipped) as u32)
    }

    pub fn words(&self) -> &[u32] {
        &self.tree.words[self.skipped..]
    }
}
