//! Repulsion in the plane from one potential on a mesh.
//!
//! With w the loss's repulsion and φ(y) = Σⱼ w(|y − yⱼ|²), the force is ½ ∇φ(yᵢ), and Z = Σᵢ φ(yᵢ) − n w(0).
//! Unit charges are spread with cubic B-splines and convolved with the kernel; φ and ∇φ are gathered with
//! the spline and its derivative. That is one forward and one inverse real transform a step.

mod convolution;
mod fft;

use self::convolution::{Convolution, STRIP};
use self::fft::{ComplexLanes, quick_length};
use super::positions::Vectors;
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::simd::{
    LANES, Simd, SimdBase, SimdCvtFloat, SimdFloat, SimdSplit, f32x4, f32x8, i32x8, load, splat, vectorized,
};

/// A small map is still covered by at least this many cells, since forces on its scale matter.
const FEWEST_CELLS: f32 = 24.0;
/// Cells between the largest offset and the kink where the padded kernel wraps around.
const MARGIN: usize = 6;

/// Where the nodes lie.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grid {
    /// The lowest coordinates of any point; they fall on node (1, 1).
    corner: [f32; 2],
    spacing: f32,
    nodes: [usize; 2],
}

impl Grid {
    /// The grid over `positions` whose cells are at most `widest` across.
    pub fn covering(positions: &Vectors, widest: f32) -> Self {
        let bounds = positions.tasks().par_map(|values| {
            let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
            let mut widen = |block: &[f32]| {
                for ((low, high), &value) in low.iter_mut().zip(&mut high).zip(block) {
                    (*low, *high) =
                        (if value < *low { value } else { *low }, if value > *high { value } else { *high });
                }
            };
            let (blocks, rest) = values.as_chunks::<LANES>();
            blocks.iter().for_each(|block| widen(block));
            widen(rest);
            [0, 1]
                .map(|axis| (axis..LANES).step_by(2).map(|lane| (low[lane], high[lane])).fold(NOTHING, union))
        });
        let bounds = bounds.into_iter().fold([NOTHING; 2], |a, b| [union(a[0], b[0]), union(a[1], b[1])]);
        let extents = bounds.map(|(low, high)| high - low);
        // Halving keeps the spacing, and so the kernel's transform, the same for many steps.
        let halvings = (widest * FEWEST_CELLS / extents[0].max(extents[1])).log2().ceil().clamp(0.0, 40.0);
        let spacing = widest / halvings.exp2();
        let nodes = extents.map(|extent| (extent * spacing.recip()).min(1e8) as usize + 5);
        Self { corner: bounds.map(|(low, _)| low), spacing, nodes }
    }

    /// The length of a stored row.
    fn width(&self) -> usize {
        self.nodes[0].next_multiple_of(STRIP)
    }

    fn padded(&self) -> [usize; 2] {
        self.nodes.map(|nodes| quick_length(2 * (nodes + MARGIN)))
    }

    /// How many values each transform has.
    pub fn cost(&self) -> f64 {
        self.padded().map(|len| len as f64).iter().product()
    }

    /// The first node of the four by four that carry `point`, and how far into its cell the point lies.
    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, points: &[f32]) -> ([i32; LANES], [f32; LANES]) {
        let block = crate::simd::padded(points, 0.0);
        let [x, y] = self.corner;
        let cells = (load(simd, &block) - load(simd, &[x, y, x, y, x, y, x, y])) * self.spacing.recip();
        let whole: i32x8<S> = cells.to_int();
        (whole.to_array(), (cells - f32x8::float_from(whole)).to_array())
    }
}

const NOTHING: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);

