//! The gradient of a loss on a whole map, by one sampler.

use std::sync::Arc;

use super::forces::positions::Vectors;
use super::forces::{Attractor, PairTable, Repeller, Sampler, Visit};
use super::objective::AnyLoss;
use super::state::State;
use crate::objective::{Sums, Total};
use crate::simd::{LANES, SimdBase, load, log2, splat, vectorized};
use crate::{Graph, Progress, Result};

/// Steps between two measurements of a loss whose gradient does not need its value. Each costs a logarithm an edge.
pub(super) const MEASURE_INTERVAL: usize = 24;
/// Up to this many points the repulsion takes most of a step, so a sample of the edges would save little.
const MOST_UNSAMPLED: usize = 2000;

/// The forces on a map, and the sums that its loss is made of.
pub(super) struct Field<'a> {
    graph: &'a Graph,
    loss: Arc<dyn AnyLoss>,
    table: Option<PairTable>,
    /// `None` until it is needed under the points' present numbers.
    attractor: Option<Attractor>,
    /// Steps between two visits of all the edges, if those in between visit a sample.
    full_interval: Option<usize>,
    repeller: Repeller,
    /// The step that `push` was computed for, unless the points have been renumbered since.
    pushed: Option<usize>,
    /// The graph's share of all the affinity, which is less than 1 if it leaves out the frozen points' own edges.
    share: f64,
    pub sums: Sums,
    pub pull: Vectors,
    pub push: Vectors,
}

impl<'a> Field<'a> {
    pub fn new(graph: &'a Graph, loss: Arc<dyn AnyLoss>, sampler: Sampler, state: &State) -> Self {
        let (points, dims, mass) = (graph.points(), state.positions.dims, graph.mass());
        let repeller = Repeller::new(sampler, graph, state.frozen);
        let is_dense = 2.0 * graph.edges() as f64 > (points as f64).powi(2);
        let samples_edges = matches!(sampler, Sampler::AllPairs { samples_edges: true, .. });
        let entropies = if loss.is_normalized() { graph.by_parts(negative_entropy) } else { Vec::new() };
        Self {
            graph,
            loss,
            table: (repeller.is_exact() && dims <= 3 && is_dense).then(|| PairTable::new(graph.weights())),
            attractor: None,
            full_interval: (samples_edges && points > MOST_UNSAMPLED).then(|| full_interval(graph)),
            repeller,
            pushed: None,
            share: if state.frozen > 0 { mass.max(1e-30) } else { 1.0 },
            sums: Sums {
                points: points as f64,
                mass,
                negative_entropy: entropies.iter().sum(),
                ..Sums::default()
            },
            pull: state.positions.zeros_like(),
            push: state.positions.zeros_like(),
        }
    }

    /// Makes neighbors in the map neighbors in memory, unless the forces come from a table of all pairs.
    pub fn renumber(&mut self, state: &mut State) {
        if self.table.is_none() {
            state.renumber();
            (self.attractor, self.pushed) = (None, None);
        }
    }

    /// Brings the forces up to date for the step of this `number`. The loss has a value only if it was measured.
    pub fn evaluate(
        &mut self,
        number: usize,
        is_warm_up: bool,
        state: &State,
        progress: &Progress,
    ) -> Result<Total> {
        let visit = match number % MEASURE_INTERVAL {
            0 => Visit::Measure,
            since if self.full_interval.is_some_and(|interval| since % interval != 0) => Visit::Sample,
            _ => Visit::All,
        };
        if !self.loss.is_linear() && !is_warm_up {
            self.stop_sampling();
        }
        // The attraction's sum hardly changes from one step to the next.
        let loss = self.loss.linearized_at((!is_warm_up).then_some(self.sums.attraction));
        let keeps_push = !is_warm_up && self.may_keep_push(number);
        let [attraction, repulsion] = self.forces(&*loss, number, (visit, keeps_push), state, progress)?;
        // Each point's own term is subtracted in single precision, which leaves this much noise.
        let repulsion = repulsion.max(1e-7 * self.sums.points);
        self.sums = Sums { attraction: attraction / self.share, repulsion, ..self.sums };
        let total = loss.total_of(self.sums);
        Ok(Total { value: total.value.filter(|_| visit == Visit::Measure || !loss.is_linear()), ..total })
    }

