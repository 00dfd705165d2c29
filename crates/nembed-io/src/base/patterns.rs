//! Patterns for the names of columns, which hold however a program divides and capitalizes the words.
//!
//! A pattern is words between blanks, and a list of patterns has commas between them. `*` stands for any number of
//! words, and `+` for one or more. In a word, `#` stands for digits, and `@` for an axis: x, y or z. So `@ centroid *`
//! fits `x_centroid`, `Y.Centroid` and `xCentroid (px)`.

use super::names::words;

pub(crate) struct Patterns(Vec<Vec<&'static str>>);

impl Patterns {
    pub fn new(list: &'static str) -> Self {
        let patterns = list.split(',').map(|pattern| pattern.split_whitespace().collect::<Vec<_>>());
        Self(patterns.filter(|pattern| !pattern.is_empty()).collect())
    }

    /// Whether any of them fits a name of these [`words`].
    pub fn fit(&self, name: &[String]) -> bool {
        self.0.iter().any(|pattern| fits(pattern, name))
    }

    pub fn fit_name(&self, name: &str) -> bool {
        self.fit(&words(name))
    }

    /// For each of them, the first of `names` that it fits, if each fits one.
    pub fn find_each(&self, names: &[Vec<String>]) -> Option<Vec<usize>> {
        self.0.iter().map(|pattern| names.iter().position(|name| fits(pattern, name))).collect()
    }
}

fn fits(pattern: &[&str], name: &[String]) -> bool {
    match (pattern, name) {
        ([], _) => name.is_empty(),
        (["*"], _) => true,
        ([any @ ("*" | "+"), rest @ ..], _) => {
            (usize::from(*any == "+")..=name.len()).any(|skipped| fits(rest, &name[skipped..]))
        }
        ([first, rest @ ..], [word, others @ ..]) => {
            fits_word(first.as_bytes(), word.as_bytes()) && fits(rest, others)
        }
        (_, []) => false,
    }
}

fn fits_word(pattern: &[u8], word: &[u8]) -> bool {
    match (pattern, word) {
        ([b'#', rest @ ..], [b'0'..=b'9', ..]) => {
            fits_word(rest, &word[word.iter().take_while(|byte| byte.is_ascii_digit()).count()..])
        }
        ([b'@', rest @ ..], [b'x'..=b'z', others @ ..]) => fits_word(rest, others),
        ([first, rest @ ..], [letter, others @ ..]) => first == letter && fits_word(rest, others),
        _ => pattern.is_empty() && word.is_empty(),
    }
}
