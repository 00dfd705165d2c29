//! Small, overlapping groups of points, within which all pairs are compared.
//!
//! Each point joins the leaves of its few nearest centers, and a calibration chooses how many. The nearest centers are
//! found by the same search, one level up.

use super::compare::Comparer;
use super::lists::Lists;
use super::vectors::{Vector, Vectors, score};
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::search::calibration::{Calibration, least_effort};
use crate::search::dense::kernel::Norm;
use crate::search::dense::kmeans::{Members, Scaled, by_home, lloyd, means, partition};
use crate::search::neighbors::Neighbors;
use crate::search::searcher::{all, not_finite};
use crate::simd::vectorized;
use crate::{Dense, Progress, Result};

/// Points per center, at least. With half as many, finding a point's centers takes longer than comparing its leaves.
const CELL_SIZE: usize = 128;
const USUAL_LEAVES: usize = 5;
/// The work grows with the square of the leaves that a point joins. This limit keeps it linear on noise.
const MOST_LEAVES: usize = 12;
/// With fewer centers, comparing all pairs is as quick.
const FEWEST_CENTERS: usize = 48;
/// The steps of k-means, and the points per center in each. A second step gains as much recall as one more leaf, for less.
const TRAINING_STEPS: usize = 2;
const TRAINING_POINTS: usize = 16;
/// In an approximate search, a distance between rounded vectors stands if it is so many times what rounding moved them by.
const TRUSTED: f32 = 8.0;

/// Which points are compared with which.
pub(super) struct Leaves {
    members: Members,
    /// `None` if there is one leaf of all the points, which makes the search exact.
    router: Option<Box<Router>>,
    seed: u64,
}

/// What of a search's result is as if nothing were rounded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Nothing,
    Scores,
    /// The choice among the leaves' members too.
    Choice,
}

/// Finds the leaves of a vector.
struct Router {
    centers: Vectors<'static>,
    among_centers: Leaves,
    /// How many leaves a vector joins.
    count: usize,
}

impl Leaves {
    pub fn single(points: &Vectors, seed: u64) -> Self {
        Self { members: vec![all(points.len())], router: None, seed }
    }

    /// Leaves in which a point meets nearly all of its `k` nearest.
    pub fn new(points: &Vectors, k: usize, seed: u64, progress: &Progress) -> Result<Self> {
        let (single, cell_size) = (Self::single(points, seed), CELL_SIZE.max(k));
        if points.len() / cell_size < FEWEST_CENTERS {
            return Ok(single);
        }
        let exact = |sample: &[u32], k| single.nearest(points, Some(&points.gather(sample)), k, progress);
        let sample = Calibration::new(&single.members[0], 1, k, seed, exact)?;
        let mut router = Router::trained(points, cell_size, hash(seed, cell_size as u64), progress)?;
        let needs = router.needs(points, &sample, progress)?;
        let outcome = |count| Some(sample.outcome(&needs, count, f32::sqrt));
        // A second leaf joins up the cells, even where the sample misses no neighbor without it.
        router.count = least_effort(2..MOST_LEAVES, USUAL_LEAVES, outcome).unwrap_or(MOST_LEAVES);
        let members = router.route(points, progress)?;
        let pairs: f64 = members.iter().map(|leaf| (leaf.len() as f64).powi(2)).sum();
        // A pair costs about twice as much in a small leaf as in a large one.
        let pays = 2.0 * pairs < (points.len() as f64).powi(2);
        Ok(if pays { Self { members, router: Some(router.into()), ..single } } else { single })
    }

    /// How many units of progress a search makes.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The `k` nearest of the `points` that these leaves are of, with their scores: for each query, or each point.
    pub fn nearest(
        &self,
        points: &Vectors,
        queries: Option<&Vectors>,
        k: usize,
        progress: &Progress,
    ) -> Result<Neighbors> {
        let precision = if self.router.is_some() { Precision::Scores } else { Precision::Choice };
        self.search(points, queries, k, precision, progress)
    }

    /// As [`Leaves::nearest`], with some `precision`.
    pub fn search(
        &self,
        points: &Vectors,
        queries: Option<&Vectors>,
        k: usize,
        precision: Precision,
        progress: &Progress,
    ) -> Result<Neighbors> {
        let polling = &progress.uncounted();
        let visitors = match (queries, &self.router) {
            (Some(queries), Some(router)) => router.route(queries, polling)?,
            (Some(queries), None) => vec![all(queries.len())],
            (None, _) => Vec::new(),
        };
        let mut found = Neighbors::empty(queries.unwrap_or(points).len(), k);
        let trusted = if precision == Precision::Choice { f32::INFINITY } else { TRUSTED };
        let lists = Lists::new(points, queries, &mut found, trusted, self.seed);
        let comparer = Comparer::new(&lists, polling);
        self.members.iter().enumerate().par_try_for_each(|(leaf, members)| {
            if lists.own { comparer.among(members) } else { comparer.between(&visitors[leaf], members) }?;
            progress.advance(1)
        })?;
        // The leaves of an outlier may hold too few points.
        let unfinished = lists.unfinished();
        if !unfinished.is_empty() {
            comparer.between(&unfinished, &all(points.len()))?;
            if !lists.unfinished().is_empty() {
                return Err(not_finite());
            }
        }
        if precision == Precision::Scores {
            let mut is_new = vec![true; lists.queries.len()];
            let order = if lists.own { &self.members } else { &visitors }.iter().flatten().copied();
            lists.rescore(&Vec::from_iter(order.filter(|&id| std::mem::take(&mut is_new[id as usize]))));
        }
        Ok(found)
    }
}

