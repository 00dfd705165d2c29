//! Results in an AnnData: what a map stores and under which keys, and the jobs that start from what is stored.
//!
//! A job has two steps. The first looks at the [`Cells`] and makes a [`Selection`] of the settings and the arrays to
//! read. The front end fetches those as [`Arrays`], and the second step returns [`Change`]s for it to put in place.

mod cells;
mod graph;
mod jobs;
mod neighbors;
mod query;
mod restoring;
mod sampled;
mod scaling;
mod selection;
mod settings;
mod stored;

pub use nembed_io::anndata::{Change, Entry, MapKeys, Outline, Slot};

pub use self::cells::{Cells, Place, counts_layer};
pub use self::graph::{between_samples, connectivities};
pub use self::jobs::{Arrays, cluster, ingest, map, restore};
pub use self::query::Query;
pub use self::selection::{Purpose, Selection};
pub use self::settings::Source;
pub use self::stored::Stored;
