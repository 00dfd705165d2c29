//! Panels in rows, with their titles and keys.

use nembed::samples::Timeline;
use nembed::{Dense, Error, Result};

use super::key::Key;
use super::panel::{Content, Panel};
use super::scatter::Scatter;
use super::scene::Scene;
use super::shapes::{Anchor, Point, Rect, Style};
use super::sizing::{self, Drawing};
use super::{axes, font};
use crate::column::{Column, are_numbered};
use crate::format::Format;
use crate::look::{Axes, Look};
use crate::palette::Palette;
use crate::text::{shorten, shorten_distinctly, with_commas};

const MARGIN: f32 = 8.0;
/// The room under a chart, for its ticks and the name of its x axis.
const UNDER_CHART: f32 = 34.0;

/// A grid of panels. Maps that are colored by the same column share one legend or color bar.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Figure<'a> {
    /// A heading over the whole grid. It may be empty.
    pub title: String,
    /// Panels per row.
    pub columns: usize,
    /// The panels, row by row.
    pub panels: Vec<Panel<'a>>,
    /// How it looks.
    pub look: Look,
    /// The tracks whose paths are drawn under the samples of each map.
    pub timeline: Option<&'a Timeline>,
}

impl<'a> Figure<'a> {
    /// The most panels of a figure.
    pub const MOST_PANELS: usize = 100;

    /// `panels` in rows of `columns`, with no heading.
    pub fn grid(columns: usize, panels: Vec<Panel<'a>>) -> Self {
        Self { columns, panels, ..Self::default() }
    }

    /// A panel of `map` for each of `colors`. With `split`, each color has a row with a panel for each class.
    pub fn of_map(
        title: &str,
        map: &'a Dense,
        colors: &'a [Column],
        split: Option<&'a Column>,
    ) -> Result<Self> {
        let about_square =
            |count: usize| if count <= 3 { count } else { (count as f64).sqrt().ceil() as usize };
        let Some(split) = split else {
            if colors.len() <= 1 {
                return Ok(Self::grid(1, vec![Panel::map(title, map, colors.first())]));
            }
            let panels = colors.iter().map(|color| Panel::map(&color.name, map, Some(color)));
            return Ok(Self::grid(about_square(colors.len()), panels.collect()).with_title(title));
        };
        let (Some(names), Some(sizes)) = (split.class_names(), split.class_sizes()) else {
            return Err(Error::Input(format!(
                "a figure is split by classes, and {:?} does not hold classes",
                split.name
            )));
        };
        let classes: Vec<usize> = (0..names.len()).filter(|&code| sizes[code] > 0).collect();
        check_count(classes.len() * colors.len().max(1))?;
        let (titles, numbered) = (shorten_distinctly(names), are_numbered(names));
        let panel = |color: Option<&'a Column>, code: usize| {
            let title =
                if numbered { format!("{} {}", split.name, titles[code]) } else { titles[code].clone() };
            let note = format!("n = {}", with_commas(sizes[code]));
            Panel::map(title.trim(), map, color).only(split, code as u32).note(note)
        };
        let rows = (0..colors.len().max(1)).map(|row| colors.get(row));
        let panels = rows.flat_map(|color| classes.iter().map(move |&code| panel(color, code)));
        let columns = if colors.len() > 1 { classes.len() } else { about_square(classes.len()) };
        Ok(Self::grid(columns, panels.collect()).with_title(title))
    }

    /// The figure with a heading.
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The figure with another look.
    pub fn with_look(self, look: Look) -> Self {
        Self { look, ..self }
    }

    /// The figure as the bytes of a PNG, SVG or PDF file.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        sizing::render(&self.layout()?, &self.look, format)
    }

    /// Fails where [`Figure::render`] would, without the work of drawing.
    pub fn check(&self, format: Format) -> Result<()> {
        sizing::fit(&self.layout()?, &self.look, format).map(drop)
    }

    fn layout(&self) -> Result<Layout<'_>> {
        check_count(self.panels.len())?;
        self.look.check()?;
        self.panels.iter().try_for_each(Panel::check)?;
        if let Some(times) = self.timeline.map(|timeline| timeline.times().len())
            && self
                .panels
                .iter()
                .any(|panel| matches!(&panel.content, Content::Map(map, _) if map.rows() != times))
        {
            return Err(Error::Input(format!(
                "there are {times} times, and a map of another number of samples"
            )));
        }
        Ok(Layout::new(self))
    }
}

