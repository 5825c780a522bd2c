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
    /// The hardware that sums histograms.
    Device {
        /// The processor.
        Cpu = "cpu",
        /// A graphics card, through Vulkan, Metal or DirectX 12.
        Gpu = "gpu",
    }
}

choices! {
    /// How trees are combined.
    Booster {
        /// Gradient boosting.
        GbTree = "gbtree",
        /// Gradient boosting that drops some earlier trees in each round.
        Dart = "dart",
        /// AdaBoost.
        AdaBoost = "adaboost",
        /// A cascade of AdaBoost stages, which detects the second of two classes.
        Cascade = "cascade",
    }
}

impl Booster {
    /// Whether it is AdaBoost, alone or in a cascade.
    pub(crate) fn reweighs_rows(self) -> bool {
        matches!(self, Self::AdaBoost | Self::Cascade)
    }
}

choices! {
    /// How AdaBoost's learners vote for classes.
    Algorithm {
        /// Each for one class. For two classes this is Freund and Schapire's algorithm.
        Samme = "samme",
        /// Each leaf with the logs of its classes' shares.
        Real = "real",
    }
}

choices! {
    /// What AdaBoost's splits of classes lower.
    Criterion {
        /// Gini impurity.
        Gini = "gini",
        /// The weighted error.
        Error = "error",
    }
}

choices! {
    /// AdaBoost.R2's loss of a row, from its error as a share of the largest.
    RelativeLoss {
        /// That share.
        Linear = "linear",
        /// Its square.
        Square = "square",
        /// 1 less e to minus it.
        Exponential = "exponential",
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
