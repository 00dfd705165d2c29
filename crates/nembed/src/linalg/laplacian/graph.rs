//! A weighted graph, its Laplacian, and its next coarser version.

use crate::linalg::panel::{self, Lanes, Panel};
use crate::parallel::Parallel;
use crate::simd::{SimdFloat, splat, vectorized};
use crate::{Progress, Result};

/// Nodes in one parallel task.
const TILE: usize = 1024;
/// The most nodes that a seed gathers, itself included: the usual coarsening of a three-dimensional grid.
const CLUSTER: usize = 8;
/// An edge is strong if it has this share of the heaviest weight at both its ends, as is usual in algebraic multigrid.
const STRONG: f32 = 0.25;
/// The cluster of a node that has none yet.
const FREE: u32 = u32::MAX;

/// The edges of consecutive nodes, as compressed rows. Tiles are built in parallel and never joined.
pub struct Edges {
    offsets: Vec<usize>,
    targets: Vec<u32>,
    weights: Vec<f32>,
}

impl Edges {
    /// Adds an edge to the node that is being built.
    #[inline]
    pub fn push(&mut self, target: u32, weight: f32) {
        self.targets.push(target);
        self.weights.push(weight);
    }
}

/// A symmetric graph without loops, whose nodes have masses.
pub struct Graph {
    tiles: Vec<Edges>,
    /// Each node's total weight: the diagonal of the Laplacian.
    pub degrees: Vec<f32>,
    /// The total degree of the finest nodes that each node stands for.
    pub masses: Vec<f32>,
}

impl Graph {
    /// The graph in which `edges(node, out)` pushes about `size(node)` positive weights. Masses are degrees.
    pub fn new(
        len: usize,
        size: impl Fn(usize) -> usize + Sync,
        edges: impl Fn(usize, &mut Edges) + Sync,
        progress: &Progress,
    ) -> Result<Self> {
        let tile = |first: usize| {
            let nodes = first..len.min(first + TILE);
            let room = nodes.clone().map(&size).sum();
            let mut tile = Edges {
                offsets: vec![0],
                targets: Vec::with_capacity(room),
                weights: Vec::with_capacity(room),
            };
            for node in nodes {
                edges(node, &mut tile);
                tile.offsets.push(tile.targets.len());
            }
            progress.check().map(|()| tile)
        };
        Ok(Self::from_tiles((0..len).step_by(TILE).par_try_map(tile)?))
    }

