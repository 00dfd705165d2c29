//! The groups of a dot plot or a heatmap, and their markers.

use nembed::explain::Ranking;
use nembed::samples::{Labels, UNLABELED};
use nembed::{Error, Observer, Result};
use nembed_plot::Column as Colors;

use super::coloring::Coloring;
use super::features::Features;
use crate::batches::crossed;

/// How many markers each group adds, unless features were asked for.
const MARKERS: usize = 3;
/// With more groups than this, a column is no grouping that a reader could take in.
const MOST_GROUPS: usize = 100;

/// A row for each group that has samples. With a split, each group has a row for each of its classes.
pub(super) struct Rows<'a> {
    /// What the rows are of.
    pub name: String,
    pub names: Vec<String>,
    pub sizes: Vec<usize>,
    /// Each sample's row, or [`UNLABELED`].
    pub codes: Vec<u32>,
    groups: &'a Colors,
}

impl<'a> Rows<'a> {
    /// Those of the `picture` of `coloring`, and the features, which it cannot do without.
    pub fn of<'f>(
        coloring: &'a Coloring,
        features: Option<&'f Features<'f>>,
        picture: &str,
    ) -> Result<(Self, &'f Features<'f>)> {
        let needs = |what: &str| Error::Input(format!("{picture} needs {what}"));
        let features = features.ok_or_else(|| needs("the features of the samples"))?;
        let groups = coloring.groups().ok_or_else(|| needs("classes, such as labels or clusters"))?;
        let as_labels = |column: &Colors| Labels {
            name: column.name.clone(),
            classes: column.class_names().unwrap_or_default().to_vec(),
            codes: column.codes().unwrap_or_default().to_vec(),
        };
        let Labels { name, classes, codes } =
            match coloring.split.as_ref().filter(|_| !coloring.is_split(groups)) {
                Some(split) => crossed(&as_labels(groups), &as_labels(split))?,
                None => as_labels(groups),
            };
        let mut sizes = vec![0usize; classes.len()];
        codes.iter().filter(|&&code| code != UNLABELED).for_each(|&code| sizes[code as usize] += 1);
        let present: Vec<u32> = (0..classes.len() as u32).filter(|&code| sizes[code as usize] > 0).collect();
        let (count, samples) = (present.len(), features.values.rows());
        if count > MOST_GROUPS {
            return Err(Error::Input(format!(
                "{picture} has at most {MOST_GROUPS} groups, and {name:?} has {count}"
            )));
        }
        if codes.len() != samples {
            let labels = codes.len();
            return Err(Error::Input(format!(
                "there are {labels} labels for {samples} samples; give one for each"
            )));
        }
        sizes.retain(|&size| size > 0);
        let names = present.iter().map(|&code| classes[code as usize].clone()).collect();
        let codes = codes.iter().map(|code| present.binary_search(code).map_or(UNLABELED, |row| row as u32));
        Ok((Self { name, names, sizes, codes: codes.collect(), groups }, features))
    }

    /// The features that are highest in each group, each once, in the order of the groups.
    pub fn markers(&self, features: &Features, observer: &dyn Observer) -> Result<Vec<usize>> {
        // Measurements are also ranked by how low they are, and those are passed over.
        const RANKED: usize = 100;
        let (codes, mut cols) = (self.groups.codes().unwrap_or_default(), Vec::new());
        let found = Ranking::new(features.contrast, RANKED).of(&features.values, &[codes], observer)?;
        for group in found[0].groups.iter().filter(|group| self.groups.unassigned() != Some(group.label)) {
            let high = group.markers.iter().filter(|marker| marker.score * marker.weight > 0.0).take(MARKERS);
            let new: Vec<usize> =
                high.map(|marker| marker.feature as usize).filter(|col| !cols.contains(col)).collect();
            cols.extend(new);
        }
        if cols.is_empty() {
            let name = &self.groups.name;
            return Err(Error::Input(format!(
                "no feature marks a class of {name:?}; name the features to draw, or other groups"
            )));
        }
        Ok(cols)
    }
}
