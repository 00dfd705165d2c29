//! From entries in any order to compressed rows, in 12 bytes an entry, or through a temporary file if they are many.

use nembed::{Blocks, Csr, Data};
use rayon::prelude::*;

use super::error::Result;
use super::limits::{check_sparse, require_memory};
use super::options::ReadOptions;
use super::spill::{BAND_ROWS, Budget, Spill};

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub row: u32,
    pub col: u32,
    pub value: f32,
}

/// Entries sorted into bands of rows as they arrive. Each band is freed once its rows are placed.
pub(crate) struct Triplets {
    rows: usize,
    cols: usize,
    /// A band has 2^shift rows.
    shift: u32,
    bands: Vec<Vec<Entry>>,
    /// If the entries are too many to hold: how many have come since the last look, and where they go.
    spilling: Option<(Budget, usize, Option<Spill>)>,
}

impl Triplets {
    pub fn new(rows: usize, cols: usize, expected: usize, options: &ReadOptions) -> Result<Self> {
        const BANDS: usize = 32;
        check_sparse(rows, cols, expected)?;
        if options.is_too_large(rows, 8.0 * expected as f64) {
            let (bands, budget) =
                (vec![Vec::new(); rows.div_ceil(BAND_ROWS)], Budget::new(options.most_held));
            return Ok(Self {
                rows,
                cols,
                shift: BAND_ROWS.ilog2(),
                bands,
                spilling: Some((budget, 0, None)),
            });
        }
        require_memory(13.0 * expected as f64 + 8.0 * rows as f64)?;
        let shift = rows.div_ceil(BANDS).next_power_of_two().ilog2();
        let count = rows.div_ceil(1 << shift);
        // A header may lie, so only so much is reserved on its word.
        let capacity = (expected / count.max(1)).min(1 << 22);
        let bands = (0..count).map(|_| Vec::with_capacity(capacity)).collect();
        Ok(Self { rows, cols, shift, bands, spilling: None })
    }

    /// Adds an entry that lies inside the matrix.
    #[inline]
    pub fn push(&mut self, entry: Entry) {
        self.bands[(entry.row >> self.shift) as usize].push(entry);
    }

    /// Writes the entries so far to the temporary file, if it is time to.
    pub fn make_room(&mut self) -> Result<()> {
        let Some((budget, counted, _)) = &mut self.spilling else { return Ok(()) };
        let held = self.bands.iter().map(Vec::len).sum();
        let new = held - std::mem::replace(counted, held);
        if budget.is_spent_by(new * size_of::<Entry>(), self.rows) { self.flush(false) } else { Ok(()) }
    }

    /// The matrix, with repeated entries summed.
    pub fn finish(mut self) -> Result<Blocks<'static>> {
        self.flush(true)?;
        let Some(spill) = self.spilling.take().and_then(|spilling| spilling.2) else {
            return Ok(Data::from(self.in_memory()?).into());
        };
        let ends = (1..=self.bands.len()).map(|band| self.rows.min(band * BAND_ROWS)).collect();
        spill.finish(ends, self.cols, summed)
    }

    /// Writes a piece for each band that has entries, or for `all`.
    fn flush(&mut self, all: bool) -> Result<()> {
        let Some((_, counted, spill)) = &mut self.spilling else { return Ok(()) };
        let spill = Spill::in_place_of(spill)?;
        *counted = 0;
        for (number, band) in self.bands.iter_mut().enumerate().filter(|band| all || !band.1.is_empty()) {
            let mut offsets = vec![0; (self.rows - number * BAND_ROWS).min(BAND_ROWS) + 1];
            let (mut indices, mut values) = (vec![0; band.len()], vec![0.0; band.len()]);
            place(std::mem::take(band), self.shift, 0, &mut offsets[1..], &mut indices, &mut values);
            spill.write(number, &Csr::keeping_zeros(self.cols, offsets, indices, values)?.into())?;
        }
        Ok(())
    }

    /// As [`Triplets::finish`], where they are few enough to hold.
    pub fn in_memory(self) -> Result<Csr<'static>> {
        /// How many bands are in memory twice.
        const AT_ONCE: usize = 4;
        let count = self.bands.iter().map(Vec::len).sum();
        let (mut offsets, mut indices, mut values) =
            (vec![0; self.rows + 1], vec![0; count], vec![0.0; count]);
        let (mut free_indices, mut free_values, mut placed) = (&mut indices[..], &mut values[..], 0);
        let mut jobs = Vec::new();
        for (band, ends) in self.bands.into_iter().zip(offsets[1..].chunks_mut(1 << self.shift)) {
            let (indices, values, start) =
                (free_indices.split_off_mut(..band.len()), free_values.split_off_mut(..band.len()), placed);
            placed += band.len() as u64;
            jobs.push(move || {
                place(band, self.shift, start, ends, indices.unwrap_or_default(), values.unwrap_or_default())
            });
        }
        while !jobs.is_empty() {
            jobs.par_drain(..jobs.len().min(AT_ONCE)).for_each(|job| job());
        }
        drop(jobs);
        Ok(Csr::keeping_zeros(self.cols, offsets, indices, values)?)
    }
}

/// The sum of sparse `pieces` of one shape.
fn summed(pieces: Vec<Data<'static>>) -> nembed::Result<Data<'static>> {
    let matrices = Vec::from_iter(pieces.iter().map(Data::to_matrix));
    let sparse = Vec::from_iter(matrices.iter().map(|matrix| matrix.to_sparse()));
    let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..pieces[0].rows() {
        for (own_indices, own_values) in sparse.iter().map(|piece| piece.row(row)) {
            indices.extend_from_slice(own_indices);
            values.extend_from_slice(own_values);
        }
        offsets.push(indices.len() as u64);
    }
    Csr::keeping_zeros(pieces[0].cols(), offsets, indices, values).map(Data::from)
}

/// Sorts a band by row into `indices` and `values`, which begin at entry `start` of the matrix.
fn place(
    band: Vec<Entry>,
    shift: u32,
    start: u64,
    ends: &mut [u64],
    indices: &mut [u32],
    values: &mut [f32],
) {
    // A row's slot holds its count, then its start, and at last its end.
    let slot = |entry: &Entry| entry.row as usize & ((1 << shift) - 1);
    band.iter().for_each(|entry| ends[slot(entry)] += 1);
    let mut placed = 0;
    ends.iter_mut().for_each(|end| placed += std::mem::replace(end, placed));
    for entry in band {
        let next = &mut ends[slot(&entry)];
        (indices[*next as usize], values[*next as usize]) = (entry.col, entry.value);
        *next += 1;
    }
    ends.iter_mut().for_each(|end| *end += start);
}
