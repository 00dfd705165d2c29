//! How strongly each neighbor attracts a new sample.
//!
//! In many dimensions a sample's nearest are hubs, which lie at the middle of their cluster, so its own affinities would
//! draw it there. A fitted point also has the affinities of those that have it as a neighbor, and its closest partners
//! have moved towards it. So a neighbor counts mostly by the affinity that it would give the sample, and the strongest
//! count for more. The constants give new samples the radius of fitted ones in Gaussian clusters of 5 to 200 dimensions.

use super::fitted::Model;
use crate::search::{Isolation, finite_mean};

/// The weight of the sample's own affinity beside its neighbor's.
const OWN_SHARE: f32 = 0.1;

/// From a sample's neighbors and its own `weights` of them, writes `affinities` that sum to 1.
///
/// Returns its mass: what its affinities would sum to in a fit, over an average point's, and at most 1.
pub(super) fn weigh(
    model: &Model,
    neighbors: (&[u32], &[f32]),
    weights: &[f32],
    affinities: &mut Vec<f32>,
) -> f32 {
    affinities.clear();
    let mass = if model.placing.is_one_sided {
        affinities.extend(weights);
        1.0
    } else {
        weigh_mutually(model, neighbors, weights, affinities)
    };
    let total: f32 = affinities.iter().sum();
    if total == 0.0 {
        // A sample that is infinitely far from every point is drawn to its neighbors evenly.
        affinities.fill(1.0 / weights.len() as f32);
        return 1.0;
    }
    affinities.iter_mut().for_each(|affinity| *affinity /= total);
    mass
}

/// Appends affinities of any sum, and returns the mass.
fn weigh_mutually(
    model: &Model,
    (ids, distances): (&[u32], &[f32]),
    weights: &[f32],
    affinities: &mut Vec<f32>,
) -> f32 {
    let Isolation { neighbors, means } = &model.isolation;
    let isolation = finite_mean(distances[..*neighbors].iter().copied());
    // The adjusted divergence has evened out the hubs already.
    let is_even = !model.points.hubness.is_empty();
    let (distances, mut received) = (&distances[..weights.len()], 0.0);
    affinities.extend(ids.iter().zip(distances).zip(weights).map(|((&id, &distance), &weight)| {
        // A neighbor's kernel is taken to be the sample's own, stretched by the ratio of their isolations.
        let stretched = distance * (isolation / means[id as usize]);
        let theirs = if is_even || !stretched.is_finite() {
            weight
        } else {
            interpolate(distances, weights, stretched)
        };
        received += theirs;
        let affinity = theirs + OWN_SHARE * weight;
        affinity * if model.placing.squares_affinities { affinity } else { affinity.sqrt() }
    }));
    (received / weights.iter().sum::<f32>()).midpoint(1.0).min(1.0)
}

/// The weight at `distance`, between those at the rising `distances`; none beyond them.
fn interpolate(distances: &[f32], weights: &[f32], distance: f32) -> f32 {
    match distances.partition_point(|&listed| listed < distance) {
        0 => weights[0],
        place if place == weights.len() || distances[place].is_infinite() => 0.0,
        place => {
            let share = (distance - distances[place - 1]) / (distances[place] - distances[place - 1]);
            weights[place - 1] + share * (weights[place] - weights[place - 1])
        }
    }
}
