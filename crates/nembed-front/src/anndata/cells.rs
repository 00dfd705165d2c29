//! An AnnData as a front end shows it to a job.

use nembed::samples::Features;
use nembed::{Data, Result};
use nembed_io::anndata::Outline;

use crate::counts;

/// The name by which a `layer` is the AnnData's `raw`, unless a layer has it.
pub(super) const RAW: &str = "raw";

/// Where a matrix is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place<'a> {
    /// A layer or `raw`, or without a name `X`.
    Layer(Option<&'a str>),
    /// An entry of `obsm`.
    Obsm(&'a str),
    /// An entry of `obsp`.
    Obsp(&'a str),
    /// An entry of `varm`, whose rows are the features.
    Varm(&'a str),
}

/// An AnnData, of which a job reads a few rows before it says what it needs whole.
pub trait Cells {
    /// Its keys and settings.
    fn outline(&self) -> &Outline;

    /// How many cells it has.
    fn count(&self) -> usize;

    /// The rising `rows` of a matrix that the outline lists.
    fn rows(&self, place: Place, rows: &[u32]) -> Result<Data<'static>>;

    /// The names of the features of a layer or `raw`, or of `X`.
    fn features(&self, layer: Option<&str>) -> Result<Features>;

    /// The index of the `var` of a layer or `raw`, or of `X`.
    fn var_names(&self, layer: Option<&str>) -> Result<Vec<String>>;

    /// A column of `var`, if it is there and holds numbers.
    fn var(&self, column: &str) -> Result<Option<Vec<f64>>>;
}

impl dyn Cells + '_ {
    /// Whether `layer`, or without a name `X`, is there.
    pub(super) fn has_layer(&self, layer: Option<&str>) -> bool {
        let Outline { has_x, has_raw, layers, .. } = self.outline();
        layer.map_or(*has_x, |layer| layers.iter().any(|known| known == layer) || (layer == RAW && *has_raw))
    }

    /// Up to `most` rows, spread evenly.
    pub(super) fn spread(&self, most: usize) -> Vec<u32> {
        (0..self.count() as u32).step_by(self.count().div_ceil(most).max(1)).collect()
    }

    /// Enough rows to tell what a matrix holds, and few enough to load at once.
    pub(super) fn sample(&self) -> Vec<u32> {
        const VALUES: usize = 1 << 21;
        self.spread((VALUES / self.outline().features.max(1)).clamp(100, 2000))
    }

    /// Whether `layer` is there and holds raw counts.
    pub(super) fn holds_counts(&self, layer: Option<&str>) -> Result<bool> {
        Ok(self.has_layer(layer) && counts::are_raw(&self.rows(Place::Layer(layer), &self.sample())?))
    }
}

/// The layer with the raw counts, if `X` lacks them. That choice is added to the `notices`.
pub fn counts_layer(cells: &dyn Cells, notices: &mut Vec<String>) -> Result<Option<String>> {
    let Outline { layers, has_raw, .. } = cells.outline();
    let named = layers.iter().map(|name| (Some(name.as_str()), format!("layers/{name}")));
    let raw = has_raw.then(|| (Some(RAW), RAW.into()));
    let (choices, paths): (Vec<_>, Vec<_>) = [(None, "X".into())].into_iter().chain(named).chain(raw).unzip();
    let layer = choices[counts::choose(&paths, &|place| cells.holds_counts(choices[place]))?];
    notices.extend(layer.map(|name| {
        let place =
            if layers.iter().any(|known| known == name) { format!("layers['{name}']") } else { RAW.into() };
        format!("X is not raw counts, so the counts in adata.{place} were used")
    }));
    Ok(layer.map(Into::into))
}
