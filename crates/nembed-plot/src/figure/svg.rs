//! A scene as SVG.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::scene::{Anchor, DASH, Dots, HAIRLINE, Point, Rect, Scene, Shape, Style};
use super::{font, raster};
use crate::color::{Rgb, hex};
use crate::escape;

/// A panel with more dots than this holds them as one image, which editors and viewers open at once.
const MOST_VECTOR_DOTS: usize = 20_000;

pub fn write(scene: &Scene) -> String {
    let [width, height] = scene.size.map(f32::ceil);
    let shapes: Vec<String> = scene.shapes.iter().enumerate().map(|(id, shape)| element(id, shape)).collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" font-family="'DejaVu Sans', Verdana, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<rect width="{width}" height="{height}" fill="#ffffff"/>
{}
</svg>
"##,
        shapes.join("\n")
    )
}

fn element(id: usize, shape: &Shape) -> String {
    match shape {
        Shape::Line { points, color, width, dashed } => {
            let dash = if *dashed {
                format!(r#" stroke-dasharray="{} {}""#, DASH[0], DASH[1])
            } else {
                String::new()
            };
            let (points, color) = (list(points), hex(*color));
            format!(
                r#"<polyline points="{points}" fill="none" stroke="{color}" stroke-width="{width}"{dash}/>"#
            )
        }
        Shape::Polygon { points, fill, outline } => {
            let [fill, outline] = [fill, outline].map(|color| color.map_or("none".into(), hex));
            let points = list(points);
            format!(
                r#"<polygon points="{points}" fill="{fill}" stroke="{outline}" stroke-width="{HAIRLINE}"/>"#
            )
        }
        Shape::Disc { center, radius, color } => circle(*center, *radius, *color),
        Shape::Gradient { bounds, colors } => {
            let stop = |(index, &color)| {
                let offset = index as f32 / (colors.len() - 1) as f32;
                format!(r#"<stop offset="{offset:.3}" stop-color="{}"/>"#, hex(color))
            };
            let stops: String = colors.iter().enumerate().map(stop).collect();
            let gradient = format!(
                r#"<linearGradient id="ramp{id}" x1="0" y1="1" x2="0" y2="0">{stops}</linearGradient>"#
            );
            format!(r#"{gradient}<rect {} fill="url(#ramp{id})"/>"#, place(*bounds))
        }
        Shape::Text { at, anchor, style, text } => label(*at, *anchor, *style, text),
        Shape::Dots(dots) if dots.dots.len() > MOST_VECTOR_DOTS => {
            let image = BASE64_STANDARD.encode(raster::dots_png(dots));
            format!(r#"<image {} xlink:href="data:image/png;base64,{image}"/>"#, place(dots.bounds))
        }
        Shape::Dots(Dots { radius, opacity, dots, .. }) => {
            let circles: String =
                dots.iter().map(|&(center, color)| circle(center, *radius, color)).collect();
            format!(r#"<g fill-opacity="{opacity:.2}">{circles}</g>"#)
        }
    }
}

fn label([x, y]: Point, anchor: Anchor, style: Style, text: &str) -> String {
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
    let text = escape(text);
    let halo = style.halo.then(|| {
        format!(r##"<text {attributes} stroke="#ffffff" stroke-width="{}">{text}</text>"##, Style::HALO)
    });
    format!(r#"{}<text {attributes} fill="{}">{text}</text>"#, halo.unwrap_or_default(), hex(style.color))
}

fn circle([x, y]: Point, radius: f32, color: Rgb) -> String {
    format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{}"/>"#, hex(color))
}

fn place(Rect { x, y, width, height }: Rect) -> String {
    format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}""#)
}

fn list(points: &[Point]) -> String {
    points.iter().map(|[x, y]| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ")
}
