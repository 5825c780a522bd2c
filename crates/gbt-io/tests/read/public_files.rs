//! Files from other projects, which live outside the repository because of their licences.

use std::path::{Path, PathBuf};

use gbt_io::{Columns, Frame, ReadOptions};
use gbt_table::{ColumnType, Kind};
use serde_json::Value;

use crate::{assert_mentions, show_column};

fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(folder);
    if !path.exists() {
        eprintln!("skipped: ../shared/{folder} is absent");
    }
    path.exists().then_some(path)
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn read(path: &Path) -> Frame {
    gbt_io::read(path, &ReadOptions::default()).unwrap()
}

#[test]
fn csv_spectrum_gives_its_expected_rows() {
    let Some(folder) = shared("formats/csv-spectrum") else { return };
    for path in files(&folder.join("csvs")) {
        let json = folder.join("json").join(path.file_name().unwrap()).with_extension("json");
        let rows: Vec<Value> = serde_json::from_slice(&std::fs::read(json).unwrap()).unwrap();
        let names = rows[0].as_object().unwrap().keys();
        let kinds = names.map(|name| (name.clone(), Kind::Category(Default::default()))).collect();
        let mut frame = gbt_io::read(&path, &ReadOptions { kinds, ..Default::default() }).unwrap();
        assert_eq!(frame.table.rows(), rows.len());
        for name in &frame.header {
            let column = frame.table.remove(name).unwrap();
            for (at, row) in rows.iter().enumerate() {
                assert_eq!(row[name], column.text(at).unwrap_or_default(), "{path:?}");
            }
        }
    }
}

#[test]
fn every_parquet_file_reads_and_matches_its_expected_values() {
    let Some(folder) = shared("formats/parquet") else { return };
    for path in files(&folder).filter(|path| path.extension().unwrap() == "parquet") {
        let table = read(&path).table;
        assert!(table.rows() > 0, "{path:?}");
        let expected = PathBuf::from(path.to_string_lossy().replace(".parquet", "_expect.csv"));
        if expected.exists() {
            let columns = table.columns().unwrap();
            let is_text = |at: usize| matches!(columns[at].column_type(), ColumnType::Text(_));
            let header = ReadOptions { columns: Columns::Only(Vec::new()), ..Default::default() };
            let names = gbt_io::read(&expected, &header).unwrap().header.into_iter().enumerate();
            let texts = names.filter(|(at, _)| is_text(*at));
            let kinds = texts.map(|(_, name)| (name, Kind::Category(Default::default()))).collect();
            let csv =
                gbt_io::read(&expected, &ReadOptions { kinds, ..Default::default() }).unwrap();
            for (found, expected) in columns.iter().zip(csv.table.columns().unwrap()) {
                let same = |row| found.text(row) == expected.text(row);
                assert!((0..table.rows()).all(same), "{path:?}: {found:?} {expected:?}");
            }
        }
    }
    let mut table = read(&folder.join("alltypes_plain.snappy.parquet")).table;
    assert_eq!(show_column(&table.remove("timestamp_col").unwrap()), "Time 1238544000|1238544060");
}

#[test]
fn messy_csv_reads_once_its_message_is_followed() {
    let Some(folder) = shared("formats/messy-csv") else { return };
    let latin = ReadOptions { encoding: Some("windows-1252".into()), ..Default::default() };
    let point = ReadOptions { decimal: Some('.'), ..Default::default() };
    let kinds = [("age".into(), Kind::Category(Default::default()))].into();
    let age = ReadOptions { kinds, ..Default::default() };
    for (name, flag, options, shape) in [
        ("avengers.csv", "--encoding", &latin, (173, 21)),
        ("biopics.csv", "--encoding", &latin, (761, 14)),
        ("drug-use-by-age.csv", "--categorical age", &age, (17, 28)),
        ("FY09_EDU_Recipients_by_State.csv", "--decimal", &point, (52, 9)),
    ] {
        let path = folder.join(name);
        assert_mentions(gbt_io::read(&path, &ReadOptions::default()).unwrap_err(), &[name, flag]);
        let table = gbt_io::read(&path, options).unwrap().table;
        assert_eq!((table.rows(), table.width()), shape, "{name}");
    }
    let gross = read(&folder.join("movies.csv")).table.remove("domgross").unwrap();
    assert_eq!((gross.column_type(), gross.len()), (&ColumnType::Integer, 1794));
    let survey = gbt_io::read(&folder.join("steak-risk-survey.csv"), &ReadOptions::default());
    assert_mentions(survey.unwrap_err(), &["line 2", "second header"]);
}

#[test]
fn every_data_set_has_its_listed_rows() {
    let Some(folder) = shared("data") else { return };
    let index: Value =
        serde_json::from_slice(&std::fs::read(folder.join("index.json")).unwrap()).unwrap();
    for (name, set) in index.as_object().unwrap() {
        let rows: usize = files(&folder.join(name)).map(|path| read(&path).table.rows()).sum();
        assert_eq!(set["rows"], rows, "{name}");
    }
}
