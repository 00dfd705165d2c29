//! What a column of labels is: classes, numbers or angles, which samples have no label, and which column leads.
//!
//! One rule holds for every type of column. A sample has no label if its value is absent or blank, if it is a word such
//! as `NA` in a column of numbers, or if its class is [`unassigned`].

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use nembed::samples::{Labels, UNLABELED, unassigned};
use nembed::{Error, Result};
use nembed_io::{Column, Dataset, Format, Values};
use nembed_plot::Column as Colors;

use crate::words::listed;

/// Whole numbers are codes of classes up to this many distinct values.
const MOST_CODES: usize = 50;
/// So few whole numbers are codes even if each sample has its own.
pub(crate) const FEW_CODES: usize = 12;
/// Each score costs a neighbor search, and a file of labels may have dozens of columns.
const MOST_SCORED: usize = 6;
/// A column that nobody asked for colors a picture only if its legend has at most this many entries.
pub(crate) const MOST_CLASSES_UNASKED: usize = 60;

/// What a column can be declared to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Each distinct value is a class.
    Classes,
    /// Numbers, whatever they look like. A value that is no number is missing.
    Numbers,
}

/// `column` as a picture shows it. Unless it is `declared`, text is classes or texts, and numbers are classes if they are
/// whole and few, and angles if they fill 0 to 2π or −π to π.
pub fn typed(column: &Column, declared: Option<Kind>) -> Colors {
    let (name, values) = (&column.name, &column.values);
    let numbers = values.to_numbers().filter(|_| !matches!(values, Values::Booleans(_)));
    match (declared, numbers) {
        (Some(Kind::Numbers), _) => {
            let parsed =
                || values.to_text().iter().map(|text| text.trim().parse().unwrap_or(f64::NAN)).collect();
            Colors::numbers(name, values.to_numbers().unwrap_or_else(parsed))
        }
        (None, None) if are_texts(values) => Colors::texts(name, values.to_text()),
        (None, Some(numbers)) if are_angles(&numbers) => Colors::angles(name, numbers),
        (None, Some(numbers)) if !are_codes(&numbers) => Colors::numbers(name, numbers),
        _ => {
            let Labels { classes: names, codes, .. } = encode(column);
            let stored = if let Values::Categories(categories) = values { categories.colors() } else { &[] };
            Colors::new(name, nembed_plot::Values::Classes { names, codes }).with_colors(stored)
        }
    }
}

/// The classes of `column`, without one that stands for no label; `None` if it holds measurements.
pub fn classes(column: &Column) -> Option<Labels> {
    distinct(column).map(without_unassigned)
}

/// Every distinct value of `column` as a class, −1 too, as batches need it; `None` if it holds measurements.
pub fn distinct(column: &Column) -> Option<Labels> {
    let has_fractions = |numbers: &[f64]| numbers.iter().any(|number| number.fract().abs() > 0.0);
    (!matches!(&column.values, Values::Numbers(numbers) if has_fractions(numbers))).then(|| encode(column))
}

/// `labels` with the same list of classes, but with no sample in a class that stands for no label.
pub fn assigned(labels: Labels) -> Labels {
    let kept = without_unassigned(occurring(labels.clone(), &absent(&labels.classes)));
    let code = |(own, kept): (u32, u32)| if kept == UNLABELED { UNLABELED } else { own };
    Labels { codes: labels.codes.into_iter().zip(kept.codes).map(code).collect(), ..labels }
}

pub(crate) fn without_unassigned(labels: Labels) -> Labels {
    let dropped = unassigned(&labels.classes);
    occurring(labels, &dropped)
}

/// Whether each of `classes` is blank, or is a word for a missing value among numbers or truth values.
fn absent(classes: &[String]) -> Vec<bool> {
    let values = Values::from_text(classes.iter().map(|class| class.trim().into()).collect());
    (0..classes.len()).map(|place| values.is_missing(place)).collect()
}

/// `labels` with only the classes that have samples and are not `dropped`.
fn occurring(Labels { name, classes, codes }: Labels, dropped: &[bool]) -> Labels {
    let mut places = vec![UNLABELED; classes.len()];
    for &code in &codes {
        places.get_mut(code as usize).into_iter().for_each(|place| *place = 0);
    }
    let mut kept = Vec::new();
    for (code, (class, place)) in classes.into_iter().zip(&mut places).enumerate() {
        let is_kept = *place != UNLABELED && dropped.get(code) != Some(&true);
        *place = if is_kept { kept.len() as u32 } else { UNLABELED };
        kept.extend(is_kept.then_some(class));
    }
    let codes = codes.into_iter().map(|code| places.get(code as usize).copied().unwrap_or(UNLABELED));
    Labels { name, classes: kept, codes: codes.collect() }
}

/// The classes that occur: categories in their own order, and all others in natural order.
pub(crate) fn encode(column: &Column) -> Labels {
    let (classes, codes) = if let Values::Categories(categories) = &column.values {
        (
            categories.levels().to_vec(),
            categories.codes().iter().map(|code| code.unwrap_or(UNLABELED)).collect(),
        )
    } else if let nembed_plot::Values::Classes { names, codes } =
        Colors::classes("", &column.values.to_text()).values
    {
        (names, codes)
    } else {
        Default::default()
    };
    let dropped = absent(&classes);
    occurring(Labels { name: column.name.clone(), classes, codes }, &dropped)
}

