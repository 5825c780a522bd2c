use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use bytemuck::Pod;

use super::{Buffer, HUGE_PAGE, Memory};
use crate::Error;
use crate::paging::Paging;
use crate::paging::mapping::Mapping;

/// Makes a [`Buffer`] whose length is not known beforehand. It moves to a cache file once it has
/// outgrown the memory that it was given.
pub struct BufferWriter<T> {
    paging: Paging,
    head: Buffer<T>,
    file: Option<(BufWriter<File>, PathBuf)>,
    len: usize,
}

impl<T: Pod> BufferWriter<T> {
    /// A writer that keeps up to `bytes` in memory.
    pub fn new(paging: &Paging, bytes: usize) -> Self {
        // Zeros that are never written to take no memory.
        let head = Buffer::zeroed(bytes / size_of::<T>());
        Self { paging: paging.clone(), head, file: None, len: 0 }
    }

    /// The number of items so far.
    pub fn count(&self) -> usize {
        self.len
    }

    /// Appends `items`.
    ///
    /// # Errors
    ///
    /// Fails if the cache file cannot be made or written.
    pub fn push(&mut self, items: &[T]) -> Result<(), Error> {
        let end = self.len + items.len();
        if self.file.is_none() && end > self.head.len() {
            let (mut file, folder) = self.paging.file(0)?;
            let head = std::mem::take(&mut self.head);
            file.write_all(bytemuck::cast_slice(&head[..self.len]))
                .map_err(Error::cache(folder))?;
            self.file = Some((BufWriter::with_capacity(HUGE_PAGE / 2, file), folder.into()));
        }
        match &mut self.file {
            Some((file, folder)) => {
                file.write_all(bytemuck::cast_slice(items)).map_err(Error::cache(folder))?;
            }
            None => self.head[self.len..end].copy_from_slice(items),
        }
        self.len = end;
        Ok(())
    }

    /// The items.
    ///
    /// # Errors
    ///
    /// Fails if the cache file cannot be written.
    pub fn finish(self) -> Result<Buffer<T>, Error> {
        let Some((file, folder)) = self.file else {
            return Ok(Buffer::of(self.head.memory, self.len));
        };
        let mapping = file.into_inner().map_err(|error| error.into_error()).and_then(Mapping::new);
        Ok(Buffer::of(Memory::File(mapping.map_err(Error::cache(&folder))?), self.len))
    }
}
