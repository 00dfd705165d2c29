//! The gradient of the correlation between the log radii in the data and in the map.
//!
//! With s the squared length of an edge and w the kernel, a point's log radius is r = ln(S / W) for S = Σ w s and
//! W = Σ w over its edges. So ∂r/∂s = (w + w′s) / S − w′ / W, and each edge gets that from both of its ends, times
//! their c = ∂Corr/∂r.

use super::forces::positions::{TASK_POINTS, Vectors};
use super::state::State;
use crate::objective::{Density, DensityTarget, Kernel, LEAST_SQUARE, radius_scale};
use crate::parallel::Parallel;
use crate::simd::{LANES, Simd, SimdBase, exp2, load, splat, vectorized};

/// A log radius counts as at most so many standard deviations out, so that no outlier is flung off the map.
const FARTHEST: f64 = 2.5;

pub(super) struct DensityField {
    target: DensityTarget,
    kernel: Kernel,
    pub settings: Density,
    /// Each point's standardized log radius in the data, by the caller's numbers; NaN if it has no neighbor.
    goals: Vec<f64>,
    /// The order of the points that `tasks` were made for.
    order: Vec<u32>,
    tasks: Vec<Task>,
    /// The gradient of the correlation.
    pub gradient: Vectors,
}

/// The edges of some consecutive points, with each one's s, w and −w′ / w.
struct Task {
    offsets: Vec<usize>,
    ends: Vec<u32>,
    squares: Vec<f32>,
    kernels: Vec<f32>,
    decays: Vec<f32>,
}

impl DensityField {
    pub fn new(target: &DensityTarget, kernel: Kernel, settings: Density, state: &State) -> Self {
        let mut goals = Vec::from_iter(target.log_radii.iter().map(|&radius| f64::from(radius)));
        for limit in [FARTHEST, f64::INFINITY] {
            let (mean, variance, _) = moments(&goals);
            // Equal radii differ only by rounding, which is nothing to keep.
            let scale = if variance > 1e-10 { variance.sqrt().recip() } else { 0.0 };
            goals.iter_mut().for_each(|goal| *goal = ((*goal - mean) * scale).clamp(-limit, limit));
        }
        let (target, gradient) = (target.clone(), state.positions.zeros_like());
        Self { target, kernel, settings, goals, order: Vec::new(), tasks: Vec::new(), gradient }
    }

    /// Brings the gradient up to date, and returns the correlation.
    pub fn measure(&mut self, state: &State) -> f64 {
        if self.order != state.order {
            self.order.clone_from(&state.order);
            self.tasks = self
                .order
                .chunks(TASK_POINTS)
                .par_map(|points| Task::new(points, &self.target, &state.ranks));
        }
        let (positions, kernel) = (&state.positions, self.kernel);
        let tasks = self.tasks.iter_mut().zip(positions.tasks());
        let sums = tasks
            .par_map(|(task, own)| vectorized!(simd => task.sums(simd, kernel, own, positions)))
            .concat();
        let goals = || self.order.iter().map(|&point| self.goals[point as usize]);
        let radius = |([moment, total], goal): (&[f32; 2], f64)| {
            if goal.is_nan() { goal } else { (moment / total).ln().into() }
        };
        let radii = Vec::from_iter(sums.iter().zip(goals()).map(radius));
        let (mean, variance, count) = moments(&radii);
        let variance = (variance + self.settings.variance_shift).max(1e-12);
        let products = radii.iter().zip(goals()).map(|(radius, goal)| radius * goal);
        let covariance = products.filter(|product| !product.is_nan()).sum::<f64>() / count;

        let share = |(([moment, total], radius), goal): ((&[f32; 2], &f64), f64)| {
            let slope = ((goal - covariance / variance * (radius - mean)) / (count * variance.sqrt())) as f32;
            [slope / moment, slope / total]
        };
        let shares = Vec::from_iter(sums.iter().zip(&radii).zip(goals()).map(share));
        let tasks = self.tasks.iter().zip(self.gradient.tasks_mut()).enumerate();
        tasks.par_for_each(|(number, (task, gradient))| match positions.stride {
            2 => task.gradient(2, number * TASK_POINTS, &shares, positions, gradient),
            stride => task.gradient(stride, number * TASK_POINTS, &shares, positions, gradient),
        });
        covariance / variance.sqrt()
    }
}

/// The mean, the variance and the number of the values that are not NaN.
fn moments(values: &[f64]) -> (f64, f64, f64) {
    let known = || values.iter().filter(|value| !value.is_nan());
    let count = known().count().max(1) as f64;
    let mean = known().sum::<f64>() / count;
    (mean, known().map(|value| (value - mean).powi(2)).sum::<f64>() / count, count)
}

impl Task {
    fn new(points: &[u32], target: &DensityTarget, ranks: &[u32]) -> Self {
        let (mut offsets, mut ends) = (vec![0], Vec::new());
        for &point in points {
            ends.extend(target.edges.row(point as usize).0.iter().map(|&end| ranks[end as usize]));
            offsets.push(ends.len());
        }
        let [squares, kernels, decays] = [(); 3].map(|()| vec![1.0; ends.len().next_multiple_of(LANES)]);
        Self { offsets, ends, squares, kernels, decays }
    }

