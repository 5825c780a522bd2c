//! Loading and saving a model of any format.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::write_atomically;

/// Enough of a file to tell its format.
const START_BYTES: u64 = 1024;

/// Why a model's file could not be loaded or saved. `E` is what its format can find wrong.
#[derive(Debug, thiserror::Error)]
pub enum FileError<E> {
    /// The operating system refused.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The refusal.
        source: io::Error,
    },

    /// Something is wrong with the contents.
    #[error("{}: {problem}", path.display())]
    Content {
        /// The file.
        path: PathBuf,
        /// The problem.
        problem: Box<E>,
    },
}

/// Parses a file. If `is_model` rejects its start, `parse` gets only that, so that a large file of
/// another kind is refused at once.
///
/// # Errors
///
/// Fails if the operating system or `parse` does.
pub fn load_file<T, E>(
    path: &Path,
    is_model: impl FnOnce(&[u8]) -> bool,
    parse: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<T, FileError<E>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|mut file| {
        (&mut file).take(START_BYTES).read_to_end(&mut bytes)?;
        if is_model(&bytes) { file.read_to_end(&mut bytes) } else { Ok(0) }
    });
    read.map_err(|source| FileError::Io { path: path.into(), source })?;
    parse(&bytes)
        .map_err(|problem| FileError::Content { path: path.into(), problem: problem.into() })
}

/// [`write_atomically`] for these bytes.
///
/// # Errors
///
/// Fails if the operating system refuses.
pub fn save_file<E>(path: &Path, bytes: &[u8]) -> Result<(), FileError<E>> {
    write_atomically(path, |out| out.write_all(bytes))
        .map_err(|source| FileError::Io { path: path.into(), source })
}
