//! Ranking the groups of nested levels at once: a group's sums are those of its parts.

use super::marker::{Contrast, Explanation, Group, Marker};
use super::scoring::Whole;
use super::tally::{Source, Sums, Tally};
use crate::parallel::Parallel;
use crate::quality::check_labels;
use crate::samples::{UNLABELED, require_one_each};
use crate::{Blocks, Data, Observer, Progress, Result, Stage, memory};

/// The tallies of one pass hold about this many features in all, which is 100 MB.
const HELD_FEATURES: usize = if cfg!(test) { 1 << 6 } else { 1 << 22 };

/// The `top` features that set each group apart: by the [contrast](Contrast::of) that the values suggest.
/// `labels` holds each sample's group; [`UNLABELED`] samples are only ever among the rest.
pub fn explain(data: &Data, labels: &[u32], top: usize, observer: &dyn Observer) -> Result<Explanation> {
    let found = Ranking::new(Contrast::of(data), top).of(&data.view().into(), &[labels], observer)?.remove(0);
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
    /// Counts are read once and measurements twice. Groups that are too many for that take one more reading of their rows.
    pub fn of(&self, data: &Blocks, levels: &[&[u32]], observer: &dyn Observer) -> Result<Vec<Explanation>> {
        levels.iter().try_for_each(|labels| check_labels(labels, data.rows()))?;
        self.among
            .iter()
            .try_for_each(|among| require_one_each(among.len(), "choices", data.rows(), "samples"))?;
        let takes_part = |&row: &u32| self.among.is_none_or(|among| among[row as usize]);
        let rows = Vec::from_iter((0..data.rows() as u32).filter(takes_part));
        let mut sorted = rows.clone();
        levels.iter().rev().for_each(|labels| sorted.sort_by_key(|&row| labels[row as usize]));
        self.check_groups(levels, &sorted, data.cols())?;

        let are_together = |&a: &u32, &b: &u32| levels.iter().all(|own| own[a as usize] == own[b as usize]);
        let leaves = Vec::from_iter(sorted.chunk_by(are_together));
        let at_once = (HELD_FEATURES / data.cols().max(1)).max(1);
        let are_few = leaves.len() <= at_once;
        let passes = 1 + usize::from(!self.contrast.has_absences()) + usize::from(!are_few);
        let progress = Progress::new(observer, Stage::Score, passes * rows.len());
        let is_presence = self.contrast == Contrast::WordRatio;
        let source = Source { data, centers: Vec::new(), is_presence, progress: &progress };
        let all = [&rows[..]];
        let (whole, mut known) = Whole::measure(source, if are_few { &leaves } else { &all }, self.contrast)?;

        let mut found = vec![Explanation { contrast: self.contrast, groups: Vec::new() }; levels.len()];
        let mut nest = Nest { levels, open: vec![None; levels.len()] };
        for (number, window) in leaves.chunks(at_once).enumerate() {
            let tallies = if are_few { std::mem::take(&mut known) } else { whole.source.tallies(window)? };
            let mut finished = Vec::new();
            for (place, tally) in (number * at_once..).zip(tallies) {
                nest.add(tally, leaves[place][0], leaves.get(place + 1).map(|next| next[0]), &mut finished);
            }
            let ranked = finished.into_iter().par_map(|(depth, label, tally)| {
                (depth, Group { label, samples: tally.samples, markers: whole.rank(&tally, self.top) })
            });
            ranked.into_iter().for_each(|(depth, group)| found[depth].groups.push(group));
            progress.check()?;
        }
        found.iter_mut().for_each(|level| level.groups.sort_unstable_by_key(|group| group.label));
        Ok(found)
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
        let tallies = size_of::<Sums>() * levels.len() * HELD_FEATURES.min(groups.saturating_mul(cols));
        let need = kept + tallies as f64 + scratch * (1 + rayon::current_num_threads()) as f64;
        memory::require(need, format!("a ranking for each of {groups} groups"), "list fewer features")
    }
}

/// Adds up the groups of nested `levels` from their smallest parts, which come in order.
struct Nest<'a> {
    levels: &'a [&'a [u32]],
    /// For each level, the sum so far of the group that is not finished.
    open: Vec<Option<Tally>>,
}

impl Nest<'_> {
    /// Takes the `tally` of the part that holds `row`. The groups that the `next` part is not in go to `finished`, each
    /// after its level and its label.
    fn add(&mut self, tally: Tally, row: u32, next: Option<u32>, finished: &mut Vec<(usize, u32, Tally)>) {
        let mut ends = false;
        for (depth, (labels, open)) in self.levels.iter().zip(&mut self.open).enumerate() {
            let label = labels[row as usize];
            ends |= next.is_none_or(|next| labels[next as usize] != label);
            match open {
                _ if label == UNLABELED => {}
                Some(sum) => sum.add(&tally),
                None => *open = Some(tally.clone()),
            }
            finished.extend(open.take_if(|_| ends).map(|sum| (depth, label, sum)));
        }
    }
}
