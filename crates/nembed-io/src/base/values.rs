//! The values of a column, each kind kept exactly as it is.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use super::error::{Result, bail};

/// The values of a [`Column`](crate::Column).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Text; empty where it is missing.
    Text(Vec<String>),
    /// Numbers; NaN where one is missing.
    Numbers(Vec<f64>),
    /// Whole numbers, digit for digit.
    Integers(Vec<Option<i64>>),
    /// Whole numbers that may be too large for [`Values::Integers`].
    Unsigned(Vec<Option<u64>>),
    /// True or false.
    Booleans(Vec<Option<bool>>),
    /// Classes from a list.
    Categories(Categories),
}

/// Classes from a list, as in pandas' `Categorical` and R's `factor`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Categories {
    levels: Vec<String>,
    codes: Vec<Option<u32>>,
    ordered: bool,
    colors: Vec<(String, String)>,
}

impl Categories {
    /// Each of `codes` is a place in `levels`.
    pub fn new(levels: Vec<String>, codes: Vec<Option<u32>>, ordered: bool) -> Result<Self> {
        if let Some(code) = codes.iter().flatten().find(|&&code| code as usize >= levels.len()) {
            bail!("a column has the code {code} but only {} categories", levels.len());
        }
        Ok(Self { levels, codes, ordered, colors: Vec::new() })
    }

    /// The same classes with a color for each level in turn, as AnnData keeps them in `uns`. Like scanpy, it does
    /// without a list that is too short, which is left over from other levels.
    pub fn with_colors(self, colors: &[String]) -> Self {
        let colors = if colors.len() < self.levels.len() { &[] } else { colors };
        Self { colors: self.levels.iter().cloned().zip(colors.iter().cloned()).collect(), ..self }
    }

    /// The classes of `text`. Those that `levels` lacks follow it, in the order in which they first come.
    pub(crate) fn encode(mut levels: Vec<String>, text: Vec<String>, ordered: bool) -> Self {
        let mut known: HashMap<String, u32> = levels.iter().cloned().zip(0..).collect();
        let code = |cell: String| {
            (!cell.is_empty()).then(|| {
                *known.entry(cell).or_insert_with_key(|cell| {
                    levels.push(cell.clone());
                    levels.len() as u32 - 1
                })
            })
        };
        let codes = text.into_iter().map(code).collect();
        Self { levels, codes, ordered, colors: Vec::new() }
    }

    /// The names of the classes, in the file's order. Some may have no sample.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each sample's place in [`Categories::levels`].
    pub fn codes(&self) -> &[Option<u32>] {
        &self.codes
    }

    /// The levels that have a color of their own, each with that color as its source wrote it.
    pub fn colors(&self) -> &[(String, String)] {
        &self.colors
    }

    /// Whether the levels are ranks.
    pub fn is_ordered(&self) -> bool {
        self.ordered
    }

    fn level_at(&self, row: usize) -> Option<&String> {
        Some(&self.levels[at(&self.codes, row)? as usize])
    }

    fn append(&mut self, mut more: Self) {
        if self.colors != more.colors {
            more.colors.retain(|(level, _)| self.colors.iter().all(|known| known.0 != *level));
            self.colors.append(&mut more.colors);
        }
        if self.levels == more.levels {
            return self.codes.extend(more.codes);
        }
        let merged = Self::encode(std::mem::take(&mut self.levels), more.levels, self.ordered);
        self.codes.extend(more.codes.into_iter().map(|code| merged.codes[code? as usize]));
        self.levels = merged.levels;
    }
}

