//! The verdict on each sample of a call, from its own novelty and from the company that it keeps.

use std::sync::Arc;

use super::groups;
use super::overfit::Overfit;
use super::pool::Pool;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::search::{Geometry, Index, Search, finite_mean};
use crate::{Neighbors, Observer, Points, Result};

/// The size of a neighborhood. In a small call it is a quarter of the new samples, and with under three there is no test.
const NEIGHBORS: usize = 30;
const FEWEST_NEW: usize = 12;
/// The most new samples that are pooled, which bounds the time and the memory. The others are scored by their pooled neighbors.
const MOST_NEW: usize = 16_384;
/// Neither side of the pool is much more than so many times the other, so that a neighborhood can show both.
const BALANCE: usize = 2;
/// But so many training samples are drawn from all over the model, for a null that resolves small rates.
const FEWEST_TRAINING: usize = 200;
/// The most of the false alarms that this test may spend. The rest are left to find samples that are novel on their own.
const MOST_SPENT: f32 = 0.7;
/// The p-values from which trust falls: the harmonic mean of this test's around a sample, and the sample's own. Trust goes
/// with that power of them. On `bench/new_samples.py` these cost known samples about 0.03 of their confidence, and
/// lower ones leave over an eighth of a missing class confident.
const CROWDED: f32 = 0.18;
const OUTLYING: f32 = 0.12;
const TRUST_POWER: f32 = 0.25;
/// This is added to each p-value in that mean, which one of them would else decide.
const LEAST_P_VALUE: f32 = 0.01;
/// A group is seldom a false alarm, so its members keep only this share of their trust.
const TRUST_IN_GROUP: f32 = 0.5;

/// What is concluded of a new sample.
#[derive(Debug, Clone, Copy)]
pub(in crate::model) struct Verdict {
    pub is_novel: bool,
    pub is_in_group: bool,
    /// The factor on the confidence in its labels, from 1 for an ordinary sample to 0 for a plainly novel one.
    pub trust: f32,
}

impl Verdict {
    fn in_group(self, is_in_group: bool) -> Self {
        Self { is_in_group, trust: self.trust * if is_in_group { TRUST_IN_GROUP } else { 1.0 }, ..self }
    }
}

/// How many new samples have each training point among their neighbors.
pub(in crate::model) struct Visits {
    /// Empty if there will be no test, so that a single placement does not pay for the size of the model.
    counts: Vec<u32>,
}

impl Visits {
    pub fn new(training: &Points, new: &Points) -> Self {
        // Precomputed distances do not say how far new samples are from each other, and samples in time crowd
        // together whether they are novel or not.
        let has_test = new.count() >= FEWEST_NEW
            && matches!(training.geometry(), Geometry::Features(_))
            && training.annotations.timeline.is_none();
        Self { counts: vec![0; if has_test { training.count() } else { 0 }] }
    }

    pub fn add(&mut self, neighbors: &Neighbors) {
        if !self.counts.is_empty() {
            neighbors.indices().iter().for_each(|&point| self.counts[point as usize] += 1);
        }
    }

    /// A random sample of about `size` training points. It is denser where the new samples gather, so that a rare kind
    /// keeps its points in a call of nothing else.
    fn sample(&self, size: usize, seed: u64) -> Vec<u32> {
        let anywhere = size.max(FEWEST_TRAINING) as f64 / self.counts.len() as f64;
        let per_visit = size as f64 / self.counts.iter().copied().map(f64::from).sum::<f64>();
        let mut rng = Rng::new(seed, u64::from_le_bytes(*b"company "));
        let drawn =
            (0..).zip(&self.counts).filter(|&(_, &n)| rng.uniform() < anywhere.max(per_visit * f64::from(n)));
        drawn.map(|(point, _)| point).collect()
    }
}

/// The test of the calls to one model.
pub(in crate::model) struct Company<'a> {
    pub training: &'a Points<'a>,
    pub overfit: Option<&'a Overfit>,
    pub false_alarms: f32,
    pub seed: u64,
}

