//! A class for each sample.

use crate::Result;

/// The code of a sample that has no label.
pub const UNLABELED: u32 = u32::MAX;

/// Whether each of the `classes` of a column stands for no label.
///
/// That is −1, as in scikit-learn, umap-learn and HDBSCAN, whether it is written `-1` or `-1.0`. But −1 is a class like
/// any other where the classes are signed: there is another negative one, or they are just −1 and +1.
pub fn unassigned(classes: &[String]) -> Vec<bool> {
    // A word counts as a class that is neither negative nor 1.
    let numbers = Vec::from_iter(classes.iter().map(|class| class.trim().parse().unwrap_or(0.0)));
    let are_signed = are_signed(&numbers);
    numbers.into_iter().map(|number| number == -1.0 && !are_signed).collect()
}

/// Whether classes with these `numbers` are signed, as [`unassigned`] defines it. NaN is no class.
pub(super) fn are_signed(numbers: &[f64]) -> bool {
    let others = || numbers.iter().copied().filter(|&number| number != -1.0 && !number.is_nan());
    others().any(|number| number < 0.0) || (others().next().is_some() && others().all(|number| number == 1.0))
}

/// One column of labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    /// The column's name.
    pub name: String,
    /// The distinct labels.
    pub classes: Vec<String>,
    /// Each sample's place in `classes`, or [`UNLABELED`].
    pub codes: Vec<u32>,
}

impl Labels {
    pub(crate) fn check(&self, samples: usize) -> Result<()> {
        let Self { name, classes, codes } = self;
        ensure!(codes.len() == samples, "{name:?} has {} labels for {samples} samples", codes.len())?;
        let unknown = codes.iter().find(|&&code| code != UNLABELED && code as usize >= classes.len());
        unknown.map_or(Ok(()), |code| bail!("{name:?} has the code {code} and {} classes", classes.len()))
    }
}
