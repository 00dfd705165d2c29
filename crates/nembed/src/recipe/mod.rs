//! The three methods: each a dissimilarity, an affinity and an objective over the shared stages.

mod common;
mod estimate;
mod existing;
mod fit;
mod method;
mod pipeline;
mod psne;
mod radii;
mod regions;
mod stages;
#[cfg(test)]
mod tests;
mod tsne;
mod umap;

pub use self::common::Common;
pub use self::fit::Fit;
pub use self::method::Method;
pub use self::psne::{Psne, SMode};
pub(crate) use self::radii::radii;
pub use self::tsne::Tsne;
pub use self::umap::Umap;
