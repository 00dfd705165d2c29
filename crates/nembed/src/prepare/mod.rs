//! From a user's input to the distinct single-precision points that the stages work on.

mod check;
mod copies;
mod frame;
mod pipeline;
#[cfg(test)]
mod tests;
mod transform;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use check::is_counts;
pub use copies::Copies;
pub(crate) use copies::RowTable;
pub use pipeline::Pipeline;

use crate::{Data, Dense, Error, Matrix, Metric, Observer, Result};

/// A transform of the values.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
}

/// What is done to the input before the neighbor search.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Preparation {
    /// The transform of the values.
    pub preprocess: Preprocess,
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
            Preprocess::Arcsinh { cofactor } => Some(format!("arcsinh(x / {cofactor})")),
        };
        let steps: Vec<_> =
            transform.into_iter().chain(self.pca.map(|count| format!("PCA {count}"))).collect();
        formatter.write_str(&if steps.is_empty() { "the data as given".into() } else { steps.join(" + ") })
    }
}

/// Input that is ready for the neighbor search.
#[derive(Debug, Clone)]
pub struct Prepared<'a> {
    /// The distinct rows after preprocessing. For [`Metric::Precomputed`], their distances.
    pub points: Matrix<'a>,
    /// How the points are compared.
    pub metric: Metric,
    /// Which input rows each point stands for.
    pub copies: Copies,
    /// What was done to the rows, ready to be done to new ones.
    pub pipeline: Arc<Pipeline>,
}

impl Prepared<'_> {
    /// The same input, with its points borrowed.
    pub fn view(&self) -> Prepared<'_> {
        Prepared {
            points: self.points.view(),
            metric: self.metric,
            copies: self.copies.clone(),
            pipeline: Arc::clone(&self.pipeline),
        }
    }
}

/// Checks `data`, preprocesses it and merges copies of a row.
///
/// The result depends on the values alone, not on their precision or layout, and borrows them if nothing
/// has to change.
pub fn prepare<'a>(
    data: &'a Data,
    preparation: &Preparation,
    metric: Metric,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Prepared<'a>> {
    check_settings(preparation, metric)?;
    check_shape(data, metric)?;
    let (pipeline, rows) = Pipeline::fit(data, preparation, metric, seed, observer)?;
    if metric.is_divergence() && !is_counts(data) {
        observer.notice(&format!(
            "the {metric} divergence is for counts, and the input has values that are not whole numbers; \
             give raw counts, or use t-SNE or UMAP with another metric"
        ));
    }
    let is_graph = metric == Metric::Precomputed && matches!(rows, Matrix::Sparse(_));
    let copies =
        if preparation.keep_copies || is_graph { Copies::none(rows.rows()) } else { Copies::find(&rows) };
    let kept = &copies.first_row;
    if kept.len() == 1 {
        observer.notice(&format!("all {} samples are equal, so the map is a single point", rows.rows()));
    }
    let points = match rows {
        rows if kept.len() == rows.rows() => rows,
        Matrix::Dense(distances) if metric == Metric::Precomputed => {
            Matrix::Dense(Dense::from_rows(kept.len(), kept.len(), |point, values| {
                let row = distances.row(kept[point] as usize);
                values.iter_mut().zip(kept).for_each(|(value, &col)| *value = row[col as usize]);
            }))
        }
        rows => rows.select_rows(kept),
    };
    Ok(Prepared { points, metric, copies, pipeline: Arc::new(pipeline) })
}

fn check_settings(preparation: &Preparation, metric: Metric) -> Result<()> {
    if metric == Metric::Precomputed && preparation.preprocess != Preprocess::None {
        return Err(Error::setting("preprocess", "cannot be applied to precomputed distances"));
    }
    match preparation.pca {
        Some(0) => Err(Error::setting("pca", "must keep at least 1 component")),
        Some(_) if metric.needs_non_negative() => Err(Error::setting(
            "pca",
            format!("gives negative values, which the {metric} metric cannot take; leave one of the two out"),
        )),
        _ => Ok(()),
    }
}

fn check_shape(data: &Data, metric: Metric) -> Result<()> {
    let (rows, cols) = (data.rows(), data.cols());
    let problem = if rows < 2 {
        format!(
            "a map needs at least 2 samples, and the input has {rows} sample{}",
            if rows == 1 { "" } else { "s" }
        )
    } else if cols == 0 {
        format!("the input has {rows} samples and no features")
    } else if metric == Metric::Precomputed && rows != cols {
        format!("precomputed distances must be a square matrix, not {rows} × {cols}")
    } else {
        return Ok(());
    };
    Err(Error::Input(problem))
}
