//! The features' shares of the training data, which earlier files lack.

use crate::Matrix;
use crate::samples::ValueKind;
use crate::space::Space;
use crate::space::shares::Shares;

/// Those of the preprocessed `rows` stand in, unless they were centered.
pub(super) fn of(space: &Space, rows: &Matrix) -> Shares {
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
