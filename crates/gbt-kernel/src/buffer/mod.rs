mod writer;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use fs4::FileExt;
use memmap2::MmapMut;
use rayon::prelude::*;

pub use self::writer::BufferWriter;
use crate::paging::mapping::Mapping;
use crate::paging::{Budget, Lease};
use crate::{Error, abandon, pace, paced};

const HUGE_PAGE: usize = 2 << 20;
const TASK_ITEMS: usize = 16_384;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

enum Memory {
    Heap(Vec<CacheLine>),
    Mapped(MmapMut),
    File(Mapping),
}

impl Memory {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(lines) => bytemuck::cast_slice(lines),
            Self::Mapped(map) => map,
            Self::File(mapping) => mapping.bytes(),
        }
    }
}

/// A zeroed slice that starts on a cache line and, when large, asks for huge pages: kernels
/// that jump between rows otherwise wait on the TLB.
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    _lease: Option<Lease>,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer of `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        // Linux aligns a mapping to huge pages only if its length is a multiple of them. Rounding
        // up to that never doubles it.
        let mapped =
            (2 * bytes > HUGE_PAGE).then(|| MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)));
        let memory = match mapped {
            Some(Ok(map)) => {
                #[cfg(target_os = "linux")]
                let _only_a_hint = map.advise(memmap2::Advice::HugePage);
                Memory::Mapped(map)
            }
            _ => Memory::Heap(vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())]),
        };
        Self::of(memory, len)
    }

    fn of(memory: Memory, len: usize) -> Self {
        Self { memory, len, _lease: None, item: PhantomData }
    }

    /// A buffer of `len` zeros that is in a cache file if the current job has no room for it. It
    /// should be gone through in order, with calls of [`pace`].
    pub fn paged(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        let Some(budget) = Budget::current() else { return Self::zeroed(len) };
        let lease = budget.lease(bytes);
        if lease.is_some() || bytes <= (budget.share / 64).min(1 << 16) {
            return Self { _lease: lease, ..Self::zeroed(len) };
        }
        let mapping = budget.file(budget.next_turn()).and_then(|(file, folder)| {
            // A write to a mapping cannot report a full disk, so the space is taken first.
            let allocated = FileExt::allocate(&file, bytes as u64);
            allocated.and_then(|()| Mapping::new(file)).map_err(Error::cache(folder))
        });
        Self::of(Memory::File(mapping.unwrap_or_else(|error| abandon(error))), len)
    }

    /// A [paged](Self::paged) buffer of the first `most` of `items`.
    pub fn collect(most: usize, items: impl IntoIterator<Item = T>) -> Self {
        let mut buffer = Self::paged(most);
        buffer.len = paced(items).zip(buffer.iter_mut()).map(|(item, to)| *to = item).count();
        buffer
    }

    /// Keeps the items that `is_kept` picks, in order.
    pub fn retain(&mut self, mut is_kept: impl FnMut(T) -> bool) {
        let (items, mut kept) = (&mut self[..], 0);
        for at in paced(0..items.len()) {
            items[kept] = items[at];
            kept += usize::from(is_kept(items[at]));
        }
        self.len = kept;
    }

    /// Gives it this length and any content, in the memory that it has if that is enough.
    pub fn reuse(&mut self, len: usize) {
        if len * size_of::<T>() > self.memory.bytes().len() {
            *self = Self::zeroed(len);
        }
        self.len = len;
    }
}

impl<T: Pod + Send + Sync> Buffer<T> {
    /// A [paged](Self::paged) buffer whose runs `fill(first position, run)` writes, in parallel.
    pub fn from_runs(len: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut buffer = Self::paged(len);
        buffer.update(fill);
        buffer
    }

    /// A [paged](Self::paged) buffer of `item(position)`.
    pub fn from_fn(len: usize, item: impl Fn(usize) -> T + Sync) -> Self {
        Self::from_runs(len, |first, run| {
            run.iter_mut().zip(first..).for_each(|(to, at)| *to = item(at))
        })
    }

    /// Calls `change(first position, run)` for runs of the items, in parallel if there are many.
    pub fn update(&mut self, change: impl Fn(usize, &mut [T]) + Sync) {
        if self.len <= TASK_ITEMS {
            return change(0, self);
        }
        self.par_chunks_mut(TASK_ITEMS).enumerate().for_each(|(task, run)| {
            pace();
            change(task * TASK_ITEMS, run);
        });
    }
}

impl<T: Pod> From<&[T]> for Buffer<T> {
    /// A [paged](Self::paged) copy.
    fn from(items: &[T]) -> Self {
        let mut copy = Self::paged(items.len());
        copy_paced(items, &mut copy);
        copy
    }
}

impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::from(&self[..])
    }

    fn clone_from(&mut self, source: &Self) {
        if self.len == source.len { copy_paced(source, self) } else { *self = source.clone() }
    }
}

fn copy_paced<T: Copy>(from: &[T], to: &mut [T]) {
    for (to, from) in to.chunks_mut(TASK_ITEMS).zip(from.chunks(TASK_ITEMS)) {
        pace();
        to.copy_from_slice(from);
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len).finish()
    }
}

impl<T: Pod> Default for Buffer<T> {
    fn default() -> Self {
        Self::zeroed(0)
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory.bytes()[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = match &mut self.memory {
            Memory::Heap(lines) => bytemuck::cast_slice_mut(lines),
            Memory::Mapped(map) => map,
            Memory::File(mapping) => mapping.bytes_mut(),
        };
        bytemuck::cast_slice_mut(&mut bytes[..self.len * size_of::<T>()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paging::Paging;
    use crate::{Limits, within};

    #[test]
    fn buffers_of_any_size_are_zeroed_and_aligned() {
        for len in [0, 3, HUGE_PAGE / 8 + 1] {
            let buffer = Buffer::<f64>::zeroed(len);
            assert_eq!(buffer.len(), len);
            assert_eq!(buffer.as_ptr() as usize % 64, 0);
            assert!(buffer.iter().all(|&value| value == 0.0));
        }
    }

    fn without_room(folder: &str) -> Limits {
        let mut paging = Paging::new(1 << 40, 2);
        (paging.resident, paging.folders) = (0, vec![std::env::temp_dir().join(folder)]);
        Limits { paging: Some(paging), ..Limits::default() }
    }

    #[test]
    fn a_paged_buffer_keeps_its_content_when_its_pages_are_let_go_of() {
        let job = || {
            let squares = Buffer::from_fn(100_000, |at| at * at);
            crate::paging::mapping::release_all();
            assert!(matches!(squares.memory, Memory::File(_)));
            squares.iter().enumerate().all(|(at, &square)| square == at * at)
        };
        assert!(within(without_room(""), job).unwrap());
    }

    #[test]
    fn a_cache_that_cannot_be_made_ends_the_job_and_is_named() {
        let error = within(without_room("absent"), || Buffer::<f64>::paged(100_000)).unwrap_err();
        assert!(error.to_string().contains("absent"), "{error}");
    }
}
