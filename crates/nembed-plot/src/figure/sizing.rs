//! From a drawing to a file of the size that was asked for.

use nembed::{Error, Result};

use super::files;
use super::scene::Scene;
use super::shapes::{POINTS_PER_INCH, Point};
use crate::format::Format;
use crate::look::Look;

const DPI: f32 = 300.0;
/// This bounds the memory of a figure's pixels.
const MOST_PIXELS: f32 = 120e6;
/// The most circles of one panel of an SVG, and of a whole PDF. Editors and viewers open an image at once.
const MOST_SVG_CIRCLES: usize = 20_000;
const MOST_PDF_CIRCLES: usize = 10_000;

/// A figure whose size follows from one length, such as the side of its panels.
pub trait Drawing {
    /// The length if no size is asked for, and the least that is still readable.
    fn lengths(&self) -> (f32, f32);

    /// How many panels have dots.
    fn maps(&self) -> usize;

    /// Draws from `corner` and returns the size. A `sketch` is only measured, and needs no dots.
    fn draw(&self, scene: &mut Scene, corner: Point, length: f32, sketch: bool) -> Point;
}

type Writer = fn(&Scene) -> Result<Vec<u8>>;

pub fn render(drawing: &dyn Drawing, look: &Look, format: Format) -> Result<Vec<u8>> {
    let (write, most_circles): (Writer, _) = match format {
        Format::Png => (files::png, 0),
        Format::Svg => (files::svg, MOST_SVG_CIRCLES),
        Format::Pdf => (files::pdf, MOST_PDF_CIRCLES / drawing.maps().max(1)),
        Format::Html => return Err(Error::setting("format", "must be png, svg or pdf for a figure")),
    };
    let Fitted { length, used, size, scale } = fit(drawing, look, format)?;
    let mut scene = Scene { size, scale, most_circles, ..Scene::default() };
    drawing.draw(&mut scene, [0, 1].map(|axis| (size[axis] - used[axis]) / 2.0), length, false);
    write(&scene)
}

/// A drawing's length, the size that it takes and that of its file in points, and the pixels to a point.
pub struct Fitted {
    length: f32,
    used: Point,
    size: Point,
    scale: f32,
}

/// Fits `drawing` to the size of `look`, without drawing it.
pub fn fit(drawing: &dyn Drawing, look: &Look, format: Format) -> Result<Fitted> {
    let asked = [look.width, look.height].map(|inches| inches.map(|inches| inches * POINTS_PER_INCH));
    let measure = |length: f32| drawing.draw(&mut Scene::default(), [0.0; 2], length, true);
    let length = fitting_length(asked, drawing.lengths(), &measure)?;
    let used = measure(length);
    let size = [0, 1].map(|axis| asked[axis].unwrap_or(used[axis].ceil()));
    let scale = look.dpi.unwrap_or(DPI) / POINTS_PER_INCH;
    let pixels = size[0] * size[1] * scale * scale;
    if pixels > MOST_PIXELS && (format == Format::Png || drawing.maps() > 0) {
        let (asked, most) = ((pixels / 1e6).ceil(), MOST_PIXELS / 1e6);
        return Err(Error::Input(format!(
            "the figure would have {asked} million pixels, and {most} million is the most; lower its size or its dpi"
        )));
    }
    Ok(Fitted { length, used, size, scale })
}

/// The greatest length at which the drawing is no larger than `asked`.
fn fitting_length(
    asked: [Option<f32>; 2],
    (usual, least): (f32, f32),
    measure: &dyn Fn(f32) -> Point,
) -> Result<f32> {
    let Some(most) = asked.into_iter().flatten().reduce(f32::min) else { return Ok(usual) };
    let fits = |length: f32| {
        measure(length).into_iter().zip(asked).all(|(used, room)| room.is_none_or(|room| used <= room))
    };
    // A legend needs more columns beside a smaller panel, so the size does not always fall with the length.
    const STEP: f32 = 1.05;
    let mut falling =
        std::iter::successors(Some(most), |length| Some(length / STEP)).take_while(|&length| length >= least);
    let Some(mut low) = falling.find(|&length| fits(length)) else {
        let [width, height] =
            measure(least * STEP).map(|points| (points / POINTS_PER_INCH * 10.0).ceil() / 10.0);
        return Err(Error::Input(format!(
            "the size is too small for this figure, which needs about {width} × {height} inches"
        )));
    };
    let mut high = low * STEP;
    for _ in 0..6 {
        let middle = low.midpoint(high);
        *(if fits(middle) { &mut low } else { &mut high }) = middle;
    }
    Ok(low)
}