fn check_count(panels: usize) -> Result<()> {
    if (1..=Figure::MOST_PANELS).contains(&panels) {
        return Ok(());
    }
    Err(Error::Input(format!("a figure holds from 1 to {} panels, not {panels}", Figure::MOST_PANELS)))
}

/// What is known of a panel at any size.
struct Cell<'a> {
    panel: &'a Panel<'a>,
    title: String,
    note: String,
    scatter: Option<Scatter<'a>>,
    key: Option<usize>,
}

struct Layout<'a> {
    figure: &'a Figure<'a>,
    columns: usize,
    palette: Palette,
    cells: Vec<Cell<'a>>,
    /// Each key, and the cell on whose right it stands.
    keys: Vec<(Key<'a>, usize)>,
}

impl<'a> Layout<'a> {
    fn new(figure: &'a Figure<'a>) -> Self {
        let columns = figure.columns.clamp(1, figure.panels.len());
        let colors = || figure.panels.iter().filter_map(Panel::color);
        let classes = colors().filter_map(|color| Some(color.class_names()?.len())).max();
        let palette = figure.look.palette.for_picture(classes, colors().any(|color| color.codes().is_none()));
        let (mut cells, mut keys) = (Vec::new(), Vec::<(Key, usize)>::new());
        for (index, panel) in figure.panels.iter().enumerate() {
            let key = panel.color().map(|column| {
                let known = keys.iter().position(|(key, _)| key.shows(column)).unwrap_or_else(|| {
                    let mut key = Key::new(column, &palette, figure.look.limits, panel.class.is_some());
                    key.has_heading = column.name != panel.title;
                    keys.push((key, index));
                    keys.len() - 1
                });
                // A key follows the last of the first few panels in a row that use it.
                if keys[known].1 + 1 == index && index % columns > 0 {
                    keys[known].1 = index;
                }
                known
            });
            let scatter = match &panel.content {
                Content::Map(map, _) => Some(Scatter::new(map, panel.class, &figure.look, figure.timeline)),
                _ => None,
            };
            let notes = [shorten(&panel.note)].into_iter().chain(scatter.iter().flat_map(Scatter::remarks));
            let note = notes.filter(|note| !note.is_empty()).collect::<Vec<_>>().join(" · ");
            cells.push(Cell { panel, title: shorten(&panel.title), note, scatter, key });
        }
        Self { figure, columns, palette, cells, keys }
    }

    /// The room that a cell needs on the left of its frame, and under it.
    fn margins(&self, cell: &Cell, frame: Rect) -> (f32, f32) {
        match &cell.panel.content {
            Content::Empty => (0.0, 0.0),
            Content::Map(..) if self.figure.look.axes == Axes::Ticks => {
                (cell.scatter.as_ref().map_or(0.0, |scatter| scatter.tick_room(frame)), 20.0)
            }
            Content::Map(..) => (0.0, MARGIN),
            Content::Lines(chart) => {
                (axes::LEFT, UNDER_CHART + chart.draw(&mut Scene::default(), frame, &self.palette))
            }
            Content::Boxes(_) => (axes::LEFT, UNDER_CHART),
        }
    }
}

