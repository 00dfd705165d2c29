//! Tables whose columns have types: Parquet, JSON Lines and data frames.

use super::column::Column;
use super::error::{Error, Result, bail, shortened};
use super::layout::compact;
use super::roles::{Heading, Kind, Roles};
use super::stream::Block;
use super::values::Values;
use super::vectors;

/// What a table declares of a column.
#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub name: String,
    /// Whether it holds numbers that are neither codes nor times.
    pub holds_measurements: bool,
    pub is_index: bool,
}

/// Some rows of a column.
#[derive(Debug, Clone)]
pub(crate) struct Batch {
    /// A value for each row, or the elements of all their lists.
    pub values: Values,
    /// The length of each row's list; 0 for a missing one.
    pub lengths: Option<Vec<usize>>,
}

impl Field {
    /// What its `first` rows show of the column.
    pub fn heading(&self, first: Batch) -> Heading {
        let Batch { values, lengths } = first;
        let kind = match (&lengths, &values) {
            (Some(lengths), _) => {
                let filled = lengths.iter().copied().filter(|&length| length > 0);
                vectors::usual_length(filled.map(Some)).map_or(Kind::Ragged, Kind::Vectors)
            }
            _ if self.holds_measurements => Kind::Numbers,
            (_, Values::Text(text)) => Kind::of_text(text.iter().map(String::as_bytes)),
            _ => Kind::Labels,
        };
        let is_blank = lengths.is_some()
            || (kind == Kind::Numbers && (0..values.len()).all(|row| values.is_missing(row)));
        let first = if is_blank { Values::Numbers(Vec::new()) } else { values };
        Heading { name: self.name.clone(), is_unnamed: false, kind, first, is_index: self.is_index }
    }
}

/// Makes blocks of a table's batches, by the roles of its columns.
pub(crate) struct Assembler {
    headings: Vec<Heading>,
    roles: Roles,
    /// The columns that have a role, in order.
    pub wanted: Vec<usize>,
}

impl Assembler {
    pub fn new(headings: Vec<Heading>, roles: Roles) -> Self {
        let mut wanted = [&roles.features[..], &roles.labels, &roles.row_names].concat();
        wanted.sort_unstable();
        wanted.dedup();
        Self { headings, roles, wanted }
    }

    /// `batches` has so many `rows` of each wanted column. `place` says where in the input one of them lies.
    pub fn block(
        &self,
        rows: usize,
        batches: &[Batch],
        place: &dyn Fn(usize) -> String,
        done: f64,
    ) -> Result<Block> {
        let batch = |col: usize| &batches[self.wanted.partition_point(|&known| known < col)];
        let (cols, mut feature) = (self.roles.width, 0);
        let mut matrix = vec![0.0; rows * cols];
        for &col in &self.roles.features {
            let (width, numbers) = numbers(&self.headings[col], batch(col), place)?;
            for (row, numbers) in matrix.chunks_mut(cols).zip(numbers.chunks(width)) {
                row[feature..feature + width].copy_from_slice(numbers);
            }
            feature += width;
        }
        let column = |&col: &usize| match batch(col) {
            Batch { values, lengths: None } => Ok(Column::new(&self.headings[col].name, values.clone())),
            _ => bail!(
                "the column {} holds lists, which cannot be labels",
                shortened(&self.headings[col].name)
            ),
        };
        let levels = self.roles.row_names.iter().map(column).collect::<Result<Vec<_>>>()?;
        let name = |row| levels.iter().map(|level| level.values.text_at(row)).collect::<Vec<_>>().join("_");
        Ok(Block {
            names: (!levels.is_empty()).then(|| (0..rows).map(name).collect()),
            labels: self.roles.labels.iter().map(column).collect::<Result<_>>()?,
            ..Block::new(compact(rows, cols, matrix)?, done)
        })
    }
}

/// Where row `row` lies in a table that has no lines.
pub(crate) fn row_place(row: usize) -> String {
    format!("row {row} (counted from 0)")
}

/// How many features a column gives, and their values row by row.
fn numbers(heading: &Heading, batch: &Batch, place: &dyn Fn(usize) -> String) -> Result<(usize, Vec<f64>)> {
    let name = shortened(&heading.name);
    let at = |row: usize, problem: Error| {
        Error::new(format!("the vector of column {name} in {} {problem}", place(row)))
    };
    let mut all = Vec::new();
    match (heading.kind, &batch.lengths, &batch.values) {
        (Kind::Vectors(length), None, Values::Text(cells)) => {
            for (row, cell) in cells.iter().enumerate() {
                vectors::parse(cell.as_bytes(), length, &mut all).map_err(|problem| at(row, problem))?;
            }
            Ok((length, all))
        }
        (Kind::Vectors(length), Some(lengths), values) => {
            let mut elements = plain_numbers(values, &name)?.into_iter();
            for (row, &found) in lengths.iter().enumerate() {
                all.extend(elements.by_ref().take(found));
                vectors::pad(&mut all, row * length, length).map_err(|problem| at(row, problem))?;
            }
            Ok((length, all))
        }
        (Kind::Numbers | Kind::Blank, None, values) => Ok((1, plain_numbers(values, &name)?)),
        _ => bail!("the column {name} holds lists in only some of the parts"),
    }
}

fn plain_numbers(values: &Values, name: &str) -> Result<Vec<f64>> {
    // Decimals of over 64 bits are text, and so is a part's column that has only nulls.
    let parse = |cell: &String| if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok() };
    let numbers = values.to_numbers().or_else(|| values.to_text().iter().map(parse).collect());
    numbers.ok_or_else(|| Error::new(format!("the column {name} holds text in some of its rows")))
}
