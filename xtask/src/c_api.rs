//! The C API's example.

use xshell::{Shell, cmd};

use crate::Result;

/// Builds the example against the shared library that the tests' build made, and runs it.
/// It checks its own answers.
pub fn run_example(shell: &Shell) -> Result {
    if !cfg!(unix) {
        eprintln!("skipped: the C example is built only on Unix");
        return Ok(());
    }
    let chore = std::env::current_exe()?;
    let built = chore.parent().ok_or("xtask is not in the target folder")?;
    let (compiler, folder) = (shell.var("CC").unwrap_or("cc".into()), shell.create_temp_dir()?);
    let (program, model) = (folder.path().join("quick_start"), folder.path().join("houses.gbt"));
    cmd!(
        shell,
        "{compiler} -std=c99 -pedantic -Wall -Wextra -Werror -I crates/gbt-capi/include
         examples/quick_start.c -L {built} -Wl,-rpath,{built} -lgbt_capi -lm -o {program}"
    )
    .run()?;
    Ok(cmd!(shell, "{program} {model}").run()?)
}
