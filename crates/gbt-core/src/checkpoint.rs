//! A run's progress in a file. The file is an ordinary model, with the rest among its parameters.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crc32fast::Hasher;
use gbt_kernel::{Key, Op, Team, paced};
use gbt_model::{Model, Tree};
use gbt_table::Column;
use rayon::prelude::*;

use crate::fingerprint::Words;
use crate::problem::Problem;
use crate::rows::Rows;
use crate::validation::Validation;
use crate::{Curve, Error, Value};

const KEY: &str = "checkpoint";
/// Saving takes at most one part in this many of a run's time.
const THRIFT: u32 = 50;
const LEAST_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Checkpoint {
    path: PathBuf,
    /// Checksums of the settings and of the data, which a run must have to go on from the file.
    stamp: [i64; 2],
    due: Instant,
}

impl Checkpoint {
    /// That of a run which starts from `trees`, if it has one.
    pub fn new(problem: &Problem<'_>, validation: &Validation<'_>, trees: &[Tree]) -> Option<Self> {
        let Problem { settings, header, rows, .. } = problem;
        let path = Some(&settings.checkpoint).filter(|path| !path.is_empty())?.into();
        let metrics: Vec<_> = validation.curves.iter().map(|curve| &curve.metric).collect();
        let (recorded, patience) = (settings.recorded(), settings.early_stopping_rounds);
        let loss = (&header.loss, &header.loss_settings);
        let mut run = Hasher::new();
        run.update(format!("{recorded:?} {loss:?} {metrics:?} {patience}").as_bytes());
        trees.iter().for_each(|tree| run.update(format!("{tree:?}").as_bytes()));
        let sets = [rows].into_iter().chain(validation.rows()).map(checksum);
        let stamp = [
            run.finalize().into(),
            sets.fold(0, |all, set| Key::new(all).child(set).bits()) as i64,
        ];
        Some(Self { path, stamp, due: Instant::now() })
    }

    /// The trees in the file, if there is one, and it puts their metrics in `curves`.
    pub fn load(&self, curves: &mut [Curve]) -> Result<Option<Vec<Tree>>, Error> {
        let unusable = |why: &str| {
            let path = self.path.display();
            Error::Parameter(format!(
                "the `checkpoint` {path} {why}; remove it, or name another file"
            ))
        };
        let exists = !self.path.try_exists().is_ok_and(|exists| !exists);
        let model = exists.then(|| Model::load(&self.path)).transpose();
        let mut model = model.map_err(|error| unusable(&format!("cannot be read ({error})")))?;
        let team = Team::current();
        if team.is_shared() {
            // The worker that is furthest on hands its copy to the others.
            let progress =
                team.gather(&[model.as_ref().map_or(0, |model| model.trees().len() as u64)]);
            let is_ahead = progress.iter().position(|it| Some(it) == progress.iter().max())
                == Some(team.rank());
            let bytes = team
                .gather(&model.filter(|_| is_ahead).map(|it| it.to_bytes()).unwrap_or_default())
                .concat();
            model = (!bytes.is_empty()).then(|| Model::from_bytes(&bytes)).transpose()?;
        }
        let Some(model) = model else { return Ok(None) };
        let Some(Value::List(state)) = model.header().params.get(KEY) else {
            return Err(unusable("is a finished model"));
        };
        let integer =
            |value: &Value| if let Value::Integer(bits) = value { Some(*bits) } else { None };
        let state: Vec<i64> = state.iter().filter_map(integer).collect();
        match state.split_first_chunk() {
            Some((stamp, values)) if *stamp == self.stamp => {
                let rounds = (values.len() / curves.len().max(1)).max(1);
                for (curve, values) in curves.iter_mut().zip(values.chunks(rounds)) {
                    curve.values = values.iter().map(|&bits| f64::from_bits(bits as u64)).collect();
                }
                Ok(Some(model.trees().to_vec()))
            }
            Some(([run, _], _)) if *run == self.stamp[0] => {
                Err(unusable("is of a run on other data"))
            }
            _ => Err(unusable("is of a run with other parameters or data")),
        }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn save(
        &mut self,
        problem: &Problem<'_>,
        trees: &[Tree],
        curves: &[Curve],
    ) -> Result<(), Error> {
        let (began, mut header) = (Instant::now(), problem.header.clone());
        let values =
            curves.iter().flat_map(|curve| &curve.values).map(|value| value.to_bits() as i64);
        header.params = problem.settings.recorded();
        header.params.insert(
            KEY.into(),
            Value::List(self.stamp.into_iter().chain(values).map(Value::Integer).collect()),
        );
        Model::new(header, trees.to_vec())?.save(&self.path)?;
        self.due = Instant::now() + LEAST_WAIT.max(THRIFT * began.elapsed());
        Ok(())
    }

    /// Removes the file. If that fails, it returns a note that says so.
    pub fn remove(self) -> Option<String> {
        // No other worker is still saving it once all have come this far.
        Team::current().any(false);
        let error =
            std::fs::remove_file(&self.path).err().filter(|it| it.kind() != ErrorKind::NotFound)?;
        Some(format!("the checkpoint {} could not be removed: {error}", self.path.display()))
    }
}

/// A sum of a hash of each cell. It is the same however the cells are stored, so a run may go on under
/// another memory limit, and however workers have them divided.
fn checksum(rows: &Rows<'_>) -> u64 {
    let (data, sparse, team) = (&rows.data, rows.data.table.sparse(), Team::current());
    let features =
        data.table.columns().unwrap_or_default().iter().chain(sparse.map(|it| it.values()));
    let columns: Vec<_> = features
        .chain(&data.labels)
        .chain(&data.weights)
        .chain(&data.offsets)
        .chain(&data.groups)
        .collect();
    let cells = |(at, column): (usize, &Column<'_>)| {
        let place =
            |row: usize| Key::new(at as u64).child(if team.is_shared() { 0 } else { row as u64 });
        hashes(column, |row, word| place(row).child(word).bits())
    };
    let indices = paced(sparse.map_or(&[][..], |it| it.columns(0..it.rows())))
        .map(|&at| Key::new(at.into()).bits());
    let sum = columns.into_par_iter().enumerate().map(cells).reduce(|| 0, u64::wrapping_add);
    let mut sum = [indices.fold(sum, u64::wrapping_add)];
    team.reduce(&mut sum, Op::Add);
    sum[0]
}

/// The wrapping sum of `hash(row, a word for its value)` over the rows that have one.
fn hashes(column: &Column<'_>, hash: impl Fn(usize, u64) -> u64) -> u64 {
    let mut sum = 0u64;
    Words::of(column).for_each(0..column.len(), |row, word| {
        sum = sum.wrapping_add(word.map_or(0, |word| hash(row, word)));
    });
    sum
}
