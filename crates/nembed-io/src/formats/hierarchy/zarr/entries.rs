//! Which of the files in a zarr folder are the store's own, and which somebody else has put there.

use std::path::{Path, PathBuf};

use super::read::{ARRAY, ATTRIBUTES, CONSOLIDATED, Folder, GROUP, NODE, is_zarr};
use crate::formats::hierarchy::store::Store;

/// The metadata and the chunks in `root`, beginning with its own metadata. A folder that holds nothing else stands
/// for all that is in it.
pub(crate) fn own_entries(root: &Path) -> Vec<PathBuf> {
    let mut entries = sort_out(root).0;
    entries.sort_by_cached_key(|entry| (entry.is_dir(), entry.components().count()));
    entries
}

/// The entries that make up the array or the group at `node`.
pub(super) fn entries_of(node: &Path) -> Vec<PathBuf> {
    match (!node.is_symlink()).then(|| sort_out(node)) {
        Some((own, false)) => own,
        // What a link leads to belongs to another store.
        _ => vec![node.into()],
    }
}

/// The own entries of a node's folder, and whether they are all that it holds.
fn sort_out(node: &Path) -> (Vec<PathBuf>, bool) {
    let is_array = Folder::open(node).is_ok_and(|store| store.is_array(""));
    let (mut own, mut is_all) = (Vec::new(), true);
    for entry in node.read_dir().into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if [NODE, GROUP, ARRAY, ATTRIBUTES, CONSOLIDATED].contains(&&*name)
            || (is_array && is_chunk_key(&name))
        {
            own.push(path);
        } else if !is_zarr(&path) {
            is_all = false;
        } else {
            let inner = entries_of(&path);
            is_all &= inner == [path];
            own.extend(inner);
        }
    }
    (own, is_all)
}

/// A chunk's key is its place in the grid, as in `0.1` or `0/1`. Version 3 puts a `c` before it.
fn is_chunk_key(name: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    name == "c" || name.strip_prefix("c.").unwrap_or(name).split('.').all(is_number)
}
