//! Choosing how hard an approximate search tries.
//!
//! Each search has one dial for its effort. A sample of the points is searched exactly, and the dial is turned up until
//! the search would find nearly all of their neighbors. In noise of many dimensions that would take most pairs, and gain
//! little: the neighbors that are missed are hardly nearer than those found in their place. So from a search's usual
//! effort on, it is enough that the distances are nearly right.

use std::sync::Mutex;

use super::neighbors::Neighbors;
use crate::Result;
use crate::random::Rng;

/// The recall that a search aims for.
pub(super) const TARGET_RECALL: f64 = 0.98;
/// From the usual effort on, neighbors will do that are on average so much farther than the true ones.
const TOLERANCE: f64 = 0.0075;
/// Points in the sample. One point's recall varies by up to 0.15, so their mean has a standard error of 0.0075.
const SAMPLE: usize = 384;
/// How many of a point's neighbors are followed up. More would lower that error little, since they fare alike.
const FOLLOWED: usize = 12;

/// A sample of the points, with their true neighbors.
pub(super) struct Calibration {
    pub points: Vec<u32>,
    /// For each of them, its own entry, its `k` neighbors and a quarter more, with the search's scores.
    truth: Neighbors,
    k: usize,
    seed: u64,
}

/// What a search achieves with some effort.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    pub recall: f64,
    /// By what share the neighbors that it finds are farther than the true ones, on average.
    pub excess: f64,
}

impl Calibration {
    /// Draws the sample from `points` in runs of `run` that follow each other, for a search that is quicker on those.
    /// `exact(sample, count)` must find the `count` nearest points of each, itself included.
    pub fn new(
        points: &[u32],
        run: usize,
        k: usize,
        seed: u64,
        exact: impl FnOnce(&[u32], usize) -> Result<Neighbors>,
    ) -> Result<Self> {
        let runs =
            Rng::new(seed, u64::from_le_bytes(*b"recall  ")).sample(points.len().div_ceil(run), SAMPLE / run);
        let members = |&number: &u32| points[number as usize * run..].iter().copied().take(run);
        let sample = Vec::from_iter(runs.iter().flat_map(members));
        Ok(Self { truth: exact(&sample, points.len().min(k + k / 4 + 2))?, points: sample, k, seed })
    }

    /// The score of the farthest true neighbor of the sample's point at `place`.
    pub fn radius(&self, place: usize) -> f32 {
        self.truth.row(place).1[self.k]
    }

    /// The outcome of a search that `found` these scores for the sample, each after that of the point itself.
    pub fn outcome_of(&self, found: &Neighbors, distance: impl Fn(f32) -> f32) -> Outcome {
        let (mut hits, mut excess) = (0, 0.0);
        for place in 0..found.rows() {
            let scores = &found.row(place).1[1..];
            // Ties are common, so any point within the true radius counts.
            hits += scores.iter().filter(|&&score| score <= self.radius(place)).count();
            excess +=
                self.excess(place, scores.iter().map(|&score| f64::from(distance(score))).sum(), &distance);
        }
        Outcome { recall: hits as f64 / (found.rows() * self.k) as f64, excess: excess / found.rows() as f64 }
    }

    /// By what share the `k` distances that add up to `found` are longer than the true ones of the point at `place`.
    fn excess(&self, place: usize, found: f64, distance: impl Fn(f32) -> f32) -> f64 {
        let least = self.least(place, distance);
        if found > least { (found / least - 1.0).min(1.0) } else { 0.0 }
    }

    fn least(&self, place: usize, distance: impl Fn(f32) -> f32) -> f64 {
        self.truth.row(place).1[1..=self.k].iter().map(|&score| f64::from(distance(score))).sum()
    }

    /// The ranks of the neighbors that are followed up for the point at `place`.
    fn followed(&self, place: usize) -> impl Iterator<Item = usize> {
        Rng::new(self.seed, place as u64).sample(self.k, FOLLOWED).into_iter().map(|rank| 1 + rank as usize)
    }

    /// Some true neighbors of each point of the sample, each after that point's place.
    pub fn pairs(&self) -> Vec<(usize, u32)> {
        let of_point =
            |place: usize| self.followed(place).map(move |rank| (place, self.truth.row(place).0[rank]));
        (0..self.points.len()).flat_map(of_point).collect()
    }

