//! The global term against its plain definition.

use super::super::global::GlobalField;
use super::*;
use crate::random::Rng;

const FLOOR: f64 = 0.05;

/// The weighted correlation of the regions' distances, with the spread within regions and [`FLOOR`] added to the variance of those in `map`.
fn correlation(Regions { shares, distances }: &Regions, map: &[f64], dims: usize) -> f64 {
    let (mut sizes, mut sums) = (vec![0.0; distances.rows()], vec![vec![0.0; dims]; distances.rows()]);
    for (own, position) in shares.iter().zip(map.chunks(dims)) {
        for (region, weight) in own.regions.map(usize::from).into_iter().zip(own.weights.map(f64::from)) {
            sizes[region] += weight;
            sums[region].iter_mut().zip(position).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    let mut within = 0.0;
    for (own, position) in shares.iter().zip(map.chunks(dims)) {
        for (region, weight) in own.regions.map(usize::from).into_iter().zip(own.weights.map(f64::from)) {
            let squares = (0..dims).map(|axis| (position[axis] - sums[region][axis] / sizes[region]).powi(2));
            within += weight * squares.sum::<f64>() / map.len() as f64;
        }
    }
    let pairs = Vec::from_iter((0..sizes.len()).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| {
        let squares = (0..dims).map(|axis| (sums[a][axis] / sizes[a] - sums[b][axis] / sizes[b]).powi(2));
        [sizes[a] * sizes[b], distances.row(a)[b].into(), squares.sum::<f64>().sqrt()]
    }));
    let total: f64 = pairs.iter().map(|pair| pair[0]).sum();
    let mean =
        |of: &dyn Fn(&[f64; 3]) -> f64| pairs.iter().map(|pair| pair[0] * of(pair)).sum::<f64>() / total;
    let covariance =
        |a: usize, b: usize| mean(&|pair| pair[a] * pair[b]) - mean(&|pair| pair[a]) * mean(&|pair| pair[b]);
    covariance(1, 2) / (covariance(1, 1) * (covariance(2, 2) + within + FLOOR)).sqrt()
}

#[test]
fn the_correlation_is_the_plain_one_and_its_gradient_matches_finite_differences() {
    for dims in [1, 2, 3, 5] {
        let mut rng = Rng::new(dims as u64, 0);
        let data = Dense::from_fn(200, 6, |_, _| rng.normal() as f32);
        let map = Map::from_fn(200, dims, |row, col| 3.0 * data.row(row)[col] + rng.normal() as f32);
        let (regions, state) = (regions_of(&data), State::new(&map));
        let mut field = GlobalField::new(&regions, FLOOR as f32, &state);
        let values = Vec::from_iter(map.values().iter().map(|&value| f64::from(value)));
        assert!((field.measure(&state) - correlation(&regions, &values, dims)).abs() < 1e-4);
        let gradient = field.gradient.to_map();
        let largest = gradient.values().iter().fold(0.0f32, |most, slope| most.max(slope.abs()));
        for place in (0..values.len()).step_by(37) {
            let [below, above] = [-1e-4, 1e-4].map(|step| {
                let mut moved = values.clone();
                moved[place] += step;
                correlation(&regions, &moved, dims)
            });
            let slope = ((above - below) / 2e-4) as f32;
            assert!((gradient.values()[place] - slope).abs() < 0.01 * largest, "{dims}, {place}: {slope}");
        }
    }
}
