//! What is said about the novel samples of a placement.

use std::fmt;

use nembed::Placement;

/// How many of the placed samples are novel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NovelCount {
    samples: usize,
    novel: usize,
    in_groups: usize,
    false_alarms: f64,
}

impl NovelCount {
    pub(super) fn new(false_alarms: f64) -> Self {
        Self { samples: 0, novel: 0, in_groups: 0, false_alarms }
    }

    pub(super) fn add(&mut self, placement: &Placement) {
        let count = |marks: &[bool]| marks.iter().filter(|&&mark| mark).count();
        self.samples += placement.is_novel.len();
        self.novel += count(&placement.is_novel);
        self.in_groups += count(&placement.is_in_novel_group);
    }

    /// Whether some of them form a group, which the user should hear of without asking.
    pub fn has_group(&self) -> bool {
        self.in_groups > 0
    }
}

impl fmt::Display for NovelCount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { samples, novel, in_groups, false_alarms } = *self;
        let (noun, verb) = (
            if samples == 1 { "sample" } else { "samples" },
            if novel == 1 || samples == 1 { "is" } else { "are" },
        );
        write!(out, "{novel} of {samples} {noun} {verb} novel")?;
        let (percent, expected) = ((100.0 * false_alarms) as f32, (false_alarms * samples as f64).round());
        write!(out, ", at up to {percent}% false alarms")?;
        if expected > 0.0 {
            write!(out, " (about {expected})")?;
        }
        match in_groups {
            0 if novel < 2 => Ok(()),
            0 => write!(out, "; they form no group"),
            // Samples that were measured differently are unlike the model's too.
            _ => write!(
                out,
                "; {in_groups} of them form a group or several, of a kind that the model lacks or from a batch that \
                 differs, so do not rely on their labels"
            ),
        }
    }
}
