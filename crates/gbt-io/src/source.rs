//! From a path to bytes that can be read more than once.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::handle::Handle;
use crate::{Error, Format, MAX_LINE_BYTES, lines};

/// Formats that people have at hand, by their magic bytes, and what to do about each.
const UNREADABLE: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "it is a spreadsheet or a zip archive; save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "it is an Excel workbook; save it as CSV"),
    (b"FEA1\0", "it is in the first Feather format; save it as Arrow IPC or Parquet"),
    (b"BZh91AY", "it is compressed with bzip2; unpack it, or use gzip or zstd"),
    (b"\xfd7zXZ\0", "it is compressed with xz; unpack it, or use gzip or zstd"),
];

/// One file, or what a pipe held.
pub(crate) struct Source {
    pub path: PathBuf,
    content: Content,
    packing: Option<Packing>,
    /// The first bytes, unpacked.
    magic: Vec<u8>,
}

enum Content {
    /// A file is open only while it is read, since a folder can have more than a process may hold.
    Disk(Stamp),
    Spooled(Handle),
}

#[derive(Clone, Copy)]
enum Packing {
    Gzip,
    Zstd,
}

#[derive(PartialEq)]
struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self(metadata.len(), metadata.modified().ok())
    }
}

impl Source {
    /// The files that `path` stands for. There is at least one, and none is empty. A pipe is read
    /// to its end, and kept in memory if it has at most `memory` bytes.
    pub fn list(path: &Path, memory: usize) -> Result<Vec<Self>, Error> {
        let name = display_name(path);
        let (mut sources, paths) = (Vec::new(), paths(path)?);
        for path in &paths {
            let (name, content) = (display_name(path), Content::of(path, memory));
            sources.extend(Self::new(name, content.map_err(io_error(name))?)?);
        }
        if sources.is_empty() {
            return Err(Error::file(name, "it is empty"));
        }
        Ok(sources)
    }

    /// `None` if it holds only white space.
    fn new(path: &Path, content: Content) -> Result<Option<Self>, Error> {
        let first_bytes = |stream: &mut dyn Read| {
            let mut bytes = Vec::new();
            stream.take(8).read_to_end(&mut bytes).map(|_| bytes)
        };
        let mut source = Self { path: path.to_owned(), content, packing: None, magic: Vec::new() };
        source.packing = match first_bytes(&mut source.raw()?).map_err(io_error(path))?[..] {
            [0x1f, 0x8b, ..] => Some(Packing::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Packing::Zstd)
            }
            _ => None,
        };
        let mut stream = source.stream()?;
        source.magic = first_bytes(&mut stream).map_err(|error| source.failure(error))?;
        let filled = BufReader::new((&source.magic[..]).chain(stream))
            .bytes()
            .find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace));
        Ok(filled.transpose().map_err(|error| source.failure(error))?.map(|_| source))
    }

    fn raw(&self) -> Result<Handle, Error> {
        match &self.content {
            Content::Spooled(handle) => Ok(handle.clone()),
            Content::Disk(_) => {
                self.check()?;
                File::open(&self.path).and_then(Handle::new).map_err(io_error(&self.path))
            }
        }
    }

    /// The bytes from the first on, unpacked.
    pub fn stream(&self) -> Result<Box<dyn Read + Send>, Error> {
        let raw = self.raw()?;
        Ok(match self.packing {
            None => Box::new(raw),
            Some(Packing::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(raw)),
            Some(Packing::Zstd) => {
                Box::new(zstd::Decoder::new(raw).map_err(|error| self.failure(error))?)
            }
        })
    }

    /// The unpacked bytes, to be read in any order.
    pub fn handle(&self, memory: usize) -> Result<Handle, Error> {
        if self.packing.is_none() {
            return self.raw();
        }
        let mut stream = self.stream()?;
        Handle::spool(memory, |spool| io::copy(&mut stream, spool).map(drop))
            .map_err(|error| self.failure(error))
    }

    /// How many bytes it holds, unless it is compressed.
    pub fn length(&self) -> Option<u64> {
        let (Content::Disk(Stamp(length, _)) | Content::Spooled(Handle { length, .. })) =
            self.content;
        self.packing.is_none().then_some(length)
    }

    /// Fails if the file is no longer what it was when it was listed.
    pub fn check(&self) -> Result<(), Error> {
        let Content::Disk(stamp) = &self.content else { return Ok(()) };
        match fs::metadata(&self.path) {
            Ok(metadata) if Stamp::of(&metadata) == *stamp => Ok(()),
            _ => Err(changed(&self.path)),
        }
    }

    /// What an error of [`stream`](Self::stream) means.
    pub fn failure(&self, error: io::Error) -> Error {
        if self.packing.is_some() && error.raw_os_error().is_none() {
            return Error::file(&self.path, format!("it cannot be decompressed: {error}"));
        }
        io_error(&self.path)(error)
    }

    /// Parquet or Arrow, or `None` for text.
    pub fn binary_format(&self, given: Option<Format>) -> Result<Option<Format>, Error> {
        let ends_as_parquet = || {
            let end = |raw: Handle| raw.slice(raw.length.saturating_sub(4), 4).ok();
            self.raw().ok().and_then(end).is_some_and(|end| end == b"PAR1")
        };
        let format = given.or_else(|| match self.magic[..] {
            // A CSV header can start with PAR1, but it does not go on with Thrift's first byte.
            [b'P', b'A', b'R', b'1', next, ..] if next == 0x15 || ends_as_parquet() => {
                Some(Format::Parquet)
            }
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                Some(Format::Arrow)
            }
            _ => has_extension(&self.path, &["parquet", "pq"]).then_some(Format::Parquet),
        });
        match UNREADABLE.iter().find(|kind| self.magic.starts_with(kind.0)) {
            Some((_, advice)) => Err(Error::file(&self.path, *advice)),
            None => Ok(format.filter(|format| matches!(format, Format::Parquet | Format::Arrow))),
        }
    }
}

