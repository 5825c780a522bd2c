//! Splitting rows for validation. Classes keep their shares, a group stays on one side, and
//! validation rows come after training rows.

use std::cmp::Reverse;

use gbt_kernel::order::par_sort;
use gbt_kernel::{Buffer, Key, paced};
use rayon::prelude::*;

use crate::Error;
use crate::rows::Rows;

/// Rows to train on and rows to score, both ascending.
pub(crate) struct Fold {
    pub train: Buffer<usize>,
    pub test: Buffer<usize>,
}

pub(crate) struct Splitter {
    count: usize,
    /// Each row's class, or 0.
    strata: Buffer<u16>,
    groups: Option<Buffer<usize>>,
    time: Option<Buffer<f64>>,
    key: Key,
}

impl Splitter {
    pub fn new(rows: &Rows<'_>, has_classes: bool, seed: i64) -> Result<Self, Error> {
        let class = has_classes.then_some(|row: usize| rows.labels[row]);
        Ok(Self::of(rows.count(), class, rows.groups.clone(), rows.time()?, seed))
    }

    /// A splitter of `count` rows, whose groups are numbered from 0.
    pub fn of(
        count: usize,
        class: Option<impl Fn(usize) -> f64 + Sync>,
        groups: Option<Buffer<usize>>,
        time: Option<Buffer<f64>>,
        seed: i64,
    ) -> Self {
        let stratum = |row: usize| class.as_ref().map_or(0, |class| class(row).round() as u16);
        let key = Key::new(seed as u64).child(u64::MAX - 1);
        Self { count, strata: Buffer::from_fn(count, stratum), groups, time, key }
    }

    /// About this share of the rows to score, and the others to train on.
    pub fn hold_out(&self, share: f64) -> Result<Fold, Error> {
        Ok(self.split(&[1.0 - share, share], 1..2)?.swap_remove(0))
    }

    /// Each row is scored once. With times, the earliest part is only trained on.
    pub fn folds(&self, folds: usize) -> Result<Vec<Fold>, Error> {
        self.last_folds(folds, folds)
    }

    /// The last `count` of those.
    pub fn last_folds(&self, folds: usize, count: usize) -> Result<Vec<Fold>, Error> {
        let folds = folds.min(self.count + 1);
        let parts = folds + usize::from(self.time.is_some());
        self.split(&vec![(parts as f64).recip(); parts], parts - count.min(folds)..parts)
    }

    /// A fold for each of the `tested` parts.
    fn split(&self, shares: &[f64], tested: std::ops::Range<usize>) -> Result<Vec<Fold>, Error> {
        let parts = match &self.time {
            Some(time) => by_time(time, shares)?,
            None => match &self.groups {
                Some(groups) => self.deal(groups, shares)?,
                None => self.draw(shares)?,
            },
        };
        let fold = |part: usize| {
            let rows = |is_taken: &dyn Fn(usize) -> bool| {
                let rows = || paced(0..self.count).filter(|&row| is_taken(parts[row].into()));
                Buffer::collect(rows().count(), rows())
            };
            let train = rows(&|other| other < part || (other > part && self.time.is_none()));
            self.part_groups(Fold { train, test: rows(&|other| other == part) })
        };
        tested.map(fold).collect()
    }

    /// Each row's part. A dealer says how many of each class a part gets, and lots say which.
    fn draw(&self, shares: &[f64]) -> Result<Buffer<u16>, Error> {
        let mut dealer = Dealer::new(&self.strata, shares, self.count, "rows")?;
        paced(&*self.strata).for_each(|&class| _ = dealer.deal(std::iter::once(class)));
        let Dealer { held: mut places, totals: mut left, .. } = dealer;
        let draw = |(row, &class): (usize, &u16)| {
            let class = usize::from(class);
            let mut lot = self.key.child(row as u64).below(left[class] as usize) as f64;
            let is_drawn = |places: &Vec<f64>| {
                lot -= places[class];
                lot < 0.0
            };
            let part = places.iter().position(is_drawn).unwrap_or(0);
            places[part][class] -= 1.0;
            left[class] -= 1.0;
            part as u16
        };
        Ok(Buffer::collect(self.count, self.strata.iter().enumerate().map(draw)))
    }

    /// Each row's part. The largest groups go first.
    fn deal(&self, groups: &[usize], shares: &[f64]) -> Result<Buffer<u16>, Error> {
        let mut rows =
            Buffer::from_fn(self.count, |row| groups[row] << 16 | usize::from(self.strata[row]));
        par_sort(&mut rows, &Ord::cmp);
        // Each group's classes, with the number of its rows in each.
        let cells: Vec<_> =
            paced(rows.chunk_by(usize::eq)).map(|same| (same[0], same.len())).collect();
        let mut units: Vec<_> = cells.chunk_by(|a, b| a.0 >> 16 == b.0 >> 16).collect();
        let mut dealer = Dealer::new(&self.strata, shares, units.len(), "groups")?;
        // Sizes that are near each other count as equal, so that the seed has a say.
        units.par_sort_by_cached_key(|cells| {
            let size: usize = cells.iter().map(|cell| cell.1).sum();
            (Reverse(size.ilog2()), self.key.child(cells[0].0 as u64 >> 16).bits())
        });
        let mut parts = vec![0; group_count(groups)];
        for cells in units {
            let classes =
                cells.iter().flat_map(|&(key, rows)| std::iter::repeat_n(key as u16, rows));
            parts[cells[0].0 >> 16] = dealer.deal(classes) as u16;
        }
        Ok(Buffer::from_fn(self.count, |row| parts[groups[row]]))
    }

