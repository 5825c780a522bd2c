use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

enum Memory {
    Heap(Vec<CacheLine>),
    Mapped(MmapMut),
}

/// A zeroed slice that starts on a cache line and, when large, asks for huge pages: kernels
/// that jump between rows otherwise wait on the TLB.
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer of `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        // Linux aligns a mapping to huge pages only if its length is a multiple of them.
        let mapped =
            (bytes >= HUGE_PAGE).then(|| MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)));
        let memory = match mapped {
            Some(Ok(map)) => {
                #[cfg(target_os = "linux")]
                let _only_a_hint = map.advise(memmap2::Advice::HugePage);
                Memory::Mapped(map)
            }
            _ => Memory::Heap(vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())]),
        };
        Self { memory, len, item: PhantomData }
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
        let bytes: &[u8] = match &self.memory {
            Memory::Heap(lines) => bytemuck::cast_slice(lines),
            Memory::Mapped(map) => map,
        };
        bytemuck::cast_slice(&bytes[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = match &mut self.memory {
            Memory::Heap(lines) => bytemuck::cast_slice_mut(lines),
            Memory::Mapped(map) => map,
        };
        bytemuck::cast_slice_mut(&mut bytes[..self.len * size_of::<T>()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_of_any_size_are_zeroed_and_aligned() {
        for len in [0, 3, HUGE_PAGE / 8 + 1] {
            let buffer = Buffer::<f64>::zeroed(len);
            assert_eq!(buffer.len(), len);
            assert_eq!(buffer.as_ptr() as usize % 64, 0);
            assert!(buffer.iter().all(|&value| value == 0.0));
        }
    }
}
