//! Text files. An input is the file and then, if it has a byte of 1, choices of options.

use std::mem::discriminant;
use std::path::Path;

use gbt_core::table::{Kind, Schema, SchemaOptions};
use gbt_io::{
    Columns, DateOrder, EmptyRows, Error, Format, Frame, Next, Percent, ReadOptions, Stream,
};

use crate::choices::Choices;

/// A stream of CSV gives what a whole read does, and training's schema reads its own file again.
pub fn csv(input: &[u8]) {
    let (file, mut choices) = split(input);
    let budget = choices.pick(&[300, 1, 2000]);
    let name = |choices: &mut Choices<'_>| choices.pick(&["a", "b", "c"]).to_owned();
    let mut options = ReadOptions { format: Some(Format::Csv), ..ReadOptions::default() };
    while !choices.0.is_empty() {
        let choices = &mut choices;
        match choices.below(12) {
            0 => options.delimiter = Some(choices.byte()),
            1 => options.decimal = Some(choices.pick(&['.', ','])),
            2 => {
                options.date_order =
                    Some(choices.pick(&[DateOrder::DayFirst, DateOrder::MonthFirst]))
            }
            3 => options.encoding = Some(choices.pick(&["latin1", "utf-16le", "sjis"]).into()),
            4 => options.empty_rows = Some(choices.pick(&[EmptyRows::Keep, EmptyRows::Refuse])),
            5 => options.keep_totals = true,
            6 => options.columns = Columns::Except(vec![name(choices)]),
            7 => options.copies = vec![name(choices)],
            8 => options.labels = Some((name(choices), 3)),
            9 => options.percentages = Some(vec![name(choices)]),
            10 => options.percent = Some(choices.pick(&[Percent::Points, Percent::Fraction])),
            _ => {
                let levels =
                    Kind::Category(["1", "NA", " x", "x "].map(String::from).to_vec().into());
                let kinds = [Kind::Number, Kind::Time, Kind::Code, levels];
                options.kinds.insert(name(choices), choices.pick(&kinds));
            }
        }
    }
    let Some(frame) = read_both_ways(file.path(), &options, budget) else { return };
    let (schema, _) = Schema::learn(&frame.table, &SchemaOptions::default()).unwrap();
    if options.kinds.is_empty() && options.percentages.is_none() {
        let names = frame.table.names().unwrap_or_default().iter().cloned().enumerate();
        options.kinds = names.map(|(at, name)| (name, schema.kind(at).clone())).collect();
        let again = gbt_io::read(file.path(), &options).unwrap().table;
        let cells = |table| {
            let features = schema.bind(table).unwrap();
            let row = |row| (0..schema.width()).map(|at| features.get(row, at)).collect::<Vec<_>>();
            format!("{:?}", (0..features.rows()).map(row).collect::<Vec<_>>())
        };
        assert_eq!(cells(&again), cells(&frame.table));
    }
}

/// A stream of LIBSVM gives what a whole read does.
pub fn libsvm(input: &[u8]) {
    let (file, mut choices) = split(input);
    let budget = choices.pick(&[300, 1, 2000]);
    let format = choices.pick(&[Some(Format::Libsvm), None]);
    let encoding = choices.pick(&[None, Some("latin1"), Some("utf-16le")]).map(String::from);
    read_both_ways(file.path(), &ReadOptions { format, encoding, ..Default::default() }, budget);
}

fn split(input: &[u8]) -> (tempfile::NamedTempFile, Choices<'_>) {
    let mut parts = input.splitn(2, |&byte| byte == 1);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut file, parts.next().unwrap_or_default()).unwrap();
    (file, Choices(parts.next().unwrap_or_default()))
}

fn read_both_ways(path: &Path, options: &ReadOptions, budget: usize) -> Option<Frame> {
    match (gbt_io::read(path, options), streamed_rows(path, options, budget)) {
        (Ok(whole), Ok(streamed)) => {
            assert_eq!(streamed, rows(&whole).collect::<Vec<_>>());
            Some(whole)
        }
        // Of several faults, each may meet another first.
        (Err(_), Err(_)) => None,
        (whole, streamed) => panic!("whole: {:?}\nstreamed: {:?}", whole.err(), streamed.err()),
    }
}

fn streamed_rows(path: &Path, options: &ReadOptions, budget: usize) -> Result<Vec<String>, Error> {
    let (mut stream, mut all, mut restarts) = (Stream::open(path, options, budget)?, Vec::new(), 0);
    loop {
        match stream.next_batch()? {
            Next::Batch(frame) => all.extend(rows(&frame)),
            Next::Restart => (all, restarts) = (Vec::new(), restarts + 1),
            Next::End => return Ok(all),
        }
        assert!(restarts <= 1);
    }
}

/// All that a frame says of each row.
fn rows(frame: &Frame) -> impl Iterator<Item = String> {
    (0..frame.origin.rows()).map(|row| {
        let columns = frame.table.columns().unwrap_or_default().iter();
        let columns = columns.chain(&frame.labels).chain(&frame.queries);
        let cells: Vec<_> = columns.map(|c| (discriminant(c.column_type()), c.text(row))).collect();
        let entries = frame.table.sparse().map(|matrix| {
            let mut values = Vec::new();
            matrix.read_values(row..row + 1, &mut values);
            (matrix.columns(row..row + 1), values)
        });
        format!("{:?}", (frame.origin.locate(row), frame.table.names(), cells, entries))
    })
}
