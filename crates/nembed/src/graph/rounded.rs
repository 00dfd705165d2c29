//! A large graph at one word an edge, which is half of what exact weights take.

use std::ops::Range;
use std::sync::OnceLock;

use super::coding::Coding;
use crate::Csr;
use crate::parallel::Parallel;
use crate::simd::vectorized;

#[derive(Debug, Clone)]
pub(super) struct Rounded {
    pub coding: Coding,
    pub offsets: Vec<u64>,
    pub words: Vec<u32>,
    /// The same edges as a matrix, once a stage has asked for one.
    matrix: OnceLock<Csr<'static>>,
}

impl PartialEq for Rounded {
    fn eq(&self, other: &Self) -> bool {
        (self.coding, &self.offsets, &self.words) == (other.coding, &other.offsets, &other.words)
    }
}

impl Rounded {
    pub fn new(coding: Coding, offsets: Vec<u64>, words: Vec<u32>) -> Self {
        Self { coding, offsets, words, matrix: OnceLock::new() }
    }

    /// Writes the weights of a `span` of the edges.
    pub fn decode(&self, span: Range<usize>, weights: &mut [f32]) {
        let coding = self.coding;
        vectorized!(_ => for (weight, &word) in weights.iter_mut().zip(&self.words[span]) {
            *weight = coding.weight(word);
        });
    }

    pub fn matrix(&self) -> &Csr<'static> {
        crate::parallel::once(&self.matrix, || Ok(self.decoded())).expect("decoding cannot fail")
    }

    pub fn into_matrix(mut self) -> Csr<'static> {
        self.matrix.take().unwrap_or_else(|| self.decoded())
    }

    fn decoded(&self) -> Csr<'static> {
        // Edges per task.
        const PART: usize = 1 << 16;
        let (mut ends, mut weights) = (vec![0; self.words.len()], vec![0.0; self.words.len()]);
        ends.chunks_mut(PART).zip(weights.chunks_mut(PART)).enumerate().par_for_each_if_pooled(
            |(part, (ends, weights))| {
                let span = part * PART..part * PART + ends.len();
                ends.iter_mut()
                    .zip(&self.words[span.clone()])
                    .for_each(|(end, word)| *end = word & self.coding.end_mask);
                self.decode(span, weights);
            },
        );
        Csr::from_sorted(self.offsets.len() - 1, self.offsets.clone(), ends, weights)
    }
}
