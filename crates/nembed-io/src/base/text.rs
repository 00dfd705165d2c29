//! Text in blocks of whole lines, parsed in parallel while the next blocks are read.

use std::io::{BufRead, BufReader, Read};

use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;

use super::decode::{Decoder, Notes};
use super::error::{Result, bail};
use super::limits::MAX_LINE;
use super::records::closing_quote;
use super::source::{Progress, Source};

const BLOCK: usize = 1 << 20;
/// How much is read and decoded at a time.
const PIECE: usize = BLOCK / 4;

/// The text of a source, in UTF-8.
pub(crate) struct Text {
    reader: Box<dyn BufRead + Send>,
    decoder: Decoder,
    progress: Progress,
    buffer: Vec<u8>,
    ended: bool,
    /// The number, from 1, of the buffer's first line.
    line: usize,
}

/// Whole lines.
pub(crate) struct Lines {
    pub text: Vec<u8>,
    first: usize,
    pub is_last: bool,
    pub done: f64,
}

impl Lines {
    /// The number in the file of the line that holds byte `at`.
    pub fn number_at(&self, at: usize) -> usize {
        self.first + count_lines(&self.text[..at])
    }
}

impl Text {
    pub fn new(source: Source) -> Self {
        let progress = source.progress.clone();
        Self::of_reader(Box::new(BufReader::new(source)), Decoder::new(), progress)
    }

    /// UTF-8 that is in memory already.
    pub fn of_bytes(text: Vec<u8>) -> Self {
        Self::of_reader(Box::new(std::io::Cursor::new(text)), Decoder::of_utf8(), Progress::default())
    }

    fn of_reader(reader: Box<dyn BufRead + Send>, decoder: Decoder, progress: Progress) -> Self {
        Self { reader, decoder, progress, buffer: Vec::new(), ended: false, line: 1 }
    }

    /// What there is to say about the encoding, now and as more is read.
    pub fn notes(&self) -> Notes {
        self.decoder.notes.clone()
    }

    /// Reads at least `bytes` more, if there are so many.
    fn fill(&mut self, bytes: usize) -> Result<()> {
        let mut piece = Vec::with_capacity(PIECE);
        for _ in 0..bytes.div_ceil(PIECE) {
            piece.clear();
            self.reader.by_ref().take(PIECE as u64).read_to_end(&mut piece)?;
            self.ended = piece.len() < PIECE || self.reader.fill_buf()?.is_empty();
            let text = self.decoder.text(&piece, self.ended);
            if memchr(0, text.as_bytes()).is_some() {
                bail!(
                    "this is neither text nor a format that can be read; save it as CSV, xlsx, Parquet or npy"
                );
            }
            self.buffer.extend_from_slice(text.as_bytes());
            if self.ended {
                break;
            }
        }
        Ok(())
    }

    /// The next lines, at least a block and a dozen of them if there are so many. They stay unread.
    pub fn head(&mut self) -> Result<&[u8]> {
        const LINES: usize = 12;
        while !self.ended
            && self.buffer.len() < MAX_LINE
            && (self.buffer.len() < BLOCK || count_lines(&self.buffer) < LINES)
        {
            self.fill(self.buffer.len().max(BLOCK))?;
        }
        match if self.ended { Some(self.buffer.len()) } else { after_last_line(&self.buffer) } {
            Some(end) => Ok(&self.buffer[..end]),
            None => self.too_long(),
        }
    }

    /// A copy of the head, which stays unread.
    pub fn peek(&mut self) -> Result<Lines> {
        Ok(Lines { text: self.head()?.into(), first: self.line, is_last: false, done: 0.0 })
    }

    /// Takes the next `bytes` of the head.
    pub fn take(&mut self, bytes: usize) -> Lines {
        let mut rest = Vec::with_capacity(self.buffer.len() - bytes + if self.ended { 0 } else { BLOCK });
        rest.extend(self.buffer.drain(bytes..));
        let text = std::mem::replace(&mut self.buffer, rest);
        let first = self.line;
        self.line += count_lines(&text);
        Lines { text, first, is_last: self.ended && self.buffer.is_empty(), done: self.progress.done() }
    }

