//! The preparation that was learned from the training data, as it is applied to any row.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::check::{self, Rules, Survey};
use super::frame::{Frame, Freedom, LIMIT};
use super::transform::Transform;
use super::{Preparation, Preprocess};
use crate::linalg::Pca;
use crate::parallel::Parallel;
use crate::{Csr, Data, Dense, Error, Matrix, Metric, Observer, Progress, Result, Stage, memory};

/// Up to this many features, rows are stored densely however many are zero.
const NARROW: usize = 64;
/// Rows per task.
const BLOCK: usize = 256;

/// Turns input rows into points. A row's point does not depend on the rows that come with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    features: usize,
    metric: Metric,
    transform: Transform,
    frame: Frame,
    sparse: bool,
    pub(crate) pca: Option<Pca>,
}

impl Pipeline {
    /// Learns the pipeline from `data`, and returns it with the rows that it makes of `data`.
    pub(super) fn fit<'a>(
        data: &'a Data,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<(Self, Matrix<'a>)> {
        let survey =
            check::survey(data, rules(metric, preparation.preprocess == Preprocess::LogNorm), observer)?;
        let transform = Transform::fit(preparation.preprocess, data)?;
        let choose = |freedom| Frame::choose(data, transform, freedom, survey.largest);
        let frame = match metric {
            Metric::Precomputed => Frame::for_distances(data),
            Metric::Euclidean | Metric::Manhattan => choose(Freedom::Offsets)?,
            _ if preparation.pca.is_some() => choose(Freedom::Offsets)?,
            Metric::Correlation => choose(Freedom::CommonOffset)?,
            Metric::Poisson { .. } => choose(Freedom::Fixed)?,
            _ => choose(Freedom::Scale)?,
        };
        let (rows, features) = (data.rows(), data.cols());
        let thin = features > NARROW && (survey.nonzeros as f64) < rows as f64 * features as f64 / 4.0;
        let mut pipeline =
            Self { features, metric, transform, frame, sparse: thin || metric.is_divergence(), pca: None };
        let matrix = pipeline.convert(data, survey, observer)?;
        let Some(wanted) = preparation.pca else { return Ok((pipeline, matrix)) };

        let components = wanted.min(features).min(rows - 1);
        if components < wanted {
            observer.notice(&format!(
                "PCA keeps {components} components, not {wanted}: the input is {rows} samples × {features} features"
            ));
        }
        pipeline.pca = Some(Pca::fit(&matrix, components, seed, observer)?);
        let points = pipeline.project(matrix, observer)?;
        Ok((pipeline, points))
    }

    /// The points for new rows. For [`Metric::Precomputed`], a row holds distances to the training rows.
    pub fn apply<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Matrix<'a>> {
        if data.cols() != self.features {
            let (found, features) = (data.cols(), self.features);
            return Err(Error::Input(if self.metric == Metric::Precomputed {
                format!(
                    "new samples need a distance to each of the {features} training samples, not to {found}"
                )
            } else {
                format!("the new samples have {found} features and the map was made from {features}")
            }));
        }
        let lognorm = matches!(self.transform, Transform::LogNorm { .. });
        let survey = check::survey(data, rules(self.metric, lognorm), observer)?;
        self.project(self.convert(data, survey, observer)?, observer)
    }

    /// How many features an input row has.
    pub fn features(&self) -> usize {
        self.features
    }

    /// How the points are compared.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// How many principal components are kept.
    pub fn components(&self) -> Option<usize> {
        self.pca.as_ref().map(Pca::count)
    }

    /// The factor that turns a dissimilarity between points into the units of the preprocessed input.
    pub fn distance_unit(&self) -> f64 {
        let scaled = matches!(self.metric, Metric::Euclidean | Metric::Manhattan | Metric::Precomputed);
        if scaled { 1.0 / self.frame.scale } else { 1.0 }
    }

    /// Each feature's total over the training `points`, if they were counts, for which absent means zero.
    pub(crate) fn count_totals(&self, points: &Matrix) -> Option<Vec<f64>> {
        if !self.metric.is_divergence() && !matches!(self.transform, Transform::LogNorm { .. }) {
            return None;
        }
        let mut totals = vec![0.0; self.features];
        match &self.pca {
            Some(pca) => totals.iter_mut().zip(&pca.mean).for_each(|(total, &mean)| *total = mean.into()),
            None => (0..points.rows()).for_each(|row| {
                points.for_each_nonzero(row, |col, value| totals[col] += f64::from(value));
            }),
        }
        self.frame.offsets.is_empty().then_some(totals)
    }

    /// Fails unless a pipeline that was read from outside can be applied, and could have made `points`.
    pub(crate) fn check(&self, points: &Matrix) -> Result<()> {
        self.transform.checked()?;
        let Frame { offsets, scale } = &self.frame;
        let frame = offsets.is_sorted_by(|a, b| a.0 < b.0)
            && offsets.iter().all(|&(col, offset)| (col as usize) < self.features && offset.is_finite())
            && (f64::MIN_POSITIVE..f64::INFINITY).contains(scale);
        let pca = self.pca.as_ref().is_none_or(|pca| {
            pca.mean.len() == self.features
                && pca.count().checked_mul(self.features) == Some(pca.components.len())
                && pca.mean.iter().all(|mean| f64::from(mean.abs()) <= LIMIT)
                && pca.components.iter().all(|entry| entry.abs() <= 2.0)
        });
        let signs = offsets.is_empty() && self.pca.is_none() || !self.metric.needs_non_negative();
        let distances = self.metric == Metric::Precomputed;
        let storage = distances || matches!(points, Matrix::Sparse(_)) == (self.sparse && self.pca.is_none());
        let highest =
            if distances { f32::INFINITY } else { (LIMIT * (self.features as f64).sqrt() * 2.0) as f32 };
        let lowest = if self.metric.needs_non_negative() { 0.0 } else { -highest };
        let values = points.values().iter().all(|value| (lowest..=highest).contains(value));
        if self.features > 0 && frame && pca && signs && storage && values {
            Ok(())
        } else {
            Err(Error::Input("its preprocessing and its training data do not agree".into()))
        }
    }

    fn project<'a>(&self, matrix: Matrix<'a>, observer: &dyn Observer) -> Result<Matrix<'a>> {
        match &self.pca {
            Some(pca) => Ok(pca.project(&matrix, observer)?.into()),
            None => Ok(matrix),
        }
    }

    /// The transformed values in single precision and in the pipeline's storage; borrowed if they are so already.
    fn convert<'a>(&self, data: &'a Data, survey: Survey, observer: &dyn Observer) -> Result<Matrix<'a>> {
        let given_sparse = matches!(data, Data::Single(Matrix::Sparse(_)));
        // A missing entry of a graph is no edge, not a distance of zero.
        let sparse = if self.metric == Metric::Precomputed { given_sparse } else { self.sparse };
        let unchanged =
            self.transform == Transform::None && self.frame == Frame::IDENTITY && survey.largest <= LIMIT;
        match data {
            Data::Single(matrix) if unchanged && sparse == given_sparse => Ok(matrix.view()),
            _ if sparse => self.to_sparse(data, observer).map(Matrix::Sparse),
            _ => self.to_dense(data, observer).map(Matrix::Dense),
        }
    }

    fn to_dense(&self, data: &Data, observer: &dyn Observer) -> Result<Dense<'static>> {
        require(4.0 * data.rows() as f64 * self.features as f64)?;
        let mut dense = Dense::zeros(data.rows(), self.features);
        let progress = Progress::new(observer, Stage::Prepare, data.rows());
        dense.values_mut().chunks_mut(BLOCK * self.features).enumerate().par_try_for_each(
            |(block, values)| {
                for (row, values) in (block * BLOCK..).zip(values.chunks_mut(self.features)) {
                    self.for_each(data, row, |col, value| values[col] = value);
                }
                progress.advance(values.len() / self.features)
            },
        )?;
        Ok(dense)
    }

    fn to_sparse<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Csr<'a>> {
        let pattern = |row, visit: &mut dyn FnMut(u32)| {
            self.frame.for_each(data, Transform::None, row, |col, _| visit(col as u32));
        };
        let (offsets, indices): (Cow<[u64]>, Cow<[u32]>) = match data {
            Data::Single(Matrix::Sparse(given)) if self.frame.offsets.is_empty() => {
                require(4.0 * given.values().len() as f64)?;
                (given.offsets().into(), given.indices().into())
            }
            _ => {
                let mut offsets = vec![0; data.rows() + 1];
                offsets[1..]
                    .iter_mut()
                    .enumerate()
                    .par_for_each(|(row, count)| pattern(row, &mut |_| *count += 1));
                (0..data.rows()).for_each(|row| offsets[row + 1] += offsets[row]);
                require(8.0 * offsets[data.rows()] as f64)?;
                let indices = entries(&offsets, observer, pattern)?;
                (offsets.into(), indices.into())
            }
        };
        let values =
            entries(&offsets, observer, |row, push| self.for_each(data, row, |_, value| push(value)))?;
        if self.metric == Metric::Precomputed {
            Csr::keeping_zeros(self.features, offsets, indices, values)
        } else {
            Csr::new(self.features, offsets, indices, values)
        }
    }

    /// Values too large to be squared saturate. Of the training data, only distances can be that large.
    #[inline]
    fn for_each(&self, data: &Data, row: usize, mut visit: impl FnMut(usize, f32)) {
        let infinite = self.metric == Metric::Precomputed;
        self.frame.for_each(data, self.transform, row, |col, value| {
            visit(
                col,
                if infinite && value.is_infinite() { value } else { value.clamp(-LIMIT, LIMIT) } as f32,
            );
        });
    }
}

