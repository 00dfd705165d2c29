//! The text format of word2vec, GloVe and fastText: a word and its numbers on each line.
//!
//! A word can be anything, such as `"`, `#`, `1999` or `. . .`, so nothing is quoted and lines are read from the end.

use std::collections::HashSet;

use crate::base::error::{bail, shortened};
use crate::base::layout::compact;
use crate::base::stream::{Block, Stream};
use crate::base::text::{Lines, Text};
use crate::base::values::is_missing;
use crate::base::{Content, Error, Format, ReadOptions, Result};

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    dims: usize,
    /// The number of words that the first line declares, and that line's length. GloVe has no such line.
    declared: Option<(usize, usize)>,
}

impl Layout {
    /// The layout of `head`, if it is word vectors and not some other table.
    pub fn detect(head: &[u8], options: &ReadOptions) -> Option<Self> {
        const SAMPLE: usize = 1000;
        let first =
            head.split_inclusive(|&byte| byte == b'\n').next().filter(|_| options.header != Some(true))?;
        let sizes =
            str::from_utf8(first).ok()?.split_ascii_whitespace().map(|size| size.parse::<usize>().ok());
        let declared = sizes.collect::<Option<Vec<_>>>().and_then(|sizes| <[_; 2]>::try_from(sizes).ok());
        let body = &head[if declared.is_some() { first.len() } else { 0 }..];
        let lines: Vec<_> = lines(body).map(|(_, line)| line).take(SAMPLE).collect();
        let mut widths: Vec<_> = lines.iter().map(|line| line.split(is_blank).count() - 1).collect();
        widths.sort_unstable();
        let dims = *widths.get(widths.len() / 2).filter(|&&dims| dims > 1)?;
        if let Some([words, declared]) = declared {
            return (declared == dims).then_some(Self { dims, declared: Some((words, first.len())) });
        }

        let mut values = Vec::new();
        let words: Vec<_> =
            lines.iter().map(|line| split(line, dims, &mut values).ok()).collect::<Option<_>>()?;
        let few = |test: fn(&[u8]) -> bool| 2 * words.iter().filter(|word| test(word)).count() < words.len();
        let is_quoted = |word: &[u8]| matches!(word, [b'"', .., b'"']);
        let is_odd =
            |word: &&[u8]| number(word).is_some() || word.iter().any(|byte| b"\"#!`,;| ".contains(byte));
        // A table's columns are counted from its names, and these from the first number.
        let names_columns =
            [&options.features, &options.drop, &options.labels].iter().any(|names| !names.is_empty());
        let is_vectors = few(|word| number(word).is_some())
            && few(is_quoted)
            && 10 * words.iter().collect::<HashSet<_>>().len() > 9 * words.len()
            && values[..dims].iter().any(|value| value.fract().abs() > 0.0)
            && values.chunks(dims).any(|vector| vector[0].fract() != 0.0)
            && (words.iter().any(|word| word.iter().all(u8::is_ascii_punctuation))
                || (values.iter().any(|&value| value < 0.0)
                    && !values[..dims].is_sorted()
                    && ((!names_columns && !first.contains(&b'\t')) || words.iter().any(is_odd))));
        is_vectors.then_some(Self { dims, declared: None })
    }

    pub fn open(self, mut text: Text, options: &ReadOptions) -> Result<Stream> {
        options.refuse_layer(Format::WordVectors)?;
        text.take(self.declared.map_or(0, |(_, length)| length));
        let mut words = 0;
        let blocks =
            text.parse(None, move |lines| Ok((self.block(&lines)?, lines.is_last))).map(move |parsed| {
                let (mut block, is_last) = parsed?;
                words += block.data.rows();
                // People take the first lines of such a file and leave its count as it was.
                if let Some((declared, _)) =
                    self.declared.filter(|&(declared, _)| is_last && declared != words)
                {
                    block
                        .notes
                        .push(format!("the first line declares {declared} words, and the file has {words}"));
                }
                Ok(block)
            });
        let mut stream = Stream::new(Format::WordVectors, self.dims, blocks).oriented(options.samples);
        stream.about.content = Content::Embedding;
        Ok(stream)
    }

    fn block(self, block: &Lines) -> Result<Block> {
        let (mut words, mut values) = (Vec::new(), Vec::new());
        for (at, line) in lines(&block.text) {
            let word = split(line, self.dims, &mut values);
            let word = word.map_err(|error| Error::new(format!("line {}: {error}", block.number_at(at))))?;
            words.push(String::from_utf8_lossy(word).into_owned());
        }
        let data = compact(words.len(), self.dims, values)?;
        Ok(Block { names: Some(words), ..Block::new(data, block.done) })
    }
}

/// The lines that are not empty, each with its place in `text`.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let placed = text
        .split(|&byte| byte == b'\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line.trim_ascii_end())));
    placed.filter(|(_, line)| !line.is_empty())
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok()
}

/// Appends the last `dims` numbers of `line` to `values`, and returns the word before them.
fn split<'a>(line: &'a [u8], dims: usize, values: &mut Vec<f64>) -> Result<&'a [u8]> {
    let (mut cells, before) = (line.rsplitn(dims + 1, is_blank), values.len());
    let value =
        |cell: &[u8]| number(cell).or_else(|| (!cell.is_empty() && is_missing(cell)).then_some(f64::NAN));
    values.extend(cells.by_ref().take(dims).map_while(value));
    let ends_in_value = |word: &[u8]| {
        let mut parts = word.rsplit(is_blank);
        parts.next().is_some_and(|last| last.contains(&b'.') && number(last).is_some())
            && parts.next().is_some()
    };
    match cells.next() {
        Some(word) if values.len() == before + dims && !ends_in_value(word) => {
            values[before..].reverse();
            Ok(word)
        }
        _ => bail!(
            "{:?} is not a word and {dims} numbers; correct it, or check that the file is whole",
            shortened(&String::from_utf8_lossy(line))
        ),
    }
}
