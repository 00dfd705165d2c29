//! From a point back to features.

use super::far_groups::{FarGroups, distance};
use super::pipeline::Pipeline;
use super::transform::Function;

impl Pipeline {
    /// Writes the features of a row that this pipeline turns into `point`, and NaN for those that it ignores.
    pub fn undo(&self, point: Vec<f64>, features: &mut [f32]) {
        let mut columns = match &self.pca {
            Some(pca) => {
                let mut columns = Vec::from_iter(pca.mean.iter().map(|&mean| f64::from(mean)));
                for (score, axis) in point.iter().zip(pca.components.chunks(pca.mean.len())) {
                    columns.iter_mut().zip(axis).for_each(|(sum, &entry)| *sum += score * f64::from(entry));
                }
                columns
            }
            None => point,
        };
        columns.iter_mut().for_each(|value| *value /= self.frame.scale);
        match &self.frame.far_groups {
            Some(far_groups) => widen(far_groups, &mut columns),
            None => self.frame.offsets.iter().for_each(|&(col, offset)| columns[col as usize] += offset),
        }
        columns.iter_mut().zip(&self.transform.scales).for_each(|(value, scale)| *value /= scale);
        features.fill(f32::NAN);
        for (column, value) in columns.into_iter().enumerate() {
            let feature = self.transform.feature(column);
            features[feature] = match self.transform.function {
                Function::None => value,
                Function::LogNorm { .. } => value.max(0.0).exp_m1(),
                Function::Log { floor } => value.max(0.0).exp2() * floor,
                Function::Arcsinh { cofactor } => {
                    value.sinh() * self.transform.cofactors.get(feature).unwrap_or(&cofactor)
                }
            } as f32;
        }
    }
}

/// Moves a row from beside its group's narrowed center back beside the true one.
fn widen(FarGroups { centers, factor, .. }: &FarGroups, values: &mut [f64]) {
    let narrowed = |group: usize| {
        let pairs = centers.row(group).iter().zip(centers.row(0));
        Vec::from_iter(pairs.map(|(center, first)| factor * (center - first)))
    };
    let distances = (0..centers.rows()).map(|group| (distance(&narrowed(group), values), group));
    let group = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |nearest| nearest.1);
    for ((value, narrowed), center) in values.iter_mut().zip(narrowed(group)).zip(centers.row(group)) {
        *value = center + (*value - narrowed);
    }
}
