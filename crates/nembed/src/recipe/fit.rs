//! What a fit returns.

use std::time::Duration;

use super::method::Method;
use crate::layout::Cost;
use crate::search::Isolation;
use crate::{Graph, Map, Neighborhood, Stage, Start};

/// A map, and how it was made.
#[derive(Debug, Clone)]
#[non_exhaustive]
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
    pub loss: Option<f64>,
    /// The cost along the way: at every step of p-SNE, at intervals for t-SNE, never for UMAP.
    pub history: Vec<Cost>,
    /// Z, the sum of the map's kernel over all ordered pairs of points in the final map; `None` for UMAP.
    pub partition: Option<f64>,
    /// The symmetric affinities between the points.
    pub graph: Graph,
    /// The points, with up to 15 of their nearest neighbors.
    pub neighborhood: Neighborhood<'a>,
    /// Where the time went.
    pub timings: Vec<(Stage, Duration)>,
    /// The map, one row per point.
    pub(crate) positions: Map,
    pub(crate) isolation: Isolation,
}
