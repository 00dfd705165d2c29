//! The approximate search: a beam search on a graph of near points, from the leaves of a few trees.
//!
//! The graph is made by the same search. Its first version comes from the leaves alone, and its second from
//! searching the first, so no thread sees another's work.

use super::rows::{Probe, Rows};
use super::tree::Tree;
use crate::parallel::Parallel;
use crate::random::hash;
use crate::search::links::both_ways;
use crate::search::neighbors::Neighbors;
use crate::search::searcher::{RowSearch, all};
use crate::search::select::{NONE, Nearest};
use crate::simd::prefetch;
use crate::{Matrix, Observer, Progress, Result, Stage};

/// One tree's leaves would be islands. Those of several overlap, and so join up.
const TREES: usize = 6;
/// A point links to this many of its nearest, and to at most as many of those that link to it.
pub(super) const DEGREE: usize = 20;

/// It numbers the points so that near ones have near numbers, which keeps a search in the cache.
pub(super) struct ProximityGraph<'a> {
    rows: Rows<'a>,
    /// The caller's number for each point, and its inverse.
    order: Vec<u32>,
    ranks: Vec<u32>,
    trees: Vec<Tree>,
    /// It is empty at first.
    links: Vec<[u32; 2 * DEGREE]>,
    seed: u64,
}

impl<'a> ProximityGraph<'a> {
    /// `given` are the `points` in their own order.
    pub fn new(points: &'a Matrix, given: &Rows, seed: u64, observer: &dyn Observer) -> Result<Self> {
        let (polling, own) = (Progress::polling(observer), all(given.len()));
        let order = Tree::new(given, seed, &polling)?.order;
        let rows = Rows::new(points, &order, given.metric);
        let trees = (0..TREES).par_try_map(|tree| Tree::new(&rows, hash(seed, tree as u64), &polling))?;
        let mut graph = Self { rows, order: own.clone(), ranks: own, trees, links: Vec::new(), seed };
        let k = DEGREE.min(given.len() - 1);
        for _ in 0..if k > 0 { 2 } else { 0 } {
            let progress = &Progress::new(observer, Stage::Neighbors, given.len());
            graph.links = both_ways(&graph.search(&RowSearch { k, seed, own: true, progress }, None, k)?);
        }
        (0..).zip(&order).for_each(|(rank, &point)| graph.ranks[point as usize] = rank);
        Ok(Self { order, ..graph })
    }

    /// The neighbors of `queries`, or without them of the points, by a beam of this `width`.
    pub fn search(&self, search: &RowSearch, queries: Option<&Matrix>, width: usize) -> Result<Neighbors> {
        let order = queries.map_or_else(|| self.order.clone(), |queries| all(queries.rows()));
        search.run(
            &[order],
            || self.beam(width),
            |beam, _, rows, lists| {
                for (&row, list) in rows.iter().zip(lists) {
                    beam.search(queries, row)
                        .take(search.k)
                        .for_each(|(point, distance)| list.offer(distance, point));
                    search.progress.check()?;
                }
                Ok(())
            },
        )
    }

    pub fn beam(&self, width: usize) -> Beam<'_> {
        Beam {
            graph: self,
            probe: self.rows.probe(),
            best: Neighbors::empty(1, width),
            found: Nearest::new(width),
            marks: vec![0; self.rows.len()],
            seen: 0,
            unseen: Vec::new(),
            measured: 0,
        }
    }
}

/// One thread's search.
pub(super) struct Beam<'a> {
    graph: &'a ProximityGraph<'a>,
    probe: Probe<'a>,
    /// The nearest points so far, and the candidates that are yet to be merged into those.
    best: Neighbors,
    found: Nearest,
    /// A point is marked `seen` once it is measured, and one higher once its links are followed. Each search takes
    /// the next two numbers, so they seldom have to be cleared.
    marks: Vec<u16>,
    seen: u16,
    unseen: Vec<u32>,
    /// How many distances the last search took.
    pub measured: usize,
}

impl Beam<'_> {
    /// The nearest points that are found for a `row` of `queries`, or without them for that point, nearest first.
    pub fn search(&mut self, queries: Option<&Matrix>, row: u32) -> impl Iterator<Item = (u32, f32)> {
        let ProximityGraph { order, ranks, trees, links, seed, .. } = self.graph;
        let own = queries.is_none().then(|| ranks[row as usize]);
        if self.seen > u16::MAX - 3 {
            self.marks.fill(0);
            self.seen = 0;
        }
        (self.seen, self.measured) = (self.seen + 2, 0);
        self.best.indices.fill(NONE);
        self.best.distances.fill(f32::INFINITY);
        self.found.reset(*seed, own.unwrap_or(NONE));
        match queries {
            Some(queries) => self.probe.move_to(queries, row as usize),
            None => self.probe.move_to_point(ranks[row as usize]),
        }
        // A point's links are the best of its leaves, or better.
        let own_links = own.and_then(|point| links.get(point as usize));
        self.measure(own_links.map_or(&[], |links| links));
        for (number, tree) in trees.iter().enumerate().take(if own_links.is_some() { 1 } else { TREES }) {
            // The first leaf alone fills the beam, however few points the links lead to.
            let leaf = tree.leaf(own, &mut self.probe, if number == 0 { self.best.k + 1 } else { 0 });
            self.measure(leaf);
        }
        // Follow the links of the nearest point whose links are not yet followed, until there is none.
        let mut next = 0;
        loop {
            next = next.min(self.found.merge_into((&mut self.best.indices, &mut self.best.distances)));
            let is_open = |&point: &u32| self.marks.get(point as usize) == Some(&self.seen);
            let Some(offset) = self.best.indices[next..].iter().position(is_open) else { break };
            next += offset;
            let point = self.best.indices[next] as usize;
            self.marks[point] += 1;
            self.measure(links.get(point).map_or(&[], |links| links));
        }
        let best = self.best.indices.iter().copied().zip(self.best.distances.iter().copied());
        best.take_while(|&(point, _)| point != NONE)
            .map(|(point, distance)| (order[point as usize], distance))
    }

    fn measure(&mut self, points: &[u32]) {
        // About half have been seen, so there is no branch on that.
        self.unseen.resize(points.len(), 0);
        let mut count = 0;
        for &point in points {
            let mark = &mut self.marks[point as usize];
            self.unseen[count] = point;
            count += usize::from(*mark < self.seen);
            *mark = self.seen.max(*mark);
        }
        self.measured += count;
        let unseen = &self.unseen[..count];
        for (&point, &distance) in unseen.iter().zip(self.probe.distances(unseen)) {
            if distance <= self.found.bound() {
                self.found.offer(distance, point);
                prefetch(self.graph.links.as_ptr().wrapping_add(point as usize), 1);
            }
        }
    }
}