impl Values {
    /// The narrowest kind that loses nothing of `text`: `007` stays text, and so do `1.1` and `1.10` together.
    pub fn from_text(text: Vec<String>) -> Self {
        if text.iter().all(|cell| is_missing(cell.as_bytes())) {
            return Self::Text(text);
        }
        let truth = |cell: &str| TRUTHS.iter().position(|&word| word == cell).map(|place| place == 1);
        (parsed(&text, whole).map(Self::Integers))
            .or_else(|| parsed(&text, whole).map(Self::Unsigned))
            .or_else(|| parsed(&text, truth).map(Self::Booleans))
            .or_else(|| decimals(&text).map(Self::Numbers))
            .unwrap_or(Self::Text(text))
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Integers(integers) => integers.len(),
            Self::Unsigned(integers) => integers.len(),
            Self::Booleans(truths) => truths.len(),
            Self::Categories(categories) => categories.codes.len(),
        }
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `row` has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Text(text) => text.get(row).is_none_or(String::is_empty),
            Self::Categories(categories) => categories.level_at(row).is_none(),
            _ => self.number_at(row).is_nan(),
        }
    }

    /// One value as text; empty if it is missing.
    pub fn text_at(&self, row: usize) -> String {
        let text = match self {
            Self::Text(text) => text.get(row).cloned(),
            Self::Numbers(_) => Some(format_number(self.number_at(row))),
            Self::Integers(integers) => at(integers, row).map(|integer| integer.to_string()),
            Self::Unsigned(integers) => at(integers, row).map(|integer| integer.to_string()),
            Self::Booleans(truths) => at(truths, row).map(|truth| TRUTHS[usize::from(truth)].into()),
            Self::Categories(categories) => categories.level_at(row).cloned(),
        };
        text.unwrap_or_default()
    }

    /// Every value as text.
    pub fn to_text(&self) -> Vec<String> {
        (0..self.len()).map(|row| self.text_at(row)).collect()
    }

    pub(crate) fn into_text(self) -> Vec<String> {
        match self {
            Self::Text(text) => text,
            other => other.to_text(),
        }
    }

    /// The nearest double to each value, with NaN for a missing one and 1 for true. `None` for text and categories.
    pub fn to_numbers(&self) -> Option<Vec<f64>> {
        let has_numbers = !matches!(self, Self::Text(_) | Self::Categories(_));
        has_numbers.then(|| (0..self.len()).map(|row| self.number_at(row)).collect())
    }

    fn number_at(&self, row: usize) -> f64 {
        let number = match self {
            Self::Numbers(numbers) => numbers.get(row).copied(),
            Self::Integers(integers) => at(integers, row).map(|integer| integer as f64),
            Self::Unsigned(integers) => at(integers, row).map(|integer| integer as f64),
            Self::Booleans(truths) => at(truths, row).map(f64::from),
            Self::Text(_) | Self::Categories(_) => None,
        };
        number.unwrap_or(f64::NAN)
    }

    /// The values of `rows`, with a missing one for each `None`.
    pub fn select(&self, rows: &[Option<usize>]) -> Self {
        fn pick<T: Clone>(values: &[T], rows: &[Option<usize>], missing: T) -> Vec<T> {
            rows.iter().map(|row| row.and_then(|row| values.get(row)).unwrap_or(&missing).clone()).collect()
        }
        match self {
            Self::Text(text) => Self::Text(pick(text, rows, String::new())),
            Self::Numbers(numbers) => Self::Numbers(pick(numbers, rows, f64::NAN)),
            Self::Integers(integers) => Self::Integers(pick(integers, rows, None)),
            Self::Unsigned(integers) => Self::Unsigned(pick(integers, rows, None)),
            Self::Booleans(truths) => Self::Booleans(pick(truths, rows, None)),
            Self::Categories(Categories { levels, codes, ordered, colors }) => Self::Categories(Categories {
                levels: levels.clone(),
                codes: pick(codes, rows, None),
                ordered: *ordered,
                colors: colors.clone(),
            }),
        }
    }

    /// `count` missing values of the same kind.
    pub fn missing(&self, count: usize) -> Self {
        self.select(&vec![None; count])
    }

    /// Appends `more`. Where the kinds differ, the result is numbers if that rounds nothing, and otherwise text.
    pub fn append(&mut self, more: Self) {
        let is_blank = |values: &Self| (0..values.len()).all(|row| values.is_missing(row));
        match (&mut *self, more) {
            (Self::Text(text), Self::Text(more)) => text.extend(more),
            (Self::Numbers(numbers), Self::Numbers(more)) => numbers.extend(more),
            (Self::Integers(integers), Self::Integers(more)) => integers.extend(more),
            (Self::Unsigned(integers), Self::Unsigned(more)) => integers.extend(more),
            (Self::Booleans(truths), Self::Booleans(more)) => truths.extend(more),
            (Self::Categories(categories), Self::Categories(more)) => categories.append(more),
            (values, more) if is_blank(&more) => values.append(values.missing(more.len())),
            (values, more) if is_blank(values) => {
                *values = more.missing(values.len());
                values.append(more);
            }
            (Self::Text(text), more) => text.extend(more.into_text()),
            (values, more) if more.fits_doubles() && values.fits_doubles() => {
                if !matches!(values, Self::Numbers(_)) {
                    *values = Self::Numbers(values.to_numbers().unwrap_or_default());
                }
                values.append(Self::Numbers(more.to_numbers().unwrap_or_default()));
            }
            (values, more) => *values = Self::Text([values.to_text(), more.into_text()].concat()),
        }
    }

    /// Whether the values are numbers that doubles hold exactly.
    pub(crate) fn fits_doubles(&self) -> bool {
        match self {
            Self::Numbers(_) => true,
            Self::Integers(_) | Self::Unsigned(_) => {
                !(0..self.len()).any(|row| self.number_at(row).abs() >= EXACT_INTEGERS)
            }
            _ => false,
        }
    }

    /// About how much memory the values take.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text_bytes(text),
            Self::Integers(_) | Self::Unsigned(_) => size_of::<Option<u64>>() * self.len(),
            _ => size_of::<f64>() * self.len(),
        }
    }
}

