//! A job that keeps to a memory limit, and that can be stopped.
//!
//! Kernels cannot all return errors, so a job ends early by unwinding to [`within`] or [`catch`].

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use gbt_collective::Collective;

use crate::paging::{Budget, Paging};
use crate::{Error, Team, simd, with_threads};

/// What a job must keep to.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The number of threads, as [`with_threads`] takes it.
    pub threads: Option<usize>,
    /// Its memory.
    pub paging: Option<Paging>,
    /// Once this is set, the job fails with [`Error::Stopped`].
    pub stop: Option<Arc<AtomicBool>>,
    /// Its link to the other workers that hold its rows.
    pub workers: Option<Arc<dyn Collective>>,
}

#[derive(Clone)]
struct Job {
    budget: Option<Arc<Budget>>,
    stop: Option<Arc<AtomicBool>>,
    team: Team,
}

thread_local! {
    static JOB: OnceCell<Job> = const { OnceCell::new() };
}

/// Runs `job` on threads of its own, which keep to `limits`.
///
/// # Errors
///
/// Fails as [`with_threads`] does, if the job is stopped, if it cannot keep to a strict limit, or
/// if a cache file fails.
pub fn within<T: Send>(limits: Limits, job: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let Limits { threads, paging, stop, workers } = limits;
    if paging.is_none() && stop.is_none() && workers.is_none() {
        return with_threads(threads, job);
    }
    simd::check()?;
    let threads = paging.as_ref().map_or_else(|| thread_count(threads), |paging| paging.threads);
    let budget = paging.map(|paging| Arc::new(Budget::new(paging)));
    let shared =
        Job { budget: budget.clone(), stop, team: Team(workers.filter(|link| link.size() > 1)) };
    let join = move |_| JOB.with(|job| drop(job.set(shared.clone())));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(join).build()?;
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // For the stretches that never call `pace`, such as a sort.
        if let Some(budget) = budget {
            scope.spawn(move || {
                let wait = || budget.until_patrol() + Duration::from_micros(300);
                while ended.recv_timeout(wait()) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let _workers_report_it = budget.patrol();
                }
            });
        }
        catch(|| pool.install(job))
    })
}

/// The number of threads that [`with_threads`] would give a job.
pub fn thread_count(threads: Option<usize>) -> usize {
    let in_pool = || rayon::current_thread_index().map(|_| rayon::current_num_threads());
    threads
        .or_else(in_pool)
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// Runs a part of a job, after which the rest can go on even if it ends early.
///
/// # Errors
///
/// Fails as [`within`] does.
pub fn catch<T>(part: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(part))
        .map_err(|payload| *payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Ends the current job with `error`.
pub fn abandon(error: Error) -> ! {
    resume_unwind(Box::new(error))
}

/// Holds the current job to its limits. Call it about once for each megabyte that a loop goes through.
#[inline]
pub fn pace() {
    JOB.with(|job| {
        let Some(Job { budget, stop, .. }) = job.get() else { return };
        if stop.as_ref().is_some_and(|stop| stop.load(Relaxed)) {
            abandon(Error::Stopped);
        }
        if let Some(Err(error)) = budget.as_ref().map(|budget| budget.patrol()) {
            abandon(error);
        }
    });
}

/// [`pace`], for a loop that goes on at a distant place, where one touch may map a huge page.
#[inline]
pub fn jump() {
    JOB.with(|job| job.get().and_then(|job| job.budget.as_ref()).map(|budget| budget.hasten()));
    pace();
}

/// `items`, with a call of [`pace`] now and then.
pub fn paced<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    items.into_iter().enumerate().map(|(at, item)| {
        if at % 32_768 == 0 {
            pace();
        }
        item
    })
}

pub(crate) fn team() -> Team {
    JOB.with(|job| job.get().map(|job| job.team.clone()).unwrap_or_default())
}

pub(crate) fn budget() -> Option<Arc<Budget>> {
    JOB.with(|job| job.get()?.budget.clone())
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn a_stop_ends_the_job_from_any_worker_but_a_panic_stays_one() {
        let stop = Arc::new(AtomicBool::new(false));
        let limits = Limits { threads: Some(2), stop: Some(stop.clone()), ..Limits::default() };
        assert!(catch_unwind(|| within(limits.clone(), || resume_unwind(Box::new(1)))).is_err());
        let long = || {
            (0..10_000).into_par_iter().for_each(|at| {
                stop.fetch_or(at == 1000, Relaxed);
                pace();
            });
        };
        assert!(matches!(within(limits, long), Err(Error::Stopped)));
    }
}
