//! From a vote to the chance that its winner is right.

use super::votes::Vote;
use crate::samples::UNLABELED;

/// So many imagined votes, spread evenly over the shares, are right as often as their share says. They decide where the
/// training samples have no such votes, as between classes that lie well apart.
const IMAGINED_VOTES: usize = 11;
/// A turnout may fall short of the usual one by so many standard errors, as it does by chance for 95% of the samples.
const CHANCE: f32 = 1.64;

/// The vote on a labeled training point that was left out of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    vote: Vote,
    /// The share of the point's samples for which it is right.
    right: f32,
}

impl Trial {
    /// The trial of a point whose samples have these shares of `classes`; `None` if they have no label.
    pub fn new(vote: Vote, classes: impl Iterator<Item = (u32, f32)>) -> Option<Self> {
        let right = classes.map(|(class, share)| if class == vote.winner { share } else { 0.0 });
        right.reduce(f32::max).map(|right| Self { vote, right })
    }
}

/// How often the votes on one column of labels are right.
pub(super) struct Reliability {
    /// Rising shares of a vote, each with the chance of being right.
    curve: Vec<(f32, f32)>,
    /// The mean turnout around labeled samples, which estimates the share of a labeled kind that has its label.
    usual_turnout: f32,
}

impl Reliability {
    pub fn new(trials: impl Iterator<Item = Trial>) -> Self {
        let trials = Vec::from_iter(trials.filter(|trial| trial.vote.winner != UNLABELED));
        let imagined = (0..IMAGINED_VOTES).map(|step| step as f32 / (IMAGINED_VOTES - 1) as f32);
        let outcomes = trials.iter().map(|trial| (trial.vote.share, trial.right));
        Self {
            curve: isotonic(outcomes.chain(imagined.map(|share| (share, share))).collect()),
            usual_turnout: trials.iter().map(|trial| trial.vote.turnout).sum::<f32>()
                / trials.len().max(1) as f32,
        }
    }

    /// The chance that `vote` is right, for a sample of a kind that the model has.
    pub fn of(&self, vote: Vote) -> f32 {
        if vote.winner == UNLABELED {
            return 0.0;
        }
        let place = self.curve.partition_point(|&(share, _)| share < vote.share);
        let (low, high) = (self.curve[place.saturating_sub(1)], self.curve[place.min(self.curve.len() - 1)]);
        let along = if high.0 > low.0 { (vote.share - low.0) / (high.0 - low.0) } else { 0.0 };
        // Any further unlabeled neighbors are of a kind that nobody has labeled (Elkan and Noto 2008).
        let usual = self.usual_turnout;
        let least = usual - CHANCE * (usual * (1.0 - usual).max(0.0) / vote.voters).sqrt();
        let turnout = if vote.turnout < least { vote.turnout / least } else { 1.0 };
        (low.1 + along * (high.1 - low.1)) * turnout
    }
}

/// The rising function that fits the pairs (x, y) best, by pooling adjacent violators: the mean x and y of each pool.
fn isotonic(mut pairs: Vec<(f32, f32)>) -> Vec<(f32, f32)> {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    // The sums of x and of y, and the count.
    let mut pools: Vec<[f64; 3]> = Vec::new();
    for tied in pairs.chunk_by(|a, b| a.0 == b.0) {
        let count = tied.len() as f64;
        let mut pool = [f64::from(tied[0].0) * count, tied.iter().map(|pair| f64::from(pair.1)).sum(), count];
        while let Some(last) = pools.pop_if(|last| last[1] / last[2] > pool[1] / pool[2]) {
            pool = std::array::from_fn(|part| pool[part] + last[part]);
        }
        pools.push(pool);
    }
    pools.into_iter().map(|[x, y, count]| ((x / count) as f32, (y / count) as f32)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    fn vote(share: f32, turnout: f32) -> Vote {
        Vote { winner: 0, share, turnout, voters: f32::INFINITY }
    }

    #[test]
    fn the_chance_is_the_trials_own_rate_and_without_trials_the_share() {
        let mut rng = Rng::new(0, 0);
        let trial = |_| {
            let share = rng.uniform();
            Trial { vote: vote(share as f32, 0.5), right: f32::from(rng.uniform() < 0.9 * share * share) }
        };
        let (learned, untried) = (Reliability::new((0..20_000).map(trial)), Reliability::new([].into_iter()));
        for share in [0.2, 0.5, 0.75, 0.95] {
            assert!((learned.of(vote(share, 1.0)) - 0.9 * share * share).abs() < 0.04, "{share}");
            assert!((untried.of(vote(share, 1.0)) - share).abs() < 1e-6);
            assert_eq!(learned.of(vote(share, 0.5)), learned.of(vote(share, 1.0)));
            assert_eq!(learned.of(vote(share, 0.125)), learned.of(vote(share, 1.0)) / 4.0);
        }
    }
}
