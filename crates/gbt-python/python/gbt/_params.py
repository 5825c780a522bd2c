# Made by `cargo xtask codegen` from crates/gbt-core/src/params/mod.rs.

from collections.abc import Sequence
from typing import Any, Literal

from gbt import _native

NAMES = (
    "preset",
    "objective",
    "n_estimators",
    "learning_rate",
    "max_depth",
    "max_leaves",
    "grow_policy",
    "min_child_weight",
    "min_child_samples",
    "gamma",
    "reg_lambda",
    "reg_alpha",
    "max_delta_step",
    "subsample",
    "colsample_bytree",
    "colsample_bylevel",
    "colsample_bynode",
    "tree_method",
    "max_bin",
    "sketch_eps",
    "categorical",
    "max_cat_to_onehot",
    "max_cat_threshold",
    "cat_lambda",
    "min_category_samples",
    "missing",
    "eval_metric",
    "early_stopping_rounds",
    "random_state",
    "n_jobs",
)


class Parameters:
    def __init__(
        self,
        *,
        preset: Literal["auto", "xgboost"] | None = None,
        objective: str | None = None,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        grow_policy: Literal["depthwise", "lossguide"] | None = None,
        min_child_weight: float | None = None,
        min_child_samples: int | None = None,
        gamma: float | None = None,
        reg_lambda: float | None = None,
        reg_alpha: float | None = None,
        max_delta_step: float | None = None,
        subsample: float | None = None,
        colsample_bytree: float | None = None,
        colsample_bylevel: float | None = None,
        colsample_bynode: float | None = None,
        tree_method: Literal["hist", "exact", "approx", "approx_local"] | None = None,
        max_bin: int | None = None,
        sketch_eps: float | None = None,
        categorical: str | Sequence[str | int] | None = None,
        max_cat_to_onehot: int | None = None,
        max_cat_threshold: int | None = None,
        cat_lambda: float | None = None,
        min_category_samples: int | None = None,
        missing: float | None = None,
        eval_metric: str | Sequence[str | int] | None = None,
        early_stopping_rounds: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
        **aliases: Any,
    ) -> None:
        """A parameter left as None gets its value from the preset.

        Parameters
        ----------
        preset : auto or xgboost
            Where unset parameters get their values: gbt's own choices, or XGBoost's defaults.
            Default: auto.
        objective : name
            The loss: reg:squarederror, reg:logistic, binary:logistic, binary:hinge, multi:softprob
            or multi:softmax. With auto it follows from the target. Default: auto.
        n_estimators : whole number, at least 0 and at most 100000000
            The number of boosting rounds. Default: 300, or 15 / learning_rate if that is set; with
            the xgboost preset, 100.
        learning_rate : number, above 0 and at most 100
            The factor on each tree's values. Default: 15 / n_estimators, from 0.01 to 0.3; with the
            xgboost preset, 0.3.
        max_depth : whole number
            The most splits from a root to a leaf, or 0 for no limit. Default: 0, or 6 if depthwise
            is asked for; with the xgboost preset, 6.
        max_leaves : whole number
            The most leaves of a tree, or 0 for no limit. Default: 8 to 63 by the rows, or 0 if the
            depth is set; with the xgboost preset, 0.
        grow_policy : depthwise or lossguide
            Which node is split next: the shallowest, or the one with the highest gain. Default:
            lossguide; with the xgboost preset, depthwise.
        min_child_weight : number, at least 0
            The least sum of Hessians in a leaf. Default: 0.001; with the xgboost preset, 1.
        min_child_samples : whole number
            The fewest rows in a leaf. Default: 1 to 20 by the rows, or 1 if a few labels are
            extreme; with the xgboost preset, 1.
        gamma : number, at least 0
            The least gain of a split. It is XGBoost's gamma, which is twice the paper's. Default:
            0.
        reg_lambda : number, at least 0
            The L2 penalty on leaf values. Default: 0.03; with the xgboost preset, 1.
        reg_alpha : number, at least 0
            The L1 penalty on leaf values. Default: 0.
        max_delta_step : number, at least 0
            The limit on a leaf's value before shrinkage, or 0 for none. Default: 10 for classes,
            else 0; with the xgboost preset, 0.
        subsample : number, above 0 and at most 1
            The chance that a row takes part in a tree. Default: 1.
        colsample_bytree : number, above 0 and at most 1
            The share of the columns that a tree may use. Default: 1.
        colsample_bylevel : number, above 0 and at most 1
            The share of its tree's columns that a level may use. Default: 1.
        colsample_bynode : number, above 0 and at most 1
            The share of its level's columns that a node may use. Default: 0.5 but at least 4
            columns, or 1 if another share is set; with the xgboost preset, 1.
        tree_method : hist or exact or approx or approx_local
            Which thresholds are tried: fixed bins, all, or Hessian-weighted quantiles that are
            proposed for each tree or for each node. Default: hist.
        max_bin : whole number, at least 2 and at most 65000
            The most bins of a numeric column, one of them for missing values if it has any. For
            approx and approx_local, the number of quantiles. Default: 256.
        sketch_eps : number, at least 0 and at most 0.5
            For approx and approx_local, the share of the Hessians between two candidates, in place
            of 1 / max_bin. 0 is unset. Default: 0.
        categorical : list
            Columns of numbers to treat as categories: names or, for data without names, positions.
            Text columns are categorical anyway. Default: none.
        max_cat_to_onehot : whole number, at least 1
            A categorical column with fewer levels than this is split one level against the rest.
            Default: 4.
        max_cat_threshold : whole number, at least 2
            Otherwise fewer levels than this are set against the rest. Default: 8; with the xgboost
            preset, 64.
        cat_lambda : number, at least 0
            What is added to reg_lambda to order those levels and score those splits. Default: 30.0;
            with the xgboost preset, 0.
        min_category_samples : whole number
            A level with fewer training rows than this counts as missing. Default: 1 to 10 by the
            rows; with the xgboost preset, 1.
        missing : number
            A number that means missing, as NaN and null do. With 0, so does an absent sparse entry.
            Default: NaN.
        eval_metric : list
            What to report for validation sets: rmse, mae, logloss, mlogloss, error, merror or auc.
            By default, the metric of the loss. Default: none.
        early_stopping_rounds : whole number
            Stop when the last metric of the last validation set has not improved for this many
            rounds, and keep the best round. 0 is off. Default: 0.
        random_state : whole number
            The seed of row and column sampling. Default: 0.
        n_jobs : whole number, at least -1 and at most 4096
            The number of threads, or 0 or -1 for all that the process may use. It never changes the
            model. Default: 0.
        """
        self.preset = preset
        self.objective = objective
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.grow_policy = grow_policy
        self.min_child_weight = min_child_weight
        self.min_child_samples = min_child_samples
        self.gamma = gamma
        self.reg_lambda = reg_lambda
        self.reg_alpha = reg_alpha
        self.max_delta_step = max_delta_step
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.colsample_bylevel = colsample_bylevel
        self.colsample_bynode = colsample_bynode
        self.tree_method = tree_method
        self.max_bin = max_bin
        self.sketch_eps = sketch_eps
        self.categorical = categorical
        self.max_cat_to_onehot = max_cat_to_onehot
        self.max_cat_threshold = max_cat_threshold
        self.cat_lambda = cat_lambda
        self.min_category_samples = min_category_samples
        self.missing = missing
        self.eval_metric = eval_metric
        self.early_stopping_rounds = early_stopping_rounds
        self.random_state = random_state
        self.n_jobs = n_jobs
        _native.check_names(list(aliases))
        self._aliases = aliases
