//! Files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::access::Access;
use super::error::{Error, Result, bail};

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// The list of temporary files. Once they are being removed for good, this waits for the process to end.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    let known = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    if IS_ENDING.load(Ordering::SeqCst) {
        drop(known);
        loop {
            std::thread::park();
        }
    }
    known
}

/// Removes this process's temporary files, and stops each thread that would make or commit another. It is for the
/// handler of a signal, which must then end the process.
pub fn remove_unfinished_files() {
    IS_ENDING.store(true, Ordering::SeqCst);
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner).drain(..).for_each(remove);
}

fn remove(path: PathBuf) {
    drop(if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
}

/// Runs `job` while [`remove_unfinished_files`] waits. Whatever creates a temporary path must, or the path could
/// come back after its removal.
pub(crate) fn without_interruption<T>(job: impl FnOnce() -> T) -> T {
    let _held = unfinished();
    job()
}

/// A temporary file or folder, removed when it is dropped or by [`remove_unfinished_files`].
#[derive(Debug)]
pub(crate) struct Unfinished(PathBuf);

impl Unfinished {
    /// A file in `folder` that is no more readable than `access` allows, or than the file that it `replaces`.
    pub fn create(folder: &Path, access: Access, replaces: Option<&Metadata>) -> io::Result<(File, Self)> {
        let mut builder = tempfile::Builder::new();
        let mut known = unfinished();
        builder.prefix(".nembed-").suffix(".part");
        let (file, path) = builder.make_in(folder, |path| access.create(path, replaces))?.keep()?;
        known.push(path.clone());
        Ok((file, Self(path)))
    }

    /// A folder in `parent` that only its owner can enter.
    pub fn create_folder(parent: &Path) -> io::Result<Self> {
        let (mut builder, mut known) = (tempfile::Builder::new(), unfinished());
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix(".nembed-").suffix(".part").tempdir_in(parent)?.keep();
        known.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        unfinished().extract_if(.., |path| *path == self.0).for_each(remove);
    }
}

/// Where `path` leads, or will once it is written. It fails for a name that the file system cannot hold.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() != io::ErrorKind::InvalidFilename => std::path::absolute(path),
        found => found,
    }
}

/// A file that replaces the one at its path only on [`AtomicFile::commit`].
///
/// A link is followed, and a replaced file keeps its owner, group and mode as far as the [`Access`] allows. A pipe
/// or a device is written directly.
#[derive(Debug)]
pub struct AtomicFile {
    writer: BufWriter<File>,
    path: PathBuf,
    /// The temporary file, and the real path that it is to have.
    pending: Option<(Unfinished, PathBuf)>,
}

impl AtomicFile {
    /// Begins a file for `path`.
    pub fn create(path: &Path, access: Access) -> Result<Self> {
        let begin = || {
            let existing = fs::metadata(path).ok();
            let (file, pending) = match &existing {
                Some(metadata) if metadata.is_dir() => bail!("this is a folder; name a file"),
                Some(metadata) if !metadata.is_file() => (File::options().write(true).open(path)?, None),
                Some(metadata) if metadata.permissions().readonly() => {
                    bail!("the file is read-only; write elsewhere")
                }
                _ => {
                    let target = real_path(path)?;
                    let folder = target.parent().unwrap_or(&target);
                    if !folder.is_dir()
                        || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator)
                    {
                        bail!(
                            "the folder {} does not exist; create it first",
                            if folder.is_dir() { path } else { folder }.display()
                        );
                    }
                    let (file, temporary) = Unfinished::create(folder, access, existing.as_ref())?;
                    (file, Some((temporary, target)))
                }
            };
            Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), path: path.into(), pending })
        };
        begin().map_err(|error| error.at(path))
    }

    /// Where the bytes go until the commit, for a library that opens files itself.
    pub(crate) fn working_path(&self) -> &Path {
        self.pending.as_ref().map_or(&self.path, |(temporary, _)| temporary.path())
    }

    /// Where it is once it is committed.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the file in its place, once all of it is on the disk.
    pub fn commit(mut self) -> Result<()> {
        let mut finish = || {
            self.writer.flush()?;
            let Some((temporary, target)) = &self.pending else { return Ok(()) };
            self.writer.get_ref().sync_all()?;
            fs::rename(temporary.path(), target)
        };
        finish().map_err(|error| Error::from(error).at(&self.path))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.writer.seek(position)
    }
}

/// Replaces the file at `path` with `bytes`, or leaves it as it was.
pub fn write_atomic(path: &Path, bytes: &[u8], access: Access) -> Result<()> {
    write_atomic_with(path, access, &|out| out.write_all(bytes))
}

/// As [`write_atomic`], for what `write` writes.
pub fn write_atomic_with(
    path: &Path,
    access: Access,
    write: &dyn Fn(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut file = AtomicFile::create(path, access)?;
    write(&mut file).map_err(|error| Error::from(error).at(path))?;
    file.commit()
}
