//! The lowest solutions of L x = λ D x on a connected graph: Laplacian eigenmaps.
//!
//! The graph is coarsened until it can be solved whole. On the way back, each graph's vectors are refined
//! by LOBPCG (Knyazev), with the coarser graphs as its preconditioner. The number of steps then depends
//! little on the eigenvalues, which for a long curve are as small as 1e-10.

mod graph;
mod multigrid;
#[cfg(test)]
mod tests;

pub use self::graph::Graph;
use self::multigrid::Multigrid;
use super::panel::{self, Lanes, Panel};
use super::small;
use crate::random::Rng;
use crate::simd::LANES;
use crate::{Map, Progress, Result};

/// How hard the vectors of one graph are refined.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// The most LOBPCG steps.
    pub steps: usize,
    /// The most that rᵀL⁻¹r, the error of an eigenvalue, may be of the largest eigenvalue that is used.
    pub tolerance: f64,
}

impl Budget {
    /// Enough for vectors that are right to a few percent.
    pub const DEFAULT: Self = Self { steps: 40, tolerance: 3e-4 };
    /// For coarse graphs, whose vectors are only a guess at the next one's.
    const COARSE: Self = Self { steps: 3, tolerance: 1e-2 };
}

/// Eigenvalues below this, a few times the square of single precision's ε, are lost in the rounding of the vectors.
const NOISE: f64 = 1e-13;
/// A vector is localized if its participation ratio is below this share of the graph. It tells nothing of the rest.
const LEAST_SUPPORT: f64 = 0.01;

/// Eigenvectors as coordinates.
pub struct Eigenmap {
    /// One column per vector; zero for those that a tiny graph does not have.
    pub map: Map,
    /// Why they should not be trusted, if so.
    pub trouble: Option<&'static str>,
}

/// The `dims` lowest eigenvectors that are not constant, and not localized on a few nodes.
pub fn eigenmap(
    graph: Graph,
    dims: usize,
    budget: Budget,
    seed: u64,
    progress: &Progress,
) -> Result<Eigenmap> {
    // Spare vectors speed up the convergence, and stand in for localized ones.
    let width = (dims + 5).next_multiple_of(LANES);
    let grid = Multigrid::new(graph, (4 * width).max(48), progress)?;
    let mut found = grid.values.len().min(width);
    let whole = |node: usize, col: usize| if col < found { grid.vectors[(node, col)] as f32 } else { 0.0 };
    let (mut block, mut converged) = (panel::from_fn(grid.vectors.nrows(), width, whole), true);
    for (level, clusters) in grid.clusters.iter().enumerate().rev() {
        for coarse in &mut block {
            *coarse =
                panel::from_rows(clusters.of_node.len(), |node| coarse[clusters.of_node[node] as usize]);
        }
        panel::randomize_from(&mut block, found, &mut Rng::new(seed, level as u64));
        let solver = Solver { grid: &grid, level, dims, progress };
        (found, converged) =
            (width, solver.refine(&mut block, if level == 0 { budget } else { Budget::COARSE })?);
    }

    let (axes, extended) = choose(&grid.graphs[0], &block, found, dims)?;
    let mut map = Map::zeros(grid.graphs[0].len(), dims);
    for (axis, &col) in axes.iter().enumerate() {
        let sign = small::sign_of_largest(panel::column(&block, col));
        let values = map.values_mut()[axis..].iter_mut().step_by(dims);
        values.zip(panel::column(&block, col)).for_each(|(value, entry)| *value = (sign * entry) as f32);
    }
    let trouble = if !converged {
        Some("did not converge")
    } else {
        (extended < axes.len().min(2)).then_some("only sets a few small groups apart")
    };
    Ok(Eigenmap { map, trouble })
}

/// Which `dims` of the first `found` unit vectors to use, with the localized ones last; and how many are not localized.
fn choose(graph: &Graph, block: &[Panel], found: usize, dims: usize) -> Result<(Vec<usize>, usize)> {
    let total: f64 = graph.masses.iter().map(|&mass| f64::from(mass)).sum();
    let mut fourths = Vec::new();
    for panel in block {
        let fourth =
            |node: usize, lane: usize| f64::from(graph.masses[node]) * f64::from(panel[node].0[lane]).powi(4);
        fourths.extend(panel::lane_sums(graph.len(), fourth)?);
    }
    // A unit vector that is even on a share p of the mass has total · Σ m x⁴ = 1 / p.
    let (mut axes, localized): (Vec<usize>, Vec<usize>) =
        (0..found).partition(|&col| total * fourths[col] * LEAST_SUPPORT <= 1.0);
    let extended = axes.len();
    axes.extend(localized);
    axes.truncate(dims);
    Ok((axes, extended))
}

