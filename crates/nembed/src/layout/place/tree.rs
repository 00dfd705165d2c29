//! The frozen map as a k-d tree, from which a few hundred weighted places stand in for all its points.

use crate::layout::forces::WeightedPoints;
use crate::linalg::square_distance;
use crate::{Map, Progress, Result};

/// Subtrees of more points than this are built in parallel. Smaller ones would not repay the handing over.
const PARALLEL_POINTS: usize = 4096;

#[derive(Debug, Clone, Copy, Default)]
struct Node {
    points: u32,
    /// The squared distance from the centroid to the farthest point.
    extent: f32,
}

/// Nodes are in preorder and leaves hold one point, so a subtree of m points is the next 2m − 1 nodes.
pub(crate) struct Tree {
    dims: usize,
    nodes: Vec<Node>,
    centroids: Vec<f32>,
}

impl Tree {
    pub fn new(map: &Map, progress: &Progress) -> Result<Self> {
        let (dims, count) = (map.cols(), 2 * map.rows() - 1);
        let (mut nodes, mut centroids) = (vec![Node::default(); count], vec![0.0; count * dims]);
        let mut members: Vec<u32> = (0..map.rows() as u32).collect();
        build(map, &mut members, &mut nodes, &mut centroids, progress)?;
        Ok(Self { dims, nodes, centroids })
    }

    /// Finds the `cells` that span less than `angle` from near `at`, for a kernel of this `width`.
    pub(super) fn gather(&self, at: &[f32], angle: f32, width: f32, cells: &mut WeightedPoints) {
        cells.clear();
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let centroid = &self.centroids[index * self.dims..][..self.dims];
            if node.extent > angle * angle * (square_distance(at, centroid) + width * width) {
                index += 1;
            } else {
                cells.push(centroid, node.points as f32);
                index += 2 * node.points as usize - 1;
            }
        }
    }
}

fn build(
    map: &Map,
    members: &mut [u32],
    nodes: &mut [Node],
    centroids: &mut [f32],
    progress: &Progress,
) -> Result<()> {
    let (dims, count) = (map.cols(), members.len());
    let (centroid, centroids) = centroids.split_at_mut(dims);
    let (mut widest, mut width) = (0, 0.0);
    for (axis, mean) in centroid.iter_mut().enumerate() {
        let (mut sum, mut low, mut high) = (0.0, f32::MAX, f32::MIN);
        for value in members.iter().map(|&point| map.row(point as usize)[axis]) {
            (sum, low, high) = (sum + f64::from(value), low.min(value), high.max(value));
        }
        *mean = (sum / count as f64) as f32;
        if high - low > width {
            (widest, width) = (axis, high - low);
        }
    }
    let extent =
        members.iter().map(|&point| square_distance(map.row(point as usize), centroid)).fold(0.0, f32::max);
    nodes[0] = Node { points: count as u32, extent };
    if count == 1 {
        return Ok(());
    }
    let half = count / 2;
    let along = |point: &u32| map.row(*point as usize)[widest];
    members.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)).then(a.cmp(b)));
    let (members, nodes) = (members.split_at_mut(half), nodes[1..].split_at_mut(2 * half - 1));
    let centroids = centroids.split_at_mut((2 * half - 1) * dims);
    let mut low = || build(map, members.0, nodes.0, centroids.0, progress);
    let mut high = || build(map, members.1, nodes.1, centroids.1, progress);
    if count <= PARALLEL_POINTS {
        return low().and_then(|()| high());
    }
    progress.check()?;
    let (low, high) = crate::parallel::join(low, high);
    low.and(high)
}