impl Router {
    fn new(centers: Dense<'static>, count: usize, seed: u64, progress: &Progress) -> Result<Self> {
        let centers = Vectors::plain(centers);
        Ok(Self { among_centers: Leaves::new(&centers, count, seed, progress)?, centers, count })
    }

    /// k-means from random points. With the centers of a tree instead, word vectors need a quarter more pairs.
    fn trained(points: &Vectors, cell_size: usize, seed: u64, progress: &Progress) -> Result<Self> {
        let (mut rng, count) = (Rng::new(seed, 0), points.len() / cell_size);
        let leaders = rng.sample(points.len(), count);
        let (first, origin) = (by_home(count, leaders.iter().copied(), &all(count)), points.middle(&leaders));
        let cells = lloyd(points, first.clone(), TRAINING_STEPS, |means, cells| {
            let router = Self::new(stretched(points, means, cells, &origin), 1, seed, progress)?;
            let mut cells = first.clone();
            for training in rng.sample(points.len(), TRAINING_POINTS * count).chunks(1 << 14) {
                let homes = router.nearest(&points.gather(training), 1, progress)?.indices;
                training.iter().zip(homes).for_each(|(&point, home)| cells[home as usize].push(point));
            }
            Ok(cells)
        })?;
        let centers = stretched(points, means(points, &cells), &cells, &origin);
        // Near leaves share members, which stay in the cache if those leaves follow each other.
        let order = partition(&centers, Norm::Squares, FEWEST_CENTERS, seed, progress)?.concat();
        Self::new(centers.gather(&order), USUAL_LEAVES, seed, progress)
    }

    fn nearest(&self, vectors: &Vectors, count: usize, progress: &Progress) -> Result<Neighbors> {
        // Nearly the nearest centers serve as well, since near points still agree on them.
        self.among_centers.search(&self.centers, Some(vectors), count, Precision::Nothing, progress)
    }

    /// For each leaf, those of `vectors` that join it.
    fn route(&self, vectors: &Vectors, progress: &Progress) -> Result<Members> {
        let (homes, mut leaves) =
            (self.nearest(vectors, self.count, progress)?, vec![Vec::new(); self.centers.len()]);
        for (id, homes) in (0..).zip(homes.indices.chunks(self.count)) {
            homes.iter().for_each(|&home| leaves[home as usize].push(id));
        }
        Ok(leaves)
    }

    /// For each pair of true neighbors in `sample`, how many leaves both must join to meet in one.
    fn needs(&self, points: &Vectors, sample: &Calibration, progress: &Progress) -> Result<Vec<usize>> {
        let (places, neighbors): (Vec<usize>, Vec<u32>) = sample.pairs().into_iter().unzip();
        let homes =
            self.nearest(&points.gather(&[&sample.points[..], &neighbors].concat()), MOST_LEAVES, progress)?;
        let need = |(pair, &place): (usize, &usize)| {
            let (own, theirs) = (homes.row(place).0, homes.row(sample.points.len() + pair).0);
            let meet = |&count: &usize| {
                own[..count].contains(&theirs[count - 1]) || theirs[..count].contains(&own[count - 1])
            };
            (1..=MOST_LEAVES).find(meet).unwrap_or(usize::MAX)
        };
        Ok(places.iter().enumerate().map(need).collect())
    }
}

/// The `means` of `cells`, each moved as far from `origin` as its points are, or up to four times as far as it was. In
/// many dimensions a mean lies well inside its points, and the innermost mean would be the nearest to all of them.
fn stretched(points: &Vectors, mut means: Dense<'static>, cells: &Members, origin: &[f32]) -> Dense<'static> {
    let length = |vector: Vector<'_>| vectorized!(simd => score(simd, vector, (origin, 1.0)).sqrt());
    means.values_mut().chunks_mut(points.dims()).zip(cells).par_for_each(|(mean, members)| {
        let outer =
            members.iter().map(|&member| length(points.get(member))).sum::<f32>() / members.len() as f32;
        let stretch = (outer / length((mean, 1.0))).min(4.0);
        mean.iter_mut().zip(origin).for_each(|(value, origin)| *value = origin + stretch * (*value - origin));
    });
    means
}
