//! The training parameters, each declared once. The Rust builder, the command line's flags and
//! config keys, Python's signatures and the reference page all come from here.

mod auto;
mod declare;
mod kinds;

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};

pub(crate) use auto::{Shape, quantile};
pub(crate) use declare::refusal;
pub use declare::{Argument, Spec};
use declare::{first, parameters};
use kinds::Typed;
pub(crate) use kinds::choose;
pub use kinds::{GrowPolicy, Kind, Preset, Range, TreeMethod};

use crate::{Error, Value};

const fn at_least(low: f64) -> Range {
    Range(Included(low), Unbounded)
}

const fn between(low: f64, high: f64) -> Range {
    Range(Included(low), Included(high))
}

const SHARE: Range = Range(Excluded(0.0), Included(1.0));

parameters! {
    |user, shape|

    /// Where unset parameters get their values: gbt's own choices, or XGBoost's defaults.
    preset: Preset = Preset::Auto;

    /// The loss: reg:squarederror, reg:logistic, binary:logistic, binary:hinge, multi:softprob or
    /// multi:softmax. With auto it follows from the target.
    objective: String = String::from("auto");

    /// The number of boosting rounds.
    n_estimators("num_boost_round"): usize [between(0.0, 1e8)] = 100,
        auto("300, or 15 / learning_rate if that is set") = auto::rounds(user);

    /// The factor on each tree's values.
    learning_rate("eta"): f64 [Range(Excluded(0.0), Included(100.0))] = 0.3,
        auto("15 / n_estimators, from 0.01 to 0.3") = auto::learning_rate(user);

    /// The most splits from a root to a leaf, or 0 for no limit.
    max_depth: usize = 6, auto("0, or 6 if depthwise is asked for") = auto::max_depth(user);

    /// The most leaves of a tree, or 0 for no limit.
    max_leaves("num_leaves"): usize = 0,
        auto("8 to 63 by the rows, or 0 if the depth is set") = auto::max_leaves(user, shape);

    /// Which node is split next: the shallowest, or the one with the highest gain.
    grow_policy: GrowPolicy = GrowPolicy::DepthWise, auto("lossguide") = GrowPolicy::LossGuide;

    /// The least sum of Hessians in a leaf.
    min_child_weight: f64 [at_least(0.0)] = 1.0, auto = 0.001;

    /// The fewest rows in a leaf.
    min_child_samples("min_data_in_leaf"): usize = 1,
        auto("1 to 20 by the rows, or 1 if a few labels are extreme") = auto::min_child_samples(shape);

    /// The least gain of a split. It is XGBoost's gamma, which is twice the paper's.
    gamma("min_split_loss"): f64 [at_least(0.0)] = 0.0;

    /// The L2 penalty on leaf values.
    reg_lambda("lambda"): f64 [at_least(0.0)] = 1.0, auto = 0.03;

    /// The L1 penalty on leaf values.
    reg_alpha("alpha"): f64 [at_least(0.0)] = 0.0;

    /// The limit on a leaf's value before shrinkage, or 0 for none.
    max_delta_step: f64 [at_least(0.0)] = 0.0,
        auto("10 for classes, else 0") = auto::max_delta_step(shape);

    /// The chance that a row takes part in a tree.
    subsample: f64 [SHARE] = 1.0;

    /// The share of the columns that a tree may use.
    colsample_bytree: f64 [SHARE] = 1.0;

    /// The share of its tree's columns that a level may use.
    colsample_bylevel: f64 [SHARE] = 1.0;

    /// The share of its level's columns that a node may use.
    colsample_bynode: f64 [SHARE] = 1.0,
        auto("0.5 but at least 4 columns, or 1 if another share is set") = auto::by_node(user, shape);

    /// Which thresholds are tried: fixed bins, all, or Hessian-weighted quantiles that are proposed
    /// for each tree or for each node.
    tree_method: TreeMethod = TreeMethod::Hist;

    /// The most bins of a numeric column, one of them for missing values if it has any. For
    /// approx and approx_local, the number of quantiles.
    max_bin: usize [between(2.0, gbt_data::MAX_BINS as f64)] = 256;

    /// For approx and approx_local, the share of the Hessians between two candidates, in place of
    /// 1 / max_bin. 0 is unset.
    sketch_eps: f64 [between(0.0, 0.5)] = 0.0;

    /// Columns of numbers to treat as categories: names or, for data without names, positions.
    /// Text columns are categorical anyway.
    categorical: Vec<String> = Vec::new();

    /// A categorical column with fewer levels than this is split one level against the rest.
    max_cat_to_onehot: usize [at_least(1.0)] = 4;

    /// Otherwise fewer levels than this are set against the rest.
    max_cat_threshold: usize [at_least(2.0)] = 64, auto = 8;

    /// What is added to reg_lambda to order those levels and score those splits.
    cat_lambda: f64 [at_least(0.0)] = 0.0, auto = 30.0;

    /// A level with fewer training rows than this counts as missing.
    min_category_samples: usize = 1, auto("1 to 10 by the rows") = auto::min_category_samples(shape);

    /// A number that means missing, as NaN and null do. With 0, so does an absent sparse entry.
    missing: f64 = f64::NAN;

    /// What to report for validation sets: rmse, mae, logloss, mlogloss, error, merror or auc. By
    /// default, the metric of the loss.
    eval_metric: Vec<String> = Vec::new();

    /// Stop when the last metric of the last validation set has not improved for this many rounds,
    /// and keep the best round. 0 is off.
    early_stopping_rounds: usize = 0;

    /// The seed of row and column sampling.
    random_state("seed"): i64 = 0;

    /// The number of threads, or 0 or -1 for all that the process may use. It never changes the
    /// model.
    n_jobs("nthread"): i64 [between(-1.0, 4096.0)] = 0;
}

impl Params {
    pub(crate) fn is_auto(&self) -> bool {
        self.preset.is_none_or(|preset| preset == Preset::Auto)
    }

    /// Refuses a parameter that is set but that the tree method would ignore.
    pub(crate) fn check_used(&self) -> Result<(), Error> {
        let (method, has_eps) =
            (self.tree_method.unwrap_or(TreeMethod::Hist), self.sketch_eps > Some(0.0));
        let problem = match method {
            TreeMethod::Hist | TreeMethod::Exact if has_eps => {
                "`sketch_eps` needs the tree_method approx or approx_local"
            }
            TreeMethod::Exact if self.max_bin.is_some() => {
                "`max_bin` means nothing to the tree_method exact, which has no bins"
            }
            _ if has_eps && self.max_bin.is_some() => {
                "`sketch_eps` and `max_bin` both set the number of candidates; give only one"
            }
            _ => return Ok(()),
        };
        Err(Error::Parameter(problem.into()))
    }

    /// The number of threads that `n_jobs` asks for, or `None` for all.
    pub fn threads(&self) -> Option<usize> {
        self.n_jobs.and_then(|jobs| jobs.try_into().ok()).filter(|&jobs| jobs > 0)
    }
}

impl Settings {
    /// What the model keeps: the values that give the same trees again, without validation sets.
    pub(crate) fn recorded(&self) -> BTreeMap<String, Value> {
        let is_kept = |name: &str| match name {
            "n_jobs" | "eval_metric" | "early_stopping_rounds" => false,
            "missing" => !self.missing.is_nan(),
            "max_bin" => self.tree_method != TreeMethod::Exact && self.sketch_eps == 0.0,
            _ => true,
        };
        let kept = self.values().into_iter().filter(|(name, _)| is_kept(name));
        kept.map(|(name, value)| (name.into(), value)).collect()
    }
}
