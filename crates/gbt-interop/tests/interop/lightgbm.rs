use gbt_model::{Importance, Model, NEAR_ZERO};
use gbt_table::{Column, Table};

use crate::{assert_edits_refused, assert_refused, edit, predict, read};

/// 1 if `size` is at most −1; else 2 if `town` is 0 or 2; else 3.
pub const MODEL: &str = include_str!("lightgbm.txt");

pub const LINEAR: (&str, &str) = (
    "is_linear=0",
    "is_linear=1\nleaf_const=5 6 7\nnum_features=0 1 0\nleaf_features= 0\nleaf_coeff= 2",
);

fn by_size(changes: &[(&str, &str)], sizes: &[f64]) -> Vec<f64> {
    let rows: Vec<_> = sizes.iter().map(|&size| [size, 0.0]).collect();
    predict(&read(&edit(MODEL, changes)), &rows)
}

pub fn by_name(model: &Model, sizes: Column<'_>, towns: [&str; 3]) -> Vec<f64> {
    let columns = [("size", sizes), ("town", Column::from_texts(towns.map(Some)))];
    model.predict(&Table::from_named_columns(columns).unwrap()).unwrap()
}

#[test]
fn each_missing_type_has_its_rule() {
    let sizes = [-1.0, (-1f64).next_up(), f64::NAN, 0.0, NEAR_ZERO, NEAR_ZERO.next_up()];
    assert_eq!(by_size(&[], &sizes), [1.0, 2.0, 2.0, 2.0, 2.0, 2.0]);
    assert_eq!(by_size(&[("=2 9", "=6 9")], &sizes), [1.0, 2.0, 1.0, 1.0, 1.0, 2.0]);
    assert_eq!(by_size(&[("=2 9", "=10 9")], &sizes), [1.0, 2.0, 1.0, 2.0, 2.0, 2.0]);
}

#[test]
fn tiny_inputs_are_zeros() {
    let sizes = [-1e-34, -NEAR_ZERO, NEAR_ZERO, 1e-34];
    assert_eq!(by_size(&[("=-1 0", "=0 0")], &sizes), [1.0, 1.0, 1.0, 2.0]);
    assert_eq!(by_size(&[("=-1 0", "=-1.0000000180025095e-35 0")], &sizes), [1.0, 2.0, 2.0, 2.0]);
}

#[test]
fn a_linear_leaf_falls_back_on_its_value() {
    assert_eq!(by_size(&[LINEAR], &[-2.0, 4.0, f64::NAN]), [5.0, 14.0, 2.0]);
}

#[test]
fn codes_outside_the_set_go_right() {
    let rows = [0.0, 2.0, 1.0, 32.0, -1.0, f64::NAN].map(|code| [0.0, code]);
    assert_eq!(predict(&read(MODEL), &rows), [2.0, 2.0, 3.0, 3.0, 3.0, 3.0]);
}

#[test]
fn categories_match_by_name_and_ordered_ones_keep_their_order() {
    let lists = ("null", r#"[["s", "m", "l"], ["York", "Bath", "Hull"]]"#);
    let model = read(&edit(MODEL, &[("[-3:4.5]", "[0:2]"), ("=-1 0", "=0.5 0"), lists]));
    let sizes = || Column::from_texts(["l", "m", "s"].map(Some));
    assert_eq!(by_name(&model, sizes(), ["Hull", "Bath", "York"]), [2.0, 3.0, 1.0]);
    assert_eq!(by_name(&model, sizes(), ["Ely", "York", "Ely"]), [3.0, 2.0, 1.0]);
}

#[test]
fn a_list_that_two_columns_could_own_is_refused() {
    let text = edit(MODEL, &[("[-3:4.5]", "-1:0:1"), ("null", "[[7, 8, 9]]")]);
    assert_refused(gbt_interop::from_bytes(text.as_bytes()), "column 0 or column 1");
}

#[test]
fn gains_and_counts_are_kept_whatever_the_line_ends() {
    let model = read(&format!("\u{feff}{}", MODEL.replace('\n', "\r\n")));
    assert_eq!(model.importance(Importance::Gain), [7.0, 5.0]);
    assert_eq!(model.importance(Importance::Cover), [10.0, 6.0]);
}

#[test]
fn many_trees_keep_their_order_and_the_first_fault_is_named() {
    let tree = |n: usize| format!("Tree={n}\nnum_leaves=1\nnum_cat=0\nleaf_value={n}\n\n");
    let trees: String = (1..200).map(tree).collect();
    let text = edit(MODEL, &[("end of trees", &(trees + "end of trees"))]);
    let model = read(&text);
    assert!((1..200).all(|n| model.trees()[n].nodes[0].value == n as f64));
    let damaged = text.replace("9\n\n", "x\n\n");
    assert_refused(gbt_interop::from_bytes(damaged.as_bytes()), "in tree 9,");
}

#[test]
fn unknown_features_and_inconsistent_files_are_refused() {
    let cases = [
        ["=regression", "=novel", "`novel`"],
        ["=regression", "=regression cube", "`cube`"],
        ["=v4", "=v9", "`v9`"],
        ["=2 9", "=14 9", "decision_type 14"],
        ["=regression", "=multiclass", "cannot have 1 outputs"],
        ["right_child=1", "right_child=0", "reached twice"],
        ["right_child=1", "right_child=2", "out of range"],
        ["right_child=1", "right_child=-4", "out of range"],
        ["right_child=1", "right_child=-2", "cannot be reached"],
        ["num_leaves=3", "num_leaves=4000000000", "instead of 4000000000"],
        ["num_leaves=3", "num_leaves=0", "no leaves"],
        ["num_cat=1", "num_cat=4000000000", "cat_boundaries"],
        ["cat_boundaries=0 1", "cat_boundaries=0 4000000000", "cat_threshold"],
        ["=-1 0", "=-1 1", "no set of categories"],
        ["=-1 0", "=nan 0", "does not fit its column"],
        ["split_feature=0", "split_feature=2", "does not fit its column"],
        ["1\nnum_tree_per_iteration=1", "2000000000\nnum_tree_per_iteration=2000000000", "rounds"],
        ["max_feature_idx=1", "max_feature_idx=4000000000", "feature_names"],
        ["label_index=0", "tree_sizes=200 200", "lists 2"],
        ["Tree=0", "Tree=1", "heading"],
        ["=1 2 3", "=1 2 inf", "not finite"],
        ["null", "[[\"York\"]]", "do not fit"],
        ["\npandas_categorical:null", "parameters:\n[boost", "cut short"],
    ];
    assert_edits_refused(MODEL, &cases);
}
