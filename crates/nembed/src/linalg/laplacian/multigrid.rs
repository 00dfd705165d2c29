//! Ever coarser versions of a graph, and the approximate inverse of its Laplacian that they give.

use super::graph::{Clusters, Graph};
use crate::linalg::panel::{self, Lanes, Panel};
use crate::linalg::small::{self, Small};
use crate::{Progress, Result};

/// The damping of a Jacobi step. 4/5 is the classical best for smoothing on a two-dimensional grid.
const DAMPING: f32 = 0.8;
/// A vector that is constant on each cluster has more energy than the smooth one that it stands for, so the coarse
/// correction comes out too small, and is multiplied by this. Any factor below 2 converges.
const OVERCORRECTION: f32 = 1.7;

pub struct Multigrid {
    /// Finest first.
    pub graphs: Vec<Graph>,
    /// How each graph but the last becomes the next.
    pub clusters: Vec<Clusters>,
    /// The last graph's eigenvalues, rising, without the constant vector's.
    pub values: Vec<f64>,
    /// Its eigenvectors, orthonormal under the masses.
    pub vectors: Small,
}

impl Multigrid {
    /// Coarsens a connected graph to at most `smallest` nodes, and solves that one whole.
    pub fn new(graph: Graph, smallest: usize, progress: &Progress) -> Result<Self> {
        let (mut graphs, mut clusters) = (vec![graph], Vec::new());
        while graphs[clusters.len()].len() > smallest {
            let (coarse, division) = graphs[clusters.len()].coarsen(progress)?;
            graphs.push(coarse);
            clusters.push(division);
        }
        let (values, vectors) = solve_whole(&graphs[clusters.len()])?;
        Ok(Self { graphs, clusters, values, vectors })
    }

    /// About (L + `shift` · M)⁻¹ `rhs` on the graph of `level`: smooth, correct on the next graph, smooth.
    pub fn invert(&self, level: usize, shift: f32, rhs: &[Lanes]) -> Panel {
        let Some(clusters) = self.clusters.get(level) else { return self.invert_whole(shift, rhs) };
        let (graph, coarse) = (&self.graphs[level], &self.graphs[level + 1]);
        let step = |node: usize| DAMPING / (graph.degrees[node] + shift * graph.masses[node]).max(1e-30);
        let mut x = panel::from_rows(graph.len(), |node| Lanes::default().plus(step(node), rhs[node]));

        let image = graph.apply(shift, &x);
        let add =
            |sum: Lanes, &node: &u32| sum.plus(1.0, rhs[node as usize].plus(-1.0, image[node as usize]));
        let coarse_rhs = panel::from_rows(coarse.len(), |cluster| {
            clusters.members(cluster).iter().fold(Lanes::default(), add)
        });
        drop(image);
        let mut correction = self.invert(level + 1, shift, &coarse_rhs);
        // A graph that coarsens fast is low-dimensional. It needs a W-cycle, with two coarse corrections, and can afford one.
        let is_w_cycle = 5 * coarse.work() < 2 * graph.work();
        if is_w_cycle && level + 1 < self.clusters.len() {
            let mut rest = coarse.apply(shift, &correction);
            panel::update(&mut rest, |node, image| coarse_rhs[node].plus(-1.0, image));
            let more = self.invert(level + 1, shift, &rest);
            panel::update(&mut correction, |node, old| old.plus(1.0, more[node]));
        }
        let factor = if is_w_cycle { OVERCORRECTION } else { 1.0 };
        panel::update(&mut x, |node, old| old.plus(factor, correction[clusters.of_node[node] as usize]));

        let image = graph.apply(shift, &x);
        panel::update(&mut x, |node, old| old.plus(step(node), rhs[node].plus(-1.0, image[node])));
        x
    }

    fn invert_whole(&self, shift: f32, rhs: &[Lanes]) -> Panel {
        let mut x = vec![Lanes::default(); rhs.len()];
        for (value, vector) in self.values.iter().zip(self.vectors.as_slice().chunks(rhs.len())) {
            let along = vector
                .iter()
                .zip(rhs)
                .fold(Lanes::default(), |sum, (&entry, &rhs)| sum.plus(entry as f32, rhs));
            let gain = (value.max(0.0) + f64::from(shift)).recip();
            x.iter_mut().zip(vector).for_each(|(x, entry)| *x = x.plus((entry * gain) as f32, along));
        }
        x
    }
}

/// Every solution of L x = λ M x but the constant one.
fn solve_whole(graph: &Graph) -> Result<(Vec<f64>, Small)> {
    let len = graph.len();
    let mut laplacian = Small::zeros(len, len);
    for node in 0..len {
        for (target, weight) in graph.edges(node) {
            for (a, b) in [(node, target), (target, node)] {
                laplacian[(a, b)] -= f64::from(weight) / 2.0;
                laplacian[(a, a)] += f64::from(weight) / 2.0;
            }
        }
    }
    let roots: Vec<f64> = graph.masses.iter().map(|&mass| f64::from(mass).sqrt()).collect();
    let total: f64 = roots.iter().map(|root| root * root).sum();
    // No λ is above 2. Lifting the constant vector's to 4 parts it from others that are nearly zero.
    let lifted =
        |a: usize, b: usize| laplacian[(a, b)] / (roots[a] * roots[b]) + 4.0 * roots[a] * roots[b] / total;
    let (values, vectors) = small::eigen(Small::from_fn(len, len, lifted))?;
    let vectors = Small::from_fn(len, len - 1, |node, rank| vectors[(node, len - 1 - rank)] / roots[node]);
    Ok((values.into_iter().skip(1).rev().collect(), vectors))
}
