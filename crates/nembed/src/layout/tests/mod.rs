//! The forces against plain sums, and whole runs.

mod forces;
mod global;
mod open;
mod runs;

use super::field::Field;
use super::forces::Repeller;
use super::forces::positions::Vectors;
use super::state::State;
use super::*;
use crate::objective::{Kl, Regions, Student};
use crate::search::Search;
use crate::{Dense, Graph, Map, Metric, Neighborhood, Points, Progress, Silent};

fn all_pairs(repulsion: Repulsion) -> Sampler {
    Sampler::AllPairs { repulsion, angle: DEFAULT_ANGLE, samples_edges: false }
}

/// The regions of `data`, under Euclidean distance.
fn regions_of(data: &Dense) -> Regions {
    let points = Points::as_given(data.view().into(), Metric::Euclidean, 0, &Silent).unwrap();
    let neighbors = Neighborhood::new(points, 10, Search::Exact, 0, &Silent).unwrap().neighbors;
    let between = |ids: &[u32]| {
        let row = |place: usize| data.row(ids[place] as usize);
        let distance = |a, b| row(a).iter().zip(row(b)).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
        Ok(Dense::from_fn(ids.len(), ids.len(), distance))
    };
    Regions::new(&neighbors, &between, 0, &Progress::unwatched()).unwrap()
}

/// t-SNE's Σⱼ wᵢⱼ uᵢⱼ (yᵢ − yⱼ) for each point of `map`, and Z.
fn repulsion(map: &Map, kernel: Student, method: Repulsion) -> (Map, f64) {
    let positions = Vectors::from_map(map);
    let mut repeller = Repeller::new(all_pairs(method), &Graph::empty(map.rows()), 0);
    let mut forces = positions.zeros_like();
    let partition = repeller.push(Kl(kernel), 0, &positions, &mut forces, &Progress::unwatched()).unwrap();
    (forces.to_map().map(|force| -force), partition)
}

/// The reported loss of `map`, and the exact gradient without exaggeration.
fn loss_and_gradient(graph: &Graph, map: &Map, objective: &Objective) -> (f64, Map) {
    let state = State::new(map);
    let mut field = Field::new(graph, objective.loss.clone(), all_pairs(Repulsion::Exact), &state);
    // The cohesion needs the sum that the first evaluation measures.
    let [_, total] = [(); 2].map(|()| field.evaluate(0, false, &state, &Progress::unwatched()).unwrap());
    let gradient = Map::from_fn(map.rows(), map.cols(), |row, col| {
        let [pull, push] = [&field.pull, &field.push].map(|forces| f64::from(forces.get(row)[col]));
        (total.scale * (total.attraction * pull + total.repulsion * push)) as f32
    });
    (total.value.unwrap(), gradient)
}