    fn from_tiles(tiles: Vec<Edges>) -> Self {
        let degrees = |tile: &Edges| -> Vec<f32> {
            tile.offsets.windows(2).map(|ends| tile.weights[ends[0]..ends[1]].iter().sum()).collect()
        };
        let degrees = tiles.iter().par_map(degrees).concat();
        Self { masses: degrees.iter().map(|degree| degree.max(1e-20)).collect(), tiles, degrees }
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    /// About how much a product with the Laplacian costs.
    pub fn work(&self) -> usize {
        self.len() + self.tiles.iter().map(|tile| tile.targets.len()).sum::<usize>()
    }

    #[inline(always)]
    fn row(&self, node: usize) -> (&[u32], &[f32]) {
        let tile = &self.tiles[node / TILE];
        let span = tile.offsets[node % TILE]..tile.offsets[node % TILE + 1];
        (&tile.targets[span.clone()], &tile.weights[span])
    }

    /// The `(target, weight)` pairs of one node.
    pub fn edges(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        let (targets, weights) = self.row(node);
        targets.iter().zip(weights).map(|(&target, &weight)| (target as usize, weight))
    }

    /// (L + `shift` · M) x. It sums differences, which keeps eigenvalues far below single precision's ε.
    pub fn apply(&self, shift: f32, x: &[Lanes]) -> Panel {
        let mut image = vec![Lanes::default(); self.len()];
        image.chunks_mut(TILE).enumerate().par_for_each(|(tile, image)| {
            vectorized!(simd => for (node, image) in (tile * TILE..).zip(image) {
                let ((targets, weights), own) = (self.row(node), x[node].get(simd));
                let pull = panel::sparse_dot(simd, targets, weights, x, own);
                image.set(own.mul_sub(splat(simd, shift * self.masses[node]), pull));
            });
        });
        image
    }

    /// Each node's cluster, and how many clusters there are: at most half as many as nodes.
    ///
    /// Seeds gather their strongest free neighbors, then the nodes left over follow their heaviest edge.
    fn cluster(&self) -> (Vec<u32>, usize) {
        let heaviest = |node| self.row(node).1.iter().fold(0.0, |heaviest, &weight| weight.max(heaviest));
        let heaviest: Vec<f32> = (0..self.len()).par_map(heaviest);
        let (mut clusters, mut count, mut free) = (vec![FREE; self.len()], 0, Vec::new());
        for seed in 0..self.len() {
            if clusters[seed] != FREE {
                continue;
            }
            free.clear();
            free.extend(self.edges(seed).filter(|&(node, weight)| {
                weight >= STRONG * heaviest[seed]
                    && clusters[node] == FREE
                    && weight >= STRONG * heaviest[node]
            }));
            if free.len() >= 2 {
                free.sort_by(|a, b| b.1.total_cmp(&a.1));
                free.iter().take(CLUSTER - 1).for_each(|&(node, _)| clusters[node] = count);
                clusters[seed] = count;
                count += 1;
            }
        }
        for node in 0..self.len() {
            if clusters[node] == FREE {
                let partner = self.edges(node).find(|&(_, weight)| weight == heaviest[node]);
                let partner = partner.map_or((node + 1) % self.len(), |(partner, _)| partner);
                if clusters[partner] == FREE {
                    clusters[partner] = count;
                    count += 1;
                }
                clusters[node] = clusters[partner];
            }
        }
        (clusters, count as usize)
    }

    /// The graph of this one's clusters, whose Laplacian is this one's on vectors that are constant in each.
    pub fn coarsen(&self, progress: &Progress) -> Result<(Self, Clusters)> {
        let (of_node, count) = self.cluster();
        let clusters = Clusters::new(of_node, count);
        // There is one running sum per cluster, which each row leaves at zero again.
        let tile = |(sums, found): &mut (Vec<f32>, Vec<u32>), first: usize| {
            let mut tile = Edges { offsets: vec![0], targets: Vec::new(), weights: Vec::new() };
            for cluster in first..count.min(first + TILE) {
                // Starting above zero keeps the cluster itself out of its row.
                sums[cluster] = 1.0;
                let mut len = 0;
                for &node in clusters.members(cluster) {
                    for (target, weight) in self.edges(node as usize) {
                        // Whether a target is new cannot be predicted, so there is no branch on it.
                        let target = clusters.of_node[target];
                        found[len] = target;
                        len += usize::from(sums[target as usize] == 0.0);
                        sums[target as usize] += weight;
                    }
                }
                tile.targets.extend_from_slice(&found[..len]);
                tile.weights
                    .extend(found[..len].iter().map(|&target| std::mem::take(&mut sums[target as usize])));
                tile.offsets.push(tile.targets.len());
                sums[cluster] = 0.0;
            }
            progress.check().map(|()| tile)
        };
        let tiles = (0..count).step_by(TILE).par_try_map_init(|| (vec![0.0; count], vec![0; count]), tile);
        let mass = |cluster| clusters.members(cluster).iter().map(|&node| self.masses[node as usize]).sum();
        let masses = (0..count).map(mass).collect();
        Ok((Self { masses, ..Self::from_tiles(tiles?) }, clusters))
    }
}

/// A division of a graph's nodes, readable in both directions.
pub struct Clusters {
    pub of_node: Vec<u32>,
    offsets: Vec<u32>,
    members: Vec<u32>,
}

impl Clusters {
    fn new(of_node: Vec<u32>, count: usize) -> Self {
        let mut offsets = vec![0u32; count + 1];
        of_node.iter().for_each(|&cluster| offsets[cluster as usize] += 1);
        (0..count).for_each(|cluster| offsets[cluster + 1] += offsets[cluster]);
        let mut members = vec![0; of_node.len()];
        for (node, &cluster) in of_node.iter().enumerate().rev() {
            offsets[cluster as usize] -= 1;
            members[offsets[cluster as usize] as usize] = node as u32;
        }
        Self { of_node, offsets, members }
    }

    pub fn members(&self, cluster: usize) -> &[u32] {
        &self.members[self.offsets[cluster] as usize..self.offsets[cluster + 1] as usize]
    }
}
