//! A graph of near points, for searches that go from a point to the neighbors of its neighbors.

use super::neighbors::Neighbors;
use crate::parallel::Parallel;

/// Each point's nearest neighbors in up to half of its places, and then the points that have it as theirs, by its rank
/// among those. Places that a point does not need hold that point.
pub(super) fn both_ways<const PLACES: usize>(lists: &Neighbors) -> Vec<[u32; PLACES]> {
    let degree = lists.k.min(PLACES / 2);
    let mut links = (0..lists.rows()).par_map(|point| {
        std::array::from_fn(|place| if place < degree { lists.row(point).0[place] } else { point as u32 })
    });
    let mut lengths = vec![degree as u8; lists.rows()];
    for rank in 0..degree {
        for point in 0..lists.rows() as u32 {
            let other = lists.row(point as usize).0[rank] as usize;
            let (theirs, length): (&mut [u32; PLACES], _) = (&mut links[other], &mut lengths[other]);
            if usize::from(*length) < PLACES && !theirs[..PLACES / 2].contains(&point) {
                theirs[usize::from(*length)] = point;
                *length += 1;
            }
        }
    }
    links
}
