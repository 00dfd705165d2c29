//! Which batches can be corrected, and in which spaces.

use std::borrow::Cow;

use crate::samples::{Annotations, Labels, UNLABELED};
use crate::space::metric::Metric;
use crate::space::preparation::Preparation;
use crate::{Observer, Result};

/// Rows of more features than this are corrected in so many principal components.
pub(crate) const WIDEST: usize = 128;
const COMPONENTS: usize = 50;

/// `preparation`, with a PCA if there are batches to correct in rows of so many `features`.
pub(crate) fn narrowed<'p>(
    preparation: &'p Preparation,
    annotations: &Annotations,
    (features, metric): (usize, Metric),
    observer: &dyn Observer,
) -> Result<Cow<'p, Preparation>> {
    let Some(batches) = &annotations.batches else {
        if annotations.preserved.is_some() {
            reject!("preserve", "has no effect without `batch`; set that, or leave it out");
        }
        return Ok(Cow::Borrowed(preparation));
    };
    check_classes("batch", batches)?;
    annotations.preserved.iter().try_for_each(|conditions| check_classes("preserve", conditions))?;
    let count = batches.classes.len();
    if count > 1 {
        check_metric(metric)?;
    }
    let width = preparation.mask.as_ref().map_or(features, |mask| mask.iter().filter(|&&kept| kept).count());
    if count < 2 || width <= WIDEST || preparation.pca.is_some() || metric == Metric::Adjusted {
        return Ok(Cow::Borrowed(preparation));
    }
    observer.notice(&format!(
        "batches are corrected in the first {COMPONENTS} principal components of the {width} features; `pca` changes that"
    ));
    Ok(Cow::Owned(Preparation { pca: Some(COMPONENTS), ..preparation.clone() }))
}

/// The samples of each class of `batches`.
pub(crate) fn members_by_batch(batches: &Labels) -> Result<Vec<Vec<u32>>> {
    require_complete("batch", batches)?;
    let mut members = vec![Vec::new(); batches.classes.len()];
    (0..).zip(&batches.codes).for_each(|(sample, &code)| members[code as usize].push(sample));
    Ok(members)
}

/// Fails unless the `labels` of `option` give each sample a class, and many samples the same.
fn check_classes(option: &'static str, labels: &Labels) -> Result<()> {
    require_complete(option, labels)?;
    let (count, samples) = (labels.classes.len(), labels.codes.len());
    if count > 2 && 2 * count > samples {
        reject!(option, "has {count} values for {samples} samples; give a column that many samples share");
    }
    Ok(())
}

fn require_complete(option: &'static str, labels: &Labels) -> Result<()> {
    let missing = labels.codes.iter().filter(|&&code| code == UNLABELED).count();
    if missing > 0 {
        reject!(option, "has no value for {missing} of the samples; give them one, or leave them out");
    }
    Ok(())
}

/// Fails unless a shift of the points means something under `metric`.
pub(crate) fn check_metric(metric: Metric) -> Result<()> {
    let remedy = match metric {
        Metric::Adjusted | Metric::Euclidean | Metric::Manhattan | Metric::Cosine | Metric::Correlation => {
            return Ok(());
        }
        Metric::Poisson { .. } => "use `divergence=adjusted`",
        Metric::Precomputed => "give the features in place of their distances",
        _ => "use the euclidean, manhattan, cosine or correlation metric, or p-SNE for counts",
    };
    reject!("batch", "cannot be corrected under the {metric} metric; {remedy}")
}
