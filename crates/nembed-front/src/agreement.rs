//! How well a map agrees with labels: an accuracy for classes, and an R² for measurements.

use nembed::quality::{FOLDS, are_consecutive, are_unordered, folds, held_out_accuracy, held_out_r2};
use nembed::samples::{Timeline, UNLABELED};
use nembed::{Dense, Observer, Result};
use nembed_plot::Values as Shown;

use crate::labels::{self, FEW_CODES, Scored};

/// The name of the score for classes.
pub const ACCURACY: &str = "label_accuracy";
/// The name of the score for measurements.
pub const R2: &str = "label_r2";

/// The score of one map by one column of labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Agreement {
    /// The column's name.
    pub column: String,
    /// [`ACCURACY`] or [`R2`].
    pub measure: &'static str,
    /// `None` if the labels are too few, or are all the same number.
    pub value: Option<f64>,
    /// How many samples have no label, and so do not count.
    pub unlabeled: usize,
    /// What was held out at a time, if it was more than one sample.
    pub held_out: Option<String>,
}

/// What is known of the order of the samples. Neighbors in time must not vote for each other.
#[derive(Debug, Clone, Copy)]
pub enum Order<'a> {
    /// They are taken to be independent.
    None,
    /// They are in the order of time if a map and its classes suggest that.
    Unknown,
    /// They have these times.
    Known(&'a Timeline),
}

impl Agreement {
    /// The score as a line of a summary.
    pub fn describe(&self) -> String {
        let value = self.value.map_or("undefined".into(), |value| format!("{value:.3}"));
        let score = match self.measure {
            ACCURACY => format!("label accuracy {value} ({})", self.column),
            _ => format!(
                "label R² {value} ({}, a measurement; 1 is best, and chance is just below 0)",
                self.column
            ),
        };
        let score =
            self.held_out.iter().fold(score, |score, held_out| format!("{score} in held-out {held_out}"));
        match self.unlabeled {
            0 => score,
            1 => format!("{score}, not counting 1 sample without a label"),
            count => format!("{score}, not counting {count} samples without a label"),
        }
    }
}

/// Each score under its name in JSON, in CSV, on a page and in Python. After the first of a measure, the name has
/// the column too.
pub fn named(agreements: &[Agreement]) -> Vec<(String, Option<f64>)> {
    let name = |place: usize| {
        let Agreement { column, measure, .. } = &agreements[place];
        let is_first = agreements[..place].iter().all(|earlier| earlier.measure != *measure);
        if is_first { (*measure).into() } else { format!("{measure} ({column})") }
    };
    (0..agreements.len()).map(|place| (name(place), agreements[place].value)).collect()
}

/// For each of `maps`, its score by each of `columns` over so many `neighbors`. A column has one measure for all maps.
pub fn score(
    maps: &[&Dense],
    (columns, order): (&[Scored], Order),
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<Vec<Agreement>>> {
    let mut all = vec![Vec::new(); maps.len()];
    for scored in columns {
        let known = Known::of(scored, maps, seed, observer)?;
        for (map, own) in maps.iter().zip(&mut all) {
            let classes = if let Known::Classes(codes) = &known { Some(&codes[..]) } else { None };
            let (parts, held_out) = parts(order, map, classes, seed, observer)?.unzip();
            let (measure, value, unlabeled) = match &known {
                Known::Classes(codes) => {
                    let unlabeled = codes.iter().filter(|&&code| code == UNLABELED).count();
                    (
                        ACCURACY,
                        held_out_accuracy(map, codes, parts.as_deref(), neighbors, seed, observer)?,
                        unlabeled,
                    )
                }
                Known::Numbers(numbers) => {
                    let unlabeled =
                        (0..numbers.rows()).filter(|&row| !numbers.row(row)[0].is_finite()).count();
                    (R2, held_out_r2(map, numbers, parts.as_deref(), neighbors, seed, observer)?, unlabeled)
                }
            };
            own.push(Agreement { column: scored.column.name.clone(), measure, value, unlabeled, held_out });
        }
    }
    Ok(all)
}

/// The part that is held out with each sample, and those parts in words. `None` if each sample is held out alone.
fn parts(
    order: Order,
    map: &Dense,
    classes: Option<&[u32]>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<(Vec<u32>, String)>> {
    Ok(match (order, classes) {
        (Order::Known(timeline), _) => {
            let words =
                if timeline.paths().len() > 1 { "tracks".into() } else { format!("time ({FOLDS} blocks)") };
            Some((folds(timeline, classes, seed)?, words))
        }
        (Order::Unknown, Some(codes)) if are_consecutive(map, codes, seed, observer)? => Some((
            folds(&Timeline::of_rows(map.rows(), None)?, classes, seed)?,
            "blocks of rows, since consecutive rows are each other's neighbors as in a time series".into(),
        )),
        _ => None,
    })
}

/// A column as it is scored.
enum Known {
    Classes(Vec<u32>),
    Numbers(Dense<'static, f64>),
}

impl Known {
    /// A column is scored as a picture shows it. But whole numbers that repeat may be ages as well as the codes of a
    /// hundred classes, so unless they are plainly codes, the maps decide.
    fn of(scored: &Scored, maps: &[&Dense], seed: u64, observer: &dyn Observer) -> Result<Self> {
        let Scored { column, declared } = *scored;
        let classes = || Self::Classes(labels::without_unassigned(labels::encode(column)).codes);
        let numbers =
            |numbers: &[f64]| Self::Numbers(Dense::from_fn(numbers.len(), 1, |row, _| numbers[row]));
        let values = match (labels::typed(column, declared).values, column.values.to_numbers()) {
            // On a circle, 0 and 2π are the same.
            (Shown::Angles(angles), _) => {
                let on_circle =
                    |row: usize, axis| if axis == 0 { angles[row].cos() } else { angles[row].sin() };
                return Ok(Self::Numbers(Dense::from_fn(angles.len(), 2, on_circle)));
            }
            (Shown::Numbers(values), _) if declared.is_some() => return Ok(numbers(&values)),
            (Shown::Numbers(values), _) => values,
            // Codes count from 0 or 1, which ages and years do not.
            (Shown::Classes { names, .. }, Some(values))
                if declared.is_none()
                    && names.len() > FEW_CODES
                    && !values.iter().any(|&value| value <= 1.0) =>
            {
                values
            }
            _ => return Ok(classes()),
        };
        if let Some(ranks) = labels::classes(column).filter(|ranks| 2 * ranks.classes.len() <= values.len()) {
            for map in maps {
                if are_unordered(map, &ranks.codes, nembed::quality::NEIGHBORS, seed, observer)? {
                    return Ok(Self::Classes(ranks.codes));
                }
            }
        }
        Ok(numbers(&values))
    }
}
