//! What a ranking gives.

use serde::{Deserialize, Serialize};

use crate::Data;
use crate::samples::is_counts;

/// How a feature's level in a group is compared with its level in the other samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Contrast {
    /// For counts: log₂((inside + c) / (outside + c)), highest first.
    ///
    /// A level is the feature's share of all counts on its side, times the mean depth of all samples.
    /// The pseudo-count c = 0.1 + 1 / (samples in the group) keeps rare features from topping the list.
    RateRatio,
    /// For measurements: (inside − outside) / σ, largest magnitude first.
    ///
    /// A level is the feature's mean on its side, and σ its population standard deviation over all samples.
    StandardizedDifference,
    /// For logarithms of counts, where zero means absence: the standardized difference, highest first.
    StandardizedExcess,
    /// For counts of words, of which even the most telling are rare: the rate ratio with c = 1 / (samples in the
    /// group), where a text counts each of its words once.
    ///
    /// Words that are [commonplace](crate::explain::commonplace_share) outside the group are left out, and
    /// so are those that are no more frequent inside it, or that only one of its texts has.
    WordRatio,
}

impl Contrast {
    /// The rate ratio if all of `data` are whole and not negative, and else the standardized difference.
    pub fn of(data: &Data) -> Self {
        if is_counts(data) { Self::RateRatio } else { Self::StandardizedDifference }
    }

    /// Whether the values are counts, whose levels allow for depth.
    pub fn is_ratio(self) -> bool {
        matches!(self, Self::RateRatio | Self::WordRatio)
    }

    /// Whether a zero means that a sample lacks the feature.
    pub fn has_absences(self) -> bool {
        self != Self::StandardizedDifference
    }

    /// What markers are ordered by, highest first.
    pub fn strength(self, marker: &Marker) -> f64 {
        marker.weight * if self.has_absences() { marker.score } else { marker.score.abs() }
    }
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
    /// Its level in the other samples.
    pub outside: f64,
    /// The share of the group that has the feature: above zero, or for measurements above the mean of all samples.
    #[serde(default)]
    pub share_inside: f64,
    /// The same share of the other samples.
    #[serde(default)]
    pub share_outside: f64,
    /// How much of the score counts for the rank: 1 if at least half of the group supports it, and 0 if one sample
    /// alone does. It is also lower for a rate ratio under four, and for a word that is common outside.
    #[serde(default)]
    pub weight: f64,
}

/// The ranking for one group.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The number that the group's samples carry.
    pub label: u32,
    /// How many samples it has.
    pub samples: usize,
    /// Its features by [strength](Contrast::strength). Ties go by score and then by column. A group that holds every
    /// sample has none.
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
