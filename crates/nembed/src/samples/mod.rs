//! The input of a fit: values, and what is known about their rows and columns.

mod copies;
mod features;
mod kind;
mod labels;
mod target;
mod timeline;

pub use self::copies::Copies;
pub(crate) use self::copies::RowTable;
pub use self::features::Features;
pub use self::kind::{ValueKind, is_counts};
pub use self::labels::{Labels, UNLABELED, unassigned};
pub use self::target::Target;
pub use self::timeline::Timeline;
use crate::{Blocks, Data, Result};

/// Values, with their features' names, their batches and their labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Samples<'a> {
    pub(crate) data: Blocks<'a>,
    pub(crate) annotations: Annotations,
}

/// Everything about [`Samples`] but their values. A fit hands it on to its model.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Annotations {
    /// The features' names.
    pub features: Option<Features>,
    /// Each sample's batch. Equal rows of different batches are different points.
    pub batches: Option<Labels>,
    /// Each sample's condition, whose differences the batch correction leaves.
    pub preserved: Option<Labels>,
    /// Columns of labels, which new samples take from their neighbors.
    pub labels: Vec<Labels>,
    /// What guides a supervised map. Equal rows with different targets are different points.
    pub target: Option<Target>,
    /// When each sample was taken.
    pub timeline: Option<Timeline>,
}

impl<'a> Samples<'a> {
    /// Samples of which only the values are known. Pass [`Data::view`] to borrow them.
    pub fn new(data: Data<'a>) -> Self {
        Self::of_blocks(data.into())
    }

    /// As [`Samples::new`], for values that need not be in memory.
    pub fn of_blocks(data: Blocks<'a>) -> Self {
        Self { data, annotations: Annotations::default() }
    }

    /// Names the features, so that a model can match those of new samples.
    pub fn with_features(mut self, features: Features) -> Result<Self> {
        require_one_each(features.names().len(), "names", self.data.cols(), "features")?;
        self.annotations.features = Some(features);
        Ok(self)
    }

    /// Says which batch each sample is from.
    pub fn with_batches(mut self, batches: Labels) -> Result<Self> {
        batches.check(self.data.rows())?;
        self.annotations.batches = Some(batches);
        Ok(self)
    }

    /// Says which condition each sample has. Batches are then compared only within a condition.
    pub fn with_preserved(mut self, conditions: Labels) -> Result<Self> {
        conditions.check(self.data.rows())?;
        self.annotations.preserved = Some(conditions);
        Ok(self)
    }

    /// Adds a column of labels.
    pub fn with_labels(mut self, labels: Labels) -> Result<Self> {
        labels.check(self.data.rows())?;
        self.annotations.labels.push(labels);
        Ok(self)
    }

    /// Lets `target` guide the map, as [`crate::Common::supervision`] says.
    pub fn with_target(mut self, target: Target) -> Result<Self> {
        target.check(self.data.rows())?;
        self.annotations.target = Some(target);
        Ok(self)
    }

    /// Says when each sample was taken. Counts are then smoothed, as [`crate::space::Preparation::smoothing`] says.
    pub fn with_timeline(mut self, timeline: Timeline) -> Result<Self> {
        require_one_each(timeline.times().len(), "times", self.data.rows(), "samples")?;
        self.annotations.timeline = Some(timeline);
        Ok(self)
    }

    /// The values.
    pub fn data(&self) -> &Blocks<'a> {
        &self.data
    }

    /// The features' names, the batches and the labels.
    pub fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    /// The same samples, with their values borrowed.
    pub fn view(&self) -> Samples<'_> {
        Samples { data: self.data.view(), annotations: self.annotations.clone() }
    }
}

/// Fails unless there are as many `things` as `owners`.
pub(crate) fn require_one_each(found: usize, things: &str, wanted: usize, owners: &str) -> Result<()> {
    ensure!(found == wanted, "there are {found} {things} for {wanted} {owners}; give one for each")
}
