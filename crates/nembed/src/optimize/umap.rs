//! UMAP's descent. Every point's gradient is gathered from the same frozen positions and applied by
//! Adam, so a step is parallel and does not depend on the thread count.

use super::Optimized;
use super::state::{Anchor, CACHED_POINTS, State};
use crate::error::{require, require_positive};
use crate::forces::positions::TASK_POINTS;
use crate::forces::{Curve, Edges, check_graph, sampled};
use crate::parallel::Parallel;
use crate::random::hash;
use crate::simd::vectorized;
use crate::{Csr, Map, Observer, Progress, Result, Stage};

/// The anchor's stiffness over λ², per unit of degree. It gives λ about the effect that it has on t-SNE.
const SPRING: f64 = 4.0;

/// What UMAP minimizes, and how. The settings have umap-learn's meanings.
#[derive(Debug, Clone, Copy)]
pub struct UmapDescent<'a> {
    /// `(a, b)` of the kernel 1 / (1 + a d²ᵇ).
    pub curve: (f64, f64),
    /// How many steps to take.
    pub epochs: usize,
    /// A factor on the step size.
    pub learning_rate: f64,
    /// Repelling pairs per attracting pair.
    pub negative_sample_rate: usize,
    /// A factor on the repulsion.
    pub repulsion_strength: f64,
    /// A layout to stay close to.
    pub anchor: Option<Anchor<'a>>,
    /// The seed of the negative samples.
    pub seed: u64,
}

impl UmapDescent<'_> {
    /// Fails if a setting is out of range.
    pub fn check(&self) -> Result<()> {
        require("a", self.curve.0, 1e-10..=1e10)?;
        require("b", self.curve.1, 0.01..=100.0)?;
        require_positive("learning_rate", self.learning_rate)?;
        require("learning_rate", self.learning_rate, ..=1e6)?;
        require("negative_sample_rate", self.negative_sample_rate as f64, 0.0..=1e4)?;
        require("repulsion_strength", self.repulsion_strength, 0.0..=1e6)
    }
}

/// Moves the points from `start` downhill, for a symmetric graph of memberships.
///
/// The gradient is the expectation of one epoch of umap-learn: each edge pulls twice in proportion to its
/// weight, and each point is repelled from `negative_sample_rate` random points per unit of its degree.
pub fn descend_umap(
    graph: &Csr,
    start: &Map,
    descent: &UmapDescent,
    observer: &dyn Observer,
) -> Result<Optimized> {
    descent.check()?;
    check_graph(graph, start)?;
    let curve = Curve::new(descent.curve.0, descent.curve.1);
    let progress = Progress::new(observer, Stage::Optimize, descent.epochs);
    let mut state = State::new(start, descent.anchor, 0.0)?;
    state.drifts = true;
    let degrees: Vec<f32> = (0..graph.rows()).par_map(|row| crate::simd::sum(graph.row(row).1));
    let mean_degree = degrees.iter().map(|&degree| f64::from(degree)).sum::<f64>() / degrees.len() as f64;
    let samples = (descent.negative_sample_rate as f64 * mean_degree).round().clamp(1.0, 512.0) as usize;
    let [mut pull, mut push, mut weights] = [(); 3].map(|()| state.positions.zeros_like());
    let (mut edges, mut steps) = (Edges::default(), 0);
    while steps < descent.epochs {
        if steps == 0 || (start.rows() > CACHED_POINTS && steps == descent.epochs / 4) {
            state.renumber();
            drop(edges);
            edges = Edges::pack(graph, &state.order, &state.ranks, 0.0, &progress)?.0;
            let rows = weights.values.chunks_exact_mut(pull.stride).zip(&state.order);
            rows.for_each(|(weights, &point)| weights.fill(degrees[point as usize]));
        }
        crate::parallel::join(
            || sampled::push(curve, samples, hash(descent.seed, steps as u64), &state.positions, &mut push),
            || edges.pull(curve, &state.positions, &mut pull),
        );
        let (strength, anchor_size) = state.anchoring();
        // Steps shrink quadratically: fine structure settles only once they are shorter than it.
        let remaining = 1.0 - steps as f64 / descent.epochs as f64;
        let step = Adam::new(steps, descent.learning_rate * remaining * remaining);
        let attraction = (2.0 * (1.0 - strength)) as f32;
        let repulsion =
            ((1.0 - strength) * descent.repulsion_strength * descent.negative_sample_rate as f64) as f32;
        let spring = (SPRING * strength * strength * mean_degree) as f32;
        let State { positions, velocities, scales, anchor, .. } = &mut state;
        let len = TASK_POINTS * positions.stride;
        let tasks = positions.tasks_mut().zip(velocities.tasks_mut()).zip(scales.tasks_mut());
        tasks.enumerate().par_for_each(|(task, ((positions, means), squares))| {
            let count = positions.len();
            let [pull, push, degrees, anchor] =
                [&pull, &push, &weights, anchor].map(|vectors| &vectors.values[task * len..][..count]);
            let (means, squares) = (&mut means[..count], &mut squares[..count]);
            vectorized!(_ => for i in 0..count {
                let forces = attraction * pull[i] - repulsion * degrees[i] * push[i];
                let slope = forces + spring * (positions[i] - anchor_size * anchor[i]);
                positions[i] -= step.length(slope, &mut means[i], &mut squares[i]);
            });
        });
        steps += 1;
        progress.advance(1)?;
        if state.show(steps, observer).is_break() {
            break;
        }
    }
    progress.advance(descent.epochs - steps)?;

    Ok(Optimized {
        map: state.map(),
        iterations: steps,
        history: Vec::new(),
        divergence: None,
        partition: None,
    })
}

/// One step of Adam.
#[derive(Clone, Copy)]
struct Adam {
    rate: f32,
    mean_memory: f32,
    square_memory: f32,
}

impl Adam {
    fn new(steps: usize, rate: f64) -> Self {
        let (mean_memory, square_memory) = (0.5, 0.9);
        let seen = |memory: f64| 1.0 - memory.powf(steps as f64 + 1.0);
        let rate = rate * seen(square_memory).sqrt() / seen(mean_memory);
        Self { rate: rate as f32, mean_memory: mean_memory as f32, square_memory: square_memory as f32 }
    }

    #[inline(always)]
    fn length(self, slope: f32, mean: &mut f32, square: &mut f32) -> f32 {
        *mean = slope + self.mean_memory * (*mean - slope);
        *square = slope * slope + self.square_memory * (*square - slope * slope);
        self.rate * *mean / (square.sqrt() + 1e-7)
    }
}
