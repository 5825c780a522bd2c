//! The files that are made from the parameters' declaration and from the C API.

use gbt_core::params::{Kind, SPECS, Spec};
use xshell::Shell;

use crate::{Result, c_api};

const NOTICE: &str = "Made by `cargo xtask codegen` from crates/gbt-core/src/params/mod.rs.";

fn files(shell: &Shell) -> Result<[(&'static str, String); 3]> {
    Ok([
        ("docs/parameters.md", reference()),
        ("crates/gbt-python/python/gbt/_params.py", signature()),
        (c_api::HEADER, c_api::header(shell)?),
    ])
}

pub fn write(shell: &Shell) -> Result {
    Ok(files(shell)?.into_iter().try_for_each(|(path, text)| shell.write_file(path, text))?)
}

pub fn check(shell: &Shell) -> Result {
    let is_stale =
        |(path, text): &(&str, String)| shell.read_file(path).ok().as_ref() != Some(text);
    match files(shell)?.into_iter().find(is_stale) {
        Some((path, _)) => Err(format!("{path} is stale: run `cargo xtask codegen`").into()),
        None => Ok(()),
    }
}

fn values(spec: &Spec) -> String {
    let kind = match spec.kind {
        Kind::Integer => "whole number".into(),
        Kind::Float => "number".into(),
        Kind::Text => "name".into(),
        Kind::Choice(names) => names.join(" or "),
        Kind::List => "list".into(),
        Kind::Boolean => "true or false".into(),
        Kind::Numbers => "one or more numbers".into(),
        Kind::Map => "name=number list".into(),
        Kind::Groups => "list of lists".into(),
    };
    spec.range.map_or(kind.clone(), |range| format!("{kind}, {range}"))
}

fn reference() -> String {
    let row = |spec: &Spec| {
        let aliases: String = spec.aliases.iter().map(|alias| format!(", `{alias}`")).collect();
        format!(
            "| `{}`{aliases} | {} | {} | {} |\n",
            spec.name,
            values(spec),
            spec.defaults(),
            spec.help()
        )
    };
    format!(
        "<!-- {NOTICE} -->\n\n# Parameters\n\n\
         Each parameter is a flag (`--max-depth 6`), a key of `--config FILE.toml` (`max_depth = 6`), a\n\
         Python keyword (`max_depth=6`) and a method of `Params` in Rust (`.max_depth(6)`). The names and\n\
         meanings are XGBoost's where it has them. A value that you set always wins over the preset's.\n\n\
         | Name and aliases | Values | Default | Meaning |\n|---|---|---|---|\n{}",
        SPECS.iter().map(row).collect::<String>()
    )
}

fn signature() -> String {
    let each = |line: &dyn Fn(&Spec) -> String| SPECS.iter().map(line).collect::<String>();
    let names = each(&|spec| format!("    \"{}\",\n", spec.name));
    let arguments = each(&|spec| {
        let kind = match spec.kind {
            _ if spec.name == "objective" => "str | Objective".into(),
            _ if spec.name == "eval_metric" => "Metrics".into(),
            Kind::Boolean => "bool".into(),
            Kind::Numbers => "float | Sequence[float]".into(),
            Kind::Map => "str | Sequence[int] | Mapping[Any, float]".into(),
            Kind::Groups => "str | Sequence[Sequence[str | int]]".into(),
            Kind::Integer => "int".into(),
            Kind::Float => "float".into(),
            Kind::Text => "str".into(),
            Kind::Choice(names) => format!("Literal{names:?}"),
            Kind::List => "str | Sequence[str | int]".into(),
        };
        format!("        {}: {kind} | None = None,\n", spec.name)
    });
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

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from gbt import _native
from gbt._custom import Metrics, Objective

NAMES = (
{names})


class Parameters:
    def __init__(
        self,
        *,
{arguments}        **aliases: Any,
    ) -> None:
        """A parameter left as None gets its value from the preset.

        Parameters
        ----------
{help}        """
{assignments}        _native.check_names(list(aliases))
        self._aliases = aliases
"#
    )
}
