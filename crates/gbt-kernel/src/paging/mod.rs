//! Keeping a process within a memory limit.
//!
//! A job that runs [`within`](crate::within) a [`Paging`] takes its large arrays from
//! [`Buffer::paged`](crate::Buffer::paged). Those that fit stay in memory. The others are mapped
//! from cache files, and their pages are let go of whenever the process nears its limit.

mod budget;
pub(crate) mod mapping;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use self::budget::{Budget, Lease};
pub use self::mapping::{any_mapped, resident_bytes};
use crate::Error;

const MIB: usize = 1 << 20;

/// The least room, beyond what the process holds already, that paging works in.
const LEAST_ROOM: usize = 40 * MIB;
/// The room that it takes to keep one more thread busy.
const THREAD_ROOM: usize = 48 * MIB;

/// How a job divides its memory, and where the rest goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paging {
    /// The most bytes that the whole process may have resident.
    pub limit: usize,
    /// Whether a job that cannot keep to the limit fails. Otherwise it does its best.
    pub is_strict: bool,
    /// The bytes of arrays and pages that stay in memory.
    pub resident: usize,
    /// The bytes for any one kind of working memory, such as a batch of input, pages on their way
    /// or a level's histograms.
    pub share: usize,
    /// The most threads that the limit has room for.
    pub threads: usize,
    /// The folders for cache files, which take turns. There is at least one.
    pub folders: Vec<PathBuf>,
    /// Whether pages are compressed where that halves them.
    pub compress: bool,
    /// Whether other threads fetch pages ahead of the computation.
    pub read_ahead: bool,
    /// What the process held when the limit was divided.
    held: usize,
    /// The threads that were asked for.
    asked: usize,
}

impl Paging {
    /// Divides what this process has left of `limit` bytes among up to `threads` threads.
    pub fn new(limit: usize, threads: usize) -> Self {
        mapping::release_all();
        Self::beside(resident_bytes(), limit, threads)
    }

    fn beside(held: usize, limit: usize, asked: usize) -> Self {
        let room = limit.saturating_sub(held).max(LEAST_ROOM);
        let threads = asked.min(room / THREAD_ROOM).max(1);
        let working = (room - room / 8).min(64 * MIB + threads * 40 * MIB + room / 8);
        let (resident, share, folders) = (room - working, working / 8, vec![usual_folder()]);
        let (is_strict, compress, read_ahead) = (true, true, true);
        Self {
            limit,
            is_strict,
            resident,
            share,
            threads,
            folders,
            compress,
            read_ahead,
            held,
            asked,
        }
    }

    /// Checks that there is room to page at all. Reading the input takes some for good, so less is
    /// asked once it `has_input`.
    ///
    /// # Errors
    ///
    /// Fails if there is not, and names the least limit that has.
    pub fn check(&self, has_input: bool) -> Result<(), Error> {
        let least = if has_input { LEAST_ROOM / 2 } else { LEAST_ROOM };
        self.require("paging", |paging| paging.limit >= paging.held + least)
    }

    /// Checks that the limit `suits` the work that `what` names.
    ///
    /// # Errors
    ///
    /// Fails if it is strict and does not, and names the least limit that would.
    pub fn require(&self, what: &str, suits: impl Fn(&Self) -> bool) -> Result<(), Error> {
        if !self.is_strict || suits(self) {
            return Ok(());
        }
        // Another run may hold a little more, as this one will once it has read its input.
        let held = self.held + LEAST_ROOM / 4;
        let limits = std::iter::successors(Some(held + LEAST_ROOM), |limit| {
            limit.checked_add(MIB.max(limit / 64))
        });
        let mut enough = limits.filter(|&limit| suits(&Self::beside(held, limit, self.asked)));
        Err(self.too_small(what, enough.next().unwrap_or(usize::MAX)))
    }

    fn too_small(&self, what: &str, least: usize) -> Error {
        let (limit, least) = (self.limit as f64 / MIB as f64, least.div_ceil(MIB));
        Error::Memory(format!(
            "the memory limit of {limit:.0} MiB is too small for {what}; raise `memory_limit` to {least}MiB or more"
        ))
    }

    /// A cache file in the folder whose `turn` it is. It has no name, so no other user can open it,
    /// and it is gone when the process lets go of it or ends in any way.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written to.
    pub fn file(&self, turn: usize) -> Result<(File, &Path), Error> {
        let folder = &self.folders[turn % self.folders.len()];
        Ok((tempfile::tempfile_in(folder).map_err(Error::cache(folder))?, folder))
    }
}

/// Many systems keep `/tmp` in memory, where paging would gain nothing.
fn usual_folder() -> PathBuf {
    let on_disk = Path::new("/var/tmp");
    let is_chosen = std::env::var_os("TMPDIR").is_some();
    if cfg!(target_os = "linux") && !is_chosen && on_disk.is_dir() {
        on_disk.into()
    } else {
        std::env::temp_dir()
    }
}

impl Error {
    /// Turns the failure of a cache file in `folder` into an error.
    pub fn cache(folder: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Cache { folder: folder.into(), source }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_a_limit_that_would_do() {
        let suits = |paging: &Paging| paging.resident >= 300 * MIB;
        let refusal = Paging::beside(20 * MIB, 100 * MIB, 2).require("it", suits).unwrap_err();
        let text = refusal.to_string();
        let least = text
            .split_whitespace()
            .find_map(|word| word.strip_suffix("MiB")?.parse::<usize>().ok());
        let is_enough = |limit: usize| suits(&Paging::beside(22 * MIB, limit * MIB, 2));
        assert!(is_enough(least.unwrap()) && !is_enough(least.unwrap() - 32), "{text}");
    }
}
