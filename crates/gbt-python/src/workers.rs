//! One worker of a distributed job.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use gbt::{Paging, Spool};
use gbt_collective::{Collective, Error, Op, Tcp};
use gbt_kernel::paging::resident_bytes;
use pyo3::exceptions::{PyConnectionError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::caller::supervise;
use crate::data::PyDataset;
use crate::error::raise;
use crate::job::Job;
use crate::train::task_of;
use crate::trained::Trained;

pyo3::create_exception!(
    gbt._native,
    PeerError,
    PyValueError,
    "Another worker could not go on, and its own error says why."
);

fn raise_among(error: &Error) -> PyErr {
    match error {
        Error::Lost(_) => PyConnectionError::new_err(error.to_string()),
        _ => PeerError::new_err(error.to_string()),
    }
}

#[pyclass(frozen, module = "gbt._native")]
pub struct Worker {
    ring: Arc<Tcp>,
    /// The workers on this host, this one among them.
    neighbours: usize,
}

#[pymethods]
impl Worker {
    /// Listens on `host`, and joins the others. `exchange` turns its address into all of theirs.
    #[new]
    fn new(
        host: &str,
        rank: usize,
        exchange: &Bound<'_, PyAny>,
        secret: &[u8],
        timeout: f64,
    ) -> PyResult<Self> {
        let timeout = Duration::try_from_secs_f64(timeout).map_err(raise)?;
        let listener = gbt_collective::Listener::bind(host)?;
        let ours = listener.address()?;
        let addresses: Vec<String> = exchange.call1((ours.to_string(),))?.extract()?;
        let addresses = addresses.iter().map(|address| address.parse().map_err(raise));
        let addresses = addresses.collect::<PyResult<Vec<SocketAddr>>>()?;
        let neighbours = addresses.iter().filter(|theirs| theirs.ip() == ours.ip()).count().max(1);
        let ring = exchange.py().detach(|| listener.join(rank, &addresses, secret, timeout));
        Ok(Self { ring: ring.map_err(|error| raise_among(&error))?.into(), neighbours })
    }

    /// The largest of all the workers' numbers at each position.
    fn most(&self, py: Python<'_>, mut numbers: Vec<u64>) -> PyResult<Vec<u64>> {
        let reduced = py.detach(|| self.ring.reduce(&mut numbers, Op::Max));
        reduced.map(|()| numbers).map_err(|error| raise_among(&error))
    }

    fn abort(&self, py: Python<'_>) {
        py.detach(|| self.ring.abort());
    }

    #[getter]
    fn bytes_sent(&self) -> u64 {
        self.ring.bytes_sent()
    }

    /// Each of `batches` is a list of rows to train on, and then of rows for each validation set.
    fn train(&self, job: Job, task: &str, batches: &Bound<'_, PyIterator>) -> PyResult<Trained> {
        let (py, params) = (batches.py(), job.params()?);
        let (paging, mut spools) = (self.part_of(params.paging().map_err(raise)?), Vec::new());
        for parts in batches.try_iter()? {
            let parts: Vec<PyDataset<'_>> = parts?.extract()?;
            spools.resize_with(parts.len(), || Spool::within(paging.clone()));
            for (spool, part) in spools.iter_mut().zip(&parts) {
                let part = part.dataset(params.threads())?.with_task(task_of(task));
                py.detach(|| spool.push(&part)).map_err(raise)?;
            }
        }
        let sets: Result<Vec<_>, _> = py.detach(|| spools.into_iter().map(Spool::finish).collect());
        let mut sets = sets.map_err(raise)?.into_iter();
        let paging = self.part_of(params.paging_after_input().map_err(raise)?);
        let data = sets.next().ok_or_else(|| PyValueError::new_err("there are no batches"))?;
        supervise(py, |caller| {
            let trainer =
                job.trainer(&params, sets, caller).paging(paging).among(self.ring.clone());
            let trained = trainer.train(&data).map(Trained::from);
            trained.map_err(|error| match error.collective() {
                Some(cause) => raise_among(cause),
                None => raise(error),
            })
        })
    }
}

impl Worker {
    /// Unless it has a limit of its own, a worker takes only its part of what the host has free.
    fn part_of(&self, whole: Paging) -> Paging {
        if whole.is_strict {
            return whole;
        }
        let held = resident_bytes();
        let room = whole.limit.saturating_sub(held) / self.neighbours;
        let mut part = Paging::new(held + room, whole.threads);
        (part.is_strict, part.folders) = (false, whole.folders);
        part
    }
}