impl Drawing for Layout<'_> {
    fn lengths(&self) -> (f32, f32) {
        let usual = match self.cells.len() {
            1 => 300.0,
            2..=36 => 170.0,
            _ => 120.0,
        };
        (usual, 40.0)
    }

    fn maps(&self) -> usize {
        self.cells.iter().filter(|cell| cell.scatter.is_some()).count()
    }

    fn draw(&self, scene: &mut Scene, corner: Point, side: f32, sketch: bool) -> Point {
        let square = |x: f32, y: f32| Rect { x, y, width: side, height: side };
        let margins: Vec<_> = self.cells.iter().map(|cell| self.margins(cell, square(0.0, 0.0))).collect();
        let left = margins.iter().map(|margin| margin.0).fold(0.0, f32::max);
        let start = corner[0] + MARGIN + left;
        let heading = font::wrap(
            &shorten(&self.figure.title),
            Style::HEADING,
            (side + left) * self.columns as f32 - left,
        );
        let mut top = corner[1] + MARGIN;
        scene.lines([start, top + 6.0], Anchor::Start, Style::HEADING, &heading);
        top += if heading.is_empty() { 0.0 } else { 7.0 + heading.len() as f32 * Style::HEADING.leading() };

        // The rows come first, since a key's width depends on the height that it is given.
        let wrap = |cell: &Cell| {
            [(&cell.title, Style::TITLE), (&cell.note, Style::NOTE)]
                .map(|(text, style)| font::wrap(text, style, side + MARGIN / 2.0))
        };
        let height = |[title, note]: &[Vec<String>; 2]| {
            [title.len() as f32 * Style::TITLE.leading(), note.len() as f32 * Style::NOTE.leading()]
        };
        let captions: Vec<_> = self.cells.iter().map(wrap).collect();
        let mut tops = Vec::new();
        for (captions, margins) in captions.chunks(self.columns).zip(margins.chunks(self.columns)) {
            top += 3.0 + captions.iter().map(|caption| height(caption).iter().sum()).fold(0.0, f32::max);
            tops.push(top);
            top += side + margins.iter().map(|margin| margin.1).fold(MARGIN, f32::max);
        }

        let (mut x, mut right, mut bottom) = (start, start, top);
        for column in 0..self.columns {
            for (index, cell) in self.cells.iter().enumerate().skip(column).step_by(self.columns) {
                let frame = square(x, tops[index / self.columns]);
                let ([title, note], [title_height, note_height]) =
                    (&captions[index], height(&captions[index]));
                scene.lines(
                    [x, frame.y - note_height - title_height + 2.5],
                    Anchor::Start,
                    Style::TITLE,
                    title,
                );
                scene.lines([x, frame.y - note_height + 1.5], Anchor::Start, Style::NOTE, note);
                match (&cell.panel.content, &cell.scatter) {
                    _ if sketch => {}
                    (_, Some(scatter)) => {
                        scatter.draw(scene, frame, cell.key.map(|key| &self.keys[key].0), &self.palette)
                    }
                    (Content::Lines(chart), _) => drop(chart.draw(scene, frame, &self.palette)),
                    (Content::Boxes(plot), _) => plot.draw(scene, frame),
                    _ => {}
                }
            }
            x += side + MARGIN;
            let beside: Vec<_> = self.keys.iter().filter(|(_, cell)| cell % self.columns == column).collect();
            let mut width = 0f32;
            for (place, (key, cell)) in beside.iter().enumerate() {
                let y = tops[cell / self.columns];
                let end = beside.get(place + 1).map_or(top, |(_, next)| tops[next / self.columns]);
                let size = key.draw(scene, [x, y], side, end - y - MARGIN);
                (right, bottom) = (right.max(x + size[0] + MARGIN), bottom.max(y + size[1] + MARGIN));
                // The last panel's key has the empty cells on its right to itself.
                if cell + 1 < self.cells.len() {
                    width = width.max(size[0] + MARGIN);
                }
            }
            x += width + if column + 1 < self.columns { left } else { 0.0 };
        }
        [right.max(x) - corner[0], bottom - corner[1]]
    }
}
