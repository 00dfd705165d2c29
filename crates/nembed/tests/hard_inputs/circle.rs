//! Kobak and Linderman's circle: the start, not the method, decides whether it stays one.

use std::f64::consts::TAU;

use nembed::quality::tears;
use nembed::random::Rng;
use nembed::{Dense, Method, Start, Tsne, Umap};

use crate::support::*;

const POINTS: usize = 7000;

fn only_the_default_start_keeps_the_circle(method: Method, most_tears: usize) {
    for seed in 0..3 {
        let mut rng = Rng::new(seed, 0);
        let places = rng.permutation(POINTS);
        let points = Dense::from_fn(POINTS, 3, |row, axis| {
            let (sin, cos) = (TAU * f64::from(places[row]) / POINTS as f64).sin_cos();
            ([cos, sin, 0.0][axis] + 0.001 * rng.normal()) as f32
        });
        let mut ring = first(POINTS);
        ring.sort_by_key(|&row| places[row as usize]);

        let method = with(method.clone(), |common| common.seed = seed);
        let map = map_of(&method, &points.view().into());
        let (correlation, tears) = (distance_correlation(&points, &map), tears(&map, &ring).unwrap());
        assert!(correlation >= 0.78 && tears <= most_tears, "seed {seed}: {correlation} with {tears} tears");

        let map = map_of(&with(method, |common| common.start = Start::Random), &points.view().into());
        let correlation = distance_correlation(&points, &map);
        assert!(correlation < 0.7, "seed {seed}: {correlation} from a random start");
    }
}

#[test]
fn tsne() {
    only_the_default_start_keeps_the_circle(Tsne::default().into(), 0);
}

#[test]
fn umap() {
    only_the_default_start_keeps_the_circle(Umap::default().into(), 1);
}
