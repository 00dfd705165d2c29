//! Parquet tables, through the `parquet` crate's column readers and writers.

mod annotations;
mod cursor;
mod leaf;
mod maps;
mod parts;
mod splits;
mod write;

use ::parquet::errors::ParquetError;
use cursor::Cursor;
pub(crate) use parts::{Parts, is_parquet};
pub(crate) use write::Writer;

use crate::base::limits::require_memory;
use crate::base::options::Purpose;
use crate::base::roles::{Heading, Kind, Roles};
use crate::base::stream::{BLOCK_VALUES, Stream};
use crate::base::typed::{Assembler, Batch, Field, row_place};
use crate::base::{Column, Error, Format, ReadOptions, Result};

/// How many rows settle the roles of the columns.
pub(crate) const SAMPLE: usize = 200;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::External(cause) => match cause.downcast::<std::io::Error>() {
                Ok(error) => (*error).into(),
                Err(cause) => Self::new(format!("the Parquet file is damaged ({cause})")),
            },
            other => Self::new(format!(
                "the Parquet file is truncated, damaged or of a kind that cannot be read ({other})"
            )),
        }
    }
}

pub(crate) fn open(parts: Parts, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    let mut cursor = Cursor::new(parts)?;
    let (_, first) = cursor.read(SAMPLE)?.unwrap_or_default();
    let headings = headings(&cursor.fields, first);
    let mut roles = Roles::assign_beside(&headings, true, &cursor.others, options, purpose)?;
    roles.notes.append(&mut cursor.notes);
    let (width, size) = (roles.width, (cursor.rows, 4.0 * cursor.rows as f64 * roles.width as f64));
    let mut stream = roles.stream(Format::Parquet, |roles| {
        let assembler = Assembler::new(headings, roles);
        let step = BLOCK_VALUES.div_ceil(width + assembler.wanted.len());
        cursor.rewind(assembler.wanted.clone());
        std::iter::from_fn(move || {
            let batches = cursor.read(step).transpose()?;
            let (end, done) = (cursor.position, cursor.position as f64 / cursor.rows as f64);
            Some(batches.and_then(|(rows, batches)| {
                assembler.block(rows, &batches, &|row| row_place(end - rows + row), done)
            }))
        })
    });
    stream.about.size = Some(size);
    Ok(stream)
}

/// Every column but the lists, and which of them are pandas' index.
pub(crate) fn columns(parts: Parts) -> Result<(Vec<Column>, Vec<usize>)> {
    let mut cursor = Cursor::new(parts)?;
    let (_, first) = cursor.read(1)?.unwrap_or_default();
    let plain: Vec<_> = (0..first.len()).filter(|&field| first[field].lengths.is_none()).collect();
    require_memory(64.0 * cursor.rows as f64 * plain.len() as f64)?;
    cursor.rewind(plain.clone());
    let (_, batches) = cursor.read(usize::MAX)?.unwrap_or_default();
    let fields: Vec<_> = plain.iter().map(|&field| &cursor.fields[field]).collect();
    let columns = fields.iter().zip(batches).map(|(field, batch)| Column::new(&field.name, batch.values));
    Ok((columns.collect(), (0..fields.len()).filter(|&col| fields[col].is_index).collect()))
}

fn headings(fields: &[Field], first: Vec<Batch>) -> Vec<Heading> {
    // Spark writes a sparse vector as the lists `indices` and `values`, and a dense one with no indices.
    let filled = fields.iter().zip(&first).filter(|(_, batch)| !batch.values.is_empty());
    let sparse: Vec<_> = filled.filter_map(|(field, _)| field.name.strip_suffix(".indices")).collect();
    let heading = |(field, first): (&Field, Batch)| {
        let is_sparse = first.lengths.is_some()
            && field.name.rsplit_once('.').is_some_and(|(vector, _)| sparse.contains(&vector));
        let heading = field.heading(first);
        if is_sparse { heading.of_kind(Kind::Ragged) } else { heading }
    };
    fields.iter().zip(first).map(heading).collect()
}
