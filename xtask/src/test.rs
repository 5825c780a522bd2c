use xshell::{Shell, cmd};

use crate::{Result, c_api, codegen};

const DOWNSTREAM: &str = "examples/downstream";
const PYTHON_PACKAGE: &str = "crates/gbt-python";

pub fn run(shell: &Shell) -> Result {
    codegen::check(shell)?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --locked --workspace --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo test --locked --workspace --exclude gbt-python -- --nocapture").run()?;
    downstream(shell)?;
    c_api::run_example(shell)?;
    // These come last, because they use the `gbt` command that the Rust tests built.
    python(shell)
}

/// The crate outside the workspace. It takes the workspace's versions, and so shares its builds.
fn downstream(shell: &Shell) -> Result {
    let _builds = shell.push_env("CARGO_TARGET_DIR", shell.current_dir().join("target"));
    shell.copy_file("Cargo.lock", DOWNSTREAM)?;
    let _crate = shell.push_dir(DOWNSTREAM);
    cmd!(shell, "cargo fmt --check").run()?;
    cmd!(shell, "cargo clippy --quiet -- -D warnings").run()?;
    Ok(cmd!(shell, "cargo run --quiet").run()?)
}

fn python(shell: &Shell) -> Result {
    let environment = shell.current_dir().join(".venv");
    let (system, scripts) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    if !environment.exists() {
        cmd!(shell, "{system} -m venv {environment}").run()?;
    }
    let python = environment.join(scripts).join("python");
    let _active = shell.push_env("VIRTUAL_ENV", &environment);
    cmd!(shell, "{python} -m pip install --quiet -r {PYTHON_PACKAGE}/requirements-dev.txt")
        .run()?;
    cmd!(shell, "{python} -m ruff format --check .").run()?;
    cmd!(shell, "{python} -m ruff check .").run()?;

    let _package = shell.push_dir(PYTHON_PACKAGE);
    cmd!(shell, "{python} -m mypy").run()?;
    let maturin = python.with_file_name("maturin");
    cmd!(shell, "{maturin} develop --locked --quiet").run()?;
    Ok(cmd!(shell, "{python} -m pytest -q -rs").run()?)
}
