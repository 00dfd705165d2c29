//! Which samples are one batch, and which have one condition.

pub mod export;
mod new_samples;
mod reports;

use nembed::samples::{Labels, UNLABELED};
use nembed::space::BETWEEN_COLUMNS;
use nembed::{Error, Result};
use nembed_io::{Column, Values};

pub use self::new_samples::{columns_of, new_points, treatment};
pub(crate) use self::reports::of_parts;
pub use self::reports::{corrected_for, correction_words, erased, summary};
use crate::labels;

/// The batches of one or several `columns`: each combination of their values that occurs. `None` without a column.
pub fn of(columns: &[Column]) -> Result<Option<Labels>> {
    combined("batch", columns)
}

/// The same for the conditions that a correction is to preserve.
pub fn conditions(columns: &[Column]) -> Result<Option<Labels>> {
    combined("preserve", columns)
}

fn combined(option: &'static str, columns: &[Column]) -> Result<Option<Labels>> {
    let classes = |column: &Column| {
        let problem = || format!("takes names or whole numbers, and {:?} holds measurements", column.name);
        // The order of the batches sets the order of sums, so it must not depend on how a file stores their names.
        let names = matches!(column.values, Values::Categories(_))
            .then(|| Column::text(&column.name, column.values.to_text()));
        labels::distinct(names.as_ref().unwrap_or(column)).ok_or_else(|| Error::setting(option, problem()))
    };
    let mut columns = columns.iter().map(classes);
    let Some(first) = columns.next() else { return Ok(None) };
    columns.try_fold(first?, |all, next| crossed(&all, &next?)).map(Some)
}

/// A class for each pair of classes that occurs.
pub(crate) fn crossed(first: &Labels, second: &Labels) -> Result<Labels> {
    if first.codes.len() != second.codes.len() {
        return Err(Error::setting("batch", "has columns of different lengths"));
    }
    let pairs = || first.codes.iter().copied().zip(second.codes.iter().copied());
    let mut found = Vec::from_iter(pairs().filter(|&(a, b)| a != UNLABELED && b != UNLABELED));
    found.sort_unstable();
    found.dedup();
    let name = |&(a, b): &(u32, u32)| {
        format!("{}{BETWEEN_COLUMNS}{}", first.classes[a as usize], second.classes[b as usize])
    };
    Ok(Labels {
        name: format!("{}{BETWEEN_COLUMNS}{}", first.name, second.name),
        classes: found.iter().map(name).collect(),
        codes: pairs()
            .map(|pair| found.binary_search(&pair).map_or(UNLABELED, |place| place as u32))
            .collect(),
    })
}
