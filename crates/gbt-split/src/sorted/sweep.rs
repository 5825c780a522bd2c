//! One pass up a node's present values in one column.
//!
//! Gradients are fetched into a small batch first and scored afterwards, as in the paper's
//! cache-aware access: no fetch waits on a sum, so many are in flight at once.

use fearless_simd::{Simd, dispatch};
use gbt_data::CELL_ALIGNMENT;
use gbt_kernel::{GradPair, simd};
use gbt_sketch::Ruler;

use super::column::Entries;
use super::rows::Rows;
use crate::Sums;
use crate::best::Best;
use crate::scan::{Cells, Scanner};

/// Cells are scored once there are this many, while they are in the first-level cache.
const BATCH: usize = 512;
const ROOM: usize = BATCH + CELL_ALIGNMENT;

/// Cells that wait to be scored: single entries, or the sums of runs of them.
#[repr(C, align(64))]
pub(super) struct Batch {
    planes: Sums<[f64; ROOM]>,
    /// 0 for a cell that the next one cannot be parted from.
    gates: [u64; ROOM],
    pairs: [GradPair; ROOM],
    /// The rank of each cell's highest value.
    ranks: [u32; ROOM],
}

impl Batch {
    pub fn new() -> Box<Self> {
        let planes = Sums { g: [0.0; ROOM], h: [0.0; ROOM], rows: [0.0; ROOM] };
        Box::new(Self {
            planes,
            gates: [0; ROOM],
            pairs: [GradPair::default(); ROOM],
            ranks: [0; ROOM],
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Winner {
    pub score: f64,
    pub missing_left: bool,
    /// The highest that goes left.
    pub rank: u32,
    /// The sums of the present values that go left.
    pub present: Sums,
}

pub(super) struct Sweep<'a> {
    best: &'a Best<'a>,
    rows: &'a Rows,
    missing: Sums,
    highest_wins: [bool; 2],
    batch: &'a mut Batch,
    len: usize,
    /// The sums of the cells that have been scored.
    before: Sums,
    winner: Option<Winner>,
}

impl<'a> Sweep<'a> {
    pub fn new(
        best: &'a Best<'a>,
        rows: &'a Rows,
        missing: Sums,
        highest_wins: [bool; 2],
        batch: &'a mut Batch,
    ) -> Self {
        Self {
            best,
            rows,
            missing,
            highest_wins,
            batch,
            len: 0,
            before: Sums::default(),
            winner: None,
        }
    }

    /// One candidate, after rows with these sums.
    #[inline(always)]
    pub fn add_run(&mut self, sums: Sums, rank: u32) {
        let (Batch { planes, gates, ranks, .. }, at) = (&mut *self.batch, self.len % BATCH);
        (planes.g[at], planes.h[at], planes.rows[at]) = (sums.g, sums.h, sums.rows);
        (gates[at], ranks[at]) = (1, rank);
        self.len += 1;
        if self.len == BATCH {
            self.score();
        }
    }

    /// A candidate after each distinct value.
    pub fn add_each(&mut self, mut entries: Entries<'_>) {
        while entries.len() > 0 {
            let (now, later) = entries.split_at(entries.len().min(BATCH - self.len));
            let (at, counted) = (self.len..self.len + now.len(), self.best.rule.counts_rows());
            let Batch { planes, gates, pairs, ranks } = &mut *self.batch;
            let pairs = &mut pairs[..now.len()];
            fetch(now.places, &self.rows.pairs, pairs);
            dispatch!(simd::level(), _ => {
                for ((g, h), pair) in planes.g[at.clone()].iter_mut().zip(&mut planes.h[at.clone()]).zip(&*pairs) {
                    (*g, *h) = (pair.g.into(), pair.h.into());
                }
                if counted {
                    for (rows, pair) in planes.rows[at.clone()].iter_mut().zip(&*pairs) {
                        *rows = f64::from(pair.h > 0.0);
                    }
                }
                gates[at.end - 1] = 1;
                for ((gate, rank), next) in gates[at.clone()].iter_mut().zip(now.ranks).zip(&entries.ranks[1..]) {
                    *gate = (rank ^ next).into();
                }
            });
            ranks[at.clone()].copy_from_slice(now.ranks);
            (self.len, entries) = (at.end, later);
            if self.len == BATCH {
                self.score();
            }
        }
    }

    /// A candidate after each value whose Hessians reach one of the ruler's marks, and after the
    /// last. These are the entries of the node's pruned quantile summary. `passed` is the Hessians
    /// of the entries so far.
    #[inline(never)]
    pub fn add_quantiles(&mut self, entries: Entries<'_>, ruler: Ruler, passed: &mut f64) {
        let (mut start, mut run, mut rows) = (*passed, [0.0, *passed], 0u32);
        let (mut mark, mut pairs) = (ruler.after(start), self.batch.pairs);
        for (places, first) in entries.places.chunks(BATCH).zip((0..).step_by(BATCH)) {
            fetch(places, &self.rows.pairs, &mut pairs);
            for (pair, at) in pairs[..places.len()].iter().zip(first..) {
                run = [run[0] + f64::from(pair.g), run[1] + f64::from(pair.h)];
                rows += u32::from(pair.h.to_bits() != 0);
                if run[1] >= mark
                    && entries.ranks.get(at + 1).is_some_and(|&next| next != entries.ranks[at])
                {
                    let sums = Sums {
                        g: run[0],
                        h: run[1] - start,
                        rows: f64::from(rows) * self.rows.row_unit,
                    };
                    self.add_run(sums, entries.ranks[at]);
                    (start, run[0], rows, mark) = (run[1], 0.0, 0, ruler.after(run[1]));
                }
            }
        }
        let sums =
            Sums { g: run[0], h: run[1] - start, rows: f64::from(rows) * self.rows.row_unit };
        self.add_run(sums, entries.ranks[entries.len() - 1]);
        *passed = run[1];
    }

    pub fn finish(mut self) -> Option<Winner> {
        if self.len > 0 {
            self.score();
        }
        self.winner
    }

    fn score(&mut self) {
        dispatch!(simd::level(), simd => self.score_with(simd));
        self.len = 0;
    }

    #[inline(always)]
    fn score_with<S: Simd>(&mut self, simd: S) {
        let Batch { planes: Sums { g, h, rows }, gates, ranks, .. } = &mut *self.batch;
        (g[0], h[0], rows[0]) =
            (g[0] + self.before.g, h[0] + self.before.h, rows[0] + self.before.rows);
        for plane in [&mut *g, &mut *h, &mut *rows] {
            plane[self.len..][..CELL_ALIGNMENT].fill(0.0);
        }
        gates[self.len..][..CELL_ALIGNMENT].fill(0);
        let (len, counted) =
            (self.len.next_multiple_of(CELL_ALIGNMENT), self.best.rule.counts_rows());
        let cells =
            Cells { g: &g[..len], h: &h[..len], rows: if counted { &rows[..len] } else { &[] } };
        if self.len == BATCH {
            self.before = cells.total(simd);
        }

        let scanner = Scanner { highest_wins: self.highest_wins, ..self.best.scanner(simd) };
        let bar = self.winner.map_or(self.best.bar(), |winner| winner.score);
        let Some(found) = scanner.gated_prefixes(cells, gates, self.missing, bar) else { return };
        let wins = |old: Winner| match (found.score, !found.missing_left)
            .partial_cmp(&(old.score, !old.missing_left))
        {
            Some(std::cmp::Ordering::Equal) => self.highest_wins[usize::from(found.missing_left)],
            order => order.is_some_and(|order| order.is_gt()),
        };
        if self.winner.is_none_or(wins) {
            let present = cells.prefix(simd, found.cell + 1);
            self.winner = Some(Winner {
                score: found.score,
                missing_left: found.missing_left,
                rank: ranks[found.cell],
                present,
            });
        }
    }
}

/// Out of line, because plain loads are faster than the vector gathers that it would compile to.
#[inline(never)]
fn fetch(places: &[u32], pairs: &[GradPair], out: &mut [GradPair]) {
    let Some(last) = pairs.len().checked_sub(1) else { return };
    out.iter_mut().zip(places).for_each(|(out, &place)| *out = pairs[(place as usize).min(last)]);
}
