use super::*;
use crate::layout::forces::positions::spatial_order;
use crate::layout::forces::{Attractor, Visit};
use crate::objective::{CrossEntropy, Curve, Hellinger};
use crate::random::Rng;
use crate::{Csr, Dense};

/// Clusters of `spread`, about `width` apart.
fn clumps(rows: usize, dims: usize, width: f64, spread: f64) -> Map {
    let mut rng = Rng::new(rows as u64, dims as u64);
    let centers = Dense::from_fn(12, dims, |_, _| width * (rng.uniform() - 0.5));
    Map::from_fn(rows, dims, |row, col| (centers.row(row % 12)[col] + spread * rng.normal()) as f32)
}

fn random_graph(rows: usize, density: f64) -> Graph {
    let draw = |a: usize, b: usize| {
        let mut rng = Rng::new(a.min(b) as u64, a.max(b) as u64);
        if a != b && rng.uniform() < density { rng.uniform() } else { 0.0 }
    };
    let weights = Dense::from_fn(rows, rows, draw);
    let total: f64 = weights.values().iter().sum();
    Graph::of_symmetric(Csr::from_dense(&weights.map(|weight| (weight / total) as f32)))
}

/// One of each way to take the kernel's power.
const DOFS: [f64; 6] = [1.0, 2.0, 3.0, 0.5, 0.7, 5.0];

fn kernel(dof: f64, map: &Dense<f64>, a: usize, b: usize) -> f64 {
    let square: f64 = map.row(a).iter().zip(map.row(b)).map(|(a, b)| (a - b).powi(2)).sum();
    if a == b { 0.0 } else { (1.0 + square / dof).powf(-dof) }
}

fn plain_cost(graph: &Graph, map: &Dense<f64>, dof: f64, is_kl: bool) -> f64 {
    let kernels = Dense::from_fn(map.rows(), map.rows(), |a, b| kernel(dof, map, a, b));
    let partition: f64 = kernels.values().iter().sum();
    let affinities = graph.weights().to_dense();
    let pairs = affinities.values().iter().zip(kernels.values()).map(|(&p, w)| (f64::from(p), w / partition));
    match is_kl {
        true => pairs.filter(|&(p, _)| p > 0.0).map(|(p, q)| p * (p / q).ln()).sum(),
        false => (0.5 * pairs.map(|(p, q)| (p.sqrt() - q.sqrt()).powi(2)).sum::<f64>()).sqrt(),
    }
}

fn relative_error(ours: &[f32], truth: impl Iterator<Item = f64>) -> f64 {
    let (error, size) = ours.iter().zip(truth).fold((0.0, 0.0), |(error, size), (&ours, truth)| {
        (error + (f64::from(ours) - truth).powi(2), size + truth * truth)
    });
    f64::sqrt(error / size)
}

#[test]
fn costs_and_gradients_agree_with_plain_formulas_and_finite_differences() {
    for (dof, is_kl) in DOFS.into_iter().flat_map(|dof| [(dof, true), (dof, false)]) {
        let kernel = Student::new(dof).unwrap();
        let objective = match is_kl {
            true => Objective::new(Kl(kernel)),
            false => Objective::new(Hellinger::new(kernel, 0.0, false).unwrap()),
        };
        for (dims, density) in [(1, 0.3), (2, 0.3), (2, 1.0), (3, 0.3), (3, 1.0), (5, 0.3), (10, 0.3)] {
            let (graph, map) = (random_graph(29, density), clumps(29, dims, 4.0, 0.5));
            let (cost, gradient) = loss_and_gradient(&graph, &map, &objective);
            let shifted = |place: usize, by: f64| {
                let mut moved = map.map(f64::from);
                moved.values_mut()[place] += by;
                plain_cost(&graph, &moved, dof, is_kl)
            };
            assert!((cost - shifted(0, 0.0)).abs() < 2e-6, "{objective:?} in {dims}: {cost}");
            let slopes = (0..29 * dims).map(|place| (shifted(place, 1e-5) - shifted(place, -1e-5)) / 2e-5);
            assert!(relative_error(gradient.values(), slopes) < 1e-5, "{objective:?} in {dims}");
        }
    }
}

