//! Running sums of a plane, a vector at a time.

use fearless_simd::prelude::*;

/// A cell's running sum is that of the cell one vector back, plus the window of cells between them.
/// Windows double in length, so no step waits on more than one add of the last vector.
pub(super) struct Running<'a, S: Simd> {
    simd: S,
    /// The cells from the vector in `sums` on.
    rest: &'a [f64],
    /// The last vector's windows of two and of four cells.
    windows: [S::f64s; 2],
    /// Made a step before they are asked for, so that their use does not wait on them.
    sums: S::f64s,
}

impl<'a, S: Simd> Running<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, plane: &'a [f64]) -> Self {
        let zero = S::f64s::splat(simd, 0.0);
        let mut running = Self { simd, rest: plane, windows: [zero; 2], sums: zero };
        if let Some(cells) = plane.get(..S::f64s::LEN) {
            let cells = S::f64s::from_slice(simd, cells);
            // Shifting in a known zero compiles to `vexpandpd`, which on AMD waits for its last result.
            running.add(cells + cells.shift_elements_right::<1>(std::hint::black_box(0.0)));
        }
        running
    }

    /// Each cell of the next vector, plus all those before it.
    #[inline(always)]
    pub fn next(&mut self) -> S::f64s {
        let (sums, lanes) = (self.sums, S::f64s::LEN);
        if self.rest.len() >= 2 * lanes {
            // A load is cheaper than a shift.
            let earlier = S::f64s::from_slice(self.simd, &self.rest[lanes - 1..2 * lanes - 1]);
            self.rest = &self.rest[lanes..];
            self.add(earlier + S::f64s::from_slice(self.simd, &self.rest[..lanes]));
        }
        sums
    }

    /// `window` has each cell plus the one before.
    #[inline(always)]
    fn add(&mut self, mut window: S::f64s) {
        macro_rules! double {
            ($($step:literal $kept:literal),*) => {{$(
                window += std::mem::replace(&mut self.windows[$step], window).slide::<$kept>(window);
            )*}};
        }
        match S::f64s::LEN {
            2 => {}
            4 => double!(0 2),
            8 => double!(0 6, 1 4),
            _ => unreachable!("a cell's alignment allows no wider vectors"),
        }
        self.sums += window;
    }
}
