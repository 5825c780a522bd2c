//! Commands under `--memory-limit`, and runs that are killed.

use std::io::Write;
use std::process::Stdio;

use gbt_kernel::Key;

use crate::Folder;

/// So little that all of it is working memory, and any rows are paged.
const LIMIT: &str = "--memory-limit 96MiB --cache-dir cache";
const TRAIN: &str = "--target y --n-estimators 2 --max-depth 3 --n-jobs 2";
const ROWS: u64 = 150_000;

/// A folder with `rows.csv`, `rows.svm`, `valid.csv` and an empty `cache`.
fn large() -> Folder {
    let cells = |row| [0, 1, 2, 3].map(|column| Key::new(row).child(column).below(10));
    let csv = |row| {
        let [a, b, c, noise] = cells(row);
        format!("{a},{b},town{c},{}\n", a + c % 3 + noise > 9)
    };
    let svm = |row| {
        let [a, b, c, noise] = cells(row);
        format!("{}.5 {a}:1 {}:{c}\n", a + c + noise, 10 + b)
    };
    let folder = Folder::new();
    folder.write("rows.csv", &format!("a,b,town,y\n{}", (0..ROWS).map(csv).collect::<String>()));
    folder.write("valid.csv", &format!("a,b,town,y\n{}", (0..500).map(csv).collect::<String>()));
    folder.write("rows.svm", &(0..ROWS).map(svm).collect::<String>());
    std::fs::create_dir(folder.0.path().join("cache")).unwrap();
    folder
}

fn cache_is_empty(folder: &Folder) -> bool {
    folder.0.path().join("cache").read_dir().unwrap().next().is_none()
}

#[test]
fn a_limit_changes_no_result() {
    let folder = large();
    let csv = format!("train rows.csv {TRAIN} --valid valid.csv");
    let expected = folder.json(&csv)["validation"].take();
    let model = folder.read("model.gbt");
    assert_eq!(folder.json(&format!("{csv} {LIMIT}"))["validation"], expected);
    assert!(folder.read("model.gbt") == model);
    for command in ["eval model.gbt rows.csv", "predict model.gbt rows.csv"] {
        assert!(folder.run(command) == folder.run(&format!("{command} {LIMIT}")), "{command}");
    }

    let mut command = folder.command(&format!("train - {TRAIN} {LIMIT} --model piped.gbt"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&folder.read("rows.csv")).unwrap();
    assert!(child.wait().unwrap().success() && folder.read("piped.gbt") == model);

    std::fs::create_dir(folder.0.path().join("parts")).unwrap();
    folder.run("predict model.gbt rows.csv --keep town,y --output parts/1.parquet");
    folder.run("predict model.gbt valid.csv --keep town,y --output parts/2.parquet");
    for data in ["rows.svm", "parts"] {
        folder.run(&format!("train {data} {TRAIN} --model free.gbt"));
        folder.run(&format!("train {data} {TRAIN} {LIMIT} --model limited.gbt"));
        assert!(folder.read("free.gbt") == folder.read("limited.gbt"), "{data}");
    }
    assert!(cache_is_empty(&folder));
}

#[test]
fn faults_are_named_under_a_limit() {
    let folder = large();
    let rows = String::from_utf8(folder.read("rows.csv")).unwrap();
    folder.write("late.csv", &format!("{rows}{}1,2,town3,\n", rows.split_once('\n').unwrap().1));
    let expected = format!("late.csv, line {}, column `y`: the label is missing", 2 * ROWS + 2);
    folder.assert_fails(&format!("train late.csv {TRAIN} {LIMIT}"), 1, &expected);
    folder.run(&format!("train valid.csv {TRAIN}"));
    for command in ["train rows.csv --target y", "predict model.gbt rows.csv"] {
        folder.assert_fails(
            &format!("{command} --memory-limit 8MiB"),
            1,
            "raise `memory_limit` to",
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_cache_disk_is_named() {
    let folder = large();
    let message = folder.with_a_full_disk(&format!("train rows.svm {TRAIN} {LIMIT}"));
    assert!(message.contains("cache") && message.contains("too large"), "{message}");
    assert!(cache_is_empty(&folder));
}

#[cfg(unix)]
#[test]
fn a_killed_run_leaves_no_cache_and_resumes_to_the_same_bytes() {
    let (folder, pause) = (Folder::new(), std::time::Duration::from_millis);
    std::fs::create_dir(folder.0.path().join("cache")).unwrap();
    let train = "train houses.csv --target price --n-estimators 1500 --max-depth 3 --subsample 0.8";
    let resumable = format!("{train} {LIMIT} --checkpoint progress.gbt");
    let mut child = folder.command(&resumable).spawn().unwrap();
    // It runs only in short bursts, so that it is killed midway on a machine of any speed.
    while !folder.0.path().join("progress.gbt").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended with no checkpoint");
        crate::signal(&child, "CONT");
        std::thread::sleep(pause(5));
        crate::signal(&child, "STOP");
        std::thread::sleep(pause(30));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(cache_is_empty(&folder) && !folder.0.path().join("model.gbt").exists());
    folder.run(&resumable);
    folder.run(&format!("{train} --model whole.gbt"));
    assert!(folder.read("model.gbt") == folder.read("whole.gbt"));
    assert!(!folder.0.path().join("progress.gbt").exists());
}
