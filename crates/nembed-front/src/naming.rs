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
/// The levels of a table of clusters, and how the names of their columns end. The first that has names leads a picture.
const LEVELS: [(&str, &str); 3] = [("default", ""), ("coarse", "_coarse"), ("fine", "_fine")];

/// A table from classes to names. Several classes may get one name, and a class without one keeps its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Naming {
    /// One for each level of a table of clusters, and else just one.
    lists: Vec<List>,
}

/// The names for one column.
#[derive(Debug, Clone, PartialEq)]
struct List {
    /// What the table calls its classes and its names. In a table without headings, they are one more row.
    headings: [String; 2],
    names: Vec<(String, String)>,
    /// For a level of clusters: how its column's name ends, and how many clusters it has, with or without names.
    level: Option<(&'static str, usize)>,
}

/// A column whose classes have got names.
pub struct Named {
    /// Its place among the columns.
    pub place: usize,
    /// Each sample's name.
    pub column: Column,
    /// What a summary says about classes without a name, and about names without a class.
    pub note: Option<String>,
}

fn refusal(problem: String) -> Error {
    Error::setting("names", problem)
}

impl Naming {
    /// Each class with its name. `column` is the one that they are of, or empty if that is not known.
    pub fn new(column: &str, names: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        Ok(Self { lists: vec![List::new([column.into(), NAME.into()], names)?] })
    }

    /// A table of two columns, the classes and their names, or a wider one with the columns `cluster` and `name`. If it
    /// also has a column `level`, as the table of clusters does, each level names its own column.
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
        let pairs = classes.values.to_text().into_iter().zip(names.values.to_text());
        let lists = match called("level").filter(|_| headed.len() > 2) {
            Some(levels) => by_level(&levels.values.to_text(), &Vec::from_iter(pairs))?,
            None => vec![List::new([classes.name.clone(), names.name.clone()], pairs)?],
        };
        Ok(Self { lists })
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
        for list in self.lists.iter_mut().filter(|list| list.level.is_some() || list.headings[0] == COLUMN) {
            list.headings[0] = format!("{clusters}{}", list.level.unwrap_or_default().0);
        }
    }

    /// Whether the table's heading is that of one of `columns`, but for those that are yet `to_come`.
    pub(crate) fn is_of_any(&self, columns: &[Column], to_come: &[&str]) -> bool {
        let is_meant = |name: &String| self.lists.iter().all(|list| list.headings[0] == *name);
        columns.iter().any(|column| is_meant(&column.name) && !to_come.contains(&column.name.as_str()))
    }

