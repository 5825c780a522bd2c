//! Bytes that several readers can go through at once, each at its own place.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use tempfile::SpooledData;

/// A clone has its own position.
#[derive(Clone)]
pub(crate) struct Handle {
    store: Store,
    pub length: u64,
    position: u64,
}

#[derive(Clone)]
enum Store {
    File(Arc<File>),
    Memory(Bytes),
}

impl Handle {
    pub fn new(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self { store: Store::File(Arc::new(file)), length, position: 0 })
    }

    /// What `fill` writes. Past `memory` bytes it goes to a temporary file that has no name.
    pub fn spool(
        memory: usize,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut spool = Spool::new(memory, None);
        fill(&mut spool)?;
        match spool.file.into_inner() {
            SpooledData::OnDisk(file) => Self::new(file),
            SpooledData::InMemory(bytes) => {
                let bytes = Bytes::from(bytes.into_inner());
                Ok(Self { length: bytes.len() as u64, store: Store::Memory(bytes), position: 0 })
            }
        }
    }

    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    /// Checks the range first, since a damaged file can ask for any length.
    pub fn slice(&self, start: u64, length: usize) -> io::Result<Vec<u8>> {
        if start.saturating_add(length as u64) > self.length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Handle {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = match &self.store {
            #[cfg(unix)]
            Store::File(file) => std::os::unix::fs::FileExt::read_at(&**file, out, self.position),
            #[cfg(windows)]
            Store::File(file) => {
                std::os::windows::fs::FileExt::seek_read(&**file, out, self.position)
            }
            Store::Memory(bytes) => (&bytes[self.position.min(self.length) as usize..]).read(out),
        }?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}

/// A temporary file that has no name, and whose faults name its folder.
pub(crate) struct Spool {
    pub file: tempfile::SpooledTempFile,
    folder: Option<PathBuf>,
}

impl Spool {
    /// It stays in memory up to `memory` bytes.
    pub fn new(memory: usize, folder: Option<PathBuf>) -> Self {
        let file = tempfile::spooled_tempfile_in(
            memory,
            folder.clone().unwrap_or_else(std::env::temp_dir),
        );
        Self { file, folder }
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| {
            let advice = if self.folder.is_some() { "" } else { "; TMPDIR names another folder" };
            let folder = self.folder.clone().unwrap_or_else(std::env::temp_dir);
            let problem = format!("cannot keep a temporary file in {}: {error}", folder.display());
            io::Error::new(error.kind(), problem + advice)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
