//! Convolving a grid with a radial kernel by FFT, without transforming the padding's empty rows.

use std::f64::consts::PI;
use std::sync::Arc;

use rayon::prelude::*;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

/// Rows or columns per task: eight complex numbers are one cache line.
const BAND: usize = 8;
const ZERO: Complex32 = Complex32::new(0.0, 0.0);

/// The least length of at least `len` that transforms quickly: 2ᵃ times 1, 3, 5 or 9, and a multiple of 16.
pub(super) fn quick_length(len: usize) -> usize {
    [1, 3, 5, 9]
        .map(|odd| odd * len.div_ceil(odd).next_power_of_two().max(16))
        .into_iter()
        .min()
        .unwrap_or(len)
}

/// A kernel's transform on a padded grid, and the buffers to apply it.
pub(super) struct Convolution {
    /// The padded width and height.
    pub size: [usize; 2],
    along_rows: Arc<dyn RealToComplex<f32>>,
    back_along_rows: Arc<dyn ComplexToReal<f32>>,
    along_columns: Arc<dyn Fft<f32>>,
    back_along_columns: Arc<dyn Fft<f32>>,
    /// The kernel's transform, column by column. It is real because the kernel is even.
    spectrum: Vec<f32>,
    /// The transformed rows, [`Convolution::pitch`] apart.
    rows: Vec<Complex32>,
    /// The filtered columns: band by band, then row by row.
    bands: Vec<Complex32>,
}

/// Planners remember their tables, so one is kept for a whole run.
pub(super) struct Planners(RealFftPlanner<f32>, FftPlanner<f32>);

impl Default for Planners {
    fn default() -> Self {
        Self(RealFftPlanner::new(), FftPlanner::new())
    }
}

impl Convolution {
    /// `kernel` takes a squared distance in cells.
    pub fn new(size: [usize; 2], planners: &mut Planners, kernel: impl Fn(f32) -> f32 + Sync) -> Self {
        let [width, height] = size;
        let mut this = Self {
            size,
            along_rows: planners.0.plan_fft_forward(width),
            back_along_rows: planners.0.plan_fft_inverse(width),
            along_columns: planners.1.plan_fft_forward(height),
            back_along_columns: planners.1.plan_fft_inverse(height),
            spectrum: Vec::new(),
            rows: Vec::new(),
            bands: Vec::new(),
        };
        let wrapped = |place: usize, len: usize| place.min(len - place);
        this.transform_rows(height / 2 + 1, |row, line| {
            line.iter_mut()
                .enumerate()
                .for_each(|(col, out)| *out = kernel((row * row + wrapped(col, width).pow(2)) as f32));
        });
        let pitch = this.pitch();
        let row_factors: Vec<f32> =
            (0..height).map(|row| spline_correction(wrapped(row, height), height)).collect();
        let mut spectrum = vec![0.0; pitch * height];
        spectrum.par_chunks_mut(height).take(width / 2 + 1).enumerate().for_each(|(col, out)| {
            let mut column: Vec<_> =
                (0..height).map(|row| this.rows[wrapped(row, height) * pitch + col]).collect();
            this.along_columns.process(&mut column);
            let factor = spline_correction(col, width) / (width * height) as f32;
            out.iter_mut()
                .zip(column)
                .zip(&row_factors)
                .for_each(|((out, value), by_row)| *out = value.re * factor * by_row);
        });
        Self { spectrum, ..this }
    }

    fn pitch(&self) -> usize {
        (self.size[0] / 2 + 1).next_multiple_of(BAND)
    }

