//! Offsets, ranges of rounds, links and the rules for missing values.

use gbt_model::{Error, Output, Predict};
use gbt_objective::Link;
use gbt_table::{Column, Schema, SchemaOptions, SparseRows, Table};

use crate::random::{Recipe, WIDTH, sum};

#[test]
fn offsets_come_after_the_trees_and_before_the_start() {
    let recipe = Recipe { outputs: 2, ..Recipe::new(0) };
    let (model, cells) = (recipe.model(), recipe.rows(600));
    let table = Table::from_rows(&cells, WIDTH).unwrap();
    let columns =
        [0.1, -7.3].map(|slope| (0..600).map(|row| slope * f64::from(row)).collect::<Vec<_>>());
    for width in [1, 2] {
        let options = Predict::new()
            .output(Output::Margin)
            .rounds(1..4)
            .offsets(columns[..width].iter().map(Column::new));
        let margins = model.predict_with(&table, &options).unwrap();
        let mut predictor = model.row_predictor().output(Output::Margin).rounds(1..4).unwrap();
        for (at, row) in cells.chunks(WIDTH).enumerate() {
            let offsets = [columns[0][at], columns[width - 1][at]];
            let expected = [0, 1].map(|k| {
                (sum(&model.trees()[2..8], k, row) + offsets[k]) + model.header().start[k]
            });
            assert_eq!(margins[2 * at..][..2], expected);
            assert_eq!(predictor.predict(row, &offsets[..width]).unwrap(), expected);
        }
    }
}

#[test]
fn bad_offsets_and_rounds_are_refused() {
    let model = Recipe::new(0)
        .model_with(|header| (header.offsets, header.offset_names) = (1, vec!["years".into()]));
    let cells = Recipe::new(0).rows(2);
    let error =
        |options: Predict<'_>| model.predict_rows(&cells, WIDTH, &options).unwrap_err().to_string();
    assert!(error(Predict::new()).contains("trained with an offset (`years`)"));
    assert!(
        error(Predict::new().offset(vec![0.0, f64::NAN])).starts_with("row 1: the offset is NaN")
    );
    assert!(error(Predict::new().offset(vec![0.0])).contains("1 offsets for 2 rows"));
    assert!(error(Predict::new().offset(vec![0, 0]).offset(vec![0, 0])).contains("2 columns"));
    assert!(error(Predict::new().offset(Column::from_texts([Some("a"); 2]))).contains("numbers"));
    assert!(error(Predict::new().offset(vec![0, 0]).rounds(0..13)).contains("rounds 0..12"));
    assert!(matches!(model.row_predictor().predict(&cells[..WIDTH], &[]), Err(Error::Offsets(_))));
    assert!(matches!(model.row_predictor().predict(&cells, &[0.0]), Err(Error::Table(_))));
    let leaves =
        model.predict_rows(&cells, WIDTH, &Predict::new().output(Output::Leaf).rounds(3..5));
    assert_eq!(leaves.unwrap().len(), 4);
}

#[test]
fn links_follow_their_formulas() {
    let apply = |link: Link, mut scores: [f64; 3]| {
        link.apply(&mut scores, 3);
        scores
    };
    assert_eq!(apply(Link::Sorted, [2.0, -1.0, 0.5]), [-1.0, 0.5, 2.0]);
    assert_eq!(apply(Link::SignedSquare, [2.0, -3.0, 0.0]), [4.0, -9.0, 0.0]);
    let scores = [-40.0, 0.3, 600.0];
    for (at, score) in scores.into_iter().enumerate() {
        assert!((apply(Link::Softplus, scores)[at] / score.exp().ln_1p() - 1.0).abs() < 1e-14);
        let sigmoid = 1.0 / (1.0 + (-0.7 * score).exp());
        assert!((apply(Link::ScaledSigmoid(0.7), scores)[at] / sigmoid - 1.0).abs() < 1e-14);
    }
}

#[test]
fn a_marker_is_missing_in_a_row_as_in_a_batch() {
    let options = SchemaOptions { missing: Some(0.1), ..SchemaOptions::default() };
    let (schema, _) =
        Schema::learn(&Table::from_rows(&[0.0; WIDTH], WIDTH).unwrap(), &options).unwrap();
    let base = Recipe { splits: 3, trees: 30, ..Recipe::new(0) }.model();
    let trees = base.trees().iter().filter(|tree| tree.columns().all(|column| column > 0));
    let model = gbt_model::Model::new(
        gbt_model::Header::new(schema, Link::Identity, vec![0.0]),
        trees.cloned().collect(),
    )
    .unwrap();
    let (marked, missing) = ([0.1f32; WIDTH], sum(model.trees(), 0, &[f64::NAN; WIDTH]));
    assert_ne!(missing, sum(model.trees(), 0, &[0.1; WIDTH]));
    assert_eq!(model.row_predictor().predict(&marked, &[]).unwrap(), [missing]);
    assert_eq!(model.row_predictor().predict_lazily(|_| 0.1, &[]).unwrap(), [missing]);
    for rows in [1, 600] {
        assert_eq!(
            model.predict_rows(&marked.repeat(rows), WIDTH, &Predict::new()).unwrap(),
            vec![missing; rows]
        );
    }
}

#[test]
fn absent_entries_can_be_missing_while_stored_zeros_are_not() {
    let model = Recipe::new(0)
        .model_with(|header| header.schema = header.schema.clone().with_absent_missing());
    let mut dense = [f64::NAN; WIDTH];
    dense[4] = 0.0;
    let expected = model.predict_rows(&dense, WIDTH, &Predict::new()).unwrap();
    for rows in [1, 600] {
        let matrix = SparseRows::new(WIDTH, (0..=rows).collect(), vec![4; rows], vec![0.0; rows]);
        let found = model.predict(&Table::from_sparse(matrix.unwrap()).unwrap()).unwrap();
        assert_eq!(found, expected.repeat(rows));
    }
}
