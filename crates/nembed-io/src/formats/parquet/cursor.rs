//! A place in the rows of a table, through all its parts and row groups.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;

use ::parquet::file::reader::{FileReader, SerializedFileReader};

use super::annotations::Annotations;
use super::leaf::{Leaf, Reader};
use super::parts::Parts;
use crate::base::column::make_unique;
use crate::base::error::{bail, listed};
use crate::base::typed::{Batch, Field};
use crate::base::{Error, Result, Values};

pub(super) struct Cursor {
    /// The columns, as the first part with rows has them.
    pub fields: Vec<Field>,
    /// The columns that cannot be read.
    pub others: Vec<String>,
    /// What else is left out.
    pub notes: Vec<String>,
    pub rows: usize,
    /// How many rows have been read.
    pub position: usize,
    parts: Parts,
    /// The fields that are read.
    wanted: Vec<usize>,
    range: Option<(String, i64, i64)>,
    next_part: usize,
    part: Option<OpenPart>,
    sources: Vec<Source>,
    left_in_group: usize,
}

struct OpenPart {
    file: SerializedFileReader<File>,
    annotations: Annotations,
    leaves: Vec<Leaf>,
    others: Vec<String>,
    next_group: usize,
}

enum Source {
    Stored(Box<Reader>),
    Constant(String),
    Range(i64, i64),
}

impl OpenPart {
    fn open(parts: &Parts, part: usize) -> Result<Self> {
        let path = &parts.parts[part].path;
        let open = || Ok(SerializedFileReader::new(File::open(path)?)?);
        let file =
            open().map_err(|error: Error| if parts.parts.len() > 1 { error.at(path) } else { error })?;
        let metadata = file.metadata().file_metadata();
        let (annotations, mut leaves, mut others) = (Annotations::of(metadata), Vec::new(), Vec::new());
        for (place, descriptor) in metadata.schema_descr().columns().iter().enumerate() {
            match Leaf::new(place, metadata.schema_descr().get_column_root(place), descriptor, &annotations) {
                Ok(leaf) => leaves.push(leaf),
                Err(name) => others.push(name),
            }
        }
        others.dedup();
        let mut names: Vec<_> = leaves.iter().map(|leaf| leaf.name.clone()).collect();
        make_unique(&mut names);
        leaves.iter_mut().zip(names).for_each(|(leaf, name)| leaf.name = name);
        Ok(Self { file, annotations, leaves, others, next_group: 0 })
    }

    fn rows(&self) -> usize {
        let groups = self.file.metadata().row_groups().iter();
        groups.fold(0, |rows, group| rows.saturating_add(group.num_rows().max(0) as usize))
    }
}

impl Cursor {
    pub fn new(parts: Parts) -> Result<Self> {
        let (mut rows, mut first, mut in_any) = (0usize, None, BTreeSet::new());
        for place in 0..parts.parts.len() {
            let part = OpenPart::open(&parts, place)?;
            rows = rows.saturating_add(part.rows());
            in_any.extend(part.leaves.iter().map(|leaf| leaf.name.clone()));
            first = first.or((part.rows() > 0).then_some((place, part)));
        }
        let Some((place, OpenPart { annotations, leaves, others, .. })) = first else {
            bail!("the table is empty")
        };
        let stored: HashSet<_> = leaves.iter().map(|leaf| &leaf.name).collect();
        let field = |name: &String, holds_measurements| Field {
            name: name.clone(),
            holds_measurements,
            is_index: annotations.index.contains(name),
        };
        let mut fields: Vec<_> =
            leaves.iter().map(|leaf| field(&leaf.name, leaf.holds_measurements())).collect();
        let partition = parts.parts[place].partition.iter().filter(|(name, _)| !stored.contains(name));
        fields.extend(partition.map(|(name, _)| field(name, false)));
        // Each part's range is that of the whole frame, or of a piece of it, and nothing says which.
        let range =
            annotations.range.clone().filter(|(name, ..)| parts.parts.len() == 1 && !stored.contains(name));
        fields.extend(range.iter().map(|(name, ..)| Field { is_index: true, ..field(name, true) }));
        in_any.retain(|name| !stored.contains(name) && !others.contains(name));
        let strays = parts.strays.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let notes = [
            (!in_any.is_empty())
                .then(|| format!("left out columns that the first part lacks: {}", listed(&in_any))),
            (strays.len() > 0).then(|| format!("left out files that are not Parquet: {}", listed(strays))),
        ];
        let wanted = (0..fields.len()).collect();
        let (position, next_part, left_in_group) = (0, 0, 0);
        Ok(Self {
            fields,
            others,
            notes: notes.into_iter().flatten().collect(),
            rows,
            position,
            parts,
            wanted,
            range,
            next_part,
            part: None,
            sources: Vec::new(),
            left_in_group,
        })
    }

