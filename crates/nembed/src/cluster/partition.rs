//! A division of a graph's nodes, and the graph between its parts.

use crate::Csr;
use crate::parallel::Parallel;
use crate::search::by_home;
use crate::simd::prefetch_line;

/// A part for each node. Parts are numbered from 0, and none is empty. A node that is left out has the code `count`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Partition {
    pub codes: Vec<u32>,
    pub count: usize,
}

impl Partition {
    /// The parts that `codes` name, numbered in order of first appearance.
    pub fn new(mut codes: Vec<u32>) -> Self {
        let mut numbers = vec![u32::MAX; codes.iter().max().map_or(0, |&code| code as usize + 1)];
        let mut count = 0;
        for code in &mut codes {
            if numbers[*code as usize] == u32::MAX {
                numbers[*code as usize] = count;
                count += 1;
            }
            *code = numbers[*code as usize];
        }
        Self { codes, count: count as usize }
    }

    /// Each of so many nodes by itself.
    pub fn singletons(count: usize) -> Self {
        Self { codes: (0..count as u32).collect(), count }
    }

    /// The partition in which the parts that have the same code in `groups` are one.
    pub fn joined(&self, groups: &[u32]) -> Self {
        Self::new(self.codes.iter().map(|&code| groups[code as usize]).collect())
    }

    /// Each node that `is_kept` by itself, and the others left out.
    pub fn of_kept(is_kept: &[bool]) -> Self {
        let (count, mut numbers) = (is_kept.iter().filter(|&&is| is).count(), 0..);
        let code = |&is: &bool| is.then(|| numbers.next()).flatten().unwrap_or(count as u32);
        Self { codes: is_kept.iter().map(code).collect(), count }
    }

    /// The nodes of each part, ascending.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = by_home(self.count + 1, 0.., &self.codes);
        members.pop();
        members
    }

    /// The partition into some `groups` of the parts, with the groups' numbers.
    pub fn grouped(&self, groups: &Self) -> Self {
        let group = |&code: &u32| groups.codes.get(code as usize).copied().unwrap_or(groups.count as u32);
        Self { codes: self.codes.iter().map(group).collect(), count: groups.count }
    }

    /// For each part, the code that its nodes have in a `coarser` partition.
    pub fn homes(&self, coarser: &[u32]) -> Vec<u32> {
        let mut homes = vec![0; self.count];
        self.codes.iter().zip(coarser).for_each(|(&part, &home)| homes[part as usize] = home);
        homes
    }

    /// `edges` with those between parts turned into edges from a node to itself, so that no volume changes.
    pub fn confine(&self, edges: &Csr) -> Csr<'static> {
        let (mut offsets, mut kept) = (vec![0], (Vec::new(), Vec::new()));
        for (node, code) in self.codes.iter().enumerate() {
            let is_kept = |edge: &(usize, f32)| edge.0 != node && self.codes[edge.0] == *code;
            let lost: f32 = edges.entries(node).filter(|edge| !is_kept(edge)).map(|edge| edge.1).sum();
            let inner = || edges.entries(node).filter(is_kept);
            let row = inner().take_while(|edge| edge.0 < node).chain((lost > 0.0).then_some((node, lost)));
            let row = row.chain(inner().skip_while(|edge| edge.0 < node));
            kept.extend(row.map(|(end, weight)| (end as u32, weight)));
            offsets.push(kept.0.len() as u64);
        }
        Csr::from_sorted(edges.cols(), offsets, kept.0, kept.1)
    }

    /// The same parts numbered by falling size, and those sizes, where a node counts `copies` times.
    pub fn by_size(&self, copies: &[u32]) -> (Self, Vec<usize>) {
        let mut sizes = vec![0; self.count];
        self.codes.iter().zip(copies).for_each(|(&code, &count)| sizes[code as usize] += count as usize);
        let (mut order, mut ranks) = (Vec::from_iter(0..self.count), vec![0; self.count]);
        order.sort_by_key(|&part| std::cmp::Reverse(sizes[part]));
        (0..).zip(&order).for_each(|(rank, &part)| ranks[part] = rank);
        let codes = self.codes.iter().map(|&code| ranks[code as usize]).collect();
        (Self { codes, count: self.count }, order.iter().map(|&part| sizes[part]).collect())
    }

    /// The graph with a node for each part. The weight within a part becomes that node's edge to itself.
    pub fn contract(&self, edges: &Csr) -> Csr<'static> {
        let rows = self.members().into_iter().par_map_init(
            || Tally::new(self.count + 1),
            |tally, members| {
                fetching(edges, &members).for_each(|node| tally.add_row(edges, node as usize, &self.codes));
                let mut row = Vec::new();
                tally.drain(|part, weight| row.push((part, weight as f32)));
                row.sort_unstable_by_key(|edge| edge.0);
                row.pop_if(|edge| edge.0 as usize == self.count);
                row
            },
        );
        let mut offsets = vec![0];
        rows.iter().for_each(|row| offsets.push(offsets[offsets.len() - 1] + row.len() as u64));
        let (ends, weights) = rows.into_iter().flatten().unzip();
        Csr::from_sorted(self.count, offsets, ends, weights)
    }

    /// Σ over parts of (the share of the weight that lies within) − resolution × (the share of the volume)². The edges
    /// `between` the parts are those of [`Partition::contract`].
    pub fn modularity(&self, between: &Csr, resolution: f64) -> f64 {
        let volumes = volumes(between);
        let total: f64 = volumes.iter().sum();
        let term = |part: usize| {
            let within = between.entries(part).find(|edge| edge.0 == part).map_or(0.0, |edge| edge.1);
            f64::from(within) / total - resolution * (volumes[part] / total).powi(2)
        };
        if total > 0.0 { (0..self.count).map(term).sum() } else { 0.0 }
    }
}

