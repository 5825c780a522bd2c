//! Generated pictures, and Haar features of them.

use gbt_kernel::Key;

pub const SIDE: usize = 18;

/// A picture as its integral image, in which any rectangle's sum takes four reads.
pub struct Window([[f32; SIDE + 1]; SIDE + 1]);

/// Two eyes, a nose and a mouth: a centre, two radii and a brightness.
const FACE: [[f64; 5]; 4] = [
    [5.5, 5.5, 1.8, 1.2, -1.0],
    [11.5, 5.5, 1.8, 1.2, -1.0],
    [8.5, 9.0, 1.0, 2.2, 0.7],
    [8.5, 13.5, 3.2, 1.0, -0.8],
];

impl Window {
    /// Clutter and noise, under a face that is a little out of place or under more clutter.
    pub fn draw(key: Key, is_face: bool) -> Self {
        let between = |key: Key, low: f64, high: f64| low + (high - low) * key.unit();
        let blob = |at: usize| {
            let draw =
                |part, low, high| between(key.child(0).child(at as u64).child(part), low, high);
            match FACE.get(at).filter(|_| is_face) {
                Some(&[x, y, across, down, light]) => [
                    x + draw(0, -1.2, 1.2),
                    y + draw(1, -1.2, 1.2),
                    across,
                    down,
                    light * draw(2, 0.6, 1.3),
                ],
                None => [
                    draw(0, 0.0, 17.0),
                    draw(1, 0.0, 17.0),
                    draw(2, 1.0, 3.5),
                    draw(3, 1.0, 3.5),
                    draw(4, -0.9, 0.9),
                ],
            }
        };
        let blobs: [[f64; 5]; 8] = std::array::from_fn(blob);
        let mut sums = [[0.0; SIDE + 1]; SIDE + 1];
        for (row, column) in (0..SIDE).flat_map(|row| (0..SIDE).map(move |column| (row, column))) {
            let shade = |&[x, y, across, down, light]: &[f64; 5]| {
                light
                    / (1.0
                        + ((column as f64 - x) / across).powi(2)
                        + ((row as f64 - y) / down).powi(2))
            };
            let noise = between(key.child(1).child((row * SIDE + column) as u64), -0.3, 0.3);
            let pixel = (blobs.iter().map(shade).sum::<f64>() + noise) as f32;
            sums[row + 1][column + 1] =
                pixel + sums[row][column + 1] + sums[row + 1][column] - sums[row][column];
        }
        Self(sums)
    }

    fn sum(&self, x: usize, y: usize, width: usize, height: usize) -> f32 {
        self.0[y + height][x + width] - self.0[y][x + width] - self.0[y + height][x] + self.0[y][x]
    }
}

/// Equal rectangles in a row or a column, with alternating signs.
pub struct Haar {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    across: bool,
    signs: &'static [f32],
}

impl Haar {
    /// Edges and lines of a few sizes, at every `stride`th place.
    pub fn all(stride: usize) -> Vec<Self> {
        let mut all = Vec::new();
        for signs in [&[1.0, -1.0][..], &[1.0, -2.0, 1.0]] {
            for (width, height, across) in
                [(3, 3, true), (3, 6, true), (4, 3, false), (9, 3, false), (5, 2, false)]
            {
                let whole = if across {
                    (width * signs.len(), height)
                } else {
                    (width, height * signs.len())
                };
                for x in (0..=SIDE - whole.0).step_by(stride) {
                    all.extend((0..=SIDE - whole.1).step_by(stride).map(|y| Self {
                        x,
                        y,
                        width,
                        height,
                        across,
                        signs,
                    }));
                }
            }
        }
        all
    }

    pub fn of(&self, window: &Window) -> f32 {
        let Self { x, y, width, height, across, signs } = *self;
        let corner = |at: usize| if across { (x + at * width, y) } else { (x, y + at * height) };
        signs
            .iter()
            .zip((0..).map(corner))
            .map(|(sign, (x, y))| sign * window.sum(x, y, width, height))
            .sum()
    }
}
