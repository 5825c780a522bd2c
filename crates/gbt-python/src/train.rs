//! Training on data in memory, on batches and on files.

use std::path::PathBuf;

use gbt::{Dataset, Levels, Params, Spool, Task};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::caller::supervise;
use crate::data::PyDataset;
use crate::error::{raise, raise_in};
use crate::files::{File, Roles};
use crate::job::Job;
use crate::trained::Trained;

pub fn task_of(estimator_type: &str) -> Task {
    match estimator_type {
        "classifier" => Task::Classification,
        "ranker" => Task::Ranking,
        _ => Task::Regression,
    }
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    job: Job,
    data: PyDataset<'_>,
    task: &str,
    valid: Vec<PyDataset<'_>>,
) -> PyResult<Trained> {
    let params = job.params()?;
    let data = data.dataset(params.threads())?.with_task(task_of(task));
    let valid =
        valid.iter().map(|set| set.dataset(params.threads())).collect::<PyResult<Vec<_>>>()?;
    let mut levels = Levels::new(&params, false);
    levels.note(&data);
    run(&job, py, &params, &levels, data, valid)
}

#[pyfunction]
pub fn train_batches(
    job: Job,
    batches: &Bound<'_, PyIterator>,
    valid: Vec<Bound<'_, PyIterator>>,
) -> PyResult<Trained> {
    let params = job.params()?;
    let mut levels = Levels::new(&params, false);
    let data = spool(&params, batches, |batch| levels.note(batch))?;
    let valid = valid.iter().map(|set| spool(&params, set, |_| ())).collect::<PyResult<_>>()?;
    run(&job, batches.py(), &params, &levels, data, valid)
}

/// Joins an iterator's data sets, of which only one is held at a time.
fn spool(
    params: &Params,
    batches: &Bound<'_, PyIterator>,
    mut note: impl FnMut(&Dataset<'_>),
) -> PyResult<Dataset<'static>> {
    let (py, mut spool) = (batches.py(), Spool::new(params).map_err(raise)?);
    for (index, batch) in batches.try_iter()?.enumerate() {
        let batch: PyDataset<'_> = batch?.extract()?;
        let batch = batch.dataset(params.threads())?;
        if batch.table().rows() > 0 {
            note(&batch);
            py.detach(|| spool.push(&batch))
                .map_err(|error| raise_in(&format!("batch {index}: "), error))?;
        }
    }
    py.detach(|| spool.finish()).map_err(raise)
}

#[pyfunction]
pub fn train_files(
    py: Python<'_>,
    job: Job,
    file: File,
    roles: Roles,
    valid: Vec<PathBuf>,
) -> PyResult<Trained> {
    let (params, files) = (job.params()?, file.reader(roles)?);
    supervise(py, |caller| {
        let trainer = job.trainer(&params, [], caller);
        match job.folds {
            Some(folds) => files.cross_validate(trainer, file.path, folds).map(Trained::from),
            None => files.train(trainer, file.path, &valid).map(Trained::from),
        }
        .map_err(raise)
    })
}

fn run(
    job: &Job,
    py: Python<'_>,
    params: &Params,
    levels: &Levels,
    data: Dataset<'_>,
    valid: Vec<Dataset<'_>>,
) -> PyResult<Trained> {
    supervise(py, |caller| {
        let (data, notes) = match job.init_model {
            Some(_) => (data, Vec::new()),
            None => vetted(levels, data)?,
        };
        let trainer = job.trainer(params, valid, caller);
        let mut trained = match job.folds {
            Some(folds) => trainer.cross_validate(&data, folds).map(Trained::from),
            None => trainer.train(&data).map(Trained::from),
        }
        .map_err(raise)?;
        trained.notes.extend(notes);
        Ok(trained)
    })
}

/// Labels are never merged, since scikit-learn's scorers would count `yes` for `Yes` as wrong.
fn vetted<'a>(levels: &Levels, data: Dataset<'a>) -> PyResult<(Dataset<'a>, Vec<String>)> {
    let problem = levels
        .labels(&data)
        .map_or_else(Some, |spellings| spellings.example().map(|example| format!("has {example}")));
    if let Some(problem) = problem {
        return Err(PyValueError::new_err(format!(
            "the target {problem}; write them one way, or give it as a categorical to keep them apart"
        )));
    }
    levels.features(data).map_err(raise)
}
