//! Taking the effects of batches out of a space's points.

use std::collections::HashSet;

use super::batches::{Correction, Mixing, WIDEST, check_metric, identity, members_by_batch};
use super::fitted::Space;
use crate::samples::Labels;
use crate::{Csr, Dense, Matrix, Progress, Result};

/// What the one batch of a fit without batches is called, once there are others.
const FITTED: &str = "the fitted samples";

/// New points without the effects of their batches.
pub(crate) struct Corrected {
    pub points: Matrix<'static>,
    /// Each point's batch. The classes are the known ones, followed by any new ones.
    pub batches: Labels,
    /// The space that knows the new batches too, if there are any.
    pub space: Option<Space>,
}

impl Space {
    /// Learns the correction of `points` from their `batches` and any `conditions` to preserve, and returns the corrected
    /// points.
    pub(crate) fn fit_correction(
        &mut self,
        points: &Matrix,
        (batches, conditions): ((&[u32], usize), Option<&[u32]>),
        seed: u64,
        progress: &Progress,
    ) -> Result<Matrix<'static>> {
        check_metric(self.metric())?;
        let rows = narrow(points)?;
        let correction =
            Correction::fit(&rows, batches, conditions, self.divergence.is_some(), seed, progress)?;
        Ok(stored_as(points, self.correction.insert(correction).apply(&rows, batches.0, progress)?))
    }

    /// Records how the batches of the correction mixed.
    pub(crate) fn set_mixing(&mut self, mixing: Mixing) {
        // A profile cannot be shifted and stay sparse, so it keeps its weight only as far as the batches mixed anyway.
        let mixed_anyway = (mixing.before / mixing.after.max(f32::MIN_POSITIVE)).min(1.0);
        if let Some(divergence) = self.divergence.as_mut().filter(|divergence| divergence.compares_profiles) {
            divergence.profile_weight *= f64::from(mixed_anyway);
        }
        self.correction.iter_mut().for_each(|correction| correction.mixing = Some(mixing));
    }

    /// How well the batches of the fit mixed before and after they were corrected, if they were.
    pub fn mixing(&self) -> Option<Mixing> {
        self.correction.as_ref()?.mixing
    }

    /// Whether the effects of batches are taken out of the points.
    pub fn is_corrected(&self) -> bool {
        self.correction.is_some()
    }

    /// The features of `points` on the input's own scale, with NaN for those that are not compared. `None` unless a point's
    /// coordinates are its features.
    pub fn features_of(&self, points: &Dense) -> Option<Dense<'static>> {
        let pipeline =
            self.pipeline().filter(|pipeline| pipeline.pca.is_none() && self.divergence.is_none())?;
        (points.cols() == pipeline.width()).then(|| {
            Dense::from_rows(points.rows(), self.features(), |row, features| {
                pipeline.undo(points.row(row).iter().copied().map(f64::from).collect(), features);
            })
        })
    }

    /// For each class of the `batches` of new `points`, the `known` batch that it is.
    pub(crate) fn identify(
        &self,
        points: &Matrix,
        batches: &Labels,
        known: &Labels,
    ) -> Result<Vec<Option<u32>>> {
        batches.check(points.rows())?;
        let prints =
            self.correction.as_ref().map(|own| &own.fingerprints).filter(|prints| !prints.0.is_empty());
        let mut found = identity::by_name(known, batches, prints.is_some());
        if let Some(prints) = prints.filter(|_| found.contains(&None)) {
            let (rows, sizes) = (narrow(points)?, prints.sizes(known.classes.len()).unwrap_or_default());
            for (found, members) in found.iter_mut().zip(members_by_batch(batches)?) {
                *found = found.or_else(|| prints.recognize(&rows, &members, &sizes));
            }
        }
        Ok(found)
    }

    /// New `points` less the effects of their `batches`; `None` if there is nothing to correct.
    ///
    /// The effect of a batch that is not among the `known` ones of the `training` points is measured on its points here.
    /// Without `batches`, each point is taken to be of the likeliest known one.
    pub(crate) fn corrected(
        &self,
        points: &Matrix,
        batches: Option<&Labels>,
        (training, known): (&Matrix, Option<&Labels>),
        seed: u64,
        progress: &Progress,
    ) -> Result<Option<Corrected>> {
        let Some(first) = known.filter(|_| self.is_corrected() || batches.is_some()).or(batches) else {
            return Ok(None);
        };
        let (name, classes) =
            (first.name.clone(), known.map_or(vec![FITTED.into()], |known| known.classes.clone()));
        let (mut all, rows, mut space) = (Labels { name, classes, codes: Vec::new() }, narrow(points)?, None);
        match (batches, &self.correction) {
            (Some(batches), _) => {
                let found = self.identify(points, batches, &all)?;
                let (members, before) = (members_by_batch(batches)?, all.classes.len());
                let codes = named(&found, &identity::respelled(&all, batches).classes, &mut all.classes);
                all.codes = batches.codes.iter().map(|&code| codes[code as usize]).collect();
                let new = Vec::from_iter(
                    members.iter().zip(found).filter(|pair| pair.1.is_none()).map(|pair| &pair.0[..]),
                );
                if !new.is_empty() {
                    check_metric(self.metric())?;
                    let training = (&narrow(training)?, before, self.divergence.is_some());
                    let mut correction = Correction::extended(
                        self.correction.as_ref(),
                        training,
                        (&rows, &new),
                        seed,
                        progress,
                    )?;
                    if self.correction.is_none() {
                        correction.fingerprints.add(training.0, &vec![0; training.0.rows()]);
                    }
                    // Without those of the older batches, their files could no longer be known by name.
                    if !correction.fingerprints.0.is_empty() {
                        correction.fingerprints.add(&rows, &all.codes);
                    }
                    space = Some(Self { correction: Some(correction), ..self.clone() });
                }
            }
            (None, Some(correction)) => all.codes = correction.likeliest(&rows, progress)?,
            (None, None) => {}
        }
        let corrected = match &space.as_ref().unwrap_or(self).correction {
            Some(correction) => correction.apply(&rows, &all.codes, progress)?,
            None => rows.into_owned(),
        };
        Ok(Some(Corrected { points: stored_as(points, corrected), batches: all, space }))
    }
}

/// The code of each batch that was `found` among `classes`. The others join them, under their `names` unless those are taken.
fn named(found: &[Option<u32>], names: &[String], classes: &mut Vec<String>) -> Vec<u32> {
    let mut taken = HashSet::<String>::from_iter(classes.iter().cloned());
    let code = |(found, name): (&Option<u32>, &String)| {
        found.unwrap_or_else(|| {
            let mut spellings =
                std::iter::once(name.clone()).chain((2..).map(|count| format!("{name} ({count})")));
            classes.extend(spellings.find(|name| taken.insert(name.clone())));
            classes.len() as u32 - 1
        })
    };
    found.iter().zip(names).map(code).collect()
}

/// `rows` in the storage of `points`.
fn stored_as(points: &Matrix, rows: Dense<'static>) -> Matrix<'static> {
    match points {
        Matrix::Dense(_) => rows.into(),
        Matrix::Sparse(_) => Csr::from_dense(&rows).into(),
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
