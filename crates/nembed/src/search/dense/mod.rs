//! Search on dense rows, by an inverted file.
//!
//! The points are divided into cells, and each row scans the cells around its own with a tiled kernel.
//! The exact search skips only cells that cannot hold a neighbor. The approximate one also skips those
//! whose border is far, and calibrates how far that must be. In noise of many dimensions no border is far, so it also stops
//! once the neighbors that it would still find are hardly nearer than those that it has.

mod following;
pub(super) mod kernel;
pub(super) mod kmeans;
mod scan;
pub(super) mod space;

use std::sync::OnceLock;

use self::following::follow_links;
use self::kernel::{HEIGHT, Panels, WIDTH};
use self::kmeans::{by_home, rows_of};
use self::scan::Cells;
pub(super) use self::scan::Reach;
use super::calibration::{Calibrated, Calibration, TARGET_RECALL, share_within};
use super::neighbors::Neighbors;
use super::searcher::{RowSearch, Search, Searcher, all};
use crate::parallel::Parallel;
use crate::{Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// In so few dimensions, bounding balls alone skip nearly everything.
const EXACT_DIMS: usize = 3;
/// Neighbors will do that are on average so much farther than the true ones. Short rows are cheap to compare, so this is
/// less than other searches allow.
const TOLERANCE: f64 = 0.005;
/// From so many dimensions on, too few cells can be ruled out.
pub(super) const MANY_DIMS: usize = 96;
/// No row is compared with more than so many times the usual number of points, which keeps the time linear.
const MOST_EFFORT: usize = 5;
/// Past so many times, the points themselves gain more by following their links. Other queries have none.
const OWN_EFFORT: f64 = 2.25;

/// Dense points arranged for searching.
pub(super) struct DenseIndex<'a> {
    vectors: Dense<'a>,
    metric: Metric,
    is_exact: bool,
    seed: u64,
    cells: Cells,
    /// The points in their own order, so that a table of dissimilarities is written from left to right.
    strips: OnceLock<Vec<Panels>>,
    reach: Calibrated<Reach>,
}

impl<'a> DenseIndex<'a> {
    /// Whether this is the search for `points`, unless they are worth rounding.
    pub fn suits(points: &Dense, metric: Metric) -> bool {
        match metric {
            Metric::Manhattan | Metric::Chebyshev => points.cols() < MANY_DIMS,
            _ => !metric.is_pairwise() && !metric.is_divergence(),
        }
    }

    pub fn new(
        points: Dense<'a>,
        metric: Metric,
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let is_exact =
            effort.is_exact_among(points.rows()) || (effort == Search::Auto && points.cols() <= EXACT_DIMS);
        let (vectors, norm) = (space::vectors(points, metric), space::norm(metric));
        let progress = Progress::new(observer, Stage::Neighbors, vectors.rows());
        // With six panels a cell, little of a tile is padding. Each cell looks at every center, so cells that grow with
        // the root of the number of points keep that work linear.
        let size = (vectors.rows().isqrt() / 4).max(6 * WIDTH);
        let cells = Cells::new(&vectors, norm, kmeans::partition(&vectors, norm, size, seed, &progress)?);
        Ok(Self { vectors, metric, is_exact, seed, cells, strips: OnceLock::new(), reach: Calibrated::new() })
    }

