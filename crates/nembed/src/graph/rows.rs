//! Rows of any lengths, in a buffer that is reused.

/// Rows that are written one after another. The buffer never shrinks, so a row costs no allocation and no clearing.
pub(crate) struct Rows<T> {
    values: Vec<T>,
    /// Where each row ends among the values.
    pub ends: Vec<usize>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { values: Vec::new(), ends: Vec::new() }
    }
}

impl<T: Copy> Rows<T> {
    /// Adds a row. `fill` is given room for `most` values, which is `blank` or stale, and returns how many it wrote.
    #[inline(always)]
    pub fn add(&mut self, most: usize, blank: T, fill: impl FnOnce(&mut [T]) -> usize) {
        let start = self.values().len();
        if self.values.len() < start + most {
            self.values.resize(start + most, blank);
        }
        self.ends.push(start + fill(&mut self.values[start..][..most]));
    }

    /// The values of all the rows.
    pub fn values(&self) -> &[T] {
        &self.values[..self.ends.last().copied().unwrap_or(0)]
    }

    pub fn clear(&mut self) {
        self.ends.clear();
    }
}
