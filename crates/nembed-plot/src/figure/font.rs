//! Text as outlines: DejaVu Sans, and Unifont for what it lacks, such as Chinese, Japanese and Korean.

use std::sync::LazyLock;

use tiny_skia::{LineCap, Path, PathBuilder, Stroke};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::scene::Style;

/// From the middle of the digits down to the baseline, as a share of the font size.
pub const BASELINE: f32 = 0.36;
/// Unifont's pixels per em.
const CELL: f32 = 16.0;

static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()].map(|font| Face::parse(font, 0).expect("a valid font"))
});

enum Glyph {
    Outline(&'static Face<'static>, GlyphId),
    Bitmap(&'static unifont::Glyph),
}

impl Glyph {
    fn new(letter: char, style: Style) -> Self {
        let face = &FACES[usize::from(style.bold)];
        match (face.glyph_index(letter), unifont::get_glyph(letter)) {
            (None, Some(bitmap)) => Self::Bitmap(bitmap),
            (id, _) => Self::Outline(face, id.unwrap_or_default()),
        }
    }

    /// The advance, in ems.
    fn width(&self) -> f32 {
        match self {
            Self::Outline(face, id) => {
                f32::from(face.glyph_hor_advance(*id).unwrap_or(0)) / f32::from(face.units_per_em())
            }
            Self::Bitmap(bitmap) => bitmap.get_width() as f32 / CELL,
        }
    }
}

/// The width of `text` in points.
pub fn width(text: &str, style: Style) -> f32 {
    text.chars().map(|letter| Glyph::new(letter, style).width()).sum::<f32>() * style.size
}

/// A user's `text` as one printable line of at most `room` points. The middle gives way, since long names
/// often differ only at one end.
pub fn shorten(text: &str, style: Style, room: f32) -> String {
    let unprintable = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(unprintable, " ");
    if width(&text, style) <= room {
        return text;
    }
    let fitting = |letters: &mut dyn Iterator<Item = char>, share: f32| -> Vec<char> {
        let mut left = (room / style.size - 1.0) * share;
        let fits = |&letter: &char| {
            left -= Glyph::new(letter, style).width();
            left >= 0.0
        };
        letters.take_while(fits).collect()
    };
    let (head, tail) = (fitting(&mut text.chars(), 0.6), fitting(&mut text.chars().rev(), 0.4));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}

/// The outline of `text`, from the left end of its baseline.
pub fn outline(text: &str, style: Style) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), x: 0.0, scale: 0.0 };
    for glyph in text.chars().map(|letter| Glyph::new(letter, style)) {
        match glyph {
            Glyph::Outline(face, id) => {
                pen.scale = style.size / f32::from(face.units_per_em());
                face.outline_glyph(id, &mut pen);
            }
            Glyph::Bitmap(bitmap) => {
                if let Some(strokes) = trace(bitmap, pen.x, style) {
                    pen.path.push_path(&strokes);
                }
            }
        }
        pen.x += glyph.width() * style.size;
    }
    pen.path.finish()
}

/// Joins a bitmap's neighboring pixels by round strokes, which scale better than squares.
fn trace(bitmap: &unifont::Glyph, left: f32, style: Style) -> Option<Path> {
    let pixel = style.size / CELL;
    let is_set = |x: i32, y: i32| x >= 0 && bitmap.get_pixel(x as usize, y as usize);
    let mut lines = PathBuilder::new();
    for (x, y) in (0..16).flat_map(|y| (0..16).map(move |x| (x, y))).filter(|&(x, y)| is_set(x, y)) {
        for (dx, dy) in [(0, 0), (1, 0), (0, 1), (1, 1), (-1, 1)] {
            let cuts_a_corner = dx * dy != 0 && (is_set(x + dx, y) || is_set(x, y + dy));
            if is_set(x + dx, y + dy) && !cuts_a_corner {
                let (x, y) = (left + (x as f32 + 0.5) * pixel, (y as f32 - 13.3) * pixel);
                lines.move_to(x, y);
                lines.line_to(x + dx as f32 * pixel, y + dy as f32 * pixel);
            }
        }
    }
    let width = pixel * if style.bold { 1.4 } else { 1.05 };
    lines.finish()?.stroke(&Stroke { width, line_cap: LineCap::Round, ..Stroke::default() }, 4.0)
}

struct Pen {
    path: PathBuilder,
    x: f32,
    scale: f32,
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> (f32, f32) {
        (self.x + x * self.scale, -y * self.scale)
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.place(x1, y1), self.place(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) = (self.place(x1, y1), self.place(x2, y2), self.place(x, y));
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_both_ends_and_fit() {
        let short = shorten("CD4+/CD45RA+/CD25-\nNaive T, donor 12", Style::LABEL, 90.0);
        assert!(short.starts_with("CD4+") && short.ends_with("or 12") && short.contains('…'), "{short}");
        assert!(width(&short, Style::LABEL) <= 90.0);
    }

    #[test]
    fn chinese_letters_are_drawn_and_differ() {
        assert_ne!(outline("细", Style::LABEL).unwrap(), outline("胞", Style::LABEL).unwrap());
    }
}
