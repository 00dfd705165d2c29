//! Clusters as a column, as a model's labels, and in words.

use nembed::samples::Labels;
use nembed::{Clusters, Error, Model, Result};
use nembed_io::{Categories, Column, Values};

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
    let mut all = Vec::from_iter(model.labels().iter().filter(|known| known.name != labels.name).cloned());
    all.push(labels);
    all.into_iter().try_fold(model.without_labels(), Model::with_labels)
}

/// How many clusters there are, and which are islands.
pub fn describe(clusters: &Clusters, resolution: Option<f64>) -> String {
    let Clusters { sizes, is_island, modularity, .. } = clusters;
    let rule = resolution.map_or("that the data support".into(), |value| format!("at resolution {value}"));
    let [largest, .., smallest] = sizes[..] else {
        return format!("found 1 cluster: there is no split {rule}");
    };
    let (islands, slices): (Vec<usize>, Vec<usize>) = (0..sizes.len()).partition(|&number| is_island[number]);
    let kind = |numbers: &[usize], one: &str, several: &str| match numbers {
        [] => String::new(),
        [only] => format!("; cluster {only} is {one}"),
        _ if numbers.len() == sizes.len() => format!("; all are {several}"),
        _ => format!("; clusters {} are {several}", ranges(numbers)),
    };
    format!(
        "found {} clusters {rule}, with {smallest} to {largest} samples each (modularity {modularity:.3}){}{}",
        sizes.len(),
        kind(&islands, "an island, with a gap to every other", "islands, with a gap to every other"),
        kind(&slices, "a slice of a continuum", "slices of a continuum"),
    )
}

/// Rising numbers, such as "0 to 3, 7".
fn ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, second] => format!("{first}, {second}"),
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}
