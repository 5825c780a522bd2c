//! The `gbt` command, run as a user runs it.

mod exports;
mod gpu;
mod memory;
mod models;
mod pitfalls;
mod process;
mod sheets;
mod tasks;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use gbt_kernel::Key;
use serde_json::Value;

/// A folder to run commands in, with the example tables in it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data");
        for name in ["houses.csv", "houses-valid.csv"] {
            std::fs::copy(examples.join(name), folder.0.path().join(name)).unwrap();
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gbt"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// One column of a command's JSON.
    #[track_caller]
    fn numbers(&self, arguments: &str, column: &str) -> Vec<f64> {
        serde_json::from_value(self.json(arguments)[column].take()).unwrap()
    }

    #[track_caller]
    fn warnings(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, arguments: &str, status: i32, expected: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(expected), "`{message}` lacks `{expected}`");
        assert_eq!(output.status.code(), Some(status));
    }

    /// The message of a command that can write no more than a block to any file.
    #[cfg(unix)]
    fn with_a_full_disk(&self, arguments: &str) -> String {
        let (mut shell, script) =
            (Command::new("sh"), format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments}"));
        shell.current_dir(self.0.path()).args(["-c", &script, env!("CARGO_BIN_EXE_gbt")]);
        let output = shell.output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

#[cfg(unix)]
fn signal(child: &std::process::Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn trains_predicts_evaluates_and_inspects() {
    let folder = Folder::new();
    let summary = folder.run("train houses.csv --target price --valid houses-valid.csv");
    assert!(
        summary.contains("regression of `price`") && summary.contains("Categorical district, kind")
    );

    let predictions = folder.run("predict model.gbt houses-valid.csv");
    let rows = String::from_utf8(folder.read("houses-valid.csv")).unwrap();
    let last_cell = |line: &str| line.rsplit(',').next().unwrap().parse::<f64>().unwrap();
    let errors = predictions
        .lines()
        .zip(rows.lines())
        .skip(1)
        .map(|(a, b)| (last_cell(a) - last_cell(b)).abs());
    let mae = errors.sum::<f64>() / 200.0;
    assert!(mae < 20_000.0);
    assert!(
        (folder.json("eval model.gbt houses-valid.csv")["mae"].as_f64().unwrap() - mae).abs()
            < 1e-6
    );
    folder.run("predict model.gbt houses-valid.csv --output out.csv");
    assert_eq!(folder.read("out.csv"), predictions.as_bytes());

    assert_eq!(folder.json("inspect model.gbt")["importance"][0]["column"], "area");
    assert!(folder.run("inspect model.gbt").contains("max_bin = 256"));
}

#[test]
fn columns_match_by_name_and_classes_come_back_as_inert_text() {
    let folder = Folder::new();
    folder.write(
        "train.csv",
        &format!("x,town,y\n{}", "1,York,=1+1\n2,Bath,\"no, never\"\n1,Bath,-1\n".repeat(9)),
    );
    folder.write("new.tsv", "town\tnote\tx\nBath\thello\t2\nYork\t5\t1\nBath\t\t1\n");
    folder.run("train train.csv --target y");
    let output = folder.run("predict model.gbt new.tsv");
    let starts = [
        "prediction,probability_-1,probability_=1+1,\"probability_no, never\"",
        "\"no, never\",",
        "'=1+1,",
        "-1,0.9",
    ];
    assert!(
        output.lines().count() == 4
            && output.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{output}"
    );
    assert_eq!(folder.json("predict model.gbt new.tsv")["prediction"][1], "=1+1");
}

#[test]
fn predictions_line_up_with_the_rows() {
    let folder = Folder::new();
    folder.write("train.csv", "0,1,y\n1,2,0.5\n,,\n3,4,1.5\n5,6,7.5\n");
    folder.run("train train.csv --target y");
    std::fs::create_dir(folder.0.path().join("new")).unwrap();
    folder.write("new/rows.csv", "0,1\n1,2\n,\n\n3,4\n");
    folder.assert_fails("predict model.gbt new", 1, "rows.csv, line 3: every cell is empty");
    folder.assert_fails("predict model.gbt new --output new/rows.csv", 1, "in a folder that is");
    for (action, lines) in [("skip", 3), ("keep", 4)] {
        assert_eq!(
            folder.run(&format!("predict model.gbt new --empty-rows {action}")).lines().count(),
            lines
        );
    }
    folder.write("trailing.csv", "0,1\n1,2\n,\n,\n");
    assert_eq!(folder.run("predict model.gbt trailing.csv").lines().count(), 2);
}

#[test]
fn libsvm_files_of_any_width_fit_the_model() {
    let folder = Folder::new();
    folder.write("train.svm", &"+1 1:1 7:2\n-1 2:1\n".repeat(20));
    folder.write("narrow.svm", "-1 2:1\n");
    folder.write("wide.svm", "+1 1:1 7:2 900:5\n");
    folder.run("train train.svm");
    for name in ["narrow.svm", "wide.svm"] {
        assert_eq!(folder.json(&format!("eval model.gbt {name}"))["error"], 0.0);
    }
}

#[test]
fn flags_override_the_config_file() {
    let folder = Folder::new();
    folder.write("config.toml", "eta = 0.5\nn_estimators = 400\nmax_depth = 9\neval_metric = [\"mae\"]\nearly_stopping_rounds = 3\n");
    let result = folder.json("train houses.csv --target price --valid houses-valid.csv --config config.toml --max-depth 2 --ignore sold,rooms --categorical built");
    assert_eq!(
        (&result["params"]["learning_rate"], &result["params"]["max_depth"]),
        (&0.5.into(), &2.into())
    );
    assert_eq!(result["rounds"], result["best_round"].as_u64().unwrap() + 1);
    assert_eq!(
        result["validation"][0]["value"],
        folder.json("eval model.gbt houses-valid.csv")["mae"]
    );
    let columns = &folder.json("inspect model.gbt")["columns"];
    assert_eq!(
        (columns.as_array().unwrap().len(), &columns[3]["kind"]),
        (5, &"categorical".into())
    );
}

#[test]
fn the_bytes_are_the_same_at_every_thread_count_and_instruction_set() {
    let (folder, mut text) = (Folder::new(), String::from("a,b,c,d,weight,number,two,three\n"));
    for key in (0..12_000).map(Key::new) {
        let [a, b, noise, weight] = [0, 1, 2, 3].map(|column| key.child(column).unit());
        let (level, y) =
            (key.below(300), (6.0 * a).sin() + b * noise + key.below(300) as f64 % 3.0);
        let b = if noise < 0.2 { String::new() } else { b.to_string() };
        writeln!(
            text,
            "{a},{b},v{level},{},{weight},{y},{},{}",
            level % 7,
            y > 1.0,
            y.round().clamp(0.0, 2.0)
        )
        .unwrap();
    }
    folder.write("data.csv", &text);
    for settings in [
        "--target number --ignore two,three --preset xgboost --reg-alpha 0.1",
        "--target two --ignore number,three --preset xgboost",
        "--target three --ignore number,two",
    ] {
        let sampling =
            "--subsample 0.7 --colsample-bytree 0.9 --colsample-bylevel 0.9 --colsample-bynode 0.9";
        let train = |(level, threads): (&str, usize)| {
            let arguments = format!(
                "train data.csv --weight weight --n-estimators 5 {settings} {sampling} --n-jobs {threads}"
            );
            assert!(
                folder
                    .command(&arguments)
                    .env("GBT_SIMD", level)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            folder.read("model.gbt")
        };
        let models: Vec<_> = ["scalar", "avx2", "avx512"]
            .into_iter()
            .flat_map(|level| [1, 2, 5].map(|threads| train((level, threads))))
            .collect();
        assert!(models.iter().all(|model| *model == models[0]), "{settings}");
    }
}

#[test]
fn bad_input_is_named_and_leaves_the_old_model() {
    let folder = Folder::new();
    folder.run("train houses.csv --target price --n-estimators 2");
    let (model, houses) = (folder.read("model.gbt"), folder.read("houses.csv"));
    folder.write("gap.csv", "x,w,y\n1,1,0.5\n\n2,-1,\n3,1,7.5\n");
    folder.write("word.csv", "x,y\n1,1.5\n2,2.5\nthree,3.5\n4,4.5\n");
    folder.write("typo.toml", "max_dept = 3\n");
    for (arguments, status, expected) in [
        ("train gap.csv --target y", 1, "gap.csv, line 4, column `y`: the label is missing"),
        (
            "train gap.csv --target x --weight w",
            1,
            "gap.csv, line 4, column `w`: the weight is `-1`",
        ),
        ("train word.csv --target y", 1, "word.csv, line 4, column `x`: `three`"),
        ("train word.csv --target y --ignore x", 1, "word.csv: there are no columns to learn from"),
        (
            "train word.csv --target y --categorical x --valid gap.csv",
            1,
            "gap.csv, line 4, column `y`",
        ),
        (
            "train houses.csv --target prize",
            1,
            "houses.csv: there is no column `prize`; the nearest is `price`",
        ),
        ("train houses.csv --target price --ignore room", 1, "the nearest is `rooms`"),
        ("train houses.csv", 2, "--target"),
        ("train absent.csv --target y", 1, "cannot read absent.csv"),
        ("train houses.csv --target price --max-dept 3", 2, "--max-depth"),
        ("train houses.csv --target price --subsample 2", 2, "`subsample` is `2`"),
        (
            "train houses.csv --target price --config typo.toml",
            2,
            "typo.toml: there is no parameter `max_dept`; the nearest is `max_depth`",
        ),
        ("train houses.csv --target price --model houses.csv", 1, "it is an input"),
        (
            "train houses.csv --target price --model absent/model.gbt",
            1,
            "its folder does not exist",
        ),
        ("predict model.gbt houses.csv --output houses.csv", 1, "it is an input"),
        ("predict model.gbt gap.csv", 1, "gap.csv: there is no column `district`"),
        ("predict houses.csv houses.csv", 1, "houses.csv: this is not a gbt model"),
        (
            "eval model.gbt houses.csv --eval-metric auc",
            2,
            "the metric `auc` needs labels that are classes",
        ),
    ] {
        folder.assert_fails(arguments, status, expected);
    }
    assert!(folder.read("model.gbt") == model && folder.read("houses.csv") == houses);
}
