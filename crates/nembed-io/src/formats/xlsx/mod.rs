//! Excel's workbooks. A sheet becomes CSV, so that titles, headers and totals are found as in any table.

mod merged;

use std::fs::File;
use std::io::{BufReader, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::table::{self, Dialect};
use crate::base::error::{bail, listed};
use crate::base::limits::{FREE_EXPANSION, MAX_EXPANSION, require_memory};
use crate::base::options::Purpose;
use crate::base::source::Seekable;
use crate::base::stream::Stream;
use crate::base::text::Text;
use crate::base::{Error, Format, ReadOptions, Result};

/// A sheet's rows, by ECMA-376.
const MAX_ROWS: u32 = 1 << 20;

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        Self::new(format!(
            "the workbook is damaged or of a kind that cannot be read ({error}); save it again as xlsx"
        ))
    }
}

pub(crate) struct Workbook(Xlsx<BufReader<File>>);

/// A sheet's cells, with commas between them.
pub(crate) struct Sheet {
    pub text: Vec<u8>,
    numbers: usize,
}

impl Workbook {
    /// `None` if the zip archive `file` is something else.
    pub fn open(file: &Seekable) -> Result<Option<Self>> {
        let reader = || File::open(file.path()).map(BufReader::new);
        let Ok(archive) = ZipArchive::new(reader()?) else { return Ok(None) };
        if archive.index_for_name("[Content_Types].xml").is_none() {
            return Ok(None);
        }
        let (stored, unpacked) = (file.path().metadata()?.len(), archive.decompressed_size().unwrap_or(0));
        if unpacked > FREE_EXPANSION.max(stored * MAX_EXPANSION).into() {
            bail!(
                "unpacking it needs {:.1} GB, and the limit is {MAX_EXPANSION} times its size",
                unpacked as f64 / 1e9
            );
        }
        Ok(Some(Self(Xlsx::new(reader()?)?)))
    }

    /// The names of the sheets that Excel shows.
    pub fn visible(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter();
        let shown = sheets
            .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        shown.map(|sheet| sheet.name.clone()).collect()
    }

    /// The sheet that `--layer` names, or else the one with the most numbers.
    pub fn into_stream(mut self, options: &mut ReadOptions, purpose: Purpose) -> Result<Stream> {
        let all = self.0.sheet_names();
        let names = match options.layer.take() {
            None => self.visible(),
            Some(layer) => match all.iter().find(|name| name.to_lowercase() == layer.to_lowercase()) {
                Some(name) => vec![name.clone()],
                None => bail!("it has no sheet {layer:?} for --layer; its sheets are {}", listed(&all)),
            },
        };
        let (mut best, mut filled) = (None::<(&String, Sheet)>, Vec::new());
        for name in &names {
            let sheet = self.sheet(name)?;
            if !sheet.text.is_empty() {
                filled.push(name);
                best = best.filter(|(_, best)| best.numbers >= sheet.numbers).or(Some((name, sheet)));
            }
        }
        let Some((name, sheet)) = best else { bail!("the workbook has no sheet with values") };
        let mut stream =
            table::open_as(Text::of_bytes(sheet.text), Dialect::known(Format::Xlsx, b','), options, purpose)?;
        filled.retain(|other| *other != name);
        if !filled.is_empty() {
            let (name, others) = (listed([name]), listed(filled));
            stream
                .about
                .notes
                .insert(0, format!("read the sheet {name} and left out {others} (--layer chooses a sheet)"));
        }
        Ok(stream)
    }

    /// Each line is the row of that number. Columns without a value are left out.
    pub fn sheet(&mut self, name: &str) -> Result<Sheet> {
        /// The need for memory is checked each time this much more has been read.
        const STEP: usize = 64 << 20;
        let (mut spelled, mut cells, mut numbers, mut next_check) = (Vec::new(), Vec::new(), 0, STEP);
        let mut reader = self.0.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell()? {
            let ((row, col), start) = (cell.get_position(), spelled.len());
            if row >= MAX_ROWS {
                bail!("the sheet has a cell below row {MAX_ROWS}, which is the last; save it again as xlsx");
            }
            numbers += usize::from(matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_)));
            spell(cell.get_value(), &mut spelled)?;
            cells.extend((spelled.len() > start).then_some((row, col, start..spelled.len())));
            let bytes = spelled.len() + size_of_val(&cells[..]);
            if bytes > next_check {
                require_memory(3.0 * bytes as f64)?;
                next_check = bytes + STEP;
            }
        }
        drop(reader);
        let arrange = |cells: &mut Vec<merged::Cell>| {
            cells.sort_by_key(|&(row, col, _)| (row, col));
            cells.dedup_by_key(|&mut (row, col, _)| (row, col));
        };
        arrange(&mut cells);
        let mut cols: Vec<_> = cells.iter().map(|cell| cell.1).collect();
        cols.sort_unstable();
        cols.dedup();
        let area = cells.chunk_by(|a, b| a.0 == b.0).count() as f64 * cols.len() as f64;
        require_memory(8.0 * area)?;
        // Finding the merges takes a second pass over the sheet, and they matter only where it has gaps.
        if area > cells.len() as f64 {
            cells.extend(merged::covered(&self.0.merge_cells_by_sheet_name(name)?, &cells, &cols)?);
            arrange(&mut cells);
        }
        let (mut text, mut line) = (Vec::with_capacity(spelled.len() + cells.len()), 0);
        for row in cells.chunk_by(|a, b| a.0 == b.0) {
            text.resize(text.len() + (row[0].0 - line) as usize, b'\n');
            line = row[0].0 + 1;
            let mut cells = row.iter().peekable();
            for col in &cols {
                text.extend(
                    cells.next_if(|cell| cell.1 == *col).map_or(&[][..], |cell| &spelled[cell.2.clone()]),
                );
                text.push(if Some(col) == cols.last() { b'\n' } else { b',' });
            }
        }
        Ok(Sheet { text, numbers })
    }
}

/// Appends `value` as a cell of CSV. Text is quoted, and dates and times are text.
fn spell(value: &DataRef, csv: &mut Vec<u8>) -> std::io::Result<()> {
    let quoted = |text: &str| match text.trim() {
        "" => String::new(),
        text => format!("\"{}\"", text.replace('"', "\"\"").replace('\0', "")),
    };
    match value {
        DataRef::Empty => Ok(()),
        DataRef::Int(number) => write!(csv, "{number}"),
        DataRef::Float(number) if number.fract() == 0.0 && number.abs() < u64::MAX as f64 => {
            write!(csv, "{number}")
        }
        DataRef::Float(number) => write!(csv, "{number:?}"),
        DataRef::Bool(truth) => write!(csv, "{}", if *truth { "True" } else { "False" }),
        DataRef::Error(error) => write!(csv, "{error}"),
        DataRef::SharedString(text) => write!(csv, "{}", quoted(text)),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            write!(csv, "{}", quoted(text))
        }
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if time.as_f64() < 0.0 { "-" } else { "" };
            write!(csv, "{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => write!(csv, "{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                write!(csv, "{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}
