//! Viola and Jones's attentional cascade. Each stage is an AdaBoost ensemble that lets nearly all
//! positives through, and later stages learn from the negatives that slip past.

use gbt_model::{Combine, Scorer, Stage, Tree};

use super::classifier::Classifier;
use super::diagnostics::{Diagnostics, StageReport};
use crate::problem::Problem;
use crate::rows::Rows;
use crate::run::{Learner, Reading, Step};
use crate::{Error, class_weights, finders};

/// A stage that has not lowered its false-positive rate for this many rounds never will.
const PATIENCE: usize = 200;

pub(crate) struct Cascade<'a> {
    /// All the positive rows, and the negative ones that pass the closed stages.
    training: Rows<'a>,
    /// The held-out rows that pass them.
    held_out: Rows<'a>,
    open: Option<OpenStage>,
    /// The last may be open. It is then as it was at its best, which is where it would be cut.
    stages: Vec<(Stage, StageReport)>,
    ended: Option<&'static str>,
}

struct OpenStage {
    classifier: Classifier,
    /// The sums of its trees for the held-out rows.
    sums: Vec<f64>,
    trees: usize,
}

fn negatives(rows: &Rows<'_>) -> usize {
    rows.labels.iter().filter(|&&label| label == 0.0).count()
}

fn add_scores(
    problem: &Problem<'_>,
    trees: &[Tree],
    rows: &Rows<'_>,
    sums: &mut [f64],
) -> Result<(), Error> {
    Scorer::new(trees).add_scores(&problem.header.schema.bind(&rows.data.table)?, sums);
    Ok(())
}

impl<'a> Cascade<'a> {
    pub fn new(problem: &Problem<'a>, held_out: Rows<'a>) -> Result<Self, Error> {
        if [&problem.rows, &held_out]
            .iter()
            .any(|rows| [0, rows.count()].contains(&negatives(rows)))
        {
            return Err(Error::Data(
                "a cascade needs both classes among its training rows and its held-out rows".into(),
            ));
        }
        Ok(Self {
            training: problem.rows.clone(),
            held_out,
            open: None,
            stages: Vec::new(),
            ended: None,
        })
    }

    /// A stage starts with half of the weight on each class.
    fn open(&mut self, problem: &Problem<'_>) -> Result<OpenStage, Error> {
        let (settings, schema, targets) =
            (&problem.settings, &problem.header.schema, self.training.targets());
        let factors = class_weights::balanced(2, &self.training);
        let weights: Vec<f64> = (0..targets.rows())
            .map(|row| targets.weight(row) * factors[targets.labels[row] as usize])
            .collect();
        let finder =
            finders::built_in(settings, schema, &self.training.data.table, 1)?.swap_remove(0);
        let classifier =
            Classifier::new(finder, settings, schema, &targets.weighted(Some(&weights)), 2)?;
        Ok(OpenStage { classifier, sums: vec![0.0; self.held_out.count()], trees: 0 })
    }

    /// The highest threshold that keeps the detection rate, midway to the next lower sum.
    fn calibrate(&self, sums: &[f64], detection_rate: f64, trees: usize) -> (Stage, StageReport) {
        let targets = self.held_out.targets();
        let weight_of = |class: f64, above: f64| {
            targets.sum(|row| f64::from(targets.labels[row] == class && sums[row] > above))
        };
        let mut positives: Vec<usize> =
            (0..sums.len()).filter(|&row| targets.labels[row] == 1.0).collect();
        positives.sort_by(|&a, &b| sums[a].total_cmp(&sums[b]));
        let all = [0.0, 1.0].map(|class| weight_of(class, f64::MIN));
        let mut spare = (1.0 - detection_rate + 1e-12) * all[1];
        let first_kept = positives.iter().find(|&&row| {
            spare -= targets.weight(row);
            spare < 0.0
        });
        let lowest = sums[*first_kept.unwrap_or(&positives[positives.len() - 1])];
        // Sums that differ only by rounding are one vote, which no threshold should part.
        let below = sums.iter().copied().filter(|&sum| sum < lowest - 1e-9).reduce(f64::max);
        let threshold = below.map_or(lowest - 1.0, |below| below.midpoint(lowest));
        let [false_positive_rate, detection_rate] =
            [0, 1].map(|class| weight_of(class as f64, threshold) / all[class]);
        (
            Stage { trees, threshold },
            StageReport {
                trees,
                negatives: negatives(&self.training),
                detection_rate,
                false_positive_rate,
            },
        )
    }

