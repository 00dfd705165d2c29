//! The measures and colors of a figure. Lengths are in points, with y downwards.

use crate::color::Rgb;

pub type Point = [f32; 2];

pub const POINTS_PER_INCH: f32 = 72.0;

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

    pub fn middle(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    /// Its point that is nearest to `[x, y]`.
    pub fn nearest(self, [x, y]: Point) -> Point {
        [x.clamp(self.x, self.right()), y.clamp(self.y, self.bottom())]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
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
    pub const STRONG: Self = Self { bold: true, ..Self::LABEL };

    /// The distance from one line to the next.
    pub fn leading(self) -> f32 {
        1.2 * self.size
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}
