//! The files that are made from the parameters' declaration and from the C API.

use gbt_core::params::{Kind, SPECS, Spec};
use xshell::Shell;

use crate::{Result, c_api, python_params};

pub const NOTICE: &str = "Made by `cargo xtask codegen` from crates/gbt-core/src/params/mod.rs.";

fn files(shell: &Shell) -> Result<[(&'static str, String); 3]> {
    Ok([
        ("docs/parameters.md", reference()),
        ("crates/gbt-python/python/gbt/_params.py", python_params::module()),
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

pub fn values(spec: &Spec) -> String {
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
