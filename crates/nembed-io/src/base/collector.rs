//! Blocks of rows put together: in memory while they are few, and else in a temporary file.

use nembed::{Blocks, Data, Stack};

use super::error::Result;
use super::spill::{Budget, Spill};

/// A matrix that grows by blocks of rows.
#[derive(Debug)]
pub struct Collector {
    cols: usize,
    rows: usize,
    /// The rows so far: those that can be read where they are, those in a file with its bands' ends, and the latest.
    parts: Vec<Blocks<'static>>,
    spill: Option<Spill>,
    ends: Vec<usize>,
    held: Stack,
    budget: Budget,
}

impl Collector {
    /// For blocks of so many `cols`. `most_held` is that of [`crate::ReadOptions`].
    pub fn new(cols: usize, most_held: Option<usize>) -> Self {
        let (held, budget) = (Stack::new(cols), Budget::new(most_held));
        Self { cols, rows: 0, parts: Vec::new(), spill: None, ends: Vec::new(), held, budget }
    }

    /// Appends the rows of `block`.
    pub fn push(&mut self, block: Blocks<'static>) -> Result<()> {
        self.rows += block.rows();
        let Some(bytes) = block.held().map(Data::bytes) else {
            self.end_part(true)?;
            self.parts.push(block);
            return Ok(());
        };
        self.held.push(block.into_whole()?)?;
        if self.budget.is_spent_by(bytes, self.rows) { self.flush() } else { Ok(()) }
    }

    /// All the rows.
    pub fn finish(mut self) -> Result<Blocks<'static>> {
        self.end_part(!self.parts.is_empty())?;
        Ok(Blocks::joined(self.parts, self.cols)?)
    }

    /// Makes a part of the rows since the last one. It stays in memory unless it is large, or there `is_other` part.
    fn end_part(&mut self, is_other: bool) -> Result<()> {
        if self.held.rows() > 0 && (is_other || self.spill.is_some()) {
            self.flush()?;
        }
        match self.spill.take() {
            Some(spill) => {
                let only = |mut pieces: Vec<Data<'static>>| Ok(pieces.remove(0));
                self.parts.push(spill.finish(std::mem::take(&mut self.ends), self.cols, only)?);
            }
            None if is_other => {}
            None => self.parts = vec![self.take_held()?.into()],
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let (held, spill) = (self.take_held()?, Spill::in_place_of(&mut self.spill)?);
        for (_, band) in held.slices() {
            spill.write(self.ends.len(), &band)?;
            self.ends.push(self.ends.last().unwrap_or(&0) + band.rows());
        }
        Ok(())
    }

    fn take_held(&mut self) -> Result<Data<'static>> {
        Ok(std::mem::replace(&mut self.held, Stack::new(self.cols)).finish()?)
    }
}
