//! Figures and pages through the public interface. `web/test` runs the pages in a browser.

mod figures;
mod pages;

use nembed::random::Rng;
use nembed::{Dense, Map};

fn cloud(rows: usize, cols: usize, seed: u64) -> Map {
    let mut rng = Rng::new(seed, 0);
    Dense::from_fn(rows, cols, |_, _| rng.normal() as f32)
}
