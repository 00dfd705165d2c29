//! The names of features, and finding one set's among another's.

use std::collections::{HashMap, VecDeque};

use crate::Result;

/// Each feature's name, and perhaps a second one: a gene's symbol and its id, or a stain and its detector.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    names: Vec<String>,
    aliases: Option<Vec<String>>,
}

impl Features {
    /// Features with these names, and with as many aliases if any.
    pub fn new(names: Vec<String>, aliases: Option<Vec<String>>) -> Result<Self> {
        let count = aliases.as_ref().map_or(names.len(), Vec::len);
        ensure!(count == names.len(), "there are {count} aliases for {} features", names.len())?;
        Ok(Self { names, aliases })
    }

    /// The names that people are shown.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The second names.
    pub fn aliases(&self) -> Option<&[String]> {
        self.aliases.as_deref()
    }

    /// For each of these features, its column among `others`.
    ///
    /// The pair of namings that shares the most is used first, and the other pairs match what it leaves. Of equal
    /// pairs the names go first. A repeated name matches in order of appearance.
    pub fn find_in(&self, others: &Self) -> Vec<Option<usize>> {
        let mut pairs: Vec<_> =
            self.namings().flat_map(|own| others.namings().map(move |theirs| (own, theirs))).collect();
        let fresh = || (vec![None; self.names.len()], vec![false; others.names.len()]);
        pairs.sort_by_cached_key(|&(own, theirs)| {
            let (mut columns, mut taken) = fresh();
            match_rest(own, theirs, &mut columns, &mut taken);
            columns.iter().filter(|column| column.is_none()).count()
        });
        let (mut columns, mut taken) = fresh();
        pairs.into_iter().for_each(|(own, theirs)| match_rest(own, theirs, &mut columns, &mut taken));
        columns
    }

    fn namings(&self) -> impl Iterator<Item = &[String]> {
        [self.names()].into_iter().chain(self.aliases())
    }
}

impl From<Vec<String>> for Features {
    fn from(names: Vec<String>) -> Self {
        Self { names, aliases: None }
    }
}

/// Gives each feature that has no column yet the first free one of its name.
fn match_rest(own: &[String], theirs: &[String], columns: &mut [Option<usize>], taken: &mut [bool]) {
    let mut free: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (column, name) in theirs.iter().enumerate().filter(|&(column, _)| !taken[column]) {
        free.entry(name).or_default().push_back(column);
    }
    for (name, column) in own.iter().zip(columns).filter(|(_, column)| column.is_none()) {
        *column = free.get_mut(name.as_str()).and_then(VecDeque::pop_front);
        column.inspect(|&column| taken[column] = true);
    }
}

#[cfg(test)]
mod tests {
    use super::Features;

    fn features(names: &str, aliases: Option<&str>) -> Features {
        let words = |text: &str| text.split(' ').map(String::from).collect();
        Features::new(words(names), aliases.map(words)).unwrap()
    }

    #[test]
    fn features_are_found_through_either_name() {
        let genes = features("CD4 CD8 CD4 LYZ", Some("g1 g2 g3 g4"));
        assert_eq!(genes.find_in(&features("g3 g9 g1", None)), [Some(2), None, Some(0), None]);
        assert_eq!(genes.find_in(&features("LYZ CD4 CD4", None)), [Some(1), None, Some(2), Some(0)]);
        // The ids share more, so they decide between the two of one symbol.
        let renamed = features("CD4 CD4 CD8A", Some("g3 g1 g2"));
        assert_eq!(genes.find_in(&renamed), [Some(1), Some(2), Some(0), None]);
    }
}
