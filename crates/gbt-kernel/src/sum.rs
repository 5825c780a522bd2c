use crate::math::power_of_two;

/// Each limb covers this many binary exponents.
const LIMB_BITS: usize = 32;
/// Enough for every exponent of an `f64`, and for the carries out of the highest.
const LIMBS: usize = 2048 / LIMB_BITS + 4;

/// A sum of up to 2⁴² `f64` terms without rounding, so that their order cannot matter.
///
/// ```
/// let sum: gbt_kernel::ExactSum = [1e100, 1.0, -1e100].into_iter().collect();
/// assert_eq!(sum.value(), 1.0);
/// ```
#[derive(Clone, Debug)]
pub struct ExactSum {
    /// Limb `i` counts units of 2^(32i − 1075).
    limbs: [i128; LIMBS],
    not_finite: f64,
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { limbs: [0; LIMBS], not_finite: 0.0 }
    }
}

impl ExactSum {
    /// Adds one term.
    #[inline]
    pub fn add(&mut self, term: f64) {
        if !term.is_finite() {
            self.not_finite += term;
            return;
        }
        let bits = term.to_bits();
        let exponent = (bits >> 52) as usize & 0x7ff;
        let magnitude = (bits & ((1 << 52) - 1) | u64::from(exponent > 0) << 52) as i64;
        let signed = if term.is_sign_negative() { -magnitude } else { magnitude };
        let exponent = exponent.max(1);
        self.limbs[exponent / LIMB_BITS] += i128::from(signed) << (exponent % LIMB_BITS);
    }

    /// The sum of both sums' terms.
    pub fn merge(mut self, other: Self) -> Self {
        self.limbs.iter_mut().zip(other.limbs).for_each(|(ours, theirs)| *ours += theirs);
        self.not_finite += other.not_finite;
        self
    }

    /// Words whose wrapping sums, over up to 2³¹ sums, [`from_words`](Self::from_words) reads.
    pub(crate) fn to_words(&self) -> Vec<i64> {
        let pieces = |limb: i128| {
            [0, 32, 64]
                .map(|shift| i64::from((limb >> shift) as u32))
                .into_iter()
                .chain([(limb >> 96) as i64])
        };
        let odd = [self.not_finite > 0.0, self.not_finite < 0.0, self.not_finite.is_nan()];
        odd.map(i64::from).into_iter().chain(self.limbs.into_iter().flat_map(pieces)).collect()
    }

    pub(crate) fn from_words(words: &[i64]) -> Self {
        let odd = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN].into_iter().zip(words);
        let limb = |at: usize| {
            (0..4).fold(0i128, |limb, piece| {
                limb.wrapping_add(i128::from(words[3 + 4 * at + piece]) << (32 * piece))
            })
        };
        Self {
            limbs: std::array::from_fn(limb),
            not_finite: odd.filter(|(_, count)| **count > 0).fold(0.0, |sum, (odd, _)| sum + odd),
        }
    }

    /// The sum, to within a unit in its last place.
    pub fn value(&self) -> f64 {
        // Carrying leaves digits of at most half a limb, so the lower ones cannot cancel the higher.
        let (mut carry, mut total) = (0, self.not_finite);
        for (index, limb) in self.limbs.iter().enumerate() {
            let digit = (limb + carry) as i32;
            carry = (limb + carry - i128::from(digit)) >> LIMB_BITS;
            let exponent = (index * LIMB_BITS) as i32 - 1075;
            total += f64::from(digit)
                * power_of_two(exponent / 2)
                * power_of_two(exponent - exponent / 2);
        }
        total
    }
}

impl FromIterator<f64> for ExactSum {
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Key;

    #[test]
    fn equals_integer_arithmetic_in_any_order() {
        let integers: Vec<i64> =
            (0..1000).map(|i| Key::new(i).bits() as i64 >> 11 >> (i % 50) << (i % 10)).collect();
        let truth = integers.iter().map(|&term| i128::from(term)).sum::<i128>() as f64 / 1024.0;
        let terms: Vec<f64> = integers.iter().map(|&term| term as f64 / 1024.0).collect();
        let forward: ExactSum = terms.iter().copied().collect();
        let (head, tail) = terms.split_at(300);
        let merged =
            ExactSum::from_iter(tail.iter().rev().copied()).merge(head.iter().copied().collect());
        assert_eq!(forward.value(), merged.value());
        assert!((forward.value() / truth - 1.0).abs() <= f64::EPSILON);
    }

    #[test]
    fn a_single_term_comes_back() {
        for term in [0.0, -0.1, 5e-324, -3e-310, 1e300, f64::INFINITY] {
            assert_eq!(ExactSum::from_iter([term]).value(), term);
        }
    }
}
