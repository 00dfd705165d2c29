//! The header of format 3. The names of its fields, and of those of the engine's types in it, are part of the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::space::stored::Description;
use crate::{Method, Start};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub dims: usize,
    pub space: Description,
    pub fit: Fit,
    pub feature_names: Option<Vec<String>>,
    pub feature_aliases: Option<Vec<String>>,
    pub batches: Option<Classes>,
    pub preserved: Option<Classes>,
    pub labels: Vec<Classes>,
    pub target: Option<Target>,
    pub tracks: Option<Classes>,
    pub notes: BTreeMap<String, String>,
}

/// How the map was made. A setting that is absent was not yet offered, and has its default.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fit {
    pub settings: Method,
    pub start: Start,
    pub iterations: usize,
    pub loss: Option<f64>,
    pub partition: Option<f64>,
    pub isolation_neighbors: usize,
}

/// A column of labels without its codes.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Classes {
    pub name: String,
    pub classes: Vec<String>,
}

/// What guided a supervised map, without its values.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Target {
    pub name: String,
    pub columns: usize,
    pub classes: bool,
}
