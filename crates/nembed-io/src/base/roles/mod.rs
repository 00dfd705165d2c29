//! Which columns of a table are features, which are labels, and which name the rows.

mod descriptors;
mod features;
mod heading;
mod programs;
mod sides;

use std::collections::HashSet;

use descriptors::{Descriptor, descriptors};
pub(crate) use heading::{Heading, Kind};
use programs::Known;

use super::dataset::{Content, Format, Orientation};
use super::error::{Error, Result, bail, listed};
use super::names::{among, names_ids, names_rows};
use super::options::{Purpose, ReadOptions};
use super::select::Finder;
use super::stream::{Block, Stream};
use super::values::Values;

pub(crate) struct Roles {
    /// The columns whose values, joined by underscores, name the rows.
    pub row_names: Vec<usize>,
    pub features: Vec<usize>,
    pub labels: Vec<usize>,
    pub orientation: Orientation,
    pub notes: Vec<String>,
    /// The number of features, with each element of a vector counted.
    pub width: usize,
    feature_names: Option<Vec<String>>,
    names_heading: Option<String>,
    content: Content,
}

impl Roles {
    /// Gives each column its role, and takes from `options` what that settles.
    pub fn assign(
        columns: &[Heading],
        has_header: bool,
        options: &mut ReadOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let is_data = purpose == Purpose::Data && !options.distances;
        let known = if is_data { Known::of(columns, has_header, options.samples) } else { Known::default() };
        let (orientation, note) = match (options.samples, known.turned_by) {
            (Some(side), _) => (side, None),
            (None, Some(program)) => (
                Orientation::Columns,
                Some(format!("this is a table of {program}, so the columns are the samples")),
            ),
            (None, None) => sides::guess(columns),
        };
        let is_turned = orientation == Orientation::Columns;
        let mut descriptors = descriptors(columns, has_header, is_turned);
        for &col in &known.describing {
            descriptors[col].get_or_insert(Descriptor::Id);
        }
        let mut table = Table { columns, descriptors, left_out: Vec::new(), notes: Vec::from_iter(note) };
        let names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
        let finder = Finder::new(&names, &[], names.len());
        let (mut chosen, mut named) = (Vec::new(), None);
        if is_turned {
            // The other options name features, which are rows here.
            table.left_out = options.drop.iter().filter_map(|name| finder.find(name)).collect();
            options.drop.retain(|name| finder.find(name).is_none());
        } else {
            chosen = finder.find_all(&options.labels, "--labels")?;
            options.labels = chosen.iter().map(|&col| names[col].clone()).collect();
            table.left_out =
                [finder.find_all(&std::mem::take(&mut options.drop), "--drop")?, chosen.clone()].concat();
            if !options.features.is_empty() {
                let found = features::named(columns, &finder, &options.features, &table.left_out)?;
                options.features = found.still_wanted.clone();
                named = Some(found);
            }
        }
        let (features, as_features) = match &named {
            Some(named) => (named.features.clone(), &named.labels[..]),
            None => (table.default_features(options, is_turned, purpose)?, &[][..]),
        };
        if features.is_empty() && as_features.is_empty() {
            bail!(
                "no column of numbers is left to be a feature; name the columns to use, text too, with --features: {}",
                listed(&names)
            );
        }
        table.left_out.extend(as_features);
        let is_feature: HashSet<_> = features.iter().copied().collect();
        let others: Vec<_> = table.free().filter(|col| !is_feature.contains(col)).collect();
        let is_named_by_program =
            !known.naming.is_empty() && known.naming.iter().all(|col| others.contains(col));
        let row_names = match is_turned {
            _ if is_named_by_program => known.naming,
            true => table.feature_names(&others),
            false => table.sample_names(&others, purpose),
        };
        let names_heading = match row_names[..] {
            [only] if !is_turned && columns[only].has_own_name() => Some(columns[only].name.clone()),
            _ => None,
        };
        let is_vector = |&col: &usize| matches!(columns[col].kind, Kind::Vectors(_));
        let has_vectors = features.iter().any(is_vector);
        let keeps_numbers = purpose == Purpose::Map || (has_vectors && named.is_none());
        let mut labels = table.labels(&others, &row_names, keeps_numbers);
        // Proteomics describes a feature by several numbers for each sample, which nobody wants as labels.
        labels.retain(|&col| {
            !is_turned
                || columns[col].kind == Kind::Labels
                || table.descriptors[col] == Some(Descriptor::Locus)
        });
        if purpose == Purpose::Data {
            table.explain(&others, &labels, is_turned, options.samples.is_none());
        }
        labels.extend(chosen.iter().chain(as_features));
        labels.sort_unstable();

        let feature_names: Vec<_> = features.iter().flat_map(|&col| columns[col].feature_names()).collect();
        let is_named = has_header || (!is_turned && !options.features.is_empty());
        let is_embedding = has_vectors && features.len() + as_features.len() == 1;
        let content = known.content.filter(|_| is_turned == known.turned_by.is_some());
        Ok(Self {
            row_names,
            features,
            labels,
            orientation,
            notes: table.notes,
            width: feature_names.len(),
            feature_names: is_named.then_some(feature_names),
            names_heading,
            content: if is_embedding { Content::Embedding } else { content.unwrap_or(Content::Unknown) },
        })
    }

