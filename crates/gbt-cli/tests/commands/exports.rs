//! Files as spreadsheets save them and as people fill them in.

use crate::Folder;

/// A table with this header, and these 200 rows.
fn table(header: &str, line: impl Fn(usize) -> String) -> String {
    (0..200).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

#[test]
fn a_model_remembers_which_columns_were_percentages() {
    let folder = Folder::new();
    let rates = |sign: &str| table("rate,y", |row| format!("{}{sign},{}.5", row % 90, row % 90));
    folder.write("signs.csv", &rates("%"));
    folder.write("bare.csv", &rates(""));
    assert!(folder.run("train signs.csv --target y").contains("rate, with 51% as 0.51"));
    let expected = folder.run("predict model.gbt signs.csv");
    assert_eq!(folder.run("predict model.gbt bare.csv --percent points"), expected);
    folder.run("train signs.csv --init-model model.gbt --n-estimators 1");
    folder.run("train bare.csv --target y --model bare.gbt");
    for command in [
        "predict model.gbt bare.csv",
        "eval model.gbt bare.csv",
        "train signs.csv --target y --valid bare.csv",
        "predict bare.gbt signs.csv",
    ] {
        folder.assert_fails(command, 1, "--percent points");
    }
}

#[test]
fn spellings_of_one_word_give_the_model_of_the_clean_file() {
    let folder = Folder::new();
    let line = |row: usize| format!("{},{}", ["North", "South"][row % 2], ["Yes", "No"][row % 2]);
    folder.write("clean.csv", &table("side,y", line));
    let slip =
        |row: usize| if row.is_multiple_of(7) { line(row).to_lowercase() } else { line(row) };
    folder.write("typed.csv", &table("side,y", slip));
    folder.run("train clean.csv --target y --model clean.gbt");
    let notes = folder.warnings("train typed.csv --target y --valid typed.csv");
    assert!(notes.contains("`no` beside `No`") && notes.contains("`north` beside `North`"));
    folder.run("train typed.csv --target y");
    assert_eq!(folder.read("model.gbt"), folder.read("clean.gbt"));

    // A pipe is read in batches, and cannot be opened again.
    let typed = std::fs::File::open(folder.0.path().join("typed.csv")).unwrap();
    let piped = folder.command("train - --target y --model piped.gbt").stdin(typed).output();
    assert!(piped.unwrap().status.success());
    assert_eq!(folder.read("piped.gbt"), folder.read("clean.gbt"));

    let kept = folder.json("train typed.csv --target y --keep-case");
    assert_eq!(kept["classes"], serde_json::json!(["No", "Yes", "no", "yes"]));
    folder.write("genes.csv", &table("x,y", |row| format!("{row},{}", ["Shh", "SHH"][row % 2])));
    folder.assert_fails("train genes.csv --target y", 1, "--keep-case");
}

#[test]
fn a_row_of_totals_without_a_label_is_not_scored() {
    let folder = Folder::new();
    let rows = table("id,x,y", |row| format!("r{row},{row},{}", 2 * row + 1));
    folder.write("clean.csv", &rows);
    folder.write("summed.csv", &format!("{rows},19900,40000\n"));
    folder.run("train clean.csv --target y --ignore id");
    folder.assert_fails("eval model.gbt summed.csv", 1, "line 202");
    folder.run("eval model.gbt summed.csv --keep-totals");
}

#[test]
fn months_are_times_in_any_spelling() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        &table("month,y", |row| format!("2023-{:02},{}.5", row % 12 + 1, row % 12)),
    );
    folder.run("train a.csv --target y");
    folder.write("b.csv", "month\nJul-23\n2023-07-01\n");
    let found = folder.numbers("predict model.gbt b.csv", "prediction");
    assert!(found.iter().all(|value| (value - 6.5).abs() < 0.2), "{found:?}");
    folder.write("c.csv", "month\n45108\n");
    folder.assert_fails("predict model.gbt c.csv", 1, "format the column as dates");
}
