//! p-SNE, t-SNE and UMAP on one engine.

pub mod affinity;
pub mod counts;
pub mod data;
mod error;
pub mod explain;
pub mod forces;
pub mod init;
pub mod linalg;
pub mod memory;
pub mod model;
pub mod neighbors;
mod observer;
pub mod optimize;
mod parallel;
pub mod prepare;
pub mod quality;
pub mod random;
mod recipe;
mod simd;
mod sort;
pub mod study;
mod threads;

pub use data::{Csr, Data, Dense, Map, Matrix};
pub use error::{Error, Result};
pub use init::Start;
pub use model::{Model, Placement, Placer};
pub use neighbors::{Metric, Neighbors};
pub use observer::{Observer, Progress, Silent, Stage};
pub use recipe::{Common, Fit, Method, Neighborhood, Psne, SMode, Tsne, Umap};
pub use threads::with_threads;