    /// As [`Roles::assign`], for a table that also has the `unreadable` columns.
    pub fn assign_beside(
        columns: &[Heading],
        has_header: bool,
        unreadable: &[String],
        options: &mut ReadOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        options.drop.retain(|name| !unreadable.contains(name));
        let mut roles = Self::assign(columns, has_header, options, purpose);
        if !unreadable.is_empty() {
            let what = format!(
                "columns that are neither numbers nor text, such as maps of keys and lists of words: {}",
                listed(unreadable)
            );
            roles = roles.map_err(|error| Error::new(format!("{error}. It also has {what}")));
            roles.iter_mut().for_each(|roles| roles.notes.push(format!("left out {what}")));
        }
        roles
    }

    /// The stream of the blocks that `read` makes with these roles.
    pub fn stream<B>(mut self, format: Format, read: impl FnOnce(Self) -> B) -> Stream
    where
        B: Iterator<Item = Result<Block>> + Send + 'static,
    {
        let (names, notes) = (self.feature_names.take(), std::mem::take(&mut self.notes));
        let names_heading = self.names_heading.take();
        let (width, orientation, content) = (self.width, self.orientation, self.content);
        let mut stream = Stream::new(format, width, read(self)).oriented(Some(orientation));
        (stream.about.col_names, stream.about.notes, stream.about.content) = (names, notes, content);
        stream.about.names_heading = names_heading;
        stream
    }
}

struct Table<'a> {
    columns: &'a [Heading],
    descriptors: Vec<Option<Descriptor>>,
    /// The columns that an option has given another use, or none.
    left_out: Vec<usize>,
    notes: Vec<String>,
}

impl Table<'_> {
    fn free(&self) -> impl Iterator<Item = usize> {
        let left_out: HashSet<_> = self.left_out.iter().copied().collect();
        (0..self.columns.len()).filter(move |col| !left_out.contains(col))
    }

    fn default_features(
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
    fn sample_names(&self, others: &[usize], purpose: Purpose) -> Vec<usize> {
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
    fn feature_names(&self, others: &[usize]) -> Vec<usize> {
        let rank = |col: usize| match (self.columns[col].kind, self.descriptors[col]) {
            (Kind::Labels, _) => Some(if self.columns[col].distinctness() > 0.5 { 0 } else { 2 }),
            (_, Some(Descriptor::RowName | Descriptor::Id)) => Some(1),
            (_, Some(Descriptor::RowNumber)) => Some(3),
            _ => None,
        };
        Vec::from_iter(others.iter().filter_map(|&col| Some((rank(col)?, col))).min().map(|(_, col)| col))
    }

    fn labels(&self, others: &[usize], row_names: &[usize], keeps_numbers: bool) -> Vec<usize> {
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
    fn explain(&mut self, others: &[usize], labels: &[usize], is_turned: bool, side_was_guessed: bool) {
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
