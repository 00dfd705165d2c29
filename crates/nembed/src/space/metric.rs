//! The ways to measure how unlike two samples are.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::linalg::RowTransform;

/// A dissimilarity between samples.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Metric {
    /// √Σ (x − y)².
    #[default]
    Euclidean,
    /// 1 − cos of the angle. An all-zero row is at 1 from every other row.
    Cosine,
    /// 1 − Pearson's r. A flat row is at 1 from every other row.
    Correlation,
    /// Σ |x − y|.
    Manhattan,
    /// max |x − y|.
    Chebyshev,
    /// (Σ |x − y|ᵖ)^(1/p).
    Minkowski {
        /// The exponent.
        p: f64,
    },
    /// Σ |x − y| / Σ |x + y|.
    #[serde(rename = "braycurtis")]
    BrayCurtis,
    /// Σ |x − y| / (|x| + |y|).
    Canberra,
    /// 1 − |A ∩ B| / |A ∪ B|, where a row is the set of its features that are not zero.
    Jaccard,
    /// 1 − 2 |A ∩ B| / (|A| + |B|), for the same sets.
    Dice,
    /// The share of the features in which two rows differ.
    Hamming,
    /// √(1 − Σ √(x y) / √(Σx Σy)), for non-negative values. An all-zero row is at 1 from every other row.
    Hellinger,
    /// p-SNE's published divergence: the mean of x log((x + ε)/(y + ε)) + y − x, from x's side.
    Poisson {
        /// The smoothing constant ε.
        epsilon: f64,
    },
    /// Our divergence for counts, which allows for depth and rarity and resists hubs.
    ///
    /// It is learned from the points, and lies between 0 and 4. An all-zero row is at 1 or more from every
    /// other row.
    Adjusted,
    /// The input is itself a square matrix of distances: dense, or a sparse neighbor graph.
    Precomputed,
}

impl Metric {
    /// [`Metric::Poisson`] with the published ε.
    pub const POISSON: Self = Self::Poisson { epsilon: 1e-2 };

    /// [`Metric::Minkowski`] with SciPy's default exponent.
    pub const MINKOWSKI: Self = Self::Minkowski { p: 2.0 };

    /// Every metric, with default settings.
    pub const ALL: &[Self] = &[
        Self::Euclidean,
        Self::Cosine,
        Self::Correlation,
        Self::Manhattan,
        Self::Chebyshev,
        Self::MINKOWSKI,
        Self::BrayCurtis,
        Self::Canberra,
        Self::Jaccard,
        Self::Dice,
        Self::Hamming,
        Self::Hellinger,
        Self::POISSON,
        Self::Adjusted,
        Self::Precomputed,
    ];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Cosine => "cosine",
            Self::Correlation => "correlation",
            Self::Manhattan => "manhattan",
            Self::Chebyshev => "chebyshev",
            Self::Minkowski { .. } => "minkowski",
            Self::BrayCurtis => "braycurtis",
            Self::Canberra => "canberra",
            Self::Jaccard => "jaccard",
            Self::Dice => "dice",
            Self::Hamming => "hamming",
            Self::Hellinger => "hellinger",
            Self::Poisson { .. } => "poisson",
            Self::Adjusted => "adjusted",
            Self::Precomputed => "precomputed",
        }
    }

    /// Whether this is a divergence between counts, which is already on the scale of a squared distance.
    pub fn is_divergence(self) -> bool {
        matches!(self, Self::Poisson { .. } | Self::Adjusted)
    }

    /// Whether negative input is an error.
    pub fn needs_non_negative(self) -> bool {
        self.is_divergence() || matches!(self, Self::Hellinger | Self::Precomputed)
    }

    /// Whether this is a norm of the difference, which no offset changes and which grows with the scale.
    pub fn is_norm(self) -> bool {
        matches!(self, Self::Euclidean | Self::Manhattan | Self::Chebyshev | Self::Minkowski { .. })
    }

    /// Whether it matters only which values are zero.
    pub(crate) fn compares_sets(self) -> bool {
        matches!(self, Self::Jaccard | Self::Dice)
    }

    /// The same distance under its best-known name.
    pub(crate) fn plainest(self) -> Self {
        match self {
            Self::Minkowski { p: 1.0 } => Self::Manhattan,
            Self::Minkowski { p: 2.0 } => Self::Euclidean,
            metric => metric,
        }
    }

    /// Whether the distances are worked out pair by pair, and not from products or bounds.
    pub(crate) fn is_pairwise(self) -> bool {
        self.compares_sets()
            || matches!(
                self,
                Self::Chebyshev | Self::Minkowski { .. } | Self::BrayCurtis | Self::Canberra | Self::Hamming
            )
    }

    /// The metric's one number, if it has one.
    pub(crate) fn parameter(self) -> Option<f64> {
        match self {
            Self::Poisson { epsilon } => Some(epsilon),
            Self::Minkowski { p } => Some(p),
            _ => None,
        }
    }

    /// The metric of this [`Metric::name`] and [`Metric::parameter`].
    pub(crate) fn from_parts(name: &str, parameter: Option<f64>) -> Result<Self, Error> {
        let metric = match (name.parse()?, parameter) {
            (Self::Poisson { .. }, Some(epsilon)) => Self::Poisson { epsilon },
            (Self::Minkowski { .. }, Some(p)) => Self::Minkowski { p },
            (metric, _) => metric,
        };
        ensure!(metric.parameter() == parameter, "its metric has the wrong parameters")?;
        metric.check().map(|()| metric)
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        match self {
            Self::Poisson { epsilon } => crate::error::require("epsilon", epsilon, 1e-30..=1e30),
            Self::Minkowski { p } => crate::error::require("p", p, 0.2..=1e6),
            _ => Ok(()),
        }
    }

    /// What makes the Euclidean distance between rows resemble this metric.
    pub(crate) fn row_transform(self) -> RowTransform {
        RowTransform {
            roots: self.is_divergence() || self == Self::Hellinger,
            centered: self == Self::Correlation,
            unit: matches!(self, Self::Cosine | Self::Correlation | Self::Hellinger),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|metric| metric.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|metric| metric.name()).collect();
            Error::setting("metric", format!("must be one of {}, not {name:?}", names.join(", ")))
        })
    }
}
