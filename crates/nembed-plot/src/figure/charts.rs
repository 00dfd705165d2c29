//! Line charts and box plots.

use nembed::layout::Cost;

use super::axes::{Plane, Scale};
use super::font;
use super::scene::Scene;
use super::shapes::{Anchor, GRAY, INK, Point, Rect, Style, WHITE};
use crate::color::{self, Rgb};
use crate::map::extent;
use crate::palette::Palette;
use crate::text::shorten;

/// Curves on shared axes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LineChart {
    /// The name of the x axis.
    pub x_label: String,
    /// The name of the y axis.
    pub y_label: String,
    /// Whether the x axis is logarithmic.
    pub log_x: bool,
    /// A range that the y axis covers whatever the values are, such as 0 to 1.
    pub y_range: Option<(f64, f64)>,
    /// The curves.
    pub series: Vec<Series>,
}

/// One curve of a [`LineChart`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Series {
    /// The name in the legend, which lists the first 24 curves that have one.
    pub name: String,
    /// The (x, y) pairs, in order. Those that the axes cannot hold, such as NaN, are skipped.
    pub points: Vec<(f64, f64)>,
    /// Which color of the palette to use; `None` for the curve's own number.
    pub color: Option<usize>,
    /// Whether the line is dashed.
    pub dashed: bool,
}

impl Series {
    /// A solid curve.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), ..Self::default() }
    }

    /// The total cost against the iteration.
    pub fn cost(name: impl Into<String>, history: &[Cost]) -> Self {
        Self::new(name, history.iter().map(|cost| (cost.iteration as f64, cost.total)))
    }
}

impl LineChart {
    /// `series` on linear axes.
    pub fn new(x_label: impl Into<String>, y_label: impl Into<String>, series: Vec<Series>) -> Self {
        Self { x_label: x_label.into(), y_label: y_label.into(), series, ..Self::default() }
    }

    /// Returns the height of the legend if it had to go below the frame.
    pub(super) fn draw(&self, scene: &mut Scene, frame: Rect, palette: &Palette) -> f32 {
        let along = |x: f64| if self.log_x { x.log10() } else { x };
        let is_drawn = |&&(x, y): &&(f64, f64)| along(x).is_finite() && y.is_finite();
        let all = || self.series.iter().flat_map(|series| &series.points).filter(is_drawn);
        let covered = self.y_range.into_iter().flat_map(<[f64; 2]>::from);
        let axes = Plane {
            frame,
            x: Scale { log: self.log_x, ..Scale::around(extent(all().map(|point| along(point.0))), 0.04) },
            y: Scale::around(extent(all().map(|point| point.1).chain(covered)), 0.04),
        };
        axes.draw_y(scene, &self.y_label, true);
        axes.draw_x(scene, &self.x_label);
        let slots = self.series.iter().enumerate().map(|(index, series)| series.color.unwrap_or(index));
        let palette = palette.classes(slots.clone().max().unwrap_or(0).saturating_add(1));
        let (mut listed, mut ink) = (Vec::new(), Vec::new());
        for (series, color) in self.series.iter().zip(slots.map(|slot| palette[slot % palette.len()])) {
            let points: Vec<Point> =
                series.points.iter().filter(is_drawn).map(|&(x, y)| axes.place(x, y)).collect();
            if points.len() <= 20 {
                points.iter().for_each(|&center| scene.disc(center, 1.8, color));
            }
            ink.extend(points.windows(2).flat_map(|ends| along_segment(ends[0], ends[1])));
            scene.line(&points, color, 1.2, series.dashed);
            if !series.name.is_empty() && listed.len() < MOST_LISTED {
                listed.push((shorten(&series.name), color, series.dashed));
            }
        }
        legend(scene, frame, &listed, &ink)
    }
}

const MOST_LISTED: usize = 24;
const LEGEND: Style = Style { size: 7.0, ..Style::LABEL };

/// Points about two apart, from `a` towards `b`.
fn along_segment(a: Point, b: Point) -> impl Iterator<Item = Point> {
    let steps = ((b[0] - a[0]).hypot(b[1] - a[1]) / 2.0).ceil();
    (0..steps as usize)
        .map(move |step| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * step as f32 / steps))
}

