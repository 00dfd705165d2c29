//! A tree in which each point follows the nearest of a few random leaders, so that a leaf's points are near
//! each other. It needs nothing of a metric but its distances.

use std::ops::Range;

use super::rows::{Probe, Rows};
use crate::random::Rng;
use crate::{Progress, Result};

/// Each level costs a point this many distances.
const LEADERS: usize = 12;
/// Leaves hold from about half of this, which is enough for a point's first links, up to this.
const LEAF_POINTS: usize = 64;

pub(super) struct Tree {
    /// The points, leaf by leaf.
    pub order: Vec<u32>,
    nodes: Vec<Node>,
    leaf_of: Vec<u32>,
}

/// A leaf has no leaders. Any other node's children follow each other, one for each leader.
#[derive(Default)]
struct Node {
    span: Range<usize>,
    leaders: Vec<u32>,
    first_child: usize,
}

impl Tree {
    pub fn new(rows: &Rows, seed: u64, progress: &Progress) -> Result<Self> {
        let leaf = |span| Node { span, ..Node::default() };
        let (mut order, mut leaf_of) = (Vec::from_iter(0..rows.len() as u32), vec![0; rows.len()]);
        let (mut nodes, mut probe, mut number) = (vec![leaf(0..rows.len())], rows.probe(), 0);
        while let Some(span) = nodes.get(number).map(|node| node.span.clone()) {
            let members = &mut order[span.clone()];
            if members.len() <= LEAF_POINTS {
                members.iter().for_each(|&point| leaf_of[point as usize] = number as u32);
            } else {
                let parts = divide(members, &mut probe, Rng::new(seed, number as u64), progress)?;
                nodes[number].first_child = nodes.len();
                let mut start = span.start;
                for (leader, len) in parts {
                    nodes[number].leaders.push(leader);
                    nodes.push(leaf(start..start + len));
                    start += len;
                }
            }
            number += 1;
        }
        Ok(Self { order, nodes, leaf_of })
    }

    /// The points of the leaf that `point` is in, or without one of the leaf that `probe` falls into, with those
    /// beside it if there are fewer than `least`.
    pub fn leaf(&self, point: Option<u32>, probe: &mut Probe, least: usize) -> &[u32] {
        let mut node = &self.nodes[point.map_or(0, |point| self.leaf_of[point as usize] as usize)];
        while !node.leaders.is_empty() {
            node = &self.nodes[node.first_child + nearest(probe, &node.leaders, 0)];
        }
        let len = node.span.len().max(least).min(self.order.len());
        let start = node.span.start.saturating_sub((len - node.span.len()) / 2).min(self.order.len() - len);
        &self.order[start..start + len]
    }
}

/// Sorts `members` by the random leader that each is nearest to. Returns each part's leader and length.
fn divide(
    members: &mut [u32],
    probe: &mut Probe,
    mut rng: Rng,
    progress: &Progress,
) -> Result<Vec<(u32, usize)>> {
    let len = members.len();
    let places = rng.sample(len, (2 * len).div_ceil(LEAF_POINTS).min(LEADERS));
    let leaders: Vec<u32> = places.iter().map(|&place| members[place as usize]).collect();
    let mut followers = vec![Vec::new(); leaders.len()];
    for points in members.chunks(1024) {
        progress.check()?;
        for &point in points {
            probe.move_to_point(point);
            followers[nearest(probe, &leaders, rng.bits())].push(point);
        }
    }
    members.copy_from_slice(&followers.concat());
    let mut parts = Vec::new();
    for (leader, count) in leaders.into_iter().zip(followers.iter().map(Vec::len)) {
        // One leader can be the nearest to almost all, and peeling off a few at a time would be quadratic.
        let half = if 8 * count > 7 * len { count / 2 } else { 0 };
        parts.extend([(leader, count - half), (leader, half)].into_iter().filter(|part| part.1 > 0));
    }
    Ok(parts)
}

/// The place of the nearest leader. Ties go by `salt`: many sets share nothing with any leader.
fn nearest(probe: &mut Probe, leaders: &[u32], salt: u64) -> usize {
    let (distances, first) = (probe.distances(leaders), (salt % leaders.len() as u64) as usize);
    let places = (first..leaders.len()).chain(0..first);
    places.min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
}
