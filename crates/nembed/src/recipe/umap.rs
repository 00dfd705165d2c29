//! UMAP: a fuzzy graph, under cross-entropy with negative sampling.

use serde::{Deserialize, Serialize};

use super::{Common, Recipe};
use crate::affinity::Kernel;
use crate::error::require;
use crate::optimize::{Anchor, Optimized, UmapDescent, descend_umap};
use crate::{Csr, Map, Metric, Observer, Result, Start};

/// UMAP. The settings have umap-learn's meanings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Umap {
    /// The settings that every method has.
    pub common: Common,
    /// How samples are compared.
    pub metric: Metric,
    /// The size of a neighborhood, the sample itself included.
    pub n_neighbors: usize,
    /// How close points may sit in the map.
    pub min_dist: f64,
    /// The scale of the map's kernel.
    pub spread: f64,
    /// The kernel 1 / (1 + a d²ᵇ) as `(a, b)`; `None` fits it to `min_dist` and `spread`.
    pub curve: Option<(f64, f64)>,
    /// How many steps to take; `None` chooses by size.
    pub epochs: Option<usize>,
    /// A factor on the step size.
    pub learning_rate: f64,
    /// Repelling pairs per attracting pair.
    pub negative_sample_rate: usize,
    /// A factor on the repulsion.
    pub repulsion_strength: f64,
    /// From the fuzzy intersection (0) to the fuzzy union (1) of the two directions of an edge.
    pub set_op_mix_ratio: f64,
    /// How many neighbors are fully connected to each sample.
    pub local_connectivity: f64,
}

impl Default for Umap {
    fn default() -> Self {
        Self {
            common: Common { start: Start::Spectral, ..Common::default() },
            metric: Metric::Euclidean,
            n_neighbors: 15,
            min_dist: 0.1,
            spread: 1.0,
            curve: None,
            epochs: None,
            learning_rate: 1.0,
            negative_sample_rate: 5,
            repulsion_strength: 1.0,
            set_op_mix_ratio: 1.0,
            local_connectivity: 1.0,
        }
    }
}

impl Umap {
    fn descent<'a>(&self, points: usize, anchor: Option<Anchor<'a>>) -> UmapDescent<'a> {
        UmapDescent {
            curve: self.curve.unwrap_or_else(|| fit_curve(self.min_dist, self.spread)),
            epochs: self.epochs.unwrap_or(if points <= 10_000 { 500 } else { 200 }),
            learning_rate: self.learning_rate,
            negative_sample_rate: self.negative_sample_rate,
            repulsion_strength: self.repulsion_strength,
            anchor,
            seed: self.common.seed,
        }
    }
}

impl Recipe for Umap {
    fn check(&self) -> Result<()> {
        require("n_neighbors", self.n_neighbors as f64, 2.0..)?;
        require("spread", self.spread, 1e-2..=1e2)?;
        require("min_dist", self.min_dist, 0.0..=self.spread)?;
        require("set_op_mix_ratio", self.set_op_mix_ratio, 0.0..=1.0)?;
        require("local_connectivity", self.local_connectivity, 0.0..)?;
        self.descent(0, None).check()
    }

    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()> {
        if self.n_neighbors > points {
            observer.notice(&format!(
                "n_neighbors {} is more than the {points} distinct samples; using {points}",
                self.n_neighbors
            ));
            self.n_neighbors = points;
        }
        let descent = self.descent(points, None);
        (self.curve, self.epochs) = (Some(descent.curve), Some(descent.epochs));
        Ok(())
    }

    fn neighbors(&self) -> Option<usize> {
        Some(self.n_neighbors.saturating_sub(1))
    }

    fn kernel(&self) -> Kernel {
        Kernel::Fuzzy { local_connectivity: self.local_connectivity, mix: self.set_op_mix_ratio }
    }

    fn start_size(&self) -> f32 {
        (3.0 * self.spread) as f32
    }

    /// Adam's steps have a fixed length, so a layout of any size is centered and made 10 wide, as in umap-learn.
    fn adopt(&self, layout: Map) -> Map {
        let range = |col: usize| {
            layout.values()[col..]
                .iter()
                .step_by(layout.cols())
                .fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)))
        };
        let ranges: Vec<(f32, f32)> = (0..layout.cols()).map(range).collect();
        let width = ranges.iter().map(|(low, high)| high - low).fold(1e-30, f32::max);
        Map::from_fn(layout.rows(), layout.cols(), |row, col| {
            (layout.row(row)[col] - ranges[col].0.midpoint(ranges[col].1)) / width * 10.0
        })
    }

    fn optimize(
        &self,
        graph: &Csr,
        start: &Map,
        anchor: Option<Anchor>,
        observer: &dyn Observer,
    ) -> Result<Optimized> {
        descend_umap(graph, start, &self.descent(start.rows(), anchor), observer)
    }
}

/// The `(a, b)` for which 1 / (1 + a d²ᵇ) is nearest, by least squares on 300 distances up to 3 · `spread`,
/// to a curve that is 1 up to `min_dist` and then decays as exp(−d / `spread`).
fn fit_curve(min_dist: f64, spread: f64) -> (f64, f64) {
    // Gauss-Newton in (ln a, b), with distances in units of `spread`.
    let (mut log_a, mut b) = (0.0, 1.0);
    for _ in 0..40 {
        let (mut aa, mut ab, mut bb, mut along_a, mut along_b) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for distance in (1..300).map(|step| 3.0 * f64::from(step) / 299.0) {
            let value = 1.0 / (1.0 + f64::exp(log_a + 2.0 * b * distance.ln()));
            let residual = (min_dist / spread - distance).min(0.0).exp() - value;
            let by_a = -value * (1.0 - value);
            let by_b = by_a * 2.0 * distance.ln();
            (aa, ab, bb) = (aa + by_a * by_a, ab + by_a * by_b, bb + by_b * by_b);
            (along_a, along_b) = (along_a + by_a * residual, along_b + by_b * residual);
        }
        let determinant = aa * bb - ab * ab;
        log_a += (bb * along_a - ab * along_b) / determinant;
        b += (aa * along_b - ab * along_a) / determinant;
    }
    (log_a.exp() / spread.powf(2.0 * b), b)
}

#[cfg(test)]
mod tests {
    use super::fit_curve;

    #[test]
    fn the_curve_is_the_least_squares_fit() {
        // From SciPy's curve_fit.
        for (min_dist, spread, expected) in [
            (0.1, 1.0, (1.576943, 0.895061)),
            (0.0, 1.0, (1.932808, 0.790495)),
            (1.0, 1.0, (0.114976, 1.929237)),
            (0.5, 2.0, (0.258879, 1.057500)),
        ] {
            let (a, b) = fit_curve(min_dist, spread);
            assert!((a / expected.0 - 1.0).abs() < 1e-4 && (b - expected.1).abs() < 1e-4, "{a} {b}");
        }
    }
}
