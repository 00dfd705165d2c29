//! Joining the nodes of a small graph, the closest two first.

use std::collections::BTreeMap;

use super::partition::{Partition, volumes};
use crate::Csr;

/// Groups of a graph's nodes. A group has the number of its first node.
pub(super) struct Joining {
    links: Vec<BTreeMap<usize, Link>>,
    volumes: Vec<f64>,
    total: f64,
    /// The nodes of each group, in an order that keeps those of each earlier group together.
    pub members: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    weight: f64,
    is_refused: bool,
}

impl Joining {
    /// Each node by itself. Nodes on different `islands` are never joined.
    pub fn new(edges: &Csr, islands: &[u32]) -> Self {
        let links = |node: usize| {
            let others =
                edges.entries(node).filter(|edge| edge.0 != node && islands[edge.0] == islands[node]);
            others.map(|(end, weight)| (end, Link { weight: weight.into(), is_refused: false })).collect()
        };
        let volumes = volumes(edges);
        Self {
            links: (0..edges.rows()).map(links).collect(),
            total: volumes.iter().sum(),
            volumes,
            members: (0..edges.rows()).map(|node| vec![node]).collect(),
        }
    }

    /// Joins groups while modularity at `resolution` gains by it. Two groups for which `admits` is false stay apart
    /// until one of them grows.
    pub fn join_while(&mut self, resolution: f64, mut admits: impl FnMut(&[usize], &[usize]) -> bool) {
        while let Some((kept, gone)) = self.closest(resolution) {
            if admits(&self.members[kept], &self.members[gone]) {
                self.join(kept, gone);
            } else {
                self.links[kept].entry(gone).or_default().is_refused = true;
            }
        }
        self.links.iter_mut().flat_map(BTreeMap::values_mut).for_each(|link| link.is_refused = false);
    }

    /// The two groups that modularity would join up to the highest resolution, if that is above the given one.
    fn closest(&self, resolution: f64) -> Option<(usize, usize)> {
        let pairs = self.links.iter().enumerate().flat_map(|(a, links)| {
            let open = links.range(a..).filter(|(_, link)| !link.is_refused);
            open.map(move |(&b, link)| (link.weight * self.total / (self.volumes[a] * self.volumes[b]), a, b))
        });
        pairs
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|pair| pair.0 > resolution)
            .map(|pair| (pair.1, pair.2))
    }

    fn join(&mut self, kept: usize, gone: usize) {
        let mut links = std::mem::take(&mut self.links[kept]);
        for (end, link) in std::mem::take(&mut self.links[gone]) {
            links.entry(end).or_default().weight += link.weight;
        }
        links.retain(|&end, _| end != kept && end != gone);
        for (&end, link) in &mut links {
            link.is_refused = false;
            self.links[end].remove(&gone);
            self.links[end].insert(kept, *link);
        }
        self.links[kept] = links;
        self.volumes[kept] += self.volumes[gone];
        let joining = std::mem::take(&mut self.members[gone]);
        self.members[kept].extend(joining);
    }

    /// The groups as they now are.
    pub fn partition(&self) -> Partition {
        let mut codes = vec![0; self.members.len()];
        for (group, members) in (0..).zip(&self.members) {
            members.iter().for_each(|&node| codes[node] = group);
        }
        Partition::new(codes)
    }
}
