//! The project's chores. Run them with `cargo xtask`.

mod fuzz;
mod python;
mod system;
mod test;

use std::process::ExitCode;

use xshell::{Shell, cmd};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const USAGE: &str = "usage: cargo xtask <chore>

  test      Run every lint and test, and the manual's examples
  bench     Compare the split finders; see `cargo xtask bench --help`
  codegen   Rewrite the files that are made from the parameters, and the C header";

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result {
    let (shell, root) = (Shell::new()?, concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    match arguments {
        // It stays in the user's folder, which the options' paths start from.
        [chore, options @ ..] if chore == "bench" => {
            Ok(cmd!(shell, "cargo run --release --package gbt-bench -- {options...}")
                .quiet()
                .run()?)
        }
        [chore] if chore == "test" => {
            shell.change_dir(root);
            test::run(&shell)
        }
        [chore] if chore == "codegen" => {
            shell.change_dir(root);
            Ok(cmd!(shell, "cargo run --quiet --package xtask --bin codegen").quiet().run()?)
        }
        _ => Err(USAGE.into()),
    }
}
