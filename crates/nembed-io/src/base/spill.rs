//! A temporary file for the values of an input that is too large to hold, and that cannot be read where it lies.
//!
//! The file has no name, so only this process can read it, and it is gone however the process ends. Counts take about
//! three bytes each.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use nembed::{Blocks, Csr, Data, Dense, Matrix, Source};

use super::error::{Error, Result};

/// The most bytes of values that stay in memory.
const MOST_HELD: usize = 256 << 20;
/// Samples per band, where the values come in another order than by sample.
pub(crate) const BAND_ROWS: usize = 4096;

/// Decides when values go to the file.
#[derive(Debug)]
pub(crate) struct Budget {
    most: usize,
    held: usize,
}

impl Budget {
    pub fn new(most_held: Option<usize>) -> Self {
        Self { most: most_held.unwrap_or(MOST_HELD), held: 0 }
    }

    /// Whether `bytes` more of an input with so many `samples` are too many. Those held so far then count as written.
    pub fn is_spent_by(&mut self, bytes: usize, samples: usize) -> bool {
        self.held = self.held.saturating_add(bytes);
        let is_spent = self.held > self.most && samples > Blocks::FEW_ROWS;
        if is_spent {
            // There is no way back, so from now on little waits for the file.
            (self.held, self.most) = (0, self.most.min(MOST_HELD / 8));
        }
        is_spent
    }
}

/// Makes a band of rows from the pieces that were written for it.
pub(crate) type Assemble = fn(Vec<Data<'static>>) -> nembed::Result<Data<'static>>;

/// A file that is being written.
#[derive(Debug)]
pub(crate) struct Spill {
    file: BufWriter<File>,
    written: u64,
    bands: Vec<Vec<Piece>>,
}

/// Where a matrix lies in the file.
#[derive(Debug)]
struct Piece {
    start: u64,
    shape: (usize, usize),
    /// Of a sparse one, the number of entries, and how the rows' lengths and the columns are held.
    pattern: Option<(usize, Width, Width)>,
    values: Width,
}

/// The narrowest type that holds each number of an array.
#[derive(Debug, Clone, Copy)]
enum Width {
    Byte,
    Short,
    /// Its own.
    Full,
    Double,
}

/// A number that is often small and whole.
trait Narrow: Pod + From<u8> + From<u16> {
    /// The number, if it fits.
    fn short(self) -> u16;
}

impl Narrow for u32 {
    fn short(self) -> u16 {
        self as u16
    }
}

impl Narrow for f32 {
    /// From 2²³ on, a float's lowest bits count in ones. Unlike a cast, this vectorizes.
    fn short(self) -> u16 {
        (self + (1 << 23) as f32).to_bits() as u16
    }
}

impl Spill {
    /// The file in `place`, which is made if there is none.
    pub fn in_place_of(place: &mut Option<Self>) -> Result<&mut Self> {
        let new = || Ok(Self { file: BufWriter::new(tempfile::tempfile()?), written: 0, bands: Vec::new() });
        let spill = place.take().map_or_else(new, Ok).map_err(failure)?;
        Ok(place.insert(spill))
    }

    /// Adds a `piece` to the band of this `number`.
    pub fn write(&mut self, number: usize, piece: &Data) -> Result<()> {
        let (start, shape) = (self.written, (piece.rows(), piece.cols()));
        let mut write = || match piece {
            Data::Double(dense) => self.put(dense.values()).map(|()| (None, Width::Double)),
            Data::Single(Matrix::Dense(dense)) => Ok((None, self.put_narrow(dense.values())?)),
            Data::Single(Matrix::Sparse(sparse)) => {
                let lengths = Vec::from_iter(sparse.offsets().windows(2).map(|row| (row[1] - row[0]) as u32));
                let pattern =
                    (sparse.values().len(), self.put_narrow(&lengths)?, self.put_narrow(sparse.indices())?);
                Ok((Some(pattern), self.put_narrow(sparse.values())?))
            }
        };
        let (pattern, values) = write().map_err(failure)?;
        self.bands.resize_with(self.bands.len().max(number + 1), Vec::new);
        self.bands[number].push(Piece { start, shape, pattern, values });
        Ok(())
    }

    /// The matrix of so many `cols` whose bands end at these rows.
    pub fn finish(self, ends: Vec<usize>, cols: usize, assemble: Assemble) -> Result<Blocks<'static>> {
        let file = self.file.into_inner().map_err(|error| failure(error.into_error()))?.into();
        Ok(Blocks::of(Arc::new(Spilled { file, bands: self.bands, ends, cols, assemble }))?)
    }

    fn put<T: Pod>(&mut self, numbers: &[T]) -> io::Result<()> {
        self.written += size_of_val(numbers) as u64;
        self.file.write_all(bytemuck::cast_slice(numbers))
    }

    fn put_narrow<T: Narrow>(&mut self, numbers: &[T]) -> io::Result<Width> {
        let shorts = Vec::from_iter(numbers.iter().map(|number| number.short()));
        let bits = bytemuck::cast::<T, u32>;
        let lost = numbers
            .iter()
            .zip(&shorts)
            .fold(0, |lost, (&own, &short)| lost | (bits(own) ^ bits(short.into())));
        match (lost, shorts.iter().fold(0, |all, short| all | short)) {
            (0, ..=255) => {
                self.put(&Vec::from_iter(shorts.iter().map(|&short| short as u8))).map(|()| Width::Byte)
            }
            (0, _) => self.put(&shorts).map(|()| Width::Short),
            _ => self.put(numbers).map(|()| Width::Full),
        }
    }
}

