//! Which arrays of an AnnData a job reads, and with which settings.

use nembed::search::Search;
use nembed::{Error, Method, Metric, Result};
use nembed_io::anndata::{MapKeys, Outline, Slot, feature_list};

use super::cells::{Cells, counts_layer};
use super::neighbors::{MAIN, StoredGraph, usual_representation};
use super::settings::Source;
use crate::controls;
use crate::preparation::{Preparing, Transform};
use crate::request::Request;

/// What a job is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A new map.
    Map,
    /// The clusters of a stored map or graph.
    Cluster,
    /// Placing new cells on a stored map.
    Place,
}

/// The settings of a job, and the arrays that it needs.
#[derive(Debug, Clone)]
pub struct Selection {
    /// The matrix and the columns of `obs`.
    pub source: Source,
    /// Whether that matrix is needed. If not, a graph alone decides.
    pub reads_values: bool,
    /// The key in `obsp` of the neighbors' distances, if they are needed.
    pub distances: Option<String>,
    /// The key in `obsp` of a graph's weights, if they are needed.
    pub weights: Option<String>,
    /// The keys of the stored map. A graph without a map has its own key for both.
    pub keys: Option<MapKeys>,
    pub(super) request: Request,
    /// Whether the values were raw counts when the map was made.
    pub(super) of_counts: bool,
    pub(super) notices: Vec<String>,
}

impl Selection {
    pub(super) fn new(request: Request, source: Source) -> Self {
        let (of_counts, notices) = (false, Vec::new());
        Self {
            source,
            reads_values: true,
            distances: None,
            weights: None,
            keys: None,
            request,
            of_counts,
            notices,
        }
    }

    /// For a new map. The user has named the `source`'s fields that are set, and the arguments that are `given`.
    pub fn for_map(cells: &dyn Cells, request: Request, source: Source, given: &[String]) -> Result<Self> {
        let (outline, is_given) = (cells.outline(), |name: &str| given.iter().any(|known| known == name));
        let mut selection = Self::new(request, source);
        selection.distances.clone_from(&selection.source.precomputed_knn);
        if let Some(key) = selection.distances.as_ref().filter(|key| !outline.has(Slot::Obsp, key)) {
            return Err(Error::Input(format!("precomputed_knn names obsp['{key}'], which adata lacks")));
        }
        let has_lists = is_given("precomputed_knn") || selection.distances.is_some();
        let Some(graph) = selection.graph_to_lay_out(outline, has_lists)? else {
            return selection.of_matrix(cells)?.without_controls(cells);
        };
        if let Some(origin) = graph.origin() {
            let mut own = selection.clone().in_space_of(origin, &graph, cells, &is_given)?;
            if own.find_values(cells, origin)?.is_none() {
                return Ok(own);
            }
        }
        selection.along_graph(cells, &graph, &is_given, Purpose::Map)
    }

    /// How the values are compared.
    pub fn metric(&self) -> Metric {
        self.request.method.metric()
    }

    /// Leaves out an assay's controls as the command does, unless the features were named.
    fn without_controls(mut self, cells: &dyn Cells) -> Result<Self> {
        let (source, layer) = (&self.source, self.source.layer.as_deref());
        if source.representation().is_some() || !source.features.is_null() || !source.cofactor.is_empty() {
            return Ok(self);
        }
        if let Some((kept, notice)) = controls::measured(cells.features(layer)?.names(), self.metric()) {
            self.source.features = feature_list(&cells.var_names(layer)?, &kept);
            self.notices.push(notice);
        }
        Ok(self)
    }

