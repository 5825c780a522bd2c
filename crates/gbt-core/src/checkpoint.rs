//! A run's progress in a file. The file is an ordinary model, with the rest among its parameters.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crc32fast::Hasher;
use gbt_kernel::pace;
use gbt_model::{Model, Tree};
use gbt_table::{Column, ColumnType};
use rayon::prelude::*;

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
        let sets: Vec<u32> =
            [rows].into_iter().chain(validation.rows()).flat_map(checksums).collect();
        let stamp = [run.finalize(), crc32fast::hash(bytemuck::cast_slice(&sets))].map(i64::from);
        Some(Self { path, stamp, due: Instant::now() })
    }

    /// The trees in the file, if there is one, and it puts their metrics in `curves`.
    pub fn load(&self, curves: &mut [Curve]) -> Result<Option<Vec<Tree>>, Error> {
        if self.path.try_exists().is_ok_and(|exists| !exists) {
            return Ok(None);
        }
        let unusable = |why: &str| {
            let path = self.path.display();
            Error::Parameter(format!(
                "the `checkpoint` {path} {why}; remove it, or name another file"
            ))
        };
        let model = Model::load(&self.path)
            .map_err(|error| unusable(&format!("cannot be read ({error})")))?;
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
        let error =
            std::fs::remove_file(&self.path).err().filter(|it| it.kind() != ErrorKind::NotFound)?;
        Some(format!("the checkpoint {} could not be removed: {error}", self.path.display()))
    }
}

/// A checksum of each column, and of a sparse table's indices.
fn checksums(rows: &Rows<'_>) -> Vec<u32> {
    let (data, sparse) = (&rows.data, rows.data.table.sparse());
    let features =
        data.table.columns().unwrap_or_default().iter().chain(sparse.map(|it| it.values()));
    let others = data.labels.iter().chain(&data.weights).chain(&data.offsets).chain(&data.groups);
    let mut sums: Vec<u32> =
        features.chain(others).collect::<Vec<_>>().into_par_iter().map(checksum).collect();
    let indices = sparse.iter().flat_map(|it| it.columns(0..it.rows()).chunks(1 << 16));
    sums.extend(indices.inspect(|_| pace()).map(|run| crc32fast::hash(bytemuck::cast_slice(run))));
    sums
}

/// It is the same however the column is stored, so a run may go on under another memory limit.
fn checksum(column: &Column<'_>) -> u32 {
    let texts: Option<Vec<f64>> = match column.column_type() {
        ColumnType::Text(levels) => {
            Some(levels.iter().map(|it| crc32fast::hash(it.as_bytes()).into()).collect())
        }
        _ => None,
    };
    let (mut hasher, mut room) = (Hasher::new(), [0.0; 4096]);
    for start in (0..column.len()).step_by(room.len()) {
        let values = &mut room[..4096.min(column.len() - start)];
        column.values().read(start, values);
        for value in values.iter_mut() {
            let text =
                |texts: &Vec<f64>| texts.get(*value as usize).copied().filter(|_| *value >= 0.0);
            let plain = texts.as_ref().map_or(Some(*value), text);
            *value = plain.filter(|it| !it.is_nan()).unwrap_or(f64::MAX);
        }
        hasher.update(bytemuck::cast_slice(values));
    }
    hasher.finalize()
}
