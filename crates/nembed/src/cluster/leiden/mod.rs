//! The Leiden algorithm for modularity (Traag, Waltman and van Eck 2019).
//!
//! Nodes move to the community that gains most. Each community is then refined into well-connected pieces, which
//! become the nodes of a smaller graph, and so on until no node has company.

mod level;
mod moving;
mod refining;

use self::level::Level;
use super::partition::{Partition, volumes};
use crate::random::{Rng, hash};
use crate::{Csr, Progress, Result};

pub(super) const MOST_ROUNDS: usize = 10;
/// A round that gains less modularity than this is the last.
const SETTLED: f64 = 2e-4;

/// The communities after at most so many `rounds`, each of which starts from the result of the last.
pub(super) fn communities(
    edges: &Csr,
    resolution: f64,
    rounds: usize,
    seed: u64,
    progress: &Progress,
) -> Result<Partition> {
    let (volumes, seed) = (volumes(edges), hash(seed, u64::from_le_bytes(*b"leiden  ")));
    let (total, mut partition) = (volumes.iter().sum::<f64>(), Partition::singletons(edges.rows()));
    let mut reached = f64::NEG_INFINITY;
    for round in (0..rounds as u64).filter(|_| total > 0.0) {
        let first = Level { edges: edges.view(), volumes: volumes.clone(), cost: resolution / total };
        let (improved, modularity) =
            improve(first, partition.clone(), resolution, hash(seed, round), progress)?;
        if modularity > reached {
            partition = improved;
        }
        if modularity < reached + SETTLED {
            break;
        }
        reached = modularity;
    }
    Ok(partition)
}

/// One round, and the modularity after it.
fn improve(
    mut level: Level,
    mut partition: Partition,
    resolution: f64,
    seed: u64,
    progress: &Progress,
) -> Result<(Partition, f64)> {
    let (mut rng, mut nodes) = (Rng::new(seed, 0), Partition::singletons(level.volumes.len()));
    loop {
        partition = moving::settle(&level, partition, &mut rng, progress)?;
        let pieces = refining::pieces(&level, &partition, rng.bits(), progress)?;
        if pieces.count == level.volumes.len() {
            return Ok((
                nodes.joined(&partition.codes),
                partition.modularity(&partition.contract(&level.edges), resolution),
            ));
        }
        let (homes, mut volumes) = (pieces.homes(&partition.codes), vec![0.0; pieces.count]);
        for (node, &piece) in pieces.codes.iter().enumerate() {
            volumes[piece as usize] += level.volumes[node];
        }
        nodes.codes.iter_mut().for_each(|node| *node = pieces.codes[*node as usize]);
        level = Level { edges: pieces.contract(&level.edges), volumes, cost: level.cost };
        partition = Partition::new(homes);
    }
}
