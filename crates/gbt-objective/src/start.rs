//! The constant scores with the lowest loss.

use gbt_kernel::Buffer;

use crate::{GradPair, Loss, Targets, batches};

/// Gradients are `f32`, so a sum of this share of their sizes is as near zero as can be told.
const SETTLED: f64 = 1e-7;
const MAX_STEPS: usize = 200;
const MAX_HALVINGS: u32 = 30;

/// One output's gradients, Hessians and sizes of gradients, summed over the rows.
struct Slope {
    g: f64,
    h: f64,
    size: f64,
}

impl Slope {
    fn is_settled(&self) -> bool {
        self.g.is_finite() && self.g.abs() <= SETTLED * self.size
    }
}

/// For each output, the constant that makes the gradients sum to zero when it is added to each
/// row's offset. The search starts from `guess`, which would suit rows without offsets.
pub fn best_constants<L: Loss + ?Sized>(
    loss: &L,
    targets: &Targets<'_>,
    offsets: Option<&[f64]>,
    mut guess: Vec<f64>,
) -> Vec<f64> {
    let rows = targets.rows();
    let outputs = guess.len();
    for (guess, offsets) in
        guess.iter_mut().zip(offsets.iter().flat_map(|all| batches::planes(all, outputs)))
    {
        *guess -= targets.mean(|row| offsets[row]);
    }
    let mut pairs = Buffer::paged(rows * guess.len());
    let unweighted = targets.weighted(None);
    let mut slopes = |constants: &[f64]| -> Vec<Slope> {
        batches::derive(loss, targets, &batches::Scores::flat(constants, offsets), &mut pairs);
        let slope = |pairs: &[GradPair]| Slope {
            g: unweighted.sum(|row| pairs[row].g.into()),
            h: unweighted.sum(|row| pairs[row].h.into()),
            size: unweighted.sum(|row| pairs[row].g.abs().into()),
        };
        batches::planes(&pairs, outputs).map(slope).collect()
    };
    match guess[..] {
        [guess] => vec![root(guess, |constant| slopes(&[constant]).swap_remove(0))],
        _ => descend(guess, slopes, |constants| {
            let score = |at: usize| constants[at / rows] + offsets.map_or(0.0, |all| all[at]);
            loss.total(targets, &Buffer::from_fn(rows * constants.len(), score))
        }),
    }
}

/// Newton's steps while they work. `h` may be a stand-in, so otherwise it brackets and bisects.
fn root(guess: f64, mut slope: impl FnMut(f64) -> Slope) -> f64 {
    let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
    let (mut at, mut step, mut last_g) = (guess, 0.25f64, f64::INFINITY);
    for _ in 0..MAX_STEPS {
        let here = slope(at);
        if here.is_settled() {
            return at;
        }
        let is_above = if here.g.is_nan() { step > 0.0 } else { here.g > 0.0 };
        *if is_above { &mut high } else { &mut low } = at;
        let newton = at - here.g / here.h;
        let next = if here.g.abs() <= last_g / 2.0 && low < newton && newton < high {
            newton
        } else if (high - low).is_finite() {
            low.midpoint(high)
        } else {
            at + (4.0 * step).copysign(if is_above { -1.0 } else { 1.0 })
        };
        if next == low || next == high {
            return at;
        }
        (at, step, last_g) = (next, next - at, here.g.abs());
    }
    // A loss that falls for ever has no best constant.
    if (high - low).is_finite() { at } else { guess }
}

/// Newton's steps on outputs that may depend on each other, each halved for as long as that helps. If
/// the loss has no `total`, which NaN says, the size of the gradients stands in for it.
fn descend(
    mut best: Vec<f64>,
    mut slopes: impl FnMut(&[f64]) -> Vec<Slope>,
    total: impl Fn(&[f64]) -> f64,
) -> Vec<f64> {
    let has_total = !total(&best).is_nan();
    for _ in 0..MAX_STEPS / 4 {
        let here = slopes(&best);
        if here.iter().all(Slope::is_settled) {
            break;
        }
        let mut cost = |at: &[f64]| {
            if has_total { total(at) } else { slopes(at).iter().map(|slope| slope.g.abs()).sum() }
        };
        let (mut lowest, mut found) = (cost(&best), None);
        for halvings in 0..MAX_HALVINGS {
            let step = |(at, slope): (&f64, &Slope)| {
                at - slope.g / slope.h.max(1e-300) / f64::from(1 << halvings)
            };
            let next: Vec<f64> = best.iter().zip(&here).map(step).collect();
            match cost(&next) {
                cost if cost < lowest => (lowest, found) = (cost, Some(next)),
                _ if found.is_some() => break,
                _ => {}
            }
        }
        let Some(next) = found else { break };
        best = next;
    }
    best
}
