//! The header of format 3, and its translation to and from the engine's types, which are free to change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::samples::ValueKind;
use crate::space::transform;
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
    pub labels: Vec<Classes>,
    pub target: Option<Target>,
    pub notes: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Space {
    pub values: Values,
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

/// Declares an enum of the file that has the same variants as one of the engine, and converts between them.
macro_rules! mirror {
    ($name:ident: $engine:ty { $($variant:ident $({ $($field:ident: $type:ty),* })?),* }) => {
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        pub(super) enum $name { $($variant $({ $($field: $type),* })?),* }

        impl From<$engine> for $name {
            fn from(value: $engine) -> Self {
                type Engine = $engine;
                match value { $(Engine::$variant $({ $($field),* })? => Self::$variant $({ $($field),* })?),* }
            }
        }

        impl From<$name> for $engine {
            fn from(value: $name) -> Self {
                match value { $($name::$variant $({ $($field),* })? => Self::$variant $({ $($field),* })?),* }
            }
        }
    };
}

mirror!(Values: ValueKind { Counts, Normalized, Measurements { largest: f64 }, Distances, Unknown });
mirror!(Function: transform::Function { None, LogNorm { depth: f64 }, Arcsinh { cofactor: f64 }, Log { floor: f64 } });
