//! The files of earlier releases, turned into today's models as they are read.
//!
//! They hold their training counts, which a migrated model keeps. So it compares the profiles too, as it always did.

mod input_note;
pub(super) mod version_1;
pub(super) mod version_2;

use crate::Matrix;
use crate::samples::ValueKind;
use crate::space::Space;
use crate::space::shares::Shares;

/// These files lack the features' shares of the input, so those of the preprocessed `rows` stand in, unless they were centered.
fn shares(space: &Space, rows: &Matrix) -> Shares {
    let is_expression = space.relies_on_counts() || space.values == ValueKind::Normalized;
    let Some(pipeline) = space.pipeline().filter(|pipeline| {
        is_expression && pipeline.frame.offsets.is_empty() && pipeline.frame.far_groups.is_none()
    }) else {
        return Shares::default();
    };
    let mut shares = match &pipeline.pca {
        Some(pca) => {
            Shares::from_totals(&Vec::from_iter(pca.mean.iter().map(|&mean| mean.into())), |col| col as u32)
        }
        None => Shares::of(&rows.view().into()),
    };
    shares
        .features
        .iter_mut()
        .for_each(|column| *column = pipeline.transform.feature(*column as usize) as u32);
    shares
}
