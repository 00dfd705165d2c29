//! The keywords of a TEXT segment.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::base::error::{bail, shortened};
use crate::base::{Result, decode};

/// The standard's keyword for the spillover matrix, and those of older software.
pub(super) const SPILLOVER: [&str; 4] = ["$SPILLOVER", "SPILL", "$SPILL", "SPILLOVER"];

/// What stands before a channel's number in the keywords of the standard, of instruments, of flowCore and of nembed.
const CHANNEL_PREFIXES: [&str; 6] = ["$P", "P", "#P", "@P", "FLOWCORE_$P", "NEMBED_P"];

#[derive(Clone, Default)]
pub(super) struct Keywords {
    /// Each keyword in upper case, with its own spelling and its value.
    pairs: BTreeMap<String, (String, String)>,
    /// How the first name of a channel that is not UTF-8 was read.
    pub notes: Vec<String>,
}

impl Keywords {
    /// Adds the new keywords of a segment. Its first byte is the delimiter, and two in a row stand for one.
    ///
    /// Instruments that write FCS 2.0, which `is_old` says, leave so many values empty that two after a keyword end it.
    pub fn add(&mut self, segment: &[u8], is_old: bool) {
        let Some((&delimiter, mut rest)) = segment.split_first() else { return };
        while let Some(keyword) = take_keyword(&mut rest, delimiter, is_old) {
            // An instrument and a later tool may each have written in their own encoding.
            let text = |bytes: &[u8]| {
                let (text, notes) = decode::text(bytes);
                (text.trim_matches([' ', '\t', '\r', '\n', '\0']).to_owned(), notes)
            };
            let (keyword, mut value) = (text(&keyword).0, Vec::new());
            while let [byte, more @ ..] = rest {
                rest = more;
                if *byte == delimiter {
                    // Old instruments write empty values, which the standard forbids.
                    let Some(more) = more.strip_prefix(&[delimiter]).filter(|_| !value.is_empty()) else {
                        break;
                    };
                    rest = more;
                }
                value.push(*byte);
            }
            // Some instruments keep a zip archive in the supplemental TEXT.
            if keyword.contains(char::is_control) {
                continue;
            }
            let (upper, (value, notes)) = (keyword.to_ascii_uppercase(), text(&value));
            if self.notes.is_empty() && upper.starts_with("$P") && upper.ends_with(['N', 'S']) {
                self.notes = notes;
            }
            self.pairs.entry(upper).or_insert((keyword, value));
        }
    }

    /// The segment that holds them. Its delimiter is a form feed, so that no reader has anything to unescape.
    pub fn to_segment(&self) -> String {
        const DELIMITER: char = '\x0c';
        let pairs = self.pairs.values().filter(|(keyword, value)| !keyword.is_empty() && !value.is_empty());
        let mut segment = String::from(DELIMITER);
        for word in pairs.flat_map(|(keyword, value)| [keyword, value]) {
            // R cannot hold a NUL in a string.
            segment
                .extend(word.chars().map(|char| if [DELIMITER, '\0'].contains(&char) { ' ' } else { char }));
            // FlowIO removes every dollar sign, and would lose its place at a word that is then empty.
            segment.extend(word.chars().all(|char| char == '$').then_some(' '));
            segment.push(DELIMITER);
        }
        segment
    }

    pub fn set(&mut self, keyword: &str, value: impl ToString) {
        self.pairs.insert(keyword.to_ascii_uppercase(), (keyword.into(), value.to_string()));
    }

    /// Keeps those for which `keep` of the keyword, in upper case, and its value is true.
    pub fn retain(&mut self, keep: impl Fn(&str, &str) -> bool) {
        self.pairs.retain(|keyword, (_, value)| keep(keyword, value));
    }

    pub fn remove(&mut self, keyword: &str) {
        self.pairs.remove(keyword);
    }

    /// The keywords about channel `number`, as their spellings before and after the number, and their values.
    pub fn of_channel(&self, number: usize) -> impl Iterator<Item = (&str, &str, &str)> {
        let candidates = CHANNEL_PREFIXES.iter().flat_map(move |prefix| {
            let start = format!("{prefix}{number}");
            self.pairs.range(start.clone()..).take_while(move |(keyword, _)| keyword.starts_with(&start))
        });
        candidates.filter_map(move |(_, (keyword, value))| {
            let (prefix, _, ending) = channel_parts(keyword).filter(|parts| parts.1 == number)?;
            Some((prefix, ending, value.as_str()))
        })
    }

    /// The value of a keyword that is given in upper case.
    pub fn get(&self, keyword: &str) -> Option<&str> {
        self.pairs.get(keyword).map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    /// Whether a keyword has `value`, in any letter case.
    pub fn is(&self, keyword: &str, value: &str) -> bool {
        self.get(keyword).is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    pub fn parse<T: FromStr>(&self, keyword: &str) -> Option<T> {
        self.get(keyword)?.parse().ok()
    }

    pub fn require<T: FromStr>(&self, keyword: &str) -> Result<T> {
        match (self.parse(keyword), self.get(keyword)) {
            (Some(value), _) => Ok(value),
            (None, Some(value)) => {
                bail!("the FCS keyword {keyword} has the malformed value {:?}", shortened(value))
            }
            (None, None) => bail!("the FCS keyword {keyword} is missing"),
        }
    }
}

/// A keyword about one channel, as what stands before its number, the number and the rest.
fn channel_parts(keyword: &str) -> Option<(&str, usize, &str)> {
    let (prefix, rest) = keyword.split_at(keyword.find(|char: char| char.is_ascii_digit())?);
    let (number, ending) =
        rest.split_at(rest.find(|char: char| !char.is_ascii_digit()).unwrap_or(rest.len()));
    let is_known = CHANNEL_PREFIXES.iter().any(|known| known.eq_ignore_ascii_case(prefix));
    (is_known && !ending.contains(' ')).then_some((prefix, number.parse().ok()?, ending))
}

pub(super) fn is_about_a_channel(keyword: &str) -> bool {
    channel_parts(keyword).is_some()
}

/// Takes a keyword and the delimiter that ends it from the start of `rest`.
fn take_keyword(rest: &mut &[u8], delimiter: u8, is_old: bool) -> Option<Vec<u8>> {
    // Two delimiters beside a keyword that decides the values are an empty value, as no such keyword has one.
    let matters = |word: &[u8]| {
        let starts = |known: &&str| {
            word.get(..known.len()).is_some_and(|start| start.eq_ignore_ascii_case(known.as_bytes()))
        };
        ["$", "TRANSFORMATION", "FCSVERSION", "FLOWCORE_"].iter().chain(&SPILLOVER).any(starts)
    };
    let mut keyword = Vec::new();
    loop {
        let end = rest.iter().position(|&byte| byte == delimiter)?;
        keyword.extend(&rest[..end]);
        *rest = &rest[end + 1..];
        match rest.strip_prefix(&[delimiter]) {
            Some(more) if !(is_old || end == 0 || more.is_empty() || matters(&keyword) || matters(more)) => {
                keyword.push(delimiter);
                *rest = more;
            }
            _ => return Some(keyword),
        }
    }
}
