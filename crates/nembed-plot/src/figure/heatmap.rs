//! Features by group, as a table of colors.

use nembed::{Error, Result};

use super::sizing;
use super::table::{Cells, Table};
use crate::format::Format;
use crate::look::Look;

/// A row for each group and a column for each feature, with a color where they meet.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Heatmap {
    /// A heading. It may be empty.
    pub title: String,
    /// The names of the rows.
    pub groups: Vec<String>,
    /// The names of the columns.
    pub features: Vec<String>,
    /// Each cell's place on the color bar from 0 to 1, row by row.
    pub levels: Vec<f32>,
    /// What a color stands for.
    pub level_name: String,
    /// How it looks. Its size, dpi and palette apply.
    pub look: Look,
}

impl Heatmap {
    /// `levels` of `features` for each of `groups` in turn.
    pub fn new(groups: Vec<String>, features: Vec<String>, levels: Vec<f32>) -> Self {
        Self { groups, features, levels, ..Self::default() }
    }

    /// The heatmap as the bytes of a PNG, SVG or PDF file.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        sizing::render(&self.table()?, &self.look, format)
    }

    /// Fails where [`Heatmap::render`] would, without the work of drawing.
    pub fn check(&self, format: Format) -> Result<()> {
        sizing::fit(&self.table()?, &self.look, format).map(drop)
    }

    fn table(&self) -> Result<Table<'_>> {
        if self.levels.len() != self.groups.len() * self.features.len()
            || !self.levels.iter().all(|level| (0.0..=1.0).contains(level))
        {
            return Err(Error::Input(
                "a heatmap needs a level from 0 to 1 for each group and feature".into(),
            ));
        }
        let cells = Cells::Tiles(&self.levels);
        Table::new(&self.title, [&self.groups, &self.features], cells, &self.level_name, &self.look)
    }
}
