//! How samples are compared: preprocessing, a metric, and the learned divergence. Fitted once, and saved.

pub(crate) mod adjusted;
pub(crate) mod batches;
mod check;
mod depth;
pub(crate) mod distances;
pub(crate) mod far_groups;
pub(crate) mod frame;
mod metric;
pub(crate) mod outliers;
pub(crate) mod pipeline;
mod preparation;
mod reading;
mod shifts;
mod standardize;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod transform;
mod undo;

use self::adjusted::Profiles;
use self::batches::Correction;
pub use self::batches::Mixing;
use self::distances::Distances;
pub use self::metric::Metric;
use self::pipeline::Pipeline;
pub use self::preparation::{Preparation, Preprocess};
pub use self::table::Table;
use crate::error::ensure;
use crate::samples::{Annotations, Copies, ValueKind};
use crate::{Data, Error, Matrix, Observer, Result};

/// Everything that was learned about how to compare samples. It treats new ones as it did the first.
#[derive(Debug, Clone, PartialEq)]
pub struct Space {
    pub(crate) values: ValueKind,
    /// Of counts, the depth that 1% of the training samples fell short of. Else 0.
    pub(crate) shallow_depth: f64,
    /// How the input's cells became features, if it was a table.
    pub(crate) table: Option<Table>,
    pub(crate) input: Input,
    /// The adjusted divergence, if that is the metric.
    pub(crate) profiles: Option<Profiles>,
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
    /// Checks `data` and learns its preprocessing. Returns that with the distinct rows after it, and which rows those are.
    ///
    /// The result depends on the values alone, not on their precision or layout, and holds them as they came if
    /// nothing has to change.
    pub(crate) fn fit<'a>(
        data: Data<'a>,
        annotations: &Annotations,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<(Self, Matrix<'a>, Copies)> {
        preparation.check(metric)?;
        check_shape(&data)?;
        let preparation = &*batches::narrowed(preparation, annotations, (data.cols(), metric), observer)?;
        let mut shallow_depth = 0.0;
        let (values, input, rows) = if metric == Metric::Precomputed {
            let (distances, rows) = Distances::fit(data, observer)?;
            (ValueKind::Distances, Input::Distances(distances), rows)
        } else {
            let values = ValueKind::of(&data);
            if metric.is_divergence() || preparation.preprocess == Preprocess::LogNorm {
                shallow_depth = depth::shallow(&data);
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
        let is_graph = matches!((&input, &rows), (Input::Distances(_), Matrix::Sparse(_)));
        let targets = annotations.target.as_ref().map(|target| target.codes(false));
        let divisions: Vec<&[u32]> =
            annotations.batches.iter().map(|batches| &batches.codes[..]).chain(targets.as_deref()).collect();
        let copies = match preparation.keep_copies || is_graph {
            true => Copies::none(rows.rows()),
            false => Copies::find(&rows, &divisions),
        };
        let kept = &copies.first_row;
        if kept.len() == 1 {
            observer.notice(&format!("all {} samples are equal, so the map is a single point", rows.rows()));
        }
        let points = match (&input, rows) {
            (_, rows) if kept.len() == rows.rows() => rows,
            (Input::Distances(_), Matrix::Dense(distances)) => distances.gather_square(kept).into(),
            (_, rows) => rows.gather(kept),
        };
        Ok((
            Self { values, shallow_depth, table: None, input, profiles: None, correction: None },
            points,
            copies,
        ))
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
        Ok(Self {
            values: ValueKind::Unknown,
            shallow_depth: 0.0,
            table: None,
            input,
            profiles: None,
            correction: None,
        })
    }

    /// The space of the distances between so many samples, as they are.
    pub(crate) fn of_distances(samples: usize) -> Self {
        Self {
            values: ValueKind::Distances,
            input: Input::Distances(Distances::plain(samples, 1.0)),
            shallow_depth: 0.0,
            table: None,
            profiles: None,
            correction: None,
        }
    }

    /// New rows in this space. A row's result does not depend on the rows that come with it.
    pub(crate) fn apply<'a>(
        &self,
        data: &'a Data,
        copies: &Copies,
        observer: &dyn Observer,
    ) -> Result<Matrix<'a>> {
        match &self.input {
            Input::Features(pipeline) => self.widened(pipeline.apply(data, observer)?),
            Input::Distances(distances) => distances.apply(data, copies, observer),
        }
    }