    /// Measures the edges, and returns each point's S and W.
    #[inline(always)]
    fn sums<S: Simd>(&mut self, simd: S, kernel: Kernel, own: &[f32], positions: &Vectors) -> Vec<[f32; 2]> {
        match positions.stride {
            2 => self.measure_squares(2, own, positions),
            stride => self.measure_squares(stride, own, positions),
        }
        let scale = radius_scale(kernel);
        let outputs = self.kernels.chunks_exact_mut(LANES).zip(self.decays.chunks_exact_mut(LANES));
        for (squares, (kernels, decays)) in self.squares.chunks_exact(LANES).zip(outputs) {
            let term = kernel.negative_log(simd, load(simd, squares) * scale + kernel.offset());
            // The floor keeps W from vanishing under a light tail.
            exp2(simd, (term.value * -std::f32::consts::LOG2_E).max(splat(simd, -60.0))).store_slice(kernels);
            (term.slope * scale).store_slice(decays);
        }
        let sums = |span: &[usize]| {
            let edges = self.kernels[span[0]..span[1]].iter().zip(&self.squares[span[0]..span[1]]);
            edges.fold([0.0; 2], |[moment, total], (kernel, square)| {
                [moment + kernel * square, total + kernel]
            })
        };
        self.offsets.windows(2).map(sums).collect()
    }

    /// A constant `stride` unrolls the loops over the axes.
    #[inline(always)]
    fn measure_squares(&mut self, stride: usize, own: &[f32], positions: &Vectors) {
        for (span, own) in self.offsets.windows(2).zip(own.chunks_exact(stride)) {
            for (square, &end) in self.squares[span[0]..span[1]].iter_mut().zip(&self.ends[span[0]..span[1]])
            {
                let other = &positions.get(end as usize)[..stride];
                *square = own.iter().zip(other).fold(LEAST_SQUARE, |sum, (a, b)| sum + (a - b) * (a - b));
            }
        }
    }

    /// `shares` holds each point's c / S and c / W, and `first` is the number of the task's first point.
    #[inline(always)]
    fn gradient(
        &self,
        stride: usize,
        first: usize,
        shares: &[[f32; 2]],
        positions: &Vectors,
        gradient: &mut [f32],
    ) {
        gradient.fill(0.0);
        for ((point, span), gradient) in
            (first..).zip(self.offsets.windows(2)).zip(gradient.chunks_exact_mut(stride))
        {
            let own = &positions.get(point)[..stride];
            for edge in span[0]..span[1] {
                let (end, decay) = (self.ends[edge] as usize, self.decays[edge]);
                let [per_moment, per_total] = [0, 1].map(|part| shares[point][part] + shares[end][part]);
                let factor = 2.0
                    * self.kernels[edge]
                    * (per_moment * (1.0 - decay * self.squares[edge]) + per_total * decay);
                for ((slope, a), b) in gradient.iter_mut().zip(own).zip(&positions.get(end)[..stride]) {
                    *slope += factor * (a - b);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objective::{Curve, Student};
    use crate::random::Rng;
    use crate::search::{Search, nearest};
    use crate::{Dense, Metric, Silent};

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let mut rng = Rng::new(0, 0);
        let data = Dense::from_fn(300, 4, |row, _| (1 + row % 3) as f32 * rng.normal() as f32);
        let lists = nearest(&data.into(), 6, Metric::Euclidean, Search::Exact, 0, &Silent).unwrap();
        let target = DensityTarget::new(&lists, Metric::Euclidean, 1.0, &Silent).unwrap();
        let kernels = [
            (2, Kernel::Curve(Curve::fitted(0.1, 1.0).unwrap())),
            (3, Kernel::Student(Student::CAUCHY)),
            (9, Kernel::Student(Student::new(2.0).unwrap())),
        ];
        for (dims, kernel) in kernels {
            let map = Dense::from_fn(300, dims, |row, _| (1 + row % 3) as f32 * rng.normal() as f32);
            let mut state = State::new(&map);
            let mut field = DensityField::new(&target, kernel, Density::default(), &state);
            let goals = field.goals.clone();
            let plain = |map: &Dense<'static>| {
                let radii = target.radii(map, kernel, &Vec::from_iter(0..300));
                let (a, b) = (&goals, Vec::from_iter(radii.map.into_iter().map(f64::from)));
                let (of_a, of_b) = (moments(a), moments(&b));
                let covariance =
                    a.iter().zip(&b).map(|(a, b)| (a - of_a.0) * (b - of_b.0)).sum::<f64>() / 300.0;
                covariance / (of_a.1 * (of_b.1 + 0.1)).sqrt()
            };
            field.measure(&state);
            state.renumber();
            assert!((field.measure(&state) - plain(&map)).abs() < 1e-5);
            let gradient = field.gradient.selected(&state.ranks).to_map();
            let (mut error, mut size) = (0.0, 0.0);
            for place in (0..300 * dims).step_by(41) {
                let [above, below] = [0.005, -0.005].map(|step| {
                    let mut moved = map.clone();
                    moved.values_mut()[place] += step;
                    plain(&moved)
                });
                let slope = (above - below) / 0.01;
                (error, size) =
                    (error + (slope - f64::from(gradient.values()[place])).powi(2), size + slope * slope);
            }
            assert!(error < 1e-4 * size, "{kernel:?}: {error} of {size}");
        }
    }
}
