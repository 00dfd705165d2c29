//! Choosing some of an input's samples.

use std::collections::BTreeSet;

use nembed::random::Rng;
use nembed::{Data, Error, Result};
use nembed_io::{Column, Dataset, Values};

use crate::depths::{self, Depths};
use crate::input::Input;
use crate::words::listed;

/// Each sign comes before those that it begins with.
const SIGNS: [&str; 6] = ["!=", "<=", ">=", "=", "<", ">"];

/// The columns that a condition can name: the labels, the features and, for counts, the [depths](depths::COLUMNS).
pub struct Subsets<'a> {
    dataset: &'a Dataset,
    takes_counts: bool,
}

impl<'a> Subsets<'a> {
    /// Those of `dataset`. A method that `takes_counts` gives depths to any values.
    pub fn new(dataset: &'a Dataset, takes_counts: bool) -> Self {
        Self { dataset, takes_counts }
    }

    /// Which samples meet `condition`. It reads `COLUMN=A,B` or `COLUMN!=A,B`, or compares a column with a number, as
    /// in `depth>500`. A missing value meets no comparison.
    pub fn meeting(&self, condition: &str) -> Result<Vec<bool>> {
        let found =
            splits(condition).find_map(|(name, sign, rest)| Some((name, self.values(name)?, sign, rest)));
        let Some((name, values, sign, rest)) = found else { return Err(self.refusal(condition)) };
        let values = values?;
        if matches!(sign, "=" | "!=") {
            let cells = values.to_text();
            let known = Vec::from_iter(BTreeSet::from_iter(cells.iter().map(|cell| cell.trim())));
            let chosen = BTreeSet::from_iter(classes_in(rest, &known)?.into_iter().map(|place| known[place]));
            return Ok(cells.iter().map(|cell| chosen.contains(cell.trim()) == (sign == "=")).collect());
        }
        let Some(mut limit) = rest.trim().parse::<f64>().ok().filter(|limit| !limit.is_nan()) else {
            return Err(Error::Input(format!("{condition:?} must end with a number, not {:?}", rest.trim())));
        };
        let parsed = || values.to_text().iter().map(|text| text.trim().parse().unwrap_or(f64::NAN)).collect();
        let numbers: Vec<f64> = values.to_numbers().unwrap_or_else(parsed);
        if numbers.iter().all(|number| number.is_nan()) {
            return Err(Error::Input(format!("{name:?} holds no numbers; choose its classes by {name}=A,B")));
        }
        // A 0.1 that is stored in single precision is not above 0.1.
        if self.label(name).is_none()
            && self.feature(name).is_some()
            && matches!(self.dataset.data.glance(), Data::Single(_))
        {
            limit = f64::from(limit as f32);
        }
        let meets = |number: f64| match sign {
            "<" => number < limit,
            "<=" => number <= limit,
            ">" => number > limit,
            _ => number >= limit,
        };
        Ok(numbers.into_iter().map(meets).collect())
    }

    /// The columns of depths, if any of `conditions` names one, but for those whose names the input has taken.
    pub fn depths_in(&self, conditions: &[String]) -> Result<Vec<Column>> {
        let is_free = |name: &str| self.label(name).is_none() && self.feature(name).is_none();
        let mut names = conditions.iter().flat_map(|condition| splits(condition)).map(|split| split.0);
        let is_named = names.any(|name| depths::COLUMNS.contains(&name) && is_free(name));
        let columns = is_named.then(|| Depths::of(&self.dataset.data)).transpose()?.map(Depths::columns);
        Ok(columns.into_iter().flatten().filter(|column| is_free(&column.name)).collect())
    }

    fn label(&self, name: &str) -> Option<&Column> {
        self.dataset.labels.iter().find(|column| column.name == name)
    }

    fn feature(&self, name: &str) -> Option<usize> {
        self.dataset.feature_names.as_ref()?.iter().position(|known| known == name)
    }

