//! A text file with a line for each barcode or each feature.

use std::path::Path;

use super::features::Features;
use crate::base::genes::gene_names;
use crate::base::source::Source;
use crate::base::text::Text;
use crate::base::{Column, Result, Values, records};

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The runs of letters and digits in `name`, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    name.split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

pub(super) struct List {
    rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl List {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let mut input = Text::new(Source::open(path)?);
            let text = input.read_all()?;
            let first = text.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
            let separator = match first {
                _ if first.contains(&b'\t') => b'\t',
                _ if first.contains(&b',') => b',',
                // R's write.table quotes, and puts blanks between.
                [b'"', ..] => b' ',
                _ => b'\t',
            };
            let mut rows = records::rows(&text, separator, usize::MAX);
            rows.retain(|row| !row.cells[0].starts_with(b"# "));
            let rows = rows.iter().map(|row| row.cells.iter().map(|cell| records::cell_text(cell)).collect());
            let notes = input.notes().take().into_iter().map(|note| format!("{}: {note}", file_name(path)));
            Ok(Self { rows: rows.collect::<Result<_>>()?, notes: notes.collect() })
        };
        read().map_err(|error| error.at(path))
    }

    /// Its lines, without one that reads as a header.
    pub fn len(&self) -> usize {
        self.rows.len() - usize::from(self.may_have_header())
    }

    fn may_have_header(&self) -> bool {
        const WORDS: &str = "0 barcode barcodes bc cell cellid cells chr chrom feature features gene geneid genes id ids \
                             index name names peak peaks symbol symbols v1 x";
        let is_heading = |cell: &String| {
            let words = words(cell);
            // `cell_0` names a cell, and pandas calls a column `0`.
            let is_numbered =
                words.len() > 1 && words.iter().any(|word| word.contains(|char: char| char.is_ascii_digit()));
            !is_numbered && words.iter().any(|word| WORDS.split_whitespace().any(|known| known == word))
        };
        match &self.rows[..] {
            [first, second, ..] => {
                first.len() < second.len()
                    || first[0].is_empty()
                    || first
                        .iter()
                        .zip(second)
                        .take(2)
                        .any(|(heading, cell)| is_heading(heading) && !is_heading(cell))
            }
            _ => false,
        }
    }

    /// Whether it has a line for each of `count`, and perhaps a header.
    pub fn fits(&self, count: usize) -> bool {
        self.rows.len() == count || self.len() == count
    }

    /// The columns of its last `count` lines, named by any header, without a first one that counts the lines.
    fn into_columns(mut self, count: usize) -> Vec<Column> {
        let header = if self.rows.len() > count { self.rows.remove(0) } else { Vec::new() };
        let width = self.rows.iter().map(Vec::len).min().unwrap_or(0);
        // R gives the row names no heading.
        let headings = std::iter::repeat_n(String::new(), width.saturating_sub(header.len())).chain(header);
        let mut column =
            |col: usize| self.rows.iter_mut().map(|row| std::mem::take(&mut row[col])).collect::<Vec<_>>();
        let mut columns: Vec<_> = headings.zip(0..width).map(|(name, col)| (name, column(col))).collect();
        let counts_from = |start: usize, cells: &[String]| {
            cells.iter().zip(start..).all(|(cell, row)| cell.parse() == Ok(row))
        };
        if width > 1 && count > 1 && (0..2).any(|start| counts_from(start, &columns[0].1)) {
            columns.remove(0);
        }
        columns.into_iter().map(|(name, cells)| Column::text(name, cells)).collect()
    }

    /// The names of `count` cells, and the other columns that a header names.
    pub fn into_cells(self, count: usize) -> (Vec<String>, Vec<Column>) {
        let mut columns = self.into_columns(count);
        let names_cells = |column: &Column| {
            ["barcode", "barcodes", "bcwells", "cell", "cellid", "cellbarcode"]
                .contains(&words(&column.name).concat().as_str())
        };
        let place = columns
            .iter()
            .take(1)
            .position(|first| first.name.is_empty())
            .or(columns.iter().position(names_cells));
        let names = (!columns.is_empty()).then(|| columns.remove(place.unwrap_or(0)).values.into_text());
        columns.retain(|column| !column.name.is_empty());
        let typed = |column: Column| Column::new(column.name, Values::from_text(column.values.into_text()));
        (names.unwrap_or_default(), columns.into_iter().map(typed).collect())
    }

    /// `count` features: the intervals of a BED file, columns that a header names, or id, symbol and type.
    pub fn into_features(self, count: usize) -> Features {
        let columns = self.into_columns(count);
        let text = |col: usize| columns.get(col).map(|column| column.values.to_text()).unwrap_or_default();
        let named = |names: &[&str]| {
            columns.iter().position(|column| names.contains(&words(&column.name).concat().as_str()))
        };
        let holds_numbers =
            |col: usize| col < columns.len() && text(col).iter().all(|cell| cell.parse::<f64>().is_ok());
        if holds_numbers(1) && holds_numbers(2) && columns.iter().all(|column| !column.name.starts_with("n_"))
        {
            let interval = |((chromosome, start), end)| format!("{chromosome}:{start}-{end}");
            let names = text(0).into_iter().zip(text(1)).zip(text(2)).map(interval).collect();
            return Features { names, ..Features::default() };
        }
        if columns.iter().any(|column| !column.name.is_empty()) && named(&["v1", "0"]).is_none() {
            let (names, ids) = gene_names(text(0), &columns);
            let (names, ids) = match named(&["name", "gene", "genename", "genesymbol"])
                .filter(|&col| col > 0 && ids.is_none())
            {
                Some(col) => (text(col), names),
                None => (names, ids.unwrap_or_default()),
            };
            let [types, genomes] = [&["featuretype", "featuretypes"][..], &["genome"]]
                .map(|names| named(names).map(text).unwrap_or_default());
            return Features { names, ids, types, genomes };
        }
        match columns.len() > 1 && !holds_numbers(1) {
            true => Features { ids: text(0), names: text(1), types: text(2), genomes: Vec::new() },
            false => Features { names: text(0), ..Features::default() },
        }
    }
}
