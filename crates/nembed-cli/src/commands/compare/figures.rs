//! A comparison's three figures.

use nembed::Start;
use nembed::quality::DistanceBin;
use nembed::study::{Comparison, Contender};
use nembed_front::compare::title;
use nembed_plot::{BoxPlot, Column, Figure, LineChart, Panel, Quartiles, Series};

use crate::wording::score;

pub fn methods(comparison: &Comparison) -> usize {
    comparison.contenders.len() / comparison.arms
}

/// The `items` of the contenders, for a grid with a column for each method and a row for each arm.
pub fn in_grid<'a, T>(comparison: &Comparison, items: &'a [T]) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let arms = comparison.arms;
    (0..arms).flat_map(move |row| items.iter().skip(row).step_by(arms))
}

pub fn maps<'a>(comparison: &'a Comparison, color: Option<&'a Column>) -> Figure<'a> {
    let panel = |contender: &'a Contender| {
        let (global, local) =
            (score(contender.scores.distance_correlation), score(contender.scores.neighbor_recall));
        Panel::map(title(contender), &contender.map, color)
            .note(format!("distance correlation {global} · recall {local}"))
    };
    Figure::grid(methods(comparison), in_grid(comparison, &comparison.contenders).map(panel).collect())
}

pub fn distances(comparison: &Comparison) -> Figure<'static> {
    let quartiles = |bin: &DistanceBin| Quartiles {
        x: bin.input[0].midpoint(bin.input[1]).into(),
        y: bin.map.map(f64::from),
    };
    let panel = |contender: &Contender| {
        let plot = BoxPlot {
            x_label: "distance in the input".into(),
            y_label: "distance in the map".into(),
            boxes: contender.distances.iter().map(quartiles).collect(),
        };
        let note = format!("distance correlation {}", score(contender.scores.distance_correlation));
        Panel::boxes(title(contender), plot).note(note)
    };
    Figure::grid(methods(comparison), in_grid(comparison, &comparison.contenders).map(panel).collect())
}

pub fn reproducibility(comparison: &Comparison) -> Figure<'static> {
    let curve = |(place, contender): (usize, &Contender)| Series {
        // A line has only two styles, so the third arm has colors of its own.
        color: Some(
            place / comparison.arms + usize::from(contender.global_strength > 0.0) * methods(comparison),
        ),
        dashed: contender.start == Start::Random,
        ..Series::new(title(contender), contender.reproducibility.iter().map(|at| (at.size as f64, at.mean)))
    };
    let curves = comparison.contenders.iter().enumerate().map(curve).collect();
    let chart = LineChart {
        log_x: true,
        y_range: Some((0.0, 1.0)),
        ..LineChart::new("subsample size", "mean |r| with the full map", curves)
    };
    Figure::grid(1, vec![Panel::lines("Reproducibility", chart)])
}
