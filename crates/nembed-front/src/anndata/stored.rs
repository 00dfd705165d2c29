//! What a map stores in an AnnData, and under which keys.

use nembed::samples::Copies;
use nembed::{Dense, Fit, Metric, Neighbors, Result, Start};
use nembed_io::anndata::{Change, Companion, Destination, Entry, MapKeys, Outline, Slot};
use serde_json::{Value as Json, json};

use super::graph::CellGraph;
use super::neighbors::{MAIN, OURS, StoredGraph, matrix_keys, of_lists};
use super::settings::{Source, options_of};
use crate::clusters::Record;
use crate::input::{HIGHLY_VARIABLE, Input};
use crate::preparation::COMPONENTS;
use crate::request::Request;
use crate::{counts, words};

/// The key in `obsm` of the coordinates in which the neighbors of the map at `obsm_key` were found.
pub(super) fn latent_key(obsm_key: &str) -> String {
    format!("{obsm_key}_latent")
}

/// A fit on its way into an AnnData: its settings, its graph, its latent coordinates, and any given start or neighbors.
#[derive(Debug)]
pub struct Stored<'a> {
    fit: &'a Fit<'a>,
    input: &'a Input<'a>,
    source: Source,
    lists: Option<&'a Neighbors>,
    clusters: &'a [Record],
}

impl<'a> Stored<'a> {
    /// The `fit` of `input`, which came from `source`. A file's writer knows the matrix and the features by itself.
    pub fn new(fit: &'a Fit<'a>, input: &'a Input<'a>, source: Source) -> Self {
        Self { fit, input, source, lists: None, clusters: &[] }
    }

    /// With the `lists` of neighbors that the fit was given, unless they are a graph that its source names.
    pub(super) fn with_lists(self, lists: Option<&'a Neighbors>) -> Self {
        Self { lists: lists.filter(|_| self.source.neighbors_key.is_none()), ..self }
    }

    /// The same, with the records of its `clusters`, whose columns a file gains beside the map.
    pub fn with_clusters(self, clusters: &'a [Record]) -> Self {
        Self { clusters, ..self }
    }

    /// The changes that store all but the map's own coordinates in `outline`, after so many `runs`. Also the key of
    /// the graph, if one is stored.
    pub(super) fn store(
        &self,
        outline: &Outline,
        keys: &MapKeys,
        runs: u64,
    ) -> Result<(Vec<Change<'a>>, Option<String>)> {
        let (fit, mut changes) = (self.fit, Vec::new());
        let (latent, start) = (latent_key(&keys.obsm), format!("{}_init", keys.obsm));
        let layout =
            fit.method.common().layout.as_ref().filter(|_| fit.method.common().start == Start::Given);
        let mut record = outline.new_record(&words::short_name(fit.method.name()), keys, runs);
        let are_counts = self.source.representation().is_none()
            && !self.input.is_graph
            && counts::are_raw(&self.input.data.glance());
        let mut params = self.params(are_counts);
        params.extend(layout.map(|_| ("init_key".into(), start.as_str().into())));
        let given = format!("{}_knn", keys.obsm);
        if let Some(lists) = self.lists {
            params.insert("precomputed_knn".into(), given.as_str().into());
            changes.push(Change::Put(Slot::Obsp, given, Entry::Sparse(of_lists(lists)?)));
        } else if outline.uns.get(&keys.uns).is_some_and(|last| last["params"]["precomputed_knn"] == given) {
            changes.extend(outline.has(Slot::Obsp, &given).then_some(Change::Remove(Slot::Obsp, given)));
        }
        record.extend([("params".into(), params.into()), ("of_counts".into(), are_counts.into())]);

        let coordinates = self.latent()?;
        let searched = match &coordinates {
            Some(_) => json!({"use_rep": latent}),
            None => {
                json!({"use_rep": self.source.representation().unwrap_or("X"), "n_pcs": self.source.n_pcs})
            }
        };
        for (key, entry) in [(latent, coordinates), (start, layout.map(Dense::view))] {
            match entry {
                Some(entry) => changes.push(Change::Put(Slot::Obsm, key, Entry::Dense(entry))),
                None if outline.has(Slot::Obsm, &key) => changes.push(Change::Remove(Slot::Obsm, key)),
                None => {}
            }
        }

        // A graph that was there already is not stored again.
        let graph = if self.source.neighbors_key.is_none() { CellGraph::of(fit)? } else { None };
        let graph_key = make_room(outline, keys, graph.is_some(), &mut changes);
        let stored_key = graph.as_ref().map(|_| graph_key.clone());
        if let Some(CellGraph { n_neighbors, distances, connectivities }) = graph {
            let mut origin = record.clone();
            origin.retain(|field, _| !["run", "older"].contains(&field.as_str()));
            let dict = json!({"params": self.graph_params(n_neighbors, searched), OURS: origin});
            changes.push(put_graph(&graph_key, dict));
            let matrices = matrix_keys(&graph_key).into_iter().zip([distances, connectivities]);
            changes.extend(matrices.map(|(key, matrix)| Change::Put(Slot::Obsp, key, Entry::Sparse(matrix))));
        }
        changes.push(Change::Put(Slot::Uns, keys.uns.clone(), Entry::Plain(record.into())));
        for record in
            self.clusters.iter().filter(|record| outline.uns.get(&record.key).is_none_or(Record::is_one))
        {
            changes.push(Change::Put(
                Slot::Uns,
                record.key.clone(),
                Entry::Plain(record.of_map(Some(&keys.uns))),
            ));
        }
        Ok((changes, stored_key))
    }