    /// A group that a cut in time falls within keeps only its rows on one side. That is the training
    /// side, unless it takes the group to leave a third of the later rows to score.
    fn part_groups(&self, mut fold: Fold) -> Result<Fold, Error> {
        let Some(groups) = self.groups.as_ref().filter(|_| self.time.is_some()) else {
            return Ok(fold);
        };
        let mut sides = vec![[0usize; 2]; group_count(groups)];
        for (side, rows) in [&fold.train, &fold.test].into_iter().enumerate() {
            paced(&**rows).for_each(|&row| sides[groups[row]][side] += 1);
        }
        let mut late: Vec<usize> = (0..sides.len()).filter(|&group| sides[group][1] > 0).collect();
        let early_share = |group: usize| sides[group][0] * 16 / (sides[group][0] + sides[group][1]);
        late.sort_by_key(|&group| {
            (sides[group][0] > 0, early_share(group), self.key.child(group as u64).bits())
        });
        let (mut is_tested, mut tested) = (vec![false; sides.len()], 0);
        for group in late {
            is_tested[group] = sides[group][0] == 0 || 3 * tested < fold.test.len();
            tested += sides[group][1];
        }
        fold.train.retain(|row| !is_tested[groups[row]]);
        fold.test.retain(|row| is_tested[groups[row]]);
        if fold.train.is_empty() {
            return Err(Error::Data(
                "no split keeps the groups apart and validates on later rows".into(),
            ));
        }
        Ok(fold)
    }
}

/// Gives each row or group to the part that most lacks its classes.
struct Dealer<'a> {
    shares: &'a [f64],
    /// The rows of each class: in all, so far, and so far in each part.
    totals: Vec<f64>,
    dealt: Vec<f64>,
    held: Vec<Vec<f64>>,
    sizes: Vec<f64>,
    units_left: usize,
}

impl<'a> Dealer<'a> {
    fn new(strata: &[u16], shares: &'a [f64], units: usize, what: &str) -> Result<Self, Error> {
        if units < shares.len() {
            return Err(too_few(units, what));
        }
        let mut totals = vec![0.0; paced(strata).max().map_or(0, |&last| usize::from(last) + 1)];
        paced(strata).for_each(|&class| totals[usize::from(class)] += 1.0);
        let (dealt, sizes) = (vec![0.0; totals.len()], vec![0.0; shares.len()]);
        Ok(Self {
            shares,
            totals,
            held: vec![dealt.clone(); shares.len()],
            dealt,
            sizes,
            units_left: units,
        })
    }

    /// The part of the unit whose rows have these classes.
    fn deal(&mut self, classes: impl Iterator<Item = u16> + Clone) -> usize {
        let Self { shares, totals, dealt, held, sizes, units_left } = self;
        let classes = || classes.clone().map(usize::from);
        classes().for_each(|class| dealt[class] += 1.0);
        let all: f64 = sizes.iter().sum();
        let must_fill = sizes.iter().filter(|&&size| size == 0.0).count() == *units_left;
        let lack = |part: usize| {
            let of_classes: f64 = classes()
                .map(|class| (shares[part] * dealt[class] - held[part][class]) / totals[class])
                .sum();
            (must_fill && sizes[part] == 0.0, of_classes, shares[part] * all - sizes[part])
        };
        let part = (1..shares.len())
            .fold(0, |best, part| if lack(part) > lack(best) { part } else { best });
        classes().for_each(|class| held[part][class] += 1.0);
        sizes[part] += classes().count() as f64;
        *units_left -= 1;
        part
    }
}

/// One more than the highest group's number.
fn group_count(groups: &[usize]) -> usize {
    paced(groups).max().map_or(0, |last| last + 1)
}

/// Each row's part, from the earliest. Rows of one time are in one part.
fn by_time(time: &[f64], shares: &[f64]) -> Result<Buffer<u16>, Error> {
    let mut sorted = Buffer::from(time);
    par_sort(&mut sorted, &f64::total_cmp);
    let starts = paced(1..sorted.len()).filter(|&at| sorted[at] > sorted[at - 1]);
    let starts = Buffer::collect(sorted.len(), starts);
    if starts.len() + 1 < shares.len() {
        return Err(too_few(starts.len() + 1, "different times"));
    }
    let (mut cuts, mut share, mut next) = (Vec::new(), 0.0, 0);
    for (part, more) in shares[..shares.len() - 1].iter().enumerate() {
        share += more;
        let wanted = (share * time.len() as f64).round() as usize;
        let open = &starts[next..starts.len() + part + 2 - shares.len()];
        next += paced(0..open.len()).min_by_key(|&at| open[at].abs_diff(wanted)).unwrap_or(0) + 1;
        cuts.push(sorted[starts[next - 1]]);
    }
    Ok(Buffer::from_fn(time.len(), |row| cuts.partition_point(|&cut| cut <= time[row]) as u16))
}

fn too_few(count: usize, what: &str) -> Error {
    Error::Data(format!("there are too few {what} to split for validation: {count}"))
}
