//! The commands that write something for each row.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use gbt::io::{Form, Sheet};
use gbt::{FileError, Files, Model, Params, SheetOptions};

use crate::failure::Failure;
use crate::options::DataOptions;
use crate::output::{check_output, write_to};
use crate::params::{Applying, ParamFlags};
use crate::text::warn;

#[derive(Args)]
pub struct Apply {
    /// The model file
    model: PathBuf,

    /// Rows with the model's columns, in any order
    data: PathBuf,

    /// Where to write: Parquet if it ends with .parquet, JSON with .json, and else CSV [default:
    /// standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Columns of DATA to copy into the output, such as ids
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    keep: Vec<String>,

    /// Stop at a category or a missing value that training never saw; with =false, allow even a
    /// column in which no category is known
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    strict: Option<bool>,

    #[command(flatten)]
    options: DataOptions,

    #[command(flatten)]
    params: ParamFlags<Applying>,
}

type MakeSheet =
    fn(&Files, &Model, PathBuf, &SheetOptions) -> Result<(Sheet, Vec<String>), FileError>;

impl Apply {
    pub fn run(self, make: MakeSheet, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
        let (params, model) = (self.params.over(Params::new())?, gbt::load(&self.model)?);
        let output: Option<&Path> = self.output.as_deref();
        if let Some(output) = output {
            check_output(output, [&self.model, &self.data])?;
        }
        let mut options = output.map(SheetOptions::for_file).transpose()?.unwrap_or_default();
        options.keep = self.keep;
        options.form = match (options.form, json) {
            (Form::Parquet, true) => {
                return Err(Failure::Usage("--json and --output disagree".into()));
            }
            (_, true) => Form::Json,
            (form, false) => form,
        };
        let mut files = self.options.files();
        files.keep_within(&params, &mut options)?;
        files.strict = self.strict;
        let (sheet, warnings) = make(&files, &model, self.data, &options)?;
        warn(&warnings);
        write_to(output, out, |out| sheet.write_to(out))
    }
}
