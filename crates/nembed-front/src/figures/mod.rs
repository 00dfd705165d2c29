//! What a picture shows: the labels and features that color it, how it is split, its dot plot and its heatmap.

mod catalog;
mod coloring;
mod dots;
mod effects;
mod features;
mod gathered;
mod look;
mod medians;
mod overview;
mod paging;
mod placed;
mod rows;
mod scene;
mod wishes;

pub use self::coloring::Coloring;
pub use self::features::Features;
pub use self::look::{look, palette_file};
pub use self::overview::Overview;
pub use self::placed::Overlay;
pub use self::scene::{Scene, Shown};
pub use self::wishes::{Output, Wishes};
