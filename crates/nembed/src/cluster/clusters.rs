//! The clusters of one level, and what the graph says about each.

use std::cmp::Reverse;

use super::partition::Partition;
use crate::Csr;
use crate::samples::{Copies, Labels};

/// The name of the column of the default level.
pub const COLUMN: &str = "cluster";

/// How finely the samples are divided. Each cluster lies within one of the level before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Lineages: groups with a gap between them, or large parts of a continuum.
    Coarse,
    /// Types: groups with a dip in density between them, or parts of a continuum.
    Default,
    /// States: every split that holds.
    Fine,
}

impl Level {
    /// All levels, the coarsest first.
    pub const ALL: [Self; 3] = [Self::Coarse, Self::Default, Self::Fine];

    /// "coarse", "default" or "fine".
    pub fn name(self) -> &'static str {
        match self {
            Self::Coarse => "coarse",
            Self::Default => "default",
            Self::Fine => "fine",
        }
    }

    /// The name of its column, where that of the default level is `default`.
    pub fn column(self, default: &str) -> String {
        if self == Self::Default { default.into() } else { format!("{default}_{}", self.name()) }
    }
}

/// A cluster for each sample. They are numbered from 0 by falling size.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// Their level.
    pub level: Level,
    /// Each sample's cluster.
    pub codes: Vec<u32>,
    /// How many samples each cluster has.
    pub sizes: Vec<usize>,
    /// The cluster of the level before that holds each one; empty for the first level.
    pub parents: Vec<u32>,
    /// The clusters that each touches, the closest first. Two clusters touch if a point of one and a point of the
    /// other are among each other's nearest neighbors.
    pub touches: Vec<Vec<u32>>,
    /// For each cluster, whether it touches no other.
    pub is_island: Vec<bool>,
    /// The modularity of the graph under these clusters, at the given resolution or else at 1.
    pub modularity: f64,
}

impl Clusters {
    /// The clusters as labels, with the name of their level's column.
    pub fn labels(&self) -> Labels {
        let classes = (0..self.sizes.len()).map(|code| code.to_string()).collect();
        Labels { name: self.level.column(COLUMN), classes, codes: self.codes.clone() }
    }
}

/// Nested `partitions` of the points, the coarsest first, as clusters of the samples.
pub(super) fn described(
    partitions: &[Partition],
    levels: &[Level],
    copies: &Copies,
    (wide, near, is_mutual): (&Csr, &Csr, &[bool]),
    resolution: f64,
) -> Vec<Clusters> {
    let (finest, counts) = (&partitions[partitions.len() - 1], copies.counts());
    let mutual = near.with_values(is_mutual.iter().map(|&is| f32::from(is)).collect());
    // The coarser levels' graphs follow from the finest one's, without another pass over all edges.
    let (wide, mutual) = (finest.contract(wide), finest.contract(&mutual));
    let mut described: Vec<Clusters> = Vec::new();
    for (partition, &level) in partitions.iter().zip(levels) {
        let (partition, sizes) = partition.by_size(&counts);
        let groups = Partition { codes: finest.homes(&partition.codes), count: partition.count };
        let contacts = groups.contract(&mutual);
        let touches = Vec::from_iter((0..partition.count).map(|own| {
            let mut others = Vec::from_iter(contacts.entries(own).filter(|edge| edge.0 != own));
            others.sort_by_key(|&(_, pairs)| Reverse(pairs as u64));
            Vec::from_iter(others.into_iter().map(|edge| edge.0 as u32))
        }));
        let codes = Vec::from_iter(copies.point_of_row.iter().map(|&point| partition.codes[point as usize]));
        let of_samples = Partition { codes, count: partition.count };
        described.push(Clusters {
            level,
            sizes,
            parents: described.last().map(|above| of_samples.homes(&above.codes)).unwrap_or_default(),
            codes: of_samples.codes,
            is_island: touches.iter().map(Vec::is_empty).collect(),
            touches,
            modularity: partition.modularity(&groups.contract(&wide), resolution),
        });
    }
    described
}
