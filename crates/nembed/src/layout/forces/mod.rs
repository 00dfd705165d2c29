//! The samplers: the loops that sum a loss's slopes over the edges of a graph, and over all pairs of points.
//!
//! Each sets a point's force to Σⱼ slopeᵢⱼ (yᵢ − yⱼ), exactly or by an estimate. Only the innermost loops are generic
//! over the loss. What is around them takes a `dyn Fn`, so that it is compiled once.

mod all_pairs;
mod attraction;
mod attractor;
mod blocks;
mod check;
mod diffusion;
mod exact;
mod mesh;
mod negative;
pub(super) mod positions;
mod repeller;
mod slices;
mod strata;
mod tree;
mod weighted;
mod wide;

pub use self::all_pairs::{DEFAULT_ANGLE, Repulsion};
pub(super) use self::attractor::{Attractor, Visit};
pub(crate) use self::check::{check_graph, check_map, check_size};
pub(crate) use self::diffusion::diffused;
pub(super) use self::exact::PairTable;
pub(super) use self::repeller::Repeller;
pub use self::repeller::Sampler;
pub(super) use self::weighted::{Side, WeightedPoints};
