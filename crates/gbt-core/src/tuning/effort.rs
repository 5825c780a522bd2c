//! How much work the search and the model may take. It follows from the data, never from a clock.

/// Work is in units of about a nanosecond. These are for a table of up to 1,000 rows and 100 columns,
/// which then fits within a second, and they grow with any other.
const SEARCH_WORK: f64 = 6e8;
const MODEL_WORK: f64 = 2.5e8;
const FEWEST_ROUNDS: f64 = 150.0;

pub(super) struct Effort {
    outputs: f64,
    /// That of one more leaf in each of a round's trees. The rows' own share matters only in tables
    /// so long that nothing is cut.
    leaf_work: f64,
    scale: f64,
}

impl Effort {
    pub fn new(rows: usize, columns: usize, bins: usize, outputs: usize) -> Self {
        let [rows, columns, bins, outputs] = [rows, columns, bins, outputs].map(|it| it as f64);
        let leaf_work = outputs * (4000.0 + 100.0 * columns + 2.5 * bins);
        Self { outputs, leaf_work, scale: (rows / 1000.0).max(1.0) * (columns / 100.0).max(1.0) }
    }

    /// The leaves that all the trials together may grow for each output.
    pub fn search_leaves(&self) -> f64 {
        SEARCH_WORK * self.scale / self.leaf_work
    }

    /// The most rounds of a model with trees of this size.
    pub fn rounds(&self, leaves: usize) -> f64 {
        let affordable = MODEL_WORK * self.scale / (self.leaf_work * leaves as f64);
        self.practical_rounds(leaves).min(affordable.max(FEWEST_ROUNDS))
    }

    /// The same for any table, which bounds the model's size and the time to predict.
    pub fn practical_rounds(&self, leaves: usize) -> f64 {
        let for_outputs = (2.0 / self.outputs).sqrt().min(1.0);
        let for_leaves = (64.0 / leaves as f64).sqrt().min(1.0);
        (1000.0 * for_outputs * for_leaves).max(FEWEST_ROUNDS)
    }
}
