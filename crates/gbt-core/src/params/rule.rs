//! The settings as the crates below read them.

use gbt_objective::losses::{Distribution, Options};
use gbt_split::{GainRule, Ties};
use gbt_table::SchemaOptions;

use super::{AftDistribution, Preset, Settings, TreeMethod};

/// XGBoost's least gain. The `auto` preset scales it to the gradients.
const GAIN_FLOOR: f64 = 1e-6;

impl Settings {
    pub(crate) fn gain_rule(&self) -> GainRule {
        let mut rule = GainRule::default();
        rule.lambda = self.reg_lambda;
        rule.alpha = self.reg_alpha;
        rule.max_delta_step =
            if self.max_delta_step > 0.0 { self.max_delta_step } else { f64::INFINITY };
        rule.min_child_weight = self.min_child_weight;
        rule.min_child_rows = self.min_child_samples;
        rule.gain_floor = GAIN_FLOOR;
        rule.max_cat_to_onehot = self.max_cat_to_onehot;
        rule.max_cat_threshold = self.max_cat_threshold;
        rule.category_lambda = self.cat_lambda;
        rule.ties = if self.preset == Preset::XGBoost { Ties::XGBoost } else { Ties::Balanced };
        rule
    }

    /// XGBoost's exact method grows past γ and then prunes, so a weak split above a strong one stays.
    pub(crate) fn prunes_afterwards(&self) -> bool {
        self.preset == Preset::XGBoost && self.tree_method == TreeMethod::Exact
    }

    pub(crate) fn schema_options(&self) -> SchemaOptions {
        SchemaOptions {
            categorical: self.categorical.clone(),
            missing: Some(self.missing),
            min_level_rows: self.min_category_samples,
        }
    }

    pub(crate) fn loss_options(&self, classes: usize, label_width: usize) -> Options {
        let mut options = Options::default();
        (options.classes, options.label_width) = (classes, label_width);
        options.as_xgboost = self.preset == Preset::XGBoost;
        options.quantiles.clone_from(&self.quantile_alpha);
        options.huber_slope = self.huber_slope;
        options.tweedie_power = self.tweedie_variance_power;
        options.max_delta_step = self.max_delta_step;
        options.aft_distribution = match self.aft_loss_distribution {
            AftDistribution::Normal => Distribution::Normal,
            AftDistribution::Logistic => Distribution::Logistic,
            AftDistribution::Extreme => Distribution::Extreme,
        };
        options.aft_scale = self.aft_loss_distribution_scale;
        options.exponential_gain = self.ndcg_exp_gain;
        options.top_ranks = self.lambdarank_num_pair_per_sample;
        options
    }
}
