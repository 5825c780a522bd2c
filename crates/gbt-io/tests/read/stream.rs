//! Streams against whole reads. Every other test's file also passes through [`read_both_ways`].

use std::mem::discriminant;
use std::path::Path;

use gbt_io::{EmptyRows, Error, Frame, Next, ReadOptions, Stream};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_mentions, read_as};

/// The batches that stand at the end, and the number of restarts.
fn drain(stream: &mut Stream) -> Result<(Vec<Frame>, usize), Error> {
    let (mut batches, mut restarts) = (Vec::new(), 0);
    loop {
        match stream.next_batch()? {
            Next::Batch(frame) => batches.push(frame),
            Next::Restart => (batches, restarts) = (Vec::new(), restarts + 1),
            Next::End => return Ok((batches, restarts)),
        }
    }
}

/// All that a frame says of one row.
fn row(frame: &Frame, row: usize) -> impl PartialEq + std::fmt::Debug + use<> {
    let columns = frame.table.columns().unwrap_or_default().iter();
    let columns = columns.chain(&frame.labels).chain(&frame.queries);
    let cells: Vec<_> = columns.map(|c| (discriminant(c.column_type()), c.text(row))).collect();
    let entries = frame.table.sparse().map(|matrix| {
        let mut values = Vec::new();
        matrix.read_values(row..row + 1, &mut values);
        format!("{:?} {values:?}", matrix.columns(row..row + 1))
    });
    (frame.origin.locate(row), cells, entries)
}

/// Reads a file whole, and checks that a stream of small batches gives the same rows or error.
pub fn read_both_ways(path: &Path, options: &ReadOptions) -> Result<Frame, Error> {
    let whole = gbt_io::read(path, options);
    let size = path.metadata().map_or(0, |found| found.len() as usize);
    for budget in if size < 4096 { vec![1, 300] } else { vec![2 * size] } {
        let streamed = Stream::open(path, options, budget).and_then(|mut s| drain(&mut s));
        let (whole, (batches, restarts)) = match (&whole, streamed) {
            (Ok(whole), Ok(streamed)) => (whole, streamed),
            // Which damaged page is met first depends on the batches.
            (Err(Error::File { .. }), Err(Error::File { .. })) => continue,
            (whole, streamed) => {
                let error = whole.as_ref().err().map(Error::to_string);
                assert_eq!(streamed.err().map(|error| error.to_string()), error, "{budget}");
                continue;
            }
        };
        assert!(restarts <= 1 && !batches.is_empty());
        let mut first = 0;
        for batch in &batches {
            assert_eq!((&batch.header, batch.table.names()), (&whole.header, whole.table.names()));
            let rows = batch.origin.rows();
            assert!(rows > 0 || batches.len() == 1);
            for at in (0..rows).step_by(1 + rows / 100) {
                assert_eq!(row(batch, at), row(whole, first + at), "{budget}");
            }
            first += rows;
        }
        assert_eq!(first, whole.origin.rows());
    }
    whole
}

