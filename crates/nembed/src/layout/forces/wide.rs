//! Repulsion above three dimensions, from a tree with a fixed budget.
//!
//! An opening angle would open ever more cells as the dimensions grow. Here each group of nearby points opens the
//! cells whose errors are likely to be largest, until it has a fixed number of sources. As in the tree for fewer
//! dimensions, cell i of a level is block i of the level below. The sources are chosen anew only at each sort.

use std::collections::BinaryHeap;

use super::positions::{Vectors, inverse};
use crate::objective::Loss;
use crate::parallel::{Parallel, join};
use crate::simd::{LANES, Select, Simd, SimdBase, SimdFloat, add, f32x8, load, splat, vectorized};
use crate::{Progress, Result};

/// The points and cells that act on a group. So many keep the error of the forces within 5%.
const SOURCES: usize = 1024;
/// Vectors of points in a group: as many as the registers hold beside their squared distances.
const PARTS: usize = 4;
const GROUP: usize = PARTS * LANES;
/// Steps between two sorts. Each also chooses the sources anew, which costs too much for every step.
const SORT_INTERVAL: usize = 10;
/// A cell's points are farther than its center on average, so this share of its variance adds to the squared distance.
const SOFTENING: f32 = 0.5;
/// Sources whose factors stay in the first-level cache.
const STRETCH: usize = 64;

/// What the tree keeps from step to step.
#[derive(Debug, Default)]
pub(super) struct WideTree {
    order: Vec<u32>,
    ranks: Vec<u32>,
    /// The nodes that act on each group, or one list for all of them.
    sources: Vec<Vec<u32>>,
    age: usize,
}

/// [`Nodes::repel`] for some loss.
type Repel<'a> = &'a (dyn Fn(&Nodes, usize, &[u32], &mut [f32]) -> f64 + Sync);

impl WideTree {
    /// Sets `forces` to the repulsion, and returns Z. If it `is_exact`, every point is a source and no cell is.
    pub fn push(
        &mut self,
        loss: impl Loss,
        is_exact: bool,
        positions: &Vectors,
        forces: &mut Vectors,
        progress: &Progress,
    ) -> Result<f64> {
        let repel: Repel = &|nodes, first, sources, forces| vectorized!(simd => nodes.repel(simd, loss, first, sources, forces));
        self.push_by(repel, loss.kernel().offset(), is_exact, positions, forces, progress)
    }

    fn push_by(
        &mut self,
        repel: Repel,
        offset: f32,
        is_exact: bool,
        positions: &Vectors,
        forces: &mut Vectors,
        progress: &Progress,
    ) -> Result<f64> {
        let is_due = self.age == 0 || (!is_exact && self.age.is_multiple_of(SORT_INTERVAL));
        if is_due {
            let mut keyed: Vec<(f32, u32)> = (0..positions.len() as u32).map(|point| (0.0, point)).collect();
            halve(positions, &mut keyed);
            self.order = keyed.into_iter().map(|(_, point)| point).collect();
            self.ranks = inverse(&self.order);
        }
        let nodes = Nodes::new(positions.selected(&self.order));
        if is_due && is_exact {
            self.sources = vec![Vec::from_iter(0..positions.len() as u32)];
        } else if is_due {
            let groups = (0..positions.len()).step_by(GROUP);
            self.sources =
                groups.par_try_map(|first| progress.check().map(|()| nodes.sources(first, offset)))?;
        }
        let mut sorted = positions.zeros_like();
        let groups = sorted.values.chunks_mut(GROUP * positions.stride).enumerate();
        let sums = groups.par_try_map(|(group, forces)| {
            progress.check()?;
            Ok(repel(&nodes, group * GROUP, &self.sources[group % self.sources.len()], forces))
        })?;
        self.age += 1;
        *forces = sorted.selected(&self.ranks);
        Ok(sums.iter().sum())
    }
}

