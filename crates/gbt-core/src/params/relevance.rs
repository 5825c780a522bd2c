//! Which parameters a run reads. Setting any other is an error, and the model records none.

use std::collections::BTreeMap;

use super::{Booster, Device, Params, SamplingMethod, Settings, TreeMethod, refusal};
use crate::{Error, Value};

impl Settings {
    /// Why this run would ignore a parameter, if it would.
    fn ignores(&self, name: &str) -> Option<String> {
        let unless = |is_used: bool, reason: &str| (!is_used).then(|| reason.to_owned());
        let unless_loss = |loss: &str, metric: &str| {
            let is_used = self.objective.starts_with(loss)
                || self.eval_metric.iter().any(|name| name.to_lowercase().starts_with(metric));
            unless(is_used, &format!("needs the objective {loss}, but that is {}", self.objective))
        };
        let (is_adaboost, is_cascade) =
            (self.booster.reweighs_rows(), self.booster == Booster::Cascade);
        let has_classes = !self.objective.starts_with("reg:");
        match name {
            "objective"
            | "reg_lambda"
            | "reg_alpha"
            | "max_delta_step"
            | "cat_lambda"
            | "max_cat_to_onehot"
            | "max_cat_threshold"
            | "monotone_constraints"
            | "num_parallel_tree"
            | "sampling_method"
            | "split_noise"
            | "checkpoint"
                if is_adaboost =>
            {
                Some("means nothing to AdaBoost".into())
            }
            "class_weight" | "scale_pos_weight" | "early_stopping_rounds" if is_cascade => {
                Some("means nothing to a cascade, whose rates govern it".into())
            }
            "algorithm" | "criterion" => unless(
                is_adaboost && has_classes,
                "needs the booster adaboost or cascade, and classes",
            ),
            "loss" => unless(
                is_adaboost && !has_classes,
                "is for regression with the booster adaboost; gradient boosting has `objective`",
            ),
            "stage_detection_rate" | "stage_false_positive_rate" | "false_positive_rate" => {
                unless(is_cascade, "needs the booster cascade")
            }
            "sketch_eps" => unless(
                matches!(self.tree_method, TreeMethod::Approx | TreeMethod::ApproxLocal),
                "needs the tree_method approx or approx_local",
            ),
            "split_noise" => unless(
                matches!(self.tree_method, TreeMethod::Hist | TreeMethod::Approx),
                "needs the tree_method hist or approx",
            ),
            "max_bin" if self.tree_method == TreeMethod::Exact => {
                Some("means nothing to the tree_method exact, which has no bins".into())
            }
            "max_bin" => unless(
                self.sketch_eps == 0.0,
                "and `sketch_eps` both set the number of candidates; give only one",
            ),
            "sampling_method" => unless(
                self.subsample < 1.0 || self.sampling_method == SamplingMethod::Uniform,
                "needs a `subsample` below 1",
            ),
            "rate_drop" | "skip_drop" | "one_drop" | "normalize_type" => {
                unless(self.booster == Booster::Dart, "needs the booster dart")
            }
            "quantile_alpha" => unless_loss("reg:quantileerror", "quantile"),
            "huber_slope" => unless_loss("reg:pseudohubererror", "mphe"),
            "tweedie_variance_power" => unless_loss("reg:tweedie", "tweedie"),
            "aft_loss_distribution" | "aft_loss_distribution_scale" => {
                unless_loss("survival:aft", "aft")
            }
            "ndcg_exp_gain" => unless_loss("rank:", "ndcg"),
            "lambdarank_num_pair_per_sample" => {
                unless(self.objective.starts_with("rank:"), "needs a ranking objective")
            }
            _ => None,
        }
    }

    /// Refuses a parameter that the user set but that would be ignored, and values that do not fit
    /// each other.
    pub(crate) fn check(&self, user: &Params) -> Result<(), Error> {
        let is_unset = |name: &&str| *name == "sketch_eps" && self.sketch_eps == 0.0;
        for name in user.given().filter(|name| !is_unset(name)) {
            if let Some(reason) = self.ignores(name) {
                return Err(Error::Parameter(format!("`{name}` {reason}")));
            }
        }
        if self.objective == "reg:quantileerror"
            && user.quantile_alpha.is_none()
            && user.reg_alpha.is_some_and(|alpha| 0.0 < alpha && alpha < 1.0)
        {
            return Err(Error::Parameter(
                "`alpha` is the L1 penalty, not the quantile: set `quantile_alpha`".into(),
            ));
        }
        if self.device == Device::Gpu
            && (self.tree_method != TreeMethod::Hist || self.booster == Booster::Cascade)
        {
            return Err(Error::Parameter(
                "the `device` gpu needs the `tree_method` hist, and no cascade".into(),
            ));
        }
        if self.quantile_alpha.is_empty() || !self.quantile_alpha.is_sorted_by(|a, b| a < b) {
            let levels = format!("{:?}", self.quantile_alpha);
            return Err(refusal(
                "quantile_alpha",
                &levels,
                "one or more numbers in ascending order",
            ));
        }
        Ok(())
    }

    /// What the model keeps: the values that give the same trees again, without validation sets.
    pub(crate) fn recorded(&self) -> BTreeMap<String, Value> {
        let without_metrics = Self { eval_metric: Vec::new(), ..self.clone() };
        let is_kept = |name: &str| match name {
            "n_jobs" | "device" | "memory_limit" | "cache_dir" | "checkpoint" => false,
            "eval_metric" | "early_stopping_rounds" => false,
            "missing" => !self.missing.is_nan(),
            _ => without_metrics.ignores(name).is_none(),
        };
        let kept = self.values().into_iter().filter(|(name, _)| is_kept(name));
        kept.map(|(name, value)| (name.into(), value)).collect()
    }
}

impl Params {
    /// The parameters that a model recorded.
    pub(crate) fn recorded_in(params: &BTreeMap<String, Value>) -> Result<Self, Error> {
        let mut read = Self::new();
        // A checkpoint keeps its own state there, and an imported model its best round.
        let params = params
            .iter()
            .filter(|(name, _)| !["checkpoint", "xgboost_best_iteration"].contains(&name.as_str()));
        read.set_all(params.map(|(name, value)| (name.as_str(), value.clone())))?;
        Ok(read)
    }
}
