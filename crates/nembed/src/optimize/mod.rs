//! Moving the points: one descent for t-SNE and p-SNE, and one for UMAP.

mod descent;
mod lasso;
mod schedule;
mod state;
mod umap;

pub use self::descent::{Descent, descend};
pub use self::schedule::{Cost, Schedule, Stop};
pub use self::state::Anchor;
pub use self::umap::{UmapDescent, descend_umap};
use crate::Map;

/// Where a descent ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Optimized {
    /// The points' positions.
    pub map: Map,
    /// How many steps were taken.
    pub iterations: usize,
    /// The cost along the way. UMAP has none.
    pub history: Vec<Cost>,
    /// The final KL divergence or Hellinger distance.
    pub divergence: Option<f64>,
    /// The final Z = Σ 1 / (1 + |yᵢ − yⱼ|²).
    pub partition: Option<f64>,
}

#[cfg(test)]
mod tests;
