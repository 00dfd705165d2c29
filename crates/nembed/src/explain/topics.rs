//! What markers say about their groups: a name, and typical texts.

use std::collections::HashSet;

use super::marker::{Contrast, Explanation, Group};
use crate::parallel::Parallel;
use crate::quality::check_labels;
use crate::{Data, Result};

/// How many markers a name has.
const NAMING_MARKERS: usize = 3;

impl Group {
    /// Its markers that tell anything, the best first, each by its feature's `name`. A measurement's is followed by ↑ or ↓.
    pub fn telling(&self, contrast: Contrast, name: impl Fn(u32) -> String) -> impl Iterator<Item = String> {
        self.markers.iter().filter(move |marker| contrast.strength(marker) > 0.0).map(move |marker| {
            let arrow = if marker.score > 0.0 { "↑" } else { "↓" };
            name(marker.feature) + if contrast.has_absences() { "" } else { arrow }
        })
    }

    /// The first three of those between commas.
    pub fn name(&self, contrast: Contrast, name: impl Fn(u32) -> String) -> String {
        Vec::from_iter(self.telling(contrast, name).take(NAMING_MARKERS)).join(", ")
    }
}

impl Explanation {
    /// For each group, up to `count` rows of `words` that are most like its markers, by the cosine between the words
    /// that a text has and the markers' strengths. No two have the same words. `labels` holds each row's group.
    pub fn typical(&self, words: &Data, labels: &[u32], count: usize) -> Result<Vec<Vec<u32>>> {
        check_labels(labels, words.rows())?;
        let mut rows = Vec::from_iter(0..labels.len() as u32);
        rows.sort_by_key(|&row| labels[row as usize]);
        let words_of = |row: u32| {
            let mut own = Vec::new();
            words.for_each_nonzero(row as usize, |col, _| own.push(col as u32));
            own
        };
        Ok(self.groups.iter().par_map(|group| {
            let members = &rows[rows.partition_point(|&row| labels[row as usize] < group.label)..];
            let members = members.iter().take_while(|&&row| labels[row as usize] == group.label);
            let likeness = |&row: &u32| {
                let own = words_of(row);
                let shared = group.markers.iter().filter(|marker| own.binary_search(&marker.feature).is_ok());
                let sum: f64 = shared.map(|marker| self.contrast.strength(marker)).sum();
                (sum > 0.0).then(|| (sum / (own.len() as f64).sqrt(), row))
            };
            let (mut ranked, mut seen) = (Vec::from_iter(members.filter_map(likeness)), HashSet::new());
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            ranked
                .into_iter()
                .map(|pair| pair.1)
                .filter(|&row| seen.insert(words_of(row)))
                .take(count)
                .collect()
        }))
    }
}
