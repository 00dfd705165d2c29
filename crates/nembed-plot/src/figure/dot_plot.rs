//! Features by group, as a table of dots.

use nembed::{Error, Result};

use super::scene::Scene;
use super::shapes::{Anchor, FRAME, GRAY, GRID, Point, Rect, Style};
use super::sizing::{self, Drawing};
use super::{font, key};
use crate::format::Format;
use crate::look::Look;
use crate::palette::Palette;
use crate::text::{shorten, shorten_distinctly};

/// The most groups, and the most features.
const MOST_LINES: usize = 300;
const MARGIN: f32 = 8.0;
const LEGEND_HEIGHT: f32 = 150.0;

/// A row for each group and a column for each feature, with a dot where they meet.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct DotPlot {
    /// A heading. It may be empty.
    pub title: String,
    /// The names of the rows.
    pub groups: Vec<String>,
    /// The names of the columns.
    pub features: Vec<String>,
    /// The dots, row by row.
    pub dots: Vec<Dot>,
    /// What a dot's area stands for.
    pub share_name: String,
    /// What a dot's color stands for.
    pub level_name: String,
    /// How it looks. Its size, dpi and palette apply.
    pub look: Look,
}

/// One feature in one group.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Dot {
    /// The dot's area, from 0 to 1.
    pub share: f32,
    /// The dot's place on the color bar, from 0 to 1.
    pub level: f32,
}

impl DotPlot {
    /// `dots` of `features` for each of `groups` in turn.
    pub fn new(groups: Vec<String>, features: Vec<String>, dots: Vec<Dot>) -> Self {
        Self { groups, features, dots, ..Self::default() }
    }

    /// The plot as the bytes of a PNG, SVG or PDF file.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        sizing::render(&self.table()?, &self.look, format)
    }

    /// Fails where [`DotPlot::render`] would, without the work of drawing.
    pub fn check(&self, format: Format) -> Result<()> {
        sizing::fit(&self.table()?, &self.look, format).map(drop)
    }

    fn table(&self) -> Result<Table<'_>> {
        let (groups, features) = (self.groups.len(), self.features.len());
        if [groups, features].iter().any(|count| !(1..=MOST_LINES).contains(count)) {
            return Err(Error::Input(format!(
                "a dot plot holds from 1 to {MOST_LINES} groups and features, not {groups} and {features}"
            )));
        }
        let is_share = |value: f32| (0.0..=1.0).contains(&value);
        if self.dots.len() != groups * features
            || !self.dots.iter().all(|dot| is_share(dot.share) && is_share(dot.level))
        {
            return Err(Error::Input(
                "a dot plot needs a share and a level from 0 to 1 for each group and feature".into(),
            ));
        }
        self.look.check()?;
        Ok(Table {
            plot: self,
            groups: shorten_distinctly(&self.groups),
            features: shorten_distinctly(&self.features),
            palette: self.look.palette.for_picture(None, true),
        })
    }
}

struct Table<'a> {
    plot: &'a DotPlot,
    groups: Vec<String>,
    features: Vec<String>,
    palette: Palette,
}

fn radius(share: f32, cell: f32) -> f32 {
    0.46 * cell * share.sqrt()
}

impl Table<'_> {
    /// Draws the legend of the areas, and the color bar under it. Returns their size.
    fn draw_keys(&self, scene: &mut Scene, [x, top]: Point, cell: f32) -> Point {
        let heading = font::wrap(&shorten(&self.plot.share_name), Style::TICK, 60.0);
        scene.lines([x, top + 4.0], Anchor::Start, Style::TICK, &heading);
        let mut y = top + heading.len() as f32 * Style::TICK.leading() + 2.0;
        for share in [1.0, 0.5, 0.1] {
            scene.disc([x + cell / 2.0, y + cell / 2.0], radius(share, cell), GRAY);
            scene.text(
                [x + cell + 3.0, y + cell / 2.0],
                Anchor::Start,
                Style::TICK,
                &format!("{:.0}%", 100.0 * share),
            );
            y += cell;
        }
        let bounds = Rect { x, y: y + MARGIN, width: 7.0, height: LEGEND_HEIGHT / 2.0 };
        let colors: Vec<_> = (0..64).map(|step| self.palette.ramp(step as f32 / 63.0)).collect();
        let ticks = [(0.0, "0"), (0.5, "0.5"), (1.0, "1")].map(|(share, text)| (share, text.into()));
        let bar = key::draw_bar(scene, bounds, &colors, &ticks, &shorten(&self.plot.level_name));
        [bar.max(cell + 24.0).max(font::widest(&heading, Style::TICK)), bounds.bottom() + 4.0 - top]
    }
}

impl Drawing for Table<'_> {
    fn lengths(&self) -> (f32, f32) {
        (13.0, Style::LABEL.size)
    }

    fn maps(&self) -> usize {
        0
    }

    fn draw(&self, scene: &mut Scene, corner: Point, cell: f32, sketch: bool) -> Point {
        let (x, width) = (
            corner[0] + MARGIN + font::widest(&self.groups, Style::LABEL) + 4.0,
            cell * self.features.len() as f32,
        );
        let title = font::wrap(&shorten(&self.plot.title), Style::TITLE, width + 60.0);
        scene.lines([x, corner[1] + MARGIN + 4.0], Anchor::Start, Style::TITLE, &title);
        let y = corner[1] + MARGIN + title.len() as f32 * Style::TITLE.leading() + 3.0;
        let frame = Rect { x, y, width, height: cell * self.groups.len() as f32 };
        let middle = |start: f32, index: usize| start + (index as f32 + 0.5) * cell;
        if !sketch {
            for (col, name) in self.features.iter().enumerate() {
                let style = Style { upright: true, ..Style::LABEL };
                scene.hairline([middle(x, col), y], [middle(x, col), frame.bottom()], GRID);
                scene.text([middle(x, col), frame.bottom() + 4.0], Anchor::End, style, name);
            }
            for (row, (name, dots)) in
                self.groups.iter().zip(self.plot.dots.chunks(self.features.len())).enumerate()
            {
                scene.hairline([x, middle(y, row)], [frame.right(), middle(y, row)], GRID);
                scene.text([x - 4.0, middle(y, row)], Anchor::End, Style::LABEL, name);
                for (col, dot) in dots.iter().enumerate() {
                    scene.disc(
                        [middle(x, col), middle(y, row)],
                        radius(dot.share, cell),
                        self.palette.ramp(dot.level),
                    );
                }
            }
            scene.rect(frame, None, Some(FRAME));
        }
        let [keys_width, keys_height] = self.draw_keys(scene, [frame.right() + MARGIN, y], cell);
        let height = keys_height.max(frame.height + 4.0 + font::widest(&self.features, Style::LABEL));
        [frame.right() + keys_width + 2.0 * MARGIN - corner[0], y + height + MARGIN - corner[1]]
    }
}
