//! Maps as scatter plots in one, two or three dimensions.

use nembed::Dense;
use nembed::random::Rng;

use super::axes::{Axes, Scale};
use super::font;
use super::key::Key;
use super::scene::{Anchor, Dots, FRAME, GRID, Point, Rect, Scene, Shape, Style};
use crate::color::{MISSING, PLAIN};
use crate::{drawn_axes, extent};

/// The 3-D view's turn about the z axis and its tilt, in radians.
const AZIMUTH: f32 = 0.55;
const ELEVATION: f32 = 0.45;

pub fn draw(scene: &mut Scene, frame: Rect, map: &Dense, key: Option<&Key>) {
    let axes = drawn_axes(map).0;
    let value = |row: usize, axis: usize| f64::from(map.row(row)[axes[axis]]);
    let rows = 0..map.rows();
    let extents: Vec<_> =
        (0..axes.len()).map(|axis| extent(rows.clone().map(|row| value(row, axis)))).collect();
    let longest = extents.iter().map(|(low, high)| high - low).fold(0.0, f64::max);
    let scale = |axis: usize, length: f64| {
        let middle = (extents[axis].0 + extents[axis].1) / 2.0;
        Scale::around((middle - length / 2.0, middle + length / 2.0), 0.04)
    };
    // In the order of the rows, the last class would cover the others.
    let mut order = Rng::new(0, 0).permutation(map.rows());
    let points: Vec<Point> = match axes.len() {
        1 => {
            let plot = Axes { frame, x: scale(0, longest), y: Scale::around((0.0, 1.0), 0.04) };
            plot.draw_x(scene, "");
            rows.map(|row| plot.place(value(row, 0), strip_height(row, key))).collect()
        }
        2 => {
            let plot = Axes { frame, x: scale(0, longest), y: scale(1, longest) };
            plot.draw_x(scene, "");
            plot.draw_y(scene, "", false);
            rows.map(|row| plot.place(value(row, 0), value(row, 1))).collect()
        }
        _ => {
            let scales =
                [0, 1, 2].map(|axis| scale(axis, (extents[axis].1 - extents[axis].0).max(longest / 2.0)));
            let camera = Camera::new(frame, scales);
            camera.draw_box(scene, axes.iter().map(|axis| format!("axis {}", axis + 1)));
            let seen: Vec<(Point, f32)> = rows
                .map(|row| camera.see([0, 1, 2].map(|axis| scales[axis].share(value(row, axis)))))
                .collect();
            order.sort_by(|&a, &b| seen[b as usize].1.total_cmp(&seen[a as usize].1));
            seen.into_iter().map(|(point, _)| point).collect()
        }
    };
    let color = |row: u32| key.map_or(Some(PLAIN), |key| key.colors[row as usize]);
    order.sort_by_key(|&row| color(row).is_some());
    let dots = order.iter().map(|&row| (points[row as usize], color(row).unwrap_or(MISSING))).collect();
    let count = map.rows() as f32;
    let radius = (frame.width * 0.15 / count.powf(0.42)).clamp(0.2, frame.width.sqrt() / 5.5);
    let opacity = (1.3 - 0.13 * count.log10()).clamp(0.45, 0.9);
    scene.shapes.push(Shape::Dots(Dots { bounds: frame, radius, opacity, dots }));
    key.inspect(|key| tag_classes(scene, key, &points, &order));
}

/// A 1-D map has no second axis, so each class gets a lane and each sample a random height within it.
fn strip_height(row: usize, key: Option<&Key>) -> f64 {
    let jitter = Rng::new(1, row as u64).uniform();
    let Some((entries, codes)) = key.and_then(|key| Some((key.entries(), key.column.codes()?))) else {
        return 0.3 + 0.4 * jitter;
    };
    match entries.binary_search_by_key(&codes[row], |entry| entry.code) {
        Ok(lane) => 1.0 - (lane as f64 + 0.2 + 0.6 * jitter) / entries.len() as f64,
        Err(_) => jitter,
    }
}