/// Few distinct whole numbers are codes, unless most samples have one of their own, as with a short series of
/// measurements.
fn are_codes(numbers: &[f64]) -> bool {
    let mut seen = HashSet::new();
    let few_and_whole = numbers.iter().filter(|number| !number.is_nan()).all(|number| {
        seen.insert(*number as i64);
        number.fract() == 0.0 && seen.len() <= MOST_CODES
    });
    few_and_whole && (seen.len() <= FEW_CODES || 2 * seen.len() <= numbers.len())
}

/// Documents, titles and ids are nearly all different, and either many or whole sentences. A long list of them may
/// repeat more.
pub(crate) fn are_texts(values: &Values) -> bool {
    const MOST_CLASSES: usize = 1000;
    const SENTENCE: usize = 8;
    let texts: Vec<&String> = match values {
        Values::Text(texts) => texts.iter().collect(),
        Values::Categories(categories) => {
            categories.codes().iter().flatten().map(|&code| &categories.levels()[code as usize]).collect()
        }
        _ => return false,
    };
    let texts: Vec<&String> = texts.into_iter().filter(|text| !text.is_empty()).collect();
    let (count, distinct) = (texts.len(), HashSet::<&&String>::from_iter(&texts).len());
    let words = || texts.iter().map(|text| text.split_whitespace().count()).sum::<usize>();
    (distinct > MOST_CLASSES && 2 * distinct > count)
        || (10 * distinct > 9 * count && (distinct > MOST_CLASSES_UNASKED || words() >= SENTENCE * count))
}

fn are_angles(numbers: &[f64]) -> bool {
    let finite = || numbers.iter().copied().filter(|number| number.is_finite());
    let (low, high) = (finite().fold(f64::INFINITY, f64::min), finite().fold(f64::NEG_INFINITY, f64::max));
    let fills = |start: f64| [low - start, start + TAU - high].iter().all(|gap| (-1e-3..0.02).contains(gap));
    fills(0.0) || fills(-PI)
}

/// The classes that a model of `dataset` gives to new samples. Files and event numbers are none, unless asked for.
pub fn to_predict(dataset: &Dataset) -> Vec<Labels> {
    let columns = Columns::of(dataset);
    if columns.chosen > 0 {
        return columns.main_classes();
    }
    let files: HashSet<_> = dataset.parts.iter().map(|part| &part.name).collect();
    let names_files = |column: &Column| match &column.values {
        Values::Text(names) => names.iter().all(|name| files.contains(name)),
        _ => false,
    };
    let numbers_events = |column: &Column| dataset.format == Format::Fcs && column.name == "event";
    let others: Vec<_> = columns
        .all
        .iter()
        .filter(|column| !names_files(column) && !numbers_events(column))
        .cloned()
        .collect();
    Columns { all: &others, chosen: 0 }.main_classes()
}

/// The one column of the `file` that was given to `option`. Of several, nobody can tell which were meant.
pub fn only_column(option: &'static str, file: &str, columns: Vec<Column>) -> Result<Column> {
    <[Column; 1]>::try_from(columns).map(|[column]| column).map_err(|columns| {
        let (count, names) = (columns.len(), listed(columns.iter().map(|column| &column.name)));
        let problem = format!(
            "takes a file with one column of labels, and {file} has {count} ({names}); save the one that you mean, \
             with the samples' names, as a file of its own, or give the file as labels and name the column here"
        );
        Error::setting(option, problem)
    })
}

/// A column by which a map is scored.
#[derive(Debug, Clone, Copy)]
pub struct Scored<'a> {
    /// Its values.
    pub column: &'a Column,
    /// What the user said that they are.
    pub declared: Option<Kind>,
}

/// The label columns of an input.
#[derive(Debug, Clone, Copy)]
pub struct Columns<'a> {
    /// Every column.
    pub all: &'a [Column],
    /// How many of the first were asked for.
    pub chosen: usize,
}

impl<'a> Columns<'a> {
    /// Those that were read from files.
    pub fn of(dataset: &'a Dataset) -> Self {
        Self { all: &dataset.labels, chosen: dataset.chosen_labels }
    }

    /// Every column as a picture shows it, the leading one first.
    pub fn colors(self) -> Vec<Colors> {
        let mut columns: Vec<_> = self.all.iter().map(|column| typed(column, None)).collect();
        if let Some(place) = self.leading() {
            columns[..=place].rotate_right(1);
        }
        columns
    }

    /// The classes of the columns that were asked for, or else those of the leading column.
    pub fn main_classes(self) -> Vec<Labels> {
        let Some(first) = self.leading() else { return Vec::new() };
        self.all.iter().skip(first).take(self.chosen.max(1)).filter_map(classes).collect()
    }

    /// The columns by which a summary or a page scores a map: the first that were asked for.
    pub fn scored(self) -> Vec<Scored<'a>> {
        let columns = self.all.iter().take(self.chosen).filter(|column| !are_texts(&column.values));
        columns.take(MOST_SCORED).map(|column| Scored { column, declared: None }).collect()
    }

    /// The same, or the leading column if none was asked for.
    pub fn scored_or_leading(self) -> Vec<Scored<'a>> {
        let first = self.leading().unwrap_or(self.all.len());
        Self { all: &self.all[first..], chosen: self.chosen.max(1) }.scored()
    }

    /// The first column that was asked for, or else the first that divides the samples into a few classes.
    fn leading(self) -> Option<usize> {
        let divides = |is_text: bool| {
            self.all.iter().position(|column| {
                matches!(column.values, Values::Text(_) | Values::Categories(_)) == is_text
                    && distinct(column)
                        .is_some_and(|labels| (2..=MOST_CLASSES_UNASKED).contains(&labels.classes.len()))
            })
        };
        if self.chosen.min(self.all.len()) > 0 { Some(0) } else { divides(true).or_else(|| divides(false)) }
    }
}
