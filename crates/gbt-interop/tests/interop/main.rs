//! Imports are held to their own libraries' predictions, and exports to the model's. The Python
//! package's `test_exports.py` runs the other libraries themselves.

mod damage;
mod exports;
mod lightgbm;
mod samples;
mod xgboost;

use gbt_model::Model;
use gbt_table::Table;

/// `text` with each change made once.
#[track_caller]
fn edit(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

#[track_caller]
fn read(text: &str) -> Model {
    gbt_interop::from_bytes(text.as_bytes()).unwrap()
}

#[track_caller]
fn predict(model: &Model, rows: &[[f64; 2]]) -> Vec<f64> {
    model.predict(&Table::from_rows(rows.as_flattened(), 2).unwrap()).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, gbt_interop::Error>, reason: &str) {
    let message = result.err().unwrap_or_else(|| panic!("not refused: {reason}")).to_string();
    assert!(message.contains(reason), "{message:?} lacks {reason:?}");
}

/// Each case is a text to find, its replacement, and a part of the refusal.
#[track_caller]
fn assert_edits_refused(text: &str, cases: &[[&str; 3]]) {
    for &[old, new, reason] in cases {
        assert_refused(gbt_interop::from_bytes(edit(text, &[(old, new)]).as_bytes()), reason);
    }
}