/// The weight of each node's edges.
pub(super) fn volumes(edges: &Csr) -> Vec<f64> {
    (0..edges.rows()).par_map(|node| edges.row(node).1.iter().map(|&weight| f64::from(weight)).sum())
}

/// The `nodes`, while the edges of those a few places on are fetched. Waiting for edges is most of a visit's time.
pub(super) fn fetching(edges: &Csr, nodes: &[u32]) -> impl Iterator<Item = u32> {
    const AHEAD: usize = 6;
    nodes.iter().enumerate().map(|(place, &node)| {
        if let Some(&later) = nodes.get(place + 2 * AHEAD) {
            prefetch_line(&raw const edges.offsets()[later as usize]);
        }
        if let Some(&next) = nodes.get(place + AHEAD) {
            let (ends, weights) = edges.row(next as usize);
            for entry in [0, ends.len() / 2, ends.len()] {
                prefetch_line(ends.as_ptr().wrapping_add(entry));
                prefetch_line(weights.as_ptr().wrapping_add(entry));
            }
        }
        node
    })
}

/// Sums of weights by part, which take as long to read and clear as they took to add.
pub(super) struct Tally {
    sums: Vec<f64>,
    touched: Vec<u32>,
}

impl Tally {
    pub fn new(parts: usize) -> Self {
        Self { sums: vec![0.0; parts], touched: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, part: u32, weight: f32) {
        let sum = &mut self.sums[part as usize];
        if *sum == 0.0 {
            self.touched.push(part);
        }
        *sum += f64::from(weight);
    }

    /// Adds each edge of `node` to the part that it ends in. The loop has no branch on the data.
    pub fn add_row(&mut self, edges: &Csr, node: usize, codes: &[u32]) {
        let ((ends, weights), mut len) = (edges.row(node), self.touched.len());
        self.touched.resize(len + ends.len(), 0);
        for (&end, &weight) in ends.iter().zip(weights) {
            let part = codes[end as usize];
            let sum = &mut self.sums[part as usize];
            self.touched[len] = part;
            len += usize::from(*sum == 0.0);
            *sum += f64::from(weight);
        }
        self.touched.truncate(len);
    }

    /// Visits each part that has weight, in the order in which they got it, and starts afresh.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(u32, f64)) {
        for part in self.touched.drain(..) {
            let sum = std::mem::take(&mut self.sums[part as usize]);
            if sum > 0.0 {
                visit(part, sum);
            }
        }
    }
}
