//! Pictures of maps: figures as PNG, SVG or PDF, and an interactive page. Everything returns bytes.
//!
//! A [`Page`] describes one or more maps of the same samples and renders them in any [`Format`].
//! A [`Figure`] is a free grid of maps, line charts and box plots, and a [`DotPlot`] or a [`Heatmap`] shows
//! features by group.
//!
//! ```
//! use nembed_plot::{Column, Format, Page, View};
//!
//! let map = nembed::Dense::new(3, 2, vec![0.0, 0.0, 1.0, 0.5, 0.2, 1.0])?;
//! let columns = [Column::from_text("cell type", &["B", "T", "B"])];
//! let page = Page { views: vec![View::new("t-SNE", &map)], columns: &columns, ..Page::default() };
//! assert!(page.render(Format::Png)?.starts_with(b"\x89PNG"));
//! # Ok::<(), nembed::Error>(())
//! ```

mod color;
mod column;
mod figure;
mod format;
mod look;
mod map;
mod named;
mod page;
mod palette;
mod text;

pub use column::{Column, Profile, Values};
pub use figure::{BoxPlot, Dot, DotPlot, Figure, Heatmap, LineChart, Panel, Quartiles, Series};
pub use format::Format;
pub use look::{Axes, Limit, Look};
pub use page::{Page, Reference, Roles, Verdict, View, are_named, neighbors_by_row, prose};
pub use palette::Palette;

/// The manual's Rust examples, which use both the engine and this crate.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference/rust.md")]
struct Manual;
