//! The points as they are compared, and the distances from one row to any of them.

use std::sync::OnceLock;

use super::formulas;
use super::sliced::Sliced;
use crate::parallel::once;
use crate::simd::{members, prefetch, vectorized};
use crate::{Dense, Matrix, Metric};

/// The slot of a feature that is zero in the row at hand.
const ABSENT: u32 = 0;
/// Rows of up to so many values are copied into their order, in which they share cache lines and pages.
const SHORT_ROW: usize = 64;
/// Scattered dense rows are fetched so many values ahead.
const FETCHED_VALUES: usize = 512;

pub(super) struct Rows<'a> {
    matrix: Matrix<'a>,
    /// Each point's row of `matrix`; empty if they are in order.
    places: Vec<u32>,
    pub metric: Metric,
    packed: Option<Packed>,
    sliced: OnceLock<Sliced>,
}

/// Which values are not zero, 64 to a word, and how many those are in each row.
struct Packed {
    words: Dense<'static, u64>,
    sizes: Vec<u32>,
}

impl<'a> Rows<'a> {
    /// The rows of `matrix` in this `order`.
    pub fn new(matrix: &'a Matrix, order: &[u32], metric: Metric) -> Self {
        let are_sets = match metric {
            Metric::Hamming => matrix.values().iter().all(|&value| value == 0.0 || value == 1.0),
            _ => metric.compares_sets(),
        };
        // A word costs about a quarter of what a stored value does, so only the thinnest rows stay lists.
        let width = matrix.cols().div_ceil(64);
        let packed = (are_sets && matrix.rows() * width <= 4 * matrix.values().len()).then(|| {
            let words = Dense::from_rows(matrix.rows(), width, |row, words| {
                matrix.for_each_nonzero(order[row] as usize, |col, _| words[col / 64] |= 1 << (col % 64));
            });
            Packed { sizes: words.values().chunks(width).map(size).collect(), words }
        });
        let is_short = packed.is_none() && matrix.values().len() <= SHORT_ROW * matrix.rows();
        let (matrix, places) = match (order.is_sorted(), is_short) {
            (true, _) => (matrix.view(), Vec::new()),
            (false, true) => (matrix.gather(order), Vec::new()),
            (false, false) => (matrix.view(), order.to_vec()),
        };
        Self { matrix, places, metric, packed, sliced: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.matrix.rows()
    }

    #[inline(always)]
    fn place(&self, point: usize) -> usize {
        self.places.get(point).map_or(point, |&place| place as usize)
    }

    /// The points arranged for the exact search, if they are packed.
    pub fn sliced(&self) -> Option<&Sliced> {
        let Packed { words, sizes } = self.packed.as_ref()?;
        once(&self.sliced, || Ok(Sliced::new(words, sizes, self.matrix.cols(), self.metric))).ok()
    }

    /// What the exact search for one row costs, in distances to scattered points. Points that are read in order take
    /// half as long, and the bit-sliced index takes 5,000 set bits, with 16 more for each point, in the time of one.
    pub fn scan_cost(&self) -> f64 {
        match &self.packed {
            Some(Packed { sizes, .. }) => {
                sizes.iter().map(|&size| f64::from(size) + 16.0).sum::<f64>() / 5000.0
            }
            None => self.len() as f64 / 2.0,
        }
    }

    pub fn probe(&self) -> Probe<'_> {
        let is_listed = self.packed.is_none() && matches!(self.matrix, Matrix::Sparse(_));
        Probe {
            rows: self,
            bits: Vec::new(),
            foreign: Vec::new(),
            values: Vec::new(),
            columns: Vec::new(),
            slots: vec![ABSENT; if is_listed { self.matrix.cols() } else { 0 }],
            aligned: Vec::new(),
            distances: Vec::new(),
        }
    }
}

#[inline(always)]
fn size(words: &[u64]) -> u32 {
    words.iter().map(|word| word.count_ones()).sum()
}

/// One row, in the form of the points.
pub(super) struct Probe<'a> {
    rows: &'a Rows<'a>,
    /// For packed points: the row's bits, and those of its values that are neither 0 nor 1.
    bits: Vec<u64>,
    foreign: Vec<u64>,
    /// For dense points all the row's values. For sparse ones, those of `columns`, and then zeros.
    values: Vec<f32>,
    columns: Vec<u32>,
    /// For each feature, its place in `columns` counted from 1.
    slots: Vec<u32>,
    /// A sparse point's values, lined up with `values`.
    aligned: Vec<f32>,
    distances: Vec<f32>,
}

