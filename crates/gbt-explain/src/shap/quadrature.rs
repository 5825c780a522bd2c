//! Gauss-Legendre quadrature on [0, 1], from operations that give the same bits everywhere.

/// A place to evaluate an integrand, and its weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub at: f64,
    pub weight: f64,
}

/// The points that integrate a product of fewer than `columns` lines, each within [0, 1].
///
/// Half as many points as lines are exact. The Chebyshev coefficients of such a product fall as
/// `exp(-k² / lines)`, so for a long one a few times the square root leaves only rounding.
pub(super) fn points_for(columns: usize) -> usize {
    columns.div_ceil(2).min((3.2 * (columns as f64).sqrt()) as usize + 1).max(1)
}

/// The rule with `count` points, which is exact up to degree `2 * count - 1`.
pub(super) fn rule(count: usize) -> Vec<Point> {
    let point = |root: usize| {
        let mut x = cosine(std::f64::consts::PI * (root as f64 + 0.75) / (count as f64 + 0.5));
        for _ in 0..6 {
            let (value, slope) = legendre(count, x);
            x -= value / slope;
        }
        let slope = legendre(count, x).1;
        Point { at: 0.5 * (1.0 - x), weight: 1.0 / ((1.0 - x) * (1.0 + x) * slope * slope) }
    };
    (0..count).map(point).collect()
}

/// The Legendre polynomial of this degree, and its derivative.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let next = |(before, last): (f64, f64), n: usize| {
        (last, ((2 * n + 1) as f64 * x * last - n as f64 * before) / (n + 1) as f64)
    };
    let (before, value) = (1..degree).fold((1.0, x), next);
    (value, degree as f64 * (before - x * value) / ((1.0 - x) * (1.0 + x)))
}

/// By its series, for an angle up to π: the standard library's differs between platforms.
fn cosine(angle: f64) -> f64 {
    (1..=14).rev().fold(1.0, |rest, n| 1.0 - rest * angle * angle / f64::from((2 * n - 1) * 2 * n))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integrates_the_steepest_products_of_any_length() {
        for columns in (1..60).chain([200, 1001, 5000]) {
            let rule = rule(points_for(columns));
            let integral: f64 =
                rule.iter().map(|point| point.weight * point.at.powi(columns as i32 - 1)).sum();
            assert!((integral - 1.0 / columns as f64).abs() < 1e-15, "{columns} columns");
        }
    }
}
