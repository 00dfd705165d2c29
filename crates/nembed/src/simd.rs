//! Run-time SIMD dispatch, and the few vector functions that the kernels share.
//!
//! A kernel is an `#[inline(always)]` function generic over [`Simd`], entered through [`vectorized!`]
//! inside each parallel task. Kernels use eight lanes on every processor, so sums keep one order.

pub use fearless_simd::prelude::*;
pub use fearless_simd::{f32x4, f32x8, i32x8};

/// Lanes of the vectors that kernels use.
pub const LANES: usize = 8;

/// Evaluates the expression compiled for AVX2 where the processor has it, else for the baseline.
///
/// The other x86 levels add little to eight-lane kernels, and would double the time to compile them.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {{
        let level = fearless_simd::Level::new();
        match level.as_avx2() {
            Some(token) => $crate::simd::vectorized!(@with token, $simd => $body),
            None => {
                let token = level.as_sse2().expect("every x86-64 processor has SSE2");
                $crate::simd::vectorized!(@with token, $simd => $body)
            }
        }
    }};
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
}

/// Evaluates the expression compiled for the best instruction set of this processor.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
}
pub(crate) use vectorized;

/// The first eight values of `values`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32]) -> f32x8<S> {
    // Unlike `from_slice`, this is one instruction in builds with debug assertions too.
    let values = &values[..LANES];
    f32x8::from_fn(simd, |lane| values[lane])
}

/// The `rest` of a `row` after its whole vectors, with zeros in the other lanes.
#[inline(always)]
pub fn last_lanes<S: Simd>(simd: S, row: &[f32], rest: &[f32]) -> f32x8<S> {
    let Some(last) = row.last_chunk::<LANES>() else { return load(simd, &padded(rest, 0.0)) };
    let from_end = load(simd, &[8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0]);
    from_end.simd_le(rest.len() as f32).select(load(simd, last), splat(simd, 0.0))
}

/// Up to eight values, filled up with `filler`.
#[inline(always)]
pub fn padded<T: Copy>(values: &[T], filler: T) -> [T; LANES] {
    match values.first_chunk() {
        Some(full) => *full,
        None => std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(filler)),
    }
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> f32x8<S> {
    f32x8::splat(simd, value)
}

/// Transposes eight by eight.
#[inline(always)]
pub fn transposed<S: Simd>(mut rows: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    let upper = transposed_halves([rows[0], rows[1], rows[2], rows[3]]);
    let lower = transposed_halves([rows[4], rows[5], rows[6], rows[7]]);
    for col in 0..LANES / 2 {
        let (upper, lower) = (upper[col].split(), lower[col].split());
        (rows[col], rows[col + LANES / 2]) = (upper.0.combine(lower.0), upper.1.combine(lower.1));
    }
    rows
}

/// Transposes the four by four of the first halves, and that of the second. Shuffles that stay in a half cost the least.
#[inline(always)]
pub fn transposed_halves<S: Simd>(rows: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (upper, lower) = (unzipped_halves(rows[0], rows[1]), unzipped_halves(rows[2], rows[3]));
    let (even, odd) = (unzipped_halves(upper.0, lower.0), unzipped_halves(upper.1, lower.1));
    [even.0, odd.0, even.1, odd.1]
}

/// The even lanes and the odd lanes: in each half of a result, those of that half of `first` and then of `second`.
#[inline(always)]
pub fn unzipped_halves<S: Simd>(first: f32x8<S>, second: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = first.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_shuffle_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn shuffle(_token: Avx2, first: __m256, second: __m256) -> [__m256; 2] {
                [
                    _mm256_shuffle_ps::<0b1000_1000>(first, second),
                    _mm256_shuffle_ps::<0b1101_1101>(first, second),
                ]
            }
        );
        let raw = |vector: f32x8<S>| f32x8::load_array(token, vector.to_array()).into();
        let back = |raw| f32x8::load_array(first.simd, f32x8::simd_from(token, raw).to_array());
        let [even, odd] = shuffle(token, raw(first), raw(second));
        return (back(even), back(odd));
    }
    let (first, second) = (first.split(), second.split());
    let (low, high) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Asks for the cache line of `place` to be fetched. Nothing is read, so any address will do.
#[inline(always)]
pub fn prefetch_line<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_token: Sse2, address: usize) {
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
            }
        );
        fetch(token, place.addr());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = place;
}

