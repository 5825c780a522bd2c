//! Model files. Whatever loads must then work, as far as it does not refuse.

use gbt_core::table::{Condition, Kind};
use gbt_core::{Column, Importance, Model, Predict, SparseRows, Table};
use gbt_interop::{Format, from_bytes};
use gbt_kernel::Key;

use crate::choices::EXTREMES;
use crate::scoring;

/// A small file can claim millions of columns, and the work of using it rightly follows them.
const MOST_CELLS: usize = 300;

/// A gbt file, whose last four bytes are replaced by the right checksum.
pub fn gbt(input: &[u8]) {
    let Some((rest, _)) = input.split_last_chunk::<4>() else { return };
    if let Ok(model) = Model::from_bytes(&[rest, &crc32fast::hash(rest).to_le_bytes()].concat()) {
        exercise(&model, input);
    }
}

/// XGBoost's JSON or UBJSON.
pub fn xgboost(input: &[u8]) {
    foreign(input, &[Format::XGBoost, Format::Ubjson]);
}

/// LightGBM's text.
pub fn lightgbm(input: &[u8]) {
    foreign(input, &[Format::LightGbm]);
}

fn foreign(input: &[u8], formats: &[Format]) {
    if Format::from_content(input).is_some_and(|format| formats.contains(&format))
        && let Ok(model) = from_bytes(input)
    {
        exercise(&model, input);
    }
}

fn exercise(model: &Model, input: &[u8]) {
    let (header, key) = (model.header(), Key::new(crc32fast::hash(input).into()));
    if header.schema.width() * model.outputs() > MOST_CELLS {
        return;
    }
    let rows = [1, 9, 70][key.below(3)];
    let table = table_for(model, rows, key);
    let options = Predict::new().offsets(vec![Column::new(vec![0.5; rows]); header.offsets]);
    match key.child(0).below(4) {
        0 => scoring::check_row_by_row(model, &table, &options),
        1 => drop(scoring::explain(model, &table, &options)),
        2 => drop(scoring::exported(model, key.child(1).below(Format::NAMES.len()))),
        _ => {
            assert_eq!(model.output_names().len(), model.outputs());
            assert_eq!(model.importance(Importance::Gain).len(), header.schema.width());
            for tree in model.trees() {
                (0..tree.nodes.len()).for_each(|node| drop(tree.describe(&header.schema, node)));
            }
            _ = model.predict_with(&table, &options.strict(true));
        }
    }
}

/// Rows on and beside the model's thresholds, with known and unknown levels.
fn table_for(model: &Model, rows: usize, key: Key) -> Table<'static> {
    let schema = &model.header().schema;
    let mut numbers = EXTREMES.to_vec();
    for (_, branch) in model.trees().iter().flat_map(|tree| tree.branches()) {
        match &branch.condition {
            &Condition::AtMost(at) => numbers.extend([at, at.next_up(), (at as f32).into()]),
            Condition::OneOf(codes) => numbers.extend(codes.last().map(|&code| f64::from(code))),
        }
    }
    let draws =
        |column: usize| (0..rows as u64).map(move |row| key.child(column as u64).child(row));
    let number = |key: Key| numbers[key.below(numbers.len())];
    if schema.names().is_none() && schema.is_plain() && schema.width() > 0 && key.unit() < 0.3 {
        let columns: Vec<_> = draws(0).map(|key| key.below(schema.width()) as u32).collect();
        let values: Vec<_> = draws(1).map(number).collect();
        let matrix = SparseRows::new(schema.width(), (0..=rows).collect(), columns, values);
        return Table::from_sparse(matrix.unwrap()).unwrap();
    }
    let columns = (0..schema.width()).map(|at| match schema.kind(at) {
        Kind::Category(known) => {
            let level = |key: Key| known.levels().get(key.below(known.levels().len() + 1));
            Column::from_texts(draws(at).map(|key| Some(level(key).map_or("?", String::as_str))))
        }
        Kind::Time => Column::new(draws(at).map(number).collect::<Vec<_>>())
            .with_type(gbt_core::table::ColumnType::Time),
        Kind::Number | Kind::Code => Column::new(draws(at).map(number).collect::<Vec<_>>()),
    });
    Table::from_columns(columns).unwrap()
}
