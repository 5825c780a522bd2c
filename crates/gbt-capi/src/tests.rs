//! The functions, called as C calls them and held to the Rust API. `examples/quick_start.c` covers
//! the header and the linking.

#![allow(clippy::undocumented_unsafe_blocks, reason = "every pointer is to a local value")]

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};

use gbt::{Dataset, Params, Table};

use crate::data::*;
use crate::model::*;
use crate::predict::*;
use crate::status::{GbtStatus, gbt_last_error, guard};
use crate::train::gbt_train;

const ROWS: usize = 120;

/// Two columns of small whole numbers, row by row, and a function of them.
fn sample() -> (Vec<f64>, Vec<f64>) {
    let x: Vec<f64> = (0..ROWS).flat_map(|row| [(row % 7) as f64, (row % 3) as f64]).collect();
    let y = x.chunks(2).map(|row| row[0] * 0.5 + row[1] * row[1]).collect();
    (x, y)
}

fn text<'a>(text: *const c_char) -> Option<&'a str> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().unwrap())
}

#[track_caller]
fn ok(status: GbtStatus) {
    assert_eq!(status, GbtStatus::Ok, "{:?}", text(gbt_last_error()));
}

#[track_caller]
fn fails(status: GbtStatus, expected: GbtStatus, cause: &str) {
    let message = text(gbt_last_error()).unwrap();
    assert!(status == expected && message.contains(cause), "{status:?}: {message}");
}

fn dense<T>(values: &[T], order: i32) -> *mut GbtData {
    let (mut data, bits) = (null_mut(), 8 * size_of::<T>() as i32);
    ok(unsafe { gbt_data_dense(values.as_ptr().cast(), bits, ROWS, 2, order, &mut data) });
    data
}

fn set(data: *mut GbtData, field: &CStr, values: &[f64]) -> GbtStatus {
    unsafe { gbt_data_set_field(data, field.as_ptr(), values.as_ptr(), values.len()) }
}

fn try_train(data: *mut GbtData, name: &CStr, value: &CStr) -> (GbtStatus, *mut GbtModel) {
    let mut model = std::ptr::dangling_mut();
    (unsafe { gbt_train(data, null(), &name.as_ptr(), &value.as_ptr(), 1, &mut model) }, model)
}

fn train(data: *mut GbtData, labels: &[f64]) -> *mut GbtModel {
    ok(set(data, c"label", labels));
    let (status, model) = try_train(data, c"n_estimators", c"5");
    ok(status);
    model
}

fn predict(model: *mut GbtModel, data: *mut GbtData, outputs: usize) -> Vec<f64> {
    let mut out = vec![0.0; ROWS * outputs];
    ok(unsafe { gbt_predict(model, data, c"value".as_ptr(), 1, out.as_mut_ptr(), out.len()) });
    out
}

fn bytes(model: *mut GbtModel) -> Vec<u8> {
    let mut size = 0;
    ok(unsafe { gbt_model_to_bytes(model, c"gbt".as_ptr(), null_mut(), 0, &mut size) });
    let mut bytes = vec![0; size];
    ok(unsafe { gbt_model_to_bytes(model, c"gbt".as_ptr(), bytes.as_mut_ptr(), size, &mut size) });
    bytes
}

#[test]
fn every_layout_gives_the_model_that_rust_does() {
    let (x, y) = sample();
    let weights: Vec<f64> = (0..ROWS).map(|row| (row % 4) as f64).collect();
    let table = Table::from_rows(&x, 2).unwrap();
    let rows = Dataset::new(table.clone(), &y).with_weights(&weights);
    let expected = gbt::train(&Params::new().n_estimators(5), &rows).unwrap();

    let by_column: Vec<f32> = (0..2 * ROWS).map(|at| x[at % ROWS * 2 + at / ROWS] as f32).collect();
    let stored: Vec<usize> = (0..x.len()).filter(|&at| x[at] != 0.0).collect();
    let starts: Vec<i64> =
        (0..=ROWS).map(|r| stored.partition_point(|&at| at < 2 * r) as i64).collect();
    let (indices, values): (Vec<i32>, Vec<f64>) =
        stored.iter().map(|&at| (at as i32 % 2, x[at])).unzip();
    let (mut sparse, values) = (null_mut(), values.as_ptr().cast());
    ok(unsafe {
        gbt_data_csr(
            starts.as_ptr(),
            indices.as_ptr(),
            values,
            64,
            ROWS,
            2,
            stored.len(),
            &mut sparse,
        )
    });
    for data in [dense(&x, GBT_ROW_MAJOR), dense(&by_column, GBT_COLUMN_MAJOR), sparse] {
        ok(set(data, c"weight", &weights));
        let model = train(data, &y);
        assert_eq!(bytes(model), expected.to_bytes());
        assert_eq!(predict(model, data, 1), expected.predict(&table).unwrap());
        unsafe { (gbt_model_free(model), gbt_data_free(data)) };
    }
}

