//! The best split that one node's entries in one column offer.

use fearless_simd::{Simd, dispatch};
use gbt_data::{CELL_ALIGNMENT, between};
use gbt_kernel::simd;
use gbt_sketch::Ruler;
use gbt_table::Condition;

use super::column::{Entry, Ranked};
use super::rows::{Rows, Whole, whole};
use crate::best::Best;
use crate::scan::Cells;
use crate::{Sums, Ties};

/// Candidates are scored once there are this many, while they are in the first-level cache.
const BATCH: usize = 256;
/// Room for a batch, the entries that overfill it, and padding. A power of two, to index unchecked.
const ROOM: usize = 4 * BATCH;

/// Candidate splits: for each, the sums of the present values up to some rank.
pub(super) struct Candidates {
    pairs: [Whole; ROOM],
    rows: [i64; ROOM],
    ranks: [u32; ROOM],
    planes: [[f64; ROOM]; 3],
}

impl Candidates {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            pairs: [Whole::default(); ROOM],
            rows: [0; ROOM],
            ranks: [0; ROOM],
            planes: [[0.0; ROOM]; 3],
        })
    }
}

/// A node's rows as one column sees them.
pub(super) struct View<'a> {
    pub column: &'a Ranked,
    pub rows: &'a Rows,
    /// Its entries that are not missing.
    present: &'a [Entry],
    present_sums: Sums,
    /// Its zeros that have no entry.
    zeros: Sums,
    missing: Sums,
}

impl<'a> View<'a> {
    pub fn new(
        column: &'a Ranked,
        rows: &'a Rows,
        entries: &'a [Entry],
        stored: Sums,
        node: Sums,
    ) -> Self {
        if column.about.implied != 0.0 {
            let zeros = Sums::default();
            return Self {
                column,
                rows,
                present: entries,
                present_sums: stored,
                zeros,
                missing: node - stored,
            };
        }
        let (present, missing) = entries.split_at(below(entries, column.missing_rank()));
        let missing = rows.sum(missing);
        Self {
            column,
            rows,
            present,
            present_sums: stored - missing,
            zeros: node - stored,
            missing,
        }
    }

    /// Offers its best split. With `parts`, the candidates are only the quantiles that divide the
    /// entries' Hessians into that many.
    pub fn search(&self, best: &mut Best<'_>, parts: Option<usize>, candidates: &mut Candidates) {
        if let Some(levels) = self.column.about.levels {
            return self.search_levels(best, levels);
        }
        let parts =
            parts.filter(|&parts| parts < self.present.len().min(self.column.values.len() - 1));
        let mut scan = Scan {
            view: self,
            best,
            candidates,
            len: 0,
            sum: Whole::default(),
            rows: 0,
            winner: None,
        };
        let ruler = parts.map(|parts| Ruler::new(self.present_sums.h / self.rows.unit.h, parts));
        let (negative, positive) =
            self.present.split_at(below(self.present, self.column.implied_rank));
        scan.add_entries(negative, ruler);
        if self.zeros.h > 0.0 {
            scan.add_run(self.zeros, self.column.implied_rank);
        }
        scan.add_entries(positive, ruler);
        scan.score();
        if let Some(winner) = scan.winner {
            self.offer(best, winner);
        }
    }

    fn search_levels(&self, best: &mut Best<'_>, levels: usize) {
        let mut planes = vec![0.0; 3 * levels];
        let runs = self.present.chunk_by(|a, b| a.rank() == b.rank());
        let runs = runs.map(|run| (run[0].rank(), self.rows.sum(run)));
        for (rank, sums) in
            runs.chain((self.zeros.h > 0.0).then_some((self.column.implied_rank, self.zeros)))
        {
            let level = self.column.values[rank as usize] as usize;
            (planes[level], planes[levels + level], planes[2 * levels + level]) =
                (sums.g, sums.h, sums.rows);
        }
        let rows = if best.rule.counts_rows() { &planes[2 * levels..] } else { &[] };
        let cells = Cells { g: &planes[..levels], h: &planes[levels..2 * levels], rows };
        dispatch!(simd::level(), simd => best.offer_levels(simd, self.column.about.column, cells, levels, self.missing));
    }

    /// XGBoost scans upwards, with missing values on the right, only if the column has some and its
    /// other values differ. Otherwise it only scans downwards, with them on the left.
    fn scans_up(&self) -> bool {
        self.column.about.any_missing && self.column.values.len() > 2
    }

