//! From a path to bytes, and from bytes to text.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use rayon::prelude::*;

use crate::{Error, Format, MAX_LINE_BYTES, ReadOptions, in_order, lines};

/// Formats that people have at hand, by their magic bytes, and what to do about each.
const UNREADABLE: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "it is a spreadsheet or a zip archive; save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "it is an Excel workbook; save it as CSV"),
    (b"ARROW1\0", "it is an Arrow IPC file; save it as Parquet"),
    (b"BZh91AY", "it is compressed with bzip2; unpack it, or use gzip or zstd"),
    (b"\xfd7zXZ\0", "it is compressed with xz; unpack it, or use gzip or zstd"),
];

/// A file's content, decompressed.
pub(crate) struct Source {
    pub path: PathBuf,
    pub bytes: Bytes,
}

/// A file's content, decoded.
pub(crate) struct Text<'a> {
    pub path: &'a Path,
    pub content: Cow<'a, str>,
}

impl Source {
    /// The files that `path` stands for. There is at least one, and none is empty.
    pub fn load_all(path: &Path) -> Result<Vec<Self>, Error> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { Path::new("standard input") } else { path };
        let load = |path: &Path| Self::unpack(path, read_file(path));
        let mut sources = if is_stdin {
            vec![Self::unpack(name, read_stream(io::stdin().lock()))?]
        } else if path.is_dir() {
            in_order(list(path)?.par_iter().map(|path| load(path)))?
        } else {
            vec![load(path)?]
        };
        sources.retain(|source| !source.bytes.trim_ascii_start().is_empty());
        if sources.is_empty() {
            return Err(Error::file(name, "it is empty"));
        }
        Ok(sources)
    }

    fn unpack(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<Self, Error> {
        let bytes = bytes.map_err(io_error(path))?;
        let unpacked = match bytes[..] {
            [0x1f, 0x8b, ..] => read_stream(flate2::bufread::MultiGzDecoder::new(&bytes[..])),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                zstd::Decoder::with_buffer(&bytes[..]).and_then(read_stream)
            }
            _ => Ok(bytes),
        };
        let damaged = |error| Error::file(path, format!("it cannot be decompressed: {error}"));
        Ok(Self { path: path.to_owned(), bytes: unpacked.map_err(damaged)?.into() })
    }

    pub fn is_parquet(&self, format: Option<Format>) -> bool {
        // A CSV header can start with PAR1, but it does not go on with Thrift's first byte.
        let magic = matches!(self.bytes[..], [b'P', b'A', b'R', b'1', 0x15, ..])
            || (self.bytes.starts_with(b"PAR1") && self.bytes.ends_with(b"PAR1"));
        let named = || has_extension(&self.path, &["parquet", "pq"]);
        format.map_or_else(|| magic || named(), |format| format == Format::Parquet)
    }

    pub fn decode(&self, options: &ReadOptions) -> Result<Text<'_>, Error> {
        let path = &*self.path;
        if let Some((_, advice)) = UNREADABLE.iter().find(|kind| self.bytes.starts_with(kind.0)) {
            return Err(Error::file(path, *advice));
        }
        let (content, encoding, malformed) = options.encoding()?.decode(&self.bytes);
        let first_line = lines::split(&content).next().unwrap_or_default();
        if first_line.len() > MAX_LINE_BYTES {
            return Err(Error::line(path, 1, lines::too_long()));
        }
        if first_line.contains('\0') {
            let problem = "it has NUL bytes, so it is not text; if it is UTF-16 with no \
                           byte-order mark, pass --encoding utf-16le or --encoding utf-16be";
            return Err(Error::line(path, 1, problem));
        }
        if malformed {
            let valid = content.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let problem = format!(
                "the text is not valid {}; name its encoding, as in --encoding windows-1252",
                encoding.name()
            );
            return Err(Error::line(path, lines::count_ends(valid) + 1, problem));
        }
        Ok(Text { path, content })
    }
}

/// Whether the name ends with one of `extensions`, before any `.gz` or `.zst`.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

fn io_error(path: &Path) -> impl Fn(io::Error) -> Error {
    |source| Error::Io { path: path.to_owned(), source }
}

/// The data files of a folder, in name order.
fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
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

/// Reads blocks in parallel, since copying from the page cache would otherwise take as long as
/// parsing does on many cores.
fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    const BLOCK: usize = 8 << 20;
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let length = usize::try_from(metadata.len()).map_err(|_| io::ErrorKind::OutOfMemory)?;
    if !metadata.is_file() || length <= BLOCK {
        return read_stream(file);
    }
    // `vec!` gets its zeros for free, but aborts where `try_reserve` gives an error.
    Vec::<u8>::new().try_reserve_exact(length)?;
    let mut bytes = vec![0; length];
    bytes.par_chunks_mut(BLOCK).enumerate().try_for_each(|(index, block)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * BLOCK) as u64))?;
        file.read_exact(block)
    })?;
    Ok(bytes)
}

/// Reads to the end, but gives up on a line that may never end.
fn read_stream(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let (mut bytes, block) = (Vec::new(), MAX_LINE_BYTES + 1);
    while stream.by_ref().take(block as u64).read_to_end(&mut bytes)? == block {
        if lines::end(&bytes, bytes.len() - block) == bytes.len() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, lines::too_long()));
        }
    }
    Ok(bytes)
}
