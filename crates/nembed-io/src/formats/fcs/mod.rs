//! The Flow Cytometry Standard, versions 2.0 to 3.2, in list mode.

mod channel;
mod events;
mod field;
mod intensities;
mod keywords;
mod lineup;
mod markers;
mod originals;
mod panels;
mod ranges;
mod read;
mod record;
mod segments;
mod spillover;
mod transformed;
mod write;

pub(crate) use panels::{are_different_antigens, match_channels};
pub(crate) use read::open;
pub(crate) use segments::is_fcs;
pub(crate) use write::write;
