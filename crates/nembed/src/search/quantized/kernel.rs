//! The integer products of sixteen points with sixteen others.
//!
//! Every form of the kernel is exact, so all processors agree.

use super::panel::{Line, PANEL, QUAD, RUN, Rows, Tile};
#[cfg(target_arch = "x86_64")]
use super::x86;

/// Sets `out[i][j]` to Σ xᵢ yⱼ, for the points x of `rows` and y of `cols`.
#[inline]
pub(super) fn products(rows: Rows, cols: &[Line], out: &mut Tile<i32>) {
    #[cfg(target_arch = "x86_64")]
    {
        /// The benchmarks set this variable, to give the figures of the processors that most users have.
        static ALLOWS_AVX512: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            std::env::var_os("NEMBED_NO_AVX512").is_none_or(|value| value.is_empty())
        });
        let level = fearless_simd::Level::new();
        if let Some(token) = level.as_avx512().filter(|_| *ALLOWS_AVX512) {
            return x86::with_vnni(token, rows, cols, out);
        }
        if let Some(token) = level.as_avx2() {
            return x86::with_avx2(token, rows, cols, out);
        }
    }
    portable(rows.lines, cols, out);
}

/// Widening multiplications of bytes into 16 bits, which NEON has.
#[inline(never)]
fn portable(rows: &[Line], cols: &[Line], out: &mut Tile<i32>) {
    *out = [[0; PANEL]; PANEL];
    for (rows, cols) in rows.chunks(RUN).zip(cols.chunks(RUN)) {
        for (row, out) in out.iter_mut().enumerate() {
            let mut sums = [0i16; PANEL * QUAD];
            for (rows, cols) in rows.iter().zip(cols) {
                let own = [rows.0.as_chunks::<QUAD>().0[row]; PANEL];
                for ((sum, &x), &y) in sums.iter_mut().zip(own.as_flattened()).zip(&cols.0) {
                    *sum = sum.wrapping_add(i16::from(x).wrapping_mul(y.into()));
                }
            }
            for (out, sums) in out.iter_mut().zip(sums.as_chunks::<QUAD>().0) {
                *out += sums.iter().map(|&sum| i32::from(sum)).sum::<i32>();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::super::panel::LARGEST_CODE;
    use super::*;
    use crate::random::Rng;

    const LINES: usize = RUN + 5;

    fn code(lines: &[Line], point: usize, feature: usize) -> i32 {
        lines[feature / QUAD].0[point * QUAD + feature % QUAD].into()
    }

    #[test]
    fn every_form_agrees_with_plain_sums_even_at_the_largest_codes_and_the_longest_halves() {
        let mut rng = Rng::new(0, 0);
        let random: [Line; LINES] = from_fn(|_| Line(from_fn(|_| rng.below(45) as i8 - 22)));
        let sign = |place: usize| if (place / QUAD).is_multiple_of(2) { 1 } else { -1 };
        let even: [Line; LINES] = from_fn(|_| Line(from_fn(|place| 22 * sign(place))));
        let peaked: [Line; LINES] = from_fn(|line| {
            Line(from_fn(|place| if line % RUN < 2 { LARGEST_CODE * sign(place) } else { 0 }))
        });
        for (lines, cols) in
            [(random, even), (random, random), (even, even), (peaked, peaked), (peaked, random)]
        {
            let half = |run: usize, point: usize, half: usize| {
                let features = (run * RUN * QUAD..LINES * QUAD).take(RUN * QUAD);
                features.filter(|at| at % QUAD / 2 == half).map(|at| code(&lines, point, at) as i16).sum()
            };
            let sums = [0, 1].map(|run| from_fn(|point| from_fn(|own| half(run, point, own))));
            let term = |row, col, at| code(&lines, row, at) * code(&cols, col, at);
            let plain: Tile<i32> =
                from_fn(|row| from_fn(|col| (0..LINES * QUAD).map(|at| term(row, col, at)).sum()));
            let check = |form: &dyn Fn(&mut Tile<i32>)| {
                let mut found = [[1; PANEL]; PANEL];
                form(&mut found);
                assert_eq!(found, plain);
            };
            let rows = Rows { lines: &lines, sums: &sums };
            check(&|out| products(rows, &cols, out));
            check(&|out| portable(&lines, &cols, out));
            #[cfg(target_arch = "x86_64")]
            if let Some(token) = fearless_simd::Level::new().as_avx2() {
                check(&|out| x86::with_avx2(token, rows, &cols, out));
            }
        }
    }
}
