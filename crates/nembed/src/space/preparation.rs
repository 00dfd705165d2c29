//! The settings for what is done to the input before samples are compared.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::metric::Metric;
use crate::{Error, Result};

/// A transform of the values.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Preprocess {
    /// The values as they are.
    #[default]
    None,
    /// Scale each sample to the median depth, then take log(1 + x).
    LogNorm,
    /// asinh(x / cofactor).
    Arcsinh {
        /// Where the transform turns from linear to logarithmic.
        cofactor: f64,
    },
    /// log₂(x), for intensities. A zero counts as half the smallest positive value.
    Log,
    /// Give each feature a mean of 0 and a standard deviation of 1.
    Standardize,
}

/// What is done to the input before the neighbor search.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// For counts with a [`crate::samples::Timeline`], the standard deviation of the Gaussian kernel that smooths each track
    /// first, in the unit of the times. 0 is no smoothing, and `None` lets [`Preparation::smoothing_of`] choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoothing: Option<f64>,
    /// The transform of the values.
    pub preprocess: Preprocess,
    /// For [`Preprocess::Arcsinh`], a cofactor for each feature in place of the common one.
    #[serde(skip)]
    pub cofactors: Option<Arc<[f64]>>,
    /// For each feature, whether samples are compared by it. A sample's depth still counts them all.
    #[serde(skip)]
    pub mask: Option<Arc<[bool]>>,
    /// How many principal components to keep after it.
    pub pca: Option<usize>,
    /// Whether equal rows stay separate points instead of being embedded once.
    pub keep_copies: bool,
}

/// The steps in words, such as "lognorm + PCA 50".
impl std::fmt::Display for Preparation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let transform = match self.preprocess {
            Preprocess::None => None,
            Preprocess::LogNorm => Some("lognorm".into()),
            Preprocess::Arcsinh { .. } if self.cofactors.is_some() => {
                Some("arcsinh with a cofactor per feature".into())
            }
            Preprocess::Arcsinh { cofactor } => Some(format!("arcsinh(x / {cofactor})")),
            Preprocess::Log => Some("log".into()),
            Preprocess::Standardize => Some("standardize".into()),
        };
        let smoothing = self.smoothing.filter(|&width| width > 0.0).map(|_| "smoothing in time".into());
        let steps: Vec<_> = smoothing
            .into_iter()
            .chain(transform)
            .chain(self.pca.map(|count| format!("PCA {count}")))
            .collect();
        formatter.write_str(&if steps.is_empty() { "the data as given".into() } else { steps.join(" + ") })
    }
}

impl Preparation {
    pub(crate) fn check(&self, metric: Metric) -> Result<()> {
        metric.check()?;
        if metric == Metric::Precomputed && (self.preprocess != Preprocess::None || self.mask.is_some()) {
            reject!("preprocess", "cannot be applied to precomputed distances");
        }
        let negative =
            format!("gives negative values, which the {metric} metric cannot take; leave one of the two out");
        let unequal = format!(
            "leaves no values zero or equal, and the {metric} metric counts those; leave one of the two out"
        );
        match (self.pca, self.preprocess) {
            (Some(0), _) => reject!("pca", "must keep at least 1 component"),
            (Some(_), _) if metric.needs_non_negative() => Err(Error::setting("pca", negative)),
            (Some(_), _) if metric.compares_sets() || metric == Metric::Hamming => {
                Err(Error::setting("pca", unequal))
            }
            (_, Preprocess::Standardize) if metric.compares_sets() => {
                Err(Error::setting("standardize", unequal))
            }
            (_, Preprocess::Standardize) if metric.needs_non_negative() => {
                Err(Error::setting("standardize", negative))
            }
            _ => Ok(()),
        }
    }
}
