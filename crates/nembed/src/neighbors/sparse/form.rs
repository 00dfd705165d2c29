//! Every dissimilarity as a sparse product.
//!
//! With u and v transforms of two rows that keep zeros at zero, each metric is an increasing function of
//!
//! ```text
//! score(i, j) = query_i + point_j + tilt_i · tilt_j − Σ u_i ∘ v_j
//! ```
//!
//! where ∘ is multiplication, or for Manhattan distance the overlap |u| + |v| − |u − v|.

use crate::{Csr, Metric};

/// The columns and values of one row.
pub(super) type Row<'a> = (&'a [u32], &'a [f32]);

/// What a row adds to a score apart from the product.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Terms {
    /// Its term when it is the query.
    pub query: f64,
    /// Its term when it is the point.
    pub point: f64,
    /// Its mean, in the units that make correlation a product.
    pub tilt: f64,
    /// The factor that normalizes its values; zero for a row with no direction.
    pub scale: f64,
}

/// One metric, in units that keep single precision in range.
#[derive(Debug, Clone)]
pub(super) struct Form {
    metric: Metric,
    cols: usize,
    /// A power of two that brings the largest value near 1.
    unit: f64,
    /// log(1 + x/ε) of the small whole numbers, which nearly all counts are.
    logs: Vec<f64>,
}

impl Form {
    pub fn new(points: &Csr, metric: Metric) -> Self {
        let largest = points.values().iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let unit = if points.values().is_empty() { 1.0 } else { (-f64::from(largest).log2().ceil()).exp2() };
        let logs = match metric {
            Metric::Poisson { epsilon } => {
                (0..1024).map(|count| (f64::from(count) / epsilon).ln_1p()).collect()
            }
            _ => Vec::new(),
        };
        Self { metric, cols: points.cols(), unit, logs }
    }

    /// Whether ∘ is the overlap.
    pub fn overlaps(&self) -> bool {
        self.metric == Metric::Manhattan
    }

    pub fn terms(&self, (_, values): Row) -> Terms {
        let sum = |term: &dyn Fn(f64) -> f64| values.iter().map(|&value| term(value.into())).sum::<f64>();
        let inverse_root = |square: f64| if square > 0.0 { square.sqrt().recip() } else { 0.0 };
        let even = |term: f64, scale: f64| Terms { query: term, point: term, tilt: 0.0, scale };
        match self.metric {
            Metric::Cosine => even(0.5, inverse_root(sum(&|x| x * x))),
            Metric::Hellinger => even(0.5, inverse_root(sum(&|x| x))),
            Metric::Correlation => {
                let cols = self.cols.max(1) as f64;
                let mean = sum(&|x| x) / cols;
                let zeros = (self.cols - values.len()) as f64;
                let scale = inverse_root(sum(&|x| (x - mean).powi(2)) + zeros * mean * mean);
                Terms { tilt: cols.sqrt() * mean * scale, ..even(0.5, scale) }
            }
            Metric::Manhattan => even(sum(&f64::abs) * self.unit, self.unit),
            Metric::Poisson { epsilon } => {
                let depth = sum(&|x| x) * self.unit;
                let own = sum(&|x| x * self.log(x as f32, epsilon)) * self.unit;
                Terms { query: own - depth, point: depth, tilt: 0.0, scale: self.unit }
            }
            _ => even(sum(&|x| x * x) * self.unit.powi(2) / 2.0, self.unit),
        }
    }

    #[inline]
    fn log(&self, value: f32, epsilon: f64) -> f64 {
        match self.logs.get(value as usize) {
            Some(&log) if value as u32 as f32 == value => log,
            _ => (f64::from(value) / epsilon).ln_1p(),
        }
    }

    /// u: an entry of a query.
    #[inline]
    pub fn query_value(&self, terms: &Terms, value: f32) -> f64 {
        match self.metric {
            Metric::Hellinger => f64::from(value).sqrt() * terms.scale,
            _ => f64::from(value) * terms.scale,
        }
    }

    /// v: an entry of a point.
    #[inline]
    pub fn point_value(&self, terms: &Terms, value: f32) -> f64 {
        match self.metric {
            Metric::Poisson { epsilon } => self.log(value, epsilon),
            _ => self.query_value(terms, value),
        }
    }

    /// The score in double precision. `spread` is the query's u with its zeros.
    pub fn score(&self, query: &Terms, spread: &[f64], point: &Terms, (cols, values): Row) -> f64 {
        let pairs =
            cols.iter().zip(values).map(|(&col, &y)| (spread[col as usize], self.point_value(point, y)));
        let product: f64 = if self.overlaps() {
            pairs.map(|(u, v)| u.abs() + v.abs() - (u - v).abs()).sum()
        } else {
            pairs.map(|(u, v)| u * v).sum()
        };
        let score = query.query + point.point + query.tilt * point.tilt - product;
        // What is left of equal rows is rounding.
        if score > 1e-14 * product.abs() { score } else { 0.0 }
    }

    /// The dissimilarity that a score stands for.
    #[inline]
    pub fn finish(&self, score: f32) -> f32 {
        let score = f64::from(score.max(0.0));
        let value = match self.metric {
            Metric::Cosine | Metric::Correlation => score,
            Metric::Hellinger => score.sqrt(),
            Metric::Manhattan => score / self.unit,
            Metric::Poisson { .. } => score / (self.unit * self.cols.max(1) as f64),
            _ => (2.0 * score).sqrt() / self.unit,
        };
        (value as f32).min(f32::MAX)
    }
}
