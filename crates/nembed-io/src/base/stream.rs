//! What each format's reader hands over: a description, and the matrix in blocks of rows.

use std::sync::Arc;

use nembed::Data;

use super::collector::Collector;
use super::column::{Column, append_columns, make_unique};
use super::dataset::{Content, Dataset, Format, Orientation};
use super::decode::Notes;
use super::error::Result;
use super::limits::{check_sides, require_memory, with_scratch};
use super::options::ReadOptions;
use super::origin::{Input, Origin};
use super::stamp::Stamp;
use super::turning::Transposer;
use super::values::text_bytes;

/// About how many values a block of a binary format holds.
pub(crate) const BLOCK_VALUES: usize = 1 << 20;

pub(crate) type Blocks = Box<dyn Iterator<Item = Result<Block>> + Send>;

/// Consecutive rows of the matrix.
pub(crate) struct Block {
    pub data: nembed::Blocks<'static>,
    pub names: Option<Vec<String>>,
    pub labels: Vec<Column>,
    pub notes: Vec<String>,
    /// The share of the input that has been read.
    pub done: f64,
}

impl Block {
    pub fn new(data: Data<'static>, done: f64) -> Self {
        Self::of(data.into(), done)
    }

    /// As [`Block::new`], for rows that need not be in memory.
    pub fn of(data: nembed::Blocks<'static>, done: f64) -> Self {
        Self { data, names: None, labels: Vec::new(), notes: Vec::new(), done }
    }
}

/// What is known of an input before its values are read.
#[derive(Clone)]
pub(crate) struct Description {
    pub format: Format,
    pub content: Content,
    pub orientation: Orientation,
    pub notes: Vec<String>,
    /// The input, if an output may copy from it, and how many of its samples earlier chunks have held.
    pub origin: Option<Arc<Input>>,
    pub first_sample: usize,
    /// The width of the blocks.
    pub cols: usize,
    pub col_names: Option<Vec<String>>,
    /// The heading of the one column that names the samples.
    pub names_heading: Option<String>,
    /// Whether the blocks' columns are the samples. Their rows' names then name the features.
    pub transposed: bool,
    /// The samples' labels, if transposed.
    pub col_labels: Vec<Column>,
    /// A second name for each feature, or none.
    pub aliases: Vec<String>,
    /// What the input says about each feature.
    pub feature_labels: Vec<Column>,
    /// The features to keep unless the user names others.
    pub default_features: Option<Vec<usize>>,
    /// The number of stored rows and the bytes of their values, if the file's header tells.
    pub size: Option<(usize, f64)>,
}

pub(crate) struct Stream {
    pub about: Description,
    pub blocks: Blocks,
}

impl Stream {
    pub fn new(
        format: Format,
        cols: usize,
        blocks: impl Iterator<Item = Result<Block>> + Send + 'static,
    ) -> Self {
        let about = Description {
            format,
            content: Content::Unknown,
            orientation: Orientation::Rows,
            notes: Vec::new(),
            origin: None,
            first_sample: 0,
            cols,
            col_names: None,
            names_heading: None,
            transposed: false,
            col_labels: Vec::new(),
            aliases: Vec::new(),
            feature_labels: Vec::new(),
            default_features: None,
            size: None,
        };
        Self { about, blocks: Box::new(blocks) }
    }

    /// A matrix that has been read already.
    pub fn whole(format: Format, block: Block) -> Self {
        Self::new(format, block.data.cols(), std::iter::once(Ok(block)))
    }

    /// Takes the samples from the stored columns, if `samples` says so.
    pub fn oriented(mut self, samples: Option<Orientation>) -> Self {
        if samples == Some(Orientation::Columns) {
            self.about.orientation = Orientation::Columns;
            self.about.transposed ^= true;
        }
        self
    }

    /// Passes on the `notes` of a decoder, now and as the blocks are read.
    pub fn noting(mut self, notes: Notes) -> Self {
        self.about.notes.extend(notes.take());
        self.blocks = Box::new(self.blocks.map(move |block| {
            let mut block = block?;
            block.notes.extend(notes.take());
            Ok(block)
        }));
        self
    }

