//! An input, wherever it came from.

use std::sync::Arc;

use nembed::samples::{Features, Labels, Target, Timeline};
use nembed::{Blocks, Data, Result, Samples};
use nembed_io::{Column, Content, Dataset};

use crate::labels::Columns;

/// The column about the features by which scanpy marks the genes that are worth comparing.
pub const HIGHLY_VARIABLE: &str = "highly_variable";

/// Values and what is known about them, borrowed from a file's [`Dataset`] or from Python.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The values, with the samples as rows.
    pub data: Blocks<'a>,
    /// A name for each sample.
    pub sample_names: Option<&'a [String]>,
    /// A name for each feature.
    pub feature_names: Option<&'a [String]>,
    /// Another name for each feature, such as a gene's id.
    pub feature_aliases: Option<&'a [String]>,
    /// Which features are marked as highly variable.
    pub variable: Option<Arc<[bool]>>,
    /// Whether the values are the weights of a graph between the samples, which alone decides the map.
    pub is_graph: bool,
    /// What the source says the values are.
    pub content: Content,
    /// The batches whose differences are to be taken out.
    pub batches: Option<Labels>,
    /// The conditions whose differences the batch correction is to leave.
    pub preserved: Option<Labels>,
    /// Labels besides those of `dataset`, of which the user should hear if the batch correction mixes them.
    pub watched: Option<Columns<'a>>,
    /// The labels that are to guide the map.
    pub target: Option<Target>,
    /// When each sample was taken.
    pub timeline: Option<Timeline>,
    /// The file or the frame that the values were read from, with its labels.
    pub dataset: Option<&'a Dataset>,
}

impl<'a> Input<'a> {
    /// Values about which nothing more is known.
    pub fn new(data: Data<'a>) -> Self {
        Self::of_blocks(data.into())
    }

    /// As [`Input::new`], for values that need not be in memory.
    pub fn of_blocks(data: Blocks<'a>) -> Self {
        Self {
            data,
            sample_names: None,
            feature_names: None,
            feature_aliases: None,
            variable: None,
            is_graph: false,
            content: Content::Unknown,
            batches: None,
            preserved: None,
            watched: None,
            target: None,
            timeline: None,
            dataset: None,
        }
    }

    /// What was read from files.
    pub fn of(dataset: &'a Dataset) -> Self {
        Self {
            data: dataset.data.view(),
            sample_names: dataset.sample_names.as_deref(),
            feature_names: dataset.feature_names.as_deref(),
            feature_aliases: dataset.feature_aliases.as_deref(),
            variable: variable(&dataset.feature_labels),
            is_graph: false,
            content: dataset.content,
            batches: None,
            preserved: None,
            watched: None,
            target: None,
            timeline: None,
            dataset: Some(dataset),
        }
    }

    /// The same input, with its samples in these `batches`.
    pub fn in_batches(self, batches: &Option<Labels>) -> Self {
        Self { batches: batches.clone(), ..self }
    }

    /// The values, with what a fit needs to know about each sample.
    pub fn samples(&self) -> Result<Samples<'_>> {
        let samples = self
            .batches
            .iter()
            .cloned()
            .try_fold(Samples::of_blocks(self.data.view()), Samples::with_batches)?;
        let samples = self.preserved.iter().cloned().try_fold(samples, Samples::with_preserved)?;
        let samples = self.timeline.iter().cloned().try_fold(samples, Samples::with_timeline)?;
        self.target.iter().cloned().try_fold(samples, Samples::with_target)
    }

    /// The features' names and aliases, by which a model matches those of new samples.
    pub fn features(&self) -> Result<Option<Features>> {
        let features =
            |names: &[String]| Features::new(names.to_vec(), self.feature_aliases.map(<[_]>::to_vec));
        self.feature_names.map(features).transpose()
    }
}

/// The mask of highly variable genes among the `columns` about the features. R writes its truths as text.
pub fn variable(columns: &[Column]) -> Option<Arc<[bool]>> {
    let marks = columns.iter().find(|column| column.name == HIGHLY_VARIABLE)?.values.to_text();
    Some(marks.iter().map(|mark| mark == "1" || mark.eq_ignore_ascii_case("true")).collect())
}
