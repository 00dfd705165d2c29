//! How much of the training data each feature holds, which tells how much new samples lose if they lack some.

use crate::Data;
use crate::data::Occupied;

/// So many rows fix the share of any set of features to about a percent.
const ROWS: usize = 4096;

/// The features that have a share of the input's sum, before any preprocessing or selection, and those shares.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Shares {
    pub features: Vec<u32>,
    pub values: Vec<f32>,
}

impl Shares {
    pub fn of(data: &Data) -> Self {
        let rows = || (0..data.rows()).step_by(data.rows().div_ceil(ROWS));
        // Counts may be hashed into far more columns than there are values.
        let occupied =
            (data.cols() > data.stored()).then(|| Occupied::of_data(data, data.stored())).flatten();
        let mut totals = vec![0.0; occupied.as_ref().map_or(data.cols(), Occupied::slots)];
        let slot = |col: usize| occupied.as_ref().map_or(col, |occupied| occupied.slot(col as u32) as usize);
        rows().for_each(|row| data.for_each_nonzero(row, |col, value| totals[slot(col)] += value.abs()));
        let feature =
            |slot: usize| occupied.as_ref().map_or(slot as u32, |occupied| occupied.columns()[slot]);
        Self::from_totals(&totals, feature)
    }

    /// From the `totals` of some features, which `feature` names in rising order.
    pub fn from_totals(totals: &[f64], feature: impl Fn(usize) -> u32) -> Self {
        let sum: f64 = totals.iter().sum();
        let shares =
            totals.iter().map(|total| (total / sum) as f32).enumerate().filter(|share| share.1 > 0.0);
        let (features, values) = shares.map(|(place, share)| (feature(place), share)).unzip();
        Self { features, values }
    }

    /// The share of `features` together, or `None` if nothing is known.
    pub fn held_by(&self, features: &[u32]) -> Option<f64> {
        let places = features.iter().filter_map(|feature| self.features.binary_search(feature).ok());
        (!self.features.is_empty()).then(|| places.map(|place| f64::from(self.values[place])).sum())
    }
}
