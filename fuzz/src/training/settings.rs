//! Parameters, within their ranges and at the edges.

use gbt_core::Params;
use gbt_core::objective::losses::{BUILTIN, Labels};

use crate::choices::Choices;

const TINY: &str = "1e-300";
const HUGE: &str = "1e300";
const MOST: &str = "2147483647";

const VALUES: &[(&str, &[&str])] = &[
    ("preset", &["xgboost"]),
    ("tree_method", &["exact", "approx", "approx_local"]),
    ("monotone_constraints", &["0=1", "0=-1"]),
    ("learning_rate", &["1", "100", TINY]),
    ("max_depth", &["0", "1", "3", MOST]),
    ("max_leaves", &["0", "1", "2", "13", MOST]),
    ("grow_policy", &["depthwise", "lossguide"]),
    ("min_child_weight", &["0", "2.5", HUGE]),
    ("min_child_samples", &["0", "4", MOST]),
    ("gamma", &["0.1", HUGE]),
    ("reg_lambda", &["0", TINY, "5", HUGE]),
    ("reg_alpha", &["0.2", "3", HUGE]),
    ("max_delta_step", &["0", TINY, "0.5", HUGE]),
    ("subsample", &["0.5", "0.05", TINY]),
    ("sampling_method", &["gradient_based"]),
    ("num_parallel_tree", &["2"]),
    ("colsample_bytree", &["0.5", TINY]),
    ("colsample_bylevel", &["0.5", TINY]),
    ("colsample_bynode", &["0.5", TINY]),
    ("split_noise", &["0", TINY, "2"]),
    ("interaction_constraints", &["[[0,1],[1,2]]", "[[0]]"]),
    ("max_bin", &["2", "3", "17", "1000"]),
    ("sketch_eps", &["0.5", "0.01", TINY]),
    ("categorical", &["0", "1"]),
    ("max_cat_to_onehot", &["1", "9", MOST]),
    ("max_cat_threshold", &["2", MOST]),
    ("cat_lambda", &["0", HUGE]),
    ("min_category_samples", &["0", "3", MOST]),
    ("missing", &["0", "1", "inf"]),
    ("scale_pos_weight", &["3", TINY, HUGE]),
    ("class_weight", &["balanced", "0=0", "1=1e300"]),
    ("quantile_alpha", &["0.1,0.5,0.9", TINY, "0.9999999999"]),
    ("huber_slope", &["2", TINY, HUGE]),
    ("tweedie_variance_power", &["1.0000000001", "1.9999999999"]),
    ("aft_loss_distribution", &["logistic", "extreme"]),
    ("aft_loss_distribution_scale", &["0.1", TINY, HUGE]),
    ("lambdarank_num_pair_per_sample", &["1", MOST]),
    ("ndcg_exp_gain", &["false"]),
    ("rate_drop", &["0.5", "1"]),
    ("skip_drop", &["0", "1"]),
    ("one_drop", &["true"]),
    ("normalize_type", &["forest"]),
    ("algorithm", &["real"]),
    ("criterion", &["error"]),
    ("loss", &["square", "exponential"]),
    ("stage_detection_rate", &["1", "0.5", TINY]),
    ("stage_false_positive_rate", &["0", "0.99"]),
    ("false_positive_rate", &["0", "0.5"]),
    ("eval_metric", &["rmse", "mae", "logloss", "error", "auc", "aucpr", "ndcg@2", "map"]),
    ("early_stopping_rounds", &["1"]),
    ("validation_fraction", &["0.3", "0.99", TINY]),
    ("random_state", &["1", "-1"]),
];

/// Parameters, and what labels their loss wants.
pub fn choose(choices: &mut Choices<'_>) -> (Params, Labels) {
    let mut params = Params::new().n_estimators(choices.pick(&[2, 1, 4, 0]));
    let loss = BUILTIN.get(choices.below(BUILTIN.len() + 8));
    let labels = match loss {
        Some(loss) => {
            params.set("objective", loss.name).unwrap();
            params.set("booster", choices.pick(&["gbtree", "gbtree", "dart"])).unwrap();
            loss.labels
        }
        None => {
            params.set("booster", choices.pick(&["gbtree", "adaboost", "cascade"])).unwrap();
            choices.pick(&[Labels::TwoClasses, Labels::Classes, Labels::Numbers])
        }
    };
    for _ in 0..choices.below(8) {
        let (name, values) = choices.pick(VALUES);
        params.set(name, choices.pick(values)).unwrap();
    }
    (params, labels)
}
