use std::str::FromStr;

use crate::error::choose;
use crate::{Error, Model};

/// A measure of how much a model uses a column. The names are XGBoost's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Importance {
    /// `count` or `weight`: the number of splits on it.
    Count,
    /// `gain`: their mean gain.
    Gain,
    /// `total_gain`: the sum of their gains.
    TotalGain,
    /// `cover`: the mean of their nodes' Hessian sums.
    Cover,
    /// `total_cover`: the sum of those.
    TotalCover,
}

impl FromStr for Importance {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kinds = [
            ("gain", Self::Gain),
            ("total_gain", Self::TotalGain),
            ("count", Self::Count),
            ("weight", Self::Count),
            ("cover", Self::Cover),
            ("total_cover", Self::TotalCover),
        ];
        choose(name, &kinds)
    }
}

impl Model {
    /// The importance of each of the schema's columns: 0 for one that no tree uses.
    pub fn importance(&self, kind: Importance) -> Vec<f64> {
        let mut totals = vec![0.0; self.header().schema.width()];
        for (node, branch) in self.trees().iter().flat_map(|tree| tree.branches()) {
            totals[branch.column] += match kind {
                Importance::Count => 1.0,
                Importance::Gain | Importance::TotalGain => branch.gain,
                Importance::Cover | Importance::TotalCover => node.cover,
            };
        }
        if matches!(kind, Importance::Gain | Importance::Cover) {
            let counts = self.importance(Importance::Count);
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total /= count.max(1.0));
        }
        totals
    }
}
