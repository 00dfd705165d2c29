//! Principal components and Laplacian eigenvectors.

pub(crate) mod laplacian;
pub(crate) mod panel;
mod pca;
mod quantile;
pub(crate) mod small;
mod view;

pub(crate) use pca::Pca;
pub(crate) use quantile::quantile;
pub(crate) use view::{RowTransform, View};
