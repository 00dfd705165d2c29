//! Python's parameters as nembed-front's options, and back.

use nembed::{Error, Metric, Psne, Start};
use nembed_front::Request;
use nembed_front::options::{self, Dialect, Kind, Parameter, Value};
use nembed_front::preparation::Transform;
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use serde_json::json;

use crate::arrays::dense;
use crate::error::exception;

/// `_settings.Settings`.
#[derive(FromPyObject)]
pub struct Settings<'py> {
    method: String,
    options: Bound<'py, PyDict>,
    layout: Option<PyReadonlyArray2<'py, f32>>,
    /// The only features that are compared.
    selected: Option<Vec<bool>>,
}

impl Settings<'_> {
    pub fn request(&self) -> PyResult<Request> {
        let defaults = defaults(&self.method)?;
        let mut given = Vec::new();
        for parameter in options::parameters(&defaults) {
            if let Some(object) = self.options.get_item(parameter.name)? {
                given.push((parameter.name.into(), value(parameter, &defaults, &object)?));
            }
        }
        let mut request = options::apply(defaults, &given).map_err(exception)?;
        if self.options.get_item("preprocess")?.is_some_and(|object| object.is_none()) {
            request.preparing.transform = Transform::Unasked;
        }
        request.method.common_mut().preparation.mask = self.selected.as_deref().map(Into::into);
        if let Some(layout) = &self.layout {
            let common = request.method.common_mut();
            (common.start, common.layout) = (Start::Given, Some(dense(layout)?.into_owned()));
        }
        Ok(request)
    }
}

fn defaults(method: &str) -> PyResult<Request> {
    if method == "published" {
        return Ok(Request::new(Psne::published().into()));
    }
    Request::named(method).map_err(exception)
}

/// `object` as the value of `parameter`. Python's side has made plain numbers and lists of NumPy's.
fn value(parameter: &Parameter, defaults: &Request, object: &Bound<PyAny>) -> PyResult<Value> {
    let value = if object.is_none() {
        Some(Value::Auto)
    } else if object.is_instance_of::<PyBool>() {
        Some(Value::Flag(object.is_truthy()?))
    } else if object.is_instance_of::<PyString>() {
        Some(Value::Word(object.extract()?))
    } else if let Ok(entries) = object.cast::<PyDict>() {
        entries.items().extract().ok().map(Value::ByFeature)
    } else {
        (object.extract().map(Value::Integer).ok())
            .or_else(|| object.extract().map(Value::Real).ok())
            .or_else(|| object.extract().map(Value::Reals).ok())
    };
    let Parameter { name, kind, .. } = parameter;
    if let Some(value) = value.and_then(|value| kind.convert(&value)) {
        return Ok(value);
    }
    // Where "auto" is the usual value, another word is of the right type.
    let is_automatic = parameter.default(defaults) == Value::Auto && !matches!(kind, Kind::Word { .. });
    let or_auto = if is_automatic { " or 'auto'" } else { "" };
    let problem = format!("must be {}{or_auto}, not {}", kind.describe(), object.repr()?);
    Err(if is_automatic && object.is_instance_of::<PyString>() {
        exception(Error::setting(name, problem))
    } else {
        PyTypeError::new_err(format!("{name} {problem}"))
    })
}

fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Auto => json!(Value::AUTO),
        Value::Flag(flag) => json!(flag),
        Value::Integer(number) => json!(*number as u64),
        Value::Real(number) => json!(number),
        Value::Reals(numbers) if numbers.len() == 1 => json!(numbers[0]),
        Value::Reals(numbers) => json!(numbers),
        Value::ByFeature(entries) => match &entries[..] {
            [(None, number)] => json!(number),
            _ => entries.iter().filter_map(|(name, number)| Some((name.clone()?, json!(number)))).collect(),
        },
        Value::Word(word) => json!(word),
    }
}

/// The options that give `request` again, by name.
pub fn options_of(request: &Request) -> serde_json::Value {
    options::values(request).iter().map(|(name, value)| (*name, to_json(value))).collect()
}

/// The table of a method's options, as JSON.
#[pyfunction]
pub fn parameters(method: &str) -> PyResult<String> {
    let defaults = defaults(method)?;
    let entry = |parameter: &Parameter| {
        let kind = match &parameter.kind {
            Kind::Flag => "bool".into(),
            Kind::Integer(_) => "int".into(),
            Kind::Real => "float".into(),
            Kind::Reals => "float or list of float".into(),
            Kind::ByFeature => "float or dict".into(),
            Kind::Word { words, .. } => format!("{{\"{}\"}}", words.join("\", \"")),
        };
        json!({
            "name": parameter.name,
            "type": kind,
            "default": to_json(&parameter.default(&defaults)),
            "otherwise": parameter.otherwise.as_ref().map(|text| Dialect::Python.reword(text)),
            "help": Dialect::Python.reword(parameter.help),
            "of_metric": parameter.is_of_metric,
        })
    };
    Ok(json!(Vec::from_iter(options::parameters(&defaults).into_iter().map(entry))).to_string())
}

/// Whether an AnnData should give its raw counts.
#[pyfunction]
pub fn takes_counts(settings: Settings) -> PyResult<bool> {
    Ok(settings.request()?.takes_counts())
}

/// Whether the metric with this name refuses negative values.
#[pyfunction]
pub fn needs_non_negative(metric: &str) -> bool {
    metric.parse().is_ok_and(Metric::needs_non_negative)
}
