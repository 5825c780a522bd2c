//! A running job's account of its memory.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{MIB, Paging, mapping, resident_bytes};
use crate::Error;

/// The most that a thread can add to the resident size in a microsecond.
const FASTEST_GROWTH: usize = 16_000;
/// The least time between two looks at the resident size, in microseconds.
const PATROL: usize = 400;

/// The [`Paging`] of a running job, and what it has left.
#[derive(Debug)]
pub struct Budget {
    paging: Paging,
    spare: AtomicUsize,
    turn: AtomicUsize,
    began: Instant,
    /// When to look at the resident size again, in microseconds from `began`.
    due: AtomicU64,
    /// What stayed resident when mapped pages were last let go of.
    floor: Mutex<usize>,
}

/// A part of the memory that stays resident. Dropping it gives it back.
#[derive(Debug)]
pub struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Lease {
    /// Never gives it back.
    pub fn keep(mut self) {
        self.bytes = 0;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.spare.fetch_add(self.bytes, Relaxed);
    }
}

impl Deref for Budget {
    type Target = Paging;

    fn deref(&self) -> &Paging {
        &self.paging
    }
}

impl Budget {
    pub(crate) fn new(paging: Paging) -> Self {
        let (spare, (turn, due, floor)) = (paging.resident.into(), Default::default());
        Self { paging, spare, turn, began: Instant::now(), due, floor }
    }

    /// That of the job that this thread works for, if it has one.
    pub fn current() -> Option<Arc<Self>> {
        crate::job::budget()
    }

    /// The [share](Paging::share) of the current job, or `usize::MAX` if it has no limit.
    pub fn current_share() -> usize {
        Self::current().map_or(usize::MAX, |budget| budget.share)
    }

    /// Sets `bytes` aside, if they are left.
    pub fn lease(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        self.spare.try_update(Relaxed, Relaxed, |spare| spare.checked_sub(bytes)).ok()?;
        Some(Lease { budget: self.clone(), bytes })
    }

    /// Sets `bytes` aside for good, for the work that `what` names and that cannot be paged.
    ///
    /// # Errors
    ///
    /// Fails as [`Paging::require`] does.
    pub fn reserve(self: &Arc<Self>, what: &str, bytes: usize) -> Result<(), Error> {
        self.require(what, |paging| paging.resident >= bytes)?;
        self.lease(bytes.min(self.spare())).into_iter().for_each(Lease::keep);
        Ok(())
    }

    /// The bytes that can still be set aside.
    pub fn spare(&self) -> usize {
        self.spare.load(Relaxed)
    }

    pub(crate) fn next_turn(&self) -> usize {
        self.turn.fetch_add(1, Relaxed)
    }

    /// Lets go of mapped pages if the process is near its limit. Other threads wait meanwhile, so
    /// that they cannot run past it.
    pub(crate) fn patrol(&self) -> Result<(), Error> {
        let is_early = || !self.until_patrol().is_zero();
        if is_early() {
            return Ok(());
        }
        let mut floor = self.floor.lock().unwrap_or_else(PoisonError::into_inner);
        if is_early() {
            return Ok(());
        }
        let margin = (8 + 12 * self.threads) * MIB;
        let (mark, mut resident) = (self.limit.saturating_sub(margin), resident_bytes());
        if resident > mark.max(*floor + margin / 4) {
            mapping::release_all();
            resident = resident_bytes();
            *floor = resident;
        }
        *floor = resident.min(*floor);
        if self.is_strict && *floor > self.limit.saturating_sub(margin / 4) {
            return Err(self.too_small("what cannot be paged", *floor + *floor / 4 + 2 * margin));
        }
        let wait = PATROL.max(mark.saturating_sub(resident) / (FASTEST_GROWTH * self.threads));
        self.due.store(self.began.elapsed().as_micros() as u64 + wait as u64, Relaxed);
        Ok(())
    }

    /// Brings the next patrol as much nearer as mapping a huge page would take at the usual pace.
    pub(crate) fn hasten(&self) {
        let time = (2 * MIB).div_ceil(FASTEST_GROWTH * self.threads) as u64;
        let _always_some =
            self.due.try_update(Relaxed, Relaxed, |due| Some(due.saturating_sub(time)));
    }

    pub(crate) fn until_patrol(&self) -> Duration {
        Duration::from_micros(self.due.load(Relaxed)).saturating_sub(self.began.elapsed())
    }
}
