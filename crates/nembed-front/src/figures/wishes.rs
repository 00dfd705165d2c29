//! From the names that a user gave to the columns of a picture.

use nembed::samples::Timeline;
use nembed::{Error, Result};
use nembed_io::Column;
use nembed_plot::{Column as Colors, Figure, Format, Look};

use super::catalog::{Catalog, Source};
use super::coloring::Coloring;
use super::features::Features;
use super::overview::Overview;
use super::paging::GIVEN;
use crate::clusters::Profiles;
use crate::labels::{Columns, Kind, Scored, typed};
use crate::naming::{Named, Naming};

/// A picture that is to be drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// A figure of the map, or its page.
    Map(Format),
    /// A figure of features by group.
    Overview(Overview, Format),
}

/// What was asked of a picture. A name is that of a label column or a feature, or several between commas.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Wishes {
    /// The pictures that are to be drawn.
    pub outputs: Vec<Output>,
    /// What to color by, one panel each.
    pub color: Vec<String>,
    /// The column for whose classes there is one panel each, or one row for each group of an overview.
    pub split: Option<String>,
    /// The column whose classes are the rows of an overview.
    pub group_by: Option<String>,
    /// What a page says about clusters.
    pub clusters: Profiles,
    /// The columns that are declared to be classes.
    pub as_classes: Vec<String>,
    /// The columns that are declared to be numbers.
    pub as_numbers: Vec<String>,
    /// The user's names for the classes of a column, which take their place and are written on the map.
    pub naming: Option<Naming>,
    /// Panels per row.
    pub per_row: Option<usize>,
    /// How it looks.
    pub look: Look,
    /// The tracks whose paths are drawn.
    pub timeline: Option<Timeline>,
}

impl Wishes {
    pub(super) fn names(&self) -> Vec<String> {
        let groups = self.split.iter().chain(&self.group_by);
        self.color.iter().chain(groups).chain(&self.as_classes).chain(&self.as_numbers).cloned().collect()
    }

    /// Whether any name is not that of one of `labels`.
    pub fn need_features(&self, labels: Columns) -> bool {
        Catalog { labels: labels.all, features: None }.find_all(&self.names()).is_err()
    }