    /// New `rows` with as many columns as the points, and no shift.
    pub(crate) fn widened<'m>(&self, rows: Matrix<'m>) -> Result<Matrix<'m>> {
        match &self.profiles {
            Some(profiles) if self.correction.is_some() => {
                Ok(profiles.with_shifts(&rows.to_sparse(), None)?.into())
            }
            _ => Ok(rows),
        }
    }

    /// `points` that were read from outside, without the columns of their shifts.
    pub(crate) fn measured<'m>(&self, points: &'m Matrix) -> Result<Matrix<'m>> {
        match (&self.profiles, points) {
            (Some(profiles), Matrix::Sparse(rows)) if self.correction.is_some() => {
                let counts = profiles.without_shifts(rows).map(Matrix::Sparse);
                counts.ok_or_else(|| Error::Input("its batch correction is unusable".into()))
            }
            _ => Ok(points.view()),
        }
    }

    /// How many values of a point a correction shifts.
    pub(crate) fn shiftable_columns(&self) -> usize {
        self.profiles.as_ref().map_or(self.point_columns(0), |profiles| profiles.width())
    }

    /// How many columns the points have for their shifts.
    pub(crate) fn shift_columns(&self) -> usize {
        self.correction.as_ref().and(self.profiles.as_ref()).map_or(0, |profiles| profiles.width())
    }

    /// How well the batches mixed before and after they were corrected, if they were.
    pub fn mixing(&self) -> Option<Mixing> {
        Some(self.correction.as_ref()?.mixing)
    }

    /// Fails if `data` is plainly another kind of values than this space was learned from.
    pub(crate) fn admit(&self, data: &Data) -> Result<()> {
        self.values.admit(data, self.relies_on_counts())
    }

    /// How many times more noisy than the shallow training samples a row of `data` is, if it is far shallower.
    pub(crate) fn shallowness(&self, data: &Data, row: usize) -> Option<f32> {
        // Counting noise grows with the inverse root of the depth.
        let ratio = (self.shallow_depth > 0.0).then(|| self.shallow_depth / 2.0 / depth::of(data, row))?;
        (ratio > 1.0).then_some(ratio.sqrt() as f32)
    }

    /// Whether the metric or the preprocessing takes the values for counts.
    pub fn relies_on_counts(&self) -> bool {
        self.pipeline().is_some_and(Pipeline::relies_on_counts)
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
        Some(self.pipeline()?.transform.cofactors()).filter(|cofactors| !cofactors.is_empty())
    }

    /// How many principal components are kept.
    pub fn components(&self) -> Option<usize> {
        Some(self.pipeline()?.pca.as_ref()?.count())
    }

    /// The factor that turns a dissimilarity between points into the units of the preprocessed input.
    pub fn distance_unit(&self) -> f64 {
        match &self.input {
            Input::Features(pipeline) => pipeline.distance_unit(),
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

    /// How many columns so many `points` have.
    pub(crate) fn point_columns(&self, points: usize) -> usize {
        self.pipeline().map_or(points, |pipeline| self.components().unwrap_or(pipeline.width()))
    }

    pub(crate) fn pipeline(&self) -> Option<&Pipeline> {
        match &self.input {
            Input::Features(pipeline) => Some(pipeline),
            Input::Distances(_) => None,
        }
    }

    /// Fails unless a preprocessing that was read from outside can be applied, and could have made `points`.
    pub(crate) fn check_input(&self, points: &Matrix, copies: &Copies) -> Result<()> {
        let is_sound = match &self.input {
            Input::Features(pipeline) => pipeline.could_make(points),
            Input::Distances(distances) => distances.could_make(points, copies),
        };
        ensure(is_sound, "its preprocessing and its training data do not agree")
    }

    /// As [`Space::check_input`], and the same for the divergence.
    pub(crate) fn check(&self, points: &Matrix, copies: &Copies) -> Result<()> {
        let points = &self.measured(points)?;
        self.check_input(points, copies)?;
        self.table.iter().try_for_each(|table| table.check(self.features()))?;
        ensure(self.shallow_depth >= 0.0, "it has a negative depth")?;
        let is_learned = self.profiles.as_ref().map(|profiles| profiles.is_sound(points.cols()));
        ensure(
            is_learned == (self.metric() == Metric::Adjusted).then_some(true),
            "its divergence is unusable",
        )
    }
}

fn check_shape(data: &Data) -> Result<()> {
    match (data.rows(), data.cols()) {
        (rows @ 0..2, _) => Err(Error::Input(format!(
            "a map needs at least 2 samples, and the input has {rows} sample{}",
            if rows == 1 { "" } else { "s" }
        ))),
        (rows, 0) => Err(Error::Input(format!("the input has {rows} samples and no features"))),
        _ => Ok(()),
    }
}
