use super::*;
use crate::affinity::{Kernel, from_neighbors};
use crate::forces::{Objective, Repulsion, cost_and_gradient};
use crate::neighbors::{Search, search};
use crate::random::Rng;
use crate::{Csr, Dense, Metric, Silent};

/// The affinities of points spread over `latent` axes of 8 noisy ones, and a start along the first three.
fn sheet(rows: usize, latent: usize) -> (Csr<'static>, Map) {
    let mut rng = Rng::new(rows as u64, latent as u64);
    let points = Dense::from_fn(rows, 8, |_, col| {
        (if col < latent { rng.uniform() - 0.5 } else { 0.002 * rng.normal() }) as f32
    });
    let start = Map::from_fn(rows, 3, |row, col| 3e-4 * points.row(row)[col]);
    let neighbors = search(&points.into(), 60, Metric::Euclidean, Search::Auto, 0, &Silent).unwrap();
    (
        from_neighbors(neighbors, &Kernel::Perplexity { perplexities: vec![20.0], squared: true }, &Silent)
            .unwrap(),
        start,
    )
}

fn descent(objective: Objective, schedule: Schedule) -> Descent<'static> {
    Descent { objective, schedule, ..Descent::default() }
}

fn axis_norms(map: &Map) -> Vec<f64> {
    (0..map.cols())
        .map(|col| (0..map.rows()).map(|row| f64::from(map.row(row)[col]).powi(2)).sum::<f64>().sqrt())
        .collect()
}

#[test]
fn the_group_lasso_removes_the_unneeded_axis_and_keeps_the_others() {
    for (rows, gammas) in [(100, &[1e-3, 3e-3][..]), (10_000, &[3e-5][..])] {
        let (graph, start) = sheet(rows, 2);
        for &gamma in gammas {
            let result = descend(
                &graph,
                &start,
                &Descent { gamma, ..descent(Objective::Hellinger, Schedule::default()) },
                &Silent,
            )
            .unwrap();
            let norms = axis_norms(&result.map);
            assert!(
                norms[2] == 0.0 && norms[0].min(norms[1]) > (rows as f64).sqrt(),
                "{rows}, {gamma}: {norms:?}"
            );
            let last = result.history.last().unwrap();
            assert!(
                ((last.total - last.divergence) / (gamma * norms.iter().sum::<f64>()) - 1.0).abs() < 0.01
            );
        }
    }
}

#[test]
fn the_group_lasso_keeps_all_three_axes_of_a_solid() {
    let (graph, start) = sheet(100, 3);
    let result = descend(
        &graph,
        &start,
        &Descent { gamma: 3e-4, ..descent(Objective::Hellinger, Schedule::default()) },
        &Silent,
    )
    .unwrap();
    assert!(axis_norms(&result.map).iter().all(|&norm| norm > 5.0));
}

#[test]
fn plain_steps_are_momentum_on_the_true_gradient() {
    let (graph, start) = sheet(80, 2);
    let start = start.map(|value| 1e4 * value);
    let schedule = Schedule {
        iterations: Some(5),
        learning_rate: Some(50.0),
        momentum: 0.5,
        momentum_switch: Some(9),
        ..Schedule::default()
    };
    let result =
        descend(&graph, &start, &Descent { plain: true, ..descent(Objective::Hellinger, schedule) }, &Silent)
            .unwrap();
    let (mut map, mut velocity) = (start, vec![0.0; 240]);
    for step in 0..5 {
        let (cost, gradient) =
            cost_and_gradient(&graph, &map, Objective::Hellinger, Repulsion::Exact).unwrap();
        assert!((result.history[step].total - cost).abs() < 1e-5);
        for ((position, velocity), slope) in
            map.values_mut().iter_mut().zip(&mut velocity).zip(gradient.values())
        {
            *velocity = 0.5 * *velocity - 50.0 * slope;
            *position += *velocity;
        }
    }
    assert!(result.map.values().iter().zip(map.values()).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn exaggeration_keeps_the_map_small_while_it_lasts() {
    let (graph, start) = sheet(600, 2);
    let [with, without] = [12.0, 1.0].map(|exaggeration| {
        let schedule = Schedule {
            iterations: Some(100),
            exaggeration,
            exaggeration_iterations: Some(100),
            ..Schedule::default()
        };
        axis_norms(&descend(&graph, &start, &descent(Objective::Hellinger, schedule), &Silent).unwrap().map)
            [0]
    });
    assert!(with < 0.3 * without, "{with} {without}");
}

#[test]
fn a_tolerance_stops_the_run_but_only_after_the_map_has_unfolded() {
    let (graph, start) = sheet(200, 2);
    let schedule = Schedule { stop: Stop { cost_change: 1.0, ..Stop::default() }, ..Schedule::default() };
    let [early, full] = [schedule, Schedule::default()]
        .map(|schedule| descend(&graph, &start, &descent(Objective::Hellinger, schedule), &Silent).unwrap());
    assert!((150..full.iterations).contains(&early.iterations) && full.history.len() == full.iterations);
    assert!(early.divergence.unwrap() < 0.6 * early.history[0].divergence);
}

#[test]
fn the_reported_divergence_is_that_of_the_map_though_weak_edges_lag() {
    let (graph, start) = sheet(2500, 2);
    let start = Map::from_fn(2500, 2, |row, col| start.row(row)[col]);
    let result = descend(&graph, &start, &descent(Objective::Kl, Schedule::default()), &Silent).unwrap();
    let exact = cost_and_gradient(&graph, &result.map, Objective::Kl, Repulsion::Exact).unwrap().0;
    assert!((result.divergence.unwrap() - exact).abs() < 0.01 && exact < 0.7, "{exact}");
}
