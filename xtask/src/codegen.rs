//! The files that are made from the parameters' declaration and from the C API.
//!
//! This is a program of its own, so that the other chores start without compiling gbt.

mod python_params;

use gbt_core::params::{Kind, SPECS, Spec};
use xshell::{Shell, cmd};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const NOTICE: &str = "Made by `cargo xtask codegen` from crates/gbt-core/src/params/mod.rs.";

fn main() -> Result {
    let shell = at_root()?;
    files(&shell)?.into_iter().try_for_each(|(path, text)| shell.write_file(path, text))?;
    // The command's own tests check these, since they have it built.
    for (kind, name) in [("bash", "gbt.bash"), ("zsh", "_gbt"), ("fish", "gbt.fish")] {
        let script =
            cmd!(shell, "cargo run --quiet --package gbt-cli -- completions {kind}").read()?;
        shell.write_file(format!("completions/{name}"), script + "\n")?;
    }
    Ok(())
}

#[test]
fn the_generated_files_are_up_to_date() -> Result {
    let shell = at_root()?;
    for (path, text) in files(&shell)? {
        assert!(shell.read_file(path)? == text, "{path} is stale: run `cargo xtask codegen`");
    }
    Ok(())
}

fn at_root() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    Ok(shell)
}

fn files(shell: &Shell) -> Result<[(&'static str, String); 3]> {
    Ok([
        ("docs/parameters.md", reference()),
        ("crates/gbt-python/python/gbt/_params.py", python_params::module()),
        ("crates/gbt-capi/include/gbt.h", header(shell)?),
    ])
}

fn header(shell: &Shell) -> Result<String> {
    let folder = shell.current_dir().join("crates/gbt-capi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml"))?;
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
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
