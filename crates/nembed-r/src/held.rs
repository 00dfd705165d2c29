//! A model, as R keeps it.

use std::sync::OnceLock;

use nembed::Hierarchy;
use nembed::layout::Cost;
use nembed_front::{Reference, Request, batches, counts, options, words};

use crate::answer::{Answer, list};
use crate::given::Given;

/// What a model's handle holds. R keeps the model's bytes too, from which it is made again after `readRDS`.
pub struct Held {
    pub reference: Reference,
    pub clusters: OnceLock<Hierarchy>,
    pub history: Vec<Cost>,
}

pub fn held<'a>(given: &'a Given) -> &'a Held {
    given["model"].held()
}

impl Held {
    pub fn new(reference: Reference, history: Vec<Cost>) -> Self {
        Self { reference, clusters: OnceLock::new(), history }
    }

    /// The handle, the bytes, and what R shows of the model.
    pub fn into_answer(self) -> Answer {
        let model = self.reference.model();
        let about = list! {
            method: words::short_name(model.method().name()),
            title: model.method().name(),
            embedding: model.map(),
            labels: Answer::named(model.labels().iter().map(|own| (&own.name, own.clone()))),
            options: Answer::named(options::values(&Request::of_model(model))),
            start: words::start_name(model.start()),
            iterations: model.iterations(),
            loss: model.loss(),
            mixing: model.space().mixing().map(|mixing| vec![f64::from(mixing.before), f64::from(mixing.after)]),
            n_features: model.features(),
            feature_names: model.feature_names().map(<[_]>::to_vec),
            batch_columns: batches::columns_of(model),
            takes_counts: counts::are_wanted_by(model),
            bytes: model.to_bytes(),
        };
        list! { about: about, handle: Answer::holding(self) }
    }
}
