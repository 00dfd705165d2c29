//! Where AnnData is written: into the input itself, into a copy of it, or into a new file or folder.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::read::format_of;
use super::write::{Whole, add_map, write_new};
use crate::base::atomic_folder::{AtomicFolder, Keep};
use crate::base::error::bail;
use crate::base::gathered::Gathered;
use crate::base::identity::is_same_file;
use crate::base::origin::{Input, Origin};
use crate::base::{Access, AtomicFile, Error, Format, Result};
use crate::formats::hierarchy::store::Sink;
use crate::formats::hierarchy::{hdf5, zarr};

/// What the root of an AnnData or a MuData may hold. Any other group or array there is somebody else's.
const ELEMENTS: [&str; 13] =
    ["X", "layers", "mod", "obs", "obsm", "obsmap", "obsp", "raw", "uns", "var", "varm", "varmap", "varp"];

const ONLY_A_COPY: &str =
    "an h5mu output is a copy of one h5mu input, with all its cells; write h5ad instead";

/// The format of the AnnData at `path`, if there is one.
fn format_at(path: &Path) -> Option<Format> {
    match path.is_dir() {
        true => format_of(&zarr::Folder::open(path).ok()?, true),
        // To open a pipe would be to wait for it.
        false => format_of(&path.is_file().then(|| hdf5::File::open(path))?.ok()?, false),
    }
}

/// Whether the output at `path` is the only one of the `inputs`, and so just gains a map.
pub(crate) fn is_in_place(path: &Path, format: Format, inputs: &[&Path]) -> bool {
    matches!(inputs, [only] if is_same_file(path, only) && format_at(only) == Some(format))
}

/// Fails if the paths of the `inputs` already show that they cannot give an output of this `format`.
pub(crate) fn check_inputs(format: Format, inputs: &[&Path]) -> Result<()> {
    // What comes through a pipe or gzip cannot be looked at yet.
    let may_be_mudata = |input: &Path| match format_at(input) {
        Some(format) => format == Format::H5mu,
        None => !input.is_dir() && (!input.is_file() || input.extension().is_some_and(|last| last == "gz")),
    };
    if format == Format::H5mu && !matches!(inputs, [only] if may_be_mudata(only)) {
        bail!("{ONLY_A_COPY}");
    }
    Ok(())
}

/// What an output is made of.
pub(crate) enum Plan<'a> {
    /// All that the input holds, and the map.
    Extend(&'a Input),
    /// What was read, and the map. With it comes the change on disk that keeps it from being a copy, if any.
    New(Option<Error>),
}

/// The plan for so many `samples` of this `origin`. It fails if an input would lose something.
pub(crate) fn plan<'a>(path: &Path, format: Format, origin: &'a Origin, samples: usize) -> Result<Plan<'a>> {
    let replaces_input = origin.0.iter().any(|(input, _)| is_same_file(path, input.file.path()));
    let change = origin.0.first().and_then(|(input, _)| input.file.check_unchanged().err());
    let original = origin.whole_input(samples).filter(|input| format_at(input.file.path()) == Some(format));
    match (original, change) {
        (Some(input), None) => Ok(Plan::Extend(input)),
        (_, Some(change)) if replaces_input || format == Format::H5mu => Err(change),
        _ if replaces_input => {
            bail!("this is the input, and the cells that are not mapped would be lost; write to another file")
        }
        _ if format == Format::H5mu => bail!("{ONLY_A_COPY}"),
        (_, change) => Ok(Plan::New(change)),
    }
}

/// An output that appears only once it is complete.
pub(crate) struct Output {
    path: PathBuf,
    format: Format,
    target: Target,
}

enum Target {
    File(AtomicFile),
    Folder(AtomicFolder),
}

impl Output {
    pub fn create(path: &Path, format: Format, access: Access) -> Result<Self> {
        let is_empty = || path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        let target = match format {
            Format::Zarr if path.exists() && format_at(path) != Some(Format::Zarr) && !is_empty() => {
                bail!("this is not a zarr folder of AnnData, and would be lost; write elsewhere")
            }
            Format::Zarr => {
                let folder = AtomicFolder::create(path, access)?;
                zarr::Folder::open(&folder.working_path()).map(|_| Target::Folder(folder))?
            }
            _ if path.exists() && !path.is_file() && !path.is_dir() => {
                bail!("HDF5 cannot be written to a pipe or a device; name a file")
            }
            _ => Target::File(AtomicFile::create(path, access)?),
        };
        Ok(Self { path: path.into(), format, target })
    }

    /// Writes `map`, and returns notes. A new AnnData gets the values of the dataset as its `X`.
    pub fn write(mut self, map: &Gathered, whole: Whole) -> Result<Vec<String>> {
        let mut outdated = Vec::new();
        let (notes, is_in_place) = match plan(&self.path, self.format, &map.origin, map.rows)? {
            Plan::Extend(input) => {
                let is_in_place = is_same_file(&self.path, input.file.path());
                let notes = self.extend(input, map, whole, is_in_place, &mut outdated);
                // A change while it was copied is the cause of whatever else went wrong.
                (input.file.check_unchanged().and(notes)?, is_in_place)
            }
            Plan::New(change) => {
                let mut notes = write_new(self.empty_sink()?, map, whole)?;
                let cause = change.map(|_| "the input changed on disk during the run, so ");
                let first = map.origin.0.first();
                if cause.is_some() || first.is_some_and(|(input, _)| format_at(input.file.path()).is_some()) {
                    let cause = cause.unwrap_or_default();
                    notes.push(format!(
                        "{cause}the output holds only what was read, and is not a copy of the input"
                    ));
                }
                (notes, false)
            }
        };
        match self.target {
            Target::File(file) => file.commit()?,
            Target::Folder(folder) if is_in_place => folder.commit(&outdated, Keep::New)?,
            Target::Folder(folder) => folder.commit(&anndata_entries(&self.path), Keep::Old)?,
        }
        Ok(notes)
    }

    fn empty_sink(&self) -> Result<Box<dyn Sink>> {
        Ok(match &self.target {
            Target::File(file) => Box::new(hdf5::Writer::create(file.working_path())?),
            Target::Folder(folder) => Box::new(zarr::Writer::open(&folder.working_path())?),
        })
    }

    fn extend(
        &mut self,
        input: &Input,
        map: &Gathered,
        whole: Whole,
        is_in_place: bool,
        outdated: &mut Vec<PathBuf>,
    ) -> Result<Vec<String>> {
        let path = input.file.path();
        match &mut self.target {
            Target::File(file) => {
                std::io::copy(&mut std::fs::File::open(path)?, file)?;
                file.flush()?;
                let original = hdf5::File::open(path)?;
                let sink = hdf5::Writer::extend(file.working_path(), &original)?;
                add_map(Box::new(sink), &original, input, map, whole)
            }
            Target::Folder(folder) => {
                // In place, only what is new is written, however large the store is.
                if !is_in_place {
                    folder.copy_from(path)?;
                }
                let sink = zarr::Writer::extend(&folder.working_path(), path, outdated)?;
                add_map(Box::new(sink), &zarr::Folder::open(path)?, input, map, whole)
            }
        }
    }
}

/// The entries that make up the AnnData in the folder `root`.
fn anndata_entries(root: &Path) -> Vec<PathBuf> {
    let is_element = |entry: &PathBuf| {
        let top = entry.ancestors().find(|above| above.parent() == Some(root));
        top.is_some_and(|top| !top.is_dir() || ELEMENTS.iter().any(|name| top.ends_with(name)))
    };
    zarr::own_entries(root).into_iter().filter(is_element).collect()
}
