//! The whole job of fitting a map.

use nembed::objective::Radii;
use nembed::{Fit, Map, Model, Neighbors, Observer, Result};

use crate::input::Input;
use crate::labels::{Columns, to_predict};
use crate::preparation::Transform;
use crate::reference::Reference;
use crate::request::{Plan, Request};
use crate::{batches, dominance, options, tables};

/// Stages of a fit that the caller has already.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extras<'a> {
    /// Each sample's neighbors, which spare the search.
    pub neighbors: Option<&'a Neighbors>,
    /// A map that the same settings made earlier. It is taken as the result, and no point moves.
    pub map: Option<&'a Map>,
}

/// A map, with everything that a front end presents or saves.
#[derive(Debug)]
pub struct Fitted<'a> {
    /// The map, its graph and the settings as they were used.
    pub fit: Fit<'a>,
    /// Each sample's log radius in the data and in the map, if they were asked for.
    pub radii: Option<Radii>,
    input: &'a Input<'a>,
}

/// Maps `input` as `request` asks. Whatever is chosen or assumed reaches `observer` as a notice.
pub fn fit<'a>(
    request: &Request,
    input: &'a Input,
    extras: &Extras,
    observer: &dyn Observer,
) -> Result<Fitted<'a>> {
    let plan = request.plan(input, observer)?;
    plan.notice().inspect(|notice| observer.notice(notice));
    // Who asks for the values as they are has chosen their scales, and an earlier map has had this notice.
    if request.preparing.transform != Transform::None && extras.map.is_none() {
        let is_news = |_: &String| request.preparing.warning(input, plan.method.metric()).is_none();
        plan.dominance(input).filter(is_news).inspect(|notice| observer.notice(notice));
    }
    plan.run(input, extras, observer)
}

impl Plan {
    /// A notice that names the column of `input` which would decide the map by itself, if one would.
    pub fn dominance(&self, input: &Input) -> Option<String> {
        let indicators = input.dataset.map_or(&[][..], |dataset| &dataset.indicators);
        (!input.is_graph)
            .then(|| dominance::notice(&input.data.glance(), input.feature_names, indicators, &self.method))?
    }

    /// The rest of [`fit`], for a front end that shows the plan, or checks its outputs against it, before the work.
    pub fn run<'a>(&self, input: &'a Input, extras: &Extras, observer: &dyn Observer) -> Result<Fitted<'a>> {
        let (method, samples) = (&self.method, input.samples()?);
        if extras.map.is_none() {
            options::check_target(method, input.target.as_ref())?;
        }
        let fit = match *extras {
            _ if input.is_graph => method.fit_graph(samples, observer)?,
            Extras { map: Some(map), neighbors } => method.fit_to_map(samples, map, neighbors, observer)?,
            Extras { neighbors: Some(lists), .. } => method.fit_with_neighbors(samples, lists, observer)?,
            _ => method.fit_samples(samples, observer)?,
        };
        if extras.map.is_none() {
            let labels = Vec::from_iter(input.watched.into_iter().chain(input.dataset.map(Columns::of)));
            batches::erased(fit.neighborhood.points(), &labels, method.common().seed)?
                .inspect(|notice| observer.notice(notice));
        }
        let radii = method.common().density.is_reported.then(|| fit.radii(observer)).transpose()?;
        Ok(Fitted { fit, radii, input })
    }
}

impl Fitted<'_> {
    /// The model that places new samples on this map.
    pub fn model(&self) -> Result<Model> {
        described(Model::new(&self.fit), self.input)
    }

    /// As [`Fitted::model`], without a second copy of the points.
    pub fn into_model(self) -> Result<Model> {
        described(self.fit.into(), self.input)
    }

    /// The model, with those of the fit's results that later jobs would otherwise compute again.
    pub fn into_reference(mut self) -> Result<Reference> {
        /// A larger graph takes over 512 MB, and is computed again if it is wanted.
        const MOST_KEPT_EDGES: usize = 1 << 26;
        let graph =
            Some(std::mem::take(&mut self.fit.graph)).filter(|graph| graph.edges() <= MOST_KEPT_EDGES);
        let radii = self.radii.take();
        Ok(Reference::new(self.into_model()?, graph, radii))
    }
}

/// `model` with what its `input` says besides the values: the features' names, the table and the labels.
fn described(model: Model, input: &Input) -> Result<Model> {
    let model = input.features()?.into_iter().try_fold(model, Model::with_features)?;
    let Some(dataset) = input.dataset else { return Ok(model) };
    let model =
        tables::learn(dataset, model.method().metric())?.into_iter().try_fold(model, Model::with_table)?;
    to_predict(dataset).into_iter().try_fold(model, Model::with_labels)
}
