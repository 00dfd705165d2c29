//! Matrix Market, as NIST specifies it: coordinate or array, with any symmetry, of anything but complex numbers.

use nembed::Dense;

use crate::base::error::{bail, shortened};
use crate::base::layout::compact;
use crate::base::limits::{check_sides, require_memory};
use crate::base::stream::{Block, Stream};
use crate::base::text::{Lines, Text};
use crate::base::triplets::{Entry, Triplets};
use crate::base::{Error, Format, Orientation, ReadOptions, Result};

pub(crate) struct Header {
    pub rows: usize,
    pub cols: usize,
    pub entries: usize,
    layout: Layout,
    /// What an entry is multiplied by in its mirror image, if it has one.
    mirror: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Array,
    Coordinate,
    Pattern,
}

pub(crate) fn is_matrix_market(head: &[u8]) -> bool {
    let banner = head.trim_ascii_start();
    banner.starts_with(b"%")
        && banner
            .iter()
            .skip_while(|&&byte| byte == b'%')
            .take(12)
            .map(u8::to_ascii_lowercase)
            .eq(*b"matrixmarket")
}

impl Header {
    pub fn read(text: &mut Text) -> Result<Self> {
        let head = text.head()?;
        let mut end = 0;
        let mut lines = head.split_inclusive(|byte| b"\r\n".contains(byte)).filter_map(|line| {
            end += line.len();
            Some(String::from_utf8_lossy(line.trim_ascii()).to_lowercase()).filter(|line| !line.is_empty())
        });
        let banner = lines.next().unwrap_or_default();
        let sizes = lines.find(|line| !line.starts_with('%')).unwrap_or_default();
        text.take(end);

        let words: Vec<_> = banner.split_whitespace().skip(1).collect();
        let (layout, symmetry) = match words[..] {
            ["matrix", _, "complex", ..] => {
                bail!("the matrix is complex; save its real part or its magnitude")
            }
            ["matrix", "coordinate", "pattern", symmetry, ..] => (Layout::Pattern, symmetry),
            ["matrix", "coordinate", _, symmetry, ..] => (Layout::Coordinate, symmetry),
            ["matrix", "array", _, symmetry, ..] => (Layout::Array, symmetry),
            _ => bail!("the first line should be like \"%%MatrixMarket matrix coordinate real general\""),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" | "hermitian" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            _ => bail!("{:?} is not a symmetry of Matrix Market", shortened(symmetry)),
        };
        let numbers: Option<Vec<usize>> = sizes.split_whitespace().map(|size| size.parse().ok()).collect();
        let (rows, cols, entries) = match (layout, numbers.as_deref()) {
            (Layout::Array, Some(&[rows, cols])) => (rows, cols, rows.saturating_mul(cols)),
            (Layout::Coordinate | Layout::Pattern, Some(&[rows, cols, entries])) => (rows, cols, entries),
            _ => bail!("the matrix's size is missing or malformed: {:?}", shortened(&sizes)),
        };
        if mirror.is_some() && rows != cols {
            bail!("a {symmetry} matrix must be square, and this one is {rows} × {cols}");
        }
        Ok(Self { rows, cols, entries, layout, mirror })
    }

    /// Reads the entries that follow the header.
    pub fn open(&self, text: Text, samples: Option<Orientation>, options: &ReadOptions) -> Result<Stream> {
        if self.layout == Layout::Array {
            return Ok(self.array(text)?.oriented(samples));
        }
        let turn = samples == Some(Orientation::Columns);
        let (rows, cols) = if turn { (self.cols, self.rows) } else { (self.rows, self.cols) };
        let expected = self.entries.saturating_mul(if self.mirror.is_some() { 2 } else { 1 });
        let (mut triplets, mut found) = (Triplets::new(rows, cols, expected, options)?, 0);
        for entries in text.parse(None, |lines| self.entries(&lines)) {
            let entries = entries?;
            found += entries.len();
            check_count(found, self.entries, false)?;
            for Entry { row, col, value } in entries {
                let (row, col) = if turn { (col, row) } else { (row, col) };
                triplets.push(Entry { row, col, value });
                if let Some(sign) = self.mirror.filter(|_| row != col) {
                    triplets.push(Entry { row: col, col: row, value: sign as f32 * value });
                }
            }
            triplets.make_room()?;
            options.progress.tell(found as f64 / self.entries as f64);
        }
        check_count(found, self.entries, true)?;
        let mut stream = Stream::whole(Format::MatrixMarket, Block::of(triplets.finish()?, 1.0));
        stream.about.orientation = samples.unwrap_or(Orientation::Rows);
        Ok(stream)
    }

