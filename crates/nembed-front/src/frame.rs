//! A table in memory, such as a data frame. Its columns get their roles as those of a file do.

use std::collections::HashSet;

use nembed::samples::{Labels, Target};
use nembed::{Data, Error, Metric, Model, Result};
use nembed_io::{Column, Dataset, Format, Orientation, ReadOptions, TableColumn, Values};

use crate::input::Input;
use crate::{batches, missing, supervision, tables};

/// A reader gives columns their roles from fewer first rows than this.
const FIRST_ROWS: usize = 256;

/// A table, with its columns of numbers side by side as one matrix.
#[derive(Debug, Clone)]
pub struct Frame<'a> {
    /// Each column's name and cells, in the table's order.
    pub columns: Vec<(String, Cells)>,
    /// The columns whose cells are [`Cells::Reals`], [`Cells::Integers`] or [`Cells::Truths`]; NaN is missing.
    pub numbers: Data<'a>,
    /// Whether the columns' names are the user's, and not merely their numbers.
    pub is_named: bool,
    /// The rows' names.
    pub sample_names: Option<Vec<String>>,
}

/// What a column holds.
#[derive(Debug, Clone)]
pub enum Cells {
    /// The next column of [`Frame::numbers`].
    Reals,
    /// The same, from a type of whole numbers.
    Integers,
    /// The same, as zeros and ones.
    Truths,
    /// Text, dates or categories. Text may spell numbers or vectors, as in a file.
    Others(Values),
    /// The elements of every row's list, and each list's length, which is 0 for a missing one.
    Lists(Vec<f64>, Vec<usize>),
}

/// The columns that the user has given a role, by name.
#[derive(Debug, Clone, Default)]
pub struct Roles {
    /// The only features. A column of text gives one for each of its classes.
    pub features: Vec<String>,
    /// The labels that a model hands on to new samples.
    pub labels: Vec<String>,
    /// The columns that divide the samples into batches.
    pub batch: Vec<String>,
    /// The columns of the condition that the batch correction leaves.
    pub preserve: Vec<String>,
    /// The column that guides a supervised map.
    pub target: Option<String>,
    /// Further columns that are no features, such as the time.
    pub others: Vec<String>,
}

/// A frame that has been read.
#[derive(Debug)]
pub struct Framed {
    /// Its features and labels. The notes say what was assumed.
    pub dataset: Dataset,
    batches: Option<Labels>,
    preserved: Option<Labels>,
    target: Option<Target>,
}

impl Framed {
    /// What the jobs take.
    pub fn input(&self) -> Input<'_> {
        Input {
            batches: self.batches.clone(),
            preserved: self.preserved.clone(),
            target: self.target.clone(),
            ..Input::of(&self.dataset)
        }
    }
}

