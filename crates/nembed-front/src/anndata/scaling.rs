//! What `scanpy.pp.scale` did to a matrix, worked out from some of its rows.
//!
//! scanpy leaves each gene's `mean` and `std` in `var`. It does not record which matrix it scaled, whether it centered
//! the values, or where it clipped them.

use nembed::Dense;

/// Some cells' values of some genes.
pub(super) type Sample = Dense<'static, f64>;

/// slope · x + shift for each gene, kept within a range.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Scaling {
    lines: Vec<(f64, f64)>,
    range: (f64, f64),
}

impl Scaling {
    const UNCLIPPED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

    /// Changes nothing in so many genes.
    pub fn none(genes: usize) -> Self {
        Self { lines: vec![(1.0, 0.0); genes], range: Self::UNCLIPPED }
    }

    /// The scaling that gave `scaled`, if the genes had these means and standard deviations before it. `None` if the
    /// values still have those, as when the numbers in `var` belong to another layer.
    pub fn of(scaled: &Sample, moments: &[(f64, f64)]) -> Option<Self> {
        let genes = Vec::from_iter((0..scaled.cols()).map(|gene| Gene::of(scaled, gene)));
        let pairs = || genes.iter().zip(moments.iter().copied());
        // Centering turns a zero into −mean / std exactly, whichever cells have been chosen since.
        let is_floor = |(gene, (mean, std)): &(&Gene, (f64, f64))| {
            gene.least < 0.0 && (gene.least + mean / std).abs() < -1e-4 * gene.least
        };
        let has_floors = 2 * pairs().filter(is_floor).count() > genes.len();
        // A rare gene's moments are mostly chance and clipping, so it counts for little.
        let misfit = |expected: fn(f64, f64) -> (f64, f64)| {
            let error = |(gene, (mean, std)): (&Gene, _)| {
                let (mean, std) = expected(mean, std);
                gene.expressed * ((gene.mean - mean).powi(2) + (gene.std - std).powi(2))
            };
            pairs().map(error).sum::<f64>()
        };
        let [unscaled, divided, centered] = [
            misfit(|mean, std| (mean, std)),
            misfit(|mean, std| (mean / std, 1.0)),
            misfit(|_, _| (0.0, 1.0)),
        ];
        let is_centered =
            has_floors || (genes.iter().any(|gene| gene.least < 0.0) && centered < unscaled.min(divided));
        let line = |&(mean, std): &(f64, f64)| (1.0 / std, if is_centered { -mean / std } else { 0.0 });
        (is_centered || divided < unscaled)
            .then(|| Self { lines: moments.iter().map(line).collect(), range: clipping(&genes) })
    }

    /// The scaling that best gives `scaled` from the `original` values of the same cells, by least squares on the
    /// values that were not clipped. `None` if it explains less than half of their variance.
    pub fn between(original: &Sample, scaled: &Sample) -> Option<Self> {
        let range = clipping(&Vec::from_iter((0..scaled.cols()).map(|gene| Gene::of(scaled, gene))));
        let (mut lines, mut explained, mut total) = (Vec::new(), 0.0, 0.0);
        for gene in 0..scaled.cols() {
            let pairs = (0..scaled.rows()).map(|row| (original.row(row)[gene], scaled.row(row)[gene]));
            let pairs = Vec::from_iter(pairs.filter(|&(_, y)| range.0 < y && y < range.1));
            let mean = |of: &dyn Fn(f64, f64) -> f64| {
                pairs.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / pairs.len().max(1) as f64
            };
            let (x_mean, y_mean) = (mean(&|x, _| x), mean(&|_, y| y));
            let (variance, covariance) =
                (mean(&|x, _| (x - x_mean).powi(2)), mean(&|x, y| (x - x_mean) * (y - y_mean)));
            let slope = if variance > 0.0 { covariance / variance } else { 0.0 };
            lines.push((slope, y_mean - slope * x_mean));
            explained += slope * covariance;
            total += mean(&|_, y| (y - y_mean).powi(2));
        }
        (2.0 * explained > total).then_some(Self { lines, range })
    }

    /// Whether it moves values that are not negative to a center of zero. It does not if they were centered already.
    pub fn centers(&self) -> bool {
        2 * self.lines.iter().filter(|line| line.1 < -1e-3).count() > self.lines.len()
    }

    /// What takes it back, but for the clipping.
    pub fn undone(&self) -> Self {
        let lines = self.lines.iter().map(|&(slope, shift)| (1.0 / slope, -shift / slope));
        Self { lines: lines.collect(), range: Self::UNCLIPPED }
    }

    /// This, applied to the result of `first`, which does not clip.
    pub fn after(mut self, first: &Self) -> Self {
        for ((slope, shift), first) in self.lines.iter_mut().zip(&first.lines) {
            (*slope, *shift) = (*slope * first.0, *slope * first.1 + *shift);
        }
        self
    }

    #[inline]
    pub fn apply(&self, gene: usize, value: f64) -> f64 {
        let (slope, shift) = self.lines[gene];
        (slope * value + shift).clamp(self.range.0, self.range.1)
    }

    pub fn apply_all(&self, sample: &Sample) -> Sample {
        Dense::from_fn(sample.rows(), sample.cols(), |row, gene| self.apply(gene, sample.row(row)[gene]))
    }
}

struct Gene {
    least: f64,
    largest: f64,
    mean: f64,
    std: f64,
    /// The share of its values that are above the least.
    expressed: f64,
}

impl Gene {
    fn of(sample: &Sample, gene: usize) -> Self {
        let values = Vec::from_iter((0..sample.rows()).map(|row| sample.row(row)[gene]));
        let mean_of = |of: &dyn Fn(f64) -> f64| {
            values.iter().map(|&value| of(value)).sum::<f64>() / values.len() as f64
        };
        let (least, mean) = (values.iter().copied().fold(f64::INFINITY, f64::min), mean_of(&|value| value));
        Self {
            least,
            largest: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            mean,
            std: mean_of(&|value| (value - mean).powi(2)).sqrt(),
            expressed: mean_of(&|value| f64::from(value > least)),
        }
    }
}

/// The range of `max_value`. Two genes reach the very same extreme only where they were clipped to it.
fn clipping(genes: &[Gene]) -> (f64, f64) {
    let least = genes.iter().map(|gene| gene.least).fold(f64::INFINITY, f64::min);
    let largest = genes.iter().map(|gene| gene.largest).fold(f64::NEG_INFINITY, f64::max);
    if largest <= 0.0 || genes.iter().filter(|gene| gene.largest == largest).count() < 2 {
        return Scaling::UNCLIPPED;
    }
    // Before version 1.10, scanpy clipped only from above.
    (if least >= -largest { -largest } else { f64::NEG_INFINITY }, largest)
}
