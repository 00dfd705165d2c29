//! From an input to its points: a space is learned from a sample, and then reduces the rows block by block.

use super::batches;
use super::fitted::{Input, Space};
use super::metric::Metric;
use super::preparation::Preparation;
use crate::data::for_each_block;
use crate::observer::Quiet;
use crate::samples::{Annotations, Copies};
use crate::space::adjusted::RANK;
use crate::{Blocks, Csr, Data, Dense, Error, Matrix, Observer, Progress, Result, Stage, memory};

/// The distinct samples of an input, in the space that was learned from it.
pub(crate) struct Reduced<'a> {
    pub space: Space,
    pub points: Matrix<'a>,
    /// The counts behind sketches, if their profiles are compared.
    pub counts: Option<Csr<'a>>,
    pub copies: Copies,
}

/// What the memory of a fit depends on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    pub points: usize,
    /// How many numbers the points hold in all.
    pub values: f64,
    /// The bytes of the points that are not in memory yet.
    pub unmade: f64,
}

impl Size {
    pub fn of(points: &Matrix) -> Self {
        Self { points: points.rows(), values: points.values().len() as f64, unmade: 0.0 }
    }

    /// That of so many dense `points` which are yet to be made.
    fn to_come(points: usize, width: usize) -> Self {
        Self { points, values: points as f64 * width as f64, unmade: 4.0 * points as f64 * width as f64 }
    }
}

/// Everything that a space is learned by, besides the values.
#[derive(Clone, Copy)]
pub(crate) struct Learning<'a> {
    pub annotations: &'a Annotations,
    pub preparation: &'a Preparation,
    pub metric: Metric,
    pub seed: u64,
    /// It can refuse the points before the longer work.
    pub admit: &'a dyn Fn(Size) -> Result<()>,
    pub observer: &'a dyn Observer,
}

impl Learning<'_> {
    /// The result depends on the values alone: not on their precision, their layout, or the blocks that they come in.
    pub fn reduce<'d>(self, data: Blocks<'d>) -> Result<Reduced<'d>> {
        let Self { annotations, preparation, metric, seed, admit, observer } = self;
        preparation.check(metric)?;
        let (rows, plural) = (data.rows(), if data.rows() == 1 { "" } else { "s" });
        ensure!(rows >= 2, "a map needs at least 2 samples, and the input has {rows} sample{plural}")?;
        ensure!(data.cols() > 0, "the input has {rows} samples and no features")?;
        let preparation = &*batches::narrowed(preparation, annotations, (data.cols(), metric), observer)?;
        let learning = Learning { preparation, ..self };

        // Points that are as large as their rows must all be held anyway, and so must rows that are smoothed together.
        let width = preparation.pca.or((metric == Metric::Adjusted).then_some(RANK + 2));
        let width = width.filter(|_| annotations.timeline.is_none() && metric != Metric::Precomputed);
        if let Some((width, sample)) = width.and_then(|width| Some((width, data.sampled_rows(seed)?))) {
            admit(Size::to_come(rows, width.min(data.cols())))?;
            let in_input = |error| renumbered(error, |place| sample[place] as usize);
            let progress = Progress::new(observer, Stage::Prepare, sample.len());
            let space =
                learning.space_of(data.gather(&sample, &|rows| progress.advance(rows))?).map_err(in_input)?;
            if !space.divergence.as_ref().is_some_and(|divergence| divergence.compares_profiles) {
                let points = space.points_of(&data, observer)?.into();
                let (points, copies) = learning.distinct(&space, points);
                return Ok(Reduced { space, points, counts: None, copies });
            }
        }
        if data.held().is_none() {
            let unmade = data.unread_bytes();
            admit(Size { points: rows, values: unmade / 4.0, unmade })?;
        }
        learning.reduce_whole(data.into_whole()?)
    }

    /// Where the sample is all of `data`, its points are the result. They hold it as it came if nothing has to change.
    fn reduce_whole(self, data: Data) -> Result<Reduced> {
        let Self { annotations, preparation, metric, seed, admit, observer } = self;
        let timeline = annotations.timeline.as_ref();
        let (mut space, rows) = Space::fit(data, timeline, preparation, metric, seed, observer)?;
        let (rows, copies) = self.distinct(&space, space.projected(rows, observer)?);
        admit(if metric == Metric::Adjusted { Size::to_come(rows.rows(), RANK) } else { Size::of(&rows) })?;
        let progress = Progress::new(observer, Stage::Prepare, 1);
        space.learn_divergence(&rows, seed, &progress)?;
        let (points, counts) = space.sketched(rows, &progress)?;
        progress.advance(1).map(|()| Reduced { space, points, counts, copies })
    }

    fn space_of(self, sample: Data) -> Result<Space> {
        let Self { preparation, metric, seed, observer, .. } = self;
        let (mut space, rows) = Space::fit(sample, None, preparation, metric, seed, observer)?;
        if metric == Metric::Adjusted {
            let kept = Copies::find(&rows, &[]).first_row;
            let rows = if kept.len() == rows.rows() { rows } else { rows.gather(&kept) };
            space.learn_divergence(&rows, seed, &Progress::polling(observer))?;
        }
        Ok(space)
    }

    /// The distinct ones of `rows`, and which those are.
    fn distinct<'m>(self, space: &Space, rows: Matrix<'m>) -> (Matrix<'m>, Copies) {
        let Annotations { batches, target, .. } = self.annotations;
        let is_graph = matches!((&space.input, &rows), (Input::Distances(_), Matrix::Sparse(_)));
        let targets = target.as_ref().map(|target| target.codes(false));
        let divisions = Vec::from_iter(batches.iter().map(|own| &own.codes[..]).chain(targets.as_deref()));
        let copies = match self.preparation.keep_copies || is_graph {
            true => Copies::none(rows.rows()),
            false => Copies::among(&rows, self.metric.compares_sets(), &divisions),
        };
        let (kept, count) = (&copies.first_row, rows.rows());
        if kept.len() == 1 {
            self.observer.notice(&format!("all {count} samples are equal, so the map is a single point"));
        }
        let points = match (&space.input, rows) {
            (_, rows) if kept.len() == count => rows,
            (Input::Distances(_), Matrix::Dense(distances)) => distances.gather_square(kept).into(),
            (_, rows) => rows.gather(kept),
        };
        (points, copies)
    }
}

