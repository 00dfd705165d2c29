//! A correction as flat arrays, for the model file.

use super::correction::{Correction, Mixing};
use super::identity::Fingerprints;
use super::mixture::{Effect, Mixture};
use crate::Result;

/// What stands for a mixing that was never measured.
const UNMEASURED: f32 = -1.0;

/// The arrays of a correction. Format 2 has only the values.
pub(crate) struct Stored {
    /// The mixing, the clusters, and each batch's shifts and preferences.
    pub values: Vec<f32>,
    /// The batches that have a linear map, and those maps.
    pub mapped: Vec<u32>,
    pub maps: Vec<f32>,
    pub fingerprints: Vec<u64>,
}

impl Correction {
    pub fn stored(&self) -> Stored {
        let Mixture { directions, means, shares, spreads } = &self.mixture;
        let mixing = self.mixing.map_or([UNMEASURED; 2], |mixing| [mixing.before, mixing.after]);
        let first = [&mixing[..], &self.origin, directions, means, shares, spreads];
        let effects =
            self.effects.iter().flat_map(|effect| [&effect.common[..], &effect.local, &effect.preference]);
        Stored {
            values: first.into_iter().chain(effects).flatten().copied().collect(),
            mapped: (0..)
                .zip(&self.effects)
                .filter(|pair| !pair.1.linear.is_empty())
                .map(|pair| pair.0)
                .collect(),
            maps: self.effects.iter().flat_map(|effect| effect.linear.iter().copied()).collect(),
            fingerprints: self.fingerprints.0.clone(),
        }
    }

    /// The correction of so many `batches` in rows of `cols` values. Fails unless it keeps every result finite.
    pub fn from_stored(stored: Stored, cols: usize, batches: usize) -> Result<Self> {
        let Stored { values, mapped, maps, fingerprints } = stored;
        let (width, fingerprints) = (cols.saturating_add(1), Fingerprints(fingerprints));
        let sizes = || {
            let fixed = width.checked_mul(batches.checked_add(1)?)?.checked_add(2)?;
            Some((values.len().checked_sub(fixed)?, (width + 1).checked_mul(batches + 2)?))
        };
        let count = sizes().filter(|(rest, each)| rest % each == 0).map_or(0, |(rest, each)| rest / each);
        let is_sound = count > 0
            && batches > 0
            && values.iter().all(|value| value.abs() <= 1e36)
            && maps.iter().all(|value| value.abs() <= 1e6)
            && mapped.iter().all(|&batch| (batch as usize) < batches)
            && width.saturating_mul(width).checked_mul(mapped.len()) == Some(maps.len())
            && fingerprints.0.is_sorted()
            && fingerprints.sizes(batches).is_some();
        ensure!(is_sound, "its batch correction is unusable")?;
        let mut rest = values.into_iter();
        let mut take = |len: usize| Vec::from_iter(rest.by_ref().take(len));
        let (mixing, origin) = (take(2), take(width));
        let mixture = Mixture {
            directions: take(count * width),
            means: take(count * width),
            shares: take(count),
            spreads: take(count),
        };
        let effect = |_| Effect {
            common: take(width),
            local: take(count * width),
            preference: take(count),
            linear: Vec::new(),
        };
        let mut effects = Vec::from_iter((0..batches).map(effect));
        for (&batch, map) in mapped.iter().zip(maps.chunks(width.saturating_mul(width))) {
            effects[batch as usize].linear = map.into();
        }
        let mixing = (mixing[0] != UNMEASURED).then(|| Mixing { before: mixing[0], after: mixing[1] });
        Ok(Self { origin, mixture, effects, fingerprints, mixing })
    }
}