    /// Leaves only the rows that pass the last stage, whose trees these are.
    fn close(
        &mut self,
        problem: &Problem<'_>,
        trees: &[Tree],
        sums: &[f64],
        threshold: f64,
    ) -> Result<(), Error> {
        let mut trained = vec![0.0; self.training.count()];
        add_scores(problem, trees, &self.training, &mut trained)?;
        let stays = |&row: &usize| trained[row] > threshold || self.training.labels[row] == 1.0;
        self.training =
            self.training.select(&(0..trained.len()).filter(stays).collect::<Vec<_>>())?;
        self.held_out = self
            .held_out
            .select(&(0..sums.len()).filter(|&row| sums[row] > threshold).collect::<Vec<_>>())?;
        let overall: f64 =
            self.stages.iter().map(|(_, report)| report.false_positive_rate).product();
        if overall <= problem.settings.false_positive_rate {
            self.ended = Some("the false-positive rate was met");
        } else if negatives(&self.training) == 0 {
            self.ended = Some("no negative training row passes");
        }
        Ok(())
    }
}

impl Learner for Cascade<'_> {
    fn round(
        &mut self,
        problem: &Problem<'_>,
        earlier: &mut [Tree],
    ) -> Result<Option<Step>, Error> {
        if self.ended.is_some() {
            return Ok(None);
        }
        let settings = &problem.settings;
        let mut stage = self.open.take().map_or_else(|| self.open(problem), Ok)?;
        let Some(tree) =
            stage.classifier.next_tree(settings, earlier.len(), &self.training.targets())?
        else {
            self.ended = Some("a stage could learn no more from the rows that reach it");
            return Ok(None);
        };
        let new = vec![tree];
        add_scores(problem, &new, &self.held_out, &mut stage.sums)?;
        let before = stage.trees;
        stage.trees += 1;
        let (now, report) = self.calibrate(&stage.sums, settings.stage_detection_rate, stage.trees);
        let best = self
            .stages
            .pop_if(|_| before > 0)
            .filter(|best| best.1.false_positive_rate <= report.false_positive_rate);
        let (best, threshold) = (best.unwrap_or((now, report)), now.threshold);
        self.stages.push(best);
        let closes = report.false_positive_rate <= settings.stage_false_positive_rate;
        if closes {
            self.close(
                problem,
                &[&earlier[earlier.len() - before..], &new].concat(),
                &stage.sums,
                threshold,
            )?;
        } else {
            if stage.trees - best.0.trees >= PATIENCE {
                self.ended = Some("a stage could not meet its rates");
            }
            self.open = Some(stage);
        }
        Ok(Some(Step::new(new, Reading::Stage { threshold, closes })))
    }

    fn finish(
        self: Box<Self>,
        problem: &mut Problem<'_>,
        trees: &mut Vec<Tree>,
    ) -> Result<Option<Diagnostics>, Error> {
        let (mut stages, mut reports): (Vec<Stage>, Vec<StageReport>) =
            self.stages.into_iter().unzip();
        if stages.len() > 1 && reports.pop_if(|last| last.false_positive_rate == 1.0).is_some() {
            stages.pop();
        }
        trees.truncate(stages.iter().map(|stage| stage.trees).sum());
        let overall: f64 = reports.iter().map(|report| report.false_positive_rate).product();
        if overall > problem.settings.false_positive_rate {
            let reason = self.ended.unwrap_or("it ran out of rounds");
            problem.notes.push(format!("the cascade's false-positive rate is {overall:.3e}, above `false_positive_rate`, because {reason}"));
        }
        if 2 * negatives(&problem.rows) < problem.rows.count() {
            let names = problem.header.classes.iter().flat_map(gbt_table::Classes::names);
            let detected = names.last().unwrap_or_default();
            problem.notes.push(format!(
                "a cascade detects the second class, `{detected}`, which here is the commoner one"
            ));
        }
        problem.header.combine = Combine::Cascade(stages);
        Ok(Some(Diagnostics {
            stages: reports,
            ended: self.ended,
            ..Diagnostics::new(problem, trees, Vec::new())
        }))
    }
}
