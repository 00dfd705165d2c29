//! The exact neighbors of the points themselves, with each pair's product worked out once for both of them.
//!
//! A list does not depend on the order of its offers, so threads may add to each other's.

use std::sync::{Mutex, MutexGuard};

use super::block::Block;
use super::form::{Form, Rows};
use crate::parallel::Parallel;
use crate::search::neighbors::Neighbors;
use crate::search::select::Nearest;
use crate::{Metric, Observer, Progress, Result, Stage, memory};

/// With this many blocks, 58% of the products are left. A query is transformed anew for each, so they must not be small.
const BLOCKS: usize = 6;
const FEWEST_POINTS: usize = if cfg!(test) { 40 } else { 1024 };

/// Whether the product is symmetric, and there are enough points to gain by that.
pub(super) fn suits(form: &Form, points: &Rows) -> bool {
    !matches!(form.metric, Metric::Poisson { .. }) && points.terms.len() >= 2 * FEWEST_POINTS
}

/// Each point's `k` best others and their scores. The points are divided into at least `blocks` blocks.
pub(super) fn search(
    (form, points): (&Form, &Rows),
    blocks: usize,
    k: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Neighbors> {
    let count = points.terms.len();
    let job = format!("an exact search among {count} samples");
    memory::require(count as f64 * (24 * k + 256) as f64, job, "use the approximate search")?;
    let blocks = blocks.max(BLOCKS.min(count / FEWEST_POINTS)).min(count);
    // Each block is spread over the rows, so that a list's bound is soon about right however they are sorted.
    let members = |block: usize| (block as u32..count as u32).step_by(blocks);
    let lists = (0..count).par_map(|row| {
        let mut list = Nearest::new(k);
        list.reset(seed, row as u32);
        Mutex::new(list)
    });
    let list = |row: u32| -> MutexGuard<Nearest> {
        lists[row as usize].lock().expect("nothing panics under this lock")
    };
    // score(j, i) = score(i, j) + excess(i) − excess(j).
    let excess = |row: u32| (points.terms[row as usize].point - points.terms[row as usize].query) as f32;
    let queries = (0..blocks).map(|block| (block + 1) * members(block).len()).sum();
    let progress = Progress::new(observer, Stage::Neighbors, queries);
    for own in 0..blocks {
        let block = Block::of_rows(form, points, members(own).collect());
        for other in own..blocks {
            let mut limits = block.ids.iter().par_map(|&id| list(id).bound() + excess(id));
            limits.resize(block.products.width(), f32::NEG_INFINITY);
            let mut jobs: Vec<_> = members(other).map(|row| (row, ())).collect();
            block.scan(form, points, &mut jobs, &progress, |scores, ()| {
                let row = scores.row as u32;
                let mut nearest = list(row);
                scores.offer(points, &mut nearest);
                nearest.tighten_if_loose();
                drop(nearest);
                if other != own {
                    scores.for_each_within(points, excess(row), &limits, |id, score| {
                        list(id).offer(score + (excess(row) - excess(id)), row);
                    });
                }
            })?;
        }
    }
    let mut found = Neighbors::empty(count, k);
    found.lists_mut().zip(0..count as u32).par_for_each(|(best, row)| _ = list(row).merge_into(best));
    Ok(found)
}
