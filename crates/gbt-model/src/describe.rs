//! A model's parts in words.

use gbt_table::{Condition, Kind, Schema};

use crate::{Model, Tree, Value};

/// A number to about five significant digits.
pub fn figure(number: f64) -> String {
    match number.abs().log10().floor() {
        _ if number == 0.0 => "0".into(),
        exponent @ -4.0..12.0 => format!("{number:.*}", (4.0 - exponent) as usize),
        _ => format!("{number:.4e}"),
    }
}

impl Model {
    /// What tells the outputs apart: their classes, targets or quantiles, or else their positions.
    pub fn output_names(&self) -> Vec<String> {
        let (header, outputs) = (self.header(), self.outputs());
        match (&header.classes, header.params.get("quantile_alpha")) {
            (Some(classes), _) if outputs > 1 => classes.names(),
            _ if header.targets.len() == outputs => header.targets.clone(),
            (_, Some(Value::List(levels))) if levels.len() == outputs => {
                levels.iter().map(Value::to_string).collect()
            }
            _ => (0..outputs).map(|output| output.to_string()).collect(),
        }
    }
}

impl Tree {
    /// A node's question or value, and then its statistics. The node must exist, and `schema` must
    /// be that of the tree's model.
    pub fn describe(&self, schema: &Schema, node: usize) -> [String; 2] {
        let cover = format!("cover {}", figure(self.nodes[node].cover));
        let Some(branch) = &self.nodes[node].branch else {
            let values: Vec<_> = self.values(node).iter().map(|&value| figure(value)).collect();
            let values = values.join(", ");
            let Some(formula) = self.formulas().get(node) else { return [values, cover] };
            let term = |&(column, slope): &(usize, f64)| {
                format!(" + {} * {}", figure(slope), schema.name(column))
            };
            let terms: String = formula.terms.iter().map(term).collect();
            return [figure(formula.constant) + &terms, format!("missing: {values}, {cover}")];
        };
        let level = |&code: &u32| match schema.kind(branch.column) {
            Kind::Category(known) => {
                let level = &known.levels()[code as usize];
                format!("\"{}\"", level.replace('\\', r"\\").replace('"', "\\\""))
            }
            _ => code.to_string(),
        };
        let test = match &branch.condition {
            Condition::AtMost(threshold) => format!("<= {threshold:?}"),
            Condition::OneOf(codes) => {
                format!("in [{}]", codes.iter().map(level).collect::<Vec<_>>().join(","))
            }
        };
        let missing = if branch.zero_missing { "missing or 0" } else { "missing" };
        let answer = if branch.missing_left { "yes" } else { "no" };
        let (name, gain) = (schema.name(branch.column), figure(branch.gain));
        [format!("{name} {test}"), format!("{missing}: {answer}, gain {gain}, {cover}")]
    }
}
