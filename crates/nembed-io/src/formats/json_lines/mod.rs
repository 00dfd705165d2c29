//! JSON Lines: a record on each line. Its keys are the columns of a table.

mod columns;
mod records;

use std::collections::HashSet;

use columns::Schema;
use records::{Record, Records};

use crate::base::error::{bail, listed};
use crate::base::limits::require_memory;
use crate::base::options::Purpose;
use crate::base::roles::{Kind, Roles};
use crate::base::stream::Stream;
use crate::base::text::{Lines, Text};
use crate::base::typed::{Assembler, Batch};
use crate::base::{Column, Format, ReadOptions, Result};

/// How many records settle the columns and their types.
const SAMPLE: usize = 1000;

/// Whether `head` begins as JSON does. A line such as `[1, 2]` or `{1,2}` is a vector in a table.
pub(crate) fn is_json(head: &[u8]) -> bool {
    let Some((start, line)) = records::lines(head).next() else { return false };
    let holds_more_than_numbers = |line: serde_json::Value| {
        line.as_array().is_some_and(|cells| !cells.iter().all(|cell| cell.is_number() || cell.is_null()))
    };
    match head[start..].trim_ascii_start() {
        // Single quotes are Python's print of a record, whose error should name JSON.
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [b'"' | b'\'' | b'}', ..]),
        [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{', ..]) => true,
        [b'[', b'\r' | b'\n', ..] => true,
        [b'[', ..] => records::parse(line).is_ok_and(holds_more_than_numbers),
        _ => false,
    }
}

pub(crate) fn open(mut text: Text, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    let (records, start) = Records::begin(text.head()?, options.header)?;
    text.take(start);
    let first = records.read(&text.peek()?, SAMPLE)?;
    let schema = Schema::of(&first)?;
    let heading = |col: usize| {
        let heading = schema.fields[col].heading(schema.batch(col, &first)?);
        Ok(if schema.is_blank(col) { heading.of_kind(Kind::Blank) } else { heading })
    };
    let headings: Vec<_> = (0..schema.fields.len()).map(heading).collect::<Result<_>>()?;
    let roles = Roles::assign_beside(&headings, records.have_names(), &schema.others, options, purpose)?;
    Ok(roles.stream(Format::JsonLines, |roles| {
        let (width, assembler) = (roles.width, Assembler::new(headings, roles));
        let block = move |lines: Lines| {
            let rows = records.read(&lines, usize::MAX)?;
            // A short record stands for a whole row.
            require_memory(32.0 * rows.len() as f64 * (width + assembler.wanted.len()) as f64)?;
            let batches: Vec<_> =
                assembler.wanted.iter().map(|&col| schema.batch(col, &rows)).collect::<Result<_>>()?;
            let place = |row: usize| format!("line {}", rows[row].line);
            Ok((assembler.block(rows.len(), &batches, &place, lines.done)?, schema.unknown_keys(&rows)))
        };
        let mut told = HashSet::new();
        text.parse(None, block).map(move |parsed| {
            let (mut block, mut late) = parsed?;
            late.retain(|key| told.insert(key.clone()));
            let note = || format!("left out keys that the first records lack: {}", listed(&late));
            block.notes.extend((!late.is_empty()).then(note));
            Ok(block)
        })
    }))
}

/// Every column but the lists.
pub(crate) fn columns(text: &mut Text) -> Result<Vec<Column>> {
    let (records, start) = Records::begin(text.head()?, None)?;
    text.take(start);
    let rows: Vec<Record> = records.read(&text.read_lines()?, usize::MAX)?;
    let (schema, mut columns) = (Schema::of(&rows)?, Vec::new());
    for (col, field) in schema.fields.iter().enumerate() {
        if let Batch { values, lengths: None } = schema.batch(col, &rows)? {
            columns.push(Column::new(if records.have_names() { &field.name } else { "" }, values));
        }
    }
    if columns.is_empty() {
        bail!("its records hold only lists, which cannot be labels");
    }
    Ok(columns)
}
