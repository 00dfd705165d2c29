//! Transforms of the values. Each keeps zeros zero, so sparse input stays sparse.

use super::depth;
use super::preparation::{Preparation, Preprocess};
use crate::error::require_positive;
use crate::parallel::Parallel;
use crate::samples::require_one_each;
use crate::{Data, Result};

/// The column of a feature that is not selected.
const LEFT_OUT: u32 = u32::MAX;

/// A function of each value, then a choice of features, then a factor on each.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Transform {
    pub function: Function,
    /// Each feature's cofactor for the arcsinh; empty if they share one.
    pub cofactors: Vec<f64>,
    /// The features that are kept, and each feature's column; both empty if all are.
    selected: Vec<u32>,
    columns: Vec<u32>,
    /// The factor on each column; empty for none.
    pub scales: Vec<f64>,
}

impl Transform {
    /// The transform that `preparation` asks for, with no factors yet.
    pub fn fit(preparation: &Preparation, data: &Data) -> Result<Self> {
        let mut selected = Vec::new();
        if let Some(mask) = &preparation.mask {
            require_one_each(mask.len(), "entries in the mask", data.cols(), "features")?;
            ensure!(mask.contains(&true), "the mask leaves no feature")?;
            if mask.contains(&false) {
                selected.extend((0..).zip(mask.iter()).filter(|entry| *entry.1).map(|entry| entry.0));
            }
        }
        let cofactors = preparation.cofactors.as_deref().unwrap_or_default().to_vec();
        Self::new(Function::fit(preparation.preprocess, data), cofactors, selected, data.cols())
    }

    /// `function` on the `selected` of so many `features`.
    pub fn new(function: Function, cofactors: Vec<f64>, selected: Vec<u32>, features: usize) -> Result<Self> {
        if !cofactors.is_empty() {
            ensure!(matches!(function, Function::Arcsinh { .. }), "cofactors are for the arcsinh transform")?;
            require_one_each(cofactors.len(), "cofactors", features, "features")?;
            cofactors.iter().try_for_each(|&cofactor| require_positive("cofactor", cofactor))?;
        }
        let is_sound = selected.is_sorted_by(|a, b| a < b)
            && selected.last().is_none_or(|&last| (last as usize) < features);
        ensure!(is_sound, "the selected features are not among the input's")?;
        let known = if selected.is_empty() { 0 } else { features };
        crate::memory::require(4.0 * known as f64, "a mask of the features", "drop unused features")?;
        let mut columns = vec![LEFT_OUT; known];
        selected.iter().zip(0..).for_each(|(&feature, column)| columns[feature as usize] = column);
        Ok(Self { function: function.checked()?, cofactors, selected, columns, scales: Vec::new() })
    }

    /// The same transform on those of its features that are among `others`, unless none is.
    pub fn within(self, others: &[u32], features: usize) -> Result<Self> {
        let is_kept = |&feature: &u32| self.columns.get(feature as usize) != Some(&LEFT_OUT);
        let selected: Vec<u32> = others.iter().copied().filter(is_kept).collect();
        if selected.is_empty() {
            Ok(self)
        } else {
            Self::new(self.function, self.cofactors, selected, features)
        }
    }

    /// The same choice of features, with their values as they are.
    pub fn pattern(&self) -> Self {
        Self { selected: self.selected.clone(), columns: self.columns.clone(), ..Self::default() }
    }

    pub fn selected(&self) -> Option<&[u32]> {
        (!self.selected.is_empty()).then_some(&self.selected)
    }

    /// How many columns come of so many `features`.
    pub fn width(&self, features: usize) -> usize {
        self.selected().map_or(features, <[u32]>::len)
    }

    /// The feature that a column comes from.
    pub fn feature(&self, column: usize) -> usize {
        self.selected.get(column).map_or(column, |&feature| feature as usize)
    }

    /// No magnitude after the transform exceeds this, if none before it exceeds `largest`.
    pub fn bound(&self, largest: f64) -> f64 {
        self.function.bound(largest, &self.cofactors)
            * self.scales.iter().copied().reduce(f64::max).unwrap_or(1.0)
    }