impl Space {
    /// The points of a `block` of the input that begins at row `first`, before any correction for batches. The space must
    /// have a PCA or sketches.
    pub fn reduce(&self, block: &Data, first: usize, observer: &dyn Observer) -> Result<Dense<'static>> {
        let pipeline = self.pipeline().filter(|pipeline| pipeline.pca.is_some() || self.divergence.is_some());
        let Some(pipeline) = pipeline else { bail!("this space keeps every feature, so it reduces nothing") };
        let rows =
            pipeline.apply(block, &Quiet(observer)).map_err(|error| renumbered(error, |row| first + row))?;
        Ok(match self.sketched(rows, &Progress::polling(observer))?.0 {
            Matrix::Dense(points) => points.into_owned(),
            Matrix::Sparse(points) => points.to_dense(),
        })
    }

    /// How many numbers [`Space::reduce`] makes of a row.
    pub fn reduced_width(&self) -> usize {
        self.point_columns(0)
    }

    /// The point of each row of `data`.
    fn points_of(&self, data: &Blocks, observer: &dyn Observer) -> Result<Dense<'static>> {
        let (rows, width) = (data.rows(), self.reduced_width());
        memory::require(
            4.0 * rows as f64 * width as f64,
            format!("reducing {rows} samples"),
            "fit on a sample",
        )?;
        let (mut values, progress) =
            (Vec::with_capacity(rows * width), Progress::new(observer, Stage::Reduce, rows));
        let mut take = |points: &[f32]| {
            values.extend_from_slice(points);
            progress.advance(points.len() / width)
        };
        match data.reduced(&|| self.to_bytes())? {
            Some(points) => {
                for_each_block(&*points, &mut |_, block| take(block.to_matrix().to_dense().values()))
            }
            None => data.for_each(&mut |first, block| {
                block
                    .slices()
                    .try_for_each(|(row, part)| take(self.reduce(&part, first + row, observer)?.values()))
            }),
        }?;
        Dense::new(rows, width, values)
    }
}

/// `error`, with the sample that it names under its `number` in the input.
fn renumbered(mut error: Error, number: impl Fn(usize) -> usize) -> Error {
    if let Error::Value { sample, .. } = &mut error {
        *sample = number(*sample);
    }
    error
}