impl Probe<'_> {
    /// Measures from one of the points from now on.
    pub fn move_to_point(&mut self, point: u32) {
        match &self.rows.packed {
            Some(Packed { words, .. }) => {
                words.row(point as usize).clone_into(&mut self.bits);
                refill(&mut self.foreign, words.cols());
            }
            None => self.move_to(&self.rows.matrix, self.rows.place(point as usize)),
        }
    }

    /// Measures from a row of `matrix` from now on.
    pub fn move_to(&mut self, matrix: &Matrix, row: usize) {
        match (&self.rows.packed, &self.rows.matrix) {
            (Some(Packed { words, .. }), _) => {
                refill(&mut self.bits, words.cols());
                refill(&mut self.foreign, words.cols());
                matrix.for_each_nonzero(row, |col, value| {
                    self.bits[col / 64] |= 1 << (col % 64);
                    self.foreign[col / 64] |= u64::from(value != 1.0) << (col % 64);
                });
            }
            (None, Matrix::Dense(_)) if let Matrix::Dense(dense) = matrix => {
                dense.row(row).clone_into(&mut self.values);
            }
            (None, Matrix::Dense(points)) => {
                refill(&mut self.values, points.cols());
                matrix.for_each_nonzero(row, |col, value| self.values[col] = value);
            }
            (None, Matrix::Sparse(_)) => {
                self.columns.drain(..).for_each(|col| self.slots[col as usize] = ABSENT);
                self.values.clear();
                matrix.for_each_nonzero(row, |col, value| {
                    self.columns.push(col as u32);
                    self.values.push(value);
                    self.slots[col] = self.columns.len() as u32;
                });
            }
        }
    }

    /// The row's features, if the points are packed and it is a set like them.
    pub fn set(&self) -> Option<Vec<u32>> {
        let is_set = self.rows.metric != Metric::Hamming || size(&self.foreign) == 0;
        (self.rows.packed.is_some() && is_set)
            .then(|| members(&self.bits).map(|feature| feature as u32).collect())
    }

    /// The distance to each of `points`.
    pub fn distances(&mut self, points: &[u32]) -> &[f32] {
        let Self { rows, bits, foreign, values, columns, slots, aligned, distances } = self;
        let (metric, features) = (rows.metric, rows.matrix.cols());
        distances.resize(points.len(), 0.0);
        let pairs = points.iter().map(|&point| point as usize).zip(distances.iter_mut());
        vectorized!(simd => match (&rows.packed, &rows.matrix) {
            (Some(Packed { words, .. }), _) if metric == Metric::Hamming => {
                for (point, distance) in pairs {
                    let mut differing = 0u64;
                    for ((own, other), foreign) in bits.iter().zip(words.row(point)).zip(foreign.iter()) {
                        differing = differing.wrapping_add(((own ^ other) | foreign).count_ones().into());
                    }
                    *distance = differing as f32 / features as f32;
                }
            }
            (Some(Packed { words, sizes }), _) => {
                let own_size = size(bits);
                for (point, distance) in pairs {
                    let mut both = 0u64;
                    for (own, other) in bits.iter().zip(words.row(point)) {
                        both = both.wrapping_add((own & other).count_ones().into());
                    }
                    let either = own_size + sizes[point] - both as u32;
                    *distance = formulas::of_sets(metric, features, both as f32, either as f32);
                }
            }
            (None, Matrix::Dense(dense)) => {
                let fetch = |&point: &u32| prefetch(dense.row(rows.place(point as usize)).as_ptr(), features);
                let ahead = FETCHED_VALUES.div_ceil(features);
                points.iter().take(ahead).for_each(fetch);
                for (place, (point, distance)) in pairs.enumerate() {
                    points.get(place + ahead).map(fetch);
                    *distance = formulas::distance(simd, metric, features, values, dense.row(rows.place(point)));
                }
            }
            (None, Matrix::Sparse(sparse)) => {
                for (point, distance) in pairs {
                    align(sparse.row(rows.place(point)), slots, columns.len(), aligned);
                    values.resize(aligned.len(), 0.0);
                    *distance = formulas::distance(simd, metric, features, values, aligned);
                }
            }
        });
        distances
    }
}

/// Writes each of a sparse row's values into its feature's slot, or after the `taken` slots if it has none.
/// Unlike a merge of the two rows, this has no branch on the data.
#[inline(always)]
fn align((columns, values): (&[u32], &[f32]), slots: &[u32], taken: usize, aligned: &mut Vec<f32>) {
    refill(aligned, (taken + columns.len()).next_multiple_of(crate::simd::LANES));
    for ((spare, &col), &value) in (taken..).zip(columns).zip(values) {
        aligned[(slots[col as usize].wrapping_sub(1) as usize).min(spare)] = value;
    }
}

#[inline(always)]
fn refill<T: Copy + Default>(values: &mut Vec<T>, len: usize) {
    values.clear();
    values.resize(len, T::default());
}
