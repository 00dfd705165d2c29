//! New samples as evidence about each other.
//!
//! Noise hides a new kind in any one sample's distances. But the samples of that kind are each other's neighbors, with few
//! training samples among them. So new and training samples are pooled, and each is scored by how crowded with new ones its
//! neighborhood is. A known kind that has become more common is crowded too, but so are its training samples. The null is
//! therefore the training samples' scores, each weighted by the ratio of new to training samples around it, as in
//! conformal prediction under covariate shift (Tibshirani et al. 2019).

use super::null::Null;
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::search::{Index, Search, finite_mean};
use crate::{Neighbors, Observer, Points, Result};

/// What one standard deviation of a neighbor's outlier factor adds to its crowding. It tells most where kinds overlap, as
/// in texts. More raises the false alarms.
const OUTLIER_WEIGHT: f32 = 0.05;

/// New points, and after them training points.
pub(super) struct Pool {
    /// How many are new.
    members: usize,
    /// Each point's neighbors in the pool.
    pub lists: Neighbors,
    /// Each new point's neighbors among the training points alone.
    nearest_training: Neighbors,
    /// How many of each point's neighbors are new.
    new_neighbors: Vec<u32>,
    /// What each point's outlier factor adds to its crowding.
    outlying: Vec<f32>,
    /// The training points' scores.
    pub null: Null,
}

impl Pool {
    /// `lists` has the neighbors of the `new` and then of the `training` points, among both.
    pub fn new(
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
        let weights = density_ratios(&nearest_training, &among_training);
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

    /// The score of a point of the pool.
    pub fn member_score(&self, point: usize) -> f32 {
        self.score(self.lists.row(point).0, Some(point as u32))
    }

    /// The mean crowding of a point's `neighbors`. If the point is in the pool it is left `out` of their counts, so that
    /// its score does not depend on whether it is new itself.
    pub fn score(&self, neighbors: &[u32], out: Option<u32>) -> f32 {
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
    pub fn contrast(&self, member: usize) -> f32 {
        let mean = |points: &[u32], first: usize| {
            finite_mean(
                points.iter().map(|&point| self.crowding(first + point as usize, Some(member as u32))),
            )
        };
        mean(self.lists.row(member).0, 0) - mean(self.nearest_training.row(member).0, self.members)
    }
}

/// For each training point, how much more often its neighbors are on the lists of new points than on those of training
/// points. The first count alone would favor hubs, whose scores are low.
fn density_ratios(of_new: &Neighbors, of_training: &Neighbors) -> Vec<f32> {
    let [new, training] = [of_new, of_training].map(|lists| {
        let mut listed = vec![0.0; of_training.rows()];
        lists.indices().iter().for_each(|&point| listed[point as usize] += 1.0);
        listed
    });
    (0..of_training.rows()).par_map(|point| {
        let around = |listed: &[f32]| {
            of_training.row(point).0.iter().map(|&other| listed[other as usize]).sum::<f32>()
        };
        around(&new) / around(&training)
    })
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
