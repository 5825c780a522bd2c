//! The project's chores. Run them with `cargo xtask`.

mod codegen;
mod test;

use std::process::ExitCode;

use xshell::Shell;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: cargo xtask <chore>

  test      Run every lint and test, in Rust and Python
  codegen   Rewrite the files that are made from the parameters' declaration";

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>().join(" ")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(chore: &str) -> Result {
    let shell = Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    match chore {
        "test" => test::run(&shell),
        "codegen" => codegen::write(&shell),
        _ => Err(USAGE.into()),
    }
}
