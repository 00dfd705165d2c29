//! Writing maps and tables.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use nembed::{Dense, Map};

use crate::base::atomic::AtomicFile;
use crate::base::column::{numbered, unused_name};
use crate::base::error::bail;
use crate::base::gathered::Gathered;
use crate::base::{Access, Column, Dataset, Error, Format, Result, Values};
use crate::formats::numpy;
use crate::formats::table::Delimited;
use crate::formats::{anndata, fcs, parquet};
use crate::inputs::{check_output, spare_inputs};

/// The heading of the samples' names in every table.
const SAMPLE: &str = "sample";

const EXTENSIONS: [&str; 8] = ["csv", "tsv", "npy", "parquet", "h5ad", "h5mu", "zarr", "fcs"];

/// [`check_output`] for a map, whose extension must name a format. Only AnnData may be its own, single input.
pub fn check_map_output(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let inputs: Vec<_> = inputs.iter().map(AsRef::as_ref).collect();
    let check = || {
        let Some(format) = anndata_format(&map_extension(path)?) else { return check_output(path, &inputs) };
        anndata::check_inputs(format, &inputs)?;
        let others = if anndata::is_in_place(path, format, &inputs) { &[] } else { &inputs[..] };
        spare_inputs(path, others)
            .and_then(|()| anndata::Output::create(path, format, Access::OWNER).map(drop))
    };
    check().map_err(|error| error.at(path))
}

/// Checks, before they are mapped, that a map of the samples in `dataset` can be written to `path`.
pub fn check_map_samples(path: &Path, dataset: &Dataset) -> Result<()> {
    let check = || match anndata_format(&map_extension(path)?) {
        Some(format) => anndata::plan(path, format, &dataset.origin, dataset.data.rows()).map(drop),
        None => Ok(()),
    };
    check().map_err(|error| error.at(path))
}

fn anndata_format(extension: &str) -> Option<Format> {
    match extension {
        "h5ad" => Some(Format::H5ad),
        "h5mu" => Some(Format::H5mu),
        "zarr" => Some(Format::Zarr),
        _ => None,
    }
}

/// Writes the `map` of `dataset` with its labels and any `extra` columns, and returns notes for the summary.
///
/// With no path it goes to standard output as CSV. In AnnData the map is `obsm["X_{method}"]`, added to a copy
/// of the input if that was one of the same format, and otherwise to a new one that holds the data. In FCS it
/// and the columns are channels after those of the inputs.
pub fn write_map(
    path: Option<&Path>,
    method: &str,
    map: &Map,
    dataset: &Dataset,
    extra: &[Column],
) -> Result<Vec<String>> {
    write_map_with(path, method, map, dataset, extra, None)
}

/// As [`write_map`], and in AnnData the map's `companion` is stored beside it.
pub fn write_map_with(
    path: Option<&Path>,
    method: &str,
    map: &Map,
    dataset: &Dataset,
    extra: &[Column],
    companion: Option<&dyn anndata::Companion>,
) -> Result<Vec<String>> {
    let mut writer = MapWriter::create(path, method, dataset.access)?;
    writer.write(map, dataset, extra)?;
    writer.finish_with(anndata::Whole { dataset: Some(dataset), companion })
}

/// As [`write_map`] for FCS, with other `values` in the channels of the markers of these `names`. They must be compensated
/// intensities. A NaN leaves the measured value.
pub fn write_fcs_with_markers(
    path: &Path,
    (method, map, extra): (&str, &Map, &[Column]),
    dataset: &Dataset,
    (names, values): (&[String], &Dense),
) -> Result<Vec<String>> {
    let write = || {
        let rows = dataset.data.rows();
        check_lengths(dataset.labels.iter().chain(extra), rows)?;
        if (map.rows(), values.rows(), values.cols()) != (rows, rows, names.len()) {
            bail!("the map and the markers do not fit the {rows} samples");
        }
        let mut gathered = Gathered::new(method);
        gathered.push(map, dataset, extra);
        fcs::write(AtomicFile::create(path, dataset.access)?, &gathered, Some(dataset), Some((names, values)))
    };
    write().map_err(|error| error.at(path))
}

