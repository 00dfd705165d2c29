//! Any loss goes with any sampler and any update rule, and places new points. One of them exists only in the tests.

use super::*;
use crate::graph::Affinity;
use crate::layout::place::{FreePoint, FrozenLoss, Tree};
use crate::linalg::square_distance;
use crate::objective::tests::LargeVis;
use crate::objective::{CrossEntropy, Curve, Hellinger};
use crate::quality::label_accuracy;
use crate::random::Rng;
use crate::search::{Search, nearest};
use crate::{Dense, Metric, Silent};

const CLASSES: usize = 4;
const NEIGHBORS: usize = 30;

/// Fits all but the last 40 of so many samples from a start that mixes the classes, places those, and checks both.
fn fit_and_place(rows: usize, dims: usize, objective: &Objective, optimizer: Optimizer) {
    let (mut noise, mut rng) = (Rng::new(0, 0), Rng::new(1, 0));
    let all = Dense::from_fn(rows + 40, 6, |row, col| {
        noise.normal() as f32 + 7.0 * f32::from(col == row % CLASSES)
    });
    let affinity = Affinity::Perplexity { perplexities: vec![10.0], squared: true };
    let fitted = all.gather(&Vec::from_iter(0..rows as u32)).into();
    let lists = nearest(&fitted, NEIGHBORS, Metric::Euclidean, Search::Exact, 0, &Silent).unwrap();
    let graph = Graph::from_neighbors(lists, &affinity, &Silent).unwrap();
    let axis = |row, col: usize| all.row(row)[col] - all.row(row)[(col + 2) % 6];
    let start = Map::from_fn(rows, dims, |row, col| 0.002 * (axis(row, col) + 3.0 * rng.normal() as f32));
    let layout = Run::new(&graph, &start, objective, &optimizer).unwrap().complete(&Silent).unwrap();

    let (map, context) = (&layout.map, format!("{objective:?} by {optimizer:?} in {dims} dimensions"));
    let classes = Vec::from_iter((0..rows).map(|row| (row % CLASSES) as u32));
    assert!(label_accuracy(map, &classes, 10, 0, &Silent).unwrap().unwrap() > 0.97, "{context}");
    let by_distance = |points: &Dense, from: &[f32]| {
        let mut order =
            Vec::from_iter((0..rows).map(|row| (square_distance(points.row(row), from), row as u32)));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        order
    };
    let tree = Tree::new(map, &Progress::unwatched()).unwrap();
    let mut free_point =
        FreePoint::new(&FrozenLoss::new(objective, rows, layout.partition).unwrap(), map, &tree);
    for row in rows..all.rows() {
        let near = by_distance(&all, all.row(row)).into_iter().take(NEIGHBORS);
        let (mut weights, neighbors): (Vec<f32>, Vec<u32>) =
            near.map(|(square, id)| (square.sqrt(), id)).unzip();
        affinity.weigh(&mut weights, &mut Vec::new());
        let (square, beside) = by_distance(map, &free_point.place(&neighbors, &weights))[0];
        assert!(square > 0.0 && beside as usize % CLASSES == row % CLASSES, "{context}");
    }
}

#[test]
fn every_loss_fits_and_places_with_every_sampler_and_update_rule() {
    let kernel = Student::new(3.0).unwrap();
    let objectives = [
        Objective::new(Kl(Student::CAUCHY)),
        Objective::new(Hellinger::new(kernel, 0.25, true).unwrap()),
        Objective::new(CrossEntropy::new(Curve::fitted(0.1, 1.0).unwrap(), 3.0).unwrap()),
        Objective::new(LargeVis),
    ];
    // A point's affinities sum to 1 / rows on average, so each gets 30 negative samples.
    let negative = Sampler::Negative { rate: 30 * 200, seed: 0 };
    let [exact, tree] = [Repulsion::Exact, Repulsion::BarnesHut].map(all_pairs);
    let rules = [
        UpdateRule::Momentum(Momentum::default()),
        UpdateRule::Adam(Adam { epochs: 300, learning_rate: 1.0 }),
    ];
    for objective in &objectives {
        for (sampler, dims) in [(exact, 2), (exact, 5), (tree, 3), (negative, 2), (negative, 5)] {
            for optimizer in rules.map(|rule| Optimizer { sampler, rule }) {
                match (sampler, optimizer.rule) {
                    (Sampler::Negative { .. }, UpdateRule::Momentum(_)) => {
                        assert!(optimizer.check(dims).is_err())
                    }
                    _ => fit_and_place(200, dims, objective, optimizer),
                }
            }
        }
    }
}

#[test]
fn a_new_loss_also_has_the_mesh_and_the_sampled_edges_of_a_large_graph() {
    let optimizer =
        Optimizer { sampler: Sampler::default(), rule: UpdateRule::Momentum(Momentum::default()) };
    fit_and_place(2400, 2, &Objective::new(LargeVis), optimizer);
}
