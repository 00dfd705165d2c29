//! What a model learns of the table that it was fitted on, and how new tables are read for it.

use nembed::space::Table;
use nembed::{Metric, Model, Result};
use nembed_io::{Dataset, ReadOptions};

use crate::counts;
use crate::missing::{has_empty_cells, medians};

/// What the space keeps of `dataset`, whose gaps are filled; `None` if it is a plain matrix.
pub(crate) fn learn(dataset: &Dataset, metric: Metric) -> Result<Option<Table>> {
    let is_table = has_empty_cells(dataset.format) && metric != Metric::Precomputed;
    let is_element = |name: &str| {
        let index = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        is_table && index.is_some_and(|(_, index)| index.parse::<usize>().is_ok())
    };
    // A column of truths or of dates that was asked for as a feature is one of the labels too.
    let is_label = |name: &str| is_table && dataset.labels.iter().any(|column| column.name == name);
    let is_derived = |name: &&String| dataset.indicators.contains(name) || is_element(name) || is_label(name);
    let table = Table {
        medians: if is_table { medians(dataset)? } else { Vec::new() },
        derived: dataset.feature_names.iter().flatten().filter(is_derived).cloned().collect(),
        left_out: dataset.left_out.clone(),
    };
    Ok((table != Table::default()).then_some(table))
}

/// Fills in what `options` leave open, so that a reader gives the values and the features that `model` takes.
/// It makes features from text or from vectors only if they are asked for by name.
pub fn read_for(model: &Model, options: &mut ReadOptions) {
    let names = model.feature_names().unwrap_or_default();
    options.distances = model.method().metric() == Metric::Precomputed;
    options.expected = names.to_vec();
    counts::take(options, counts::are_wanted_by(model));
    let has_derived = model.space().table().is_some_and(|table| !table.derived.is_empty());
    if has_derived && options.features.is_empty() && options.drop.is_empty() {
        options.features = names.to_vec();
    }
}
