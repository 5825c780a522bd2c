//! What `predict` and `explain` write.

use crate::Folder;

fn trained() -> Folder {
    let folder = Folder::new();
    folder.write(
        "train.csv",
        &format!("bias,unit price,y\n{}", "1,2.5,0.5\n2,1,7\n3,4,9\n".repeat(20)),
    );
    folder.run("train train.csv --target y --n-estimators 3");
    folder
}

#[test]
fn kept_columns_come_through_as_they_were_written_and_stay_text() {
    let folder = trained();
    let ids = ["007", "9007199254740993", "NA", "", "-1,5", "=HYPERLINK(\"\"x\"\")"];
    let rows: String = ids.iter().map(|id| format!("\"{id}\",1.0,2.5\n")).collect();
    folder.write("new.csv", &format!("prediction,bias,unit price\n{rows}"));
    let output = folder.run("predict model.gbt new.csv --keep prediction,bias");
    let expected = [
        "prediction_,bias,prediction",
        "007,1.0,",
        "9007199254740993,1.0,",
        "NA,1.0,",
        ",1.0,",
        "\"-1,5\",1.0,",
        "\"'=HYPERLINK(\"\"x\"\")\",1.0,",
    ];
    assert!(output.lines().count() == 7, "{output}");
    assert!(output.lines().zip(expected).all(|(line, start)| line.starts_with(start)), "{output}");
    assert_eq!(folder.json("explain model.gbt new.csv --keep prediction")["prediction"][0], "007");
    folder.assert_fails(
        "predict model.gbt new.csv --keep predictions",
        1,
        "the nearest is `prediction`",
    );
}

#[test]
fn parquet_holds_what_csv_does() {
    let folder = trained();
    let keep = ["--keep", "y,bias,unit price"];
    assert!(
        folder
            .command("predict model.gbt train.csv -o out.parquet")
            .args(keep)
            .status()
            .unwrap()
            .success()
    );
    let frame = gbt::io::read(&folder.0.path().join("out.parquet"), &Default::default()).unwrap();
    assert_eq!(frame.header, ["y", "bias", "unit price", "prediction"]);
    let expected = folder.numbers("predict model.gbt train.csv", "prediction");
    assert_eq!(frame.table.columns().unwrap()[3].to_vec(), expected);
    folder.assert_fails("predict model.gbt train.csv -o out.parquet --json", 2, "disagree");
    folder.assert_fails("predict model.gbt train.csv -o out.xlsx", 2, "ends with .csv");
}

#[test]
fn the_bias_gives_way_to_a_column_of_that_name() {
    let output = trained().run("explain model.gbt train.csv");
    assert_eq!(output.lines().next(), Some("bias,unit price,bias_"));
}

#[test]
fn lightgbms_underscores_stand_for_spaces() {
    let folder = trained();
    folder.run("convert model.gbt model.txt");
    assert_eq!(folder.json("inspect model.txt")["columns"][1]["name"], "unit_price");
    let [ours, theirs] = ["gbt", "txt"]
        .map(|name| folder.numbers(&format!("predict model.{name} train.csv"), "prediction"));
    assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-9));
}
