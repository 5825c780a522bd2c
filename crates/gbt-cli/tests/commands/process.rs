//! Signals, pipes, limits and shells.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use crate::Folder;

#[test]
fn the_checked_in_completions_are_fresh() {
    let (folder, root) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    for (shell, name) in [("bash", "gbt.bash"), ("zsh", "_gbt"), ("fish", "gbt.fish")] {
        let script = folder.run(&format!("completions {shell}"));
        assert!(script.contains("colsample-bytree"));
        let stored = std::fs::read_to_string(root.join("completions").join(name)).ok();
        assert!(stored == Some(script), "completions/{name} is stale: run `cargo xtask codegen`");
    }
}

#[test]
fn standard_input_reads_as_a_file_does() {
    let folder = Folder::new();
    folder.run("train houses.csv --target price --n-estimators 3");
    let mut command = folder.command("predict model.gbt -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&folder.read("houses.csv")).unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    assert_eq!(output, folder.run("predict model.gbt houses.csv").as_bytes());
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::Command;
    use std::time::Duration;

    use super::*;

    fn names(folder: &Folder) -> Vec<String> {
        let entries = folder.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn ctrl_c_while_reading_leaves_nothing_behind() {
        let folder = Folder::new();
        folder.run("train houses.csv --target price --n-estimators 1");
        let before = names(&folder);
        for arguments in
            ["train - --target y --model new.gbt", "predict model.gbt - --output out.csv"]
        {
            let mut command = folder.command(arguments);
            let mut child =
                command.env("TMPDIR", folder.0.path()).stdin(Stdio::piped()).spawn().unwrap();
            // More than a pipe holds, so the command is reading by the time that this returns.
            let mut input = child.stdin.take().unwrap();
            input.write_all("x,y\n".repeat(2 << 20).as_bytes()).unwrap();
            crate::signal(&child, "INT");
            assert_eq!(child.wait().unwrap().code(), Some(130));
            assert_eq!(names(&folder), before);
        }
    }

    #[test]
    fn ctrl_c_while_boosting_keeps_the_rounds_so_far() {
        let folder = Folder::new();
        // The signal can come before the first round, so it is tried later and later.
        let saved = (0..8).any(|attempt| {
            let mut command =
                folder.command("train houses.csv --target price --n-estimators 1000000");
            let mut child = command.stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(Duration::from_millis(200 << attempt));
            crate::signal(&child, "INT");
            assert!(!child.wait().unwrap().success());
            folder.0.path().join("model.interrupted.gbt").exists()
        });
        assert!(saved && folder.json("inspect model.interrupted.gbt")["rounds"].as_u64() > Some(0));
        assert!(!folder.0.path().join("model.gbt").exists());
    }

    #[test]
    fn a_full_disk_leaves_the_old_files() {
        let folder = Folder::new();
        folder.run("train houses.csv --target price --n-estimators 20");
        folder.write("out.csv", "old");
        let (before, model) = (names(&folder), folder.read("model.gbt"));
        for arguments in [
            "train houses.csv --target price --n-estimators 9",
            "explain model.gbt houses.csv -o out.csv",
        ] {
            assert!(folder.with_a_full_disk(arguments).contains("too large"));
        }
        assert!(names(&folder) == before && folder.read("model.gbt") == model);
        assert_eq!(folder.read("out.csv"), b"old");
    }

    #[test]
    fn threads_follow_the_processors_that_the_process_may_use() {
        let folder = Folder::new();
        folder.run("train houses.csv --target price --n-estimators 1");
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let allowed =
            status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
        let first = allowed.trim().split([',', '-']).next().unwrap();
        let mut command = Command::new("taskset");
        command.args(["-c", first, env!("CARGO_BIN_EXE_gbt"), "predict", "model.gbt", "-"]);
        command.current_dir(folder.0.path()).env_remove("RAYON_NUM_THREADS");
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(&[b'\n'; 1 << 21]).unwrap();
        let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
        child.kill().unwrap();
        child.wait().unwrap();
        // The main thread, the one that waits for Ctrl-C, and one worker.
        assert_eq!(threads, 3);
    }
}
