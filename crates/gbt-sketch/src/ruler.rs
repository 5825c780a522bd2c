/// Evenly spaced ranks. Pruning an exact summary keeps just the values whose weight reaches one, so
/// a pass over sorted data can pick them without building the summary.
#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    step: f64,
    per_step: f64,
}

impl Ruler {
    /// Marks that divide a weight of `total` into `parts`.
    pub fn new(total: f64, parts: usize) -> Self {
        let step = total / parts.max(1) as f64;
        Self { step, per_step: step.recip() }
    }

    /// The first mark above `rank`.
    #[inline]
    pub fn after(&self, rank: f64) -> f64 {
        let marks = (rank * self.per_step) as i64 as f64 + 1.0;
        // On a mark, the product can round down to just before it.
        if marks * self.step > rank { marks * self.step } else { (marks + 1.0) * self.step }
    }

    /// Whether a value of this weight covers two marks, and so leaves one of them spare.
    #[inline]
    pub fn is_heavy(&self, weight: f64) -> bool {
        weight >= 2.0 * self.step
    }
}
