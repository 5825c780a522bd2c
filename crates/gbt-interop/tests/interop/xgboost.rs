use gbt_model::{Importance, Output, Predict};
use gbt_table::{Kind, SparseRows, Table};

use crate::{assert_edits_refused, edit, predict, read};

/// 10, plus: 1 if column 0 is below 0.1 or missing; else 3 if column 1 is 1, 40 or missing; else 2.
pub const MODEL: &str = include_str!("xgboost.json");

#[test]
fn inputs_are_rounded_to_f32_and_must_be_below_the_threshold() {
    let under = f64::from(0.1f32.next_down());
    let rows = [under, under + 3e-9, under + 4e-9, 0.1, f64::NAN].map(|x| [x, 0.0]);
    assert_eq!(predict(&read(MODEL), &rows), [11.0, 11.0, 12.0, 12.0, 11.0]);
}

#[test]
fn no_number_is_below_minus_infinity() {
    let model = read(&edit(MODEL, &[("[0.1,", "[-Infinity,")]));
    let rows = [f64::NEG_INFINITY, -1e300, f64::INFINITY, f64::NAN].map(|x| [x, 0.0]);
    assert_eq!(predict(&model, &rows), [12.0, 12.0, 12.0, 11.0]);
}

#[test]
fn unlisted_codes_go_left_though_missing_ones_go_right() {
    let rows = [1.0, 40.0, f64::NAN, 0.0, 41.0, -1.0, 1e9].map(|code| [1.0, code]);
    assert_eq!(predict(&read(MODEL), &rows), [13.0, 13.0, 13.0, 12.0, 12.0, 12.0, 12.0]);
}

#[test]
fn an_absent_entry_is_missing_but_a_stored_zero_is_not() {
    let matrix = SparseRows::new(2, vec![0, 1, 3], vec![0, 0, 1], vec![1.0, 1.0, 0.0]).unwrap();
    assert_eq!(read(MODEL).predict(&Table::from_sparse(matrix).unwrap()).unwrap(), [13.0, 12.0]);
}

#[test]
fn names_gains_covers_and_node_numbers_are_kept() {
    let model = read(&edit(
        MODEL,
        &[
            ("\"c\"", "\"q\""),
            ("[0, 0, 1, 0, 0],\n          \"split_c", "[0, 0, 0, 0, 0], \"split_c"),
            (" NaN,", " 5.0,"),
        ],
    ));
    assert_eq!(model.header().schema.names().unwrap(), ["a \"NaN", "Infinity"]);
    assert_eq!(model.importance(Importance::Gain), [7.0, 5.0]);
    assert_eq!(model.importance(Importance::Cover), [10.0, 6.0]);
    let rows = Table::from_rows(&[0.0, 0.0, 1.0, 0.0, 1.0, 9.0], 2).unwrap();
    let leaves = model.predict_with(&rows, &Predict::new().output(Output::Leaf));
    assert_eq!(leaves.unwrap(), [1.0, 3.0, 4.0]);
}

#[test]
fn darts_weights_count_wherever_a_release_puts_them() {
    let (model, name) = ("\"model\": {", "\"name\": \"gbtree\"");
    let wrapped = "\"name\": \"gbtree\"}, \"name\": \"dart\", \"weight_drop\": [0.5]";
    let layouts: [&[_]; 3] = [
        &[(model, "\"gbtree\": {\"model\": {"), (name, wrapped)],
        &[(model, "\"weight_drop\": [0.5], \"model\": {")],
        &[(model, "\"model\": {\"weight_drop\": [0.5],")],
    ];
    for changes in layouts {
        assert_eq!(predict(&read(&edit(MODEL, changes)), &[[0.0, 0.0]]), [10.5]);
    }
}

#[test]
fn names_that_xgboost_cut_short_are_refused() {
    let cats =
        r#""cats": {"enc": [{"values": []}, {"offsets": [0, 2], "values": [-61, -87]}]}, "trees""#;
    let text = edit(MODEL, &[("\"trees\"", cats), ("[2, 1, 4]", "[3, 4, 1]")]);
    assert_eq!(*read(&text).header().schema.kind(1), Kind::Category(vec!["é".to_owned()].into()));
    assert_edits_refused(&text, &[["[3, 4, 1]", "[3, 3, 0]", "column 1 has categories outside"]]);
}

#[test]
fn what_gbt_cannot_reproduce_is_refused_by_name() {
    let cases = [
        ["\"gbtree\"", "\"gblinear\"", "gblinear"],
        ["\"tree_info\"", "\"tree_scales\": [2], \"tree_info\"", "tree_scales"],
        ["reg:squarederror", "reg:novel", "reg:novel"],
        ["\"split_type\": [0,", "\"split_type\": [2,", "split_type 2"],
        ["[2, 1, 4]", "[4, 0, 0]", "XGBoost 4"],
    ];
    assert_edits_refused(MODEL, &cases);
    let expectile = edit(MODEL, &[("reg:squarederror", "reg:expectileerror")]);
    let several = ["\"num_target\": \"1\"", "\"num_target\": \"2\"", "several expectiles"];
    assert_edits_refused(&expectile, &[several]);
}

#[test]
fn inconsistent_files_are_refused() {
    let cases = [
        ["[1, -1, 3,", "[1, -1, 0,", "reached twice"],
        ["[1, -1, 3,", "[1, -1, 5,", "out of range"],
        ["[1, -1, 3,", "[1, -1, -2,", "out of range"],
        ["[2, -1, 4,", "[2, -1, 3,", "reached twice"],
        ["\"split_indices\": [0,", "\"split_indices\": [2,", "does not fit its column"],
        ["[0.1, 1.0,", "[NaN, 1.0,", "does not fit its column"],
        ["[0.1, 1.0,", "[0.1, Infinity,", "not finite"],
        ["[10.0,", "[-10.0,", "cover"],
        ["\"num_nodes\": \"5\"", "\"num_nodes\": \"99999999999\"", "num_nodes"],
        ["\"num_trees\": \"1\"", "\"num_trees\": \"99999999999\"", "count differently"],
        ["\"num_class\": \"0\"", "\"num_class\": \"99999999999\"", "do not make rounds"],
        ["\"size_leaf_vector\": \"1\"", "\"size_leaf_vector\": \"9999999999\"", "values each"],
        ["\"2\", \"num_target", "\"99999999999\", \"num_target", "columns"],
        ["\"tree_info\": [0]", "\"tree_info\": [1]", "output"],
        ["\"id\": 0", "\"id\": 1", "id 0"],
        ["\"categories_sizes\": [2]", "\"categories_sizes\": [99999999999]", "out of range"],
        ["\"categories_nodes\": [2]", "\"categories_nodes\": [1]", "lacks its list"],
        ["[1, 40]", "[1, 4000000000]", "does not fit its column"],
        ["\"1E1\"", "\"[1,2]\"", "base_score"],
        ["reg:squarederror", "binary:logistic", "base_score"],
    ];
    assert_edits_refused(MODEL, &cases);
}
