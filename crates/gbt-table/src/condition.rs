/// The test by which a split sends a present value to its left child.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// The number is at most this threshold.
    AtMost(f64),
    /// The category's code is one of these, which ascend.
    OneOf(Vec<u32>),
}

impl Condition {
    /// Whether a value that is not missing goes left.
    pub fn holds(&self, value: f64) -> bool {
        match self {
            Self::AtMost(threshold) => value <= *threshold,
            Self::OneOf(codes) => value >= 0.0 && codes.binary_search(&(value as u32)).is_ok(),
        }
    }
}
