//! Every option of a picture acts on one, and every picture can be drawn. Both are checked before a map exists.

use nembed::{Dense, Error, Result};
use nembed_io::Column;
use nembed_plot::{Axes, Column as Colors, Format, Palette, Values};

use super::catalog::Catalog;
use super::coloring::Coloring;
use super::features::Features;
use super::wishes::{Output, Wishes};
use crate::labels::Columns;
use crate::words::listed;

/// The pictures on which an option acts.
#[derive(Clone, Copy)]
enum Reach {
    Figure,
    Overview,
    FigureOrOverview,
    Any,
}

impl Reach {
    fn has(self, output: Output) -> bool {
        match (self, output) {
            (Self::Any, _) => true,
            (_, Output::Map(Format::Html)) => false,
            (Self::Figure, output) => matches!(output, Output::Map(_)),
            (Self::Overview, output) => matches!(output, Output::Overview(..)),
            (Self::FigureOrOverview, _) => true,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Figure => "a png, svg or pdf figure of the map",
            Self::Overview => "a dot plot or a heatmap",
            Self::FigureOrOverview => "a png, svg or pdf figure",
            Self::Any => "a picture",
        }
    }
}

impl Wishes {
    /// The refusal of each option that was given and acts on none of `outputs`.
    pub fn idle(&self, outputs: &[Output]) -> Vec<Error> {
        let look = &self.look;
        let options = [
            ("split", self.split.is_some(), Reach::Any),
            ("color", !self.color.is_empty(), Reach::Any),
            ("palette", look.palette != Palette::default(), Reach::Any),
            ("group_by", self.group_by.is_some(), Reach::Overview),
            ("size", look.width.or(look.height).is_some(), Reach::FigureOrOverview),
            ("dpi", look.dpi.is_some(), Reach::FigureOrOverview),
            ("per_row", self.per_row.is_some(), Reach::Figure),
            ("point_size", look.point_size.is_some(), Reach::Figure),
            ("limits", look.limits != [None; 2], Reach::Figure),
            ("xlim", look.x_limits.is_some(), Reach::Figure),
            ("ylim", look.y_limits.is_some(), Reach::Figure),
            ("axes", look.axes != Axes::default(), Reach::Figure),
        ];
        let idle = options
            .into_iter()
            .filter(|&(_, is_given, reach)| is_given && !outputs.iter().any(|&output| reach.has(output)));
        let place = match outputs.first() {
            Some(Output::Map(Format::Html)) => "on the interactive page; it needs".into(),
            Some(Output::Overview(kind, _)) => format!("on a {}; it needs", kind.name()),
            _ => "without".into(),
        };
        idle.map(|(name, _, reach)| Error::setting(name, format!("has no effect {place} {}", reach.words())))
            .collect()
    }

    /// Refuses whatever would fail, or have no effect, after a fit that adds the columns of clusters `to_come`.
    ///
    /// It lays out the pictures with stand-ins for the map and the clusters, so only their number can still fail.
    pub fn check(&self, labels: Columns, to_come: &[&str], features: Option<&Features>) -> Result<()> {
        let rows = labels
            .all
            .first()
            .map(|column| column.values.len())
            .or(features.map(|features| features.values.rows()));
        let rows = rows.unwrap_or(2);
        // Its ticks have one digit, so no real map needs less room.
        let map = Dense::from_fn(if self.outputs.is_empty() { 0 } else { rows }, 2, |row, axis| {
            (2 + (row + 3 * axis) % 6) as f32
        });
        let mut all = Vec::new();
        let labels = if to_come.is_empty() || (self.outputs.is_empty() && self.names().is_empty()) {
            labels
        } else {
            let clusters =
                |name: &&str| Column::text(*name, (0..rows).map(|row| (row % 2).to_string()).collect());
            let (chosen, others) = labels.all.split_at(labels.chosen.min(labels.all.len()));
            all.extend(
                chosen.iter().cloned().chain(to_come.iter().map(clusters)).chain(others.iter().cloned()),
            );
            Columns { all: &all, chosen: labels.chosen + to_come.len() }
        };
        // Which clusters there are to name is not yet known.
        let naming =
            self.naming.clone().filter(|naming| to_come.is_empty() || naming.is_of_any(labels.all, to_come));
        Self { naming, ..self.clone() }.check_maps(&[("", &map)], labels, to_come, features)
    }

