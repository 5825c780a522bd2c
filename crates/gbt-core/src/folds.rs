//! Splitting rows for validation. Classes keep their shares, a group stays on one side, and
//! validation rows come after training rows.

use std::cmp::Reverse;

use gbt_kernel::Key;
use rayon::prelude::*;

use crate::Error;
use crate::rows::Rows;

/// Rows to train on and rows to score, both ascending.
pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

pub(crate) struct Splitter<'a> {
    count: usize,
    /// Each row's class, or 0.
    strata: Vec<usize>,
    groups: Option<&'a [usize]>,
    time: Option<Vec<f64>>,
    key: Key,
}

impl<'a> Splitter<'a> {
    pub fn new(rows: &'a Rows<'_>, has_classes: bool, seed: i64) -> Result<Self, Error> {
        let count = rows.count();
        let stratum = |row: usize| if has_classes { rows.labels[row].round() as usize } else { 0 };
        let (strata, key) =
            ((0..count).map(stratum).collect(), Key::new(seed as u64).child(u64::MAX - 1));
        Ok(Self { count, strata, groups: rows.groups.as_deref(), time: rows.time()?, key })
    }

    /// About this share of the rows to score, and the others to train on.
    pub fn hold_out(&self, share: f64) -> Result<Fold, Error> {
        Ok(self.split(&[1.0 - share, share], 1..2)?.swap_remove(0))
    }

    /// Each row is scored once. With times, the earliest part is only trained on.
    pub fn folds(&self, folds: usize) -> Result<Vec<Fold>, Error> {
        let parts = folds.min(self.count + 1) + usize::from(self.time.is_some());
        self.split(&vec![(parts as f64).recip(); parts], usize::from(self.time.is_some())..parts)
    }

    /// A fold for each of the `tested` parts.
    fn split(&self, shares: &[f64], tested: std::ops::Range<usize>) -> Result<Vec<Fold>, Error> {
        let parts = match &self.time {
            Some(time) => by_time(time, shares)?,
            None => self.deal(shares)?,
        };
        let fold = |part: usize| {
            let trains =
                |&row: &usize| parts[row] < part || (parts[row] > part && self.time.is_none());
            let train = (0..self.count).filter(trains).collect();
            let fold =
                Fold { train, test: (0..self.count).filter(|&row| parts[row] == part).collect() };
            self.part_groups(fold)
        };
        tested.map(fold).collect()
    }

    /// Each row's part. The largest groups go first, each to the part that most lacks its classes.
    fn deal(&self, shares: &[f64]) -> Result<Vec<usize>, Error> {
        let group = |row: usize| self.groups.map_or(row, |groups| groups[row]);
        let mut order: Vec<usize> = (0..self.count).collect();
        order.sort_by_key(|&row| group(row));
        let mut units: Vec<&[usize]> = order.chunk_by(|&a, &b| group(a) == group(b)).collect();
        if units.len() < shares.len() {
            return Err(too_few(
                units.len(),
                if self.groups.is_some() { "groups" } else { "rows" },
            ));
        }
        // Sizes that are near each other count as equal, so that the seed has a say.
        units.par_sort_by_cached_key(|rows| {
            (Reverse(rows.len().ilog2()), self.key.child(rows[0] as u64).bits())
        });

        let classes = self.strata.iter().max().map_or(0, |last| last + 1);
        let mut totals = vec![0.0; classes];
        self.strata.iter().for_each(|&class| totals[class] += 1.0);
        let (mut dealt, mut held) = (vec![0.0; classes], vec![vec![0.0; classes]; shares.len()]);
        let (mut sizes, mut parts) = (vec![0.0; shares.len()], vec![0; self.count]);
        for (index, rows) in units.iter().enumerate() {
            let strata = || rows.iter().map(|&row| self.strata[row]);
            strata().for_each(|class| dealt[class] += 1.0);
            let all: f64 = sizes.iter().sum();
            let must_fill =
                sizes.iter().filter(|&&size| size == 0.0).count() == units.len() - index;
            let lack = |part: usize| {
                let of_classes: f64 = strata()
                    .map(|class| (shares[part] * dealt[class] - held[part][class]) / totals[class])
                    .sum();
                (must_fill && sizes[part] == 0.0, of_classes, shares[part] * all - sizes[part])
            };
            let part = (1..shares.len())
                .fold(0, |best, part| if lack(part) > lack(best) { part } else { best });
            strata().for_each(|class| held[part][class] += 1.0);
            sizes[part] += rows.len() as f64;
            rows.iter().for_each(|&row| parts[row] = part);
        }
        Ok(parts)
    }

    /// A group that a cut in time falls within keeps only its rows on one side. That is the training
    /// side, unless it takes the group to leave a third of the later rows to score.
    fn part_groups(&self, mut fold: Fold) -> Result<Fold, Error> {
        let Some(groups) = self.groups.filter(|_| self.time.is_some()) else { return Ok(fold) };
        let mut sides = vec![[0usize; 2]; self.count];
        for (side, rows) in [&fold.train, &fold.test].into_iter().enumerate() {
            rows.iter().for_each(|&row| sides[groups[row]][side] += 1);
        }
        let mut late: Vec<usize> = (0..self.count).filter(|&group| sides[group][1] > 0).collect();
        let early_share = |group: usize| sides[group][0] * 16 / (sides[group][0] + sides[group][1]);
        late.sort_by_key(|&group| {
            (sides[group][0] > 0, early_share(group), self.key.child(group as u64).bits())
        });
        let (mut is_tested, mut tested) = (vec![false; self.count], 0);
        for group in late {
            is_tested[group] = sides[group][0] == 0 || 3 * tested < fold.test.len();
            tested += sides[group][1];
        }
        fold.train.retain(|&row| !is_tested[groups[row]]);
        fold.test.retain(|&row| is_tested[groups[row]]);
        if fold.train.is_empty() {
            return Err(Error::Data(
                "no split keeps the groups apart and validates on later rows".into(),
            ));
        }
        Ok(fold)
    }
}

/// Each row's part, from the earliest. Rows of one time are in one part.
fn by_time(time: &[f64], shares: &[f64]) -> Result<Vec<usize>, Error> {
    let mut sorted = time.to_vec();
    sorted.par_sort_unstable_by(f64::total_cmp);
    let starts: Vec<usize> = (1..sorted.len()).filter(|&at| sorted[at] > sorted[at - 1]).collect();
    if starts.len() + 1 < shares.len() {
        return Err(too_few(starts.len() + 1, "different times"));
    }
    let (mut cuts, mut share, mut next) = (Vec::new(), 0.0, 0);
    for (part, more) in shares[..shares.len() - 1].iter().enumerate() {
        share += more;
        let wanted = (share * time.len() as f64).round() as usize;
        let open = &starts[next..starts.len() + part + 2 - shares.len()];
        next += (0..open.len()).min_by_key(|&at| open[at].abs_diff(wanted)).unwrap_or(0) + 1;
        cuts.push(sorted[starts[next - 1]]);
    }
    Ok(time.iter().map(|time| cuts.partition_point(|cut| cut <= time)).collect())
}

fn too_few(count: usize, what: &str) -> Error {
    Error::Data(format!("there are too few {what} to split for validation: {count}"))
}
