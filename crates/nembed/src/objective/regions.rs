//! The data's global structure: overlapping regions of the neighbor graph, and how far apart they are.

use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::{Dense, Neighbors, Progress, Result};

/// n points have so many times √n regions, within these limits. All pairs of regions then cost a step as much as a few
/// edges of each point.
const REGIONS_PER_ROOT: f64 = 3.0;
const FEW_REGIONS: usize = 24;
const MOST_REGIONS: usize = 400;
/// A region follows so many neighbors of each point, and no more than it has points.
const FEWEST_NEIGHBORS: usize = 3;
const MOST_NEIGHBORS: usize = 15;
/// The shares are averaged over the neighbors so many times, so that no border tears the map.
const BLURS: usize = 2;
/// So many points of each region measure its distances.
const WITNESSES: usize = 4;
/// Distances are cut at this multiple of their upper decile, so that outliers do not shrink the rest of the map.
const FARTHEST: f32 = 1.5;
/// So many further regions may start in groups that the first ones do not reach.
const SPARE_REGIONS: usize = 64;
/// The most regions that a point has a share in.
const SHARES: usize = 4;
/// Points per task.
const TASK: usize = 1024;
const NONE: u16 = u16::MAX;

/// A point's shares in some regions, largest first. They sum to 1, or to 0 if no region has reached the point.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Shares {
    pub regions: [u16; SHARES],
    pub weights: [f32; SHARES],
}

impl Shares {
    /// The sum of the weights.
    #[inline(always)]
    pub fn total(&self) -> f32 {
        f32::from(self.weights[0] > 0.0)
    }
}

/// Overlapping groups of neighboring points, with the distances between them that a map should keep.
#[derive(Debug, Clone, PartialEq)]
pub struct Regions {
    /// One for each point.
    pub(crate) shares: Vec<Shares>,
    /// Regions × regions, symmetric and finite.
    pub(crate) distances: Dense<'static>,
}

impl Regions {
    /// The most memory that the regions of so many `points` take, with the table of their witnesses.
    pub(crate) fn bytes(points: usize) -> f64 {
        (3 * size_of::<Shares>() * points + 4 * (WITNESSES * wanted(points)).pow(2)) as f64
    }

    /// The regions of points with these `neighbors`. `between` gives the table of dissimilarities among some of the points.
    pub(crate) fn new(
        neighbors: &Neighbors,
        between: &dyn Fn(&[u32]) -> Result<Dense<'static>>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let points = neighbors.rows();
        let wanted = wanted(points);
        let links = Links { neighbors, most: (points / wanted).clamp(FEWEST_NEIGHBORS, MOST_NEIGHBORS) };
        let order = Rng::new(seed, u64::from_le_bytes(*b"regions ")).permutation(points);
        let (owners, count) = links.grow(&order, wanted, progress)?;
        let whole = |&owner: &u16| match owner {
            NONE => Shares::default(),
            _ => Shares { regions: [owner; SHARES], weights: std::array::from_fn(|at| f32::from(at == 0)) },
        };
        let mut shares = Vec::from_iter(owners.iter().map(whole));
        for _ in 0..BLURS {
            progress.check()?;
            shares = links.blur(&shares, count);
        }
        let distances = mean_distances(&witnesses(&shares, &owners, count, &order), between)?;
        Ok(Self { shares, distances })
    }
}

fn wanted(points: usize) -> usize {
    let regions = (REGIONS_PER_ROOT * (points as f64).sqrt()) as usize;
    regions.clamp(FEW_REGIONS, MOST_REGIONS).min(points.div_ceil(FEWEST_NEIGHBORS))
}

/// The nearest neighbors of each point.
struct Links<'a> {
    neighbors: &'a Neighbors,
    most: usize,
}