    /// Fills `out`, whose rows are `width` long, with the convolution of the grid whose row `i` is
    /// written by `fill(i, row)`.
    pub fn apply(&mut self, width: usize, fill: impl Fn(usize, &mut [f32]) + Sync, out: &mut [f32]) {
        let count = out.len() / width;
        self.transform_rows(count, |row, line| {
            fill(row, &mut line[..width]);
            line[width..].fill(0.0);
        });
        self.filter_columns(count);
        let (plan, bands) = (&self.back_along_rows, self.bands.as_chunks::<BAND>().0);
        let buffers = || (vec![ZERO; BAND * self.pitch()], plan.make_output_vec(), plan.make_scratch_vec());
        out.par_chunks_mut(BAND * width).enumerate().for_each_init(
            buffers,
            |(spectra, line, scratch), (task, out)| {
                let pieces = spectra.as_chunks_mut::<BAND>().0;
                let per_row = pieces.len() / BAND;
                for (band, rows) in bands.chunks_exact(count).enumerate() {
                    rows[task * BAND..]
                        .iter()
                        .take(BAND)
                        .enumerate()
                        .for_each(|(row, piece)| pieces[row * per_row + band] = *piece);
                }
                for (spectrum, out) in
                    spectra.chunks_exact_mut(per_row * BAND).zip(out.chunks_exact_mut(width))
                {
                    let spectrum = &mut spectrum[..plan.complex_len()];
                    (spectrum[0].im, spectrum[spectrum.len() - 1].im) = (0.0, 0.0);
                    plan.process_with_scratch(spectrum, line, scratch).expect("the buffers fit the plan");
                    out.copy_from_slice(&line[..width]);
                }
            },
        );
    }

    fn transform_rows(&mut self, count: usize, fill: impl Fn(usize, &mut [f32]) + Sync) {
        let (pitch, plan) = (self.pitch(), &self.along_rows);
        self.rows.resize(count * pitch, ZERO);
        let buffers = || (plan.make_input_vec(), plan.make_scratch_vec());
        self.rows.par_chunks_mut(pitch).with_min_len(BAND).enumerate().for_each_init(
            buffers,
            |(line, scratch), (row, out)| {
                fill(row, line);
                plan.process_with_scratch(line, &mut out[..plan.complex_len()], scratch)
                    .expect("the buffers fit the plan");
            },
        );
    }

    /// Transforms each column, multiplies it by the kernel's and transforms it back while it is in cache.
    fn filter_columns(&mut self, count: usize) {
        let (pitch, height) = (self.pitch(), self.size[1]);
        let (forward, back) = (&self.along_columns, &self.back_along_columns);
        self.bands.resize(count * pitch, ZERO);
        let scratch_len = forward.get_inplace_scratch_len().max(back.get_inplace_scratch_len());
        // Columns a power of two apart would compete for the same cache sets.
        let spacing = height + BAND;
        let buffers = || (vec![ZERO; BAND * spacing], vec![ZERO; scratch_len]);
        let tasks =
            self.bands.par_chunks_mut(count * BAND).zip(self.spectrum.par_chunks(BAND * height)).enumerate();
        tasks.for_each_init(buffers, |(columns, scratch), (band, (out, spectrum))| {
            let mut lines: Vec<&mut [Complex32]> = columns.chunks_exact_mut(spacing).map(|line| &mut line[..height]).collect();
            let lines: &mut [_; BAND] = lines.as_mut_slice().try_into().expect("a band has this many columns");
            for (row, values) in self.rows.chunks_exact(pitch).enumerate() {
                lines.iter_mut().zip(&values[band * BAND..][..BAND]).for_each(|(line, &value)| line[row] = value);
            }
            for (line, spectrum) in lines.iter_mut().zip(spectrum.chunks_exact(height)) {
                line[count..].fill(ZERO);
                forward.process_with_scratch(line, scratch);
                crate::simd::vectorized!(_ => line.iter_mut().zip(spectrum).for_each(|(value, factor)| *value *= factor));
                back.process_with_scratch(line, scratch);
            }
            for (row, out) in out.as_chunks_mut::<BAND>().0.iter_mut().enumerate() {
                out.iter_mut().zip(lines.iter()).for_each(|(out, line)| *out = line[row]);
            }
        });
    }
}

/// Undoes the blur of spreading and gathering with a cubic B-spline, whose transform is U = sinc⁴.
/// U² / (Σ U² over aliases)² is the factor with the least mean error (Hockney and Eastwood).
fn spline_correction(frequency: usize, len: usize) -> f32 {
    let angle = 2.0 * PI * frequency as f64 / len as f64;
    let sinc = if frequency == 0 { 1.0 } else { (angle / 2.0).sin() / (angle / 2.0) };
    let aliases =
        (1208.0 + 1191.0 * angle.cos() + 120.0 * (2.0 * angle).cos() + (3.0 * angle).cos()) / 2520.0;
    (sinc.powi(8) / (aliases * aliases)) as f32
}
