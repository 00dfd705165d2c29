//! What can go wrong, by cause.

use std::ops::{Bound, RangeBounds};

/// Returns an [`Error::Input`], whose message is written as for `format!`.
macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::Error::Input(format!($($message)+))) };
}

/// Returns an [`Error::Setting`] of this name.
macro_rules! reject {
    ($name:expr, $($problem:tt)+) => { return Err($crate::Error::setting($name, format!($($problem)+))) };
}

/// `Ok` if the condition holds, and else an [`Error::Input`].
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if $holds { Ok(()) } else { Err($crate::Error::Input(format!($($message)+))) }
    };
}

/// The result of any fallible step of the engine.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a step refused its input or stopped. Samples and features are counted from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or conflicts with another.
    #[error("{name} {problem}")]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// The rest of the sentence, with the remedy.
        problem: String,
    },
    /// One entry of the input cannot be used.
    #[error("sample {sample}, feature {feature} (counted from 0) is {value}: {problem}")]
    Value {
        /// The entry's row.
        sample: usize,
        /// The entry's column.
        feature: usize,
        /// The entry.
        value: f64,
        /// Why it cannot be used, with the remedy.
        problem: &'static str,
    },
    /// The input as a whole has the wrong shape or structure.
    #[error("{0}")]
    Input(String),
    /// New samples hold another kind of values than a model was made from. [`crate::Placer::any_values`] places
    /// them all the same.
    #[error("{0}")]
    Kind(&'static str),
    /// The job was refused because it cannot fit in memory.
    #[error("{job} needs about {} of memory and the limit leaves {}; {remedy}", gigabytes(*.need), gigabytes(*.limit))]
    Memory {
        /// What was about to be done.
        job: String,
        /// Bytes needed.
        need: u64,
        /// Bytes that this process may still take.
        limit: u64,
        /// What to do instead.
        remedy: String,
    },
    /// The operating system would not start the threads.
    #[error("could not start threads: {0}")]
    Threads(String),
    /// The observer asked for the run to end.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// An [`Error::Setting`] that reads "`name` `problem`".
    pub fn setting(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Setting { name, problem: problem.into() }
    }
}

fn gigabytes(bytes: u64) -> String {
    format!("{:.1$} GB", bytes as f64 / 1e9, if bytes < 1_000_000_000 { 2 } else { 1 })
}

/// Fails unless the setting is finite and in `range`.
pub(crate) fn require(name: &'static str, value: f64, range: impl RangeBounds<f64>) -> Result<()> {
    if value.is_finite() && range.contains(&value) {
        return Ok(());
    }
    let describe = |bound: Bound<&f64>, included: &str, excluded: &str| match bound {
        Bound::Included(limit) => format!("{included} {limit}"),
        Bound::Excluded(limit) => format!("{excluded} {limit}"),
        Bound::Unbounded => "finite".into(),
    };
    let (low, high) =
        (describe(range.start_bound(), "at least", "above"), describe(range.end_bound(), "at most", "below"));
    Err(Error::setting(name, format!("must be {low} and {high}, not {value}")))
}

/// Fails unless the setting is finite and above zero.
pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<()> {
    require(name, value, (Bound::Excluded(0.0), Bound::Unbounded))
}
