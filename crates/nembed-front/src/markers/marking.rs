//! The values by which groups are told apart, for tables, figures and pages alike.

use std::borrow::Cow;

use nembed::explain::{Contrast, Explanation, Ranking, Words};
use nembed::space::Preprocess;
use nembed::{Blocks, Error, Method, Metric, Observer, Result};
use nembed_plot::{Column as Colors, are_named, prose};

use super::scale::{contrast, feature_values};
use crate::choice::choices;
use crate::input::Input;
use crate::labels::{are_texts, typed};

/// What the markers are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum By {
    /// Words if there are texts and the features have no names that tell anything, as in an embedding.
    #[default]
    Auto,
    /// The input's features.
    Features,
    /// The words of its texts. Without texts, its counts are taken for those of words.
    Words,
}

choices! { By { "auto" => Auto, "features" => Features, "words" => Words } }

/// Features or words, ready to be ranked.
pub struct Marking<'a> {
    /// Counts as they are, intensities after their log or arcsinh, or which texts have which words.
    pub values: Blocks<'a>,
    /// A name for each column of the values.
    pub names: Option<Cow<'a, [String]>>,
    /// How they are compared.
    pub contrast: Contrast,
    /// What the scores are, to follow "by".
    pub score: String,
}

impl<'a> Marking<'a> {
    /// The features of `input` as `method` maps them, or the words of its texts.
    pub fn of(input: &'a Input, method: &Method, by: By, observer: &dyn Observer) -> Result<Self> {
        let has_features = method.metric() != Metric::Precomputed && !input.is_graph;
        let wants_words = match by {
            By::Auto => !has_features || !are_named(input.feature_names, contrast(input, method)),
            by => by == By::Words,
        };
        match wants_words.then(|| texts(input)).flatten() {
            Some(texts) => Ok(Self::of_words(Words::of(&texts, observer)?)),
            None if by == By::Words && has_features && contrast(input, method).is_ratio() => {
                Ok(Self { contrast: Contrast::WordRatio, ..Self::of_features(input, method)? })
            }
            None if by == By::Words => {
                Err(Error::Input("the input has neither texts nor counts of words".into()))
            }
            None if !has_features => {
                Err(Error::Input("markers need features or texts, not distances".into()))
            }
            None => Self::of_features(input, method),
        }
    }

    /// The words of some texts.
    pub fn of_words(words: Words) -> Self {
        let (contrast, score) = (Contrast::WordRatio, "the log2 of their rate ratio".into());
        Self { values: words.data.into(), names: Some(words.names.into()), contrast, score }
    }

    pub(super) fn of_features(input: &'a Input, method: &Method) -> Result<Self> {
        let (preparation, contrast) = (&method.common().preparation, contrast(input, method));
        let score = match preparation.preprocess {
            _ if contrast.is_ratio() => "the log2 of their Poisson rate ratio".into(),
            Preprocess::Log => "the standardized difference of log2(x)".into(),
            Preprocess::Arcsinh { .. } if preparation.cofactors.is_some() => {
                "the standardized difference of the arcsinh".into()
            }
            Preprocess::Arcsinh { cofactor } => {
                format!("the standardized difference of arcsinh(x / {cofactor})")
            }
            _ => "the standardized difference".into(),
        };
        let (values, names) = (feature_values(&input.data, preparation)?, input.feature_names.map(Cow::from));
        Ok(Self { values, names, contrast, score })
    }

    /// The `top` markers of each group of each of the nested `levels`, the coarsest first.
    pub fn rank(&self, levels: &[&[u32]], top: usize, observer: &dyn Observer) -> Result<Vec<Explanation>> {
        Ranking::new(self.contrast, top).of(&self.values, levels, observer)
    }

    /// A feature's name, or else its column counted from 0.
    pub fn name(&self, feature: u32) -> String {
        self.names.as_ref().map_or_else(|| feature.to_string(), |names| names[feature as usize].clone())
    }

    /// The names, unless they are the input's.
    pub fn into_own_names(self) -> Option<Vec<String>> {
        self.names.and_then(|names| if let Cow::Owned(words) = names { Some(words) } else { None })
    }

    /// "words" or "features".
    pub fn noun(&self) -> &'static str {
        if self.contrast == Contrast::WordRatio { "words" } else { "features" }
    }
}

/// Each sample's text, as the page reads it.
pub(crate) fn texts(input: &Input) -> Option<Vec<String>> {
    let labels = input.dataset.iter().flat_map(|dataset| &dataset.labels);
    let columns: Vec<Colors> =
        labels.filter(|column| are_texts(&column.values)).map(|column| typed(column, None)).collect();
    prose(&columns, input.sample_names)
}
