//! A space that has been learned, and what it does with rows.

use super::adjusted::Divergence;
use super::batches::Correction;
use super::distances::Distances;
use super::metric::Metric;
use super::pipeline::Pipeline;
use super::preparation::{Preparation, Preprocess};
use super::shares::Shares;
use super::smoothing::Smoothing;
use super::table::Table;
use super::{depth, distances, far_groups};
use crate::samples::{Copies, Timeline, ValueKind, is_counts};
use crate::{Csr, Data, Dense, Error, Matrix, Observer, Progress, Result};

/// Everything that was learned about how to compare samples. It treats new ones as it did the first.
#[derive(Debug, Clone, PartialEq)]
pub struct Space {
    pub(crate) values: ValueKind,
    /// Of counts, the depth that 1% of the training samples fell short of. Else 0.
    pub(crate) shallow_depth: f64,
    /// Of counts and of normalized expression, each feature's share of the training data. Else empty.
    pub(crate) shares: Shares,
    /// How the input's cells became features, if it was a table.
    pub(crate) table: Option<Table>,
    /// How the counts were smoothed in time, if they were. Rows come to `input` after that.
    pub(crate) smoothing: Option<Smoothing>,
    pub(crate) input: Input,
    /// The adjusted divergence, if that is the metric.
    pub(crate) divergence: Option<Divergence>,
    /// The effects of the batches, if they were taken out.
    pub(crate) correction: Option<Correction>,
}

/// What a row of the input is.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a fit has one, behind an `Arc`")]
pub(crate) enum Input {
    Features(Pipeline),
    Distances(Distances),
}

impl Space {
    /// A space in which nothing has been learned but its `input`.
    pub(crate) fn new(values: ValueKind, input: Input) -> Self {
        Self {
            values,
            shallow_depth: 0.0,
            shares: Shares::default(),
            table: None,
            smoothing: None,
            input,
            divergence: None,
            correction: None,
        }
    }

    /// Checks `data` and learns its preprocessing. Returns that with the rows after it, but before any PCA. They hold the
    /// values as they came if nothing has to change.
    pub(super) fn fit<'a>(
        data: Data<'a>,
        timeline: Option<&Timeline>,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<(Self, Matrix<'a>)> {
        let (mut shallow_depth, mut shares, mut smoothing) = (0.0, Shares::default(), None);
        if let Some(timeline) = timeline {
            smoothing =
                Smoothing::new(preparation.smoothing_of(&data, timeline, metric, observer)?, timeline);
        }
        let (values, input, rows) = if metric == Metric::Precomputed {
            let (distances, rows) = Distances::fit(data, observer)?;
            (ValueKind::Distances, Input::Distances(distances), rows)
        } else {
            let values = ValueKind::of(&data);
            let data = match smoothing.zip(timeline) {
                Some((smoothing, timeline)) => smoothing.apply(&data, timeline, observer)?,
                None => data,
            };
            let takes_counts = metric.is_divergence() || preparation.preprocess == Preprocess::LogNorm;
            if takes_counts {
                shallow_depth = depth::shallow(&data);
            }
            if takes_counts || values == ValueKind::Normalized {
                shares = Shares::of(&data);
            }
            let (pipeline, rows) = Pipeline::fit(data, preparation, metric, seed, observer)?;
            (values, Input::Features(pipeline), rows)
        };
        if metric.is_divergence() && values != ValueKind::Counts {
            observer.notice(&format!(
                "the {metric} divergence is for counts, and the input has values that are not whole numbers; \
                 give raw counts, or use t-SNE or UMAP with another metric"
            ));
        }
        Ok((Self { shallow_depth, shares, smoothing, ..Self::new(values, input) }, rows))
    }

