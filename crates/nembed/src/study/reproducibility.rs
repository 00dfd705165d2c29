//! Whether a subsample, embedded afresh, gets the layout that it has in the full map.

use serde::{Deserialize, Serialize};

use super::series::Series;
use crate::quality::axis_agreement;
use crate::random::Rng;
use crate::{Data, Dense, Matrix, Method, Metric, Observer, Result, with_threads};

/// The sizes of Becht et al.
const SIZES: [usize; 11] = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000];
/// Fewer points than this correlate by chance.
const SMALLEST: usize = 10;

/// Which subsamples are embedded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subsamples {
    /// Their sizes. `None` is 100, 200, 500 and so on to 200,000, up to a quarter of the samples, so that
    /// three draws of each cost about as much as one or two full maps.
    pub sizes: Option<Vec<usize>>,
    /// How many of each size are drawn.
    pub draws: usize,
}

impl Default for Subsamples {
    fn default() -> Self {
        Self { sizes: None, draws: 3 }
    }
}

/// The reproducibility at one size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reproducibility {
    /// How many samples were drawn.
    pub size: usize,
    /// The mean of `draws`.
    pub mean: f64,
    /// For each draw, the mean over axes of |Pearson's r| between its map and its rows of the full map.
    pub draws: Vec<f64>,
}

/// The reproducibility of `map`, which `method` made of `data`, by ascending subsample size.
pub fn reproducibility(
    method: &Method,
    data: &Data,
    map: &Dense,
    subsamples: &Subsamples,
    observer: &dyn Observer,
) -> Result<Vec<Reproducibility>> {
    let (rows, dims) = (data.rows(), method.common().dims);
    method.check(rows)?;
    if (map.rows(), map.cols()) != (rows, dims) {
        bail!("the map must be {rows} × {dims}, not {} × {}", map.rows(), map.cols());
    }
    if method.metric() == Metric::Precomputed && (is_graph(data, method.metric()) || data.cols() != rows) {
        bail!("subsamples need the data or a square matrix of all distances");
    }
    let plan = Plan::new(subsamples, rows, observer)?;
    let mut series = Series::new(observer, plan.samples());
    let curves = || plan.curves(std::slice::from_ref(method), data, &[map], &mut series);
    Ok(with_threads(method.common().threads, curves)?.concat())
}

/// A subsample of a neighbor graph keeps too few edges to be one.
pub(super) fn is_graph(data: &Data, metric: Metric) -> bool {
    metric == Metric::Precomputed && matches!(data, Data::Single(Matrix::Sparse(_)))
}

/// [`Subsamples`] for a known number of rows.
#[derive(Default)]
pub(super) struct Plan {
    sizes: Vec<usize>,
    draws: usize,
}

impl Plan {
    pub fn new(subsamples: &Subsamples, rows: usize, observer: &dyn Observer) -> Result<Self> {
        crate::error::require("draws", subsamples.draws as f64, 1.0..=1000.0)?;
        let mut sizes = match &subsamples.sizes {
            Some(sizes) => sizes.clone(),
            None if rows >= 4 * SIZES[0] => SIZES.into_iter().filter(|size| 4 * size <= rows).collect(),
            None => Vec::from_iter((rows / 2 >= SMALLEST).then_some(rows / 2)),
        };
        sizes.sort_unstable();
        sizes.dedup();
        if let Some(size) = sizes.first().filter(|size| !(SMALLEST..=rows).contains(size)) {
            reject!(
                "a subsample size",
                "must be from {SMALLEST} to the number of samples, {rows}, not {size}"
            );
        }
        let too_large = sizes.split_off(sizes.partition_point(|&size| size <= rows));
        if !too_large.is_empty() {
            observer.notice(&format!("left out the subsample sizes {too_large:?}: there are {rows} samples"));
        }
        Ok(Self { sizes, draws: subsamples.draws })
    }

    /// How many samples one method embeds in all.
    pub fn samples(&self) -> usize {
        self.draws * self.sizes.iter().sum::<usize>()
    }

    /// One curve for each of `methods`, whose full maps are `maps`. All see the same subsamples.
    pub fn curves(
        &self,
        methods: &[Method],
        data: &Data,
        maps: &[&Dense],
        series: &mut Series,
    ) -> Result<Vec<Vec<Reproducibility>>> {
        let mut curves = vec![Vec::new(); methods.len()];
        let Some(first) = methods.first() else { return Ok(curves) };
        for &size in &self.sizes {
            let mut scores = vec![Vec::new(); methods.len()];
            for draw in 0..self.draws {
                let mut rng = Rng::new(first.common().seed, (size as u64) << 16 | draw as u64);
                let (rows, seed) = (rng.sample(data.rows(), size), rng.bits());
                let mut afresh = methods.to_vec();
                for common in afresh.iter_mut().map(Method::common_mut) {
                    common.layout = common.layout.take().filter(|layout| layout.rows() == data.rows());
                    common.layout = common.layout.as_ref().map(|layout| layout.gather(&rows));
                    (common.seed, common.threads) = (seed, None);
                }
                let parts = series.fit_each(&afresh, &subsample(data, &rows, first.metric()), false)?;
                for ((scores, (_, part)), full) in scores.iter_mut().zip(parts).zip(maps) {
                    scores.push(axis_agreement(&part, &full.gather(&rows))?);
                }
            }
            for (curve, draws) in curves.iter_mut().zip(scores) {
                curve.push(Reproducibility {
                    size,
                    mean: draws.iter().sum::<f64>() / draws.len() as f64,
                    draws,
                });
            }
        }
        Ok(curves)
    }
}

fn subsample(data: &Data, rows: &[u32], metric: Metric) -> Data<'static> {
    match (data, metric) {
        (Data::Double(distances), Metric::Precomputed) => Data::Double(distances.gather_square(rows)),
        (Data::Single(Matrix::Dense(distances)), Metric::Precomputed) => distances.gather_square(rows).into(),
        _ => data.gather(rows),
    }
}