    /// The node's values on either side of the split after `rank`.
    fn neighbours(&self, rank: u32) -> (Option<f64>, Option<f64>) {
        let (lower, higher) = self.present.split_at(below(self.present, rank + 1));
        let sampled = |entry: &&Entry| self.rows.pairs[entry.place()].h > 0;
        let zero = (self.zeros.h > 0.0).then_some(self.column.implied_rank);
        let low = lower
            .iter()
            .rfind(sampled)
            .map(|entry| entry.rank())
            .max(zero.filter(|&zero| zero <= rank));
        let high = higher.iter().find(sampled).map(|entry| entry.rank());
        let high = high.into_iter().chain(zero.filter(|&zero| zero > rank)).min();
        let value = |rank: u32| self.column.values[rank as usize];
        (low.map(value), high.map(value))
    }

    fn offer(
        &self,
        best: &mut Best<'_>,
        Winner { score, mut missing_left, rank, present }: Winner,
    ) {
        let mut left = if missing_left { present + self.missing } else { present };
        let as_xgboost = best.rule.ties == Ties::XGBoost;
        if self.missing.h == 0.0 {
            missing_left = if as_xgboost { !self.scans_up() } else { best.is_heavier(left) };
        }
        // XGBoost tests `x < t` in `f32`, and sets missing values apart from beyond the last value.
        let under = |t: f32| f64::from(t.next_down());
        let beyond =
            |value: f64, sign: f32| under(value as f32 + sign * (value.abs() as f32 + 1e-6));
        let threshold = match self.neighbours(rank) {
            (Some(low), Some(high)) => Some(under((low as f32 + high as f32) * 0.5))
                .filter(|threshold| as_xgboost && (low..high).contains(threshold))
                .unwrap_or_else(|| between(low, high)),
            (Some(only), None) if as_xgboost && !self.scans_up() && beyond(only, -1.0) < only => {
                (missing_left, left) = (true, self.missing);
                beyond(only, -1.0)
            }
            (Some(highest), None) if as_xgboost => beyond(highest, 1.0).max(highest),
            (_, _) => {
                (missing_left, left) = (false, best.node - self.missing);
                f64::INFINITY
            }
        };
        best.offer(
            score,
            self.column.about.column,
            Condition::AtMost(threshold),
            missing_left,
            left,
        );
    }
}

/// How many of `entries` rank below `rank`. Often that is all or none.
fn below(entries: &[Entry], rank: u32) -> usize {
    match entries {
        [first, ..] if first.rank() >= rank => 0,
        [.., last] if last.rank() < rank => entries.len(),
        _ => entries.partition_point(|entry| entry.rank() < rank),
    }
}

#[derive(Clone, Copy)]
struct Winner {
    score: f64,
    missing_left: bool,
    /// The highest that goes left.
    rank: u32,
    /// The sums of the present values that go left.
    present: Sums,
}

/// One pass up a node's present values.
struct Scan<'a, 'r> {
    view: &'a View<'a>,
    best: &'a Best<'r>,
    candidates: &'a mut Candidates,
    /// The number of candidates that wait to be scored.
    len: usize,
    sum: Whole,
    rows: i64,
    winner: Option<Winner>,
}

impl Scan<'_, '_> {
    #[inline(always)]
    fn push(&mut self, rank: u32) {
        let (to, at) = (&mut *self.candidates, self.len % ROOM);
        (to.pairs[at], to.rows[at], to.ranks[at]) = (self.sum, self.rows, rank);
        self.len += 1;
        if self.len >= BATCH {
            self.score();
        }
    }

    fn add_run(&mut self, sums: Sums, rank: u32) {
        let (pair, rows) = whole(sums, self.view.rows.unit);
        (self.sum, self.rows) = (self.sum + pair, self.rows + rows);
        self.push(rank);
    }

