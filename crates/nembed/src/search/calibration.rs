//! Choosing how hard an approximate search tries.
//!
//! Each search has one dial for its effort. A sample of the points is searched exactly, and the dial is turned up until
//! the search would find nearly all of their neighbors. The recall is then about the same on any data, and the time
//! varies.

use std::sync::Mutex;

use super::neighbors::Neighbors;
use crate::Result;
use crate::random::Rng;

/// The recall that a search aims for.
const TARGET_RECALL: f64 = 0.98;
/// Where the target takes more than a search's usual effort, this will do: nine in ten, and two standard errors.
const LEAST_RECALL: f64 = 0.915;
/// Points in the sample. One point's recall varies by up to 0.15, so their mean has a standard error of 0.0075.
const SAMPLE: usize = 384;
/// How many of a point's neighbors are followed up. More would lower that error little, since they fare alike.
const FOLLOWED: usize = 12;

/// A sample of the points, with their true neighbors.
pub(super) struct Calibration {
    pub points: Vec<u32>,
    /// For each of them, its own entry and then its neighbors, with the search's scores.
    truth: Neighbors,
    seed: u64,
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
        Ok(Self { truth: exact(&sample, k + 1)?, points: sample, seed })
    }

    /// The score of the farthest true neighbor of the sample's point at `place`.
    pub fn radius(&self, place: usize) -> f32 {
        self.truth.row(place).1[self.truth.k - 1]
    }

    /// By what share the neighbors that were `found` for the sample are farther than the true ones, on average.
    pub fn excess(&self, found: &Neighbors, distance: impl Fn(f32) -> f32) -> f64 {
        let sum = |lists: &Neighbors, place| {
            lists.row(place).1.iter().map(|&score| f64::from(distance(score))).sum::<f64>()
        };
        let excess = |place| {
            let (own, least) = (sum(found, place), sum(&self.truth, place));
            if own > least { (own / least - 1.0).min(1.0) } else { 0.0 }
        };
        (0..self.points.len()).map(excess).sum::<f64>() / self.points.len() as f64
    }

    /// Some true neighbors of each point of the sample, each after that point's place.
    pub fn pairs(&self) -> Vec<(usize, u32)> {
        let of_point = |place: usize| {
            let ranks = Rng::new(self.seed, place as u64).sample(self.truth.k - 1, FOLLOWED);
            ranks.into_iter().map(move |rank| (place, self.truth.row(place).0[1 + rank as usize]))
        };
        (0..self.points.len()).flat_map(of_point).collect()
    }
}

/// The first of the rising `efforts` whose `recall` is high enough, if any. From the `usual` effort on, less will do.
/// `recall` gives `None` once the exact search would be quicker.
pub(super) fn least_effort<E: Copy + PartialOrd>(
    efforts: impl Iterator<Item = E>,
    usual: E,
    mut recall: impl FnMut(E) -> Option<f64>,
) -> Option<E> {
    let mut trials = efforts.map_while(|effort| Some((effort, recall(effort)?)));
    let suffices =
        |&(effort, recall): &(E, f64)| recall >= if effort < usual { TARGET_RECALL } else { LEAST_RECALL };
    trials.find(suffices).map(|(effort, _)| effort)
}

/// The recall at some `effort`, given the effort that each true neighbor `needs` to be found.
pub(super) fn share_within<E: PartialOrd>(needs: &[E], effort: E) -> Option<f64> {
    Some(needs.iter().filter(|&need| *need <= effort).count() as f64 / needs.len() as f64)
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
    fn the_effort_reaches_the_target_or_past_the_usual_one_the_least_recall() {
        // An effort of e finds e in a thousand.
        let needs = Vec::from_iter(1..=1000);
        let chosen = |most, usual| least_effort(1..=most, usual, |effort| share_within(&needs, effort));
        assert_eq!([1000, 950, 100].map(|usual| chosen(1000, usual)), [Some(980), Some(950), Some(915)]);
        assert_eq!(chosen(900, 100), None);
        assert_eq!(least_effort(1.., 100, |effort| (effort != 5).then_some(f64::from(effort) / 10.0)), None);
    }
}
