//! The keywords that bound a channel's values, which flowCore takes at their word.

use super::keywords::Keywords;

/// What the events of an output hold.
pub(super) struct Survey {
    pub first_event: Vec<f64>,
    /// The least and the greatest finite value of each channel, or 0 if that lies further out.
    extents: Vec<[f64; 2]>,
    is_finite: bool,
}

impl Survey {
    pub fn new(width: usize) -> Self {
        Self { first_event: Vec::new(), extents: vec![[0.0; 2]; width], is_finite: true }
    }

    pub fn add(&mut self, event: &[f64]) {
        if self.first_event.is_empty() {
            self.first_event = event.into();
        }
        for (&value, [least, greatest]) in event.iter().zip(&mut self.extents) {
            match value.is_finite() {
                true => (*least, *greatest) = (least.min(value), greatest.max(value)),
                false => self.is_finite = false,
            }
        }
    }

    /// Sets the ranges with which flowCore's `read.FCS` opens the file and changes no value.
    pub fn describe(&self, keywords: &mut Keywords) {
        // Without this keyword it compares each value with its range, and stops at a NaN. `applied` says that no
        // amplifier is left to undo, which is true of every output.
        let is_custom = keywords.is("TRANSFORMATION", "custom");
        if is_custom || !self.is_finite {
            keywords.set("transformation", if is_custom { "custom" } else { "applied" });
        }
        for (&[least, greatest], number) in self.extents.iter().zip(1..) {
            // It cuts off the values above `$PnR`.
            let range = format!("$P{number}R");
            let known = keywords.parse(&range).filter(|&known: &f64| known >= greatest);
            keywords.set(&range, known.unwrap_or(greatest.floor() + 1.0));
            // In a file that it has transformed, it needs these for every channel, in just this spelling.
            for (ending, end) in [("Rmin", least), ("Rmax", greatest)].into_iter().filter(|_| is_custom) {
                let keyword = format!("flowCore_$P{number}{ending}");
                let known: Option<f64> = keywords.parse(&keyword.to_ascii_uppercase());
                keywords.set(&keyword, known.unwrap_or(end));
            }
        }
    }
}
