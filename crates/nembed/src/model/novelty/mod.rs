//! Evidence that a new sample is of a kind that the model lacks: from the sample alone, and from those that come with it.

mod company;
mod factor;
mod groups;
mod null;
mod overfit;
mod pool;

pub(super) use self::company::{Company, Verdict, Visits};
pub(super) use self::factor::{FEWEST_NEIGHBORS, OutlierFactor, off_axes};
pub(super) use self::null::Null;
pub(super) use self::overfit::Overfit;
