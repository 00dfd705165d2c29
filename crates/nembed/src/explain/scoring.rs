//! From the sums of a group to its markers. The page's `rank.js` does the same for a lasso.

use super::marker::{Contrast, Marker};
use super::tally::{Source, Tally};
use crate::{Error, Result};

/// A feature's score counts in full once this share of the group supports it.
const MOST: f64 = 0.5;
/// A ratio of counts counts in full from fourfold. Otherwise a feature that all samples have, and so all support, would
/// beat a specific one by being a little higher.
const TELLING_SCORE: f64 = 2.0;
/// Added to both rates of counts: a ratio between rates far below one count in ten samples marks nothing.
const PSEUDO_COUNT: f64 = 0.1;

/// The share of the `texts` from which a word is commonplace, given how many texts have each word.
///
/// In any language, a few hundred words make up half of all that is written, and those are mostly function words
/// (Zipf's law). This is the share of the rarest word in that half. It follows the language and the texts' length.
pub fn commonplace_share(mut users: Vec<u32>, texts: usize) -> f64 {
    users.sort_unstable_by(|a, b| b.cmp(a));
    let (all, mut sum) = (users.iter().map(|&count| u64::from(count)).sum::<u64>(), 0);
    let middle = users.into_iter().find(|&count| {
        sum += u64::from(count);
        2 * sum >= all
    });
    f64::from(middle.unwrap_or(1).max(1)) / texts.max(1) as f64
}

/// What every group is measured against.
pub(super) struct Whole<'a> {
    pub source: Source<'a>,
    contrast: Contrast,
    tally: Tally,
    total: f64,
    /// Each feature's standard deviation; empty for counts.
    deviations: Vec<f64>,
    commonplace: f64,
}

impl<'a> Whole<'a> {
    /// Also returns the tally of each of `parts`, which together are all the samples that take part.
    pub fn measure(
        mut source: Source<'a>,
        parts: &[&[u32]],
        contrast: Contrast,
    ) -> Result<(Self, Vec<Tally>)> {
        let measure = |source: &Source| {
            let (tallies, mut all) = (source.tallies(parts)?, Tally::new(source.data.cols()));
            tallies.iter().for_each(|tally| all.add(tally));
            Ok((all, tallies))
        };
        let (mut tally, mut tallies) = measure(&source)?;
        let samples = tally.samples as f64;
        check_values(&source, parts, &tally, contrast)?;
        if !contrast.has_absences() {
            source.centers = tally.features.iter().map(|sums| sums.values / samples).collect();
            (tally, tallies) = measure(&source)?;
        }
        let deviation = |feature: usize| {
            let sums = source.sums(&tally, feature);
            let mean = sums.values / samples;
            let deviation = (sums.squares / samples - mean * mean).max(0.0).sqrt();
            // Below this, a constant feature shows only the rounding of its own sums.
            let rounding =
                source.centers.get(feature).map_or(mean * (samples * f64::EPSILON).sqrt(), |center| {
                    center.abs() * samples * f64::EPSILON
                });
            if deviation > rounding { deviation } else { 0.0 }
        };
        let deviations = (0..source.data.cols()).filter(|_| !contrast.is_ratio()).map(deviation).collect();
        let commonplace = match contrast {
            Contrast::WordRatio => {
                commonplace_share(tally.features.iter().map(|sums| sums.above).collect(), tally.samples)
            }
            _ => f64::INFINITY,
        };
        Ok((Self { source, contrast, total: tally.total(), tally, deviations, commonplace }, tallies))
    }

    /// The best `top` features of the group with this `tally`.
    pub fn rank(&self, tally: &Tally, top: usize) -> Vec<Marker> {
        let sizes = [tally.samples, self.tally.samples - tally.samples].map(|size| size as f64);
        if sizes[1] == 0.0 {
            return Vec::new();
        }
        // What turns a sum into a level, inside the group and outside it.
        let factors = if self.contrast.is_ratio() {
            let (own, depth) = (tally.total(), self.total / self.tally.samples as f64);
            [own, self.total - own].map(|counts| if counts > 0.0 { depth / counts } else { 0.0 })
        } else {
            sizes.map(f64::recip)
        };
        let marker = |feature: usize| self.marker(tally, feature, sizes, factors);
        let features = 0..tally.features.len();
        // A small group lacks most features, and those need no score unless the others are too few.
        let occurring = features.clone().filter(|&feature| tally.features[feature].nonzeros > 0);
        let mut markers = Vec::from_iter(occurring.filter(|_| self.contrast.has_absences()).map(marker));
        markers.retain(|marker| self.contrast.strength(marker) > 0.0);
        if markers.len() < top && self.contrast != Contrast::WordRatio {
            markers = features.map(marker).collect();
        }
        // Adding zero makes −0 equal to 0.
        let keys = |marker: &Marker| {
            [marker, &Marker { weight: 1.0, ..*marker }].map(|marker| self.contrast.strength(marker) + 0.0)
        };
        let order = |a: &Marker, b: &Marker| {
            let (own, other) = (keys(a), keys(b));
            other[0].total_cmp(&own[0]).then(other[1].total_cmp(&own[1])).then(a.feature.cmp(&b.feature))
        };
        if top < markers.len() {
            markers.select_nth_unstable_by(top, order);
            markers = markers[..top].to_vec();
        }
        markers.sort_unstable_by(order);
        markers
    }

