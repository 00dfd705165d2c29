//! The map as the force kernels hold it.

use crate::Map;
use crate::parallel::Parallel;

/// Points per parallel task. Sums are taken task by task, so this, not the thread count, fixes their order.
pub(crate) const TASK_POINTS: usize = 256;

/// One vector per point, padded with zeros to two, four or a multiple of eight values.
#[derive(Debug, Clone)]
pub(crate) struct Vectors {
    pub dims: usize,
    pub stride: usize,
    pub values: Vec<f32>,
}

impl Vectors {
    pub fn zeros(len: usize, dims: usize) -> Self {
        let stride = match dims {
            0..=2 => 2,
            3 => 4,
            _ => dims.next_multiple_of(8),
        };
        Self { dims, stride, values: vec![0.0; len * stride] }
    }

    pub fn from_map(map: &Map) -> Self {
        let mut vectors = Self::zeros(map.rows(), map.cols());
        for (row, values) in vectors.values.chunks_exact_mut(vectors.stride).enumerate() {
            values[..map.cols()].copy_from_slice(map.row(row));
        }
        vectors
    }

    pub fn to_map(&self) -> Map {
        Map::from_fn(self.len(), self.dims, |row, col| self.get(row)[col])
    }

    pub fn zeros_like(&self) -> Self {
        Self::zeros(self.len(), self.dims)
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.stride
    }

    #[inline(always)]
    pub fn get(&self, point: usize) -> &[f32] {
        &self.values[point * self.stride..][..self.stride]
    }

    /// The values of each task.
    pub fn tasks(&self) -> std::slice::Chunks<'_, f32> {
        self.values.chunks(TASK_POINTS * self.stride)
    }

    /// The values of each task.
    pub fn tasks_mut(&mut self) -> std::slice::ChunksMut<'_, f32> {
        self.values.chunks_mut(TASK_POINTS * self.stride)
    }

    /// Point `order[i]` becomes point `i`.
    pub fn selected(&self, order: &[u32]) -> Self {
        let mut selected = Self::zeros(order.len(), self.dims);
        selected.tasks_mut().zip(order.chunks(TASK_POINTS)).par_for_each(|(values, order)| {
            values
                .chunks_exact_mut(self.stride)
                .zip(order)
                .for_each(|(out, &point)| out.copy_from_slice(self.get(point as usize)));
        });
        selected
    }

    /// The Euclidean norm of all the values.
    pub fn norm(&self) -> f64 {
        self.axis_sums(|value| value * value).iter().sum::<f64>().sqrt()
    }

    /// Σ `term(value)` along each axis.
    pub fn axis_sums(&self, term: impl Fn(f32) -> f32 + Sync) -> Vec<f64> {
        let parts = self.tasks().par_map(|values| {
            let mut sums = vec![0.0; self.stride.max(8)];
            for block in values.chunks(sums.len()) {
                sums.iter_mut().zip(block).for_each(|(sum, &value)| *sum += term(value));
            }
            sums
        });
        let mut totals = vec![0.0; self.stride];
        for sums in parts {
            sums.iter().enumerate().for_each(|(lane, &sum)| totals[lane % self.stride] += f64::from(sum));
        }
        totals
    }
}

/// The permutation that undoes `order`.
pub(crate) fn inverse(order: &[u32]) -> Vec<u32> {
    let mut ranks = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&point, rank)| ranks[point as usize] = rank);
    ranks
}

/// An order in which each aligned run of 2ᵏ points, from eight up, fills a box of its own in the first
/// three axes. It comes from halving along the widest axis, so outliers do not disturb it.
pub(crate) fn spatial_order(positions: &Vectors) -> Vec<u32> {
    let corner =
        |point: usize| std::array::from_fn(|axis| positions.get(point).get(axis).copied().unwrap_or(0.0));
    let mut points: Vec<([f32; 3], u32)> =
        (0..positions.len()).map(|point| (corner(point), point as u32)).collect();
    halve(&mut points);
    points.into_iter().map(|(_, point)| point).collect()
}

fn halve(points: &mut [([f32; 3], u32)]) {
    if points.len() <= 8 {
        return;
    }
    let (mut low, mut high) = (points[0].0, points[0].0);
    // A sample is enough to tell which axis is widest.
    for (point, _) in points.iter().step_by(points.len().div_ceil(64)) {
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(point[axis]), high[axis].max(point[axis]));
        }
    }
    let axis = (0..3).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
    let middle = points.len().next_power_of_two() / 2;
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (left, right) = points.split_at_mut(middle);
    if middle >= 512 {
        crate::parallel::join(|| halve(left), || halve(right));
    } else {
        halve(left);
        halve(right);
    }
}
