//! Rankings of features and words.

use nembed::explain::Words;
use nembed::samples::Labels;
use nembed_front::markers::{By, Comparison, Marking};
use nembed_front::{Choice, labels};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::json;

use crate::input::Source;
use crate::settings::Settings;
use crate::watch::watched;

/// `_markers.Question`.
#[derive(FromPyObject)]
pub struct Question<'py> {
    classes: Vec<String>,
    codes: PyReadonlyArray1<'py, u32>,
    groups: Vec<u32>,
    against: Vec<u32>,
    among: Option<PyReadonlyArray1<'py, bool>>,
    top: usize,
    by: String,
}

/// What is ranked.
#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "a call has one")]
pub enum Subject<'py> {
    Texts(Vec<String>),
    Table(Source<'py>),
}

/// The groups with their markers, as JSON, and the words if those were ranked in place of features.
#[pyfunction]
pub fn explain(
    subject: Subject,
    settings: Settings,
    question: Question,
    watcher: &Bound<PyAny>,
) -> PyResult<(String, Option<Vec<String>>)> {
    let Question { classes, codes, groups, against, among, top, by } = question;
    let by = By::from_word(&by).ok_or_else(|| {
        PyValueError::new_err(format!("by must be 'auto', 'features' or 'words', not {by:?}"))
    })?;
    let request = settings.request()?;
    let labels = labels::assigned(Labels { name: String::new(), classes, codes: codes.to_vec()? });
    let comparison =
        Comparison { groups, against, among: among.as_ref().map(|among| among.as_slice()).transpose()? };
    let (texts, input) = match &subject {
        Subject::Texts(texts) => (&texts[..], None),
        Subject::Table(source) => (&[][..], Some(source.input(request.method.metric())?)),
    };
    watched(watcher, |observer| {
        let marking = match &input {
            Some(input) => Marking::of(input, &request.plan(input, observer)?.method, by, observer)?,
            None => Marking::of_words(Words::of(texts, observer)?),
        };
        let groups = comparison.run(&marking, &labels, top, observer)?.require_others()?.groups;
        Ok((json!(groups).to_string(), marking.into_own_names()))
    })
}
