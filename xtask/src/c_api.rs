//! The C API's header, and its example.

use xshell::{Shell, cmd};

use crate::Result;

pub const HEADER: &str = "crates/gbt-capi/include/gbt.h";

pub fn header(shell: &Shell) -> Result<String> {
    let folder = shell.current_dir().join("crates/gbt-capi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml"))?;
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    Ok(String::from_utf8(text)?)
}

/// Builds the example against the shared library, and runs it. It checks its own answers.
pub fn run_example(shell: &Shell) -> Result {
    if !cfg!(unix) {
        eprintln!("skipped: the C example is built only on Unix");
        return Ok(());
    }
    // With the tests' own targets and features, nothing but the library is compiled again.
    cmd!(shell, "cargo build --locked --workspace --exclude gbt-python --lib --tests").run()?;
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
