//! Long work runs on a thread of its own, while the thread that asked for it stays free to see
//! Ctrl-C and to run the user's Python. That code can then count on its thread's state, such as an
//! SQLite connection or a notebook's cell.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use gbt_kernel::Limits;
use pyo3::prelude::*;

use crate::error::raise;

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The work's way back to the calling thread.
#[derive(Clone)]
pub struct Caller {
    /// `None` says that the work is over.
    errands: mpsc::Sender<Option<Errand>>,
    /// Set once Python has raised an exception, which the caller will get in place of a result.
    pub has_failed: Arc<AtomicBool>,
}

impl Caller {
    /// Runs `call` on the calling thread and waits for it, unless it or an earlier one fails.
    pub fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        let has_failed = self.has_failed.clone();
        let errand = move |py: Python<'_>| {
            let value = call(py).inspect_err(|_| has_failed.store(true, Ordering::Relaxed))?;
            _ = reply.send(value);
            Ok(())
        };
        self.errands.send(Some(Box::new(errand))).ok()?;
        answer.recv().ok()
    }
}

/// Ends the wait when the work does, even by a panic.
struct Finish(Caller);

impl Drop for Finish {
    fn drop(&mut self) {
        _ = self.0.errands.send(None);
    }
}

/// Does `work` without the GIL.
pub fn supervise<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Caller) -> PyResult<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let (errands, inbox) = mpsc::channel();
        let has_failed = Arc::new(AtomicBool::new(false));
        let finish = Finish(Caller { errands, has_failed: has_failed.clone() });
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let finish = finish;
                work(&finish.0)
            });
            let served = serve(&inbox);
            has_failed.fetch_or(served.is_err(), Ordering::Relaxed);
            drop(inbox);
            served.and(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

/// Runs errands until the work is over, or until Python raises an exception.
fn serve(inbox: &mpsc::Receiver<Option<Errand>>) -> PyResult<()> {
    let mut checked = Instant::now();
    loop {
        match inbox.recv_timeout(SIGNAL_CHECKS) {
            Ok(Some(errand)) => Python::attach(errand)?,
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            _ => return Ok(()),
        }
        if checked.elapsed() >= SIGNAL_CHECKS {
            Python::attach(|py| py.check_signals())?;
            checked = Instant::now();
        }
    }
}

/// Does `work` on `threads` workers without the GIL, until it ends or Ctrl-C ends it.
pub fn stoppable<T: Send, E: std::error::Error + Send + 'static>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    supervise(py, |caller| {
        let limits = Limits { threads, stop: Some(caller.has_failed.clone()), ..Limits::default() };
        gbt_kernel::within(limits, work).map_err(raise)?.map_err(raise)
    })
}