    fn marker(&self, tally: &Tally, feature: usize, sizes: [f64; 2], factors: [f64; 2]) -> Marker {
        let (own, all) = (self.source.sums(tally, feature), self.source.sums(&self.tally, feature));
        let (inside, outside) = (own.values * factors[0], (all.values - own.values) * factors[1]);
        let score = if self.contrast.is_ratio() {
            let pseudo_count =
                sizes[0].recip() + if self.contrast == Contrast::RateRatio { PSEUDO_COUNT } else { 0.0 };
            ((inside + pseudo_count) / (outside.max(0.0) + pseudo_count)).log2()
        } else if self.deviations[feature] > 0.0 {
            (inside - outside) / self.deviations[feature]
        } else {
            0.0
        };
        let share_outside = f64::from(all.above - own.above) / sizes[1];
        // Each sample contributes its count, or how far its measurement is from the mean outside.
        let base = if self.contrast.has_absences() { 0.0 } else { outside };
        let sum = own.values - sizes[0] * base;
        let squares = own.squares - base * (own.values + sum);
        let supported = (support(sum, squares, sizes[0]) / MOST).min(1.0);
        let weight = if self.contrast.has_absences() && score < 0.0 {
            // No stray sample can make a group lack a feature.
            1.0
        } else if self.contrast == Contrast::RateRatio {
            supported * (score / TELLING_SCORE).min(1.0)
        } else {
            supported
        };
        let center = self.source.centers.get(feature).unwrap_or(&0.0);
        Marker {
            feature: feature as u32,
            score,
            inside: inside + center,
            outside: outside + center,
            share_inside: f64::from(own.above) / sizes[0],
            share_outside,
            weight: weight * (1.0 - share_outside / self.commonplace).max(0.0),
        }
    }
}

/// The share of a group's `size` samples that carry a `sum`, whose terms have these `squares`.
///
/// sum² / squares is k if k samples contribute equally and the others nothing, and it nears 1 as one sample
/// dominates. The first sample does not count, so that one alone supports nothing.
fn support(sum: f64, squares: f64, size: f64) -> f64 {
    /// One sample's sum² / squares differs from 1 by rounding alone.
    const ROUNDING: f64 = 1e-9;
    let others = if squares > 0.0 { sum * sum / squares - 1.0 } else { 0.0 };
    match size {
        1.0 => f64::from(squares > 0.0),
        _ if others > ROUNDING => others / (size - 1.0),
        _ => 0.0,
    }
}

/// The sums show whether any value is unusable, and only then is it looked for.
fn check_values(source: &Source, parts: &[&[u32]], tally: &Tally, contrast: Contrast) -> Result<()> {
    let are_signs_right =
        !contrast.has_absences() || tally.features.iter().all(|sums| sums.above == sums.nonzeros);
    if are_signs_right && tally.total().is_finite() {
        return Ok(());
    }
    let (mut error, mut rows) = (None, parts.concat());
    rows.sort_unstable();
    source.data.for_each(&mut |first, block| {
        let samples =
            rows.iter().map(|&row| row as usize).filter(|row| (first..first + block.rows()).contains(row));
        for sample in samples {
            block.for_each_nonzero(sample - first, |feature, value| {
                let problem = match value {
                    _ if !value.is_finite() => {
                        "values must be finite; fill it in, or drop the sample or the feature"
                    }
                    ..0.0 if contrast.has_absences() => "counts cannot be negative",
                    _ => return,
                };
                error.get_or_insert(Error::Value { sample, feature, value, problem });
            });
            error.take().map_or_else(|| source.progress.check(), Err)?;
        }
        Ok(())
    })
}