fn union(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The four weights of the cubic B-spline at fraction `t` of a cell, and their derivatives.
#[inline(always)]
fn spline<S: Simd>(simd: S, t: f32) -> (f32x4<S>, f32x4<S>) {
    const SIXTH: f32 = 1.0 / 6.0;
    let t = splat(simd, t);
    load(simd, &[-SIXTH, 0.5, -0.5, SIXTH, 0.0, 0.0, 0.0, 0.0])
        .mul_add(t, load(simd, &[0.5, -1.0, 0.5, 0.0, -0.5, 1.5, -1.5, 0.5]))
        .mul_add(t, load(simd, &[-0.5, 0.0, 0.5, 0.0, 1.0, -2.0, 1.0, 0.0]))
        .mul_add(t, load(simd, &[SIXTH, 4.0 * SIXTH, SIXTH, 0.0, -0.5, 0.0, 0.5, 0.0]))
        .split()
}

/// The buffers and the kernel's transform that the mesh keeps from step to step.
#[derive(Default)]
pub(super) struct Mesh {
    /// With the spacing that it was made for.
    convolution: Option<(f32, Convolution)>,
    /// One grid of charges per thread. They are integers, so their sum does not depend on the split.
    charges: Vec<Vec<i32>>,
    potential: Vec<f32>,
}

impl Mesh {
    /// Sets `forces` to about the repulsion, and returns Z.
    pub fn push(&mut self, loss: impl Loss, grid: &Grid, positions: &Vectors, forces: &mut Vectors) -> f64 {
        let (count, size, square) = (positions.len() as f64, grid.padded(), grid.spacing * grid.spacing);
        // A node gets at most 4/9 of each charge, so this cannot overflow.
        let unit_charge = (2f64.powi(32) / count).min(2f64.powi(22)) as f32;
        self.spread(grid, positions, unit_charge);

        // On a tiny map w is constant to within rounding, so the mesh holds only its difference from w(reach).
        let (reach, kernel) = (square * (size[0].max(size[1]) / 4).pow(2) as f32, loss.kernel());
        let (level, is_tiny) = (loss.repulsion_at(reach), reach < (0.1 * kernel.width()).powi(2));
        let difference = |cells: &mut [[f32; LANES]]| {
            vectorized!(simd => for lanes in cells {
                let square = load(simd, lanes) * square;
                // The slope halfway gives a small difference without the cancellation of a subtraction.
                let term = loss.repulsion(simd, splat(simd, 1.0), if is_tiny { (square + reach) * 0.5 } else { square } + kernel.offset());
                let difference = if is_tiny { term.slope * (square - reach) } else { term.value - level };
                *lanes = (difference / unit_charge).to_array();
            });
        };
        let constant = count * f64::from(level) - f64::from(loss.repulsion_at(0.0));
        self.convolve(grid, &difference, positions, forces) + count * constant
    }

    /// Convolves the charges with the potential that `variation` makes of squared distances in cells. Sets `forces` to
    /// ½ ∇φ, and returns Σ φ.
    fn convolve(
        &mut self,
        grid: &Grid,
        variation: &(dyn Fn(&mut [[f32; LANES]]) + Sync),
        positions: &Vectors,
        forces: &mut Vectors,
    ) -> f64 {
        let size = grid.padded();
        self.convolution
            .take_if(|(spacing, convolution)| (*spacing, convolution.size()) != (grid.spacing, size));
        let (_, convolution) =
            self.convolution.get_or_insert_with(|| (grid.spacing, Convolution::new(size, variation)));

        let (width, height) = (grid.width(), grid.nodes[1]);
        self.potential.resize(width * height, 0.0);
        let fill = |strip: usize, column: &mut [ComplexLanes]| {
            vectorized!(_ => for (row, out) in column[..height].iter_mut().enumerate() {
                let mut sums = [0; STRIP];
                for charges in &self.charges {
                    let charges = &charges[row * width + strip * STRIP..][..STRIP];
                    sums.iter_mut().zip(charges).for_each(|(sum, charge)| *sum += charge);
                }
                out.0.as_flattened_mut().iter_mut().zip(sums).for_each(|(out, sum)| *out = sum as f32);
            });
        };
        convolution.apply(width / STRIP, &fill, &mut self.potential);
        positions.tasks().zip(forces.tasks_mut()).par_sum(
            |(points, forces)| vectorized!(simd => gather(simd, grid, &self.potential, points, forces)),
        )
    }

    fn spread(&mut self, grid: &Grid, positions: &Vectors, unit_charge: f32) {
        let nodes = grid.width() * grid.nodes[1];
        // A further grid pays only if its share of the points costs more than clearing and adding it.
        let grids = (32 * positions.len() / nodes).clamp(1, rayon::current_num_threads());
        let share = positions.values.len().div_ceil(grids).next_multiple_of(LANES);
        self.charges.resize(positions.values.len().div_ceil(share), Vec::new());
        self.charges.iter_mut().zip(positions.values.chunks(share)).par_for_each(|(charges, points)| {
            charges.clear();
            charges.resize(nodes, 0);
            vectorized!(simd => spread(simd, grid, points, unit_charge, charges));
        });
    }
}

#[inline(always)]
fn spread<S: Simd>(simd: S, grid: &Grid, points: &[f32], unit_charge: f32, charges: &mut [i32]) {
    let width = grid.width();
    for points in points.chunks(LANES) {
        let (cells, fractions) = grid.locate(simd, points);
        for (cell, fraction) in
            cells.as_chunks::<2>().0.iter().zip(fractions.as_chunks::<2>().0).take(points.len() / 2)
        {
            let (across, down) =
                (spline(simd, fraction[0]).0 * unit_charge, spline(simd, fraction[1]).0.to_array());
            let patch = &mut charges[cell[1] as usize * width + cell[0] as usize..][..3 * width + 4];
            for (row, weight) in down.into_iter().enumerate() {
                let nodes = &mut patch[row * width..][..4];
                let added: fearless_simd::i32x4<S> = across.mul_add(weight, 0.5).to_int();
                (fearless_simd::i32x4::from_slice(simd, nodes) + added).store_slice(nodes);
            }
        }
    }
}

/// Sets `forces` to ½ ∇φ, and returns Σ φ.
#[inline(always)]
fn gather<S: Simd>(simd: S, grid: &Grid, potential: &[f32], points: &[f32], forces: &mut [f32]) -> f64 {
    let (width, scale, zero) = (grid.width(), 0.5 / grid.spacing, f32x4::splat(simd, 0.0));
    let mut total = zero;
    for (points, forces) in points.chunks(LANES).zip(forces.chunks_mut(LANES)) {
        let (cells, fractions) = grid.locate(simd, points);
        let places = cells.as_chunks::<2>().0.iter().zip(fractions.as_chunks::<2>().0);
        for ((cell, fraction), force) in places.zip(forces.as_chunks_mut::<2>().0) {
            let ((across, across_slope), (down, down_slope)) =
                (spline(simd, fraction[0]), spline(simd, fraction[1]));
            let patch = &potential[cell[1] as usize * width + cell[0] as usize..][..3 * width + 4];
            let (mut level, mut slope) = (zero, zero);
            for row in 0..4 {
                let nodes = f32x4::from_slice(simd, &patch[row * width..][..4]);
                level = nodes.mul_add(down[row], level);
                slope = nodes.mul_add(down_slope[row], slope);
            }
            total = level.mul_add(across, total);
            *force = [scale * (level * across_slope).reduce_sum(), scale * (slope * across).reduce_sum()];
        }
    }
    total.reduce_sum().into()
}
