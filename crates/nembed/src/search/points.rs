//! Samples as the stages see them.

use std::sync::Arc;

use super::neighbors::Neighbors;
use crate::parallel::Parallel;
use crate::samples::{Annotations, Copies, RowTable, ValueKind};
use crate::space::batches::WIDEST;
use crate::space::distances::Distances;
use crate::space::{Input, Space};
use crate::{Csr, Data, Dense, Matrix, Progress, Result};

/// The distinct samples in their fitted space, ready to be searched.
#[derive(Debug, Clone, PartialEq)]
pub struct Points<'a> {
    pub(crate) matrix: Matrix<'a>,
    /// The counts behind the sketches in `matrix`, if the adjusted divergence compares their profiles too.
    pub(crate) counts: Option<Csr<'a>>,
    pub(crate) space: Arc<Space>,
    pub(crate) copies: Arc<Copies>,
    pub(crate) annotations: Arc<Annotations>,
    /// What the adjusted divergence adds to every dissimilarity to a point, so that none is a hub; else empty.
    pub(crate) hubness: Arc<[f32]>,
}

/// What is known of the points.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Geometry<'a> {
    /// Their coordinates.
    Features(&'a Matrix<'a>),
    /// The distances of all pairs.
    Distances(&'a Dense<'a>),
    /// The distances of near pairs alone.
    Graph,
}

impl<'a> Points<'a> {
    /// The points of preprocessed `rows`, before any correction for batches or hubs.
    pub(crate) fn new(
        space: Space,
        rows: Matrix<'a>,
        copies: Copies,
        annotations: Annotations,
        progress: &Progress,
    ) -> Result<Self> {
        let (matrix, counts) = space.sketched(rows, progress)?;
        let (space, copies, annotations) = (space.into(), copies.into(), annotations.into());
        Ok(Self { matrix, counts, space, copies, annotations, hubness: Arc::default() })
    }

    /// One point for each row of a graph whose values are known to be distances.
    pub(crate) fn of_lengths(lengths: Csr<'a>, annotations: Annotations) -> Self {
        let input = Input::Distances(Distances::plain(lengths.rows(), 1.0));
        let (space, copies) =
            (Space::new(ValueKind::Distances, input).into(), Copies::none(lengths.rows()).into());
        let (matrix, annotations) = (lengths.into(), annotations.into());
        Self { matrix, counts: None, space, copies, annotations, hubness: Arc::default() }
    }

    /// How many points there are.
    pub fn count(&self) -> usize {
        self.matrix.rows()
    }

    /// How many samples they stand for.
    pub fn samples(&self) -> usize {
        self.copies.point_of_row.len()
    }

