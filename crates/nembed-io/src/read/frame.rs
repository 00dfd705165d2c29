//! Data frames: tables that are in memory already.

use super::refine::{finish, whole};
use crate::base::column::make_unique;
use crate::base::error::{bail, shortened};
use crate::base::layout::spans;
use crate::base::options::Purpose;
use crate::base::roles::Roles;
use crate::base::stream::BLOCK_VALUES;
use crate::base::typed::{Assembler, Batch, Field, row_place};
use crate::base::{Dataset, Format, ReadOptions, Result, Values};
use crate::formats::parquet::SAMPLE;

/// A column of a data frame, for [`read_columns`].
#[derive(Debug, Clone)]
pub struct TableColumn {
    field: Field,
    values: Values,
    /// Where each row's list begins, and the last one ends.
    offsets: Option<Vec<usize>>,
}

impl TableColumn {
    /// A value for each row. Numbers are measurements, and so are vectors in text, such as `[0.1, 0.2]`.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        let holds_measurements =
            matches!(values, Values::Numbers(_) | Values::Integers(_) | Values::Unsigned(_));
        Self {
            field: Field { name: name.into(), holds_measurements, is_index: false },
            values,
            offsets: None,
        }
    }

    /// A list for each row: the `elements` of them all, and how many each has. A missing list has none.
    pub fn lists(name: impl Into<String>, elements: Values, lengths: Vec<usize>) -> Self {
        let ends = lengths.into_iter().scan(0usize, |end, length| {
            *end = end.saturating_add(length);
            Some(*end)
        });
        Self { offsets: Some([0].into_iter().chain(ends).collect()), ..Self::new(name, elements) }
    }

    /// Marks it as the frame's index, or as a level of that.
    #[must_use]
    pub fn index(mut self) -> Self {
        self.field.is_index = true;
        self
    }

    /// Marks its numbers as measuring nothing, as those of dates and durations do.
    #[must_use]
    pub fn label(mut self) -> Self {
        self.field.holds_measurements = false;
        self
    }

    fn rows(&self) -> usize {
        self.offsets.as_ref().map_or(self.values.len(), |offsets| offsets.len() - 1)
    }

    fn batch(&self, rows: std::ops::Range<usize>) -> Batch {
        let offsets = self.offsets.as_ref().map(|offsets| &offsets[rows.start..=rows.end]);
        let span = offsets.map_or(rows, |offsets| offsets[0]..offsets[offsets.len() - 1]);
        Batch {
            values: self.values.select(&span.map(Some).collect::<Vec<_>>()),
            lengths: offsets.map(|offsets| offsets.windows(2).map(|pair| pair[1] - pair[0]).collect()),
        }
    }
}

/// Reads a data frame as [`read`](crate::read) reads the same table from a Parquet file.
pub fn read_columns(mut columns: Vec<TableColumn>, options: &ReadOptions) -> Result<Dataset> {
    let Some(rows) = columns.first().map(TableColumn::rows).filter(|&rows| rows > 0) else {
        bail!("the table is empty")
    };
    let mut names: Vec<_> = columns.iter().map(|column| column.field.name.clone()).collect();
    make_unique(&mut names);
    for (column, name) in columns.iter_mut().zip(names) {
        let elements = column.offsets.as_ref().map_or(rows, |offsets| offsets[offsets.len() - 1]);
        if (column.rows(), column.values.len()) != (rows, elements) {
            bail!("the column {} is not as long as the table", shortened(&name));
        }
        column.field.name = name;
    }
    let heading = |column: &TableColumn| column.field.heading(column.batch(0..rows.min(SAMPLE)));
    let (headings, mut options): (Vec<_>, _) = (columns.iter().map(heading).collect(), options.clone());
    let roles = Roles::assign(&headings, true, &mut options, Purpose::Data)?;
    let step = BLOCK_VALUES.div_ceil(roles.width + columns.len());
    let mut stream = roles.stream(Format::DataFrame, |roles| {
        let assembler = Assembler::new(headings, roles);
        spans(rows, step).map(move |(span, done)| {
            let batches: Vec<_> =
                assembler.wanted.iter().map(|&col| columns[col].batch(span.clone())).collect();
            assembler.block(span.len(), &batches, &|row| row_place(span.start + row), done)
        })
    });
    finish(whole(&mut stream, &options)?, &options)
}
