//! The rows that every kept model answers for. They never change, since the answers cannot.

use gbt_model::{Model, Predict};
use gbt_table::{Column, ColumnType, Table};

const NAN: f64 = f64::NAN;
const DAY: f64 = 86_400.0;

/// A size, a count, a town, the seconds after 1.7e9, and an offset.
const ROWS: [(f64, f64, Option<&str>, f64, f64); 10] = [
    (0.0, 0.0, Some("Bath"), 0.0, 0.0),
    (1.25, 4.0, Some("Ely"), DAY, 1.0),
    (9.0, 1.0, Some("Hull"), 3.0 * DAY, -0.5),
    (4.5, 2.0, Some("York"), 2.0 * DAY, 0.0),
    (7.0, 3.0, Some("Zürich"), 1.5 * DAY, 0.25),
    (8.0, 4.0, Some("York"), 3.0 * DAY, 0.0),
    (2.0, 0.0, Some("Ely"), 0.0, 0.0),
    (NAN, 3.0, Some("Paris"), DAY, 0.0),
    (-1e9, NAN, None, NAN, 2.0),
    (1e9, 7.0, Some("Bath"), -DAY, 0.0),
];

/// The model's classes, if it has any, and a line of predictions for each row.
pub fn answers(model: &Model) -> String {
    let table = Table::from_named_columns([
        ("size", Column::new(ROWS.map(|row| row.0).to_vec())),
        ("count", Column::new(ROWS.map(|row| row.1).to_vec())),
        ("town", Column::from_texts(ROWS.map(|row| row.2))),
        ("day", Column::new(ROWS.map(|row| 1.7e9 + row.3).to_vec()).with_type(ColumnType::Time)),
    ]);
    let offsets = vec![Column::new(ROWS.map(|row| row.4).to_vec()); model.header().offsets];
    let values = model.predict_with(&table.unwrap(), &Predict::new().offsets(offsets)).unwrap();
    let classes = model.header().classes.iter().map(|classes| format!("{:?}\n", classes.names()));
    classes.chain(values.chunks(model.outputs()).map(|row| format!("{row:?}\n"))).collect()
}