impl Frame<'_> {
    /// The frame as the input of a fit or a score under `metric`, with its gaps filled.
    pub fn read(self, roles: &Roles, metric: Metric) -> Result<Framed> {
        let distances = metric == Metric::Precomputed;
        let options = ReadOptions { features: roles.features.clone(), distances, ..ReadOptions::default() };
        let is_named = self.is_named;
        let mut framed = self.framed(roles, options, distances || !is_named)?;
        let dataset = &mut framed.dataset;
        if distances {
            dataset.align_distances()?;
            dataset.feature_names.take_if(|_| !is_named);
        } else {
            let notes = missing::fill_gaps(dataset)?;
            dataset.notes.extend(notes.iter().map(|note| format!("missing values: {note}")));
        }
        Ok(framed)
    }

    /// The frame as new samples for `model`, which says what its features are, and later fills their gaps.
    pub fn read_for(mut self, roles: &Roles, model: &Model) -> Result<Framed> {
        let mut options = ReadOptions::default();
        tables::read_for(model, &mut options);
        // Features that were chosen by their columns' numbers have those for names.
        let own: HashSet<_> = self.columns.iter().map(|column| &column.0).collect();
        self.is_named |=
            model.feature_names().is_some_and(|names| names.iter().all(|name| own.contains(name)));
        let is_positional = model.feature_names().is_none() && self.numbers.cols() == model.features();
        let is_matrix = options.distances || !self.is_named || is_positional;
        options.features.retain(|_| self.is_named || self.numbers.cols() < self.columns.len());
        let is_nameless = options.distances && !self.is_named;
        let mut framed = self.framed(roles, options, is_matrix)?;
        framed.dataset.feature_names.take_if(|_| is_nameless);
        framed.dataset.notes.clear();
        Ok(framed)
    }

    /// If `is_matrix`, no column of a frame of numbers is taken for ids.
    fn framed(mut self, roles: &Roles, mut options: ReadOptions, is_matrix: bool) -> Result<Framed> {
        options.samples = Some(Orientation::Rows);
        for name in roles
            .labels
            .iter()
            .chain(&roles.target)
            .chain(&roles.batch)
            .chain(&roles.preserve)
            .chain(&roles.others)
        {
            options.labels.extend((!options.labels.contains(name)).then(|| name.clone()));
        }
        let sample_names = self.sample_names.take();
        let mut dataset = self.dataset(&options, is_matrix)?;
        dataset.sample_names = sample_names.or(dataset.sample_names);
        // A batch is no class to predict, unless it was also asked for as one.
        let is_chosen = |name: &&String| roles.labels.contains(name) || roles.target.as_ref() == Some(name);
        dataset.chosen_labels = dataset.chosen_labels.min(options.labels.iter().filter(is_chosen).count());
        let column = |name: &String| -> Result<Column> {
            let found = dataset.labels.iter().find(|column| column.name == *name).cloned();
            found.ok_or_else(|| Error::Input(format!("the table has no column {name:?}")))
        };
        Ok(Framed {
            batches: batches::of(&roles.batch.iter().map(column).collect::<Result<Vec<_>>>()?)?,
            preserved: batches::conditions(&roles.preserve.iter().map(column).collect::<Result<Vec<_>>>()?)?,
            target: roles.target.as_ref().map(column).transpose()?.as_ref().map(supervision::target),
            dataset,
        })
    }

    fn dataset(mut self, options: &ReadOptions, is_matrix: bool) -> Result<Dataset> {
        let in_matrix = |cells: &Cells| matches!(cells, Cells::Reals | Cells::Integers | Cells::Truths);
        if self.columns.iter().filter(|column| in_matrix(&column.1)).count() != self.numbers.cols() {
            return Err(Error::Input("the table's columns do not match its numbers".into()));
        }
        for (_, cells) in &mut self.columns {
            if let Cells::Others(Values::Text(text)) = cells {
                *cells = Cells::Others(Values::from_text(std::mem::take(text)));
            }
        }
        // Most frames are all features. Their first rows show that, and their matrix is then used as it is.
        let (rows, cols) = (self.numbers.rows(), self.numbers.cols());
        if cols == self.columns.len() && options.features.is_empty() && options.labels.is_empty() {
            let first = (!is_matrix).then(|| self.read_rows(rows.min(FIRST_ROWS), options)).transpose()?;
            if first.as_ref().is_none_or(|first| first.data.cols() == cols) {
                let mut dataset = Dataset::new(self.numbers.into_owned());
                dataset.format = Format::DataFrame;
                dataset.notes = first.map(|first| first.notes).unwrap_or_default();
                let is_named = self.is_named || options.distances;
                dataset.feature_names =
                    is_named.then(|| self.columns.into_iter().map(|pair| pair.0).collect());
                return Ok(dataset);
            }
        }
        self.read_rows(rows, options)
    }

    /// The dataset of the first so many `rows`, which must be all of them unless the frame holds only numbers.
    fn read_rows(&self, rows: usize, options: &ReadOptions) -> Result<Dataset> {
        let mut numbers = vec![vec![0.0; rows]; self.numbers.cols()];
        (0..rows).for_each(|row| self.numbers.for_each_nonzero(row, |col, value| numbers[col][row] = value));
        let mut numbers = numbers.into_iter();
        // Among numbers alone, truths are features, as in an array of fingerprints or of indicators.
        let truths_are_labels = numbers.len() < self.columns.len();
        let column = |(name, cells): &(String, Cells)| {
            let mut next = || numbers.next().unwrap_or_default();
            let known =
                |numbers: Vec<f64>| numbers.into_iter().map(|value| (!value.is_nan()).then_some(value));
            let values = match cells {
                Cells::Truths if truths_are_labels => {
                    Values::Booleans(known(next()).map(|value| Some(value? != 0.0)).collect())
                }
                Cells::Integers => match next() {
                    large if large.iter().any(|&value| value >= i64::MAX as f64) => {
                        Values::Unsigned(known(large).map(|value| Some(value? as u64)).collect())
                    }
                    whole => Values::Integers(known(whole).map(|value| Some(value? as i64)).collect()),
                },
                Cells::Reals | Cells::Truths => Values::Numbers(next()),
                Cells::Others(values) => values.clone(),
                Cells::Lists(elements, lengths) => {
                    return TableColumn::lists(name, Values::Numbers(elements.clone()), lengths.clone());
                }
            };
            TableColumn::new(name, values)
        };
        Ok(nembed_io::read_columns(self.columns.iter().map(column).collect(), options)?)
    }
}

/// A reader's `message`, with the arguments of Python and R in place of the command's options.
pub fn with_keywords(message: &str) -> String {
    let spellings = [
        ("use --labels ", "use labels="),
        ("--labels", "labels"),
        ("--features", "features"),
        ("--layer", "features"),
        ("no file or column", "no column"),
    ];
    spellings.iter().fold(message.into(), |message, (option, keyword)| message.replace(option, keyword))
}
