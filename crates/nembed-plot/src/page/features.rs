//! The input's features, column by column, for as many as the page has room for.

use std::ops::Range;

use nembed::explain::{Contrast, commonplace_share};
use nembed::{Blocks, Dense, Error, Result};
use serde_json::{Value, json};

use super::pack::{Blob, Pack, while_they_fit};
use super::sources::are_named;
use crate::map::drawn_axes;

/// The map is halved this many times into regions, and features that differ between regions go in first.
const HALVINGS: usize = 6;
/// A browser holds eight bytes for each non-zero value once it has ranked a selection.
const MOST_ENTRIES: usize = 30_000_000;
/// The features are packed in up to about this many blocks, so that showing one unpacks little else.
const BLOCKS: usize = 200;
/// The most sums of features in regions that are held at once, which is 64 MB.
const HELD_SUMS: usize = 1 << 23;

/// One feature's sums over the samples on the page.
#[derive(Clone, Copy, Default)]
struct Summary {
    entries: usize,
    /// Taken from each value before the cast to single precision, where a value such as 1e6 + x needs it.
    offset: f64,
    /// How much the feature differs between regions of the map.
    contrast: f64,
}

pub struct Features<'a> {
    data: &'a Blocks<'a>,
    names: Option<&'a [String]>,
    rows: &'a [u32],
    contrast: Contrast,
    /// Each sample's total over all features, if they are counts.
    depths: Option<Vec<f64>>,
    /// How many features each sample has.
    lengths: Vec<f32>,
    summaries: Vec<Summary>,
}

impl<'a> Features<'a> {
    pub fn new(
        data: &'a Blocks,
        names: Option<&'a [String]>,
        contrast: Contrast,
        rows: &'a [u32],
        map: &Dense,
    ) -> Result<Self> {
        let (cols, count) = (data.cols(), rows.len() as f64);
        let mut summaries = vec![Summary::default(); cols];
        let (mut means, mut depths, mut unusable) = (vec![0.0; cols], vec![0.0; rows.len()], None);
        let (regions, mut homes, mut lengths) =
            (regions(map, rows), vec![0; data.rows()], vec![0.0; rows.len()]);
        for (home, region) in (0u8..).zip(&regions) {
            region.iter().for_each(|&row| homes[row as usize] = home);
        }
        // Where features are very many, as hashed words are, the regions take turns.
        let at_once = (HELD_SUMS / cols.max(1)).clamp(1, regions.len());
        for_each_value(data, rows, |position, col, value| {
            summaries[col].entries += 1;
            means[col] += value / count;
            depths[position] += value;
            lengths[position] += 1.0;
            if !(value as f32).is_finite() {
                unusable.get_or_insert((rows[position] as usize, col, value));
            }
        })?;
        if let Some((sample, feature, value)) = unusable {
            return Err(Error::Value {
                sample,
                feature,
                value,
                problem: "a page holds finite values up to 3e38",
            });
        }
        let counts = contrast.is_ratio();
        let mean_depth: f64 = means.iter().sum();
        // Zeros are not visited, so their squared deviations are put in beforehand.
        let mut squares: Vec<f64> =
            (0..cols).map(|col| (count - summaries[col].entries as f64) * means[col].powi(2)).collect();
        for (turn, regions) in regions.chunks(at_once).enumerate() {
            let (mut sums, mut members) = (vec![vec![0.0; cols]; regions.len()], regions.concat());
            members.sort_unstable();
            for_each_value(data, &members, |position, col, value| {
                sums[usize::from(homes[members[position] as usize]) - turn * at_once][col] += value;
                squares[col] += (value - means[col]).powi(2);
            })?;
            for (sums, region) in sums.iter().zip(regions) {
                let (depth, size) = (sums.iter().sum::<f64>(), region.len() as f64);
                for ((summary, &sum), &mean) in summaries.iter_mut().zip(sums).zip(&means) {
                    // The Poisson deviance from one rate everywhere, or the variance between regions.
                    summary.contrast += match counts {
                        true if sum > 0.0 => sum * (sum / (depth * mean / mean_depth)).ln(),
                        true => 0.0,
                        false => size * (sum / size - mean).powi(2),
                    };
                }
            }
        }
        for ((summary, square), mean) in summaries.iter_mut().zip(squares).zip(means).filter(|_| !counts) {
            summary.contrast = if square > 0.0 { summary.contrast / square } else { 0.0 };
            if !contrast.has_absences()
                && summary.entries == rows.len()
                && mean.abs() > 8.0 * (square / count).sqrt()
            {
                summary.offset = mean;
            }
        }
        Ok(Self { data, names, rows, contrast, depths: counts.then_some(depths), lengths, summaries })
    }