/// LOBPCG on one graph of a multigrid.
struct Solver<'a> {
    grid: &'a Multigrid,
    level: usize,
    dims: usize,
    progress: &'a Progress<'a>,
}

impl Solver<'_> {
    fn graph(&self) -> &Graph {
        &self.grid.graphs[self.level]
    }

    /// Improves `block` until the vectors that would be chosen meet the tolerance; says whether they did.
    fn refine(&self, block: &mut Vec<Panel>, budget: Budget) -> Result<bool> {
        let (graph, panels) = (self.graph(), block.len());
        block.iter_mut().try_for_each(|panel| self.center(panel))?;
        // The block holds the vectors, then the last step's directions, then the new ones; `images` is L times it.
        let mut images: Vec<Panel> = block.iter().map(|panel| graph.apply(0.0, panel)).collect();
        let mut converged = false;
        for step in 0..=budget.steps {
            let Some(values) = self.rayleigh_ritz(block, &mut images, panels * LANES)? else { break };
            let (axes, _) = choose(graph, &block[..panels], values.len(), self.dims)?;
            let largest = axes.iter().fold(NOISE, |largest, &axis| values[axis].max(largest));
            let mut errors = Vec::new();
            for (at, values) in values.chunks(LANES).enumerate() {
                self.progress.check()?;
                self.center(&mut block[at])?;
                let (direction, error) = self.direction(&block[at], &images[at], values, largest)?;
                block.push(direction);
                errors.extend(error);
            }
            converged = axes.iter().all(|&axis| errors[axis].abs() <= budget.tolerance * largest + NOISE);
            if converged || step == budget.steps {
                break;
            }
            images.extend(block[images.len()..].iter().map(|panel| graph.apply(0.0, panel)));
        }
        block.truncate(panels);
        Ok(converged)
    }

    /// Replaces the block by the best `width` vectors in its span, followed by the step that led to them.
    /// Returns their eigenvalues, or `None` if the block has collapsed.
    fn rayleigh_ritz(
        &self,
        block: &mut Vec<Panel>,
        images: &mut Vec<Panel>,
        width: usize,
    ) -> Result<Option<Vec<f64>>> {
        let overlaps = panel::gram(block, block, Some(&self.graph().masses))?;
        let (basis, _) = small::orthonormal_combinations(&overlaps, 1e-6);
        let Ok((values, rotation)) =
            small::eigen(-basis.tr_mul(&(panel::gram(block, images, None)? * &basis)))
        else {
            return Ok(None);
        };
        if values.len() < width {
            return Ok(None);
        }
        let best = basis * rotation;
        // The step is the part of the new vectors that is not made of the old ones.
        let cols = best.nrows().min(2 * width);
        let coefficient = |row, col| if col >= width && row < width { 0.0 } else { best[(row, col % width)] };
        let coefficients = small::Small::from_fn(best.nrows(), cols, coefficient);
        panel::combine(block, &coefficients);
        panel::combine(images, &coefficients);
        Ok(Some(values[..width].iter().map(|value| -value).collect()))
    }

    /// The preconditioned residuals of eight vectors, and their products with the plain residuals.
    fn direction(
        &self,
        vectors: &[Lanes],
        images: &[Lanes],
        values: &[f64],
        largest: f64,
    ) -> Result<(Panel, Vec<f64>)> {
        let (graph, values): (_, [f32; LANES]) =
            (self.graph(), std::array::from_fn(|lane| values[lane] as f32));
        let residuals = panel::from_rows(graph.len(), |node| {
            let scaled = Lanes(std::array::from_fn(|lane| values[lane] * vectors[node].0[lane]));
            images[node].plus(-graph.masses[node], scaled)
        });
        // The shift keeps a nearly detached part of the graph from swamping every direction.
        let mut direction = self.grid.invert(self.level, (largest / 20.0) as f32, &residuals);
        self.center(&mut direction)?;
        let product = |node: usize, lane: usize| {
            f64::from(direction[node].0[lane]) * f64::from(residuals[node].0[lane])
        };
        let errors = panel::lane_sums(graph.len(), product)?;
        Ok((direction, errors))
    }

    /// Takes the constant vector out.
    fn center(&self, panel: &mut [Lanes]) -> Result<()> {
        let masses = &self.graph().masses;
        let total: f64 = masses.iter().map(|&mass| f64::from(mass)).sum();
        let sums = panel::lane_sums(panel.len(), |node, lane| {
            f64::from(masses[node]) * f64::from(panel[node].0[lane])
        })?;
        let means = Lanes(std::array::from_fn(|lane| (sums[lane] / total) as f32));
        panel::update(panel, |_, lanes| lanes.plus(-1.0, means));
        Ok(())
    }
}
