//! Each loss's terms against plain formulas and finite differences.

use std::f32::consts::LN_2;

use super::term::Term;
use super::*;
use crate::simd::{Simd, SimdBase, f32x8, log2, splat, vectorized};

/// A loss that the engine does not know: that of LargeVis (Tang et al. 2016), which is the cross-entropy under the
/// Cauchy kernel. Its repulsion is softened, since it is infinite at a distance of zero.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LargeVis;

impl Loss for LargeVis {
    fn kernel(self) -> Kernel {
        Kernel::Student(Student::CAUCHY)
    }

    #[inline(always)]
    fn attraction<S: Simd>(self, simd: S, affinity: f32x8<S>, square: f32x8<S>) -> Term<S> {
        self.kernel().negative_log(simd, square).times(affinity)
    }

    /// ln((1 + d²) / (0.1 + d²)).
    #[inline(always)]
    fn repulsion<S: Simd>(self, simd: S, count: f32x8<S>, square: f32x8<S>) -> Term<S> {
        let softened = square - 0.9;
        Term::new(log2(simd, square / softened) * LN_2, splat(simd, -0.9) / (square * softened)).times(count)
    }

    /// Five negative samples an edge, each of weight 7.
    fn total(self, sums: Sums) -> Total {
        Total::with_repulsion(35.0 * sums.mass / sums.points.powi(2))
    }
}

const AFFINITY: f64 = 0.3;

/// The loss's two terms, each with its penalty, against `attraction` and `repulsion` as functions of d².
fn assert_terms(
    loss: impl Loss,
    error: f64,
    attraction: impl Fn(f64) -> f64,
    repulsion: impl Fn(f64) -> f64,
) {
    for square in [0.01, 0.1, 0.36, 1.0, 9.0, 100.0] {
        let found = vectorized!(simd => {
            let square = splat(simd, square as f32 + loss.kernel().offset());
            [loss.attraction(simd, splat(simd, AFFINITY as f32), square), loss.repulsion(simd, splat(simd, 1.0), square)]
                .map(|term| [term.value + term.penalty, term.slope].map(|lanes| f64::from(lanes.to_array()[0])))
        });
        for ([value, slope], plain) in found.into_iter().zip([&attraction as &dyn Fn(f64) -> f64, &repulsion])
        {
            let difference = (plain(square + 1e-6) - plain(square - 1e-6)) / 2e-6;
            for (found, expected) in [(value, plain(square)), (slope, difference)] {
                let is_close = (found - expected).abs() < error * expected.abs() + 3e-7;
                assert!(is_close, "{loss:?} at {square}: {found} for {expected}");
            }
        }
    }
}

#[test]
fn the_terms_of_kl_and_hellinger_are_their_formulas() {
    for dof in [1.0, 2.0, 3.0, 0.5, 0.7, 5.0] {
        let (kernel, w) = (Student::new(dof).unwrap(), |square: f64| (1.0 + square / dof).powf(-dof));
        let kl = |square| -AFFINITY * w(square).ln();
        assert_terms(Kl(kernel), 1e-5, kl, w);
        let loss = Hellinger::new(kernel, 0.4, true).unwrap();
        assert_terms(loss.linearized(None), 1e-5, kl, w);
        let corrected = |square: f64| {
            let stretch = square / (dof + square);
            let tail = dof * (3..20_000).map(|power| stretch.powi(power) / f64::from(power)).sum::<f64>();
            -2.0 * (AFFINITY * w(square)).sqrt() * (1.0 - w(square).powi(2) / 5.0)
                + 0.4 * 1.5 * AFFINITY * tail
        };
        assert_terms(loss.linearized(Some(-2.0 * 1.5)), 1e-5, corrected, w);
    }
}

#[test]
fn the_terms_of_the_cross_entropy_are_its_formulas_with_the_force_capped() {
    for (a, b) in [(1.577, 0.895), (1.0, 1.0), (0.115, 1.93)] {
        let w = |square: f64| 1.0 / (1.0 + a * square.powf(b));
        let uncapped = |distance: f64| -(1.0 - w(distance * distance)).ln();
        // The highest function below the uncapped one whose slope is at most 4.
        let capped = |square: f64| {
            let beyond = (1..3000).map(|step| f64::from(step) / 1000.0).filter(|far| far * far > square);
            beyond
                .map(|far| uncapped(far) + 4.0 * (far - square.sqrt()))
                .fold(uncapped(square.sqrt()), f64::min)
        };
        let loss = CrossEntropy::new(Curve::new(a, b).unwrap(), 1.0).unwrap();
        assert_terms(loss, 2e-3, |square| -AFFINITY * w(square).ln(), capped);
    }
}

#[test]
fn so_are_those_of_a_new_loss() {
    assert_terms(
        LargeVis,
        1e-5,
        |square| AFFINITY * square.ln_1p(),
        |square| ((1.0 + square) / (0.1 + square)).ln(),
    );
}