#[test]
fn names_and_levels_match_by_text() {
    let (x, y) = sample();
    let described = |values: &[f64], names: [&CStr; 2], column: usize, levels: [&CStr; 3]| {
        let data = dense(values, GBT_ROW_MAJOR);
        ok(unsafe { gbt_data_set_names(data, names.map(CStr::as_ptr).as_ptr(), 2) });
        ok(unsafe { gbt_data_set_levels(data, column, levels.map(CStr::as_ptr).as_ptr(), 3) });
        data
    };
    let data = described(&x, [c"size", c"town"], 1, [c"York", c"Bath", c"Ely"]);
    let reversed: Vec<f64> = x.chunks(2).flat_map(|row| [2.0 - row[1], row[0]]).collect();
    let other = described(&reversed, [c"town", c"size"], 0, [c"Ely", c"Bath", c"York"]);
    let model =
        train(data, &y.iter().map(|&y| if y > 3.0 { 7.0 } else { -1.0 }).collect::<Vec<_>>());
    assert_eq!(predict(model, other, 1), predict(model, data, 1));
    unsafe {
        assert_eq!([1, 2].map(|at| text(gbt_model_column(model, at))), [Some("town"), None]);
        assert_eq!([0, 1].map(|at| text(gbt_model_class(model, at))), [Some("-1"), Some("7")]);
    }
}

#[test]
fn several_labels_and_offsets_reach_training_and_prediction() {
    let (x, y) = sample();
    let data = dense(&x, GBT_ROW_MAJOR);
    ok(set(data, c"offset", &[0.0; ROWS]));
    let model = train(data, &[y.clone(), y.iter().map(|y| -y).collect()].concat());
    let before = predict(model, data, 2);
    ok(set(data, c"offset", &[3.0; ROWS]));
    assert!(predict(model, data, 2).iter().zip(before).all(|(a, b)| (a - b - 3.0).abs() < 1e-12));

    let (mut shap, mut pairs) = (vec![0.0; ROWS * 2 * 3], vec![0.0; ROWS * 2 * 9]);
    ok(unsafe { gbt_shap(model, data, 0, shap.as_mut_ptr(), shap.len()) });
    ok(unsafe { gbt_shap_interactions(model, data, 0, pairs.as_mut_ptr(), pairs.len()) });
    for parts in [shap.chunks(3), pairs.chunks(9)] {
        let sums = parts.map(|parts| parts.iter().sum::<f64>());
        assert!(sums.zip(predict(model, data, 2)).all(|(a, b)| (a - b).abs() < 1e-5));
    }
    ok(set(data, c"offset", &[]));
    fails(
        unsafe { gbt_shap(model, data, 0, shap.as_mut_ptr(), shap.len()) },
        GbtStatus::BadData,
        "offset",
    );
}

#[test]
fn each_kind_of_failure_has_its_code_and_cause() {
    use GbtStatus::{BadArgument, BadData, BadModel, BadParameter, System, Unsupported};
    let (x, y) = sample();
    let data = dense(&x, GBT_ROW_MAJOR);
    fails(try_train(data, c"max_depth", c"3").0, BadData, "no labels");
    let model = train(data, &y.iter().map(|y| y + 1e9).collect::<Vec<_>>());
    let (status, none) = try_train(data, c"max_dept", c"3");
    fails(status, BadParameter, "max_depth");
    assert!(none.is_null());
    fails(try_train(null_mut(), c"max_depth", c"3").0, BadArgument, "`data` is NULL");
    fails(try_train(data, c"\xff", c"3").0, BadArgument, "UTF-8");
    fails(set(data, c"weight", &[1.0; 2 * ROWS]), BadArgument, "240 values");
    fails(set(data, c"labels", &y), BadArgument, "`labels`");

    let (mut made, mut loaded, mut out, x) = (null_mut(), null_mut(), [0.0; 3], x.as_ptr().cast());
    let (value, out) = (c"value".as_ptr(), out.as_mut_ptr());
    unsafe {
        fails(gbt_data_dense(x, 16, ROWS, 2, 0, &mut made), BadArgument, "value_type");
        fails(gbt_data_dense(x, 64, ROWS, 2, 5, &mut made), BadArgument, "order");
        fails(
            gbt_data_dense(x, 64, usize::MAX, 2, 0, &mut made),
            BadArgument,
            "larger than memory",
        );
        fails(gbt_data_dense(x, 64, 0, usize::MAX, 1, &mut made), BadArgument, "columns");
        fails(gbt_data_dense(x, 64, ROWS, 2, 0, null_mut()), BadArgument, "`out` is NULL");
        fails(gbt_data_csr([0, 1].as_ptr(), &-1, x, 64, 1, 2, 1, &mut made), BadData, "column");
        fails(gbt_data_csr([-1, 1].as_ptr(), &0, x, 64, 1, 2, 1, &mut made), BadData, "ascend");
        fails(gbt_predict(model, data, value, 0, out, 3), BadArgument, "has 120");
        fails(gbt_importance(model, c"size".as_ptr(), out, 2), BadArgument, "total_gain");
        fails(gbt_model_from_bytes(bytes(model).as_ptr(), 40, &mut loaded), BadModel, "cut short");
        fails(gbt_model_load(c"".as_ptr(), &mut loaded), System, "os error");
        fails(
            gbt_model_to_bytes(model, c"onnx".as_ptr(), null_mut(), 0, &mut 0),
            Unsupported,
            "ONNX",
        );
    }
}

