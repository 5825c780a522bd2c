//! The `auto` preset's search for the size of the trees, their randomness and their number.
//!
//! It only chooses parameters. The model is then an ordinary run with those, on all the rows.

mod climb;
mod effort;
mod holdout;
mod trials;

use std::sync::Arc;

use gbt_kernel::Team;
use gbt_split::SplitFinder;

use self::effort::Effort;
use self::holdout::Holdout;
use self::trials::Trials;
use crate::evaluate::MeanLoss;
use crate::goal::Goal;
use crate::params::{Booster, MOST_SEARCHED_ROWS, Settings, TreeMethod};
use crate::problem::Problem;
use crate::{Error, Params, Value};

/// A fold holds out one of this many parts of the rows.
const PARTS: usize = 5;

/// The most folds that the search uses, if there is to be one.
pub(crate) fn folds(goal: &Goal<'_>, problem: &Problem<'_>) -> Option<usize> {
    let settings = &problem.settings;
    let is_wanted = goal.params.is_auto()
        && goal.params.n_estimators.is_none()
        && goal.initial.is_none()
        && settings.booster == Booster::GbTree
        && settings.tree_method == TreeMethod::Hist
        && settings.num_parallel_tree == 1
        && !problem.has_outliers
        // One target could need many rounds, and another, of a larger scale, none.
        && (problem.loss.label_width() == 1 || problem.loss.outputs() == 1)
        // Otherwise the held-out rows would show in the other rows' gradients.
        && problem.loss.is_additive();
    match is_wanted.then(|| Team::current().sum(problem.rows.count()))? {
        // A held-out part would say too little.
        0..200 => None,
        200..3000 => Some(4),
        3000..60_000 => Some(2),
        60_000..=MOST_SEARCHED_ROWS => Some(1),
        _ => None,
    }
}

/// Sets the parameters that `user` left open to the best that up to this many `folds` find. It borrows the
/// `finders`, and runs as many folds at a time as there are of those.
pub(crate) fn search(
    user: &Params,
    problem: &mut Problem<'_>,
    folds: usize,
    finders: &mut Vec<Box<dyn SplitFinder>>,
) -> Result<(), Error> {
    let (rows, columns) = (Team::current().sum(problem.rows.count()), finders[0].columns().len());
    let effort = Effort::new(rows, columns, finders[0].bins(), problem.loss.outputs());
    // A few trials on two folds tell more than one on four.
    let folds = if effort.search_leaves() < 40_000.0 { folds.min(2) } else { folds };
    let folds = Holdout::list(problem, PARTS, folds)?;
    if folds.is_empty() {
        return Ok(());
    }
    let loss = &problem.loss;
    let metric = loss.default_metric().unwrap_or_else(|| Arc::new(MeanLoss(loss.clone())));
    let mut trials =
        Trials::new(problem, folds, metric, std::mem::take(finders), effort.search_leaves());
    let chosen = climb::best_settings(user, &effort, &mut trials)?;
    *finders = trials.into_finders();
    if let Some(settings) = chosen {
        (problem.chosen, problem.settings) = (choices(&settings), settings);
    }
    Ok(())
}

/// The parameters that a search can change, with their values in `settings`.
fn choices(settings: &Settings) -> Vec<(&'static str, Value)> {
    let names = [
        "n_estimators",
        "learning_rate",
        "max_leaves",
        "colsample_bynode",
        "split_noise",
        "reg_lambda",
    ];
    // To set no limit on the leaves would lift the preset's limit on the depth too.
    let is_chosen =
        |name| names.contains(&name) && (name != "max_leaves" || settings.max_leaves > 0);
    settings.values().into_iter().filter(|&(name, _)| is_chosen(name)).collect()
}