    /// The columns by which the map is scored, each as it was declared.
    pub fn scored<'a>(&self, labels: Columns<'a>) -> Vec<Scored<'a>> {
        let catalog = Catalog { labels: labels.all, features: None };
        let declared = |column: &Column| {
            let is_it = |source: &Source| catalog.name(*source) == column.name;
            let lists =
                |names: &[String]| names.iter().any(|name| catalog.find_known(name).iter().any(is_it));
            (lists(&self.as_classes).then_some(Kind::Classes))
                .or(lists(&self.as_numbers).then_some(Kind::Numbers))
        };
        labels
            .scored()
            .into_iter()
            .map(|scored| Scored { declared: declared(scored.column), ..scored })
            .collect()
    }

    /// Those of `labels` whose classes the naming is of.
    pub fn named(&self, labels: Columns) -> Result<Vec<Named>> {
        let catalog = Catalog { labels: labels.all, features: None };
        let asked = self
            .group_by
            .iter()
            .chain(&self.color)
            .chain(&self.split)
            .flat_map(|name| catalog.find_known(name));
        let asked =
            asked.filter_map(|source| if let Source::Label(place) = source { Some(place) } else { None });
        self.naming.as_ref().map_or(Ok(Vec::new()), |naming| naming.apply(labels.all, &Vec::from_iter(asked)))
    }

    /// Looks up the names.
    pub fn resolve(&self, labels: Columns, features: Option<&Features>) -> Result<Coloring> {
        let named = self.named(labels)?;
        let Some(first) = named.first() else { return self.look_up(labels, features) };
        let mut all = labels.all.to_vec();
        named.iter().for_each(|own| all[own.place].values = own.column.values.clone());
        all[..=first.place].rotate_right(1);
        let names = Vec::from_iter(named.iter().map(|own| labels.all[own.place].name.clone()));
        let wishes = Self { as_classes: [&self.as_classes[..], &names].concat(), ..self.clone() };
        let mut coloring = wishes.look_up(Columns { all: &all, chosen: labels.chosen.max(1) }, features)?;
        for column in coloring.labels.iter_mut().chain(&mut coloring.colors) {
            column.is_written_on_map = names.contains(&column.name);
        }
        coloring.unnamed =
            named.iter().map(|own| typed(&labels.all[own.place], Some(Kind::Classes))).collect();
        coloring.has_given = has_given(labels) && !names.iter().any(|name| name == GIVEN);
        Ok(coloring)
    }

    fn look_up(&self, labels: Columns, features: Option<&Features>) -> Result<Coloring> {
        let catalog = Catalog { labels: labels.all, features };
        let (classes, numbers) = (catalog.find_all(&self.as_classes)?, catalog.find_all(&self.as_numbers)?);
        if let Some(&both) = classes.iter().find(|source| numbers.contains(source)) {
            return Err(Error::Input(format!(
                "{:?} is declared to be both classes and numbers",
                catalog.name(both)
            )));
        }
        let declared = |source: Source| {
            [(&classes, Kind::Classes), (&numbers, Kind::Numbers)]
                .into_iter()
                .find(|(list, _)| list.contains(&source))
                .map(|pair| pair.1)
        };
        let sources = catalog.find_all(&self.color)?;
        if sources.len() > Figure::MOST_PANELS {
            return Err(Error::Input(format!(
                "a picture is colored by at most {} labels and features, not {}",
                Figure::MOST_PANELS,
                sources.len()
            )));
        }
        let grouping = |name: &Option<String>| -> Result<Option<Colors>> {
            let Some(name) = name else { return Ok(None) };
            Ok(colors_of(catalog, &[catalog.find_one(name)?], &|_| Some(Kind::Classes))?.pop())
        };
        let mut all = labels.colors();
        for (place, column) in
            labels.all.iter().enumerate().filter(|(place, _)| declared(Source::Label(*place)).is_some())
        {
            if let Some(own) = all.iter_mut().find(|own| own.name == column.name) {
                *own = colors_of(catalog, &[Source::Label(place)], &declared)?.remove(0);
            }
        }
        Ok(Coloring {
            labels: all,
            colors: colors_of(catalog, &sources, &declared)?,
            split: grouping(&self.split)?,
            group_by: grouping(&self.group_by)?,
            clusters: self.clusters.clone(),
            unnamed: Vec::new(),
            has_given: has_given(labels),
            features: feature_columns(&sources),
            per_row: self.per_row,
            look: self.look.clone(),
            timeline: self.timeline.clone(),
        })
    }
}

/// Whether the column of a page's names was asked for, or leads the picture. Any other of that name is the data's own.
fn has_given(labels: Columns) -> bool {
    labels.all.iter().any(|column| column.name == GIVEN)
        && labels.main_classes().iter().any(|own| own.name == GIVEN && !own.classes.is_empty())
}

fn feature_columns(sources: &[Source]) -> Vec<usize> {
    sources
        .iter()
        .filter_map(|source| if let Source::Feature(col) = *source { Some(col) } else { None })
        .collect()
}

fn colors_of(
    catalog: Catalog,
    sources: &[Source],
    declared: &dyn Fn(Source) -> Option<Kind>,
) -> Result<Vec<Colors>> {
    let cols = feature_columns(sources);
    let features = catalog.features;
    let mut values = features
        .filter(|_| !cols.is_empty())
        .map(|features| features.columns(&cols))
        .transpose()?
        .unwrap_or_default()
        .into_iter();
    let colors = |&source: &Source| match (source, declared(source), features) {
        (Source::Label(place), kind, _) => {
            let (column, colors) = (&catalog.labels[place], typed(&catalog.labels[place], kind));
            if matches!(&colors.values, nembed_plot::Values::Numbers(numbers) if kind.is_some() && numbers.iter().all(|number| number.is_nan()))
            {
                return Err(Error::Input(format!(
                    "{:?} is declared to be numbers, but holds none",
                    column.name
                )));
            }
            // Texts that are asked for as colors are classes.
            Ok(if colors.has_colors() { colors } else { typed(column, Some(Kind::Classes)) })
        }
        (Source::Feature(col), None, Some(features)) => {
            Ok(features.colors(col, &values.next().unwrap_or_default()))
        }
        (Source::Depth(place), kind, Some(features)) => {
            Ok(typed(&features.depths()?[place], kind.or(Some(Kind::Numbers))))
        }
        (_, kind, _) => {
            Ok(typed(&Column::numbers(catalog.name(source), values.next().unwrap_or_default()), kind))
        }
    };
    sources.iter().map(colors).collect()
}