    /// The outcome of some `effort`, given the effort that each of the [`Calibration::pairs`] `needs` to be found. The
    /// last point of the truth stands in for each neighbor that is missed.
    pub fn outcome<E: PartialOrd>(&self, needs: &[E], effort: E, distance: impl Fn(f32) -> f32) -> Outcome {
        let of_point = |(place, needs): (usize, &[E])| {
            let scores = self.truth.row(place).1;
            let missed = self.followed(place).zip(needs).filter(|(_, need)| **need > effort);
            let lost: f32 =
                missed.map(|(rank, _)| distance(scores[scores.len() - 1]) - distance(scores[rank])).sum();
            let found = self.least(place, &distance) + f64::from(lost) * self.k as f64 / needs.len() as f64;
            self.excess(place, found, &distance)
        };
        let excess: f64 = needs.chunks(self.k.min(FOLLOWED)).enumerate().map(of_point).sum();
        Outcome { excess: excess / self.points.len() as f64, recall: share_within(needs, &effort) }
    }
}

/// The efforts to try, from the `least` to five times that. The limit keeps the time linear. The third is the usual one.
pub(super) fn efforts(least: usize) -> [usize; 5] {
    [16, 24, 36, 54, 81].map(|sixteenths| least * sixteenths / 16)
}

/// The first of the rising `efforts` whose `outcome` is good enough, if any. That is `None` once the exact search would
/// be quicker.
pub(super) fn least_effort<E: Copy + PartialOrd>(
    efforts: impl Iterator<Item = E>,
    usual: E,
    mut outcome: impl FnMut(E) -> Option<Outcome>,
) -> Option<E> {
    let mut trials = efforts.map_while(|effort| Some((effort, outcome(effort)?)));
    let suffices = |&(effort, Outcome { recall, excess }): &(E, Outcome)| {
        recall >= TARGET_RECALL || (effort >= usual && excess <= TOLERANCE)
    };
    trials.find(suffices).map(|(effort, _)| effort)
}

/// The recall at some `effort`, given the effort that each true neighbor `needs` to be found.
pub(super) fn share_within<E: PartialOrd>(needs: &[E], effort: &E) -> f64 {
    needs.iter().filter(|&need| need <= effort).count() as f64 / needs.len() as f64
}

/// The outcome of each calibration, with the number of neighbors that it was made for. A placer asks for two in turn.
pub(super) struct Calibrated<T>(Mutex<Vec<(usize, T)>>);

impl<T: Clone> Calibrated<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// `calibrate` runs outside the lock: a thread that waits for parallel work may take up another search.
    pub fn get(&self, k: usize, calibrate: impl FnOnce() -> Result<T>) -> Result<T> {
        let all = || self.0.lock().expect("nothing panics under this lock");
        if let Some((_, outcome)) = all().iter().find(|(known, _)| *known == k) {
            return Ok(outcome.clone());
        }
        let outcome = calibrate()?;
        all().push((k, outcome.clone()));
        Ok(outcome)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_of_neighbors_is_calibrated_once() {
        let calibrated = Calibrated::new();
        let outcomes = [(15, 'a'), (91, 'b'), (15, 'c'), (91, 'd')]
            .map(|(k, new)| calibrated.get(k, || Ok(new)).unwrap());
        assert_eq!(outcomes, ['a', 'b', 'a', 'b']);
    }

    #[test]
    fn the_effort_reaches_the_target_or_past_the_usual_one_the_tolerance() {
        // An effort of e finds e in a thousand, and the distances are right to within 0.75% from 900 on.
        let outcome = |effort: u32| Outcome {
            recall: f64::from(effort) / 1e3,
            excess: 6.75 / (f64::from(effort) + 0.5),
        };
        let chosen = |most, usual| least_effort(1..=most, usual, |effort| Some(outcome(effort)));
        assert_eq!([1000, 950, 100].map(|usual| chosen(1000, usual)), [Some(980), Some(950), Some(900)]);
        assert_eq!(chosen(899, 100), None);
        assert_eq!(least_effort(1.., 100, |effort| (effort != 5).then(|| outcome(effort))), None);
    }

    #[test]
    fn a_missed_neighbor_costs_its_gap_to_one_further_out() {
        let truth = Neighbors { k: 4, indices: vec![0, 1, 2, 3], distances: vec![0.0, 1.0, 9.0, 16.0] };
        let sample = Calibration { points: vec![0], truth, k: 2, seed: 0 };
        let outcomes = [0, 1, 2].map(|effort| sample.outcome(&[1, 2], effort, f32::sqrt));
        assert_eq!(outcomes.map(|own| (own.recall, own.excess)), [(0.0, 1.0), (0.5, 0.25), (1.0, 0.0)]);
    }
}
