//! AdaBoost: each round fits a weak learner to weighted rows, gives it a vote, and moves weight to
//! the rows that it got wrong.

mod cascade;
mod classifier;
mod diagnostics;
mod median;
mod regressor;
mod weak;

use gbt_model::{Combine, Header, Tree};
use gbt_objective::Link;

pub(crate) use self::cascade::Cascade;
pub(crate) use self::classifier::Classifier;
pub use self::diagnostics::{Diagnostics, RoundReport, StageReport};
pub(crate) use self::median::RunningMedian;
pub(crate) use self::regressor::Regressor;
use crate::params::{Algorithm, Booster, GrowPolicy, Settings, TreeMethod};
use crate::problem::Problem;
use crate::{Error, Params};

/// `params` with AdaBoost's own values where they are unset, which are scikit-learn's.
pub(crate) fn with_defaults(params: Params, has_classes: bool) -> Params {
    let (is_cascade, has_leaf_limit) =
        (params.booster == Some(Booster::Cascade), params.max_leaves > Some(0));
    let usual = Params::new()
        .n_estimators(if is_cascade { 2000 } else { 50 })
        .learning_rate(1.0)
        .max_depth(if has_leaf_limit {
            0
        } else if has_classes {
            1
        } else {
            3
        })
        .max_leaves(0)
        .grow_policy(if has_leaf_limit { GrowPolicy::LossGuide } else { GrowPolicy::DepthWise })
        .tree_method(TreeMethod::Exact)
        .min_child_weight(0.0)
        .min_child_samples(1)
        .reg_lambda(0.0)
        .cat_lambda(0.0)
        .max_cat_threshold(gbt_table::MAX_LEVELS)
        .max_delta_step(0.0)
        .colsample_bynode(1.0);
    params.or(usual)
}

/// Why no tree split, if none did.
fn blocked(problem: &Problem<'_>, trees: &[Tree]) -> Option<String> {
    let (settings, rows) = (&problem.settings, problem.rows.count());
    let limits = [
        ("max_leaves", settings.max_leaves == 1),
        ("min_child_samples", 2 * settings.min_child_samples > rows),
        ("min_child_weight", 2.0 * settings.min_child_weight > rows as f64),
        ("gamma", settings.gamma > 0.0),
    ];
    let reason = match limits.iter().find(|(_, binds)| *binds) {
        Some((name, _)) => format!("`{name}` is {}", settings.recorded()[*name]),
        None => "no one split is better than chance".into(),
    };
    let is_constant = settings.n_estimators > 0 && trees.iter().all(|tree| tree.leaves() == 1);
    is_constant.then(|| format!("no tree could split, so the model is a constant: {reason}"))
}

/// Turns the header that gradient boosting would have into AdaBoost's.
pub(crate) fn adapt(header: &mut Header, settings: &Settings) -> Result<(), Error> {
    let classes = header.classes.as_ref().map(gbt_table::Classes::count);
    let refuse = |problem: &str| Err(Error::Parameter(problem.into()));
    header.loss = match (settings.booster, classes, settings.algorithm) {
        _ if header.offsets > 0 => return refuse("AdaBoost takes no offsets"),
        (Booster::Cascade, Some(2), _) => "adaboost:cascade",
        (Booster::Cascade, ..) => return refuse("a cascade needs a target of two classes"),
        (_, Some(_), Algorithm::Samme) => "adaboost:samme",
        (_, Some(_), Algorithm::Real) => "adaboost:real",
        (_, None, _) => "adaboost:r2",
    }
    .into();
    header.trees_per_round = 1;
    match classes {
        Some(_) => header.start.fill(0.0),
        None => header.combine = Combine::WeightedMedian,
    }
    if settings.booster == Booster::Cascade {
        header.link = Link::Step;
    }
    Ok(())
}
