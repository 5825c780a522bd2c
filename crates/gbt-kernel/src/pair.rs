use bytemuck::{Pod, Zeroable};

/// The first and second derivative of a loss at one row.
///
/// They are kept as `f32`, as XGBoost keeps them: a row's derivative needs no more digits, and
/// sums of them are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GradPair {
    /// The gradient.
    pub g: f32,
    /// The Hessian.
    pub h: f32,
}

impl GradPair {
    /// Rounds both derivatives to `f32`.
    #[inline(always)]
    pub fn new(g: f64, h: f64) -> Self {
        Self { g: g as f32, h: h as f32 }
    }
}
