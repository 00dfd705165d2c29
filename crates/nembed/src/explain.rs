//! The features that set a group of samples apart from the rest.

use serde::{Deserialize, Serialize};

use crate::parallel::Parallel;
use crate::quality::check_labels;
use crate::samples::{UNLABELED, is_counts};
use crate::{Data, Error, Observer, Progress, Result, Stage, memory};

/// How a feature's level in a group is compared with its level in all other samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Contrast {
    /// For counts: log₂((inside + c) / (outside + c)), highest first.
    ///
    /// A level is the feature's share of all counts on its side, times the mean depth of all samples.
    /// The pseudo-count c = 0.1 + 1 / (samples in the group) keeps rare features from topping the list.
    RateRatio,
    /// For other values: (inside − outside) / σ, largest magnitude first.
    ///
    /// A level is the feature's mean on its side, and σ its population standard deviation over all samples.
    StandardizedDifference,
}

/// One feature of one group.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marker {
    /// The feature's column.
    pub feature: u32,
    /// The contrast; positive if the feature is higher in the group.
    pub score: f64,
    /// The feature's level in the group.
    pub inside: f64,
    /// Its level in all other samples.
    pub outside: f64,
}

/// The ranking for one group.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The number that the group's samples carry.
    pub label: u32,
    /// How many samples it has.
    pub samples: usize,
    /// Its features, most telling first. Ties go by column.
    pub markers: Vec<Marker>,
}

/// The rankings for all groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// What the scores are.
    pub contrast: Contrast,
    /// The groups, by rising label.
    pub groups: Vec<Group>,
}

/// The `top` features that set each group apart: by rate ratio if `data` are counts, else by standardized
/// difference. `labels` holds each sample's group; [`UNLABELED`] samples are only ever among the rest.
pub fn explain(data: &Data, labels: &[u32], top: usize, observer: &dyn Observer) -> Result<Explanation> {
    check_labels(labels, data.rows())?;
    let mut rows: Vec<usize> = (0..data.rows()).filter(|&row| labels[row] != UNLABELED).collect();
    rows.sort_by_key(|&row| labels[row]);
    let members: Vec<&[usize]> = rows.chunk_by(|&a, &b| labels[a] == labels[b]).collect();
    let differ = members.first().is_some_and(|first| first.len() < data.rows());
    ensure!(differ, "a group is compared with the other samples, so the labels must differ")?;
    let kept = members.len() as f64 * top.min(data.cols()) as f64;
    let need =
        size_of::<Marker>() as f64 * (kept + data.cols() as f64 * (1 + rayon::current_num_threads()) as f64);
    memory::require(need, format!("a ranking for each of {} groups", members.len()), "list fewer features")?;

    let progress = Progress::new(observer, Stage::Score, members.len());
    let whole = Whole::measure(data, &progress)?;
    let rank = |rows: &[usize]| {
        let markers = whole.rank(&sums(data, rows.iter().copied(), &progress)?, rows.len(), top);
        progress.advance(1).map(|()| Group { label: labels[rows[0]], samples: rows.len(), markers })
    };
    Ok(Explanation { contrast: whole.contrast, groups: members.into_iter().par_try_map(rank)? })
}

/// Each feature's sum over `rows`.
fn sums(data: &Data, rows: impl Iterator<Item = usize>, progress: &Progress) -> Result<Vec<f64>> {
    let mut sums = vec![0.0; data.cols()];
    for row in rows {
        progress.check()?;
        data.for_each_nonzero(row, |feature, value| sums[feature] += value);
    }
    Ok(sums)
}

/// What every group is measured against.
struct Whole {
    contrast: Contrast,
    samples: f64,
    sums: Vec<f64>,
    /// Each feature's standard deviation; empty for counts.
    deviations: Vec<f64>,
}

impl Whole {
    fn measure(data: &Data, progress: &Progress) -> Result<Self> {
        let (samples, sums) = (data.rows() as f64, sums(data, 0..data.rows(), progress)?);
        if is_counts(data) {
            return Ok(Self { contrast: Contrast::RateRatio, samples, sums, deviations: Vec::new() });
        }
        let (mut squares, mut zeros, mut error) = (vec![0.0; sums.len()], vec![samples; sums.len()], None);
        for sample in 0..data.rows() {
            data.for_each_nonzero(sample, |feature, value| {
                squares[feature] += (value - sums[feature] / samples).powi(2);
                zeros[feature] -= 1.0;
                if !value.is_finite() && error.is_none() {
                    let problem = "values must be finite; fill it in, or drop the sample or the feature";
                    error = Some(Error::Value { sample, feature, value, problem });
                }
            });
            error.take().map_or_else(|| progress.check(), Err)?;
        }
        let deviation = |feature: usize| {
            let mean = sums[feature] / samples;
            let deviation = ((squares[feature] + zeros[feature] * mean * mean) / samples).sqrt();
            // Below this, a constant feature shows only the rounding of its own sum.
            if deviation > mean.abs() * samples * f64::EPSILON { deviation } else { 0.0 }
        };
        let deviations = (0..sums.len()).map(deviation).collect();
        Ok(Self { contrast: Contrast::StandardizedDifference, samples, sums, deviations })
    }

