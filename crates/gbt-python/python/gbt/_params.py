# Made by `cargo xtask codegen` from crates/gbt-core/src/params/mod.rs.

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from gbt._custom import Metrics, Objective

NAMES = (
    "preset",
    "objective",
    "booster",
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
    "sampling_method",
    "num_parallel_tree",
    "colsample_bytree",
    "colsample_bylevel",
    "colsample_bynode",
    "split_noise",
    "monotone_constraints",
    "interaction_constraints",
    "tree_method",
    "max_bin",
    "sketch_eps",
    "categorical",
    "max_cat_to_onehot",
    "max_cat_threshold",
    "cat_lambda",
    "min_category_samples",
    "missing",
    "scale_pos_weight",
    "class_weight",
    "quantile_alpha",
    "huber_slope",
    "tweedie_variance_power",
    "aft_loss_distribution",
    "aft_loss_distribution_scale",
    "lambdarank_num_pair_per_sample",
    "ndcg_exp_gain",
    "rate_drop",
    "skip_drop",
    "one_drop",
    "normalize_type",
    "algorithm",
    "criterion",
    "loss",
    "stage_detection_rate",
    "stage_false_positive_rate",
    "false_positive_rate",
    "eval_metric",
    "early_stopping_rounds",
    "validation_fraction",
    "random_state",
    "n_jobs",
    "device",
    "memory_limit",
    "cache_dir",
    "checkpoint",
)

if TYPE_CHECKING:
    Keywords = TypedDict(
        "Keywords",
        {
            "preset": Literal["auto", "xgboost"] | None,
            "objective": str | Objective | None,
            "booster": Literal["gbtree", "dart", "adaboost", "cascade"] | None,
            "n_estimators": int | None,
            "num_boost_round": int | None,
            "learning_rate": float | None,
            "eta": float | None,
            "max_depth": int | None,
            "max_leaves": int | None,
            "num_leaves": int | None,
            "grow_policy": Literal["depthwise", "lossguide"] | None,
            "min_child_weight": float | None,
            "min_child_samples": int | None,
            "min_data_in_leaf": int | None,
            "gamma": float | None,
            "min_split_loss": float | None,
            "reg_lambda": float | None,
            "lambda": float | None,
            "reg_alpha": float | None,
            "alpha": float | None,
            "max_delta_step": float | None,
            "subsample": float | None,
            "sampling_method": Literal["uniform", "gradient_based"] | None,
            "num_parallel_tree": int | None,
            "colsample_bytree": float | None,
            "colsample_bylevel": float | None,
            "colsample_bynode": float | None,
            "split_noise": float | None,
            "monotone_constraints": str | Sequence[int] | Mapping[Any, float] | None,
            "interaction_constraints": str | Sequence[Sequence[str | int]] | None,
            "tree_method": Literal["hist", "exact", "approx", "approx_local"] | None,
            "max_bin": int | None,
            "sketch_eps": float | None,
            "categorical": str | Sequence[str | int] | None,
            "max_cat_to_onehot": int | None,
            "max_cat_threshold": int | None,
            "cat_lambda": float | None,
            "min_category_samples": int | None,
            "missing": float | None,
            "scale_pos_weight": float | None,
            "class_weight": str | Sequence[int] | Mapping[Any, float] | None,
            "quantile_alpha": float | Sequence[float] | None,
            "huber_slope": float | None,
            "tweedie_variance_power": float | None,
            "aft_loss_distribution": Literal["normal", "logistic", "extreme"] | None,
            "aft_loss_distribution_scale": float | None,
            "lambdarank_num_pair_per_sample": int | None,
            "ndcg_exp_gain": bool | None,
            "rate_drop": float | None,
            "skip_drop": float | None,
            "one_drop": bool | None,
            "normalize_type": Literal["tree", "forest"] | None,
            "algorithm": Literal["samme", "real"] | None,
            "criterion": Literal["gini", "error"] | None,
            "loss": Literal["linear", "square", "exponential"] | None,
            "stage_detection_rate": float | None,
            "stage_false_positive_rate": float | None,
            "false_positive_rate": float | None,
            "eval_metric": Metrics | None,
            "early_stopping_rounds": int | None,
            "validation_fraction": float | None,
            "random_state": int | np.random.RandomState | None,
            "seed": int | np.random.RandomState | None,
            "n_jobs": int | None,
            "nthread": int | None,
            "device": Literal["cpu", "gpu"] | None,
            "memory_limit": str | None,
            "cache_dir": str | Sequence[str | int] | None,
            "checkpoint": str | None,
        },
        total=False,
    )


