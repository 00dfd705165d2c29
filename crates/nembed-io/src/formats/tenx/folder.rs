//! Finding the matrix of cells in a pipeline's folder.

use std::path::{Path, PathBuf};

use super::droplets::filtered_twin;
use super::list::file_name;
use crate::base::error::{bail, listed};
use crate::base::{ReadOptions, Result};

/// Of several matrices, those that their makers would have one begin with: Cell Ranger's filtered ones, Visium HD's
/// bins of 8 µm, STARsolo's genes, and Parse's genes of all samples together.
const USUAL: &[&str] = &[
    "filtered_feature_bc_matrix",
    "filtered_feature_bc_matrix.h5",
    "filtered_peak_bc_matrix",
    "square_008um",
    "Gene",
    "GeneFull",
    "GeneFull_Ex50pAS",
    "GeneFull_ExonOverIntron",
    "all-sample",
    "all-well",
    "DGE_filtered",
];

/// Whether a file is named as a pipeline names its matrix.
pub(crate) fn is_matrix(file: &Path) -> bool {
    let name = file_name(file);
    name.trim_end_matches(".gz").ends_with(".mtx") || name.ends_with("_matrix.h5")
}

/// The matrix in `folder` or below it. `--layer` chooses among several, and is taken from `options` if it does.
pub(crate) fn find_matrix(folder: &Path, options: &mut ReadOptions) -> Result<PathBuf> {
    const DEEPEST: usize = 6;
    let (mut found, mut budget) = (Vec::new(), 20_000);
    search(folder, DEEPEST, &mut budget, &mut found)?;
    let inside = |matrix: &PathBuf| matrix.strip_prefix(folder).unwrap_or(matrix).to_owned();
    let keep = |found: &mut Vec<PathBuf>, test: &dyn Fn(&Path) -> bool| {
        let any = found.iter().any(|matrix| test(&inside(matrix)));
        found.retain(|matrix| !any || test(&inside(matrix)));
        any
    };
    let is_called = |matrix: &Path, name: &str| {
        matrix.iter().any(|part| part == name) || file_name(matrix).split('.').next() == Some(name)
    };
    if options.layer.as_ref().is_some_and(|layer| keep(&mut found, &|matrix| is_called(matrix, layer))) {
        options.layer = None;
    }
    keep(&mut found, &|matrix| {
        !matrix.ancestors().any(|part| filtered_twin(&folder.join(part)).is_some() && part != Path::new(""))
    });
    // A name decides between the outputs of one run, never between samples.
    while found.len() > 1 {
        let shared = found[0].ancestors().find(|above| found.iter().all(|matrix| matrix.starts_with(above)));
        let depth = shared.map_or(0, |shared| inside(&shared.into()).iter().count());
        let is_next = |matrix: &Path, name: &str| matrix.iter().nth(depth).is_some_and(|part| part == name);
        let others = ["binned_outputs", "matrix.mtx", "matrix.mtx.gz"];
        if !USUAL.iter().chain(&others).any(|name| keep(&mut found, &|matrix| is_next(matrix, name))) {
            let mut names: Vec<_> = found
                .iter()
                .filter_map(|matrix| Some(inside(matrix).iter().nth(depth)?.to_string_lossy().into_owned()))
                .collect();
            names.dedup();
            let shared =
                found[0].ancestors().find(|above| found.iter().all(|matrix| matrix.starts_with(above)));
            bail!(
                "{} holds several matrices; name one or more of them, or choose one with --layer: {}",
                shared.unwrap_or(folder).display(),
                listed(names)
            );
        }
    }
    match found.pop() {
        Some(only) => Ok(only),
        None => bail!(
            "this folder holds no matrix.mtx from Cell Ranger or the like, and is not zarr; name a file in it"
        ),
    }
}

/// Adds the matrices in `folder` or, if it has no Matrix Market file, below it. `budget` counts the entries seen.
fn search(folder: &Path, depth: usize, budget: &mut usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries: Vec<_> =
        folder.read_dir()?.flatten().map(|entry| entry.path()).take(*budget + 1).collect();
    let Some(left) = budget.checked_sub(entries.len()) else {
        bail!("this folder holds too much to search for a matrix; name a file or a folder in it")
    };
    *budget = left;
    entries.retain(|entry| !file_name(entry).starts_with('.'));
    entries.sort();
    let unpacked = |entry: &PathBuf| file_name(entry).trim_end_matches(".gz").to_owned();
    let mut matrices: Vec<_> = entries
        .iter()
        .filter(|entry| unpacked(entry).ends_with(".mtx") && !entry.is_dir())
        .cloned()
        .collect();
    matrices.dedup_by_key(|matrix| unpacked(matrix));
    if !matrices.is_empty() {
        found.extend(matrices);
        return Ok(());
    }
    // Beside `outs` lie only a run's working files.
    if folder.join("outs").is_dir() {
        entries = vec![folder.join("outs")];
    }
    for entry in entries {
        let name = file_name(&entry);
        if entry.is_dir() && depth > 0 && entry.read_dir().is_ok() {
            search(&entry, depth - 1, budget, found)?;
        } else if name.ends_with("_matrix.h5")
            && !found.iter().any(|known| known.starts_with(entry.with_extension("")))
        {
            found.push(entry);
        }
    }
    Ok(())
}