    /// The best `top` features of a group of `size` samples with these `sums`.
    fn rank(&self, sums: &[f64], size: usize, top: usize) -> Vec<Marker> {
        let size = size as f64;
        // What turns a sum into a level, inside the group and outside it.
        let factors = match self.contrast {
            Contrast::RateRatio => {
                let (all, inside) = (self.sums.iter().sum::<f64>(), sums.iter().sum::<f64>());
                [inside, all - inside].map(|counts| all / self.samples / counts.max(1.0))
            }
            Contrast::StandardizedDifference => [size, self.samples - size].map(f64::recip),
        };
        let pseudo_count = 0.1 + size.recip();
        let marker = |feature: usize| {
            let (inside, outside) =
                (sums[feature] * factors[0], (self.sums[feature] - sums[feature]) * factors[1]);
            let score = match self.contrast {
                Contrast::RateRatio => ((inside + pseudo_count) / (outside + pseudo_count)).log2(),
                _ if self.deviations[feature] > 0.0 => (inside - outside) / self.deviations[feature],
                _ => 0.0,
            };
            Marker { feature: feature as u32, score, inside, outside }
        };
        let key = |marker: &Marker| {
            if self.contrast == Contrast::RateRatio { marker.score } else { marker.score.abs() }
        };
        let order = |a: &Marker, b: &Marker| key(b).total_cmp(&key(a)).then(a.feature.cmp(&b.feature));
        let mut markers: Vec<Marker> = (0..sums.len()).map(marker).collect();
        if top < markers.len() {
            markers.select_nth_unstable_by(top, order);
            markers = markers[..top].to_vec();
        }
        markers.sort_unstable_by(order);
        markers
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Csr, Dense, Silent};

    fn ranking(data: &Data, labels: &[u32]) -> Vec<(u32, f64)> {
        let markers = explain(data, labels, usize::MAX, &Silent).unwrap().groups.remove(0).markers;
        assert_eq!(explain(data, labels, 2, &Silent).unwrap().groups[0].markers, markers[..2]);
        markers.iter().map(|marker| (marker.feature, marker.score)).collect()
    }

    #[test]
    fn counts_allow_for_depth_and_a_stray_count_does_not_win() {
        // The group is twice as deep. Feature 0 only follows depth, 1 is its marker, 2 has one count.
        let counts = Dense::from_fn(200, 4, |row, col| match (row, col) {
            (0, 2) => 1.0,
            (0, 3) => 3.0,
            (..100, _) => [8.0, 8.0, 0.0, 4.0][col],
            _ => [4.0, 1.0, 0.0, 5.0][col],
        });
        let labels: Vec<u32> = (0..200).map(|row| if row < 100 { 7 } else { UNLABELED }).collect();
        let found = ranking(&counts.view().into(), &labels);
        assert_eq!(found, ranking(&Csr::from_dense(&counts).into(), &labels));
        assert_eq!(found.iter().map(|marker| marker.0).collect::<Vec<_>>(), [1, 2, 0, 3]);
        assert!((found[0].1 - (6.11f64 / 1.61).log2()).abs() < 1e-12 && found[2].1.abs() < 1e-12);
    }

    #[test]
    fn other_values_are_standardized_whatever_their_offset() {
        let rows = [[0.1, 0.5, 1.0], [0.1, 0.5, 3.0], [0.1, 2.5, 0.0], [0.1, 2.5, 2.0]];
        for offset in [0.0, 1e9] {
            let found = ranking(
                &Data::Double(Dense::from_fn(4, 3, |row, col| rows[row][col] + offset)),
                &[0, 0, 1, 1],
            );
            assert_eq!(found, [(1, -2.0), (2, 1.0 / 1.25f64.sqrt()), (0, 0.0)]);
        }
    }

    #[test]
    fn bad_input_is_refused() {
        let data = Data::from(Dense::new(2, 2, vec![1.0, 2.0, 3.0, f32::NAN]).unwrap());
        assert!(matches!(
            explain(&data, &[0, 1], 5, &Silent),
            Err(Error::Value { sample: 1, feature: 1, .. })
        ));
        for labels in [&[0][..], &[3, 3], &[UNLABELED; 2]] {
            assert!(matches!(explain(&data, labels, 5, &Silent), Err(Error::Input(_))));
        }
    }
}
