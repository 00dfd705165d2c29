//! Features by group, as a table of dots.

use nembed::{Error, Result};

use super::sizing;
use super::table::{Cells, Table};
use crate::format::Format;
use crate::look::Look;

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
        let is_share = |value: f32| (0.0..=1.0).contains(&value);
        if self.dots.len() != self.groups.len() * self.features.len()
            || !self.dots.iter().all(|dot| is_share(dot.share) && is_share(dot.level))
        {
            return Err(Error::Input(
                "a dot plot needs a share and a level from 0 to 1 for each group and feature".into(),
            ));
        }
        let cells =
            Cells::Dots(self.dots.iter().map(|dot| (dot.share, dot.level)).collect(), &self.share_name);
        Table::new(&self.title, [&self.groups, &self.features], cells, &self.level_name, &self.look)
    }
}
