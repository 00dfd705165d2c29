//! The placement's parts against plain double-precision versions. `tests/hard_inputs` has the whole.

use super::*;
use crate::objective::{CrossEntropy, Curve, Hellinger, Kernel, Kl, Student};
use crate::random::Rng;
use crate::{Progress, Silent, Stage};

const POINTS: usize = 3000;
const NEIGHBORS: usize = 21;
const PARTITION: f64 = 50.0 * POINTS as f64;
const COHESION: f64 = 0.2;

fn objectives() -> Vec<Objective> {
    let sne = |dof| {
        let kernel = Student::new(dof).unwrap();
        [Objective::new(Kl(kernel)), Objective::new(Hellinger::new(kernel, COHESION, true).unwrap())]
    };
    let umap = CrossEntropy::new(Curve::new(1.577, 0.895).unwrap(), 2.5).unwrap();
    [1.0, 2.0, 0.7].into_iter().flat_map(sne).chain([Objective::new(umap)]).collect()
}

fn free_point<'a>(objective: &Objective, map: &'a Map, tree: &'a Tree) -> FreePoint<'a> {
    FreePoint::new(&FrozenLoss::new(objective, POINTS, Some(PARTITION)).unwrap(), map, tree)
}

/// Five blobs; point i is in blob i mod 5.
fn blobs(dims: usize) -> (Map, Tree) {
    let mut rng = Rng::new(0, 0);
    let spread = 6.0 / dims as f64;
    let map = Map::from_fn(POINTS, dims, |row, axis| {
        (20 * ((row % 5) >> axis.min(2))) as f32 + (spread * rng.normal()) as f32
    });
    let tree = Tree::new(&map, &Progress::new(&Silent, Stage::Optimize, 0)).unwrap();
    (map, tree)
}

/// Two thirds of the neighbors are in the blob of `first`, and the rest in another.
fn pulls(first: usize) -> (Vec<u32>, Vec<f32>) {
    let ids = (0..NEIGHBORS).map(|rank| (first + 5 * rank + usize::from(rank % 3 == 0)) as u32);
    (ids.collect(), vec![1.0 / NEIGHBORS as f32; NEIGHBORS])
}

/// The cost `at` some place. Hellinger's soft core is weighed as it is at `origin`.
fn plain_cost(
    objective: &Objective,
    map: &Map,
    (ids, affinities): &(Vec<u32>, Vec<f32>),
    origin: &[f32],
    at: &[f64],
) -> f64 {
    let kernel = objective.kernel();
    let square = |at: &[f64], point: usize| {
        let squares = map.row(point).iter().zip(at).map(|(&y, x)| (f64::from(y) - x).powi(2));
        squares.sum::<f64>() + f64::from(SOFTENING * kernel.width().powi(2))
    };
    let over_edges = |at: &[f64], term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
        let squares = ids.iter().map(|&id| square(at, id as usize));
        squares.zip(affinities).map(|(square, &p)| term(p.into(), square, kernel.at(square))).sum()
    };
    let pull = if objective.loss.is_linear() {
        over_edges(at, &|p, _, w| -p * w.ln())
    } else {
        let overlap = over_edges(&widen(origin), &|p, _, w| (p * w).sqrt());
        let hellinger = -2.0 * over_edges(at, &|p, _, w| (p * w).sqrt()).ln();
        hellinger
            + over_edges(at, &|p, square, w| {
                let stretch = square / (kernel.tail() + square);
                let tail = kernel.tail() * (-(1.0 - stretch).ln() - stretch - stretch * stretch / 2.0);
                0.4 * (p * w).sqrt() * w * w / overlap + COHESION * p * tail
            })
    };
    let squares = (0..POINTS).map(|point| square(at, point));
    pull + match kernel {
        Kernel::Student(_) => {
            squares.map(|square| kernel.at(square)).sum::<f64>() * POINTS as f64 / PARTITION
        }
        // The force is capped within a distance of 0.358, where the cost is 1.605.
        _ => {
            let push = |square: f64| {
                (-(1.0 - kernel.at(square)).ln()).min(1.605 + 4.0 * (0.358 - square.sqrt()).max(0.0))
            };
            squares.map(push).sum::<f64>() * 2.5 / POINTS as f64
        }
    }
}

fn widen(at: &[f32]) -> Vec<f64> {
    at.iter().map(|&value| value.into()).collect()
}

#[test]
fn the_cost_and_its_gradient_agree_with_the_plain_sums() {
    for dims in [1, 2, 3, 10] {
        let (map, tree) = blobs(dims);
        for (objective, first) in objectives().iter().flat_map(|objective| [(objective, 7), (objective, 501)])
        {
            let (mut descent, pulls) = (free_point(objective, &map, &tree), pulls(first));
            let at: Vec<f32> = descent.start(&pulls.0, &pulls.1).at.iter().map(|value| value + 0.3).collect();
            let mut probe = Probe::new(&at);
            descent.evaluate(&mut probe);
            descent.linearize(&probe);
            descent.gather_cells(&at);
            descent.evaluate(&mut probe);
            let shifted = |axis: usize, step: f64| {
                let mut moved = widen(&at);
                moved[axis] += step;
                plain_cost(objective, &map, &pulls, &at, &moved)
            };
            let context = format!("{objective:?} in {dims} dimensions");
            assert!(
                (f64::from(probe.cost) / shifted(0, 0.0) - 1.0).abs() < 0.02,
                "{context}: {}",
                probe.cost
            );
            for (axis, &found) in probe.gradient.iter().enumerate() {
                let expected = (shifted(axis, 1e-5) - shifted(axis, -1e-5)) / 2e-5;
                assert!((f64::from(found) - expected).abs() < 0.02, "{context}: {found} for {expected}");
            }
        }
    }
}

#[test]
fn the_descent_lowers_the_plain_cost_and_stays_with_most_of_the_neighbors() {
    let (map, tree) = blobs(2);
    for objective in &objectives() {
        let mut descent = free_point(objective, &map, &tree);
        for first in (0..200).step_by(7) {
            let pulls = pulls(first);
            let start = descent.start(&pulls.0, &pulls.1).at;
            let end = descent.place(&pulls.0, &pulls.1);
            let cost = |at: &[f32]| plain_cost(objective, &map, &pulls, &end, &widen(at));
            assert!(cost(&end) < cost(&start), "{objective:?}, {first}");
            assert!((end[0] - 20.0 * (first % 5) as f32).abs() < 10.0, "{objective:?}: {end:?}");
        }
    }
}
