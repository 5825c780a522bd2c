//! LightGBM's text.

mod block;
mod columns;
mod objective;
mod pandas;
mod read;
mod read_tree;
mod write;

pub use read::model as read;
pub use write::model as write;

/// The bits of a split's `decision_type`.
mod decision {
    pub const CATEGORICAL: u8 = 1;
    pub const DEFAULT_LEFT: u8 = 2;
    /// With neither of these, NaN counts as 0.
    pub const ZERO_IS_MISSING: u8 = 4;
    pub const NAN_IS_MISSING: u8 = 8;
}
