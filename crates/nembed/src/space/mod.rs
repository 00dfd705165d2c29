//! How samples are compared: preprocessing, a metric, and the learned divergence. Fitted once, and saved.

pub(crate) mod adjusted;
pub(crate) mod batches;
mod check;
mod correcting;
mod depth;
pub(crate) mod distances;
pub(crate) mod far_groups;
mod fitted;
pub(crate) mod frame;
mod metric;
pub(crate) mod outliers;
pub(crate) mod pipeline;
mod preparation;
mod reading;
mod reducing;
pub(crate) mod shares;
pub(crate) mod smoothing;
mod standardize;
pub(crate) mod stored;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod transform;
mod undo;

pub use self::batches::{BETWEEN_COLUMNS, FILE_COLUMN, Mixing};
pub(crate) use self::fitted::Input;
pub use self::fitted::Space;
pub use self::metric::Metric;
pub use self::preparation::{Preparation, Preprocess};
pub(crate) use self::reducing::{Learning, Reduced, Size};
pub use self::table::Table;
