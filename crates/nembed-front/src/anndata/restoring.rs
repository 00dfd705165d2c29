//! The selections for a job on a stored map: its settings, and the values that it was made from.

use nembed::{Error, Method, Result};
use nembed_io::anndata::{MapKeys, Outline, Slot, StoredMap};
use serde_json::Value as Json;

use super::cells::{Cells, counts_layer};
use super::neighbors::{StoredGraph, metric_named};
use super::selection::{Purpose, Selection};
use super::settings::{Source, is_ours, request_of, text};
use super::stored::latent_key;
use crate::preparation::Transform;
use crate::words::listed;

impl Selection {
    /// For the stored map or graph that `key` names, or else the latest.
    pub fn for_stored(cells: &dyn Cells, key: Option<&str>, purpose: Purpose) -> Result<Self> {
        let (outline, mut notices) = (cells.outline(), Vec::new());
        let graphs = if purpose == Purpose::Cluster { StoredGraph::all(outline) } else { Vec::new() };
        let (map, graph) = choose(outline, graphs, key, &mut notices)?;
        let mut selection = match (map, graph) {
            (Some(map), _) => Self::of_map(cells, &map, purpose)?,
            (None, graph) => {
                let graph = graph.ok_or_else(|| {
                    Error::Input(
                        "there is no map yet; run nembed.tl.psne, nembed.tl.tsne or nembed.tl.umap first"
                            .into(),
                    )
                })?;
                let selection = Self::new(request_of("umap", &Json::Null)?, Source::default());
                let keys = Some(MapKeys::new("umap", Some(graph.key)));
                Self { keys, ..selection.of_stored_graph(cells, &graph, &|_| false, purpose)? }
            }
        };
        selection.notices.splice(0..0, notices);
        Ok(selection)
    }

    fn of_map(cells: &dyn Cells, map: &StoredMap, purpose: Purpose) -> Result<Self> {
        let (outline, mut params) = (cells.outline(), map.record["params"].clone());
        let source = Source::of(&params);
        let graph = match &source.neighbors_key {
            // The graph may have been replaced since by a search of another matrix.
            Some(key) if source.use_rep.is_some() => {
                StoredGraph::find(outline, key).filter(|graph| graph.use_rep == source.use_rep.as_deref())
            }
            Some(key) => Some(StoredGraph::require(outline, key)?),
            // scanpy does not record which graph it laid out.
            None if map.method == "umap" && !is_ours(&params) => StoredGraph::all(outline).pop(),
            None => None,
        };
        // Version 0.2.0 stored the name of the graph's metric, which may be none of ours.
        let is_graphs_metric =
            graph.as_ref().is_some_and(|graph| text(&params["metric"]) == Some(graph.metric_name()));
        params
            .as_object_mut()
            .filter(|_| is_graphs_metric)
            .into_iter()
            .for_each(|params| params.retain(|name, _| name != "metric" && name != "p"));
        let mut selection = Self::new(request_of(map.method, &params)?, source);
        if let (Method::Tsne(tsne), false) = (&mut selection.request.method, is_ours(&params)) {
            tsne.metric = text(&params["metric"]).and_then(metric_named).unwrap_or(tsne.metric);
        }
        selection.request.method.common_mut().dims = outline.width(map.obsm_key).unwrap_or_default();
        let selection = match graph {
            Some(graph) => {
                selection.of_stored_graph(cells, &graph, &|name| !params[name].is_null(), purpose)?
            }
            None if is_ours(&params) => selection.of_recorded_values(cells, map.record, purpose)?,
            None => {
                let notice =
                    format!("the settings of {} are not stored, so the defaults are assumed", map.obsm_key);
                selection.notices.extend(params.is_null().then_some(notice));
                selection.of_matrix(cells)?
            }
        };
        let usual =
            if map.obsm_key == MapKeys::new(map.method, None).obsm { map.method } else { map.obsm_key };
        let keys = Some(MapKeys { obsm: map.obsm_key.into(), uns: map.uns_key.unwrap_or(usual).into() });
        Ok(Self { keys, ..selection.before_latent(cells, map.obsm_key, purpose)? })
    }

