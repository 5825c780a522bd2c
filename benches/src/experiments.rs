use clap::ValueEnum;

use crate::job::{Data, Finder, Job};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Experiment {
    /// The four finders on dense and sparse data, or on --data
    Finders,
    /// The eight workloads of the comparison with other libraries, on all threads and on one
    Workloads,
    /// Held-out AUC by round for exact splits, and for global and local proposals
    Proposals,
    /// The sparsity-aware scan against a dense one, on one-hot data
    Sparsity,
    /// Cache-aware against plain access to the gradients, on large data
    Cache,
    /// The rows in a block, for approx
    Blocks,
    /// The number of threads
    Threads,
    /// Compression and reading ahead, for pages that come from the disk on every pass
    Paging,
}

const METHODS: [&str; 4] = ["hist", "approx", "approx_local", "exact"];

impl Experiment {
    /// Its runs, each with a label. `scale` multiplies the generated rows.
    pub fn jobs(self, file: Option<&Data>, scale: f64, threads: usize) -> Vec<(String, Job)> {
        let rows = |rows: f64| ((rows * scale) as usize).max(100);
        let dense = |count: f64| file.cloned().unwrap_or(Data::Dense(rows(count)));
        let job = |data: Data, finder: Finder, rounds: usize| Job {
            data,
            finder,
            rounds,
            depth: 8,
            leaves: 0,
            threads,
            curve: false,
        };
        let method = |name: &str| Finder::Method(name.into(), 0.0);
        let labelled = |(label, finder): (&str, Finder), data: &Data, rounds| {
            (label.to_owned(), job(data.clone(), finder, rounds))
        };
        match self {
            Self::Finders => {
                let generated =
                    vec![("dense, ", dense(1e6)), ("sparse, ", Data::OneHot(rows(1e6)))];
                let sets = file.map_or(generated, |file| vec![("", file.clone())]);
                let each = |(set, data): (&str, Data)| {
                    METHODS
                        .map(|name| (format!("{set}{name}"), job(data.clone(), method(name), 100)))
                };
                sets.into_iter().flat_map(each).collect()
            }
            Self::Workloads => {
                let workloads = [
                    ("dense", Data::Dense(rows(1e6)), 100, 8, 0),
                    ("leafwise", Data::Dense(rows(1e6)), 100, 0, 255),
                    ("small", Data::Dense(rows(5e3)), 300, 6, 0),
                    ("wide", Data::Wide(rows(5e4)), 50, 6, 0),
                    ("sparse", Data::OneHot(rows(5e5)), 100, 8, 0),
                    ("multiclass", Data::Multiclass(rows(2e5)), 50, 6, 0),
                    ("categorical", Data::Categorical(rows(1e6)), 100, 8, 0),
                    ("ranking", Data::Ranking(rows(1e5)), 100, 6, 0),
                ];
                let each = |(name, data, rounds, depth, leaves): (&str, _, _, _, _)| {
                    let job = Job { depth, leaves, ..job(data, method("hist"), rounds) };
                    [threads, 1].map(|threads| {
                        (format!("{name}, {threads}"), Job { threads, ..job.clone() })
                    })
                };
                workloads.into_iter().flat_map(each).collect()
            }
            Self::Proposals => {
                let runs =
                    [("exact", 0.0), ("approx", 0.05), ("approx", 0.3), ("approx_local", 0.3)];
                let run = |(name, epsilon): (&str, f64)| {
                    let label =
                        if epsilon > 0.0 { format!("{name}, ε {epsilon}") } else { name.into() };
                    (
                        label,
                        Job {
                            curve: true,
                            ..job(dense(1e6), Finder::Method(name.into(), epsilon), 90)
                        },
                    )
                };
                runs.map(run).into()
            }
            Self::Sparsity => [
                ("plain, dense scan", Finder::Plain { sparse: false, buffered: false }),
                ("plain, sparsity-aware", Finder::Plain { sparse: true, buffered: false }),
                ("exact", method("exact")),
            ]
            .map(|run| labelled(run, &Data::OneHot(rows(1e4)), 10))
            .into(),
            Self::Cache => [
                ("plain access", Finder::Plain { sparse: false, buffered: false }),
                ("buffered access", Finder::Plain { sparse: false, buffered: true }),
                ("exact", method("exact")),
            ]
            .map(|run| labelled(run, &Data::Dense(rows(5e6)), 3))
            .into(),
            Self::Blocks => {
                let run = |bits: u32| {
                    (format!("{} rows", 1 << bits), job(dense(1e6), Finder::Blocks(1 << bits), 10))
                };
                [10, 12, 14, 16].map(run).into()
            }
            Self::Paging => {
                let sets = [
                    ("dense", Data::Dense(rows(5e6))),
                    ("counts", Data::Counts(rows(5e6))),
                    ("sparse", Data::OneHot(rows(2e6))),
                ];
                let ways = [
                    ("neither", false, false),
                    ("compressed", true, false),
                    ("ahead", false, true),
                    ("both", true, true),
                ];
                let each = |(set, data): (&str, Data)| {
                    ways.map(|(way, compress, read_ahead)| {
                        (
                            format!("{set}, {way}"),
                            job(data.clone(), Finder::Paged { compress, read_ahead }, 4),
                        )
                    })
                };
                sets.into_iter().flat_map(each).collect()
            }
            Self::Threads => {
                let mut counts: Vec<usize> =
                    (0..=threads.ilog2()).map(|bits| 1 << bits).chain([threads]).collect();
                counts.dedup();
                let run = |name: &str, threads: usize| {
                    (
                        format!("{name}, {threads}"),
                        Job { threads, ..job(dense(1e6), method(name), 10) },
                    )
                };
                METHODS
                    .iter()
                    .flat_map(|name| counts.iter().map(move |&threads| run(name, threads)))
                    .collect()
            }
        }
    }
}
