//! A model's graph, and its tables of all pairs with one row and one column per training sample.

use super::fitted::Model;
use crate::objective::Radii;
use crate::search::{Index, Search};
use crate::{Dense, Graph, Observer, Result, Start, memory, with_threads};

impl Model {
    /// The affinities between the points, computed afresh from their neighbors.
    pub fn graph(&self, observer: &dyn Observer) -> Result<Graph> {
        let mut method = self.method().clone();
        // A given layout is not saved, and the graph needs none.
        method.common_mut().start = Start::Pca;
        with_threads(None, || method.graph(&method.neighborhood(self.points().view(), observer)?, observer))
    }

    /// Each sample's local radius in the data and in the map, computed afresh from its neighbors.
    pub fn radii(&self, observer: &dyn Observer) -> Result<Radii> {
        with_threads(None, || {
            let neighborhood = self.method().neighborhood(self.points().view(), observer)?;
            crate::recipe::radii(&neighborhood, &self.positions, self.method(), observer)
        })
    }

    /// D: the dissimilarity from each sample to each other.
    pub fn dissimilarities(&self, observer: &dyn Observer) -> Result<Dense<'static>> {
        let points = &self.copies().point_of_row;
        self.require_tables(2.0)?;
        with_threads(None, || {
            let index = Index::new(self.points(), Search::Exact, self.seed(), observer)?;
            let table = index.dissimilarities(points, observer)?;
            Ok(Dense::from_fn(points.len(), points.len(), |row, col| table.row(row)[points[col] as usize]))
        })
    }

    /// S: the affinities. Copies of a row share that row's equally, so the sum is unchanged.
    pub fn affinities(&self, observer: &dyn Observer) -> Result<Dense<'static>> {
        self.require_tables(2.0)?;
        let (points, copies) = (&self.copies().point_of_row, self.copies().counts());
        let table = self.graph(observer)?.weights().to_dense();
        Ok(Dense::from_fn(points.len(), points.len(), |row, col| {
            let (a, b) = (points[row] as usize, points[col] as usize);
            table.row(a)[b] / (copies[a] as f32 * copies[b] as f32)
        }))
    }

    /// Q: the map's kernel, normalized to sum to 1.
    pub fn similarities(&self) -> Result<Dense<'static>> {
        self.require_tables(1.0)?;
        let (map, kernel) = (self.map(), self.method().objective()?.kernel());
        let mut table = Dense::from_fn(map.rows(), map.rows(), |row, col| {
            let square: f32 = crate::linalg::square_distance(map.row(row), map.row(col));
            if row == col { 0.0 } else { kernel.at(square.into()) as f32 }
        });
        let total: f64 = table.values().iter().map(|&kernel| f64::from(kernel)).sum();
        table.values_mut().iter_mut().for_each(|kernel| *kernel /= total as f32);
        Ok(table)
    }

    fn require_tables(&self, tables: f64) -> Result<()> {
        let rows = self.samples();
        self.check()?;
        memory::require(
            4.0 * tables * (rows as f64).powi(2),
            format!("a {rows} × {rows} table"),
            "use the sparse graph instead",
        )
    }
}
