//! AdaBoost's error bound, margins and votes, and the stages of a cascade, from the model alone.

use gbt_model::{Combine, Header, Stage};
use gbt_objective::Targets;
use gbt_objective::math::exp;

use crate::chart::thinned;
use crate::curves::rounds_axis;
use crate::page::{extent_of, grouped, percent};
use crate::ranked::Ranked;
use crate::subject::{Predicted, Sample};
use crate::{Axis, Cell, Chart, Error, Labels, Mark, Section, Sheet, Subject};

/// The votes of a classifier's first rounds, read back from their raw scores.
struct Ballot<'a> {
    predicted: &'a Predicted,
    classes: usize,
    /// The sum of those rounds' votes, each of which is 2α.
    votes: f64,
    is_discrete: bool,
}

impl Ballot<'_> {
    /// What the rounds have pushed a row's class by, less the mean over its classes.
    fn push(&self, row: usize, class: usize) -> f64 {
        let score = match self.classes {
            2 => self.predicted.margins[row] * (class as f64 - 0.5),
            _ => self.predicted.margins[row * self.classes + class],
        };
        let classes = self.classes as f64;
        if self.is_discrete {
            score * self.votes * (classes - 1.0).powi(2) / classes
        } else {
            score
        }
    }

    /// The factor that boosting would have put on a row's weight, before normalising. Its mean over
    /// the training rows is ∏Zₜ.
    fn weight(&self, row: usize, class: usize) -> f64 {
        let mean_push = self.votes * (1.0 / self.classes as f64 - 0.5);
        exp(-self.push(row, class) - mean_push)
    }

    /// The votes for a row's class less those for the best other, over all votes.
    fn margin(&self, row: usize, class: usize) -> f64 {
        let others = (0..self.classes).filter(|&other| other != class);
        let best = others.map(|other| self.push(row, other)).fold(f64::MIN, f64::max);
        (self.push(row, class) - best) / self.votes
    }

    /// The share of the rows whose margin is at most each value.
    fn margins(&self, targets: &Targets<'_>) -> Vec<[f64; 2]> {
        let ranked =
            Ranked::new(targets, |row| (-self.margin(row, targets.labels[row] as usize), 0.0));
        let (total, mut below) = (targets.total_weight(), 0.0);
        thinned(ranked.steps.iter().flat_map(|step| {
            below += step.weight;
            [[-step.score, (below - step.weight) / total], [-step.score, below / total]]
        }))
    }
}

pub(crate) fn section<'a>(
    subject: &Subject<'a>,
    labels: &Labels<'a>,
) -> Result<Option<Section>, Error> {
    let header = subject.model.header();
    let is_cascade = matches!(header.combine, Combine::Cascade(_));
    if header.votes.is_empty() && !is_cascade {
        return Ok(None);
    }
    let sample = subject.sample_for_rounds(labels)?;
    let rows = extent_of(sample.subject.rows(), subject.rows());
    Ok(Some(match (&header.combine, &header.classes) {
        (Combine::Cascade(stages), _) => {
            let text =
                format!("The share of each class that is left after each stage, for {rows}.");
            Section::new("Cascade", text).with_sheet(survivors(&sample, stages)?)
        }
        (_, Some(classes)) => {
            let text = format!(
                "For {rows}. The bound is their mean exponential loss, which the error never \
                 exceeds; on the training rows it is the product of the normalisers Z. A margin is \
                 the votes for the true class less those for the best other, over all votes: a \
                 row below 0 is wrong, and one far above is safe."
            );
            Section::new("AdaBoost", text)
                .with_charts(bound_and_margins(&sample, classes.count())?)
                .with_charts([votes(header, 0.5)])
        }
        (_, None) => {
            Section::new("AdaBoost", "A prediction is the trees' median, weighted by their votes.")
                .with_charts([votes(header, 1.0)])
        }
    }))
}

fn votes(header: &Header, factor: f64) -> Chart {
    let points =
        header.votes.iter().zip(1..).map(|(vote, round)| [f64::from(round), vote * factor]);
    Chart::new("Each round's vote", rounds_axis(), Axis::from("α").reaching([0.0])).with(
        Mark::Line,
        "",
        points,
    )
}

fn bound_and_margins(sample: &Sample<'_>, classes: usize) -> Result<[Chart; 2], Error> {
    let (header, targets) = (sample.subject.model.header(), sample.labels().targets);
    let (is_discrete, all) = (header.loss == "adaboost:samme", header.votes.len());
    let class = |row: usize| targets.labels[row] as usize;
    let across = Axis::from("margin").reaching([0.0]);
    let mut margins = Chart::new("Margins", across, Axis::share("share of rows at or below"));
    let (mut errors, mut bounds, mut due) = (Vec::new(), Vec::new(), vec![all, all / 3, all / 10]);
    due.retain(|&rounds| rounds > 0);
    sample.subject.for_each_stage(|rounds, predicted| {
        let votes = header.votes[..rounds].iter().sum();
        let ballot = Ballot { predicted: &predicted, classes, votes, is_discrete };
        let is_wrong = |row: usize| f64::from(predicted.view().likeliest(row) != class(row));
        errors.push([rounds as f64, targets.mean(is_wrong)]);
        bounds.push([rounds as f64, targets.mean(|row| ballot.weight(row, class(row)))]);
        if due.pop_if(|due| *due <= rounds).is_some() {
            let name = format!("after round {}", grouped(rounds));
            margins =
                std::mem::take(&mut margins).with(Mark::Line, &name, ballot.margins(&targets));
        }
    })?;
    let up = Axis::from("share of rows").reaching([0.0]);
    let mut chart = Chart::new("Error", rounds_axis(), up).with(Mark::Line, "error", errors);
    // Real AdaBoost has no bound for more than two classes.
    if is_discrete || classes == 2 {
        let title = "Error and its bound, cut off at 1".into();
        let bounds = bounds.into_iter().map(|[rounds, bound]| [rounds, bound.min(1.0)]);
        chart = Chart { title, ..chart.with(Mark::Line, "bound", bounds) };
    }
    Ok([chart, margins.with(Mark::Guide, "", [[0.0, 0.0], [0.0, 1.0]])])
}

fn survivors(sample: &Sample<'_>, stages: &[Stage]) -> Result<Sheet, Error> {
    let (model, targets) = (sample.subject.model, sample.labels().targets);
    let features = model.header().schema.bind(&sample.subject.table)?;
    // How many trees each row has passed.
    let passed = |row: usize| {
        let read = |column| features.get(row, column);
        let verdict =
            model.verdict(0..model.trees().len(), read, &mut Vec::new()).unwrap_or_default();
        if verdict.score > 0.0 { verdict.trees.end } else { verdict.trees.start }
    };
    let (passed, mut trees) = ((0..targets.rows()).map(passed).collect::<Vec<_>>(), 0);
    let rows = stages.iter().zip(1..).map(|(stage, number)| {
        trees += stage.trees;
        let left = [1.0, 0.0].map(|class| {
            let is_of = |row: usize| f64::from(targets.labels[row] == class);
            let share = targets.sum(|row| is_of(row) * f64::from(passed[row] >= trees))
                / targets.sum(is_of);
            Cell::Bar(percent(share), share)
        });
        (grouped(number), [Cell::Plain(grouped(stage.trees))].into_iter().chain(left).collect())
    });
    Ok(Sheet::new("", ["Stage", "Trees", "Positives", "Negatives"], rows))
}