    fn of_stored_graph(
        self,
        cells: &dyn Cells,
        graph: &StoredGraph,
        is_given: &dyn Fn(&str) -> bool,
        purpose: Purpose,
    ) -> Result<Self> {
        match graph.origin() {
            Some(origin) => {
                self.in_space_of(origin, graph, cells, is_given)?.of_recorded_values(cells, origin, purpose)
            }
            None => self.along_graph(cells, graph, is_given, purpose),
        }
    }

    /// UMAP's settings for a `graph` of our own, which is a search in the space of the map whose `record` it has.
    pub(super) fn in_space_of(
        self,
        record: &Json,
        graph: &StoredGraph,
        cells: &dyn Cells,
        is_given: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let (metric, mut selection) = (self.request.method.metric(), self.with_space(record)?);
        if let Method::Umap(umap) = &mut selection.request.method {
            let (theirs, count) = (umap.metric, graph.n_neighbors(cells)?);
            umap.metric = if is_given("metric") { metric } else { theirs };
            umap.n_neighbors = if is_given("n_neighbors") { umap.n_neighbors } else { count };
            // Neighbors that were given do not answer another search.
            selection.source.precomputed_knn.take_if(|_| umap.metric != theirs || umap.n_neighbors > count);
        }
        Ok(selection)
    }

    /// These settings, with the input and the metric of the map that has this `record`.
    fn with_space(mut self, record: &Json) -> Result<Self> {
        let theirs = request_of(text(&record["method"]).unwrap_or_default(), &record["params"])?;
        match &mut self.request.method {
            Method::Umap(umap) => umap.metric = theirs.method.metric(),
            Method::Tsne(tsne) => tsne.metric = theirs.method.metric(),
            _ => {}
        }
        self.request.method.common_mut().preparation.smoothing = theirs.method.common().preparation.smoothing;
        self.request.preparing = theirs.preparing;
        self.source =
            Source { supervise: self.source.supervise, neighbors_key: None, ..Source::of(&record["params"]) };
        (self.reads_values, self.distances, self.weights) = (true, None, None);
        Ok(self)
    }

    /// New cells have no latent coordinates yet, so a map of those places them by the values behind them.
    fn before_latent(self, cells: &dyn Cells, obsm_key: &str, purpose: Purpose) -> Result<Self> {
        let is_owner = |map: &StoredMap| {
            map.run().is_some()
                && map.obsm_key != obsm_key
                && self.source.use_rep == Some(latent_key(map.obsm_key))
        };
        match cells.outline().maps().into_iter().find(is_owner).filter(|_| purpose == Purpose::Place) {
            Some(owner) => self.with_space(owner.record)?.of_recorded_values(cells, owner.record, purpose),
            None => Ok(self),
        }
    }

    /// For the values that the map with this `record` was made from. If they are gone, its graph still has clusters.
    fn of_recorded_values(mut self, cells: &dyn Cells, record: &Json, purpose: Purpose) -> Result<Self> {
        let Some(lost) = self.find_values(cells, record)? else { return Ok(self) };
        let (outline, map) = (cells.outline(), &record["obsm_key"]);
        let graphs = StoredGraph::all(outline);
        let graph =
            graphs.iter().find(|graph| graph.origin().is_some_and(|origin| origin["obsm_key"] == *map));
        let Some(graph) = graph.filter(|graph| purpose == Purpose::Cluster && graph.weights.is_some()) else {
            return Err(Error::Input(format!(
                "the map was made from {lost}; restore that, or make the map again"
            )));
        };
        self.notices.push(format!("the map was made from {lost}, so its stored graph is clustered"));
        let use_rep = map.as_str().map(latent_key).filter(|key| outline.has(Slot::Obsm, key));
        let mut request = request_of("umap", &Json::Null)?;
        (request.preparing.transform, request.method.common_mut().seed) =
            (Transform::None, self.request.method.common().seed);
        let (reads_values, weights) = (use_rep.is_some(), graph.weights.map(Into::into));
        let source = Source { use_rep, ..Source::default() };
        Ok(Self { request, reads_values, distances: None, weights, source, ..self })
    }