/// One value per entry of a sparse matrix, which `fill(row, push)` pushes row by row, in parallel.
fn entries<T: Copy + Default + Send>(
    offsets: &[u64],
    observer: &dyn Observer,
    fill: impl Fn(usize, &mut dyn FnMut(T)) + Sync,
) -> Result<Vec<T>> {
    let rows = offsets.len() - 1;
    let mut entries = vec![T::default(); offsets[rows] as usize];
    let mut rest = entries.as_mut_slice();
    let blocks: Vec<_> = (0..rows)
        .step_by(BLOCK)
        .map(|start| {
            let end = rows.min(start + BLOCK);
            let block;
            (block, rest) = std::mem::take(&mut rest).split_at_mut((offsets[end] - offsets[start]) as usize);
            (start..end, block)
        })
        .collect();
    let progress = Progress::new(observer, Stage::Prepare, rows);
    blocks.into_iter().par_try_for_each(|(rows, block)| {
        let mut next = 0;
        for row in rows.clone() {
            fill(row, &mut |value| {
                block[next] = value;
                next += 1;
            });
        }
        progress.advance(rows.len())
    })?;
    Ok(entries)
}

fn require(bytes: f64) -> Result<()> {
    memory::require(bytes, "preparing the input", "fit on a sample of the rows and place the rest in chunks")
}

fn rules(metric: Metric, lognorm: bool) -> Rules {
    let negative = match metric {
        Metric::Precomputed => Some("a distance cannot be negative"),
        _ if lognorm => {
            Some("lognorm is for counts, which cannot be negative; give raw counts, or do not preprocess")
        }
        _ if metric.is_divergence() => {
            Some("counts cannot be negative; give raw counts, or use t-SNE or UMAP with the Euclidean metric")
        }
        _ if metric.needs_non_negative() => {
            Some("this metric needs values that are not negative; choose another")
        }
        _ => None,
    };
    Rules { negative, infinite: metric == Metric::Precomputed }
}
