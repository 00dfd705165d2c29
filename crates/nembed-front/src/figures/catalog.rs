//! Finding the label or the feature that a name stands for.

use nembed::{Error, Result};
use nembed_io::Column;

use super::features::Features;
use crate::depths;
use crate::words::listed;

/// The name that stands for every feature, unless a column has it.
const ALL: &str = "all";

/// A label column or a feature, by its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Label(usize),
    Feature(usize),
    /// One of the [`depths::COLUMNS`] of counts.
    Depth(usize),
}

/// What names are looked up in.
#[derive(Clone, Copy)]
pub(super) struct Catalog<'a> {
    pub(super) labels: &'a [Column],
    pub(super) features: Option<&'a Features<'a>>,
}

impl Catalog<'_> {
    fn matching(self, fits: &dyn Fn(&str) -> bool) -> Vec<Source> {
        let features = || {
            let Some(features) = self.features else { return Vec::new() };
            let found = Vec::from_iter(features.find(fits).into_iter().map(Source::Feature));
            let depth = depths::COLUMNS.into_iter().position(fits).filter(|_| features.have_depths());
            if found.is_empty() { Vec::from_iter(depth.map(Source::Depth)) } else { found }
        };
        self.labels
            .iter()
            .position(|column| fits(&column.name))
            .map_or_else(features, |place| vec![Source::Label(place)])
    }

    pub(super) fn name(self, source: Source) -> String {
        match source {
            Source::Label(place) => self.labels[place].name.clone(),
            Source::Depth(place) => depths::COLUMNS[place].into(),
            Source::Feature(col) => self.features.map(|features| features.name(col)).unwrap_or_default(),
        }
    }

    /// A label comes before a feature of the same name. Features that share a name are all meant.
    fn find(self, name: &str) -> Result<Vec<Source>> {
        let lower = name.trim().to_lowercase();
        let found = [self.matching(&|own| own == name), self.matching(&|own| own.to_lowercase() == lower)];
        if let Some(found) = found.into_iter().find(|found| !found.is_empty()) {
            return Ok(found);
        }
        if name.contains(',') {
            return self.find_all(&name.split(',').map(|name| name.trim().into()).collect::<Vec<_>>());
        }
        if let Some(features) = self.features.filter(|_| name == ALL) {
            return Ok((0..features.count()).map(Source::Feature).collect());
        }
        let alike = self.matching(&|own| !lower.is_empty() && own.to_lowercase().contains(&lower));
        let labels = listed(self.labels.iter().map(|column| &column.name));
        let hint = match self.features {
            _ if !alike.is_empty() => {
                format!("like it: {}", listed(alike.into_iter().map(|source| self.name(source))))
            }
            None if labels.is_empty() => "the map has no labels, and its data was not given".into(),
            None => format!("the labels are {labels}, and the map's data was not given"),
            Some(features) => {
                let features = format!(
                    "the features are {}",
                    listed((0..features.count()).map(|col| features.name(col)))
                );
                if labels.is_empty() { features } else { format!("the labels are {labels}, and {features}") }
            }
        };
        Err(Error::Input(format!("no label or feature is called {name:?}; {hint}")))
    }

    /// Those of the names in `name` that are known.
    pub(super) fn find_known(self, name: &str) -> Vec<Source> {
        let each = || name.split(',').filter_map(|name| self.find(name).ok()).flatten().collect();
        self.find(name).unwrap_or_else(|_| each())
    }

    pub(super) fn find_all(self, names: &[String]) -> Result<Vec<Source>> {
        Ok(names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?.concat())
    }

    pub(super) fn find_one(self, name: &str) -> Result<Source> {
        match self.find(name)?[..] {
            [source] => Ok(source),
            _ => Err(Error::Input(format!("{name:?} names several columns, and samples are grouped by one"))),
        }
    }
}