#[test]
fn a_sampled_attraction_is_exact_in_full_and_follows_a_move_in_between() {
    let (graph, order, progress) = (random_graph(700, 0.3), Vec::from_iter(0..700), Progress::unwatched());
    for dims in [2, 3, 11] {
        let [mut plain, mut sampled] = [false, true]
            .map(|samples| Attractor::new(&graph, (&order, &order), dims, samples, &progress).unwrap());
        let (before, mut rng) = (clumps(700, dims, 0.3, 0.05), Rng::new(1, 0));
        let after = Map::from_fn(700, dims, |row, col| before.row(row)[col] + 0.05 * rng.normal() as f32);
        let mut pulls = |map: &Map, visit: Visit| {
            let positions = Vectors::from_map(map);
            let [mut truth, mut found] = [(); 2].map(|()| positions.zeros_like());
            plain.pull(Kl(Student::CAUCHY), Visit::All, &positions, &mut truth);
            sampled.pull(Kl(Student::CAUCHY), visit, &positions, &mut found);
            (truth.values, found.values)
        };
        let error =
            |found: &[f32], truth: &[f32]| relative_error(found, truth.iter().map(|&value| value.into()));
        let ((old, in_full), (new, followed)) = (pulls(&before, Visit::All), pulls(&after, Visit::Sample));
        assert!(error(&in_full, &old) < 1e-5);
        assert!(error(&followed, &new) < 0.25 * error(&old, &new), "{dims}");
    }
}

#[test]
fn the_cohesion_and_the_soft_core_are_the_gradients_of_their_terms() {
    let (graph, map) = (random_graph(29, 0.3), clumps(29, 2, 9.0, 0.5));
    let (dof, cohesion) = (3.0, 0.4);
    let over_edges = |term: &dyn Fn(usize, usize, f64) -> f64| -> f64 {
        (0..29).flat_map(|a| graph.weights().entries(a).map(move |(b, p)| term(a, b, p.into()))).sum()
    };
    let overlap = over_edges(&|a, b, p| (p * kernel(dof, &map.map(f64::from), a, b)).sqrt());
    let loss = Hellinger::new(Student::new(dof).unwrap(), cohesion, true).unwrap();
    let (distance, gradient) = loss_and_gradient(&graph, &map, &Objective::new(loss));
    let shifted = |place: usize, by: f64| {
        let mut moved = map.map(f64::from);
        moved.values_mut()[place] += by;
        let tail = |a: usize, b: usize| {
            let stretch = 1.0 - kernel(dof, &moved, a, b).powf(1.0 / dof);
            dof * (3..2000).map(|power| stretch.powi(power) / f64::from(power)).sum::<f64>()
        };
        let tails = over_edges(&|a, b, p| p * tail(a, b));
        let lost = over_edges(&|a, b, p| p.sqrt() * kernel(dof, &moved, a, b).powf(2.5) / 5.0);
        let hellinger = -2.0 * (1.0 - plain_cost(&graph, &moved, dof, false).powi(2)).ln();
        hellinger + cohesion * tails + 2.0 * lost / overlap
    };
    // The gradient of −2 ln B is 4 H / B times that of H.
    let scale = (1.0 - distance * distance) / (4.0 * distance);
    let slopes = (0..58).map(|place| scale * (shifted(place, 1e-5) - shifted(place, -1e-5)) / 2e-5);
    assert!(relative_error(gradient.values(), slopes) < 1e-4);
}

#[test]
fn exact_repulsion_agrees_with_the_plain_sum() {
    for (dims, dof) in [2, 3, 5].into_iter().flat_map(|dims| DOFS.map(|dof| (dims, dof))) {
        let map = clumps(301, dims, 20.0, 2.0);
        let (wide, (forces, partition)) =
            (map.map(f64::from), repulsion(&map, Student::new(dof).unwrap(), Repulsion::Exact));
        let plain = Dense::from_fn(301, dims, |a, col| {
            (0..301)
                .map(|b| {
                    kernel(dof, &wide, a, b).powf(1.0 + 1.0 / dof) * (wide.row(a)[col] - wide.row(b)[col])
                })
                .sum::<f64>()
        });
        assert!(relative_error(forces.values(), plain.values().iter().copied()) < 1e-5);
        let plain_partition: f64 =
            (0..301 * 301).map(|pair| kernel(dof, &wide, pair / 301, pair % 301)).sum();
        assert!((partition / plain_partition - 1.0).abs() < 1e-5);
    }
}

/// The forces of `method` are within `limit` of the exact ones, and its Z within 2%.
fn assert_near_exact(map: &Map, dof: f64, method: Repulsion, limit: f64, width: f64) {
    let kernel = Student::new(dof).unwrap();
    let (exact, exact_partition) = repulsion(map, kernel, Repulsion::Exact);
    let (forces, partition) = repulsion(map, kernel, method);
    let error = relative_error(forces.values(), exact.values().iter().map(|&force| force.into()));
    let context = format!("{method:?}, dof {dof}, {} × {}, {width} wide", map.rows(), map.cols());
    assert!(error < limit, "{context}: {error}");
    assert!((partition / exact_partition - 1.0).abs() < 0.02, "{context}: Z");
}

