//! Improving the points' own lists by the neighbors of their neighbors.
//!
//! In many dimensions a point's neighbors lie in very many cells. A few hundred links then lead to more of them than
//! ten thousand further points of a scan do.

use super::kernel::Norm;
use super::kmeans::Members;
use crate::search::links::both_ways;
use crate::search::neighbors::Neighbors;
use crate::search::searcher::RowSearch;
use crate::simd::{prefetch, vectorized};
use crate::{Dense, Result};

/// The links of a point. More lead to few further neighbors.
const LINKS: usize = 28;
/// Scattered rows are fetched so many values ahead.
const FETCHED_VALUES: usize = 1024;

/// The best of what each of the `points` has `found` and of what is two links away. The points of one of the `cells` share
/// many links, so they follow each other.
pub(super) fn follow_links(
    search: &RowSearch,
    (points, norm): (&Dense, Norm),
    cells: &Members,
    found: &Neighbors,
) -> Result<Neighbors> {
    let (links, ahead) = (both_ways::<LINKS>(found), FETCHED_VALUES.div_ceil(points.cols()));
    let fetch = |&point: &u32| prefetch(points.row(point as usize).as_ptr(), points.cols());
    search.run(
        cells,
        || Unseen::among(points.rows()),
        |unseen, _, rows, lists| {
            for (place, (&row, list)) in rows.iter().zip(lists).enumerate() {
                let next_links = rows.get(place + 1).into_iter().flat_map(|&next| &links[next as usize]);
                next_links.for_each(|&link| prefetch(links[link as usize].as_ptr(), LINKS));
                let (known, scores) = found.row(row as usize);
                known.iter().zip(scores).for_each(|(&point, &score)| list.offer(score, point));
                list.limit(scores[found.k - 1]);

                let (others, values) = (unseen.around(row, known, &links), points.row(row as usize));
                others.iter().take(ahead).for_each(fetch);
                vectorized!(simd => for (place, &point) in others.iter().enumerate() {
                    others.get(place + ahead).map(fetch);
                    let score = norm.score_by(simd, values, points.row(point as usize));
                    if score <= list.bound() {
                        list.offer(score, point);
                    }
                });
                search.progress.check()?;
            }
            Ok(())
        },
    )
}

/// Lists the points that are new to a row.
struct Unseen {
    /// A bit for each point, which keeps them in the cache. All are clear between rows.
    marks: Vec<u64>,
    points: [u32; LINKS * (LINKS + 1)],
}

impl Unseen {
    fn among(points: usize) -> Self {
        Self { marks: vec![0; points.div_ceil(64)], points: [0; _] }
    }

    /// The others within two `links` of `point` that are not `known`, once each.
    fn around(&mut self, point: u32, known: &[u32], links: &[[u32; LINKS]]) -> &[u32] {
        let mut is_new = |&other: &u32| {
            let (word, bit) = (&mut self.marks[other as usize / 64], 1 << (other % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        known.iter().chain([&point]).for_each(|other| _ = is_new(other));
        let mut count = 0;
        for &link in links[point as usize].iter().take_while(|&&link| link != point).chain([&point]) {
            // About half have been seen, so there is no branch on that.
            for other in &links[link as usize] {
                self.points[count] = *other;
                count += usize::from(is_new(other));
            }
        }
        let unseen = &self.points[..count];
        unseen.iter().chain(known).chain([&point]).for_each(|&other| self.marks[other as usize / 64] = 0);
        unseen
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random::Rng;
    use crate::search::searcher::all;
    use crate::{Progress, Silent};

    #[test]
    fn each_point_gets_the_nearest_within_two_links() {
        for (norm, cols, k) in [(Norm::Squares, 5, 3), (Norm::Magnitudes, 16, 14), (Norm::Largest, 43, 30)] {
            let (count, mut rng) = (900, Rng::new(k as u64, 0));
            let points = Dense::from_fn(count, cols, |_, _| rng.normal() as f32);
            let plain = |a: usize, b: u32| {
                let gaps = points.row(a).iter().zip(points.row(b as usize)).map(|(a, b)| (a - b).abs());
                match norm {
                    Norm::Squares => gaps.map(|gap| gap * gap).sum(),
                    Norm::Magnitudes => gaps.sum(),
                    Norm::Largest => gaps.fold(0.0, f32::max),
                }
            };
            let nearest = |row: usize, among: BTreeSet<u32>| {
                let others = among.into_iter().filter(|&other| other as usize != row);
                let mut pairs = Vec::from_iter(others.map(|other| (other, plain(row, other))));
                pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
                pairs.into_iter().take(k)
            };
            let (indices, distances) =
                (0..count).flat_map(|row| nearest(row, rng.sample(count, 50).into_iter().collect())).unzip();
            let found = Neighbors { k, indices, distances };

            let search = RowSearch { k, seed: 0, own: true, progress: &Progress::polling(&Silent) };
            let followed = follow_links(&search, (&points, norm), &vec![all(count)], &found).unwrap();
            let links = both_ways::<LINKS>(&found);
            for (row, own) in links.iter().enumerate() {
                let around = own.iter().flat_map(|&link| &links[link as usize]);
                let truth = nearest(row, around.chain(own).chain(found.row(row).0).copied().collect());
                let (ids, scores) = followed.row(row);
                assert_eq!(BTreeSet::from_iter(ids).len(), k);
                for ((&id, &score), (_, least)) in ids.iter().zip(scores).zip(truth) {
                    assert!(
                        (score / least - 1.0).abs() < 1e-5 && (score / plain(row, id) - 1.0).abs() < 1e-5
                    );
                }
            }
        }
    }
}
