//! Larger chunks, for a job in which the samples of a chunk tell something about each other.

use nembed::Data;

use super::join::join;
use crate::base::{Dataset, Result};

/// Joins consecutive `chunks` of one input, until they have so many `samples` or their values take so many `bytes`.
pub fn larger_chunks(
    chunks: impl Iterator<Item = Result<Dataset>>,
    samples: usize,
    bytes: usize,
) -> impl Iterator<Item = Result<Dataset>> {
    let input = |chunk: &Dataset| chunk.parts.first().map(|part| part.stem.clone());
    let size = |chunk: &Dataset| (chunk.data.rows(), chunk.data.held().map_or(0, Data::bytes));
    let mut chunks = chunks.peekable();
    std::iter::from_fn(move || {
        Some(chunks.next()?.and_then(|first| {
            let (own, mut held) = (input(&first), size(&first));
            let mut more = std::iter::from_fn(|| {
                let is_alike = |next: &Result<Dataset>| next.as_ref().is_ok_and(|next| input(next) == own);
                let next = (held.0 < samples && held.1 < bytes).then(|| chunks.next_if(is_alike))??;
                next.iter().map(size).for_each(|(rows, more)| held = (held.0 + rows, held.1 + more));
                Some(next)
            });
            join(first, &mut more, Some(usize::MAX))
        }))
    })
}
