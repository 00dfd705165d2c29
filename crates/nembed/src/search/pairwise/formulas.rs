//! The distance between two rows of values, by SciPy's definitions. Where SciPy has 0 / 0, it is 0.

use crate::Metric;
use crate::simd::{LANES, Select, Simd, SimdBase, exp2, last_lanes, load, log2, splat};

/// The distance between two rows of `features` values. Features that are zero in both may be left out.
#[inline(always)]
pub(super) fn distance<S: Simd>(simd: S, metric: Metric, features: usize, a: &[f32], b: &[f32]) -> f32 {
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest = if a_rest.is_empty() {
        None
    } else {
        Some((last_lanes(simd, a, a_rest), last_lanes(simd, b, b_rest)))
    };
    // A closure would not inherit the instruction set, so the loop is written out for each formula.
    macro_rules! fold {
        (|$total:ident, $x:ident, $y:ident| $next:expr) => {{
            let mut $total = zero;
            for (a, b) in a_blocks.iter().zip(b_blocks) {
                let ($x, $y) = (load(simd, a), load(simd, b));
                $total = $next;
            }
            if let Some(($x, $y)) = rest {
                $total = $next;
            }
            $total
        }};
    }
    match metric {
        Metric::Jaccard | Metric::Dice => {
            let either = fold!(|sum, x, y| sum + x.abs().max(y.abs()).simd_gt(0.0).select(one, zero));
            let both = fold!(|sum, x, y| sum + x.abs().min(y.abs()).simd_gt(0.0).select(one, zero));
            of_sets(metric, features, both.reduce_sum(), either.reduce_sum())
        }
        Metric::Hamming => {
            fold!(|sum, x, y| sum + x.simd_eq(y).select(zero, one)).reduce_sum() / features as f32
        }
        Metric::Manhattan => fold!(|sum, x, y| sum + (x - y).abs()).reduce_sum(),
        Metric::BrayCurtis => ratio(
            fold!(|sum, x, y| sum + (x - y).abs()).reduce_sum(),
            fold!(|sum, x, y| sum + (x + y).abs()).reduce_sum(),
        ),
        Metric::Canberra => {
            fold!(|sum, x, y| sum + x.simd_eq(y).select(zero, (x - y).abs() / (x.abs() + y.abs())))
                .reduce_sum()
        }
        _ => {
            let largest = fold!(|largest, x, y| largest.max((x - y).abs())).reduce_max();
            let Metric::Minkowski { p } = metric else { return largest };
            // As shares of the largest difference, no power overflows.
            let powers = fold!(|sum, x, y| {
                let power = exp2(simd, log2(simd, (x - y).abs() / largest) * p as f32);
                sum + x.simd_eq(y).select(zero, power)
            });
            (largest * powers.reduce_sum().powf(p.recip() as f32)).min(f32::MAX)
        }
    }
}

/// The distance between two sets of so many `features`, from the sizes of their intersection and their union.
#[inline(always)]
pub(super) fn of_sets(metric: Metric, features: usize, both: f32, either: f32) -> f32 {
    let whole = match metric {
        Metric::Hamming => features as f32,
        Metric::Dice => either + both,
        _ => either,
    };
    ratio(either - both, whole)
}

#[inline(always)]
fn ratio(numerator: f32, denominator: f32) -> f32 {
    if numerator == 0.0 { 0.0 } else { numerator / denominator }
}
