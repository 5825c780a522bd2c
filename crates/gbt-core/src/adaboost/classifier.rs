//! Freund and Schapire's AdaBoost, SAMME for more classes, and their real-valued forms.
//!
//! They differ only in the *push* that a leaf gives each class. The push is added to the class's
//! score, and the weight of a row of that class is multiplied by e to minus it.
//!
//! ```text
//! discrete:  +α for the leaf's heaviest class and −α for the others,  α = ½ν(ln((1 − ε)/ε) + ln(K − 1))
//! real:      ν(ln Wₖ − the mean of those logs),  for the leaf's class weights Wₖ
//! ```

use gbt_kernel::math::ln;
use gbt_model::{Node, Tree};
use gbt_objective::{GradPair, Targets};
use gbt_split::{Criterion, RowClasses, SplitFinder};
use gbt_table::Schema;
use rayon::prelude::*;

use super::diagnostics::{Diagnostics, RoundReport};
use super::weak::{TASK_ROWS, WeakLearner};
use crate::Error;
use crate::params::{self, Algorithm, Settings};
use crate::problem::Problem;
use crate::run::{Learner, Reading, Step};

/// What Real AdaBoost adds to each class's weight in a leaf, in mean rows, to keep its log finite.
const SMOOTHING: f64 = 0.5;

pub(crate) struct Classifier {
    weak: WeakLearner,
    labels: Vec<u16>,
    classes: usize,
    /// The sum of the pushes, for each row and then each class.
    scores: Vec<f64>,
    rounds: Vec<RoundReport>,
    /// The scores and the weights at the best round.
    best: Option<(Vec<f64>, Vec<f64>)>,
    /// Why there can be no more rounds.
    ended: Option<&'static str>,
}

impl Classifier {
    /// `targets` has the weights to start from.
    pub fn new(
        finder: Box<dyn SplitFinder>,
        settings: &Settings,
        schema: &Schema,
        targets: &Targets<'_>,
        classes: usize,
    ) -> Result<Self, Error> {
        let labels: Vec<u16> = targets.labels.iter().map(|&label| label as u16).collect();
        // With two classes, Gini's gain is that of squared error, which the vector scan has.
        let by_class = match settings.criterion {
            params::Criterion::Gini if classes == 2 => None,
            params::Criterion::Gini => Some(RowClasses::new(&labels[..], Criterion::Gini)),
            params::Criterion::Error => Some(RowClasses::new(&labels[..], Criterion::Error)),
        };
        let weak = WeakLearner::new(
            finder,
            settings,
            schema,
            (0..labels.len()).map(|row| targets.weight(row)),
            by_class,
        )?;
        Ok(Self {
            weak,
            scores: vec![0.0; labels.len() * classes],
            labels,
            classes,
            rounds: Vec::new(),
            best: None,
            ended: None,
        })
    }

    /// The next tree, unless training has ended.
    pub fn next_tree(
        &mut self,
        settings: &Settings,
        round: usize,
        targets: &Targets<'_>,
    ) -> Result<Option<Tree>, Error> {
        if self.ended.is_some() {
            return Ok(None);
        }
        let (labels, classes, signed) =
            (&self.labels, self.classes, f64::from(self.weak.gradients.classes().is_none()));
        let pair = |row: usize, weight| {
            GradPair::new(signed * weight * (1.0 - 2.0 * f64::from(labels[row])), weight)
        };
        let nodes = self.weak.fit(settings, round, pair)?;
        let tallies = self.tallies(&nodes);
        let heaviest: Vec<usize> = tallies.chunks(classes).map(first_highest).collect();
        let is_wrong = |row: usize, leaf: usize| heaviest[leaf] != usize::from(labels[row]);
        let error = self.weak.mean(|row, leaf| is_wrong(row, leaf).into());
        if error >= 1.0 - 1.0 / classes as f64 - 1e-10 {
            self.ended = Some("the next learner was no better than chance");
            return Ok(None);
        }
        let is_perfect = error == 0.0
            && !self
                .weak
                .leaves
                .iter()
                .enumerate()
                .any(|(row, &leaf)| is_wrong(row, leaf as usize));
        self.ended = is_perfect.then_some("the last learner made no error");

        let rate = settings.learning_rate;
        let odds = (1.0 - error) / error.max(1e-300) * (classes - 1) as f64;
        let mut alpha = if is_perfect { 0.5 } else { 0.5 * rate * ln(odds) };
        let mut pushes = tallies;
        for (pushes, &heaviest) in pushes.chunks_mut(classes).zip(&heaviest) {
            if settings.algorithm == Algorithm::Real {
                pushes.iter_mut().for_each(|weight| *weight = rate * ln(*weight + SMOOTHING));
                centre(pushes, 1.0);
            } else {
                pushes.fill(-alpha);
                pushes[heaviest] = alpha;
            }
        }
        if settings.algorithm == Algorithm::Real {
            let leaves =
                pushes.chunks(classes).zip(&nodes).filter(|(_, node)| node.branch.is_none());
            let range = |pushes: &[f64]| {
                pushes[first_highest(pushes)] - pushes.iter().copied().fold(0.0, f64::min)
            };
            alpha = leaves.map(|(pushes, _)| range(pushes) / 2.0).fold(0.0, f64::max);
        }

        let factor =
            self.weak.reweigh(|row, leaf| -pushes[leaf * classes + usize::from(labels[row])]);
        let rows =
            self.scores.par_chunks_mut(classes).zip(&self.weak.leaves).with_min_len(TASK_ROWS);
        rows.for_each(|(scores, &leaf)| {
            scores
                .iter_mut()
                .zip(&pushes[leaf as usize * classes..])
                .for_each(|(score, push)| *score += push);
        });
        let misses = |row: usize| {
            first_highest(&self.scores[row * classes..][..classes]) != usize::from(labels[row])
        };
        let is_bounded = classes == 2 || settings.algorithm == Algorithm::Samme;
        let bound = self
            .rounds
            .last()
            .map_or(is_bounded.then_some(1.0), |last| last.bound)
            .map(|bound| bound * factor);
        self.rounds.push(RoundReport {
            error,
            alpha,
            training_error: Some(targets.mean(|row| misses(row).into())),
            bound,
        });
        Ok(Some(tree(nodes, pushes, classes, settings.algorithm)))
    }

