//! Finding equal rows by hash.

use rayon::slice::ParallelSliceMut;

use crate::parallel::Parallel;
use crate::{Map, Matrix, Result};

/// Which input rows are copies of each other.
#[derive(Debug, Clone, PartialEq)]
pub struct Copies {
    pub(crate) point_of_row: Vec<u32>,
    pub(crate) first_row: Vec<u32>,
}

impl Copies {
    /// `rows` rows that are each their own point.
    pub(crate) fn none(rows: usize) -> Self {
        Self { point_of_row: (0..rows as u32).collect(), first_row: (0..rows as u32).collect() }
    }

    /// The copies among the rows of `matrix`, with points numbered in order of first appearance.
    /// Rows that one of `divisions` gives different codes are not copies.
    pub(crate) fn find(matrix: &Matrix, divisions: &[&[u32]]) -> Self {
        Self::among(matrix, false, divisions)
    }

    /// As [`Copies::find`], but if the rows `are_sets`, it matters only which values are zero.
    pub(crate) fn among(matrix: &Matrix, are_sets: bool, divisions: &[&[u32]]) -> Self {
        let table = RowTable::new(matrix, are_sets, divisions);
        let same = |a: u32, b: u32| {
            divisions.iter().all(|codes| codes[a as usize] == codes[b as usize])
                && table.equal(matrix, a as usize, matrix, b as usize)
        };
        let mut point_of_row: Vec<u32> = (0..matrix.rows() as u32).collect();
        let mut originals = Vec::new();
        for run in table.keys.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            originals.clear();
            for &(_, row) in run {
                match originals.iter().find(|&&first| same(first, row)) {
                    Some(&first) => point_of_row[row as usize] = first,
                    None => originals.push(row),
                }
            }
        }
        // Each row now names its original, which comes no later and so has its number already.
        let mut first_row = Vec::new();
        for row in 0..point_of_row.len() {
            let original = point_of_row[row] as usize;
            point_of_row[row] = if original == row {
                first_row.push(row as u32);
                first_row.len() as u32 - 1
            } else {
                point_of_row[original]
            };
        }
        Self { point_of_row, first_row }
    }

    /// The copies that `point_of_row` describes, if it numbers the points in order of first appearance.
    pub(crate) fn from_points(point_of_row: Vec<u32>) -> Result<Self> {
        let mut first_row = Vec::new();
        for (row, &point) in (0..).zip(&point_of_row) {
            ensure!(point as usize <= first_row.len(), "its points are out of order")?;
            if point as usize == first_row.len() {
                first_row.push(row);
            }
        }
        Ok(Self { point_of_row, first_row })
    }

    /// For each input row, its point.
    pub fn point_of_row(&self) -> &[u32] {
        &self.point_of_row
    }

    /// For each point, the first input row that holds it.
    pub fn first_row(&self) -> &[u32] {
        &self.first_row
    }

    /// For each point, how many input rows it stands for.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.first_row.len()];
        self.point_of_row.iter().for_each(|&point| counts[point as usize] += 1);
        counts
    }

    /// One row per input row, from one row per point.
    pub(crate) fn expand(&self, map: &Map) -> Map {
        map.gather(&self.point_of_row)
    }
}

/// The rows of a matrix, sorted by hash.
pub(crate) struct RowTable {
    keys: Vec<(u64, u32)>,
    are_sets: bool,
}

impl RowTable {
    /// Rows that one of `divisions` gives different codes get different hashes.
    pub fn new(matrix: &Matrix, are_sets: bool, divisions: &[&[u32]]) -> Self {
        let key = |row: usize| {
            let own = hash(matrix, row, are_sets);
            divisions.iter().fold(own, |key, codes| crate::random::hash(key, codes[row].into()))
        };
        let mut keys: Vec<_> = (0..matrix.rows()).par_map(|row| (key(row), row as u32));
        keys.par_sort_unstable();
        Self { keys, are_sets }
    }

    /// The rows of `matrix`, for which the table was made, that equal `row` of `other`.
    pub fn equal_to(&self, matrix: &Matrix, other: &Matrix, row: usize) -> impl Iterator<Item = u32> {
        let key = hash(other, row, self.are_sets);
        let run = self.keys[self.keys.partition_point(|entry| entry.0 < key)..].iter();
        run.take_while(move |entry| entry.0 == key)
            .map(|entry| entry.1)
            .filter(move |&candidate| self.equal(matrix, candidate as usize, other, row))
    }

    fn equal(&self, a: &Matrix, row_a: usize, b: &Matrix, row_b: usize) -> bool {
        let same = |a: &[f32], b: &[f32]| {
            a.iter().zip(b).all(|(&a, &b)| bits(a, self.are_sets) == bits(b, self.are_sets))
        };
        match (a, b) {
            (Matrix::Dense(a), Matrix::Dense(b)) => same(a.row(row_a), b.row(row_b)),
            (Matrix::Sparse(a), Matrix::Sparse(b)) => {
                a.row(row_a).0 == b.row(row_b).0 && same(a.row(row_a).1, b.row(row_b).1)
            }
            _ => false,
        }
    }
}

/// What is compared of a value. Adding zero gives −0 the bits of +0.
#[inline(always)]
fn bits(value: f32, is_of_set: bool) -> u64 {
    if is_of_set { (value != 0.0).into() } else { (value + 0.0).to_bits().into() }
}

fn hash(matrix: &Matrix, row: usize, is_set: bool) -> u64 {
    let bits = |value| bits(value, is_set);
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    const START: u64 = 0x243f_6a88_85a3_08d3;
    match matrix {
        Matrix::Dense(dense) => {
            let (pairs, rest) = dense.row(row).as_chunks();
            let words = pairs.iter().map(|&[a, b]| bits(a) << 32 | bits(b));
            words.chain(rest.iter().map(|&value| bits(value))).fold(START, mix)
        }
        Matrix::Sparse(sparse) => {
            sparse.entries(row).map(|(col, value)| (col as u64) << 32 | bits(value)).fold(START, mix)
        }
    }
}
