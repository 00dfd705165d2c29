//! What a new sample's neighbors say about it, calibrated on training samples that are left out in turn.

use std::sync::Arc;

use super::confidence::{Reliability, Trial};
use super::fitted::Model;
use super::novelty::{Company, FEWEST_NEIGHBORS, Null, OutlierFactor, Overfit, Verdict, Visits, off_axes};
use super::votes::{Ballots, Transferred, Vote, counted, twin_first};
use crate::graph::Affinity;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::search::{Index, Isolation};
use crate::{Observer, Points, Result};

/// The most neighbors, over all rows, that are held at a time. They take 32 MB.
pub(super) const BATCH_NEIGHBORS: usize = 1 << 22;
/// How many training points are left out. A rate of 5% then has a standard error of 0.5%.
const TRIALS: usize = 2000;

/// A sample's nearest training points, and their dissimilarities.
type List<'a> = (&'a [u32], &'a [f32]);

/// Judges the samples that are placed on one model.
pub(super) struct Assessor {
    model: Arc<Model>,
    /// How many neighbors are needed, how many of them vote, and how those are weighed.
    neighbors: usize,
    voters: usize,
    affinity: Affinity,
    factor: OutlierFactor,
    ballots: Vec<Ballots>,
    /// How many samples each point stands for.
    copies: Vec<u32>,
    overfit: Option<Overfit>,
    /// One for each of the overfit's levels, or else just one.
    calibrations: Vec<Calibration>,
}

/// How training samples fare when they are placed as new ones.
struct Calibration {
    novelty: Null,
    labels: Vec<Reliability>,
}

/// What is found of consecutive samples, each by itself.
pub(super) struct Findings {
    pub novelty: Vec<f32>,
    /// The share of ordinary samples with at least that novelty. `None` for a training sample, which is known.
    pub p_values: Vec<Option<f32>>,
    /// The confidence is that for a sample of a known kind.
    labels: Vec<Transferred>,
}

/// Buffers that are reused from sample to sample.
#[derive(Default)]
pub(super) struct Scratch {
    voters: Vec<u32>,
    weights: Vec<f32>,
    gaps: Vec<f32>,
    tally: Vec<f32>,
}

impl Assessor {
    /// `index` is that of the model's points, and so many `voters` attract a sample.
    pub fn new(model: Arc<Model>, index: &Index, voters: usize, observer: &dyn Observer) -> Result<Self> {
        let (method, points) = (model.method(), model.points());
        let reach = Isolation::reach(
            method.neighbor_count_among(points.count()).max(FEWEST_NEIGHBORS),
            points.count(),
        );
        let mut assessor = Self {
            // A training sample finds itself too.
            neighbors: voters.max(reach.max(model.isolation.neighbors) + 1),
            voters,
            affinity: method.affinity(),
            factor: OutlierFactor::new(index, &model.isolation, reach, observer)?,
            ballots: model.labels().iter().map(|labels| Ballots::new(labels, model.copies())).collect(),
            copies: model.copies().counts(),
            overfit: Overfit::of(points),
            calibrations: Vec::new(),
            model: Arc::clone(&model),
        };
        let sample = Rng::new(model.seed(), u64::from_le_bytes(*b"left out")).sample(points.count(), TRIALS);
        for level in 0..assessor.overfit.as_ref().map_or(1, |_| Overfit::LEVELS) {
            assessor.calibrations.push(assessor.calibrate(&sample, level, index, observer)?);
        }
        Ok(assessor)
    }

    /// How many neighbors [`Assessor::assess`] takes.
    pub fn neighbors(&self) -> usize {
        self.neighbors
    }

    fn calibrate(
        &self,
        sample: &[u32],
        level: usize,
        index: &Index,
        observer: &dyn Observer,
    ) -> Result<Calibration> {
        // A new sample has no neighbors in time among the training samples, so those are left out too.
        let (mut outcomes, in_time) = (Vec::new(), self.model.points().time_neighbors());
        let is_out = |point, id| id == point || in_time.is_some_and(|in_time| in_time.are_near(point, id));
        let k = self.neighbors + in_time.map_or(0, |in_time| 2 * (in_time.span() - 1));
        let k = k.min(self.model.points().count());
        for sample in sample.chunks(BATCH_NEIGHBORS.div_ceil(self.neighbors)) {
            let mut points = self.model.points().gather(sample);
            self.overfit.iter().for_each(|overfit| overfit.lower_to(level, &mut points));
            let found = index.query(&points, k, observer)?;
            outcomes.extend(sample.iter().enumerate().par_map_init(
                Scratch::default,
                |scratch, (row, &point)| {
                    let (ids, distances) = found.row(row);
                    let (ids, distances): (Vec<u32>, Vec<f32>) =
                        ids.iter().zip(distances).filter(|&(&id, _)| !is_out(point, id)).unzip();
                    let trial = |(ballots, vote): (&Ballots, Vote)| Trial::new(vote, ballots.of(point));
                    let trials =
                        self.ballots.iter().zip(self.votes((&ids, &distances), None, scratch)).map(trial);
                    (self.novelty((&points, row), (&ids, &distances), None), Vec::from_iter(trials))
                },
            ));
        }
        let column =
            |column: usize| Reliability::new(outcomes.iter().filter_map(|outcome| outcome.1[column]));
        Ok(Calibration {
            novelty: Null::new(outcomes.iter().map(|outcome| (outcome.0, 1.0))),
            labels: (0..self.ballots.len()).map(column).collect(),
        })
    }