impl Content {
    fn of(path: &Path, memory: usize) -> io::Result<Self> {
        let spool = |pipe: &mut dyn Read| Handle::spool(memory, |spool| copy_pipe(pipe, spool));
        if path == Path::new("-") {
            return spool(&mut io::stdin().lock()).map(Self::Spooled);
        }
        let mut file = File::open(path)?;
        match file.metadata()? {
            metadata if metadata.is_file() => Ok(Self::Disk(Stamp::of(&metadata))),
            _ => spool(&mut file).map(Self::Spooled),
        }
    }
}

/// What messages call a path: `-` is standard input.
pub fn display_name(path: &Path) -> &Path {
    if path == Path::new("-") { Path::new("standard input") } else { path }
}

pub(crate) fn changed(path: &Path) -> Error {
    Error::file(path, "it changed while it was being read; try again once it is whole")
}

/// Whether looking at `path` would use up what it holds.
pub(crate) fn is_pipe(path: &Path) -> Result<bool, Error> {
    let is_special = |path: &PathBuf| fs::metadata(path).is_ok_and(|found| !found.is_file());
    Ok(path == Path::new("-") || paths(path)?.iter().any(is_special))
}

/// Whether the name ends with one of `extensions`, before any `.gz` or `.zst`.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

pub(crate) fn io_error(path: &Path) -> impl Fn(io::Error) -> Error {
    |source| Error::Io { path: path.to_owned(), source }
}

/// The data files of a folder in name order, or else the path itself.
fn paths(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if folder == Path::new("-") || !folder.is_dir() {
        return Ok(vec![folder.to_owned()]);
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(io_error(folder))? {
        let entry = entry.map_err(io_error(folder))?;
        if !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    match paths.iter().find(|path| path.is_dir()) {
        Some(inner) => Err(Error::file(inner, "a folder of data can hold only files, not folders")),
        None => Ok(paths),
    }
}

/// Copies to the end, but gives up on a line that may never end.
fn copy_pipe(pipe: &mut dyn Read, spool: &mut dyn Write) -> io::Result<()> {
    let (mut pipe, mut line) = (BufReader::with_capacity(1 << 16, pipe), 0);
    let is_columnar = matches!(pipe.fill_buf()?, [b'A', b'R', b'R', b'O', ..] | [0xff, 0xff, ..]);
    loop {
        let block = match pipe.fill_buf() {
            Ok([]) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            block => block?,
        };
        line = if lines::end(block, 0) == block.len() { line + block.len() } else { 0 };
        if line > MAX_LINE_BYTES && !is_columnar {
            return Err(io::Error::new(io::ErrorKind::InvalidData, lines::too_long()));
        }
        spool.write_all(block)?;
        let count = block.len();
        pipe.consume(count);
    }
}
