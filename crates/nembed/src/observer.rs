//! Progress, notices, intermediate maps and cancellation, through one trait.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Map, Result};

/// A step of the pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Checks, preprocessing and the merging of copies.
    Prepare,
    /// Turning all rows into points, in a space that was learned from a sample of them.
    Reduce,
    /// The neighbor search.
    Neighbors,
    /// From dissimilarities to a weighted graph.
    Affinities,
    /// The initial layout.
    Start,
    /// The descent, or the placement of new samples.
    Optimize,
    /// Scoring a map.
    Score,
    /// Finding clusters.
    Cluster,
}

impl Stage {
    /// A lower-case name for progress bars and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Prepare => "prepare",
            Self::Reduce => "reduce",
            Self::Neighbors => "neighbors",
            Self::Affinities => "affinities",
            Self::Start => "start",
            Self::Optimize => "optimize",
            Self::Score => "score",
            Self::Cluster => "cluster",
        }
    }
}

/// Watches a run. Methods are called from worker threads, and often, so they should be quick.
pub trait Observer: Sync {
    /// `done` of `total` units of `stage` are finished. A stage may count several jobs in turn.
    fn progress(&self, _stage: Stage, _done: u64, _total: u64) {}

    /// Something that the user should know, such as a clamped setting.
    fn notice(&self, _message: &str) {}

    /// True ends the run with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }

    /// How many iterations pass between calls of [`Observer::snapshot`]; `None` for no calls.
    fn snapshot_interval(&self) -> Option<usize> {
        None
    }

    /// The map after `iteration` steps, one row per input sample. `Break` makes it the result.
    fn snapshot(&self, _iteration: usize, _map: &Map) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// The observer that ignores everything.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Observer for Silent {}

/// Passes on cancellation alone, for a small step of a job that shows its own progress.
pub(crate) struct Quiet<'a>(pub &'a dyn Observer);

impl Observer for Quiet<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

/// Counts one job's finished work across threads, and polls for cancellation as it does.
pub(crate) struct Progress<'a> {
    observer: &'a dyn Observer,
    stage: Stage,
    done: AtomicU64,
    total: u64,
}

impl<'a> Progress<'a> {
    /// Announces a job of `total` units.
    pub fn new(observer: &'a dyn Observer, stage: Stage, total: usize) -> Self {
        observer.progress(stage, 0, total as u64);
        Self { observer, stage, done: AtomicU64::new(0), total: total as u64 }
    }

    /// Polls for cancellation, in a job that counts its work elsewhere.
    pub fn polling(observer: &'a dyn Observer) -> Self {
        Self { observer, stage: Stage::Optimize, done: AtomicU64::new(0), total: 0 }
    }

    /// A count that nobody sees and nothing cancels.
    #[cfg(test)]
    pub(crate) fn unwatched() -> Self {
        Self::polling(&Silent)
    }

    /// The same polling, for a part of the job whose work is not counted.
    pub(crate) fn uncounted(&self) -> Self {
        Self::polling(self.observer)
    }

    /// Adds `units` of finished work. Fails once the run is cancelled.
    pub fn advance(&self, units: usize) -> Result<()> {
        if self.total > 0 {
            let done = self.done.fetch_add(units as u64, Ordering::Relaxed) + units as u64;
            self.observer.progress(self.stage, done.min(self.total), self.total);
        }
        self.check()
    }

    /// Fails once the run is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
