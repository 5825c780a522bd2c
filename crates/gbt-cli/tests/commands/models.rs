//! Explaining, converting and printing models.

use crate::Folder;

fn numbers(line: &str, skip: usize) -> Vec<f64> {
    line.split(',').skip(skip).map(|cell| cell.parse().unwrap()).collect()
}

/// A model of `y` with awkward names, and a row for each of three classes' worth of `x`.
fn awkward(options: &str) -> Folder {
    let folder = Folder::new();
    let row = |row: usize| {
        format!(
            "{},{},{},{}\n",
            row % 30,
            ["p\\", "q&amp;\x1b"][row % 2],
            row % 7,
            row % 30 / 10 + row % 2
        )
    };
    folder.write(
        "data.csv",
        &format!("=x+1,\"to\"\"wn\",extra,y\n{}", (0..300).map(row).collect::<String>()),
    );
    folder.run(&format!("train data.csv --target y --n-estimators 4 --model m.gbt {options}"));
    folder
}

#[test]
fn contributions_add_up_to_predictions() {
    let folder = awkward("--objective reg:squarederror --offset extra");
    let (explained, predicted) =
        (folder.run("explain m.gbt data.csv"), folder.run("predict m.gbt data.csv"));
    assert_eq!(explained.lines().next(), Some("'=x+1,\"to\"\"wn\",bias"));
    assert_eq!(explained.lines().count(), 301);
    for (line, prediction) in explained.lines().zip(predicted.lines()).skip(1) {
        assert!((numbers(line, 0).iter().sum::<f64>() - numbers(prediction, 0)[0]).abs() < 1e-12);
    }
    folder.assert_fails("explain m.gbt data.csv --output data.csv", 1, "an input");
    folder.assert_fails("explain m.gbt houses.csv", 1, "no column");
}

#[test]
fn several_outputs_get_a_line_each() {
    let folder = awkward("--objective multi:softprob");
    folder.run("explain m.gbt data.csv --output out.csv");
    let (text, json) =
        (String::from_utf8(folder.read("out.csv")).unwrap(), folder.json("explain m.gbt data.csv"));
    let lines: Vec<&str> = text.lines().collect();
    assert!(
        lines[0].starts_with("row,output,") && lines[7].starts_with("1,2,") && lines.len() == 1201
    );
    for (at, value) in numbers(lines[7], 2).into_iter().enumerate() {
        assert!((json["contributions"][1][2][at].as_f64().unwrap() - value).abs() < 1e-14);
    }
    assert_eq!((&json["columns"][3], &json["outputs"][3]), (&"bias".into(), &"3".into()));
}

#[test]
fn trees_print_as_text_json_and_graphviz() {
    let folder = awkward("--objective reg:squarederror");
    let json = folder.json("inspect m.gbt --trees 1,3");
    let (trees, text) =
        (json["trees"].as_array().unwrap(), folder.run("inspect m.gbt --trees 1,3"));
    assert_eq!(
        (trees.len(), &trees[1]["tree"], &trees[0]["nodes"][0]["column"]),
        (2, &3.into(), &"=x+1".into())
    );
    let nodes: usize = trees.iter().map(|tree| tree["nodes"].as_array().unwrap().len()).sum();
    assert!(
        text.starts_with("Tree 1, for output 0\n  [0] =x+1 <= ")
            && text.lines().count() == nodes + 2
    );

    let dot = folder.run("inspect m.gbt --trees 1,3 --format dot");
    assert_eq!(dot.matches(" -> ").count(), nodes - 2);
    assert!(dot.contains(r#"to\"wn in [\""#) && !dot.contains('\x1b') && !text.contains('\x1b'));
    for line in dot.lines() {
        assert!([0, 2].contains(&line.replace(r"\\", "").replace("\\\"", "").matches('"').count()));
    }
    folder.assert_fails("inspect m.gbt --trees 4", 1, "no tree 4");
}

#[test]
fn converted_models_serve_every_command() {
    let folder = Folder::new();
    let rows: String = (0..200)
        .map(|row| format!("{},{},{}\n", row % 13, row % 7, (row % 13) * (row % 7)))
        .collect();
    folder.write("data.csv", &format!("a,b,y\n{rows}"));
    folder.run("train data.csv --target y --n-estimators 5 --model m.gbt");
    let values = |command: &str| {
        folder.run(command).lines().skip(1).map(|line| numbers(line, 0).iter().sum()).collect()
    };
    let expected: Vec<f64> = values("predict m.gbt data.csv");
    for (name, options) in
        [("m.json", ""), ("m.txt", ""), ("m.model", " --format ubjson --float32-input")]
    {
        folder.run(&format!("convert m.gbt {name}{options}"));
        for command in ["predict", "explain"] {
            let found = values(&format!("{command} {name} data.csv"));
            assert!(
                found.len() == 200
                    && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4)
            );
        }
        assert_eq!(folder.json(&format!("inspect {name}"))["trees"], 5);
        assert!(folder.run(&format!("eval {name} data.csv --target y")).contains("rmse"));
    }
    folder.assert_fails("convert m.gbt m.model", 2, "give --format");
    folder.assert_fails("convert m.gbt m.gbt", 1, "an input");
    folder.assert_fails("convert data.csv m.onnx", 1, "not a gbt model");
}
