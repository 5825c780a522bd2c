use std::io::{self, Write};

use gbt::objective::Predictions;
use gbt::{Link, Model, Value};
use serde_json::json;

use crate::apply::{Apply, Job};
use crate::failure::Failure;
use crate::output::{from_csv, inert, write_to};
use crate::summary;

pub fn run(arguments: Apply, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
    let Job { model, files, data, output, threads } = arguments.open()?;
    let values = files.predict_with(&model, data, gbt::Predict::new().threads(threads))?;
    let sheet = Sheet::new(&model, &values);
    write_to(output.as_deref(), out, |out| {
        if json { sheet.write_json(out) } else { sheet.write_csv(out) }
    })
}

/// For a classifier, each row's class and then a probability for each class. Else its values.
struct Sheet<'a> {
    model: &'a Model,
    predictions: Predictions<'a>,
    classes: Vec<String>,
    /// The names of the columns of numbers.
    numbers: Vec<String>,
}

impl<'a> Sheet<'a> {
    fn new(model: &'a Model, values: &'a [f64]) -> Self {
        let (header, outputs) = (model.header(), model.outputs());
        let classes = header.classes.as_ref().map_or(Vec::new(), |classes| classes.names());
        let numbers = match (classes.is_empty(), header.link) {
            (true, _) if outputs == 1 => vec!["prediction".into()],
            (true, _) => {
                output_names(model).iter().map(|name| format!("prediction_{name}")).collect()
            }
            (false, Link::Sigmoid | Link::ScaledSigmoid(_) | Link::Softmax) => {
                classes.iter().map(|class| format!("probability_{class}")).collect()
            }
            (false, _) => Vec::new(),
        };
        Self { model, predictions: Predictions { margins: &[], values, outputs }, classes, numbers }
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.predictions.values.len() / self.predictions.outputs
    }

    fn number(&self, row: usize, column: usize) -> f64 {
        match self.predictions.row(row) {
            [second] if !self.classes.is_empty() => [1.0 - second, *second][column],
            values => values[column],
        }
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let classes: Vec<String> = self.classes.iter().map(|class| inert(class)).collect();
        let mut write = || {
            let label = (!classes.is_empty()).then_some("prediction");
            csv.write_record(label.into_iter().chain(self.numbers.iter().map(String::as_str)))?;
            let mut digits = ryu::Buffer::new();
            for row in self.rows() {
                if label.is_some() {
                    csv.write_field(&classes[self.predictions.likeliest(row)])?;
                }
                for column in 0..self.numbers.len() {
                    csv.write_field(digits.format(self.number(row, column)))?;
                }
                csv.write_record(None::<&str>)?;
            }
            Ok(csv.flush()?)
        };
        write().map_err(from_csv)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut columns = json!({});
        if let Some(labels) = summary::to_json(self.model)["classes"].as_array() {
            columns["prediction"] =
                self.rows().map(|row| labels[self.predictions.likeliest(row)].clone()).collect();
        }
        for (column, name) in self.numbers.iter().enumerate() {
            columns[name] = self.rows().map(|row| self.number(row, column)).collect();
        }
        writeln!(out, "{columns}")
    }
}

/// What tells several outputs apart: their targets, their quantiles, or else their positions.
pub fn output_names(model: &Model) -> Vec<String> {
    let header = model.header();
    match header.params.get("quantile_alpha") {
        _ if header.targets.len() == model.outputs() => header.targets.clone(),
        Some(Value::List(levels)) if levels.len() == model.outputs() => {
            levels.iter().map(Value::to_string).collect()
        }
        _ => (0..model.outputs()).map(|output| output.to_string()).collect(),
    }
}
