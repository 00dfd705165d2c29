//! Keeping only the splits that the data support.
//!
//! The clusters are joined into a tree by their edges. Starting with all the points, the branch that differs most
//! clearly from the rest is cut off, and both sides are treated alike. Points among which no branch differs are one
//! cluster. The clusters were chosen to differ, so the tests hold for any way to choose them.

mod dependence;
mod deviance;
mod gaussian;

use std::collections::BTreeMap;
use std::ops::Range;

use self::dependence::are_short_but_structured;
use self::deviance::Totals;
use self::gaussian::Moments;
use super::partition::{Partition, volumes};
use crate::parallel::Parallel;
use crate::{Csr, Dense, Points, Progress, Result, memory};

/// `partition` without its unsupported splits.
pub(super) fn supported(
    partition: &Partition,
    edges: &Csr,
    coordinates: &Dense,
    points: &Points,
    progress: &Progress,
) -> Result<Partition> {
    let need = 8.0 * partition.count as f64 * (coordinates.cols() as f64).powi(2);
    memory::require(need, format!("testing {} clusters", partition.count), "give a resolution")?;
    let (order, branches) = tree(&partition.contract(edges));
    let members = partition.members();
    let of_leaf = |leaf: usize| &members[order[leaf]][..];
    let moments = (0..order.len())
        .par_try_map(|leaf| progress.check().map(|()| Moments::of(coordinates, of_leaf(leaf))))?;
    let totals = totals(points, &Vec::from_iter((0..order.len()).map(of_leaf)));

    let (mut groups, mut open) = (vec![0; order.len()], vec![Vec::from_iter(0..order.len())]);
    while let Some(leaves) = open.pop() {
        progress.check()?;
        // What is left of a branch among these leaves is a run of them.
        let place = |leaf: usize| leaves.partition_point(|&other| other < leaf);
        let mut runs = Vec::from_iter(branches.iter().map(|branch| place(branch.start)..place(branch.end)));
        runs.retain(|run| (1..leaves.len()).contains(&run.len()));
        runs.sort_by_key(|run| (run.start, run.end));
        runs.dedup();
        let clear = gaussian::clear_runs(&Vec::from_iter(leaves.iter().map(|&leaf| &moments[leaf])), runs)?;
        let is_real = |run: &Range<usize>| totals.as_ref().is_none_or(|totals| totals.differ(&leaves, run));
        match clear.into_iter().find(is_real) {
            Some(run) => {
                open.extend([[&leaves[..run.start], &leaves[run.end..]].concat(), leaves[run].to_vec()])
            }
            None => leaves.iter().for_each(|&leaf| groups[order[leaf]] = leaves[0] as u32),
        }
    }
    Ok(partition.joined(&groups))
}

/// The pooled counts of some `parts` of the points, if those are compared as counts and have enough of them to be tested.
fn totals(points: &Points, parts: &[&[u32]]) -> Option<Totals> {
    let (divergence, copies) = (points.space.divergence.as_ref(), points.copies.counts());
    let Some(counts) = points.counts() else {
        return divergence
            .map(|divergence| Totals::of_sketches(&points.matrix.to_dense(), divergence, &copies, parts));
    };
    let unit = divergence.map_or(1.0, |divergence| divergence.scale.unit);
    (!are_short_but_structured(counts, unit)).then(|| Totals::of(counts, unit, &copies, parts))
}

/// The nodes in an order that keeps each branch together, and the branches' places in it, single nodes included.
///
/// The two branches whose edges weigh most for their volumes are joined, until no two have an edge.
fn tree(edges: &Csr) -> (Vec<usize>, Vec<Range<usize>>) {
    let (count, mut volumes) = (edges.rows(), volumes(edges));
    let others = |node: usize| edges.entries(node).filter(move |edge| edge.0 != node);
    let mut links: Vec<BTreeMap<usize, f64>> =
        (0..count).map(|node| others(node).map(|(end, weight)| (end, weight.into())).collect()).collect();
    let mut leaves = Vec::from_iter((0..count).map(|node| vec![node]));
    // Each branch as its first leaf and its length.
    let mut branches = Vec::from_iter((0..count).map(|node| (node, 1)));
    loop {
        let pairs = links
            .iter()
            .enumerate()
            .flat_map(|(a, links)| links.iter().map(move |(&b, &weight)| (a, b, weight)));
        let closeness = |&(a, b, weight): &(usize, usize, f64)| weight / (volumes[a] * volumes[b]);
        let Some((kept, gone, _)) = pairs.max_by(|a, b| closeness(a).total_cmp(&closeness(b))) else { break };
        links[kept].remove(&gone);
        for (end, weight) in std::mem::take(&mut links[gone]).into_iter().filter(|edge| edge.0 != kept) {
            links[end].remove(&gone);
            *links[end].entry(kept).or_default() += weight;
            *links[kept].entry(end).or_default() += weight;
        }
        volumes[kept] += volumes[gone];
        let joining = std::mem::take(&mut leaves[gone]);
        leaves[kept].extend(joining);
        branches.push((leaves[kept][0], leaves[kept].len()));
    }
    let (order, mut places) = (leaves.concat(), vec![0; count]);
    order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    (order, branches.into_iter().map(|(first, len)| places[first]..places[first] + len).collect())
}
