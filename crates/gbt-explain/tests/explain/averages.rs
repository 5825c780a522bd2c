//! Partial dependence and permutation importance.

use gbt_explain::{Error, Explainer, Permutation, Shuffled};
use gbt_model::{Branch, Header, Model, Node, Predict, Tree};
use gbt_objective::Link;
use gbt_table::{Column, Condition, Schema, SchemaOptions, Table};

use crate::random::{Recipe, WIDTH, sparse};

#[test]
fn partial_dependence_is_the_mean_over_edited_rows() {
    let recipe = Recipe { outputs: 2, ..Recipe::new(0) };
    let (model, cells) = (recipe.model(), recipe.rows(90));
    let explainer = Explainer::new(&model, &Predict::new()).unwrap();
    let (first, second) = (vec![0.5, f64::NAN, 2.0], vec![0.0, 1.0]);
    for table in [Table::from_rows(&cells, WIDTH).unwrap(), sparse(&cells)] {
        let grids = [(4, Column::new(&first)), (1, Column::new(&second))];
        let means = explainer.partial_dependence(&table, &grids).unwrap();
        assert_eq!(means.len(), 12);
        for (at, mean) in means.into_iter().enumerate() {
            let mut edited = cells.clone();
            edited
                .chunks_mut(WIDTH)
                .for_each(|row| (row[4], row[1]) = (first[at / 4], second[at / 2 % 2]));
            let values = model.predict_rows(&edited, WIDTH, &Predict::new()).unwrap();
            assert_eq!(mean, values.iter().skip(at % 2).step_by(2).sum::<f64>() / 90.0);
        }
        assert_eq!(explainer.grid(&table, 1, 10).unwrap().to_vec(), [0.0, 1.0, 2.0]);
        let grid = explainer.grid(&table, 4, 5).unwrap().to_vec();
        assert!(grid.len() >= 4 && grid.is_sorted_by(|a, b| a < b));
        assert!(
            explainer.partial_dependence(&table, &[grids[0].clone(), grids[0].clone()]).is_err()
        );
        assert!(explainer.grid(&table, WIDTH, 5).is_err());
    }
}

#[test]
fn shuffling_matters_only_where_the_model_looks() {
    let towns = || Column::from_texts((0..2000).map(|row| Some(["York", "Bath"][row % 2])));
    let rooms = || Column::new((0..2000).collect::<Vec<i32>>());
    let trained = Table::from_named_columns([("rooms", rooms()), ("town", towns())]).unwrap();
    let (schema, _) = Schema::learn(&trained, &SchemaOptions::default()).unwrap();
    let node = |value, branch| Node { value, cover: 1.0, branch };
    let is_bath = Branch::new(1, Condition::OneOf(vec![0]), true, 1, 1.0);
    let stump = Tree::new(0, vec![node(0.0, Some(is_bath)), node(1.0, None), node(0.0, None)]);
    let model = Model::new(Header::new(schema, Link::Identity, vec![0.0]), vec![stump]).unwrap();

    let table = Table::from_named_columns([("town", towns()), ("rooms", rooms())]).unwrap();
    let errors = |table: &Table<'_>| {
        let wrong = model
            .predict(table)?
            .into_iter()
            .zip(0..)
            .filter(|&(value, row)| value != f64::from(row % 2));
        Ok::<_, Error>(wrong.count() as f64 / 2000.0)
    };
    let importance = Permutation::default().importance(&model, &table, errors).unwrap();
    assert_eq!(importance[0], Shuffled::default());
    assert!(
        (importance[1].mean - 0.5).abs() < 0.02 && (0.001..0.03).contains(&importance[1].deviation)
    );
    assert_eq!(Permutation::default().importance(&model, &table, errors).unwrap(), importance);

    let explainer = Explainer::new(&model, &Predict::new()).unwrap();
    let grid = explainer.grid(&table, 1, 10).unwrap();
    assert_eq!([0, 1].map(|at| grid.text(at).unwrap()), ["Bath", "York"]);
    assert_eq!(explainer.partial_dependence(&table, &[(1, grid)]).unwrap(), [1.0, 0.0]);
}
