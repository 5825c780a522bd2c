use crate::{GradPair, Hessian, Loss, Targets};

/// A derivative that disagrees with finite differences of its loss.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "row {row}, output {output}: at the score {score} the {what} is {found}, but should be {expected}"
)]
#[non_exhaustive]
pub struct Mismatch {
    /// The row, from 0.
    pub row: usize,
    /// The output, from 0.
    pub output: usize,
    /// Its score.
    pub score: f64,
    /// `"gradient"` or `"Hessian"`.
    pub what: &'static str,
    /// What the loss gave.
    pub found: f64,
    /// What finite differences gave or, for a stand-in, "0 or more".
    pub expected: String,
}

/// Compares a loss's derivatives at `scores` with finite differences of its value. A Hessian that is
/// declared a stand-in need only be finite and not negative.
///
/// `scores` has one for each row and output, laid out as [`Loss`] says. Use a few dozen rows, and
/// keep them off the loss's corners.
///
/// ```
/// use gbt_objective::{Targets, check_loss, losses::Logistic};
///
/// check_loss(&Logistic, &Targets::new(&[0.0, 1.0, 0.3]), &[-2.0, 0.5, 1.0])?;
/// # Ok::<(), gbt_objective::Mismatch>(())
/// ```
///
/// # Errors
///
/// Fails on the first derivative that is off by more than a ten-thousandth.
pub fn check_loss(loss: &dyn Loss, targets: &Targets<'_>, scores: &[f64]) -> Result<(), Mismatch> {
    let mut pairs = vec![GradPair::default(); scores.len()];
    loss.gradients(targets, scores, &mut pairs);
    let (rows, centre) = (targets.rows(), loss.surrogate(targets, scores, scores));
    let size = scores.iter().map(|score| score.abs()).sum::<f64>() / scores.len() as f64;
    for (at, (pair, &score)) in pairs.iter().zip(scores).enumerate() {
        let (row, output, weight) = (at % rows, at / rows, targets.weight(at % rows));
        let value = |shift: f64| {
            let mut moved = scores.to_vec();
            moved[at] += shift;
            loss.surrogate(targets, scores, &moved)
        };
        // The right step depends on the loss's scale, so agreement at any of several will do.
        let estimates = [1e-2, 1e-3, 1e-4, 1e-5].map(|share| {
            let step = share * if size > 0.0 { size.max(score.abs()) } else { 1.0 };
            let (up, down, noise) = (value(step), value(-step), 8.0 * f64::EPSILON * centre.abs());
            [
                ((up - down) / (2.0 * step * weight), noise / (step * weight)),
                (
                    (up + down - 2.0 * centre) / (step * step * weight),
                    noise / (step * step * weight),
                ),
            ]
        });
        for (order, what, found) in [(0, "gradient", pair.g.into()), (1, "Hessian", pair.h.into())]
        {
            let agrees = |&(estimate, noise): &(f64, f64)| {
                let allowed = 1e-4 * estimate.abs() + noise.min(1e-6);
                f64::abs(found - estimate) <= allowed
            };
            let expected = if order == 1 && loss.hessian() == Hessian::StandIn {
                (!(0.0..f64::INFINITY).contains(&found)).then(|| "0 or more".into())
            } else {
                let any = estimates.iter().map(|both| &both[order]).any(agrees);
                (!any).then(|| (estimates[1][order].0 as f32).to_string())
            };
            if let Some(expected) = expected {
                return Err(Mismatch { row, output, score, what, found, expected });
            }
        }
    }
    Ok(())
}
