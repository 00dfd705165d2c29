use super::*;
use crate::graph::Affinity;
use crate::objective::{CrossEntropy, Curve, Hellinger, Penalty};
use crate::random::Rng;
use crate::search::{Search, nearest};
use crate::{Dense, Error, Metric, Observer, Silent};

fn kl() -> Objective {
    Objective::new(Kl(Student::CAUCHY))
}

fn hellinger() -> Objective {
    Objective::new(Hellinger::new(Student::CAUCHY, 0.0, false).unwrap())
}

/// The affinities of points spread over `latent` axes of 8 noisy ones, and a start along the first three.
fn sheet(rows: usize, latent: usize) -> (Graph, Map) {
    let mut rng = Rng::new(rows as u64, latent as u64);
    let points = Dense::from_fn(rows, 8, |_, col| {
        (if col < latent { rng.uniform() - 0.5 } else { 0.002 * rng.normal() }) as f32
    });
    let start = Map::from_fn(rows, 3, |row, col| 3e-4 * points.row(row)[col]);
    let neighbors = nearest(&points.into(), 60, Metric::Euclidean, Search::Auto, 0, &Silent).unwrap();
    let affinity = Affinity::Perplexity { perplexities: vec![20.0], squared: true };
    (Graph::from_neighbors(neighbors, &affinity, &Silent).unwrap(), start)
}

fn descend(graph: &Graph, start: &Map, objective: Objective, settings: Momentum) -> Layout {
    let optimizer = Optimizer { sampler: Sampler::default(), rule: UpdateRule::Momentum(settings) };
    Run::new(graph, start, &objective, &optimizer).unwrap().complete(&Silent).unwrap()
}

fn scheduled(graph: &Graph, start: &Map, objective: Objective, schedule: Schedule) -> Layout {
    descend(graph, start, objective, Momentum { schedule, ..Momentum::default() })
}

fn with_lasso(graph: &Graph, start: &Map, gamma: f64) -> Layout {
    descend(graph, start, hellinger().with(Penalty::GroupLasso { gamma }), Momentum::default())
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
            let result = with_lasso(&graph, &start, gamma);
            let norms = axis_norms(&result.map);
            assert!(
                norms[2] == 0.0 && norms[0].min(norms[1]) > (rows as f64).sqrt(),
                "{rows}, {gamma}: {norms:?}"
            );
            let last = result.history.last().unwrap();
            assert!(((last.total - last.loss) / (gamma * norms.iter().sum::<f64>()) - 1.0).abs() < 0.01);
        }
    }
}

#[test]
fn the_group_lasso_keeps_all_three_axes_of_a_solid() {
    let (graph, start) = sheet(100, 3);
    let result = with_lasso(&graph, &start, 3e-4);
    assert!(axis_norms(&result.map).iter().all(|&norm| norm > 5.0));
}

