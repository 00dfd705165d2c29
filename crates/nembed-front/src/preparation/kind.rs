//! What an input's values are, told from the values themselves.

use nembed::Data;

use super::survey::{Feature, Survey};

/// How many principal components are kept of many genes or words.
pub const COMPONENTS: usize = 50;
/// A table of at most this many features may be a list of unlike measurements.
const NARROW: usize = 100;
/// No logarithm of a count or of a depth exceeds this, even to base 2.
const LARGEST_LOG: f64 = 25.0;

/// What values are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Counts, of which some may be fractions.
    Counts,
    /// Counts that were scaled and not logged, such as CPM or TPM.
    Abundances,
    /// The logarithms of scaled counts.
    LogNormalized,
    /// Steps on one bounded scale, such as pixels or ratings.
    Levels,
    /// Many positive amounts whose noise is a factor, as from a mass spectrometer or an array.
    Intensities,
    /// Measurements whose spreads differ so much that a few would decide every distance.
    MixedUnits,
    /// Anything else, such as principal components, embeddings or markers on one scale.
    OneScale,
}

impl Kind {
    /// The kind of `data`, in any layout or precision.
    pub fn of(data: &Data) -> Self {
        let survey = Survey::of(data);
        let is_wide = survey.columns > NARROW;
        let is_profile = !survey.has_negatives && survey.columns > COMPONENTS && survey.zeros >= 0.2;
        if survey.features.is_empty() {
            Self::OneScale
        } else if has_levels(&survey) {
            Self::Levels
        } else if has_counts(&survey) {
            Self::Counts
        } else if is_profile && (1.0..=LARGEST_LOG).contains(&survey.largest) && survey.tied >= 0.1 {
            // Small counts repeat within a sample, and so do their logarithms. Rectified activations do not.
            Self::LogNormalized
        } else if is_profile && is_wide && survey.largest > 10.0 * LARGEST_LOG && survey.upper < 0.01 {
            Self::Abundances
        } else if scale_ratio(&survey).is_some() && !are_coordinates(&survey, data) {
            if is_wide && are_log_normal(&survey) { Self::Intensities } else { Self::MixedUnits }
        } else {
            Self::OneScale
        }
    }
}

/// Counts thin out towards their largest value. Levels fill their scale, and many features reach its top.
fn has_levels(survey: &Survey) -> bool {
    let is_byte = survey.whole == 1.0 && (128.0..=255.0).contains(&survey.largest);
    let is_saturated = survey.share(|feature| feature.high == survey.largest) >= 0.5;
    // Rare ones among zeros are counts that were cut off at 1, as of peaks or words.
    let is_presence =
        survey.whole == 1.0 && survey.largest == 1.0 && survey.zeros > 0.9 && survey.columns > NARROW;
    !survey.has_negatives && survey.upper >= 0.15 && (is_byte || is_saturated) && !is_presence
}

fn has_counts(survey: &Survey) -> bool {
    // Scaling each sample to one depth takes away a dimension, which a few features cannot spare.
    const FEWEST_FEATURES: usize = 10;
    if survey.has_negatives || survey.whole < 0.5 || survey.columns < FEWEST_FEATURES {
        return false;
    }
    let (has_small_counts, has_long_tail) = (survey.small >= 0.05, survey.upper < 0.05);
    if survey.columns > NARROW {
        return has_small_counts || has_long_tail;
    }
    // Ages, years and prices are whole too. A count's variance is at least about its mean, and a feature that
    // dwarfs all the others is in a unit of its own.
    let is_steady = |feature: &Feature| feature.mean >= 2.0 && feature.spread.powi(2) < 0.4 * feature.mean;
    let is_any_steady = survey.share(is_steady) > 0.0;
    let is_measured = scale_ratio(survey).is_some_and(|ratio| ratio > 100.0 || is_any_steady);
    (has_small_counts || (has_long_tail && !is_any_steady))
        && !is_measured
        && survey.share(|feature| feature.is_fractional) == 0.0
}

/// Where noise is a factor, every value is positive and a feature reaches farther above its mean than below it.
/// Where noise is added, only about half of the features do.
fn are_log_normal(survey: &Survey) -> bool {
    let is_skewed = |feature: &Feature| feature.high - feature.mean > feature.mean - feature.low;
    !survey.has_negatives && survey.zeros == 0.0 && survey.share(is_skewed) >= 0.75
}

/// How many times wider the widest features are than the typical one, if that makes them decide the distances.
fn scale_ratio(survey: &Survey) -> Option<f64> {
    let falling = |size: fn(&Feature) -> f64| {
        let varying = survey.features.iter().filter(|feature| feature.spread > 0.0);
        let mut sizes: Vec<f64> = varying.map(size).collect();
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        sizes
    };
    let is_wide = survey.columns > NARROW;
    let ratio = |sizes: Vec<f64>| {
        // Among hundreds of features, as in an embedding, a few stray ones are no sign of units.
        let widest = *sizes.get(if is_wide { sizes.len() / 20 } else { 0 })?;
        Some((widest / sizes[sizes.len() / 2]).max(widest / sizes[sizes.len() * 3 / 4] / 2.0))
    };
    // A marker that few samples have has a small spread, but the same range as the others.
    let ranges_differ = ratio(falling(|feature| feature.high - feature.low))? >= 5.0;
    ratio(falling(|feature| feature.spread))
        .filter(|&ratio| ratio >= 10.0 && ranges_differ && !(is_wide && survey.zeros >= 0.5))
}

/// Principal components and the axes of a shape are centered, and their spreads mean something. They are
/// uncorrelated, or, after a correction or a choice of samples, their spreads still fall smoothly.
fn are_coordinates(survey: &Survey, data: &Data) -> bool {
    let varying: Vec<_> = survey.features.iter().filter(|feature| feature.spread > 0.0).collect();
    let centered =
        varying.iter().filter(|feature| feature.low < 0.0 && feature.mean.abs() < feature.spread).count();
    let steps = || varying.windows(2).map(|pair| pair[0].spread / pair[1].spread);
    let falls_smoothly = varying.len() >= 10 && steps().all(|step| (0.5..5.0).contains(&step));
    let chance = 1.5 / (survey.rows.len() as f64).sqrt();
    3 * centered >= 2 * varying.len()
        && (falls_smoothly || typical_correlation(&varying, survey, data) < 0.05 + chance)
}

/// The root mean square of the correlations between the first features.
fn typical_correlation(features: &[&Feature], survey: &Survey, data: &Data) -> f64 {
    let features = &features[..features.len().min(20)];
    let (count, mut sums) = (features.len(), vec![0.0; features.len().pow(2)]);
    for &row in &survey.rows {
        let mut values = vec![0.0; count];
        data.for_each_nonzero(row as usize, |col, value| {
            if let Ok(place) = features.binary_search_by_key(&col, |feature| feature.column) {
                values[place] = value;
            }
        });
        let score =
            |place: usize| ((values[place] - features[place].mean) / features[place].spread).clamp(-5.0, 5.0);
        sums.iter_mut().enumerate().for_each(|(pair, sum)| *sum += score(pair / count) * score(pair % count));
    }
    let others = sums.iter().enumerate().filter(|(pair, _)| pair / count != pair % count);
    let squares: f64 = others.map(|(_, sum)| (sum / survey.rows.len() as f64).powi(2)).sum();
    (squares / (count * count - count).max(1) as f64).sqrt()
}
