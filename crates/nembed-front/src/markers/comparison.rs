//! The table of markers: of every group against the rest, or of some groups against others.

use nembed::explain::{Group, Marker, Ranking};
use nembed::samples::{Labels, UNLABELED};
use nembed::{Error, Observer, Result};
use nembed_io::Column;

use super::marking::Marking;
use crate::words::listed;

/// Which groups are compared with which.
#[derive(Debug, Clone, Default)]
pub struct Comparison<'a> {
    /// The classes whose markers are wanted; none for all.
    pub groups: Vec<u32>,
    /// The classes that each is compared with, taken together; none for all other samples.
    pub against: Vec<u32>,
    /// Which samples take part; `None` for all.
    pub among: Option<&'a [bool]>,
}

/// The markers of some groups.
pub struct Markers<'a> {
    /// The groups, in the order of their classes.
    pub groups: Vec<Group>,
    marking: &'a Marking<'a>,
    labels: &'a Labels,
    against: Vec<u32>,
    /// How many samples took part.
    samples: usize,
}

impl Comparison<'_> {
    /// The `top` markers of the classes of `labels`. A class that holds every sample has none.
    pub fn run<'a>(
        &self,
        marking: &'a Marking,
        labels: &'a Labels,
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Markers<'a>> {
        let (rows, samples) = (marking.values.rows(), labels.codes.len());
        let lengths = [(samples, "labels"), (self.among.map_or(rows, <[_]>::len), "values in the mask")];
        if let Some((count, what)) = lengths.into_iter().find(|length| length.0 != rows) {
            return Err(Error::Input(format!(
                "there are {count} {what} for {rows} samples; give one for each"
            )));
        }
        let takes_part = |row: usize| self.among.is_none_or(|among| among[row]);
        let mut is_present = vec![false; labels.classes.len()];
        for row in (0..rows).filter(|&row| takes_part(row)) {
            is_present
                .get_mut(labels.codes[row] as usize)
                .into_iter()
                .for_each(|is_present| *is_present = true);
        }
        self.check(&labels.classes, &is_present)?;
        let is_wanted = |code: &u32| {
            let is_asked = self.groups.is_empty() || self.groups.contains(code);
            is_asked && is_present.get(*code as usize) == Some(&true) && !self.against.contains(code)
        };
        let codes =
            Vec::from_iter(labels.codes.iter().map(|code| if is_wanted(code) { *code } else { UNLABELED }));
        let rank = |among: Option<&[bool]>| -> Result<Vec<Group>> {
            let mut ranking = Ranking::new(marking.contrast, top);
            ranking.among = among;
            Ok(ranking.of(&marking.values, &[&codes], observer)?.remove(0).groups)
        };
        let groups = if self.against.is_empty() {
            rank(self.among)?
        } else {
            let pair = |code: u32| {
                let is_either = |row: usize| codes[row] == code || self.against.contains(&labels.codes[row]);
                rank(Some(&Vec::from_iter((0..rows).map(|row| takes_part(row) && is_either(row)))))
            };
            (0..labels.classes.len() as u32).filter(is_wanted).map(pair).collect::<Result<Vec<_>>>()?.concat()
        };
        let samples = (0..rows).filter(|&row| takes_part(row)).count();
        Ok(Markers { groups, marking, labels, against: self.against.clone(), samples })
    }

    fn check(&self, classes: &[String], is_present: &[bool]) -> Result<()> {
        for &code in self.groups.iter().chain(&self.against) {
            let class = classes.get(code as usize).map_or("", String::as_str);
            if is_present.get(code as usize) != Some(&true) {
                return Err(Error::Input(format!("none of the chosen samples has the class {class:?}")));
            }
            if self.groups.contains(&code) && self.against.contains(&code) {
                return Err(Error::setting(
                    "against",
                    format!("has {class:?}, which cannot be compared with itself"),
                ));
            }
        }
        Ok(())
    }
}

impl Markers<'_> {
    /// Refuses a result in which no group had other samples to be compared with.
    pub fn require_others(self) -> Result<Self> {
        if self.groups.iter().all(|group| group.samples == self.samples) {
            return Err(Error::Input(
                "a group is compared with the other samples, so the labels must differ".into(),
            ));
        }
        Ok(self)
    }

    /// What was ranked, for a summary.
    pub fn describe(&self) -> String {
        let class = |&code: &u32| &self.labels.classes[code as usize];
        let groups = match &self.groups[..] {
            [only] if only.samples == self.samples => {
                return format!("there are no markers, since all samples have the same {}", self.labels.name);
            }
            [only] => format!("{} ({} samples)", class(&only.label), only.samples),
            groups => format!("{} groups ({})", groups.len(), self.labels.name),
        };
        let against = listed(self.against.iter().map(class));
        let against = if against.is_empty() { against } else { format!(" against {against}") };
        let Marking { score, .. } = self.marking;
        format!("ranked the {} of {groups}{against} by {score}, weighted by its support", self.marking.noun())
    }

    /// A row for each marker of each group.
    pub fn table(&self) -> Vec<Column> {
        let rows: Vec<(&Group, usize, &Marker)> = (self.groups.iter())
            .flat_map(|group| (1..).zip(&group.markers).map(move |(rank, marker)| (group, rank, marker)))
            .collect();
        // Single precision prints as many digits as the scores deserve.
        let numbers = |name, value: fn(&Marker) -> f64| {
            Column::numbers(name, rows.iter().map(|row| f64::from(value(row.2) as f32)).collect())
        };
        let classes = &self.labels.classes;
        vec![
            Column::text("group", rows.iter().map(|row| classes[row.0.label as usize].clone()).collect()),
            Column::numbers("rank", rows.iter().map(|row| row.1 as f64).collect()),
            Column::text("feature", rows.iter().map(|row| self.marking.name(row.2.feature)).collect()),
            numbers("score", |marker| marker.score),
            numbers("inside", |marker| marker.inside),
            numbers("outside", |marker| marker.outside),
            numbers("share_inside", |marker| marker.share_inside),
            numbers("share_outside", |marker| marker.share_outside),
            numbers("weight", |marker| marker.weight),
        ]
    }
}
