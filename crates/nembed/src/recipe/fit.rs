//! What a fit returns.

use std::time::Duration;

use super::{Method, Neighborhood};
use crate::neighbors::{Index, Isolation, Search};
use crate::optimize::Cost;
use crate::{Csr, Dense, Map, Observer, Result, Stage, Start, memory, with_threads};

/// A map, and how it was made.
#[derive(Debug, Clone)]
pub struct Fit<'a> {
    /// One row per input row.
    pub map: Map,
    /// The settings, with every automatic or clamped one as it was used.
    pub method: Method,
    /// The start that was really used.
    pub start: Start,
    /// How many steps were taken.
    pub iterations: usize,
    /// The final KL divergence or Hellinger distance; `None` for UMAP.
    pub divergence: Option<f64>,
    /// The cost along the way: at every step of p-SNE, at intervals for t-SNE, never for UMAP.
    pub history: Vec<Cost>,
    /// Z = Σ 1 / (1 + |yᵢ − yⱼ|²) over all ordered pairs of points in the final map; `None` for UMAP.
    pub partition: Option<f64>,
    /// The symmetric affinities between the points.
    pub graph: Csr<'static>,
    /// The points, with up to 15 of their nearest neighbors.
    pub neighborhood: Neighborhood<'a>,
    /// Each point's mean dissimilarity to all the neighbors that were found.
    pub isolation: Isolation,
    /// Where the time went.
    pub timings: Vec<(Stage, Duration)>,
}

/// The tables of all pairs, with one row and one column per input row.
impl Fit<'_> {
    /// D: the dissimilarity from each sample to each other.
    pub fn dissimilarities(&self, observer: &dyn Observer) -> Result<Dense<'static>> {
        let (prepared, common) = (&self.neighborhood.prepared, self.method.common());
        let point_of_row = &prepared.copies.point_of_row;
        self.require_table(2.0)?;
        with_threads(common.threads, || {
            let index = Index::new(&prepared.points, prepared.metric, Search::Exact, common.seed, observer)?;
            let table = index.dissimilarities(point_of_row, observer)?;
            Ok(Dense::from_fn(table.rows(), table.rows(), |row, col| {
                table.row(row)[point_of_row[col] as usize]
            }))
        })
    }

    /// S: the affinities. Copies of a row share that row's equally, so the sum is unchanged.
    pub fn affinities(&self) -> Result<Dense<'static>> {
        self.require_table(2.0)?;
        let (points, table) = (&self.neighborhood.prepared.copies.point_of_row, self.graph.to_dense());
        let mut copies = vec![0.0f32; table.rows()];
        points.iter().for_each(|&point| copies[point as usize] += 1.0);
        Ok(Dense::from_fn(points.len(), points.len(), |row, col| {
            let (a, b) = (points[row] as usize, points[col] as usize);
            table.row(a)[b] / (copies[a] * copies[b])
        }))
    }

    /// Q: the Cauchy kernel on the map, normalized to sum to 1.
    pub fn similarities(&self) -> Result<Dense<'static>> {
        self.require_table(1.0)?;
        let mut table = Dense::from_fn(self.map.rows(), self.map.rows(), |row, col| {
            let square: f32 =
                self.map.row(row).iter().zip(self.map.row(col)).map(|(a, b)| (a - b) * (a - b)).sum();
            if row == col { 0.0 } else { 1.0 / (1.0 + square) }
        });
        let total: f64 = table.values().iter().map(|&kernel| f64::from(kernel)).sum();
        table.values_mut().iter_mut().for_each(|kernel| *kernel /= total as f32);
        Ok(table)
    }

    fn require_table(&self, tables: f64) -> Result<()> {
        let rows = self.map.rows();
        memory::require(
            4.0 * tables * (rows as f64).powi(2),
            format!("a {rows} × {rows} table"),
            "use the sparse graph instead",
        )
    }
}
