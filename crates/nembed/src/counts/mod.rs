//! What is particular to counts: profiles that allow for depth and rarity, and a score without labels.

mod profile;
mod rarefy;
mod thinning;

pub(crate) use profile::{Profiles, Standing};
pub use thinning::{deviance_explained, split};
