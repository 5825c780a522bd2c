//! Every check. Compiling takes most of the time, so each crate is compiled once, and whatever
//! waits on the network or keeps to one core runs beside it.

use std::io::Write;

use xshell::{Cmd, Shell, cmd};

use crate::{Result, python, system};

const DOWNSTREAM: &str = "examples/downstream";

pub fn run(shell: &Shell) -> Result {
    cmd!(shell, "cargo fmt --all --check").run()?;
    check_serving_dependencies(shell)?;
    side_by_side(shell, build, |shell| {
        system::install(shell)?;
        python::install(shell)?;
        python::lint(shell)
    })?;
    python::build(shell)?;
    side_by_side(shell, test_rust, python::test)
}

/// A program that only predicts must not have to compile the training code, or Arrow.
fn check_serving_dependencies(shell: &Shell) -> Result {
    let ours = ["gbt-collective", "gbt-kernel", "gbt-model", "gbt-objective", "gbt-table"];
    let is_barred = |name: &&str| {
        ["gbt", "arrow", "parquet"].iter().any(|family| name.starts_with(family))
            && !ours.contains(name)
    };
    let tree =
        cmd!(shell, "cargo tree --locked -p gbt-model --edges=no-dev --prefix=none").read()?;
    let barred = tree.lines().filter_map(|line| line.split(' ').next()).find(is_barred);
    barred.map_or(Ok(()), |name| Err(format!("gbt-model must not depend on {name}").into()))
}

fn build(shell: &Shell) -> Result {
    cmd!(shell, "cargo clippy --locked --workspace --all-targets -- -D warnings").run()?;
    // Linux's Pythons often come without a library to link to, and an extension needs none.
    let _extension =
        cfg!(target_os = "linux").then(|| shell.push_env("PYO3_BUILD_EXTENSION_MODULE", "1"));
    // For the libraries and the `gbt` command that the Python tests run. Fewer packages or targets
    // would give the dependencies other features than the tests do, and so other builds.
    Ok(cmd!(shell, "cargo build --locked --workspace --lib --tests").run()?)
}

fn test_rust(shell: &Shell) -> Result {
    cmd!(shell, "cargo test --locked --workspace -- --nocapture").run()?;
    crate::fuzz::run_seeds(shell)?;
    downstream(shell)
}

/// The crate outside the workspace, with the workspace's versions and a user's default profile.
fn downstream(shell: &Shell) -> Result {
    let _builds = shell.push_env("CARGO_TARGET_DIR", shell.current_dir().join("target"));
    shell.copy_file("Cargo.lock", DOWNSTREAM)?;
    let _crate = shell.push_dir(DOWNSTREAM);
    cmd!(shell, "cargo fmt --check").run()?;
    cmd!(shell, "cargo clippy --quiet -- -D warnings").run()?;
    Ok(cmd!(shell, "cargo run --quiet").run()?)
}

/// Runs both to their ends. `second` should run its commands with [`in_one_piece`].
fn side_by_side(
    shell: &Shell,
    first: fn(&Shell) -> Result,
    second: fn(&Shell) -> Result,
) -> Result {
    let root = shell.current_dir();
    let second = std::thread::spawn(move || {
        let shell = Shell::new()?;
        shell.change_dir(root);
        second(&shell)
    });
    let first = first(shell);
    first.and(second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// Runs `command`, and prints its output when it ends, so that another's does not come between.
pub fn in_one_piece(command: Cmd<'_>) -> Result {
    let line = command.to_string();
    let output = command.quiet().ignore_status().output()?;
    std::io::stderr()
        .write_all(&[format!("$ {line}\n").into(), output.stdout, output.stderr].concat())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("`{line}` failed: {}", output.status).into())
    }
}
