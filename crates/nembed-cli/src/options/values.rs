//! The words and numbers that options take.

use std::fmt::{self, Display};
use std::mem::discriminant;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use nembed::forces::Repulsion;
use nembed::neighbors::Search;
use nembed::{Metric, Start};
use nembed_io::Orientation;
use nembed_plot::Format;

/// A setting that is picked by a word.
pub trait Choice: Copy + Send + Sync + 'static {
    fn words() -> Vec<(&'static str, Self)>;

    fn is(self, other: Self) -> bool {
        discriminant(&self) == discriminant(&other)
    }

    fn word(self) -> &'static str {
        Self::words().into_iter().find(|pair| self.is(pair.1)).map_or("", |pair| pair.0)
    }

    /// Python's spelling has underscores, and a command line's has hyphens; both are taken.
    fn from_word(word: &str) -> Option<Self> {
        let word = word.to_lowercase().replace('-', "_");
        Self::words().into_iter().find(|pair| pair.0 == word).map(|pair| pair.1)
    }
}

/// A parser that lists the words in the help, in errors and in shell completions.
pub fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    let hyphenated =
        |word: &str| ["barnes-hut", "weight-exp"].into_iter().find(|alias| alias.replace('-', "_") == word);
    let words = T::words().into_iter().map(|(word, _)| PossibleValue::new(word).aliases(hyphenated(word)));
    PossibleValuesParser::new(words).try_map(|word| T::from_word(&word).ok_or("unknown word"))
}

impl Choice for Metric {
    fn words() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|metric| (metric.name(), metric)).into()
    }
}

/// p-SNE's name for a metric.
#[derive(Debug, Clone, Copy)]
pub struct Divergence(pub Metric);

impl Choice for Divergence {
    fn words() -> Vec<(&'static str, Self)> {
        vec![("adjusted", Self(Metric::Adjusted)), ("kl", Self(Metric::POISSON))]
    }

    fn is(self, other: Self) -> bool {
        self.0.is(other.0)
    }
}

macro_rules! choices {
    ($($kind:ty { $($word:literal => $variant:ident),* })*) => {$(
        impl Choice for $kind {
            fn words() -> Vec<(&'static str, Self)> {
                vec![$(($word, Self::$variant)),*]
            }
        }
    )*};
}

choices! {
    Start { "pca" => Pca, "spectral" => Spectral, "random" => Random, "student_t" => StudentT }
    Search { "auto" => Auto, "exact" => Exact, "approximate" => Approximate }
    Repulsion { "auto" => Auto, "exact" => Exact, "barnes_hut" => BarnesHut, "fft" => Fft }
    Orientation { "rows" => Rows, "columns" => Columns }
    Format { "png" => Png, "svg" => Svg }
    Transform { "none" => None, "lognorm" => LogNorm, "arcsinh" => Arcsinh }
    Mode { "perplexity" => Perplexity, "weight_exp" => WeightExp }
}

/// `--preprocess`, before the input has settled the cofactor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transform {
    None,
    LogNorm,
    Arcsinh,
}

/// `--s-mode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Perplexity,
    WeightExp,
}

/// `--init`.
#[derive(Debug, Clone)]
pub enum Init {
    Computed(Start),
    File(PathBuf),
}

impl FromStr for Init {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let file = || PathBuf::from(text).exists().then(|| Self::File(text.into()));
        Start::from_word(text).map(Self::Computed).or_else(file).ok_or_else(|| {
            let words: Vec<_> = Start::words().into_iter().map(|pair| pair.0).collect();
            format!("there is no such file; give {} or a file with a map", words.join(", "))
        })
    }
}

/// A number, or `auto` to leave it to the engine.
#[derive(Debug, Clone, Copy)]
pub struct Auto<T>(pub Option<T>);

impl<T: FromStr<Err: Display>> FromStr for Auto<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = (text != "auto").then(|| text.parse()).transpose();
        number.map(Self).map_err(|error| format!("{error}; give a number or auto"))
    }
}

impl<T: Display> Display for Auto<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Some(number) => number.fmt(formatter),
            None => formatter.write_str("auto"),
        }
    }
}
