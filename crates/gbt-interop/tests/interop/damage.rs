//! Files that were cut short, altered at random, or made to exhaust the reader.

use gbt_interop::{Format, from_bytes, to_bytes};
use gbt_table::Table;

use crate::{assert_refused, edit, lightgbm, read, xgboost};

fn files() -> [Vec<u8>; 3] {
    let ubjson = to_bytes(&read(xgboost::MODEL), Format::Ubjson).unwrap();
    let linear = edit(lightgbm::MODEL, &[lightgbm::LINEAR]);
    [xgboost::MODEL.trim_end().into(), ubjson, linear.trim_end().into()]
}

#[test]
fn every_truncation_is_refused() {
    for file in files() {
        // LightGBM's C library writes no more than this.
        let is_whole = |bytes: &[u8]| bytes.trim_ascii_end().ends_with(b"end of trees");
        for length in 0..file.len() {
            assert_eq!(from_bytes(&file[..length]).is_ok(), is_whole(&file[..length]), "{length}");
        }
    }
}

#[test]
fn an_altered_byte_gives_an_error_or_a_model_that_works() {
    let mut working = 0;
    for file in files() {
        for (at, byte) in (0..file.len()).flat_map(|at| b"\0\x7f\xff-09 [\"".map(|b| (at, b))) {
            let mut file = file.clone();
            file[at] = byte;
            let Ok(model) = from_bytes(&file) else { continue };
            let rows = Table::from_rows(&[1.0, 1.0, f64::NAN, 0.0], 2).unwrap();
            assert!(model.predict(&rows).unwrap().iter().all(|value| value.is_finite()));
            working += 1;
        }
    }
    assert!(working > 100);
}

#[test]
fn deep_nesting_and_absurd_lengths_are_refused() {
    let deep = |start: &[u8], part: &[u8]| from_bytes(&[start, &part.repeat(100_000)].concat());
    assert_refused(deep(b"{\"x\":", b"["), "damaged");
    assert_refused(deep(b"{\"learner\":{\"gradient_booster\":", b"{\"gbtree\":"), "recursion");
    assert_refused(deep(b"{U\x01x", b"["), "nested too deeply");
    assert_refused(deep(b"{U\x01x[$d#L\x7f", b"\xff"), "runs past its end");
    assert_refused(deep(b"{U\x01x[$[#I\x7f\x00", b"$Z#I\x7f\x00"), "empty items");
    assert_refused(from_bytes(b"size,town\n1,York\n"), "not a gbt model");
}
