//! Making points: of the samples that a space is learned from, and of new samples in that space.

use std::sync::Arc;

use super::hubness;
use super::mixing::sampled_mixing;
use super::points::Points;
use crate::samples::{Annotations, Copies, Labels};
use crate::space::batches::members_by_batch;
use crate::space::{Preparation, Space};
use crate::{Data, Dense, Matrix, Metric, Observer, Progress, Result, Samples, Stage};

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

    /// As [`Points::fit`], but `admit` sees the distinct rows first, and can refuse them before the longer work.
    pub(crate) fn fit_if(
        Samples { data, annotations }: Samples<'a>,
        preparation: &Preparation,
        metric: Metric,
        seed: u64,
        observer: &dyn Observer,
        admit: &dyn Fn(&Matrix) -> Result<()>,
    ) -> Result<Self> {
        let (space, rows, copies) = Space::fit(data, &annotations, preparation, metric, seed, observer)?;
        // Counts are about to become sketches, whose size is not known yet.
        admit(&if metric == Metric::Adjusted { Dense::zeros(rows.rows(), 0).into() } else { rows.view() })?;
        Self::learn(space, rows, copies, annotations, seed, observer)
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
        let space = Space::of_points(&matrix, metric)?;
        Self::learn(space, matrix, Copies::none(rows), Annotations::default(), seed, observer)
    }

    fn learn(
        mut space: Space,
        rows: Matrix<'a>,
        copies: Copies,
        annotations: Annotations,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let progress = Progress::new(observer, Stage::Prepare, 2);
        space.learn_divergence(&rows, seed, &progress)?;
        let mut points = Self::new(space, rows, copies, annotations, &progress)?;
        progress.advance(1)?;
        points.correct(seed, observer)?;
        progress.advance(1)?;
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
        let Some(batches) = &self.annotations.batches else { return Ok(()) };
        let members = members_by_batch(batches, self.copies.first_row.iter().map(|&row| row as usize))?;
        if members.iter().filter(|members| !members.is_empty()).count() < 2 {
            observer.notice("all the samples are of one batch, so there is nothing to correct");
            return Ok(());
        }
        let (before, progress) = (sampled_mixing(self, batches, seed)?, Progress::polling(observer));
        let mut correction = self.space.fit_correction(&self.matrix, &members, seed, &progress)?;
        self.matrix = correction.apply(&self.matrix, &members, &correction.effects, &progress)?;
        (correction.mixing.before, correction.mixing.after) = (before, sampled_mixing(self, batches, seed)?);
        Arc::make_mut(&mut self.space).adopt(correction);
        Ok(())
    }

    /// The rows of `data` as points of this space, less the effects of any `batches`. Unless `any_values` is set, they must
    /// be the same kind of values as these points were made of.
    ///
    /// A row's point does not depend on the other rows, except in a batch that these points do not have.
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
            self.space.values.admit(data, self.space.relies_on_counts())?;
        }
        let (mut matrix, counts) = self.space.sketched(rows, &progress)?;
        if let Some(batches) = batches {
            let known = self.annotations.batches.as_ref().map_or(&[][..], |batches| &batches.classes);
            matrix = self.space.corrected(&matrix, batches, (&self.matrix, known), seed, &progress)?;
        }
        Ok(Points { counts, ..self.beside(matrix) })
    }
}

#[cfg(test)]
impl<'a> Points<'a> {
    pub(crate) fn of(matrix: impl Into<Matrix<'a>>, metric: Metric) -> Self {
        Self::as_given(matrix.into(), metric, 1, &crate::Silent).unwrap()
    }
}
