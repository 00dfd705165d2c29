//! Noticing that an input has changed on disk.

use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use nembed::Blocks;

use super::error::{Error, Result};
use super::folder::files_in;

/// The state of a file, or of a folder's files, at one time. A pipe has none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stamp {
    path: PathBuf,
    files: Vec<(PathBuf, u64, Option<SystemTime>, u64)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let state = |path: PathBuf| {
            let metadata = path.metadata().ok().filter(Metadata::is_file)?;
            Some((path, metadata.len(), metadata.modified().ok(), inode(&metadata)))
        };
        let files = files_in(path).into_iter().chain([path.into()]).filter_map(state).collect();
        Self { path: path.into(), files }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if anything was written, replaced or removed since.
    pub fn check(&self) -> Result<()> {
        if *self == Self::of(&self.path) {
            return Ok(());
        }
        Err(self.changed())
    }

    /// `values`, which are read from this file later, and then fail if it was written to. It may be replaced, as a map
    /// that is added to it does, since the file that was opened stays as it is.
    pub fn guarding(&self, values: Blocks<'static>) -> Result<Blocks<'static>> {
        let Some((path, length, modified, _)) = self.files.iter().find(|file| file.0 == self.path) else {
            return Ok(values);
        };
        let (file, state, stamp) = (File::open(path)?, (*length, *modified), self.clone());
        Ok(values.changed(move |block| match file.metadata() {
            Ok(now) if (now.len(), now.modified().ok()) == state => Ok(block.into_owned()),
            _ => Err(stamp.changed().into()),
        })?)
    }

    fn changed(&self) -> Error {
        Error::new("it changed on disk during the run; run again once nothing writes to it").at(&self.path)
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}
