//! When each sample was taken, and in which track.

use super::labels::{Labels, UNLABELED};
use crate::Result;

/// Samples in time. A *track* is one sequence of them, such as a trial or a subject.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    times: Vec<f64>,
    tracks: Option<Labels>,
    /// Each track's samples by rising time. The tracks are in the order of their first rows.
    paths: Vec<Vec<u32>>,
    /// Each sample's path, and its place in that.
    places: Vec<(u32, u32)>,
    step: f64,
}

impl Timeline {
    /// Samples at these `times`, in any order. Without `tracks` they are one track.
    pub fn new(times: Vec<f64>, tracks: Option<Labels>) -> Result<Self> {
        tracks.iter().try_for_each(|tracks| tracks.check(times.len()))?;
        let lacking =
            |count: usize| format!("has no value for {count} of the samples; give one, or leave them out");
        match times.iter().filter(|time| !time.is_finite()).count() {
            0 => {}
            count => reject!("time", "{}", lacking(count)),
        }
        match tracks.iter().flat_map(|tracks| &tracks.codes).filter(|&&code| code == UNLABELED).count() {
            0 => {}
            count => reject!("track", "{}", lacking(count)),
        }
        let mut paths = vec![Vec::new(); tracks.as_ref().map_or(1, |tracks| tracks.classes.len())];
        for row in 0..times.len() {
            paths[tracks.as_ref().map_or(0, |tracks| tracks.codes[row] as usize)].push(row as u32);
        }
        paths.retain(|path| !path.is_empty());
        paths.sort_unstable_by_key(|path| path[0]);

        let (mut places, mut steps) = (vec![(0, 0); times.len()], Vec::new());
        for (track, path) in (0..).zip(&mut paths) {
            path.sort_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]));
            (0..).zip(&*path).for_each(|(place, &row)| places[row as usize] = (track, place));
            for pair in path.windows(2) {
                let [earlier, later] = [pair[0], pair[1]].map(|row| times[row as usize]);
                if earlier == later {
                    reject!(
                        "time",
                        "is {later} for two samples of one track; give `track` to tell trials or subjects apart, or \
                         give the time as a label if the samples are no sequence"
                    );
                }
                steps.push(later - earlier);
            }
        }
        steps.sort_unstable_by(f64::total_cmp);
        let step = steps.get(steps.len() / 2).copied().unwrap_or(1.0);
        ensure!(step.is_normal(), "the samples' times are too close or too far apart; change their unit")?;
        Ok(Self { times, tracks, paths, places, step })
    }

    /// So many samples, taken one after another in the order of their rows.
    pub fn of_rows(rows: usize, tracks: Option<Labels>) -> Result<Self> {
        Self::new((0..rows).map(|row| row as f64).collect(), tracks)
    }

    /// Each sample's time.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Each sample's track, if tracks were given.
    pub fn tracks(&self) -> Option<&Labels> {
        self.tracks.as_ref()
    }

    /// Each track's samples by rising time.
    pub fn paths(&self) -> &[Vec<u32>] {
        &self.paths
    }

    /// The median time from a sample to the next of its track.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// How many places apart two samples are, if they are of one track.
    pub(crate) fn lag(&self, first: u32, second: u32) -> Option<usize> {
        let [first, second] = [first, second].map(|row| self.places[row as usize]);
        (first.0 == second.0).then(|| first.1.abs_diff(second.1) as usize)
    }

    /// The samples of the track of `row` that are within `reach` of its time, itself included.
    pub(crate) fn around(&self, row: usize, reach: f64) -> &[u32] {
        let (path, now) = (&self.paths[self.places[row].0 as usize], self.times[row]);
        let first = path.partition_point(|&other| self.times[other as usize] < now - reach);
        &path[first..path.partition_point(|&other| self.times[other as usize] <= now + reach)]
    }
}
