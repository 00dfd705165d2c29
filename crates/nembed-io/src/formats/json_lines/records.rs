//! From lines of JSON to flat records.

use std::collections::HashMap;

use serde_json::Value;

use crate::base::Result;
use crate::base::column::make_unique;
use crate::base::error::{bail, shortened};
use crate::base::text::{Lines, count_lines};

/// The values of one line, by key. A key inside an object is called `outer.inner`, as in Parquet.
pub(super) struct Record {
    /// Its number in the file.
    pub line: usize,
    /// Each value has its place among those of the line.
    pub values: HashMap<String, (usize, Value)>,
}

/// How a file's lines name their values.
pub(super) enum Records {
    Objects,
    /// Lines of lists, below one that names their places.
    Headed(Vec<String>),
    /// Lines of lists, whose places are counted from 1.
    Lists,
}

impl Records {
    /// The kind of records that `head` begins, and where the first of them lies.
    pub fn begin(head: &[u8], header: Option<bool>) -> Result<(Self, usize)> {
        let mut lines = lines(head);
        let Some((at, line)) = lines.next() else { bail!("the file is empty") };
        let (first, second) = (parse(line), lines.next());
        let is_document = match (&first, second) {
            (Ok(value), None) => holds_a_table(value),
            (Ok(_), Some(_)) => false,
            // A value that goes on in the next line is not a broken record, unless that line is a record.
            (Err(error), Some((_, next))) => {
                line.starts_with(b"[") || (error.is_eof() && !next.starts_with(b"{"))
            }
            (Err(_), None) => false,
        };
        if is_document {
            bail!(
                "this is one JSON document, and only JSON Lines, with a record on each line, can be read; convert \
                 it with `jq -c '.[]'` or pandas.read_json(path).to_json(out, orient=\"records\", lines=True)"
            );
        }
        Ok(match first {
            Ok(Value::Array(cells)) if header.unwrap_or(cells.iter().all(Value::is_string)) => {
                let mut names: Vec<_> = cells.iter().map(text).collect();
                make_unique(&mut names);
                (Self::Headed(names), second.map_or(at + line.len(), |(next, _)| next))
            }
            Ok(Value::Array(_)) => (Self::Lists, 0),
            _ => (Self::Objects, 0),
        })
    }

    pub fn have_names(&self) -> bool {
        !matches!(self, Self::Lists)
    }

    /// The first `most` records of `block`.
    pub fn read(&self, block: &Lines, most: usize) -> Result<Vec<Record>> {
        let (mut number, mut counted) = (block.number_at(0), 0);
        let record = |(at, line): (usize, &[u8])| {
            number += count_lines(&block.text[std::mem::replace(&mut counted, at)..at]);
            let mut record = Record { line: number, values: HashMap::new() };
            match (parse(line), self) {
                (Ok(Value::Object(members)), Self::Objects) => {
                    members.into_iter().for_each(|(key, value)| record.add(key, value));
                }
                (Ok(Value::Array(cells)), Self::Headed(names)) if cells.len() == names.len() => {
                    names.iter().zip(cells).for_each(|(name, value)| record.add(name.clone(), value));
                }
                (Ok(Value::Array(cells)), Self::Lists) => {
                    (1..).zip(cells).for_each(|(place, value)| record.add(place.to_string(), value));
                }
                (Ok(_), _) => bail!(
                    "line {number}: {} is not a record like the first; correct it",
                    shortened(&String::from_utf8_lossy(line))
                ),
                (Err(error), _) if error.is_eof() => {
                    bail!("line {number}: its JSON record does not end; is the file truncated?")
                }
                (Err(error), _) => {
                    let cause = error.to_string().replace("line 1 ", "");
                    bail!("line {number} is not one JSON record ({cause}); correct it")
                }
            }
            Ok(record)
        };
        lines(&block.text).take(most).map(record).collect()
    }
}

impl Record {
    fn add(&mut self, key: String, value: Value) {
        match value {
            Value::Object(members) => {
                members.into_iter().for_each(|(inner, value)| self.add(format!("{key}.{inner}"), value));
            }
            value => drop(self.values.insert(key, (self.values.len(), value))),
        }
    }

    /// The value of `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// The keys and their values, in the order of the line.
    pub fn members(&self) -> Vec<(&String, &Value)> {
        let mut members: Vec<_> =
            self.values.iter().map(|(key, (place, value))| (place, key, value)).collect();
        members.sort_unstable_by_key(|&(place, key, _)| (place, key));
        members.into_iter().map(|(_, key, value)| (key, value)).collect()
    }
}

/// Whether one value holds many rows, as the documents of pandas' `to_json` do.
fn holds_a_table(value: &Value) -> bool {
    let lists_rows = |value: &Value| {
        value.as_array().is_some_and(|list| list.iter().any(|row| row.is_array() || row.is_object()))
    };
    match value {
        Value::Object(members) if members.len() > 1 && members.values().all(Value::is_array) => true,
        Value::Object(members) => members.values().any(lists_rows) || members.values().all(Value::is_object),
        _ => lists_rows(value),
    }
}

/// A value as a cell of text.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// The lines that are neither blank, comments nor Markdown's fences, each with its place in `text`.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    let placed = ends.scan(0, |next, end| {
        let start = std::mem::replace(next, end + 1);
        Some((start, text[start..end].trim_ascii()))
    });
    placed.filter(|(_, line)| !matches!(line, [] | [b'#' | b'`', ..] | [b'/', b'/', ..]))
}

/// Python's `json` writes a missing number as `NaN`, which JSON does not allow. That is read as null.
pub(super) fn parse(line: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(line).or_else(|_| {
        let (mut valid, mut rest, mut is_quoted) = (Vec::with_capacity(line.len()), line, false);
        loop {
            let (written, length) = match rest {
                [] => return serde_json::from_slice(&valid),
                [b'N', b'a', b'N', ..] if !is_quoted => (&b"null"[..], 3),
                [b'\\', _, ..] => (&rest[..2], 2),
                _ => (&rest[..1], 1),
            };
            is_quoted ^= written == b"\"";
            valid.extend_from_slice(written);
            rest = &rest[length..];
        }
    })
}
