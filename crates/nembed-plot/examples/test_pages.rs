//! Writes the pages of the browser test, and what the engine says about their data, into a folder.
//!
//! Four classes of 100 samples sit in the corners of a square, and one more sample in its very middle.

use std::error::Error;
use std::path::PathBuf;

use nembed::explain::{Contrast, Ranking, Words};
use nembed::layout::Cost;
use nembed::random::Rng;
use nembed::{Data, Dense, Neighbors, Silent};
use nembed_plot::{Column, Page, View};

const SAMPLES: usize = 401;
const MIDDLE: usize = SAMPLES - 1;
/// Top left, top right, bottom left, bottom right, middle.
const CLASSES: [&str; 5] =
    ["</script><img src=x onerror=alert(1)>", "a & b, \"c\"", "=1+1", "细胞", "<!--<script>"];

const TWINS: [&str; 2] =
    ["CD4-positive, alpha-beta memory T cell", "CD4-positive, alpha-beta memory T cell, CD45RO-positive"];

fn scores(named: &[(&str, f64)]) -> Vec<(String, f64)> {
    named.iter().map(|&(name, score)| (name.into(), score)).collect()
}

/// Each corner has a topic, and its innermost quarter has a finer one.
fn document(row: usize, map: &Dense) -> String {
    if row == MIDDLE {
        return format!("<img src=x>{} The last words.", " Some filler that goes on.".repeat(30));
    }
    let [topic, finer] =
        [["hockey", "goalie"], ["planet", "saturn"], ["baking", "sourdough"], ["violin", "sonata"]]
            [row / 100];
    let is_finer = map.row(row).iter().all(|along| along.abs() < 1.0);
    format!("This is note {row} about the {topic} and the {}.", if is_finer { finer } else { "rest" })
}

