//! R's matrices as the engine's, as `r/R/matrix.R` describes them.

use std::sync::Mutex;

use nembed::{Blocks, Csr, Data, Dense, Error, Metric, Result};
use nembed_io::{Collector, Transposer};
use rayon::prelude::*;

use crate::answer::{Answer, NA};
use crate::given::Given;

/// The values, as `metric` reads them: a stored zero is an edge in a graph, and nothing elsewhere.
pub fn blocks<'a>(given: &'a Given, metric: Metric) -> Result<Blocks<'a>> {
    match given["collected"].some() {
        Some(handle) => Ok(handle.held::<Blocks<'static>>().view()),
        None => data(given, metric).map(Into::into),
    }
}

pub fn data<'a>(given: &'a Given, metric: Metric) -> Result<Data<'a>> {
    let (rows, cols, is_by_row) = (given["rows"].count(), given["cols"].count(), given["by_row"].is_true());
    if let Some(triangle) = given["triangle"].some() {
        return square(triangle.reals(), rows).map(Data::Double);
    }
    if given["p"].some().is_some() {
        let stored = sparse(given, if is_by_row { cols } else { rows }, metric)?;
        return Ok(if is_by_row { stored } else { stored.transposed() }.into());
    }
    nembed::memory::require(8.0 * rows as f64 * cols as f64, "a copy of the matrix", "give a sparse Matrix")?;
    let is_exact = |&value: &i32| value == NA || value.abs() <= 1 << f32::MANTISSA_DIGITS;
    let number = |value: i32| if value == NA { f64::NAN } else { value.into() };
    let shape = (rows, cols, is_by_row);
    Ok(match given["x"] {
        Given::Reals(values) if is_by_row => Data::Double(Dense::new(rows, cols, values)?),
        Given::Reals(values) => Data::Double(by_rows(values, shape, |value| value)?),
        ref whole => match whole.integers() {
            values if values.par_iter().all(is_exact) => {
                by_rows(values, shape, |value| number(value) as f32)?.into()
            }
            values => Data::Double(by_rows(values, shape, number)?),
        },
    })
}

/// A map, or another small matrix of doubles.
pub fn coordinates(given: &Given) -> Result<Dense<'static>> {
    by_rows(given["x"].reals(), (given["rows"].count(), given["cols"].count(), false), |value| value as f32)
}

fn by_rows<From: Copy + Sync, To: Copy + Default + PartialEq + Send + Sync>(
    values: &[From],
    (rows, cols, is_by_row): (usize, usize, bool),
    convert: impl Fn(From) -> To + Sync,
) -> Result<Dense<'static, To>> {
    /// So many rows are filled together, so that each line of the cache is read once.
    const BAND: usize = 64;
    let (row_step, col_step) = if is_by_row { (cols, 1) } else { (1, rows) };
    let mut turned = vec![To::default(); rows * cols];
    turned.par_chunks_mut(BAND * cols.max(1)).enumerate().for_each(|(band, out)| {
        for col in 0..cols {
            let column = values[band * BAND * row_step + col * col_step..].iter().step_by(row_step);
            out[col..].iter_mut().step_by(cols).zip(column).for_each(|(out, &value)| *out = convert(value));
        }
    });
    Dense::new(rows, cols, turned)
}

/// The slots of a compressed matrix, whose indices run up to `width`.
fn sparse<'a>(given: &'a Given, width: usize, metric: Metric) -> Result<Csr<'a>> {
    let values = given["x"].reals();
    let largest = values.par_iter().map(|value| value.abs()).reduce(|| 0.0, f64::max);
    if largest.is_normal() && !(1e-30..1e38).contains(&largest) {
        let problem =
            format!("sparse input is held in single precision, which cannot take values near {largest:.0e}");
        return Err(Error::Input(problem + "; rescale it"));
    }
    let offsets = Vec::from_iter(given["p"].integers().iter().map(|&offset| offset as u64));
    let indices: &[u32] = bytemuck::cast_slice(given["i"].integers());
    let values: Vec<_> = values.par_iter().map(|&value| value as f32).collect();
    match metric {
        Metric::Precomputed => Csr::keeping_zeros(width, offsets, indices, values),
        _ => Csr::new(width, offsets, indices, values),
    }
}

/// A `dist` holds the distances from each sample to those after it.
fn square(triangle: &[f64], size: usize) -> Result<Dense<'static, f64>> {
    nembed::memory::require(
        8.0 * (size as f64).powi(2),
        "the square of all distances",
        "give the features instead",
    )?;
    let mut values = vec![0.0; size * size];
    values.par_chunks_mut(size.max(1)).enumerate().for_each(|(row, out)| {
        for (col, out) in out.iter_mut().enumerate().filter(|cell| cell.0 != row) {
            let (first, second) = (row.min(col), row.max(col));
            *out = triangle[first * size - first * (first + 1) / 2 + second - first - 1];
        }
    });
    Dense::new(size, size, values)
}

/// Takes a matrix that R reads block by block. A large one goes to a temporary file.
enum Gathering {
    Samples(Collector),
    Features(Transposer),
}

type Shared = Mutex<Option<Gathering>>;

pub fn collector(given: &Given) -> Answer {
    Answer::holding(Shared::new(Some(match given["by_feature"].is_true() {
        true => Gathering::Features(Transposer::new(given["width"].count(), None)),
        false => Gathering::Samples(Collector::new(given["width"].count(), None)),
    })))
}

pub fn collect(given: &Given) -> Result<Answer> {
    let (block, mut gathering) = (data(&given["block"], Metric::Euclidean)?, taken(given));
    match &mut gathering {
        Gathering::Samples(collector) => collector.push(block.into_owned().into()),
        Gathering::Features(transposer) => transposer.push(&block),
    }?;
    Ok(Answer::holding(Shared::new(Some(gathering))))
}

pub fn collected(given: &Given) -> Result<Answer> {
    let blocks = match taken(given) {
        Gathering::Samples(collector) => collector.finish(),
        Gathering::Features(transposer) => transposer.finish(),
    };
    Ok(Answer::holding(blocks?))
}

fn taken(given: &Given) -> Gathering {
    given["collector"]
        .held::<Shared>()
        .lock()
        .ok()
        .and_then(|mut own| own.take())
        .expect("a collector is used once")
}
