//! Compensation: undoing the light that each dye spills into the other dyes' detectors.

use super::channel::Channel;
use super::events::column;
use super::keywords::{Keywords, SPILLOVER};
use crate::base::Result;
use crate::base::channels::names;
use crate::base::error::{bail, listed};

const REMEDY: &str = "--layer uncompensated reads the file without it";

pub(super) fn keyword(keywords: &Keywords) -> Option<&str> {
    SPILLOVER.iter().find_map(|keyword| keywords.get(keyword))
}

/// The names and the numbers in the keyword's value.
fn parts(value: &str) -> Option<(Vec<&str>, Vec<&str>)> {
    let mut words = value.trim_end_matches([',', ' ']).split(',').map(str::trim);
    let size = words.next()?.parse().ok()?;
    let names: Vec<_> = words.by_ref().take(size).collect();
    (names.len() == size).then(|| (names, words.collect()))
}

/// The channel that the matrix calls `name`. R respells names, and some software gives numbers or stains.
fn find(name: &str, channels: &[Channel]) -> Option<usize> {
    let squashed = names::squashed(name);
    (channels.iter().position(|channel| channel.name == name))
        .or_else(|| name.parse::<usize>().ok()?.checked_sub(1).filter(|&col| col < channels.len()))
        .or_else(|| channels.iter().position(|channel| names::squashed(&channel.name) == squashed))
        .or_else(|| channels.iter().position(|channel| channel.stain.as_deref() == Some(name)))
}

/// The channels that the matrix names, which are the panel's.
pub(super) fn panel(keywords: &Keywords, channels: &[Channel]) -> Vec<usize> {
    let (names, _) = keyword(keywords).and_then(parts).unwrap_or_default();
    names.iter().take(channels.len()).filter_map(|name| find(name, channels)).collect()
}

/// What a file's spillover keyword calls for.
pub(super) enum Spillover {
    Apply(Compensation),
    /// Nothing, for this reason.
    Leave(&'static str),
}

impl Spillover {
    /// With a `sample` of intensities, a matrix is left if they show that it has been applied.
    pub fn read(keywords: &Keywords, channels: &[Channel], sample: Option<&[f64]>) -> Result<Self> {
        const DONE: Spillover = Spillover::Leave("already compensated");
        let Some(value) = keyword(keywords) else {
            return Ok(Self::Leave("no stored compensation to apply"));
        };
        let matrix = parts(value).and_then(|(names, numbers)| {
            let numbers: Vec<f64> = numbers.iter().map(|word| word.parse().ok()).collect::<Option<_>>()?;
            [0, names.len() * names.len()].contains(&numbers.len()).then_some((names, numbers))
        });
        let Some((names, matrix)) = matrix else { bail!("the spillover matrix is malformed; {REMEDY}") };
        let size = names.len();
        if matrix.is_empty() {
            return Ok(Self::Leave("not compensated, since the spillover keyword has no matrix"));
        }
        if matrix == identity(size) {
            return Ok(Self::Leave("no stored compensation to apply"));
        }
        let (found, cols): (Vec<_>, Vec<_>) =
            (0..size).filter_map(|entry| Some((entry, find(names[entry], channels)?))).unzip();
        let is_renamed = |channel: &Channel| names::compensated_detector(&channel.name).is_some();
        if cols.iter().all(|&col| is_renamed(&channels[col])) && channels.iter().any(is_renamed) {
            return Ok(DONE);
        }
        if found.is_empty() {
            return Ok(Self::Leave("not compensated, since the spillover matrix names none of the channels"));
        }
        let entry = |row: usize, col: usize| matrix[row * size + col];
        let part = found.iter().flat_map(|&row| found.iter().map(move |&col| entry(row, col))).collect();
        let Some(inverse) = invert(part, found.len()) else {
            bail!("the spillover matrix cannot be inverted; {REMEDY}")
        };
        let compensation = Compensation { channels: cols, inverse };
        if sample.is_some_and(|sample| compensation.would_overshoot(sample, channels.len())) {
            return Ok(Self::Leave(
                "already compensated, as its values show (--layer compensated applies the matrix even so)",
            ));
        }
        // A dye whose detector is gone matters only if it spills into those that are left.
        let is_needed =
            |&row: &usize| !found.contains(&row) && found.iter().any(|&col| entry(row, col) != 0.0);
        let lacking: Vec<_> = (0..size).filter(is_needed).map(|row| names[row]).collect();
        if !lacking.is_empty() {
            bail!("the spillover matrix names channels that the file lacks ({}); {REMEDY}", listed(lacking));
        }
        Ok(Self::Apply(compensation))
    }
}

/// With row i of S the spectrum of dye i, an event's measured values are x S, so x is they times S⁻¹.
pub(super) struct Compensation {
    pub channels: Vec<usize>,
    inverse: Vec<f64>,
}

impl Compensation {
    /// Whether the light that it would take out of `sample` is not there.
    ///
    /// A detector measures at least what spills into it. In compensated data, the events that should have the most
    /// spill lie around zero like all that lack the marker.
    fn would_overshoot(&self, sample: &[f64], width: usize) -> bool {
        const FEWEST_EVENTS: usize = 10;
        /// How far the spill must stand above the negative values, which are noise.
        const CLEARANCE: f64 = 4.0;
        let mut compensated = sample.to_vec();
        self.apply(&mut compensated, width);
        let (count, mut tested, mut short) = (sample.len() / width, 0, 0);
        for &col in self.channels.iter().filter(|_| count >= 10 * FEWEST_EVENTS) {
            let pairs = column(sample, width, col).zip(column(&compensated, width, col));
            let mut events: Vec<_> = pairs.map(|(measured, left)| (measured, measured - left)).collect();
            events.sort_by(|a, b| a.0.total_cmp(&b.0));
            let noise = -events[count / 20].0;
            events.sort_by(|a, b| b.1.total_cmp(&a.1));
            events.truncate(FEWEST_EVENTS.max(count / 50));
            if noise > 0.0 && events.iter().all(|&(_, spill)| spill > CLEARANCE * noise) {
                tested += events.len();
                short += events.iter().filter(|&&(measured, spill)| measured < spill / 3.0).count();
            }
        }
        3 * short > tested
    }

