//! How much was counted in each sample.

use nembed::{Blocks, Method, Result};
use nembed_io::{Column, Content};

use crate::input::Input;
use crate::preparation::Kind;
use crate::request::Request;

/// The names of the columns that counts have without saying so.
pub const COLUMNS: [&str; 2] = ["depth", "features_detected"];

/// Each sample's total count, and its number of features above zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Depths {
    /// The totals.
    pub totals: Vec<f64>,
    /// The numbers of features.
    pub detected: Vec<f64>,
}

impl Depths {
    /// Those of `counts`. A missing value counts as zero.
    pub fn of(counts: &Blocks) -> Result<Self> {
        let mut depths = (Vec::with_capacity(counts.rows()), Vec::with_capacity(counts.rows()));
        counts.for_each_row(|_, block, row| {
            let mut sums = (0.0, 0.0);
            block.for_each_nonzero(row, |_, count| {
                if count > 0.0 {
                    sums = (sums.0 + count, sums.1 + 1.0);
                }
            });
            depths.extend([sums]);
        })?;
        Ok(Self { totals: depths.0, detected: depths.1 })
    }

    /// Those of `input`, if it holds counts or `method` takes it for counts.
    pub fn of_input(input: &Input, method: &Method) -> Result<Option<Self>> {
        (Request::of(method).takes_counts() || are_counts(input)).then(|| Self::of(&input.data)).transpose()
    }

    /// The [`COLUMNS`].
    pub fn columns(self) -> [Column; 2] {
        [Column::numbers(COLUMNS[0], self.totals), Column::numbers(COLUMNS[1], self.detected)]
    }
}

/// Whether `input` holds counts, whatever the method.
pub(crate) fn are_counts(input: &Input) -> bool {
    input.content == Content::RawCounts
        || matches!(Kind::of(&input.data.glance()), Kind::Counts | Kind::Abundances)
}
