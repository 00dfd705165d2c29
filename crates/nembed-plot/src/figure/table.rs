//! The layout that dot plots and heatmaps share: a row for each group and a column for each feature.

use nembed::{Error, Result};

use super::scene::Scene;
use super::shapes::{Anchor, FRAME, GRAY, GRID, Point, Rect, Style, WHITE};
use super::sizing::Drawing;
use super::{font, key};
use crate::look::Look;
use crate::palette::Palette;
use crate::text::{shorten, shorten_distinctly};

/// The most groups, and the most features.
const MOST_LINES: usize = 300;
const MARGIN: f32 = 8.0;
const LEGEND_HEIGHT: f32 = 150.0;

/// What stands where a group and a feature meet, row by row. Every number is from 0 to 1.
pub enum Cells<'a> {
    /// Areas and levels, and what the areas stand for.
    Dots(Vec<(f32, f32)>, &'a str),
    /// Levels.
    Tiles(&'a [f32]),
}

pub struct Table<'a> {
    title: &'a str,
    groups: Vec<String>,
    features: Vec<String>,
    cells: Cells<'a>,
    level_name: &'a str,
    palette: Palette,
}

fn radius(share: f32, cell: f32) -> f32 {
    0.46 * cell * share.sqrt()
}

impl<'a> Table<'a> {
    pub fn new(
        title: &'a str,
        [groups, features]: [&[String]; 2],
        cells: Cells<'a>,
        level_name: &'a str,
        look: &Look,
    ) -> Result<Self> {
        if [groups, features].iter().any(|names| !(1..=MOST_LINES).contains(&names.len())) {
            let kind = if let Cells::Dots(..) = cells { "dot plot" } else { "heatmap" };
            let (groups, features) = (groups.len(), features.len());
            return Err(Error::Input(format!(
                "a {kind} holds from 1 to {MOST_LINES} groups and features, not {groups} and {features}"
            )));
        }
        look.check()?;
        let (groups, features) = (shorten_distinctly(groups), shorten_distinctly(features));
        Ok(Self { title, groups, features, cells, level_name, palette: look.palette.for_picture(None, true) })
    }

    fn draw_cells(&self, scene: &mut Scene, frame: Rect, cell: f32) {
        let cols = self.features.len();
        let square = |row: usize, col: usize| Rect {
            x: frame.x + col as f32 * cell,
            y: frame.y + row as f32 * cell,
            width: cell,
            height: cell,
        };
        match &self.cells {
            Cells::Tiles(levels) => {
                for (place, &level) in levels.iter().enumerate() {
                    scene.rect(
                        square(place / cols, place % cols),
                        Some(self.palette.ramp(level)),
                        Some(WHITE),
                    );
                }
            }
            Cells::Dots(dots, _) => {
                for [x, _] in (0..cols).map(|col| square(0, col).middle()) {
                    scene.hairline([x, frame.y], [x, frame.bottom()], GRID);
                }
                for [_, y] in (0..self.groups.len()).map(|row| square(row, 0).middle()) {
                    scene.hairline([frame.x, y], [frame.right(), y], GRID);
                }
                for (place, &(share, level)) in dots.iter().enumerate() {
                    let middle = square(place / cols, place % cols).middle();
                    scene.disc(middle, radius(share, cell), self.palette.ramp(level));
                }
                scene.rect(frame, None, Some(FRAME));
            }
        }
    }

    /// Draws any legend of the areas, and the color bar under it. Returns their size.
    fn draw_keys(&self, scene: &mut Scene, [x, top]: Point, cell: f32) -> Point {
        let (mut y, mut width) = (top + 3.0, 0f32);
        if let Cells::Dots(_, share_name) = self.cells {
            let heading = font::wrap(&shorten(share_name), Style::TICK, 60.0);
            scene.lines([x, top + 4.0], Anchor::Start, Style::TICK, &heading);
            y = top + heading.len() as f32 * Style::TICK.leading() + 2.0;
            for share in [1.0, 0.5, 0.1] {
                let text = format!("{:.0}%", 100.0 * share);
                scene.disc([x + cell / 2.0, y + cell / 2.0], radius(share, cell), GRAY);
                scene.text([x + cell + 3.0, y + cell / 2.0], Anchor::Start, Style::TICK, &text);
                y += cell;
            }
            (y, width) = (y + MARGIN, font::widest(&heading, Style::TICK).max(cell + 24.0));
        }
        let bounds = Rect { x, y, width: 7.0, height: LEGEND_HEIGHT / 2.0 };
        let colors: Vec<_> = (0..64).map(|step| self.palette.ramp(step as f32 / 63.0)).collect();
        let ticks = [(0.0, "0"), (0.5, "0.5"), (1.0, "1")].map(|(share, text)| (share, text.into()));
        let bar = key::draw_bar(scene, bounds, &colors, &ticks, &shorten(self.level_name));
        [bar.max(width), bounds.bottom() + 4.0 - top]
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
        let title = font::wrap(&shorten(self.title), Style::TITLE, width + 60.0);
        scene.lines([x, corner[1] + MARGIN + 4.0], Anchor::Start, Style::TITLE, &title);
        let y = corner[1] + MARGIN + title.len() as f32 * Style::TITLE.leading() + 3.0;
        let frame = Rect { x, y, width, height: cell * self.groups.len() as f32 };
        let middle = |start: f32, index: usize| start + (index as f32 + 0.5) * cell;
        if !sketch {
            for (col, name) in self.features.iter().enumerate() {
                let style = Style { upright: true, ..Style::LABEL };
                scene.text([middle(x, col), frame.bottom() + 4.0], Anchor::End, style, name);
            }
            for (row, name) in self.groups.iter().enumerate() {
                scene.text([x - 4.0, middle(y, row)], Anchor::End, Style::LABEL, name);
            }
            self.draw_cells(scene, frame, cell);
        }
        let [keys_width, keys_height] = self.draw_keys(scene, [frame.right() + MARGIN, y], cell);
        let height = keys_height.max(frame.height + 4.0 + font::widest(&self.features, Style::LABEL));
        [frame.right() + keys_width + 2.0 * MARGIN - corner[0], y + height + MARGIN - corner[1]]
    }
}
