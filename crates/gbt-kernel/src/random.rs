/// A source of random bits that is a pure function of a seed and a path, such as
/// (seed, round, row). No draw depends on which draws came before it, or on which thread.
///
/// ```
/// let round = gbt_kernel::Key::new(42).child(7);
/// assert_eq!(round.child(3).unit(), round.child(3).unit());
/// assert_ne!(round.child(3).unit(), round.child(4).unit());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// The key at the root of all paths from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(0).child(seed)
    }

    /// The key one step down the path. This is SplitMix64's output at position `index`.
    #[inline(always)]
    pub fn child(self, index: u64) -> Self {
        let mut z = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ (z >> 31))
    }

    /// Uniform bits.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// A uniform number in `[0, 1)`.
    #[inline(always)]
    pub fn unit(self) -> f64 {
        f64::from_bits(1f64.to_bits() | self.0 >> 12) - 1.0
    }

    /// A uniform integer in `0..bound`.
    #[inline(always)]
    pub fn below(self, bound: usize) -> usize {
        ((u128::from(self.0) * bound as u128) >> 64) as usize
    }
}
