//! The other samples of a call as evidence.
//!
//! Noise hides a new kind in any one sample's distances. But the samples of that kind are each other's neighbors, with few
//! training samples among them. So new and training samples are pooled, and each is scored by how crowded with new ones its
//! neighborhood is. A known kind that has become more common is crowded too, but so are its training samples. The null is
//! therefore the training samples' scores, each weighted by how many new samples it is near to, as in conformal
//! prediction under covariate shift (Tibshirani et al. 2019).

use std::sync::Arc;

use super::groups;
use super::null::Null;
use super::overfit::Overfit;
use crate::linalg::quantile;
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
/// What one standard deviation of a neighbor's outlier factor adds to its crowding. It tells most where kinds overlap, as
/// in texts. More raises the false alarms, since the null's samples are hubs, whose factors are low.
const OUTLIER_WEIGHT: f32 = 0.05;
/// The most of the false alarms that this test may spend. The rest are left to find samples that are novel on their own.
const MOST_SPENT: f32 = 0.8;
/// The p-values from which trust falls: the geometric mean of this test's around a sample, and the sample's own. Trust goes
/// with that power of them. These cost ordinary samples about 0.03 of their confidence, on average.
const CROWDED: f32 = 0.25;
const OUTLYING: f32 = 0.1;
const TRUST_POWER: f32 = 0.3;
/// A lower p-value of one neighbor says no more, and would drown those of the others.
const LEAST_P_VALUE: f32 = 0.002;

/// What is concluded of a new sample.
#[derive(Debug, Clone, Copy)]
pub(in crate::model) struct Verdict {
    pub is_novel: bool,
    pub is_in_group: bool,
    /// The factor on the confidence in its labels, from 1 for an ordinary sample to 0 for a plainly novel one.
    pub trust: f32,
}

/// How many new samples have each training point among their neighbors.
pub(in crate::model) struct Visits {
    /// Empty if there will be no test, so that a single placement does not pay for the size of the model.
    counts: Vec<u32>,
}

impl Visits {
    pub fn new(training: &Points, new: &Points) -> Self {
        // Precomputed distances do not say how far new samples are from each other.
        let has_test = new.count() >= FEWEST_NEW && matches!(training.geometry(), Geometry::Features(_));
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
            self.verdict(own, spent, p_value, finite_mean(around.map(|p| (p + LEAST_P_VALUE).ln())).exp())
        };
        let mut verdicts = (0..pooled).par_map(|row| verdict(own[row], p_values[row], pool.lists.row(row).0));
        let is_in_group = groups::find(
            &Vec::from_iter(verdicts.iter().map(|verdict| verdict.is_novel)),
            |member| {
                pool.lists.row(member).0.iter().map(|&other| other as usize).filter(|&other| other < pooled)
            },
            |member| pool.contrast(member),
        );
        verdicts.iter_mut().zip(&is_in_group).for_each(|(verdict, &is)| verdict.is_in_group = is);

        for first in (pooled..new.count()).step_by(MOST_NEW) {
            let found = index.query(&part(first..new.count().min(first + MOST_NEW)), k, observer)?;
            verdicts.extend((0..found.rows()).par_map(|row| {
                let neighbors = found.row(row).0;
                let verdict =
                    verdict(own[first + row], pool.null.p_value(pool.score(neighbors, None)), neighbors);
                let joins = neighbors.iter().any(|&other| is_in_group.get(other as usize) == Some(&true));
                Verdict { is_in_group: verdict.is_novel && joins, ..verdict }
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

/// New points, and after them training points.
struct Pool {
    members: usize,
    /// Each point's neighbors in the pool, and each new one's among the training points alone.
    lists: Neighbors,
    nearest_training: Neighbors,
    /// How many of each point's neighbors are new.
    new_neighbors: Vec<u32>,
    /// What each point's outlier factor adds to its crowding.
    outlying: Vec<f32>,
    null: Null,
}

impl Pool {
    fn new(
        lists: Neighbors,
        new: &Points,
        training: &Points,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (members, index) = (new.count(), Index::new(training, Search::Auto, seed, observer)?);
        let among_training = index.neighbors(lists.k(), observer)?;
        let nearest_training = index.query(new, lists.k(), observer)?;
        let count_new =
            |point| lists.row(point).0.iter().filter(|&&other| (other as usize) < members).count() as u32;
        let mut weights = vec![0.0; training.count()];
        nearest_training.indices().iter().for_each(|&point| weights[point as usize] += 1.0);
        let mut pool = Self {
            members,
            new_neighbors: (0..lists.rows()).par_map(count_new),
            outlying: outlying(&nearest_training, &among_training),
            null: Null::new(std::iter::empty()),
            lists,
            nearest_training,
        };
        let scores = (members..pool.lists.rows()).par_map(|point| pool.member_score(point));
        pool.null = Null::new(scores.into_iter().zip(weights));
        Ok(pool)
    }

    fn member_score(&self, point: usize) -> f32 {
        self.score(self.lists.row(point).0, Some(point as u32))
    }

    /// The mean crowding of a point's `neighbors`. If the point is in the pool it is left `out` of their counts, so that
    /// its score does not depend on whether it is new itself.
    fn score(&self, neighbors: &[u32], out: Option<u32>) -> f32 {
        let crowding = |&other: &u32| self.crowding(other as usize, out) + self.outlying[other as usize];
        neighbors.iter().map(crowding).sum::<f32>() / neighbors.len() as f32
    }

    /// The share of new points among the neighbors of `point`, on the scale on which its noise is the same at any share.
    fn crowding(&self, point: usize, out: Option<u32>) -> f32 {
        let out = out.filter(|out| self.lists.row(point).0.contains(out));
        let new = self.new_neighbors[point] - u32::from(out.is_some_and(|out| (out as usize) < self.members));
        (new as f32 / (self.lists.k() - usize::from(out.is_some())) as f32).sqrt().asin()
    }

    /// How much more crowded the neighbors of a new point are than the training points nearest to it.
    fn contrast(&self, member: usize) -> f32 {
        let mean = |points: &[u32], first: usize| {
            finite_mean(
                points.iter().map(|&point| self.crowding(first + point as usize, Some(member as u32))),
            )
        };
        mean(self.lists.row(member).0, 0) - mean(self.nearest_training.row(member).0, self.members)
    }
}

/// The weighted log outlier factors of new and then of training points, from their neighbors among the latter.
fn outlying(of_new: &Neighbors, of_training: &Neighbors) -> Vec<f32> {
    /// The quantile that lies one standard deviation above the median.
    const ONE_DEVIATION: f64 = 0.84;
    /// A far outlier is novel by itself, and says no more about its neighbors than one so many deviations out.
    const FARTHEST: f32 = 10.0;
    let isolation = |lists: &Neighbors, point: usize| finite_mean(lists.row(point).1.iter().copied());
    let usual = (0..of_training.rows()).par_map(|point| isolation(of_training, point));
    let [new, training] = [of_new, of_training].map(|lists| {
        (0..lists.rows()).par_map(|point| {
            let around = finite_mean(lists.row(point).0.iter().map(|&other| usual[other as usize]));
            (isolation(lists, point) / around).ln()
        })
    });
    let [median, high] = [0.5, ONE_DEVIATION].map(|share| quantile(training.clone(), share));
    let weighted = |factor: &f32| match (factor - median) / (high - median) {
        deviations if deviations.is_nan() => 0.0,
        deviations => OUTLIER_WEIGHT * deviations.clamp(-FARTHEST, FARTHEST),
    };
    new.iter().chain(&training).map(weighted).collect()
}