class Parameters:
    def __init__(
        self,
        *,
        preset: Literal["auto", "xgboost"] | None = None,
        objective: str | Objective | None = None,
        booster: Literal["gbtree", "dart", "adaboost", "cascade"] | None = None,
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
        sampling_method: Literal["uniform", "gradient_based"] | None = None,
        num_parallel_tree: int | None = None,
        colsample_bytree: float | None = None,
        colsample_bylevel: float | None = None,
        colsample_bynode: float | None = None,
        split_noise: float | None = None,
        monotone_constraints: str | Sequence[int] | Mapping[Any, float] | None = None,
        interaction_constraints: str | Sequence[Sequence[str | int]] | None = None,
        tree_method: Literal["hist", "exact", "approx", "approx_local"] | None = None,
        max_bin: int | None = None,
        sketch_eps: float | None = None,
        categorical: str | Sequence[str | int] | None = None,
        max_cat_to_onehot: int | None = None,
        max_cat_threshold: int | None = None,
        cat_lambda: float | None = None,
        min_category_samples: int | None = None,
        missing: float | None = None,
        scale_pos_weight: float | None = None,
        class_weight: str | Sequence[int] | Mapping[Any, float] | None = None,
        quantile_alpha: float | Sequence[float] | None = None,
        huber_slope: float | None = None,
        tweedie_variance_power: float | None = None,
        aft_loss_distribution: Literal["normal", "logistic", "extreme"] | None = None,
        aft_loss_distribution_scale: float | None = None,
        lambdarank_num_pair_per_sample: int | None = None,
        ndcg_exp_gain: bool | None = None,
        rate_drop: float | None = None,
        skip_drop: float | None = None,
        one_drop: bool | None = None,
        normalize_type: Literal["tree", "forest"] | None = None,
        algorithm: Literal["samme", "real"] | None = None,
        criterion: Literal["gini", "error"] | None = None,
        loss: Literal["linear", "square", "exponential"] | None = None,
        stage_detection_rate: float | None = None,
        stage_false_positive_rate: float | None = None,
        false_positive_rate: float | None = None,
        eval_metric: Metrics | None = None,
        early_stopping_rounds: int | None = None,
        validation_fraction: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        device: Literal["cpu", "gpu"] | None = None,
        memory_limit: str | None = None,
        cache_dir: str | Sequence[str | int] | None = None,
        checkpoint: str | None = None,
        **aliases: Any,
    ) -> None:
        """A parameter left as None gets its value from the preset. `fit` checks them all.

        Parameters
        ----------
        preset : auto or xgboost
            Where unset parameters get their values: gbt's own choices, or XGBoost's defaults.
            Default: auto.
        objective : name
            The loss, such as reg:squarederror, reg:quantileerror, count:poisson, binary:logistic,
            multi:softprob, rank:ndcg or survival:cox. With auto it follows from the target.
            Default: auto.
        booster : gbtree or dart or adaboost or cascade
            Gradient boosting; DART, which drops some earlier trees in each round; AdaBoost; or a
            cascade of AdaBoost stages. The last two have defaults of their own: exact stumps at a
            rate of 1. Default: gbtree.
        n_estimators : whole number, at least 0 and at most 100000000
            The number of boosting rounds. From an initial model, the number to add. Default:
            searched; without a search 300 (700 past a million rows), or about 15 / learning_rate if
            that is set; with the xgboost preset, 100.
        learning_rate : number, above 0 and at most 100
            The factor on each tree's values. Default: searched; without a search 15 / n_estimators
            (12 to 45 for quantiles, four times as much past a million rows), from 0.01 to 0.3, or 1
            for a single forest; with the xgboost preset, 0.3.
        max_depth : whole number
            The most splits from a root to a leaf, or 0 for no limit. Default: 0, or 6 if depthwise
            is asked for; with the xgboost preset, 6.
        max_leaves : whole number
            The most leaves of a tree, or 0 for no limit. Default: searched from 4 to 160; without a
            search 8 to 63 by the rows (160 past a million), 4096 in a single forest, or 0 if the
            depth is set; with the xgboost preset, 0.
        grow_policy : depthwise or lossguide
            Which node is split next: the shallowest, or the one with the highest gain. Default:
            lossguide; with the xgboost preset, depthwise.
        min_child_weight : number, at least 0
            The least sum of Hessians in a leaf. Default: 0.001 of a typical row's; with the xgboost
            preset, 1.
        min_child_samples : whole number
            The fewest rows in a leaf. Default: 1, or for quantiles 1 to 20 by the rows; with the
            xgboost preset, 1.
        gamma : number, at least 0
            The least gain of a split. It is XGBoost's gamma, which is twice the paper's. Default:
            0.
        reg_lambda : number, at least 0
            The L2 penalty on leaf values. Default: 0.2 for classes, else two typical rows' Hessians
            (0.03 of one for quantiles, in a single forest, or with extreme outliers); the search
            may quadruple it; with the xgboost preset, 1.
        reg_alpha : number, at least 0
            The L1 penalty on leaf values. Default: 0.
        max_delta_step : number, at least 0
            The limit on a leaf's value before shrinkage, or 0 for none. For count:poisson the
            xgboost preset has 0.7. Default: 10 for classes, 1 for a log link, else 0; with the
            xgboost preset, 0.
        subsample : number, above 0 and at most 1
            The chance that a row takes part in a tree. Default: 1, or 0.632 in a forest; with the
            xgboost preset, 1.
        sampling_method : uniform or gradient_based
            Whether rows have equal chances, or higher ones the larger their gradients, with weights
            that keep the sums unbiased. Default: uniform.
        num_parallel_tree : whole number, at least 1 and at most 1000000
            The number of trees that each round averages, as a random forest does. Default: 1.
        colsample_bytree : number, above 0 and at most 1
            The share of the columns that a tree may use. Default: 1.
        colsample_bylevel : number, above 0 and at most 1
            The share of its tree's columns that a level may use. Default: 1.
        colsample_bynode : number, above 0 and at most 1
            The share of its level's columns that a node may use. Default: 0.5 but at least 4
            columns, or 1 if another share is set; the search may halve it or make it 1; with the
            xgboost preset, 1.
        split_noise : number, at least 0 and at most 2
            Above 0, splits are chosen at random, with chances that follow their gains to the power
            of 1 / split_noise. The thresholds then vary from tree to tree, which smooths the model.
            Default: 0.3 with hist, which the search may halve, or 0 if n_estimators is set and the
            rate is above 0.05, or with extreme outliers; with the xgboost preset, 0.
        monotone_constraints : name=number list
            For each column, 1 if predictions must not fall as it rises, -1 if they must not rise,
            or 0: as name=sign for some columns, or as a sign for every column in turn. Default:
            none.
        interaction_constraints : list of lists
            Groups of columns that may meet on a path from a root to a leaf. A column in no group
            meets no other. Default: none.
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
            What is added to reg_lambda to order those levels and score those splits. Default: 30
            typical rows' Hessians; with the xgboost preset, 0.
        min_category_samples : whole number
            A level with fewer training rows than this counts as missing. Default: 1 to 10 by the
            rows; with the xgboost preset, 1.
        missing : number
            A number that means missing, as NaN and null do. With 0, so does an absent sparse entry.
            Default: NaN.
        scale_pos_weight : number, above 0
            The factor on the training weight of the second of two classes. Default: 1.
        class_weight : name=number list
            Factors on the training weights of classes, as class=factor, or balanced to give all
            classes the same total. Default: none.
        quantile_alpha : one or more numbers, above 0 and below 1
            The quantiles that reg:quantileerror predicts, ascending. Default: 0.5.
        huber_slope : number, above 0
            The residual at which reg:pseudohubererror turns from square to linear. Default: half
            the labels' median distance from their median; with the xgboost preset, 1.
        tweedie_variance_power : number, above 1 and below 2
            The power of the mean that the variance follows in reg:tweedie. Default: 1.5.
        aft_loss_distribution : normal or logistic or extreme
            The distribution of the noise on the log time in survival:aft. Default: normal.
        aft_loss_distribution_scale : number, above 0
            The scale of that noise. Default: 1.
        lambdarank_num_pair_per_sample : whole number, at least 1
            A ranking loss compares each of this many top rows of a query with all the others.
            Default: 32.
        ndcg_exp_gain : true or false
            Whether the gain of a label y in NDCG is 2^y - 1, and not y. Default: true.
        rate_drop : number, at least 0 and at most 1
            The chance that DART drops an earlier tree. Default: 0.1; with the xgboost preset, 0.
        skip_drop : number, at least 0 and at most 1
            The chance that a round of DART drops none. Default: 0.5; with the xgboost preset, 0.
        one_drop : true or false
            Whether any other round drops at least one. Default: false.
        normalize_type : tree or forest
            Whether DART's new trees weigh as much as one dropped tree, or as all of them. Default:
            tree.
        algorithm : samme or real
            Whether each of AdaBoost's trees votes for one class, or each leaf with its classes'
            shares. Default: samme.
        criterion : gini or error
            What AdaBoost's splits of classes lower: Gini impurity, or the weighted error. Default:
            gini.
        loss : linear or square or exponential
            In AdaBoost for regression, a row's loss from its error as a share of the largest.
            Default: linear.
        stage_detection_rate : number, above 0 and at most 1
            The least share of the held-out positives that each stage of a cascade lets through.
            Default: 0.995.
        stage_false_positive_rate : number, at least 0 and below 1
            A stage grows until it lets through at most this share of the held-out negatives.
            Default: 0.5.
        false_positive_rate : number, at least 0 and below 1
            A cascade adds stages until all together let through at most this share of them.
            Default: 0.01.
        eval_metric : list
            What to report for validation sets, such as rmse, mae, logloss, error, auc, aucpr or
            ndcg@10. By default, the metric of the loss. Default: none.
        early_stopping_rounds : whole number
            Stop when the last metric of the last validation set has not improved for this many
            rounds, and keep the best round. 0 is off. Default: 0.
        validation_fraction : number, at least 0 and below 1
            The share of the rows to hold out as a validation set: stratified by class, and by group
            or time if those are given. Early stopping without a validation set holds out 0.1, and a
            cascade 0.3. Default: 0.
        random_state : whole number
            The seed of sampling, and of splits for validation. Default: 0.
        n_jobs : whole number, at least -1 and at most 4096
            The number of threads, or 0 or -1 for all that the process may use. It never changes the
            model. Default: 0.
        device : cpu or gpu
            The hardware that sums the histograms. It never changes the model. Default: cpu.
        memory_limit : name
            The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit
            goes to disk. With auto, most of what the machine or the container has free. Default:
            auto.
        cache_dir : list
            The folders for what does not fit in memory, best on separate disks. By default, TMPDIR
            or the system's folder for large temporary files. Default: none.
        checkpoint : name
            A file in which a run keeps its progress. The same run, started again, goes on from
            there, and removes the file when it ends. Default: none.
        """
        self.preset = preset
        self.objective = objective
        self.booster = booster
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
        self.sampling_method = sampling_method
        self.num_parallel_tree = num_parallel_tree
        self.colsample_bytree = colsample_bytree
        self.colsample_bylevel = colsample_bylevel
        self.colsample_bynode = colsample_bynode
        self.split_noise = split_noise
        self.monotone_constraints = monotone_constraints
        self.interaction_constraints = interaction_constraints
        self.tree_method = tree_method
        self.max_bin = max_bin
        self.sketch_eps = sketch_eps
        self.categorical = categorical
        self.max_cat_to_onehot = max_cat_to_onehot
        self.max_cat_threshold = max_cat_threshold
        self.cat_lambda = cat_lambda
        self.min_category_samples = min_category_samples
        self.missing = missing
        self.scale_pos_weight = scale_pos_weight
        self.class_weight = class_weight
        self.quantile_alpha = quantile_alpha
        self.huber_slope = huber_slope
        self.tweedie_variance_power = tweedie_variance_power
        self.aft_loss_distribution = aft_loss_distribution
        self.aft_loss_distribution_scale = aft_loss_distribution_scale
        self.lambdarank_num_pair_per_sample = lambdarank_num_pair_per_sample
        self.ndcg_exp_gain = ndcg_exp_gain
        self.rate_drop = rate_drop
        self.skip_drop = skip_drop
        self.one_drop = one_drop
        self.normalize_type = normalize_type
        self.algorithm = algorithm
        self.criterion = criterion
        self.loss = loss
        self.stage_detection_rate = stage_detection_rate
        self.stage_false_positive_rate = stage_false_positive_rate
        self.false_positive_rate = false_positive_rate
        self.eval_metric = eval_metric
        self.early_stopping_rounds = early_stopping_rounds
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.memory_limit = memory_limit
        self.cache_dir = cache_dir
        self.checkpoint = checkpoint
        self._aliases = aliases
