use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes a file so that a crash or a full disk leaves the old one whole: the new one takes its
/// place only once it is all on disk. A link is followed, and the old file's permissions are kept.
///
/// # Errors
///
/// Fails if `write` or the operating system does.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out).and_then(|()| out.flush())
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe has nothing to lose, and must not be replaced.
        return fill(&File::create(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let file =
        tempfile::Builder::new().prefix(".gbt-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    fill(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
