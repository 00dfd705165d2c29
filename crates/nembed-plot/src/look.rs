//! The choices that a reader of a figure sees.

use nembed::{Error, Result};

use crate::palette::Palette;

/// How a figure looks. Whatever is left unset is chosen from the data.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The figure's width in inches. The panels grow or shrink to fill it, and the text keeps its size.
    pub width: Option<f32>,
    /// The figure's height in inches.
    pub height: Option<f32>,
    /// The dots per inch of a PNG, and of the points that an SVG or a PDF holds as an image; `None` for 300.
    pub dpi: Option<f32>,
    /// The diameter of a sample's point, in points.
    pub point_size: Option<f32>,
    /// The colors.
    pub palette: Palette,
    /// The numbers at the lower and the upper end of a color bar.
    pub limits: [Option<Limit>; 2],
    /// The range of a map's first axis. Samples outside it are not drawn.
    pub x_limits: Option<(f64, f64)>,
    /// The range of a map's second axis.
    pub y_limits: Option<(f64, f64)>,
    /// What is drawn around a map.
    pub axes: Axes,
}

/// One end of a color bar.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Limit {
    /// This number.
    Value(f64),
    /// This percentile, from 0 to 100, of the numbers that have a color.
    Percentile(f64),
}

/// What is drawn around a map.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axes {
    /// A frame with ticks and numbers.
    #[default]
    Ticks,
    /// A frame alone.
    Frame,
    /// Nothing.
    None,
}

impl Look {
    /// Refuses a setting that no figure can have.
    pub fn check(&self) -> Result<()> {
        let ranges = [
            ("size", self.width, 0.5..=100.0, "must be from 0.5 to 100 inches"),
            ("size", self.height, 0.5..=100.0, "must be from 0.5 to 100 inches"),
            ("dpi", self.dpi, 30.0..=2400.0, "must be from 30 to 2400"),
            ("point_size", self.point_size, 0.05..=30.0, "must be from 0.05 to 30 points"),
        ];
        for (name, value, range, problem) in ranges {
            if value.is_some_and(|value| !range.contains(&value)) {
                return Err(Error::setting(name, problem));
            }
        }
        let rises = |(low, high): (f64, f64)| low < high && low.abs().max(high.abs()) <= f32::MAX.into();
        for (name, limits) in [("xlim", self.x_limits), ("ylim", self.y_limits)] {
            if !limits.is_none_or(rises) {
                return Err(Error::setting(name, "must be two finite numbers, the lower one first"));
            }
        }
        let is_usable = |limit: &Limit| match *limit {
            Limit::Value(value) => value.is_finite(),
            Limit::Percentile(percentile) => (0.0..=100.0).contains(&percentile),
        };
        let falls = matches!(self.limits, [Some(Limit::Value(low)), Some(Limit::Value(high))]
            | [Some(Limit::Percentile(low)), Some(Limit::Percentile(high))] if low >= high);
        if falls || !self.limits.iter().flatten().all(is_usable) {
            return Err(Error::setting(
                "limits",
                "must be finite numbers or percentiles from p0 to p100, the lower one first",
            ));
        }
        Ok(())
    }
}
