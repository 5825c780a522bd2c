//! The training parameters, each declared once. The Rust builder, the command line's flags and
//! config keys, Python's signatures and the reference page all come from here.

mod auto;
mod choices;
mod declare;
mod kinds;
mod memory;
mod relevance;
mod rule;

use std::ops::Bound::{Excluded, Included, Unbounded};

pub(crate) use auto::{MOST_SEARCHED_ROWS, Shape, path_length, quantile};
pub use choices::{
    AftDistribution, Algorithm, Booster, Criterion, Device, GrowPolicy, NormalizeType, Preset,
    RelativeLoss, SamplingMethod, TreeMethod,
};
pub(crate) use declare::refusal;
pub use declare::{Argument, Spec};
use declare::{first, parameters};
use kinds::Typed;
pub(crate) use kinds::choose;
pub use kinds::{Entries, Kind, Range};

use crate::{Error, Value};

const fn at_least(low: f64) -> Range {
    Range(Included(low), Unbounded)
}

const fn between(low: f64, high: f64) -> Range {
    Range(Included(low), Included(high))
}

const SHARE: Range = Range(Excluded(0.0), Included(1.0));
const POSITIVE: Range = Range(Excluded(0.0), Unbounded);

parameters! {
    |user, shape|

    /// Where unset parameters get their values: gbt's own choices, or XGBoost's defaults.
    preset: Preset = Preset::Auto;

    /// The loss, such as reg:squarederror, reg:quantileerror, count:poisson, binary:logistic,
    /// multi:softprob, rank:ndcg or survival:cox. With auto it follows from the target.
    objective: String = String::from("auto");

    /// Gradient boosting; DART, which drops some earlier trees in each round; AdaBoost; or a cascade
    /// of AdaBoost stages. The last two have defaults of their own: exact stumps at a rate of 1.
    booster: Booster = Booster::GbTree;

    /// The number of boosting rounds. From an initial model, the number to add.
    n_estimators("num_boost_round"): usize [between(0.0, 1e8)] = 100,
        auto("searched; without a search 300 (700 past a million rows), or about 15 / learning_rate if that is set") = auto::rounds(user, shape);

    /// The factor on each tree's values.
    learning_rate("eta"): f64 [Range(Excluded(0.0), Included(100.0))] = 0.3,
        auto("searched; without a search 15 / n_estimators (12 to 45 for quantiles, four times as much past a million rows), from 0.01 to 0.3, or 1 for a single forest") = auto::learning_rate(user, shape);

    /// The most splits from a root to a leaf, or 0 for no limit.
    max_depth: usize = 6, auto("0, or 6 if depthwise is asked for") = auto::max_depth(user);

    /// The most leaves of a tree, or 0 for no limit.
    max_leaves("num_leaves"): usize = 0,
        auto("searched from 4 to 160; without a search 8 to 63 by the rows (160 past a million), 4096 in a single forest, or 0 if the depth is set") = auto::max_leaves(user, shape);

    /// Which node is split next: the shallowest, or the one with the highest gain.
    grow_policy: GrowPolicy = GrowPolicy::DepthWise, auto("lossguide") = GrowPolicy::LossGuide;

    /// The least sum of Hessians in a leaf.
    min_child_weight: f64 [at_least(0.0)] = 1.0, auto("0.001 of a typical row's") = 0.001 * shape.curvature;

    /// The fewest rows in a leaf.
    min_child_samples("min_data_in_leaf"): usize = 1,
        auto("1, or for quantiles 1 to 20 by the rows") = auto::min_child_samples(user, shape);

    /// The least gain of a split. It is XGBoost's gamma, which is twice the paper's.
    gamma("min_split_loss"): f64 [at_least(0.0)] = 0.0;

    /// The L2 penalty on leaf values.
    reg_lambda("lambda"): f64 [at_least(0.0)] = 1.0,
        auto("0.2 for classes, else two typical rows' Hessians (0.03 of one for quantiles, in a single forest, or with extreme outliers); the search may quadruple it") = auto::reg_lambda(user, shape);

    /// The L1 penalty on leaf values.
    reg_alpha("alpha"): f64 [at_least(0.0)] = 0.0;

    /// The limit on a leaf's value before shrinkage, or 0 for none. For count:poisson the xgboost
    /// preset has 0.7.
    max_delta_step: f64 [at_least(0.0)] = 0.0,
        auto("10 for classes, 1 for a log link, else 0") = auto::max_delta_step(shape);

    /// The chance that a row takes part in a tree.
    subsample: f64 [SHARE] = 1.0, auto("1, or 0.632 in a forest") = auto::subsample(user);

    /// Whether rows have equal chances, or higher ones the larger their gradients, with weights that
    /// keep the sums unbiased.
    sampling_method: SamplingMethod = SamplingMethod::Uniform;

    /// The number of trees that each round averages, as a random forest does.
    num_parallel_tree: usize [between(1.0, 1e6)] = 1;

    /// The share of the columns that a tree may use.
    colsample_bytree: f64 [SHARE] = 1.0;

    /// The share of its tree's columns that a level may use.
    colsample_bylevel: f64 [SHARE] = 1.0;

    /// The share of its level's columns that a node may use.
    colsample_bynode: f64 [SHARE] = 1.0,
        auto("0.5 but at least 4 columns, or 1 if another share is set; the search may halve it or make it 1") = auto::by_node(user, shape);

    /// Above 0, splits are chosen at random, with chances that follow their gains to the power of
    /// 1 / split_noise. The thresholds then vary from tree to tree, which smooths the model.
    split_noise: f64 [between(0.0, 2.0)] = 0.0,
        auto("0.3 with hist, which the search may halve, or 0 if n_estimators is set and the rate is above 0.05, or with extreme outliers") = auto::split_noise(user, shape);

    /// For each column, 1 if predictions must not fall as it rises, -1 if they must not rise, or 0:
    /// as name=sign for some columns, or as a sign for every column in turn.
    monotone_constraints: Entries = Entries::default();

    /// Groups of columns that may meet on a path from a root to a leaf. A column in no group meets
    /// no other.
    interaction_constraints: Vec<Vec<String>> = Vec::new();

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
    cat_lambda: f64 [at_least(0.0)] = 0.0, auto("30 typical rows' Hessians") = 30.0 * shape.curvature;

    /// A level with fewer training rows than this counts as missing.
    min_category_samples: usize = 1, auto("1 to 10 by the rows") = auto::min_category_samples(shape);

    /// A number that means missing, as NaN and null do. With 0, so does an absent sparse entry.
    missing: f64 = f64::NAN;

    /// The factor on the training weight of the second of two classes.
    scale_pos_weight: f64 [POSITIVE] = 1.0;

    /// Factors on the training weights of classes, as class=factor, or balanced to give all classes
    /// the same total.
    class_weight: Entries = Entries::default();

    /// The quantiles that reg:quantileerror predicts, ascending.
    quantile_alpha: Vec<f64> [Range(Excluded(0.0), Excluded(1.0))] = vec![0.5];

    /// The residual at which reg:pseudohubererror turns from square to linear.
    huber_slope: f64 [POSITIVE] = 1.0, auto("half the labels' median distance from their median") = 0.5 * shape.spread;

    /// The power of the mean that the variance follows in reg:tweedie.
    tweedie_variance_power: f64 [Range(Excluded(1.0), Excluded(2.0))] = 1.5;

    /// The distribution of the noise on the log time in survival:aft.
    aft_loss_distribution: AftDistribution = AftDistribution::Normal;

    /// The scale of that noise.
    aft_loss_distribution_scale: f64 [POSITIVE] = 1.0;

    /// A ranking loss compares each of this many top rows of a query with all the others.
    lambdarank_num_pair_per_sample: usize [at_least(1.0)] = 32;

    /// Whether the gain of a label y in NDCG is 2^y - 1, and not y.
    ndcg_exp_gain: bool = true;

    /// The chance that DART drops an earlier tree.
    rate_drop: f64 [between(0.0, 1.0)] = 0.0, auto = 0.1;

    /// The chance that a round of DART drops none.
    skip_drop: f64 [between(0.0, 1.0)] = 0.0, auto = 0.5;

    /// Whether any other round drops at least one.
    one_drop: bool = false;

    /// Whether DART's new trees weigh as much as one dropped tree, or as all of them.
    normalize_type: NormalizeType = NormalizeType::Tree;

    /// Whether each of AdaBoost's trees votes for one class, or each leaf with its classes' shares.
    algorithm: Algorithm = Algorithm::Samme;

    /// What AdaBoost's splits of classes lower: Gini impurity, or the weighted error.
    criterion: Criterion = Criterion::Gini;

    /// In AdaBoost for regression, a row's loss from its error as a share of the largest.
    loss: RelativeLoss = RelativeLoss::Linear;

    /// The least share of the held-out positives that each stage of a cascade lets through.
    stage_detection_rate: f64 [SHARE] = 0.995;

    /// A stage grows until it lets through at most this share of the held-out negatives.
    stage_false_positive_rate: f64 [Range(Included(0.0), Excluded(1.0))] = 0.5;

    /// A cascade adds stages until all together let through at most this share of them.
    false_positive_rate: f64 [Range(Included(0.0), Excluded(1.0))] = 0.01;

    /// What to report for validation sets, such as rmse, mae, logloss, error, auc, aucpr or ndcg@10.
    /// By default, the metric of the loss.
    eval_metric: Vec<String> = Vec::new();

    /// Stop when the last metric of the last validation set has not improved for this many rounds,
    /// and keep the best round. 0 is off.
    early_stopping_rounds: usize = 0;

    /// The share of the rows to hold out as a validation set: stratified by class, and by group or
    /// time if those are given. Early stopping without a validation set holds out 0.1, and a cascade
    /// 0.3.
    validation_fraction: f64 [Range(Included(0.0), Excluded(1.0))] = 0.0;

    /// The seed of sampling, and of splits for validation.
    random_state("seed"): i64 = 0;

    /// The number of threads, or 0 or -1 for all that the process may use. It never changes the
    /// model.
    n_jobs("nthread"): i64 [between(-1.0, 4096.0)] = 0;

    /// The hardware that sums the histograms. It never changes the model.
    device: Device = Device::Cpu;

    /// The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes
    /// to disk. With auto, most of what the machine or the container has free.
    memory_limit: String = String::from("auto");

    /// The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the
    /// system's folder for large temporary files.
    cache_dir: Vec<String> = Vec::new();

    /// A file in which a run keeps its progress. The same run, started again, goes on from there, and
    /// removes the file when it ends.
    checkpoint: String = String::new();
}

impl Params {
    pub(crate) fn is_auto(&self) -> bool {
        self.preset.is_none_or(|preset| preset == Preset::Auto)
    }

    /// Whether any share of the columns is set.
    pub(crate) fn samples_columns(&self) -> bool {
        self.colsample_bytree.or(self.colsample_bylevel).or(self.colsample_bynode).is_some()
    }

    /// The number of threads that `n_jobs` asks for, or `None` for all.
    pub fn threads(&self) -> Option<usize> {
        self.n_jobs.and_then(|jobs| jobs.try_into().ok()).filter(|&jobs| jobs > 0)
    }
}