    fn has_depths(&self) -> bool {
        self.takes_counts || depths::are_counts(&Input::of(self.dataset))
    }

    fn values(&self, name: &str) -> Option<Result<Values>> {
        if let Some(column) = self.label(name) {
            Some(Ok(column.values.clone()))
        } else if let Some(col) = self.feature(name) {
            Some(self.dataset.feature(col).map(Values::Numbers).map_err(Error::from))
        } else {
            let place =
                depths::COLUMNS.iter().position(|&known| known == name).filter(|_| self.has_depths())?;
            Some(Depths::of(&self.dataset.data).map(|depths| depths.columns()[place].values.clone()))
        }
    }

    fn refusal(&self, condition: &str) -> Error {
        let labels = self.dataset.labels.iter().map(|column| column.name.as_str());
        let known = listed(labels.chain(depths::COLUMNS.into_iter().filter(|_| self.has_depths())));
        let hint = match splits(condition).next() {
            None => "a shell takes < and > for itself unless the condition is in quotes".into(),
            Some((name, ..)) if depths::COLUMNS.contains(&name) => {
                format!("only counts have a column {name}")
            }
            _ if known.is_empty() => "the input has no labels".into(),
            _ => format!("the labels are {known}"),
        };
        Error::Input(format!(
            "{condition:?} must read COLUMN=A,B or COLUMN>N with a column of the input; {hint}"
        ))
    }
}

/// Each way to read `condition` as a name, a sign and the rest. A column's name may hold a sign too.
fn splits(condition: &str) -> impl Iterator<Item = (&str, &'static str, &str)> {
    condition.char_indices().filter_map(|(at, _)| {
        let sign = SIGNS.into_iter().find(|sign| condition[at..].starts_with(sign))?;
        Some((condition[..at].trim(), sign, &condition[at + sign.len()..]))
    })
}

/// The places among `classes` of those that `list` names between commas.
pub fn classes_in(list: &str, classes: &[impl AsRef<str>]) -> Result<Vec<usize>> {
    let (pieces, mut chosen, mut start) = (Vec::from_iter(list.split(',')), Vec::new(), 0);
    while start < pieces.len() {
        // A class may have commas in its name, so the longest run of pieces that is a class is taken.
        let class = |end: usize| {
            let name = pieces[start..end].join(",");
            Some((end, classes.iter().position(|class| class.as_ref().trim() == name.trim())?))
        };
        let Some((end, place)) = (start + 1..=pieces.len()).rev().find_map(class) else {
            let (class, known) =
                (pieces[start].trim(), listed(classes.iter().map(|class| format!("{:?}", class.as_ref()))));
            return Err(Error::Input(format!("no sample has the class {class:?}; the classes are {known}")));
        };
        chosen.push(place);
        start = end;
    }
    Ok(chosen)
}

/// The rows that are `wanted`, in order, and of each input a seeded draw of no more than `most`.
pub fn draw(dataset: &Dataset, wanted: &[bool], most: Option<usize>, seed: u64) -> Vec<usize> {
    let mut inputs: Vec<_> = dataset.parts.iter().map(|part| part.rows.clone()).collect();
    inputs.extend(inputs.is_empty().then(|| 0..dataset.data.rows()));
    let groups = inputs.into_iter().map(|rows| rows.filter(|&row| wanted.get(row) == Some(&true)).collect());
    draw_from(groups, most.unwrap_or(usize::MAX), seed)
}

/// Of the rows of each of `groups`, a seeded draw of no more than `most`.
pub fn draw_from(groups: impl Iterator<Item = Vec<usize>>, most: usize, seed: u64) -> Vec<usize> {
    let of_group = |(rows, group): (Vec<usize>, u64)| {
        Rng::new(seed, group).sample(rows.len(), most).into_iter().map(move |place| rows[place as usize])
    };
    groups.zip(0..).flat_map(of_group).collect()
}
