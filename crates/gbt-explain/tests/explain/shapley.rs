//! SHAP values against Shapley's sum over every coalition.

use gbt_explain::{Error, Explainer};
use gbt_kernel::{Key, simd};
use gbt_model::{Branch, Header, Model, Node, Output, Predict, Tree};
use gbt_objective::Link;
use gbt_table::{Condition, Schema, Table};

use crate::random::{Leaves, Recipe, WIDTH, goes_left, leaf_value};

const SIDE: usize = WIDTH + 1;

/// A tree's mean when only the columns in `known` are. To a formula, the others are missing.
fn mean(tree: &Tree, node: usize, output: usize, row: &[f64], known: usize) -> f64 {
    let is_known = |column: usize| known >> column & 1 == 1;
    let Some(branch) = &tree.nodes[node].branch else {
        let seen: Vec<f64> =
            (0..WIDTH).map(|at| if is_known(at) { row[at] } else { f64::NAN }).collect();
        return leaf_value(tree, node, output, &seen);
    };
    let side = |child: usize| mean(tree, branch.left + child, output, row, known);
    if is_known(branch.column) {
        return side(usize::from(!goes_left(branch, row)));
    }
    (0..2).map(|child| side(child) * tree.nodes[branch.left + child].cover).sum::<f64>()
        / tree.nodes[node].cover
}

/// The Shapley value of one column, or the interaction index of two.
fn shapley(worth: &[f64], columns: &[usize]) -> f64 {
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let (own, others) = (columns.iter().map(|at| 1 << at).sum::<usize>(), WIDTH - columns.len());
    let term = |known: usize| {
        let (joined, size) =
            ((known & own).count_ones() as usize, (known & !own).count_ones() as usize);
        let sign = if (columns.len() - joined).is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * worth[known] * factorial(size) * factorial(others - size) / factorial(others + 1)
    };
    (0..worth.len()).map(term).sum()
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
}

fn check(model: &Model, cells: &[f64], options: Predict<'_>) {
    let (table, outputs) = (Table::from_rows(cells, WIDTH).unwrap(), model.outputs());
    let options = options.output(Output::Margin);
    let explainer = Explainer::new(model, &options).unwrap();
    let (values, pairs) =
        (explainer.shap(&table).unwrap(), explainer.shap_interactions(&table).unwrap());
    for level in simd::levels() {
        assert!(explainer.clone().at_level(level).shap(&table).unwrap() == values);
        assert!(explainer.clone().at_level(level).shap_interactions(&table).unwrap() == pairs);
    }
    for (at, margin) in model.predict_with(&table, &options).unwrap().into_iter().enumerate() {
        let (values, pairs) =
            (&values[at * SIDE..][..SIDE], &pairs[at * SIDE * SIDE..][..SIDE * SIDE]);
        assert_near(values.iter().sum(), margin);
        pairs
            .chunks(SIDE)
            .zip(values)
            .for_each(|(line, &value)| assert_near(line.iter().sum(), value));
        if at % 53 > 2 {
            continue;
        }
        let (row, trees) = (
            &cells[at / outputs * WIDTH..][..WIDTH],
            model.trees_of(options.rounds.clone()).unwrap(),
        );
        let verdict = model.verdict(trees.clone(), |column| row[column], &mut Vec::new());
        let trees = &model.trees()[verdict.map_or(trees, |verdict| verdict.trees)];
        let worth = |known| trees.iter().map(|tree| mean(tree, 0, at % outputs, row, known)).sum();
        let worth: Vec<f64> = (0..1 << WIDTH).map(worth).collect();
        for a in 0..WIDTH {
            assert_near(values[a], shapley(&worth, &[a]));
            for b in (0..WIDTH).filter(|&b| b != a) {
                assert_near(pairs[a * SIDE + b], 0.5 * shapley(&worth, &[a, b]));
            }
        }
    }
}

#[test]
fn sums_of_trees_of_any_shape() {
    for (seed, (splits, chain, rows)) in
        (0..).zip([(0, 0.0, 3), (1, 0.0, 1), (60, 0.0, 700), (60, 0.95, 40)])
    {
        let recipe = Recipe { splits, chain, extremes: true, ..Recipe::new(seed) };
        check(&recipe.model(), &recipe.rows(rows), Predict::new().threads(2));
    }
}

#[test]
fn vector_and_linear_leaves_with_offsets_and_rounds() {
    let recipe = Recipe { outputs: 3, leaves: Leaves::Mixed, ..Recipe::new(4) };
    let offsets: Vec<f64> = (0..70).map(f64::from).collect();
    check(&recipe.model(), &recipe.rows(70), Predict::new().offset(&offsets).rounds(1..3));
}

#[test]
fn the_trees_that_decide_a_median_or_a_cascade() {
    let recipe = Recipe { splits: 6, ..Recipe::new(1) };
    check(&recipe.median(), &recipe.rows(200), Predict::new().rounds(2..11));
    check(&recipe.cascade(), &recipe.rows(200), Predict::new());
}

/// One leaf of 1 at the end of a chain of splits on `depth` columns, each of which sends `share` of
/// the cover on.
fn chain(depth: usize, share: f64) -> Model {
    let leaf = |value, cover| Node { value, cover, branch: None };
    let mut nodes = vec![leaf(1.0, 1.0)];
    for column in 0..depth {
        let (parent, left) = (nodes.len() - 1, nodes.len());
        nodes[parent].branch = Some(Branch::new(column, Condition::AtMost(0.0), true, left, 1.0));
        nodes.extend([
            leaf(0.0, nodes[parent].cover * (1.0 - share)),
            leaf(1.0, nodes[parent].cover * share),
        ]);
    }
    let schema = Schema::new(depth, None, Default::default()).unwrap();
    Model::new(Header::new(schema, Link::Identity, vec![0.0]), vec![Tree::new(0, nodes)]).unwrap()
}

#[test]
fn equal_columns_share_equally_on_very_deep_paths() {
    for (depth, share) in [(31, 0.5), (64, 0.9), (64, 0.01), (500, 0.5), (500, 0.999)] {
        let model = chain(depth, share);
        let mut cells = vec![1.0; depth];
        cells.extend((0..depth as u64).map(|at| Key::new(at).unit() - 0.1));
        let table = Table::from_rows(&cells, depth).unwrap();
        let values = Explainer::new(&model, &Predict::new()).unwrap().shap(&table).unwrap();
        let each = (1.0 - share.powi(depth as i32)) / depth as f64;
        values[..depth].iter().for_each(|&value| assert_near(value, each));
        assert_near(values[depth + 1..].iter().sum(), model.predict(&table).unwrap()[1]);
    }
}

#[test]
fn what_cannot_be_explained_is_refused() {
    let table = Table::from_rows(&[1.0, 1.0], 2).unwrap();
    let (mut header, mut trees) = (chain(2, 0.5).header().clone(), chain(2, 0.5).trees().to_vec());
    let shap = |header: &Header, trees: &[Tree]| {
        let model = Model::new(header.clone(), trees.to_vec()).unwrap();
        Explainer::new(&model, &Predict::new()).unwrap().shap(&table)
    };
    trees[0].nodes.iter_mut().for_each(|node| node.cover = 0.0);
    assert!(matches!(shap(&header, &trees), Err(Error::Covers { tree: 0 })));
    header.offsets = 1;
    assert!(shap(&header, &[]).unwrap_err().to_string().contains("offset"));
}
