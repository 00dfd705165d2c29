//! Dense and compressed matrices, read in blocks.

use std::ops::Range;
use std::sync::Arc;

use nembed::{Blocks, Csr, Data, Source};

use super::store::{Array, Store};
use crate::base::error::{bail, listed, without_panics};
use crate::base::layout::compact;
use crate::base::limits::{check_dense, check_sides};
use crate::base::stream::{BLOCK_VALUES, Block, Stream};
use crate::base::{Format, ReadOptions, Result};

/// A matrix whose rows are the ones that lie together in the file.
pub(crate) struct Stored {
    pub rows: usize,
    pub cols: usize,
    /// Whether those are the columns of the matrix that it stands for.
    pub turned: bool,
    layout: Layout,
}

enum Layout {
    Dense(Box<dyn Array>),
    Compressed(Compressed),
    Loaded(Vec<f64>),
}

struct Compressed {
    offsets: Box<dyn Array>,
    indices: Box<dyn Array>,
    values: Box<dyn Array>,
}

impl Stored {
    /// A dense array, or a sparse group in any version of AnnData.
    pub fn open(file: &dyn Store, path: &str) -> Result<Self> {
        if file.is_array(path) {
            let array = file.array(path)?;
            let (true, &[rows, cols]) = (array.holds_numbers(), array.shape()) else {
                bail!("{path} is not a matrix of numbers")
            };
            check_dense(rows, cols)?;
            return Ok(Self { rows, cols, turned: false, layout: Layout::Dense(array) });
        }
        let layout = file
            .string(path, "encoding-type")
            .or_else(|| file.string(path, "h5sparse_format"))
            .unwrap_or_default();
        let shape = file.integers(path, "shape").or_else(|| file.integers(path, "h5sparse_shape"));
        match (layout.trim_end_matches("_matrix"), shape.as_deref()) {
            ("csr", Some(&[rows, cols])) => Self::compressed(file, path, rows as usize, cols as usize),
            ("csc", Some(&[rows, cols])) => {
                Ok(Self { turned: true, ..Self::compressed(file, path, cols as usize, rows as usize)? })
            }
            _ => bail!("{path} is neither a dense matrix nor a CSR or CSC one"),
        }
    }

    /// The group at `path`, which holds SciPy's three arrays.
    pub fn compressed(file: &dyn Store, path: &str, rows: usize, cols: usize) -> Result<Self> {
        let [offsets, indices, values] =
            ["indptr", "indices", "data"].map(|name| file.array(&format!("{path}/{name}")));
        let arrays = Compressed { offsets: offsets?, indices: indices?, values: values? };
        if arrays.offsets.shape() != [rows.saturating_add(1)]
            || arrays.values.shape().len() != 1
            || arrays.indices.shape() != arrays.values.shape()
        {
            bail!("the sparse matrix {path} is malformed: its arrays do not fit its shape");
        }
        Ok(Self { rows, cols, turned: false, layout: Layout::Compressed(arrays) })
    }

    pub fn loaded(rows: usize, cols: usize, values: Vec<f64>) -> Self {
        Self { rows, cols, turned: false, layout: Layout::Loaded(values) }
    }

    /// The rows and columns of the matrix that it stands for.
    pub fn shape(&self) -> (usize, usize) {
        if self.turned { (self.cols, self.rows) } else { (self.rows, self.cols) }
    }

