//! One pass up a node's present values in one column.
//!
//! Gradients are fetched into a small batch first and scored afterwards, as in the paper's
//! cache-aware access: no fetch waits on a sum, so many are in flight at once.

use fearless_simd::{Simd, dispatch};
use gbt_data::CELL_ALIGNMENT;
use gbt_kernel::{GradPair, simd};
use gbt_sketch::Ruler;

use super::column::Entries;
use super::rows::{Rows, fetch};
use crate::Sums;
use crate::best::Best;
use crate::classes::Winner;
use crate::scan::{Cells, Scanner};

/// Cells are scored once there are this many, while they are in the first-level cache.
const BATCH: usize = 512;
const ROOM: usize = BATCH + CELL_ALIGNMENT;

/// Cells that wait to be scored: single entries, or the sums of runs of them.
#[repr(C, align(64))]
pub(super) struct Batch {
    planes: Sums<[f64; ROOM]>,
    pairs: [GradPair; ROOM],
    /// The rank of each cell's highest value, and then that of the value after them.
    ranks: [u32; ROOM],
}

impl Batch {
    pub fn new() -> Box<Self> {
        let planes = Sums { g: [0.0; ROOM], h: [0.0; ROOM], rows: [0.0; ROOM] };
        Box::new(Self { planes, pairs: [GradPair::default(); ROOM], ranks: [0; ROOM] })
    }
}

pub(super) struct Sweep<'a> {
    best: &'a Best<'a>,
    column: usize,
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
        column: usize,
        rows: &'a Rows,
        missing: Sums,
        highest_wins: [bool; 2],
        batch: &'a mut Batch,
    ) -> Self {
        Self {
            best,
            column,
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
        let (Batch { planes, ranks, .. }, at) = (&mut *self.batch, self.len % BATCH);
        (planes.g[at], planes.h[at], planes.rows[at]) = (sums.g, sums.h, sums.rows);
        (ranks[at], ranks[at + 1]) = (rank, u32::MAX);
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
            let Batch { planes, pairs, ranks } = &mut *self.batch;
            let pairs = &mut pairs[..now.len()];
            fetch(&self.rows.pairs, now.places, pairs);
            dispatch!(simd::level(), _ => {
                for ((g, h), pair) in planes.g[at.clone()].iter_mut().zip(&mut planes.h[at.clone()]).zip(&*pairs) {
                    (*g, *h) = (pair.g.into(), pair.h.into());
                }
                if counted {
                    for (rows, pair) in planes.rows[at.clone()].iter_mut().zip(&*pairs) {
                        *rows = f64::from(pair.h > 0.0);
                    }
                }
            });
            ranks[at.clone()].copy_from_slice(now.ranks);
            ranks[at.end] = later.ranks.first().copied().unwrap_or(u32::MAX);
            (self.len, entries) = (at.end, later);
            if self.len == BATCH {
                self.score();
            }
        }
    }

    /// A candidate after each value whose Hessians reach one of the ruler's marks, and after the
    /// last. These are the entries of the node's pruned quantile summary. `passed` is the Hessians
    /// of the entries so far, and `far_apart` says that many lie between two marks.
    #[inline(never)]
    pub fn add_quantiles(
        &mut self,
        entries: Entries<'_>,
        ruler: Ruler,
        far_apart: bool,
        passed: &mut f64,
    ) {
        let (row_unit, mut run) = (self.rows.row_unit, Sums::default());
        let sums = |pair: GradPair| Sums { g: pair.g.into(), h: pair.h.into(), rows: 0.0 };
        let rows =
            |places: &[u32], all: &Rows| if row_unit > 0.0 { all.sum(places).rows } else { 0.0 };
        let (mut start, mut room) = (0, ruler.after(*passed) - *passed);
        for (places, first) in entries.places.chunks(BATCH).zip((0..).step_by(BATCH)) {
            fetch(&self.rows.pairs, places, &mut self.batch.pairs);
            let mut at = 0;
            while at < places.len() {
                let pairs = &self.batch.pairs[..places.len()];
                // Far from the next mark, entries are passed eight at a time.
                while far_apart && let Some(group) = pairs[at..].first_chunk() {
                    let [a, b, c, d, e, f, g, h] = group.map(sums);
                    let after = run + (((a + b) + (c + d)) + ((e + f) + (g + h)));
                    if after.h >= room {
                        break;
                    }
                    (run, at) = (after, at + 8);
                }
                for &pair in &pairs[at..] {
                    (run, at) = (run + sums(pair), at + 1);
                    if run.h >= room {
                        break;
                    }
                }
                let (end, rank) = (first + at, entries.ranks[first + at - 1]);
                if entries.ranks.get(end).is_none_or(|&next| run.h >= room && next != rank) {
                    let mut last =
                        Sums { rows: rows(&entries.places[start..end], self.rows), ..run };
                    if ruler.is_heavy(run.h) {
                        last =
                            self.part_heavy(entries.split_at(end).0.split_at(start).1, last, ruler);
                    }
                    self.add_run(last, rank);
                    *passed += std::mem::take(&mut run).h;
                    (start, room) = (end, ruler.after(*passed) - *passed);
                }
            }
        }
    }

    /// If the last value among `entries` is heavy, adds a candidate before it, without which it
    /// could never be parted from the lighter ones below. Returns the sums that are left to add.
    #[cold]
    fn part_heavy(&mut self, entries: Entries<'_>, sums: Sums, ruler: Ruler) -> Sums {
        let lower = entries.split_below(entries.ranks[entries.len() - 1]).0;
        let lower_sums = self.rows.sum(lower.places);
        match lower.ranks.last() {
            Some(&rank) if ruler.is_heavy(sums.h - lower_sums.h) => {
                self.add_run(lower_sums, rank);
                sums - lower_sums
            }
            _ => sums,
        }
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
        let Batch { planes: Sums { g, h, rows }, ranks, .. } = &mut *self.batch;
        (g[0], h[0], rows[0]) =
            (g[0] + self.before.g, h[0] + self.before.h, rows[0] + self.before.rows);
        for plane in [&mut *g, &mut *h, &mut *rows] {
            plane[self.len..][..CELL_ALIGNMENT].fill(0.0);
        }
        let next = ranks[self.len];
        ranks[self.len..][..CELL_ALIGNMENT].fill(next);
        let (len, counted) =
            (self.len.next_multiple_of(CELL_ALIGNMENT), self.best.rule.counts_rows());
        let cells =
            Cells { g: &g[..len], h: &h[..len], rows: if counted { &rows[..len] } else { &[] } };
        if self.len == BATCH {
            self.before = cells.total(simd);
        }

        let scanner = Scanner {
            highest_wins: self.highest_wins,
            ..self.best.scanner(simd, Some(self.column))
        };
        let bar = self.winner.map_or(self.best.bar(), |winner| winner.score);
        let Some(found) = scanner.ranked_prefixes(cells, ranks, self.missing, bar) else { return };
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
