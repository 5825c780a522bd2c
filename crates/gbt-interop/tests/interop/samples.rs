//! Models that XGBoost and LightGBM trained, with their own predictions. They live outside the
//! repository.

use std::path::{Path, PathBuf};

use gbt_model::Model;
use gbt_table::Table;

pub struct Sample {
    pub name: String,
    pub model: Model,
    pub input: Table<'static>,
    expected: Vec<f64>,
}

fn read(path: PathBuf) -> Table<'static> {
    gbt_io::read(&path, &gbt_io::ReadOptions::default()).unwrap().table
}

fn sample(folder: PathBuf) -> Sample {
    let names = ["model.json", "model.ubj", "model.txt"];
    let file = names.iter().map(|name| folder.join(name)).find(|file| file.exists()).unwrap();
    let expected = read(folder.join("expected.parquet"));
    let columns = expected.columns().unwrap();
    let row = |row| columns.iter().map(move |column| column.values().get(row));
    Sample {
        name: folder.file_name().unwrap().to_str().unwrap().into(),
        model: gbt_interop::load(file).unwrap(),
        input: read(folder.join("input.parquet")),
        expected: (0..expected.rows()).flat_map(row).collect(),
    }
}

pub fn samples() -> Vec<Sample> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/models");
    let Ok(entries) = root.read_dir() else {
        eprintln!("skipped: ../shared/models is absent");
        return Vec::new();
    };
    let folders = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let samples: Vec<_> = folders.map(sample).collect();
    assert!(samples.len() >= 65);
    samples
}

#[track_caller]
pub fn assert_close(name: &str, found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "{name}");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_close, "{name}: prediction {at} is {found}, not {expected}");
    }
}

#[test]
fn imports_predict_as_their_libraries_do() {
    for Sample { name, model, input, expected, .. } in samples() {
        let tolerance = if name.starts_with("xgb") { 1e-5 } else { 1e-12 };
        assert_close(&name, &model.predict(&input).unwrap(), &expected, tolerance);
        assert_eq!(gbt_interop::from_bytes(&model.to_bytes()).unwrap(), model, "{name}");
    }
}
