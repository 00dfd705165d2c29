use super::*;
use crate::{Silent, Stage};

/// A grid of `cols` × `rows` nodes with uneven weights.
fn lattice(cols: usize, rows: usize) -> Graph {
    let edges = |node: usize, out: &mut graph::Edges| {
        for other in [node.wrapping_sub(cols), node.wrapping_sub(1), node + 1, node + cols] {
            if other < cols * rows && (other / cols == node / cols || other % cols == node % cols) {
                out.push(
                    other as u32,
                    0.1 + Rng::new(node.min(other) as u64, node.max(other) as u64).uniform() as f32,
                );
            }
        }
    };
    Graph::new(cols * rows, |_| 4, edges, &Progress::new(&Silent, Stage::Start, 0)).unwrap()
}

#[test]
fn the_multilevel_vectors_are_those_of_the_whole_matrix() {
    let progress = Progress::new(&Silent, Stage::Start, 0);
    let whole = Multigrid::new(lattice(23, 13), 1000, &progress).unwrap();
    let graph = &whole.graphs[0];
    for node in 0..graph.len() {
        let x = |node| whole.vectors[(node, 0)];
        let image: f64 =
            graph.edges(node).map(|(other, weight)| f64::from(weight) * (x(node) - x(other))).sum();
        assert!((image - whole.values[0] * f64::from(graph.masses[node]) * x(node)).abs() < 1e-9);
    }
    for dims in [2, 10] {
        let found =
            eigenmap(lattice(23, 13), dims, Budget { steps: 40, tolerance: 1e-7 }, 0, &progress).unwrap();
        assert_eq!(found.trouble, None);
        for axis in 0..dims {
            let term = |node: usize| {
                f64::from(graph.masses[node] * found.map.row(node)[axis]) * whole.vectors[(node, axis)]
            };
            assert!(
                ((0..graph.len()).map(term).sum::<f64>().abs() - 1.0).abs() < 1e-3,
                "axis {axis} of {dims}"
            );
        }
    }
}

#[test]
fn a_long_path_converges_and_too_small_a_budget_is_reported() {
    let progress = Progress::new(&Silent, Stage::Start, 0);
    let trouble = |steps| {
        eigenmap(lattice(100_000, 1), 2, Budget { steps, ..Budget::DEFAULT }, 0, &progress).unwrap().trouble
    };
    assert_eq!((trouble(20), trouble(0)), (None, Some("did not converge")));
}
