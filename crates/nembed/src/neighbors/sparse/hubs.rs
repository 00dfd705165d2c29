//! Keeping hubs off the lists of neighbors.
//!
//! Counting noise adds to a sample's distance from everything, so the samples with the least noise are
//! everyone's neighbors, and a map rings them with the shallow ones. A sample's mean score to its own
//! nearest, its radius, measures that noise; a surcharge on points of small radius evens it out.

use super::block::Block;
use super::form::{Form, Rows};
use crate::linalg::quantile;
use crate::neighbors::dense::cells::partition;
use crate::neighbors::dense::kernel::Norm;
use crate::neighbors::select::Nearest;
use crate::{Observer, Progress, Result, Stage};

/// A radius is the mean score to this many neighbors, among the points of a cell of about this size.
const NEIGHBORS: usize = 20;
const CELL_SIZE: usize = 1024;
/// Radii are raised to this quantile of them. Evening out the largest too would make hubs of outliers.
const LARGE: f64 = 0.9;

/// Adds to each point's term the amount by which its radius falls short of a large one.
pub(super) fn surcharge(form: &Form, points: &mut Rows, seed: u64, observer: &dyn Observer) -> Result<()> {
    let progress = Progress::new(observer, Stage::Neighbors, points.terms.len());
    let mut radii = Vec::new();
    // Looking only within a cell keeps the cost linear.
    for members in partition(&points.sketches, Norm::Squares, CELL_SIZE, seed, &progress)? {
        let k = NEIGHBORS.min(members.len() / 2);
        if k == 0 {
            continue;
        }
        let mut jobs: Vec<_> = members.iter().map(|&member| (member, 0.0)).collect();
        Block::of_rows(form, points, members).scan(
            form,
            points,
            &mut jobs,
            &progress,
            |scores, radius| {
                let mut nearest = Nearest::new(k);
                scores.offer(points, Some(scores.row() as u32), &mut nearest);
                *radius = nearest.sorted().map(|(_, score)| score).sum::<f32>() / k as f32;
            },
        )?;
        radii.extend(jobs);
    }
    let large = quantile(radii.iter().map(|&(_, radius)| radius).collect(), LARGE);
    for (point, radius) in radii {
        points.terms[point as usize].point += f64::from((large - radius).max(0.0));
    }
    Ok(())
}