    /// One row per point: its preprocessed values, its sketch under [`crate::Metric::Adjusted`], or its precomputed distances.
    pub fn matrix(&self) -> &Matrix<'a> {
        &self.matrix
    }

    /// One row per point: the coordinates in which neighbors are found, after any batch correction.
    ///
    /// `None` for precomputed distances, and for sparse rows of many features.
    pub fn latent(&self) -> Option<Dense<'_>> {
        match self.geometry() {
            Geometry::Features(Matrix::Sparse(sparse)) if sparse.cols() > WIDEST => None,
            Geometry::Features(matrix) => self.scaled_sketches().or_else(|| Some(matrix.to_dense())),
            _ => None,
        }
    }

    /// The counts of the points, if they are compared as such.
    pub(crate) fn counts(&self) -> Option<&Csr<'a>> {
        match &self.matrix {
            Matrix::Sparse(counts) if self.space.metric().is_divergence() => Some(counts),
            _ => self.counts.as_ref(),
        }
    }

    /// How the points were made, and are compared.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Which samples each point stands for.
    pub fn copies(&self) -> &Copies {
        &self.copies
    }

    /// The samples' batches and labels, and the features' names.
    pub fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    /// `neighbors` of the points, which were made from `data`, with distances in the units of the preprocessed input.
    pub fn in_input_units(&self, neighbors: Neighbors, data: &Data) -> Neighbors {
        let mut neighbors = neighbors.scaled(self.space.distance_unit());
        let Some(distance) = self.space.unnarrowed_distance(data) else { return neighbors };
        let row_of = |point: usize| self.copies.first_row.get(point).map_or(usize::MAX, |&row| row as usize);
        neighbors.lists_mut().enumerate().par_for_each(|(point, (ids, distances))| {
            let measure = |&id: &u32| (distance(row_of(point), row_of(id as usize)) as f32, id);
            let mut list: Vec<_> = ids.iter().map(measure).collect();
            list.sort_by(|a, b| a.0.total_cmp(&b.0));
            list.into_iter().enumerate().for_each(|(place, pair)| (distances[place], ids[place]) = pair);
        });
        neighbors
    }

    /// The same points, borrowed.
    pub fn view(&self) -> Points<'_> {
        let (matrix, counts) = (self.matrix.view(), self.counts.as_ref().map(Csr::view));
        let (space, copies, annotations) =
            (self.space.clone(), self.copies.clone(), self.annotations.clone());
        Points { matrix, counts, space, copies, annotations, hubness: self.hubness.clone() }
    }

    /// The same points, copied if they are borrowed.
    pub fn into_owned(self) -> Points<'static> {
        let Self { matrix, counts, space, copies, annotations, hubness } = self;
        let (matrix, counts) = (matrix.into_owned(), counts.map(Csr::into_owned));
        Points { matrix, counts, space, copies, annotations, hubness }
    }

    pub(crate) fn geometry(&self) -> Geometry<'_> {
        match (&self.space.input, &self.matrix) {
            (Input::Features(_), matrix) => Geometry::Features(matrix),
            (Input::Distances(_), Matrix::Dense(distances)) => Geometry::Distances(distances),
            (Input::Distances(_), Matrix::Sparse(_)) => Geometry::Graph,
        }
    }

    /// The sketches at the lengths at which they are compared, if the points are sketches.
    pub(super) fn scaled_sketches(&self) -> Option<Dense<'static>> {
        Some(self.space.divergence.as_ref()?.scaled(&self.matrix.to_dense()))
    }

    /// Other points of the same space, one for each row of `matrix`.
    pub(crate) fn beside<'b>(&self, matrix: Matrix<'b>) -> Points<'b> {
        let (space, copies) = (self.space.clone(), Copies::none(matrix.rows()).into());
        Points { matrix, counts: None, space, copies, annotations: Arc::default(), hubness: Arc::default() }
    }

    /// Some of the points, in the same space.
    pub(crate) fn gather(&self, ids: &[u32]) -> Points<'static> {
        Points {
            counts: self.counts.as_ref().map(|counts| counts.gather(ids)),
            hubness: ids.iter().filter_map(|&id| self.hubness.get(id as usize).copied()).collect(),
            ..self.beside(self.matrix.gather(ids))
        }
    }

    /// These points, which must have features, and then `others` of the same space, which have no hub correction yet.
    pub(crate) fn followed_by(&self, others: &Points) -> Result<Points<'static>> {
        let stack = |(own, others): (&Csr, &Csr)| Matrix::Sparse(own.view()).stacked(&others.view().into());
        let counts = self.counts.as_ref().zip(others.counts.as_ref()).map(stack).transpose()?;
        let all = self.beside(self.matrix.stacked(&others.matrix)?);
        Ok(Points { counts: counts.map(Matrix::into_sparse), hubness: self.hubness.clone(), ..all })
    }

    /// The first of these points that equals `point` of `others`. `table` is that of their matrix.
    pub(crate) fn find(&self, table: &RowTable, others: &Points, point: usize) -> Option<u32> {
        let counts = self.counts.as_ref().zip(others.counts.as_ref());
        table.equal_to(&self.matrix, &others.matrix, point).find(|&found| {
            let stored =
                |counts: &'_ Csr<'_>, row| Vec::from_iter(counts.entries(row).filter(|entry| entry.1 != 0.0));
            counts.is_none_or(|(own, others)| stored(own, found as usize) == stored(others, point))
        })
    }

    /// Which of these points are copies of each other.
    pub(crate) fn find_copies(&self) -> Copies {
        let of_counts = self.counts.as_ref().map(|counts| Copies::find(&counts.view().into(), &[]));
        Copies::among(
            &self.matrix,
            self.space.metric().compares_sets(),
            &Vec::from_iter(of_counts.iter().map(Copies::point_of_row)),
        )
    }

    /// Fails unless points that were read from outside can be searched.
    pub(crate) fn check(&self) -> Result<()> {
        self.space.check(&self.matrix, self.counts.as_ref(), &self.copies)?;
        let corrected = if self.space.divergence.is_some() { self.count() } else { 0 };
        let lengths = (self.copies.first_row.len(), self.hubness.len());
        ensure!(self.count() > 0 && lengths == (self.count(), corrected), "its arrays differ in length")?;
        ensure!(self.hubness.iter().all(|value| (0.0..=4.0).contains(value)), "its hubness is out of range")
    }
}
