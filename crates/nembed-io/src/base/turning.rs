//! The samples of a matrix that is stored by feature, which is read only once.

use std::ops::Range;

use nembed::{Blocks, Data, Dense, Matrix, Stack};

use super::error::Result;
use super::layout::spans;
use super::limits::require_memory;
use super::spill::{BAND_ROWS, Budget, Spill};

/// Builds the transpose of a matrix that arrives in blocks of rows.
///
/// The rows are kept as bands of columns. Each band is turned and freed before the next, so the matrix is never in
/// memory twice. If it is too large, the bands go to a temporary file, and each is turned when it is read.
#[derive(Debug)]
pub struct Transposer {
    rows: usize,
    bands: Vec<(Range<usize>, Stack)>,
    budget: Budget,
    spill: Option<Spill>,
}

impl Transposer {
    /// For blocks with a column for each of so many `samples`. `most_held` is that of [`crate::ReadOptions`].
    pub fn new(samples: usize, most_held: Option<usize>) -> Self {
        const FEWEST_BANDS: usize = 16;
        let spans = spans(samples, samples.div_ceil(FEWEST_BANDS).min(BAND_ROWS));
        let bands = spans.map(|(span, _)| (span.clone(), Stack::new(span.len()))).collect();
        Self { rows: 0, bands, budget: Budget::new(most_held), spill: None }
    }

    /// Appends the next features.
    pub fn push(&mut self, block: &Data) -> Result<()> {
        self.rows += block.rows();
        self.bands.iter_mut().try_for_each(|(span, band)| band.push_columns(block, span.start))?;
        if self.budget.is_spent_by(block.bytes(), self.samples()) { self.flush() } else { Ok(()) }
    }

    /// The samples as rows.
    pub fn finish(mut self) -> Result<Blocks<'static>> {
        if self.spill.is_some() {
            self.flush()?;
        }
        let ends = Vec::from_iter(self.bands.iter().map(|band| band.0.end));
        if let Some(spill) = self.spill {
            return spill.finish(ends, self.rows, |pieces| {
                let mut band = Stack::new(pieces.first().map_or(0, Data::cols));
                pieces.into_iter().try_for_each(|piece| band.push(piece))?;
                Ok(turned(&band.finish()?))
            });
        }
        let mut stack = Stack::new(self.rows);
        for (_, band) in self.bands {
            let band = band.finish()?;
            require_memory(band.bytes() as f64)?;
            stack.push(turned(&band))?;
        }
        Ok(stack.finish()?.into())
    }

    fn samples(&self) -> usize {
        self.bands.last().map_or(0, |band| band.0.end)
    }

    fn flush(&mut self) -> Result<()> {
        let spill = Spill::in_place_of(&mut self.spill)?;
        for (number, (span, band)) in self.bands.iter_mut().enumerate().filter(|band| band.1.1.rows() > 0) {
            spill.write(number, &std::mem::replace(band, Stack::new(span.len())).finish()?)?;
        }
        Ok(())
    }
}

fn turned(data: &Data) -> Data<'static> {
    match data {
        Data::Double(dense) => Data::Double(transposed(dense)),
        Data::Single(Matrix::Dense(dense)) => transposed(dense).into(),
        Data::Single(Matrix::Sparse(sparse)) => sparse.transposed().into(),
    }
}

fn transposed<T: Copy + Default + PartialEq + Send + Sync>(dense: &Dense<T>) -> Dense<'static, T> {
    /// Rows read side by side, so that their cache lines last from one column to the next.
    const TILE: usize = 32;
    let (rows, cols) = (dense.rows(), dense.cols());
    let mut turned = Dense::zeros(cols, rows);
    let (from, to) = (dense.values(), turned.values_mut());
    for (tile, _) in spans(rows, TILE) {
        for col in 0..cols {
            tile.clone().for_each(|row| to[col * rows + row] = from[row * cols + col]);
        }
    }
    turned
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use nembed::Csr;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn blocks_of_any_layout_stack_and_transpose(
            cols in 1..40usize,
            blocks in prop::collection::vec((0..3u8, 0..40usize), 0..5),
        ) {
            let value = |row: usize, col: usize| ((row * 7 + col * 3) % 5) as f32;
            let (mut stack, mut transposer, mut rows) = (Stack::new(cols), Transposer::new(cols, None), 0);
            for (layout, count) in blocks {
                let dense = Dense::from_fn(count, cols, |row, col| value(rows + row, col));
                let block = match layout {
                    0 => Data::Double(dense.map(f64::from)),
                    1 => Csr::from_dense(&dense).into(),
                    _ => dense.into(),
                };
                transposer.push(&block).unwrap();
                stack.push(block).unwrap();
                rows += count;
            }
            let plain = |data: Data| data.to_matrix().to_sparse().to_dense();
            prop_assert_eq!(plain(stack.finish().unwrap()), Dense::from_fn(rows, cols, value));
            prop_assert_eq!(plain(transposer.finish().unwrap().into_whole().unwrap()), Dense::from_fn(cols, rows, |row, col| value(col, row)));
        }
    }
}
