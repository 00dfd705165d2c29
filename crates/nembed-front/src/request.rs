//! Everything that the options decide.

use nembed::space::Preprocess;
use nembed::{Error, Method, Metric, Model, Observer, Psne, Result, Tsne, Umap};

use crate::input::Input;
use crate::preparation::{Cofactors, Preparing, Reason};
use crate::words;

/// The settings of a fit, before the input has settled its preprocessing.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// The engine's settings, but for the preparation.
    pub method: Method,
    /// What was asked about the preparation.
    pub preparing: Preparing,
    /// Whether p-SNE's divergence was named, and is not left to the input.
    pub(crate) names_divergence: bool,
}

impl Request {
    /// The defaults of p-SNE, t-SNE and UMAP.
    pub fn defaults() -> [Self; 3] {
        [Psne::default().into(), Tsne::default().into(), Umap::default().into()].map(Self::new)
    }

    /// The defaults of the method with this [short name](words::short_name).
    pub fn named(name: &str) -> Result<Self> {
        let found =
            Self::defaults().into_iter().find(|request| words::short_name(request.method.name()) == name);
        found.ok_or_else(|| Error::Input(format!("there is no method {name:?}")))
    }

    /// `method`, with the preparation left to the input.
    pub fn new(method: Method) -> Self {
        Self { method, preparing: Preparing::default(), names_divergence: false }
    }

    /// What gives `method` again, its preparation included.
    pub fn of(method: &Method) -> Self {
        let preparing = Preparing::of(&method.common().preparation);
        Self { method: method.clone(), preparing, names_divergence: matches!(method, Method::Psne(_)) }
    }

    /// What gives the map of `model` again.
    pub fn of_model(model: &Model) -> Self {
        let (mut request, space) = (Self::of(model.method()), model.space());
        let mask =
            |kept: &[u32]| (0..model.features() as u32).map(|col| kept.binary_search(&col).is_ok()).collect();
        request.method.common_mut().preparation.mask = space.selected().map(mask);
        if let (Some(given), Some(names), Some(cofactors)) =
            (&mut request.preparing.cofactor, model.feature_names(), space.cofactors())
        {
            *given = Cofactors {
                common: None,
                named: names.iter().cloned().zip(cofactors.iter().copied()).collect(),
            };
        }
        request
    }

    /// Whether an input that has both should give its raw counts in place of its normalized values.
    pub fn takes_counts(&self) -> bool {
        self.method.metric().is_divergence() || self.preparing.takes_counts()
    }

    /// Settles the preparation of `input`.
    pub fn plan(&self, input: &Input, observer: &dyn Observer) -> Result<Plan> {
        let mut method = self.method.clone();
        let metric = method.metric();
        let reason = self.preparing.settle(&mut method.common_mut().preparation, input, metric, observer)?;
        let preparation = &mut method.common_mut().preparation;
        if let Some(timeline) = &input.timeline {
            preparation.smoothing =
                Some(preparation.smoothing_of(&input.data.whole()?, timeline, metric, observer)?);
        } else if preparation.smoothing.is_some_and(|width| width > 0.0) {
            return Err(Error::setting(
                "smoothing",
                "has no effect without `time`; give that, or leave it out",
            ));
        }
        // Counts that their neighbors predict at face value have totals that are rates, and not the depths of a sequencer.
        if let Method::Psne(psne) = &mut method
            && !self.names_divergence
            && psne.divergence == Metric::Adjusted
            && psne.common.preparation.smoothing.is_some_and(|width| width > 0.0)
        {
            // A smoothed count near 0 is no proof of a rate of 0, so it gets the half count of Jeffreys' prior.
            psne.divergence = Metric::Poisson { epsilon: 0.5 };
        }
        Ok(Plan { method, reason })
    }
}

/// The settings of a fit of one input.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The engine's settings.
    pub method: Method,
    /// Why the values get their preparation, if nobody asked for it.
    pub reason: Option<Reason>,
}

impl Plan {
    /// What is done to the values and why, if nembed chose it.
    pub fn chosen(&self) -> Option<String> {
        let steps = words::steps(&self.method.common().preparation);
        self.reason.map(|reason| format!("{steps}, the default for {reason}; `preprocess` changes it"))
    }

    /// The same as a sentence, for a front end that has no summary.
    pub fn notice(&self) -> Option<String> {
        let preparation = &self.method.common().preparation;
        let transform = match preparation.preprocess {
            Preprocess::None => None,
            Preprocess::LogNorm => Some("normalized and logged".into()),
            Preprocess::Log => Some("logged".into()),
            Preprocess::Standardize => Some("standardized".into()),
            _ => Some("transformed".into()),
        };
        let genes = words::kept_features(preparation)
            .map(|count| format!("limited to the {count} highly variable genes"));
        let pca = preparation.pca.map(|count| format!("reduced to {count} principal components"));
        let (steps, reason) =
            (Vec::from_iter(transform.into_iter().chain(genes).chain(pca)).join(" and "), self.reason?);
        Some(format!(
            "the values were {steps}, the default for {reason}; `preprocess=none` maps them as they are"
        ))
    }
}
