//! Initial layouts. The start decides a map's global structure.

mod components;
mod finish;
mod given;
mod kind;
mod principal;
mod spectral;

use self::components::Components;
pub(crate) use self::given::Given;
pub use self::kind::Start;
use crate::layout::forces::diffused;
use crate::linalg::laplacian::Budget;
use crate::random::Rng;
use crate::{Graph, Map, Observer, Points, Progress, Result, Stage, memory};

/// The layout for `start`, and the start that was really used.
///
/// The layout is centered, the bulk of its widest axis (for PCA, the first) has a standard deviation of 1,
/// and no two points coincide. PCA and the spectral start stand in for each other where one cannot be had;
/// neither ever turns random. [`Start::Given`] is an error here.
pub fn layout(
    start: Start,
    points: &Points,
    graph: &Graph,
    dims: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(Map, Start)> {
    let rows = points.count();
    ensure!(dims > 0, "a layout needs at least one dimension")?;
    ensure!(graph.points() == rows, "the graph has {} points, not {rows}", graph.points())?;
    memory::require(
        16.0 * rows as f64 * dims as f64,
        format!("a map in {dims} dimensions"),
        "ask for fewer",
    )?;
    let progress = Progress::new(observer, Stage::Start, 1);
    let spectral = || spectral::layout(points, graph, dims, Budget::DEFAULT, seed, observer, &progress);
    let (mut map, used) = match start {
        Start::Auto if are_curves(graph, observer)? => spectral()?,
        Start::Auto | Start::Pca => match principal::layout(points, dims, seed, &progress)? {
            Some(mut map) => {
                let steps = smoothing_steps(rows);
                if start == Start::Auto && steps > 0 {
                    finish::pull_in(&mut map);
                    map = diffused(&map, graph, steps, observer)?;
                }
                (map, Start::Pca)
            }
            None => spectral()?,
        },
        Start::Spectral => spectral()?,
        Start::Random => (noise(rows, dims, seed, Rng::normal), start),
        Start::StudentT => (noise(rows, dims, seed, student_t), start),
        Start::Given => reject!("init", "is \"given\", but no layout was given"),
    };
    finish::finish(&mut map, seed);
    progress.advance(1).map(|()| (map, used))
}

/// Whether most points of `graph` lie along curves.
pub(crate) fn are_curves(graph: &Graph, observer: &dyn Observer) -> Result<bool> {
    let progress = Progress::polling(observer);
    Components::find(graph, &progress)?.are_curves(&progress)
}

/// The length of the random walk that smooths the automatic start. A map of up to 10,000 points brings together the
/// neighbors that PCA leaves apart, and a larger one needs ever more help. The area that a walk covers grows with its
/// steps, so they grow with the points. At 70,000 points, 128 steps gain 6% more neighbors.
fn smoothing_steps(points: usize) -> usize {
    2 * (points.saturating_sub(10_000) / 750).min(64)
}

fn noise(rows: usize, dims: usize, seed: u64, draw: fn(&mut Rng) -> f64) -> Map {
    let seed = crate::random::hash(seed, u64::from_le_bytes(*b"layout  "));
    Map::from_rows(rows, dims, |row, point| {
        let mut rng = Rng::new(seed, row as u64);
        point.fill_with(|| draw(&mut rng) as f32);
    })
}

/// Student's t with three degrees of freedom.
fn student_t(rng: &mut Rng) -> f64 {
    let chi_squared: f64 = (0..3).map(|_| rng.normal().powi(2)).sum();
    rng.normal() / (chi_squared / 3.0).sqrt().max(1e-9)
}

#[cfg(test)]
mod tests;
