//! Cache files as memory.
#![expect(unsafe_code, reason = "a mapping is shared with the thread that lets go of its pages")]

use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use memmap2::MmapRaw;

/// The resident size is the whole process's, so any job may let go of any mapping's pages.
static MAPPINGS: Mutex<Vec<Weak<MmapRaw>>> = Mutex::new(Vec::new());

/// The bytes that this process has in memory, mapped pages included.
pub fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

/// Whether any array is in a cache file.
pub fn any_mapped() -> bool {
    MAPPINGS.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|map| map.strong_count() > 0)
}

/// The one view of a file's bytes.
pub(crate) struct Mapping(Arc<MmapRaw>);

impl Mapping {
    /// `file` must have no name, and its disk space must be allocated.
    pub fn new(file: File) -> io::Result<Self> {
        let map = Arc::new(MmapRaw::map_raw(&file)?);
        // Where the file system has large folios, this makes faults ten times cheaper.
        #[cfg(target_os = "linux")]
        let _only_a_hint = map.advise(memmap2::Advice::HugePage);
        let mut all = MAPPINGS.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|map| map.strong_count() > 0);
        all.push(Arc::downgrade(&map));
        Ok(Self(map))
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and only `self` reads or writes it: the file
        // has no name, and its handle is closed.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr(), self.0.len()) }
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr(), self.0.len()) }
    }
}

/// Takes every mapping's pages out of the resident size. They come back when they are next touched.
pub(crate) fn release_all() {
    #[cfg(unix)]
    for map in
        MAPPINGS.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(Weak::upgrade)
    {
        // SAFETY: the mapping is a shared one of a file, so its contents stay as they are.
        let _only_a_hint = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}
