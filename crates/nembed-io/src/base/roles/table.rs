//! A table whose columns are being given their roles.

use std::collections::HashSet;

use super::descriptors::Descriptor;
use super::heading::{Heading, Kind};
use super::{features, sides};
use crate::base::error::{Result, listed};
use crate::base::names::{among, names_ids, names_rows};
use crate::base::options::{Purpose, ReadOptions};
use crate::base::values::Values;

pub(super) struct Table<'a> {
    pub columns: &'a [Heading],
    pub descriptors: Vec<Option<Descriptor>>,
    /// The columns that an option has given another use, or none.
    pub left_out: Vec<usize>,
    pub notes: Vec<String>,
}

impl Table<'_> {
    pub fn free(&self) -> impl Iterator<Item = usize> {
        let left_out: HashSet<_> = self.left_out.iter().copied().collect();
        (0..self.columns.len()).filter(move |col| !left_out.contains(col))
    }

    pub fn default_features(
        &mut self,
        options: &ReadOptions,
        is_turned: bool,
        purpose: Purpose,
    ) -> Result<Vec<usize>> {
        let columns = self.columns;
        let expected: HashSet<_> = options.expected.iter().filter(|_| !is_turned).collect();
        let is_expected = |col: usize| expected.contains(&columns[col].name);
        let measures = |&col: &usize| match columns[col].kind {
            Kind::Numbers | Kind::Blank if is_expected(col) => true,
            Kind::Numbers => self.descriptors[col].is_none(),
            // A sample must not go unnoticed for being empty, and one triangle of distances has an empty column.
            Kind::Blank => {
                (is_turned || options.distances)
                    && !columns[col].is_unnamed
                    && self.descriptors[col].is_none()
            }
            _ => false,
        };
        let numeric: Vec<_> = self.free().filter(measures).collect();
        let axes =
            (purpose == Purpose::Map && options.layer.is_none()).then(|| features::axes(columns, &numeric));
        if let Some(axes) = axes.flatten() {
            return Ok(axes);
        }
        if options.layer.is_none() && numeric.iter().any(|&col| is_expected(col)) {
            return Ok(numeric);
        }
        if let Some(col) = features::vectors(columns, self.free(), numeric.len(), options.layer.as_deref())? {
            self.notes
                .push(format!("the features are the vectors in the column {}", listed([&columns[col].name])));
            return Ok(vec![col]);
        }
        for name in
            numeric.iter().map(|&col| &columns[col].name).filter(|_| !is_turned && purpose == Purpose::Data)
        {
            if among(&name.to_lowercase(), "class cluster label labels target") {
                self.notes.push(format!(
                    "the column {name} was read as a feature; if it holds labels, use --labels {name}"
                ));
            }
        }
        Ok(numeric)
    }

    /// The columns among `others` that name the rows, which are the samples.
    pub fn sample_names(&self, others: &[usize], purpose: Purpose) -> Vec<usize> {
        let levels: Vec<_> = others.iter().copied().filter(|&col| self.columns[col].is_index).collect();
        if levels.len() > 1 {
            return levels;
        }
        let leads = |col: usize| {
            let is_index = |col: usize| {
                matches!(self.descriptors[col], Some(Descriptor::RowNumber | Descriptor::RowName))
            };
            (0..col).all(|before| is_index(before) || self.columns[before].kind == Kind::Blank)
        };
        let is_prose = |text: &str| text.split_whitespace().nth(2).is_some();
        let rank = |col: usize| {
            let (column, descriptor) = (&self.columns[col], self.descriptors[col]);
            let is_text = column.kind == Kind::Labels && matches!(column.first, Values::Text(_));
            match descriptor {
                _ if (column.is_index && column.has_own_name())
                    || (purpose == Purpose::Map && column.name == "sample") =>
                {
                    Some(0)
                }
                Some(Descriptor::RowName) => Some(if is_text { 1 } else { 3 }),
                None if is_text && (names_rows(&column.name) || leads(col)) => {
                    column.is_distinct().then_some(if column.mostly(is_prose) { 5 } else { 1 })
                }
                None if is_text && names_ids(&column.name) => column.is_distinct().then_some(2),
                Some(Descriptor::Id) if leads(col) => column.is_distinct().then_some(4),
                Some(Descriptor::RowNumber) => Some(6),
                _ => None,
            }
        };
        Vec::from_iter(others.iter().filter_map(|&col| Some((rank(col)?, col))).min().map(|(_, col)| col))
    }

    /// The column among `others` that names the rows, which are the features.
    pub fn feature_names(&self, others: &[usize]) -> Vec<usize> {
        let rank = |col: usize| match (self.columns[col].kind, self.descriptors[col]) {
            (Kind::Labels, _) => Some(if self.columns[col].distinctness() > 0.5 { 0 } else { 2 }),
            (_, Some(Descriptor::RowName | Descriptor::Id)) => Some(1),
            (_, Some(Descriptor::RowNumber)) => Some(3),
            _ => None,
        };
        Vec::from_iter(others.iter().filter_map(|&col| Some((rank(col)?, col))).min().map(|(_, col)| col))
    }

    pub fn labels(&self, others: &[usize], row_names: &[usize], keeps_numbers: bool) -> Vec<usize> {
        /// Text such as `[0, 5]` may be the name of a class.
        const SHORT: usize = 4;
        let is_label = |&col: &usize| match (self.columns[col].kind, self.descriptors[col]) {
            (_, Some(Descriptor::RowNumber)) => false,
            // What is called `patient_id` keeps its column, even where it also serves as the names. So does an `id`
            // of numbers, since the names are text and would not join with it.
            _ if row_names == [col] => {
                let Heading { name, kind, first, .. } = &self.columns[col];
                let is_text = *kind == Kind::Labels && matches!(first, Values::Text(_));
                (names_ids(name) && !names_rows(name)) || (name.eq_ignore_ascii_case("id") && !is_text)
            }
            (Kind::Labels | Kind::Blank, _) | (_, Some(_)) => true,
            (Kind::Numbers, None) => keeps_numbers,
            (Kind::Vectors(length), None) => {
                length <= SHORT && matches!(self.columns[col].first, Values::Text(_))
            }
            (Kind::Ragged, None) => false,
        };
        others.iter().copied().filter(is_label).collect()
    }

    /// Says what became of the `others`, which are not features.
    pub fn explain(&mut self, others: &[usize], labels: &[usize], is_turned: bool, side_was_guessed: bool) {
        let (columns, descriptors) = (self.columns, &self.descriptors);
        let is_label = |col: usize| labels.binary_search(&col).is_ok();
        let mut say = |words: &str, test: &dyn Fn(usize) -> bool| {
            let names: Vec<_> =
                others.iter().filter(|&&col| test(col)).map(|&col| &columns[col].name).collect();
            self.notes.extend((!names.is_empty()).then(|| format!("{words}: {}", listed(names))));
        };
        let describes = |col: usize| {
            columns[col].kind == Kind::Numbers && descriptors[col].is_some() && !columns[col].is_index
        };
        if is_turned {
            let is_text = |col: usize| columns[col].kind == Kind::Labels && is_label(col);
            return say("read as descriptions of the features, not as samples", &|col| {
                describes(col) || is_text(col)
            });
        }
        say("read as row names or numbers, not features", &|col| describes(col) && !is_label(col));
        say("read as labels, not features", &|col| is_label(col) && columns[col].kind != Kind::Blank);
        say("empty in the first rows, so not features", &|col| {
            columns[col].kind == Kind::Blank && !columns[col].is_unnamed
        });
        say("left out columns of lists", &|col| {
            matches!(columns[col].kind, Kind::Vectors(_) | Kind::Ragged) && !is_label(col)
        });
        let doubt = sides::LOOK_LIKE_GENES.to_owned();
        if side_was_guessed && descriptors.contains(&Some(Descriptor::Locus)) && !self.notes.contains(&doubt)
        {
            self.notes.push(doubt);
        }
    }
}
