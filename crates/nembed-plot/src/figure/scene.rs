//! The shapes that both back ends draw. Lengths are in points, with y downwards.

use crate::color::Rgb;

pub type Point = [f32; 2];

pub const INK: Rgb = [0x1c, 0x20, 0x24];
pub const GRAY: Rgb = [0x5c, 0x63, 0x6b];
pub const FRAME: Rgb = [0xa9, 0xaf, 0xb6];
pub const GRID: Rgb = [0xe6, 0xe8, 0xeb];
pub const WHITE: Rgb = [0xff; 3];

#[derive(Debug, Clone, Copy)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn corners(self) -> Vec<Point> {
        vec![[self.x, self.y], [self.right(), self.y], [self.right(), self.bottom()], [self.x, self.bottom()]]
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        (self.x..=self.right()).contains(&x) && (self.y..=self.bottom()).contains(&y)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub bold: bool,
    pub color: Rgb,
    /// Whether the text reads upwards.
    pub upright: bool,
    /// Whether a white rim lifts the text off the points under it.
    pub halo: bool,
}

impl Style {
    pub const LABEL: Self = Self { size: 7.5, bold: false, color: INK, upright: false, halo: false };
    pub const HEADING: Self = Self { size: 11.0, bold: true, ..Self::LABEL };
    pub const TITLE: Self = Self { size: 9.0, bold: true, ..Self::LABEL };
    pub const NOTE: Self = Self { color: GRAY, ..Self::LABEL };
    pub const TICK: Self = Self { size: 6.5, ..Self::NOTE };
    /// The width of a halo's stroke.
    pub const HALO: f32 = 1.8;
}

#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// Discs of one size, drawn in order.
pub struct Dots {
    pub bounds: Rect,
    pub radius: f32,
    pub opacity: f32,
    pub dots: Vec<(Point, Rgb)>,
}

pub enum Shape {
    Line {
        points: Vec<Point>,
        color: Rgb,
        width: f32,
        dashed: bool,
    },
    Polygon {
        points: Vec<Point>,
        fill: Option<Rgb>,
        outline: Option<Rgb>,
    },
    Disc {
        center: Point,
        radius: f32,
        color: Rgb,
    },
    /// Colors from the bottom to the top.
    Gradient {
        bounds: Rect,
        colors: Vec<Rgb>,
    },
    /// `at` is level with the middle of the digits.
    Text {
        at: Point,
        anchor: Anchor,
        style: Style,
        text: String,
    },
    Dots(Dots),
}

/// The width of outlines, ticks and grid lines.
pub const HAIRLINE: f32 = 0.5;
/// The dash and the gap of a dashed line.
pub const DASH: [f32; 2] = [3.0, 2.6];

#[derive(Default)]
pub struct Scene {
    pub size: Point,
    pub shapes: Vec<Shape>,
}

impl Scene {
    pub fn hairline(&mut self, from: Point, to: Point, color: Rgb) {
        self.shapes.push(Shape::Line { points: vec![from, to], color, width: HAIRLINE, dashed: false });
    }

    pub fn rect(&mut self, rect: Rect, fill: Option<Rgb>, outline: Option<Rgb>) {
        self.shapes.push(Shape::Polygon { points: rect.corners(), fill, outline });
    }

    pub fn text(&mut self, at: Point, anchor: Anchor, style: Style, text: &str) {
        if !text.is_empty() {
            self.shapes.push(Shape::Text { at, anchor, style, text: text.into() });
        }
    }
}