/// Writes each class's tag where the class is densest, or as near to that as other tags allow.
fn tag_classes(scene: &mut Scene, key: &Key, points: &[Point], order: &[u32]) {
    const SAMPLE: usize = 200;
    let style = Style { size: 6.5, bold: true, halo: true, ..Style::LABEL };
    let Some(codes) = key.column.codes() else { return };
    let mut taken: Vec<(Point, f32)> = Vec::new();
    for entry in key.entries().iter().filter(|entry| !entry.tag.is_empty()) {
        let members: Vec<u32> =
            order.iter().copied().filter(|&row| codes[row as usize] == entry.code).collect();
        let sample: Vec<Point> =
            members.iter().step_by(members.len().div_ceil(SAMPLE)).map(|&row| points[row as usize]).collect();
        let density = |a: Point| -> f32 {
            sample.iter().map(|b| 1.0 / (100.0 + (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2))).sum()
        };
        let half = font::width(&entry.tag, style) / 2.0 + 1.0;
        let is_free = |a: &&Point| {
            taken
                .iter()
                .all(|(b, other)| (a[0] - b[0]).abs() > half + other || (a[1] - b[1]).abs() > style.size)
        };
        let free = sample.iter().filter(is_free).map(|&point| (point, density(point)));
        if let Some((at, _)) = free.max_by(|a, b| a.1.total_cmp(&b.1)) {
            scene.text(at, Anchor::Middle, style, &entry.tag);
            taken.push((at, half));
        }
    }
}

/// An orthographic view of a box, which keeps equal lengths equal at any depth.
struct Camera {
    center: Point,
    /// The box's sides, in points.
    sides: [f32; 3],
    scales: [Scale; 3],
}

impl Camera {
    fn new(frame: Rect, scales: [Scale; 3]) -> Self {
        let lengths = scales.map(|scale| scale.high - scale.low);
        let longest = lengths.into_iter().fold(0.0, f64::max);
        let [x, y, z] = lengths.map(|length| (length / longest) as f32);
        let width = x * AZIMUTH.cos() + y * AZIMUTH.sin();
        let height = (x * AZIMUTH.sin() + y * AZIMUTH.cos()) * ELEVATION.sin() + z * ELEVATION.cos();
        let zoom = (frame.width / width).min(frame.height / height);
        let center = [frame.x + frame.width / 2.0, frame.y + frame.height / 2.0];
        Self { center, sides: [x, y, z].map(|side| side * zoom), scales }
    }

    /// The position and depth of the point at the given shares of the box's sides.
    fn see(&self, shares: [f32; 3]) -> (Point, f32) {
        let [x, y, z] = [0, 1, 2].map(|axis| (shares[axis] - 0.5) * self.sides[axis]);
        let (right, away) = (x * AZIMUTH.cos() - y * AZIMUTH.sin(), x * AZIMUTH.sin() + y * AZIMUTH.cos());
        let up = away * ELEVATION.sin() + z * ELEVATION.cos();
        ([self.center[0] + right, self.center[1] - up], away * ELEVATION.cos() - z * ELEVATION.sin())
    }

    /// The floor and the two far walls, ruled, and the names of the axes.
    fn draw_box(&self, scene: &mut Scene, names: impl Iterator<Item = String>) {
        for (fixed, level) in [(0, 1.0), (1, 1.0), (2, 0.0)] {
            let (first, second) = ((fixed + 1) % 3, (fixed + 2) % 3);
            let on_wall = |a: f32, b: f32| {
                let mut shares = [level; 3];
                (shares[first], shares[second]) = (a, b);
                self.see(shares).0
            };
            let points = vec![on_wall(0.0, 0.0), on_wall(1.0, 0.0), on_wall(1.0, 1.0), on_wall(0.0, 1.0)];
            scene.shapes.push(Shape::Polygon {
                points: points.clone(),
                fill: Some([0xfa, 0xfb, 0xfc]),
                outline: None,
            });
            self.rules(first).for_each(|a| scene.hairline(on_wall(a, 0.0), on_wall(a, 1.0), GRID));
            self.rules(second).for_each(|b| scene.hairline(on_wall(0.0, b), on_wall(1.0, b), GRID));
            scene.shapes.push(Shape::Polygon { points, fill: None, outline: Some(FRAME) });
        }
        let edges =
            [([0.5, 0.0, 0.0], [8.0, 8.0]), ([0.0, 0.5, 0.0], [-14.0, 5.0]), ([0.0, 1.0, 0.5], [-7.0, 0.0])];
        for (axis, (name, (middle, [dx, dy]))) in names.zip(edges).enumerate() {
            let [x, y] = self.see(middle).0;
            scene.text([x + dx, y + dy], Anchor::Middle, Style { upright: axis == 2, ..Style::TICK }, &name);
        }
    }

    /// The shares of a side at which it is ruled. All sides have one spacing, so the cells are squares.
    fn rules(&self, axis: usize) -> impl Iterator<Item = f32> {
        let spacing = self.sides.into_iter().fold(0.0, f32::max) / 6.0 / self.sides[axis];
        let zero = self.scales[axis].share(0.0).rem_euclid(spacing);
        (0..7).map(move |index| zero + index as f32 * spacing).filter(|&share| share < 1.0)
    }
}