    /// The `rows` of [`Space::fit`] after any PCA.
    pub(super) fn projected<'a>(&self, rows: Matrix<'a>, observer: &dyn Observer) -> Result<Matrix<'a>> {
        match self.pipeline() {
            Some(pipeline) => pipeline.project(rows, observer),
            None => Ok(rows),
        }
    }

    /// The space of `points` that need no check and no preprocessing.
    pub(crate) fn of_points(points: &Matrix, metric: Metric) -> Result<Self> {
        metric.check()?;
        let (rows, cols) = (points.rows(), points.cols());
        let input = match metric {
            Metric::Precomputed if rows != cols => return Err(distances::not_square(rows, cols)),
            Metric::Precomputed => Input::Distances(Distances::plain(rows, 1.0)),
            _ => Input::Features(Pipeline::identity(points, metric)),
        };
        Ok(Self::new(ValueKind::Unknown, input))
    }

    /// The width over which counts were smoothed in time; 0 if they were not.
    pub fn smoothing(&self) -> f64 {
        self.smoothing.map_or(0.0, |smoothing| smoothing.width)
    }

    /// New `counts`, smoothed along their `timeline` as the first were, which is how a placer takes them.
    pub fn smoothed<'a>(
        &self,
        counts: &'a Data,
        timeline: &Timeline,
        observer: &dyn Observer,
    ) -> Result<Data<'a>> {
        match self.smoothing {
            Some(smoothing) => crate::with_threads(None, || smoothing.apply(counts, timeline, observer)),
            None => Ok(counts.view()),
        }
    }

    /// Fails if `new` samples are plainly not the kind of values that this space compares.
    pub(crate) fn admit(&self, new: &Data) -> Result<()> {
        match self.smoothing {
            Some(_) if is_counts(new) && new.to_matrix().values().iter().any(|&count| count > 0.0) => {
                Err(Error::Kind(
                    "the map was made from counts that were smoothed in time; give the `time` of the new samples too",
                ))
            }
            Some(_) => Ok(()),
            None => self.values.admit(new, self.relies_on_counts()),
        }
    }

    /// New rows, preprocessed. A row's result does not depend on the rows that come with it.
    pub(crate) fn apply<'a>(
        &self,
        data: &'a Data,
        copies: &Copies,
        observer: &dyn Observer,
    ) -> Result<Matrix<'a>> {
        match &self.input {
            Input::Features(pipeline) => pipeline.apply(data, observer),
            Input::Distances(distances) => distances.apply(data, copies, observer),
        }
    }

    /// Learns the adjusted divergence from preprocessed `rows`, if that is the metric.
    pub(crate) fn learn_divergence(&mut self, rows: &Matrix, seed: u64, progress: &Progress) -> Result<()> {
        let fit = || Divergence::fit(&rows.to_sparse(), seed, progress);
        self.divergence = (self.metric() == Metric::Adjusted).then(fit).transpose()?;
        Ok(())
    }

    /// The points of preprocessed `rows`: their sketches under the adjusted divergence, and else the rows themselves. Also
    /// the counts behind the sketches, if their profiles are compared.
    pub(crate) fn sketched<'a>(
        &self,
        rows: Matrix<'a>,
        progress: &Progress,
    ) -> Result<(Matrix<'a>, Option<Csr<'a>>)> {
        let Some(divergence) = &self.divergence else { return Ok((rows, None)) };
        let counts = rows.into_sparse();
        Ok((divergence.sketches(&counts, progress)?.into(), divergence.compares_profiles.then_some(counts)))
    }

    /// How many times more noisy than the shallow training samples a row of `data` is, if it is far shallower.
    pub(crate) fn shallowness(&self, data: &Data, row: usize) -> Option<f32> {
        // Counting noise grows with the inverse root of the depth.
        let ratio = (self.shallow_depth > 0.0).then(|| self.shallow_depth / 2.0 / depth::of(data, row))?;
        (ratio > 1.0).then_some(ratio.sqrt() as f32)
    }

    /// Whether the metric or the preprocessing takes the values for counts.
    pub fn relies_on_counts(&self) -> bool {
        let is_lognorm =
            |pipeline: &Pipeline| pipeline.transform.function.preprocess() == Preprocess::LogNorm;
        self.metric().is_divergence() || self.pipeline().is_some_and(is_lognorm)
    }

    /// The kind of values that the space was learned from, and expects.
    pub fn values(&self) -> ValueKind {
        self.values
    }

    /// How the input's cells became features, if it was a table.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// How points are compared.
    pub fn metric(&self) -> Metric {
        self.pipeline().map_or(Metric::Precomputed, |pipeline| pipeline.metric)
    }

    /// How many columns the input has.
    pub fn features(&self) -> usize {
        match &self.input {
            Input::Features(pipeline) => pipeline.features,
            Input::Distances(distances) => distances.samples,
        }
    }

    /// The only features by which samples are compared, if they were masked.
    pub fn selected(&self) -> Option<&[u32]> {
        self.pipeline()?.transform.selected()
    }

    /// Each feature's cofactor of the arcsinh, if they have their own.
    pub fn cofactors(&self) -> Option<&[f64]> {
        Some(&self.pipeline()?.transform.cofactors[..]).filter(|cofactors| !cofactors.is_empty())
    }

    /// How many principal components are kept.
    pub fn components(&self) -> Option<usize> {
        Some(self.pipeline()?.pca.as_ref()?.count())
    }

    /// The factor that turns a dissimilarity between points into the units of the preprocessed input.
    pub fn distance_unit(&self) -> f64 {
        match &self.input {
            Input::Features(pipeline) if pipeline.metric.is_norm() => 1.0 / pipeline.frame.scale,
            Input::Features(_) => 1.0,
            Input::Distances(distances) => distances.scale.recip(),
        }
    }

    /// The distance between two rows of `data`, if the points' own is too short between far groups.
    pub(crate) fn unnarrowed_distance(&self, data: &Data) -> Option<impl Fn(usize, usize) -> f64 + Sync> {
        let Pipeline { transform, frame, metric, pca, features, .. } = self.pipeline()?;
        let distance = move |first: usize, second: usize| {
            let [first, second] = [first, second].map(|row| far_groups::full_row(data, transform, row));
            match metric {
                Metric::Manhattan => first.iter().zip(&second).map(|(a, b)| (a - b).abs()).sum(),
                _ => far_groups::distance(&first, &second),
            }
        };
        (frame.far_groups.is_some() && pca.is_none() && data.cols() == *features).then_some(distance)
    }

    /// How many columns so many preprocessed `rows` have.
    pub(crate) fn row_columns(&self, rows: usize) -> usize {
        self.pipeline().map_or(rows, |pipeline| self.components().unwrap_or(pipeline.width()))
    }

    /// How many columns so many `points` have.
    pub(crate) fn point_columns(&self, points: usize) -> usize {
        self.divergence.as_ref().map_or(self.row_columns(points), Divergence::width)
    }

    pub(crate) fn pipeline(&self) -> Option<&Pipeline> {
        match &self.input {
            Input::Features(pipeline) => Some(pipeline),
            Input::Distances(_) => None,
        }
    }

    /// Fails unless a preprocessing that was read from outside can be applied, and could have made `rows`.
    pub(crate) fn check_input(&self, rows: &Matrix, copies: &Copies) -> Result<()> {
        let is_sound = match &self.input {
            Input::Features(pipeline) => pipeline.could_make(rows),
            Input::Distances(distances) => distances.could_make(rows, copies),
        };
        ensure!(is_sound, "its preprocessing and its training data do not agree")?;
        let is_usable =
            |divergence: &Divergence| self.metric() == Metric::Adjusted && divergence.is_sound(rows.cols());
        ensure!(self.divergence.as_ref().is_none_or(is_usable), "its divergence is unusable")
    }

    /// Fails unless a space with a PCA or sketches that was read from outside can be applied.
    pub(super) fn check_alone(&self) -> Result<()> {
        self.check(&Dense::zeros(0, self.point_columns(0)).into(), None, &Copies::none(0))
    }

    /// Fails unless a space that was read from outside can be applied, and could have made `points` with these `counts`.
    pub(crate) fn check(&self, points: &Matrix, counts: Option<&Csr>, copies: &Copies) -> Result<()> {
        ensure!(self.shallow_depth >= 0.0, "it has a negative depth")?;
        ensure!(self.smoothing.as_ref().is_none_or(Smoothing::is_sound), "its smoothing is unusable")?;
        ensure!(
            self.shares.features.len() == self.shares.values.len(),
            "its features' shares are incomplete",
        )?;
        self.table.iter().try_for_each(|table| table.check(self.features()))?;
        let Some(divergence) = &self.divergence else {
            ensure!(self.metric() != Metric::Adjusted && counts.is_none(), "its divergence is missing")?;
            return self.check_input(points, copies);
        };
        let no_rows = Csr::from_sorted(self.row_columns(0), vec![0], Vec::new(), Vec::new());
        self.check_input(&counts.unwrap_or(&no_rows).view().into(), copies)?;
        let is_sound = matches!(points, Matrix::Dense(_))
            && points.cols() == divergence.width()
            && points.values().iter().all(|value| value.is_finite())
            && counts.map(Csr::rows) == divergence.compares_profiles.then_some(points.rows());
        ensure!(is_sound, "its sketches are unusable")
    }
}
