//! From paths to datasets.

mod foreign;
mod frame;
mod join;
mod larger;
mod open;
mod refine;
mod table;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use frame::{TableColumn, read_columns};
use join::{Joiner, Namer, join, make_names_unique};
pub use larger::larger_chunks;
use open::{guarded, open, open_source};
use refine::{finish, refine, whole};
pub use table::{Table, read_table};

use crate::base::error::bail;
use crate::base::options::Purpose;
use crate::base::source::Source;
use crate::base::stream::Stream;
use crate::base::text::Text;
use crate::base::{Access, Dataset, ReadOptions, Result, indicators, records};

/// Reads one input, or several with the same features, one below the other. `-` is standard input.
///
/// The values of a large input are not held in memory. HDF5, zarr and npy files that are stored by sample are read again
/// whenever they are needed, and any other input goes to a temporary file.
///
/// Several inputs get a label column `file`, and sample names that are unique.
pub fn read(inputs: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Dataset> {
    read_for(Purpose::Data, &paths(inputs)?, options)
}

/// Reads an input that is not a file.
pub fn read_from(reader: impl Read + Send + 'static, options: &ReadOptions) -> Result<Dataset> {
    let (mut options, name) = (options.clone(), Path::new("the input"));
    guarded(name, || {
        let mut stream = open_source(Source::from_reader(reader)?, name, &mut options, Purpose::Data)?;
        finish(whole(&mut stream, &options)?, &options)
    })
}

/// Reads a map that any tool made. The features are its coordinates, and its other columns are labels.
pub fn read_map(path: &Path, options: &ReadOptions) -> Result<Dataset> {
    read_for(Purpose::Map, &[path.into()], options)
}

/// Reads the inputs as [`read`] does, a few megabytes of consecutive samples at a time.
///
/// Memory does not grow with the number of samples where they are stored as rows: in tables, npy, Parquet,
/// JSON Lines, FCS, 10x h5 and AnnData (dense or CSR). Any other input is one chunk, as are inputs whose features include a
/// column of text. An input's notes come with its first chunk. After an error there are no more chunks.
pub fn read_chunks<P: AsRef<Path>>(
    inputs: &[P],
    options: &ReadOptions,
) -> Result<impl Iterator<Item = Result<Dataset>> + Send + use<P>> {
    type Chunks = Box<dyn Iterator<Item = Result<Dataset>> + Send>;
    let inputs = paths(inputs)?;
    let mut columns = ReadOptions { most_held: Some(usize::MAX), ..with_listed_features(options)? };
    let access = Access::of(&inputs);
    let (mut joiner, mut failed, holding) = (Joiner::new(&inputs, &mut columns), false, columns.clone());
    let chunks = inputs.into_iter().enumerate().flat_map(move |(input, path)| {
        let mut options = columns.clone();
        let chunks: Chunks = match guarded(&path, || open(&path, &mut options, Purpose::Data)) {
            Err(error) => Box::new(std::iter::once(Err(error))),
            Ok(mut stream) if stream.about.transposed => {
                Box::new(std::iter::once(guarded(&path, || whole(&mut stream, &options))))
            }
            Ok(Stream { mut about, mut blocks }) => Box::new(std::iter::from_fn(move || {
                let next = || {
                    let Some(block) = blocks.next().transpose()? else { return Ok(None) };
                    let chunk = refine(about.dataset(block), &about, &options)?;
                    about.notes.clear();
                    about.first_sample += chunk.data.rows();
                    Ok(Some(chunk))
                };
                guarded(&path, next).transpose()
            })),
        };
        chunks.map(move |chunk| (input, chunk))
    });
    let chunks = chunks.map(move |(input, chunk)| joiner.align(input, chunk?));
    let chunks = chunks.take_while(move |chunk| !std::mem::replace(&mut failed, chunk.is_err()));
    let mut chunks = chunks.filter(|chunk| !chunk.as_ref().is_ok_and(|chunk| chunk.data.rows() == 0));
    let mut namer = Namer::default();
    Ok(std::iter::from_fn(move || {
        let first = chunks.next()?;
        let complete = |mut chunk: Dataset| {
            // A column's classes are known only once all of it has been read.
            if chunk.wanted.iter().any(|wanted| wanted.class.is_none()) {
                chunk = join(chunk, &mut chunks, holding.most_held)?;
                make_names_unique(&mut chunk);
            }
            namer.rename(&mut chunk);
            indicators::append(&mut chunk, &holding)?;
            Ok(Dataset { access, ..chunk })
        };
        Some(first.and_then(complete))
    }))
}

fn paths(inputs: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    if inputs.is_empty() {
        bail!("there is no input; name a file, or - for standard input");
    }
    Ok(inputs.iter().map(|path| path.as_ref().into()).collect())
}

/// The options, with the names in a file of `--features` in place of the file.
fn with_listed_features(options: &ReadOptions) -> Result<ReadOptions> {
    let is_file = |name: &String| Path::new(name).metadata().is_ok_and(|metadata| !metadata.is_dir());
    let features = match &options.features[..] {
        [file] if is_file(file) => {
            let names = || {
                let text = Text::new(Source::open(file.as_ref())?).read_all()?;
                let rows = records::rows(&text, records::WHOLE_LINE, usize::MAX);
                if rows.is_empty() {
                    bail!("the list of features is empty");
                }
                rows.iter().map(|row| records::cell_text(row.cells[0])).collect()
            };
            guarded(file.as_ref(), names)?
        }
        names => names.to_vec(),
    };
    Ok(ReadOptions { features, ..options.clone() })
}

fn read_for(purpose: Purpose, inputs: &[PathBuf], options: &ReadOptions) -> Result<Dataset> {
    let mut options = with_listed_features(options)?;
    let mut joiner = Joiner::new(inputs, &mut options);
    let mut parts = inputs.iter().enumerate().map(|(input, path)| {
        let progress = options.progress.of_part(input, inputs.len());
        let mut options = ReadOptions { progress, ..options.clone() };
        joiner.align(input, guarded(path, || whole(&mut open(path, &mut options, purpose)?, &options))?)
    });
    let mut dataset = join(parts.next().expect("there is an input")?, &mut parts, options.most_held)?;
    make_names_unique(&mut dataset);
    Ok(Dataset { access: Access::of(inputs), inputs: inputs.into(), ..finish(dataset, &options)? })
}
