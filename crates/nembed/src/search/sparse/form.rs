//! Every dissimilarity as a sparse product.
//!
//! With u and v transforms of two rows that keep zeros at zero, each metric is an increasing function of
//!
//! ```text
//! score(i, j) = query_i + point_j + mean_part_i · mean_part_j − Σ u_i ∘ v_j
//! ```
//!
//! where ∘ is multiplication, or for Manhattan distance the overlap |u| + |v| − |u − v|. The adjusted
//! divergence adds its sketch as further features. Rows are transformed as needed, and never stored.

use std::sync::{Arc, OnceLock};

use crate::data::Occupied;
use crate::parallel::Parallel;
use crate::simd::largest_magnitude;
use crate::space::Space;
use crate::space::adjusted::{Normalization, Profiles};
use crate::{Csr, Dense, Metric, Observer, Progress, Result, memory};

/// The `(feature, value)` pairs of a transformed row.
pub(super) type Entries = Vec<(u32, f64)>;

/// Which side of a product a row is on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Side {
    Query,
    Point,
}

/// What a row adds to a score apart from the product.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Terms {
    /// Its term when it is the query.
    pub query: f64,
    /// Its term when it is the point.
    pub point: f64,
    /// Its part along the mean row, which the metric takes out.
    pub mean_part: f64,
    /// The factor that normalizes its values; zero for a row with no direction.
    pub scale: f64,
}

/// Rows, with what a [`Form`] works out once for each.
pub(super) struct Rows<'a> {
    pub matrix: Csr<'a>,
    pub terms: Vec<Terms>,
    /// Without columns, except under the adjusted divergence.
    pub sketches: Arc<Dense<'static>>,
}

/// The terms and sketches of some points, kept from the first search among them for the later ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sketched(Arc<OnceLock<(Vec<Terms>, Arc<Dense<'static>>)>>);

/// They follow from the points.
impl PartialEq for Sketched {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One metric, in units that keep single precision in range.
pub(super) struct Form<'s> {
    pub metric: Metric,
    cols: usize,
    /// The columns that the points have values in, if many are empty. The adjusted divergence keeps its own.
    occupied: Option<Occupied>,
    /// How many features a transformed row has before its sketch.
    width: usize,
    /// A power of two that brings the largest value near 1.
    unit: f64,
    /// log(1 + x/ε) of the small whole numbers, which nearly all counts are.
    logs: Vec<f64>,
    profiles: Option<&'s Profiles>,
}

impl<'s> Form<'s> {
    pub fn new(points: &Csr, space: &'s Space) -> Result<Self> {
        let (count, cols, metric) = (points.rows(), points.cols(), space.metric().plainest());
        let occupied = if space.profiles.is_some() { None } else { Occupied::of(points) };
        let width = match &space.profiles {
            Some(profiles) => profiles.center.len(),
            None => occupied.as_ref().map_or(cols, Occupied::slots),
        };
        let need = width as f64 * (24 + 8 * rayon::current_num_threads()) as f64 + 300.0 * count as f64;
        memory::require(
            need,
            format!("a search among {count} samples of {cols} features"),
            "drop unused features",
        )?;
        let largest = largest_magnitude(&points.values().chunks(1 << 16).par_map(largest_magnitude));
        let unit = if largest == 0.0 { 1.0 } else { (-f64::from(largest).log2().ceil()).exp2() };
        let logs = match metric {
            Metric::Poisson { epsilon } => {
                (0..1024).map(|count| (f64::from(count) / epsilon).ln_1p()).collect()
            }
            _ => Vec::new(),
        };
        Ok(Self { metric, cols, occupied, width, unit, logs, profiles: space.profiles.as_ref() })
    }

    /// The number of features after the transform.
    pub fn features(&self) -> usize {
        self.width + self.profiles.map_or(0, Profiles::width)
    }

    /// The profile's weight, under the adjusted divergence.
    pub fn detail(&self) -> Option<f64> {
        self.profiles.map(|profiles| profiles.detail)
    }

    /// Whether ∘ is the overlap.
    pub fn overlaps(&self) -> bool {
        self.metric == Metric::Manhattan
    }

