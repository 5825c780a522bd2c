//! Ways in which people get a wrong answer or lose work, each met with default settings.

use gbt_kernel::Key;

use crate::Folder;

const ROWS: u64 = 240;

/// Writes a file whose rows are `cells(row, x)`, where `x` is random in 0..1.
fn write(folder: &Folder, name: &str, header: &str, cells: impl Fn(u64, f64) -> String) {
    let line = |row| cells(row, (Key::new(row).unit() * 1024.0).floor() / 1024.0) + "\n";
    folder.write(name, &format!("{header}\n{}", (0..ROWS).map(line).collect::<String>()));
}

/// Trains on `rows.csv` with these arguments, and predicts its rows.
fn fit(folder: &Folder, arguments: &str) -> Vec<f64> {
    folder.run(format!("train rows.csv --target y {arguments}").trim());
    folder.numbers("predict model.gbt rows.csv", "prediction")
}

fn largest_gap(a: &[f64], b: impl IntoIterator<Item = f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// A model of `y`, which is 10 in York, the commoner town, and 0 in Bath, plus `x`.
fn towns() -> Folder {
    let folder = Folder::new();
    write(&folder, "rows.csv", "town,x,y", |row, x| match row % 4 {
        0 => format!("Bath,{x},{x}"),
        _ => format!("York,{x},{}", x + 10.0),
    });
    folder.run("train rows.csv --target y");
    folder
}

#[test]
fn columns_match_by_name_and_categories_by_value() {
    let folder = towns();
    folder.write("new.csv", "x,note,town\n0.5,a,York\n0.5,b,Bath\n");
    assert!(
        largest_gap(&folder.numbers("predict model.gbt new.csv", "prediction"), [10.5, 0.5]) < 0.2
    );
    folder.write("twice.csv", "x,town,x\n1,York,2\n");
    folder.assert_fails("predict model.gbt twice.csv", 1, "more than one column is named `x`");
    folder.write("lacking.csv", "x,Town\n1,York\n");
    folder.assert_fails(
        "predict model.gbt lacking.csv",
        1,
        "no column `town`; the nearest is `Town`",
    );
}

#[test]
fn what_training_never_saw_follows_one_rule_or_is_refused() {
    let folder = towns();
    folder.write("new.csv", "town,x\nYork,0.5\nHull,0.5\n,0.5\n");
    let found = folder.numbers("predict model.gbt new.csv", "prediction");
    assert!(found[1] == found[2] && (found[1] - 10.5).abs() < 0.2);
    for command in ["predict", "explain"] {
        let expected = "new.csv, line 3, column `town`: `Hull` is not one of";
        folder.assert_fails(&format!("{command} --strict model.gbt new.csv"), 1, expected);
    }
    folder.write("gap.csv", "town,x\nYork,0.5\nYork,\n");
    let expected = "line 3, column `x`: the value is missing";
    folder.assert_fails("predict model.gbt gap.csv --strict", 1, expected);
    folder.run("predict model.gbt rows.csv --strict");
}

#[test]
fn a_column_with_no_known_category_is_never_silent() {
    let folder = towns();
    folder.write("coded.csv", &format!("town,x\n{}", "1,0.5\n2,0.5\n".repeat(10)));
    folder.assert_fails("predict model.gbt coded.csv", 1, "no value of column `town`, such as `1`");
    assert_eq!(
        folder.numbers("predict model.gbt coded.csv --strict=false", "prediction").len(),
        20
    );
    folder.write("scored.csv", &format!("town,x,y\n{}", "1,0.5,1\n2,0.5,0\n".repeat(10)));
    for command in ["eval model.gbt scored.csv", "report model.gbt scored.csv --output page.html"] {
        folder.assert_fails(command, 1, "no value of column `town`");
        folder.run(&format!("{command} --strict=false"));
    }
    folder.write("new.csv", "town,x\nHull,0.5\n");
    assert!(folder.warnings("predict model.gbt new.csv").contains("`Hull`"));
}

#[test]
fn values_that_differ_only_beyond_f32_stay_apart() {
    let folder = Folder::new();
    let times = ["2024-01-31 00:00:01", "2024-01-31 00:00:02"];
    for cells in [["1700000001", "1700000002"], ["0.10000000001", "0.10000000002"], times] {
        write(&folder, "rows.csv", "x,y", |row, _| {
            format!("{},{}", cells[row as usize % 2], row % 2)
        });
        assert_eq!(fit(&folder, "")[..2], [0.0, 1.0]);
    }
}

#[test]
fn the_scale_of_labels_and_weights_does_not_matter() {
    let folder = Folder::new();
    let fit_of = |scale: f64, shift: f64, weight: f64| {
        write(&folder, "rows.csv", "x,w,y", |row, x| {
            format!("{x},{},{}", weight * (1 + row % 3) as f64, x * x * scale + shift)
        });
        fit(&folder, "--weight w").into_iter().map(move |value| (value - shift) / scale)
    };
    let plain: Vec<_> = fit_of(1.0, 0.0, 0.5).collect();
    for (scale, shift, weight) in [(1e-6, 0.0, 0.5), (1.0, 1e9, 0.5), (1.0, 0.0, 0.5 / ROWS as f64)]
    {
        assert!(
            largest_gap(&plain, fit_of(scale, shift, weight)) < 1e-3,
            "{scale} {shift} {weight}"
        );
    }
}

#[test]
fn one_huge_label_or_weight_leaves_the_other_rows_fitted() {
    let folder = Folder::new();
    for (label, weight) in [(1e6, 1.0), (0.0, 1e6)] {
        write(&folder, "rows.csv", "odd,x,w,y", |row, _| match row {
            0 => format!("1,0,{weight},{label}"),
            _ => format!("0,{},1,{}", row % 3, (row % 3) as f64 / 2.0),
        });
        let (found, truth) =
            (fit(&folder, "--weight w"), (1..ROWS).map(|row| (row % 3) as f64 / 2.0));
        let mut errors: Vec<_> = found[1..].iter().zip(truth).map(|(a, b)| (a - b).abs()).collect();
        errors.sort_by(f64::total_cmp);
        assert!(errors[errors.len() / 2] < 0.1, "{label} {weight}: {}", errors[errors.len() / 2]);
    }
}

#[test]
fn a_weight_of_zero_deletes_the_row() {
    let folder = Folder::new();
    let models = ["", "\n77.5,Hull,0,-900"].map(|extra| {
        write(&folder, "rows.csv", "x,town,w,y", |row, x| {
            format!("{x},{},1,{}{extra}", ["York", "Bath"][row as usize % 2], x + (row % 2) as f64)
        });
        folder.run("train rows.csv --target y --weight w");
        folder.read("model.gbt")
    });
    assert!(models[0] == models[1]);
}

#[test]
fn bad_labels_and_weights_are_named_but_infinite_features_are_extremes() {
    let folder = Folder::new();
    for (last, options, expected) in [
        ("1,NaN,2.5", "", "line 4, column `w`: the weight is missing"),
        ("1,1,inf", "", "line 4, column `y`: the label `inf`"),
        ("1,1,-2", " --objective count:poisson", "line 4, column `y`: the label is `-2`"),
    ] {
        folder.write("rows.csv", &format!("x,w,y\n1,1,0.5\n2,1,7\n{last}\n"));
        folder.assert_fails(&format!("train rows.csv --target y --weight w{options}"), 1, expected);
    }
    write(&folder, "rows.csv", "x,y", |row, _| {
        ["-inf,-4.5", "1e300,0", "inf,4.5"][row as usize % 3].into()
    });
    assert!(largest_gap(&fit(&folder, ""), [-4.5, 0.0, 4.5]) < 0.1);
}

#[test]
fn one_hot_libsvm_learns_as_its_dense_twin() {
    let folder = Folder::new();
    write(&folder, "rows.svm", "# one-hot", |row, _| format!("{}.5 {}:1", row % 3, row % 3));
    write(&folder, "rows.csv", "a,b,c,y", |row, _| {
        ["1,0,0,0.5", "0,1,0,1.5", "0,0,1,2.5"][row as usize % 3].into()
    });
    let dense = fit(&folder, "");
    folder.run("train rows.svm");
    assert_eq!(folder.numbers("predict model.gbt rows.svm", "prediction"), dense);
    assert!(largest_gap(&dense, [0.5, 1.5, 2.5]) < 0.05);
}

#[test]
fn class_labels_come_back_as_they_came() {
    let folder = Folder::new();
    for labels in [["no", "yes"], ["false", "true"], ["-1", "1"], ["3", "7"], ["007", "010"]] {
        write(&folder, "rows.csv", "x,y", |row, _| {
            format!("{},{}", row % 2, labels[row as usize % 2])
        });
        folder.run("train rows.csv --target y");
        let output = folder.run("predict model.gbt rows.csv");
        let found = output.lines().skip(1).map(|line| line.split(',').next().unwrap());
        assert!(found.take(2).eq(labels), "{labels:?}");
        assert_eq!(folder.json("eval model.gbt rows.csv")["error"], 0.0);
    }
    assert!(largest_gap(&fit(&folder, "--objective reg:squarederror"), [7.0, 10.0]) < 0.1);
}

#[test]
fn settings_that_do_nothing_are_named() {
    let folder = towns();
    folder.assert_fails("train rows.csv --target y --rate-drop 0.1", 2, "`rate_drop`");
    let warnings = folder.warnings("train rows.csv --target y --min-child-weight 1000");
    assert!(warnings.contains("min_child_weight"), "{warnings}");
    let found = folder.numbers("predict model.gbt rows.csv", "prediction");
    assert!(found.iter().all(|value| *value == found[0]));
}

#[test]
fn every_use_of_a_stopped_model_has_its_best_round() {
    let folder = Folder::new();
    write(&folder, "rows.csv", "x,y", |row, x| format!("{x},{}", x + (row * 7 % 5) as f64));
    let result = folder.json("train rows.csv --target y --early-stopping-rounds 5");
    let rounds = result["best_round"].as_u64().unwrap() + 1;
    let expected = folder.numbers("predict model.gbt rows.csv", "prediction");
    folder.run("convert model.gbt model.txt");
    for model in ["model.gbt", "model.txt"] {
        assert_eq!(folder.json(&format!("inspect {model}"))["rounds"], rounds);
        let lines = folder.json(&format!("explain {model} rows.csv"))["contributions"].take();
        let lines: Vec<Vec<f64>> = serde_json::from_value(lines).unwrap();
        assert!(largest_gap(&expected, lines.iter().map(|line| line.iter().sum())) < 1e-9);
    }
}

#[test]
fn constraints_hold_and_quantiles_never_cross() {
    let folder = Folder::new();
    write(&folder, "rows.csv", "x,y", |row, x| {
        format!(
            "{},{}",
            if row % 9 == 0 { "NA".into() } else { row.to_string() },
            x + row as f64 / 400.0
        )
    });
    let options = "--objective reg:absoluteerror --monotone-constraints x=1 --subsample 0.7";
    assert!(
        fit(&folder, options)
            .into_iter()
            .enumerate()
            .filter(|row| row.0 % 9 > 0)
            .is_sorted_by_key(|row| row.1)
    );
    folder.run("train rows.csv --target y --objective reg:quantileerror --quantile-alpha 0.5,0.55");
    let [low, high] = ["prediction_0.5", "prediction_0.55"]
        .map(|name| folder.numbers("predict model.gbt rows.csv", name));
    assert!(low.iter().zip(high).all(|(low, high)| *low <= high));
}

#[test]
fn queries_need_no_sorting_and_a_constant_model_ranks_by_chance() {
    let folder = Folder::new();
    // Each query has a relevant row and then, far below it, another.
    write(&folder, "rows.csv", "x,query,y", |row, x| {
        format!("{x},{},{}", row % (ROWS / 2), u8::from(row < ROWS / 2))
    });
    folder.run("train rows.csv --target y --group query --objective rank:ndcg --gamma 1e9");
    let found = folder.json("eval model.gbt rows.csv")["ndcg@10"].as_f64().unwrap();
    assert!((found - (1.0 + 1.0 / 3f64.log2()) / 2.0).abs() < 1e-9, "{found}");
}

#[test]
fn adaboost_takes_missing_values_and_a_perfect_stump() {
    let folder = Folder::new();
    write(
        &folder,
        "rows.csv",
        "x,y",
        |row, x| if row % 2 == 0 { ",0".into() } else { format!("{x},1") },
    );
    assert_eq!(fit(&folder, "--booster adaboost")[..4], [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_cut_or_altered_model_is_refused() {
    let (folder, path) = (towns(), "model.gbt");
    let mut bytes = folder.read(path);
    std::fs::write(folder.0.path().join("cut.gbt"), &bytes[..bytes.len() - 9]).unwrap();
    bytes[200] ^= 1;
    std::fs::write(folder.0.path().join(path), bytes).unwrap();
    for name in [path, "cut.gbt"] {
        folder.assert_fails(&format!("predict {name} rows.csv"), 1, "the model is damaged");
    }
}

#[test]
fn degenerate_data_gives_a_sensible_model_or_a_clear_error() {
    let folder = Folder::new();
    for (text, expected) in [("x,y\n", "no rows"), ("x,y\n1,a\n2,a\n", "only one class, `a`")] {
        folder.write("rows.csv", text);
        folder.assert_fails("train rows.csv --target y", 1, expected);
    }
    for (text, mean) in [("x,y\n1,2.5\n", 2.5), ("same,none,y\n1,,1.5\n1,,2\n1,,4\n", 2.5)] {
        folder.write("rows.csv", text);
        assert!(fit(&folder, "").iter().all(|value| (value - mean).abs() < 1e-6));
    }
    folder.write("none.csv", "same,none\n");
    assert_eq!(folder.run("predict model.gbt none.csv"), "prediction\n");
}

#[test]
fn an_id_column_is_named_and_not_learnt() {
    let folder = Folder::new();
    write(&folder, "rows.csv", "id,x,y", |row, x| {
        format!("user{row},{},{}", row % 2, x + (row % 2) as f64)
    });
    assert!(folder.warnings("train rows.csv --target y").contains("column `id` has 240 levels"));
    assert_eq!(folder.json("inspect model.gbt")["importance"].as_array().unwrap().len(), 1);
}
