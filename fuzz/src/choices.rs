//! A fuzzer's bytes, read as decisions.

use gbt_kernel::Key;

/// Numbers at the edges of what gbt handles.
pub const EXTREMES: [f64; 16] = [
    f64::NAN,
    0.0,
    -0.0,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    5e-324,
    1e-40,
    1e-9,
    1e6,
    1e30,
    1e39,
    1.0 + f64::EPSILON,
    1.7e9 + 0.5,
    -1e9,
];

/// Once the bytes run out, each decision is the first on offer.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub fn below(&mut self, end: usize) -> usize {
        let bytes = (end - 1).checked_ilog2().map_or(0, |bits| bits / 8 + 1);
        (0..bytes).fold(0, |number, _| number << 8 | usize::from(self.byte())) % end
    }

    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())].clone()
    }

    /// A column of many rows from a few bytes, which say how it is spread and spoil some cells.
    pub fn numbers(&mut self, rows: usize) -> Vec<f64> {
        let key = Key::new(self.byte().into());
        let levels = self.pick(&[2, 3, 1, 6, 20, 1000]);
        let (unit, shift) = self.pick(&[
            (1.0, 0.0),
            (1.0, 1.0),
            (0.3, -1.0),
            (1e-9, 0.0),
            (0.5, 1.7e9),
            (1e30, 0.0),
        ]);
        let (zeros, missing) =
            self.pick(&[(0.0, 0.0), (0.0, 0.0), (0.9, 0.0), (0.98, 0.0), (0.0, 0.3), (0.5, 0.9)]);
        let cell = |key: Key| match (key.child(0).unit(), key.child(1).unit()) {
            (draw, _) if draw < zeros => 0.0,
            (_, draw) if draw < missing => f64::NAN,
            _ => key.below(levels) as f64 * unit + shift,
        };
        let mut cells: Vec<_> = (0..rows as u64).map(|row| cell(key.child(row))).collect();
        for _ in 0..self.pick(&[0, 0, 0, 1, 3]).min(rows) {
            cells[self.below(rows)] = self.pick(&EXTREMES);
        }
        cells
    }
}
