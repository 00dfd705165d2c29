//! Tables of text, as people and spreadsheets save them.

mod footer;
pub(crate) mod labels;
mod layout;
mod numbers;
pub(crate) mod qiime;
mod sample;
mod write;

use footer::Ending;
pub(crate) use layout::Dialect;
use layout::Layout;
use numbers::Style;
pub(crate) use write::Delimited;

use crate::base::error::{bail, shortened};
use crate::base::layout::compact;
use crate::base::options::Purpose;
use crate::base::records::{Records, Row, cell_text, rows, unquoted};
use crate::base::roles::{Heading, Kind, Roles};
use crate::base::stream::{Block, Stream};
use crate::base::text::{Lines, Text};
use crate::base::values::is_missing;
use crate::base::{Column, Error, Orientation, ReadOptions, Result, vectors};

pub(crate) fn open(text: Text, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
    open_as(text, Dialect::UNKNOWN, options, purpose)
}

pub(crate) fn open_as(
    mut text: Text,
    dialect: Dialect,
    options: &mut ReadOptions,
    purpose: Purpose,
) -> Result<Stream> {
    let Layout { separator, style, start, has_header, headings, notes } =
        Layout::detect(text.head()?, dialect, options.header)?;
    text.take(start);
    let mut roles = Roles::assign(&headings, has_header, options, purpose)?;
    roles.notes.splice(..0, notes);
    Ok(roles.stream(dialect.format, |roles| {
        let parser = Parser { separator, style, headings, roles, distances: options.distances };
        text.parse(Some(separator), move |lines| parser.block(&lines))
    }))
}

struct Parser {
    separator: u8,
    style: Style,
    headings: Vec<Heading>,
    roles: Roles,
    distances: bool,
}

impl Parser {
    /// Where the footnotes begin that end the last `lines` of the table.
    fn footnotes(&self, lines: &Lines) -> Option<usize> {
        let holds_values = |heading: &Heading| matches!(heading.kind, Kind::Numbers | Kind::Vectors(_));
        let numeric: Vec<_> = self.headings.iter().map(holds_values).collect();
        let (text, separator) = (&lines.text[..], self.separator);
        let rows = lines.is_last.then(|| rows(text, separator, usize::MAX))?;
        Ending { text, separator, numeric: &numeric }.first_footnote(&rows).map(|first| rows[first].at)
    }

    fn block(&self, lines: &Lines) -> Result<Block> {
        let footnotes = self.footnotes(lines);
        let text = &lines.text[..footnotes.unwrap_or(lines.text.len())];
        let (mut records, mut row) = (Records::new(text, self.separator), Row::default());
        let (mut rows, mut values, mut notes) = (0, Vec::new(), Vec::new());
        let (mut names, mut labels) = (Vec::new(), vec![Vec::new(); self.roles.labels.len()]);
        while records.read(&mut row) {
            let fits = row.cells.len() >= self.headings.len() && row.filled() <= self.headings.len();
            if row.filled() == 0 || (row.is_remark() && (!fits || self.roles.features.contains(&0))) {
                continue;
            }
            if lines.is_last && row.is_total() && records.only_blanks_remain() {
                notes.push(format!("skipped the totals in line {}", lines.number_at(row.at)));
                break;
            }
            let mut read = || {
                if !fits {
                    let hint = if lines.is_last && records.only_blanks_remain() {
                        "is the file truncated?"
                    } else {
                        "quote any cell that holds the separator"
                    };
                    bail!(
                        "it has {} cells where the table has {} columns; {hint}",
                        row.cells.len(),
                        self.headings.len()
                    );
                }
                for &col in &self.roles.features {
                    if let Kind::Vectors(length) = self.headings[col].kind {
                        vectors::parse(row.cells[col], length, &mut values)
                            .map_err(|problem| self.bad_cell(&row, col, problem))?;
                        continue;
                    }
                    match self.style.parse(row.cells[col]) {
                        Some(value) if !value.is_infinite() || (self.distances && value > 0.0) => {
                            values.push(value)
                        }
                        _ if is_missing(unquoted(row.cells[col])) => values.push(f64::NAN),
                        _ => return Err(self.bad_number(&row, col)),
                    }
                }
                if let Some((&first, levels)) = self.roles.row_names.split_first() {
                    let join = |name: String, &col: &usize| {
                        cell_text(row.cells[col]).map(|level| name + "_" + &level)
                    };
                    names.push(levels.iter().try_fold(cell_text(row.cells[first])?, join)?);
                }
                for (&col, labels) in self.roles.labels.iter().zip(&mut labels) {
                    labels.push(self.label(row.cells[col])?);
                }
                Ok(())
            };
            read().map_err(|error| Error::new(format!("line {}: {error}", lines.number_at(row.at))))?;
            rows += 1;
        }
        notes.extend(
            footnotes.map(|at| format!("skipped the footnotes from line {} on", lines.number_at(at))),
        );
        let labels = self
            .roles
            .labels
            .iter()
            .zip(labels)
            .map(|(&col, text)| Column::text(&self.headings[col].name, text));
        Ok(Block {
            data: compact(rows, self.roles.width, values)?.into(),
            names: self.roles.row_names.first().map(|_| names),
            labels: labels.collect(),
            notes,
            done: lines.done,
        })
    }

    fn label(&self, cell: &[u8]) -> Result<String> {
        match (self.style == Style::DecimalComma && cell.contains(&b',')).then(|| self.style.parse(cell)) {
            Some(Some(number)) => Ok(number.to_string()),
            _ => cell_text(cell),
        }
    }

    #[cold]
    fn bad_number(&self, row: &Row, col: usize) -> Error {
        let value = shown(row.cells[col]);
        let problem = match self.style.parse(row.cells[col]) {
            Some(_) => format!("is {value}, which is not finite; correct it"),
            None => format!("is {value:?}, which is not a plain number; correct it"),
        };
        self.bad_cell(row, col, Error::new(problem))
    }

    fn bad_cell(&self, row: &Row, col: usize, problem: Error) -> Error {
        let column = shortened(&self.headings[col].name);
        let name = self.roles.row_names.first().map(|&names| shown(row.cells[names]));
        let of_row = name.map(|name| format!(" of {name}")).unwrap_or_default();
        let remedy =
            if self.roles.orientation == Orientation::Rows { "--drop or --labels" } else { "--drop" };
        Error::new(format!("column {column}{of_row} {problem}, or set the column aside with {remedy}"))
    }
}

fn shown(cell: &[u8]) -> String {
    shortened(&String::from_utf8_lossy(unquoted(cell)))
}