    /// Goes back to the first row, to read only the fields `wanted`.
    pub fn rewind(&mut self, wanted: Vec<usize>) {
        (self.wanted, self.part) = (wanted, None);
        (self.position, self.next_part, self.left_in_group) = (0, 0, 0);
    }

    /// Up to `most` more rows, or none at the end: how many there are, and each wanted field's values.
    pub fn read(&mut self, most: usize) -> Result<Option<(usize, Vec<Batch>)>> {
        let (mut rows, mut all) = (0, Vec::<Batch>::new());
        while rows < most && (self.left_in_group > 0 || self.next_group()?) {
            let count = self.left_in_group.min(most - rows);
            for (place, source) in self.sources.iter_mut().enumerate() {
                let plain = |values| Batch { values, lengths: None };
                let batch = match source {
                    Source::Stored(reader) => reader.read(count)?,
                    Source::Constant(value) => plain(Values::Text(vec![value.clone(); count])),
                    &mut Source::Range(start, step) => {
                        let label = |row: usize| start.checked_add(step.checked_mul(row as i64)?);
                        plain(Values::Integers((self.position..self.position + count).map(label).collect()))
                    }
                };
                match (all.get_mut(place), batch) {
                    (None, batch) => all.push(batch),
                    (Some(known), batch) if known.lengths.is_some() == batch.lengths.is_some() => {
                        known.values.append(batch.values);
                        known
                            .lengths
                            .iter_mut()
                            .zip(batch.lengths)
                            .for_each(|(known, more)| known.extend(more));
                    }
                    _ => bail!("a column holds lists in only some of the parts"),
                }
            }
            (rows, self.position, self.left_in_group) =
                (rows + count, self.position + count, self.left_in_group - count);
        }
        Ok((rows > 0).then_some((rows, all)))
    }

    /// Moves to the next row group that has rows, if there is one.
    fn next_group(&mut self) -> Result<bool> {
        while self.left_in_group == 0 {
            let Some(part) = self.part.as_mut().filter(|part| part.next_group < part.file.num_row_groups())
            else {
                if self.next_part == self.parts.parts.len() {
                    return Ok(false);
                }
                self.part = Some(OpenPart::open(&self.parts, self.next_part)?);
                self.next_part += 1;
                continue;
            };
            part.next_group += 1;
            let (group, file) =
                (part.file.get_row_group(part.next_group - 1)?, &self.parts.parts[self.next_part - 1]);
            self.left_in_group = group.metadata().num_rows().max(0) as usize;
            let leaves: HashMap<_, _> = part.leaves.iter().map(|leaf| (&leaf.name, leaf)).collect();
            let source = |&field: &usize| {
                let name = &self.fields[field].name;
                let partition = file.partition.iter().find(|(column, _)| column == name);
                Ok(match (leaves.get(name), partition, &self.range) {
                    (Some(leaf), ..) => Source::Stored(Box::new(leaf.reader(&*group)?)),
                    (_, Some((_, value)), _) => Source::Constant(value.clone()),
                    (.., Some((_, start, step))) => Source::Range(*start, *step),
                    // A writer that meets only nulls gives the column a type without values.
                    _ if part.others.contains(name) => Source::Constant(String::new()),
                    _ => {
                        let problem =
                            format!("this part lacks the column {}, which the first has", listed([name]));
                        return Err(Error::new(problem).at(&file.path));
                    }
                })
            };
            let wanted = self.wanted.iter().filter(|_| self.left_in_group > 0);
            self.sources = wanted.map(source).collect::<Result<_>>()?;
        }
        Ok(true)
    }
}