    /// Adds up to `room` bytes to `pack` and returns their part of the manifest.
    pub fn pack(&self, pack: &mut Pack, room: usize, notes: &mut Vec<String>) -> Result<Value> {
        let depths =
            self.depths.as_ref().map(|depths| Blob::floats(depths.iter().map(|&depth| depth as f32)));
        let are_words = self.contrast == Contrast::WordRatio;
        let lengths = are_words.then(|| Blob::floats(self.lengths.iter().copied()));
        let Some(room) = room.checked_sub(depths.iter().chain(&lengths).map(Blob::len).sum()) else {
            notes.push(format!("It leaves out the {}.", if are_words { "words" } else { "features" }));
            return Ok(Value::Null);
        };
        let mut order: Vec<usize> = (0..self.summaries.len()).collect();
        order.sort_by(|&a, &b| self.summaries[b].contrast.total_cmp(&self.summaries[a].contrast));
        // No more are tried than could fit at two bits a value.
        let (most, mut entries) = (MOST_ENTRIES.min(room.saturating_mul(3)), 0);
        order.retain(|&col| {
            entries += self.summaries[col].entries;
            entries <= most
        });
        let columns = self.columns(&order)?;
        let blocks = blocks(&columns);
        let attempt = |rounded| {
            while_they_fit(blocks.len(), room, |index| {
                self.block(&order[blocks[index].clone()], &columns[blocks[index].clone()], rounded)
            })
        };
        let mut blobs = attempt(false);
        if blobs.len() < blocks.len() && self.depths.is_none() {
            blobs = attempt(true);
            notes.push("Feature values are rounded to within 0.4%, so close ranks may swap.".into());
        }
        let users = self.summaries.iter().map(|summary| summary.entries as u32);
        Ok(json!({
            "total": self.summaries.len(),
            "named": are_named(self.names, self.contrast),
            "contrast": self.contrast,
            "commonplace": are_words.then(|| commonplace_share(users.collect(), self.rows.len())),
            "lengths": lengths.map(|blob| pack.add(blob)),
            "depths": depths.map(|blob| pack.add(blob)),
            "blocks": blobs.into_iter().map(|blob| pack.add(blob)).collect::<Vec<_>>(),
        }))
    }

    /// The (position on the page, value) pairs of each of the features `cols`.
    fn columns(&self, cols: &[usize]) -> Result<Vec<Vec<(u32, f32)>>> {
        let mut slots = vec![usize::MAX; self.summaries.len()];
        cols.iter().enumerate().for_each(|(slot, &col)| slots[col] = slot);
        let mut columns: Vec<_> =
            cols.iter().map(|&col| Vec::with_capacity(self.summaries[col].entries)).collect();
        for_each_value(self.data, self.rows, |position, col, value| {
            if let Some(column) = columns.get_mut(slots[col]) {
                column.push((position as u32, (value - self.summaries[col].offset) as f32));
            }
        })?;
        Ok(columns)
    }

    /// Several features: their descriptions, then the gaps between their samples, then their values.
    fn block(&self, cols: &[usize], columns: &[Vec<(u32, f32)>], rounded: bool) -> Blob {
        let describe = |&col: &usize| {
            let name = self.names.map_or_else(|| format!("feature {col}"), |names| names[col].clone());
            json!([name, col, self.summaries[col].entries, self.summaries[col].offset])
        };
        let mut words = Vec::new();
        for column in columns {
            let mut last = 0;
            words.extend(
                column.iter().map(|&(position, _)| position - std::mem::replace(&mut last, position)),
            );
        }
        let round = |bits: u32| if rounded { (bits + 0x8000) & 0xffff_0000 } else { bits };
        words.extend(columns.iter().flatten().map(|(_, value)| round(value.to_bits())));
        Blob::json(cols.iter().map(describe).collect::<Vec<_>>()).followed_by(Blob::words(&words))
    }
}

/// Calls `visit` with the place among the rising `rows`, the column and the value of each of their entries.
fn for_each_value(data: &Blocks, rows: &[u32], mut visit: impl FnMut(usize, usize, f64)) -> Result<()> {
    let mut rows = rows.iter().enumerate().peekable();
    data.for_each(&mut |first, block| {
        while let Some((position, &row)) = rows.next_if(|next| (*next.1 as usize) < first + block.rows()) {
            block.for_each_nonzero(row as usize - first, |col, value| visit(position, col, value));
        }
        Ok(())
    })
}

/// Consecutive runs of `columns` of about equal size.
fn blocks(columns: &[Vec<(u32, f32)>]) -> Vec<Range<usize>> {
    // A description takes about as much room as this many values.
    let size = |column: &Vec<_>| column.len() + 8;
    let target = (columns.iter().map(size).sum::<usize>() / BLOCKS).max(2000);
    let (mut blocks, mut start, mut filled) = (Vec::new(), 0, 0);
    for (column, end) in columns.iter().zip(1..) {
        filled += size(column);
        if filled >= target || end == columns.len() {
            blocks.push(start..end);
            (start, filled) = (end, 0);
        }
    }
    blocks
}

/// `rows` in compact regions of `map` of about equal size, by median cuts along each axis in turn.
fn regions(map: &Dense, rows: &[u32]) -> Vec<Vec<u32>> {
    let mut regions = vec![rows.to_vec()];
    for &axis in drawn_axes(map).0.iter().cycle().take(HALVINGS) {
        let halve = |region: &mut Vec<u32>| {
            let middle = region.len() / 2;
            region.select_nth_unstable_by(middle, |&a, &b| {
                map.row(a as usize)[axis].total_cmp(&map.row(b as usize)[axis])
            });
            region.split_off(middle)
        };
        let halves: Vec<_> = regions.iter_mut().filter(|region| region.len() >= 16).map(halve).collect();
        regions.extend(halves);
    }
    regions
}