/// Writes `columns` of equal length as CSV, or as TSV if `path` ends so. With no path it goes to standard output.
pub fn write_table(path: Option<&Path>, columns: &[Column], access: Access) -> Result<()> {
    let write = || {
        let is_tsv = path.is_some_and(|path| extension(path) == "tsv");
        let mut table = Delimited::create(path, if is_tsv { b'\t' } else { b',' }, access)?;
        let rows = columns.first().map_or(0, |column| column.values.len());
        check_lengths(columns.iter(), rows)?;
        table.header(columns.iter().map(|column| &column.name))?;
        for row in 0..rows {
            columns.iter().try_for_each(|column| table.value(&column.values, row))?;
            table.end_row()?;
        }
        table.finish()
    };
    write().map_err(|error| error.at(shown(path)))
}

/// Writes a map chunk by chunk. A file appears only on [`MapWriter::finish`].
///
/// The first chunk settles the columns. Only AnnData and FCS keep the map in memory until then, and get no
/// values but those that they copy from an input.
pub struct MapWriter {
    path: PathBuf,
    sink: Sink,
    rows: usize,
    dims: usize,
    /// The first chunk's labels and extra columns, without their values.
    columns: Option<Vec<Column>>,
}

enum Sink {
    Delimited(Box<Delimited>),
    Npy(numpy::Writer),
    /// The file until the first chunk gives the table its schema, and then the table.
    Parquet(Option<AtomicFile>, Option<Box<parquet::Writer>>),
    AnnData(anndata::Output, Box<Gathered>),
    Fcs(AtomicFile, Box<Gathered>),
}

impl MapWriter {
    /// Begins a map, as for [`write_map`].
    pub fn create(path: Option<&Path>, method: &str, access: Access) -> Result<Self> {
        let sink = || {
            let delimited =
                |separator| Ok(Sink::Delimited(Box::new(Delimited::create(path, separator, access)?)));
            let Some(path) = path else { return delimited(b',') };
            let gathered = || Box::new(Gathered::new(method));
            match map_extension(path)?.as_str() {
                "tsv" => delimited(b'\t'),
                "npy" => Ok(Sink::Npy(numpy::Writer::new(AtomicFile::create(path, access)?)?)),
                "parquet" => Ok(Sink::Parquet(Some(AtomicFile::create(path, access)?), None)),
                "fcs" => Ok(Sink::Fcs(AtomicFile::create(path, access)?, gathered())),
                other => match anndata_format(other) {
                    Some(format) => {
                        // As a file does, a store stays as private as the one that it replaces.
                        let access = if path.is_dir() { access.and(Access::of(&[path])) } else { access };
                        Ok(Sink::AnnData(anndata::Output::create(path, format, access)?, gathered()))
                    }
                    None => delimited(b','),
                },
            }
        };
        let sink = sink().map_err(|error: Error| error.at(shown(path)))?;
        Ok(Self { path: shown(path).into(), sink, rows: 0, dims: 0, columns: None })
    }

    /// Appends the `map` of `chunk`.
    pub fn write(&mut self, map: &Map, chunk: &Dataset, extra: &[Column]) -> Result<()> {
        let with_names = names_column(chunk).map(|names| [extra, &[names]].concat());
        self.append(map, chunk, with_names.as_deref().unwrap_or(extra)).map_err(|error| error.at(&self.path))
    }

    fn append(&mut self, map: &Map, chunk: &Dataset, extra: &[Column]) -> Result<()> {
        let (rows, is_first) = (self.rows..self.rows + map.rows(), self.columns.is_none());
        let given = || chunk.labels.iter().chain(extra);
        check_lengths(given(), map.rows())?;
        if chunk.data.rows() != map.rows() || (!is_first && map.cols() != self.dims) {
            bail!("a map of {} × {} does not fit its {} samples", map.rows(), map.cols(), chunk.data.rows());
        }
        let emptied =
            |column: &Column| Column { name: column.name.clone(), values: column.values.missing(0) };
        let columns = self.columns.get_or_insert_with(|| given().map(emptied).collect());
        let mut unused: Vec<_> = given().collect();
        let mut values_of =
            |wanted: &Column| match unused.iter().position(|column| column.name == wanted.name) {
                Some(place) => Cow::Borrowed(&unused.remove(place).values),
                None => Cow::Owned(wanted.values.missing(map.rows())),
            };
        let values: Vec<Cow<Values>> = columns.iter().map(&mut values_of).collect();
        (self.rows, self.dims) = (rows.end, map.cols());

        match &mut self.sink {
            Sink::Delimited(table) => {
                if is_first {
                    table.header(&header(map.cols(), columns))?;
                }
                for (row, number) in rows.enumerate() {
                    match &chunk.sample_names {
                        Some(names) => table.text(&names[row])?,
                        None => table.plain(number)?,
                    }
                    map.row(row).iter().try_for_each(|coordinate| table.plain(coordinate))?;
                    values.iter().try_for_each(|values| table.value(values, row))?;
                    table.end_row()?;
                }
            }
            Sink::Npy(writer) => writer.write(map)?,
            Sink::Parquet(file, table) => {
                if let Some(file) = file.take() {
                    *table = Some(Box::new(parquet::Writer::new(
                        file,
                        &header(map.cols(), columns),
                        map.cols(),
                        &values,
                    )?));
                }
                let names = chunk.sample_names.clone().unwrap_or_else(|| numbered(rows));
                if let Some(table) = table {
                    table.write(names, map, &values)?;
                }
            }
            Sink::AnnData(_, gathered) | Sink::Fcs(_, gathered) => gathered.push(map, chunk, extra),
        }
        Ok(())
    }

