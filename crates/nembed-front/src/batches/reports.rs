//! What is said about a correction: how the batches mix, and what it did to the labels.

use std::collections::{HashMap, HashSet};

use nembed::samples::{Annotations, Labels, UNLABELED};
use nembed::space::{BETWEEN_COLUMNS, FILE_COLUMN};
use nembed::{Neighborhood, Points, Result};
use nembed_io::Part;

use crate::labels::{self, Columns};
use crate::words::listed;

/// Inputs that mix less than this are said not to mix.
const APART: f64 = 0.5;
/// A label goes with the batches if they explain this share of its variation, as when each holds three quarters of one of
/// two classes.
const CONFOUNDED: f64 = 0.25;
/// The correction has mixed a label if its mixing rose by this much, which is ten times the error of the measurement.
const MIXED: f32 = 0.1;

/// How the corrected batches mixed before and after. Without a correction, a hint if the joined `parts` do not mix.
pub fn summary(neighborhood: &Neighborhood, parts: &[Part]) -> Result<Option<String>> {
    let points = neighborhood.points();
    if let Annotations { batches: Some(batches), preserved, .. } = points.annotations() {
        let within = preserved
            .as_ref()
            .map(|preserved| format!(" within each {}", preserved.name))
            .unwrap_or_default();
        return Ok(points.space().mixing().map(|mixing| {
            let (count, name, before, after) = (batches.classes.len(), &batches.name, mixing.before, mixing.after);
            format!("corrected {count} batches ({name}){within}; mixing was {before:.2} and is now {after:.2}, where random mixing gives 1")
        }));
    }
    let Some(files) = of_parts(parts) else { return Ok(None) };
    let mixing = neighborhood.mixing(&files)?;
    Ok((mixing < APART).then(|| {
        format!(
            "the {} inputs do not mix (mixing {mixing:.2}, where random mixing gives 1); if they are batches, \
             --batch file corrects them, and --preserve keeps a condition that differs between them",
            parts.len()
        )
    }))
}

/// The input of each sample, if several `parts` were joined.
pub(crate) fn of_parts(parts: &[Part]) -> Option<Labels> {
    (parts.len() > 1).then(|| Labels {
        name: FILE_COLUMN.into(),
        classes: parts.iter().map(|part| part.name.clone()).collect(),
        codes: (0..).zip(parts).flat_map(|(code, part)| part.rows.clone().map(move |_| code)).collect(),
    })
}

/// What follows the words for the space of `points`: nothing, or such as ", corrected for donor".
pub fn corrected_for(points: &Points) -> String {
    let Annotations { batches, preserved, .. } = points.annotations();
    correction_words(batches.as_ref().filter(|_| points.space().is_corrected()), preserved.as_ref())
}

/// The same for a space that takes out these `batches`, and leaves the `preserved` condition.
pub fn correction_words(batches: Option<&Labels>, preserved: Option<&Labels>) -> String {
    let Some(batches) = batches.filter(|batches| batches.classes.len() > 1) else { return String::new() };
    let within = preserved.map(|preserved| format!(" within each {}", preserved.name));
    format!(", corrected for {}{}", batches.name, within.unwrap_or_default())
}

/// A notice about those of `columns` that go with the batches of `points`, and that the correction has mixed.
///
/// There is none if a condition was preserved, since the user has then said what the finding is.
pub fn erased(points: &Points, columns: &[Columns], seed: u64) -> Result<Option<String>> {
    let Annotations { batches: Some(batches), preserved: None, .. } = points.annotations() else {
        return Ok(None);
    };
    let (mut seen, mut suspects) =
        (HashSet::<&str>::from_iter(batches.name.split(BETWEEN_COLUMNS)), Vec::new());
    for Columns { all, chosen } in columns.iter().filter(|_| points.space().is_corrected()) {
        for (place, column) in all.iter().enumerate().filter(|pair| seen.insert(&pair.1.name)) {
            let Some(labels) =
                labels::classes(column).filter(|labels| labels.codes.len() == batches.codes.len())
            else {
                continue;
            };
            let is_few = labels.classes.len()
                <= if place < *chosen { labels.codes.len() / 2 } else { labels::MOST_CLASSES_UNASKED };
            if is_few
                && (place < *chosen || !only_names_batches(&labels, batches))
                && explained(&labels, batches) >= CONFOUNDED
            {
                suspects.push(labels);
            }
        }
    }
    let mixings = points.label_mixing(&Vec::from_iter(&suspects), seed)?;
    let mixed = suspects.iter().zip(mixings).filter(|(_, mixing)| mixing.after - mixing.before >= MIXED);
    let mixed =
        Vec::from_iter(mixed.map(|(labels, own)| {
            format!("{} (mixing {:.2}, now {:.2})", labels.name, own.before, own.after)
        }));
    let (verb, it, which) = if mixed.len() == 1 { ("is", "it", "that") } else { ("are", "them", "one") };
    Ok((!mixed.is_empty()).then(|| {
        format!(
            "{} {verb} confounded with the batches, and the correction has mixed {it}; if {which} is a finding, keep it with \
             `preserve`",
            listed(&mixed)
        )
    }))
}

/// Whether `labels` are the inputs' names, or the batches under their own names or under numbers.
fn only_names_batches(labels: &Labels, batches: &Labels) -> bool {
    let names = HashSet::<&String>::from_iter(&batches.classes);
    let is_name = |class: &String| names.contains(class) || class.parse::<i64>().is_ok();
    labels.name == FILE_COLUMN
        || (labels.classes.len() == batches.classes.len() && labels.classes.iter().all(is_name))
}

/// Goodman and Kruskal's τ: the share of the variation of `labels` that is between `batches`.
fn explained(labels: &Labels, batches: &Labels) -> f64 {
    let mut pairs =
        Vec::from_iter(batches.codes.iter().zip(&labels.codes).filter(|pair| *pair.1 != UNLABELED));
    pairs.sort_unstable();
    // The number of rows, less the sum of the squared sizes of their classes over that number.
    let variation = |pairs: &[(&u32, &u32)]| {
        let mut sizes = HashMap::<u32, u64>::new();
        pairs.iter().for_each(|pair| *sizes.entry(*pair.1).or_default() += 1);
        pairs.len() as f64
            - sizes.values().map(|size| size * size).sum::<u64>() as f64 / pairs.len().max(1) as f64
    };
    let (within, all) = (pairs.chunk_by(|a, b| a.0 == b.0).map(variation).sum::<f64>(), variation(&pairs));
    if all > 0.0 { 1.0 - within / all } else { 0.0 }
}
