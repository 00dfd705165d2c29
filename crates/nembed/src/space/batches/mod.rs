//! Taking the differences between batches out of dense rows, after Harmony (Korsunsky et al. 2019).
//!
//! Rows are softly assigned to many small clusters by their direction, with a preference for clusters that lack
//! their batch. A batch's effect is measured within each cluster, so a batch's own mix of types does not count as
//! one. Our effect is a shift common to all clusters, a local one, and a linear map of the rows' spread. Each is kept only
//! as far as the batches are really apart. What is learned is a function of a row and its batch, so it can be saved and
//! applied row by row.

mod adapting;
mod admission;
mod alignment;
mod blocks;
mod correction;
mod design;
mod evidence;
pub(crate) mod identity;
mod learning;
mod mixture;
mod regression;
mod spread;
mod storage;
mod sums;

pub(crate) use self::admission::{WIDEST, check_metric, members_by_batch, narrowed};
pub(crate) use self::correction::Correction;
pub use self::correction::Mixing;
pub use self::identity::{BETWEEN_COLUMNS, FILE_COLUMN};
pub(crate) use self::storage::Stored;