/// 150 classes of ten samples on a lattice, and years of which some are missing.
fn many_classes(rng: &mut Rng) -> (Dense<'static>, [Column; 2]) {
    let map = Dense::from_fn(1500, 2, |row, axis| {
        [row / 10 % 15, row / 150][axis] as f32 + 0.1 * rng.normal() as f32
    });
    let name = |row: usize| TWINS.get(row / 10).map_or(format!("type {}", row / 10), |name| name.to_string());
    let year = |row: usize| if row.is_multiple_of(15) { f64::NAN } else { 1969.0 + (row % 50) as f64 };
    let classes = Column::classes("type", &(0..1500).map(name).collect::<Vec<_>>());
    (map, [classes, Column::numbers("year", (0..1500).map(year).collect())])
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder")?);
    let mut rng = Rng::new(1, 0);
    let corner = |row: usize| {
        [if (row / 100).is_multiple_of(2) { -1.0 } else { 1.0 }, if row < 200 { 1.0 } else { -1.0 }, 0.0]
    };
    let solid = Dense::from_fn(SAMPLES, 3, |row, axis| match row {
        MIDDLE => 0.0,
        _ if row % 100 == 0 => 1.4 * corner(row)[axis],
        _ => corner(row)[axis] + 0.6 * (rng.uniform() as f32 - 0.5),
    });
    let flat = Dense::from_fn(SAMPLES, 2, |row, axis| solid.row(row)[axis]);
    let mirrored = flat.map(|value| -value);
    let line = Dense::from_fn(SAMPLES, 1, |row, _| solid.row(row)[0]);

    let counts = Data::from(Dense::from_fn(SAMPLES, 300, |row, col| {
        let rate = (1 + row % 3) as f64 * if col % 10 == row / 100 { 1.0 + col as f64 / 50.0 } else { 0.6 };
        (rate * rng.uniform()).floor() as f32
    }));
    let values = Data::Double(Dense::from_fn(SAMPLES, 12, |row, col| match col {
        0 => 0.1,
        1 => rng.normal().max(0.0),
        _ => {
            1e9 * (col % 2) as f64 + rng.normal() + (col as f64 - 6.5) * f64::from(corner(row)[col % 3]) / 4.0
        }
    }));
    let logs = Data::from(counts.to_matrix().to_sparse().map(f32::ln_1p).into_owned());
    let features: Vec<String> = (0..300).map(|col| format!("<b>gene{col}</b>")).collect();
    let names: Vec<String> = (0..SAMPLES).map(|row| format!("<i>cell</i>-{row}")).collect();
    let columns = [
        Column::classes("<u>type</u>", &(0..SAMPLES).map(|row| CLASSES[row / 100]).collect::<Vec<_>>()),
        Column::numbers("age", (0..SAMPLES).map(|row| row as f64 / 10.0).collect()),
    ];
    let indices =
        (0..SAMPLES).flat_map(|row| (1..=3).map(move |step| ((row + step) % SAMPLES) as u32)).collect();
    let neighbors = Neighbors::new(3, indices, vec![1.0; 3 * SAMPLES]).unwrap();
    let recall: Vec<f32> = (0..SAMPLES).map(|row| (row / 100) as f32 / 4.0).collect();
    let cost = |iteration| Cost { iteration, loss: 0.0, total: 1.0 + 100.0 / (50 + iteration) as f64 };
    let history: Vec<Cost> = (0..500).map(cost).collect();
    let view = |title: &str, map| {
        let mut view = View::new(title, map);
        (view.recall, view.novelty, view.history) = (Some(&recall[..]), Some(&recall[..]), &history[..]);
        // As a score from a subsample does, this recall differs a little from the mean of each sample's.
        view.scores =
            scores(&[("neighbor_recall", 0.39), ("distance_correlation", 0.9), ("false_gaps", 0.07)]);
        view.settings = format!("nembed tsne '</pre>{title}.csv'");
        view
    };
    let contender = |index: usize| {
        let mut view = view(&format!("map {index}"), &flat);
        let step = (index * 5 % 6) as f64;
        view.scores =
            scores(&[("false_gaps", 0.1 + step / 20.0), ("deviance_explained", 0.0502 + step / 2500.0)]);
        view
    };
    let clusters = [Column::classes(
        "cluster",
        &(0..SAMPLES).map(|row| ["0", "1", "2", "3", "-1"][row / 100]).collect::<Vec<_>>(),
    )];
    let texts =
        [clusters[0].clone(), Column::texts("text", (0..SAMPLES).map(|row| document(row, &flat)).collect())];
    let far = Dense::from_fn(SAMPLES, 2, |row, axis| if row == MIDDLE { 500.0 } else { flat.row(row)[axis] });
    let (lattice, many) = many_classes(&mut rng);

    let base = Page {
        title: "</title><h1>@@script@@".into(),
        views: vec![view("flat", &flat)],
        names: Some(&names),
        columns: &columns,
        data: Some(counts.view()),
        feature_names: Some(&features),
        neighbors: Some(&neighbors),
        ..Page::default()
    };
    let of_values = Page { data: Some(values.view()), feature_names: Some(&features[..12]), ..base.clone() };
    let pages = [
        ("tight", Page { size_limit: Some(base.html()?.len() - 8000), ..base.clone() }),
        ("measured", of_values.clone()),
        (
            "logged",
            Page { data: Some(logs.view()), contrast: Some(Contrast::StandardizedExcess), ..base.clone() },
        ),
        ("solid", Page { views: vec![view("solid", &solid)], ..of_values }),
        ("pair", Page { views: vec![view("flat", &flat), view("mirrored", &mirrored)], ..base.clone() }),
        ("bare", Page { views: vec![View::new("", &line)], ..Page::default() }),
        ("six", Page { views: (0..6).map(contender).collect(), ..base.clone() }),
        ("clusters", Page { columns: &clusters, ..base.clone() }),
        (
            "texts",
            Page {
                columns: &texts,
                data: Some(values.view()),
                feature_names: Some(&features[..12]),
                ..base.clone()
            },
        ),
        ("unclustered", Page { views: vec![View::new("", &flat)], columns: &texts[1..], ..Page::default() }),
        ("far", Page { views: vec![View::new("", &far)], ..base.clone() }),
        ("many", Page { views: vec![View::new("", &lattice)], columns: &many, ..Page::default() }),
        ("counts", base),
    ];
    for (name, page) in pages {
        std::fs::write(folder.join(format!("{name}.html")), page.html()?)?;
    }
    let groups: Vec<u32> = (0..SAMPLES as u32).map(|row| row / 100).collect();
    let top_left = |data: &Data, contrast| {
        let found = Ranking::new(contrast, usize::MAX).of(&data.view().into(), &[&groups], &Silent);
        found.map(|mut found| found.remove(0).groups.remove(0).markers)
    };
    let words = Words::of(&Vec::from_iter((0..SAMPLES).map(|row| document(row, &flat))), &Silent)?;
    let expected = serde_json::json!({
        "classes": CLASSES,
        "twins": TWINS,
        "middle": document(MIDDLE, &flat),
        "counts": top_left(&counts, Contrast::RateRatio)?,
        "values": top_left(&values, Contrast::StandardizedDifference)?,
        "logs": top_left(&logs, Contrast::StandardizedExcess)?,
        "words": top_left(&words.data, Contrast::WordRatio)?,
    });
    Ok(std::fs::write(folder.join("expected.json"), expected.to_string())?)
}
