//! The transfer of the training samples' labels to new ones.

use crate::Csr;
use crate::samples::{Copies, Labels, UNLABELED, unassigned};

/// The labels that new samples take from one column.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Transferred {
    /// Each sample's place in [`Labels::classes`]; [`UNLABELED`] if none of its neighbors has a label.
    pub codes: Vec<u32>,
    /// The chance that the label is right: how often such a vote is right among the training samples, lowered by
    /// unlabeled neighbors and by signs that the sample is novel.
    pub confidence: Vec<f32>,
}

/// A sample's neighbors with their distances, led by its `twin` at distance 0. A search need not put the twin first,
/// or find it at all: an empty row is as far from itself as from any other.
pub(super) fn twin_first(
    neighbors: impl Iterator<Item = (u32, f32)> + Clone,
    twin: Option<u32>,
) -> impl Iterator<Item = (u32, f32)> + Clone {
    twin.map(|point| (point, 0.0)).into_iter().chain(neighbors.filter(move |&(id, _)| Some(id) != twin))
}

/// How many of the `k` nearest samples each neighbor stands for, given how many samples each has.
pub(super) fn counted(
    copies: impl Iterator<Item = u32> + Clone,
    k: usize,
) -> impl Iterator<Item = u32> + Clone {
    copies.scan(k as u32, |left, copies| {
        let times = copies.min(*left);
        *left -= times;
        Some(times)
    })
}

/// What a sample's neighbors say of its class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Vote {
    /// [`UNLABELED`] if no neighbor has a label.
    pub winner: u32,
    /// The winner's share of the labeled neighbors' weight.
    pub share: f32,
    /// The labeled neighbors' share of all the weight.
    pub turnout: f32,
    /// How many neighbors of equal weight would give as precise a share.
    pub voters: f32,
}

/// How each point divides its vote among the classes: its copies may disagree.
pub(super) struct Ballots(Csr<'static>);

impl Ballots {
    pub fn new(labels: &Labels, copies: &Copies) -> Self {
        let mut pairs: Vec<_> = copies.point_of_row.iter().zip(&labels.codes).collect();
        pairs.sort_unstable();
        let unassigned = unassigned(&labels.classes);
        let is_class = |code: u32| unassigned.get(code as usize) == Some(&false);
        let mut offsets = vec![0; copies.first_row.len() + 1];
        let (mut codes, mut shares) = (Vec::new(), Vec::new());
        for rows in pairs.chunk_by(|a, b| a.0 == b.0) {
            for agreeing in rows.chunk_by(|a, b| a.1 == b.1).filter(|rows| is_class(*rows[0].1)) {
                offsets[*agreeing[0].0 as usize + 1] += 1;
                codes.push(*agreeing[0].1);
                shares.push(agreeing.len() as f32 / rows.len() as f32);
            }
        }
        (1..offsets.len()).for_each(|point| offsets[point] += offsets[point - 1]);
        Self(Csr::from_sorted(labels.classes.len(), offsets, codes, shares))
    }

    /// The share of each class among the labeled samples of `point`.
    pub fn of(&self, point: u32) -> impl Iterator<Item = (u32, f32)> {
        let (classes, shares) = self.0.row(point as usize);
        let labeled: f32 = shares.iter().sum();
        classes.iter().zip(shares).map(move |(&class, share)| (class, share / labeled))
    }

    /// The vote of `neighbors` with these `weights`. `tally` is scratch space, all zeros between calls.
    pub fn vote(&self, neighbors: &[u32], weights: &[f32], tally: &mut Vec<f32>) -> Vote {
        tally.resize(tally.len().max(self.0.cols()), 0.0);
        for (&point, weight) in neighbors.iter().zip(weights) {
            self.0.entries(point as usize).for_each(|(class, share)| tally[class] += weight * share);
        }
        let (mut winner, mut most, mut total) = (UNLABELED, 0.0, 0.0);
        for &class in neighbors.iter().flat_map(|&point| self.0.row(point as usize).0) {
            let votes = std::mem::take(&mut tally[class as usize]);
            total += votes;
            if votes > most {
                (winner, most) = (class, votes);
            }
        }
        let share_of = |part: f32, whole: f32| if whole > 0.0 { (part / whole).min(1.0) } else { 0.0 };
        let (sum, squares) =
            (weights.iter().sum::<f32>(), weights.iter().map(|weight| weight * weight).sum::<f32>());
        Vote {
            winner,
            share: share_of(most, total),
            turnout: share_of(total, sum),
            voters: (sum * sum / squares).max(1.0),
        }
    }
}
