//! Attraction along a graph and repulsion between all pairs: the two halves of every method's gradient.

mod attraction;
mod bodies;
mod exact;
mod field;
mod kernels;
mod law;
mod mesh;
pub(crate) mod positions;
mod repeller;
pub(crate) mod sampled;
mod tree;

pub(crate) use self::attraction::{Edges, MAX_POINTS};
pub(crate) use self::field::Field;
pub use self::kernels::Kernels;
pub(crate) use self::law::{Cauchy, Curve};
use self::positions::Vectors;
use self::repeller::Repeller;
pub use self::repeller::{DEFAULT_ANGLE, Repulsion};
use crate::{Csr, Error, Map, Progress, Result};

/// How the map's similarities Q are compared with the affinities P.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Objective {
    /// t-SNE's Σ p ln(p / q).
    Kl,
    /// p-SNE's √(1 − Σ √(p q)).
    Hellinger,
}

impl Objective {
    /// The attraction that also measures this objective.
    pub(crate) fn measuring(self) -> Cauchy {
        match self {
            Self::Kl => Cauchy::KlWithLogLoss,
            Self::Hellinger => Cauchy::Hellinger,
        }
    }
}

/// Σⱼ wᵢⱼ² (yᵢ − yⱼ) for each point of `map`, and Z = Σ wᵢⱼ, where wᵢⱼ = 1 / (1 + |yᵢ − yⱼ|²).
pub fn repulsion(map: &Map, method: Repulsion) -> Result<(Map, f64)> {
    check_map(map)?;
    method.check(map.cols())?;
    let positions = Vectors::from_map(map);
    let mut forces = positions.zeros_like();
    let mut repeller = Repeller::new(method, DEFAULT_ANGLE, map.rows(), map.cols());
    let partition = repeller.push(&positions, &mut forces, &Progress::unwatched())?;
    Ok((forces.to_map(), partition))
}

/// The cost of `map` and its gradient, for symmetric affinities that sum to 1.
pub fn cost_and_gradient(
    graph: &Csr,
    map: &Map,
    objective: Objective,
    method: Repulsion,
) -> Result<(f64, Map)> {
    check_graph(graph, map)?;
    method.check(map.cols())?;
    let order: Vec<u32> = (0..map.rows() as u32).collect();
    let mut field = Field::new(graph, map.cols(), method, DEFAULT_ANGLE, 0.0);
    field.renumber(&order, &order, &Progress::unwatched())?;
    field.evaluate(objective.measuring(), &Vectors::from_map(map), true, &Progress::unwatched())?;
    let gradient = Map::from_fn(map.rows(), map.cols(), |row, col| {
        let pull = field.pull_factor() * f64::from(field.pull.get(row)[col]);
        (field.gradient_factor() * (pull - f64::from(field.push.get(row)[col]) / field.partition)) as f32
    });
    Ok((field.divergence().expect("the law measures"), gradient))
}

/// Fails unless `map` has points, and coordinates whose squares are finite.
pub(crate) fn check_map(map: &Map) -> Result<()> {
    if map.values().is_empty() {
        return Err(Error::Input("the layout is empty".into()));
    }
    match map.values().iter().position(|value| value.is_nan() || value.abs() > 1e15) {
        Some(place) => Err(Error::Input(format!(
            "sample {} of the layout (counted from 0) has the coordinate {}; all must be within ±1e15",
            place / map.cols(),
            map.values()[place]
        ))),
        None => Ok(()),
    }
}

/// Fails past the limit on a map's points.
pub(crate) fn check_size(points: usize) -> Result<()> {
    if points > MAX_POINTS {
        return Err(Error::Input(format!(
            "a map may have {MAX_POINTS} samples, not {points}; fit on a sample and place the rest"
        )));
    }
    Ok(())
}

/// Fails unless `graph` and `map` are of the same points.
pub(crate) fn check_graph(graph: &Csr, map: &Map) -> Result<()> {
    check_size(map.rows())?;
    if (graph.rows(), graph.cols()) != (map.rows(), map.rows()) {
        let (rows, cols) = (graph.rows(), graph.cols());
        return Err(Error::Input(format!(
            "a graph of {rows} × {cols} does not fit a layout of {} points",
            map.rows()
        )));
    }
    if !graph.values().iter().fold(true, |fine, weight| fine & (0.0..=1.0).contains(weight)) {
        return Err(Error::Input("a graph's weights must be from 0 to 1".into()));
    }
    check_map(map)
}

#[cfg(test)]
mod tests;
