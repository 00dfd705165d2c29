//! Shortlists for long sparse rows: their Euclidean neighbors once they are folded into a few hundred dense values.
//!
//! A few features hold most of the distance between two rows of counts. Those keep a value to themselves. The others are
//! added up in bins with random signs, which keeps distances on average, so that a group with only rare features is still seen.

use super::form::{Entries, Form, Rows, Side};
use crate::random::{Rng, hash};
use crate::search::dense::MANY_DIMS;
use crate::search::neighbors::Neighbors;
use crate::search::quantized::QuantizedIndex;
use crate::search::searcher::{RowSearch, Search, all};
use crate::simd::prefetch;
use crate::{Dense, Metric, Observer, Progress, Result};

/// The most values that a row is folded into. It gets no more than it had, so the copy takes half the memory of the points at most.
const WIDEST: usize = 512;
/// The rows by which features are ranked.
const RANKING_ROWS: usize = 2000;

pub(super) struct Shortlists {
    folding: Folding,
    index: QuantizedIndex<'static>,
}

impl Shortlists {
    /// `None` if the rows are too short, or the metric is a divergence.
    pub fn new(form: &Form, points: &Rows, seed: u64) -> Option<Self> {
        let width = WIDEST.min(points.matrix.values().len() / points.terms.len());
        (width >= MANY_DIMS && !form.metric.is_divergence()).then(|| {
            let folding = Folding::new(form, points, width, seed);
            let index =
                QuantizedIndex::new(folding.apply(form, points), Metric::Euclidean, Search::Auto, seed);
            Self { folding, index }
        })
    }

    /// The true `length` nearest among the folded rows.
    pub fn exact(
        &self,
        form: &Form,
        queries: &Rows,
        length: usize,
        progress: &Progress,
    ) -> Result<Neighbors> {
        self.index.exact(&self.folding.apply(form, queries), length, progress)
    }

    /// The list of each of `queries`, or without them of each point.
    pub fn of(
        &self,
        form: &Form,
        queries: Option<&Rows>,
        length: usize,
        observer: &dyn Observer,
    ) -> Result<Neighbors> {
        self.index.candidates(queries.map(|rows| self.folding.apply(form, rows)).as_ref(), length, observer)
    }
}

struct Folding {
    width: usize,
    /// Each feature's bin and sign.
    bins: Vec<(u32, f32)>,
}

impl Folding {
    fn new(form: &Form, points: &Rows, width: usize, seed: u64) -> Self {
        let (mut weights, mut entries) = (vec![0.0; form.features()], Entries::new());
        for row in Rng::new(seed, u64::from_le_bytes(*b"foldings")).sample(points.terms.len(), RANKING_ROWS) {
            form.transform(points, row as usize, Side::Point, &mut entries);
            let square = entries.iter().fold(f64::MIN_POSITIVE, |sum, (_, value)| sum + value * value);
            entries.iter().for_each(|&(col, value)| weights[col as usize] += value * value / square);
        }
        let (mut ranking, mut bins, half) = (all(weights.len()), vec![(0, 0.0); weights.len()], width / 2);
        ranking.sort_by(|&a, &b| weights[b as usize].total_cmp(&weights[a as usize]));
        for (rank, feature) in ranking.into_iter().enumerate() {
            let bin = if rank < half { rank } else { half + rank % half };
            bins[feature as usize] = (bin as u32, if hash(seed, rank as u64) & 1 == 0 { 1.0 } else { -1.0 });
        }
        Self { width: 2 * half, bins }
    }

    fn apply(&self, form: &Form, rows: &Rows) -> Dense<'static> {
        Dense::from_rows(rows.terms.len(), self.width, |row, folded| {
            form.for_each_entry(rows, row, Side::Point, |col, value| {
                let (bin, sign) = self.bins[col as usize];
                folded[bin as usize] += sign * value as f32;
            });
        })
    }
}

/// The best of each query's shortlist, with their scores.
pub(super) fn choose(
    (form, points): (&Form, &Rows),
    search: &RowSearch,
    queries: &Rows,
    shortlists: &Neighbors,
) -> Result<Neighbors> {
    let scratch = || (vec![0.0; form.features()], Entries::new());
    search.run(&[all(queries.terms.len())], scratch, |(spread, query), _, rows, lists| {
        for (&row, nearest) in rows.iter().zip(lists) {
            let (row, ids) = (row as usize, shortlists.row(row as usize).0);
            form.transform(queries, row, Side::Query, query);
            query.iter().for_each(|&(col, value)| spread[col as usize] = value);
            for (place, &id) in ids.iter().enumerate() {
                if let Some((cols, values)) = ids.get(place + 1).map(|&next| points.matrix.row(next as usize))
                {
                    prefetch(cols.as_ptr(), cols.len());
                    prefetch(values.as_ptr(), values.len());
                }
                nearest.offer(form.score(&queries.terms[row], spread, points, id as usize) as f32, id);
            }
            query.iter().for_each(|&(col, _)| spread[col as usize] = 0.0);
            search.progress.check()?;
        }
        Ok(())
    })
}
