use super::Distribution;

/// The settings of the built-in losses and metrics, each of which reads its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The number of classes.
    pub classes: usize,
    /// The number of labels a row.
    pub label_width: usize,
    /// Whether to take XGBoost's derivatives where gbt has steadier ones.
    pub as_xgboost: bool,
    /// The quantiles to predict, ascending.
    pub quantiles: Vec<f64>,
    /// The residual at which [`PseudoHuber`](super::PseudoHuber) turns from square to linear.
    pub huber_slope: f64,
    /// The power of [`Tweedie`](super::Tweedie).
    pub tweedie_power: f64,
    /// The limit on a leaf's value, or 0 for none.
    pub max_delta_step: f64,
    /// The distribution of [`Aft`](super::Aft)'s noise.
    pub aft_distribution: Distribution,
    /// Its scale.
    pub aft_scale: f64,
    /// Whether NDCG's gain is 2ʸ − 1, and not y.
    pub exponential_gain: bool,
    /// The ranks that [`LambdaMart`](super::LambdaMart) attends to.
    pub top_ranks: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            classes: 2,
            label_width: 1,
            as_xgboost: false,
            quantiles: vec![0.5],
            huber_slope: 1.0,
            tweedie_power: 1.5,
            max_delta_step: 0.0,
            aft_distribution: Distribution::Normal,
            aft_scale: 1.0,
            exponential_gain: true,
            top_ranks: 32,
        }
    }
}