fn file(content: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

#[test]
fn only_rows_that_change_earlier_ones_cause_a_restart() {
    for (early, late, expected) in [
        ("1.5\ta", "2\tb", 0),
        ("13/01/2024\ta", "01/02/2024\ta", 0),
        // Nothing is given while the order is open.
        ("01/02/2024\ta", "13/01/2024\ta", 0),
        ("1\ta", "0.5\ta", 1),
        ("1.234\ta", "0,5\ta", 1),
        ("\ta", "word\ta", 1),
    ] {
        let file = file(&format!("x\ty\n{}{late}\n", format!("{early}\n").repeat(500)));
        let mut stream = Stream::open(file.path(), &ReadOptions::default(), 2000).unwrap();
        let (batches, restarts) = drain(&mut stream).unwrap();
        assert!(batches.len() > 3);
        assert_eq!(restarts, expected, "{early} then {late}");
        stream.rewind();
        let (again, restarts) = drain(&mut stream).unwrap();
        assert_eq!((row(&again[0], 0), restarts), (row(&batches[0], 0), 0));
        read_both_ways(file.path(), &ReadOptions::default()).unwrap();
    }
}

#[test]
fn a_scale_is_in_doubt_only_once_the_column_is_known_to_be_numbers() {
    let options = ReadOptions { percentages: Some(vec!["a".into()]), ..Default::default() };
    assert_eq!(crate::csv_with("a,b\n1,x\nred,y\nblue,z\n", &options)[0], "a: Text 1|red|blue");
    assert_mentions(read_as("a.csv", "a,b\n1,x\n2,y\n", &options).unwrap_err(), &["--percent"]);
}

#[test]
fn a_file_that_changes_is_named() {
    for content in ["x,y\n1,2\n3,4\n5,6\n", "1 1:2\n0 1:3\n1 2:1\n"] {
        let file = file(content);
        let mut stream = Stream::open(file.path(), &ReadOptions::default(), 1).unwrap();
        assert!(matches!(stream.next_batch(), Ok(Next::Batch(_))));
        std::fs::write(&file, content.repeat(2)).unwrap();
        let name = file.path().display().to_string();
        assert_mentions(drain(&mut stream).unwrap_err(), &[&name, "changed"]);
    }
}

#[test]
fn a_cell_can_be_longer_than_the_budget() {
    let note = "line\r\n".repeat(100_000) + "end";
    let file = file(&format!("n,note\n{}2,\"{note}\"\n3,b\n", "1,a\n".repeat(300)));
    let mut stream = Stream::open(file.path(), &ReadOptions::default(), 1000).unwrap();
    let batches = drain(&mut stream).unwrap().0;
    let notes = batches.iter().flat_map(|batch| {
        (0..batch.table.rows()).filter_map(|row| batch.table.columns().unwrap()[1].text(row))
    });
    assert!(notes.skip(299).eq(["a", &note, "b"]));
}

#[test]
fn the_estimate_covers_the_table() {
    let file = file(&format!("x,y\n{}", "0.1,0.2\n".repeat(500_000)));
    let bytes = gbt_io::estimated_bytes(file.path(), &ReadOptions::default()).unwrap().unwrap();
    assert!((8_000_000..32_000_000).contains(&bytes), "{bytes}");
    assert_eq!(gbt_io::estimated_bytes("-".as_ref(), &ReadOptions::default()).unwrap(), None);
}

const CELLS: [&str; 18] = [
    "",
    "1",
    "2",
    "-3",
    "0.5",
    "0,5",
    "1.234",
    "1,234",
    "NA",
    "word",
    "Total",
    "5%",
    "$5",
    "01/02/2024",
    "13/01/2024",
    "2024-01-31",
    "12:30",
    "\"a\n;b\"",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// Each column draws on two cells and then on a third, so that late rows often matter.
    #[test]
    fn batches_of_csv_join_to_the_whole(
        header in prop::sample::select(vec!["a;b", ";b", "a;"]),
        palettes in prop::array::uniform2(prop::array::uniform3(prop::sample::select(&CELLS[..]))),
        rows in prop::collection::vec(prop::array::uniform2(0..2usize), 0..30),
        last in prop::array::uniform2(0..3usize),
        ending in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
        empty_rows in prop::sample::select(vec![EmptyRows::Skip, EmptyRows::Keep, EmptyRows::Refuse]),
    ) {
        let line = |[a, b]: [usize; 2]| format!("{};{}{ending}", palettes[0][a], palettes[1][b]);
        let body: String = rows.into_iter().chain([last]).map(line).collect();
        let options = ReadOptions { empty_rows: Some(empty_rows), ..Default::default() };
        drop(read_as("a.csv", format!("{header}{ending}{body}"), &options));
    }

    #[test]
    fn batches_of_libsvm_join_to_the_whole(
        text in "((1|0|0\\.5) (qid:[12] )?([0-4]:1 )?([5-9]:2)?\n|# note\n|\n){1,12}"
    ) {
        drop(read_as("a.svm", text, &ReadOptions::default()));
    }
}
