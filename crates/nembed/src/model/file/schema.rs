//! The header of format 2, and its translation to and from the engine's types, which are free to change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::objective::{self, Curve, Student};
use crate::samples::ValueKind;
use crate::space::transform;
use crate::{Method, Result, Start, graph};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub dims: usize,
    pub space: Space,
    pub placing: Placing,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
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
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Placing {
    pub search: Search,
    pub seed: u64,
    pub neighbors: usize,
    pub affinity: Affinity,
    #[serde(default)]
    pub is_one_sided: bool,
    #[serde(default)]
    pub squares_affinities: bool,
    pub loss: Loss,
    pub partition: Option<f64>,
    pub isolation_neighbors: usize,
    pub novelty_neighbors: usize,
}

/// How the map was made. A setting that is absent was not yet offered, and has its default.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fit {
    pub settings: Method,
    pub start: Start,
    pub iterations: usize,
    pub loss: Option<f64>,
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
mirror!(Function: transform::Function { None, LogNorm { depth: f64 }, Arcsinh { cofactor: f64 } });
mirror!(Search: crate::search::Search { Auto, Exact, Approximate });
mirror!(Affinity: graph::Affinity {
    Perplexity { perplexities: Vec<f64>, squared: bool },
    Exponential { rate: f64 },
    Fuzzy { local_connectivity: f64, mix: f64 }
});

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Loss {
    Kl {
        dof: f64,
        exaggeration: f64,
    },
    Hellinger {
        dof: f64,
        exaggeration: f64,
        cohesion: f64,
        #[serde(default)]
        slack: f64,
    },
    CrossEntropy {
        a: f64,
        b: f64,
        negative_sample_rate: usize,
        repulsion_strength: f64,
    },
}

impl From<objective::Loss> for Loss {
    fn from(loss: objective::Loss) -> Self {
        match loss {
            objective::Loss::Kl { kernel, exaggeration } => Self::Kl { dof: kernel.dof(), exaggeration },
            objective::Loss::Hellinger { kernel, exaggeration, cohesion, slack } => {
                Self::Hellinger { dof: kernel.dof(), exaggeration, cohesion, slack }
            }
            objective::Loss::CrossEntropy { kernel, negative_sample_rate, repulsion_strength } => {
                let (a, b) = kernel.parameters();
                Self::CrossEntropy { a, b, negative_sample_rate, repulsion_strength }
            }
        }
    }
}

impl TryFrom<Loss> for objective::Loss {
    type Error = crate::Error;

    fn try_from(loss: Loss) -> Result<Self> {
        Ok(match loss {
            Loss::Kl { dof, exaggeration } => Self::Kl { kernel: Student::new(dof)?, exaggeration },
            Loss::Hellinger { dof, exaggeration, cohesion, slack } => {
                Self::Hellinger { kernel: Student::new(dof)?, exaggeration, cohesion, slack }
            }
            Loss::CrossEntropy { a, b, negative_sample_rate, repulsion_strength } => {
                Self::CrossEntropy { kernel: Curve::new(a, b)?, negative_sample_rate, repulsion_strength }
            }
        })
    }
}
