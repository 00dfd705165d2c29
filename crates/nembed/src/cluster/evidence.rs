//! The test of a split: whether held-out points keep away from its boundary.
//!
//! A point's *margin* is its distance from the boundary. Wherever one peak is cut, at least one side is a tail, in which
//! most points crowd against the boundary and a few lie far out. That holds for skewed and heavy-tailed noise too, and
//! the margins of such a side vary much for their mean. Their squared coefficient of variation is 1 in an exponential
//! tail, 0.57 in half a Gaussian, 1/3 in an even spread, and near 0 beyond a gap.

/// Three points have too few distances between them to show what a usual distance is.
pub(super) const FEWEST: usize = 4;

/// The chance that noise is split, for each of the two ways in which it could be.
pub(super) const ERROR_RATE: f64 = 0.01;

/// The variation of half a Gaussian.
pub(super) const GAUSSIAN: f64 = std::f64::consts::FRAC_PI_2 - 1.0;
/// The least variation of any tail whose density is convex, which is that of a triangle.
pub(super) const CONVEX: f64 = 0.5;
/// Margins beyond this many medians belong to outliers or to farther groups. Half a Gaussian has one in 1,300.
const FAR: f64 = 5.0;

/// The margins on one side of a boundary.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Side {
    /// Their variance over their squared mean.
    pub variation: f64,
    /// The degrees of freedom of that variance.
    pub freedom: f64,
}

impl Side {
    /// A side with too few points to tell.
    pub const UNKNOWN: Self = Self { variation: 1.0, freedom: 0.0 };

    /// From rising `margins`, each with the number of points that it stands for.
    pub fn of(margins: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let mut below = margins.clone().map(|margin| margin.1).sum::<f64>() / 2.0;
        let median = margins.clone().find(|margin| {
            below -= margin.1;
            below < 0.0
        });
        let limit = FAR * median.map_or(0.0, |margin| margin.0);
        let (mut weights, mut squared_weights, mut sum, mut squares) = (0.0, 0.0, 0.0, 0.0);
        for (margin, weight) in margins.take_while(|margin| margin.0 <= limit) {
            (weights, squared_weights) = (weights + weight, squared_weights + weight * weight);
            (sum, squares) = (sum + weight * margin, squares + weight * margin * margin);
        }
        let freedom = weights * weights / squared_weights - 1.0;
        if !(sum > 0.0 && (freedom + 1.0).round() >= FEWEST as f64) {
            return Self::UNKNOWN;
        }
        let variation = (squares * weights / (sum * sum) - 1.0).max(f64::EPSILON) * (1.0 + 1.0 / freedom);
        Self { variation, freedom }
    }

    /// Several sides as one sample, each scaled by its own mean.
    pub fn pooled(sides: impl Iterator<Item = Self>) -> Self {
        let (sum, freedom) = sides
            .fold((0.0, 0.0), |sums, side| (sums.0 + side.variation * side.freedom, sums.1 + side.freedom));
        if freedom > 0.0 { Self { variation: sum / freedom, freedom } } else { Self::UNKNOWN }
    }

    /// −ln of the chance of so little variation in a tail whose variation is `expected`.
    ///
    /// Their ratio is distributed nearly as χ² over its degrees of freedom. This bounds the lower tail of that by
    /// Stirling's formula and a geometric series.
    pub fn evidence(self, expected: f64) -> f64 {
        let (half, ratio) = (self.freedom / 2.0, self.variation / expected);
        if ratio >= 1.0 {
            return 0.0;
        }
        let factor = (std::f64::consts::TAU * half).sqrt() * (1.0 - ratio * half / (half + 1.0));
        (half * (ratio - 1.0 - ratio.ln()) + factor.ln()).max(0.0)
    }
}

/// The evidence for a split, which is that of its weaker side.
pub(super) fn of_split(sides: [Side; 2], expected: f64) -> f64 {
    sides[0].evidence(expected).min(sides[1].evidence(expected))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    fn drawn(count: usize, draw: impl FnMut() -> f64) -> Side {
        let mut margins = Vec::from_iter(std::iter::repeat_with(draw).take(count));
        margins.sort_by(f64::total_cmp);
        Side::of(margins.iter().map(|&margin| (margin, 1.0)))
    }

    #[test]
    fn known_shapes_have_their_variations() {
        let mut rng = Rng::new(1, 0);
        assert!((drawn(100_000, || rng.normal().abs()).variation - GAUSSIAN).abs() < 0.015);
        assert!((drawn(100_000, || 1.0 - rng.uniform().sqrt()).variation - CONVEX).abs() < 0.01);
        assert!((drawn(100_000, || rng.uniform()).variation - 1.0 / 3.0).abs() < 0.01);
        assert!(drawn(100_000, || -rng.uniform().ln()).variation > GAUSSIAN);
    }

    #[test]
    fn a_weight_counts_as_copies_do() {
        let margins = [(1.0, 2.0), (2.0, 1.0), (4.0, 3.0), (5.0, 2.0), (7.0, 1.0)];
        let weighted = Side::of(margins.into_iter());
        let copies = margins.iter().flat_map(|&(margin, weight)| vec![(margin, 1.0); weight as usize]);
        let copied = Side::of(copies);
        let biased = |side: Side| side.variation * side.freedom / (side.freedom + 1.0);
        assert!((biased(weighted) - biased(copied)).abs() < 1e-12);
        assert_eq!(Side::of(margins.into_iter().take(FEWEST - 1)), Side::UNKNOWN);
    }

    #[test]
    fn half_a_gaussian_passes_about_as_often_as_stated() {
        let mut rng = Rng::new(2, 0);
        for count in [5, 20, 200] {
            let passes =
                |_: &usize| drawn(count, || rng.normal().abs()).evidence(GAUSSIAN) > -ERROR_RATE.ln();
            let rate = (0..10_000).filter(passes).count() as f64 / 10_000.0;
            assert!((0.002..2.0 * ERROR_RATE).contains(&rate), "{count}: {rate}");
        }
    }
}