    /// The points as queries.
    pub fn vectors(&self) -> &Dense<'a> {
        &self.vectors
    }

    /// The same cells, whose points have zero as their last feature when they are the queries, or in a table.
    pub fn with_last_feature_cleared(mut self) -> Self {
        let dims = self.vectors.cols();
        self.vectors.values_mut().chunks_mut(dims).for_each(|vector| vector[dims - 1] = 0.0);
        self
    }

    /// The `k` nearest points within `reach` of each of `vectors`, with their scores. With `own`, row i stands for
    /// point i: it starts from that point's cell, and passes over the point.
    pub fn search(
        &self,
        vectors: &Dense,
        own: bool,
        k: usize,
        reach: Reach,
        observer: &dyn Observer,
    ) -> Result<Neighbors> {
        let progress = &Progress::new(observer, Stage::Neighbors, vectors.rows());
        let search = RowSearch { k, seed: self.seed, own, progress };
        if own {
            return self.scan(&search, vectors, &self.cells.members, reach);
        }
        let Cells { norm, members, center_panels, .. } = &self.cells;
        let homes = kmeans::nearest(center_panels, *norm, vectors, &all(vectors.rows()), progress)?;
        self.scan(&search, vectors, &by_home(members.len(), 0.., &homes), reach)
    }

    /// Runs `search` for `vectors`, whose rows are listed by the cell that they start from.
    fn scan(
        &self,
        search: &RowSearch,
        vectors: &Dense,
        rows: &[Vec<u32>],
        reach: Reach,
    ) -> Result<Neighbors> {
        search.run(
            rows,
            || (),
            |(), home, rows, lists| {
                self.cells.scan(home, &rows_of(vectors, rows), lists, reach, search.progress)
            },
        )
    }

    fn calibrated_search(
        &self,
        vectors: &Dense,
        own: bool,
        k: usize,
        observer: &dyn Observer,
    ) -> Result<Neighbors> {
        let reach = match self.is_exact || k >= self.vectors.rows() {
            true => Reach::BALL,
            false => self.reach.get(k, || self.calibrate(k, &Progress::polling(observer)))?,
        };
        let longest = (OWN_EFFORT * Reach::usual_points(k) as f64) as usize;
        let mut found = if own && reach.border.is_some() && reach.points > longest {
            let scanned = self.search(vectors, own, k, Reach { points: longest, ..reach }, observer)?;
            let progress = &Progress::new(observer, Stage::Neighbors, vectors.rows());
            let search = RowSearch { k, seed: self.seed, own, progress };
            follow_links(&search, (vectors, self.cells.norm), &self.cells.members, &scanned)?
        } else {
            self.search(vectors, own, k, reach, observer)?
        };
        let lists = found.distances.chunks_mut(k).enumerate();
        lists.par_for_each(|(row, scores)| space::finish(self.metric, vectors.row(row), scores));
        Ok(found)
    }

    /// A neighbor is found if the border of its cell is within some multiple of the row's radius. This chooses it, and
    /// how many points a row may be compared with.
    fn calibrate(&self, k: usize, progress: &Progress) -> Result<Reach> {
        let (cells, mut homes) = (&self.cells, vec![0; self.vectors.rows()]);
        for (home, members) in (0..).zip(&cells.members) {
            members.iter().for_each(|&member| homes[member as usize] = home);
        }
        let search = |sample: &[u32], k, reach| {
            let homes = Vec::from_iter(sample.iter().map(|&point| homes[point as usize]));
            let (search, rows) =
                (RowSearch { k, seed: self.seed, own: false, progress }, self.vectors.gather(sample));
            self.scan(&search, &rows, &by_home(cells.members.len(), 0.., &homes), reach)
        };
        // The kernel takes no longer for four rows of one cell than for one.
        let exact = |sample: &[u32], k| search(sample, k, Reach::BALL);
        let sample = Calibration::new(&cells.members.concat(), HEIGHT, k, self.seed, exact)?;
        let need = |(place, neighbor): (usize, u32)| {
            let point = sample.points[place] as usize;
            let border = cells.border(self.vectors.row(point), homes[point], homes[neighbor as usize]);
            if border > 0.0 { border / cells.norm.distance(sample.radius(place)) } else { 0.0 }
        };
        let needs = Vec::from_iter(sample.pairs().into_iter().map(need));
        // The multiple rises in steps of 1%. It starts above zero, since a row with too few neighbors must go on.
        let mut multiples =
            std::iter::successors(Some(0.05f32), |multiple| Some(multiple * 1.01).filter(|&next| next < 2.0));
        // A row's radius is larger during its scan than at the end, which wins back a third or more of the misses.
        let suffices =
            |multiple: &f32| (1.0 - share_within(&needs, multiple)) * 2.0 / 3.0 <= 1.0 - TARGET_RECALL;
        let mut reach = Reach { border: multiples.find(suffices), points: Reach::usual_points(k) };
        let most = self.vectors.rows().min(MOST_EFFORT * reach.points);
        while reach.points < most {
            let found = search(&sample.points, k + 1, reach)?;
            if sample.outcome_of(&found, |score| cells.norm.distance(score)).excess <= TOLERANCE {
                break;
            }
            reach.points += reach.points / 2;
        }
        Ok(reach)
    }
}

/// What `search` finds for `queries`, of which only 32 MB are made dense at a time.
pub(super) fn by_dense_parts(
    queries: &Matrix,
    k: usize,
    search: impl Fn(&Dense) -> Result<Neighbors>,
) -> Result<Neighbors> {
    let sparse = match queries {
        Matrix::Dense(dense) => return search(dense),
        Matrix::Sparse(sparse) => sparse,
    };
    let mut found = Neighbors::zeros(0, k);
    for ids in all(sparse.rows()).chunks((1 << 23) / sparse.cols() + 1) {
        let part = search(&sparse.gather(ids).to_dense())?;
        found.indices.extend(part.indices);
        found.distances.extend(part.distances);
    }
    Ok(found)
}

impl Searcher for DenseIndex<'_> {
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let Some(queries) = queries else { return self.calibrated_search(&self.vectors, true, k, observer) };
        by_dense_parts(queries, k, |part| {
            self.calibrated_search(&space::vectors(part.view(), self.metric), false, k, observer)
        })
    }

    fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        // The scores of a batch of rows against a strip of points stay in the first-level cache.
        const BATCH: usize = 4 * HEIGHT;
        const STRIP: usize = 16 * WIDTH;
        let (points, dims) = (self.vectors.rows(), self.vectors.cols());
        let strips = self.strips.get_or_init(|| {
            let strips = self.vectors.values().chunks(STRIP * dims);
            strips.map(|strip| Panels::new(dims, strip.chunks(dims))).collect()
        });
        let progress = Progress::new(observer, Stage::Neighbors, rows.len());
        let mut table = Dense::zeros(rows.len(), points);
        let batches = table.values_mut().chunks_mut(BATCH * points).zip(rows.chunks(BATCH));
        batches.par_try_for_each_init(Vec::new, |scores, (table, ids)| {
            let vectors = rows_of(&self.vectors, ids);
            for (first, panels) in (0..).step_by(STRIP).zip(strips) {
                let (width, len) =
                    (panels.scores(self.cells.norm, &vectors, scores), STRIP.min(points - first));
                for ((out, scores), vector) in
                    table.chunks_mut(points).zip(scores.chunks_mut(width)).zip(&vectors)
                {
                    space::finish(self.metric, vector, scores);
                    out[first..][..len].copy_from_slice(&scores[..len]);
                }
            }
            table.chunks_mut(points).zip(ids).for_each(|(out, &id)| out[id as usize] = 0.0);
            progress.advance(ids.len())
        })?;
        Ok(table)
    }
}
