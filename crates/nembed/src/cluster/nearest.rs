//! Each point's nearest neighbors among its edges.
//!
//! The 90 neighbors of t-SNE hide a group of 40, so small groups are looked for among these.

use crate::parallel::Parallel;
use crate::simd::{prefetch_line, vectorized};
use crate::{Csr, Dense, Progress, Result};

/// With the point itself, this is the neighborhood of UMAP and of scanpy.
pub(super) const NEAREST: usize = 14;
/// So many of the heaviest edges are measured. Some are heavy only because their other end has nothing nearer.
const MEASURED: usize = 20;

/// An edge to a near point.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Neighbor {
    pub point: u32,
    pub weight: f32,
    pub distance: f32,
}

/// A point's neighbors, the nearest first.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct List {
    neighbors: [Neighbor; NEAREST],
    len: u32,
}

impl List {
    /// The list of each point. Without `coordinates` the heaviest edges are the nearest, and all distances are 0.
    pub fn of_all(edges: &Csr, coordinates: Option<&Dense>, progress: &Progress) -> Result<Vec<Self>> {
        let mut lists = vec![Self::default(); edges.rows()];
        lists.iter_mut().enumerate().par_try_for_each_init(Vec::new, |all, (own, list)| {
            all.clear();
            let others = edges.entries(own).filter(|edge| edge.0 != own);
            all.extend(others.map(|(point, weight)| Neighbor { point: point as u32, weight, distance: 0.0 }));
            let heavier =
                |a: &Neighbor, b: &Neighbor| b.weight.total_cmp(&a.weight).then(a.point.cmp(&b.point));
            if all.len() > MEASURED {
                all.select_nth_unstable_by(MEASURED, heavier);
                all.truncate(MEASURED);
            }
            if let Some(coordinates) = coordinates {
                let row = |neighbor: &Neighbor| coordinates.row(neighbor.point as usize);
                all.iter()
                    .flat_map(|other| row(other).chunks(16))
                    .for_each(|line| prefetch_line(line.as_ptr()));
                vectorized!(_ => for neighbor in all.iter_mut() {
                    neighbor.distance = distance(coordinates.row(own), row(neighbor));
                });
            }
            all.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then_with(|| heavier(a, b)));
            all.truncate(NEAREST);
            list.neighbors[..all.len()].copy_from_slice(all);
            list.len = all.len() as u32;
            progress.check()
        })?;
        Ok(lists)
    }

    pub fn neighbors(&self) -> &[Neighbor] {
        &self.neighbors[..self.len as usize]
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len as u32);
    }
}

/// The symmetric graph of the `lists`, and for each of its edges whether both ends list it.
pub(super) fn graph(lists: &[List]) -> (Csr<'static>, Vec<bool>) {
    let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
    for list in lists {
        let mut sorted = *list;
        sorted.neighbors[..list.len as usize].sort_unstable_by_key(|neighbor| neighbor.point);
        entries.extend(sorted.neighbors().iter().map(|neighbor| (neighbor.point, neighbor.weight)));
        offsets.push(entries.0.len() as u64);
    }
    let outward = Csr::from_sorted(lists.len(), offsets, entries.0, entries.1);
    let inward = outward.transposed();
    let (mut offsets, mut ends, mut weights, mut is_mutual) = (vec![0], Vec::new(), Vec::new(), Vec::new());
    for point in 0..lists.len() {
        let (mut own, mut theirs) = (outward.entries(point).peekable(), inward.entries(point).peekable());
        while let Some(&(end, weight)) = own.peek().into_iter().chain(theirs.peek()).min_by_key(|edge| edge.0)
        {
            let is_same = |edge: &(usize, f32)| edge.0 == end;
            is_mutual.push(own.next_if(is_same).is_some() & theirs.next_if(is_same).is_some());
            ends.push(end as u32);
            weights.push(weight);
        }
        offsets.push(ends.len() as u64);
    }
    (Csr::from_sorted(lists.len(), offsets, ends, weights), is_mutual)
}

/// The Euclidean distance, summed in eight running parts, which become one vector.
#[inline(always)]
pub(super) fn distance(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a), (b_blocks, b), mut parts) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        (0..8).for_each(|lane| parts[lane] += (a[lane] - b[lane]).powi(2));
    }
    parts.into_iter().chain(a.iter().zip(b).map(|(a, b)| (a - b).powi(2))).sum::<f32>().sqrt()
}
