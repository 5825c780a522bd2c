//! One measured training run. Each has a process of its own, so that its peak memory is its own.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use gbt::split::{ApproxFinder, HistFinder, PagedRows};
use gbt::{Column, Dataset, GrowPolicy, Params, Preset, Table, Trainer};
use gbt_bench::workloads;
use gbt_data::{PagedMatrix, SortedBlocks};
use gbt_kernel::Key;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cold::ColdRows;
use crate::plain::PlainFinder;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Data {
    Dense(usize),
    /// The same with few values a column, most of them one value, as counts and codes have.
    Counts(usize),
    OneHot(usize),
    Wide(usize),
    Multiclass(usize),
    Categorical(usize),
    Ranking(usize),
    /// A file and its target. A fifth of the rows is held out.
    File(PathBuf, Option<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finder {
    /// A `tree_method`, and a `sketch_eps` or 0.
    Method(String, f64),
    /// `approx`, with this many rows a block.
    Blocks(usize),
    Plain {
        sparse: bool,
        buffered: bool,
    },
    /// `hist`, with every page read from the disk on every pass.
    Paged {
        compress: bool,
        read_ahead: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub data: Data,
    pub finder: Finder,
    pub rounds: usize,
    pub depth: usize,
    /// Above 0, trees grow leaf-wise to this many leaves.
    pub leaves: usize,
    pub threads: usize,
    /// Whether to score the held-out rows' AUC after each round, which the times then include.
    pub curve: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// From the raw table to the model.
    pub seconds: f64,
    /// The mean of the rounds after the first.
    pub seconds_a_round: f64,
    /// Above the input, where Linux reports it.
    pub peak_mib: Option<f64>,
    pub disk_mib: Option<f64>,
    /// The held-out rows' metric, and its name.
    pub loss: (String, f64),
    pub auc_by_round: Vec<f64>,
}

impl Data {
    fn load(&self) -> Result<[Dataset<'static>; 2]> {
        let sizes = |rows: usize| [(1, rows), (2, rows.min(200_000))];
        let generate = |make: fn(u64, usize) -> gbt_bench::Sample, rows| {
            sizes(rows).map(|(seed, rows)| make(seed, rows)).map(|(x, y)| Dataset::new(x, y))
        };
        let workload = |make: fn(u64, usize) -> Dataset<'static>, rows| {
            Ok(sizes(rows).map(|(seed, rows)| make(seed, rows)))
        };
        let (path, target) = match self {
            Self::Dense(rows) => return Ok(generate(gbt_bench::dense, *rows)),
            Self::Counts(rows) => return Ok(generate(gbt_bench::counts, *rows)),
            Self::OneHot(rows) => return Ok(generate(gbt_bench::one_hot, *rows)),
            Self::Wide(rows) => return workload(workloads::wide, *rows),
            Self::Multiclass(rows) => return workload(workloads::multiclass, *rows),
            Self::Categorical(rows) => return workload(workloads::categorical, *rows),
            Self::Ranking(rows) => return workload(workloads::ranking, *rows),
            Self::File(path, target) => (path, target),
        };
        let gbt::io::Frame { mut table, labels, .. } = gbt::io::read(path, &Default::default())?;
        let labels = match labels {
            Some(labels) => labels,
            None => {
                table.remove(target.as_ref().ok_or("name the column to predict with --target")?)?
            }
        };
        let (held_out, kept) =
            (0..table.rows()).partition(|&row| Key::new(row as u64).below(5) == 0);
        let part =
            |table: &Table<'static>, labels: &Column<'static>, rows: Vec<usize>| -> Result<_> {
                Ok(Dataset::new(table.select(&rows)?, labels.select(&rows.into())))
            };
        Ok([part(&table, &labels, kept)?, part(&table, &labels, held_out)?])
    }
}

fn memory_mib(field: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

impl Job {
    pub fn run_in_child(&self) -> Result<Outcome> {
        let mut child = Command::new(std::env::current_exe()?);
        let output = child
            .args(["--job", &serde_json::to_string(self)?])
            .stderr(Stdio::inherit())
            .output()?;
        serde_json::from_slice(&output.stdout)
            .map_err(|_| format!("a run failed: {}", output.status).into())
    }

    pub fn run(&self) -> Result<Outcome> {
        let [data, held_out] = self.data.load()?;
        let mut params =
            Params::new().preset(Preset::XGBoost).max_depth(self.depth).learning_rate(0.1);
        if self.leaves > 0 {
            params = params.grow_policy(GrowPolicy::LossGuide).max_leaves(self.leaves);
        }
        params = params.n_estimators(self.rounds).n_jobs(self.threads as i64);
        if let Finder::Method(name, epsilon) = &self.finder {
            params.set_all([
                ("tree_method", name.as_str().into()),
                ("sketch_eps", (*epsilon).into()),
            ])?;
        }
        let (mut ends, mut disk_mib) = (Vec::new(), None);
        let mut trainer = Trainer::new(&params);
        if self.curve {
            trainer =
                trainer.metric(gbt::objective::metrics::Auc).validate("held out", held_out.clone());
        }
        trainer = match self.finder {
            Finder::Method(..) => trainer,
            Finder::Blocks(rows) => trainer.finder(move |schema, table| {
                Ok(ApproxFinder::new(SortedBlocks::new(schema, table, rows)?, 256))
            }),
            Finder::Plain { sparse, buffered } => trainer
                .finder(move |schema, table| PlainFinder::new(schema, table, sparse, buffered)),
            Finder::Paged { compress, read_ahead } => {
                let mut paging = params.paging()?;
                (paging.resident, paging.compress, paging.read_ahead) = (0, compress, read_ahead);
                trainer.paging(paging).finder(|schema, table| {
                    let matrix = PagedMatrix::new(schema, table, 256)?;
                    disk_mib = Some(matrix.stored_bytes() as f64 / f64::from(1 << 20));
                    Ok(HistFinder::over(ColdRows(PagedRows::new(matrix)?)))
                })
            }
        };
        let trainer = trainer.on_round(|_| {
            ends.push(Instant::now());
            ControlFlow::Continue(())
        });

        // Writing 5 restarts the kernel's high-water mark.
        let before = std::fs::write("/proc/self/clear_refs", "5").ok().and(memory_mib("VmRSS:"));
        let start = Instant::now();
        let mut training = trainer.train(&data)?;
        Ok(Outcome {
            seconds: start.elapsed().as_secs_f64(),
            seconds_a_round: (ends[ends.len() - 1] - ends[0]).as_secs_f64()
                / (ends.len() - 1) as f64,
            peak_mib: memory_mib("VmHWM:").zip(before).map(|(peak, before)| peak - before),
            disk_mib,
            loss: gbt::evaluate(&training.model, &held_out, &params)?.swap_remove(0),
            auc_by_round: training.curves.pop().map_or(Vec::new(), |curve| curve.values),
        })
    }
}
