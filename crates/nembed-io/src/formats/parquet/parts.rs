//! The files of a table: one, or the parts that Spark, Dask and Arrow write into a folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::splits;
use crate::base::column::unused_name;
use crate::base::folder::files_in;
use crate::base::source::Seekable;

pub(crate) struct Parts {
    pub(super) parts: Vec<Part>,
    /// The other files of the folder, such as a license.
    pub strays: Vec<PathBuf>,
    /// Keeps a temporary copy alive.
    _source: Option<Seekable>,
}

pub(super) struct Part {
    pub path: PathBuf,
    /// The columns and values that its path gives its rows, as a folder named `column=value` does.
    pub partition: Vec<(String, String)>,
}

/// The magic number, and not a table's first word: Thrift follows it with a control character.
pub(crate) fn is_parquet(head: &[u8]) -> bool {
    matches!(head, [b'P', b'A', b'R', b'1', 0x10..0x20, ..])
}

impl Parts {
    pub fn of_file(source: Seekable) -> Self {
        Self {
            parts: vec![Part { path: source.path().into(), partition: Vec::new() }],
            strays: Vec::new(),
            _source: Some(source),
        }
    }

    /// The parts in `folder`, in the order of their numbers, if it holds any.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let (mut parts, mut strays) = (Vec::new(), Vec::new());
        for path in files_in(folder) {
            let names: Vec<_> =
                path.strip_prefix(folder).ok()?.iter().map(|name| name.to_string_lossy()).collect();
            let (file, folders) = names.split_last()?;
            let is_hidden = names.iter().any(|name| name.starts_with(['.', '_']) && !name.contains('='));
            if is_hidden {
                continue;
            }
            let mut head = [0; 5];
            let has_magic = File::open(&path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
                && is_parquet(&head);
            if !has_magic && !file.ends_with(".parquet") {
                strays.push(path);
                continue;
            }
            let pairs = folders.iter().filter_map(|name| name.split_once('='));
            let partition = pairs.map(|(column, value)| (unescaped(column), unescaped(value))).collect();
            parts.push(Part { path, partition });
        }
        parts.sort_by_cached_key(|part| natural_order(&part.path));
        let inside = parts.iter().map(|part| part.path.strip_prefix(folder).unwrap_or(&part.path));
        for (column, values) in splits::columns(inside) {
            let column =
                unused_name(column, |name| parts[0].partition.iter().any(|(known, _)| known == name));
            parts
                .iter_mut()
                .zip(values)
                .for_each(|(part, value)| part.partition.push((column.clone(), value)));
        }
        (!parts.is_empty()).then_some(Self { parts, strays, _source: None })
    }
}

/// Hive writes a slash, a blank and the like as in a URL, and has a word for null.
fn unescaped(name: &str) -> String {
    let text = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    if name == "__HIVE_DEFAULT_PARTITION__" { String::new() } else { text.into() }
}

/// A key that puts `part.9` before `part.10`.
fn natural_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}