/// [`prefetch_line`] for the `len` values from `start` on.
#[inline(always)]
pub fn prefetch<T>(start: *const T, len: usize) {
    const LINE: usize = 64;
    let (mut place, end) =
        (start.cast::<u8>().map_addr(|address| address & !(LINE - 1)), start.wrapping_add(len).cast());
    while place < end {
        prefetch_line(place);
        // Hiding the count keeps the loop from being unrolled, which costs more than its few turns.
        place = std::hint::black_box(place.wrapping_add(LINE));
    }
}

/// The places of the ones in a lane mask, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

/// The places of the ones in `words`.
#[inline(always)]
pub fn members(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &bits)| set_bits(bits).map(move |bit| 64 * word + bit))
}

/// Calls `visit(place, value)` on each value up to `bound`, which `visit` may lower by what it returns.
#[inline(always)]
pub fn for_each_up_to<S: Simd>(
    simd: S,
    values: &[f32],
    mut bound: f32,
    mut visit: impl FnMut(usize, f32) -> f32,
) {
    // Few values pass, so four vectors share one branch.
    const BLOCK: usize = 4 * LANES;
    let (blocks, rest) = values.as_chunks::<BLOCK>();
    for (first, block) in (0..).step_by(BLOCK).zip(blocks) {
        let mut hits = 0;
        for start in (0..BLOCK).step_by(LANES) {
            hits |= load(simd, &block[start..]).simd_le(bound).to_bitmask() << start;
        }
        for lane in set_bits(hits) {
            bound = visit(first + lane, block[lane]);
        }
    }
    for (place, &value) in (blocks.len() * BLOCK..).zip(rest) {
        if value <= bound {
            bound = visit(place, value);
        }
    }
}

/// The sum of `values`, in eight running parts so that it vectorizes.
#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    let mut parts = [0.0; LANES];
    let (blocks, rest) = values.as_chunks::<LANES>();
    blocks.iter().for_each(|block| parts.iter_mut().zip(block).for_each(|(part, value)| *part += value));
    parts.iter().chain(rest).sum()
}

/// Adds `factor` times each of `values` to its sum.
#[inline(always)]
pub fn add<T: Copy + std::ops::AddAssign + std::ops::Mul<Output = T>>(
    sums: &mut [T],
    factor: T,
    values: &[T],
) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += factor * value);
}

/// The largest |value|, or 0 if there is none. Magnitudes order as their bits do, and a maximum of integers vectorizes.
#[inline(always)]
pub fn largest_magnitude(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().fold(0, |largest, value| value.abs().to_bits().max(largest)))
}

/// 2ˣ to a relative error of 3e-7, for x up to 127; 2⁻¹²⁶ below −126.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, x: f32x8<S>) -> f32x8<S> {
    let x = x.max(splat(simd, -126.0));
    let whole = x.round_ties_even();
    let rest = (x - whole) * std::f32::consts::LN_2;
    let mut series = splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, splat(simd, coefficient));
    }
    let exponent: i32x8<S> = whole.to_int();
    series * ((exponent + 127) << 23).bitcast::<f32x8<S>>()
}

/// log₂ x to an absolute error of 2e-7 plus rounding, for normal positive x.
#[inline(always)]
pub fn log2<S: Simd>(simd: S, x: f32x8<S>) -> f32x8<S> {
    // Split x into 2ᵉ · m with m in [√½, √2); then ln m = 2 atanh((m − 1)/(m + 1)).
    let bits = x.bitcast::<i32x8<S>>();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (bits - (exponent << 23)).bitcast::<f32x8<S>>();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let mut series = splat(simd, 1.0 / 7.0);
    for coefficient in [1.0 / 5.0, 1.0 / 3.0, 1.0] {
        series = series.mul_add(square, splat(simd, coefficient));
    }
    series.mul_add(ratio * (2.0 * std::f32::consts::LOG2_E), exponent.to_float::<f32x8<S>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp2_and_log2_agree_with_the_standard_library() {
        for step in -1200..1200 {
            let x = step as f32 * 0.1003;
            let (power, log) =
                vectorized!(simd => (exp2(simd, splat(simd, x))[0], log2(simd, splat(simd, x.exp2()))[0]));
            assert!((power / x.exp2() - 1.0).abs() < 5e-7, "2^{x} = {power}");
            assert!((log - x).abs() < 3e-7 * (1.0 + x.abs()), "log2 of 2^{x} = {log}");
        }
    }
}