    /// The weight of each class in each node.
    fn tallies(&self, nodes: &[Node]) -> Vec<f64> {
        let (WeakLearner { leaves, gradients, .. }, classes) = (&self.weak, self.classes);
        let none = || vec![0.0; nodes.len() * classes];
        let add_row = |mut tallies: Vec<f64>, (row, (&leaf, &label)): (usize, (&f64, &u16))| {
            tallies[leaf as u32 as usize * classes + usize::from(label)] += gradients.row(row).h;
            tallies
        };
        // Rounded weights sum exactly, in any order.
        let rows = (leaves, &self.labels)
            .into_par_iter()
            .enumerate()
            .with_min_len(TASK_ROWS.max(nodes.len() * classes));
        let mut tallies = rows
            .fold(none, add_row)
            .reduce(none, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect());
        for (at, node) in nodes.iter().enumerate().rev() {
            for (class, left) in node
                .branch
                .iter()
                .flat_map(|branch| (0..self.classes).zip(branch.left * self.classes..))
            {
                tallies[at * self.classes + class] = tallies[left] + tallies[left + self.classes];
            }
        }
        tallies
    }

    /// The factor that the trees' sum needs. The discrete forms divide by all the votes, so that
    /// their scores are scikit-learn's.
    fn scale(&self, settings: &Settings) -> f64 {
        let votes: f64 = self.rounds.iter().map(|round| 2.0 * round.alpha).sum();
        if settings.algorithm == Algorithm::Samme && votes > 0.0 { votes.recip() } else { 1.0 }
    }
}

#[inline(always)]
fn first_highest(values: &[f64]) -> usize {
    let higher = |best: (usize, f64), (at, &value)| {
        std::hint::select_unpredictable(value > best.1, (at, value), best)
    };
    values.iter().enumerate().fold((0, f64::MIN), higher).0
}

/// Moves the values' mean to 0, and scales them.
fn centre(values: &mut [f64], scale: f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value = (*value - mean) * scale);
}

fn tree(mut nodes: Vec<Node>, mut pushes: Vec<f64>, classes: usize, algorithm: Algorithm) -> Tree {
    let scale = if algorithm == Algorithm::Real {
        1.0
    } else {
        classes as f64 / ((classes - 1) as f64).powi(2)
    };
    pushes.chunks_mut(classes).for_each(|pushes| centre(pushes, scale));
    if classes > 2 {
        return Tree::with_vectors(nodes, pushes);
    }
    nodes
        .iter_mut()
        .zip(pushes.chunks(2))
        .for_each(|(node, pushes)| node.value = pushes[1] - pushes[0]);
    Tree::new(0, nodes)
}

impl Learner for Classifier {
    fn round(
        &mut self,
        problem: &Problem<'_>,
        earlier: &mut [Tree],
    ) -> Result<Option<Step>, Error> {
        let tree = self.next_tree(&problem.settings, earlier.len(), &problem.rows.targets())?;
        Ok(tree.map(|tree| Step::new(vec![tree], Reading::Sum(self.scale(&problem.settings)))))
    }

    fn mark_best(&mut self, _: &Problem<'_>, _: &[Tree]) {
        self.best = Some((self.scores.clone(), self.weak.weights.clone()));
    }

    fn finish(
        mut self: Box<Self>,
        problem: &mut Problem<'_>,
        trees: &mut Vec<Tree>,
    ) -> Result<Option<Diagnostics>, Error> {
        let ended = self.ended.filter(|_| trees.len() == self.rounds.len());
        self.rounds.truncate(trees.len());
        let scale = self.scale(&problem.settings);
        trees.iter_mut().for_each(|tree| crate::dart::scale_tree(tree, scale));
        problem.header.votes = self.rounds.iter().map(|round| 2.0 * round.alpha).collect();
        problem.notes.extend(super::blocked(problem, trees));

        let (scores, weights) = self.best.unwrap_or((self.scores, self.weak.weights));
        let votes = problem.header.votes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let margin = |(scores, &label): (&[f64], &u16)| {
            let others =
                scores.iter().enumerate().filter(|&(class, _)| class != usize::from(label));
            (scores[usize::from(label)]
                - others.fold(f64::MIN, |best, (_, &score)| best.max(score)))
                / votes
        };
        let margins = scores.chunks(self.classes).zip(&self.labels).map(margin).collect();
        Ok(Some(Diagnostics {
            rounds: self.rounds,
            margins,
            ended,
            ..Diagnostics::new(problem, trees, weights)
        }))
    }
}
