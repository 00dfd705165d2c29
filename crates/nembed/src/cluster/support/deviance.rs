//! Whether the counts of some points differ from the rest's by more than counting noise can.
//!
//! If all samples have the same rates, at any depths, the deviance between a group's pooled counts and the rest's is
//! nearly χ² with a degree of freedom for each of p features. It exceeds its mean by 2√(p x) + 2x with a chance under
//! e⁻ˣ (Laurent and Massart 2000). Here x is the logarithm of the number of such groups, plus a margin, so that with
//! near certainty none of them does.

use std::ops::Range;

use crate::cluster::shape::center;
use crate::parallel::Parallel;
use crate::space::adjusted::Divergence;
use crate::{Csr, Dense};

/// −ln of the chance that noise passes.
const MARGIN: f64 = 7.0;
/// A feature with fewer counts than this has its mean deviance worked out exactly; for the others it is 1.
const FEW: usize = 32;

/// For each of some parts, its number of points and its non-zero pooled counts by feature.
pub(super) struct Totals(Vec<(usize, Vec<(u32, f64)>)>);

impl Totals {
    /// Pools `counts`, in which one count is `unit`, and of whose rows each stands for so many `copies`.
    pub fn of(counts: &Csr, unit: f64, copies: &[u32], parts: &[&[u32]]) -> Self {
        let pool = |sums: &mut Vec<f64>, members: &&[u32]| {
            let mut seen = Vec::new();
            for &point in *members {
                for (col, count) in counts.entries(point as usize).filter(|entry| entry.1 > 0.0) {
                    seen.extend((sums[col] == 0.0).then_some(col as u32));
                    sums[col] += f64::from(copies[point as usize]) * f64::from(count) / unit;
                }
            }
            let samples = members.iter().map(|&point| copies[point as usize] as usize).sum();
            (samples, seen.into_iter().map(|col| (col, std::mem::take(&mut sums[col as usize]))).collect())
        };
        Self(parts.iter().par_map_init(|| vec![0.0; counts.cols()], pool))
    }

    /// The same for points that keep no counts, as far as each part's mean sketch tells them.
    pub fn of_sketches(sketches: &Dense, divergence: &Divergence, copies: &[u32], parts: &[&[u32]]) -> Self {
        Self(parts.iter().par_map(|members| {
            let samples: usize = members.iter().map(|&point| copies[point as usize] as usize).sum();
            let means = divergence.expected_counts(&center(sketches, members));
            let totals = (0..).zip(means).map(|(slot, mean)| (slot, samples as f64 * mean));
            (samples, totals.filter(|total| total.1 > 0.0).collect())
        }))
    }

    /// Whether a `run` of these `parts` differs from the others among them.
    pub fn differ(&self, parts: &[usize], run: &Range<usize>) -> bool {
        let features = parts.iter().flat_map(|&part| &self.0[part].1).map(|entry| entry.0 as usize + 1).max();
        // Inside the run, and outside it.
        let (mut table, mut depths, mut samples) =
            (vec![[0.0; 2]; features.unwrap_or(0)], [0.0; 2], [0.0; 2]);
        for (place, &part) in parts.iter().enumerate() {
            let side = usize::from(!run.contains(&place));
            samples[side] += self.0[part].0 as f64;
            for &(col, count) in &self.0[part].1 {
                table[col as usize][side] += count;
                depths[side] += count;
            }
        }
        if depths.contains(&0.0) {
            return false;
        }
        let share = depths[0] / (depths[0] + depths[1]);
        let means: [f64; FEW] = std::array::from_fn(|total| mean_deviance(total, share));
        let (mut excess, mut degrees) = (0.0, 0.0);
        for &[inside, outside] in table.iter().filter(|counts| counts[0] + counts[1] > 0.0) {
            // An estimated total below 1 is the chance of having a count.
            let total = inside + outside;
            let mean = means.get(total.ceil() as usize).unwrap_or(&1.0) * total.min(1.0);
            excess += deviance(inside, outside, share) - mean;
            degrees += mean;
        }
        let all = samples[0] + samples[1];
        let choices = MARGIN + samples.iter().map(|side| side * (all / side).ln()).sum::<f64>();
        excess > 2.0 * (degrees * choices).sqrt() + 2.0 * choices
    }
}

/// The deviance of two counts from `share` of their sum and the rest of it.
fn deviance(inside: f64, outside: f64, share: f64) -> f64 {
    let term = |count: f64, share: f64| {
        if count > 0.0 { count * (count / (share * (inside + outside))).ln() } else { 0.0 }
    };
    2.0 * (term(inside, share) + term(outside, 1.0 - share))
}

/// Its mean if each of `total` counts falls inside with the chance `share`.
fn mean_deviance(total: usize, share: f64) -> f64 {
    let mut ways = 1.0;
    let term = |inside: usize| {
        let outside = total - inside;
        let chance = ways * share.powi(inside as i32) * (1.0 - share).powi(outside as i32);
        ways *= outside as f64 / (inside + 1) as f64;
        chance * deviance(inside as f64, outside as f64, share)
    };
    (0..=total).map(term).sum()
}