    /// The graph that UMAP lays out: the user's own, unless an argument names another input or another graph.
    fn graph_to_lay_out<'a>(&self, outline: &'a Outline, has_lists: bool) -> Result<Option<StoredGraph<'a>>> {
        let (source, key) = (&self.source, self.source.neighbors_key.as_deref());
        if !matches!(self.request.method, Method::Umap(_)) {
            return Ok(None);
        }
        let graph = StoredGraph::find(outline, key.unwrap_or(MAIN));
        // Stored settings name a graph together with its matrix, and say that nothing is done to that.
        let repeats_graph =
            key.is_some() && graph.as_ref().is_some_and(|graph| graph.use_rep == source.use_rep.as_deref());
        let is_plain = key.is_some()
            && self.request.preparing == Preparing { transform: Transform::None, ..Preparing::default() };
        let names_input = (source.use_rep.is_some() && !repeats_graph)
            || (self.is_for_values() && (!is_plain || self.request.method.metric().needs_non_negative()))
            || source.n_pcs == Some(0)
            || !source.batch_key.is_empty()
            || !source.preserve_key.is_empty()
            || source.time_key.is_some()
            || source.track_key.is_some()
            || has_lists;
        match key {
            Some(key) if names_input && key != MAIN => Err(Error::Input(
                "neighbors_key names neighbors that are already found; leave out the other input".into(),
            )),
            _ if names_input => Ok(None),
            None if !outline.has(Slot::Uns, MAIN) || graph.is_some_and(|graph| graph.origin().is_some()) => {
                Ok(None)
            }
            _ => StoredGraph::require(outline, key.unwrap_or(MAIN)).map(Some),
        }
    }

    /// Preprocessing, a choice of features and the metrics for counts are meant for `X` or a layer, and not for
    /// components that were made of it.
    fn is_for_values(&self) -> bool {
        let (Preparing { transform, pca, .. }, source) = (&self.request.preparing, &self.source);
        *transform != Transform::Auto
            || pca.is_some()
            || self.request.method.metric().needs_non_negative()
            || source.layer.is_some()
            || source.mask_var.is_some()
            || !source.features.is_null()
    }

    /// Settles which matrix is searched, as scanpy would.
    pub(super) fn of_matrix(mut self, cells: &dyn Cells) -> Result<Self> {
        let is_for_values = self.is_for_values();
        let (source, preparing) = (&mut self.source, &mut self.request.preparing);
        let is_as_it_is = source.n_pcs == Some(0);
        let is_open = source.layer.is_none() && source.use_rep.is_none() && !is_as_it_is;
        if is_open && !is_for_values {
            source.use_rep = usual_representation(cells.outline()).map(Into::into);
        }
        if preparing.transform == Transform::Auto && (source.use_rep.is_some() || is_as_it_is) {
            preparing.transform = Transform::None;
        }
        if source.representation().is_none() {
            preparing.pca = source.n_pcs.take().filter(|&count| count > 0).or(preparing.pca);
        }
        source.neighbors_key = None;
        if is_open && self.request.takes_counts() {
            self.source.layer = counts_layer(cells, &mut self.notices)?;
        }
        Ok(self)
    }

    /// For UMAP on another tool's `graph`. A setting of the search makes the graph again from its own matrix.
    pub(super) fn along_graph(
        mut self,
        cells: &dyn Cells,
        graph: &StoredGraph,
        is_given: &dyn Fn(&str) -> bool,
        purpose: Purpose,
    ) -> Result<Self> {
        let count = graph.n_neighbors(cells)?;
        let Method::Umap(umap) = &mut self.request.method else { return Ok(self) };
        let n_pcs = self.source.n_pcs.or(graph.n_pcs);
        let is_new_search = n_pcs != graph.n_pcs
            || (is_given("metric") && Some(umap.metric) != graph.metric())
            || umap.common.search != Search::Auto;
        umap.n_neighbors = if is_given("n_neighbors") { umap.n_neighbors } else { count };
        umap.metric = if is_given("metric") { umap.metric } else { graph.metric().unwrap_or_default() };
        let is_new_graph = is_new_search
            || umap.n_neighbors != count
            || (umap.set_op_mix_ratio, umap.local_connectivity) != (1.0, 1.0);
        let has_lists = !is_new_search && umap.n_neighbors <= count && graph.distances.is_some();
        let fits = graph.fits_its_matrix(cells)?;
        let is_plain = fits && !graph.is_balanced();

        self.request.preparing = Preparing { transform: Transform::None, ..Preparing::default() };
        self.reads_values = is_plain || purpose == Purpose::Place;
        self.weights = graph.weights.filter(|_| !is_new_graph && purpose != Purpose::Place).map(Into::into);
        let reads_lists = has_lists && if self.reads_values { is_plain } else { self.weights.is_none() };
        self.distances = graph.distances.filter(|_| reads_lists).map(Into::into);
        if purpose == Purpose::Place && !fits {
            if graph.use_rep.is_none() || graph.metric().is_some() {
                return Err(Error::Input(
                    "the reference's map was made from a graph alone; map it again with use_rep or layer"
                        .into(),
                ));
            }
            let name = graph.metric_name();
            self.notices.push(format!(
                "nembed lacks the graph's metric {name}, so cells are placed by Euclidean distance"
            ));
        }
        if !self.reads_values && self.weights.is_none() {
            if !has_lists || (graph.is_balanced() && umap.n_neighbors < count) {
                return Err(Error::Input(format!(
                    "the graph under '{}' is not a plain search of a matrix in adata, so it cannot be made again; \
                     leave out the settings of the search, run its tool again, or give use_rep",
                    graph.key
                )));
            }
            umap.metric = Metric::Precomputed;
        }
        let use_rep = graph.use_rep.filter(|_| self.reads_values).map(String::from);
        self.source = Source {
            use_rep,
            n_pcs: n_pcs.filter(|_| self.reads_values),
            supervise: self.source.supervise,
            ..Source::default()
        };
        if self.distances.is_none() && self.weights.is_none() {
            return self.of_matrix(cells);
        }
        self.source.neighbors_key = Some(graph.key.into());
        Ok(self)
    }
}
