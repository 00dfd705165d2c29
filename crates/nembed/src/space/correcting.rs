//! Taking the effects of batches out of a space's points.

use super::batches::{Correction, Effect, WIDEST, check_metric, members_by_batch};
use super::fitted::Space;
use crate::samples::Labels;
use crate::{Csr, Dense, Matrix, Progress, Result};

impl Space {
    /// The correction of `points`, of which each batch has its `members`.
    pub(crate) fn fit_correction(
        &self,
        points: &Matrix,
        members: &[Vec<u32>],
        seed: u64,
        progress: &Progress,
    ) -> Result<Correction> {
        check_metric(self.metric())?;
        Correction::fit(&narrow(points)?, members, self.divergence.is_some(), seed, progress)
    }

    /// Keeps `correction`, whose mixing has been measured, for new samples.
    pub(crate) fn adopt(&mut self, correction: Correction) {
        // A profile cannot be shifted and stay sparse, so it keeps its weight only as far as the batches mixed anyway.
        let mixed_anyway =
            (correction.mixing.before / correction.mixing.after.max(f32::MIN_POSITIVE)).min(1.0);
        if let Some(divergence) = self.divergence.as_mut().filter(|divergence| divergence.compares_profiles) {
            divergence.profile_weight *= f64::from(mixed_anyway);
        }
        self.correction = Some(correction);
    }

    /// New `points` less the effects of their `batches`. The effect of one that is not among the `known` batches of the
    /// `training` points is measured on its points here.
    pub(crate) fn corrected(
        &self,
        points: &Matrix,
        batches: &Labels,
        (training, known): (&Matrix, &[String]),
        seed: u64,
        progress: &Progress,
    ) -> Result<Matrix<'static>> {
        batches.check(points.rows())?;
        let (members, of_one_batch) = (members_by_batch(batches, 0..points.rows())?, &mut None);
        let correction = match &self.correction {
            Some(correction) => correction,
            None => {
                let all = [(0..training.rows() as u32).collect()];
                of_one_batch.insert(self.fit_correction(training, &all, seed, progress)?)
            }
        };
        let rows = narrow(points)?;
        let effect = |(name, members): (&String, &Vec<u32>)| match known
            .iter()
            .zip(&correction.effects)
            .find(|(known, _)| *known == name)
        {
            Some((_, effect)) => Ok(effect.clone()),
            None => correction.adapt(&rows, members, seed, progress),
        };
        let effects = batches.classes.iter().zip(&members).map(effect).collect::<Result<Vec<_>>>()?;
        correction.apply(points, &members, &effects, progress)
    }
}

impl Correction {
    /// `points` in the same storage, with each of the `effects` taken out of its batch's `members`.
    pub fn apply(
        &self,
        points: &Matrix,
        members: &[Vec<u32>],
        effects: &[Effect],
        progress: &Progress,
    ) -> Result<Matrix<'static>> {
        let (rows, mut batch_of) = (narrow(points)?, vec![0; points.rows()]);
        for (batch, members) in members.iter().enumerate() {
            members.iter().for_each(|&member| batch_of[member as usize] = batch);
        }
        let mut shifted = self.shifts(&rows, &|row| &effects[batch_of[row]], progress)?;
        shifted.values_mut().iter_mut().zip(rows.values()).for_each(|(shift, value)| *shift = value - *shift);
        Ok(match points {
            Matrix::Dense(_) => shifted.into(),
            Matrix::Sparse(_) => Csr::from_dense(&shifted).into(),
        })
    }
}

/// `points` as dense rows, unless those would take much more memory.
fn narrow<'m>(points: &'m Matrix) -> Result<Dense<'m>> {
    match points {
        Matrix::Sparse(sparse) if sparse.cols() > WIDEST => {
            reject!("batch", "needs a map of principal components; fit it with `pca`")
        }
        _ => Ok(points.to_dense()),
    }
}
