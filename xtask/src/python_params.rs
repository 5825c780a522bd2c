//! The parameters as Python signatures, types and docstrings.

use gbt_core::params::{Kind, SPECS, Spec};

use crate::{NOTICE, values};

fn annotation(spec: &Spec) -> String {
    match spec.kind {
        _ if spec.name == "objective" => "str | Objective".into(),
        _ if spec.name == "eval_metric" => "Metrics".into(),
        _ if spec.name == "random_state" => "int | np.random.RandomState".into(),
        Kind::Boolean => "bool".into(),
        Kind::Numbers => "float | Sequence[float]".into(),
        Kind::Map => "str | Sequence[int] | Mapping[Any, float]".into(),
        Kind::Groups => "str | Sequence[Sequence[str | int]]".into(),
        Kind::Integer => "int".into(),
        Kind::Float => "float".into(),
        Kind::Text => "str".into(),
        Kind::Choice(names) => format!("Literal{names:?}"),
        Kind::List => "str | Sequence[str | int]".into(),
    }
}

pub fn module() -> String {
    let each = |line: &dyn Fn(&Spec) -> String| SPECS.iter().map(line).collect::<String>();
    let names = each(&|spec| format!("    \"{}\",\n", spec.name));
    let keywords = each(&|spec| {
        let line = |name| format!("            \"{name}\": {} | None,\n", annotation(spec));
        [&spec.name].into_iter().chain(spec.aliases).map(line).collect()
    });
    let arguments =
        each(&|spec| format!("        {}: {} | None = None,\n", spec.name, annotation(spec)));
    let help = each(&|spec| {
        let indent = " ".repeat(12);
        let options =
            textwrap::Options::new(100).initial_indent(&indent).subsequent_indent(&indent);
        let text = format!("{} Default: {}.", spec.help(), spec.defaults());
        format!("        {} : {}\n{}\n", spec.name, values(spec), textwrap::fill(&text, options))
    });
    let assignments = each(&|spec| format!("        self.{0} = {0}\n", spec.name));
    format!(
        r#"# {NOTICE}

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from gbt._custom import Metrics, Objective

NAMES = (
{names})

if TYPE_CHECKING:
    Keywords = TypedDict(
        "Keywords",
        {{
{keywords}        }},
        total=False,
    )


class Parameters:
    def __init__(
        self,
        *,
{arguments}        **aliases: Any,
    ) -> None:
        """A parameter left as None gets its value from the preset. `fit` checks them all.

        Parameters
        ----------
{help}        """
{assignments}        self._aliases = aliases
"#
    )
}
