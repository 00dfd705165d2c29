//! A figure as SVG elements, with its large point clouds as images.

use std::collections::BTreeSet;

use super::dots::{Dots, Layer};
use super::font;
use super::shapes::{Anchor, INK, Point, Rect, Style};
use crate::color::{Rgb, hex};
use crate::text::escape;

/// The width of outlines, ticks and grid lines.
const HAIRLINE: f32 = 0.5;

#[derive(Default)]
pub struct Scene {
    pub size: Point,
    /// Pixels per point.
    pub scale: f32,
    /// A panel with more dots than this holds them as an image.
    pub most_circles: usize,
    /// The elements under the images, the images, and the elements over them.
    pub under: String,
    pub layers: Vec<Layer>,
    pub over: String,
    /// The letters that need the fallback font.
    pub foreign: BTreeSet<char>,
}

impl Scene {
    /// An SVG file of the scene's size with the given elements, where `unit` is what a point is called.
    pub fn document(&self, elements: &str, unit: &str) -> String {
        let [width, height] = self.size;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}{unit}" height="{height}{unit}" viewBox="0 0 {width} {height}" font-family="'DejaVu Sans', Verdana, sans-serif" stroke-linecap="round" stroke-linejoin="round">
{elements}</svg>
"#
        )
    }

    fn add(&mut self, element: &str) {
        self.under.extend([element, "\n"]);
    }

    pub fn line(&mut self, points: &[Point], color: Rgb, width: f32, dashed: bool) {
        let dash = if dashed { r#" stroke-dasharray="3 2.6""# } else { "" };
        let (points, color) = (list(points), hex(color));
        self.add(&format!(
            r#"<polyline points="{points}" fill="none" stroke="{color}" stroke-width="{width}"{dash}/>"#
        ));
    }

    pub fn faint_lines<'p>(
        &mut self,
        lines: impl Iterator<Item = &'p [Point]>,
        color: Rgb,
        width: f32,
        opacity: f32,
    ) {
        let lines: String = lines.map(|line| format!(r#"<polyline points="{}"/>"#, list(line))).collect();
        let stroke =
            format!(r#"stroke="{}" stroke-width="{width}" stroke-opacity="{opacity:.3}""#, hex(color));
        self.add(&format!(r#"<g fill="none" {stroke}>{lines}</g>"#));
    }

    pub fn hairline(&mut self, from: Point, to: Point, color: Rgb) {
        self.line(&[from, to], color, HAIRLINE, false);
    }

    /// A line over the points, from a tag to its class.
    pub fn leader(&mut self, from: Point, to: Point) {
        let (points, color) = (list(&[from, to]), hex(INK));
        self.over +=
            &format!("<polyline points=\"{points}\" stroke=\"{color}\" stroke-width=\"{HAIRLINE}\"/>\n");
    }

    pub fn polygon(&mut self, points: &[Point], fill: Option<Rgb>, outline: Option<Rgb>) {
        let [fill, outline] = [fill, outline].map(|color| color.map_or("none".into(), hex));
        let points = list(points);
        self.add(&format!(
            r#"<polygon points="{points}" fill="{fill}" stroke="{outline}" stroke-width="{HAIRLINE}"/>"#
        ));
    }

    pub fn rect(&mut self, rect: Rect, fill: Option<Rgb>, outline: Option<Rgb>) {
        self.polygon(&rect.corners(), fill, outline);
    }

    pub fn disc(&mut self, center: Point, radius: f32, color: Rgb) {
        self.add(&circle(center, radius, color));
    }

    pub fn ring(&mut self, [x, y]: Point, radius: f32, color: Rgb) {
        let stroke = format!(r#"fill="none" stroke="{}" stroke-width="{HAIRLINE}""#, hex(color));
        self.add(&format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" {stroke}/>"#));
    }

    /// Fills `bounds` with `colors`, from the bottom to the top. Each band reaches to the top and is covered by
    /// the next, which leaves no seams.
    pub fn bands(&mut self, bounds: Rect, colors: &[Rgb]) {
        for (index, &color) in colors.iter().enumerate() {
            let height = bounds.height * (1.0 - index as f32 / colors.len() as f32);
            self.rect(Rect { height, ..bounds }, Some(color), None);
        }
    }

    pub fn dots(&mut self, dots: &Dots) {
        if dots.dots.len() > self.most_circles {
            return self.layers.extend(dots.stamp(self.scale));
        }
        let circles: String =
            dots.dots.iter().map(|&(center, color)| circle(center, dots.radius, color)).collect();
        self.add(&format!(r#"<g fill-opacity="{:.2}">{circles}</g>"#, dots.opacity));
    }

    /// One line of printable text. `[x, y]` is level with the middle of its digits.
    pub fn text(&mut self, [x, y]: Point, anchor: Anchor, style: Style, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let baseline = y + font::BASELINE * style.size;
        let mut attributes =
            format!(r#"x="{x:.2}" y="{baseline:.2}" font-size="{}" text-anchor="{anchor}""#, style.size);
        if style.bold {
            attributes += r#" font-weight="bold""#;
        }
        if style.upright {
            attributes += &format!(r#" transform="rotate(-90 {x:.2} {y:.2})""#);
        }
        let mut text = escape(text);
        if text.chars().any(font::is_foreign) {
            self.foreign.extend(text.chars().filter(|&letter| font::is_foreign(letter)));
            // usvg drops the fallback font for a line in which the main one has made a ligature.
            for pair in ["ff", "fi", "fl"] {
                text = text.replace(pair, &format!("f\u{200c}{}", &pair[1..]));
            }
        }
        let element = format!(r#"<text {attributes} fill="{}">{text}</text>"#, hex(style.color));
        if style.halo {
            self.over += &format!(
                "<text {attributes} stroke=\"#ffffff\" stroke-width=\"1.8\">{text}</text>{element}\n"
            );
        } else {
            self.add(&element);
        }
    }

    /// `lines`, the first of them at `[x, y]`.
    pub fn lines(&mut self, [x, y]: Point, anchor: Anchor, style: Style, lines: &[String]) {
        for (index, line) in lines.iter().enumerate() {
            self.text([x, y + index as f32 * style.leading()], anchor, style, line);
        }
    }
}

fn circle([x, y]: Point, radius: f32, color: Rgb) -> String {
    format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{}"/>"#, hex(color))
}

fn list(points: &[Point]) -> String {
    points.iter().map(|[x, y]| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ")
}
