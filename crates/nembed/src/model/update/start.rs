//! Where new points start: beside their nearest old point, or as an island in free space if they are a new kind.
//!
//! Old points do not make way, so a new kind that started among them would stay trapped there in pieces.

use crate::linalg::distance;
use crate::linalg::quantile;
use crate::random::Rng;
use crate::search::{Index, Search};
use crate::{Graph, Map, Neighbors, Observer, Points, Result, Silent, Start};

/// This many old points stand for the map, which is enough to show where it has room.
const LANDMARKS: usize = 2000;
/// The spread of new points around the old ones at which they start: a hundredth of a usual kernel's width.
const JITTER: f64 = 0.01;
/// A point is of a new kind if, around it, old points have less than this share of the neighbors that their number
/// would give them. That is halfway between a known kind and a wholly new one.
const NEW_KIND: f32 = 0.5;
/// That share is measured on UMAP's usual neighborhood, since t-SNE's would reach out of a small group. On so few
/// neighbors it is noisy, so it is averaged over them several times.
const NEIGHBORS: usize = 15;
const SMOOTHING_ROUNDS: usize = 3;
/// The fewest points that make an island. Fewer may be each other's neighbors by chance.
const ISLAND_POINTS: usize = 10;
/// The most islands, and how many places at each distance from its neighbors are tried for one. Both bound the time.
const ISLANDS: usize = 100;
const DIRECTIONS: usize = 32;

