//! The regions of a method's points, whose distances `global_strength` keeps.

use crate::objective::Regions;
use crate::search::{Geometry, Index, Search};
use crate::{Dense, Map, Metric, Neighborhood, Observer, Points, Progress, Result, Silent};

/// A neighbor graph has no far distances, so those of its `layout` stand in for them.
pub(super) fn regions(
    Neighborhood { points, neighbors }: &Neighborhood,
    layout: &dyn Fn() -> Result<Map>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Regions> {
    let between = |ids: &[u32]| -> Result<Dense<'static>> {
        let chosen = match points.geometry() {
            Geometry::Distances(distances) => return Ok(distances.gather_square(ids)),
            Geometry::Graph => {
                Points::as_given(layout()?.gather(ids).into(), Metric::Euclidean, seed, &Silent)?
            }
            Geometry::Features(_) => points.gather(ids),
        };
        let all = Vec::from_iter(0..ids.len() as u32);
        let table = Index::new(&chosen, Search::Exact, seed, &Silent)?.dissimilarities(&all, &Silent)?;
        // The Poisson KL divergence grows as the square of a distance, and without a bound.
        let is_squared = matches!(points.space().metric(), Metric::Poisson { .. });
        Ok(if is_squared { table.map(|divergence| divergence.max(0.0).sqrt()) } else { table })
    };
    Regions::new(neighbors, &between, seed, &Progress::polling(observer))
}