    /// Compensates events of `width` values each.
    pub fn apply(&self, events: &mut [f64], width: usize) {
        let mut dyes = vec![0.0; self.channels.len()];
        for event in events.chunks_mut(width) {
            dyes.fill(0.0);
            for (&channel, row) in self.channels.iter().zip(self.inverse.chunks(self.channels.len())) {
                dyes.iter_mut().zip(row).for_each(|(dye, weight)| *dye += event[channel] * weight);
            }
            self.channels.iter().zip(&dyes).for_each(|(&channel, &dye)| event[channel] = dye);
        }
    }
}

fn identity(size: usize) -> Vec<f64> {
    (0..size * size).map(|entry| f64::from(entry % (size + 1) == 0)).collect()
}

/// Gauss-Jordan elimination with partial pivoting.
fn invert(mut matrix: Vec<f64>, size: usize) -> Option<Vec<f64>> {
    let mut inverse = identity(size);
    for col in 0..size {
        let best = (col..size)
            .max_by(|&a, &b| matrix[a * size + col].abs().total_cmp(&matrix[b * size + col].abs()))?;
        let pivot = Some(matrix[best * size + col]).filter(|pivot| pivot.abs() > 1e-12)?;
        let factors: Vec<_> =
            (0..size).map(|row| matrix[if row == best { col } else { row } * size + col]).collect();
        for half in [&mut matrix, &mut inverse] {
            for entry in 0..size {
                half.swap(col * size + entry, best * size + entry);
                let scaled = half[col * size + entry] / pivot;
                (0..size).for_each(|row| half[row * size + entry] -= factors[row] * scaled);
                half[col * size + entry] = scaled;
            }
        }
    }
    inverse.iter().all(|value| value.is_finite()).then_some(inverse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_undoes_a_matrix_that_needs_pivoting() {
        let matrix = [0.0, 2.0, 1.0, 1.0, 0.5, 0.0, 3.0, 0.0, 1.0];
        let inverse = invert(matrix.to_vec(), 3).unwrap();
        for (entry, expected) in identity(3).into_iter().enumerate() {
            let product: f64 =
                (0..3).map(|inner| matrix[entry / 3 * 3 + inner] * inverse[inner * 3 + entry % 3]).sum();
            assert!((product - expected).abs() < 1e-12);
        }
        assert_eq!(invert(vec![1.0, 2.0, 2.0, 4.0], 2), None);
    }
}
