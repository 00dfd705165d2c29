//! Shortlists for wide dense rows: their neighbors by a proxy for the metric, which products of bytes find quickly.

use crate::search::dense::by_dense_parts;
use crate::search::neighbors::Neighbors;
use crate::search::quantized::QuantizedIndex;
use crate::search::searcher::Search;
use crate::{Dense, Matrix, Metric, Observer, Progress, Result};

/// What stands in for the metric.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Proxy {
    Euclidean,
    /// The direction of the values' signed square roots, and the logarithm of their length. Like a ratio, it weighs a
    /// difference less among large values.
    Roots,
    /// The angle between the sets of features that are not zero.
    Presence,
}

impl Proxy {
    /// Those that are worth a trial. Which is the better one depends on the data.
    pub fn of(metric: Metric) -> &'static [Self] {
        match metric {
            Metric::Jaccard | Metric::Dice => &[Self::Presence],
            Metric::BrayCurtis | Metric::Canberra => &[Self::Euclidean, Self::Roots],
            _ => &[Self::Euclidean],
        }
    }

    fn apply<'a>(self, rows: &'a Dense) -> Dense<'a> {
        match self {
            Self::Euclidean => rows.view(),
            Self::Roots => Dense::from_rows(rows.rows(), rows.cols() + 1, |row, out| {
                let sum: f64 = rows.row(row).iter().map(|&value| f64::from(value.abs())).sum();
                let length = (sum.sqrt() as f32).max(f32::MIN_POSITIVE);
                for (out, value) in out.iter_mut().zip(rows.row(row)) {
                    *out = value.abs().sqrt().copysign(*value) / length;
                }
                out[rows.cols()] = length.ln();
            }),
            Self::Presence => rows.map(|value| f32::from(value != 0.0)),
        }
    }
}

pub(super) struct Shortlists<'a> {
    pub proxy: Proxy,
    index: QuantizedIndex<'a>,
}

impl<'a> Shortlists<'a> {
    /// `None` unless the points are wide and dense.
    pub fn new(points: &'a Matrix, proxy: Proxy, effort: Search, seed: u64) -> Option<Self> {
        let metric = if proxy == Proxy::Presence { Metric::Cosine } else { Metric::Euclidean };
        match points {
            Matrix::Dense(dense) if QuantizedIndex::suits(dense, metric) => {
                Some(Self { proxy, index: QuantizedIndex::new(proxy.apply(dense), metric, effort, seed) })
            }
            _ => None,
        }
    }

    /// The true `length` nearest by the proxy.
    pub fn exact(&self, queries: &Matrix, length: usize, progress: &Progress) -> Result<Neighbors> {
        self.index.exact(&self.proxy.apply(&queries.to_dense()), length, progress)
    }

    /// The list of each of `queries`, or without them of each point.
    pub fn of(&self, queries: Option<&Matrix>, length: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let Some(queries) = queries else { return self.index.candidates(None, length, observer) };
        by_dense_parts(queries, length, |part| {
            self.index.candidates(Some(&self.proxy.apply(part)), length, observer)
        })
    }
}
