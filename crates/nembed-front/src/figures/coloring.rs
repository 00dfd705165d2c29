//! The columns of a picture, and its panels.

use nembed::samples::Timeline;
use nembed::{Dense, Error, Result};
use nembed_plot::{Column as Colors, Figure, Look, Panel};

use crate::clusters::Profiles;

/// The columns of a picture.
pub struct Coloring {
    /// Every label column, the leading one first.
    pub(super) labels: Vec<Colors>,
    /// Those of the panels; none if nothing was asked for.
    pub(super) colors: Vec<Colors>,
    pub(super) split: Option<Colors>,
    pub(super) group_by: Option<Colors>,
    pub(super) clusters: Profiles,
    /// The columns whose classes the user's names have replaced, as they were before.
    pub(super) unnamed: Vec<Colors>,
    /// Whether the labels include names that were saved from a page.
    pub(super) has_given: bool,
    /// The features among the colors.
    pub(super) features: Vec<usize>,
    pub(super) per_row: Option<usize>,
    /// How the picture looks.
    pub look: Look,
    /// The tracks whose paths are drawn.
    pub timeline: Option<Timeline>,
}

impl Coloring {
    /// The figure of `maps`, each with its title. Several maps stand side by side, `per_row` in a row if they have one color.
    pub fn figure<'a>(&'a self, maps: &[(&str, &'a Dense)], per_row: usize) -> Result<Figure<'a>> {
        let colors = self.panel_colors();
        let mut figure = match (maps, &self.split) {
            ([(title, map)], split) => Figure::of_map(title, map, colors, split.as_ref())?,
            (_, Some(_)) => return Err(Error::Input("only one map at a time can be split".into())),
            (_, None) => {
                let row = |color| maps.iter().map(move |(title, map)| Panel::map(*title, map, color));
                let panels = (0..colors.len().max(1)).flat_map(|place| row(colors.get(place)));
                Figure::grid(if colors.len() > 1 { maps.len() } else { per_row }, panels.collect())
            }
        };
        figure.columns = self.per_row.unwrap_or(figure.columns);
        figure.timeline = self.timeline.as_ref();
        Ok(figure.with_look(self.look.clone()))
    }

    /// What colors a figure: the columns that were asked for, or else the leading one.
    pub(super) fn panel_colors(&self) -> &[Colors] {
        let leading = self.labels.iter().find(|label| label.has_colors() && !self.is_split(label));
        if self.colors.is_empty() { leading.map_or(&[][..], std::slice::from_ref) } else { &self.colors }
    }

    /// The classes of a dot plot's rows: those that were asked for, or else the first that there are.
    pub(super) fn groups(&self) -> Option<&Colors> {
        let classes = || self.colors.iter().chain(&self.labels).filter(|column| column.codes().is_some());
        self.group_by.iter().chain(classes().filter(|column| !self.is_split(column))).chain(classes()).next()
    }

    /// Gives the classes of the column `name` the `colors` that were stored for them.
    pub(super) fn recolor(&mut self, name: &str, colors: &[(String, String)]) {
        for column in self.labels.iter_mut().chain(&mut self.colors).filter(|column| column.name == name) {
            *column = column.clone().with_colors(colors);
        }
    }

    pub(super) fn is_split(&self, column: &Colors) -> bool {
        self.split.as_ref().is_some_and(|split| split.name == column.name)
    }
}
