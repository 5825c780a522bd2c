//! The model file, and what is read off the trees.

use gbt_model::{Error, Importance, Model, Tree, write_atomically};
use gbt_table::Table;

use crate::random::{Leaves, Recipe, WIDTH};

fn model() -> Model {
    Recipe { outputs: 2, leaves: Leaves::Mixed, splits: 20, ..Recipe::new(0) }.model()
}

#[test]
fn importance_adds_up_the_splits() {
    let model = model();
    let nodes = model.trees().iter().flat_map(Tree::branches);
    let covers: Vec<f64> =
        nodes.filter(|(_, branch)| branch.column == 3).map(|(node, _)| node.cover).collect();
    let (splits, cover) = (covers.len() as f64, covers.iter().sum::<f64>());
    let of = |name: &str| model.importance(name.parse().unwrap())[3];
    let names = ["count", "gain", "total_gain", "cover", "total_cover"];
    assert_eq!(names.map(of), [splits, 3.0, 3.0 * splits, cover / splits, cover]);
    assert!("gian".parse::<Importance>().is_err());
}

#[test]
fn a_saved_model_comes_back_whole_and_a_damaged_one_is_refused() {
    let (model, folder) = (model(), tempfile::tempdir().unwrap());
    model.save(folder.path().join("model.gbt")).unwrap();
    assert_eq!(Model::load(folder.path().join("model.gbt")).unwrap(), model);

    let bytes = model.to_bytes();
    for at in (0..20).chain((20..bytes.len()).step_by(97)) {
        let mut altered = bytes.clone();
        altered[at] ^= 0x10;
        assert!(Model::from_bytes(&altered).is_err() && Model::from_bytes(&bytes[..at]).is_err());
    }
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_later_format_asks_for_an_upgrade() {
    let mut bytes = model().to_bytes();
    bytes[8] += 1;
    assert!(matches!(
        Model::from_bytes(&with_checksum(bytes)),
        Err(Error::NewerFormat { found: 2 })
    ));
}

#[test]
fn nonsense_behind_a_good_checksum_is_refused_or_safe_to_score() {
    let whole = model();
    let bytes = Model::new(whole.header().clone(), whole.trees()[..4].to_vec()).unwrap().to_bytes();
    let (cells, mut refused) = (Recipe::new(0).rows(20), 0);
    for (at, flip) in (12..bytes.len() - 4).flat_map(|at| [(at, 1), (at, 0x42)]) {
        let mut altered = bytes.clone();
        altered[at] ^= flip;
        let scored = Model::from_bytes(&with_checksum(altered))
            .and_then(|model| model.predict(&Table::from_rows(&cells, WIDTH)?));
        refused += usize::from(scored.is_err());
    }
    assert!(refused > 500);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gbt");
    std::fs::write(&path, "old").unwrap();
    let full = |out: &mut dyn std::io::Write| {
        out.write_all(&[0; 1 << 20]).and(Err(std::io::ErrorKind::StorageFull.into()))
    };
    assert!(write_atomically(&path, full).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
