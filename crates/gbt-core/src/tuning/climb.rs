//! Which settings are tried, and how the best trial becomes those of the model.

use super::trials::{Outcome, Trials};
use crate::params::{LEAF_COUNTS, Settings, path_length};
use crate::{Error, Params};

/// A trial's learning rate is the loss's usual path over this many rounds.
const USUAL_TRIAL_ROUNDS: f64 = 100.0;
/// A trial gets this share of the rounds that the model may have.
const TRIAL_SHARE: f64 = 0.2;
/// The sizes that are tried after the first.
const OTHER_SIZES: usize = 3;
/// Lower rates take longer, and gain little.
const LOWEST_RATE: f64 = 0.02;

/// The settings for all the rows, unless the held-out loss is not finite.
pub(super) fn best_settings(
    user: &Params,
    trials: &mut Trials<'_, '_>,
) -> Result<Option<Settings>, Error> {
    let (usual, outputs) = (&trials.problem.settings, trials.problem.loss.outputs());
    let mut best = trials.run(Settings {
        learning_rate: path_length(user) / USUAL_TRIAL_ROUNDS,
        n_estimators: (TRIAL_SHARE * most_rounds(outputs, 0)) as usize,
        ..usual.clone()
    })?;
    if user.max_leaves.is_none() && usual.max_depth == 0 {
        best = best_size(best, trials)?;
    }
    if let Some(settings) = other_temper(user, &best) {
        best = Some(trials.run(settings)?).filter(|other| other.beats(&best)).unwrap_or(best);
    }
    Ok(best.loss.is_finite().then(|| for_all_rows(user, best, outputs)))
}

/// Steps through the sizes for as long as that helps, first in the likelier direction.
fn best_size(mut best: Outcome, trials: &mut Trials<'_, '_>) -> Result<Outcome, Error> {
    let (mut step, mut may_turn) = (if best.is_slow_to_overfit() { 1 } else { -1 }, true);
    for _ in 0..OTHER_SIZES {
        let place = LEAF_COUNTS.partition_point(|&leaves| leaves < best.settings.max_leaves);
        let size = LEAF_COUNTS.get(place.wrapping_add_signed(step));
        let next =
            size.map(|&max_leaves| trials.run(Settings { max_leaves, ..best.settings.clone() }));
        match next.transpose()?.filter(|next| next.beats(&best)) {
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

/// The most rounds of a model, which bounds its size and the time to predict.
fn most_rounds(outputs: usize, leaves: usize) -> f64 {
    let for_outputs = (2.0 / outputs as f64).sqrt().min(1.0);
    let for_leaves = (64.0 / leaves as f64).sqrt().min(1.0);
    (1000.0 * for_outputs * for_leaves).max(150.0)
}

/// The best trial's path in shorter steps. It is a little longer, since there are more rows, and
/// twice as long if the trial was cut short.
fn for_all_rows(user: &Params, best: Outcome, outputs: usize) -> Settings {
    let Outcome { settings, rounds, unfinished, .. } = best;
    let path = settings.learning_rate * rounds * (1.15 + unfinished);
    let rate = (path / most_rounds(outputs, settings.max_leaves)).max(LOWEST_RATE);
    // Three decimals are easy to type again.
    let learning_rate = user.learning_rate.unwrap_or((rate * 1e3).ceil() / 1e3);
    let n_estimators = (path / learning_rate).clamp(10.0, 10_000.0) as usize;
    Settings { learning_rate, n_estimators, ..settings }
}
