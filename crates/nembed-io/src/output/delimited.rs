//! CSV and TSV that a spreadsheet opens as text and numbers, never as formulas.

use std::io::{self, Stdout, Write};
use std::path::Path;

use super::AtomicFile;
use crate::{Column, Error, Result, Values};

/// Writes `columns` of equal length as CSV, or as TSV if `path` ends so. With no path it goes to standard output.
pub fn write_table(path: Option<&Path>, columns: &[Column]) -> Result<()> {
    let write = || {
        let is_tsv = path.is_some_and(|path| super::extension(path) == "tsv");
        let mut table = Delimited::create(path, if is_tsv { b'\t' } else { b',' })?;
        let rows = columns.first().map_or(0, |column| column.values.len());
        super::check_lengths(columns.iter(), rows)?;
        table.header(columns.iter().map(|column| &column.name))?;
        for row in 0..rows {
            columns.iter().try_for_each(|column| table.value(&column.values, row))?;
            table.end_row()?;
        }
        table.finish()
    };
    write().map_err(|error| error.at(super::shown(path)))
}

/// Whether a spreadsheet would run `text`. Such text is written after an apostrophe.
pub(crate) fn is_formula(text: &str) -> bool {
    let signed = text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1;
    (signed && !text.parse::<f64>().is_ok_and(f64::is_finite)) || text.starts_with(['\t', '\r'])
}

pub(super) struct Delimited {
    writer: csv::Writer<Destination>,
    cell: Vec<u8>,
}

enum Destination {
    File(AtomicFile),
    Standard(Stdout),
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.write(bytes),
            Self::Standard(output) => output.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::File(file) => file.flush(),
            Self::Standard(output) => output.flush(),
        }
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => Self::new(format!("{other:?}")),
        }
    }
}

impl Delimited {
    pub fn create(path: Option<&Path>, separator: u8) -> Result<Self> {
        let destination = match path {
            Some(path) => Destination::File(AtomicFile::create(path)?),
            None => Destination::Standard(io::stdout()),
        };
        let writer =
            csv::WriterBuilder::new().delimiter(separator).buffer_capacity(1 << 16).from_writer(destination);
        Ok(Self { writer, cell: Vec::new() })
    }

    pub fn header<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
        names.into_iter().try_for_each(|name| self.text(name))?;
        self.end_row()
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        if is_formula(text) {
            self.plain(format_args!("'{text}"))
        } else {
            Ok(self.writer.write_field(text)?)
        }
    }

    pub fn plain(&mut self, value: impl std::fmt::Display) -> Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}")?;
        Ok(self.writer.write_field(&self.cell)?)
    }

    pub fn value(&mut self, values: &Values, row: usize) -> Result<()> {
        match values {
            Values::Text(text) => self.text(&text[row]),
            Values::Numbers(_) => self.plain(values.text_at(row)),
        }
    }

    pub fn end_row(&mut self) -> Result<()> {
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    pub fn finish(self) -> Result<()> {
        match self.writer.into_inner().map_err(csv::IntoInnerError::into_error)? {
            Destination::File(file) => file.commit(),
            Destination::Standard(_) => Ok(()),
        }
    }
}