/// Orders points so that each aligned run of 2ᵏ, from eight up, is compact. Clusters need not lie along an axis, so a
/// run is halved across its principal direction, from a few steps of the power method on a sample.
fn halve(positions: &Vectors, points: &mut [(f32, u32)]) {
    if points.len() <= LANES {
        return;
    }
    let sample =
        || points.iter().step_by(points.len().div_ceil(64)).map(|point| positions.get(point.1 as usize));
    let mut mean = vec![0.0; positions.stride];
    sample().for_each(|point| add(&mut mean, 1.0 / sample().len() as f32, point));
    let mut direction = positions.get(points[0].1 as usize).to_vec();
    add(&mut direction, -1.0, &mean);
    let along = |direction: &[f32], point: &[f32]| -> f32 {
        direction.iter().zip(point).zip(&mean).map(|((weight, value), mean)| weight * (value - mean)).sum()
    };
    for _ in 0..3 {
        let largest = direction.iter().fold(f32::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
        let unit: Vec<f32> = direction.iter().map(|weight| weight / largest).collect();
        direction.fill(0.0);
        for point in sample() {
            let length = along(&unit, point);
            direction
                .iter_mut()
                .zip(point)
                .zip(&mean)
                .for_each(|((sum, value), mean)| *sum += length * (value - mean));
        }
    }
    points.iter_mut().for_each(|(key, point)| *key = along(&direction, positions.get(*point as usize)));
    let middle = points.len().next_power_of_two() / 2;
    points.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (left, right) = points.split_at_mut(middle);
    if middle >= 512 {
        join(|| halve(positions, left), || halve(positions, right));
    } else {
        halve(positions, left);
        halve(positions, right);
    }
}

/// The points, then each level of cells up to the root.
struct Nodes {
    centers: Vectors,
    masses: Vec<f32>,
    /// The mean squared distance of a node's points from its center.
    variances: Vec<f32>,
    /// Where each level begins, and where the last ends.
    levels: Vec<usize>,
}

impl Nodes {
    fn new(centers: Vectors) -> Self {
        let count = centers.len();
        let mut nodes =
            Self { centers, masses: vec![1.0; count], variances: vec![0.0; count], levels: vec![0, count] };
        let mut center = vec![0.0; nodes.centers.stride];
        while let [.., start, end] = nodes.levels[..]
            && end - start > 1
        {
            vectorized!(simd => for first in (start..end).step_by(LANES) {
                let (mass, variance) = nodes.merge(simd, first..end.min(first + LANES), &mut center);
                nodes.centers.values.extend_from_slice(&center);
                nodes.masses.push(mass);
                nodes.variances.push(variance);
            });
            nodes.levels.push(nodes.masses.len());
        }
        nodes
    }

    /// Writes the center of some nodes, and returns their mass and variance.
    #[inline(always)]
    fn merge<S: Simd>(&self, simd: S, members: std::ops::Range<usize>, center: &mut [f32]) -> (f32, f32) {
        let (mass, mut variance) = (self.masses[members.clone()].iter().sum::<f32>(), 0.0);
        center.fill(0.0);
        members.clone().for_each(|node| add(center, self.masses[node] / mass, self.centers.get(node)));
        for node in members {
            variance += self.masses[node] / mass * (self.variances[node] + self.square(simd, node, center));
        }
        (mass, variance)
    }

    #[inline(always)]
    fn square<S: Simd>(&self, simd: S, node: usize, point: &[f32]) -> f32 {
        let mut sum = splat(simd, 0.0);
        for (own, other) in self.centers.get(node).chunks_exact(LANES).zip(point.chunks_exact(LANES)) {
            let offset = load(simd, own) - load(simd, other);
            sum = offset.mul_add(offset, sum);
        }
        sum.reduce_sum()
    }

    /// The nodes that are to act on the group of points from `first` on. Each point is in one, and the group's own are
    /// nodes themselves.
    fn sources(&self, first: usize, offset: f32) -> Vec<u32> {
        let members = first..self.levels[1].min(first + GROUP);
        let mut sources = Vec::with_capacity(SOURCES + LANES);
        // The bits of a cell's likely error, its level, and its number there.
        let mut cells = BinaryHeap::from([(0, self.levels.len() as u32 - 2, 0)]);
        vectorized!(simd => {
            while sources.len() + cells.len() < SOURCES && let Some((_, above, cell)) = cells.pop() {
                let level = above as usize - 1;
                let (start, end) = (self.levels[level], self.levels[level + 1]);
                for child in cell as usize * LANES..(end - start).min((cell as usize + 1) * LANES) {
                    let node = start + child;
                    if level == 0 {
                        sources.push(node as u32);
                        continue;
                    }
                    // What a center of mass misses is the variance times the force's second derivative.
                    let (variance, mut square) = (self.variances[node], f32::INFINITY);
                    for member in members.clone().step_by(LANES) {
                        square = square.min(self.square(simd, node, self.centers.get(member)));
                    }
                    // A cell whose spread reaches the group, as one with an outlier does, may have points right beside it.
                    let square = offset + if square > variance { square } else { 0.0 };
                    let error = self.masses[node] * (variance / square) / (square * square.sqrt());
                    let is_own = (members.start >> (3 * level)..=(members.end - 1) >> (3 * level)).contains(&child);
                    cells.push((if is_own { u32::MAX } else { error.to_bits() }, level as u32, child as u32));
                }
            }
        });
        sources.extend(cells.into_iter().map(|(_, level, cell)| self.levels[level as usize] as u32 + cell));
        sources
    }

    /// Adds the forces on the group of points from `first` on to the zeros of `forces`, and returns their part of Z.
    /// The lanes hold points, so a source is read as it lies, in any dimension.
    #[inline(always)]
    fn repel<S: Simd, L: Loss>(
        &self,
        simd: S,
        loss: L,
        first: usize,
        sources: &[u32],
        forces: &mut [f32],
    ) -> f64 {
        let (dims, stride, zeros) = (self.centers.dims, self.centers.stride, [splat(simd, 0.0); PARTS]);
        let count = forces.len() / stride;
        let (mut axes, mut sums, mut potentials) = (vec![zeros; dims], vec![zeros; dims], zeros);
        for (axis, parts) in axes.iter_mut().enumerate() {
            let values: [f32; GROUP] =
                std::array::from_fn(|place| self.centers.get(first + place.min(count - 1))[axis]);
            for (part, values) in parts.iter_mut().zip(values.chunks_exact(LANES)) {
                *part = load(simd, values);
            }
        }
        let mut factors: [[f32x8<S>; PARTS]; STRETCH] = [zeros; STRETCH];
        for sources in sources.chunks(STRETCH) {
            for (&node, factors) in sources.iter().zip(&mut factors) {
                let node = node as usize;
                let mut squares =
                    [splat(simd, loss.kernel().offset() + SOFTENING * self.variances[node]); PARTS];
                for (own, &other) in axes.iter().zip(self.centers.get(node)) {
                    for part in 0..PARTS {
                        let offset = own[part] - other;
                        squares[part] = offset.mul_add(offset, squares[part]);
                    }
                }
                let (mass, mut values) = (splat(simd, self.masses[node]), zeros);
                for part in 0..PARTS {
                    let term = loss.repulsion(simd, mass, squares[part]);
                    (values[part], factors[part]) = (term.value, term.slope);
                }
                // A point's value with itself would round the small ones away.
                if (first..first + GROUP).contains(&node) {
                    for part in 0..PARTS {
                        let places = f32x8::from_fn(simd, |lane| (part * LANES + lane) as f32);
                        values[part] =
                            places.simd_eq((node - first) as f32).select(zeros[part], values[part]);
                    }
                }
                if L::IS_NORMALIZED {
                    for part in 0..PARTS {
                        potentials[part] += values[part];
                    }
                }
            }
            for (axis, (own, sums)) in axes.iter().zip(&mut sums).enumerate() {
                let mut running = *sums;
                for (&node, factors) in sources.iter().zip(&factors) {
                    let other = self.centers.values[(node as usize).wrapping_mul(stride).wrapping_add(axis)];
                    for part in 0..PARTS {
                        running[part] = factors[part].mul_add(own[part] - other, running[part]);
                    }
                }
                *sums = running;
            }
        }
        let mut partition = 0.0;
        for (place, force) in forces.chunks_exact_mut(stride).enumerate() {
            force.iter_mut().zip(&sums).for_each(|(out, sums)| *out = sums[place / LANES][place % LANES]);
            partition += f64::from(potentials[place / LANES][place % LANES]);
        }
        partition
    }
}