    /// As [`Wishes::check`], for these `maps` and with `labels` that include the columns `to_come`.
    pub(super) fn check_maps(
        &self,
        maps: &[(&str, &Dense)],
        labels: Columns,
        to_come: &[&str],
        features: Option<&Features>,
    ) -> Result<()> {
        self.idle(&self.outputs).into_iter().next().map_or(Ok(()), Err)?;
        if self.outputs.is_empty() && self.names().is_empty() {
            return self.named(labels).map(drop);
        }
        let coloring = self.resolve(labels, features)?;
        // The columns whose colors are drawn, and those that only group the samples.
        let (mut colored, mut grouping) = (Vec::new(), Vec::from_iter(&coloring.split));
        let is_to_come = |column: &Colors| to_come.contains(&column.name.as_str());
        for &output in &self.outputs {
            match output {
                Output::Map(Format::Html) => colored.extend(coloring.labels.iter().chain(&coloring.colors)),
                Output::Map(format) => {
                    self.check_figure(&coloring, maps, format)?;
                    colored.extend(coloring.panel_colors());
                }
                Output::Overview(kind, format) => {
                    if features.is_none() || !coloring.groups().is_some_and(is_to_come) {
                        kind.check(&coloring, features, format)?;
                    }
                    let has_figure = self.outputs.iter().any(|output| matches!(output, Output::Map(_)));
                    if let Some(groups) =
                        coloring.groups().filter(|groups| coloring.is_split(groups) && !has_figure)
                    {
                        let problem = format!(
                            "has no effect, since {:?} already gives the {}'s rows",
                            groups.name,
                            kind.name()
                        );
                        return Err(Error::setting("split", problem));
                    }
                    grouping.extend(coloring.groups());
                }
            }
        }
        let scored = labels.scored();
        let used = colored.iter().chain(&grouping).map(|column| &column.name);
        let used = Vec::from_iter(used.chain(scored.iter().map(|scored| &scored.column.name)));
        self.check_declared(Catalog { labels: labels.all, features }, &used)?;
        if colored.iter().any(|column| is_to_come(column)) {
            Ok(())
        } else {
            check_palette(&self.look.palette, &colored)
        }
    }

    fn check_figure(&self, coloring: &Coloring, maps: &[(&str, &Dense)], format: Format) -> Result<()> {
        let figure = coloring.figure(maps, maps.len())?;
        if self.per_row.is_some() && figure.panels.len() == 1 {
            return Err(Error::setting("per_row", "has no effect on a figure of one panel; leave it out"));
        }
        let has_bar = |column: &Colors| matches!(column.values, Values::Numbers(_) | Values::Levels(_));
        if self.look.limits != [None; 2] && !coloring.panel_colors().iter().any(has_bar) {
            return Err(Error::setting(
                "limits",
                "has no effect without a color bar; color by numbers, or leave it out",
            ));
        }
        figure.check(format)
    }

    /// Refuses the declaration of columns of which none is `used`.
    fn check_declared(&self, catalog: Catalog, used: &[&String]) -> Result<()> {
        for (option, names) in [("as_classes", &self.as_classes), ("as_numbers", &self.as_numbers)] {
            let declared =
                Vec::from_iter(catalog.find_all(names)?.into_iter().map(|source| catalog.name(source)));
            if !declared.is_empty() && !declared.iter().any(|name| used.contains(&name)) {
                let problem =
                    format!("has no effect, since nothing is colored or scored by {}", listed(declared));
                return Err(Error::setting(option, problem));
            }
        }
        Ok(())
    }
}

/// A table of colors may serve several data sets, so only one of its classes has to be among the `colored` ones.
fn check_palette(palette: &Palette, colored: &[&Colors]) -> Result<()> {
    let classes = || colored.iter().flat_map(|column| column.class_names()).flatten();
    if palette.named_classes().next().is_none() || classes().any(|class| palette.has_color_for(class)) {
        return Ok(());
    }
    let (named, drawn) = (listed(palette.named_classes()), listed(classes()));
    let drawn = if drawn.is_empty() {
        "nothing is colored by classes".into()
    } else {
        format!("the classes are {drawn}")
    };
    Err(Error::setting("palette", format!("has colors for {named}, but {drawn}")))
}
