//! What XGBoost's objectives mean for prediction.

use gbt_kernel::math::ln;
use gbt_objective::Link;

/// One of XGBoost's objectives.
pub struct Objective {
    pub name: &'static str,
    pub link: Link,
}

const fn objective(name: &'static str, link: Link) -> Objective {
    Objective { name, link }
}

/// The first with each link serves for a loss that XGBoost does not have.
pub const OBJECTIVES: &[Objective] = &[
    objective("reg:squarederror", Link::Identity),
    objective("reg:linear", Link::Identity),
    objective("reg:squaredlogerror", Link::Identity),
    objective("reg:pseudohubererror", Link::Identity),
    objective("reg:absoluteerror", Link::Identity),
    objective("reg:quantileerror", Link::Sorted),
    objective("reg:expectileerror", Link::Identity),
    objective("binary:logitraw", Link::Identity),
    objective("rank:ndcg", Link::Identity),
    objective("rank:pairwise", Link::Identity),
    objective("rank:map", Link::Identity),
    objective("binary:logistic", Link::Sigmoid),
    objective("reg:logistic", Link::Sigmoid),
    objective("binary:hinge", Link::Step),
    objective("multi:softprob", Link::Softmax),
    objective("multi:softmax", Link::Softmax),
    objective("count:poisson", Link::Exp),
    objective("reg:gamma", Link::Exp),
    objective("reg:tweedie", Link::Exp),
    objective("survival:cox", Link::Exp),
    objective("survival:aft", Link::Exp),
];

/// The first release that sorts a row's quantiles.
pub const SORTS_QUANTILES: [u32; 3] = [3, 4, 0];

impl Objective {
    pub fn named(name: &str) -> Option<&'static Self> {
        OBJECTIVES.iter().find(|objective| objective.name == name)
    }

    /// The margin that `base_score` stands for.
    pub fn start(&self, base_score: f32) -> f64 {
        match self.link {
            // XGBoost takes the odds in `f32`, which shows when the score is near 1.
            Link::Sigmoid => -ln((1.0 / base_score - 1.0).into()),
            Link::Exp => ln(base_score.into()),
            _ => base_score.into(),
        }
    }
}
