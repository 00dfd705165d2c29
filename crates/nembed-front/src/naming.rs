//! The user's names for clusters, or for the classes of any column.

use std::collections::HashMap;
use std::path::Path;

use nembed::cluster::COLUMN;
use nembed::samples::Labels;
use nembed::{Error, Result};
use nembed_io::{Categories, Column, Values};

use crate::labels::distinct;
use crate::words::listed;

/// The heading of the names, where a table has several columns or no headings.
const NAME: &str = "name";

/// A table from classes to names. Several classes may get one name, and a class without one keeps its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Naming {
    /// What the table calls its classes and its names. In a table without headings, they are one more row.
    headings: [String; 2],
    names: Vec<(String, String)>,
}

fn refusal(problem: String) -> Error {
    Error::setting("names", problem)
}

impl Naming {
    /// Each class with its name. `column` is the one that they are of, or empty if that is not known.
    pub fn new(column: &str, names: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let names =
            names.into_iter().map(|(class, name)| (class.trim().to_string(), name.trim().to_string()));
        let names = Vec::from_iter(names.filter(|(class, name)| !class.is_empty() && !name.is_empty()));
        let mut known = HashMap::new();
        if let Some((class, _)) =
            names.iter().find(|(class, name)| *known.entry(class).or_insert(name) != name)
        {
            return Err(refusal(format!("has two names for {class:?}; give each cluster one")));
        }
        Ok(Self { headings: [column.into(), NAME.into()], names })
    }

    /// A table of two columns, the classes and their names, or a wider one with the columns `cluster` and `name`.
    pub fn of_table(columns: &[Column]) -> Result<Self> {
        let called = |name: &str| columns.iter().find(|column| column.name.eq_ignore_ascii_case(name));
        // pandas and R write the numbers of the rows without a heading.
        let headed =
            Vec::from_iter(columns.iter().filter(|column| !["", "index"].contains(&&column.name[..])));
        let (classes, names) = match (called(COLUMN), called(NAME), columns, &headed[..]) {
            (Some(classes), Some(names), ..) | (.., [classes, names], _) => (classes, names),
            (.., &[classes, names]) => (classes, names),
            _ => {
                let found = listed(columns.iter().map(|column| format!("{:?}", column.name)));
                return Err(refusal(format!(
                    "takes a table of two columns, the clusters and their names, or one with the columns {COLUMN} and \
                     {NAME}; this has {found}"
                )));
            }
        };
        let (classes, names) = if names.name == COLUMN { (names, classes) } else { (classes, names) };
        let naming = Self::new("", classes.values.to_text().into_iter().zip(names.values.to_text()))?;
        Ok(Self { headings: [classes.name.clone(), names.name.clone()], ..naming })
    }

    /// The table in a file.
    pub fn read(path: &Path) -> Result<Self> {
        let read = |rows| {
            nembed_io::read_table(path, rows, &|_| false).map_err(|error| Error::Input(error.to_string()))
        };
        let mut table = read(0)?;
        // The reader rewrites a heading such as 0, which may be a cluster. It keeps the row if the table needs it.
        let whole = read(table.rows() + 1)?;
        for (column, own) in table.columns.iter_mut().zip(&whole.columns) {
            if own.values.len() > column.values.len() {
                column.name = own.values.text_at(0).trim().into();
            }
        }
        Self::of_table(&table.columns)
    }

    /// Takes the names for those of `clusters`, a fit's own column, unless the table's heading is that of another.
    pub fn prefer(&mut self, clusters: &str) {
        if self.headings[0] == COLUMN {
            self.headings[0] = clusters.into();
        }
    }

    /// Whether the table's heading is that of one of `columns`, but for those that are yet `to_come`.
    pub(crate) fn is_of_any(&self, columns: &[Column], to_come: &[&str]) -> bool {
        columns
            .iter()
            .any(|column| column.name == self.headings[0] && !to_come.contains(&column.name.as_str()))
    }

    /// The place among `columns` of the one that is named, and a column of its names.
    ///
    /// It is the one with the table's heading. Otherwise it is the one that has the most of the table's classes: of equals
    /// first those that were `asked` for, and then the clusters.
    pub fn apply(&self, columns: &[Column], asked: &[usize]) -> Result<(usize, Column)> {
        let called = |name: &str| columns.iter().position(|column| column.name == name);
        let places = match called(&self.headings[0]) {
            Some(place) => vec![place],
            None => Vec::from_iter(asked.iter().copied().chain(called(COLUMN)).chain(0..columns.len())),
        };
        let mut names = HashMap::<&str, &str>::from_iter([(&self.headings[0][..], &self.headings[1][..])]);
        names.extend(self.names.iter().map(|(class, name)| (class.as_str(), name.as_str())));
        let known =
            |labels: &Labels| labels.classes.iter().filter(|class| names.contains_key(class.trim())).count();
        let candidates = places.into_iter().filter_map(|place| Some((place, distinct(&columns[place])?)));
        let best = candidates.rev().max_by_key(|(_, labels)| known(labels));
        let Some((place, Labels { classes, codes, .. })) = best.clone().filter(|best| known(&best.1) > 0)
        else {
            let others = best
                .map_or("there are no clusters; find them, or give them as labels".into(), |(_, own)| {
                    format!("the classes of {} are {}", own.name, listed(&own.classes))
                });
            let named = listed(self.names.iter().map(|pair| &pair.0));
            let named = if named.is_empty() { "no class".into() } else { named };
            return Err(refusal(format!("has names for {named}, but {others}")));
        };
        let (mut levels, mut level_of) = (Vec::<String>::new(), HashMap::new());
        let renamed = Vec::from_iter(classes.iter().map(|class| {
            let name = names.get(class.trim()).copied().unwrap_or(class);
            *level_of.entry(name).or_insert_with(|| {
                levels.push(name.into());
                levels.len() as u32 - 1
            })
        }));
        let codes = codes.iter().map(|&code| renamed.get(code as usize).copied()).collect();
        let categories =
            Categories::new(levels, codes, false).map_err(|error| Error::Input(error.to_string()))?;
        let has_headings = !classes.contains(&self.headings[0]) && !self.headings[1].is_empty();
        let heading = if has_headings { &self.headings[1] } else { NAME };
        Ok((place, Column::new(heading, Values::Categories(categories))))
    }

    /// What a summary says about the classes of `column` without a name, and about names without a class.
    pub fn note(&self, column: &Column) -> Option<String> {
        let classes = distinct(column)?.classes;
        let is_named = |class: &&String| {
            **class == self.headings[0] || self.names.iter().any(|pair| pair.0 == class.trim())
        };
        let unnamed = listed(classes.iter().filter(|class| !is_named(class)));
        let is_known = |own: &&String| classes.iter().any(|class| class.trim() == *own);
        let unknown = listed(self.names.iter().map(|pair| &pair.0).filter(|class| !is_known(class)));
        let name = &column.name;
        let parts = [
            (!unnamed.is_empty()).then(|| format!("no name is given for {name} {unnamed}")),
            (!unknown.is_empty())
                .then(|| format!("names are given for {name} {unknown}, which no sample has")),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join("; ")).filter(|note| !note.is_empty())
    }
}
