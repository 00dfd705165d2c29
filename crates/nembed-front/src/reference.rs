//! A model that is kept for further jobs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use nembed::objective::Radii;
use nembed::samples::Labels;
use nembed::{Graph, Hierarchy, Model, Observer, Placer, Result};

use crate::{clusters, labels};

/// A model, with what its jobs compute once and then share. It never changes, so any number of threads may use it.
pub struct Reference {
    model: Arc<Model>,
    placer: OnceLock<Placer>,
    /// Copies with other labels share it.
    graph: Arc<OnceLock<Graph>>,
    radii: Option<Radii>,
    has_seen_unnamed: AtomicBool,
}

impl From<Model> for Reference {
    fn from(model: Model) -> Self {
        Self::new(model, None, None)
    }
}

impl Reference {
    pub(crate) fn new(model: Model, graph: Option<Graph>, radii: Option<Radii>) -> Self {
        let graph = Arc::new(graph.map_or_else(OnceLock::new, OnceLock::from));
        Self { model: model.into(), placer: OnceLock::new(), graph, radii, has_seen_unnamed: false.into() }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A copy with these `columns` in place of the model's labels.
    pub fn with_labels(&self, columns: Vec<Labels>) -> Result<Self> {
        let bare = self.model().clone().without_labels();
        Ok(self.relabeled(columns.into_iter().map(labels::assigned).try_fold(bare, Model::with_labels)?))
    }

    /// The fit's graph. If it was not kept, `stored` may give it, which matters where the model cannot compute it again
    /// from its points.
    pub fn graph(
        &self,
        stored: impl FnOnce() -> Result<Option<Graph>>,
        observer: &dyn Observer,
    ) -> Result<&Graph> {
        once(&self.graph, || stored()?.map_or_else(|| self.model.graph(observer), Ok))
    }

    /// A copy that has the levels of `hierarchy` among its labels.
    pub fn with_clusters(&self, hierarchy: &Hierarchy) -> Result<Self> {
        Ok(self.relabeled(clusters::clustered(self.model().clone(), hierarchy)?))
    }

    /// Each sample's log radius in the data and in the map.
    pub fn radii(&self, observer: &dyn Observer) -> Result<Radii> {
        self.radii.clone().map_or_else(|| self.model.radii(observer), Ok)
    }

    pub(crate) fn placer(&self, observer: &dyn Observer) -> Result<&Placer> {
        once(&self.placer, || Placer::new(Arc::clone(&self.model), observer))
    }

    /// Notes that features without names have come, and says if they are the first. A service would else warn on every request.
    pub(crate) fn is_first_unnamed(&self) -> bool {
        !self.has_seen_unnamed.swap(true, Ordering::Relaxed)
    }

    fn relabeled(&self, model: Model) -> Self {
        Self { graph: Arc::clone(&self.graph), ..Self::new(model, None, self.radii.clone()) }
    }
}

/// The value of `cell`. It is made outside any lock, so that neither Ctrl-C nor a fork finds a thread waiting.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
