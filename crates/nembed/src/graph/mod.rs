//! The symmetric graph of affinities that a map is to keep.

mod affinity;
mod coding;
mod merge;
mod newcomers;
mod rounded;
mod rows;
mod supervision;
mod symmetric;
#[cfg(test)]
mod tests;
mod weighted;

pub use self::affinity::Affinity;
pub(crate) use self::coding::{Coding, MAX_POINTS};
pub(crate) use self::rows::Rows;
pub use self::supervision::{Supervision, TargetMetric};
pub use self::weighted::Graph;
