//! The small values of `uns`, read and written in AnnData's encodings.

use serde_json::{Map, Value};

use super::elements::encoding;
use crate::base::error::bail;
use crate::base::{Result, Values};
use crate::formats::hierarchy::store::{Elements, Sink, Store};

/// The entries of the `uns` at `path`. Only a tool's record is read, and any other entry is null.
pub(super) fn read_uns(store: &dyn Store, path: &str) -> Map<String, Value> {
    /// A record may hold the `params` of another, and those a dict of the metric's own.
    const DEPTH: usize = 4;
    let entry = |name: String| {
        let path = format!("{path}/{name}");
        let is_record = ["params", "method"].iter().any(|field| store.has(&format!("{path}/{field}")));
        (name, if is_record { read(store, &path, DEPTH) } else { Value::Null })
    };
    store.children(path).into_iter().map(entry).collect()
}

/// The value at `path`, with dicts to this `depth`; null if it is of another kind or cannot be read.
fn read(store: &dyn Store, path: &str, depth: usize) -> Value {
    /// Enough for the names of all genes, and too few for a value of each cell in a large file.
    const LONGEST: usize = 100_000;
    if store.is_group(path) {
        let is_dict = store.string(path, "encoding-type").is_none_or(|kind| kind == "dict");
        let member = |name: String| (read(store, &format!("{path}/{name}"), depth - 1), name);
        return match is_dict && depth > 0 {
            true => store.children(path).into_iter().map(member).map(|(value, name)| (name, value)).collect(),
            false => Value::Null,
        };
    }
    let Ok(array) = store.array(path) else { return Value::Null };
    match array.shape() {
        [] => array.values(0..1).ok().and_then(|values| items(values).pop()).unwrap_or_default(),
        &[rows] if rows <= LONGEST && array.is_column() => {
            array.values(0..rows).map_or(Value::Null, |values| items(values).into())
        }
        _ => Value::Null,
    }
}

fn items(values: Values) -> Vec<Value> {
    fn all<T: Into<Value>>(items: Vec<T>) -> Vec<Value> {
        items.into_iter().map(Into::into).collect()
    }
    match values {
        Values::Numbers(numbers) => all(numbers),
        Values::Integers(integers) => all(integers),
        Values::Unsigned(integers) => all(integers),
        Values::Booleans(truths) => all(truths),
        values => all(values.into_text()),
    }
}

/// Writes `value` as anndata writes the same in Python. A null in a dict is left out.
pub(super) fn write(sink: &mut dyn Sink, path: &str, value: &Value) -> Result<()> {
    let (items, shape, [of_numbers, of_text]) = match value {
        Value::Object(members) => {
            sink.group(path, &encoding("dict"))?;
            let mut members = members.iter().filter(|(_, value)| !value.is_null());
            return members.try_for_each(|(name, value)| write(sink, &format!("{path}/{name}"), value));
        }
        Value::Array(items) => (&items[..], vec![items.len()], ["array", "string-array"]),
        _ => (std::slice::from_ref(value), Vec::new(), ["numeric-scalar", "string"]),
    };
    fn all<T>(items: &[Value], convert: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
        items.iter().map(convert).collect()
    }
    let mut array = |elements: Elements, kind| sink.array(path, &shape, elements, &encoding(kind));
    if let Some(integers) = all(items, Value::as_i64) {
        array(Elements::Integers(&integers), of_numbers)
    } else if let Some(integers) = all(items, Value::as_u64) {
        array(Elements::Unsigned(&integers), of_numbers)
    } else if let Some(numbers) = all(items, Value::as_f64) {
        array(Elements::Double(&numbers), of_numbers)
    } else if let Some(truths) = all(items, Value::as_bool) {
        array(Elements::Truths(&truths), of_numbers)
    } else if let Some(text) = all(items, |item| item.as_str().map(String::from)) {
        array(Elements::Text(&text), of_text)
    } else {
        bail!("{path} is a list of several kinds of values, which AnnData cannot hold")
    }
}
