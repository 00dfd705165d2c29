//! How a graph's edges lie in memory for the attraction: in the sliced ELLPACK format with sorted rows.
//!
//! Eight points of like degree form a slice and take one lane each, so a row needs no horizontal sum and next to no
//! padding.

use crate::graph::Rows;
use crate::simd::{LANES, prefetch, vectorized};

/// One edge of each member of a slice, as [`crate::graph::Coding`] has it. A member that has run out has weightless
/// edges to point 0.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Block(pub [i32; LANES]);

#[derive(Debug)]
pub(super) struct Slice {
    /// The members' places in their task. A short slice repeats its last member.
    pub members: [u8; LANES],
    blocks: usize,
}

/// The edges of one task's points.
#[derive(Debug)]
pub(super) struct Slices {
    slices: Vec<Slice>,
    blocks: Vec<Block>,
}

impl Slices {
    /// Panics if an end, which is the part of a word under `end_mask`, is not below `points`.
    pub fn new(rows: &Rows<u32>, end_mask: u32, points: usize) -> Self {
        let (words, mut start) = (rows.values(), 0);
        let last = vectorized!(_ => words.iter().fold(0, |last, word| (word & end_mask).max(last)));
        assert!((last as usize) < points, "the kernel does not check edges' ends");
        let rows =
            Vec::from_iter(rows.ends.iter().map(|&end| &words[std::mem::replace(&mut start, end)..end]));
        let mut places: Vec<u8> =
            (0..rows.len()).map(|place| u8::try_from(place).expect("a task is small")).collect();
        places.sort_by_key(|&place| std::cmp::Reverse(rows[usize::from(place)].len()));
        let slice = |places: &[u8]| Slice {
            members: crate::simd::padded(places, places[places.len() - 1]),
            blocks: rows[usize::from(places[0])].len(),
        };
        let slices: Vec<Slice> = places.chunks(LANES).map(slice).collect();
        let mut blocks = vec![Block::default(); slices.iter().map(|slice| slice.blocks).sum()];
        let mut first = 0;
        for (slice, places) in slices.iter().zip(places.chunks(LANES)) {
            for (lane, &place) in places.iter().enumerate() {
                let edges = blocks[first..].iter_mut().zip(rows[usize::from(place)]);
                edges.for_each(|(block, &edge)| block.0[lane] = edge as i32);
            }
            first += slice.blocks;
        }
        Self { slices, blocks }
    }

    /// Asks for the slices and their first `blocks` to be fetched.
    pub fn prefetch(&self, blocks: usize) {
        prefetch(self.slices.as_ptr(), self.slices.len());
        prefetch(self.blocks.as_ptr(), self.blocks.len().min(blocks));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Slice, &[Block])> {
        let mut blocks = &self.blocks[..];
        self.slices.iter().map(move |slice| (slice, blocks.split_off(..slice.blocks).unwrap_or_default()))
    }
}