    /// Follows raw counts to where they are now. Returns what the AnnData has lost, if it has.
    pub(super) fn find_values(&mut self, cells: &dyn Cells, record: &Json) -> Result<Option<String>> {
        let (outline, source) = (cells.outline(), &mut self.source);
        let lost = |what: String| Ok(Some(format!("{what}, which adata no longer has")));
        source.neighbors_key = None;
        if let Some(column) = source.columns().find(|name| !outline.has(Slot::Obs, name)) {
            return lost(format!("obs['{column}']"));
        }
        if let Some(key) = source.precomputed_knn.as_ref().filter(|key| !outline.has(Slot::Obsp, key)) {
            return lost(format!("obsp['{key}']"));
        }
        self.distances.clone_from(&source.precomputed_knn);
        if let Some(key) = source.representation() {
            return if outline.has(Slot::Obsm, key) { Ok(None) } else { lost(format!("obsm['{key}']")) };
        }
        source.n_pcs = None;
        // Some features may be whole numbers in a matrix of measurements.
        self.of_counts =
            record["of_counts"] == true && (source.features.is_null() || self.request.takes_counts());
        // Version 0.2.0 did not record whether it had found counts.
        let is_open = record["of_counts"].is_null() && source.layer.is_none() && source.use_rep.is_none();
        if (self.of_counts || (is_open && self.request.takes_counts()))
            && !cells.holds_counts(source.layer.as_deref())?
        {
            source.layer = counts_layer(cells, &mut self.notices)?;
            source.use_rep = None;
            if self.of_counts && !cells.holds_counts(source.layer.as_deref())? {
                return lost("raw counts".into());
            }
        }
        match &source.layer {
            layer if cells.has_layer(layer.as_deref()) => Ok(None),
            Some(layer) => lost(format!("the layer '{layer}'")),
            None => lost("X".into()),
        }
    }
}

/// The map or one of the `graphs` that `key` names. Without a key it is the latest map, or with no map the last graph.
fn choose<'a>(
    outline: &'a Outline,
    mut graphs: Vec<StoredGraph<'a>>,
    key: Option<&str>,
    notices: &mut Vec<String>,
) -> Result<(Option<StoredMap<'a>>, Option<StoredGraph<'a>>)> {
    let Some(key) = key else {
        let mut latest = outline.latest_maps();
        let map = latest.pop();
        notices.extend(map.filter(|_| !latest.is_empty()).map(|map| {
            let others = listed(latest.iter().map(|map| map.obsm_key));
            format!(
                "adata does not say whether {} is later than {others}; it was used, and key chooses another",
                map.obsm_key
            )
        }));
        return Ok((map, graphs.pop()));
    };
    let maps = outline.maps();
    let named = [key.to_owned(), format!("X_{key}")].map(|name| maps.iter().find(|map| map.obsm_key == name));
    let map =
        maps.iter().rfind(|map| map.uns_key == Some(key) && map.run().is_some()).or(named[0]).or(named[1]);
    let graph = graphs.iter().find(|graph| graph.key == key);
    if map.is_none() && graph.is_none() && !(maps.is_empty() && graphs.is_empty()) {
        let known = maps
            .iter()
            .map(|map| map.uns_key.unwrap_or(map.obsm_key))
            .chain(graphs.iter().map(|graph| graph.key));
        return Err(Error::Input(format!(
            "key must be one of {}, not '{key}'",
            listed(known.map(|key| format!("'{key}'")))
        )));
    }
    Ok((map.copied(), graph.cloned()))
}
