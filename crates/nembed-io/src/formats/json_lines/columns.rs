//! From records to columns, each of one type.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::records::{Record, text};
use crate::base::error::{bail, shortened};
use crate::base::limits::require_memory;
use crate::base::typed::{Batch, Field};
use crate::base::values::is_missing;
use crate::base::{Error, Result, Values};

/// The columns that the first records have.
pub(super) struct Schema {
    pub fields: Vec<Field>,
    /// The type of most of each field's values; none if it has only nulls.
    types: Vec<Option<Type>>,
    /// The keys of lists that hold anything but numbers.
    pub others: Vec<String>,
    keys: HashSet<String>,
}

/// Of two types that are equally common in a column, the later one is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Other,
    Text,
    Truth,
    Number,
    Vector,
}

impl Type {
    const ALL: [Self; 5] = [Self::Other, Self::Text, Self::Truth, Self::Number, Self::Vector];

    /// None for a value that says nothing.
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Null => return None,
            Value::String(text) if is_missing(text.as_bytes()) => return None,
            Value::Array(list) if list.is_empty() => return None,
            Value::Array(list) if list.iter().all(|element| element.is_number() || element.is_null()) => {
                Self::Vector
            }
            Value::Array(_) | Value::Object(_) => Self::Other,
            Value::String(_) => Self::Text,
            Value::Bool(_) => Self::Truth,
            Value::Number(_) => Self::Number,
        })
    }
}

impl Schema {
    pub fn of(records: &[Record]) -> Result<Self> {
        let (mut places, mut counts) = (HashMap::new(), Vec::new());
        for (key, value) in records.iter().flat_map(Record::members) {
            let place = *places.entry(key).or_insert_with(|| {
                counts.push((key, [0usize; Type::ALL.len()]));
                counts.len() - 1
            });
            Type::of(value).into_iter().for_each(|found| counts[place].1[found as usize] += 1);
        }
        if counts.is_empty() {
            bail!("the file has no JSON record with a value");
        }
        require_memory(32.0 * records.len() as f64 * counts.len() as f64)?;
        let keys = places.into_keys().cloned().collect();
        let mut schema = Self { fields: Vec::new(), types: Vec::new(), others: Vec::new(), keys };
        for (key, counts) in counts {
            let found = Type::ALL.into_iter().filter(|&found| counts[found as usize] > 0);
            match found.max_by_key(|&found| counts[found as usize]) {
                Some(Type::Other) => schema.others.push(key.clone()),
                usual => {
                    let holds_measurements = usual == Some(Type::Number);
                    schema.fields.push(Field { name: key.clone(), holds_measurements, is_index: false });
                    schema.types.push(usual);
                }
            }
        }
        Ok(schema)
    }

    pub fn is_blank(&self, col: usize) -> bool {
        self.types[col].is_none()
    }

    /// The keys that have a value in `records` and that the first records lack.
    pub fn unknown_keys(&self, records: &[Record]) -> Vec<String> {
        let members = records.iter().flat_map(|record| &record.values);
        let unknown = members.filter(|(key, (_, value))| !value.is_null() && !self.keys.contains(*key));
        unknown.map(|(key, _)| key).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// The column `col` of `records`.
    pub fn batch(&self, col: usize, records: &[Record]) -> Result<Batch> {
        let key = &self.fields[col].name;
        let cells = || records.iter().map(|record| record.get(key));
        let wrong = |record: &Record, value: &Value, expected: &str| {
            Error::new(format!(
                "line {}: {} has {}, which is not {expected}; correct it, or set the column aside with --drop",
                record.line,
                shortened(key),
                shortened(&value.to_string())
            ))
        };
        if self.types[col] == Some(Type::Vector) {
            let (mut elements, mut lengths) = (Vec::new(), Vec::new());
            for record in records {
                let list = match record.get(key) {
                    Some(Value::Array(list)) => &list[..],
                    Some(value) if Type::of(value).is_some() => return Err(wrong(record, value, "a list")),
                    _ => &[],
                };
                for element in list {
                    elements.push(number(element).ok_or_else(|| wrong(record, element, "a number"))?);
                }
                lengths.push(list.len());
            }
            return Ok(Batch { values: Values::Numbers(elements), lengths: Some(lengths) });
        }
        let spelled = || Values::Text(cells().map(|cell| cell.map(text).unwrap_or_default()).collect());
        let values = match self.types[col] {
            Some(Type::Number) => {
                let whole = (each(cells(), Value::as_i64).map(Values::Integers))
                    .or_else(|| each(cells(), Value::as_u64).map(Values::Unsigned));
                let read = |record: &Record| match record.get(key) {
                    Some(value) => number(value).ok_or_else(|| wrong(record, value, "a number")),
                    None => Ok(f64::NAN),
                };
                match whole {
                    Some(whole) => whole,
                    None => Values::Numbers(records.iter().map(read).collect::<Result<_>>()?),
                }
            }
            Some(Type::Truth) => each(cells(), Value::as_bool).map_or_else(spelled, Values::Booleans),
            _ => spelled(),
        };
        Ok(Batch { values, lengths: None })
    }
}

/// Every cell through `read`, if it takes all that are present.
fn each<'a, T>(
    cells: impl Iterator<Item = Option<&'a Value>>,
    read: fn(&Value) -> Option<T>,
) -> Option<Vec<Option<T>>> {
    cells.map(|cell| cell.map_or(Some(None), |value| read(value).map(Some))).collect()
}

/// A number, also where it is quoted among numbers, or NaN for a missing one.
fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Null => Some(f64::NAN),
        Value::String(text) if is_missing(text.as_bytes()) => Some(f64::NAN),
        Value::String(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
        _ => value.as_f64(),
    }
}
