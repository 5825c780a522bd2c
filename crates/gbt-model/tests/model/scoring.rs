//! Every way of scoring gives the bits of a plain walk.

use gbt_kernel::simd;
use gbt_model::{Model, Output, Predict, Scorer};
use gbt_table::{Column, Table};

use crate::random::{Leaves, Recipe, WIDTH, leaf, sparse, sum};

fn by_columns(cells: &[f64]) -> Table<'static> {
    let column =
        |at| Column::new(cells.iter().skip(at).step_by(WIDTH).copied().collect::<Vec<_>>());
    Table::from_columns((0..WIDTH).map(column)).unwrap()
}

fn sums(model: &Model, cells: &[f64]) -> Vec<f64> {
    let row = |row| (0..model.outputs()).map(move |output| sum(model.trees(), output, row));
    cells.chunks(WIDTH).flat_map(row).collect()
}

fn check(recipe: Recipe, rows: usize) {
    let (model, doubles) = (recipe.model(), recipe.rows(rows));
    let singles: Vec<f32> = doubles.iter().map(|&cell| cell as f32).collect();
    let rounded: Vec<f64> = singles.iter().map(|&cell| cell.into()).collect();
    let (expected, of_rounded) = (sums(&model, &doubles), sums(&model, &rounded));
    let tables = [
        (Table::from_rows(&doubles, WIDTH).unwrap(), &expected),
        (Table::from_rows(&singles, WIDTH).unwrap(), &of_rounded),
        (by_columns(&doubles), &expected),
        (sparse(&doubles), &expected),
    ];
    let scorer = Scorer::new(model.trees());
    for (at, (table, expected)) in tables.iter().enumerate() {
        let features = model.header().schema.bind(table).unwrap();
        for level in simd::levels() {
            let mut found = vec![0.0; expected.len()];
            scorer.clone().at_level(level).add_scores(&features, &mut found);
            assert!(found == **expected, "{recipe:?}, {rows} rows, table {at}, {level:?}");
        }
    }

    let leaves = doubles
        .chunks(WIDTH)
        .flat_map(|row| model.trees().iter().map(|tree| leaf(tree, row) as f64));
    let leaves: Vec<f64> = leaves.collect();
    for output in [Output::Leaf, Output::Margin, Output::Value] {
        let options = Predict::new().output(output).threads(2);
        let batch = model.predict_with(&tables[0].0, &options).unwrap();
        assert!(output != Output::Leaf || batch == leaves, "{recipe:?}, {rows} rows");
        assert_eq!(model.predict_rows(&doubles, WIDTH, &options).unwrap(), batch);
        let (mut predictor, width) =
            (model.row_predictor().output(output), model.width(&options).unwrap());
        for (row, batch) in doubles.chunks(WIDTH).zip(batch.chunks(width)).take(100) {
            assert_eq!(predictor.predict(row, &[]).unwrap(), batch);
            assert_eq!(predictor.predict_lazily(|column| row[column], &[]).unwrap(), batch);
        }
    }
}

/// The scorers ask for lines past the end of a matrix.
#[test]
fn a_prefetch_of_any_address_is_harmless() {
    let value = 7u64;
    for address in [0, 1, usize::MAX, 1 << 63, (&raw const value).addr()] {
        gbt_kernel::simd::prefetch(std::ptr::without_provenance::<u8>(address));
    }
    assert_eq!(std::hint::black_box(value), 7);
}

#[test]
fn batches_of_any_size() {
    for rows in [0, 1, 3, 63, 65, 512, 515, 1100] {
        check(Recipe { extremes: true, ..Recipe::new(rows as u64) }, rows);
    }
}

#[test]
fn many_trees_and_thresholds_on_several_threads() {
    check(Recipe { trees: 300, outputs: 3, ..Recipe::new(1) }, 4000);
    check(Recipe { trees: 150, extremes: true, ..Recipe::new(2) }, 600);
}

#[test]
fn vector_and_linear_leaves() {
    for outputs in [1, 4] {
        check(Recipe { outputs, leaves: Leaves::Mixed, ..Recipe::new(3) }, 700);
    }
}

#[test]
fn trees_of_any_shape() {
    for splits in [0, 1, 7, 8, 255, 256, 1000] {
        check(Recipe { splits, trees: 4, ..Recipe::new(4) }, 600);
        check(Recipe { splits, trees: 4, chain: 0.9, ..Recipe::new(5) }, 600);
    }
    check(Recipe { splits: 66_000, trees: 1, chain: 0.99, ..Recipe::new(6) }, 520);
}

#[test]
fn more_conditions_than_one_block_holds() {
    let recipe = Recipe { trees: 400, splits: 300, ..Recipe::new(7) };
    let (model, cells) = (recipe.model(), recipe.rows(512));
    let options = Predict::new().output(Output::Margin).rounds(30..370);
    let margins = model.predict_with(&Table::from_rows(&cells, WIDTH).unwrap(), &options).unwrap();
    for (row, margin) in cells.chunks(WIDTH).zip(margins) {
        assert_eq!(margin, sum(&model.trees()[30..370], 0, row) + 0.3);
    }
}

#[test]
fn single_rows_through_many_numeric_trees() {
    for (trees, splits) in [(70, 1), (130, 6), (450, 90)] {
        let recipe = Recipe { trees, splits, categories: false, extremes: true, ..Recipe::new(8) };
        check(recipe, 3);
        let (model, cells) = (recipe.model(), recipe.rows(300));
        let mut predictor =
            model.row_predictor().output(Output::Margin).rounds(5..trees - 3).unwrap();
        for row in cells.chunks(WIDTH) {
            assert_eq!(
                predictor.predict(row, &[]).unwrap(),
                [sum(&model.trees()[5..trees - 3], 0, row) + 0.3]
            );
        }
    }
}
