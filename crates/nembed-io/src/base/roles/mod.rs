//! Which columns of a table are features, which are labels, and which name the rows.

mod descriptors;
mod features;
mod heading;
mod programs;
mod sides;
mod table;

use std::collections::HashSet;

use descriptors::{Descriptor, descriptors};
pub(crate) use heading::{Heading, Kind};
use programs::Known;
use table::Table;

use super::dataset::{Content, Format, Orientation};
use super::error::{Error, Result, bail, listed};
use super::options::{Purpose, ReadOptions};
use super::select::Finder;
use super::stream::{Block, Stream};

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
            descriptors[col].get_or_insert(Descriptor::Aside);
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
