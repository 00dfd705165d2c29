//! R's arguments as nembed-front's options, and back.

use nembed::{Error, Result, Start};
use nembed_front::Request;
use nembed_front::options::{self, Dialect, Parameter, Value};
use nembed_front::preparation::Transform;

use crate::answer::{Answer, list};
use crate::given::Given;
use crate::held::held;
use crate::matrix;

/// The request of `given["settings"]`, or else the one that gives the map of `given["model"]`.
pub fn request(given: &Given) -> Result<Request> {
    let Some(settings) = given["settings"].some() else {
        return Ok(Request::of_model(held(given).reference.model()));
    };
    let option = |(name, given): &(String, Given)| {
        let unfit = || Error::Input(format!("{name} must be a number, a word, TRUE or FALSE, and not NA"));
        Ok((name.clone(), value(given).ok_or_else(unfit)?))
    };
    let options = settings["options"].items().iter().map(option).collect::<Result<Vec<_>>>()?;
    let mut request = options::apply(Request::named(settings["method"].text())?, &options)?;
    if settings["is_raw"].is_true() && settings["options"]["preprocess"].some().is_none() {
        request.preparing.transform = Transform::Unasked;
    }
    if let Some(layout) = settings["layout"].some() {
        let common = request.method.common_mut();
        (common.start, common.layout) = (Start::Given, Some(matrix::coordinates(layout)?));
    }
    Ok(request)
}

fn value(given: &Given) -> Option<Value> {
    Some(match *given {
        Given::Null => Value::Auto,
        Given::Truths(&[truth @ (0 | 1)]) => Value::Flag(truth == 1),
        Given::Texts(ref words) if words.len() == 1 => Value::Word(words[0].clone()),
        // In R, 2 is a double.
        Given::Reals(&[number]) if number.fract() == 0.0 && number.abs() < 1e30 => {
            Value::Integer(number as i128)
        }
        Given::Reals(&[number]) => Value::Real(number),
        Given::Reals(numbers) => Value::Reals(numbers.to_vec()),
        Given::List(ref entries) => Value::ByFeature(
            entries
                .iter()
                .map(|(name, own)| ((!name.is_empty()).then(|| name.clone()), own.number()))
                .collect(),
        ),
        _ => return None,
    })
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        match value {
            Value::Auto => Value::AUTO.into(),
            Value::Flag(flag) => flag.into(),
            Value::Integer(number) => (number as f64).into(),
            Value::Real(number) => number.into(),
            Value::Reals(numbers) => numbers.into(),
            Value::ByFeature(entries) => {
                Self::named(entries.into_iter().map(|(name, number)| (name.unwrap_or_default(), number)))
            }
            Value::Word(word) => word.into(),
        }
    }
}

/// The table of a method's options.
pub fn table(given: &Given) -> Result<Answer> {
    let defaults = Request::named(given["method"].text())?;
    let entry = |parameter: &Parameter| {
        let about = list! {
            kind: parameter.kind.describe(),
            default: parameter.default(&defaults),
            otherwise: parameter.otherwise.as_ref().map(|text| Dialect::R.reword(text)),
            help: Dialect::R.reword(parameter.help),
        };
        (parameter.name, about)
    };
    Ok(Answer::named(options::parameters(&defaults).into_iter().map(entry)))
}