#[test]
fn approximate_repulsion_is_within_three_percent_at_every_scale() {
    let methods = [
        (1, Repulsion::Fft),
        (2, Repulsion::Fft),
        (2, Repulsion::Auto),
        (2, Repulsion::BarnesHut),
        (3, Repulsion::BarnesHut),
    ];
    for ((dims, method), dof) in methods.into_iter().flat_map(|method| DOFS.map(|dof| (method, dof))) {
        for (rows, width) in
            [(4001, 1e-4), (4001, 1.0), (4001, 15.0), (4001, 100.0), (12_000, 80.0), (300, 40.0), (7, 3.0)]
        {
            assert_near_exact(&clumps(rows, dims, width, width / 20.0), dof, method, 0.03, width);
        }
    }
}

#[test]
fn the_tree_above_three_dimensions_is_within_five_percent_at_every_scale() {
    for (dims, dof) in [(4, 1.0), (5, 2.0), (5, 0.5), (11, 1.0)] {
        for (rows, width) in [(1025, 30.0), (4001, 1e-4), (4001, 1.0), (4001, 15.0), (4001, 100.0)] {
            let mut map = clumps(rows, dims, width, width / 20.0);
            map.values_mut()[0] = 1e3 * width as f32;
            assert_near_exact(&map, dof, Repulsion::Auto, 0.05, width);
        }
    }
}

#[test]
fn a_far_point_harms_neither_the_mesh_nor_the_rest() {
    let mut map = clumps(3000, 2, 30.0, 2.0);
    map.values_mut()[0] = 1e6;
    let exact = repulsion(&map, Student::CAUCHY, Repulsion::Exact).0;
    let forces = repulsion(&map, Student::CAUCHY, Repulsion::Fft).0;
    assert!(relative_error(forces.values(), exact.values().iter().map(|&force| force.into())) < 0.03);
}

#[test]
fn negative_sampling_approaches_the_sum_over_all_points_weighed_by_degree() {
    let loss = CrossEntropy::new(Curve::new(1.0, 1.0).unwrap(), 1.0).unwrap();
    let progress = Progress::unwatched();
    // The larger maps have several strata, which are compact or not.
    for (count, dims) in [(24, 2), (24, 3), (24, 5), (24, 11), (330, 2), (330, 5)] {
        let (graph, map) = (random_graph(count, 0.5), clumps(count, dims, 6.0, 1.0));
        let map = if dims == 2 { map.gather(&spatial_order(&Vectors::from_map(&map))) } else { map };
        let positions = Vectors::from_map(&map);
        let mut repeller = Repeller::new(Sampler::Negative { rate: 24 * 256, seed: 0 }, &graph, 0);
        repeller.renumber(&Vec::from_iter(0..count as u32));
        let (mut forces, mut mean, mut partition) = (positions.zeros_like(), vec![0.0; count * dims], 0.0);
        // Every pair is drawn about equally often at each size.
        let steps = 9 * count;
        for step in 0..steps {
            partition +=
                repeller.push(Kl(Student::CAUCHY), step, &positions, &mut forces, &progress).unwrap()
                    / steps as f64;
            repeller.push(loss, step, &positions, &mut forces, &progress).unwrap();
            mean.iter_mut()
                .zip(forces.to_map().values())
                .for_each(|(mean, force)| *mean += force / steps as f32);
        }
        let (wide, degrees) = (map.map(f64::from), graph.degrees());
        let plain = Dense::from_fn(count, dims, |a, col| {
            let from = |b: usize| {
                let square = 1.0 / kernel(1.0, &wide, a, b) - 1.0;
                (1.0 / (square * (1.0 + square))).min(2.0 / square.sqrt())
                    * (wide.row(b)[col] - wide.row(a)[col])
            };
            (0..count).filter(|&b| b != a).map(from).sum::<f64>() * count as f64 * f64::from(degrees[a])
        });
        let error = relative_error(&mean, plain.values().iter().copied());
        assert!(error < 0.05, "{count} × {dims}: {error}");
        assert!(
            (partition / repulsion(&map, Student::CAUCHY, Repulsion::Exact).1 - 1.0).abs() < 0.05,
            "{dims}"
        );
    }
}
