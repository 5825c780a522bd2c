//! What XGBoost's objectives mean for prediction, and the settings that their files must have.

use gbt_kernel::math::ln;
use gbt_objective::Link;

/// The name of an objective's block of settings, and each setting with XGBoost's default.
pub type Block = (&'static str, &'static [(&'static str, &'static str)]);

const REGRESSION: Block = ("reg_loss_param", &[("scale_pos_weight", "1")]);
const HUBER: Block = ("pseudo_huber_param", &[("huber_slope", "1")]);
const QUANTILE: Block = ("quantile_loss_param", &[("quantile_alpha", "")]);
const EXPECTILE: Block = ("expectile_loss_param", &[("expectile_alpha", "")]);
const SOFTMAX: Block = ("softmax_multiclass_param", &[("num_class", "")]);
const POISSON: Block = ("poisson_regression_param", &[("max_delta_step", "0.7")]);
const TWEEDIE: Block = ("tweedie_regression_param", &[("tweedie_variance_power", "1.5")]);
const AFT: Block = (
    "aft_loss_param",
    &[("aft_loss_distribution", "normal"), ("aft_loss_distribution_scale", "1")],
);
/// The block was renamed in 2.0.
const RANKING: &[Block] = &[("lambda_rank_param", &[]), ("lambdarank_param", &[])];

/// One of XGBoost's objectives.
pub struct Objective {
    pub name: &'static str,
    pub link: Link,
    pub blocks: &'static [Block],
}

const fn objective(name: &'static str, link: Link, blocks: &'static [Block]) -> Objective {
    Objective { name, link, blocks }
}

const OBJECTIVES: &[Objective] = &[
    objective("reg:squarederror", Link::Identity, &[REGRESSION]),
    objective("reg:linear", Link::Identity, &[REGRESSION]),
    objective("reg:squaredlogerror", Link::Identity, &[REGRESSION]),
    objective("reg:pseudohubererror", Link::Identity, &[HUBER]),
    objective("reg:absoluteerror", Link::Identity, &[]),
    objective("reg:quantileerror", Link::Sorted, &[QUANTILE]),
    objective("reg:expectileerror", Link::Identity, &[EXPECTILE]),
    objective("binary:logitraw", Link::Identity, &[REGRESSION]),
    objective("rank:ndcg", Link::Identity, RANKING),
    objective("rank:pairwise", Link::Identity, RANKING),
    objective("rank:map", Link::Identity, RANKING),
    objective("binary:logistic", Link::Sigmoid, &[REGRESSION]),
    objective("reg:logistic", Link::Sigmoid, &[REGRESSION]),
    objective("binary:hinge", Link::Step, &[]),
    objective("multi:softprob", Link::Softmax, &[SOFTMAX]),
    objective("multi:softmax", Link::Softmax, &[SOFTMAX]),
    objective("count:poisson", Link::Exp, &[POISSON]),
    objective("reg:gamma", Link::Exp, &[REGRESSION]),
    objective("reg:tweedie", Link::Exp, &[TWEEDIE]),
    objective("survival:cox", Link::Exp, &[]),
    objective("survival:aft", Link::Exp, &[AFT]),
];

/// These would not give a model's own predictions: one gives classes, the other chains its outputs.
const NOT_WRITTEN: [&str; 2] = ["multi:softmax", "reg:expectileerror"];

/// The first release that sorts a row's quantiles.
pub const SORTS_QUANTILES: [u32; 3] = [3, 4, 0];

/// A release that is known to keep a starting probability 1e-6 from 0 and 1.
const CLAMPS_START: [u32; 3] = [3, 2, 0];

impl Objective {
    pub fn named(name: &str) -> Option<&'static Self> {
        OBJECTIVES.iter().find(|objective| objective.name == name)
    }

    /// The objective named `loss` if that has this link, and otherwise the first that has.
    pub fn for_export(loss: &str, link: Link) -> Option<&'static Self> {
        let fits = |found: &&Self| found.link == link && !NOT_WRITTEN.contains(&found.name);
        Self::named(loss).filter(fits).or_else(|| OBJECTIVES.iter().find(fits))
    }

    /// The margin that `base_score` stands for, in a file of this version.
    pub fn start(&self, mut base_score: f32, version: &[u32]) -> f64 {
        // Earlier releases refuse 0 and 1, so a file that has one was clamped too.
        if self.link == Link::Sigmoid
            && (0.0..=1.0).contains(&base_score)
            && (*version >= CLAMPS_START[..] || base_score.fract() == 0.0)
        {
            base_score = base_score.clamp(1e-6, 1.0 - 1e-6);
        }
        match self.link {
            // XGBoost takes the odds in `f32`, which shows when the score is near 1.
            Link::Sigmoid => -ln((1.0 / base_score - 1.0).into()),
            Link::Exp => ln(base_score.into()),
            _ => base_score.into(),
        }
    }

    /// The `base_score` that stands for a margin of 0.
    pub fn neutral_score(&self) -> &'static str {
        match self.link {
            Link::Sigmoid => "5E-1",
            Link::Exp => "1E0",
            _ => "0E0",
        }
    }
}
