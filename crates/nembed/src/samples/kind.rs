//! What kind of numbers a matrix holds.

use crate::{Data, Error, Result};

/// About how many values are looked at, in rows spread evenly over the matrix.
const SAMPLE: usize = 1 << 20;
/// Counts may hold this share of fractions, as where reads were divided between genes.
const MOST_FRACTIONS: f64 = 0.5;
/// Fewer whole numbers than this may be measurements that happen to be round.
const FEWEST_TELLING: usize = 100;

/// What a matrix's values are, as far as the values themselves tell.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum ValueKind {
    /// None is negative, and at least half of those above zero are whole numbers.
    Counts,
    /// None is negative, at least a quarter are zero and the rest are fractions, as in normalized counts.
    Normalized,
    /// Any other numbers.
    Measurements {
        /// The largest of them.
        largest: f64,
    },
    /// Distances between the samples.
    Distances,
    /// Not recorded.
    Unknown,
}

#[derive(Default)]
struct Tally {
    values: usize,
    nonzeros: usize,
    fractions: usize,
    least: f64,
    largest: f64,
    /// Whether the values that are not zero differ.
    varied: bool,
}

impl Tally {
    fn of(data: &Data) -> Self {
        let (mut tally, mut first) = (Self::default(), None);
        for row in (0..data.rows()).step_by(data.stored().div_ceil(SAMPLE).max(1)) {
            tally.values += data.cols();
            data.for_each_nonzero(row, |_, value| {
                tally.nonzeros += 1;
                tally.fractions += usize::from(value.fract() != 0.0);
                (tally.least, tally.largest) = (tally.least.min(value), tally.largest.max(value));
                tally.varied |= *first.get_or_insert(value) != value;
            });
        }
        tally
    }

    fn kind(&self) -> ValueKind {
        match self.least >= 0.0 {
            true if self.fractions as f64 <= MOST_FRACTIONS * self.nonzeros as f64 => ValueKind::Counts,
            true if 4 * self.nonzeros <= 3 * self.values => ValueKind::Normalized,
            _ => ValueKind::Measurements { largest: self.largest.min(f64::MAX) },
        }
    }
}

impl ValueKind {
    /// The kind of the values of `data`.
    pub fn of(data: &Data) -> Self {
        Tally::of(data).kind()
    }

    /// Fails if `new` samples are plainly not of this kind, since they would land anywhere on a map of it.
    /// Whole numbers count as counts only where the map `relies_on_counts`.
    pub(crate) fn admit(self, new: &Data, relies_on_counts: bool) -> Result<()> {
        let tally = Tally::of(new);
        let are_counts = tally.kind() == Self::Counts;
        let are_raw = are_counts && tally.varied && tally.nonzeros >= FEWEST_TELLING;
        match self {
            Self::Counts if relies_on_counts && !are_counts => Err(Error::Kind(
                "the map was made from raw counts, and the new samples are not counts; give their raw counts",
            )),
            Self::Measurements { largest } if tally.largest <= 2.0 * largest => Ok(()),
            Self::Normalized | Self::Measurements { .. } if are_raw => Err(Error::Kind(
                "the new samples are raw counts, and the map was made from processed values; process them the \
                 same way",
            )),
            _ => Ok(()),
        }
    }
}

/// Whether every value of `data` is a non-negative whole number.
pub fn is_counts(data: &Data) -> bool {
    fn all_whole<T: Copy + Into<f64>>(values: &[T]) -> bool {
        let whole = |value: f64| (0.0..=i64::MAX as f64).contains(&value) & (value.floor() == value);
        // A block at a time, since a loop that may stop at any value does not vectorize.
        values.chunks(1024).all(|block| {
            crate::simd::vectorized!(_ => {
                let mut are_whole = true;
                for &value in block {
                    are_whole &= whole(value.into());
                }
                are_whole
            })
        })
    }
    match data {
        Data::Single(matrix) => all_whole(matrix.values()),
        Data::Double(dense) => all_whole(dense.values()),
    }
}
