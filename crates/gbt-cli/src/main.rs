//! The `gbt` program.

fn main() -> std::process::ExitCode {
    gbt_cli::run(std::env::args_os().skip(1)).into()
}