    /// Calls `visit(column, transformed value)` for each stored value of `row` that is kept, in order.
    #[inline]
    pub fn for_each(&self, data: &Data, row: usize, mut visit: impl FnMut(usize, f64)) {
        self.function.for_each(data, row, &self.cofactors, |feature, value| {
            let column = self.columns.get(feature).copied().unwrap_or(feature as u32);
            if column != LEFT_OUT {
                visit(column as usize, self.scales.get(column as usize).map_or(value, |scale| value * scale));
            }
        });
    }
}

/// A function of the values, with what it learned from the training data.
#[derive(Debug, Clone, Copy, PartialEq, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Function {
    #[default]
    None,
    LogNorm {
        depth: f64,
    },
    Arcsinh {
        cofactor: f64,
    },
    /// log₂(x / floor), and zero below the floor.
    Log {
        floor: f64,
    },
}

impl Function {
    fn fit(preprocess: Preprocess, data: &Data) -> Self {
        match preprocess {
            Preprocess::None | Preprocess::Standardize => Self::None,
            Preprocess::LogNorm => Self::LogNorm { depth: depth::median(data) },
            Preprocess::Arcsinh { cofactor } => Self::Arcsinh { cofactor },
            Preprocess::Log => Self::Log { floor: log_floor(data) },
        }
    }

    /// The setting that leads to this function.
    pub fn preprocess(self) -> Preprocess {
        match self {
            Self::None => Preprocess::None,
            Self::LogNorm { .. } => Preprocess::LogNorm,
            Self::Arcsinh { cofactor } => Preprocess::Arcsinh { cofactor },
            Self::Log { .. } => Preprocess::Log,
        }
    }

    fn checked(self) -> Result<Self> {
        let (name, value) = match self {
            Self::None => return Ok(self),
            Self::LogNorm { depth } => ("depth", depth),
            Self::Arcsinh { cofactor } => ("cofactor", cofactor),
            Self::Log { floor } => ("floor", floor),
        };
        if value > 0.0 && value.is_finite() {
            Ok(self)
        } else {
            reject!(name, "must be positive and finite, not {value}")
        }
    }

    fn bound(self, largest: f64, cofactors: &[f64]) -> f64 {
        match self {
            Self::None => largest,
            Self::LogNorm { depth } => depth.ln_1p(),
            Self::Log { floor } => log_above(largest, floor),
            Self::Arcsinh { cofactor } => {
                arcsinh(largest / cofactors.iter().copied().fold(cofactor, f64::min))
            }
        }
    }

    /// Calls `visit(feature, transformed value)` for each stored value of `row`, in order.
    #[inline]
    fn for_each(self, data: &Data, row: usize, cofactors: &[f64], mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::None => data.for_each_nonzero(row, visit),
            Self::LogNorm { depth } => {
                let own = depth::of(data, row).max(f64::MIN_POSITIVE);
                let log = |value: f64| (value / own * depth).ln_1p();
                // Nearly all stored counts are small, and each of those is worked out when it is first met.
                let mut logs = [0.0; 16];
                data.for_each_nonzero(row, |col, value| match logs.get_mut(value as u32 as usize) {
                    Some(known) if f64::from(value as u32) == value => {
                        if *known == 0.0 {
                            *known = log(value);
                        }
                        visit(col, *known);
                    }
                    _ => visit(col, log(value)),
                });
            }
            Self::Log { floor } => {
                data.for_each_nonzero(row, |col, value| visit(col, log_above(value, floor)))
            }
            Self::Arcsinh { cofactor } => {
                data.for_each_nonzero(row, |col, value| {
                    visit(col, arcsinh(value / cofactors.get(col).unwrap_or(&cofactor)))
                });
            }
        }
    }
}

/// Half the smallest positive value, which is the usual stand-in for an intensity too weak to be measured.
fn log_floor(data: &Data) -> f64 {
    let least = |row| {
        let mut least = f64::INFINITY;
        data.for_each_nonzero(row, |_, value| least = if value > 0.0 { least.min(value) } else { least });
        least
    };
    let least = (0..data.rows()).par_map(least).into_iter().fold(f64::INFINITY, f64::min);
    if least.is_finite() { (least / 2.0).max(f64::MIN_POSITIVE) } else { 1.0 }
}

fn log_above(value: f64, floor: f64) -> f64 {
    (value.log2() - floor.log2()).max(0.0)
}

/// Finite even where the division by the cofactor overflowed.
fn arcsinh(value: f64) -> f64 {
    value.clamp(-1e300, 1e300).asinh()
}
