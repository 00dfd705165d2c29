//! Matching the features of new samples to a model's by name.

use super::fitted::Model;
use crate::samples::Features;
use crate::{Csr, Data, Dense, Matrix, Observer, Result};

/// Missing features are read as zeros only if they hold at most this share of the training counts, before any selection.
const MOST_MISSING: f64 = 0.1;
/// Missing features are read as gaps only up to this share of the features, as for the gaps of a whole table.
const MOST_GAPS: f64 = 0.25;
/// How many names a message lists.
const LISTED: usize = 5;

/// Where a model's features are among the columns of new input.
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureMatch {
    /// For each column of the input, the model's feature, if it is one.
    targets: Vec<Option<u32>>,
    features: usize,
    missing: Vec<String>,
    /// The features that the input lacks and that become gaps. Any other that it lacks is zero.
    gaps: Vec<u32>,
}

impl Model {
    /// Finds the model's features among `given`, as [`Features::find_in`] does; if the model has no names, they match
    /// by position.
    ///
    /// Other columns are left out. A model of counts reads missing features as zeros, with a notice, if they hold
    /// little of its data. A model of a table with mostly missing features reads a few as gaps, since such tables
    /// list only what was detected. Otherwise a missing feature is an error, unless the model's mask leaves it unused.
    pub fn match_features(&self, given: &Features, observer: &dyn Observer) -> Result<FeatureMatch> {
        let names = given.names();
        let Some(features) = &self.annotations().features else {
            return Ok(self.match_positions(names.len()));
        };
        let (known, mut targets, mut absent) = (features.names(), vec![None; names.len()], Vec::new());
        for (feature, column) in (0..).zip(features.find_in(given)) {
            match column {
                Some(column) => targets[column] = Some(feature),
                None => absent.push(feature),
            }
        }
        // Depth counts every feature, masked or not.
        if let Some(used) = self.space().selected().filter(|_| !self.space().relies_on_counts()) {
            absent.retain(|feature| used.binary_search(feature).is_ok());
        }
        let missing: Vec<String> = absent.iter().map(|&feature| known[feature as usize].clone()).collect();

        let mut gaps = Vec::new();
        if !missing.is_empty() {
            let (count, total) = (missing.len(), known.len());
            let lack =
                format!("the new samples lack {count} of the model's {total} features ({})", list(&missing));
            let remedy = "add them, or fit the map on the features that both sets have";
            match self.space().shares.held_by(&absent) {
                Some(share) if share <= MOST_MISSING => {
                    observer.notice(&format!("{lack}; they count as zeros"))
                }
                Some(share) => {
                    let percent = 100.0 * share;
                    bail!("{lack}, which hold {percent:.0}% of its data; {remedy}");
                }
                None if !self.left_out().is_empty() && count as f64 <= MOST_GAPS * total as f64 => {
                    observer.notice(&format!("{lack}; they count as missing values"));
                    gaps = absent;
                }
                None => bail!("{lack}; {remedy}"),
            }
        }
        let extra: Vec<_> =
            names.iter().zip(&targets).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        if !extra.is_empty() {
            let (count, names) = (extra.len(), list(&extra));
            observer.notice(&format!(
                "left out {count} of the new samples' features that the model lacks ({names})"
            ));
        }
        Ok(FeatureMatch { targets, features: known.len(), missing, gaps })
    }

    /// Takes so many `columns` in their order. If they are as many as the model's table had, those that it left out
    /// are left out again.
    pub fn match_positions(&self, columns: usize) -> FeatureMatch {
        let left_out = Some(self.left_out()).filter(|left_out| columns == self.features() + left_out.len());
        let left_out = left_out.unwrap_or_default();
        let target = |col: u32| left_out.binary_search(&col).err().map(|before| col - before as u32);
        let targets = (0..columns as u32).map(target).collect();
        FeatureMatch { targets, features: columns - left_out.len(), missing: Vec::new(), gaps: Vec::new() }
    }

    fn left_out(&self) -> &[u32] {
        self.space().table().map_or(&[], |table| &table.left_out)
    }
}

impl FeatureMatch {
    /// The model's features that the input lacks.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// Whether [`FeatureMatch::apply`] gives NaN for those, which [`crate::space::Table::fill`] then replaces.
    pub fn leaves_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// The input's column that holds one of the model's features.
    pub fn column_of(&self, feature: usize) -> Option<usize> {
        self.targets.iter().position(|&target| target == Some(feature as u32))
    }

    /// `data` with the model's features in the model's order; borrowed if it already has them so.
    pub fn apply<'a>(&self, data: &'a Data) -> Result<Data<'a>> {
        let columns = self.targets.len();
        ensure!(data.cols() == columns, "there are {columns} names for {} features", data.cols())?;
        if self.targets.iter().copied().eq((0..self.features as u32).map(Some)) {
            return Ok(data.view());
        }
        Ok(match data {
            Data::Double(dense) => Data::Double(self.arrange(dense)),
            Data::Single(Matrix::Dense(dense)) => self.arrange(dense).into(),
            Data::Single(Matrix::Sparse(sparse)) => {
                let row = |row| {
                    let known =
                        sparse.entries(row).filter_map(|(col, value)| Some((self.targets[col]?, value)));
                    known.chain(self.gaps.iter().map(|&feature| (feature, f32::NAN)))
                };
                Csr::of_rows(self.features, (0..sparse.rows()).map(row))?.into()
            }
        })
    }

    fn arrange<T>(&self, dense: &Dense<T>) -> Dense<'static, T>
    where
        T: Copy + Default + PartialEq + From<f32> + Send + Sync,
    {
        let mut sources = vec![None; self.features];
        for (col, target) in self.targets.iter().enumerate() {
            if let Some(feature) = *target {
                sources[feature as usize] = Some(col);
            }
        }
        let mut absent = vec![T::default(); self.features];
        self.gaps.iter().for_each(|&feature| absent[feature as usize] = f32::NAN.into());
        let value = |row, feature: usize| sources[feature].map_or(absent[feature], |col| dense.row(row)[col]);
        Dense::from_fn(dense.rows(), self.features, value)
    }
}

fn list(names: &[impl std::fmt::Debug]) -> String {
    let shown: Vec<_> = names.iter().take(LISTED).map(|name| format!("{name:?}")).collect();
    shown.join(", ") + if names.len() > LISTED { ", …" } else { "" }
}