/// From 2⁵³ on, several integers share a double.
pub(crate) const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

const TRUTHS: [&str; 2] = ["False", "True"];

/// Whether `cell` is one of the usual spellings of a missing value.
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    ["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "?", ".", "\\n"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn text_bytes(text: &[String]) -> usize {
    const SMALLEST_ALLOCATION: usize = 32;
    text.iter().map(|cell| size_of::<String>() + cell.len().max(SMALLEST_ALLOCATION)).sum()
}

fn at<T: Copy>(values: &[Option<T>], row: usize) -> Option<T> {
    *values.get(row)?
}

/// Every cell through `parse`, if it takes all that are not missing.
fn parsed<T>(text: &[String], parse: impl Fn(&str) -> Option<T>) -> Option<Vec<Option<T>>> {
    text.iter()
        .map(|cell| if is_missing(cell.as_bytes()) { Some(None) } else { parse(cell).map(Some) })
        .collect()
}

/// The integer that is spelled exactly as `cell`.
fn whole<T: FromStr + ToString>(cell: &str) -> Option<T> {
    cell.parse().ok().filter(|integer: &T| integer.to_string() == cell)
}

fn decimals(text: &[String]) -> Option<Vec<f64>> {
    let number = |cell: &str| match cell.as_bytes() {
        [b'+', ..] | [b'0', b'0'..=b'9', ..] => None,
        _ => cell.parse().ok().filter(|value: &f64| value.abs() < EXACT_INTEGERS),
    };
    let numbers = parsed(text, number)?;
    let spellings: HashSet<_> = text.iter().filter(|cell| !is_missing(cell.as_bytes())).collect();
    let distinct: HashSet<_> = numbers.iter().flatten().map(|number| number.to_bits()).collect();
    (distinct.len() == spellings.len())
        .then(|| numbers.iter().map(|number| number.unwrap_or(f64::NAN)).collect())
}

fn format_number(value: f64) -> String {
    match value {
        _ if value.is_nan() => String::new(),
        // A widened f32 would otherwise show nine digits of noise.
        _ if value.fract() != 0.0 && f64::from(value as f32) == value => (value as f32).to_string(),
        _ => value.to_string(),
    }
}
