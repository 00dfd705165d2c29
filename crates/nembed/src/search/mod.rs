//! Each point's nearest neighbors, by exact or approximate search.

mod calibration;
mod coordinates;
mod dense;
mod fitting;
mod given;
mod hubness;
mod in_time;
mod index;
mod isolation;
mod links;
mod mixing;
mod neighborhood;
mod neighbors;
mod pairwise;
mod points;
mod quantized;
mod searcher;
pub(crate) mod select;
mod sketches;
mod sparse;
#[cfg(test)]
mod tests;

pub(crate) use self::coordinates::MOST_COORDINATES;
pub(crate) use self::dense::kmeans::by_home;
pub use self::in_time::TimeNeighbors;
pub use self::index::{Index, nearest};
pub(crate) use self::isolation::{Isolation, finite_mean};
pub use self::neighborhood::Neighborhood;
pub use self::neighbors::Neighbors;
pub(crate) use self::points::Geometry;
pub use self::points::Points;
pub use self::searcher::Search;
