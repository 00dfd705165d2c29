//! Maps as scatter plots in one, two or three dimensions.

use std::collections::HashSet;

use nembed::Dense;
use nembed::random::Rng;
use nembed::samples::Timeline;

use super::axes::{LEFT, Plane, Scale};
use super::camera::Camera;
use super::dots::Dots;
use super::key::Key;
use super::scene::Scene;
use super::shapes::{FRAME, INK, Point, Rect};
use super::{paths, tags};
use crate::color::BACKGROUND;
use crate::column::Column;
use crate::look::{Axes, Look};
use crate::map::{bounds, drawn_axes, is_outside};
use crate::palette::Palette;
use crate::text::with_commas;

/// The part of a map that a panel shows.
pub struct Scatter<'a> {
    map: &'a Dense<'a>,
    class: Option<(&'a Column, u32)>,
    look: &'a Look,
    timeline: Option<&'a Timeline>,
    axes: Vec<usize>,
    remark: Option<String>,
    scales: Vec<Scale>,
}

impl<'a> Scatter<'a> {
    pub fn new(
        map: &'a Dense,
        class: Option<(&'a Column, u32)>,
        look: &'a Look,
        timeline: Option<&'a Timeline>,
    ) -> Self {
        let (axes, remark) = drawn_axes(map);
        let bounds = bounds(map, &axes);
        let longest = bounds.iter().map(|(low, high)| high - low).fold(0.0, f64::max);
        let limits = [look.x_limits, look.y_limits, None];
        let least = match axes.len() {
            3 => longest / 2.0,
            _ if limits == [None; 3] => longest,
            _ => 0.0,
        };
        let scale = |(&(low, high), limits): (&(f64, f64), Option<(f64, f64)>)| {
            let (middle, length) = (low.midpoint(high), least.max(high - low));
            let fitted = || Scale::around((middle - length / 2.0, middle + length / 2.0), 0.04);
            limits.map_or_else(fitted, |limits| Scale::around(limits, 0.0))
        };
        // In a strip, a sample's height is random.
        let timeline = timeline.filter(|_| axes.len() > 1);
        Self {
            map,
            class,
            look,
            timeline,
            remark,
            scales: bounds.iter().zip(limits).map(scale).collect(),
            axes,
        }
    }

    /// Whether the limits that were asked for leave `row` in the panel.
    fn is_drawn(&self, row: usize) -> bool {
        let limits =
            [self.look.x_limits, self.look.y_limits].map(|limits| limits.unwrap_or((f64::MIN, f64::MAX)));
        !is_outside(self.map.row(row), &self.axes, &limits)
    }

    /// How far along each scale `row` lies. A far sample is beyond 0 to 1.
    fn shares(&self, row: usize) -> [f32; 3] {
        let share =
            |side: usize| Some(self.scales.get(side)?.share(self.map.row(row)[self.axes[side]].into()));
        [0, 1, 2].map(|side| share(side).unwrap_or(0.5))
    }

    fn is_far(&self, row: usize) -> bool {
        self.shares(row).iter().any(|share| !(0.0..=1.0).contains(share))
    }

    fn is_in_class(&self, row: usize) -> bool {
        self.class.is_none_or(|(column, code)| column.codes().is_some_and(|codes| codes[row] == code))
    }

    /// What a reader must know of the axes and of the samples beyond them.
    pub fn remarks(&self) -> Vec<String> {
        let rows = 0..self.map.rows();
        let far = rows.filter(|&row| self.is_in_class(row) && self.is_drawn(row) && self.is_far(row)).count();
        let noun = if far == 1 { "sample" } else { "samples" };
        let edge = (far > 0).then(|| format!("{} far {noun} ringed at the edge", with_commas(far)));
        self.remark.clone().into_iter().chain(edge).chain(self.timeline.map(paths::remark)).collect()
    }

    /// The largest frame at the top left of `square` in which both axes have one scale.
    fn plane(&self, square: Rect) -> Plane {
        let [x, y] = self.scales[..] else {
            return Plane { frame: square, x: self.scales[0], y: Scale::around((0.0, 1.0), 0.04) };
        };
        let lengths = [x.high - x.low, y.high - y.low];
        let [across, up] = lengths.map(|length| (length / lengths[0].max(lengths[1])).max(1e-3) as f32);
        Plane { frame: Rect { width: square.width * across, height: square.height * up, ..square }, x, y }
    }

    /// The room that the labels of the y axis need.
    pub fn tick_room(&self, square: Rect) -> f32 {
        match self.axes.len() {
            2 => self.plane(square).draw_y(&mut Scene::default(), "", false) + 4.5,
            _ => LEFT / 2.0,
        }
    }

    pub fn draw(&self, scene: &mut Scene, square: Rect, key: Option<&Key>, palette: &Palette) {
        let rows = 0..self.map.rows();
        let shares = |row: usize| self.shares(row).map(|share| share.clamp(0.0, 1.0));
        // In the order of the rows, the last class would cover the others.
        let order = Rng::new(0, 0).permutation(self.map.rows()).into_iter().map(|row| row as usize);
        let mut order: Vec<usize> = order.filter(|&row| self.is_drawn(row)).collect();
        let points: Vec<Point> = if let [x, y, z] = self.scales[..] {
            let camera = Camera::new(square, [x, y, z]);
            if self.look.axes != Axes::None {
                camera.draw_box(scene, self.axes.iter().map(|axis| format!("axis {}", axis + 1)));
            }
            let seen: Vec<(Point, f32)> = rows.map(|row| camera.see(shares(row))).collect();
            order.sort_by(|&a, &b| seen[b].1.total_cmp(&seen[a].1));
            seen.into_iter().map(|(point, _)| point).collect()
        } else {
            let (plane, is_strip) = (self.plane(square), self.axes.len() == 1);
            match self.look.axes {
                Axes::Ticks => plane.draw_x(scene, ""),
                Axes::Frame => scene.rect(plane.frame, None, Some(FRAME)),
                Axes::None => {}
            }
            if self.look.axes == Axes::Ticks && !is_strip {
                plane.draw_y(scene, "", false);
            }
            let place = |row: usize| {
                let [across, up, _] = shares(row);
                let up = if is_strip { plane.y.share(strip_height(row, key)) } else { up };
                [plane.frame.x + across * plane.frame.width, plane.frame.bottom() - up * plane.frame.height]
            };
            rows.map(place).collect()
        };
        if let Some(timeline) = self.timeline {
            paths::draw(scene, square, timeline, &points, |row| self.is_drawn(row) && self.is_in_class(row));
        }
        // In depth, the nearer sample is on top whatever its number.
        let most = if self.axes.len() == 3 { 1 } else { u16::MAX };
        order.sort_by_cached_key(|&row| {
            self.is_in_class(row).then(|| key.map_or(0, |key| key.rank(row).min(most)))
        });
        let plain = palette.classes(1)[0];
        let color = |row: usize| {
            if self.is_in_class(row) { key.map_or(plain, |key| key.color(row)) } else { BACKGROUND }
        };
        let count = order.len().max(1) as f32;
        let fitting = (square.width * 0.15 / count.powf(0.42)).clamp(0.2, square.width.sqrt() / 5.5);
        let radius = self.look.point_size.map_or(fitting, |diameter| diameter / 2.0);
        let opacity = (1.3 - 0.13 * count.log10()).clamp(0.45, 0.9);
        let dots = order.iter().map(|&row| (points[row], color(row))).collect();
        order.retain(|&row| self.is_in_class(row));
        let mut ringed = HashSet::new();
        for &row in order.iter().filter(|&&row| self.is_far(row)) {
            if ringed.insert(points[row].map(|along| along as i32)) {
                scene.ring(points[row], radius + 1.5, INK);
            }
        }
        scene.dots(&Dots { bounds: square, radius, opacity, dots });
        let frame = if self.axes.len() == 3 { square } else { self.plane(square).frame };
        key.inspect(|key| tags::draw(scene, frame, key, &points, &order));
    }
}

/// A 1-D map has no second axis, so each class gets a lane and each sample a random height within it.
fn strip_height(row: usize, key: Option<&Key>) -> f64 {
    let jitter = Rng::new(1, row as u64).uniform();
    let Some((entries, codes)) = key.and_then(|key| Some((&key.entries, key.column.codes()?))) else {
        return 0.3 + 0.4 * jitter;
    };
    match entries.binary_search_by_key(&codes[row], |entry| entry.code) {
        Ok(lane) => 1.0 - (lane as f64 + 0.2 + 0.6 * jitter) / entries.len() as f64,
        Err(_) => jitter,
    }
}
