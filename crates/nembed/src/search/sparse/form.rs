//! Every dissimilarity as a sparse product.
//!
//! With u and v transforms of two rows that keep zeros at zero, each metric is an increasing function of
//!
//! ```text
//! score(i, j) = query_i + point_j + mean_part_i · mean_part_j − Σ u_i ∘ v_j
//! ```
//!
//! where ∘ is multiplication, or for Manhattan distance the overlap |u| + |v| − |u − v|. Under the adjusted
//! divergence a row comes as u, with its mean part in the last column. Rows are transformed as needed.

use crate::data::Occupied;
use crate::parallel::Parallel;
use crate::simd::largest_magnitude;
use crate::{Csr, Metric, Observer, Progress, Result, memory};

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
    /// Each row's v under the Poisson divergence, if some counts have fractions, as smoothed ones do. Else it is empty.
    logs: Vec<Vec<f64>>,
}

/// One metric, in units that keep single precision in range.
pub(super) struct Form {
    pub metric: Metric,
    cols: usize,
    /// The columns that the points have values in, if many are empty.
    occupied: Option<Occupied>,
    /// A power of two that brings the largest value near 1.
    unit: f64,
    /// log(1 + x/ε) of the small whole numbers, which nearly all counts are.
    logs: Vec<f64>,
}

impl Form {
    pub fn new(points: &Csr, metric: Metric) -> Result<Self> {
        let (count, cols, occupied) = (points.rows(), points.cols(), Occupied::of(points));
        let width = occupied.as_ref().map_or(cols, Occupied::slots);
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
        Ok(Self { metric, cols, occupied, unit, logs })
    }

    /// The number of features after the transform.
    pub fn features(&self) -> usize {
        self.occupied.as_ref().map_or(self.cols, Occupied::slots)
    }

    /// Whether ∘ is the overlap.
    pub fn overlaps(&self) -> bool {
        self.metric == Metric::Manhattan
    }

    pub fn rows<'a>(&self, matrix: Csr<'a>, observer: &dyn Observer) -> Result<Rows<'a>> {
        let progress = Progress::polling(observer);
        let terms =
            (0..matrix.rows()).par_try_map(|row| progress.check().map(|()| self.terms(matrix.row(row))))?;
        let logs = match self.metric {
            Metric::Poisson { epsilon } if matrix.values().iter().any(|value| value.fract() != 0.0) => {
                let need = 8.0 * matrix.values().len() as f64;
                memory::require(need, format!("comparing {} samples", matrix.rows()), "fit on a sample")?;
                (0..matrix.rows())
                    .par_map(|row| matrix.entries(row).map(|(_, x)| self.log(x.into(), epsilon)).collect())
            }
            _ => Vec::new(),
        };
        Ok(Rows { terms, matrix, logs })
    }

    fn terms(&self, (cols, values): (&[u32], &[f32])) -> Terms {
        let sum = |term: &dyn Fn(f64) -> f64| values.iter().map(|&value| term(value.into())).sum::<f64>();
        let inverse_root = |square: f64| if square > 0.0 { square.sqrt().recip() } else { 0.0 };
        match self.metric {
            Metric::Cosine => Terms::even(0.5, inverse_root(sum(&|x| x * x))),
            Metric::Adjusted => {
                let last = values.last().filter(|_| self.has_mean_part(cols));
                Terms { mean_part: last.map_or(0.0, |&part| part.into()), ..Terms::even(0.5, 1.0) }
            }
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
        entries.resize(rows.matrix.span(row).len(), (0, 0.0));
        let mut len = 0;
        self.for_each_entry(rows, row, side, |col, value| {
            entries[len] = (col, value);
            len += 1;
        });
        entries.truncate(len);
    }

    /// Calls `visit` with each feature and value of a row's u or v.
    #[inline(always)]
    pub fn for_each_entry(&self, rows: &Rows, row: usize, side: Side, mut visit: impl FnMut(u32, f64)) {
        let ((cols, values), scale) = (rows.matrix.row(row), rows.terms[row].scale);
        let (logs, slots) = (rows.logs.get(row), self.occupied.as_ref());
        let len = cols.len() - usize::from(self.metric == Metric::Adjusted && self.has_mean_part(cols));
        // Written out for each formula, the loop keeps the visitor's sums in registers.
        macro_rules! each {
            (|$place:pat_param, $x:pat_param| $value:expr) => {
                for ($place, (&col, &x)) in cols[..len].iter().zip(values).enumerate() {
                    let $x = f64::from(x);
                    visit(slots.map_or(col, |slots| slots.slot(col)), $value);
                }
            };
        }
        match (self.metric, side, logs) {
            (Metric::Poisson { .. }, Side::Point, Some(logs)) => each!(|place, _| logs[place]),
            (Metric::Poisson { epsilon }, Side::Point, None) => each!(|_, x| self.log(x, epsilon)),
            (Metric::Hellinger, ..) => each!(|_, x| x.sqrt() * scale),
            _ => each!(|_, x| x * scale),
        }
    }

    fn has_mean_part(&self, cols: &[u32]) -> bool {
        cols.last() == Some(&(self.cols as u32 - 1))
    }

    /// The score of one of the `points` in double precision. `spread` is the query's u with its zeros.
    pub fn score(&self, query: &Terms, spread: &[f64], points: &Rows, row: usize) -> f64 {
        let (mut product, point) = (0.0, &points.terms[row]);
        if self.overlaps() {
            self.for_each_entry(points, row, Side::Point, |col, v| {
                let u = spread[col as usize];
                product += u.abs() + v.abs() - (u - v).abs();
            });
        } else {
            self.for_each_entry(points, row, Side::Point, |col, v| product += spread[col as usize] * v);
        }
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