    /// The loss of the map as it stands, and Z, if the loss has them.
    pub fn measure(&mut self, state: &State, progress: &Progress) -> Result<Option<(f64, f64)>> {
        if !self.loss.is_normalized() {
            return Ok(None);
        }
        self.stop_sampling();
        let total = self.evaluate(0, false, state, progress)?;
        Ok(total.value.map(|value| (value, self.sums.repulsion)))
    }

    /// Where the attraction is sampled, the repulsion of a heavy-tailed kernel changes so slowly that each serves two steps.
    /// For three steps, or under a lighter tail, the delay makes the map shake.
    fn may_keep_push(&self, number: usize) -> bool {
        let is_slow =
            self.full_interval.is_some() && !self.repeller.is_exact() && self.loss.map_kernel().tail() <= 1.0;
        is_slow && number % 2 == 1 && self.pushed == Some(number - 1)
    }

    fn stop_sampling(&mut self) {
        self.full_interval = None;
        self.attractor.iter_mut().for_each(Attractor::stop_sampling);
    }

    /// Sets the two forces, and returns the sums of their values.
    fn forces(
        &mut self,
        loss: &dyn AnyLoss,
        number: usize,
        (visit, keeps_push): (Visit, bool),
        State { positions, order, ranks, .. }: &State,
        progress: &Progress,
    ) -> Result<[f64; 2]> {
        if let Some(table) = &self.table {
            return loss.both(table, visit, positions, [&mut self.pull, &mut self.push], progress);
        }
        // New edges have no earlier visit for a sample to go on from.
        let visit = if self.attractor.is_none() && visit == Visit::Sample { Visit::All } else { visit };
        let attractor = match &mut self.attractor {
            Some(attractor) => attractor,
            none => {
                self.repeller.renumber(order);
                let samples_edges = self.full_interval.is_some();
                none.insert(Attractor::new(
                    self.graph,
                    (order, ranks),
                    positions.dims,
                    samples_edges,
                    progress,
                )?)
            }
        };
        if keeps_push {
            return Ok([loss.pull(attractor, visit, positions, &mut self.pull), self.sums.repulsion]);
        }
        // Side by side, each fills the other's serial moments.
        let (repulsion, attraction) = crate::parallel::join(
            || loss.push(&mut self.repeller, number, positions, &mut self.push, progress),
            || loss.pull(attractor, visit, positions, &mut self.pull),
        );
        self.pushed = repulsion.is_ok().then_some(number);
        Ok([attraction, repulsion?])
    }
}

/// The more edges a point has, and the more points there are, the better a sample stands in for them. At 1,000 edges a
/// point, or 250,000 points, no score gained from more visits than those that measure. Smaller graphs get up to three
/// times as many.
fn full_interval(graph: &Graph) -> usize {
    let (points, degree) = (graph.points(), graph.edges() / graph.points());
    (MEASURE_INTERVAL * points / 250_000)
        .max(MEASURE_INTERVAL * degree / 1000)
        .clamp(MEASURE_INTERVAL / 3, MEASURE_INTERVAL)
}

fn negative_entropy(weights: &[f32]) -> f64 {
    let (blocks, rest) = weights.as_chunks::<LANES>();
    let bits = vectorized!(simd => {
        let mut sum = splat(simd, 0.0);
        for block in blocks {
            sum += load(simd, block) * log2(simd, load(simd, block));
        }
        sum.reduce_sum()
    });
    let rest: f32 = rest.iter().filter(|&&weight| weight > 0.0).map(|weight| weight * weight.log2()).sum();
    std::f64::consts::LN_2 * f64::from(bits + rest)
}
