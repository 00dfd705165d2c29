//! Telling the formats apart.

use std::path::Path;

use super::foreign;
use crate::base::error::{bail, without_panics};
use crate::base::folder::files_in;
use crate::base::options::Purpose;
use crate::base::source::{Seekable, Source};
use crate::base::stamp::Stamp;
use crate::base::stream::{Description, Stream};
use crate::base::text::Text;
use crate::base::{Content, Format, ReadOptions, Result};
use crate::formats::hierarchy::{hdf5, zarr};
use crate::formats::numpy::{npy, npz};
use crate::formats::parquet::Parts;
use crate::formats::xlsx::Workbook;
use crate::formats::{anndata, fcs, geo, json_lines, loom, mtx, parquet, plink, table, tenx, word_vectors};

/// Runs `job`, and names `path` in its error.
pub(super) fn guarded<T>(path: &Path, job: impl FnOnce() -> Result<T>) -> Result<T> {
    let name = if path == Path::new("-") { Path::new("standard input") } else { path };
    without_panics(job).map_err(|error| error.at(name))
}

/// Opens an input, and takes from `options` what its format settles.
pub(super) fn open(path: &Path, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    if !path.is_dir() {
        return open_file(path, options, purpose);
    }
    if zarr::is_zarr(path) {
        return open_zarr(path, options, purpose);
    }
    foreign::refuse_logged_table(path)?;
    // Some pipelines write tables of Parquet beside their matrix.
    if let Some(parts) =
        Parts::of_folder(path).filter(|parts| !parts.strays.iter().any(|file| tenx::is_matrix(file)))
    {
        let stamp = Stamp::of(path);
        return Ok(parquet::open(parts, options, purpose)?.watching(stamp));
    }
    let matrix = tenx::find_matrix(path, options).map_err(|error| {
        let has_matrix = files_in(path).iter().any(|file| tenx::is_matrix(file));
        if has_matrix { error } else { foreign::first_in(path).unwrap_or(error) }
    })?;
    let mut stream = guarded(&matrix, || open_file(&matrix, options, purpose))?;
    if stream.about.content != Content::RawCounts {
        bail!("the folder has a matrix but lacks barcodes.tsv, or features.tsv or genes.tsv");
    }
    if let Some(inside) = matrix.strip_prefix(path).ok().filter(|inside| inside.iter().count() > 1) {
        stream.about.notes.insert(0, format!("read the matrix {}", inside.display()));
    }
    Ok(stream)
}

fn open_zarr(path: &Path, options: &ReadOptions, purpose: Purpose) -> Result<Stream> {
    let (stamp, store) = (Stamp::of(path), zarr::Folder::open(path)?);
    let Some(format) = anndata::format_of(&store, true) else {
        bail!("this zarr folder is not AnnData, since it has no obs; name an AnnData in it, or save one")
    };
    let stream = anndata::open(&store, Seekable::Given(stamp.clone()), format, options, purpose)?;
    Ok(agreeing(stream, options)?.watching(stamp))
}

fn open_hdf5(source: Seekable, path: &Path, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    let file = hdf5::File::open(source.path())?;
    foreign::refuse_store(&file)?;
    match anndata::format_of(&file, false) {
        Some(format) => anndata::open(&file, source, format, options, purpose),
        None if loom::is_loom(&file) => loom::open(&file, options),
        None => tenx::open_h5(&file, path, options),
    }
}

fn open_matrix_market(mut text: Text, path: &Path, options: &ReadOptions) -> Result<Stream> {
    let header = mtx::Header::read(&mut text)?;
    if let Some(companions) = tenx::Companions::find(path, &header, options)? {
        return companions.open(&header, text, path, options);
    }
    options.refuse_layer(Format::MatrixMarket)?;
    header.open(text, options.samples, options)
}

/// The stream ends in an error if the file changes while it is read.
fn open_file(path: &Path, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    plink::refuse_list(path)?;
    let stamp = Stamp::of(path);
    Ok(open_source(Source::open(path)?, path, options, purpose)?.watching(stamp))
}

pub(super) fn open_source(
    source: Source,
    path: &Path,
    options: &mut ReadOptions,
    purpose: Purpose,
) -> Result<Stream> {
    let head = source.head();
    foreign::refuse(head)?;
    let stream = if head.starts_with(npy::MAGIC) {
        options.refuse_layer(Format::Npy)?;
        npy::open(source, options)?.oriented(options.samples)
    } else if head.starts_with(b"PK\x03\x04") {
        let file = source.into_seekable()?;
        match Workbook::open(&file)? {
            Some(workbook) => workbook.into_stream(options, purpose)?,
            None => npz::open(&file, options)?,
        }
    } else if hdf5::is_hdf5(head) {
        open_hdf5(source.into_seekable()?, path, options, purpose)?
    } else if parquet::is_parquet(head) {
        parquet::open(Parts::of_file(source.into_seekable()?), options, purpose)?
    } else if fcs::is_fcs(head) {
        fcs::open(source.into_seekable()?, options, purpose)?
    } else if plink::is_bed(head) {
        plink::open(source, path, options)?
    } else {
        let mut text = Text::new(source);
        if !mtx::is_matrix_market(text.head()?) {
            let notes = text.notes();
            open_text(text, options, purpose)?.noting(notes)
        } else {
            open_matrix_market(text, path, options)?
        }
    };
    agreeing(stream, options)
}

/// `stream`, unless `--samples` contradicts its format.
fn agreeing(stream: Stream, options: &ReadOptions) -> Result<Stream> {
    let Description { format, orientation, .. } = stream.about;
    if options.samples.is_some_and(|samples| samples != orientation) {
        bail!(
            "the samples of this {format} are its {orientation}, as the format lays down; leave out --samples"
        );
    }
    Ok(stream)
}

fn open_text(mut text: Text, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    let head = text.head()?;
    if json_lines::is_json(head) {
        // BIOM's own keys may come late.
        foreign::refuse(head)?;
        json_lines::open(text, options, purpose)
    } else if geo::is_series_matrix(head) {
        geo::open(text, options, purpose)
    } else if let Some(layout) = word_vectors::Layout::detect(head, options) {
        layout.open(text, options)
    } else {
        table::open(text, options, purpose)
    }
}
