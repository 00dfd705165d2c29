//! p-SNE, t-SNE and UMAP on one engine.
//!
//! [`Psne`], [`Tsne`] and [`Umap`] are settings with a `fit` method:
//!
//! ```
//! use nembed::{Data, Dense, Silent, Tsne};
//!
//! let data = Data::from(Dense::from_fn(200, 5, |row, col| ((row * (col + 1)) as f32).sin()));
//! let fit = Tsne { perplexities: vec![10.0], ..Tsne::default() }.fit(&data, &Silent)?;
//! assert_eq!((fit.map.rows(), fit.map.cols()), (200, 2));
//! # Ok::<(), nembed::Error>(())
//! ```
//!
//! Each stage is also a function from one plain value to the next, so any of them can be replaced:
//!
//! ```
//! use nembed::optimize::{Descent, descend};
//! use nembed::{Dense, Matrix, Metric, Silent, Start, affinity, init, neighbors};
//!
//! let points = Matrix::from(Dense::from_fn(200, 5, |row, col| ((row * (col + 1)) as f32).sin()));
//! let metric = Metric::Cosine;
//! let nearest = neighbors::search(&points, 30, metric, neighbors::Search::Auto, 42, &Silent)?;
//! let kernel = affinity::Kernel::Perplexity { perplexities: vec![10.0], squared: true };
//! let graph = affinity::from_neighbors(nearest, &kernel, &Silent)?;
//! let source = init::Source { points: &points, metric, graph: &graph };
//! let (start, _) = init::layout(Start::Spectral, &source, 2, 42, &Silent)?;
//! let result = descend(&graph, &start.map(|value| 1e-4 * value), &Descent::default(), &Silent)?;
//! assert!(result.divergence.unwrap() < result.history[0].divergence);
//! # Ok::<(), nembed::Error>(())
//! ```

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
