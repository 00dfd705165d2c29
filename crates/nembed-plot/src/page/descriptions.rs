//! The names that the engine gives to a page's clusters, which are those of the tables.

use std::collections::HashMap;

use nembed::explain::{Contrast, Ranking, Words};
use nembed::samples::UNLABELED;
use nembed::{Blocks, Silent};
use serde_json::Value;

use super::parts::Page;
use super::sources::are_named;
use crate::column::{Column, are_numbered};

/// The page names no more classes than this.
const MOST_CLASSES: usize = 1000;
/// As many markers as a name has.
const TOP: usize = 3;

/// For the levels of clusters and for leading classes that only have numbers: by each source, each class's name.
/// Each costs a pass over the data, so the page itself describes any other column when it is chosen.
pub fn describe_classes<'a>(
    page: &Page<'a>,
    features: Option<(&Blocks, Contrast)>,
    words: Option<&Words>,
) -> HashMap<&'a str, Value> {
    let named =
        features.zip(page.feature_names).filter(|((_, contrast), names)| are_named(Some(names), *contrast));
    let sources = [
        named.map(|((data, contrast), names)| ("features", data.view(), contrast, names)),
        words.map(|words| ("words", words.data.view().into(), Contrast::WordRatio, &words.names[..])),
    ];
    let leading = page.columns.iter().find(|column| column.codes().is_some());
    let leading = leading.filter(|column| column.class_names().is_some_and(are_numbered));
    let called = |name: &String| page.columns.iter().find(|column| column.name == *name);
    let hierarchies = page.hierarchies.iter().map(|names| Vec::from_iter(names.iter().filter_map(called)));
    let mut descriptions = HashMap::<&str, Value>::new();
    for mut columns in hierarchies.chain([Vec::from_iter(leading)]) {
        columns.retain(|column| has_numbers(column) && !descriptions.contains_key(&column.name[..]));
        let codes = Vec::from_iter(columns.iter().map(|column| codes_of(column)));
        let levels = Vec::from_iter(codes.iter().map(Vec::as_slice));
        for &(source, ref data, contrast, names) in sources.iter().flatten().filter(|_| !levels.is_empty()) {
            let rank = |levels: &[&[u32]]| Ranking::new(contrast, TOP).of(data, levels, &Silent).ok();
            // Levels that are not nested, as predicted or renamed ones may be, cannot share a walk.
            let each = || levels.chunks(1).map(|level| rank(level)?.pop()).collect();
            for (column, found) in columns.iter().zip(rank(&levels).or_else(each).unwrap_or_default()) {
                let mut own = vec![String::new(); column.class_names().map_or(0, <[_]>::len)];
                for group in &found.groups {
                    own[group.label as usize] =
                        group.name(contrast, |feature| names[feature as usize].clone());
                }
                descriptions.entry(&column.name).or_default()[source] = own.into();
            }
        }
    }
    descriptions
}

/// Whether some class of `column` has only a number.
fn has_numbers(column: &Column) -> bool {
    column.class_names().is_some_and(|names| names.len() <= MOST_CLASSES && names.chunks(1).any(are_numbered))
}

fn codes_of(column: &Column) -> Vec<u32> {
    let classes = column.class_names().map_or(0, <[_]>::len) as u32;
    column
        .codes()
        .unwrap_or_default()
        .iter()
        .map(|&code| if code < classes { code } else { UNLABELED })
        .collect()
}
