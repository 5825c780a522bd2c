//! The `gbt` command, which its own program and the Python package both run. Results go to standard
//! output, and progress and errors to standard error.

mod adaboost;
mod apply;
mod config;
mod convert;
mod cv;
mod eval;
mod failure;
mod inspect;
mod interrupt;
mod learning;
mod options;
mod output;
mod params;
mod progress;
mod report;
mod summary;
mod text;
mod train;
mod trees;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser, Subcommand};
use gbt::Files;

use crate::failure::Failure;

/// Gradient-boosted trees.
///
/// DATA is a CSV, TSV, LIBSVM, Parquet or Arrow file, a folder of them, or - for standard input. MODEL is a gbt, XGBoost or LightGBM file.
#[derive(Parser)]
#[command(name = "gbt", version, max_term_width = 100)]
struct Cli {
    /// Print results as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model
    Train(Box<train::Train>),
    /// Estimate by cross-validation how well training does
    Cv(Box<cv::Cv>),
    /// Write a model's predictions
    Predict(apply::Apply),
    /// Score a model on labelled data
    Eval(eval::Eval),
    /// Write each column's contribution to each row's margin (SHAP values)
    Explain(apply::Apply),
    /// Write an HTML page on how a model does on labelled data, and why
    Report(report::Report),
    /// Describe a model: its columns, their importance and its parameters, or its trees
    Inspect(inspect::Inspect),
    /// Write a model for gbt, XGBoost, LightGBM or ONNX
    Convert(convert::Convert),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command with the `arguments` after its name, and gives its exit status.
///
/// It must be all that the process does: it takes over Ctrl-C, and exits on that, on `--help` and on
/// a bad flag.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { json, command } = Cli::parse_from(["gbt".into()].into_iter().chain(arguments));
    interrupt::install();
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let result = match command {
        Command::Train(train) => train.run(json, &mut out),
        Command::Cv(cv) => cv.run(json, &mut out),
        Command::Predict(arguments) => arguments.run(Files::prediction_sheet, json, &mut out),
        Command::Eval(eval) => eval.run(json, &mut out),
        Command::Explain(arguments) => arguments.run(Files::contribution_sheet, json, &mut out),
        Command::Report(report) => report.run(json, &mut out),
        Command::Convert(convert) => convert.run(),
        Command::Completions { shell } => {
            // The generator panics where it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gbt", &mut script);
            out.write_all(&script).map_err(Failure::from)
        }
        Command::Inspect(inspect) => inspect.run(json, &mut out),
    };
    result.and(out.flush().map_err(Failure::from)).map_or_else(Failure::report, |()| 0)
}
