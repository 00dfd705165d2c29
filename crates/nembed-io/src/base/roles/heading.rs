//! What a reader knows of a table's column from its first rows.

use std::collections::HashSet;

use crate::base::names::is_made_up;
use crate::base::values::{Values, is_missing};
use crate::base::vectors;

pub(crate) struct Heading {
    /// A distinct name. A column without one has its position from 1.
    pub name: String,
    pub is_unnamed: bool,
    pub kind: Kind,
    /// The first values. Numbers that a double would not give back, such as `007`, are text.
    pub first: Values,
    /// Whether the table itself marks the column as its index.
    pub is_index: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Numbers,
    /// Text, categories, dates and whatever else measures nothing.
    Labels,
    /// So many numbers in each row.
    Vectors(usize),
    /// Lists that differ in length.
    Ragged,
    /// No value so far.
    Blank,
}

impl Kind {
    /// The kind of a column of text that does not hold plain numbers.
    pub fn of_text<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Self {
        let lengths = cells.filter(|cell| !is_missing(cell)).map(vectors::length);
        vectors::usual_length(lengths).map_or(Self::Labels, Self::Vectors)
    }
}

impl Heading {
    /// The same column, which its format knows to be of this `kind`.
    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Whether the table's author gave it its name.
    pub(super) fn has_own_name(&self) -> bool {
        !self.is_unnamed && !is_made_up(&self.name)
    }

    /// The names of the features that the column gives. A vector's are `name[0]`, `name[1]` and so on.
    pub fn feature_names(&self) -> Vec<String> {
        match self.kind {
            Kind::Vectors(length) => (0..length).map(|element| format!("{}[{element}]", self.name)).collect(),
            _ => vec![self.name.clone()],
        }
    }

    /// The share of the first values that differ.
    pub(super) fn distinctness(&self) -> f64 {
        let distinct: HashSet<_> = self.first.to_text().into_iter().collect();
        distinct.len() as f64 / self.first.len() as f64
    }

    pub(super) fn is_distinct(&self) -> bool {
        self.distinctness() == 1.0
    }

    /// The first values that are not missing, if they are all whole numbers.
    pub(super) fn whole_numbers(&self) -> Option<Vec<f64>> {
        let mut numbers = self.first.to_numbers().filter(|_| self.kind == Kind::Numbers)?;
        numbers.retain(|number| !number.is_nan());
        (!numbers.is_empty() && numbers.iter().all(|number| number.fract() == 0.0)).then_some(numbers)
    }

    /// Whether the values are 0, 1, 2… or 1, 2, 3…
    pub(super) fn counts_rows(&self) -> bool {
        let counts_from = |start: usize| {
            (0..self.first.len()).all(|row| self.first.text_at(row) == (start + row).to_string())
        };
        self.kind == Kind::Numbers && (counts_from(0) || counts_from(1))
    }

    /// Whether four in five of the first values pass `test`.
    pub(super) fn mostly(&self, test: fn(&str) -> bool) -> bool {
        matches!(&self.first, Values::Text(text) if mostly(text.iter(), test))
    }
}

pub(super) fn mostly<'a>(names: impl Iterator<Item = &'a String>, test: fn(&str) -> bool) -> bool {
    let (all, passed) = names.fold((0, 0), |(all, passed), name| (all + 1, passed + usize::from(test(name))));
    5 * passed > 4 * all
}
