//! The local radii of a method's points.

use super::common::KEPT_NEIGHBORS;
use super::fit::Fit;
use super::method::Method;
use crate::objective::{DensityTarget, Radii};
use crate::{Map, Neighborhood, Observer, Result, with_threads};

impl Fit<'_> {
    /// Each sample's local radius in the data and in the map.
    pub fn radii(&self, observer: &dyn Observer) -> Result<Radii> {
        with_threads(self.method.common().threads, || {
            radii(&self.neighborhood, &self.positions, &self.method, observer)
        })
    }
}

/// Each sample's radii, where the points are at `positions`.
pub(crate) fn radii(
    neighborhood: &Neighborhood,
    positions: &Map,
    method: &Method,
    observer: &dyn Observer,
) -> Result<Radii> {
    let rows = &neighborhood.points.copies.point_of_row;
    if positions.rows() < 2 {
        return Ok(Radii { input: vec![f32::NAN; rows.len()], map: vec![f32::NAN; rows.len()] });
    }
    Ok(density_target(neighborhood, observer)?.radii(positions, method.objective()?.kernel(), rows))
}

/// A radius is over as many neighbors in every method, so that it measures the same thing.
pub(super) fn density_target(
    Neighborhood { points, neighbors }: &Neighborhood,
    observer: &dyn Observer,
) -> Result<DensityTarget> {
    DensityTarget::new(
        &neighbors.truncated(KEPT_NEIGHBORS),
        points.space.metric(),
        points.space.distance_unit(),
        observer,
    )
}
