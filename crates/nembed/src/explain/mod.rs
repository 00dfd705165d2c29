//! The features that set a group of samples apart from the rest, and the words that do so for texts.

mod groups;
mod marker;
mod scoring;
mod segmenting;
mod tally;
#[cfg(test)]
mod tests;
mod topics;
mod words;

pub use self::groups::{Ranking, explain};
pub use self::marker::{Contrast, Explanation, Group, Marker};
pub use self::scoring::commonplace_share;
pub use self::words::Words;
