//! A named value for each sample.

use std::collections::HashSet;
use std::ops::Range;

use super::values::Values;

/// Labels, scores or any other value for each sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// The column's name.
    pub name: String,
    /// One value per sample.
    pub values: Values,
}

impl Column {
    /// A column of any kind.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values }
    }

    /// A column of text.
    pub fn text(name: impl Into<String>, values: Vec<String>) -> Self {
        Self { name: name.into(), values: Values::Text(values) }
    }

    /// A column of numbers.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), values: Values::Numbers(values) }
    }

    /// The values of `rows`, with a missing one for each `None`.
    pub(crate) fn select(&self, rows: &[Option<usize>]) -> Self {
        Self::new(&self.name, self.values.select(rows))
    }
}

/// Appends `rows` more samples to columns that hold `before`, matching by name and filling the gaps.
pub(crate) fn append_columns(columns: &mut Vec<Column>, before: usize, more: Vec<Column>, rows: usize) {
    // Two columns of one name would run together.
    let mut names = Vec::from_iter(more.iter().map(|column| column.name.clone()));
    make_unique(&mut names);
    for (place, (name, column)) in names.into_iter().zip(more).enumerate() {
        let same_place = columns.get(place).is_some_and(|known| known.name == name).then_some(place);
        let known = same_place.or_else(|| columns.iter().position(|known| known.name == name));
        let known = known.unwrap_or_else(|| {
            columns.push(Column { name, values: column.values.missing(before) });
            columns.len() - 1
        });
        columns[known].values.append(column.values);
    }
    for Column { values, .. } in columns.iter_mut().filter(|column| column.values.len() < before + rows) {
        values.append(values.missing(before + rows - values.len()));
    }
}

/// The names of samples that have none: their rows, counted from 0.
pub(crate) fn numbered(rows: Range<usize>) -> Vec<String> {
    rows.map(|row| row.to_string()).collect()
}

/// Renames each repeat of a name to `name-1`, `name-2` and so on, as scanpy does.
pub(crate) fn make_unique(names: &mut [String]) {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    if taken.len() == names.len() {
        return;
    }
    let mut repeats = std::collections::HashMap::new();
    for name in names {
        let count = repeats.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0usize);
        if *count > 0 {
            while !taken.insert(format!("{name}-{count}")) {
                *count += 1;
            }
            *name = format!("{name}-{count}");
        }
    }
}

/// Distinct names for columns, of which some have none. A name that is `made_up` never displaces a given one.
pub(crate) fn complete_names(given: &[Option<String>], made_up: impl Fn(usize) -> String) -> Vec<String> {
    let (named, unnamed): (Vec<_>, Vec<_>) = (0..given.len()).partition(|&col| given[col].is_some());
    let mut names: Vec<_> =
        given.iter().flatten().cloned().chain(unnamed.iter().map(|&col| made_up(col))).collect();
    make_unique(&mut names);
    let mut placed: Vec<_> = named.into_iter().chain(unnamed).zip(names).collect();
    placed.sort_unstable_by_key(|&(col, _)| col);
    placed.into_iter().map(|(_, name)| name).collect()
}

/// `name`, or the first of `name_2`, `name_3`… that is not taken.
pub(crate) fn unused_name(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let others = (2..).map(|count| format!("{name}_{count}"));
    std::iter::once(name.to_owned()).chain(others).find(|name| !taken(name)).expect("the names never end")
}
