//! The preparation that was learned from the training data, as it is applied to any row.

use super::check::{self, Rules, Survey};
use super::frame::{Frame, Freedom, LIMIT};
use super::metric::Metric;
use super::preparation::{Preparation, Preprocess};
use super::transform::Transform;
use super::{outliers, standardize};
use crate::data::{Occupied, by_rows};
use crate::linalg::Pca;
use crate::parallel::Parallel;
use crate::{Csr, Data, Dense, Matrix, Observer, Progress, Result, Stage, memory};

/// Up to this many features, rows are stored densely however many are zero.
const NARROW: usize = 64;
/// Rows per task.
const BLOCK: usize = 256;

/// Turns rows of features into points. A row's point does not depend on the rows that come with it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pipeline {
    pub features: usize,
    pub metric: Metric,
    pub transform: Transform,
    pub frame: Frame,
    /// Whether rows are sparse before any PCA.
    pub sparse: bool,
    pub pca: Option<Pca>,
}

impl Pipeline {
    /// Learns the pipeline from `data`, and returns it with the rows that it makes of `data` before any PCA.
    pub(super) fn fit<'a>(
        data: Data<'a>,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<(Self, Matrix<'a>)> {
        let (rows, features, preprocess, pca) =
            (data.rows(), data.cols(), preparation.preprocess, preparation.pca);
        let mut survey = check::survey(&data, rules(metric, preprocess), observer)?;
        let mut transform = Transform::fit(preparation, &data)?;
        // No principal axis has a part in an empty column. Among few values they can be most of the work.
        let is_thin = features > NARROW && (survey.nonzeros as f64) < rows as f64 * features as f64 / 4.0;
        if let Some(occupied) =
            (pca.is_some() && is_thin).then(|| Occupied::of_data(&data, survey.nonzeros)).flatten()
        {
            transform = transform.within(occupied.columns(), features)?;
        }
        let freedom = match metric {
            _ if pca.is_some() => Freedom::Offsets,
            _ if metric.is_norm() => Freedom::Offsets,
            Metric::Correlation => Freedom::CommonOffset,
            Metric::Poisson { .. } => Freedom::Fixed,
            _ => Freedom::Scale,
        };
        let mut means = Vec::new();
        if preprocess == Preprocess::Standardize {
            let spreads = standardize::spreads(&data, &transform);
            let scale = |deviation: f64| if deviation.recip().is_normal() { deviation.recip() } else { 1.0 };
            transform.scales = spreads.iter().map(|spread| scale(spread.deviation())).collect();
            // Centering fills in the zeros, so it is left out where it changes no distance.
            if freedom != Freedom::Offsets {
                means.extend(
                    (0..).zip(
                        spreads.iter().zip(&transform.scales).map(|(spread, scale)| spread.mean * scale),
                    ),
                );
            }
        }
        let width = transform.width(features);
        if width < features {
            let pattern = transform.pattern();
            survey.nonzeros = 0;
            (0..rows).for_each(|row| pattern.for_each(&data, row, |_, _| survey.nonzeros += 1));
        }
        let thin = width > NARROW && (survey.nonzeros as f64) < rows as f64 * width as f64 / 4.0;
        let thin = thin && means.is_empty();
        let frame = match means.is_empty() {
            true => Frame::choose(&data, &transform, freedom, survey.largest, observer)?,
            false => Frame { offsets: means, ..Frame::IDENTITY },
        };
        let sparse = (thin && frame.far_groups.is_none()) || metric.is_divergence();
        let mut pipeline = Self { features, metric, transform, frame, sparse, pca: None };
        let matrix = pipeline.convert(data, survey, observer)?;
        let Some(wanted) = pca else { return Ok((pipeline, matrix)) };

        let components = wanted.min(width).min(rows - 1);
        if components < wanted {
            observer.notice(&format!(
                "PCA keeps {components} components, not {wanted}: the input is {rows} samples × {width} features"
            ));
        }
        // An outlier would take an axis for itself, and its size would drown the others in rounding.
        pipeline.pca = Some(Pca::fit_rows(&matrix, &outliers::inliers(&matrix), components, seed, observer)?);
        Ok((pipeline, matrix))
    }

    /// The pipeline that leaves rows like those of `points` as they are.
    pub(super) fn identity(points: &Matrix, metric: Metric) -> Self {
        let (features, sparse) = (points.cols(), matches!(points, Matrix::Sparse(_)));
        Self { features, metric, transform: Transform::default(), frame: Frame::IDENTITY, sparse, pca: None }
    }

    /// The points for new rows.
    pub(super) fn apply<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Matrix<'a>> {
        let (found, features) = (data.cols(), self.features);
        if found != features {
            bail!("the new samples have {found} features and the map was made from {features}");
        }
        let survey = check::survey(data, rules(self.metric, self.transform.function.preprocess()), observer)?;
        self.project(self.convert(data.view(), survey, observer)?, observer)
    }

    /// How many columns a row has before any PCA.
    pub fn width(&self) -> usize {
        self.transform.width(self.features)
    }

    /// Whether a pipeline that was read from outside can be applied, and could have made `points`.
    pub(super) fn could_make(&self, points: &Matrix) -> bool {
        let (Frame { offsets, scale, far_groups }, scales, width) =
            (&self.frame, &self.transform.scales, self.width());
        let is_factor = |scale: &f64| (f64::MIN_POSITIVE..f64::INFINITY).contains(scale);
        let frame = offsets.is_sorted_by(|a, b| a.0 < b.0)
            && offsets.iter().all(|&(col, offset)| (col as usize) < width && offset.is_finite())
            && far_groups.as_ref().is_none_or(|far_groups| {
                far_groups.is_sound(width) && !self.sparse && !self.metric.needs_non_negative()
            })
            && [0, width].contains(&scales.len())
            && scales.iter().chain([scale]).all(is_factor);
        let pca = self.pca.as_ref().is_none_or(|pca| {
            pca.mean.len() == width
                && pca.count().checked_mul(width) == Some(pca.components.len())
                && pca.mean.iter().all(|mean| f64::from(mean.abs()) <= LIMIT)
                && pca.components.iter().all(|entry| entry.abs() <= 2.0)
        });
        let signs = offsets.is_empty() && self.pca.is_none() || !self.metric.needs_non_negative();
        let storage = matches!(points, Matrix::Sparse(_)) == (self.sparse && self.pca.is_none())
            && (self.sparse || !self.metric.is_divergence())
            && points.cols() == self.pca.as_ref().map_or(width, Pca::count);
        let highest = (LIMIT * (width as f64).sqrt() * 2.0) as f32;
        let lowest = if self.metric.needs_non_negative() { 0.0 } else { -highest };
        let values = points.values().iter().all(|value| (lowest..=highest).contains(value));
        self.metric != Metric::Precomputed && width > 0 && frame && pca && signs && storage && values
    }

    pub(super) fn project<'a>(&self, matrix: Matrix<'a>, observer: &dyn Observer) -> Result<Matrix<'a>> {
        match &self.pca {
            Some(pca) => Ok(pca.project(&matrix, observer)?.into()),
            None => Ok(matrix),
        }
    }

    /// The transformed values in single precision and in the pipeline's storage; as they came if they are so already.
    fn convert<'a>(&self, data: Data<'a>, survey: Survey, observer: &dyn Observer) -> Result<Matrix<'a>> {
        let unchanged = self.transform == Transform::default()
            && self.frame == Frame::IDENTITY
            && survey.largest <= LIMIT;
        match data {
            Data::Single(matrix) if unchanged && self.sparse == matches!(matrix, Matrix::Sparse(_)) => {
                Ok(matrix)
            }
            data if self.sparse => self.to_sparse(data, observer).map(Matrix::Sparse),
            data => self.to_dense(&data, observer).map(Matrix::Dense),
        }
    }

    fn to_dense(&self, data: &Data, observer: &dyn Observer) -> Result<Dense<'static>> {
        let width = self.width();
        require(4.0 * data.rows() as f64 * width as f64)?;
        let mut dense = Dense::zeros(data.rows(), width);
        let progress = Progress::new(observer, Stage::Prepare, data.rows());
        dense.values_mut().chunks_mut(BLOCK * width).enumerate().par_try_for_each(|(block, values)| {
            for (row, values) in (block * BLOCK..).zip(values.chunks_mut(width)) {
                self.for_each(data, row, |col, value| values[col] = value);
            }
            progress.advance(values.len() / width)
        })?;
        Ok(dense)
    }

    fn to_sparse<'a>(&self, data: Data<'a>, observer: &dyn Observer) -> Result<Csr<'a>> {
        let values = |data: &Data, offsets: &[u64]| {
            entries(offsets, observer, |row, push| self.for_each(data, row, |_, value| push(value)))
        };
        let data = match data {
            Data::Single(Matrix::Sparse(given))
                if self.frame.offsets.is_empty() && self.width() == self.features =>
            {
                require(4.0 * given.values().len() as f64)?;
                let values = values(&given.view().into(), given.offsets())?;
                return given.replacing_values(values);
            }
            data => data,
        };
        let kept = self.transform.pattern();
        let pattern = |row, visit: &mut dyn FnMut(u32)| {
            self.frame.for_each(&data, &kept, row, |col, _| visit(col as u32))
        };
        let mut offsets = vec![0; data.rows() + 1];
        offsets[1..].iter_mut().enumerate().par_for_each(|(row, count)| pattern(row, &mut |_| *count += 1));
        (0..data.rows()).for_each(|row| offsets[row + 1] += offsets[row]);
        require(8.0 * offsets[data.rows()] as f64)?;
        let (indices, values) = (entries(&offsets, observer, pattern)?, values(&data, &offsets)?);
        Csr::new(self.width(), offsets, indices, values)
    }

    /// Values too large to be squared saturate. Only those of new samples can be that large.
    #[inline]
    fn for_each(&self, data: &Data, row: usize, mut visit: impl FnMut(usize, f32)) {
        self.frame
            .for_each(data, &self.transform, row, |col, value| visit(col, value.clamp(-LIMIT, LIMIT) as f32));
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
    let bounds = Vec::from_iter((0..rows).step_by(BLOCK).chain([rows]).map(|row| offsets[row]));
    let progress = Progress::new(observer, Stage::Prepare, rows);
    by_rows(&bounds, &mut entries).enumerate().par_try_for_each(|(number, block)| {
        let (rows, mut next) = (number * BLOCK..rows.min((number + 1) * BLOCK), 0);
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

fn rules(metric: Metric, preprocess: Preprocess) -> Rules {
    let negative = match metric {
        _ if preprocess == Preprocess::Log => {
            Some("a negative value has no logarithm; if the values are logarithms already, do not preprocess")
        }
        _ if preprocess == Preprocess::LogNorm => {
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
    Rules { negative, infinite: false }
}
