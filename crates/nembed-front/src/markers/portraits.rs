//! What a table of clusters says about each: its top features and, for texts, a name and typical documents.

use nembed::explain::{Contrast, Words};
use nembed::{Method, Metric, Observer, Result};
use nembed_plot::are_named;

use super::marking::{Marking, texts};
use crate::input::Input;

/// How many features are listed, and how many typical texts.
const FEATURES: usize = 5;
const TYPICAL: usize = 3;
/// A typical text is judged by this many of its group's words, so that it is not merely one with the first.
const WORDS: usize = 20;

/// One group.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Portrait {
    /// Its top markers, the best first. A measurement's name is followed by ↑ or ↓.
    pub features: Vec<String>,
    /// For texts and counts of words, its three best words between commas. It is empty if no word marks the group.
    pub name: Option<String>,
    /// For texts and counts of words, the rows of its most typical samples.
    pub typical: Vec<u32>,
    /// The texts of those rows, where the input has texts.
    pub documents: Vec<String>,
}

/// A portrait for each number from 0 to the highest in each of the nested `levels`, the coarsest level first.
pub fn portraits(
    input: &Input,
    method: &Method,
    levels: &[&[u32]],
    observer: &dyn Observer,
) -> Result<Vec<Vec<Portrait>>> {
    let count =
        |labels: &[u32]| labels.iter().filter_map(|label| label.checked_add(1)).max().unwrap_or(0) as usize;
    let mut portraits = Vec::from_iter(levels.iter().map(|labels| vec![Portrait::default(); count(labels)]));
    let has_features = method.metric() != Metric::Precomputed && !input.is_graph;
    let (features, texts) =
        (has_features.then(|| Marking::of_features(input, method)).transpose()?, texts(input));
    let features = features.filter(|own| texts.is_none() || are_named(input.feature_names, own.contrast));
    let lacks_words = features.as_ref().is_none_or(|features| features.contrast != Contrast::WordRatio);
    let words = texts.as_ref().filter(|_| lacks_words).map(|texts| Words::of(texts, observer)).transpose()?;
    // Named features come last, since they are then the markers, and the words only name the group.
    for marking in words.map(Marking::of_words).into_iter().chain(features) {
        let are_words = marking.contrast == Contrast::WordRatio;
        let name = |feature: u32| marking.name(feature);
        let found = marking.rank(levels, if are_words { WORDS } else { FEATURES }, observer)?;
        for ((found, labels), portraits) in found.iter().zip(levels).zip(&mut portraits) {
            for group in &found.groups {
                portraits[group.label as usize].features =
                    group.telling(marking.contrast, name).take(FEATURES).collect();
            }
            if are_words {
                for (group, typical) in
                    found.groups.iter().zip(found.typical(&marking.values.whole()?, labels, TYPICAL)?)
                {
                    let portrait = &mut portraits[group.label as usize];
                    portrait.name = Some(group.name(marking.contrast, name));
                    let text = |&row: &u32| Some(texts.as_ref()?[row as usize].clone());
                    (portrait.documents, portrait.typical) =
                        (typical.iter().filter_map(text).collect(), typical);
                }
            }
        }
    }
    Ok(portraits)
}
