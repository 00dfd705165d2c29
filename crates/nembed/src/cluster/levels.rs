//! Three nested partitions of a graph.
//!
//! Leiden's algorithm proposes small pieces. The splits between them that hold on held-out points give the fine level.
//! The other two join those clusters by modularity, but never across a valley of a given depth.

use super::evidence::{GAUSSIAN, Side};
use super::joining::Joining;
use super::leiden;
use super::margins::{Piece, Region};
use super::partition::Partition;
use super::splits::{DIP, Tree, are_slices};
use super::witnesses::Witnesses;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::{Csr, Progress, Result, memory};

/// The resolution of the nodes. It makes a few thousand of a large graph, and leaves a small one as it is.
const NODES: f64 = 2000.0;
/// The resolution of the pieces. Each lies within a community of resolution 1, so they are about as many as at 3.
const PIECES: f64 = 2.25;
/// Pieces are joined again, so Leiden's later rounds would gain little.
const ROUNDS: usize = 3;
/// The resolutions of the default level, which is modularity's own, and of the coarse one.
const TYPES: f64 = 1.0;
const LINEAGES: f64 = 0.25;
/// As [`DIP`], for Gaussians that are eight standard deviations apart, between which is a gap.
const GAP: f64 = 0.06;

/// Groups of a few near points, and two graphs of them. All further work is on these, whatever the number of points.
#[derive(Debug)]
pub(super) struct Nodes {
    /// The graph of the fit.
    pub wide: Csr<'static>,
    /// Its edges between nearest neighbors.
    near: Csr<'static>,
    /// The node of each point.
    pub of_points: Partition,
}

impl Nodes {
    pub fn new(wide: &Csr, near: &Csr, seed: u64, progress: &Progress) -> Result<Self> {
        let of_points = leiden::communities(near, NODES, 1, seed, progress)?;
        Ok(Self { wide: of_points.contract(wide), near: of_points.contract(near), of_points })
    }

    /// Those for which `is_kept`.
    pub fn some(&self, is_kept: &[bool]) -> Self {
        let kept = Partition::of_kept(is_kept);
        let (wide, near) = (kept.contract(&self.wide), kept.contract(&self.near));
        Self { wide, near, of_points: self.of_points.grouped(&kept) }
    }

    /// The coarse, the default and the fine partition of the nodes. Without `witnesses`, no split is tested.
    pub fn levels(
        &self,
        witnesses: Option<&Witnesses>,
        seed: u64,
        progress: &Progress,
    ) -> Result<[Partition; 3]> {
        let communities = leiden::communities(&self.wide, TYPES, ROUNDS, seed, progress)?;
        let pieces = leiden::communities(&communities.confine(&self.near), PIECES, ROUNDS, seed, progress)?;
        let homes = pieces.homes(&communities.codes);
        let (wide, near) = (pieces.contract(&self.wide), pieces.contract(&self.near));
        let Some(witnesses) = witnesses else {
            let mut joining = Joining::new(&wide, &vec![0; pieces.count]);
            joining.join_while(0.0, |a, b| homes[a[0]] == homes[b[0]]);
            let types = pieces.joined(&joining.partition().codes);
            joining.join_while(LINEAGES, |_, _| true);
            return Ok([pieces.joined(&joining.partition().codes), types, pieces]);
        };

        let (trees, mut islands) = (Tree::grow(&near, &homes), vec![0; pieces.count]);
        for (island, tree) in (0..).zip(&trees) {
            tree.leaves.iter().for_each(|&piece| islands[piece] = island);
        }
        let is_tested = |piece: usize| trees[islands[piece] as usize].leaves.len() > 1;
        let tested = (0..pieces.count).filter(|&piece| is_tested(piece)).count();
        memory::require(
            Piece::bytes(&witnesses.coordinates) * tested as f64,
            format!("testing {tested} clusters"),
            "give a resolution",
        )?;
        let members = self.of_points.grouped(&pieces).members();
        let samples = (0..pieces.count).par_try_map(|piece| {
            let mut rng = Rng::new(hash(seed, u64::from_le_bytes(*b"held out")), piece as u64);
            progress
                .check()
                .map(|()| is_tested(piece).then(|| Piece::new(witnesses, &members[piece], &mut rng)))
        })?;
        let clusters = trees.iter().par_try_map(|tree| tree.clusters(&samples, &near, progress))?;
        let (clusters, mut states) = (Vec::from_iter(clusters.into_iter().flatten()), vec![0; pieces.count]);
        for (state, cluster) in (0..).zip(&clusters) {
            cluster.iter().for_each(|&piece| states[piece] = state);
        }

        let states = Partition { codes: states, count: clusters.len() };
        let islands = Vec::from_iter(clusters.iter().map(|cluster| islands[cluster[0]]));
        let mut joining = Joining::new(&states.contract(&wide), &islands);
        let mut joined = |resolution: f64, stands: &dyn Fn([Side; 2]) -> bool| {
            joining.join_while(resolution, |a, b| {
                let of = |states: &[usize]| {
                    Vec::from_iter(
                        states.iter().flat_map(|&state| &clusters[state]).flat_map(|&piece| &samples[piece]),
                    )
                };
                let (first, second) = (of(a), of(b));
                progress.check().is_ok()
                    && !stands(Region::new([&first[..], &second].concat()).sides(0..first.len()))
            });
            progress.check().map(|()| pieces.joined(&states.joined(&joining.partition().codes).codes))
        };
        let below = |valley: f64| move |sides: [Side; 2]| sides.iter().all(|side| side.variation < valley);
        // A branch may have been cut off for how it differs from a third cluster, so close pairs are tested alone.
        joined(TYPES, &are_slices)?;
        // Outliers are each other's neighbors, so modularity keeps them apart from the group whose tail they are.
        let fine = joined(LINEAGES, &below(GAUSSIAN))?;
        let types = joined(TYPES, &below(DIP))?;
        Ok([joined(LINEAGES, &below(GAP))?, types, fine])
    }
}
