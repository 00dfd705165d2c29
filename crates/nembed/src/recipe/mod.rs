//! The three methods: each a dissimilarity, an affinity and an objective over the shared stages.

mod common;
mod fit;
mod neighborhood;
mod pipeline;
mod psne;
mod tsne;
mod umap;

use serde::{Deserialize, Serialize};

pub use self::common::Common;
pub use self::fit::Fit;
pub use self::neighborhood::Neighborhood;
pub use self::psne::{Psne, SMode};
pub use self::tsne::Tsne;
pub use self::umap::Umap;
use crate::affinity::Kernel;
use crate::optimize::{Anchor, Optimized};
use crate::{Csr, Data, Map, Metric, Observer, Result};

/// The standard deviation of a t-SNE or p-SNE start: so small that the map unfolds without knots.
const START_SIZE: f32 = 1e-4;

/// What sets one method apart from the others.
trait Recipe {
    /// Fails if a setting is out of range.
    fn check(&self) -> Result<()>;

    /// Fills in the automatic settings, and clamps those that are too large for so few points.
    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()>;

    /// How many neighbors the affinities need; `None` for all pairs.
    fn neighbors(&self) -> Option<usize>;

    fn kernel(&self) -> Kernel;

    /// The standard deviation that a computed start is given.
    fn start_size(&self) -> f32;

    /// The start that the caller's layout stands for.
    fn adopt(&self, layout: Map) -> Map {
        layout
    }

    fn optimize(
        &self,
        graph: &Csr,
        start: &Map,
        anchor: Option<Anchor>,
        observer: &dyn Observer,
    ) -> Result<Optimized>;
}

/// Any of the three methods.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// p-SNE.
    Psne(Psne),
    /// t-SNE.
    Tsne(Tsne),
    /// UMAP.
    Umap(Umap),
}

macro_rules! each_method {
    ($method:expr, $inner:ident => $body:expr) => {
        match $method {
            Method::Psne($inner) => $body,
            Method::Tsne($inner) => $body,
            Method::Umap($inner) => $body,
        }
    };
}

impl Method {
    /// "p-SNE", "t-SNE" or "UMAP".
    pub fn name(&self) -> &'static str {
        match self {
            Self::Psne(_) => "p-SNE",
            Self::Tsne(_) => "t-SNE",
            Self::Umap(_) => "UMAP",
        }
    }

    /// The settings that every method has.
    pub fn common(&self) -> &Common {
        each_method!(self, method => &method.common)
    }

    /// The settings that every method has.
    pub fn common_mut(&mut self) -> &mut Common {
        each_method!(self, method => &mut method.common)
    }

    /// How samples are compared.
    pub fn metric(&self) -> Metric {
        match self {
            Self::Psne(psne) => psne.divergence,
            Self::Tsne(tsne) => tsne.metric,
            Self::Umap(umap) => umap.metric,
        }
    }

    /// How dissimilarities become affinities.
    pub fn kernel(&self) -> Kernel {
        self.recipe().kernel()
    }

    /// How many neighbors of a sample have an affinity; `None` if all the other samples do.
    pub fn affinity_neighbors(&self) -> Option<usize> {
        self.recipe().neighbors()
    }

    /// Fails if a setting is out of range, or does not suit an input of `rows` samples.
    pub fn check(&self, rows: usize) -> Result<()> {
        self.common().check(rows)?;
        if let Metric::Poisson { epsilon } = self.metric() {
            crate::error::require("epsilon", epsilon, 1e-30..=1e30)?;
        }
        self.recipe().check()
    }

    fn recipe(&self) -> &dyn Recipe {
        each_method!(self, method => method)
    }

    fn recipe_mut(&mut self) -> &mut dyn Recipe {
        each_method!(self, method => method)
    }
}

macro_rules! is_a_method {
    ($($name:ident),*) => {$(
        impl From<$name> for Method {
            fn from(method: $name) -> Self {
                Self::$name(method)
            }
        }

        impl $name {
            /// Maps `data`.
            pub fn fit<'a>(&self, data: &'a Data, observer: &dyn Observer) -> Result<Fit<'a>> {
                Method::from(self.clone()).fit(data, observer)
            }
        }
    )*};
}
is_a_method!(Psne, Tsne, Umap);
