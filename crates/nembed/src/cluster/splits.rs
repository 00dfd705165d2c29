//! Keeping only the splits that hold on held-out points.
//!
//! The pieces of an island form a tree. The branch that stands out most clearly is cut off, and both sides are treated
//! alike. Pieces among which no branch stands out are one cluster.

use std::ops::Range;

use super::evidence::{self, CONVEX, ERROR_RATE, GAUSSIAN, Side};
use super::joining::Joining;
use super::margins::{Piece, Region};
use super::partition::Partition;
use crate::parallel::Parallel;
use crate::{Csr, Progress, Result};

/// The level at which a split is tested among points that are part of a continuum, and so known not to be noise.
const SLICE_ERROR_RATE: f64 = 0.05;
/// Margins that vary less than this on both sides lie around a dip in density, as between Gaussians that are 3.5
/// standard deviations apart.
pub(super) const DIP: f64 = 0.28;

/// The pieces of an island in an order that keeps each branch together, and the branches' places in it.
pub(super) struct Tree {
    pub leaves: Vec<usize>,
    branches: Vec<Range<usize>>,
}

impl Tree {
    /// A tree for each connected part of the `edges` between pieces. The pieces of one of the `homes` join first.
    pub fn grow(edges: &Csr, homes: &[u32]) -> Vec<Self> {
        let mut joining = Joining::new(edges, &vec![0; edges.rows()]);
        // The lengths of the branches that begin at each leaf.
        let mut lengths = vec![vec![1]; edges.rows()];
        for within_homes in [true, false] {
            joining.join_while(0.0, |a, b| {
                let is_due = !within_homes || homes[a[0]] == homes[b[0]];
                lengths[a[0]].extend(is_due.then_some(a.len() + b.len()));
                is_due
            });
        }
        let tree = |leaves: Vec<usize>| {
            let from =
                |(start, &leaf): (usize, &usize)| lengths[leaf].iter().map(move |len| start..start + len);
            Self { branches: leaves.iter().enumerate().flat_map(from).collect(), leaves }
        };
        joining.members.into_iter().filter(|leaves| !leaves.is_empty()).map(tree).collect()
    }

    /// The sets of pieces that no split divides.
    pub fn clusters(
        &self,
        pieces: &[Option<Piece>],
        edges: &Csr,
        progress: &Progress,
    ) -> Result<Vec<Vec<usize>>> {
        let (mut clusters, mut open) = (Vec::new(), vec![Vec::from_iter(0..self.leaves.len())]);
        while let Some(places) = open.pop() {
            progress.check()?;
            let members = Vec::from_iter(places.iter().map(|&place| self.leaves[place]));
            // What is left of a branch among these leaves is a run of them.
            let rank = |place: usize| places.partition_point(|&other| other < place);
            let mut runs =
                Vec::from_iter(self.branches.iter().map(|branch| rank(branch.start)..rank(branch.end)));
            runs.retain(|run| (1..places.len()).contains(&run.len()));
            runs.sort_by_key(|run| (run.start, std::cmp::Reverse(run.end)));
            runs.dedup();
            let cuts = match runs.is_empty() {
                true => runs,
                false => {
                    let region = Region::new(members.iter().flat_map(|&piece| &pieces[piece]).collect());
                    standing(&region, runs, outward_share(edges, &members))
                }
            };
            if cuts.is_empty() {
                clusters.push(members);
                continue;
            }
            // A run comes after any that holds it, so each leaf goes with the smallest.
            let mut codes = vec![0; places.len()];
            (1..).zip(cuts).for_each(|(code, run)| codes[run].fill(code));
            let parts = Partition::new(codes).members();
            open.extend(parts.iter().map(|part| part.iter().map(|&rank| places[rank as usize]).collect()));
        }
        Ok(clusters)
    }
}

/// The clearest of the `runs` and any that lie beyond a dip, or none if the `region` could be noise. The more of
/// its edges lead `outward`, the less likely that is, and their share is the level of a test of the clearest run.
fn standing(region: &Region, runs: Vec<Range<usize>>, outward: f64) -> Vec<Range<usize>> {
    let sides = runs.iter().par_map(|run| region.sides(run.clone()));
    let evidence = Vec::from_iter(sides.iter().map(|&sides| evidence::of_split(sides, GAUSSIAN)));
    let best = (0..runs.len()).fold(0, |best, run| if evidence[run] > evidence[best] { run } else { best });
    // Bonferroni's bound, since any of the runs might have passed.
    let is_clear =
        |run: usize| evidence::of_split(sides[run], CONVEX) > (runs.len() as f64 / ERROR_RATE).ln();
    // Among very many groups, every line shows one peak. But each piece is then the far end of its own line, and no tail.
    let ends = Vec::from_iter((0..runs.len()).filter(|&run| runs[run].len() == 1).map(|run| sides[run][0]));
    let are_ends_clear =
        ends.len() > 3 && Side::pooled(ends.into_iter()).evidence(GAUSSIAN) > -ERROR_RATE.ln();
    let is_slice = evidence[best] > -outward.min(SLICE_ERROR_RATE).ln();
    let holds = (0..runs.len()).any(is_clear) || are_ends_clear || is_slice;
    let is_cut =
        |run: usize| run == best || (is_clear(run) && sides[run].iter().all(|side| side.variation < DIP));
    (0..runs.len()).filter(|&run| holds && is_cut(run)).map(|run| runs[run].clone()).collect()
}

/// Whether a split holds among points that are known not to be noise.
pub(super) fn are_slices(sides: [Side; 2]) -> bool {
    evidence::of_split(sides, GAUSSIAN) > -SLICE_ERROR_RATE.ln()
}

/// The share of the weight of the `members`' edges that leads to other nodes.
fn outward_share(edges: &Csr, members: &[usize]) -> f64 {
    let mut sorted = members.to_vec();
    sorted.sort_unstable();
    let mut sums = [0.0; 2];
    for (end, weight) in members.iter().flat_map(|&node| edges.entries(node)) {
        sums[usize::from(sorted.binary_search(&end).is_err())] += f64::from(weight);
    }
    sums[1] / (sums[0] + sums[1])
}
