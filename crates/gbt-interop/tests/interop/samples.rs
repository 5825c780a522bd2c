//! Models that XGBoost and LightGBM trained, with their own predictions. They live outside the
//! repository.

use std::path::{Path, PathBuf};

use gbt_interop::Format;
use gbt_model::Model;
use gbt_table::Table;

struct Sample {
    name: String,
    model: Model,
    input: Table<'static>,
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

fn samples() -> Vec<Sample> {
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
fn assert_close(name: &str, found: &[f64], expected: &[f64], tolerance: f64) {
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

#[test]
fn imports_are_written_back_without_loss() {
    for Sample { name, model, input, expected } in samples() {
        let (formats, tolerance): (&[_], _) = match name.starts_with("xgb") {
            true => (&[Format::XGBoost, Format::Ubjson], 1e-5),
            false => (&[Format::LightGbm], 1e-12),
        };
        for &format in formats {
            let again = gbt_interop::from_bytes(&gbt_interop::to_bytes(&model, format).unwrap());
            assert_close(&name, &again.unwrap().predict(&input).unwrap(), &expected, tolerance);
        }
    }
}
