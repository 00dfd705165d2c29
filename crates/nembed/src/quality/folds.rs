//! Scores of labels that hold out whole tracks or blocks of time, since neighbors in time would vote for each other.

use super::check::{NEIGHBORS, check_labels, check_map};
use super::distances::{neighbors_in, rescaled};
use crate::observer::Quiet;
use crate::random::Rng;
use crate::samples::{Timeline, UNLABELED};
use crate::search::{Index, Search};
use crate::{Dense, Metric, Neighbors, Observer, Points, Result};

/// Into how many parts the samples are divided.
pub const FOLDS: usize = 5;

/// For each sample, the part that is held out with it.
///
/// Several tracks are dealt to the parts at random, and a single track is cut into consecutive blocks. One of the `labels`
/// that lies mostly in one block could then never be predicted, so its samples are cut into blocks of their own.
pub fn folds(timeline: &Timeline, labels: Option<&[u32]>, seed: u64) -> Result<Vec<u32>> {
    let (paths, mut folds) = (timeline.paths(), vec![0; timeline.times().len()]);
    labels.map_or(Ok(()), |labels| check_labels(labels, folds.len()))?;
    let cut = |folds: &mut [u32], rows: &[u32]| {
        rows.iter()
            .enumerate()
            .for_each(|(place, &row)| folds[row as usize] = (FOLDS * place / rows.len()) as u32);
    };
    let [path] = paths else {
        let turns = Rng::new(seed, u64::from_le_bytes(*b"held out")).permutation(paths.len());
        for (path, turn) in paths.iter().zip(turns) {
            path.iter().for_each(|&row| folds[row as usize] = turn % FOLDS as u32);
        }
        return Ok(folds);
    };
    cut(&mut folds, path);
    if let Some(labels) = labels {
        let mut by_class = path.clone();
        by_class.sort_by_key(|&row| labels[row as usize]);
        for class in by_class.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]) {
            let blocks = class.chunk_by(|&a, &b| folds[a as usize] == folds[b as usize]);
            if blocks.map(<[_]>::len).any(|size| 2 * size > class.len()) {
                cut(&mut folds, class);
            }
        }
    }
    Ok(folds)
}

/// Whether consecutive rows are each other's neighbors in `map` far more often than their `labels` explain, as the bins of a
/// recording are.
///
/// Rows that are merely sorted, as by a finer type or by donor, are neighbors of the next row as often as of one some way on.
pub fn are_consecutive(map: &Dense, labels: &[u32], seed: u64, observer: &dyn Observer) -> Result<bool> {
    /// How many times the expected number there must be, and how many standard deviations above it.
    const RATIO: f64 = 3.0;
    const DEVIATIONS: f64 = 5.0;
    /// The lags that stand for some way on.
    const LATER: std::ops::Range<usize> = 20..40;
    check_map(map, map.rows())?;
    check_labels(labels, map.rows())?;
    if map.rows() <= LATER.end {
        return Ok(false);
    }
    let (nearest, mut sorted) = (neighbors_in(map, NEIGHBORS, seed, observer)?, labels.to_vec());
    sorted.sort_unstable();
    let size = |class: u32| {
        sorted.partition_point(|&code| code <= class) - sorted.partition_point(|&code| code < class)
    };
    let (mut next, mut later, mut by_labels) = (0.0, 0.0, 0.0);
    for (row, &class) in labels.iter().skip(1).enumerate().filter(|pair| *pair.1 != UNLABELED) {
        let lags = nearest.row(row).0.iter().map(|&other| (other as usize).wrapping_sub(row));
        next += lags.clone().filter(|&lag| lag == 1).count() as f64;
        later += lags.filter(|lag| LATER.contains(lag)).count() as f64 / LATER.len() as f64;
        let alike = nearest.row(row).0.iter().filter(|&&other| labels[other as usize] == class).count();
        by_labels += alike as f64 / size(class) as f64;
    }
    let expected = f64::max(later, by_labels);
    Ok(next > RATIO * expected && next > expected + DEVIATIONS * expected.sqrt().max(1.0))
}

/// Each row's `k` nearest in `map` among the rows of other `folds`, or as many as every row has. `None` with only one fold.
pub(super) fn neighbors_across(
    map: &Dense,
    folds: &[u32],
    k: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<Neighbors>> {
    let (map, quiet) = (rescaled(map).0, Quiet(observer));
    let mut by_fold = Vec::from_iter(0..map.rows() as u32);
    by_fold.sort_by_key(|&row| folds[row as usize]);
    let parts = Vec::from_iter(by_fold.chunk_by(|&a, &b| folds[a as usize] == folds[b as usize]));
    let k = parts.iter().map(|part| map.rows() - part.len()).fold(k, usize::min);
    if k == 0 {
        return Ok(None);
    }
    let mut all = Neighbors::zeros(map.rows(), k);
    for part in parts {
        let fold = folds[part[0] as usize];
        let others = Vec::from_iter((0..map.rows() as u32).filter(|&row| folds[row as usize] != fold));
        let known = Points::as_given(map.gather(&others).into(), Metric::Euclidean, seed, &quiet)?;
        let held_out = known.beside(map.gather(part).into());
        let found = Index::new(&known, Search::Auto, seed, &quiet)?.query(&held_out, k, &quiet)?;
        for (place, &row) in part.iter().enumerate() {
            let ids = all.indices[row as usize * k..][..k].iter_mut();
            ids.zip(found.row(place).0).for_each(|(id, &other)| *id = others[other as usize]);
        }
    }
    Ok(Some(all))
}
