//! Each feature's mean and standard deviation, unmoved by a few outliers.

use super::transform::Transform;
use crate::Data;

/// Values more than this many deviations out are outliers, if the rest are `NARROWER` times less spread without them.
const FAR: f64 = 5.0;
const NARROWER: f64 = 10.0;

/// Welford's running mean and sum of squared deviations.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spread {
    count: f64,
    pub mean: f64,
    squares: f64,
}

impl Spread {
    fn add(&mut self, value: f64, times: f64) {
        let gap = value - self.mean;
        self.count += times;
        self.mean += gap * times / self.count;
        self.squares += times * gap * (value - self.mean);
    }

    pub fn deviation(self) -> f64 {
        (self.squares / self.count).sqrt()
    }
}

/// The spread of each column that `transform` makes of `data`.
pub(super) fn spreads(data: &Data, transform: &Transform) -> Vec<Spread> {
    let all = measure(data, transform, &|_, _| true);
    let reaches: Vec<f64> = all.iter().map(|spread| FAR * spread.deviation()).collect();
    let near = measure(data, transform, &|col, value| (value - all[col].mean).abs() <= reaches[col]);
    let choose = |(&all, near): (&Spread, Spread)| {
        if near.deviation() > 0.0 && NARROWER * near.deviation() < all.deviation() { near } else { all }
    };
    all.iter().zip(near).map(choose).collect()
}

fn measure(data: &Data, transform: &Transform, counts: &dyn Fn(usize, f64) -> bool) -> Vec<Spread> {
    let width = transform.width(data.cols());
    let (mut spreads, mut zeros) = (vec![Spread::default(); width], vec![data.rows(); width]);
    for row in 0..data.rows() {
        transform.for_each(data, row, |col, value| {
            zeros[col] -= 1;
            if counts(col, value) {
                spreads[col].add(value, 1.0);
            }
        });
    }
    for (col, &zeros) in zeros.iter().enumerate().filter(|&(col, &zeros)| zeros > 0 && counts(col, 0.0)) {
        spreads[col].add(0.0, zeros as f64);
    }
    spreads
}
