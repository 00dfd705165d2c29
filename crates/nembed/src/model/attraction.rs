//! How strongly each neighbor attracts a new sample.
//!
//! In many dimensions a sample's nearest are hubs, which lie at the middle of their cluster, so its own affinities would
//! draw it there. A neighbor therefore attracts it by the affinity that the neighbor would give it, which a hub seldom
//! does. New samples then lie about as far from the middle as fitted ones.

use super::fitted::Model;
use crate::graph::Affinity;
use crate::search::{Isolation, finite_mean};

/// From a sample's neighbors and its own `weights` of them, writes `affinities` that sum to 1.
pub(super) fn weigh(
    model: &Model,
    affinity: &Affinity,
    (ids, distances): (&[u32], &[f32]),
    weights: &[f32],
    affinities: &mut Vec<f32>,
) {
    let Isolation { neighbors, means } = &model.isolation;
    // How far a point is from its neighbors. A hub correction is in every distance to its point, so it counts here too.
    let scale = |&id: &u32| means[id as usize] + model.points.hubness.get(id as usize).unwrap_or(&0.0);
    let (usual, distances) = (finite_mean(ids[..*neighbors].iter().map(scale)), &distances[..weights.len()]);
    let has_one_width = matches!(affinity, Affinity::Exponential { .. });
    affinities.clear();
    affinities.extend(ids.iter().zip(distances).zip(weights).map(|((id, &distance), &weight)| {
        // A neighbor's kernel is taken to be the sample's own, widened by its scale over the usual one there.
        // Where all samples share one width, it is the sample's own as it is.
        let stretched = distance * (usual / scale(id));
        if has_one_width || !stretched.is_finite() {
            weight
        } else {
            interpolate(distances, weights, stretched)
        }
    }));
    // A sample that is infinitely far from every point is drawn to its neighbors evenly.
    let (total, even) = (affinities.iter().sum::<f32>(), 1.0 / weights.len() as f32);
    affinities.iter_mut().for_each(|affinity| *affinity = if total > 0.0 { *affinity / total } else { even });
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
