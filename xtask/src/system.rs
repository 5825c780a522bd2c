//! The system's packages that tests need: a browser for the report, Java for Spark, and a software GPU.

use xshell::{Shell, cmd};

use crate::Result;
use crate::test::in_one_piece;

const PACKAGES: [&str; 5] =
    ["chromium", "default-jre-headless", "fonts-dejavu-core", "libvulkan1", "mesa-vulkan-drivers"];

/// Installs those that are missing, on Debian and its kin. Only in CI must it succeed: a developer's
/// machine may have a GPU and a browser from elsewhere.
pub fn install(shell: &Shell) -> Result {
    if cmd!(shell, "apt-get --version").quiet().output().is_err() {
        return Ok(());
    }
    let status = "--showformat=${db:Status-Status}";
    let is_missing = |package: &&str| {
        let query = cmd!(shell, "dpkg-query --show {status} {package}").ignore_stderr();
        !query.read().is_ok_and(|status| status.starts_with("installed"))
    };
    let missing: Vec<_> = PACKAGES.into_iter().filter(is_missing).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let as_root: &[_] = if cmd!(shell, "id -u").read()? == "0" { &[] } else { &["sudo", "-n"] };
    let apt = |arguments: &[&str]| {
        let quiet = "DEBIAN_FRONTEND=noninteractive";
        in_one_piece(cmd!(shell, "env {as_root...} env {quiet} apt-get -qq {arguments...}"))
    };
    let install = [&["install", "--yes", "--no-install-recommends"], &missing[..]].concat();
    // One unreachable source fails an update, and the packages may well come from another.
    let _ = apt(&["update"]);
    match apt(&install) {
        Err(error) if shell.var_os("CI").is_none() => {
            eprintln!(
                "note: {error}\nSome tests need `sudo apt-get install {}`",
                missing.join(" ")
            );
            Ok(())
        }
        installed => installed,
    }
}
