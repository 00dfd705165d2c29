//! Cutting a matrix into blocks of rows, each in the layout that suits it.

use std::ops::Range;

use nembed::{Csr, Data, Dense};

use super::error::Result;

/// `values` in the smallest layout that suits them: sparse if the rows are wide and mostly zero, single
/// precision if that rounds nothing, and otherwise double.
pub(crate) fn compact(rows: usize, cols: usize, values: Vec<f64>) -> Result<Data<'static>> {
    const WIDE: usize = 256;
    let is_exact = |value: f64| f64::from(value as f32) == value || value.is_nan();
    let (mut nonzeros, mut exact) = (0, true);
    for &value in &values {
        nonzeros += usize::from(value != 0.0);
        exact &= is_exact(value);
    }
    // Among mostly zeros there is no offset to take out, so rounding harms only extreme values.
    let is_ordinary = |&value: &f64| is_exact(value) || (1e-30..1e7).contains(&value.abs());
    if cols >= WIDE && nonzeros < values.len() / 4 && (exact || values.iter().all(is_ordinary)) {
        let (mut offsets, mut entries) =
            (vec![0], (Vec::with_capacity(nonzeros), Vec::with_capacity(nonzeros)));
        for row in values.chunks(cols) {
            entries.extend(
                (0..).zip(row).filter(|entry| *entry.1 != 0.0).map(|(col, &value)| (col, value as f32)),
            );
            offsets.push(entries.0.len() as u64);
        }
        return Ok(Csr::new(cols, offsets, entries.0, entries.1)?.into());
    }
    Ok(match exact {
        true => Dense::new(rows, cols, values.iter().map(|&value| value as f32).collect::<Vec<_>>())?.into(),
        false => Data::Double(Dense::new(rows, cols, values)?),
    })
}

/// The ranges of at most `step` rows that make up `rows`, each with the share that it completes.
pub(crate) fn spans(rows: usize, step: usize) -> impl Iterator<Item = (Range<usize>, f64)> {
    let step = step.max(1);
    (0..rows).step_by(step).map(move |start| {
        let end = rows.min(start.saturating_add(step));
        (start..end, end as f64 / rows as f64)
    })
}
