//! Transforms of the values. Each keeps zeros zero, so sparse input stays sparse.

use serde::{Deserialize, Serialize};

use super::Preprocess;
use crate::parallel::Parallel;
use crate::{Data, Error, Result};

/// A [`Preprocess`], with what it learned from the training data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Transform {
    None,
    LogNorm { depth: f64 },
    Arcsinh { cofactor: f64 },
}

impl Transform {
    pub fn fit(preprocess: Preprocess, data: &Data) -> Result<Self> {
        match preprocess {
            Preprocess::None => Self::None,
            Preprocess::LogNorm => Self::LogNorm { depth: median_depth(data) },
            Preprocess::Arcsinh { cofactor } => Self::Arcsinh { cofactor },
        }
        .checked()
    }

    pub fn checked(self) -> Result<Self> {
        let (name, value) = match self {
            Self::None => return Ok(self),
            Self::LogNorm { depth } => ("depth", depth),
            Self::Arcsinh { cofactor } => ("cofactor", cofactor),
        };
        if value > 0.0 && value.is_finite() {
            Ok(self)
        } else {
            Err(Error::setting(name, format!("must be positive and finite, not {value}")))
        }
    }

    /// No magnitude after the transform exceeds this, if none before it exceeds `largest`.
    pub fn bound(self, largest: f64) -> f64 {
        match self {
            Self::None => largest,
            Self::LogNorm { depth } => depth.ln_1p(),
            Self::Arcsinh { cofactor } => arcsinh(largest / cofactor),
        }
    }

    /// Calls `visit(feature, transformed value)` for each stored value of `row`, in order.
    #[inline]
    pub fn for_each(self, data: &Data, row: usize, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::None => data.for_each_nonzero(row, visit),
            Self::LogNorm { depth } => {
                let own = row_depth(data, row).max(f64::MIN_POSITIVE);
                let log = |value: f64| (value / own * depth).ln_1p();
                // Most stored counts are ones.
                let of_one = log(1.0);
                data.for_each_nonzero(row, |col, value| {
                    visit(col, if value == 1.0 { of_one } else { log(value) })
                });
            }
            Self::Arcsinh { cofactor } => {
                data.for_each_nonzero(row, |col, value| visit(col, arcsinh(value / cofactor)));
            }
        }
    }
}

/// Finite even where the division by the cofactor overflowed.
fn arcsinh(value: f64) -> f64 {
    value.clamp(-1e300, 1e300).asinh()
}

fn row_depth(data: &Data, row: usize) -> f64 {
    let mut depth = 0.0;
    data.for_each_nonzero(row, |_, value| depth += value);
    depth.min(f64::MAX)
}

/// The median sum of the rows that are not empty.
fn median_depth(data: &Data) -> f64 {
    let mut depths: Vec<f64> = (0..data.rows()).par_map(|row| row_depth(data, row));
    depths.retain(|&depth| depth > 0.0);
    depths.sort_unstable_by(f64::total_cmp);
    match depths.len() {
        0 => 1.0,
        count => depths[(count - 1) / 2].midpoint(depths[count / 2]),
    }
}
