//! All that a crate of your own can do with losses: a pointwise one, one with two outputs, a metric,
//! the checker, and saving, loading and resuming.

use std::error::Error;

use gbt_core::math::exp;
use gbt_core::objective::Predictions;
use gbt_core::{
    Dataset, GradPair, Hessian, Link, Loss, Metric, Model, Params, PointwiseLoss, Table, Targets,
    Trainer, check_loss,
};

/// The negative binomial loss, for counts that vary more than Poisson's do.
struct NegativeBinomial {
    size: f64,
}

impl PointwiseLoss for NegativeBinomial {
    fn name(&self) -> &str {
        "negative-binomial"
    }

    fn value(&self, count: f64, score: f64) -> f64 {
        (count + self.size) * (exp(score) + self.size).ln() - count * score
    }

    #[inline(always)]
    fn gradient(&self, count: f64, score: f64) -> GradPair {
        let (total, share) = (count + self.size, exp(score) / (exp(score) + self.size));
        GradPair::new(total * share - count, total * share * (1.0 - share))
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn check_label(&self, count: f64) -> Result<(), String> {
        if count >= 0.0 { Ok(()) } else { Err("0 or more".into()) }
    }
}

/// A normal distribution for each row: its mean, and the log of its standard deviation.
struct Normal;

impl Loss for Normal {
    fn name(&self) -> &str {
        "normal"
    }

    fn outputs(&self) -> usize {
        2
    }

    fn link(&self) -> Link {
        Link::Identity
    }

    /// The second output's `h` is its expected Hessian, which gives steadier steps.
    fn hessian(&self) -> Hessian {
        Hessian::StandIn
    }

    fn total(&self, targets: &Targets<'_>, scores: &[f64]) -> f64 {
        let (means, logs) = scores.split_at(targets.rows());
        targets.sum(|row| {
            logs[row] + ((targets.labels[row] - means[row]) / exp(logs[row])).powi(2) / 2.0
        })
    }

    fn gradients(&self, targets: &Targets<'_>, scores: &[f64], out: &mut [GradPair]) {
        let rows = targets.rows();
        for (row, label) in targets.labels.iter().enumerate() {
            let (error, precision) = (scores[row] - label, exp(-2.0 * scores[rows + row]));
            out[row] = GradPair::new(error * precision, precision);
            out[rows + row] = GradPair::new(1.0 - error * error * precision, 2.0);
        }
    }
}

struct WithinTwo;

impl Metric for WithinTwo {
    fn name(&self) -> &str {
        "within-two"
    }

    fn higher_is_better(&self) -> bool {
        true
    }

    fn evaluate(&self, targets: &Targets<'_>, predictions: &Predictions<'_>) -> f64 {
        targets.mean(|row| f64::from((predictions.row(row)[0] - targets.labels[row]).abs() < 2.5))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // Calls an hour: 2 give or take 1 at night, and 20 give or take 2 by day.
    let hours: Vec<u32> = (0..2400).map(|row| row % 24).collect();
    let calls = |row: u32| {
        if (8..18).contains(&(row % 24)) { 18 + 4 * (row / 24 % 2) } else { 1 + 2 * (row / 24 % 2) }
    };
    let data = Dataset::new(Table::from_rows(&hours, 1)?, (0..2400).map(calls).collect::<Vec<_>>());
    let (probe, params) = (Table::from_rows(&[3, 12], 1)?, Params::new().n_estimators(100));
    let is_near = |found: &[f64], expected: &[f64]| {
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1)
    };

    check_loss(&NegativeBinomial { size: 3.0 }, &Targets::new(&[0.0, 7.0]), &[0.4, -1.0])?;
    check_loss(&Normal, &Targets::new(&[0.0, 7.0]), &[0.4, 5.0, -0.3, 1.0])?;

    let trainer = Trainer::new(&params.clone().early_stopping_rounds(50))
        .loss(NegativeBinomial { size: 3.0 });
    let training = trainer.metric(WithinTwo).train(&data)?;
    assert_eq!(training.scores().map(|(_, value)| value).collect::<Vec<_>>(), [1.0]);

    // The file has the link, so it predicts alone. To add rounds it needs the loss, and says so.
    let model = Model::from_bytes(&training.model.to_bytes())?;
    assert_eq!(model.predict(&probe)?, training.model.predict(&probe)?);
    let refusal = Trainer::new(&params).init_model(&model).train(&data).unwrap_err();
    assert!(refusal.to_string().contains("negative-binomial"));
    let resumed = Trainer::new(&params)
        .init_model(&model)
        .loss(NegativeBinomial { size: 3.0 })
        .train(&data)?;
    assert!(is_near(&resumed.model.predict(&probe)?, &[2.0, 20.0]));

    let both = Trainer::new(&params).loss(Normal).train(&data)?.model.predict(&probe)?;
    println!("by day, {:.1} calls give or take {:.1}", both[2], exp(both[3]));
    assert!(is_near(&both, &[2.0, 0.0, 20.0, 2f64.ln()]));
    Ok(())
}