struct Spilled {
    file: Mutex<File>,
    bands: Vec<Vec<Piece>>,
    ends: Vec<usize>,
    cols: usize,
    assemble: Assemble,
}

impl Source for Spilled {
    fn shape(&self) -> (usize, usize) {
        (self.ends.last().copied().unwrap_or(0), self.cols)
    }

    fn block(&self, rows: Range<usize>) -> nembed::Result<Data<'static>> {
        let number = self.ends.partition_point(|&end| end <= rows.start);
        let pieces = self.bands[number].iter().map(|piece| self.read(piece));
        let band = (self.assemble)(pieces.collect::<Result<_>>()?)?;
        Ok(match band.rows() - (self.ends[number] - rows.start) {
            0 => band,
            first => band.slice(first..band.rows()).into_owned(),
        })
    }
}

impl Spilled {
    fn read(&self, &Piece { start, shape: (rows, cols), pattern, values }: &Piece) -> Result<Data<'static>> {
        let file = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        Ok(match (pattern, values) {
            (None, Width::Double) => Data::Double(Dense::new(rows, cols, take(file, rows * cols)?)?),
            (None, _) => Dense::new(rows, cols, take_narrow(file, rows * cols, values)?)?.into(),
            (Some((entries, lengths, columns)), _) => {
                let mut offsets = vec![0];
                for length in take_narrow::<u32>(file, rows, lengths)? {
                    offsets.push(offsets[offsets.len() - 1] + u64::from(length));
                }
                let columns = take_narrow(file, entries, columns)?;
                Csr::keeping_zeros(cols, offsets, columns, take_narrow(file, entries, values)?)?.into()
            }
        })
    }
}

fn take<T: Pod>(file: &mut File, count: usize) -> io::Result<Vec<T>> {
    let mut numbers = vec![T::zeroed(); count];
    file.read_exact(bytemuck::cast_slice_mut(&mut numbers)).map(|()| numbers)
}

fn take_narrow<T: Narrow>(file: &mut File, count: usize, width: Width) -> io::Result<Vec<T>> {
    match width {
        Width::Byte => Ok(take::<u8>(file, count)?.into_iter().map(T::from).collect()),
        Width::Short => Ok(take::<u16>(file, count)?.into_iter().map(T::from).collect()),
        Width::Full | Width::Double => take(file, count),
    }
}

fn failure(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::new(format!(
        "its values are too many to hold in memory, and a temporary file in {} failed ({error}); set TMPDIR to a folder \
         with room",
        folder.display()
    ))
}