impl Links<'_> {
    /// Nearest first. A sparse graph fills its lists with points at an infinite distance, which are no neighbors.
    fn of(&self, point: usize) -> impl Iterator<Item = usize> {
        let (ids, distances) = self.neighbors.row(point);
        let count = self.most.min(ids.len());
        let known = if distances[..count].last().is_some_and(|last| last.is_finite()) {
            count
        } else {
            distances.partition_point(|distance| distance.is_finite())
        };
        ids[..known].iter().map(|&id| id as usize)
    }

    /// Each point's region, and how many there are. The first points of `order` start the `wanted` regions, and in each round
    /// a free point joins that of its nearest neighbor that has one.
    fn grow(&self, order: &[u32], wanted: usize, progress: &Progress) -> Result<(Vec<u16>, usize)> {
        let (mut owners, mut count) = (vec![NONE; order.len()], 0);
        let (mut free, mut seeds) = (Vec::from_iter(0..order.len() as u32), order.iter());
        let mut limit = wanted;
        while !free.is_empty() && limit <= wanted + SPARE_REGIONS {
            while count < limit
                && let Some(&seed) = seeds.find(|&&seed| owners[seed as usize] == NONE)
            {
                // A seed takes its neighbors along, since it may be nobody's neighbor itself.
                for point in self.of(seed as usize).take(self.most / 2).chain([seed as usize]) {
                    owners[point] = if owners[point] == NONE { count as u16 } else { owners[point] };
                }
                count += 1;
            }
            progress.check()?;
            let join = |&point: &u32| {
                let near = std::iter::once(point as usize).chain(self.of(point as usize));
                near.map(|other| owners[other]).find(|&owner| owner != NONE).unwrap_or(NONE)
            };
            let joined = free.chunks(TASK).par_map(|points| Vec::from_iter(points.iter().map(join))).concat();
            free.iter().zip(joined).for_each(|(&point, owner)| owners[point as usize] = owner);
            let before = free.len();
            free.retain(|&point| owners[point as usize] == NONE);
            limit += usize::from(free.len() == before);
        }
        Ok((owners, count))
    }

    /// Each point's largest shares in the mean of its own and its neighbors'.
    fn blur(&self, shares: &[Shares], count: usize) -> Vec<Shares> {
        let mut blurred = vec![Shares::default(); shares.len()];
        blurred.chunks_mut(TASK).enumerate().par_for_each(|(task, blurred)| {
            let (mut sums, mut met) = (vec![0.0f32; count], vec![0; (self.most + 1) * SHARES]);
            for (point, own) in (task * TASK..).zip(blurred) {
                let mut found = 0;
                for Shares { regions, weights } in self.of(point).chain([point]).map(|other| &shares[other]) {
                    for (&region, weight) in regions.iter().zip(weights) {
                        let sum = &mut sums[usize::from(region)];
                        met[found] = region;
                        found += usize::from((*sum == 0.0) & (*weight > 0.0));
                        *sum += weight;
                    }
                }
                // Positive numbers order as their bits do, so a sum and its region make one key.
                let mut best = [0u64; SHARES];
                for &region in &met[..found] {
                    let sum = std::mem::take(&mut sums[usize::from(region)]);
                    let mut key = u64::from(sum.to_bits()) << 16 | u64::from(region);
                    best.iter_mut().for_each(|best| (*best, key) = (key.max(*best), key.min(*best)));
                }
                let weights = best.map(|key| f32::from_bits((key >> 16) as u32));
                let factor = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE).recip();
                *own =
                    Shares { regions: best.map(|key| key as u16), weights: weights.map(|own| own * factor) };
            }
        });
        blurred
    }
}

/// A few points of each region, taken in `order`: those that have their largest share in it, or else those that it grew over.
fn witnesses(shares: &[Shares], owners: &[u16], count: usize, order: &[u32]) -> Vec<Vec<u32>> {
    let (mut chosen, mut lacking) = (vec![Vec::new(); count], count * WITNESSES);
    let main = |point: usize| if shares[point].weights[0] > 0.0 { shares[point].regions[0] } else { NONE };
    for region_of in [&main as &dyn Fn(usize) -> u16, &|point| owners[point]] {
        for &point in order {
            if let Some(own) =
                chosen.get_mut(usize::from(region_of(point as usize))).filter(|own| own.len() < WITNESSES)
            {
                own.push(point);
                lacking -= 1;
            }
            if lacking == 0 {
                return chosen;
            }
        }
    }
    chosen
}

/// The distance of each pair of regions, from the dissimilarities between their `witnesses`.
fn mean_distances(
    witnesses: &[Vec<u32>],
    between: &dyn Fn(&[u32]) -> Result<Dense<'static>>,
) -> Result<Dense<'static>> {
    let (all, count) = (witnesses.concat(), witnesses.len());
    let table = between(&all)?;
    let some = table.values().iter().copied().step_by(all.len() / 8 * 2 + 1).filter(|own| own.is_finite());
    let longest = (FARTHEST * quantile(some.collect(), 0.9)).clamp(1e-30, 1e30);
    let starts =
        Vec::from_iter(witnesses.iter().scan(0, |end, own| Some(std::mem::replace(end, *end + own.len()))));
    let span = |region: usize| starts[region]..starts[region] + witnesses[region].len();
    let one_way = Dense::from_rows(count, count, |from, means: &mut [f32]| {
        for (to, mean) in means.iter_mut().enumerate() {
            let values = span(from).flat_map(|row| &table.row(row)[span(to)]);
            *mean = values.map(|value| value.min(longest) / longest).sum::<f32>()
                / (span(from).len() * span(to).len()) as f32;
        }
    });
    Ok(Dense::from_fn(count, count, |a, b| one_way.row(a)[b].midpoint(one_way.row(b)[a])))
}
