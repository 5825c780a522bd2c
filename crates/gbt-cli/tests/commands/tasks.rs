//! Tasks and modes beyond one plain target.

use gbt_kernel::Key;

use crate::Folder;

/// A folder with `rows.csv`, whose columns are `x`, `z` and those that `cells(row, x, noise)` gives.
fn folder_with(header: &str, cells: impl Fn(u64, f64, f64) -> String) -> Folder {
    let line = |row: u64| {
        let [x, z, noise] = [0, 1, 2].map(|part| Key::new(row).child(part).unit());
        format!("{x:.3},{z:.3},{}\n", cells(row, x, noise))
    };
    let folder = Folder::new();
    folder.write("rows.csv", &format!("x,z,{header}\n{}", (0..600).map(line).collect::<String>()));
    folder
}

#[test]
fn an_offset_is_found_by_its_name_or_missed_loudly() {
    let folder = folder_with("log_years,claims", |row, x, _| {
        format!("{},{}", row % 3, ((row % 3) as f64 + 2.0 * x).exp().round())
    });
    folder.run("train rows.csv --target claims --offset log_years --objective count:poisson --valid rows.csv");
    folder.write("new.csv", "z,log_years,x\n0.5,0,0.5\n0.5,1,0.5\n");
    let means = folder.json("predict model.gbt new.csv")["prediction"].clone();
    assert!((means[1].as_f64().unwrap() / means[0].as_f64().unwrap() - 1f64.exp()).abs() < 1e-9);
    assert!(folder.json("eval model.gbt rows.csv")["rmse"].as_f64().unwrap() < 0.5);
    folder.write("bare.csv", "z,x\n0.5,0.5\n");
    folder.assert_fails("predict model.gbt bare.csv", 1, "no column `log_years`");
    folder.write("gap.csv", "x,z,log_years,claims\n1,1,0,1\n2,2,,3\n");
    folder.assert_fails(
        "train gap.csv --target claims --offset log_years",
        1,
        "line 3, column `log_years`: the offset is missing",
    );
}

#[test]
fn queries_come_from_a_column_or_from_libsvm() {
    let grade = |x: f64, noise: f64| (3.0 * x + noise).floor();
    let folder = folder_with("query,grade", |row, x, noise| {
        format!("9007199254740993{},{}", row % 20, grade(x, noise))
    });
    assert_eq!(
        folder.json("train rows.csv --target grade --group query --objective rank:ndcg")["task"],
        "ranking"
    );
    let scores = folder.json("eval model.gbt rows.csv");
    assert!(scores["ndcg@10"].as_f64().unwrap() > 0.9);

    let rows = String::from_utf8(folder.read("rows.csv")).unwrap();
    let entry = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        format!("{} qid:{} 0:{} 1:{}\n", cells[3], cells[2], cells[0], cells[1])
    };
    folder.write("rows.svm", &rows.lines().skip(1).map(entry).collect::<String>());
    folder.run("train rows.svm --objective rank:ndcg");
    assert_eq!(folder.json("eval model.gbt rows.svm"), scores);
    folder.assert_fails(
        "train rows.csv --target grade --ignore query --objective rank:map",
        1,
        "line 2, column `grade`",
    );
    folder.assert_fails(
        "train rows.csv --target grade --ignore query --objective rank:ndcg",
        2,
        "--group",
    );
}

#[test]
fn several_outputs_are_named() {
    let folder = folder_with("low,high", |row, x, noise| {
        format!("{},{}", x + noise, if row % 4 == 0 { f64::INFINITY } else { x + 1.5 })
    });
    let header = |arguments: &str| {
        folder.run(&format!("train rows.csv --n-estimators 5 {arguments}"));
        folder.run("eval model.gbt rows.csv");
        folder.run("predict model.gbt rows.csv").lines().next().unwrap().to_owned()
    };
    assert_eq!(header("--target low,high --objective survival:aft"), "prediction");
    assert_eq!(header("--target low --target z"), "prediction_low,prediction_z");
    assert_eq!(
        header("--target low --objective reg:quantileerror --quantile-alpha 0.1,0.9"),
        "prediction_0.1,prediction_0.9"
    );
    folder.assert_fails(
        "train rows.csv --target low,high",
        1,
        "line 2, column `high`: the label is `inf`",
    );
}

#[test]
fn constraints_are_flags_or_keys_and_resuming_gives_one_runs_bytes() {
    let folder =
        folder_with("y,w,day", |row, x, noise| format!("{},{},{row}", x + noise, 1 + row % 3));
    let train = "train rows.csv --target y --subsample 0.7 --eta 0.2 --weight w --time day --validation-fraction 0.2";
    folder.run(&format!("{train} --n-estimators 10 --monotone-constraints z=-1 --interaction-constraints x --interaction-constraints z --model whole.gbt"));
    folder.write(
        "rules.toml",
        "interaction_constraints = [['x'], ['z']]\n[monotone_constraints]\nz = -1\n",
    );
    folder.run(&format!("{train} --n-estimators 5 --config rules.toml"));
    folder.run("train rows.csv --n-estimators 5 --init-model model.gbt");
    assert_eq!(folder.read("model.gbt"), folder.read("whole.gbt"));
    folder.run(&format!("{train} --monotone-constraints -1,0"));
    folder.assert_fails(&format!("{train} --monotone-constraints xx=1"), 2, "the nearest is `x`");
}

#[test]
fn cross_validation_follows_groups_and_time() {
    let folder = folder_with("shop,day,sold", |row, x, noise| {
        format!("s{},2024-{:02}-01,{}", row / 50, 1 + row / 50, x + noise > 1.0)
    });
    let result = folder.json("cv rows.csv --target sold --group shop --time day --folds 3 --early-stopping-rounds 5 --eval-metric auc");
    assert_eq!(result["test_rows"], serde_json::json!([150, 150, 150]));
    assert!((0.75..0.9).contains(&result["scores"][0]["mean"].as_f64().unwrap()));
    assert!(
        folder
            .run("cv rows.csv --target sold --ignore day --group shop --n-estimators 5")
            .contains("logloss")
    );
    folder.assert_fails(
        "cv rows.csv --target sold --time shop",
        1,
        "times must be dates or finite numbers",
    );
}

#[test]
fn adaboost_and_cascades_report_how_they_went() {
    let folder = folder_with("y", |row, x, _| format!("{}", (x > 0.7) != (row == 41)));
    let report =
        folder.json("train rows.csv --target y --booster adaboost --n-estimators 4")["adaboost"]
            .clone();
    assert_eq!(
        (&report["columns"][0], &report["heaviest_rows"][0]["row"]),
        (&"x".into(), &42.into())
    );
    assert!(folder.run("train rows.csv --target y --booster adaboost").contains("Its bound"));
    assert!(folder.json("eval model.gbt rows.csv")["error"].as_f64().unwrap() < 0.002);
    assert!(folder.run("train rows.csv --target y --booster cascade").contains("Detection rate"));
    assert!(folder.run("predict model.gbt rows.csv").starts_with("prediction\n"));
}
