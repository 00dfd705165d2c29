//! Making points: of the samples that a space is learned from, and of new samples in that space.

use std::sync::Arc;

use super::hubness;
use super::points::Points;
use crate::samples::{Annotations, Copies, Labels};
use crate::space::{Learning, Mixing, Preparation, Reduced, Size, Space};
use crate::{Data, Matrix, Metric, Observer, Progress, Result, Samples, Silent, with_threads};

impl<'a> Points<'a> {
    /// Checks and preprocesses `samples`, merges copies of a row, and learns what `metric` needs.
    pub fn fit(
        samples: Samples<'a>,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::fit_if(samples, preparation, metric, seed, observer, &|_| Ok(()))
    }

    /// As [`Points::fit`], but `admit` sees how large the points will be, and can refuse them before the longer work.
    pub(crate) fn fit_if(
        Samples { data, annotations }: Samples<'a>,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
        admit: &dyn Fn(Size) -> Result<()>,
    ) -> Result<Self> {
        let learning = Learning { annotations: &annotations, preparation, metric, seed, admit, observer };
        Self::completed(learning.reduce(data)?, annotations, seed, observer)
    }

    /// One point for each row of `matrix`, with no preprocessing.
    pub(crate) fn as_given(
        matrix: Matrix<'a>,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (rows, cols) = (matrix.rows(), matrix.cols());
        ensure!(rows != 0 && cols != 0, "cannot search a matrix of {rows} samples and {cols} features")?;
        let (mut space, progress) = (Space::of_points(&matrix, metric)?, Progress::polling(observer));
        space.learn_divergence(&matrix, seed, &progress)?;
        Self::new(space, matrix, Copies::none(rows), Annotations::default(), &progress)?
            .with_hubness(seed, observer)
    }

    /// The points, corrected for their batches and for hubs.
    fn completed(
        Reduced { space, points: matrix, counts, copies }: Reduced<'a>,
        annotations: Annotations,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (space, copies, annotations) = (space.into(), copies.into(), annotations.into());
        let mut points = Self { matrix, counts, space, copies, annotations, hubness: Arc::default() };
        points.correct(seed, observer)?;
        points.with_hubness(seed, observer)
    }

    /// The points with what keeps them from being hubs, if their metric has that. Those that have theirs already keep it.
    pub(crate) fn with_hubness(mut self, seed: u64, observer: &dyn Observer) -> Result<Self> {
        let known = std::mem::take(&mut self.hubness);
        let mut hubness = hubness::corrections(&self, seed, observer)?;
        hubness[..known.len()].copy_from_slice(&known);
        Ok(Self { hubness: hubness.into(), ..self })
    }

    /// Learns the effects of the batches, if there are several, and takes them out.
    fn correct(&mut self, seed: u64, observer: &dyn Observer) -> Result<()> {
        let annotations = Arc::clone(&self.annotations);
        let Some(batches) = &annotations.batches else { return Ok(()) };
        let by_point = |labels: &Labels| {
            Vec::from_iter(self.copies.first_row.iter().map(|&row| labels.codes[row as usize]))
        };
        let (codes, conditions) = (by_point(batches), annotations.preserved.as_ref().map(by_point));
        if codes.iter().all(|&code| code == codes[0]) {
            observer.notice("all the samples are of one batch, so there is nothing to correct");
            return Ok(());
        }
        if let Some((preserved, conditions)) = annotations.preserved.as_ref().zip(conditions.as_ref()) {
            let mut only = vec![None; preserved.classes.len()];
            if codes
                .iter()
                .zip(conditions)
                .all(|(code, &condition)| *only[condition as usize].get_or_insert(code) == code)
            {
                let name = &preserved.name;
                observer.notice(&format!(
                    "each class of {name} has only one batch, so nothing is left to correct"
                ));
            }
        }
        let (before, progress) = (self.sampled_mixing(batches, seed)?, Progress::polling(observer));
        let design = ((&codes[..], batches.classes.len()), conditions.as_deref());
        self.matrix = Arc::make_mut(&mut self.space).fit_correction(&self.matrix, design, seed, &progress)?;
        let mixing = Mixing { before, after: self.sampled_mixing(batches, seed)? };
        Arc::make_mut(&mut self.space).set_mixing(mixing);
        Ok(())
    }

    /// The rows of `data` as points of this space, less the effects of their batches. Unless `any_values` is set, they must
    /// be the same kind of values as these points were made of.
    ///
    /// A row's point does not depend on the other rows, except in a batch that these points do not have. The result's space
    /// has learned any such batch, and its batches have the classes of these points, followed by the new ones. Without
    /// `batches`, a corrected space takes each row for one of the known batch that it is most like.
    pub(crate) fn locate<'d>(
        &self,
        data: &'d Data,
        batches: Option<&Labels>,
        any_values: bool,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Points<'d>> {
        let (rows, progress) = (self.space.apply(data, &self.copies, observer)?, Progress::polling(observer));
        if !any_values {
            self.space.admit(data)?;
        }
        let (matrix, counts) = self.space.sketched(rows, &progress)?;
        let known = (&self.matrix, self.annotations.batches.as_ref());
        let Some(corrected) = self.space.corrected(&matrix, batches, known, seed, &progress)? else {
            return Ok(Points { counts, ..self.beside(matrix) });
        };
        let annotations = Annotations { batches: Some(corrected.batches), ..Annotations::default() }.into();
        let space = corrected.space.map_or_else(|| Arc::clone(&self.space), Arc::new);
        Ok(Points { counts, space, annotations, ..self.beside(corrected.points) })
    }

    /// The points at which a placement finds the rows of `data`, whose features are those of this space in its order.
    pub fn of_new<'d>(
        &self,
        data: &'d Data,
        batches: Option<&Labels>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Points<'d>> {
        with_threads(None, || self.locate(data, batches, true, seed, observer))
    }

    /// For each class of the `batches` of the rows of `data`, the batch of these points that a placement takes it for.
    pub fn known_batches(&self, data: &Data, batches: &Labels) -> Result<Vec<Option<u32>>> {
        let Some(known) = &self.annotations.batches else { return Ok(vec![None; batches.classes.len()]) };
        with_threads(None, || {
            let rows = self.space.apply(data, &self.copies, &Silent)?;
            self.space.identify(&self.space.sketched(rows, &Progress::polling(&Silent))?.0, batches, known)
        })
    }
}

#[cfg(test)]
impl<'a> Points<'a> {
    pub(crate) fn of(matrix: impl Into<Matrix<'a>>, metric: Metric) -> Self {
        Self::as_given(matrix.into(), metric, 1, &Silent).unwrap()
    }
}