    /// Ends in an error if the input is no longer as `stamp` found it.
    pub fn watching(mut self, stamp: Stamp) -> Self {
        let mut blocks = self.blocks;
        // A change is the cause of whatever else went wrong.
        self.blocks = Box::new(std::iter::from_fn(move || match blocks.next() {
            Some(Ok(block)) if block.data.held().is_some() => Some(Ok(block)),
            Some(Ok(block)) => Some(stamp.guarding(block.data).map(|data| Block { data, ..block })),
            end => stamp.check().err().map(Err).or(end),
        }));
        self
    }

    /// Reads every block, and gives up as soon as it is clear that what must be held will not fit in memory.
    pub fn collect(&mut self, options: &ReadOptions) -> Result<Dataset> {
        /// The estimate is renewed each time this much more has been read.
        const STEP: usize = 128 << 20;
        let about = &self.about;
        check_sides(0, about.cols)?;
        if let Some((rows, need)) = about.size
            && !options.is_too_large(if about.transposed { about.cols } else { rows }, need)
        {
            require_memory(with_scratch(need))?;
        }
        let mut collector = Collector::new(about.cols, options.most_held);
        let mut transposer = about.transposed.then(|| Transposer::new(about.cols, options.most_held));
        let (mut names, mut labels, mut notes) = (None::<Vec<String>>, Vec::new(), Vec::new());
        let (mut rows, mut bytes, mut next_estimate) = (0, 0, STEP);
        let mut next = self.blocks.next();
        while let Some(block) = next.transpose()? {
            let first = rows;
            rows += block.data.rows();
            check_sides(rows, about.cols)?;
            let samples = if about.transposed { about.cols } else { (rows as f64 / block.done) as usize };
            if !options.is_too_large(samples, f64::INFINITY) {
                bytes += block.data.held().map_or(0, Data::bytes);
            }
            bytes += block.names.as_deref().map_or(0, text_bytes);
            bytes += block.labels.iter().map(|column| column.values.bytes()).sum::<usize>();
            if bytes >= next_estimate {
                require_memory(bytes as f64 / block.done - bytes as f64)?;
                next_estimate = bytes + STEP;
            }
            append_columns(&mut labels, first, block.labels, block.data.rows());
            notes.extend(block.notes);
            match (&mut names, block.names) {
                (Some(names), more) => names.extend(more.into_iter().flatten()),
                (none, first) => *none = first,
            }
            options.progress.tell(block.done);
            let store = || match &mut transposer {
                Some(transposer) => Ok(block.data.for_each(&mut |_, rows| Ok(transposer.push(rows)?))?),
                None => collector.push(block.data),
            };
            // New pages take about as long to make as a binary block takes to read.
            let stored;
            (next, stored) = rayon::join(|| self.blocks.next(), store);
            stored?;
        }
        let data = transposer.map_or_else(|| collector.finish(), Transposer::finish)?;
        Ok(about.dataset(Block { data, names, labels, notes, done: 1.0 }))
    }
}

impl Description {
    /// The dataset of a block whose `data` already has the samples as rows.
    pub fn dataset(&self, block: Block) -> Dataset {
        let (sample_names, mut feature_names, labels, of_features) = match self.transposed {
            false => (block.names, self.col_names.clone(), block.labels, Vec::new()),
            true => (self.col_names.clone(), block.names, self.col_labels.clone(), block.labels),
        };
        feature_names.iter_mut().for_each(|names| make_unique(names));
        let samples = self.first_sample..self.first_sample + block.data.rows();
        Dataset {
            sample_names,
            names_heading: self.names_heading.clone(),
            feature_names,
            feature_aliases: (!self.aliases.is_empty() && self.aliases.len() == block.data.cols())
                .then(|| self.aliases.clone()),
            feature_labels: [self.feature_labels.clone(), of_features].concat(),
            labels,
            content: self.content,
            format: self.format,
            orientation: self.orientation,
            notes: [self.notes.clone(), block.notes].concat(),
            origin: Origin(self.origin.iter().map(|input| (input.clone(), samples.clone())).collect()),
            ..Dataset::of_blocks(block.data)
        }
    }
}
