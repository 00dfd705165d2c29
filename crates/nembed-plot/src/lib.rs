//! Pictures of maps: figures as PNG or SVG, and an interactive page. Everything returns bytes.
//!
//! A [`Page`] describes one or more maps of the same samples and renders them in any [`Format`].
//! A [`Figure`] is a free grid of maps, line charts and box plots.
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
mod page;

pub use column::{Column, Values};
pub use figure::{BoxPlot, Figure, LineChart, Panel, Quartiles, Series};
pub use page::{Page, View, neighbors_by_row};

use nembed::{Dense, Error, Result};

/// A kind of picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Pixels, at 300 dots per inch.
    Png,
    /// Vectors, with text that stays editable.
    Svg,
    /// The interactive page.
    Html,
}

impl Format {
    /// The format that a file's extension (without the dot, in any case) names.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "svg" => Some(Self::Svg),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }
}

/// Refuses a map that is empty or has a position that cannot be drawn.
fn check_map(map: &Dense) -> Result<()> {
    if map.values().is_empty() {
        return Err(Error::Input(format!("a map of {} × {} has nothing to draw", map.rows(), map.cols())));
    }
    match map.values().iter().position(|value| !value.is_finite()) {
        Some(index) => Err(Error::Value {
            sample: index / map.cols(),
            feature: index % map.cols(),
            value: map.values()[index].into(),
            problem: "a map's coordinates must be finite to be drawn",
        }),
        None => Ok(()),
    }
}

/// Refuses `count` of `what` for a map of `rows` samples.
fn check_length(what: &str, count: usize, rows: usize) -> Result<()> {
    if count == rows {
        return Ok(());
    }
    Err(Error::Input(format!("there are {count} {what} for a map of {rows} samples; give one per sample")))
}

/// The up to three axes of `map` that are drawn, and a remark if it has others. They are the first ones,
/// not counting those that the group lasso has flattened.
fn drawn_axes(map: &Dense) -> (Vec<usize>, Option<String>) {
    let varies = |&axis: &usize| (1..map.rows()).any(|row| map.row(row)[axis] != map.row(0)[axis]);
    let mut axes: Vec<usize> = (0..map.cols()).filter(varies).take(3).collect();
    if map.cols() <= 2 || axes.is_empty() {
        axes = (0..map.cols().min(2)).collect();
    }
    let remark = (axes.len() < map.cols()).then(|| {
        let numbers: Vec<String> = axes.iter().map(|axis| (axis + 1).to_string()).collect();
        format!("{} {} of {}", if axes.len() == 1 { "axis" } else { "axes" }, numbers.join(", "), map.cols())
    });
    (axes, remark)
}

/// The least and the greatest of the finite `values`, or zeros if there are none.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

/// `count` with a comma between thousands.
fn with_commas(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

/// `text` as the content of an XML or HTML element.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
