//! Format 2, which nembed 0.2.0 wrote. It differs from format 3 in its rule for placing, and in having counts for sketches.

use serde_json::Value;

use crate::arrays::{Named, Reader};
use crate::model::file::current::{Values, assemble, read_matrix};
use crate::model::file::schema::Header;
use crate::model::fitted::Model;
use crate::samples::Copies;
use crate::space::Space;
use crate::{Csr, Dense, Error, Progress, Result, Silent, with_threads};

pub(in crate::model::file) fn read(mut reader: Reader) -> Result<Model> {
    let header = upgraded(reader.json()?).ok_or_else(|| Error::Input("its header is incomplete".into()))?;
    let mut header: Header =
        serde_json::from_value(header).map_err(|error| Error::Input(error.to_string()))?;
    header.space.table = super::input_note::table(&header.notes, header.feature_names.as_deref());
    assemble(header, reader.into_named()?, read_values)
}

/// All but two numbers of the old rule for placing follow from the settings.
fn upgraded(mut header: Value) -> Option<Value> {
    let placing = header.as_object_mut()?.remove("placing")?;
    for key in ["partition", "isolation_neighbors"] {
        header.get_mut("fit")?.as_object_mut()?.insert(key.into(), placing.get(key)?.clone());
    }
    if let Some(Value::Object(divergence)) = header.pointer_mut("/space/divergence") {
        divergence.insert("compares_profiles".into(), true.into());
    }
    Some(header)
}

fn read_values(space: &mut Space, copies: &Copies, arrays: &mut Named) -> Result<Values> {
    let count = copies.first_row.len();
    let (features, is_shifted) =
        (space.row_columns(count), space.divergence.is_some() && space.correction.is_some());
    let shift_columns = if is_shifted { space.point_columns(count) } else { 0 };
    let mut rows = read_matrix("points", (count, features.saturating_add(shift_columns)), arrays)?;
    let mut shifts = Dense::zeros(0, 0);
    if is_shifted {
        let counts;
        (counts, shifts) = split(&rows.to_sparse(), features)?;
        rows = counts.into();
    }
    ensure!(rows.rows() == count, "its arrays differ in length")?;
    space.check_input(&rows, copies)?;
    space.shares = super::shares::of(space, &rows);
    let (mut points, counts) = with_threads(None, || space.sketched(rows, &Progress::polling(&Silent)))?;
    if is_shifted {
        shifts
            .values_mut()
            .iter_mut()
            .zip(points.values())
            .for_each(|(shift, value)| *shift = value - *shift);
        points = shifts.into();
    }
    Ok((points, counts))
}

/// The counts in the first so many `features` of `rows`, and the shifts of their sketches, which followed them.
fn split(rows: &Csr, features: usize) -> Result<(Csr<'static>, Dense<'static>)> {
    let width = rows.cols() - features;
    crate::memory::require(
        4.0 * rows.rows() as f64 * width as f64,
        "reading the model",
        "use a larger machine",
    )?;
    let mut shifts = Dense::zeros(rows.rows(), width);
    for (row, shift) in shifts.values_mut().chunks_mut(width.max(1)).enumerate() {
        rows.entries(row)
            .filter(|entry| entry.0 >= features)
            .for_each(|(col, value)| shift[col - features] = value);
    }
    let counts = |row| rows.entries(row).filter(|entry| entry.0 < features).map(|(col, x)| (col as u32, x));
    Ok((Csr::of_rows(features, (0..rows.rows()).map(counts))?, shifts))
}
