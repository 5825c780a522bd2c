//! Files of every format version, which every later release must open. Nothing here trains.

#[path = "../kept/inputs.rs"]
mod inputs;

use std::fs;
use std::path::{Path, PathBuf};

use gbt_model::{FORMAT_VERSION, Model};

fn files(version: u32) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/kept/v{version}"));
    let paths = folder.read_dir().expect("see docs/model-format.md").map(|it| it.unwrap().path());
    let files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "gbt")).collect();
    assert!(files.len() >= 41, "files of version {version} are gone");
    files
}

#[test]
fn kept_files_predict_the_same_bits() {
    for file in (1..=FORMAT_VERSION).flat_map(files) {
        let expected = fs::read_to_string(file.with_extension("txt")).unwrap();
        assert_eq!(inputs::answers(&Model::load(&file).unwrap()), expected, "{}", file.display());
    }
}

/// So no field is lost in reading, though predictions may not depend on it.
#[test]
fn kept_files_of_this_version_are_written_back_as_they_are() {
    for file in files(FORMAT_VERSION) {
        let bytes = fs::read(&file).unwrap();
        assert!(Model::from_bytes(&bytes).unwrap().to_bytes() == bytes, "{}", file.display());
    }
}
