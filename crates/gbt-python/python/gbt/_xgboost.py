"""Keywords that XGBoost's estimators take, and that are not parameters of gbt."""

from typing import Any

# Each with the values that ask for what gbt does anyway, and what to do in place of the others.
_KEYWORDS: dict[str, tuple[tuple[Any, ...], str]] = {
    "enable_categorical": ((True, False), "text and categorical columns are always categories"),
    "use_label_encoder": ((True, False), "labels of any type are always taken"),
    "validate_parameters": ((True,), "parameters are always checked"),
    "verbosity": ((0, 1), "pass verbose= to fit"),
    "multi_strategy": (("one_output_per_tree",), "each output has trees of its own"),
    "base_score": ((), "it fits the starting score; to shift the raw scores, pass offset= to fit"),
    "callbacks": ((), "pass callbacks=[f] to fit, where f(round, scores) returns True to stop"),
    "feature_types": ((), "list the columns of numbers that are categories in categorical="),
    "feature_weights": ((), "columns are sampled with equal chances"),
}

# The estimators read these themselves.
FOR_ESTIMATORS = ("importance_type", "num_class")
NAMES = (*_KEYWORDS, *FOR_ESTIMATORS)


def without_keywords(params: dict[str, Any]) -> dict[str, Any]:
    """`params` without those, unless one asks for something that gbt would not do."""
    for name, (usual, instead) in _KEYWORDS.items():
        value = params.get(name)
        if value is not None and not (isinstance(value, int | str) and value in usual):
            raise ValueError(f"gbt has no `{name}={value!r}`: {instead}")
    unset = {"tree_method": None} if params.get("tree_method") == "auto" else {}
    return {name: value for name, value in params.items() if name not in _KEYWORDS} | unset