    pub fn rows<'a>(&self, matrix: Csr<'a>, observer: &dyn Observer) -> Result<Rows<'a>> {
        let progress = Progress::polling(observer);
        let mut sketches = Dense::zeros(matrix.rows(), self.features() - self.width);
        let terms = match &self.profiles {
            Some(profiles) => (sketches.values_mut().chunks_mut(profiles.width()).enumerate())
                .par_try_map_init(Vec::new, |entries, (row, sketch)| {
                    let Normalization { scale, mean_part } =
                        profiles.sketch(matrix.row(row), entries, sketch);
                    progress.check().map(|()| Terms { mean_part, ..Terms::even(0.5, scale) })
                }),
            None => {
                (0..matrix.rows()).par_try_map(|row| progress.check().map(|()| self.terms(matrix.row(row).1)))
            }
        };
        Ok(Rows { terms: terms?, matrix, sketches: sketches.into() })
    }

    /// As [`Form::rows`], for the points that `kept` belongs to.
    pub fn points<'a>(&self, matrix: Csr<'a>, kept: &Sketched, observer: &dyn Observer) -> Result<Rows<'a>> {
        if let Some((terms, sketches)) = kept.0.get().cloned() {
            return Ok(Rows { matrix, terms, sketches });
        }
        let rows = self.rows(matrix, observer)?;
        if self.profiles.is_some() {
            let _ = kept.0.set((rows.terms.clone(), rows.sketches.clone()));
        }
        Ok(rows)
    }

    fn terms(&self, values: &[f32]) -> Terms {
        let sum = |term: &dyn Fn(f64) -> f64| values.iter().map(|&value| term(value.into())).sum::<f64>();
        let inverse_root = |square: f64| if square > 0.0 { square.sqrt().recip() } else { 0.0 };
        match self.metric {
            Metric::Cosine => Terms::even(0.5, inverse_root(sum(&|x| x * x))),
            Metric::Hellinger => Terms::even(0.5, inverse_root(sum(&|x| x))),
            Metric::Correlation => {
                let cols = self.cols as f64;
                let mean = sum(&|x| x) / cols;
                let zeros = (self.cols - values.len()) as f64;
                let scale = inverse_root(sum(&|x| (x - mean).powi(2)) + zeros * mean * mean);
                Terms { mean_part: cols.sqrt() * mean * scale, ..Terms::even(0.5, scale) }
            }
            Metric::Manhattan => Terms::even(sum(&f64::abs) * self.unit, self.unit),
            Metric::Poisson { epsilon } => {
                let depth = sum(&|x| x) * self.unit;
                let own = sum(&|x| x * self.log(x, epsilon)) * self.unit;
                Terms { query: own - depth, ..Terms::even(depth, self.unit) }
            }
            _ => Terms::even(sum(&|x| x * x) * self.unit.powi(2) / 2.0, self.unit),
        }
    }

    #[inline]
    fn log(&self, value: f64, epsilon: f64) -> f64 {
        match self.logs.get(value as u32 as usize) {
            Some(&log) if f64::from(value as u32) == value => log,
            _ => (value / epsilon).ln_1p(),
        }
    }

    /// Writes u or v of one row.
    pub fn transform(&self, rows: &Rows, row: usize, side: Side, entries: &mut Entries) {
        entries.clear();
        let ((cols, values), scale) = (rows.matrix.row(row), rows.terms[row].scale);
        let pairs = cols.iter().zip(values).map(|(&col, &value)| (col, f64::from(value)));
        match (self.metric, &self.profiles) {
            (_, Some(profiles)) => {
                profiles.profile((cols, values), scale, entries);
                entries
                    .extend((self.width as u32..).zip(rows.sketches.row(row).iter().map(|&x| f64::from(x))));
            }
            (Metric::Poisson { epsilon }, _) if side == Side::Point => {
                entries.extend(pairs.map(|(col, x)| (col, self.log(x, epsilon))));
            }
            (Metric::Hellinger, _) => entries.extend(pairs.map(|(col, x)| (col, x.sqrt() * scale))),
            _ => entries.extend(pairs.map(|(col, x)| (col, x * scale))),
        }
        if let Some(occupied) = &self.occupied {
            entries.iter_mut().for_each(|entry| entry.0 = occupied.slot(entry.0));
        }
    }

    /// The score in double precision. `spread` is the query's u with its zeros.
    pub fn score(&self, query: &Terms, spread: &[f64], point: &Terms, entries: &Entries) -> f64 {
        let pairs = entries.iter().map(|&(col, v)| (spread[col as usize], v));
        let product: f64 = if self.overlaps() {
            pairs.map(|(u, v)| u.abs() + v.abs() - (u - v).abs()).sum()
        } else {
            pairs.map(|(u, v)| u * v).sum()
        };
        let score = query.query + point.point + query.mean_part * point.mean_part - product;
        // What is left of equal rows is rounding.
        if score > 1e-14 * product.abs() { score } else { 0.0 }
    }

    /// The dissimilarity that a score stands for.
    #[inline]
    pub fn finish(&self, score: f32) -> f32 {
        let score = f64::from(score.max(0.0));
        let value = match self.metric {
            Metric::Cosine | Metric::Correlation | Metric::Adjusted => score,
            Metric::Hellinger => score.sqrt(),
            Metric::Manhattan => score / self.unit,
            Metric::Poisson { .. } => score / (self.unit * self.cols as f64),
            _ => (2.0 * score).sqrt() / self.unit,
        };
        (value as f32).min(f32::MAX)
    }
}

impl Terms {
    /// The terms of a row that adds the same on either side.
    fn even(term: f64, scale: f64) -> Self {
        Self { query: term, point: term, mean_part: 0.0, scale }
    }
}
