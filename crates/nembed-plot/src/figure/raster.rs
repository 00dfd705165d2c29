//! A scene as pixels.

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, PixmapPaint, Stroke, StrokeDash,
    Transform,
};

use super::font;
use super::scene::{Anchor, DASH, Dots, HAIRLINE, Point, Rect, Scene, Shape, Style, WHITE};
use crate::color::Rgb;

/// Pixels per point, at 300 dots per inch.
pub const SCALE: f32 = 300.0 / 72.0;

pub fn png(scene: &Scene) -> Vec<u8> {
    let mut canvas = Canvas(pixmap(scene.size));
    canvas.0.fill(Color::WHITE);
    scene.shapes.iter().for_each(|shape| canvas.draw(shape));
    let rgb: Vec<u8> =
        canvas.0.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
    encode(&canvas.0, png::ColorType::Rgb, &rgb)
}

/// The dots alone, as a transparent PNG that fills their bounds.
pub fn dots_png(dots: &Dots) -> Vec<u8> {
    let layer = stamp(dots);
    let straight = layer.pixels().iter().map(|pixel| pixel.demultiply());
    let rgba: Vec<u8> =
        straight.flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]).collect();
    encode(&layer, png::ColorType::Rgba, &rgba)
}

fn pixmap(size: Point) -> Pixmap {
    let [width, height] = size.map(|side| (side * SCALE).round().max(1.0) as u32);
    Pixmap::new(width, height).expect("the number of panels bounds the size")
}

fn encode(image: &Pixmap, color: png::ColorType, bytes: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width(), image.height());
    let per_meter = (SCALE * 72.0 / 0.0254).round() as u32;
    encoder.set_color(color);
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: per_meter,
        yppu: per_meter,
        unit: png::Unit::Meter,
    }));
    encoder.set_deflate_compression(png::DeflateCompression::Level(4));
    encoder.write_header().and_then(|mut writer| writer.write_image_data(bytes)).expect("writing to memory");
    file
}

/// Blends each disc straight into the pixels it covers, with no path per point.
fn stamp(Dots { bounds, radius, opacity, dots }: &Dots) -> Pixmap {
    let mut layer = pixmap([bounds.width, bounds.height]);
    let (width, height) = (layer.width() as usize, layer.height() as usize);
    // Faint dots pile up by amounts that eight bits would round away.
    let mut pixels = vec![[0f32; 4]; width * height];
    let reach = radius * SCALE + 0.5;
    let covered = |center: f32, limit: usize| {
        (center - reach + 0.5) as usize..limit.min((center + reach + 0.5) as usize)
    };
    for &([x, y], [red, green, blue]) in dots {
        let (x, y) = ((x - bounds.x) * SCALE, (y - bounds.y) * SCALE);
        let color = [red, green, blue, 255].map(f32::from);
        for row in covered(y, height) {
            for col in covered(x, width) {
                let (dx, dy) = (col as f32 + 0.5 - x, row as f32 + 0.5 - y);
                let alpha = (reach - (dx * dx + dy * dy).sqrt()).clamp(0.0, 1.0) * opacity;
                let pixel = &mut pixels[row * width + col];
                *pixel =
                    std::array::from_fn(|channel| pixel[channel] + (color[channel] - pixel[channel]) * alpha);
            }
        }
    }
    layer
        .data_mut()
        .iter_mut()
        .zip(pixels.as_flattened())
        .for_each(|(byte, value)| *byte = (value + 0.5) as u8);
    layer
}

struct Canvas(Pixmap);

impl Canvas {
    fn draw(&mut self, shape: &Shape) {
        match shape {
            Shape::Line { points, color, width, dashed } => {
                self.stroke(&polyline(points, false), *color, *width, *dashed);
            }
            Shape::Polygon { points, fill, outline } => {
                let path = polyline(points, true);
                fill.iter().for_each(|&color| self.fill(&path, color));
                outline.iter().for_each(|&color| self.stroke(&path, color, HAIRLINE, false));
            }
            Shape::Disc { center: [x, y], radius, color } => {
                self.fill(&PathBuilder::from_circle(*x, *y, *radius), *color);
            }
            Shape::Gradient { bounds, colors } => {
                // Each band reaches to the top and is covered by the next, which leaves no seams.
                for (index, &color) in colors.iter().enumerate() {
                    let height = bounds.height * (1.0 - index as f32 / colors.len() as f32);
                    self.fill(&polyline(&Rect { height, ..*bounds }.corners(), true), color);
                }
            }
            Shape::Text { at, anchor, style, text } => self.text(*at, *anchor, *style, text),
            Shape::Dots(dots) => {
                let [x, y] = [dots.bounds.x, dots.bounds.y].map(|corner| (corner * SCALE).round() as i32);
                self.0.draw_pixmap(
                    x,
                    y,
                    stamp(dots).as_ref(),
                    &PixmapPaint::default(),
                    Transform::identity(),
                    None,
                );
            }
        }
    }

    fn text(&mut self, [x, y]: Point, anchor: Anchor, style: Style, text: &str) {
        let share = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => 0.5,
            Anchor::End => 1.0,
        };
        let place = Transform::from_translate(-share * font::width(text, style), font::BASELINE * style.size)
            .post_rotate(if style.upright { -90.0 } else { 0.0 })
            .post_translate(x, y);
        let path = font::outline(text, style).and_then(|path| path.transform(place));
        if style.halo {
            self.stroke(&path, WHITE, Style::HALO, false);
        }
        self.fill(&path, style.color);
    }

    fn fill(&mut self, path: &Option<Path>, color: Rgb) {
        if let Some(path) = path {
            self.0.fill_path(
                path,
                &paint(color),
                FillRule::Winding,
                Transform::from_scale(SCALE, SCALE),
                None,
            );
        }
    }

    fn stroke(&mut self, path: &Option<Path>, color: Rgb, width: f32, dashed: bool) {
        let dash = StrokeDash::new(DASH.into(), 0.0).filter(|_| dashed);
        let stroke =
            Stroke { width, dash, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = path {
            self.0.stroke_path(path, &paint(color), &stroke, Transform::from_scale(SCALE, SCALE), None);
        }
    }
}

fn paint([red, green, blue]: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn polyline(points: &[Point], closed: bool) -> Option<Path> {
    let (&[x, y], rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    rest.iter().for_each(|&[x, y]| path.line_to(x, y));
    if closed {
        path.close();
    }
    path.finish()
}