    /// The arguments that give the same map again.
    fn params(&self, are_counts: bool) -> serde_json::Map<String, Json> {
        let (method, mut source) = (&self.fit.method, self.source.clone());
        let preparation = &method.common().preparation;
        if source.representation().is_none() && source.neighbors_key.is_none() {
            // The stored `preprocess` already means `X`. It is named only where a search for counts would pass it over.
            let is_passed_over = source.layer.is_none() && !are_counts && Request::of(method).takes_counts();
            (source.use_rep, source.n_pcs) = (is_passed_over.then(|| "X".into()), None);
        }
        source.mask_var =
            preparation.mask.as_ref().map(|_| source.mask_var.take().unwrap_or(HIGHLY_VARIABLE.into()));
        source.cofactor = preparation.cofactors.as_deref().unwrap_or_default().to_vec();
        let mut params = options_of(method);
        if source.neighbors_key.is_some() && method.metric() == Metric::Precomputed {
            params.remove("metric");
        }
        params.extend(source.params());
        params
    }

    /// `None` where they would only be a second copy of a wide input.
    fn latent(&self) -> Result<Option<Dense<'a>>> {
        let points = self.fit.neighborhood.points();
        let is_new = |latent: &Dense| {
            latent.cols() <= 2 * COMPONENTS
                || latent.cols() < self.input.data.cols()
                || self.input.batches.is_some()
        };
        points.latent().filter(is_new).map(|latent| by_sample(latent, points.copies())).transpose()
    }

    /// What `scanpy.pp.neighbors` would have stored, added to the settings that name the `searched` matrix.
    fn graph_params(&self, n_neighbors: usize, mut searched: Json) -> Json {
        let method = &self.fit.method;
        // scanpy hands the metric to umap-learn, which has all of ours that compare coordinates.
        let is_ours_alone = method.metric().is_divergence() || method.metric() == Metric::Precomputed;
        searched["metric"] = if is_ours_alone { Metric::Euclidean } else { method.metric() }.name().into();
        if let Metric::Minkowski { p } = method.metric() {
            searched["metric_kwds"] = json!({"p": p});
        }
        searched["method"] = "umap".into();
        searched["n_neighbors"] = n_neighbors.into();
        searched.as_object_mut().into_iter().for_each(|params| params.retain(|_, value| !value.is_null()));
        searched
    }
}

