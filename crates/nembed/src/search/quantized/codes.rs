//! Vectors rounded to bytes, and the lower bounds on their distances that those give.
//!
//! If rounding moves x by e(x), then |x − y| ≥ |x̂ − ŷ| − e(x) − e(y). Vectors are rounded relative to a point amid
//! them, with one step size each, so the bound is about 3% short however tight their group is. The errors of many
//! features mostly cancel, so |x̂ − ŷ| itself is much nearer to the distance: within about 0.1%.

use super::kernel::products;
use super::panel::{LARGEST_CODE, LONGEST_HALF, Line, PANEL, QUAD, RUN, Rows, Tile};
use super::vectors::Vectors;
use crate::search::dense::kmeans::Scaled;
use crate::simd::{
    LANES, Select, Simd, SimdBase, SimdFloat, SimdInt, f32x8, i32x8, largest_magnitude, load, splat,
    vectorized,
};

/// Floats near 1.5 · 2²³ are whole numbers. Adding it rounds a small float, which the lowest byte then holds.
const ROUNDER: f32 = (3 << 22) as f32;

/// Some vectors, rounded.
pub(super) struct Codes<'a> {
    pub ids: &'a [u32],
    lines: Vec<Line>,
    /// [`Rows::sums`] of each panel.
    sums: Vec<[[i16; 2]; PANEL]>,
    panels: Vec<Measures>,
}

/// What is known of each point of a panel.
#[derive(Clone, Copy)]
struct Measures {
    /// What 1 in its codes stands for.
    steps: [f32; PANEL],
    /// |x̂|², a little low, to allow for the rounding of floats; ∞ in unused places, which puts them out of reach.
    squares: [f32; PANEL],
    /// e(x), a little high.
    errors: [f32; PANEL],
}

impl<'a> Codes<'a> {
    pub fn new(vectors: &Vectors, ids: &'a [u32], origin: &[f32]) -> Self {
        let (panels, depth) = (ids.len().div_ceil(PANEL), vectors.dims().div_ceil(QUAD));
        let unused = Measures { steps: [0.0; PANEL], squares: [f32::INFINITY; PANEL], errors: [0.0; PANEL] };
        let (mut lines, mut panels) = (vec![Line([0; PANEL * QUAD]); panels * depth], vec![unused; panels]);
        let runs = depth.div_ceil(RUN);
        let mut sums = vec![[[0; 2]; PANEL]; panels.len() * runs];
        let padded = vectors.dims().next_multiple_of(4 * LANES);
        let (mut offsets, mut rounded, mut bytes) = (vec![0.0; padded], vec![0.0; padded], vec![0; padded]);
        vectorized!(simd => for (place, &id) in ids.iter().enumerate() {
            if let Some(&later) = ids.get(place + 2) {
                vectors.prefetch(later);
            }
            let (values, factor) = vectors.get(id);
            for ((offset, value), origin) in offsets.iter_mut().zip(values).zip(origin) {
                *offset = value * factor - origin;
            }
            let (panel, lane) = (place / PANEL, place % PANEL);
            let (step, mut square, mut error) = (step(simd, &offsets), 0.0, 0.0);
            let runs = offsets.chunks(RUN * QUAD).zip(rounded.chunks_mut(RUN * QUAD)).zip(&mut sums[panel * runs..]);
            for ((offsets, rounded), sums) in runs {
                let (own, squares) = round(simd, offsets, step, rounded);
                sums[lane] = [own[0] as i16, own[1] as i16];
                (square, error) = (square + f64::from(squares[0]), error + squares[1]);
            }
            let square = square as f32;
            bytes.iter_mut().zip(&rounded).for_each(|(byte, value)| *byte = value.to_bits() as i8);
            for (line, quad) in lines[panel * depth..][..depth].iter_mut().zip(bytes.as_chunks::<QUAD>().0) {
                line.0.as_chunks_mut().0[lane] = *quad;
            }
            let measures = &mut panels[panel];
            measures.steps[lane] = step;
            measures.squares[lane] = (1.0 - 4e-6) * square * step * step;
            measures.errors[lane] = (1.01 * error.sqrt() + 1e-6 * square.sqrt()) * step + 1e-18;
            if factor == 0.0 {
                // Its scores are not distances, so nothing bounds them.
                measures.errors[lane] = 1e30;
            }
        });
        Self { ids, lines, sums, panels }
    }

