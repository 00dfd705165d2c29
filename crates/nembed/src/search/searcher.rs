//! What every kind of search can do.

use super::neighbors::Neighbors;
use super::select::{NONE, Nearest};
use crate::parallel::Parallel;
use crate::simd::prefetch;
use crate::{Dense, Error, Matrix, Observer, Progress, Result};

/// The most rows that are searched together: enough to share each load of the points, and few enough for their
/// candidates to stay in the cache.
pub(super) const TASK_ROWS: usize = 256;

/// How hard a search tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Search {
    /// Exact where that is about as quick, else approximate.
    #[default]
    Auto,
    /// The true neighbors.
    Exact,
    /// Nearly all of them, in much less time on large inputs.
    Approximate,
}

impl Search {
    /// Whether to search so many dense `points` exactly. Up to 8,192, all pairs cost about as much as an approximate
    /// search with its calibration.
    pub(super) fn is_exact_among(self, points: usize) -> bool {
        self == Self::Exact || (self == Self::Auto && points <= 8192)
    }
}

/// Points arranged for one kind of search. [`super::Index`] has checked every argument.
pub(super) trait Searcher: Send + Sync {
    /// The `k` nearest points of each row of `queries`, or without them the `k` nearest others of each point. A row's
    /// result does not depend on the other rows.
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors>;

    /// The exact dissimilarity from each of the given points to every point, itself included.
    fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>>;
}

/// A search in which each row collects its own candidates.
pub(super) struct RowSearch<'a> {
    pub k: usize,
    pub seed: u64,
    /// Whether row i stands for point i, which is then not its neighbor.
    pub own: bool,
    pub progress: &'a Progress<'a>,
}

impl RowSearch<'_> {
    /// The neighbors of the rows in `groups`, which together hold each row once.
    ///
    /// `offer(scratch, group, rows, lists)` shows candidates to the lists of some rows of that group.
    pub fn run<S>(
        &self,
        groups: &[Vec<u32>],
        scratch: impl Fn() -> S + Sync,
        offer: impl Fn(&mut S, usize, &[u32], &mut [Nearest]) -> Result<()> + Sync,
    ) -> Result<Neighbors> {
        let mut found = Neighbors::zeros(groups.iter().map(Vec::len).sum(), self.k);
        let (mut outputs, mut tasks) = (Vec::from_iter(found.lists_mut()), Vec::new());
        for (group, rows) in groups.iter().enumerate() {
            for rows in rows.chunks(TASK_ROWS) {
                let outputs = rows.iter().map(|&row| std::mem::take(&mut outputs[row as usize]));
                tasks.push((group, rows, Vec::from_iter(outputs)));
            }
        }
        drop(outputs);
        let scratch = || (scratch(), Vec::new());
        tasks.into_iter().par_try_for_each_init(scratch, |(scratch, lists), (group, rows, outputs)| {
            lists.resize_with(lists.len().max(rows.len()), || Nearest::new(self.k));
            for (list, &row) in lists.iter_mut().zip(rows) {
                list.reset(self.seed, if self.own { row } else { NONE });
            }
            offer(scratch, group, rows, &mut lists[..rows.len()])?;
            // The rows of a group lie all over memory. The processor itself fetches the rest of a long list.
            for (ids, scores) in &outputs {
                prefetch(ids.as_ptr(), self.k.min(128));
                prefetch(scores.as_ptr(), self.k.min(128));
            }
            for (list, (ids, scores)) in lists.iter_mut().zip(outputs) {
                let best = list.sorted();
                if best.len() < self.k {
                    return Err(not_finite());
                }
                best.enumerate().for_each(|(place, found)| (ids[place], scores[place]) = found);
            }
            self.progress.advance(rows.len())
        })?;
        Ok(found)
    }
}

/// The numbers of so many `rows`.
pub(super) fn all(rows: usize) -> Vec<u32> {
    (0..rows as u32).collect()
}

/// The error for a row that found too few neighbors.
pub(super) fn not_finite() -> Error {
    Error::Input("the neighbor search needs finite values".into())
}
