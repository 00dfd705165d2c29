//! Static figures. Panels are drawn into one SVG scene, which resvg makes a PNG and svg2pdf a PDF.

mod axes;
mod camera;
mod charts;
mod cover;
mod dot_plot;
mod dots;
mod files;
mod font;
mod grid;
mod heatmap;
mod key;
mod panel;
mod paths;
mod scatter;
mod scene;
mod shapes;
mod sizing;
mod table;
mod tags;
mod unifont;

pub use charts::{BoxPlot, LineChart, Quartiles, Series};
pub use dot_plot::{Dot, DotPlot};
pub use grid::Figure;
pub use heatmap::Heatmap;
pub use panel::Panel;
