//! Writes the browser test's page of a million samples into a folder: a cluster in each corner of a square.

use std::error::Error;
use std::path::PathBuf;

use nembed::Dense;
use nembed::random::Rng;
use nembed_plot::{Column, Page, Values, View};

const SAMPLES: usize = 1_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder")?);
    let mut rng = Rng::new(1, 0);
    let corner = |row: usize| [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][row % 4];
    let map = Dense::from_fn(SAMPLES, 2, |row, axis| corner(row)[axis] + 0.8 * (rng.uniform() as f32 - 0.5));
    let counts = Dense::from_fn(SAMPLES, 5, |row, col| if col == row % 4 || col == 4 { 3.0 } else { 0.0 });
    let names = |stem: &str, count: usize| Vec::from_iter((0..count).map(|number| format!("{stem}{number}")));
    let codes = (0..SAMPLES as u32).map(|row| row % 4).collect();
    let page = Page {
        views: vec![View::new("", &map)],
        columns: &[Column::new("cluster", Values::Classes { names: names("", 4), codes })],
        data: Some(counts.into()),
        feature_names: Some(&names("gene", 5)),
        ..Page::default()
    };
    Ok(std::fs::write(folder.join("million.html"), page.html()?)?)
}
