//! A split finder of your own, which tries one threshold a column: the mean of the node's values.
//! Here it is driven by hand. `gbt_core::Trainer::finder` puts it under the grow loop.
//!
//!     cargo run --release -p gbt-split --example mean_finder

use gbt_split::{
    FinderError, GainRule, GradPair, Gradients, NodeId, Partition, Query, Split, SplitFinder, Sums,
};
use gbt_table::Condition;

struct MeanFinder {
    /// Numbers, none of them missing.
    columns: Vec<Vec<f64>>,
    /// Each node's rows.
    nodes: Vec<Vec<usize>>,
}

impl MeanFinder {
    fn try_column(
        &self,
        column: usize,
        gradients: &Gradients,
        rule: &GainRule,
        query: &Query<'_>,
    ) -> Option<Split> {
        let (values, rows) = (&self.columns[column], &self.nodes[query.node]);
        let mean = rows.iter().map(|&row| values[row]).sum::<f64>() / rows.len() as f64;
        let counts = |row: &&usize| {
            values[**row] <= mean && gradients.sample().is_none_or(|all| all[**row] == 1)
        };
        let left: Sums = rows.iter().filter(counts).map(|&row| gradients.row(row)).sum();
        let gain = query.gain(rule, column, left)?;
        let (condition, missing_left) = (Condition::AtMost(mean), 2.0 * left.h > query.sums.h);
        Some(Split { column, condition, missing_left, gain, left })
    }
}

impl SplitFinder for MeanFinder {
    fn columns(&self) -> Vec<usize> {
        (0..self.columns.len()).collect()
    }

    fn start_tree(&mut self, _: &Gradients) -> Result<(), FinderError> {
        self.nodes = vec![(0..self.columns[0].len()).collect()];
        Ok(())
    }

    fn find(
        &mut self,
        gradients: &Gradients,
        rule: &GainRule,
        queries: &[Query<'_>],
    ) -> Result<Vec<Option<Split>>, FinderError> {
        let best = |query: &Query<'_>| {
            let allowed = (0..self.columns.len()).filter(|&column| query.allows(column));
            let splits =
                allowed.filter_map(|column| self.try_column(column, gradients, rule, query));
            splits.reduce(|best, split| if split.gain > best.gain { split } else { best })
        };
        Ok(queries.iter().map(best).collect())
    }

    fn partition(&mut self, partitions: &[Partition<'_>]) -> Result<(), FinderError> {
        for Partition { node, split, .. } in partitions {
            let goes_left = |row: &usize| split.condition.holds(self.columns[split.column][*row]);
            let (left, right) =
                std::mem::take(&mut self.nodes[*node]).into_iter().partition(goes_left);
            self.nodes.extend([left, right]);
        }
        Ok(())
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        for &(node, value) in leaves {
            self.nodes[node].iter().for_each(|&row| scores[row] += value);
        }
        Ok(())
    }
}

fn main() -> Result<(), FinderError> {
    let columns = vec![vec![1.0, 2.0, 1.0, 2.0], vec![10.0, 20.0, 70.0, 80.0]];
    let labels = [3.0, 3.0, 9.0, 9.0];
    let (mut rule, mut gradients) = (GainRule::default(), Gradients::default());
    rule.lambda = 0.0;
    // Squared error, at scores of 0.
    gradients.round(&labels.map(|label| GradPair::new(-label, 1.0)), None, &rule)?;

    let mut finder = MeanFinder { columns, nodes: Vec::new() };
    finder.start_tree(&gradients)?;
    let root = gradients.total();
    let split =
        finder.find(&gradients, &rule, &[Query::new(0, root)])?.remove(0).ok_or("no split")?;
    println!(
        "Column {} is split by {:?}, for a gain of {}",
        split.column, split.condition, split.gain
    );

    finder.partition(&[Partition { node: 0, split: &split, left: 1 }])?;
    let mut scores = [0.0; 4];
    finder.add_leaf_values(
        &[(1, rule.weight(split.left)), (2, rule.weight(root - split.left))],
        &mut scores,
    )?;
    assert_eq!(scores, labels);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
