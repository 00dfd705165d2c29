//! How well a map keeps known classes, or similar numbers, together.

use super::check::{check_labels, check_map, check_neighbors};
use super::distances::neighbors_in;
use super::folds::neighbors_across;
use crate::parallel::Parallel;
use crate::samples::UNLABELED;
use crate::{Dense, Neighbors, Observer, Result};

/// The share of labeled samples whose label wins the vote of the `neighbors` nearest other labeled ones.
///
/// Of tied labels the one with the nearest sample wins. `None` if fewer than two samples are labeled.
pub fn label_accuracy(
    map: &Dense,
    labels: &[u32],
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<f64>> {
    held_out_accuracy(map, labels, None, neighbors, seed, observer)
}

/// As [`label_accuracy`]. With [`super::folds`], only the samples of other folds vote.
pub fn held_out_accuracy(
    map: &Dense,
    labels: &[u32],
    folds: Option<&[u32]>,
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<f64>> {
    let Some((labels, nearest)) = labeled(map, labels, folds, neighbors, seed, observer)? else {
        return Ok(None);
    };
    let is_right = |votes: &mut Vec<u32>, (ids, &own): (&[u32], &u32)| {
        votes.clear();
        votes.extend(ids.iter().map(|&id| labels[id as usize]));
        // The last of equal maxima wins, so the nearest comes last.
        let winner =
            votes.iter().rev().max_by_key(|&label| votes.iter().filter(|&vote| vote == label).count());
        usize::from(winner == Some(&own))
    };
    let right: usize =
        nearest.indices.chunks(nearest.k).zip(&labels).par_map_init(Vec::new, is_right).iter().sum();
    Ok(Some(right as f64 / labels.len() as f64))
}

/// The share of the variance of `numbers` that the mean of each sample's `neighbors` nearest others predicts: the R² of
/// a nearest-neighbor regression on the map, with each sample left out in turn.
///
/// `numbers` has a row for each sample, and a row that is not finite is unlabeled. Neighbors that are unrelated score
/// about −1 / `neighbors`. `None` if the numbers do not vary.
pub fn label_r2(
    map: &Dense,
    numbers: &Dense<f64>,
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<f64>> {
    held_out_r2(map, numbers, None, neighbors, seed, observer)
}

/// As [`label_r2`]. With [`super::folds`], only the samples of other folds predict.
pub fn held_out_r2(
    map: &Dense,
    numbers: &Dense<f64>,
    folds: Option<&[u32]>,
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<f64>> {
    let is_known = |row: u32| numbers.row(row as usize).iter().all(|number| number.is_finite());
    let rows =
        Vec::from_iter((0..numbers.rows() as u32).map(|row| if is_known(row) { row } else { UNLABELED }));
    let Some((rows, nearest)) = labeled(map, &rows, folds, neighbors, seed, observer)? else {
        return Ok(None);
    };
    let (mut residual, mut total) = (0.0, 0.0);
    for col in 0..numbers.cols() {
        // Measuring from the first number leaves equal ones with a variance of exactly zero.
        let origin = numbers.row(rows[0] as usize)[col];
        let values = Vec::from_iter(rows.iter().map(|&row| numbers.row(row as usize)[col] - origin));
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        for (ids, own) in nearest.indices.chunks(nearest.k).zip(&values) {
            let predicted = ids.iter().map(|&id| values[id as usize]).sum::<f64>() / ids.len() as f64;
            residual += (own - predicted).powi(2);
            total += (own - mean).powi(2);
        }
    }
    Ok(Some(1.0 - residual / total).filter(|score| score.is_finite()))
}

/// Whether the map shows that `labels`, which number the values of a column in rising order, are mere names.
///
/// Of a measurement, neighbors have consecutive values about as often as equal ones. Among classes only equal values
/// mean anything. So they are classes if equal values are over twice as enriched among neighbors, against chance, as
/// consecutive ones.
pub fn are_unordered(
    map: &Dense,
    labels: &[u32],
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<bool> {
    let Some((labels, nearest)) = labeled(map, labels, None, neighbors, seed, observer)? else {
        return Ok(false);
    };
    let mut sorted = labels.clone();
    sorted.sort_unstable();
    let sizes = Vec::from_iter(sorted.chunk_by(u32::eq).map(|run| run.len() as f64));
    let pairs = [
        sizes.iter().map(|size| size * (size - 1.0)).sum::<f64>(),
        sizes.windows(2).map(|pair| 2.0 * pair[0] * pair[1]).sum(),
    ];
    let [equal, consecutive] = [0, 1].map(|step| {
        let among = |(ids, own): (&[u32], &u32)| {
            ids.iter().filter(|&&id| labels[id as usize].abs_diff(*own) as usize == step).count()
        };
        nearest.indices.chunks(nearest.k).zip(&labels).map(among).sum::<usize>() as f64 / pairs[step]
    });
    Ok(equal > 2.0 * consecutive)
}

/// The labels of the samples that have one, and the neighbors of each among those, in other `folds` if there are any.
/// `None` if they have no such neighbors.
fn labeled(
    map: &Dense,
    labels: &[u32],
    folds: Option<&[u32]>,
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<(Vec<u32>, Neighbors)>> {
    check_map(map, map.rows())?;
    check_labels(labels, map.rows())?;
    check_neighbors(neighbors)?;
    let (rows, labels): (Vec<u32>, Vec<u32>) =
        (0u32..).zip(labels.iter().copied()).filter(|&(_, label)| label != UNLABELED).unzip();
    if rows.len() < 2 {
        return Ok(None);
    }
    if let Some(folds) = folds {
        crate::samples::require_one_each(folds.len(), "folds", map.rows(), "samples")?;
        let folds = Vec::from_iter(rows.iter().map(|&row| folds[row as usize]));
        let nearest = neighbors_across(&map.gather(&rows), &folds, neighbors, seed, observer)?;
        return Ok(nearest.map(|nearest| (labels, nearest)));
    }
    Ok(Some((labels, neighbors_in(&map.gather(&rows), neighbors.min(rows.len() - 1), seed, observer)?)))
}
