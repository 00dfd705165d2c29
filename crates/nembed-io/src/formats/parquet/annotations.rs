//! What pandas, Arrow and Hugging Face note in a file's metadata, where Parquet's own types cannot say it.

use std::collections::HashMap;

use ::parquet::file::metadata::FileMetaData;
use base64::Engine;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};
use serde_json::Value;

#[derive(Default)]
pub(super) struct Annotations {
    pub meanings: HashMap<String, Meaning>,
    /// The columns that hold a data frame's index.
    pub index: Vec<String>,
    /// A `RangeIndex` other than 0, 1, 2…, which pandas stores as no column: its name, start and step.
    pub range: Option<(String, i64, i64)>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Meaning {
    Categorical {
        ordered: bool,
    },
    /// Each number is a place in this list of classes.
    Classes(Vec<String>),
    /// So many to a second.
    Duration(i64),
}

impl Annotations {
    pub fn of(file: &FileMetaData) -> Self {
        let mut found = Self::default();
        let value =
            |key: &str| file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_ref();
        if let Some(json) = value("pandas").and_then(|json| serde_json::from_str(json).ok()) {
            found.add_pandas(&json);
        }
        let mut hugging_face = value("huggingface").cloned();
        if let Some(message) =
            value("ARROW:schema").and_then(|text| base64::prelude::BASE64_STANDARD.decode(text).ok())
        {
            hugging_face = found.add_arrow(&message, file.schema().get_fields().len()).or(hugging_face);
        }
        if let Some(json) = hugging_face.and_then(|json| serde_json::from_str::<Value>(&json).ok()) {
            found.add_hugging_face("", &json["info"]["features"]);
        }
        found
    }

    fn add_pandas(&mut self, json: &Value) {
        for index in json["index_columns"].as_array().into_iter().flatten() {
            self.index.extend(index.as_str().map(Into::into));
            if let (Some(start), Some(step)) = (index["start"].as_i64(), index["step"].as_i64()) {
                let name = index["name"].as_str().unwrap_or("__index_level_0__");
                self.range = ((start, step) != (0, 1)).then(|| (name.into(), start, step));
            }
        }
        for column in json["columns"].as_array().into_iter().flatten() {
            let Some(name) = column["field_name"].as_str().or(column["name"].as_str()) else { continue };
            let meaning = match (column["pandas_type"].as_str(), column["numpy_type"].as_str()) {
                (Some("categorical"), _) => {
                    Meaning::Categorical { ordered: column["metadata"]["ordered"] == true }
                }
                (_, Some("timedelta64[s]")) => Meaning::Duration(1),
                (_, Some("timedelta64[ms]")) => Meaning::Duration(1_000),
                (_, Some("timedelta64[us]")) => Meaning::Duration(1_000_000),
                (_, Some("timedelta64[ns]")) => Meaning::Duration(1_000_000_000),
                // Months, quarters and the like are stored as their numbers since 1970.
                (_, Some(dtype)) if dtype.starts_with("period[") => Meaning::Categorical { ordered: true },
                _ => continue,
            };
            self.meanings.insert(name.into(), meaning);
        }
    }

    /// Adds the first `count` fields of an IPC message. Returns Hugging Face's entry of its metadata.
    fn add_arrow(&mut self, message: &[u8], count: usize) -> Option<String> {
        // A marker, which old writers leave out, and the length come first.
        let message = message.strip_prefix(&[0xff; 4]).unwrap_or(message).get(4..)?;
        let MessageHeaderRef::Schema(schema) = MessageRef::read_as_root(message).ok()?.header().ok()?? else {
            return None;
        };
        self.meanings.extend(schema.fields().ok()??.iter().take(count).flatten().filter_map(arrow_meaning));
        let mut entries = schema.custom_metadata().ok()??.iter().flatten();
        Some(entries.find(|entry| matches!(entry.key(), Ok(Some("huggingface"))))?.value().ok()??.into())
    }

    /// Adds the `ClassLabel`s in the description of the column `name`, which may be a list or have members.
    fn add_hugging_face(&mut self, name: &str, feature: &Value) {
        match (feature, feature["_type"].as_str()) {
            (_, Some("ClassLabel")) => {
                let classes = feature["names"].as_array().into_iter().flatten();
                let class = |class: &Value| class.as_str().map_or_else(|| class.to_string(), Into::into);
                self.meanings.insert(name.into(), Meaning::Classes(classes.map(class).collect()));
            }
            (_, Some(_)) => self.add_hugging_face(name, &feature["feature"]),
            (Value::Array(elements), _) => {
                elements.iter().for_each(|element| self.add_hugging_face(name, element))
            }
            (Value::Object(members), _) => {
                let dot = if name.is_empty() { "" } else { "." };
                members.iter().for_each(|(member, inner)| {
                    self.add_hugging_face(&format!("{name}{dot}{member}"), inner)
                });
            }
            _ => {}
        }
    }
}

fn arrow_meaning(field: FieldRef) -> Option<(String, Meaning)> {
    let meaning = match (field.dictionary().ok()?, field.type_().ok()??) {
        (Some(dictionary), _) => Meaning::Categorical { ordered: dictionary.is_ordered().ok()? },
        (None, TypeRef::Duration(duration)) => Meaning::Duration(match duration.unit().ok()? {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1_000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        }),
        _ => return None,
    };
    Some((field.name().ok()??.into(), meaning))
}
