//! What can describe a group of samples: features that have names, and the words of texts.

use nembed::explain::{Contrast, Words};

use crate::column::{Column, Values};

/// Whether features with these `names` tell a reader anything. Counts are always of things, even if those are numbered.
pub fn are_named(names: Option<&[String]>, contrast: Contrast) -> bool {
    names.is_some_and(|names| contrast.is_ratio() || !are_only_numbered(names))
}

/// Whether `names` differ only by a running number, as the dimensions of an embedding do.
fn are_only_numbered(names: &[String]) -> bool {
    let stem = |name: &String| name.replace(|letter: char| letter.is_ascii_digit(), "");
    let number =
        |name: &String| name.replace(|letter: char| !letter.is_ascii_digit(), "").parse::<usize>().ok();
    let runs_from = |first: usize| names.iter().zip(first..).all(|(name, place)| number(name) == Some(place));
    names.iter().all(|name| stem(name) == stem(&names[0])) && (runs_from(0) || runs_from(1))
}

/// Each sample's texts as one: those of `columns` that are no ids, and its name if most `names` are sentences.
pub fn prose(columns: &[Column], names: Option<&[String]>) -> Option<Vec<String>> {
    /// So many words, or letters without a space, are more than a name.
    const SENTENCE: usize = 4;
    const UNSPACED_SENTENCE: usize = 10;
    let is_sentence = |name: &String| match name.split_whitespace().count() {
        1 => Words::are_in(name) && name.chars().count() >= UNSPACED_SENTENCE,
        words => words >= SENTENCE,
    };
    let mostly = |texts: &[String], test: &dyn Fn(&String) -> bool| {
        let given = || texts.iter().filter(|text| !text.is_empty());
        2 * given().filter(|text| test(text)).count() > given().count()
    };
    let texts = columns.iter().filter_map(|column| match &column.values {
        Values::Texts(texts) if mostly(texts, &|text| Words::are_in(text)) => Some(&texts[..]),
        _ => None,
    });
    let texts = Vec::from_iter(texts.chain(names.filter(|names| mostly(names, &is_sentence))));
    let joined = |row: usize| {
        Vec::from_iter(texts.iter().filter_map(|texts| Some(texts.get(row)?.as_str()))).join(" ")
    };
    Some((0..texts.first()?.len()).map(joined).collect())
}