#[test]
fn results_fill_their_room_and_no_more() {
    type Call<'a> = &'a dyn Fn(*mut f64, usize) -> GbtStatus;
    const UNTOUCHED: f64 = -7.5;
    let (x, y) = sample();
    let data = dense(&x, GBT_ROW_MAJOR);
    let (model, value, gain) = (train(data, &y), c"value".as_ptr(), c"gain".as_ptr());
    let calls: [(usize, Call<'_>); 4] = [
        (ROWS, &|out, length| unsafe { gbt_predict(model, data, value, 1, out, length) }),
        (ROWS * 3, &|out, length| unsafe { gbt_shap(model, data, 1, out, length) }),
        (ROWS * 9, &|out, length| unsafe { gbt_shap_interactions(model, data, 1, out, length) }),
        (2, &|out, length| unsafe { gbt_importance(model, gain, out, length) }),
    ];
    for (length, call) in calls {
        let mut room = vec![UNTOUCHED; length + 2];
        let out = room.as_mut_ptr().wrapping_add(1);
        fails(call(out, length - 1), GbtStatus::BadArgument, "`length`");
        fails(call(out.wrapping_byte_add(1), length), GbtStatus::BadArgument, "not aligned");
        fails(call(null_mut(), length), GbtStatus::BadArgument, "is NULL");
        ok(call(out, length));
        let untouched = (0..room.len()).filter(|&at| room[at] == UNTOUCHED);
        assert!(untouched.eq([0, length + 1]));
    }
}

#[test]
fn null_and_empty_arguments_are_never_read() {
    use GbtStatus::BadArgument;
    let (mut data, mut model, gbt) = (null_mut(), null_mut(), c"gbt".as_ptr());
    unsafe {
        fails(gbt_data_dense(null(), 64, 1, 2, 0, &mut data), BadArgument, "`values` is NULL");
        fails(gbt_data_csr(null(), null(), null(), 64, 0, 2, 0, &mut data), BadArgument, "starts");
        ok(gbt_data_dense(null(), 64, 0, 1, 0, &mut data));
        fails(gbt_data_set_names(data, &null(), 1), BadArgument, "`names` is NULL");
        fails(gbt_data_set_levels(data, 1, null(), 0), BadArgument, "no column 1");
        fails(gbt_data_set_field(null_mut(), gbt, null(), 0), BadArgument, "`data` is NULL");
        fails(gbt_model_load(null(), &mut model), BadArgument, "`path` is NULL");
        fails(gbt_model_save(null(), gbt, gbt), BadArgument, "`model` is NULL");
        fails(gbt_model_info(null(), &mut Default::default()), BadArgument, "`model` is NULL");
        for entry in [gbt_model_column, gbt_model_class, gbt_model_note] {
            assert!(entry(null(), 0).is_null());
        }
        gbt_data_free(data);
        gbt_data_free(null_mut());
        gbt_model_free(null_mut());
    }
}

#[test]
fn a_model_outlives_its_data_and_its_texts_live_as_long() {
    let (x, y) = sample();
    let data = dense(&x, GBT_ROW_MAJOR);
    ok(set(data, c"label", &y));
    let (status, model) = try_train(data, c"gamma", c"1e9");
    ok(status);
    let (before, note) = (predict(model, data, 1), unsafe { gbt_model_note(model, 0) });
    unsafe { gbt_data_free(data) };
    drop((x, y));
    let (zeros, mut info) = ([0.0; 2 * ROWS], GbtModelInfo::default());
    assert_eq!(predict(model, dense(&zeros, GBT_ROW_MAJOR), 1), before);
    ok(unsafe { gbt_model_info(model, &mut info) });
    assert_eq!((info.columns, info.outputs, info.classes), (2, 1, 0));
    assert!(text(note).unwrap().contains("gamma"));
}

#[test]
fn a_panic_becomes_a_code() {
    fails(guard(|| panic!("on\0purpose")), GbtStatus::Internal, "purpose");
    std::thread::spawn(|| assert_eq!(text(gbt_last_error()), Some(""))).join().unwrap();
}
