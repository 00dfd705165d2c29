//! Many fits, shown to the observer as one job.

use std::collections::HashSet;
use std::sync::Mutex;

use crate::{Data, Map, Method, Observer, Result, Samples, Stage, Start};

/// Runs fits in turn, and counts progress in the samples that they embed.
pub(super) struct Series<'a> {
    observer: &'a dyn Observer,
    done: usize,
    total: usize,
    noticed: Mutex<HashSet<String>>,
}

impl<'a> Series<'a> {
    pub fn new(observer: &'a dyn Observer, total: usize) -> Self {
        Self { observer, done: 0, total, noticed: Mutex::default() }
    }

    /// Fits `methods`, which share a metric, a preparation and a seed, on one search. Those in a row with the same
    /// affinities share a graph too. Notices are passed on once each, and only if `data` is the user's own.
    pub fn fit_each(&mut self, methods: &[Method], data: &Data, is_own: bool) -> Result<Vec<(Start, Map)>> {
        let Some(widest) = methods.iter().max_by_key(|method| method.neighbor_count()) else {
            return Ok(Vec::new());
        };
        let rows = data.rows();
        let shared = Member { series: self, rows: 0, is_own };
        let neighborhood =
            widest.neighborhood(widest.points(Samples::new(data.view()), &shared)?, &shared)?;
        let mut fits = Vec::new();
        for alike in methods
            .chunk_by(|a, b| (a.affinity(), a.affinity_neighbors()) == (b.affinity(), b.affinity_neighbors()))
        {
            let mut graph = None;
            for method in alike {
                let fit =
                    method.embed_with(neighborhood.view(), graph, &Member { series: self, rows, is_own })?;
                self.done += rows;
                fits.push((fit.start, fit.map));
                graph = Some(fit.graph);
            }
        }
        Ok(fits)
    }

    /// The observer for work between fits.
    pub fn aside(&self) -> impl Observer {
        Member { series: self, rows: 0, is_own: false }
    }
}

struct Member<'a> {
    series: &'a Series<'a>,
    rows: usize,
    is_own: bool,
}

impl Observer for Member<'_> {
    fn progress(&self, stage: Stage, done: u64, total: u64) {
        if stage == Stage::Optimize {
            let own = self.rows as f64 * done as f64 / total.max(1) as f64;
            self.series.observer.progress(
                stage,
                self.series.done as u64 + own as u64,
                self.series.total as u64,
            );
        }
    }

    fn notice(&self, message: &str) {
        if self.is_own && self.series.noticed.lock().is_ok_and(|mut noticed| noticed.insert(message.into())) {
            self.series.observer.notice(message);
        }
    }

    fn cancelled(&self) -> bool {
        self.series.observer.cancelled()
    }
}
