//! Groups that are smaller than a neighborhood.
//!
//! Their points must have edges to other groups, however far those are. Such edges are cut here, so that a group with a
//! gap around it is a separate part of the graph at any size.

use std::collections::BTreeMap;

use super::evidence::{ERROR_RATE, FEWEST};
use super::nearest::{List, NEAREST};
use crate::Points;
use crate::parallel::Parallel;
use crate::search::MOST_COORDINATES;
use crate::space::transform::Function;

/// Shortens the `lists` so that none leads out of an islet, and only those of its strays lead into one.
pub(super) fn cut(lists: &mut [List], points: &Points) {
    // How many neighbors each point has within its islet.
    let mut mates: Vec<Option<usize>> = vec![None; lists.len()];
    for group in with_gaps(lists) {
        group.iter().for_each(|&point| mates[point as usize] = Some(group.len() - 1));
    }
    for (point, &copies) in points.copies.counts().iter().enumerate() {
        // Its neighborhood would hold nothing but its copies.
        if copies as usize > NEAREST && !is_on_grid(points, point, &lists[point]) {
            mates[point] = Some(0);
        }
    }
    for (list, own) in lists.iter_mut().zip(&mates) {
        let first_in_islet =
            || list.neighbors().iter().position(|other| mates[other.point as usize].is_some());
        // A point with too few nearer neighbors to form a group goes with the islet.
        let len = own.or_else(|| first_in_islet().map(|nearer| nearer + usize::from(nearer + 1 < FEWEST)));
        list.truncate(len.unwrap_or(NEAREST));
    }
}

/// The groups whose members are each other's nearest neighbors, and beyond which is a longer gap than chance leaves.
/// A group comes after any that holds it.
fn with_gaps(lists: &[List]) -> Vec<Vec<u32>> {
    let found = (0..lists.len() as u32)
        .par_map(|first| Vec::from_iter((FEWEST..=NEAREST).filter_map(|size| closed(lists, first, size))));
    let mut found = Vec::from_iter(found.into_iter().flatten());
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Benjamini and Hochberg's rule, where the points could form a group for each few of them.
    let (mut members, mut kept) = (0, 0);
    for (rank, (chance, group)) in found.iter().enumerate() {
        members += group.len();
        if *chance <= ERROR_RATE * members as f64 / lists.len() as f64 {
            kept = rank + 1;
        }
    }
    let mut groups = Vec::from_iter(found.into_iter().take(kept).map(|pair| pair.1));
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// The chance of its gap, and the group, if `first` is the first of `size` points that are each other's nearest.
///
/// Where points lie evenly in D dimensions, the number within a distance r grows as rᴰ. The logarithms of the distances
/// within the group then estimate 1 / D (Levina and Bickel 2004), and the gap's ratio to that has an F distribution.
fn closed(lists: &[List], first: u32, size: usize) -> Option<(f64, Vec<u32>)> {
    let list = |point: u32| lists[point as usize].neighbors().get(..size);
    let mates = &list(first)?[..size - 1];
    if mates.iter().any(|mate| mate.point < first) {
        return None;
    }
    let group = Vec::from_iter([first].into_iter().chain(mates.iter().map(|mate| mate.point)));
    let (mut widest, mut nearest_outside, mut logs) = (0.0f64, f64::INFINITY, 0.0);
    for &member in &group {
        let (outside, inside) = list(member)?.split_last()?;
        if !inside.iter().all(|mate| group.contains(&mate.point) && mate.distance > 0.0) {
            return None;
        }
        // Both of its ends list each pair.
        logs += inside.iter().map(|mate| f64::from(mate.distance).ln()).sum::<f64>() / 2.0;
        widest = widest.max(inside[size - 2].distance.into());
        nearest_outside = nearest_outside.min(outside.distance.into());
    }
    let pairs = (size * (size - 1) / 2) as f64;
    let (gap, spacing) = ((size - 1) as f64 * (nearest_outside / widest).ln(), pairs * widest.ln() - logs);
    // Equal distances, as on a grid, say nothing of the dimension. It is no higher than coordinates are many.
    let spacing = spacing.max((pairs - 1.0) / MOST_COORDINATES as f64);
    (gap > 0.0).then(|| ((1.0 + gap / spacing).powf(1.0 - pairs), group))
}

/// Whether a neighbor differs from `point` in one feature alone. Rows of a few small whole numbers lie on such a grid,
/// and are equal by chance.
fn is_on_grid(points: &Points, point: usize, list: &List) -> bool {
    let matrix = points.counts().map_or(points.matrix.view(), |counts| counts.view().into());
    // One more count changes every normalized value, but turns at most one from zero.
    let is_normalized = points
        .space
        .pipeline()
        .is_some_and(|pipeline| matches!(pipeline.transform.function, Function::LogNorm { .. }));
    let entries = |point: usize| {
        let mut entries = BTreeMap::new();
        matrix.for_each_nonzero(point, |col, value| {
            entries.extend([(col, if is_normalized { 1.0 } else { value })])
        });
        entries
    };
    let own = entries(point);
    if own.is_empty() {
        // Normalizing takes a row of one count as far from an empty row as any other.
        return (0..points.count()).any(|other| {
            let mut features = 0;
            matrix.for_each_nonzero(other, |_, _| features += 1);
            features == 1
        });
    }
    list.neighbors().iter().any(|neighbor| {
        let theirs = entries(neighbor.point as usize);
        let changed = own.iter().filter(|(col, value)| theirs.get(col) != Some(value)).count();
        changed + theirs.keys().filter(|col| !own.contains_key(col)).count() <= 1
    })
}