    /// The first block of stored rows.
    pub fn first_rows(self) -> Result<Data<'static>> {
        self.check()?;
        self.rows_from(0..self.rows, BLOCK_VALUES)
    }

    /// A large matrix that is stored by sample is one block, which stays in the file.
    pub fn into_stream(self, format: Format, options: &ReadOptions) -> Result<Stream> {
        self.check()?;
        let (rows, cols, turned) = (self.rows, self.cols, self.turned);
        let need = match &self.layout {
            Layout::Compressed(arrays) => 8.0 * arrays.values.rows() as f64,
            _ => 4.0 * rows as f64 * cols as f64,
        };
        if !turned && options.is_too_large(rows, need) {
            return Ok(Stream::whole(format, Block::of(Blocks::of(Arc::new(self))?, 1.0)));
        }
        // Dense rows that are mostly zeros take less.
        let (size, mut next) = (matches!(self.layout, Layout::Compressed(_)).then_some((rows, need)), 0);
        let blocks = std::iter::from_fn(move || {
            let block = (next < rows).then(|| self.rows_from(next..rows, BLOCK_VALUES))?;
            next += block.as_ref().map_or(rows, Data::rows);
            Some(block.map(|block| Block::new(block, next as f64 / rows as f64)))
        });
        let mut stream = Stream::new(format, cols, blocks);
        (stream.about.transposed, stream.about.size) = (turned, size);
        Ok(stream)
    }

    fn check(&self) -> Result<()> {
        check_sides(0, self.cols)?;
        if self.rows == 0 || self.cols == 0 {
            bail!("the matrix is empty");
        }
        Ok(())
    }

    /// The first of `rows`, with about so many `values`.
    fn rows_from(&self, rows: Range<usize>, values: usize) -> Result<Data<'static>> {
        /// The most values that are read at once to avoid unpacking a chunk twice.
        const LARGEST_BLOCK: usize = 32 * BLOCK_VALUES;
        let cols = self.cols;
        match &self.layout {
            Layout::Loaded(all) => {
                compact(rows.len(), cols, all[rows.start * cols..rows.end * cols].to_vec())
            }
            Layout::Dense(array) => {
                let end = (rows.start + values.div_ceil(cols)).next_multiple_of(array.chunk_rows());
                let span = rows.start..rows.end.min(end).min(rows.start + (LARGEST_BLOCK / cols).max(1));
                compact(span.len(), cols, array.numbers(span)?)
            }
            Layout::Compressed(arrays) => arrays.block(rows, cols, values),
        }
    }
}

impl Source for Stored {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    fn block(&self, rows: Range<usize>) -> nembed::Result<Data<'static>> {
        Ok(without_panics(|| self.rows_from(rows, nembed::BLOCK_VALUES))?)
    }
}

impl Compressed {
    /// The first of `rows`, with up to so many `values`.
    fn block(&self, rows: Range<usize>, cols: usize, values: usize) -> Result<Data<'static>> {
        const MOST_ROWS: usize = 1 << 15;
        let mut offsets = self.offsets.numbers(rows.start..rows.end.min(rows.start + MOST_ROWS) + 1)?;
        let start = offsets[0];
        offsets.truncate(offsets.partition_point(|&end| end - start <= values as f64).max(2));
        let entries = start as usize..offsets[offsets.len() - 1] as usize;
        if !offsets.is_sorted() || start < 0.0 {
            bail!("the sparse matrix is malformed: {} does not rise", self.offsets.path());
        }
        let offsets: Vec<_> = offsets.iter().map(|end| (end - start) as u64).collect();
        let (indices, values) = (self.indices.indices(entries.clone())?, self.values.singles(entries)?);
        Ok(Csr::keeping_zeros(cols, offsets, indices, values)?.into())
    }
}

/// The choice that `--layer` names, with or without its group.
pub(crate) fn find_layer<'a>(choices: &'a [String], layer: &str) -> Result<&'a str> {
    let mut spellings =
        ["", "layers/", "obsm/", "obsm/X_"].into_iter().map(|group| format!("{group}{layer}"));
    match spellings.find_map(|spelling| choices.iter().find(|choice| **choice == spelling)) {
        Some(choice) => Ok(choice),
        None => bail!("it has no matrix {layer:?} for --layer; it has {}", listed(choices)),
    }
}

/// The one of `choices` that [`ReadOptions::choose_matrix`] picks, or the first, which is the main one.
pub(crate) fn default_layer<'a>(
    choices: &'a [String],
    options: &ReadOptions,
    notes: &mut Vec<String>,
    open: &dyn Fn(&str) -> Result<Stored>,
) -> Result<&'a str> {
    let choice = |place: usize| match choices.get(place) {
        Some(choice) => Ok(choice.as_str()),
        None => bail!("there is no matrix {place} among {}", listed(choices)),
    };
    let Some(choose) = options.choose_matrix else { return choice(0) };
    let (main, chosen) = (choice(0)?, choice(choose(choices, &|place| open(choice(place)?)?.first_rows())?)?);
    if chosen != main {
        notes.push(format!("read the counts in {chosen} in place of {main} (--layer {main} reads {main})"));
    }
    Ok(chosen)
}