    /// Puts the file in its place, and returns notes for the summary.
    pub fn finish(self) -> Result<Vec<String>> {
        self.finish_with(anndata::Whole::default())
    }

    fn finish_with(self, whole: anndata::Whole) -> Result<Vec<String>> {
        let finish = || match self.sink {
            _ if self.columns.is_none() => bail!("there are no samples to write"),
            Sink::Parquet(_, None) => bail!("the table was never begun"),
            Sink::Delimited(table) => table.finish().map(|()| Vec::new()),
            Sink::Npy(writer) => writer.finish(self.rows, self.dims).map(|()| Vec::new()),
            Sink::Parquet(_, Some(table)) => table.finish().map(|()| Vec::new()),
            Sink::AnnData(output, gathered) => output.write(&gathered, whole),
            Sink::Fcs(file, gathered) => fcs::write(file, &gathered, whole.dataset, None),
        };
        finish().map_err(|error| error.at(&self.path))
    }
}

/// The column that named the samples, as the inputs had it, so that the output can be joined to them by its heading.
fn names_column(dataset: &Dataset) -> Option<Column> {
    let is_new =
        |heading: &&String| *heading != SAMPLE && dataset.labels.iter().all(|label| label.name != **heading);
    let heading = dataset.names_heading.as_ref().filter(is_new)?;
    // The names of joined inputs may have gained a prefix.
    let stored: Option<Vec<_>> = dataset.parts.iter().map(|part| part.stored_names.as_deref()).collect();
    let stored = stored.filter(|parts| !parts.is_empty()).map(|parts| parts.concat());
    Some(Column::text(heading, stored.or_else(|| dataset.sample_names.clone())?))
}

/// `sample`, the axes, and the columns' names, changed where they would repeat or be taken for an axis.
fn header(dims: usize, columns: &[Column]) -> Vec<String> {
    const AXES: [&str; 3] = ["x", "y", "z"];
    let axis = |axis: usize| if dims <= AXES.len() { AXES[axis].into() } else { format!("dim{}", axis + 1) };
    let mut names: Vec<String> = std::iter::once(SAMPLE.into()).chain((0..dims).map(axis)).collect();
    for column in columns {
        let is_taken = |name: &str| {
            names.iter().any(|known| known == name) || AXES.contains(&name.to_lowercase().as_str())
        };
        names.push(unused_name(&column.name, is_taken));
    }
    names
}

fn check_lengths<'a>(mut columns: impl Iterator<Item = &'a Column>, rows: usize) -> Result<()> {
    match columns.find(|column| column.values.len() != rows) {
        Some(Column { name, values }) => {
            bail!("the column {name} has {} values for {rows} rows", values.len())
        }
        None => Ok(()),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension of a map's path. A pipe or a device, such as `/dev/stdout`, takes CSV.
fn map_extension(path: &Path) -> Result<String> {
    match extension(path) {
        known if EXTENSIONS.contains(&known.as_str()) => Ok(known),
        _ if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) => {
            Ok("csv".into())
        }
        _ => bail!("the extension picks a map's format, and must be one of {}", EXTENSIONS.join(", ")),
    }
}

fn shown(path: Option<&Path>) -> &Path {
    path.unwrap_or(Path::new("standard output"))
}
