//! R's input and columns as nembed-front takes them. `r/R/input.R` describes them.

use nembed::{Error, Metric, Model, Observer, Result};
use nembed_front::frame::{Cells, Frame, Framed, Roles, with_keywords};
use nembed_front::join::sheets;
use nembed_front::labels::Columns;
use nembed_front::{Input, batches, controls, subset, supervision, time};
use nembed_io::{Categories, Column, Content, Values};

use crate::answer::{Answer, NA, list};
use crate::given::Given;
use crate::held::held;
use crate::{matrix, settings};

/// Columns by their names.
pub fn columns(given: &Given) -> Result<Vec<Column>> {
    given.items().iter().map(|(name, own)| Ok(Column::new(name, values(own)?))).collect()
}

pub fn column(given: &Given) -> Result<Option<Column>> {
    Ok(columns(given)?.pop())
}

fn values(given: &Given) -> Result<Values> {
    let known = |values: &[i32]| {
        Vec::from_iter(values.iter().map(|&value| (value != NA).then_some(i64::from(value))))
    };
    Ok(match given {
        Given::Reals(numbers) => Values::Numbers(numbers.to_vec()),
        Given::Integers(numbers) => Values::Integers(known(numbers)),
        Given::Truths(truths) => {
            Values::Booleans(known(truths).into_iter().map(|own| Some(own? != 0)).collect())
        }
        Given::Texts(texts) => Values::Text(texts.clone()),
        factor => {
            let codes = factor["codes"].places().into_iter().map(|code| (code != u32::MAX).then_some(code));
            Values::Categories(Categories::new(factor["levels"].texts().to_vec(), codes.collect(), false)?)
        }
    })
}

/// What an [`Input`] borrows.
pub struct Source<'a> {
    given: &'a Given<'a>,
    metric: Metric,
    frame: Option<Framed>,
    /// The labels that were given as values, and are no columns of the frame.
    pub labels: Vec<Column>,
}

impl<'a> Source<'a> {
    /// The input of a job under `metric`, or new samples for `model`.
    pub fn read(
        given: &'a Given<'a>,
        metric: Metric,
        model: Option<&Model>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let frame = given["cells"].some().map(|_| framed(given, metric, model)).transpose();
        let frame = frame.map_err(|error| match error {
            Error::Input(message) => Error::Input(with_keywords(&message)),
            error => error,
        })?;
        frame
            .iter()
            .flat_map(|frame| &frame.dataset.notes)
            .for_each(|note| observer.notice(&with_keywords(note)));
        Ok(Self { given, metric, frame, labels: columns(&given["labels"])? })
    }

    pub fn input(&self) -> Result<Input<'_>> {
        let given = self.given;
        let mut input = match &self.frame {
            Some(frame) => frame.input(),
            None => {
                let mut input = Input::of_blocks(matrix::blocks(&given["matrix"], self.metric)?);
                [input.sample_names, input.feature_names] =
                    ["sample_names", "feature_names"].map(|names| given[names].some().map(Given::texts));
                input
            }
        };
        input.variable = given["variable"].some().map(|mask| mask.truths().into());
        match given["content"].some().map(Given::text) {
            Some("expression") => input.content = Content::Expression,
            Some("embedding") => input.content = Content::Embedding,
            _ => {}
        }
        input.batches = batches::of(&columns(&given["batch"])?)?;
        input.preserved = batches::conditions(&columns(&given["preserve"])?)?;
        input.timeline = time::of(column(&given["time"])?.as_ref(), column(&given["track"])?.as_ref())?;
        input.target = column(&given["y"])?.as_ref().map(supervision::target);
        input.watched = Some(Columns { all: &self.labels, chosen: self.labels.len() });
        Ok(input)
    }
}

fn framed(given: &Given, metric: Metric, model: Option<&Model>) -> Result<Framed> {
    let cells = |(name, own): &(String, Given)| {
        let cells = match own["kind"].text() {
            "logical" => Cells::Truths,
            "integer" => Cells::Integers,
            "double" => Cells::Reals,
            "list" => {
                let lengths = own["lengths"].integers().iter().map(|&length| length as usize);
                Cells::Lists(own["values"].reals().to_vec(), lengths.collect())
            }
            _ => Cells::Others(values(&own["values"])?),
        };
        Ok((name.clone(), cells))
    };
    let frame = Frame {
        columns: given["cells"].items().iter().map(cells).collect::<Result<_>>()?,
        numbers: matrix::data(&given["matrix"], metric)?,
        is_named: true,
        sample_names: given["sample_names"].some().map(|names| names.texts().to_vec()),
    };
    let [features, labels, others] =
        ["features", "labels", "others"].map(|role| given["roles"][role].texts().to_vec());
    let roles = &Roles { features, labels, others, ..Roles::default() };
    match model {
        Some(model) => frame.read_for(roles, model),
        None => frame.read(roles, metric),
    }
}

/// The features that are no controls; `NULL` for all.
pub fn measured(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let names = given["names"].texts();
    let kept = match given["settings"].some() {
        None => controls::measured_for(names, held(given).reference.model()),
        Some(_) => {
            controls::measured(names, settings::request(given)?.method.metric()).map(|(kept, notice)| {
                observer.notice(&notice);
                kept
            })
        }
    };
    Ok(kept.map(|kept| Answer::indices(kept.into_iter().map(Some))).into())
}

/// Each sample's row of a `table` and the column of its keys, if it is a sheet of one of the `known` columns.
pub fn join_sheet(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let join = sheets::of_columns(&columns(&given["table"])?, &columns(&given["known"])?)?;
    join.iter().flat_map(|join| &join.note).for_each(|note| observer.notice(note));
    Ok(join.map(|join| list! { rows: Answer::indices(join.rows), key: join.key.map(|key| key + 1) }).into())
}

/// No more than `most` rows of each of the `groups`.
pub fn draw_rows(given: &Given) -> Answer {
    let groups = given["groups"]
        .items()
        .iter()
        .map(|group| group.1.places().iter().map(|&row| row as usize).collect());
    Answer::indices(
        subset::draw_from(groups, given["most"].count(), given["seed"].number() as u64).into_iter().map(Some),
    )
}
