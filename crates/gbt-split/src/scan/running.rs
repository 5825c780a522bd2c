//! Running sums of a plane, a vector at a time.

use fearless_simd::prelude::*;

/// A cell's running sum is that of the cell one vector back, plus the window of cells between them.
/// Windows double in length, so no step waits on more than one add of the last vector.
pub(super) struct Running<'a, S, V> {
    simd: S,
    /// The cells from the vector in `sums` on.
    rest: &'a [f64],
    /// The last vector's windows of two and of four cells.
    windows: [V; 2],
    /// Made a step before they are asked for, so that their use does not wait on them.
    sums: V,
}

impl<'a, S: Simd, V: SimdFloat<S, Element = f64>> Running<'a, S, V> {
    #[inline(always)]
    pub fn new(simd: S, plane: &'a [f64]) -> Self {
        let zero = V::splat(simd, 0.0);
        let mut running = Self { simd, rest: plane, windows: [zero; 2], sums: zero };
        if let Some(cells) = plane.get(..V::LEN) {
            let cells = V::from_slice(simd, cells);
            // Shifting in a known zero compiles to `vexpandpd`, which on AMD waits for its last result.
            running.add(cells + cells.shift_elements_right::<1>(std::hint::black_box(0.0)));
        }
        running
    }

    /// Each cell of the next vector, plus all those before it.
    #[inline(always)]
    pub fn next(&mut self) -> V {
        let (sums, lanes) = (self.sums, V::LEN);
        if self.rest.len() >= 2 * lanes {
            // A load is cheaper than a shift.
            let earlier = V::from_slice(self.simd, &self.rest[lanes - 1..2 * lanes - 1]);
            self.rest = &self.rest[lanes..];
            self.add(earlier + V::from_slice(self.simd, &self.rest[..lanes]));
        }
        sums
    }

    /// `window` has each cell plus the one before.
    #[inline(always)]
    fn add(&mut self, mut window: V) {
        macro_rules! double {
            ($($step:literal $kept:literal),*) => {{$(
                window += std::mem::replace(&mut self.windows[$step], window).slide::<$kept>(window);
            )*}};
        }
        match V::LEN {
            2 => {}
            4 => double!(0 2),
            8 => double!(0 6, 1 4),
            _ => unreachable!("a cell's alignment allows no wider vectors"),
        }
        self.sums += window;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Fallback, f64x2, f64x4, f64x8};

    use super::*;

    fn sums<V: SimdFloat<Fallback, Element = f64>>(plane: &[f64]) -> Vec<f64> {
        let mut running = Running::<_, V>::new(Fallback::new(), plane);
        plane.chunks(V::LEN).flat_map(|_| running.next().as_slice().to_vec()).collect()
    }

    /// Whatever this machine's own width is.
    #[test]
    fn every_width_gives_the_plain_sums() {
        let plane: Vec<f64> = (0..40).map(|at| f64::from(at * at % 17 - 8)).collect();
        let plain: Vec<f64> = (1..=40).map(|len| plane[..len].iter().sum()).collect();
        for sums in [sums::<f64x2<_>>, sums::<f64x4<_>>, sums::<f64x8<_>>] {
            assert_eq!(sums(&plane), plain);
        }
    }
}
