//! Where in their files the samples lie, for an output that keeps what the inputs held.

use std::ops::Range;
use std::sync::Arc;

use super::source::Seekable;

/// A file that can be read again.
#[derive(Debug)]
pub(crate) struct Input {
    pub file: Seekable,
    /// Which of the file's data sets was read, as its format counts them.
    pub data_set: u64,
    /// Which of that data set's matrices, where it has several.
    pub matrix: String,
    pub samples: usize,
}

/// Runs of consecutive samples. A sample from a format that no output copies is in none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin(pub Vec<(Arc<Input>, Range<usize>)>);

impl Origin {
    pub fn push(&mut self, input: &Arc<Input>, rows: Range<usize>) {
        match self.0.last_mut() {
            Some((last, run)) if Arc::ptr_eq(last, input) && run.end == rows.start => run.end = rows.end,
            _ => self.0.push((input.clone(), rows)),
        }
    }

    pub fn append(&mut self, more: &Self) {
        more.0.iter().for_each(|(input, rows)| self.push(input, rows.clone()));
    }

    /// Whether it places each of so many `samples`.
    pub fn covers(&self, samples: usize) -> bool {
        !self.0.is_empty() && self.0.iter().map(|(_, rows)| rows.len()).sum::<usize>() == samples
    }

    /// That of the rising `rows` among so many `samples`.
    pub fn select(&self, rows: &[usize], samples: usize) -> Self {
        let (mut chosen, mut first, mut rest) = (Self::default(), 0, rows);
        if !self.covers(samples) {
            return chosen;
        }
        for (input, run) in &self.0 {
            let inside;
            (inside, rest) = rest.split_at(rest.partition_point(|&row| row < first + run.len()));
            for row in inside.iter().map(|row| run.start + row - first) {
                chosen.push(input, row..row + 1);
            }
            first += run.len();
        }
        chosen
    }

    /// The one input whose samples are exactly these `samples`.
    pub fn whole_input(&self, samples: usize) -> Option<&Input> {
        match &self.0[..] {
            [(input, rows)] if rows.len() == samples && input.samples == samples => Some(input),
            _ => None,
        }
    }
}
