//! Scoring against a plain walk, and the model file.

use gbt_kernel::Key;
use gbt_model::{Branch, Error, Header, Importance, Model, Node, Output, Tree, write_atomically};
use gbt_objective::Link;
use gbt_table::{Column, Condition, Schema, SchemaOptions, SparseRows, Table};

const WIDTH: usize = 5;

/// Whole numbers below 20, with many zeros and some missing.
fn rows(count: usize) -> Vec<f64> {
    let cell =
        |at| [0.0, f64::NAN, Key::new(at).child(1).below(20) as f64][Key::new(at).below(5).min(2)];
    (0..(count * WIDTH) as u64).map(cell).collect()
}

/// A random model with two outputs. If `categorical`, column 0 has the levels 00 to 19.
fn model(categorical: bool) -> Model {
    let levels: Vec<String> = (0..20).map(|level| format!("{level:02}")).collect();
    let mut columns = vec![Column::new(vec![0.0; 20]); WIDTH];
    if categorical {
        columns[0] = Column::from_texts(levels.iter().map(|level| Some(&**level)));
    }
    let (schema, _) =
        Schema::learn(&Table::from_columns(columns).unwrap(), &SchemaOptions::default()).unwrap();
    let tree = |seed: u64| {
        let (key, mut nodes, mut count) = (Key::new(seed), Vec::new(), 1);
        while nodes.len() < count {
            let key = key.child(nodes.len() as u64);
            let branch = (count < 40 && key.unit() < 0.8).then(|| {
                let column = key.child(0).below(WIDTH);
                let condition = if categorical && column == 0 {
                    Condition::OneOf(
                        (0..20)
                            .filter(|&code| key.child(9 + u64::from(code)).unit() < 0.3)
                            .collect(),
                    )
                } else {
                    Condition::AtMost(key.child(1).below(20) as f64)
                };
                count += 2;
                Branch {
                    column,
                    condition,
                    missing_left: key.child(2).unit() < 0.5,
                    left: count - 2,
                    zero_missing: false,
                    gain: 3.0,
                }
            });
            nodes.push(Node { value: key.child(3).unit(), cover: 2.0, branch });
        }
        Tree::new(seed as usize % 2, nodes)
    };
    Model::new(Header::new(schema, Link::Softmax, vec![0.5, -1.0]), (0..60).map(tree).collect())
        .unwrap()
}

fn walk(tree: &Tree, row: &[f64]) -> usize {
    let mut node = 0;
    while let Some(branch) = &tree.nodes[node].branch {
        let value = row[branch.column];
        let left = if value.is_nan() { branch.missing_left } else { branch.condition.holds(value) };
        node = branch.left + usize::from(!left);
    }
    node
}

#[test]
fn batches_agree_with_a_plain_walk() {
    for (categorical, count) in [(false, 1), (false, 3001), (true, 130), (true, 3001)] {
        let (model, cells) = (model(categorical), rows(count));
        let mut tables = vec![Table::from_rows(&cells, WIDTH).unwrap()];
        if !categorical {
            let stored: Vec<usize> = (0..cells.len()).filter(|&at| cells[at] != 0.0).collect();
            let offsets =
                (0..=count).map(|row| stored.partition_point(|&at| at < row * WIDTH)).collect();
            let (columns, values): (Vec<u32>, Vec<f64>) =
                stored.iter().map(|&at| ((at % WIDTH) as u32, cells[at])).unzip();
            tables.push(
                Table::from_sparse(SparseRows::new(WIDTH, offsets, columns, values).unwrap())
                    .unwrap(),
            );
        }
        for table in &tables {
            let [leaves, margins, values] =
                [Output::Leaf, Output::Margin, Output::Value].map(|output| {
                    model
                        .predict_with(table, &gbt_model::Predict::new().output(output).threads(2))
                        .unwrap()
                });
            for (index, row) in cells.chunks(WIDTH).enumerate() {
                let mut sums = [0.0; 2];
                for (at, tree) in model.trees().iter().enumerate() {
                    assert_eq!(leaves[index * 60 + at], walk(tree, row) as f64);
                    sums[tree.output] += tree.nodes[walk(tree, row)].value;
                }
                let (a, b) = (sums[0] + 0.5, sums[1] - 1.0);
                assert_eq!(margins[2 * index..][..2], [a, b]);
                assert!((values[2 * index] - a.exp() / (a.exp() + b.exp())).abs() < 1e-14);
            }
        }
    }
}

#[test]
fn importance_adds_up_the_splits() {
    let model = model(true);
    let splits = model
        .trees()
        .iter()
        .flat_map(Tree::branches)
        .filter(|(_, branch)| branch.column == 3)
        .count() as f64;
    let of = |name: &str| model.importance(name.parse().unwrap())[3];
    let names = ["count", "gain", "total_gain", "cover", "total_cover"];
    assert_eq!(names.map(of), [splits, 3.0, 3.0 * splits, 2.0, 2.0 * splits]);
    assert!("gian".parse::<Importance>().is_err());
}

#[test]
fn a_saved_model_comes_back_whole_and_a_damaged_one_is_refused() {
    let (model, folder) = (model(true), tempfile::tempdir().unwrap());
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
    let mut bytes = model(false).to_bytes();
    bytes[8] += 1;
    assert!(matches!(
        Model::from_bytes(&with_checksum(bytes)),
        Err(Error::NewerFormat { found: 2 })
    ));
}

#[test]
fn nonsense_behind_a_good_checksum_is_refused_or_safe_to_score() {
    let whole = model(true);
    let bytes = Model::new(whole.header().clone(), whole.trees()[..2].to_vec()).unwrap().to_bytes();
    let (cells, mut refused) = (rows(20), 0);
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