    fn entries(&self, lines: &Lines) -> Result<Vec<Entry>> {
        const SHORT_LINE: usize = 10;
        let mut entries = Vec::with_capacity(lines.text.len() / SHORT_LINE);
        each_line(lines, |cursor| {
            let (row, col) = (cursor.index(self.rows)?, cursor.index(self.cols)?);
            let value = if self.layout == Layout::Pattern { 1.0 } else { cursor.number()? as f32 };
            entries.push(Entry { row, col, value });
            Some(())
        })
        .map_err(|line| {
            Error::new(format!(
                "{line} is not an entry of a {} × {} matrix, counted from 1",
                self.rows, self.cols
            ))
        })?;
        Ok(entries)
    }

    /// An array is stored column by column; a symmetric one holds only its lower triangle.
    fn array(&self, text: Text) -> Result<Stream> {
        let (rows, cols) = (self.rows, self.cols);
        require_memory(16.0 * self.entries as f64)?;
        check_sides(rows, cols)?;
        let stored = match self.mirror {
            None => self.entries,
            Some(1.0) => (self.entries + rows) / 2,
            Some(_) => (self.entries - rows) / 2,
        };
        let numbers = |lines: Lines| {
            let mut numbers = Vec::new();
            let read = each_line(&lines, |cursor| cursor.number().map(|number| numbers.push(number)));
            read.map(|()| numbers).map_err(|line| Error::new(format!("{line} is not one number")))
        };
        let mut values = Vec::new();
        for numbers in text.parse(None, numbers) {
            values.extend(numbers?);
            check_count(values.len(), stored, false)?;
        }
        check_count(values.len(), stored, true)?;
        if let Some(sign) = self.mirror {
            let places =
                (0..cols).flat_map(|col| (col + usize::from(sign < 0.0)..rows).map(move |row| (row, col)));
            let mut full = Dense::zeros(rows, cols).into_values();
            for ((row, col), value) in places.zip(values) {
                (full[row * rows + col], full[col * rows + row]) = (sign * value, value);
            }
            values = full;
        }
        let mut stream = Stream::whole(Format::MatrixMarket, Block::new(compact(cols, rows, values)?, 1.0));
        stream.about.transposed = true;
        Ok(stream)
    }
}

fn check_count(found: usize, claimed: usize, complete: bool) -> Result<()> {
    if found > claimed {
        bail!("the file holds more entries than the {claimed} that its header gives");
    }
    if complete && found < claimed {
        bail!("the file is truncated: it holds {found} of the {claimed} entries that its header gives");
    }
    Ok(())
}

/// Calls `read` on each line but comments and blanks. Fails with the number and text of a line that it refuses.
#[inline]
fn each_line(
    lines: &Lines,
    mut read: impl FnMut(&mut Cursor) -> Option<()>,
) -> std::result::Result<(), String> {
    let text = &lines.text[..];
    let line_end =
        |from: usize| memchr::memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |end| from + end);
    let mut cursor = Cursor { text, at: 0 };
    while cursor.at < text.len() {
        let start = cursor.at;
        match text[start] {
            b'\n' | b'\r' | b' ' | b'\t' => {}
            b'%' => cursor.at = line_end(start),
            _ if read(&mut cursor).is_some() && matches!(text.get(cursor.at), None | Some(b'\n' | b'\r')) => {
            }
            _ => {
                let line = shortened(&String::from_utf8_lossy(&text[start..line_end(start)]));
                let is_cut = lines.is_last && line_end(start) == text.len();
                let hint = if is_cut { ", where the file seems truncated," } else { "" };
                return Err(format!("line {} ({line}){hint}", lines.number_at(start)));
            }
        }
        cursor.at += 1;
    }
    Ok(())
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    /// Skips blanks, and says whether a word ended here.
    #[inline]
    fn end_word(&mut self) -> bool {
        let ended = self.text.get(self.at).is_none_or(u8::is_ascii_whitespace);
        while matches!(self.text.get(self.at), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        ended
    }

    /// A whole number of up to 15 digits, which an f64 holds exactly.
    #[inline]
    fn whole(&mut self) -> Option<u64> {
        let (start, mut value) = (self.at, 0u64);
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.at) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        ((1..=15).contains(&(self.at - start)) && self.end_word()).then_some(value)
    }

    /// An index from 1 to `side`, counted from 0.
    #[inline]
    fn index(&mut self, side: usize) -> Option<u32> {
        self.whole()?.checked_sub(1).filter(|&index| index < side as u64).map(|index| index as u32)
    }

    #[inline]
    fn number(&mut self) -> Option<f64> {
        let start = self.at;
        if let Some(whole) = self.whole() {
            return Some(whole as i64 as f64);
        }
        let (value, length) = fast_float2::parse_partial(&self.text[start..]).ok()?;
        self.at = start + length;
        self.end_word().then_some(value)
    }
}