impl Companion for Stored<'_> {
    fn columns(&self) -> Vec<String> {
        self.source.clone().columns().map(std::mem::take).collect()
    }

    fn changes(&self, destination: &Destination) -> Result<(Vec<Change<'_>>, Vec<String>)> {
        let mut source = Source { features: destination.features.clone(), ..self.source.clone() };
        match destination.matrix.split_once('/') {
            Some(("obsm", key)) => source.use_rep = Some(key.into()),
            Some((_, layer)) => source.layer = Some(layer.into()),
            None => source.layer = (destination.matrix != "X").then(|| destination.matrix.into()),
        }
        for column in source.columns() {
            destination
                .columns
                .iter()
                .find(|pair| pair.0 == column)
                .inspect(|pair| column.clone_from(&pair.1));
        }
        let stored = Self { source, ..*self };
        let (changes, graph) = stored.store(destination.outline, destination.keys, destination.runs)?;
        let note = graph.filter(|key| key != MAIN).map(|key| {
            format!(
                "the input's neighbors are kept, so scanpy takes the map's graph with neighbors_key=\"{key}\""
            )
        });
        Ok((changes, Vec::from_iter(note)))
    }
}

fn by_sample<'a>(by_point: Dense<'a>, copies: &Copies) -> Result<Dense<'a>> {
    if by_point.rows() == copies.point_of_row().len() {
        Ok(by_point)
    } else {
        by_point.select_rows(copies.point_of_row())
    }
}

/// Takes out the graph of the map that is replaced, and returns the key for the new map's graph.
///
/// scanpy's own keys go to the latest map, unless they hold the user's graph. If there `is_graph`, that of an earlier
/// map moves to a key of its own.
fn make_room(outline: &Outline, keys: &MapKeys, is_graph: bool, changes: &mut Vec<Change>) -> String {
    let (before, mut outline) = (outline, outline.clone());
    let map_of =
        |graph: &StoredGraph| graph.origin().and_then(|origin| origin["obsm_key"].as_str().map(String::from));
    let all_keys = |key: &str| {
        let [distances, weights] = matrix_keys(key);
        [(Slot::Uns, key.into()), (Slot::Obsp, distances), (Slot::Obsp, weights)]
    };
    let own_key = |outline: &Outline, map: &str| {
        outline.unused_name(&format!("{}_{MAIN}", map.strip_prefix("X_").unwrap_or(map)), all_keys)
    };
    for graph in StoredGraph::all(before) {
        let Some(map) = map_of(&graph).filter(|map| *map == keys.obsm || (is_graph && graph.key == MAIN))
        else {
            continue;
        };
        let target = (map != keys.obsm).then(|| own_key(&outline, &map));
        changes.push(Change::Remove(Slot::Uns, graph.key.into()));
        changes.extend(target.iter().map(|key| put_graph(key, graph.dict.clone())));
        outline.uns.remove(graph.key);
        for (side, from) in [graph.distances, graph.weights].into_iter().enumerate() {
            let Some(from) = from else { continue };
            changes.push(match &target {
                Some(key) => Change::Move(Slot::Obsp, from.into(), matrix_keys(key)[side].clone()),
                None => Change::Remove(Slot::Obsp, from.into()),
            });
            outline.obsp.retain(|key| key != from);
        }
    }
    let is_free = all_keys(MAIN).iter().all(|(slot, key)| !outline.has(*slot, key));
    if is_free { MAIN.into() } else { own_key(&outline, &keys.obsm) }
}

/// Stores a graph's `dict` under `key`, with the keys of its matrices.
fn put_graph(key: &str, mut dict: Json) -> Change<'static> {
    let [distances, weights] = matrix_keys(key);
    (dict["distances_key"], dict["connectivities_key"]) = (distances.into(), weights.into());
    Change::Put(Slot::Uns, key.into(), Entry::Plain(dict))
}
