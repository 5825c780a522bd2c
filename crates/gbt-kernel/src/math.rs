//! `exp` and `ln` that give the same bits everywhere.
//!
//! The standard library's versions come from the platform and differ between machines. These use
//! only operations that IEEE 754 defines exactly, as `+`, `*`, `/`, [`f64::sqrt`] and
//! [`f64::mul_add`] are. They have no branches, so a loop that calls them vectorises.

/// ln 2 in two parts, the first short enough that a multiple of it is exact.
const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xffff_ffff);
const LN_2_LOW: f64 = (std::f64::consts::LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// Adding this leaves a number's nearest integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The nearest integer to `x`, for `|x|` up to 2⁵¹. Unlike a cast, it vectorises on every level.
#[inline(always)]
pub fn to_integer(x: f64) -> i64 {
    (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}

/// The inverse of [`to_integer`], over the same range.
#[inline(always)]
pub fn from_integer(n: i64) -> f64 {
    f64::from_bits(ROUNDER.to_bits().wrapping_add(n as u64)) - ROUNDER
}

/// 2ⁿ, for `n` in `-1022..=1023`.
#[inline(always)]
pub fn power_of_two(n: impl Into<i64>) -> f64 {
    f64::from_bits((n.into().wrapping_add(1023) as u64) << 52)
}

/// Σ cᵢ xⁱ, as two interleaved Horner chains to halve the latency.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    let square = x * x;
    let (mut even, mut odd) = (coefficients[N - 2], coefficients[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = even * square + coefficients[2 * pair];
        odd = odd * square + coefficients[2 * pair + 1];
    }
    even + odd * x
}

/// eˣ, to a relative error of 4e-16.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// 1/2!, 1/3!, …
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut i) = ([0.5; 12], 1);
        while i < terms.len() {
            terms[i] = terms[i - 1] / (i + 2) as f64;
            i += 1;
        }
        terms
    };
    let x = x.clamp(-746.0, 710.0);
    let n = to_integer(x * std::f64::consts::LOG2_E);
    let rest = x - from_integer(n) * LN_2_HIGH - from_integer(n) * LN_2_LOW;
    let near_one = 1.0 + (rest + rest * rest * polynomial(rest, &TAYLOR));
    // Two factors, because 2ⁿ alone can be out of range when the product is not.
    // The shift is of a positive number, since AVX2 has no other for 64 bits.
    let half = (n.wrapping_add(2048) as u64 >> 1) as i64 - 1024;
    near_one * power_of_two(half) * power_of_two(n.wrapping_sub(half))
}

/// e^−|x|, to a relative error of 3e-7, and never below e⁻⁶⁴. It is enough for the chances in a
/// gradient, and twice as many fit a vector as with [`exp`].
#[inline(always)]
pub fn decay(x: f32) -> f32 {
    const ROUNDER: f32 = (3u32 << 22) as f32;
    const HIGH: f32 = f32::from_bits(std::f32::consts::LN_2.to_bits() & !0xfff);
    const LOW: f32 = (std::f64::consts::LN_2 - HIGH as f64) as f32;
    let size = if x.abs() > 64.0 { 64.0 } else { x.abs() };
    let rounded = ROUNDER - size * std::f32::consts::LOG2_E;
    let n = ROUNDER - rounded;
    let rest = n * HIGH - size + n * LOW;
    let square = rest * rest;
    let even = 1.0 / 2.0 + square * (1.0 / 24.0 + square * (1.0 / 720.0));
    let odd = 1.0 / 6.0 + square * (1.0 / 120.0);
    let near_one = 1.0 + (rest + square * (even + rest * odd));
    near_one * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// The natural logarithm, to a relative error of 6e-16.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    /// 2/3, 2/5, …: the series of 2·atanh past its first term.
    const ATANH: [f64; 10] = {
        let (mut terms, mut i) = ([0.0; 10], 0);
        while i < terms.len() {
            terms[i] = 2.0 / (2 * i + 3) as f64;
            i += 1;
        }
        terms
    };
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = if subnormal { x * power_of_two(64) } else { x }.to_bits() as i64;
    let n = bits.wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let near_one = f64::from_bits(bits.wrapping_sub(n << 52) as u64);
    let n = from_integer(n) - if subnormal { 64.0 } else { 0.0 };
    let s = (near_one - 1.0) / (near_one + 1.0);
    let small = s * s * s * polynomial(s * s, &ATANH) + n * LN_2_LOW;
    let finite = n * LN_2_HIGH + (2.0 * s + small);
    let positive = if x < f64::INFINITY { finite } else { x };
    let otherwise = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > 0.0 { positive } else { otherwise }
}

/// The logistic function, 1 / (1 + e⁻ˣ).
#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + exp(-x))
}

/// ln(1 + eˣ).
#[inline(always)]
pub fn softplus(x: f64) -> f64 {
    let small = exp(-x.abs());
    let rounded = 1.0 + small;
    // The last term gives back what that rounding lost.
    x.max(0.0) + (ln(rounded) + (small - (rounded - 1.0)) / rounded)
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;
    use crate::{Key, simd};

    fn arguments() -> impl Iterator<Item = f64> {
        (0..50_000).map(|i| (Key::new(i).unit() - 0.5) * [1e-3, 2.0, 40.0, 1400.0][i as usize % 4])
    }

    #[test]
    fn match_the_standard_library() {
        for x in arguments() {
            assert!((exp(x) / x.exp() - 1.0).abs() < 4e-16, "exp({x})");
            let single = x.clamp(-64.0, 64.0) as f32;
            let truth = f64::from(-single.abs()).exp();
            assert!((f64::from(decay(single)) / truth - 1.0).abs() < 3e-7, "decay({x})");
            assert!((ln(x.exp()) / x.exp().ln() - 1.0).abs() < 6e-16, "ln(exp({x}))");
        }
    }

    #[test]
    fn handle_the_ends_of_their_domains() {
        let infinity = f64::INFINITY;
        assert_eq!([-infinity, -800.0, 0.0, 800.0].map(exp), [0.0, 0.0, 1.0, infinity]);
        assert_eq!([0.0, 1.0, infinity].map(ln), [-infinity, 0.0, infinity]);
        assert!((ln(5e-324) - 5e-324f64.ln()).abs() < 1e-12);
        assert!(decay(f32::NAN).is_nan() && decay(f32::INFINITY) == decay(64.0));
        assert!(exp(f64::NAN).is_nan() && ln(f64::NAN).is_nan() && ln(-1.0).is_nan());
    }

    #[test]
    fn every_level_gives_the_same_bits() {
        let one_by_one: Vec<f64> = arguments().map(|x| ln(exp(black_box(x)))).collect();
        for level in simd::levels() {
            let mut values: Vec<f64> = arguments().collect();
            fearless_simd::dispatch!(level, _ => for x in &mut values { *x = ln(exp(*x)) });
            assert_eq!(values, one_by_one);
        }
    }
}
