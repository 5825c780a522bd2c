//! The Python package's checks, in the environment `.venv`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use xshell::{Shell, cmd};

use crate::Result;
use crate::test::in_one_piece;

const PACKAGE: &str = "crates/gbt-python";

fn environment(shell: &Shell) -> PathBuf {
    shell.current_dir().join(".venv")
}

fn program(shell: &Shell, name: &str) -> PathBuf {
    environment(shell).join(if cfg!(windows) { "Scripts" } else { "bin" }).join(name)
}

pub fn install(shell: &Shell) -> Result {
    let (environment, python) = (environment(shell), program(shell, "python"));
    if !environment.exists() {
        let system = if cfg!(windows) { "python" } else { "python3" };
        in_one_piece(cmd!(shell, "{system} -m venv {environment}"))?;
    }
    // Few of the modules are ever imported, and those are compiled then.
    let requirements = format!("{PACKAGE}/requirements-dev.txt");
    in_one_piece(cmd!(shell, "{python} -m pip install --quiet --no-compile -r {requirements}"))
}

pub fn lint(shell: &Shell) -> Result {
    let python = program(shell, "python");
    in_one_piece(cmd!(shell, "{python} -m ruff format --check ."))?;
    in_one_piece(cmd!(shell, "{python} -m ruff check ."))?;
    let _package = shell.push_dir(PACKAGE);
    in_one_piece(cmd!(shell, "{python} -m mypy"))
}

pub fn build(shell: &Shell) -> Result {
    note_rebuilds(shell)?;
    let maturin = program(shell, "maturin");
    let _active = shell.push_env("VIRTUAL_ENV", environment(shell));
    let _package = shell.push_dir(PACKAGE);
    Ok(cmd!(shell, "{maturin} develop --locked").run()?)
}

pub fn test(shell: &Shell) -> Result {
    let python = program(shell, "python");
    let _package = shell.push_dir(PACKAGE);
    in_one_piece(cmd!(shell, "{python} -m pytest -q -rs"))
}

/// Names the dependencies whose features differ from the Rust tests'. That is no fault, but all
/// that is above them is compiled again, which can take minutes.
fn note_rebuilds(shell: &Shell) -> Result {
    let crates = |selection: &[&str]| -> Result<BTreeSet<String>> {
        let format = "--format={p}: {f}";
        let tree = cmd!(shell, "cargo tree --prefix=none {format} {selection...}").read()?;
        Ok(tree.lines().map(|line| line.trim_end_matches(" (*)").to_owned()).collect())
    };
    // A crate that macros use too is listed twice, and that copy could hide a difference.
    for edges in ["normal,no-proc-macro", "normal,build"] {
        let tested = crates(&["--workspace", &format!("--edges=dev,{edges}")])?;
        let package = crates(&["--package=gbt-python", &format!("--edges={edges}")])?;
        for ours in package.difference(&tested) {
            let name = ours.split_inclusive(": ").next().unwrap_or_default();
            if let Some(theirs) = tested.iter().find(|theirs| theirs.starts_with(name)) {
                eprintln!("note: {PACKAGE} has {ours}, but the Rust tests have {theirs}");
            }
        }
    }
    Ok(())
}
