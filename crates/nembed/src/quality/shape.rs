//! Scores that need maps alone.

use super::check::check_map;
use super::pairs::Moments;
use crate::{Dense, Result};

/// The reproducibility of two maps of the same samples: the mean over axes of |Pearson's r|.
///
/// Only mirroring is forgiven. An axis that is constant in either map counts as 0.
pub fn axis_agreement(first: &Dense, second: &Dense) -> Result<f64> {
    check_map(first, second.rows())?;
    check_map(second, first.rows())?;
    let dims = first.cols();
    ensure!(second.cols() == dims, "the maps have {dims} and {} dimensions", second.cols())?;
    let values =
        |map: &Dense, axis| -> Vec<f32> { map.values().iter().skip(axis).step_by(dims).copied().collect() };
    let correlation = |axis| Moments::of(&values(first, axis), &values(second, axis)).correlation();
    Ok((0..dims).map(|axis| correlation(axis).map_or(0.0, f64::abs)).sum::<f64>() / dims as f64)
}

/// How often `map` tears a closed ring whose rows, in order around it, are `ring`.
///
/// A tear is a gap between the centroids of consecutive 20-point arcs that is over four times the median.
pub fn tears(map: &Dense, ring: &[u32]) -> Result<usize> {
    const ARC: usize = 20;
    check_map(map, map.rows())?;
    if let Some(row) = ring.iter().find(|&&row| row as usize >= map.rows()) {
        bail!("the ring names row {row}, and the map has {} rows", map.rows());
    }
    let centroid = |arc: &[u32]| -> Vec<f64> {
        let sum = |axis: usize| arc.iter().map(|&row| f64::from(map.row(row as usize)[axis])).sum::<f64>();
        (0..map.cols()).map(|axis| sum(axis) / arc.len() as f64).collect()
    };
    let centroids: Vec<Vec<f64>> = ring.chunks(ARC).map(centroid).collect();
    let gap = |(from, to): (&Vec<f64>, &Vec<f64>)| {
        from.iter().zip(to).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
    };
    let mut gaps: Vec<f64> = centroids.iter().zip(centroids.iter().cycle().skip(1)).map(gap).collect();
    gaps.sort_by(f64::total_cmp);
    Ok(gaps.iter().filter(|&&gap| gap > 4.0 * gaps[gaps.len() / 2]).count())
}
