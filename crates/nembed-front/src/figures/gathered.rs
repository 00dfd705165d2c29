//! The values of samples that come in chunks, kept for their pictures.

use nembed::{Blocks, Csr, Result, memory};
use nembed_io::{Content, Dataset};

use crate::input::Input;

/// The parts of a sparse matrix, and what is known about its columns.
pub(super) struct Gathered {
    parts: (Vec<u64>, Vec<u32>, Vec<f32>),
    cols: usize,
    names: [Option<Vec<String>>; 2],
    content: Content,
}

impl Gathered {
    /// Room for chunks like the `first`.
    pub fn new(first: &Dataset) -> Self {
        let names = [first.feature_names.clone(), first.feature_aliases.clone()];
        Self {
            parts: (vec![0], Vec::new(), Vec::new()),
            cols: first.data.cols(),
            names,
            content: first.content,
        }
    }

    /// Adds rows, with zeros for their gaps. It fails once the memory would not hold them.
    pub fn push(&mut self, data: &Blocks) -> Result<()> {
        let (offsets, indices, values) = &mut self.parts;
        data.for_each_row(|_, block, row| {
            block.for_each_nonzero(row, |col, value| {
                indices.extend(value.is_finite().then_some(col as u32));
                values.extend(value.is_finite().then_some(value as f32));
            });
            offsets.push(indices.len() as u64);
        })?;
        // The arrays may double as they grow, and drawing copies them.
        memory::require(24.0 * indices.len() as f64, "keeping all values", "place fewer samples at a time")
    }

    pub fn input(&self) -> Result<Input<'_>> {
        let (offsets, indices, values) = &self.parts;
        let mut input = Input::new(Csr::new(self.cols, &offsets[..], &indices[..], &values[..])?.into());
        (input.feature_names, input.feature_aliases) = (self.names[0].as_deref(), self.names[1].as_deref());
        input.content = self.content;
        Ok(input)
    }
}