    /// All of a small file.
    pub fn read_all(&mut self) -> Result<Vec<u8>> {
        Ok(self.read_lines()?.text)
    }

    /// All the lines that are left of a small file.
    pub fn read_lines(&mut self) -> Result<Lines> {
        while !self.ended {
            // Split into cells, short lines take many times their own size.
            super::limits::require_memory(16.0 * self.buffer.len() as f64)?;
            self.fill(self.buffer.len().max(BLOCK))?;
        }
        Ok(Lines { text: std::mem::take(&mut self.buffer), first: self.line, is_last: true, done: 1.0 })
    }

    /// The next block. With a `separator`, a line end inside a quoted field does not end it.
    fn next_lines(&mut self, separator: Option<u8>) -> Result<Option<Lines>> {
        let mut wanted = BLOCK;
        loop {
            if !self.ended {
                self.fill(wanted)?;
            }
            let (end, open_quote) = whole_records(&self.buffer, separator);
            match (self.ended, end, open_quote) {
                (true, _, Some(at)) => {
                    let line = self.line + count_lines(&self.buffer[..at]);
                    bail!(
                        "line {line} opens a quote that never closes; remove it, or check that the file is whole"
                    );
                }
                (true, ..) => return Ok((!self.buffer.is_empty()).then(|| self.take(self.buffer.len()))),
                (false, Some(end), _) => return Ok(Some(self.take(end))),
                (false, None, _) if self.buffer.len() > MAX_LINE => return self.too_long(),
                (false, None, _) => wanted = self.buffer.len(),
            }
        }
    }

    fn too_long<T>(&self) -> Result<T> {
        bail!(
            "line {} is longer than the limit of {} MB, or opens a quote that never closes",
            self.line,
            MAX_LINE >> 20
        )
    }

    /// `parse` of each remaining block, in order.
    pub fn parse<T: Send>(
        mut self,
        separator: Option<u8>,
        parse: impl Fn(Lines) -> Result<T> + Send + Sync,
    ) -> impl Iterator<Item = Result<T>> + Send {
        const MOST_AT_ONCE: usize = 16;
        let mut read = move || -> Result<Vec<Lines>> {
            let count = (2 * rayon::current_num_threads()).min(MOST_AT_ONCE);
            std::iter::from_fn(|| self.next_lines(separator).transpose()).take(count).collect()
        };
        let mut next = None;
        let batches =
            std::iter::from_fn(move || match next.replace(Ok(Vec::new())).unwrap_or_else(&mut read) {
                Err(error) => Some(vec![Err(error)]),
                Ok(batch) if batch.is_empty() => None,
                Ok(batch) => {
                    let (following, parsed) =
                        rayon::join(&mut read, || batch.into_par_iter().map(&parse).collect());
                    next = Some(following);
                    Some(parsed)
                }
            });
        batches.flatten()
    }
}

pub(crate) fn count_lines(text: &[u8]) -> usize {
    match memchr_iter(b'\n', text).count() {
        0 => memchr_iter(b'\r', text).count(),
        count => count,
    }
}

fn after_last_line(text: &[u8]) -> Option<usize> {
    memrchr(b'\n', text).or_else(|| memrchr(b'\r', text)).map(|at| at + 1)
}

/// Where the last whole record ends, and where a quote opens that `text` does not close.
fn whole_records(text: &[u8], separator: Option<u8>) -> (Option<usize>, Option<usize>) {
    let Some(separator) = separator else { return (after_last_line(text), None) };
    let (mut at, mut end) = (0, None);
    loop {
        let quote = memchr(b'"', &text[at..]).map_or(text.len(), |found| at + found);
        end = after_last_line(&text[at..quote]).map(|found| at + found).or(end);
        if quote == text.len() {
            return (end, None);
        }
        let ends_field =
            |byte: u8| byte == separator || (separator == b' ' && byte == b'\t') || b"\r\n".contains(&byte);
        let before = text[..quote].iter().rfind(|&&byte| ends_field(byte) || !b" \t".contains(&byte));
        at = match before.is_none_or(|&byte| ends_field(byte)).then(|| closing_quote(text, quote)) {
            None => quote + 1,
            Some(Some(closing)) => closing + 1,
            Some(None) => return (end, Some(quote)),
        };
    }
}