    /// Adds to `findings` a row of some points with these `neighbors`, which equals the training point `twin` if there is
    /// one. Its novelty is at least its `shallowness`.
    pub fn assess(
        &self,
        sample: (&Points, usize),
        neighbors: List,
        twin: Option<u32>,
        shallowness: Option<f32>,
        scratch: &mut Scratch,
        findings: &mut Findings,
    ) {
        let level = self.overfit.as_ref().map_or(0, |overfit| overfit.level(sample.0, sample.1));
        let calibration = &self.calibrations[level];
        let least = shallowness.filter(|_| twin.is_none()).unwrap_or(0.0);
        let novelty = self.novelty(sample, neighbors, twin).max(least);
        findings.novelty.push(novelty);
        findings.p_values.push(twin.is_none().then(|| calibration.novelty.p_value(novelty)));
        let votes = self.votes(neighbors, twin, scratch).zip(&calibration.labels);
        for ((vote, reliability), labels) in votes.zip(&mut findings.labels) {
            labels.codes.push(vote.winner);
            labels.confidence.push(reliability.of(vote));
        }
    }

    /// The verdict on each of the new `points`, given the `findings` of all and their `visits` to training points.
    pub fn verdicts(
        &self,
        points: &Points,
        findings: &Findings,
        visits: &Visits,
        false_alarms: f64,
        observer: &dyn Observer,
    ) -> Result<Vec<Verdict>> {
        let company = Company {
            training: self.model.points(),
            overfit: self.overfit.as_ref(),
            false_alarms: false_alarms as f32,
            seed: self.model.seed(),
        };
        company.judge(points, &findings.p_values, visits, observer)
    }

    fn novelty(&self, (points, row): (&Points, usize), neighbors: List, twin: Option<u32>) -> f32 {
        self.factor.of(neighbors, twin, &self.copies)
            * off_axes(self.model.points(), neighbors.0, points, row)
    }

    /// The vote on each column of labels.
    fn votes<'s>(
        &'s self,
        (ids, distances): List,
        twin: Option<u32>,
        Scratch { voters, weights, gaps, tally }: &'s mut Scratch,
    ) -> impl Iterator<Item = Vote> + use<'s> {
        let k = if self.ballots.is_empty() { 0 } else { self.voters.min(ids.len()) };
        distances[..k].clone_into(weights);
        self.affinity.weigh(weights, gaps);
        voters.clear();
        voters.extend(twin_first(ids.iter().map(|&id| (id, 0.0)), twin).map(|(id, _)| id).take(k));
        let times = counted(voters.iter().map(|&id| self.copies[id as usize]), k);
        weights.iter_mut().zip(times).for_each(|(weight, times)| *weight *= times as f32);
        self.ballots.iter().map(|ballots| ballots.vote(voters, weights, tally))
    }
}

impl Findings {
    pub fn new(label_columns: usize) -> Self {
        Self {
            novelty: Vec::new(),
            p_values: Vec::new(),
            labels: vec![Transferred::default(); label_columns],
        }
    }

    pub fn append(&mut self, other: Self) {
        self.novelty.extend(other.novelty);
        self.p_values.extend(other.p_values);
        for (own, other) in self.labels.iter_mut().zip(other.labels) {
            own.codes.extend(other.codes);
            own.confidence.extend(other.confidence);
        }
    }

    /// The labels. One is right if its sample is of a known kind, and the vote has found that kind.
    pub fn labels_given(&self, verdicts: &[Verdict]) -> Vec<Transferred> {
        let column = |Transferred { codes, confidence }: &Transferred| Transferred {
            codes: codes.clone(),
            confidence: confidence.iter().zip(verdicts).map(|(own, verdict)| own * verdict.trust).collect(),
        };
        self.labels.iter().map(column).collect()
    }
}
