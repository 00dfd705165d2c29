//! Telling whether two paths lead to one file, through any link, mount or spelling.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// What makes a file or a folder the one that it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Identity(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

impl Identity {
    /// That of what `path` leads to: its device and its inode.
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|metadata| Self((metadata.dev(), metadata.ino())))
    }

    #[cfg(not(unix))]
    pub fn of(path: &Path) -> Option<Self> {
        path.canonicalize().ok().map(Self)
    }

    /// Those of `path` and of all that is below it. Readers follow links, and so does this.
    pub fn of_contents(path: &Path) -> HashSet<Self> {
        let (mut found, mut waiting) = (HashSet::new(), vec![PathBuf::from(path)]);
        while let Some(path) = waiting.pop() {
            if Self::of(&path).is_some_and(|identity| found.insert(identity)) {
                waiting.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
            }
        }
        found
    }

    /// That of the folder which holds `path`, or would hold it once it is made.
    pub fn of_parent(path: &Path) -> Option<Self> {
        let real = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
        real.ancestors().skip(1).find_map(Self::of)
    }
}

/// Whether the two paths lead to one file or folder, or will once it is written.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    match (Identity::of(a), Identity::of(b)) {
        (None, None) => a.file_name() == b.file_name() && Identity::of_parent(a) == Identity::of_parent(b),
        (a, b) => a == b,
    }
}
