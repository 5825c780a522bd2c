//! `cargo xtask bench`: compares the split finders, and reruns the XGBoost paper's experiments.

mod cold;
mod experiments;
mod job;
mod plain;
mod plot;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use serde::Serialize;

use crate::experiments::Experiment;
use crate::job::{Data, Job, Outcome};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Compares the split finders by time, peak memory and held-out loss.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Options {
    /// What to run
    #[arg(default_value = "finders")]
    experiments: Vec<Experiment>,

    /// A file to use in place of generated data, for all but workloads, sparsity, cache and paging
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,

    /// Its column to predict
    #[arg(long, value_name = "COL", requires = "data")]
    target: Option<String>,

    /// A factor on the number of generated rows
    #[arg(long, default_value_t = 1.0)]
    scale: f64,

    /// The number of threads [default: all]
    #[arg(long)]
    threads: Option<std::num::NonZeroUsize>,

    /// The folder for each experiment's JSON and SVG
    #[arg(long, value_name = "FOLDER", default_value = "target/bench")]
    out: PathBuf,

    #[arg(long, hide = true)]
    job: Option<String>,
}

#[derive(Serialize)]
struct Run {
    label: String,
    job: Job,
    outcome: Outcome,
}

fn main() -> ExitCode {
    run(Options::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(options: Options) -> Result {
    if let Some(job) = options.job {
        return Ok(serde_json::to_writer(
            std::io::stdout(),
            &serde_json::from_str::<Job>(&job)?.run()?,
        )?);
    }
    let threads = options.threads.map_or_else(std::thread::available_parallelism, Ok)?.get();
    let file = options.data.map(|path| Data::File(path, options.target));
    std::fs::create_dir_all(&options.out)?;
    for experiment in options.experiments {
        let (title, mut runs) = (format!("{experiment:?}"), Vec::new());
        println!("\n{title:<24}{:>9}{:>10}{:>7}  Held out", "Seconds", "A round", "MiB");
        for (label, job) in experiment.jobs(file.as_ref(), options.scale, threads) {
            let outcome = job.run_in_child()?;
            let Outcome { seconds, seconds_a_round, loss: (metric, loss), .. } = &outcome;
            let peak = outcome.peak_mib.map_or("-".into(), |mib| format!("{mib:.0}"));
            let auc =
                outcome.auc_by_round.last().map_or(String::new(), |auc| format!(", auc {auc:.5}"));
            let disk =
                outcome.disk_mib.map_or(String::new(), |mib| format!(", {mib:.0} MiB of pages"));
            println!(
                "{label:<24}{seconds:9.2}{seconds_a_round:10.4}{peak:>7}  {metric} {loss:.5}{auc}{disk}"
            );
            runs.push(Run { label, job, outcome });
        }
        let path = options.out.join(title.to_lowercase());
        std::fs::write(path.with_extension("json"), serde_json::to_string_pretty(&runs)?)?;
        plot::write(&path.with_extension("svg"), &title, &runs)?;
    }
    println!("\nJSON and SVG are in {}", options.out.display());
    Ok(())
}
