//! The parameters' types that are one of a few names.

use super::kinds::{Kind, Typed, choose};
use crate::Value;

macro_rules! choices {
    ($(#[$doc:meta])* $choice:ident { $($(#[$help:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $choice {
            $($(#[$help])* $variant,)*
        }

        impl Typed for $choice {
            const KIND: Kind = Kind::Choice(&[$($name),*]);

            fn parse(value: &Value) -> Result<Self, String> {
                Ok([$(Self::$variant),*][choose(&value.to_string(), &[$($name),*])?])
            }

            fn to_value(&self) -> Value {
                [$($name),*][*self as usize].into()
            }
        }
    };
}

choices! {
    /// Where unset parameters get their values.
    Preset {
        /// gbt's own, chosen for accuracy from the data.
        Auto = "auto",
        /// XGBoost's defaults, gain floor and tie rules.
        XGBoost = "xgboost",
    }
}

choices! {
    /// Which node is split next.
    GrowPolicy {
        /// The shallowest.
        DepthWise = "depthwise",
        /// The one with the highest gain.
        LossGuide = "lossguide",
    }
}

choices! {
    /// How splits are found.
    TreeMethod {
        /// From histograms of binned values.
        Hist = "hist",
        /// Among every threshold.
        Exact = "exact",
        /// Among Hessian-weighted quantiles, proposed for each tree.
        Approx = "approx",
        /// Among Hessian-weighted quantiles, proposed for each node.
        ApproxLocal = "approx_local",
    }
}

choices! {
    /// How trees are combined.
    Booster {
        /// Gradient boosting.
        GbTree = "gbtree",
        /// Gradient boosting that drops some earlier trees in each round.
        Dart = "dart",
    }
}

choices! {
    /// How rows are sampled.
    SamplingMethod {
        /// Each with the same chance.
        Uniform = "uniform",
        /// Each with a chance that follows its derivatives, and a weight that makes up for it.
        GradientBased = "gradient_based",
    }
}

choices! {
    /// What DART's new trees weigh as much as.
    NormalizeType {
        /// One of the dropped trees.
        Tree = "tree",
        /// All of them together.
        Forest = "forest",
    }
}

choices! {
    /// The distribution of the noise on a log time.
    AftDistribution {
        /// Gaussian.
        Normal = "normal",
        /// Logistic.
        Logistic = "logistic",
        /// That of the smallest extreme value.
        Extreme = "extreme",
    }
}
