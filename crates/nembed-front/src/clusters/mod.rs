//! Clusters as columns, as a model's labels, in words and as a table.

mod profiles;
mod review;
mod shares;
mod summary;
mod table;

use nembed::cluster::{COLUMN, Level};
use nembed::samples::Labels;
use nembed::{Error, Hierarchy, Model, Result};
use nembed_io::{Categories, Column, Values};

pub use self::profiles::Profiles;
pub use self::review::{Record, Review};
pub use self::table::LEVEL;

/// The labels of each level, the default one first. Its column has this `name`, and the others' names follow from that.
pub fn labels(hierarchy: &Hierarchy, name: &str) -> Vec<Labels> {
    let mut levels = Vec::from_iter(hierarchy.levels());
    levels.sort_by_key(|clusters| clusters.level != Level::Default);
    levels.iter().map(|clusters| Labels { name: clusters.level.column(name), ..clusters.labels() }).collect()
}

/// The first of `cluster`, `cluster_2` and so on under which no level would have the name of one of `columns`.
pub fn unused_name(columns: &[Column]) -> String {
    let mut names = std::iter::once(COLUMN.to_string()).chain((2..).map(|count| format!("{COLUMN}_{count}")));
    names.find(|name| !columns.iter().any(|column| is_level(&column.name, name))).unwrap_or_default()
}

/// Whether `column` is that of a level of the clusters with this `name`.
pub fn is_level(column: &str, name: &str) -> bool {
    Level::ALL.iter().any(|level| level.column(name) == column)
}

/// `labels` as a column of classes, however many they are.
pub fn column(labels: &Labels) -> Result<Column> {
    let categories =
        Categories::new(labels.classes.clone(), labels.codes.iter().copied().map(Some).collect(), false);
    Ok(Column::new(
        &labels.name,
        Values::Categories(categories.map_err(|error| Error::Input(error.to_string()))?),
    ))
}

/// `model` with `labels`, in place of any of that name.
pub fn relabeled(model: Model, labels: Labels) -> Result<Model> {
    let name = labels.name.clone();
    replaced(model, |known| known == name, vec![labels])
}

/// `model` with the levels of `hierarchy` as labels, in place of all earlier levels, which need not be nested with these.
pub fn clustered(model: Model, hierarchy: &Hierarchy) -> Result<Model> {
    replaced(model, |known| is_level(known, COLUMN), labels(hierarchy, COLUMN))
}

fn replaced(model: Model, is_gone: impl Fn(&str) -> bool, new: Vec<Labels>) -> Result<Model> {
    let kept = Vec::from_iter(model.labels().iter().filter(|known| !is_gone(&known.name)).cloned());
    kept.into_iter().chain(new).try_fold(model.without_labels(), Model::with_labels)
}
