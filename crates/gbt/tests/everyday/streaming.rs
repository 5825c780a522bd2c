//! Applying a model to a file in small batches.

use std::path::{Path, PathBuf};

use gbt::io::Form;
use gbt::{Files, Model, Params, Predict, SheetOptions, Trainer};

/// A model of three classes, and a file whose last row changes how `x` reads in all the others.
fn setting(folder: &Path) -> (Model, PathBuf) {
    let path = folder.join("rows.tsv");
    let line = |row: usize| {
        format!(
            "{row:04}\t1.{:03}\t{}\tc{}\n",
            row % 500,
            ["York", "Bath"][row % 2],
            row % 500 / 200
        )
    };
    let rows: String = (0..1500).map(line).collect();
    std::fs::write(&path, format!("id\tx\ttown\ty\n{rows}last\t0,5\tYork\tc0\n")).unwrap();
    let (files, params) = (Files::new().target("y").ignore("id"), Params::new().n_estimators(4));
    (files.train(Trainer::new(&params), &path, &[]).unwrap().model, path)
}

fn small() -> Files {
    let mut files = Files::new();
    files.budget = Some(40_000);
    files
}

#[test]
fn batches_give_what_the_whole_table_does() {
    let folder = tempfile::tempdir().unwrap();
    let (model, path) = setting(folder.path());
    let table = Files::new().features(&model, &path, None).unwrap().0;
    let offsets: Vec<f64> = (0..1501).map(f64::from).collect();
    let options = |rows: usize| Predict::new().output(gbt::Output::Margin).offset(&offsets[..rows]);
    let expected = model.predict_with(&table, &options(1501)).unwrap();
    assert_eq!(small().predict_with(&model, &path, options(1501)).unwrap(), expected);
    assert!(small().predict_with(&model, &path, options(1500)).is_err());

    for form in [Form::Csv, Form::Json, Form::Parquet] {
        for make in [Files::prediction_sheet, Files::contribution_sheet] {
            let mut options = SheetOptions::default();
            (options.form, options.keep) = (form, vec!["id".into()]);
            let [whole, batched] = [Files::new(), small()].map(|files| {
                let mut bytes = Vec::new();
                make(&files, &model, path.clone(), &options)
                    .unwrap()
                    .0
                    .write_to(&mut bytes)
                    .unwrap();
                if form == Form::Parquet {
                    cells(folder.path(), &bytes)
                } else {
                    String::from_utf8(bytes).unwrap()
                }
            });
            assert!(
                whole == batched && whole.contains("0007") && whole.contains("last"),
                "{form:?}"
            );
        }
    }
}

fn cells(folder: &Path, parquet: &[u8]) -> String {
    let path = folder.join("out.parquet");
    std::fs::write(&path, parquet).unwrap();
    let table = gbt::io::read(&path, &Default::default()).unwrap().table;
    let columns = table.columns().unwrap().iter();
    columns.flat_map(|column| (0..column.len()).filter_map(|row| column.text(row))).collect()
}

#[test]
fn a_fault_in_a_late_batch_has_its_own_line() {
    let folder = tempfile::tempdir().unwrap();
    let (model, path) = setting(folder.path());
    std::fs::write(&path, format!("x,town\n{},York\n", "1200,York\n".repeat(3000))).unwrap();
    let error = small().predict_with(&model, &path, Predict::new().strict(true)).unwrap_err();
    assert!(error.to_string().contains("line 3002, column `x`"), "{error}");
}
