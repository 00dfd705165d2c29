//! The header of format 3. The names of its fields, and of those of the engine's types in it, are part of the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::samples::ValueKind;
use crate::space::transform::Function;
use crate::{Method, Start};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub dims: usize,
    pub space: Space,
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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Space {
    pub values: ValueKind,
    pub shallow_depth: f64,
    pub features: usize,
    pub function: Function,
    pub scale: f64,
    pub sparse: bool,
    pub metric: String,
    pub metric_parameter: Option<f64>,
    pub divergence: Option<Divergence>,
    pub table: Option<crate::space::Table>,
}

/// The numbers of the adjusted divergence that are not arrays.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Divergence {
    pub count_unit: f64,
    pub common_depth: f64,
    pub depth_weight: f64,
    pub deep: f64,
    pub anchor: f64,
    pub profile_weight: f64,
    pub compares_profiles: bool,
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
