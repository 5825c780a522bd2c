//! Writing results to a file or to standard output.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gbt::model::write_atomically;

use crate::failure::Failure;
use crate::interrupt;

/// Refuses, before any work is done, an output that has nowhere to go or would replace an input.
pub fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Comparing opens both, which a pipe must be spared.
    let is_same = |input: &Path, other: &Path| {
        let is_plain = |path: &Path| path.is_file() || path.is_dir();
        is_plain(input) && is_plain(other) && same_file::is_same_file(input, other).unwrap_or(false)
    };
    let is_read =
        |input: &PathBuf| is_same(input, output) || is_same(input, folder.unwrap_or(".".as_ref()));
    let problem = if inputs.into_iter().any(is_read) {
        "it is an input of this command, or in a folder that is"
    } else if output.is_dir() {
        "it is a folder"
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    Err(Failure::Other(format!("cannot write {}: {problem}", output.display())))
}

/// Writes to `path` if there is one, and else to `out`.
pub fn write_to(
    path: Option<&Path>,
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let Some(path) = path else { return Ok(write(out)?) };
    // Ctrl-C must leave time to remove the file that is half written.
    let _deferred = interrupt::defer();
    write_atomically(path, |out| write(&mut Stoppable(out))).map_err(|error| {
        match interrupt::is_asked() {
            true => Failure::interrupted(),
            false => Failure::Other(format!("cannot write {}: {error}", path.display())),
        }
    })
}

struct Stoppable<'a>(&'a mut dyn Write);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if interrupt::is_asked() {
            Err(io::Error::other("interrupted"))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
