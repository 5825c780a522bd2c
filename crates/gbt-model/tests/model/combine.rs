//! Weighted medians, cascades, and rows whose features are asked for.

use std::collections::BTreeSet;

use gbt_model::{Combine, Error, Model, Output, Predict, Tree};
use gbt_table::Table;

use crate::random::{Recipe, STAGE_THRESHOLD, STAGE_TREES, WIDTH, goes_left, sum};

#[test]
fn a_weighted_median_is_the_median_of_repeated_values() {
    let (model, cells) = (Recipe::new(0).median(), Recipe::new(0).rows(600));
    for rounds in [0..12, 0..1, 2..9] {
        let options = Predict::new().output(Output::Margin).rounds(rounds.clone());
        let margins =
            model.predict_with(&Table::from_rows(&cells, WIDTH).unwrap(), &options).unwrap();
        let mut predictor =
            model.row_predictor().output(Output::Margin).rounds(rounds.clone()).unwrap();
        for (row, margin) in cells.chunks(WIDTH).zip(margins) {
            let repeated = |tree: usize| {
                vec![sum(&model.trees()[tree..=tree], 0, row); model.header().votes[tree] as usize]
            };
            let mut values: Vec<f64> = rounds.clone().flat_map(repeated).collect();
            values.sort_by(f64::total_cmp);
            assert_eq!(margin, values[(values.len() - 1) / 2] + 0.3);
            assert_eq!(predictor.predict(row, &[]).unwrap(), [margin]);
        }
    }
}

fn columns_on_the_way(tree: &Tree, row: &[f64]) -> Vec<usize> {
    let (mut node, mut columns) = (0, Vec::new());
    while let Some(branch) = &tree.nodes[node].branch {
        columns.push(branch.column);
        node = branch.left + usize::from(!goes_left(branch, row));
    }
    columns
}

#[test]
fn a_cascade_leaves_at_the_first_rejection_and_asks_for_no_more() {
    let recipe = Recipe { splits: 2, ..Recipe::new(1) };
    let (model, cells) = (recipe.cascade(), recipe.rows(600));
    let options = Predict::new().output(Output::Margin);
    let margins = model.predict_with(&Table::from_rows(&cells, WIDTH).unwrap(), &options).unwrap();
    let (mut predictor, mut exits) =
        (model.row_predictor().output(Output::Margin), BTreeSet::new());
    for (row, margin) in cells.chunks(WIDTH).zip(margins) {
        let stages = model.trees().chunks(STAGE_TREES);
        let scores: Vec<f64> = stages.map(|trees| sum(trees, 0, row) - STAGE_THRESHOLD).collect();
        let last = scores.iter().position(|&score| score <= 0.0).unwrap_or(scores.len() - 1);
        assert_eq!(margin, scores[last] + 0.3);
        exits.insert(last);

        let entered = model.trees()[..(last + 1) * STAGE_TREES].iter();
        let needed: BTreeSet<usize> =
            entered.flat_map(|tree| columns_on_the_way(tree, row)).collect();
        let mut asked = BTreeSet::new();
        let feature = |column| {
            assert!(asked.insert(column));
            row[column]
        };
        assert_eq!(predictor.predict_lazily(feature, &[]).unwrap(), [margin]);
        assert_eq!(asked, needed);
    }
    assert!(exits.len() > 1);
    assert!(matches!(model.row_predictor().rounds(0..3), Err(Error::Rounds { .. })));
}

#[test]
fn votes_and_stages_must_match_the_trees() {
    for model in [Recipe::new(0).median(), Recipe::new(0).cascade()] {
        assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap(), model);
        assert!(Model::new(model.header().clone(), model.trees()[1..].to_vec()).is_err());
    }
    let model = Recipe::new(0).model();
    let mut header = model.header().clone();
    header.combine = Combine::WeightedMedian;
    assert!(Model::new(header, model.trees().to_vec()).is_err());
}
