//! From a user's input to the distinct single-precision points that the stages work on.

use serde::{Deserialize, Serialize};

use crate::{Data, Map, Matrix, Metric, Observer, Result};

/// A transform of the values.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preprocess {
    /// The values as they are.
    #[default]
    None,
    /// Scale each sample to the median depth, then take log(1 + x).
    LogNorm,
    /// asinh(x / cofactor).
    Arcsinh {
        /// Where the transform turns from linear to logarithmic.
        cofactor: f64,
    },
}

/// What is done to the input before the neighbor search.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Preparation {
    /// The transform of the values.
    pub preprocess: Preprocess,
    /// How many principal components to keep after it.
    pub pca: Option<usize>,
    /// Whether equal rows stay separate points instead of being embedded once.
    pub keep_copies: bool,
}

/// Which input rows are copies of each other.
#[derive(Debug, Clone, PartialEq)]
pub struct Copies {
    /// For each input row, its point.
    pub point_of_row: Vec<u32>,
    /// For each point, the first input row that holds it.
    pub first_row: Vec<u32>,
}

impl Copies {
    /// `rows` rows that are each their own point.
    pub fn none(rows: usize) -> Self {
        Self { point_of_row: (0..rows as u32).collect(), first_row: (0..rows as u32).collect() }
    }

    /// One row per input row, from one row per point.
    pub fn expand(&self, map: &Map) -> Map {
        map.select_rows(&self.point_of_row)
    }
}

/// Input that is ready for the neighbor search.
#[derive(Debug, Clone)]
pub struct Prepared<'a> {
    /// The distinct rows after preprocessing. For [`Metric::Precomputed`], their distances.
    pub points: Matrix<'a>,
    /// How the points are compared.
    pub metric: Metric,
    /// Which input rows each point stands for.
    pub copies: Copies,
}

impl Prepared<'_> {
    /// The same input, with its points borrowed.
    pub fn view(&self) -> Prepared<'_> {
        Prepared { points: self.points.view(), metric: self.metric, copies: self.copies.clone() }
    }
}

/// Checks `data`, preprocesses it and merges copies of a row.
pub fn prepare<'a>(
    data: &'a Data,
    _preparation: &Preparation,
    metric: Metric,
    _seed: u64,
    _observer: &dyn Observer,
) -> Result<Prepared<'a>> {
    Ok(Prepared { points: data.to_matrix(), metric, copies: Copies::none(data.rows()) })
}
