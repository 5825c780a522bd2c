//! Which settings are tried, and how the best trial becomes those of the model.

use gbt_objective::Reach;

use super::effort::Effort;
use super::trials::{Outcome, Trials, tree_size};
use crate::params::{Settings, path_length};
use crate::{Error, Params};

/// A trial's learning rate is the loss's usual path over this many rounds.
const USUAL_TRIAL_ROUNDS: f64 = 100.0;
/// A trial gets this share of the rounds that the model may have.
const TRIAL_SHARE: f64 = 0.2;
/// The sizes of tree to choose from.
const LEAF_COUNTS: [usize; 6] = [4, 8, 16, 32, 64, 160];
/// The sizes that are tried after the first.
const OTHER_SIZES: usize = 3;
/// Lower rates take longer, and gain little.
const LOWEST_RATE: f64 = 0.02;

/// The settings for all the rows, unless the trials cannot be trusted.
pub(super) fn best_settings(
    user: &Params,
    effort: &Effort,
    trials: &mut Trials<'_, '_>,
) -> Result<Option<Settings>, Error> {
    let (problem, usual) = (trials.problem, &trials.problem.settings);
    let is_size_open = user.max_leaves.is_none() && usual.max_depth == 0;
    let next_size = LEAF_COUNTS.into_iter().find(|&leaves| leaves >= usual.max_leaves);
    let mut best = trials.run(Settings {
        max_leaves: next_size.filter(|_| is_size_open).unwrap_or(usual.max_leaves),
        learning_rate: path_length(user) / USUAL_TRIAL_ROUNDS,
        n_estimators: (TRIAL_SHARE * effort.practical_rounds(1)) as usize,
        ..usual.clone()
    })?;
    if is_size_open {
        best = best_size(best, trials)?;
    }
    if let Some(settings) = other_temper(user, &best) {
        best = trials.challenge(&best, settings)?.unwrap_or(best);
    }
    // Whole groups or periods have levels of their own that no trial could know, and chance in those
    // can end it before it has fitted even the strong effects.
    let is_grouped = problem.rows.groups.is_some() && problem.loss.reach() == Reach::Row;
    let is_doubtful =
        (is_grouped || problem.rows.data.time.is_some()) && best.rounds < USUAL_TRIAL_ROUNDS;
    Ok((best.loss.is_finite() && !is_doubtful).then(|| for_all_rows(user, effort, best)))
}

/// Steps through the sizes for as long as that helps, first in the likelier direction.
fn best_size(mut best: Outcome, trials: &mut Trials<'_, '_>) -> Result<Outcome, Error> {
    let (mut step, mut may_turn) = (if best.is_slow_to_overfit() { 1 } else { -1 }, true);
    for _ in 0..OTHER_SIZES {
        let place = LEAF_COUNTS.partition_point(|&leaves| leaves < best.settings.max_leaves);
        let size = LEAF_COUNTS.get(place.wrapping_add_signed(step));
        let next = size.map(|&max_leaves| {
            trials.challenge(&best, Settings { max_leaves, ..best.settings.clone() })
        });
        match next.transpose()?.flatten() {
            Some(better) => best = better,
            None if may_turn => step = -step,
            None => break,
        }
        may_turn = false;
    }
    Ok(best)
}

/// Greedier trees if these are slow to overfit, and otherwise more cautious ones.
fn other_temper(user: &Params, best: &Outcome) -> Option<Settings> {
    let (old, mut new) = (&best.settings, best.settings.clone());
    let (columns, noise, lambda) = if best.is_slow_to_overfit() {
        (1.0, old.split_noise / 2.0, old.reg_lambda)
    } else {
        (old.colsample_bynode / 2.0, old.split_noise, old.reg_lambda * 4.0)
    };
    if !user.samples_columns() {
        new.colsample_bynode = columns;
    }
    new.split_noise = user.split_noise.unwrap_or(noise);
    new.reg_lambda = user.reg_lambda.unwrap_or(lambda);
    (new.recorded() != old.recorded()).then_some(new)
}

/// The best trial's path in shorter steps. It is a little longer, since there are more rows, and
/// twice as long if the trial was cut short.
fn for_all_rows(user: &Params, effort: &Effort, best: Outcome) -> Settings {
    let Outcome { settings, rounds, unfinished, .. } = best;
    let path = settings.learning_rate * rounds * (1.15 + unfinished);
    let rate = (path / effort.rounds(tree_size(&settings))).max(LOWEST_RATE);
    // Three decimals are easy to type again.
    let learning_rate = user.learning_rate.unwrap_or((rate * 1e3).ceil() / 1e3);
    let n_estimators = (path / learning_rate).clamp(10.0, 10_000.0) as usize;
    Settings { learning_rate, n_estimators, ..settings }
}
