//! The files that an input stands for. No output may replace one, or be more readable than they are.

use std::path::{Path, PathBuf};

use crate::base::atomic::AtomicFile;
use crate::base::folder::files_in;
use crate::base::identity::Identity;
use crate::base::source::Source;
use crate::base::text::Text;
use crate::base::{Access, Error, Result};
use crate::formats::hierarchy::zarr;
use crate::formats::{mtx, plink, tenx};

/// The path that leads to `input`. Standard input may have been redirected from a file.
fn located(input: &Path) -> &Path {
    if input == Path::new("-") { Path::new("/dev/stdin") } else { input }
}

/// The files beside `input` that are read with it.
fn companions(input: &Path) -> Vec<PathBuf> {
    let is_matrix =
        || Source::open(input).is_ok_and(|source| Text::new(source).head().is_ok_and(mtx::is_matrix_market));
    // To look into a pipe, or into a descriptor that is open already, could take bytes from its reader.
    if !input.is_file() || input.starts_with("/dev/stdin") || input.starts_with("/dev/fd") {
        return Vec::new();
    }
    if Source::open(input).is_ok_and(|source| plink::is_bed(source.head())) {
        return plink::companion_files(input).into();
    }
    let lists = tenx::companion_files(input);
    if !lists.is_empty() && is_matrix() { lists } else { Vec::new() }
}

impl Access {
    /// Those who can read all of `inputs`: files, folders with their files, or `-` for standard input.
    ///
    /// A pipe, and a path that names nothing, restrict nobody. Nor does a stranger's file in a zarr folder.
    pub fn of(inputs: &[impl AsRef<Path>]) -> Self {
        let parts = |input: &Path| {
            let parts = if zarr::is_zarr(input) { zarr::own_entries(input) } else { vec![input.into()] };
            let files = Vec::from_iter(parts.iter().flat_map(|part| files_in(part)));
            [vec![input.into()], companions(input), parts, files].concat()
        };
        let paths = inputs.iter().flat_map(|input| parts(located(input.as_ref())));
        let stored = paths.flat_map(|path| path.metadata()).filter(|found| found.is_file() || found.is_dir());
        stored.map(|metadata| Self::to_read(&metadata)).fold(Self::default(), Self::and)
    }
}

/// Fails if writing to `path` would change one of the `inputs`. A pipe or a device holds nothing to lose.
pub fn spare_inputs(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    if path.exists() && !path.is_file() && !path.is_dir() {
        return Ok(());
    }
    let (output, parent, held) = (Identity::of(path), Identity::of_parent(path), Identity::of_contents(path));
    for input in inputs.iter().map(AsRef::as_ref) {
        let (place, name) = (located(input), input.display());
        let is_output = |file: &Path| output.is_some() && Identity::of(file) == output;
        let problem = if is_output(place) {
            "this is an input, which would be lost; write to another file".into()
        } else if companions(place).iter().any(|file| is_output(file)) {
            format!(
                "this is an input, since it is read with {name}, and would be lost; write to another file"
            )
        } else if Identity::of(place).is_some_and(|input| held.contains(&input)) {
            format!("this holds an input, {name}, which would be changed; write to another folder")
        } else {
            let contents = Identity::of_contents(place);
            if !output.iter().chain(&parent).any(|identity| contents.contains(identity)) {
                continue;
            }
            format!(
                "this lies in an input, the folder {name}, which would be changed; write outside that folder"
            )
        };
        return Err(Error::new(problem).at(path));
    }
    Ok(())
}

/// Checks, before any work, that the file `path` can be written and that no input suffers. It leaves nothing behind.
pub fn check_output(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    match path.metadata() {
        // Opening a pipe would wait for its reader, and closing it would end the reader's input.
        Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => Ok(()),
        Ok(metadata) if metadata.is_dir() => AtomicFile::create(path, Access::OWNER).map(drop),
        _ => spare_inputs(path, inputs).and_then(|()| AtomicFile::create(path, Access::OWNER).map(drop)),
    }
}
