//! What to read from an input.

use std::fmt;
use std::sync::Arc;

use nembed::Data;

use super::dataset::{Format, Orientation};
use super::error::{Result, bail};
use super::spill::Budget;

/// Gives the place of one of `names`, which are `X`, each `layers/NAME` and `raw`.
///
/// `first_rows` reads about a million values of the matrix at a place.
pub type ChooseMatrix =
    fn(names: &[String], first_rows: &dyn Fn(usize) -> Result<Data<'static>>) -> Result<usize>;

/// The user's choices. The default reads each format as its users would expect.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// `--samples`: whether the stored rows or columns are the samples. By default the file decides.
    pub samples: Option<Orientation>,
    /// `--layer`: one matrix of several. A layer, `raw` or an `obsm` key (AnnData), a modality (MuData), a layer
    /// (loom), a genome, a feature type or a folder (10x), an array (npz), a sheet (xlsx), a column of vectors
    /// (tables), a data set's number, `compensated` or `uncompensated` (FCS).
    pub layer: Option<String>,
    /// `--features`: the features to keep, by name or by position from 1, or one file with a name per line.
    pub features: Vec<String>,
    /// `--drop`: columns to leave out.
    pub drop: Vec<String>,
    /// `--labels`: columns that are labels, and then not features. [`crate::read_table`] reads a file of them.
    pub labels: Vec<String>,
    /// `--header`: whether a table's first row of numbers holds the column names. By default the table decides.
    pub header: Option<bool>,
    /// `--cofactor`: replaces the instrument's usual cofactor in [`crate::Content::Cytometry`].
    pub cofactor: Option<f64>,
    /// Picks the matrix of an AnnData or a loom file where `layer` names none. By default it is `X`.
    pub choose_matrix: Option<ChooseMatrix>,
    /// The features of a model. In a table, columns of these names are features whatever their first rows hold.
    pub expected: Vec<String>,
    /// For `info`: every feature type and channel, with no scaling or compensation.
    pub as_stored: bool,
    /// For the precomputed metric: stored zeros stay, and a table may hold infinities.
    pub distances: bool,
    /// The most bytes of values that are held in memory, if not 256 MB. More are read where they lie whenever they are
    /// needed, or else go to a temporary file.
    pub most_held: Option<usize>,
    /// Who hears how far the reading has come.
    pub progress: Progress,
}

/// A function that is told the share of the inputs that has been read, or by default none.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(f64) + Send + Sync>>);

impl Progress {
    /// Calls `tell`, often and from any thread.
    pub fn new(tell: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(tell)))
    }

    pub(crate) fn tell(&self, done: f64) {
        self.0.iter().for_each(|tell| tell(done));
    }

    /// That of the input at `place` among so many `inputs`.
    pub(crate) fn of_part(&self, place: usize, inputs: usize) -> Self {
        let whole = self.clone();
        Self::new(move |done| whole.tell((place as f64 + done) / inputs as f64))
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Progress").finish_non_exhaustive()
    }
}

impl ReadOptions {
    /// Whether a matrix of so many `samples` and `bytes` is too large to hold.
    pub(crate) fn is_too_large(&self, samples: usize, bytes: f64) -> bool {
        Budget::new(self.most_held).is_spent_by(bytes as usize, samples)
    }

    /// Refuses `--layer` for a format that holds one matrix.
    pub(crate) fn refuse_layer(&self, format: Format) -> Result<()> {
        match &self.layer {
            Some(layer) => bail!("this {format} holds one matrix and no layer {layer:?}; leave out --layer"),
            None => Ok(()),
        }
    }
}

/// Whether an input is read as data or as a map, whose features are its coordinates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Data,
    Map,
}
