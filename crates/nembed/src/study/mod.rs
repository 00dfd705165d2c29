//! Kobak and Linderman's study on one's own data: how much of a map is owed to its start.

mod compare;
mod reproducibility;
mod series;

pub use compare::{Compare, Comparison, Contender};
pub use reproducibility::{Reproducibility, Subsamples, reproducibility};
