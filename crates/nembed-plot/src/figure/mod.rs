//! Static figures: panels are laid out as a [`Scene`] of plain shapes, which is written as PNG or SVG.

mod axes;
mod charts;
mod font;
mod key;
mod raster;
mod scatter;
mod scene;
mod svg;

pub use charts::{BoxPlot, LineChart, Quartiles, Series};

use nembed::{Dense, Error, Result};

use crate::{Column, Format, check_map, drawn_axes};
use key::Key;
use scene::{Anchor, Rect, Scene, Style};

/// The most panels in a figure, which bounds the memory of its pixels.
const MOST_PANELS: usize = 64;
const MARGIN: f32 = 10.0;
/// The room under a chart, for its ticks and the name of its x axis.
const UNDER_CHART: f32 = 34.0;

/// A grid of panels. Maps that are colored by the same column share one legend or color bar.
#[derive(Debug, Clone, Default)]
pub struct Figure<'a> {
    /// A heading over the whole grid. It may be empty.
    pub title: String,
    /// Panels per row.
    pub columns: usize,
    /// The panels, row by row.
    pub panels: Vec<Panel<'a>>,
}

/// One cell of a [`Figure`]. The default is an empty cell.
#[derive(Debug, Clone, Default)]
pub struct Panel<'a> {
    title: String,
    note: String,
    content: Content<'a>,
}

#[derive(Debug, Clone, Default)]
enum Content<'a> {
    #[default]
    Empty,
    Map(Dense<'a>, Option<&'a Column>),
    Lines(LineChart),
    Boxes(BoxPlot),
}

impl<'a> Panel<'a> {
    /// A scatter plot with equal axes: a strip for one dimension, a 3-D view for three or more.
    pub fn map(title: impl Into<String>, map: &'a Dense, color: Option<&'a Column>) -> Self {
        Self { title: title.into(), note: String::new(), content: Content::Map(map.view(), color) }
    }

    /// A line chart.
    pub fn lines(title: impl Into<String>, chart: LineChart) -> Self {
        Self { title: title.into(), note: String::new(), content: Content::Lines(chart) }
    }

    /// A box plot.
    pub fn boxes(title: impl Into<String>, plot: BoxPlot) -> Self {
        Self { title: title.into(), note: String::new(), content: Content::Boxes(plot) }
    }

    /// Adds a line of small text under the title, such as a score.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    fn color(&self) -> Option<&'a Column> {
        if let Content::Map(_, color) = self.content { color } else { None }
    }

    /// The note, with a remark on any axes that are not drawn.
    fn full_note(&self) -> String {
        let remark = if let Content::Map(map, _) = &self.content { drawn_axes(map).1 } else { None };
        let parts = [self.note.clone()].into_iter().chain(remark).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(" · ")
    }
}

impl<'a> Figure<'a> {
    /// `panels` in rows of `columns`, with no heading.
    pub fn grid(columns: usize, panels: Vec<Panel<'a>>) -> Self {
        Self { title: String::new(), columns, panels }
    }

    /// The figure as the bytes of a PNG or SVG file.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Png => Ok(raster::png(&self.scene()?)),
            Format::Svg => Ok(svg::write(&self.scene()?).into_bytes()),
            Format::Html => Err(Error::setting("format", "must be png or svg for a figure")),
        }
    }

    fn check(&self) -> Result<()> {
        if !(1..=MOST_PANELS).contains(&self.panels.len()) {
            let count = self.panels.len();
            return Err(Error::Input(format!("a figure holds from 1 to {MOST_PANELS} panels, not {count}")));
        }
        for panel in &self.panels {
            if let Content::Map(map, color) = &panel.content {
                check_map(map)?;
                color.map_or(Ok(()), |column| column.check(map.rows()))?;
            }
        }
        Ok(())
    }

    fn scene(&self) -> Result<Scene> {
        self.check()?;
        let columns = self.columns.clamp(1, self.panels.len());
        let side = if self.panels.len() == 1 { 300.0 } else { 170.0 };
        let pitch = axes::LEFT + side + 10.0;
        let mut scene = Scene::default();
        let mut top = MARGIN;
        if !self.title.is_empty() {
            let title = font::shorten(&self.title, Style::HEADING, pitch * columns as f32 - axes::LEFT);
            scene.text([MARGIN + axes::LEFT, top + 6.0], Anchor::Start, Style::HEADING, &title);
            top += 22.0;
        }
        // Each key, with the top of the first row that uses it.
        let mut keys: Vec<(Key, f32)> = Vec::new();
        for row in self.panels.chunks(columns) {
            let notes: Vec<String> = row.iter().map(Panel::full_note).collect();
            let title_height = if row.iter().all(|panel| panel.title.is_empty()) { 0.0 } else { 14.0 };
            let note_height = if notes.iter().all(String::is_empty) { 0.0 } else { 11.0 };
            let y = top + title_height + note_height;
            let mut below = 22f32;
            for (index, (panel, note)) in row.iter().zip(&notes).enumerate() {
                let x = MARGIN + axes::LEFT + index as f32 * pitch;
                for (text, style, y) in
                    [(&panel.title, Style::TITLE, top + 5.0), (note, Style::NOTE, y - 7.5)]
                {
                    scene.text([x, y], Anchor::Start, style, &font::shorten(text, style, side + 24.0));
                }
                let key = panel.color().map(|column| {
                    keys.iter().position(|(key, _)| key.shows(column)).unwrap_or_else(|| {
                        keys.push((Key::new(column), y));
                        keys.len() - 1
                    })
                });
                let frame = Rect { x, y, width: side, height: side };
                match &panel.content {
                    Content::Empty => {}
                    Content::Map(map, _) => {
                        scatter::draw(&mut scene, frame, map, key.map(|key| &keys[key].0))
                    }
                    Content::Lines(chart) => below = below.max(UNDER_CHART + chart.draw(&mut scene, frame)),
                    Content::Boxes(plot) => {
                        plot.draw(&mut scene, frame);
                        below = below.max(UNDER_CHART);
                    }
                }
            }
            top = y + side + below;
        }
        let bottom = top - 8.0;
        let left = MARGIN + pitch * columns as f32 + 2.0;
        scene.size = [left, bottom + MARGIN - 4.0];
        for (index, row_keys) in keys.chunk_by(|a, b| a.1 == b.1).enumerate() {
            let y = row_keys[0].1;
            let next = keys.chunk_by(|a, b| a.1 == b.1).nth(index + 1).map_or(bottom, |next| next[0].1);
            let mut x = left;
            for (key, _) in row_keys {
                x += key.draw(&mut scene, [x, y], next - y - 14.0) + MARGIN;
            }
            scene.size[0] = scene.size[0].max(x);
        }
        Ok(scene)
    }
}
