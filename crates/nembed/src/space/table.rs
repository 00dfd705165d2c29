//! How a table's cells became features, so that new rows are treated as the first ones were.

use serde::{Deserialize, Serialize};

use crate::parallel::Parallel;
use crate::{Csr, Data, Dense, Matrix, Result};

/// Columns whose medians are taken together. They fill a cache line in single precision.
const TASK_COLUMNS: usize = 16;

/// What a space keeps of the table that it was learned from. Unlike a matrix, a table may have gaps, and
/// features that were made from text or from vectors.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// What fills each feature's gaps. It is empty if the values came from a format that has none.
    pub medians: Vec<f64>,
    /// The features that are no column of numbers, and that a reader must therefore be asked to make:
    /// `color=red` is 1 where the column `color` holds `red`, and `embedding[3]` is an element of a vector.
    pub derived: Vec<String>,
    /// The rising positions of the table's features that were mostly missing. The space has only the others.
    pub left_out: Vec<u32>,
}

impl Table {
    /// The lower median of the values that each feature of `data` has, or NaN if it has none. It is one of
    /// the values, so counts stay whole, and filling gaps with it does not change it.
    pub fn medians_of(data: &Data) -> Vec<f64> {
        match data {
            Data::Double(dense) => dense_medians(dense),
            Data::Single(Matrix::Dense(dense)) => dense_medians(dense),
            Data::Single(Matrix::Sparse(sparse)) => {
                let features = sparse.transposed();
                (0..features.rows()).par_map(|feature| {
                    let stored = features.row(feature).1;
                    lower_median(stored.to_vec(), sparse.rows() - stored.len())
                })
            }
        }
    }

    /// `data` with its feature's median in each gap. A row's result does not depend on the other rows.
    pub fn fill<'a>(&self, data: Data<'a>) -> Result<Data<'a>> {
        let (medians, cols) = (&self.medians, data.cols());
        ensure!(medians.len() == cols, "there are {} medians for {cols} features", medians.len())?;
        Ok(match data {
            Data::Double(mut dense) => {
                let cells = dense.values_mut().iter_mut().zip(medians.iter().cycle());
                cells.filter(|cell| cell.0.is_nan()).for_each(|(value, &median)| *value = median);
                Data::Double(dense)
            }
            Data::Single(Matrix::Dense(mut dense)) => {
                // New rows may fit single precision where the table's own did not.
                if medians.iter().any(|&median| f64::from(median as f32) != median) {
                    return self.fill(Data::Double(dense.map(f64::from)));
                }
                let cells = dense.values_mut().iter_mut().zip(medians.iter().cycle());
                cells.filter(|cell| cell.0.is_nan()).for_each(|(value, &median)| *value = median as f32);
                dense.into()
            }
            Data::Single(Matrix::Sparse(sparse)) => {
                let (offsets, indices, mut values) = sparse.into_parts();
                let gaps = values.iter_mut().zip(&indices).filter(|cell| cell.0.is_nan());
                gaps.for_each(|(value, &col)| *value = medians[col as usize] as f32);
                Csr::new(cols, offsets, indices, values)?.into()
            }
        })
    }

    /// Fails unless this could be the table of a space with so many `features`.
    pub(crate) fn check(&self, features: usize) -> Result<()> {
        let has_medians = self.medians.is_empty() || self.medians.len() == features;
        let width = features + self.left_out.len();
        let rises = self.left_out.is_sorted_by(|a, b| a < b);
        let fits = self.left_out.last().is_none_or(|&last| (last as usize) < width);
        let are_finite = self.medians.iter().all(|median| median.is_finite());
        ensure!(has_medians && are_finite && rises && fits, "its table does not fit its features")
    }
}

fn dense_medians<T>(dense: &Dense<T>) -> Vec<f64>
where
    T: Copy + Default + PartialEq + Into<f64> + Send + Sync,
{
    let tasks = (0..dense.cols()).step_by(TASK_COLUMNS).par_map(|first| {
        let span = first..dense.cols().min(first + TASK_COLUMNS);
        let mut columns = Vec::from_iter(span.clone().map(|_| Vec::with_capacity(dense.rows())));
        for row in 0..dense.rows() {
            let cells = columns.iter_mut().zip(&dense.row(row)[span.clone()]);
            cells.filter(|cell| *cell.1 != T::default()).for_each(|(column, &value)| column.push(value));
        }
        let median = |nonzeros: Vec<T>| {
            let zeros = dense.rows() - nonzeros.len();
            lower_median(nonzeros, zeros)
        };
        Vec::from_iter(columns.into_iter().map(median))
    });
    tasks.concat()
}

/// The lower median of so many `zeros` and those of `others` that are numbers.
fn lower_median<T: Copy + Into<f64>>(mut others: Vec<T>, zeros: usize) -> f64 {
    others.retain(|&value| !value.into().is_nan());
    let Some(last) = (others.len() + zeros).checked_sub(1) else { return f64::NAN };
    let (rank, negatives) = (last / 2, others.iter().filter(|&&value| value.into() < 0.0).count());
    if (negatives..negatives + zeros).contains(&rank) {
        return 0.0;
    }
    let place = if rank < negatives { rank } else { rank - zeros };
    (*others.select_nth_unstable_by(place, |&a, &b| a.into().total_cmp(&b.into())).1).into()
}

#[cfg(test)]
mod tests {
    use super::Table;
    use crate::{Csr, Data, Dense};

    #[test]
    fn medians_are_those_of_a_sort_in_every_layout_and_survive_the_filling() {
        let cell = |row: usize, col: usize| match (row * row * 7 + row * col + col * 3) % 11 {
            0 => f32::NAN,
            step if step < col % 9 => 0.0,
            step => step as f32 - (col % 13) as f32,
        };
        let dense = Dense::from_fn(30, 40, cell);
        let sorted = |col: usize| {
            let mut values = Vec::from_iter((0..30).map(|row| cell(row, col)).filter(|cell| !cell.is_nan()));
            values.sort_by(f32::total_cmp);
            f64::from(values[(values.len() - 1) / 2])
        };
        let table = Table { medians: (0..40).map(sorted).collect(), ..Table::default() };
        for data in [dense.view().into(), Data::Double(dense.map(f64::from)), Csr::from_dense(&dense).into()]
        {
            assert_eq!(Table::medians_of(&data), table.medians);
            let filled = table.fill(data).unwrap();
            assert!(filled.to_matrix().values().iter().all(|value| !value.is_nan()));
            assert_eq!(Table::medians_of(&filled), table.medians);
        }
    }

    #[test]
    fn a_median_is_not_rounded_to_the_precision_of_new_rows() {
        let table = Table { medians: vec![1e9 + 0.5, 2.0], ..Table::default() };
        let filled = table.fill(Dense::new(1, 2, vec![f32::NAN, 3.0]).unwrap().into()).unwrap();
        assert_eq!(filled, Data::Double(Dense::new(1, 2, vec![1e9 + 0.5, 3.0]).unwrap()));
    }
}
