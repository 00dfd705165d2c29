//! How well clusters recur when a fifth of the data is left out (Hennig 2007).

use super::evidence::FEWEST;
use super::levels::Nodes;
use super::partition::{Partition, Tally};
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::{Progress, Result};

/// Each node is left out of one of them.
pub(super) const RESAMPLES: usize = 5;

/// For each of the `found` partitions of the points, each part's mean Jaccard index with the most similar part of a
/// resample. `cluster` gives the same partitions of any nodes, from a seed. A point stands for so many `copies`.
pub(super) fn of(
    found: &[Partition],
    (nodes, copies): (&Nodes, &[u32]),
    cluster: impl Fn(&Nodes, u64) -> Result<Vec<Partition>> + Sync,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<Vec<f64>>> {
    let seed = hash(seed, u64::from_le_bytes(*b"resample"));
    let places = Rng::new(seed, 0).permutation(nodes.of_points.count);
    let indices = (0..RESAMPLES).par_try_map(|resample| {
        let some =
            nodes.some(&Vec::from_iter(places.iter().map(|&place| place as usize % RESAMPLES != resample)));
        let again = cluster(&some, hash(seed, resample as u64))?;
        let compare = |(found, again)| best_matches(found, &some.of_points.grouped(again).members(), copies);
        progress.advance(1).map(|()| Vec::from_iter(found.iter().zip(&again).map(compare)))
    })?;
    let mean = |level: usize, part: usize| {
        let present = || indices.iter().filter_map(|resample| resample[level][part]);
        present().sum::<f64>() / present().count().max(1) as f64
    };
    Ok((0..found.len())
        .map(|level| (0..found[level].count).map(|part| mean(level, part)).collect())
        .collect())
}

/// The Jaccard index of each part of `found` with the most similar of the `others`, among the points that those hold.
/// `None` for a part that was left out whole.
fn best_matches(found: &Partition, others: &[Vec<u32>], copies: &[u32]) -> Vec<Option<f64>> {
    let counted = |&point: &u32| (found.codes[point as usize], copies[point as usize] as f32);
    let (mut sizes, mut best, mut shared) =
        (vec![0.0; found.count], vec![None; found.count], Tally::new(found.count));
    others.iter().flatten().map(counted).for_each(|(part, count)| sizes[part as usize] += f64::from(count));
    for members in others {
        let size: f64 = members.iter().map(|point| f64::from(counted(point).1)).sum();
        members.iter().map(counted).for_each(|(part, count)| shared.add(part, count));
        shared.drain(|part, both| {
            // The edges of islets were cut once for all. A fresh fit would not part so few from the rest.
            let index = if size < FEWEST as f64 { 0.0 } else { both / (size + sizes[part as usize] - both) };
            best[part as usize] = Some(index.max(best[part as usize].unwrap_or(0.0)));
        });
    }
    best
}
