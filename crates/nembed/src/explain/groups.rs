//! Ranking the groups of nested levels in one walk: a group's sums are those of its parts.

use std::sync::Mutex;

use super::marker::{Contrast, Explanation, Group, Marker};
use super::scoring::Whole;
use super::tally::{Source, Sums, Tally};
use crate::quality::check_labels;
use crate::samples::{UNLABELED, require_one_each};
use crate::{Data, Observer, Progress, Result, Stage, memory};

/// The `top` features that set each group apart: by the [contrast](Contrast::of) that the values suggest.
/// `labels` holds each sample's group; [`UNLABELED`] samples are only ever among the rest.
pub fn explain(data: &Data, labels: &[u32], top: usize, observer: &dyn Observer) -> Result<Explanation> {
    let found = Ranking::new(Contrast::of(data), top).of(data, &[labels], observer)?.remove(0);
    let differ = found.groups.first().is_some_and(|first| first.samples < data.rows());
    ensure!(differ, "a group is compared with the other samples, so the labels must differ").map(|()| found)
}

/// How features are ranked.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Ranking<'a> {
    /// What suits the values.
    pub contrast: Contrast,
    /// How many features each group keeps.
    pub top: usize,
    /// Which samples take part; `None` for all.
    pub among: Option<&'a [bool]>,
}

impl Ranking<'_> {
    /// The `top` features by `contrast`, among all samples.
    pub fn new(contrast: Contrast, top: usize) -> Self {
        Self { contrast, top, among: None }
    }

    /// The markers of each group against all other samples, for each of `levels`. A level holds each sample's group, or
    /// [`UNLABELED`]. The coarsest comes first, and each group lies within one of the level before it.
    ///
    /// However many levels and groups there are, this reads counts twice and measurements three times.
    pub fn of(&self, data: &Data, levels: &[&[u32]], observer: &dyn Observer) -> Result<Vec<Explanation>> {
        levels.iter().try_for_each(|labels| check_labels(labels, data.rows()))?;
        self.among
            .iter()
            .try_for_each(|among| require_one_each(among.len(), "choices", data.rows(), "samples"))?;
        let takes_part = |&row: &u32| self.among.is_none_or(|among| among[row as usize]);
        let rows = Vec::from_iter((0..data.rows() as u32).filter(takes_part));
        let mut sorted = rows.clone();
        levels.iter().rev().for_each(|labels| sorted.sort_by_key(|&row| labels[row as usize]));
        self.check_groups(levels, &sorted, data.cols())?;

        let passes = if self.contrast.has_absences() { 2 } else { 3 };
        let progress = Progress::new(observer, Stage::Score, passes * rows.len());
        let is_presence = self.contrast == Contrast::WordRatio;
        let source = Source { data, centers: Vec::new(), is_presence, progress: &progress };
        let whole = Whole::measure(source, &rows, self.contrast)?;
        let walk =
            Walk { whole, levels, top: self.top, found: levels.iter().map(|_| Mutex::default()).collect() };
        walk.parts(&sorted, 0)?;
        let explanation = |groups: Mutex<Vec<Group>>| {
            let mut groups = groups.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
            groups.sort_unstable_by_key(|group| group.label);
            Explanation { contrast: self.contrast, groups }
        };
        Ok(walk.found.into_iter().map(explanation).collect())
    }

    /// Refuses levels that are not nested, and rankings that cannot fit in memory.
    fn check_groups(&self, levels: &[&[u32]], sorted: &[u32], cols: usize) -> Result<()> {
        let mut groups = 0;
        for (depth, labels) in levels.iter().enumerate() {
            let are_together = |&a: &u32, &b: &u32| {
                levels[..=depth].iter().all(|labels| labels[a as usize] == labels[b as usize])
            };
            let mut runs = Vec::from_iter(sorted.chunk_by(are_together).map(|run| labels[run[0] as usize]));
            runs.sort_unstable();
            let is_whole = runs.windows(2).all(|pair| pair[0] != pair[1] || pair[0] == UNLABELED);
            ensure!(is_whole, "each group must lie within one group of the level before it")?;
            groups += runs.len();
        }
        let scratch = (size_of::<Marker>() + size_of::<Sums>() * (levels.len() + 1)) as f64 * cols as f64;
        let kept = size_of::<Marker>() as f64 * groups as f64 * self.top.min(cols) as f64;
        let need = kept + scratch * (1 + rayon::current_num_threads()) as f64;
        memory::require(need, format!("a ranking for each of {groups} groups"), "list fewer features")
    }
}

struct Walk<'a> {
    whole: Whole<'a>,
    levels: &'a [&'a [u32]],
    top: usize,
    /// The groups of each level, in the order in which they were finished.
    found: Vec<Mutex<Vec<Group>>>,
}

impl Walk<'_> {
    /// The tally of `rows`. Their groups are ranked on the way, from the level `depth` down.
    fn parts(&self, rows: &[u32], depth: usize) -> Result<Tally> {
        let Some(labels) = self.levels.get(depth) else { return self.whole.source.tally(rows) };
        let parts = Vec::from_iter(rows.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]));
        self.whole.source.merge(&parts, &|part| {
            let (tally, label) = (self.parts(part, depth + 1)?, labels[part[0] as usize]);
            if label != UNLABELED {
                let group = Group { label, samples: part.len(), markers: self.whole.rank(&tally, self.top) };
                self.found[depth].lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(group);
            }
            Ok(tally)
        })
    }
}
