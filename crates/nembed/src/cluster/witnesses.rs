//! What splits are tested on.

use crate::random::{Rng, hash};
use crate::samples::ValueKind;
use crate::search::MOST_COORDINATES;
use crate::space::shares::Shares;
use crate::space::transform::Function;
use crate::{Csr, Data, Dense, Matrix, Points, Progress, Result, Silent};

/// Two Gaussians with this standard deviation, one count apart, have a single peak.
const BLUR: f64 = 0.5;

/// The points' coordinates, and which points are independent evidence.
pub(super) struct Witnesses<'a> {
    pub coordinates: Dense<'a>,
    /// Samples in time count once in each span over which they share their noise.
    independent: Option<Vec<u32>>,
}

impl<'a> Witnesses<'a> {
    pub fn new(points: &Points, coordinates: Dense<'a>, seed: u64, progress: &Progress) -> Result<Self> {
        let independent = points.time_neighbors().map(|in_time| in_time.independent());
        Ok(Self { coordinates: blurred(points, coordinates, seed, progress)?, independent })
    }

    /// The independent ones of some rising `members`, and at least one.
    pub fn among(&self, members: &[u32]) -> Vec<u32> {
        let counts =
            |point: &u32| self.independent.as_ref().is_none_or(|own| own.binary_search(point).is_ok());
        let own = Vec::from_iter(members.iter().copied().filter(counts));
        if own.is_empty() { members[..1].to_vec() } else { own }
    }
}

/// The `coordinates` of `points`, blurred if those are whole counts of so few features that each has an axis of its own.
///
/// Between the samples with no count of a feature and those with one lies a gap, in pure noise too. Among few features it
/// is as wide as the gaps between types.
fn blurred<'a>(points: &Points, coordinates: Dense<'a>, seed: u64, progress: &Progress) -> Result<Dense<'a>> {
    let space = points.space();
    let are_counts =
        space.relies_on_counts() && space.values() == ValueKind::Counts && space.smoothing.is_none();
    if !are_counts || space.shares.features.len() > MOST_COORDINATES {
        return Ok(coordinates);
    }
    let steps = steps(points, seed, progress)?;
    let seed = hash(seed, u64::from_le_bytes(*b"blurring"));
    Ok(Dense::from_rows(coordinates.rows(), coordinates.cols(), |row, out| {
        let mut rng = Rng::new(seed, row as u64);
        out.copy_from_slice(coordinates.row(row));
        for step in &steps {
            let length = (BLUR * rng.normal()) as f32;
            out.iter_mut().zip(step).for_each(|(value, step)| *value += length * step);
        }
    }))
}

/// For each feature, how one more count of it moves a typical sample.
fn steps(points: &Points, seed: u64, progress: &Progress) -> Result<Vec<Vec<f32>>> {
    let space = points.space();
    let depth = match (&space.divergence, space.pipeline().map(|pipeline| pipeline.transform.function)) {
        (Some(divergence), _) => divergence.scale.depth,
        (_, Some(Function::LogNorm { depth })) => depth,
        _ => space.shallow_depth,
    };
    let Shares { features, values } = &space.shares;
    let typical = |row: usize| {
        let counts = values.iter().enumerate();
        counts.map(move |(place, &share)| {
            (f64::from(share) * depth).round() as f32 + f32::from(place + 1 == row)
        })
    };
    let (rows, width) = (features.len() + 1, features.len() as u64);
    let offsets = (0..=rows as u64).map(|row| row * width).collect();
    let counts = Csr::from_sorted(
        space.features(),
        offsets,
        features.repeat(rows),
        (0..rows).flat_map(typical).collect(),
    );
    let counts = Data::from(counts);
    let probes = space.sketched(space.apply(&counts, &points.copies, &Silent)?, progress)?.0;
    let probes = match &points.matrix {
        Matrix::Dense(_) => probes.to_dense().into_owned().into(),
        _ => probes.into_sparse().into(),
    };
    let moved = points.coordinates_of(&probes, seed, progress)?;
    Ok((1..rows)
        .map(|row| moved.row(row).iter().zip(moved.row(0)).map(|(to, from)| to - from).collect())
        .collect())
}
