//! The exact search among sets, by a bit-sliced index: the points are stored feature by feature, one bit each.
//!
//! Adding up the bits of a query's features then counts what it shares with 512 points at a time. The counts are
//! kept as planes of binary digits and added by carry-save adders, at about five instructions a feature. Only the
//! points that share enough to be among the nearest are read out.

use super::formulas;
use crate::parallel::Parallel;
use crate::search::select::Nearest;
use crate::simd::{members, vectorized};
use crate::{Dense, Metric};

/// A plane fills one cache line.
const WORDS: usize = 8;
const BLOCK_POINTS: usize = 64 * WORDS;
/// How many features are added before a carry ripples upwards.
const GROUP: usize = 8;

/// One bit for each point of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Plane([u64; WORDS]);

pub(super) struct Sliced {
    metric: Metric,
    features: usize,
    blocks: Vec<Block>,
}

struct Block {
    /// Each point and its size, smallest first.
    points: Vec<(u32, u32)>,
    /// One for each feature, and then an empty one.
    planes: Vec<Plane>,
}

/// A set whose neighbors are wanted.
pub(super) struct Query<'a> {
    pub features: Vec<u32>,
    pub nearest: &'a mut Nearest,
}

impl Sliced {
    pub fn new(words: &Dense<u64>, sizes: &[u32], features: usize, metric: Metric) -> Self {
        let mut points = Vec::from_iter((0..).zip(sizes.iter().copied()));
        points.sort_by_key(|point| point.1);
        let blocks = points.chunks(BLOCK_POINTS).par_map(|points| {
            let mut planes = vec![Plane::default(); features + 1];
            for (place, &(point, _)) in points.iter().enumerate() {
                members(words.row(point as usize))
                    .for_each(|feature| planes[feature].0[place / 64] |= 1 << (place % 64));
            }
            Block { points: points.to_vec(), planes }
        });
        Self { metric, features, blocks }
    }

    /// Offers each query every point that can be among its nearest. Many at once keep a block in the cache.
    pub fn scan(&self, queries: &mut [Query], progress: &crate::Progress) -> crate::Result<()> {
        let sizes = Vec::from_iter(queries.iter().map(|query| query.features.len() as u32));
        for Query { features, .. } in queries.iter_mut() {
            features.resize(features.len().next_multiple_of(GROUP), self.features as u32);
        }
        let mut digits = [Plane::default(); 32];
        let reads_all = sizes.iter().map(|&size| size as usize).sum::<usize>() > self.features;
        for block in &self.blocks {
            progress.check()?;
            if reads_all {
                // Read in order, a block reaches the cache much sooner than by the queries' scattered loads.
                std::hint::black_box(block.planes.iter().fold(0, |sum, plane| sum ^ plane.0[0]));
            }
            vectorized!(_ => for (query, &size) in queries.iter_mut().zip(&sizes) {
                self.scan_block(block, query, size, &mut digits[..(size.max(4).ilog2() + 1) as usize]);
            });
        }
        Ok(())
    }

    #[inline(always)]
    fn scan_block(&self, block: &Block, query: &mut Query, size: u32, digits: &mut [Plane]) {
        let distance = |both: u32, other: u32| {
            formulas::of_sets(self.metric, self.features, both as f32, (size + other - both) as f32)
        };
        // A point that shares so many features is nearest if it has as few others as it can.
        let (bound, smallest) = (query.nearest.bound(), block.points[0].1);
        let (mut least, mut enough) = (0, size + 1);
        while least < enough {
            let both = least.midpoint(enough);
            (least, enough) =
                if distance(both, smallest.max(both)) <= bound { (least, both) } else { (both + 1, enough) };
        }
        if least > size {
            return;
        }
        count(&block.planes, &query.features, digits);
        let mut reaches = [u64::MAX; WORDS];
        for (digit, plane) in digits.iter().enumerate() {
            let is_zero = if least >> digit & 1 == 0 { u64::MAX } else { 0 };
            for (reaches, bits) in reaches.iter_mut().zip(plane.0) {
                *reaches = (*reaches & bits) | ((*reaches | bits) & is_zero);
            }
        }
        for place in members(&reaches) {
            let Some(&(point, other)) = block.points.get(place) else { break };
            let both = digits
                .iter()
                .rev()
                .fold(0, |sum, plane| sum << 1 | (plane.0[place / 64] >> (place % 64) & 1));
            let distance = distance(both as u32, other);
            if distance <= query.nearest.bound() {
                query.nearest.offer(distance, point);
            }
        }
    }
}

/// Sets `digits`, lowest first, to the number of `features` that each point has.
#[inline(always)]
fn count(planes: &[Plane], features: &[u32], digits: &mut [Plane]) {
    digits.fill(Plane::default());
    let [mut ones, mut twos, mut fours] = [Plane::default(); 3];
    for group in features.as_chunks::<GROUP>().0 {
        let plane = |place: usize| planes[group[place] as usize];
        let pairs = [add(&mut ones, plane(0), plane(1)), add(&mut ones, plane(2), plane(3))];
        let first = add(&mut twos, pairs[0], pairs[1]);
        let pairs = [add(&mut ones, plane(4), plane(5)), add(&mut ones, plane(6), plane(7))];
        let mut carry = add(&mut fours, first, add(&mut twos, pairs[0], pairs[1]));
        for digit in &mut digits[3..] {
            carry = add(digit, carry, Plane::default());
        }
    }
    digits[..3].copy_from_slice(&[ones, twos, fours]);
}

/// Adds two bits to each of `sum`, and returns the carries.
#[inline(always)]
fn add(sum: &mut Plane, a: Plane, b: Plane) -> Plane {
    let mut carry = Plane::default();
    for word in 0..WORDS {
        let odd = a.0[word] ^ b.0[word];
        carry.0[word] = (a.0[word] & b.0[word]) | (sum.0[word] & odd);
        sum.0[word] ^= odd;
    }
    carry
}
