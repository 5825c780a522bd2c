//! A model's trees as text, JSON or Graphviz.

use std::io::{self, Write};

use gbt::model::{Branch, LeafValues, Tree};
use gbt::table::{Condition, Kind, Schema};
use serde_json::{Value, json};

use crate::text::printable;

/// Text stops moving right at this depth.
const MOST_INDENTS: usize = 64;

/// Trees, each with its position in the model.
pub struct Trees<'a> {
    pub schema: &'a Schema,
    pub trees: Vec<(usize, &'a Tree)>,
}

impl Trees<'_> {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for &(index, tree) in &self.trees {
            let output =
                output(tree).map_or("all outputs".into(), |output| format!("output {output}"));
            writeln!(out, "Tree {index}, for {output}")?;
            let mut stack = vec![(0, 1, "")];
            while let Some((at, depth, answer)) = stack.pop() {
                let (indent, lines) = (2 * depth.min(MOST_INDENTS), self.describe(tree, at));
                writeln!(out, "{:indent$}{answer}[{at}] {}  ({})", "", lines[0], lines[1])?;
                if let Some(branch) = &tree.nodes[at].branch {
                    stack.extend([
                        (branch.left + 1, depth + 1, "no:  "),
                        (branch.left, depth + 1, "yes: "),
                    ]);
                }
            }
        }
        Ok(())
    }

    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        // Graphviz reads backslashes and entities in a label.
        let escape =
            |line: String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
        writeln!(out, "digraph model {{\n  node [shape=box];")?;
        for &(index, tree) in &self.trees {
            writeln!(out, "  subgraph cluster_{index} {{\n    label=\"Tree {index}\";")?;
            for (at, node) in tree.nodes.iter().enumerate() {
                let style = if node.branch.is_some() { "" } else { ", style=rounded" };
                let label = self.describe(tree, at).map(escape).join(r"\n");
                writeln!(out, "    t{index}n{at} [label=\"{label}\"{style}];")?;
                for (child, answer) in
                    node.branch.iter().flat_map(|branch| (branch.left..).zip(["yes", "no"]))
                {
                    writeln!(out, "    t{index}n{at} -> t{index}n{child} [label=\"{answer}\"];")?;
                }
            }
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let tree = |&(index, tree): &(usize, &Tree)| {
            let nodes: Value = (0..tree.nodes.len()).map(|at| self.node_json(tree, at)).collect();
            json!({"tree": index, "output": output(tree), "nodes": nodes})
        };
        writeln!(out, "{}", json!({"trees": self.trees.iter().map(tree).collect::<Value>()}))
    }

    fn node_json(&self, tree: &Tree, at: usize) -> Value {
        let mut node = json!({"node": at, "cover": tree.nodes[at].cover});
        let Some(branch) = &tree.nodes[at].branch else {
            node["value"] = if output(tree).is_some() {
                json!(tree.values(at)[0])
            } else {
                json!(tree.values(at))
            };
            if let Some(formula) = tree.formulas().get(at) {
                let term = |&(column, coefficient): &(usize, f64)| {
                    let column = self.schema.name(column);
                    json!({"column": column, "coefficient": coefficient})
                };
                node["constant"] = json!(formula.constant);
                node["terms"] = formula.terms.iter().map(term).collect();
            }
            return node;
        };
        node["column"] = json!(self.schema.name(branch.column));
        match &branch.condition {
            // JSON has no infinity.
            Condition::AtMost(threshold) if threshold.is_infinite() => {
                node["at_most"] = json!(threshold.to_string())
            }
            Condition::AtMost(threshold) => node["at_most"] = json!(threshold),
            Condition::OneOf(codes) => node["one_of"] = self.levels(branch, codes).collect(),
        }
        node["missing"] = json!(if branch.missing_left { "left" } else { "right" });
        node["zero_is_missing"] = json!(branch.zero_missing);
        (node["left"], node["right"]) = (json!(branch.left), json!(branch.left + 1));
        node["gain"] = json!(branch.gain);
        node
    }

    /// The levels' names, or their codes if they have none.
    fn levels(&self, branch: &Branch, codes: &[u32]) -> impl Iterator<Item = Value> {
        codes.iter().map(|&code| match self.schema.kind(branch.column) {
            Kind::Category(known) => json!(known.levels()[code as usize]),
            _ => json!(code),
        })
    }

    /// A node's question or value, and its statistics, each on one line.
    fn describe(&self, tree: &Tree, at: usize) -> [String; 2] {
        tree.describe(self.schema, at).map(|line| printable(&line).replace('\n', " "))
    }
}

/// The output that a tree adds to, unless it adds to all.
fn output(tree: &Tree) -> Option<usize> {
    (!matches!(tree.leaf_values, LeafValues::Vector(_))).then_some(tree.output)
}
