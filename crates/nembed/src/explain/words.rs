//! The words of texts in any language, as features.

use std::collections::HashMap;

use unicode_script::{Script, UnicodeScript};

use super::segmenting::{Segmenter, is_mark};
use crate::parallel::Parallel;
use crate::{Csr, Data, Observer, Progress, Result, Stage};

/// A word that fewer texts have cannot describe a group.
const FEWEST_TEXTS: u32 = 2;
/// Where words end is learned from about this many bytes of text, which hold 700,000 Chinese letters.
const LEARNING_BYTES: usize = 1 << 21;
/// How many texts one task reads.
const TASK_TEXTS: usize = 2048;

/// Which texts have which words.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Words {
    /// A row for each text and a column for each word, with 1 where the text has the word.
    pub data: Data<'static>,
    /// The words in lower case, sorted.
    pub names: Vec<String>,
}

impl Words {
    /// Whether `text` has several words, unlike an id or a name.
    pub fn are_in(text: &str) -> bool {
        let is_unspaced =
            |letter| matches!(Writing::of(letter, Writing::Gap), Writing::Unspaced | Writing::Katakana);
        text.trim().contains(char::is_whitespace) || text.chars().any(is_unspaced)
    }

    /// The words of two or more letters that several `texts` have. Chinese, Japanese, Thai, Lao, Khmer and Burmese
    /// are cut into words by what the texts themselves show.
    pub fn of(texts: &[impl AsRef<str> + Sync], observer: &dyn Observer) -> Result<Self> {
        let (segmenter, progress) = (segmenter(texts), Progress::new(observer, Stage::Score, texts.len()));
        let read = |texts: &[_]| progress.advance(texts.len()).map(|()| Chapter::read(texts, &segmenter));
        let chapters = texts.chunks(TASK_TEXTS).par_try_map(read)?;
        let mut users = HashMap::<&str, u32>::new();
        for (word, count) in chapters.iter().flat_map(|chapter| &chapter.words) {
            *users.entry(word).or_default() += count;
        }
        let mut names =
            Vec::from_iter(users.into_iter().filter(|user| user.1 >= FEWEST_TEXTS).map(|user| user.0));
        names.sort_unstable();
        let (mut offsets, mut indices) = (vec![0], Vec::new());
        for chapter in &chapters {
            let column =
                |(word, _): &(String, u32)| names.binary_search(&word.as_str()).ok().map(|col| col as u32);
            let columns = Vec::from_iter(chapter.words.iter().map(column));
            for text in &chapter.texts {
                let start = indices.len();
                indices.extend(text.iter().filter_map(|&word| columns[word as usize]));
                indices[start..].sort_unstable();
                offsets.push(indices.len() as u64);
            }
            progress.check()?;
        }
        let ones = vec![1.0; indices.len()];
        let data = Csr::from_sorted(names.len(), offsets, indices, ones).into();
        Ok(Self { data, names: names.into_iter().map(String::from).collect() })
    }
}

/// Some texts, read by themselves.
#[derive(Default)]
struct Chapter {
    /// Each word, and how many texts have it.
    words: Vec<(String, u32)>,
    /// The distinct words of each text.
    texts: Vec<Vec<u32>>,
}

impl Chapter {
    fn read(texts: &[impl AsRef<str>], segmenter: &Segmenter) -> Self {
        let (mut chapter, mut known) = (Self::default(), HashMap::<String, u32>::new());
        for text in texts {
            let mut own = Vec::new();
            let mut add = |word: &str| {
                own.push(known.get(word).copied().unwrap_or_else(|| {
                    chapter.words.push((word.into(), 0));
                    *known.entry(word.into()).or_insert(chapter.words.len() as u32 - 1)
                }));
            };
            // Lowering the Turkish İ leaves its dot behind as a mark.
            for_each_run(
                &text.as_ref().to_lowercase().replace("i\u{307}", "i"),
                |run, writing| match writing {
                    Writing::Unspaced => segmenter.cut(run, &mut add),
                    _ if run.starts_with(char::is_alphabetic) && run.chars().nth(1).is_some() => add(run),
                    _ => {}
                },
            );
            own.sort_unstable();
            own.dedup();
            own.iter().for_each(|&word| chapter.words[word as usize].1 += 1);
            chapter.texts.push(own);
        }
        chapter
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    /// Not a letter or a digit.
    Gap,
    Spaced,
    /// Japanese loanwords, which the change of script sets off.
    Katakana,
    Unspaced,
}

impl Writing {
    /// That of `letter`, after a letter of the kind `before`.
    fn of(letter: char, before: Self) -> Self {
        use Script::{Han, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai};
        match letter {
            _ if letter.is_ascii() => {
                if letter.is_ascii_alphanumeric() {
                    Self::Spaced
                } else {
                    Self::Gap
                }
            }
            // The joiners of Persian and Indic words, and the long vowel of Japanese.
            '\u{200c}' | '\u{200d}' | 'ー' | 'ｰ' => before,
            _ if is_mark(letter) => before,
            _ if !letter.is_alphanumeric() => Self::Gap,
            _ => match letter.script() {
                Han | Hiragana | Khmer | Lao | Myanmar | Thai => Self::Unspaced,
                Katakana => Self::Katakana,
                _ => Self::Spaced,
            },
        }
    }
}

/// Calls `visit` with each stretch of letters of one kind of writing.
fn for_each_run<'a>(text: &'a str, mut visit: impl FnMut(&'a str, Writing)) {
    let (mut start, mut current) = (0, Writing::Gap);
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        let writing = Writing::of(letter, current);
        if writing != current {
            if current != Writing::Gap {
                visit(&text[start..at], current);
            }
            (start, current) = (at, writing);
        }
    }
}

/// Learns from texts that are spread evenly over those that may need it.
fn segmenter(texts: &[impl AsRef<str>]) -> Segmenter {
    let foreign = || texts.iter().map(AsRef::as_ref).filter(|text| !text.is_ascii());
    let step = foreign().map(str::len).sum::<usize>().div_ceil(LEARNING_BYTES).max(1);
    let mut runs = Vec::new();
    for text in foreign().step_by(step) {
        for_each_run(text, |run, writing| runs.extend((writing == Writing::Unspaced).then_some(run)));
    }
    Segmenter::learn(&runs)
}