    fn add_entries(&mut self, entries: &[Entry], ruler: Option<Ruler>) {
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return };
        if first.rank() == last.rank() && entries.len() == self.view.present.len() {
            return self.add_run(self.view.present_sums, first.rank());
        }
        match (ruler, self.best.rule.counts_rows()) {
            (None, false) => self.add_each::<false>(entries),
            (None, true) => self.add_each::<true>(entries),
            (Some(ruler), false) => self.add_quantiles::<false>(entries, ruler),
            (Some(ruler), true) => self.add_quantiles::<true>(entries, ruler),
        }
    }

    /// A candidate for each distinct value. An entry overwrites the one before if they are equal,
    /// so the loop has no branch for that, and its fetches overlap.
    #[inline(never)]
    fn add_each<const COUNTED: bool>(&mut self, mut entries: &[Entry]) {
        let pairs = &self.view.rows.pairs[..];
        while let Some(last) = entries.get(BATCH).or(entries.last()) {
            let whole_runs =
                entries.iter().skip(BATCH).take_while(|entry| entry.rank() == last.rank()).count();
            let batch =
                entries.split_off(..entries.len().min(BATCH + whole_runs)).unwrap_or_default();
            let (to, mut sum, mut rows) = (&mut *self.candidates, self.sum, self.rows);
            let (mut at, mut rank) = (self.len, batch[0].rank());
            for entry in batch {
                let pair = pairs[entry.place()];
                at += usize::from(entry.rank() != rank);
                (sum, rank) = (sum + pair, entry.rank());
                (to.pairs[at % ROOM], to.ranks[at % ROOM]) = (sum, rank);
                if COUNTED {
                    rows += i64::from(pair.h > 0);
                    to.rows[at % ROOM] = rows;
                }
            }
            (self.len, self.sum, self.rows) = (at, sum, rows);
            self.push(rank);
        }
    }

    /// A candidate for each value whose Hessians reach one of the ruler's marks, and for the last.
    /// These are the entries of the node's pruned quantile summary.
    #[inline(never)]
    fn add_quantiles<const COUNTED: bool>(&mut self, entries: &[Entry], ruler: Ruler) {
        let (pairs, mut rest) = (&self.view.rows.pairs[..], entries.iter());
        // The ruler measures entries alone.
        let is_past_zeros = entries[0].rank() > self.view.column.implied_rank;
        let zeros = if is_past_zeros { whole(self.view.zeros, self.view.rows.unit).0.h } else { 0 };
        while rest.len() > 0 {
            let mark = zeros + ruler.after((self.sum.h - zeros) as f64) as i64;
            let (mut sum, mut rows, mut rank) = (self.sum, self.rows, 0);
            while let Some(entry) = rest.next() {
                let pair = pairs[entry.place()];
                (sum, rank) = (sum + pair, entry.rank());
                rows += i64::from(COUNTED && pair.h > 0);
                if sum.h >= mark && rest.as_slice().first().is_none_or(|next| next.rank() != rank) {
                    break;
                }
            }
            (self.sum, self.rows) = (sum, rows);
            self.push(rank);
        }
    }

    /// Scores the candidates that wait.
    fn score(&mut self) {
        if self.len > 0 {
            dispatch!(simd::level(), simd => self.score_with(simd));
            self.len = 0;
        }
    }

    #[inline(always)]
    fn score_with<S: Simd>(&mut self, simd: S) {
        let (view, counted) = (self.view, self.best.rule.counts_rows());
        let (len, last) = (self.len.next_multiple_of(CELL_ALIGNMENT), self.len - 1);
        let Candidates { pairs, rows, ranks, planes } = &mut *self.candidates;
        let (last_pair, last_rows) = (pairs[last], rows[last]);
        pairs[self.len..][..CELL_ALIGNMENT].fill(last_pair);
        rows[self.len..][..CELL_ALIGNMENT].fill(last_rows);
        let [g, h, counts] = planes;
        let (g, h, counts) =
            (&mut g[..len], &mut h[..len], &mut counts[..len * usize::from(counted)]);
        for ((g, h), &pair) in g.iter_mut().zip(&mut *h).zip(&*pairs) {
            let sums = view.rows.real(pair, 0);
            (*g, *h) = (sums.g, sums.h);
        }
        for (count, &rows) in counts.iter_mut().zip(&*rows) {
            *count = view.rows.real(Whole::default(), rows).rows;
        }

        let (scanner, bar) =
            (self.best.scanner(simd), self.winner.map_or(self.best.bar(), |winner| winner.score));
        let Some(mut found) = scanner.singles(Cells { g, h, rows: counts }, view.missing, bar)
        else {
            return;
        };
        // Of equal scores, a downward scan meets the highest threshold first.
        let downward =
            self.best.rule.ties == Ties::XGBoost && (found.missing_left || !view.scans_up());
        if downward {
            [&mut *g, &mut *h, &mut *counts].into_iter().for_each(<[f64]>::reverse);
            found =
                scanner.singles(Cells { g, h, rows: counts }, view.missing, bar).unwrap_or(found);
            found.cell = (len - 1 - found.cell).min(last);
        }
        let wins = |old: Winner| {
            let order =
                (found.score, !found.missing_left).partial_cmp(&(old.score, !old.missing_left));
            order.is_some_and(|order| order.is_gt() || (order.is_eq() && downward))
        };
        if self.winner.is_none_or(wins) {
            let (rank, present) =
                (ranks[found.cell], view.rows.real(pairs[found.cell], rows[found.cell]));
            self.winner = Some(Winner {
                score: found.score,
                missing_left: found.missing_left,
                rank,
                present,
            });
        }
    }
}
