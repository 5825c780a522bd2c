//! Pages in cache files. Each of a page's arrays is cut into sections, which for a full block of
//! bins are its columns, and each section is compressed and checksummed alone.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use gbt_kernel::Error;
use gbt_kernel::paging::Paging;

use super::Page;

const SECTION_BYTES: usize = crate::columns::stride(crate::MAX_BLOCK_ROWS);
/// Sections start on a cache line, where copies are fastest.
const ALIGNMENT: usize = 64;

#[derive(Clone, Copy)]
struct Section {
    /// Less than its plain length if it is compressed.
    stored: u32,
    checksum: u32,
}

/// Where a page is, and what it takes to read it.
pub(super) struct Entry {
    file: usize,
    offset: u64,
    lengths: Box<[usize]>,
    sections: Box<[Section]>,
}

/// A page as it will be written.
pub(super) struct Encoded {
    entry: Entry,
    bytes: Vec<u8>,
}

impl Encoded {
    pub fn new(page: &impl Page, compress: bool) -> Self {
        let (arrays, mut sections) = (page.arrays(), Vec::new());
        let lengths: Box<[usize]> = arrays.iter().map(|array| array.len()).collect();
        let mut bytes =
            Vec::with_capacity(lengths.iter().sum::<usize>() + lengths.len() * ALIGNMENT);
        for plain in arrays.iter().flat_map(|array| array.chunks(SECTION_BYTES)) {
            // A smaller saving does not repay the time to decompress it on every pass.
            let packed = compress.then(|| lz4_flex::block::compress(plain));
            let stored = packed.as_deref().filter(|packed| 2 * packed.len() <= plain.len());
            let stored = stored.unwrap_or(plain);
            sections
                .push(Section { stored: stored.len() as u32, checksum: crc32fast::hash(stored) });
            bytes.extend(stored);
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        }
        Self { entry: Entry { file: 0, offset: 0, lengths, sections: sections.into() }, bytes }
    }
}

struct Shard {
    file: File,
    folder: PathBuf,
    len: u64,
}

/// A cache file in each folder.
#[derive(Default)]
pub(super) struct Shards(Vec<Shard>);

impl Shards {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|shard| shard.len).sum()
    }

    /// Appends a page to the file whose `turn` it is. Turns count up from 0.
    pub fn write(&mut self, paging: &Paging, turn: usize, page: Encoded) -> Result<Entry, Error> {
        let file = turn % paging.folders.len();
        if file == self.0.len() {
            let (file, folder) = paging.file(turn)?;
            self.0.push(Shard { file, folder: folder.into(), len: 0 });
        }
        let shard = &mut self.0[file];
        shard.file.write_all(&page.bytes).map_err(Error::cache(&shard.folder))?;
        let offset = shard.len;
        shard.len += page.bytes.len() as u64;
        Ok(Entry { file, offset, ..page.entry })
    }

    /// Fills `page` with what `entry` stands for.
    pub fn read(&self, entry: &Entry, page: &mut impl Page) -> Result<(), Error> {
        let (Shard { file, folder, .. }, mut offset) = (&self.0[entry.file], entry.offset);
        let (arrays, mut packed) = (page.resize(&entry.lengths), Vec::new());
        let plains = arrays.into_iter().flat_map(|array| array.chunks_mut(SECTION_BYTES));
        let read = |(plain, section): (&mut [u8], &Section)| {
            let len = section.stored as usize;
            let is_packed = len < plain.len();
            packed.resize(if is_packed { len } else { 0 }, 0);
            let stored = if is_packed { &mut packed[..] } else { &mut *plain };
            read_at(file, stored, offset)?;
            let is_whole = crc32fast::hash(stored) == section.checksum
                && (!is_packed || lz4_flex::block::decompress_into(&packed, plain).is_ok());
            if !is_whole {
                let problem = format!("the page at byte {} is damaged", entry.offset);
                return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
            }
            offset += len.next_multiple_of(ALIGNMENT) as u64;
            Ok(())
        };
        plains.zip(&entry.sections).try_for_each(read).map_err(Error::cache(folder))
    }

    #[cfg(test)]
    pub fn file(&self, at: usize) -> &File {
        &self.0[at].file
    }
}

#[cfg(unix)]
fn read_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, out, offset)
}

#[cfg(windows)]
fn read_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, out, offset)?;
    if read == out.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
