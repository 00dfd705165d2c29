//! The two halves of the gradient that t-SNE and p-SNE share.

use serde::{Deserialize, Serialize};

/// How the repulsion between all pairs is computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repulsion {
    /// At each step, whichever of the others is quickest.
    #[default]
    Auto,
    /// Every pair, in any dimension.
    Exact,
    /// A tree, in up to three dimensions.
    BarnesHut,
    /// A mesh, in up to two dimensions.
    Fft,
}
