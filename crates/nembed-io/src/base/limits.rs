//! The stated limits. Input past one is refused at once.

use super::error::{Result, bail};

/// The most rows or columns of an input, unless it is placed in chunks.
pub const MAX_SIDE: usize = 100_000_000;
/// The most values of a matrix that is stored with its zeros.
pub const MAX_DENSE_VALUES: u64 = 200_000_000_000;
/// The most samples of a sparse matrix that has fewer entries than samples. Cell Ranger knows 7.4 million barcodes.
pub const MAX_EMPTY_SAMPLES: usize = 10_000_000;
/// The longest line of a text file, in bytes.
pub const MAX_LINE: usize = 64 << 20;
/// How many times its size a gzip file may expand to, once it is past [`FREE_EXPANSION`].
pub const MAX_EXPANSION: u64 = 500;
/// The bytes that any gzip file may expand to.
pub const FREE_EXPANSION: u64 = 256 << 20;

pub(crate) fn check_sides(rows: usize, cols: usize) -> Result<()> {
    if rows.max(cols) > MAX_SIDE {
        bail!("a matrix of {rows} × {cols} is past the limit of {MAX_SIDE} rows or columns");
    }
    Ok(())
}

/// Each sample costs time and memory, and a file of a few bytes can declare any number of empty ones.
pub(crate) fn check_sparse(samples: usize, features: usize, entries: usize) -> Result<()> {
    check_sides(samples, features)?;
    if samples > entries.max(MAX_EMPTY_SAMPLES) {
        bail!(
            "the matrix has {samples} samples and only {entries} entries, and the limit for one so empty is \
             {MAX_EMPTY_SAMPLES} samples; check its shape, and whether it needs --samples"
        );
    }
    Ok(())
}

pub(crate) fn check_dense(rows: usize, cols: usize) -> Result<()> {
    let values = rows as f64 * cols as f64;
    if values > MAX_DENSE_VALUES as f64 {
        let need = 4.0 * values / 1e9;
        bail!(
            "a dense matrix of {rows} × {cols} needs {need:.0} GB, and the limit is {MAX_DENSE_VALUES} values \
             ({} GB)",
            4 * MAX_DENSE_VALUES / 1_000_000_000
        );
    }
    Ok(())
}

/// `bytes` of values, and what decoding a block of them takes meanwhile.
pub(crate) fn with_scratch(bytes: f64) -> f64 {
    bytes + (4.0 * bytes).min(160e6)
}

pub(crate) fn require_memory(bytes: f64) -> Result<()> {
    let remedy =
        "check that the file is sound, or fit on a part of it and place the rest with `nembed transform`";
    Ok(nembed::memory::require(bytes, "reading it", remedy)?)
}
