//! p-SNE, t-SNE and UMAP on one engine.
//!
//! [`Psne`], [`Tsne`] and [`Umap`] are settings with a `fit` method. They gain fields over time, so end each
//! with `..Default::default()`:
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
//! Each stage of a fit is also a value that a caller can take, or supply from elsewhere:
//!
//! ```
//! use nembed::{Data, Dense, Method, Samples, Silent, Tsne};
//!
//! let data = Data::from(Dense::from_fn(200, 5, |row, col| ((row * (col + 1)) as f32).sin()));
//! let method = Method::from(Tsne::default());
//! let points = method.points(Samples::new(data.view()), &Silent)?;
//! let neighborhood = method.neighborhood(points, &Silent)?;
//! let graph = method.graph(&neighborhood, &Silent)?;
//! let (mut run, _) = method.run(&neighborhood, &graph, &Silent)?;
//! while run.steps() < 50 {
//!     run.step(&Silent)?;
//! }
//! assert_eq!(run.map().rows(), 200);
//! assert_eq!(run.complete(&Silent)?.map, method.fit(&data, &Silent)?.map);
//! # Ok::<(), nembed::Error>(())
//! ```

#[macro_use]
mod error;

mod arrays;
pub mod cluster;
mod data;
pub mod explain;
pub mod graph;
pub mod layout;
mod linalg;
pub mod memory;
pub mod model;
pub mod objective;
mod observer;
mod parallel;
pub mod quality;
pub mod random;
mod recipe;
pub mod samples;
pub mod search;
mod simd;
mod sort;
pub mod space;
pub mod start;
pub mod study;
mod threads;

pub use cluster::{Clusters, Hierarchy};
pub use data::{BLOCK_VALUES, Blocks, Csr, Data, Dense, MAX_SIDE, Map, Matrix, Source, Stack};
pub use error::{Error, Result};
pub use graph::Graph;
pub use model::{Model, Placement, Placer};
pub(crate) use observer::Progress;
pub use observer::{Observer, Silent, Stage};
pub use recipe::{Common, Fit, Method, Psne, SMode, Tsne, Umap};
pub use samples::Samples;
pub use search::{Neighborhood, Neighbors, Points};
pub use space::Metric;
pub use start::Start;
pub use threads::with_threads;
