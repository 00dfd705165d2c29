//! A comparison as text and as CSV.

use nembed::study::{Comparison, Contender};
use nembed_front::agreement::{ACCURACY, R2};
use nembed_front::compare::{self, Named};
use nembed_front::page::defined;
use nembed_io::Column;
use nembed_plot::Verdict;

use super::figures;
use crate::{table, wording};

/// The scores of the text, in its order.
const SHOWN: [&str; 7] = [
    "distance_correlation",
    "reproducibility",
    "neighbor_recall",
    "false_gaps",
    ACCURACY,
    R2,
    "deviance_explained",
];

/// Each score that any contender has, with the value of each.
fn by_score(results: &[Named]) -> Vec<(&str, Vec<Option<f64>>)> {
    let value = |scores: &Named, name: &str| scores.iter().find(|score| score.0 == name)?.1;
    let names = results.iter().take(1).flatten().map(|score| score.0.as_str());
    let all = names.map(|name| (name, Vec::from_iter(results.iter().map(|scores| value(scores, name)))));
    all.filter(|(_, values)| values.iter().any(Option::is_some)).collect()
}

fn input(contender: &Contender) -> String {
    contender.input.clone() + if contender.is_standard_pipeline { " (standard pipeline)" } else { "" }
}

pub fn text(comparison: &Comparison, results: &[Named]) -> String {
    let contenders = &comparison.contenders;
    let mut rows = Vec::from(
        [["", "", "", "global"], ["method", "start", "input", "strength"]]
            .map(|row| Vec::from(row.map(String::from))),
    );
    rows.extend(contenders.iter().map(|row| {
        vec![
            row.method.into(),
            wording::start_name(row.start).into(),
            input(row),
            row.global_strength.to_string(),
        ]
    }));
    let mut scores = by_score(results);
    let place = |name: &str| SHOWN.iter().position(|shown| name.starts_with(shown));
    scores.retain(|score| place(score.0).is_some());
    scores.sort_by_key(|score| place(score.0));
    for (name, values) in scores {
        let title = wording::score_title(name);
        let heading: [&str; 2] = title.split_once(' ').unwrap_or(("", &title)).into();
        // Counting noise is most of the deviance, so maps differ in its fourth place.
        let places = if name == "deviance_explained" { 4 } else { 3 };
        let cells =
            values.into_iter().map(|value| value.map_or("-".into(), |value| format!("{value:.places$}")));
        rows.iter_mut()
            .zip(heading.map(String::from).into_iter().chain(cells))
            .for_each(|(row, cell)| row.push(cell));
    }
    let mut text = table::aligned(&rows, 3);
    text += "\n";
    let maps =
        Vec::from_iter(contenders.iter().map(compare::title).zip(results.iter().cloned().map(defined)));
    // The page has the maps in this order, which decides an exact tie.
    let maps =
        Vec::from_iter(figures::in_grid(comparison, &maps).map(|(title, scores)| (&title[..], &scores[..])));
    text.extend(Verdict::of(&maps).map(|verdict| verdict.sentence + "\n"));
    text += "Higher is better, except for false gaps.\n";
    text += &format!("Space of the distance correlation and the recall: {}.\n", comparison.space);
    if let Some(largest) = contenders[0].reproducibility.last() {
        let (size, draws) = (largest.size, largest.draws.len());
        let draws = if draws == 1 { "one draw".into() } else { format!("mean of {draws} draws") };
        text += &format!(
            "Reproducibility: a subsample of {size}, mapped afresh, against the full map ({draws}).\n"
        );
    }
    if contenders[0].deviance_explained.is_some() {
        text += "Deviance explained: how well a map of half of the counts predicts the other half. It needs no labels.\n";
    }
    text
}

fn names<'a>(rows: impl Iterator<Item = &'a Contender> + Clone) -> Vec<Column> {
    vec![
        Column::text("method", rows.clone().map(|row| row.method.into()).collect()),
        Column::text(
            "start",
            rows.clone().map(|row| wording::start_name(row.start).to_lowercase()).collect(),
        ),
        Column::numbers("global_strength", rows.map(|row| row.global_strength).collect()),
    ]
}

pub fn scores(comparison: &Comparison, results: &[Named]) -> Vec<Column> {
    let contenders = &comparison.contenders;
    let mut columns = names(contenders.iter());
    columns.push(Column::text("input", contenders.iter().map(input).collect()));
    columns.extend(by_score(results).into_iter().map(|(name, values)| {
        Column::numbers(name, values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
    }));
    columns.push(Column::text("space", vec![comparison.space.clone(); contenders.len()]));
    columns
}

/// One row per contender and subsample.
pub fn curves(comparison: &Comparison) -> Vec<Column> {
    let mut rows = Vec::new();
    for contender in &comparison.contenders {
        for at in &contender.reproducibility {
            rows.extend(
                (1..).zip(&at.draws).map(|(draw, &score)| (contender, [at.size as f64, draw.into(), score])),
            );
        }
    }
    let numbers =
        |(col, name): (usize, &str)| Column::numbers(name, rows.iter().map(|row| row.1[col]).collect());
    let mut columns = names(rows.iter().map(|row| row.0));
    columns.extend(["size", "draw", "reproducibility"].into_iter().enumerate().map(numbers));
    columns
}