#[test]
fn plain_steps_are_momentum_on_the_true_gradient() {
    let (graph, start) = sheet(80, 2);
    let start = start.map(|value| 1e4 * value);
    let schedule =
        Schedule { iterations: Some(5), momentum: 0.5, momentum_switch: Some(9), ..Schedule::default() };
    let result =
        descend(&graph, &start, hellinger(), Momentum { schedule, rate: Some(50.0), adaptive: false });
    let (mut map, mut velocity) = (start, vec![0.0; 240]);
    for step in 0..5 {
        let (cost, gradient) = loss_and_gradient(&graph, &map, &hellinger());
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
    let [with, without] = [12.0, 1.0].map(|early_exaggeration| {
        let schedule = Schedule {
            iterations: Some(100),
            early_exaggeration,
            exaggeration_iterations: Some(100),
            ..Schedule::default()
        };
        axis_norms(&scheduled(&graph, &start, hellinger(), schedule).map)[0]
    });
    assert!(with < 0.3 * without, "{with} {without}");
}

#[test]
fn a_tolerance_stops_the_run_but_only_after_the_map_has_unfolded() {
    let (graph, start) = sheet(200, 2);
    let schedule = Schedule { stop: Stop { cost_change: 1.0, ..Stop::default() }, ..Schedule::default() };
    let [early, full] =
        [schedule, Schedule::default()].map(|schedule| scheduled(&graph, &start, hellinger(), schedule));
    assert!((150..full.iterations).contains(&early.iterations) && full.history.len() == full.iterations);
    assert!(early.loss.unwrap() < 0.6 * early.history[0].loss);
}

#[test]
fn the_reported_loss_is_that_of_the_map_though_edges_are_sampled() {
    let (graph, start) = sheet(2500, 2);
    let start = Map::from_fn(2500, 2, |row, col| start.row(row)[col]);
    let result = scheduled(&graph, &start, kl(), Schedule::default());
    let exact = loss_and_gradient(&graph, &result.map, &kl()).0;
    assert!((result.loss.unwrap() - exact).abs() < 0.01 && exact < 0.7, "{exact}");
}

#[test]
fn a_lasting_exaggeration_scales_the_attraction_to_the_end() {
    let (graph, start) = sheet(300, 2);
    let start = Map::from_fn(300, 2, |row, col| start.row(row)[col]);
    for exaggeration in [1.5, 4.0] {
        let loss = kl().exaggerated(exaggeration);
        let map =
            scheduled(&graph, &start, loss, Schedule { iterations: Some(1500), ..Schedule::default() }).map;
        // At rest the repulsion is `exaggeration` times the attraction, which is a quarter of the gradient more.
        let (push, partition) = repulsion(&map, Student::CAUCHY, Repulsion::Exact);
        let gradient = loss_and_gradient(&graph, &map, &kl()).1;
        let push = push.map(|force| f64::from(force) / partition);
        let pull =
            gradient.values().iter().zip(push.values()).map(|(&slope, push)| f64::from(slope) / 4.0 + push);
        let ratio =
            push.values().iter().map(|push| push.abs()).sum::<f64>() / pull.map(f64::abs).sum::<f64>();
        assert!((ratio / exaggeration - 1.0).abs() < 0.02, "{ratio} for {exaggeration}");
    }
}

/// Cancels at every so many polls.
struct Fitful(std::sync::atomic::AtomicUsize, usize);

impl Observer for Fitful {
    fn cancelled(&self) -> bool {
        self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed).is_multiple_of(self.1)
    }
}

#[test]
fn a_run_that_is_stepped_and_interrupted_ends_where_one_that_is_not_does() {
    let (graph, start) = sheet(300, 2);
    let schedule = Schedule { iterations: Some(60), ..Schedule::default() };
    let rule = UpdateRule::Momentum(Momentum { schedule, ..Momentum::default() });
    let sne = Optimizer { sampler: Sampler::default(), rule };
    let rule = UpdateRule::Adam(Adam { epochs: 60, learning_rate: 1.0 });
    let umap = Optimizer { sampler: Sampler::Negative { rate: 5, seed: 0 }, rule };
    let cross_entropy = Objective::new(CrossEntropy::new(Curve::new(1.5, 0.9).unwrap(), 2.5).unwrap());
    for (objective, optimizer) in [(kl(), sne), (hellinger(), sne), (cross_entropy, umap)] {
        let objective = objective.with(Penalty::Global { regions: regions_of(&start), strength: 0.1 });
        let begin = || Run::new(&graph, &start, &objective, &optimizer).unwrap();
        let (mut run, mut interruptions) = (begin(), 0);
        while !run.is_finished() {
            // The first poll of a step passes, and the second, if there is one, does not.
            if run.step(&Fitful(1.into(), 2)) == Err(Error::Cancelled) {
                interruptions += 1;
                assert_eq!(run.step(&Silent), Ok(true));
            }
        }
        assert!(interruptions > 0 && run.step(&Silent) == Ok(false));
        assert_eq!(run.stop(&Silent), begin().complete(&Silent));
    }
}
