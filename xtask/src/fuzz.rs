//! The fuzz targets. `fuzz/README.md` says how to fuzz with them.

use xshell::{Shell, cmd};

use crate::Result;

/// Links each target against the tests' build, with no instrumentation, and runs it on its seeds.
pub fn run_seeds(shell: &Shell) -> Result {
    if !cfg!(target_os = "linux") {
        eprintln!("skipped: the fuzz targets are built only on Linux");
        return Ok(());
    }
    let files = shell.read_dir("fuzz/fuzz_targets")?;
    let targets: Vec<_> = files.iter().filter_map(|file| file.file_stem()?.to_str()).collect();
    let bins = targets.iter().flat_map(|target| ["--bin", target]);
    // Fewer packages or targets would give the dependencies other features, and so other builds.
    cmd!(shell, "cargo build --locked --workspace --tests {bins...}").run()?;
    let chore = std::env::current_exe()?;
    for target in targets {
        let program = chore.with_file_name(target);
        let seeds = shell.read_dir(match target {
            "model" => "crates/gbt-model/tests/kept/v1".into(),
            _ => format!("fuzz/seeds/{target}"),
        })?;
        let output = cmd!(shell, "{program} {seeds...}").ignore_status().output()?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{log}the fuzz target `{target}` failed: {}", output.status).into());
        }
    }
    Ok(())
}
