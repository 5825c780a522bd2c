//! Blocks of rows, of which those that the current job has no room for are on disk.

mod file;

use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

use gbt_kernel::paging::{Budget, Lease};
use gbt_kernel::{Error, pace};
use rayon::prelude::*;

use self::file::{Encoded, Entry, Shards};

/// A block that can be written to a cache file.
pub(crate) trait Page: Default + Send + Sync {
    /// Its content.
    fn arrays(&self) -> Vec<&[u8]>;

    /// Makes room for arrays of these lengths, to be filled.
    fn resize(&mut self, lengths: &[usize]) -> Vec<&mut [u8]>;
}

enum Slot<P> {
    Resident { page: P, _lease: Option<Lease> },
    Stored(Entry),
}

pub(crate) struct Pages<P> {
    slots: Vec<Slot<P>>,
    shards: Shards,
    stored: usize,
    read_ahead: bool,
    /// Memory to read pages into.
    spare: Mutex<Vec<P>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The most bytes that a page should have, for the current job to have room for those on their way.
pub(crate) fn page_bytes() -> usize {
    Budget::current_share() / (2 * rayon::current_num_threads() + 2)
}

impl<P: Page> Pages<P> {
    pub fn new() -> Self {
        let read_ahead = Budget::current().is_some_and(|budget| budget.read_ahead);
        let (slots, shards, stored, spare) = Default::default();
        Self { slots, shards, stored, read_ahead, spare }
    }

    /// Pages that `make(number)` makes, a few at a time.
    pub fn of(count: usize, make: impl Fn(usize) -> P + Sync) -> Result<Self, Error> {
        let mut pages = Self::new();
        let wave = if Budget::current().is_some() { rayon::current_num_threads() } else { count };
        for first in (0..count).step_by(wave.max(1)) {
            pages.extend((first..count.min(first + wave)).into_par_iter().map(&make).collect())?;
        }
        Ok(pages)
    }

    pub fn extend(&mut self, pages: Vec<P>) -> Result<(), Error> {
        let Some(budget) = Budget::current() else {
            self.slots.extend(pages.into_iter().map(|page| Slot::Resident { page, _lease: None }));
            return Ok(());
        };
        let place = |page: P| match budget.lease(page.arrays().iter().map(|it| it.len()).sum()) {
            None => Err(Encoded::new(&page, budget.compress)),
            _lease => Ok(Slot::Resident { page, _lease }),
        };
        for placed in pages.into_par_iter().map(place).collect::<Vec<_>>() {
            let slot = placed.or_else(|encoded| {
                self.stored += 1;
                self.shards.write(&budget, self.stored - 1, encoded).map(Slot::Stored)
            });
            self.slots.push(slot?);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The bytes on disk.
    pub fn stored_bytes(&self) -> u64 {
        self.shards.bytes()
    }

    /// Calls `visit(number, page)` for each page in turn.
    pub fn in_order(
        &self,
        mut visit: impl FnMut(usize, &P) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.pass(|pass| {
            (0..self.len())
                .try_for_each(|at| self.with(at, pass.take(at), |page| visit(at, page))?)
        })
    }

    /// Calls `visit(worker, page, item)` for each page with its item. The workers run in parallel,
    /// and each takes the next page when it is free.
    pub fn for_each<W: Send, I: Send>(
        &self,
        workers: &mut [W],
        items: impl Iterator<Item = I> + Send,
        visit: impl Fn(&mut W, &P, I) + Sync,
    ) -> Result<(), Error> {
        self.pass(|pass| {
            let queue = Mutex::new((pass, (0..self.len()).zip(items)));
            let next = || {
                let (pass, items) = &mut *lock(&queue);
                items.next().map(|(at, item)| (at, pass.take(at), item))
            };
            workers.par_iter_mut().with_max_len(1).try_for_each(|worker| {
                std::iter::from_fn(next).try_for_each(|(at, fetched, item)| {
                    self.with(at, fetched, |page| visit(worker, page, item))
                })
            })
        })
    }

    fn with<T>(
        &self,
        at: usize,
        fetched: Option<Result<P, Error>>,
        visit: impl FnOnce(&P) -> T,
    ) -> Result<T, Error> {
        pace();
        let page = match &self.slots[at] {
            Slot::Resident { page, .. } => return Ok(visit(page)),
            Slot::Stored(entry) => fetched.unwrap_or_else(|| self.fetch(entry))?,
        };
        let result = visit(&page);
        lock(&self.spare).push(page);
        Ok(result)
    }

    fn fetch(&self, entry: &Entry) -> Result<P, Error> {
        let mut page = lock(&self.spare).pop().unwrap_or_default();
        self.shards.read(entry, &mut page).map(|()| page)
    }

    /// Runs `job` while readers fetch the stored pages in order. They take turns, so each disk has
    /// its own.
    fn pass<T>(&self, job: impl FnOnce(&mut Pass<'_, P>) -> T) -> T {
        let disks = if self.read_ahead { self.shards.count() } else { 0 };
        let count = disks * rayon::current_num_threads().div_ceil(disks.max(1));
        std::thread::scope(|scope| {
            let reader = |number: usize| {
                // A reader holds its page until it is taken.
                let (sender, receiver) = sync_channel(0);
                scope.spawn(move || {
                    let stored = self.slots.iter().filter_map(|slot| match slot {
                        Slot::Stored(entry) => Some(entry),
                        Slot::Resident { .. } => None,
                    });
                    let mut ours = stored.skip(number).step_by(count);
                    let _ends_with_the_pass = ours.try_for_each(|it| sender.send(self.fetch(it)));
                });
                receiver
            };
            job(&mut Pass {
                slots: &self.slots,
                readers: (0..count).map(reader).collect(),
                taken: 0,
            })
        })
    }
}

struct Pass<'a, P> {
    slots: &'a [Slot<P>],
    readers: Vec<Receiver<Result<P, Error>>>,
    taken: usize,
}

impl<P> Pass<'_, P> {
    /// The next page, if a reader has it.
    fn take(&mut self, at: usize) -> Option<Result<P, Error>> {
        if self.readers.is_empty() || matches!(self.slots[at], Slot::Resident { .. }) {
            return None;
        }
        self.taken += 1;
        self.readers[(self.taken - 1) % self.readers.len()].recv().ok()
    }
}

/// [`Buffer::reuse`](gbt_kernel::Buffer::reuse) for a length in bytes.
pub(crate) fn refill<T: bytemuck::Pod>(
    buffer: &mut gbt_kernel::Buffer<T>,
    bytes: usize,
) -> &mut [u8] {
    buffer.reuse(bytes / size_of::<T>());
    bytemuck::cast_slice_mut(buffer)
}

#[cfg(test)]
mod tests;