impl Company<'_> {
    /// The verdict on each of the `new` points. `own` has the p-value of each by itself, or `None` for a training sample.
    pub fn judge(
        &self,
        new: &Points,
        own: &[Option<f32>],
        visits: &Visits,
        observer: &dyn Observer,
    ) -> Result<Vec<Verdict>> {
        let known = Verdict { is_novel: false, is_in_group: false, trust: 1.0 };
        let mut verdicts =
            Vec::from_iter(own.iter().map(|own| own.map_or(known, |p| self.verdict(p, 0.0, 1.0, 1.0))));
        if visits.counts.len() < FEWEST_NEW {
            return Ok(verdicts);
        }
        // Copies of a row are no further evidence.
        let copies = new.find_copies();
        let mut rows =
            Vec::from_iter(copies.first_row.iter().copied().filter(|&row| own[row as usize].is_some()));
        if rows.len() < FEWEST_NEW {
            return Ok(verdicts);
        }
        rows.sort_by_cached_key(|&row| self.content_key(new, row));
        let own = Vec::from_iter(rows.iter().filter_map(|&row| own[row as usize]));
        for (verdict, &row) in
            self.judge_distinct(new.gather(&rows), &own, visits, observer)?.into_iter().zip(&rows)
        {
            verdicts[row as usize] = verdict;
        }
        Ok(copies
            .point_of_row
            .iter()
            .map(|&point| verdicts[copies.first_row[point as usize] as usize])
            .collect())
    }

    /// A random place for a row that depends on its values alone, so that the order of a call changes nothing.
    fn content_key(&self, points: &Points, row: u32) -> u64 {
        let mut key = self.seed;
        points.matrix.for_each_nonzero(row as usize, |col, value| {
            key = hash(key, (col as u64) << 32 | u64::from(value.to_bits()));
        });
        key
    }

    /// As [`Company::judge`], for distinct points in a random order.
    fn judge_distinct(
        &self,
        mut new: Points,
        own: &[f32],
        visits: &Visits,
        observer: &dyn Observer,
    ) -> Result<Vec<Verdict>> {
        let pooled = new.count().min(MOST_NEW).min(BALANCE * self.training.count());
        // New points have no correction for hubs, so none may have one.
        let sample = visits.sample(BALANCE * pooled, self.seed);
        let mut training = Points { hubness: Arc::default(), ..self.training.gather(&sample) };
        self.overfit.iter().for_each(|overfit| overfit.equalize(&mut training, &mut new));
        let part = |rows: std::ops::Range<usize>| new.gather(&Vec::from_iter(rows.map(|row| row as u32)));
        let (members, k) = (part(0..pooled), NEIGHBORS.min(pooled.min(training.count()) / 4));
        let points = members.followed_by(&training)?;
        let index = Index::new(&points, Search::Auto, self.seed, observer)?;
        let pool = Pool::new(index.neighbors(k, observer)?, &members, &training, self.seed, observer)?;

        // A few samples are little evidence, so they spend less.
        let spent = MOST_SPENT * pooled as f32 / (pooled + NEIGHBORS) as f32;
        let p_values = (0..pooled).par_map(|member| pool.null.p_value(pool.member_score(member)));
        let verdict = |own: f32, p_value: f32, neighbors: &[u32]| {
            let around = neighbors.iter().filter_map(|&other| p_values.get(other as usize)).chain([&p_value]);
            self.verdict(
                own,
                spent,
                p_value,
                finite_mean(around.map(|p| (p + LEAST_P_VALUE).recip())).recip(),
            )
        };
        let mut verdicts = (0..pooled).par_map(|row| verdict(own[row], p_values[row], pool.lists.row(row).0));
        let is_in_group = groups::find(
            &Vec::from_iter(verdicts.iter().map(|verdict| verdict.is_novel)),
            // Twice all the false alarms that are expected, and a neighborhood more, since they come in patches.
            (2.0 * self.false_alarms * pooled as f32) as usize + NEIGHBORS,
            |member| {
                pool.lists.row(member).0.iter().map(|&other| other as usize).filter(|&other| other < pooled)
            },
            |member| pool.contrast(member),
        );
        verdicts.iter_mut().zip(&is_in_group).for_each(|(verdict, &is)| *verdict = verdict.in_group(is));

        for first in (pooled..new.count()).step_by(MOST_NEW) {
            let found = index.query(&part(first..new.count().min(first + MOST_NEW)), k, observer)?;
            verdicts.extend((0..found.rows()).par_map(|row| {
                let neighbors = found.row(row).0;
                let verdict =
                    verdict(own[first + row], pool.null.p_value(pool.score(neighbors, None)), neighbors);
                let joins = neighbors.iter().any(|&other| is_in_group.get(other as usize) == Some(&true));
                verdict.in_group(verdict.is_novel && joins)
            }));
        }
        Ok(verdicts)
    }

    /// From a sample's `own` p-value and that of its `company`, which has `spent` a share of the false alarms, and the
    /// mean of the latter `around` it.
    fn verdict(&self, own: f32, spent: f32, company: f32, around: f32) -> Verdict {
        let own = own / (1.0 - spent);
        Verdict {
            is_novel: own <= self.false_alarms || company <= spent * self.false_alarms,
            is_in_group: false,
            trust: (own / OUTLYING).min(around / CROWDED).min(1.0).powf(TRUST_POWER),
        }
    }
}
