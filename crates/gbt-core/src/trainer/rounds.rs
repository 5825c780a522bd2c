//! Advancing runs, round by round.

use gbt_kernel::Team;

use super::Trainer;
use crate::problem::Problem;
use crate::run::Run;
use crate::validation::Stopper;
use crate::{Curve, Error, Round};

impl Trainer<'_> {
    /// Advances the runs together. It returns the means of their curves, and the best round.
    pub(crate) fn boost(
        &mut self,
        runs: &mut [Run<'_>],
    ) -> Result<(Vec<Curve>, Option<usize>), Error> {
        let Run { problem: Problem { settings, .. }, validation, .. } = &runs[0];
        let (total, mut means) = (settings.n_estimators, validation.curves.clone());
        let (patience, higher_is_better) =
            (settings.early_stopping_rounds, validation.higher_is_better());
        let (mut stopper, done) =
            (Stopper { patience, higher_is_better, best: None }, runs[0].rounds());
        let (team, mut has_stalled) = (Team::current(), false);
        for index in 0..total {
            if has_stalled {
                break;
            }
            // Rounds from a checkpoint have their trees and their metrics already.
            if index >= done {
                let step = || {
                    runs.iter_mut().try_fold(false, |any, run| run.step().map(|added| any | added))
                };
                match gbt_kernel::catch(step) {
                    Err(gbt_kernel::Error::Stopped)
                        if index > 0 && runs.len() == 1 && !team.is_shared() =>
                    {
                        runs[0].save(patience == 0, true)?;
                        return Ok((means, stopper.best));
                    }
                    added => {
                        if !added?? {
                            break;
                        }
                    }
                }
                add_means(&mut means, runs, patience > 0)?;
            }
            has_stalled = stopper.has_stalled(means.last(), index);
            if index + 1 < done {
                continue;
            }
            if stopper.best == Some(index) {
                runs.iter_mut().for_each(Run::mark_best);
            }
            let round = Round { index, total, trees: runs[0].latest(), curves: &means };
            let callbacks = self.callbacks.iter_mut().filter(|_| index >= done);
            let is_told =
                callbacks.fold(false, |is_told, callback| is_told | callback(&round).is_break());
            let is_told = team.any(is_told);
            runs[0].save(stopper.best.is_none_or(|best| best == index), is_told)?;
            if is_told {
                return Ok((means, stopper.best));
            }
        }
        if !self.keeps_checkpoint {
            runs[0].conclude();
        }
        Ok((means, stopper.best))
    }
}

/// Adds the runs' latest values. A run that has ended stays at its last.
fn add_means(means: &mut [Curve], runs: &[Run<'_>], is_followed: bool) -> Result<(), Error> {
    for (at, mean) in means.iter_mut().enumerate() {
        let latest =
            runs.iter().map(|run| run.validation.curves[at].values.last().unwrap_or(&f64::NAN));
        mean.values.push(latest.sum::<f64>() / runs.len() as f64);
    }
    match means.last() {
        Some(Curve { metric, values, .. }) if is_followed && values[values.len() - 1].is_nan() => {
            Err(Error::Data(format!(
                "in round {} the metric `{metric}` is NaN, so early stopping has nothing to follow",
                values.len() - 1
            )))
        }
        _ => Ok(()),
    }
}
