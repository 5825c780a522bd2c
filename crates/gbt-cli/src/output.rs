//! Writing results to a file or to standard output.

use std::io::{self, Write};
use std::path::Path;

use gbt::model::write_atomically;

use crate::failure::Failure;
use crate::interrupt;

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
            true => Failure::Interrupted("interrupted".into()),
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