    pub fn panels(&self) -> usize {
        self.panels.len()
    }

    fn lines(&self, panel: usize) -> &[Line] {
        let depth = self.lines.len() / self.panels.len();
        &self.lines[panel * depth..][..depth]
    }

    /// e(x) of the vector at `place`.
    #[inline(always)]
    pub fn error(&self, place: usize) -> f32 {
        self.panels[place / PANEL].errors[place % PANEL]
    }

    /// Writes lower bounds on the distances from one panel to the panels of `other` from `first` on. Where |x̂ − ŷ| is
    /// over `trusted` times e(x) + e(y), it stands for the distance, and is written instead.
    #[inline(never)]
    pub fn bounds(&self, panel: usize, other: &Codes, first: usize, trusted: f32, tiles: &mut [Tile<f32>]) {
        let (own, runs, mut sums) =
            (&self.panels[panel], self.sums.len() / self.panels(), [[0; PANEL]; PANEL]);
        let rows = Rows { lines: self.lines(panel), sums: &self.sums[panel * runs..][..runs] };
        vectorized!(simd => for (number, (theirs, tile)) in other.panels.iter().zip(tiles).enumerate().skip(first) {
            products(rows, other.lines(number), &mut sums);
            for half in [0, LANES] {
                let (steps, squares) = (load(simd, &theirs.steps[half..]) * -2.0, load(simd, &theirs.squares[half..]));
                let errors = load(simd, &theirs.errors[half..]);
                for row in 0..PANEL {
                    let product = i32x8::from_slice(simd, &sums[row][half..][..LANES]);
                    let product = product.to_float::<f32x8<_>>() * own.steps[row];
                    let square = product.mul_add(steps, squares + own.squares[row]).max(splat(simd, 0.0));
                    let (estimate, error) = (square.sqrt(), errors + own.errors[row]);
                    let bound = estimate.simd_gt(error * trusted).select(estimate, estimate - error);
                    bound.store_slice(&mut tile[row][half..][..LANES]);
                }
            }
        });
    }
}

/// The sums of a run's two halves, from those of its lanes.
#[inline(always)]
fn halves<S: Simd>(lanes: f32x8<S>) -> [f32; 2] {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    [(a + e) + (b + f), (c + g) + (d + h)]
}

/// The least step at which no code is too large, and no half too long.
#[inline(always)]
fn step<S: Simd>(simd: S, values: &[f32]) -> f32 {
    // Rounding moves each of a half's codes by up to ½, and thus its length by up to this.
    let rounding = 0.5 * ((RUN * QUAD / 2) as f32).sqrt();
    let (unit, mut longest) = (largest_magnitude(values).max(f32::MIN_POSITIVE), 0f32);
    for run in values.chunks(RUN * QUAD) {
        let mut squares = splat(simd, 0.0);
        for values in run.chunks_exact(LANES) {
            let scaled = load(simd, values) * unit.recip();
            squares = scaled.mul_add(scaled, squares);
        }
        longest = halves(squares).into_iter().fold(longest, f32::max);
    }
    let share = (longest.sqrt() / (LONGEST_HALF - rounding)).max(f32::from(LARGEST_CODE).recip());
    (unit * share).max(f32::MIN_POSITIVE)
}

/// Writes [`ROUNDER`] plus the code of each value of a run. Returns the sum of each half's codes, and the squared lengths
/// of the codes and of what they miss, in steps.
#[inline(always)]
fn round<S: Simd>(simd: S, values: &[f32], step: f32, rounded: &mut [f32]) -> ([f32; 2], [f32; 2]) {
    let ([mut sum, mut square, mut error], per_step) = ([splat(simd, 0.0); 3], step.recip());
    for (values, rounded) in values.chunks_exact(LANES).zip(rounded.chunks_exact_mut(LANES)) {
        let scaled = load(simd, values) * per_step;
        (scaled + ROUNDER).store_slice(rounded);
        let codes = (scaled + ROUNDER) - ROUNDER;
        sum += codes;
        square = codes.mul_add(codes, square);
        error += (scaled - codes) * (scaled - codes);
    }
    (halves(sum), [square.reduce_sum(), error.reduce_sum()])
}
