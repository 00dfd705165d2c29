//! The adjusted divergence, and the two views of a row of counts that it can compare.
//!
//! A sample's *profile* is its rarefied log counts, weighted by each feature's rarity. It is as sparse as the counts.
//! Its *sketch* is the profile's leading principal components, shrunk by their share of noise, and is the sample's
//! point. Both lose most of their part along the mean profile.
//!
//! What a cell's sketch leaves out is counting noise, so the divergence is the cosine distance between sketches, and the
//! counts are not kept. For rows of which it leaves out more, it is a weighted mean of that and the same between profiles.

mod divergence;
mod expected;
mod learning;
mod rarefy;
mod residual;
mod scale;
#[cfg(test)]
mod tests;

pub(crate) use self::divergence::{Divergence, RANK};
pub(crate) use self::scale::Scale;
