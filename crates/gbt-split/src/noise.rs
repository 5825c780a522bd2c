//! Random factors on the gains that splits are chosen by.

use gbt_data::CELL_ALIGNMENT;
use gbt_kernel::Key;
use gbt_kernel::math::{exp, ln};

/// The draws repeat after this many bins.
const DRAWS: usize = 1024;

/// Makes the choice of a split random, with chances that follow `gain^(1/σ)`. Trees then differ in
/// their thresholds wherever the data does not settle those, and their sum is smoother.
///
/// Each gain is multiplied by `exp(σG)`, where `G` has a Gumbel distribution with a median of 0.
/// More thresholds mean more draws, so a column's gains are also divided by about `thresholds^(σ/2)`.
/// A column of two values gets no noise.
#[derive(Clone, Debug)]
pub struct Noise {
    /// It ends with its first few again, so that a vector can start anywhere.
    draws: Vec<f64>,
    /// By the logarithm of the number of thresholds.
    handicaps: Vec<f64>,
}

impl Noise {
    /// Noise of the strength σ.
    pub fn new(strength: f64) -> Self {
        let draw = |at: usize| {
            let chance = (Key::new((at % DRAWS) as u64).below(DRAWS) as f64 + 0.5) / DRAWS as f64;
            exp(-strength * ln(ln(chance) / ln(0.5)))
        };
        let handicap = |doublings: u32| exp(0.5 * strength * ln(0.5) * f64::from(doublings));
        Self {
            draws: (0..DRAWS + CELL_ALIGNMENT).map(draw).collect(),
            handicaps: (0..usize::BITS).map(handicap).collect(),
        }
    }

    /// The factors of a column with this many `thresholds`, at the node with this `key`.
    pub(crate) fn factors(&self, key: Key, column: usize, thresholds: usize) -> Factors<'_> {
        Factors {
            draws: &self.draws,
            first: key.child(column as u64).below(DRAWS),
            handicap: self.handicaps[thresholds.ilog2() as usize],
        }
    }
}

/// A factor for each of a column's cells.
#[derive(Clone, Copy)]
pub(crate) struct Factors<'a> {
    draws: &'a [f64],
    first: usize,
    pub handicap: f64,
}

impl<'a> Factors<'a> {
    /// The draws for a vector of cells from `cell` on, before the handicap.
    #[inline(always)]
    pub fn draws(self, cell: usize) -> &'a [f64] {
        &self.draws[(self.first + cell) % DRAWS..]
    }

    pub fn at(self, cell: usize) -> f64 {
        self.draws(cell)[0] * self.handicap
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_wins_with_a_chance_that_follows_a_power_of_its_gain() {
        let noise = Noise::new(0.5);
        let wins = |node: &u64| {
            let [strong, weak] = [0, 1].map(|column| noise.factors(Key::new(*node), column, 1));
            2.0 * strong.at(0) > weak.at(0)
        };
        // Odds of 2² to 1.
        let share = (0..20_000).filter(wins).count() as f64 / 20_000.0;
        assert!((share - 0.8).abs() < 0.02, "{share}");
    }
}