/// Lists the curves in a part of the frame that has no `ink`, or else below it. Returns the height used below.
fn legend(scene: &mut Scene, frame: Rect, listed: &[(String, Rgb, bool)], ink: &[Point]) -> f32 {
    const LINE: f32 = 9.5;
    if listed.is_empty() {
        return 0.0;
    }
    let width = 24.0 + listed.iter().map(|(name, ..)| font::width(name, LEGEND)).fold(0.0, f32::max);
    let height = 3.0 + LINE * listed.len() as f32;
    let spot = |(across, down): (f32, f32)| Rect {
        x: frame.x + 3.0 + across * (frame.width - width - 6.0),
        y: frame.y + 3.0 + down * (frame.height - height - 6.0),
        width,
        height,
    };
    let spots = [(1.0, 0.0), (1.0, 1.0), (0.0, 0.0), (0.0, 1.0), (1.0, 0.5), (0.0, 0.5)].map(spot);
    let is_free = |spot: &Rect| {
        height < frame.height - 6.0
            && width < frame.width - 6.0
            && !ink.iter().any(|&point| spot.contains(point))
    };
    let inside = spots.into_iter().find(is_free);
    inside.inspect(|&spot| scene.rect(spot, Some(WHITE), None));
    let (left, top, columns) = match inside {
        Some(spot) => (spot.x, spot.y, 1),
        None => (frame.x - 3.0, frame.bottom() + 26.0, ((frame.width + 12.0) / width).max(1.0) as usize),
    };
    for (index, (name, color, dashed)) in listed.iter().enumerate() {
        let (x, y) = (left + width * (index % columns) as f32, top + 6.0 + LINE * (index / columns) as f32);
        scene.line(&[[x + 3.0, y], [x + 17.0, y]], *color, 1.2, *dashed);
        scene.text([x + 21.0, y], Anchor::Start, LEGEND, name);
    }
    if inside.is_some() { 0.0 } else { 3.0 + LINE * listed.len().div_ceil(columns) as f32 }
}

/// The spread of one quantity at several values of another.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BoxPlot {
    /// The name of the x axis.
    pub x_label: String,
    /// The name of the y axis.
    pub y_label: String,
    /// The boxes. Those with a value that is not finite are skipped.
    pub boxes: Vec<Quartiles>,
}

/// One box of a [`BoxPlot`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quartiles {
    /// The box's place on the x axis.
    pub x: f64,
    /// The lower whisker's end, the three quartiles and the upper whisker's end.
    pub y: [f64; 5],
}

impl BoxPlot {
    pub(super) fn draw(&self, scene: &mut Scene, frame: Rect) {
        let mut boxes = self.boxes.clone();
        boxes.retain(|Quartiles { x, y }| x.is_finite() && y.iter().all(|y| y.is_finite()));
        boxes.sort_by(|a, b| a.x.total_cmp(&b.x));
        let gaps = boxes.windows(2).map(|pair| pair[1].x - pair[0].x).filter(|&gap| gap > 0.0);
        let gap = gaps.reduce(f64::min).unwrap_or(1.0);
        let (first, last) = extent(boxes.iter().map(|quartiles| quartiles.x));
        let axes = Plane {
            frame,
            x: Scale::around((first, last), (0.7 * gap / (last - first)).min(0.7)),
            y: Scale::around(extent(boxes.iter().flat_map(|quartiles| quartiles.y)), 0.04),
        };
        axes.draw_y(scene, &self.y_label, true);
        axes.draw_x(scene, &self.x_label);
        let half = (0.36 * frame.width * (gap / (axes.x.high - axes.x.low)) as f32).clamp(0.6, 12.0);
        for quartiles in boxes {
            let x = axes.place(quartiles.x, 0.0)[0];
            let [low, lower, median, upper, high] = quartiles.y.map(|y| axes.place(0.0, y)[1]);
            scene.hairline([x, low], [x, high], GRAY);
            let body = Rect { x: x - half, y: upper, width: 2.0 * half, height: lower - upper };
            scene.rect(body, Some([0xb9, 0xd9, 0xee]), Some(color::PLAIN));
            scene.line(&[[x - half + 0.3, median], [x + half - 0.3, median]], INK, 1.0, false);
        }
    }
}
