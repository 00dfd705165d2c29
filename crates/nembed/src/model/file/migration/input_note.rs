//! The table of a model that version 0.2.0's command saved. It is in the note "input" and in the features' names.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::space::Table;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Note {
    medians: Vec<f64>,
    /// Whether some features indicate the classes of a column of text.
    makes_features: bool,
}

/// The table that `notes` describe, if any. The rest of the note is about the layout of files, and stays in use.
pub(super) fn table(notes: &BTreeMap<String, String>, feature_names: Option<&[String]>) -> Option<Table> {
    let Note { medians, makes_features } = serde_json::from_str(notes.get("input")?).ok()?;
    let is_element = |name: &str| {
        let index = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        index.is_some_and(|(_, index)| index.parse::<usize>().is_ok())
    };
    let is_derived =
        |name: &&String| (makes_features && name.contains('=')) || (!medians.is_empty() && is_element(name));
    let derived = feature_names.unwrap_or_default().iter().filter(is_derived).cloned().collect();
    Some(Table { medians, derived, ..Table::default() }).filter(|table| *table != Table::default())
}