/// The old `positions`, and then one for each further one of `points`, whose neighbors are `lists`.
pub(super) fn layout(
    points: &Points,
    positions: &Map,
    lists: &Neighbors,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Map> {
    let (old, dims, mut rng) = (positions.rows(), positions.cols(), Rng::new(seed, points.count() as u64));
    let landmarks = rng.sample(old, LANDMARKS);
    let nearest_old = nearest_old(points, &landmarks, lists, seed, observer)?;
    let mut start = positions.gather(&Vec::from_iter((0..old as u32).chain(nearest_old)));
    let mut space = FreeSpace::new(positions.gather(&landmarks), old);
    for members in islands(&lists.truncated(NEIGHBORS), old) {
        let median =
            |axis| quantile(members.iter().map(|&point| start.row(point as usize)[axis]).collect(), 0.5);
        let (center, radius) = space.claim(&Vec::from_iter((0..dims).map(median)), members.len(), &mut rng);
        let graph = Graph::empty(members.len());
        let shape =
            crate::start::layout(Start::Pca, &points.gather(&members), &graph, dims, seed, &Silent)?.0;
        for (row, &point) in members.iter().enumerate() {
            let position = start.values_mut()[point as usize * dims..].iter_mut().zip(&center);
            position
                .zip(shape.row(row))
                .for_each(|((value, center), offset)| *value = center + 0.4 * radius * offset);
        }
    }
    start.values_mut()[old * dims..].iter_mut().for_each(|value| *value += (JITTER * rng.normal()) as f32);
    Ok(start)
}

/// Each new point's nearest old neighbor, or its nearest landmark if it has none.
fn nearest_old(
    points: &Points,
    landmarks: &[u32],
    lists: &Neighbors,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<u32>> {
    let old = (points.count() - lists.rows()) as u32;
    let mut nearest_old = Vec::from_iter(
        (0..lists.rows()).map(|row| lists.row(row).0.iter().copied().find(|&point| point < old)),
    );
    let unmatched =
        Vec::from_iter((old..).zip(&nearest_old).filter(|pair| pair.1.is_none()).map(|pair| pair.0));
    if !unmatched.is_empty() {
        let few = points.gather(landmarks);
        let found = Index::new(&few, Search::Exact, seed, observer)?.query(
            &points.gather(&unmatched),
            1,
            observer,
        )?;
        for (point, place) in unmatched.into_iter().zip(found.indices) {
            nearest_old[(point - old) as usize] = Some(landmarks[place as usize]);
        }
    }
    Ok(nearest_old.into_iter().flatten().collect())
}

/// The largest connected groups of points of a new kind, largest first.
fn islands(lists: &Neighbors, old: usize) -> Vec<Vec<u32>> {
    let count = lists.rows();
    let new_neighbors =
        |row: usize| lists.row(row).0.iter().filter_map(move |&point| (point as usize).checked_sub(old));
    let mut shares =
        Vec::from_iter((0..count).map(|row| 1.0 - new_neighbors(row).count() as f32 / lists.k as f32));
    for _ in 0..SMOOTHING_ROUNDS {
        let around = |row| new_neighbors(row).chain([row]);
        shares = (0..count)
            .map(|row| around(row).map(|other| shares[other]).sum::<f32>() / around(row).count() as f32)
            .collect();
    }
    let is_new_kind = |row: usize| shares[row] < NEW_KIND * old as f32 / (old + count) as f32;
    let mut links = vec![Vec::new(); count];
    for row in (0..count).filter(|&row| is_new_kind(row)) {
        for other in new_neighbors(row).filter(|&other| is_new_kind(other)) {
            links[row].push(other);
            links[other].push(row);
        }
    }
    let mut groups = Vec::new();
    for first in 0..count {
        let (mut members, mut waiting) = (Vec::new(), vec![first]);
        while let Some(row) = waiting.pop() {
            if !links[row].is_empty() {
                members.push((old + row) as u32);
                waiting.append(&mut links[row]);
            }
        }
        groups.extend((members.len() >= ISLAND_POINTS).then_some(members));
    }
    groups.sort_by_key(|members| std::cmp::Reverse(members.len()));
    groups.truncate(ISLANDS);
    groups
}

/// What is taken of the map: by the old points, and by the islands so far.
struct FreeSpace {
    landmarks: Map,
    /// How many landmarks there are per old point.
    share: f32,
    /// The radius of a disc that holds one landmark, where the map is as dense as usual.
    spacing: f32,
    islands: Vec<(Vec<f32>, f32)>,
}

impl FreeSpace {
    fn new(landmarks: Map, old: usize) -> Self {
        let (count, rank) = (landmarks.rows(), 10.min(landmarks.rows() - 1));
        let radius = |row| {
            let mut distances =
                Vec::from_iter((0..count).map(|other| distance(landmarks.row(row), landmarks.row(other))));
            *distances.select_nth_unstable_by(rank, f32::total_cmp).1
        };
        let typical = quantile((0..count).step_by(count.div_ceil(50)).map(radius).collect(), 0.5);
        let spacing = (typical / (rank.max(1) as f32).sqrt()).max(JITTER as f32);
        Self { share: count as f32 / old as f32, spacing, landmarks, islands: Vec::new() }
    }

    /// Takes the nearest free disc to `anchor` that holds so many `points`, and returns its center and radius.
    fn claim(&mut self, anchor: &[f32], points: usize, rng: &mut Rng) -> (Vec<f32>, f32) {
        let usual = points as f32 * self.share;
        let radius = self.spacing * usual.sqrt();
        let is_free = |center: &Vec<f32>| {
            let inside =
                (0..self.landmarks.rows()).filter(|&row| distance(self.landmarks.row(row), center) < radius);
            // A few strays do not take a place.
            inside.count() as f32 <= 0.02 * usual.min(self.landmarks.rows() as f32)
                && self.islands.iter().all(|(other, reach)| distance(other, center) >= radius + reach)
        };
        let mut reach = 0.5 * radius;
        let center = loop {
            let mut somewhere = |_| {
                let direction = Vec::from_iter(anchor.iter().map(|_| rng.normal() as f32));
                let length = direction.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-20);
                Vec::from_iter(
                    anchor.iter().zip(direction).map(|(from, along)| from + reach * along / length),
                )
            };
            if let Some(center) = (0..DIRECTIONS).map(&mut somewhere).find(is_free) {
                break center;
            }
            reach *= 1.15;
        };
        self.islands.push((center.clone(), radius));
        (center, radius)
    }
}
