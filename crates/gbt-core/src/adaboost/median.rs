/// One row's weighted median of the trees' values, as they are added.
#[derive(Clone, Default)]
pub(crate) struct RunningMedian {
    /// Each value with its vote, ascending.
    values: Vec<(f64, f64)>,
    /// The median's position, and the votes before it.
    at: usize,
    below: f64,
    total: f64,
}

impl RunningMedian {
    /// The lowest value at which the votes reach half of all, with this one among them.
    pub fn add(&mut self, value: f64, vote: f64) -> f64 {
        let place = self.values.partition_point(|other| other.0 <= value);
        if place <= self.at && !self.values.is_empty() {
            (self.at, self.below) = (self.at + 1, self.below + vote);
        }
        self.values.insert(place, (value, vote));
        self.total += vote;
        while self.at > 0 && self.below >= self.total / 2.0 {
            self.at -= 1;
            self.below -= self.values[self.at].1;
        }
        while self.at + 1 < self.values.len()
            && self.below + self.values[self.at].1 < self.total / 2.0
        {
            self.below += self.values[self.at].1;
            self.at += 1;
        }
        self.values[self.at].0
    }
}
