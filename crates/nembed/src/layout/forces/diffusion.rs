//! Smoothing a layout over the graph, so that neighbors start together while the whole keeps its plan.

use super::attraction::Edges;
use super::positions::{TASK_POINTS, Vectors, inverse, spatial_order};
use crate::objective::{Kernel, Loss, Student, Sums, Term, Total};
use crate::parallel::Parallel;
use crate::simd::{Simd, add, f32x8};
use crate::{Graph, Map, Observer, Progress, Result, Stage};

/// Σ p d² over the edges. A point's force over its stiffness is then its offset from the mean of its neighbors.
#[derive(Debug, Clone, Copy)]
struct Springs(Student);

impl Loss for Springs {
    #[inline(always)]
    fn kernel(self) -> Kernel {
        Kernel::Student(self.0)
    }

    #[inline(always)]
    fn attraction<S: Simd>(self, _: S, affinity: f32x8<S>, square: f32x8<S>) -> Term<S> {
        Term::new(affinity * square, affinity)
    }

    #[inline(always)]
    fn repulsion<S: Simd>(self, _: S, count: f32x8<S>, _: f32x8<S>) -> Term<S> {
        Term::new(count * 0.0, count * 0.0)
    }

    fn total(self, _: Sums) -> Total {
        Total::with_repulsion(0.0)
    }
}

/// For each point, the mean position at which a random walk of an even number of `steps` from it ends. A point without
/// edges stays.
///
/// With P the walk and Chebyshev's Tₖ, Pᵗ = Σ Prob(a fair walk of t steps ends at ±k) · Tₖ(P). That k has a deviation of
/// √t, so the terms past 3.2 √t weigh about 0.1%.
pub(crate) fn diffused(map: &Map, graph: &Graph, steps: usize, observer: &dyn Observer) -> Result<Map> {
    let degrees = steps.min(2 * (1.6 * (steps as f64).sqrt()).round() as usize);
    let progress = &Progress::new(observer, Stage::Start, degrees);
    let (start, springs) = (Vectors::from_map(map), Springs(Student::new(1.0)?));
    let order = spatial_order(&start);
    let (ranks, mut current, stride) = (inverse(&order), start.selected(&order), start.stride);
    let edges = Edges::pack(graph, &order, &ranks, progress)?;
    let (mut sum, mut previous) = (current.clone(), current.zeros_like());
    let (mut share, mut total) = (2.0, 1.0);
    for degree in 1..=degrees {
        progress.advance(1)?;
        let (factor, counts) = (if degree == 1 { 1.0 } else { 2.0 }, degree % 2 == 0);
        if counts {
            share *= (steps + 2 - degree) as f32 / (steps + degree) as f32;
            total += share;
        }
        let tasks = previous.tasks_mut().zip(sum.tasks_mut()).zip(current.tasks()).enumerate();
        tasks.par_for_each_init(Vec::new, |forces, (task, ((terms, sums), own))| {
            let mut stiffness = [0.0; TASK_POINTS];
            forces.resize(own.len(), 0.0);
            edges.pull(springs, false, &current, task, forces, &mut stiffness);
            for (forces, stiffness) in forces.chunks_exact_mut(stride).zip(stiffness) {
                let slackness = stiffness.max(f32::MIN_POSITIVE).recip();
                forces.iter_mut().for_each(|force| *force *= slackness);
            }
            for ((term, own), offset) in terms.iter_mut().zip(own).zip(&*forces) {
                *term = factor * (own - offset) - *term;
            }
            if counts {
                add(sums, share, terms);
            }
        });
        std::mem::swap(&mut previous, &mut current);
    }
    sum.values.iter_mut().for_each(|value| *value /= total);
    Ok(sum.selected(&ranks).to_map())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;
    use crate::{Csr, Dense};

    #[test]
    fn the_series_agrees_with_taking_every_step() {
        // A band, and a last point without edges.
        let band = |a: usize, b: usize| a.max(b) < 200 && (1..4).contains(&a.abs_diff(b));
        let weights =
            Dense::from_fn(201, 201, |a, b| if band(a, b) { 1.0 + ((a + b) % 3) as f32 } else { 0.0 });
        let mut rng = Rng::new(0, 0);
        let noise = Map::from_fn(201, 3, |_, _| rng.normal() as f32);
        let (graph, mut plain) = (Graph::new(&Csr::from_dense(&weights)).unwrap().saturated(), noise.clone());
        for steps in 0..=128 {
            if steps % 2 == 0 {
                let fast = diffused(&noise, &graph, steps, &crate::Silent).unwrap();
                assert!(
                    fast.values().iter().zip(plain.values()).all(|(fast, plain)| (fast - plain).abs() < 0.01)
                );
            }
            plain = Map::from_fn(201, 3, |row, axis| match weights.row(row).iter().sum::<f32>() {
                0.0 => plain.row(row)[axis],
                total => (0..201).map(|other| weights.row(row)[other] * plain.row(other)[axis] / total).sum(),
            });
        }
    }
}
