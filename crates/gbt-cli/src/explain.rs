use std::io::{self, Write};
use std::sync::Arc;

use gbt::{Column, Explainer, Model, Predict, Table};
use serde_json::json;

use crate::apply::{Apply, Job};
use crate::failure::Failure;
use crate::output::{from_csv, inert, write_to};
use crate::predict::output_names;

/// Rows are explained and written in batches of about this many numbers.
const BATCH_NUMBERS: usize = 1 << 22;

pub fn run(arguments: Apply, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
    let Job { model, files, data, output, threads } = arguments.open()?;
    let (table, offsets) = files.features(&model, &data, threads)?;
    let sheet = Sheet { model: &model, table, offsets, threads };
    sheet.check().map_err(|error| Failure::Other(format!("{}: {error}", data.display())))?;
    write_to(output.as_deref(), out, |out| {
        if json { sheet.write_json(out) } else { sheet.write_csv(out) }
    })
}

/// A line for each row and output: each column's contribution to the margin, then the bias.
struct Sheet<'a> {
    model: &'a Model,
    table: Table<'a>,
    offsets: Vec<Column<'a>>,
    threads: Option<usize>,
}

impl Sheet<'_> {
    fn shap(&self, rows: std::ops::Range<usize>) -> Result<Vec<f64>, gbt::explain::Error> {
        let rows: Arc<[usize]> = rows.collect();
        let offsets = self.offsets.iter().map(|column| column.select(&rows));
        let options = Predict::new().threads(self.threads).offsets(offsets);
        Explainer::new(self.model, &options)?.shap(&self.table.select(&rows)?)
    }

    /// Finds what would go wrong before anything is written.
    fn check(&self) -> Result<(), gbt::explain::Error> {
        self.model.header().schema.bind(&self.table)?;
        self.model.header().read_offsets(&self.offsets, self.table.rows())?;
        self.shap(0..self.table.rows().min(1)).map(drop)
    }

    fn columns(&self) -> Vec<String> {
        let schema = &self.model.header().schema;
        (0..schema.width()).map(|at| schema.name(at).into()).chain(["bias".into()]).collect()
    }

    /// The outputs' names, if there are several.
    fn outputs(&self) -> Option<Vec<String>> {
        let classes = self.model.header().classes.as_ref();
        (self.model.outputs() > 1)
            .then(|| classes.map_or_else(|| output_names(self.model), |classes| classes.names()))
    }

    /// Calls `write` with each row's position, and the lines of all its outputs.
    fn for_each_row(
        &self,
        mut write: impl FnMut(usize, Vec<&[f64]>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (rows, side) = (self.table.rows(), self.model.header().schema.width() + 1);
        let width = side * self.model.outputs();
        let batch = BATCH_NUMBERS.div_ceil(width);
        for first in (0..rows).step_by(batch) {
            let values = self.shap(first..rows.min(first + batch)).map_err(io::Error::other)?;
            (first..)
                .zip(values.chunks(width))
                .try_for_each(|(row, lines)| write(row, lines.chunks(side).collect()))?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut csv, mut digits, outputs) =
            (csv::Writer::from_writer(out), ryu::Buffer::new(), self.outputs());
        let keys = outputs.iter().flat_map(|_| ["row".into(), "output".into()]);
        csv.write_record(keys.chain(self.columns().iter().map(|name| inert(name))))
            .map_err(from_csv)?;
        let mut write = |row: usize, lines: Vec<&[f64]>| {
            for (output, line) in lines.into_iter().enumerate() {
                if let Some(names) = &outputs {
                    csv.write_field(row.to_string())?;
                    csv.write_field(inert(&names[output]))?;
                }
                line.iter().try_for_each(|&value| csv.write_field(digits.format(value)))?;
                csv.write_record(None::<&str>)?;
            }
            Ok(())
        };
        self.for_each_row(|row, lines| write(row, lines).map_err(from_csv))?;
        csv.flush()
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (columns, outputs) = (json!(self.columns()), json!(self.outputs()));
        write!(out, r#"{{"columns":{columns},"outputs":{outputs},"contributions":["#)?;
        self.for_each_row(|row, lines| {
            let lines = if let [only] = lines[..] { json!(only) } else { json!(lines) };
            write!(out, "{}{lines}", if row > 0 { "," } else { "" })
        })?;
        writeln!(out, "]}}")
    }
}
