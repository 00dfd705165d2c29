//! A loss of any type with its penalties. This is where the loops are compiled for each loss.

use std::sync::Arc;

use super::forces::positions::Vectors;
use super::forces::{Attractor, PairTable, Repeller, Visit, WeightedPoints};
use crate::error::require;
use crate::objective::{Kernel, Loss, Penalty, Sums, Total};
use crate::{Progress, Result};

/// What a map minimizes.
#[derive(Debug, Clone)]
pub struct Objective {
    pub(super) loss: Arc<dyn AnyLoss>,
    /// The factor on the attraction.
    pub(super) exaggeration: f64,
    pub(super) penalties: Vec<Penalty>,
}

impl Objective {
    /// `loss` alone, which is one of those in [`crate::objective`].
    pub fn new(loss: impl Loss) -> Self {
        Self { loss: Arc::new(loss), exaggeration: 1.0, penalties: Vec::new() }
    }

    /// The same cost with this factor on the attraction.
    pub fn exaggerated(self, exaggeration: f64) -> Self {
        Self { exaggeration, ..self }
    }

    /// The same cost with one more term. A new sample feels it only through its neighbors' positions.
    pub fn with(mut self, penalty: Penalty) -> Self {
        self.penalties.push(penalty);
        self
    }

    /// The same cost without its penalties.
    pub(crate) fn unpenalized(self) -> Self {
        Self { penalties: Vec::new(), ..self }
    }

    /// The similarity of two points in the map.
    pub fn kernel(&self) -> Kernel {
        self.loss.map_kernel()
    }

    /// Whether the loss has a value and a Z to report.
    pub(crate) fn is_normalized(&self) -> bool {
        self.loss.is_normalized()
    }

    /// Fails if a number is out of range.
    pub fn check(&self) -> Result<()> {
        require("exaggeration", self.exaggeration, 0.01..=1e6)?;
        self.penalties.iter().try_for_each(Penalty::check)
    }
}

/// A [`Loss`] whose type is hidden. Each call is a whole pass over many pairs, so its dispatch costs nothing.
pub(super) trait AnyLoss: std::fmt::Debug + Send + Sync {
    fn is_normalized(&self) -> bool;
    fn is_linear(&self) -> bool;
    fn map_kernel(&self) -> Kernel;
    fn total_of(&self, sums: Sums) -> Total;
    fn linearized_at(&self, attraction: Option<f64>) -> Arc<dyn AnyLoss>;
    fn pull(&self, edges: &mut Attractor, visit: Visit, positions: &Vectors, forces: &mut Vectors) -> f64;
    fn push(
        &self,
        pairs: &mut Repeller,
        step: usize,
        at: &Vectors,
        forces: &mut Vectors,
        progress: &Progress,
    ) -> Result<f64>;
    fn both(
        &self,
        table: &PairTable,
        visit: Visit,
        at: &Vectors,
        forces: [&mut Vectors; 2],
        progress: &Progress,
    ) -> Result<[f64; 2]>;
    fn sum(&self, points: &mut WeightedPoints, at: &[f32]) -> [f32; 3];
}

impl<L: Loss> AnyLoss for L {
    fn is_normalized(&self) -> bool {
        L::IS_NORMALIZED
    }

    fn is_linear(&self) -> bool {
        L::IS_LINEAR
    }

    fn map_kernel(&self) -> Kernel {
        self.kernel()
    }

    fn total_of(&self, sums: Sums) -> Total {
        self.total(sums)
    }

    fn linearized_at(&self, attraction: Option<f64>) -> Arc<dyn AnyLoss> {
        Arc::new(self.linearized(attraction))
    }

    fn pull(&self, edges: &mut Attractor, visit: Visit, positions: &Vectors, forces: &mut Vectors) -> f64 {
        edges.pull(*self, visit, positions, forces)
    }

    fn push(
        &self,
        pairs: &mut Repeller,
        step: usize,
        at: &Vectors,
        forces: &mut Vectors,
        progress: &Progress,
    ) -> Result<f64> {
        pairs.push(*self, step, at, forces, progress)
    }

    fn both(
        &self,
        table: &PairTable,
        visit: Visit,
        at: &Vectors,
        forces: [&mut Vectors; 2],
        progress: &Progress,
    ) -> Result<[f64; 2]> {
        table.forces(*self, visit == Visit::Measure, at, forces, progress)
    }

    fn sum(&self, points: &mut WeightedPoints, at: &[f32]) -> [f32; 3] {
        points.sum(*self, at)
    }
}
