//! One label per sample: classes, numbers, angles or texts.

use std::collections::{HashMap, HashSet};

use nembed::samples::{UNLABELED, unassigned};
use nembed::{Error, Result};

use crate::map::check_length;
use crate::named::{NamedColors, parse};

/// A named label for each sample.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The heading of the legend or color bar. It may be empty.
    pub name: String,
    /// The labels.
    pub values: Values,
    /// What numbers are measured in. A figure writes it along the color bar.
    pub unit: String,
    /// Whether a figure writes the names of the classes on the map, however few or long they are.
    pub is_written_on_map: bool,
    /// What the labels mean, in a sentence or two for the page.
    pub about: String,
    /// What the page says about each class, if the classes are clusters with a table.
    pub profiles: Vec<Option<Profile>>,
    pub(crate) colors: NamedColors,
}

/// A cluster's row of its table.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Profile {
    /// Each heading with its value.
    pub facts: Vec<(String, String)>,
    /// A word or two on what speaks against the cluster. It may be empty.
    pub warning: String,
}

/// The labels of a [`Column`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Classes, shown with a legend. A class that holds the [unassigned](Column::unassigned) samples is gray.
    Classes {
        /// The classes, in the legend's order.
        names: Vec<String>,
        /// Each sample's index into `names`. Any index past the end is a missing label.
        codes: Vec<u32>,
    },
    /// Numbers, shown with a color bar. Those that are not finite are missing.
    Numbers(Vec<f64>),
    /// Angles in radians, shown with colors that close into a ring.
    Angles(Vec<f64>),
    /// Levels of a counted feature. They are shown as numbers are, with the zeros in gray.
    Levels(Vec<f64>),
    /// Documents or other text that is each sample's own. The page shows and searches them; they have no colors.
    Texts(Vec<String>),
}

impl Column {
    /// `values` under the heading `name`.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self {
            name: name.into(),
            values,
            unit: String::new(),
            is_written_on_map: false,
            about: String::new(),
            profiles: Vec::new(),
            colors: NamedColors::default(),
        }
    }

    /// The same labels, with a color such as `#1f77b4` for each of some classes. A palette's colors replace them, and one
    /// that cannot be read is left to the palette.
    pub fn with_colors(mut self, colors: &[(String, String)]) -> Self {
        self.colors.0.extend(colors.iter().filter_map(|(class, color)| Some((class.clone(), parse(color)?))));
        self
    }

    /// Text labels as [classes](Column::classes).
    pub fn from_text(name: impl Into<String>, labels: &[impl AsRef<str>]) -> Self {
        Self::classes(name, labels)
    }

    /// Classes in natural order ("c2" before "c10"). An empty label is missing.
    pub fn classes(name: impl Into<String>, labels: &[impl AsRef<str>]) -> Self {
        let distinct: HashSet<&str> = labels.iter().map(AsRef::as_ref).collect();
        let mut names: Vec<&str> = distinct.into_iter().filter(|name| !name.trim().is_empty()).collect();
        names.sort_by_cached_key(|&name| (natural_key(name), name));
        let index: HashMap<&str, u32> = names.iter().copied().zip(0..).collect();
        let codes =
            labels.iter().map(|label| index.get(label.as_ref()).copied().unwrap_or(UNLABELED)).collect();
        let names = names.into_iter().map(String::from).collect();
        Self::new(name, Values::Classes { names, codes })
    }

    /// Numbers, whatever they look like.
    pub fn numbers(name: impl Into<String>, numbers: Vec<f64>) -> Self {
        Self::new(name, Values::Numbers(numbers))
    }

    /// Angles in radians.
    pub fn angles(name: impl Into<String>, radians: Vec<f64>) -> Self {
        Self::new(name, Values::Angles(radians))
    }

    /// A text for each sample.
    pub fn texts(name: impl Into<String>, texts: Vec<String>) -> Self {
        Self::new(name, Values::Texts(texts))
    }

    /// Each sample's class, if the labels are classes. A missing label is [`UNLABELED`].
    pub fn codes(&self) -> Option<&[u32]> {
        match &self.values {
            Values::Classes { codes, .. } => Some(codes),
            _ => None,
        }
    }

    /// The classes, if the labels are classes.
    pub fn class_names(&self) -> Option<&[String]> {
        if let Values::Classes { names, .. } = &self.values { Some(names) } else { None }
    }

    /// How many samples each class has, if the labels are classes.
    pub fn class_sizes(&self) -> Option<Vec<usize>> {
        let mut sizes = vec![0; self.class_names()?.len()];
        for &code in self.codes()? {
            sizes.get_mut(code as usize).into_iter().for_each(|size| *size += 1);
        }
        Some(sizes)
    }

    /// The class −1, if it holds the samples that belong to no class. [`unassigned`] has the rule.
    pub fn unassigned(&self) -> Option<u32> {
        unassigned(self.class_names()?)
            .into_iter()
            .position(|is_unassigned| is_unassigned)
            .map(|code| code as u32)
    }

    /// Whether a map can be colored by the labels.
    pub fn has_colors(&self) -> bool {
        !matches!(self.values, Values::Texts(_))
    }

    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        let count = match &self.values {
            Values::Classes { codes, .. } => codes.len(),
            Values::Numbers(numbers) | Values::Angles(numbers) | Values::Levels(numbers) => numbers.len(),
            Values::Texts(texts) => texts.len(),
        };
        check_length("labels", count, rows).map_err(|error| match self.name.as_str() {
            "" => error,
            name => Error::Input(format!("column {name:?}: {error}")),
        })
    }
}

/// Whether the classes `names` only have numbers, as clusters do.
pub fn are_numbered(names: &[String]) -> bool {
    names.iter().all(|name| name == "-1" || name.parse::<u32>().is_ok())
}

/// Orders whole names that are integers by value, then the rest without regard to case and with runs of digits
/// by value.
fn natural_key(name: &str) -> (i128, String) {
    let mut key = String::new();
    for run in name.chars().collect::<Vec<_>>().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n('0', 12usize.saturating_sub(run.len())));
        }
        key.extend(run.iter().flat_map(|letter| letter.to_lowercase()));
    }
    (name.parse().unwrap_or(i128::MAX), key)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(names: &[&str], codes: &[u32]) -> Values {
        Values::Classes { names: names.iter().map(|&name| name.into()).collect(), codes: codes.into() }
    }

    #[test]
    fn words_and_small_integer_codes_are_classes_in_natural_order() {
        let words = Column::from_text("", &["c10", "c2", "", "B", "NA"]);
        assert_eq!(words.values, classes(&["B", "c2", "c10", "NA"], &[2, 1, u32::MAX, 0, 3]));
        let codes = Column::from_text("", &["10", "2", "-1", " ", "2"]);
        assert_eq!(codes.values, classes(&["-1", "2", "10"], &[2, 1, 0, u32::MAX, 1]));
    }
}
