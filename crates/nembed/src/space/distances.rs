//! Input that is the distances between the samples: a square matrix, or a sparse graph.

use super::check::{self, Rules};
use super::frame::{self, LIMIT};
use super::reading;
use crate::samples::Copies;
use crate::{Csr, Data, Dense, Error, Matrix, Observer, Result};

const RULES: Rules = Rules { negative: Some("a distance cannot be negative"), infinite: true };
const SIMILARITY_RULES: Rules = Rules {
    negative: Some("that is the distance for a similarity above that of a training sample to itself"),
    ..RULES
};

/// Brings distances into the range of single precision.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Distances {
    /// How many training samples there are, copies included.
    pub samples: usize,
    /// A power of two, which rounds nothing.
    pub scale: f64,
    /// If the input is similarities, that of a sample to itself. A distance is this minus a similarity.
    pub ceiling: Option<f64>,
}

impl Distances {
    pub fn plain(samples: usize, scale: f64) -> Self {
        Self { samples, scale, ceiling: None }
    }

    pub(super) fn fit<'a>(data: Data<'a>, observer: &dyn Observer) -> Result<(Self, Matrix<'a>)> {
        let (rows, cols) = (data.rows(), data.cols());
        if rows != cols {
            return Err(not_square(rows, cols));
        }
        let data = reading::completed(data, observer)?;
        let ceiling = reading::ceiling(&data, observer)?;
        let data = reading::distances(data, ceiling)?;
        let largest = check::survey(&data, RULES, observer)?.largest;
        let distances = Self { samples: rows, scale: frame::scale_for_distances(&data), ceiling };
        let matrix = distances.convert(data, largest)?;
        Ok((distances, matrix))
    }

    /// From the distances of new samples to the training rows, their distances to the points.
    pub(super) fn apply<'a>(
        &self,
        data: &'a Data,
        copies: &Copies,
        observer: &dyn Observer,
    ) -> Result<Matrix<'a>> {
        let (found, samples, points) = (data.cols(), self.samples, copies.first_row.len());
        if found != samples {
            bail!("new samples need a distance to each of the {samples} training samples, not to {found}");
        }
        let data = reading::distances(data.view(), self.ceiling)?;
        let rules = if self.ceiling.is_some() { SIMILARITY_RULES } else { RULES };
        let largest = check::survey(&data, rules, observer)?.largest;
        Ok(match self.convert(data, largest)? {
            rows if points == samples => rows,
            Matrix::Dense(dense) => Dense::from_fn(dense.rows(), points, |row, point| {
                dense.row(row)[copies.first_row[point] as usize]
            })
            .into(),
            Matrix::Sparse(graph) => to_points((0..graph.rows()).map(|row| graph.row(row)), copies)?.into(),
        })
    }

    pub(super) fn could_make(&self, points: &Matrix, copies: &Copies) -> bool {
        (f64::MIN_POSITIVE..f64::INFINITY).contains(&self.scale)
            && self.ceiling.is_none_or(f64::is_finite)
            && (self.samples, points.cols()) == (copies.point_of_row.len(), points.rows())
            && points.values().iter().all(|&distance| distance >= 0.0)
    }

    /// The layout stays: what a graph leaves out is no edge, not a distance of zero.
    fn convert<'a>(&self, data: Data<'a>, largest: f64) -> Result<Matrix<'a>> {
        // Finite distances that are too large to be squared saturate.
        let scaled = |distance: f64| match distance * self.scale {
            distance if distance.is_finite() => distance.min(LIMIT) as f32,
            _ => f32::INFINITY,
        };
        let data = match data {
            Data::Single(matrix) if self.scale == 1.0 && largest <= LIMIT => return Ok(matrix),
            data => data,
        };
        reading::require(4.0 * data.stored() as f64)?;
        Ok(match data {
            Data::Double(dense) => dense.map(scaled).into(),
            Data::Single(Matrix::Dense(dense)) => dense.map(|distance| scaled(distance.into())).into(),
            Data::Single(Matrix::Sparse(graph)) => {
                graph.map(|distance| scaled(distance.into())).into_owned().into()
            }
        })
    }
}

pub(super) fn not_square(rows: usize, cols: usize) -> Error {
    Error::Input(format!("precomputed distances must be a square matrix, not {rows} × {cols}"))
}

/// Lists of input rows with their distances, as a graph to the points. Ids past the last row are left out.
pub(crate) fn to_points<'l>(
    lists: impl Iterator<Item = (&'l [u32], &'l [f32])>,
    copies: &Copies,
) -> Result<Csr<'static>> {
    let edge = |(&row, &length): (&u32, &f32)| Some((*copies.point_of_row.get(row as usize)?, length));
    let edges = lists.map(|(rows, lengths)| {
        let mut edges = Vec::from_iter(rows.iter().zip(lengths).filter_map(edge));
        edges.sort_by_key(|&(point, _)| point);
        edges.dedup_by_key(|&mut (point, _)| point);
        edges
    });
    Csr::of_rows(copies.first_row.len(), edges)
}
