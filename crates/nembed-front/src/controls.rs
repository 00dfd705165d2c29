//! An assay's controls among features that no reader has seen, such as those of an AnnData in memory.

use nembed::{Metric, Model};

use crate::words::listed;

/// The places of the features called `names` that are no controls, and a notice of the others. `None` if all are taken.
pub fn measured(names: &[String], metric: Metric) -> Option<(Vec<usize>, String)> {
    // The columns of distances are samples.
    let (controls, kept) = divided(names, &[]).filter(|_| metric != Metric::Precomputed)?;
    let controls = listed(controls.iter().map(|&col| &names[col]));
    Some((kept, format!("left out controls, which measure nothing in a cell: {controls}")))
}

/// The same places for new samples. They keep the controls that `model` has, and all if it knows its features by position.
pub fn measured_for(names: &[String], model: &Model) -> Option<Vec<usize>> {
    Some(divided(names, model.feature_names()?)?.1)
}

/// The controls that are not `expected`, and the other features, if there are both.
fn divided(names: &[String], expected: &[String]) -> Option<(Vec<usize>, Vec<usize>)> {
    let are_controls = nembed_io::control_features(names);
    let (controls, kept): (Vec<_>, Vec<_>) =
        (0..names.len()).partition(|&col| are_controls[col] && !expected.contains(&names[col]));
    (!controls.is_empty() && !kept.is_empty()).then_some((controls, kept))
}
