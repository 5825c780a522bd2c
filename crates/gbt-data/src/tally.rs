use gbt_kernel::{Op, Team};

use crate::ranks::sort_key;

/// A column's zeros, its missing rows, and the sort keys of its lowest and highest value.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    pub zeros: usize,
    pub missing: usize,
    pub lowest: i64,
    pub highest: i64,
}

impl Tally {
    pub const EMPTY: Self = Self { zeros: 0, missing: 0, lowest: i64::MAX, highest: i64::MIN };

    /// Each column's tally of all the workers' rows.
    pub fn among(team: &Team, own: &[Self]) -> Vec<Self> {
        let mut counts: Vec<_> = own.iter().map(|it| [it.zeros, it.missing]).collect();
        // With its sign bit flipped a key orders as an unsigned word does.
        let mut ends: Vec<_> =
            own.iter().map(|it| [!it.lowest ^ i64::MIN, it.highest ^ i64::MIN]).collect();
        team.sum_each(counts.as_flattened_mut());
        team.reduce(&mut ends, Op::Max);
        let tally = |([zeros, missing], [low, high]): ([usize; 2], [i64; 2])| Self {
            zeros,
            missing,
            lowest: !low ^ i64::MIN,
            highest: high ^ i64::MIN,
        };
        counts.into_iter().zip(ends).map(tally).collect()
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            zeros: self.zeros + other.zeros,
            missing: self.missing + other.missing,
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
        }
    }

    #[inline(always)]
    pub fn add(self, value: f64, rows: usize) -> Self {
        Self {
            zeros: self.zeros + rows * usize::from(value == 0.0),
            missing: self.missing + rows * usize::from(value.is_nan()),
            lowest: self.lowest.min(sort_key(value)),
            highest: self.highest.max(sort_key(value)),
        }
    }
}
