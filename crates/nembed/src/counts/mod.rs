//! What is particular to counts: profiles that allow for depth and rarity, and a score without labels.

mod thinning;

pub use thinning::{deviance_explained, is_counts, split};
