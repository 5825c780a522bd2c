use crate::validation::Curve;
use crate::{Dataset, Error, Trainer, Training, Value};

/// The results of cross-validation.
#[derive(Debug)]
#[non_exhaustive]
pub struct CrossValidation {
    /// Each fold's model, with its metrics on its own test rows.
    pub folds: Vec<Training>,
    /// Each fold's test rows, as their numbers in the data set.
    pub test_rows: Vec<Vec<usize>>,
    /// Each metric's mean over the folds, after each round.
    pub means: Vec<Curve>,
    /// The number of rounds in the folds' models. With early stopping, that with the best mean.
    pub rounds: usize,
    /// Their learning rate, which the `auto` preset would choose anew for that number of rounds.
    pub learning_rate: f64,
    /// What the `auto` preset's search chose, as in [`Training::chosen`].
    pub chosen: Vec<(&'static str, Value)>,
    /// Things that the user should know.
    pub notes: Vec<String>,
}

/// One metric of the folds' models.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Score {
    /// Its name.
    pub metric: String,
    /// Its value in each fold.
    pub folds: Vec<f64>,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub deviation: f64,
}

impl CrossValidation {
    /// Each metric of the models that were kept.
    pub fn scores(&self) -> Vec<Score> {
        let score = |(at, curve): (usize, &Curve)| {
            let folds: Vec<f64> = self
                .folds
                .iter()
                .map(|fold| fold.scores().nth(at).map(|(_, value)| value))
                .collect::<Option<_>>()?;
            let mean = folds.iter().sum::<f64>() / folds.len() as f64;
            let variance =
                folds.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / folds.len() as f64;
            Some(Score { metric: curve.metric.clone(), folds, mean, deviation: variance.sqrt() })
        };
        self.means.iter().enumerate().filter_map(score).collect()
    }
}

impl<'a> Trainer<'a> {
    /// Trains on all but one of `folds` parts of `data` and scores that part, for each in turn.
    ///
    /// Classes keep their shares, and a group stays in one part. With times there is one more part,
    /// and each model trains only on earlier ones. The folds advance together, so callbacks and
    /// early stopping see the mean of their metrics. The `auto` preset searches once, on the last
    /// fold's training rows, and all folds use what it finds.
    ///
    /// # Errors
    ///
    /// Fails as [`train`](Self::train) does, or if there are too few rows, groups or times.
    pub fn cross_validate(
        mut self,
        data: &Dataset<'a>,
        folds: usize,
    ) -> Result<CrossValidation, Error> {
        if !(2..=1000).contains(&folds) {
            return Err(Error::Parameter(format!(
                "there must be from 2 to 1000 folds, not {folds}"
            )));
        }
        if self.has_validation_sets() || self.params().validation_fraction > Some(0.0) {
            return Err(Error::Parameter(
                "cross-validation takes no validation set or `validation_fraction`".into(),
            ));
        }
        if self.params().checkpoint.is_some() || self.has_workers() {
            return Err(Error::Parameter(
                "cross-validation takes no `checkpoint`, and no other workers".into(),
            ));
        }
        gbt_kernel::within(self.limits(data)?, || {
            let (mut goal, rows) = self.read(data)?;
            goal.params.validation_fraction = None;
            let (mut runs, mut test_rows) = (Vec::new(), Vec::new());
            // The last fold goes first, since with times it has the most rows to search on.
            for (at, fold) in goal.splitter(&rows)?.folds(folds)?.into_iter().enumerate().rev() {
                let tested = vec![(format!("fold {}", at + 1), rows.select(&fold.test)?)];
                let run = self.start(&goal, rows.select(&fold.train)?, tested, false)?;
                goal.params.set_all(run.problem.chosen.iter().cloned())?;
                runs.insert(0, run);
                test_rows.insert(0, fold.test.iter().map(|&row| rows.original(row)).collect());
            }
            let learning_rate = runs[0].problem.settings.learning_rate;
            let (mut means, best) = self.boost(&mut runs)?;
            means.iter_mut().for_each(|curve| curve.set = "mean".into());
            let folds =
                runs.into_iter().map(|run| run.finish(best)).collect::<Result<Vec<_>, _>>()?;
            let rounds = folds.iter().map(|fold| fold.model.rounds()).max().unwrap_or(0);
            let Training { chosen, notes, .. } = &folds[folds.len() - 1];
            let (chosen, notes) = (chosen.clone(), notes.clone());
            Ok(CrossValidation { folds, test_rows, means, rounds, learning_rate, chosen, notes })
        })?
    }
}
