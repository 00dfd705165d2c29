//! The coordinates in which neighbors were found, for other tools.

use std::path::Path;

use nembed::{Dense, Error, Map, Method, Metric, Points, Result};
use nembed_io::{Column, Dataset};

const EXTENSIONS: [&str; 5] = ["csv", "tsv", "npy", "parquet", "fcs"];

/// The coordinates of each sample of `points`, after any correction.
pub fn latent(points: &Points) -> Result<Dense<'static>> {
    check_coordinates(points.space().metric())?;
    let matrix = points.matrix();
    let need = 8.0 * points.samples() as f64 * matrix.cols() as f64;
    nembed::memory::require(need, "the coordinates as a dense table", "reduce them with `pca`")?;
    let filled = || {
        Dense::from_rows(matrix.rows(), matrix.cols(), |row, out| {
            matrix.for_each_nonzero(row, |col, value| out[col] = value)
        })
    };
    points.latent().unwrap_or_else(filled).select_rows(points.copies().point_of_row())
}

/// Fails unless the coordinates of a map by `method` can be written to `path`.
pub fn check(path: &Path, method: &Method) -> Result<()> {
    check_coordinates(method.metric())?;
    if !EXTENSIONS.contains(&extension(path).as_str()) {
        let problem =
            format!("takes its format from the extension, which must be one of {}", EXTENSIONS.join(", "));
        return Err(Error::setting("corrected", problem));
    }
    let is_reduced = method.metric() == Metric::Adjusted || method.common().preparation.pca.is_some();
    if is_reduced && extension(path) == "fcs" { Err(no_markers()) } else { Ok(()) }
}

/// Writes the coordinates of `points`, which are the samples of `dataset` and were made of features with these `names`.
/// Returns notes for the summary.
///
/// An FCS file gets the markers as intensities, in place of the measured ones, and with them the `map` of the method `key` and
/// its `extra` columns.
pub fn write(
    path: &Path,
    (points, names): (&Points, Option<&[String]>),
    dataset: &Dataset,
    (key, map, extra): (&str, &Map, &[Column]),
) -> Result<Vec<String>> {
    let space = points.space();
    let name =
        |feature: usize| names.map_or_else(|| (feature + 1).to_string(), |names| names[feature].clone());
    let written = match extension(path).as_str() {
        "fcs" => {
            let values = space.features_of(&latent(points)?).ok_or_else(no_markers)?;
            let names = Vec::from_iter((0..values.cols()).map(name));
            nembed_io::write_fcs_with_markers(path, (key, map, extra), dataset, (&names, &values))
        }
        "npy" => nembed_io::write_map(Some(path), key, &latent(points)?, dataset, &[]),
        _ => {
            let (values, is_reduced) =
                (latent(points)?, space.metric() == Metric::Adjusted || space.components().is_some());
            let heading = |col: usize| match space.selected() {
                _ if is_reduced || names.is_none() => format!("latent{}", col + 1),
                Some(selected) => name(selected[col] as usize),
                None => name(col),
            };
            let column = |col: usize| (0..values.rows()).map(|row| f64::from(values.row(row)[col])).collect();
            let columns =
                Vec::from_iter((0..values.cols()).map(|col| Column::numbers(heading(col), column(col))));
            nembed_io::write_map(
                Some(path),
                key,
                &Dense::new(values.rows(), 0, Vec::new())?,
                dataset,
                &columns,
            )
        }
    };
    written.map_err(|error| Error::Input(error.to_string()))
}

fn check_coordinates(metric: Metric) -> Result<()> {
    match metric {
        Metric::Precomputed => {
            Err(Error::Input("a map of precomputed distances has no coordinates but its own".into()))
        }
        _ => Ok(()),
    }
}

fn no_markers() -> Error {
    Error::setting(
        "corrected",
        "can be FCS only if the markers themselves are compared; use t-SNE or UMAP without `pca`, or write a table",
    )
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
