//! What a map minimizes: a loss over one map kernel, and penalties. Each loss is one type in a file of its own.

mod cross_entropy;
mod curve;
mod density;
mod hellinger;
mod kernel;
mod kl;
mod loss;
mod penalty;
mod regions;
mod student;
mod term;
#[cfg(test)]
pub(crate) mod tests;

pub use self::cross_entropy::CrossEntropy;
pub use self::curve::Curve;
pub use self::density::{Density, DensityTarget, Radii};
pub(crate) use self::density::{LEAST_SQUARE, radius_scale};
pub use self::hellinger::Hellinger;
pub use self::kernel::Kernel;
pub use self::kl::Kl;
pub(crate) use self::loss::{Loss, Sums, Total};
pub use self::penalty::Penalty;
pub use self::regions::Regions;
pub(crate) use self::regions::Shares;
pub use self::student::Student;
pub(crate) use self::term::Term;