    /// Those of `columns` that get names. `asked` are the places of those that a picture is to show.
    pub fn apply(&self, columns: &[Column], asked: &[usize]) -> Result<Vec<Named>> {
        let (mut all, mut failure) = (Vec::<Named>::new(), None);
        for list in &self.lists {
            match list.apply(columns, asked) {
                Ok(named) => all.extend(all.iter().all(|own| own.place != named.place).then_some(named)),
                // A picture may have only some of the levels.
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.filter(|_| all.is_empty()).map_or(Ok(all), Err)
    }
}

/// A list for each level that has names, given each row's level.
fn by_level(levels: &[String], pairs: &[(String, String)]) -> Result<Vec<List>> {
    let is_known = |level: &&String| level.is_empty() || LEVELS.iter().any(|known| known.0 == level.trim());
    if let Some(level) = levels.iter().find(|level| !is_known(level)) {
        return Err(refusal(format!("has the level {level:?}, and the levels are coarse, default and fine")));
    }
    let mut lists = Vec::new();
    for (level, ending) in LEVELS {
        let rows = Vec::from_iter(levels.iter().zip(pairs).filter(|row| row.0.trim() == level));
        let headings = [COLUMN, NAME].map(|heading| format!("{heading}{ending}"));
        let list = List::new(headings, rows.iter().map(|row| row.1.clone()))?;
        lists.extend((!list.names.is_empty()).then_some(List { level: Some((ending, rows.len())), ..list }));
    }
    if lists.is_empty() {
        return Err(refusal(format!("has no names; write some in its column {NAME}")));
    }
    Ok(lists)
}

impl List {
    fn new(headings: [String; 2], names: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let names =
            names.into_iter().map(|(class, name)| (class.trim().to_string(), name.trim().to_string()));
        let names = Vec::from_iter(names.filter(|(class, name)| !class.is_empty() && !name.is_empty()));
        let mut known = HashMap::new();
        if let Some((class, _)) =
            names.iter().find(|(class, name)| *known.entry(class).or_insert(name) != name)
        {
            return Err(refusal(format!("has two names for {class:?}; give each cluster one")));
        }
        Ok(Self { headings, names, level: None })
    }

    /// The place and the classes of the column with the list's heading. Otherwise it is the one that has the most of
    /// the list's classes: of equals first those that were `asked` for, and then the clusters.
    fn find(&self, columns: &[Column], asked: &[usize]) -> Option<(usize, Labels)> {
        let called = |name: &str| columns.iter().position(|column| column.name == name);
        let classes = |place: usize| Some((place, distinct(&columns[place])?));
        if let Some(place) = called(&self.headings[0]) {
            return classes(place);
        }
        let places = asked.iter().copied().chain(called(COLUMN)).chain(0..columns.len());
        // Every level has a cluster 0, so only their number tells which level a column holds.
        let fits = |labels: &Labels| self.level.is_none_or(|level| level.1 == labels.classes.len());
        places.filter_map(classes).filter(|own| fits(&own.1)).rev().max_by_key(|own| self.known(&own.1))
    }

    fn by_class(&self) -> HashMap<&str, &str> {
        let headings = [(&self.headings[0][..], &self.headings[1][..])];
        headings.into_iter().chain(self.names.iter().map(|pair| (&pair.0[..], &pair.1[..]))).collect()
    }

    fn known(&self, labels: &Labels) -> usize {
        let names = self.by_class();
        labels.classes.iter().filter(|class| names.contains_key(class.trim())).count()
    }

    fn apply(&self, columns: &[Column], asked: &[usize]) -> Result<Named> {
        let (place, labels) = match self.find(columns, asked) {
            Some(found) if self.known(&found.1) > 0 => found,
            found => return Err(self.mismatch(found.map(|found| found.1))),
        };
        let (names, mut levels, mut level_of) = (self.by_class(), Vec::<String>::new(), HashMap::new());
        let renamed = Vec::from_iter(labels.classes.iter().map(|class| {
            let name = names.get(class.trim()).copied().unwrap_or(class);
            *level_of.entry(name).or_insert_with(|| {
                levels.push(name.into());
                levels.len() as u32 - 1
            })
        }));
        let codes = labels.codes.iter().map(|&code| renamed.get(code as usize).copied()).collect();
        let categories =
            Categories::new(levels, codes, false).map_err(|error| Error::Input(error.to_string()))?;
        let has_headings = !labels.classes.contains(&self.headings[0]) && !self.headings[1].is_empty();
        let heading = if has_headings { &self.headings[1] } else { NAME };
        Ok(Named {
            place,
            column: Column::new(heading, Values::Categories(categories)),
            note: self.note(&labels),
        })
    }

    /// The refusal of names that fit none of the classes, of which `nearest` came closest.
    fn mismatch(&self, nearest: Option<Labels>) -> Error {
        let others = match nearest {
            Some(own) => format!("the classes of {} are {}", own.name, listed(&own.classes)),
            None if self.level.is_some() => format!("there is no column {}", self.headings[0]),
            None => "there are no clusters; find them, or give them as labels".into(),
        };
        let named = listed(self.names.iter().map(|pair| &pair.0));
        refusal(format!("has names for {}, but {others}", if named.is_empty() { "no class" } else { &named }))
    }

    fn note(&self, Labels { name, classes, .. }: &Labels) -> Option<String> {
        let names = self.by_class();
        let unnamed = listed(classes.iter().filter(|class| !names.contains_key(class.trim())));
        let is_known = |own: &&String| classes.iter().any(|class| class.trim() == *own);
        let unknown = listed(self.names.iter().map(|pair| &pair.0).filter(|class| !is_known(class)));
        let parts = [
            (!unnamed.is_empty()).then(|| format!("no name is given for {name} {unnamed}")),
            (!unknown.is_empty())
                .then(|| format!("names are given for {name} {unknown}, which no sample has")),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join("; ")).filter(|note| !note.is_empty())
    }
}
