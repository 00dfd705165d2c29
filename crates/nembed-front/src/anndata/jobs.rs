//! The whole jobs on an AnnData: a map, the model of a stored map, its clusters, and new cells on it.

use nembed::cluster::Level;
use nembed::samples::Labels;
use nembed::{
    Error, Graph, Hierarchy, Map, Method, Metric, Model, Neighborhood, Neighbors, Observer, Points, Result,
    Samples, Silent,
};
use nembed_io::anndata::{Change, Entry, MapKeys, Outline, Slot};
use serde_json::{Value as Json, json};

use super::neighbors::{are_umaps, lists};
use super::query::Query;
use super::selection::Selection;
use super::stored::Stored;
use crate::clusters::{self, Record, Review};
use crate::fit::{Extras, fit};
use crate::input::Input;
use crate::labels::assigned;
use crate::place::{IS_NOVEL, NOVELTY, Wishes, place};
use crate::request::Request;
use crate::words;

/// The arrays that a [`Selection`] names. Each input has the target, and the values also have the batches.
#[derive(Debug, Default)]
pub struct Arrays<'a> {
    /// The matrix of its source.
    pub values: Option<Input<'a>>,
    /// The distances of a graph, with its stored zeros.
    pub distances: Option<Input<'a>>,
    /// The weights of a graph.
    pub weights: Option<Input<'a>>,
    /// Each cell's neighbors, if the user gave them as an argument.
    pub lists: Option<Neighbors>,
}

impl<'a> Arrays<'a> {
    /// What is searched or holds the distances, and any neighbors that spare the search.
    fn searched(&self) -> Result<(&Input<'a>, Option<Neighbors>)> {
        match (&self.values, &self.distances) {
            (Some(values), Some(distances)) => {
                Ok((values, Some(lists(&distances.data.whole()?.to_matrix().to_sparse())?)))
            }
            (Some(input), None) | (None, Some(input)) => Ok((input, self.lists.clone())),
            (None, None) => Err(Error::Input("there are neither values nor distances to map".into())),
        }
    }
}

impl Selection {
    /// Says what was chosen, and returns the settings for `input`.
    fn request_for(&self, input: &Input, observer: &dyn Observer) -> Request {
        self.notices.iter().for_each(|notice| observer.notice(notice));
        let mut request = self.request.clone();
        let preparation = &mut request.method.common_mut().preparation;
        preparation.mask = self.source.mask_var.as_ref().and(input.variable.clone());
        preparation.cofactors = (!self.source.cofactor.is_empty()).then(|| self.source.cofactor[..].into());
        request
    }
}

/// Makes a map, and returns the changes that store it in `outline` under `key_added` or its method's own keys.
pub fn map(
    selection: &Selection,
    arrays: &Arrays,
    (outline, key_added): (&Outline, Option<&str>),
    observer: &dyn Observer,
) -> Result<Vec<Change<'static>>> {
    let (mut source, method) = (selection.source.clone(), &selection.request.method);
    // Where the weights are UMAP's own, the matrix behind them can give the start and place the graph's components.
    let is_alone = |weights: &Input| match (&arrays.values, &arrays.distances, method) {
        (Some(_), Some(distances), Method::Umap(umap)) => {
            let values = (weights.data.whole()?, distances.data.whole()?);
            let (weights, distances) = (values.0.to_matrix(), values.1.to_matrix());
            are_umaps(&weights.to_sparse(), &distances.to_sparse(), umap.n_neighbors, observer)
                .map(|are| !are)
        }
        _ => Ok(true),
    };
    let (input, neighbors) = match &arrays.weights {
        Some(weights) if is_alone(weights)? => {
            (source.use_rep, source.n_pcs) = (None, None);
            (weights, None)
        }
        _ => arrays.searched()?,
    };
    let extras = Extras { neighbors: neighbors.as_ref(), ..Extras::default() };
    let fitted = fit(&selection.request_for(input, observer), input, &extras, observer)?;
    let keys = MapKeys::new(&words::short_name(method.name()), key_added);
    let stored = Stored::new(&fitted.fit, input, source).with_lists(neighbors.as_ref());
    let (beside, _) = stored.store(outline, &keys, outline.runs())?;
    let mut changes = Vec::from_iter(beside.into_iter().map(Change::into_owned));
    let radii =
        fitted.radii.into_iter().flat_map(|radii| [("rad_orig", radii.input), ("rad_emb", radii.map)]);
    changes.extend(
        radii.map(|(name, radii)| {
            Change::Put(Slot::Obs, format!("{}_{name}", keys.uns), Entry::Numbers(radii))
        }),
    );
    changes.insert(0, Change::Put(Slot::Obsm, keys.obsm, Entry::Dense(fitted.fit.map)));
    Ok(changes)
}

/// The model of the stored `map`. Its space and its neighbors are found again, and no point moves.
pub fn restore(selection: &Selection, arrays: &Arrays, map: &Map, observer: &dyn Observer) -> Result<Model> {
    let (input, neighbors) = arrays.searched()?;
    let extras = Extras { neighbors: neighbors.as_ref(), map: Some(map) };
    fit(&selection.request_for(input, observer), input, &extras, observer)?.into_model()
}

/// The clusters of a stored map's graph, as the changes that store them in `outline` under `key_added`.
pub fn cluster(
    selection: &Selection,
    arrays: &Arrays,
    (outline, key_added): (&Outline, &str),
    resolution: Option<f64>,
    observer: &dyn Observer,
) -> Result<Vec<Change<'static>>> {
    resolution.map_or(Ok(()), nembed::cluster::check_resolution)?;
    let (seed, map_key) =
        (selection.request.method.common().seed, selection.keys.as_ref().map(|keys| &keys.uns[..]));
    let (labels, records) = with_graph(selection, arrays, observer, &|points, graph| {
        let found = Hierarchy::find(points, graph, resolution, seed, observer)?;
        let records = Review::new(&found, (points, graph), &[], observer)?.records(key_added);
        Ok((clusters::labels(&found, key_added), records))
    })?;
    let (is_ours, mut changes) = (|key: &str| outline.uns.get(key).is_some_and(Record::is_one), Vec::new());
    // Earlier levels need not be nested with the clusters of a resolution.
    for key in Level::ALL.map(|level| level.column(key_added)) {
        if is_ours(&key) && labels.iter().all(|labels| labels.name != key) {
            let entries = [(Slot::Obs, key.clone()), (Slot::Uns, format!("{key}_colors")), (Slot::Uns, key)];
            let present = entries.into_iter().filter(|(slot, key)| outline.has(*slot, key));
            changes.extend(present.map(|(slot, key)| Change::Remove(slot, key)));
        }
    }
    for labels in labels {
        let name = labels.name.clone();
        changes.extend(put_column(outline, &name, Entry::Classes(labels), is_ours(&name), observer));
    }
    let put =
        |record: &Record| Change::Put(Slot::Uns, record.key.clone(), Entry::Plain(record.of_map(map_key)));
    changes.extend(records.iter().map(put));
    Ok(changes)
}

/// Runs `job` on the points and the graph of a stored map.
fn with_graph<T>(
    selection: &Selection,
    arrays: &Arrays,
    observer: &dyn Observer,
    job: &dyn Fn(&Points, &Graph) -> Result<T>,
) -> Result<T> {
    let seed = selection.request.method.common().seed;
    // Labels guide a graph while it is made from the values, so a stored graph does not have them.
    let is_guided = arrays.values.as_ref().is_some_and(|values| values.target.is_some());
    let Some(weights) = arrays.weights.as_ref().filter(|_| !is_guided) else {
        let (input, neighbors) = arrays.searched()?;
        let plan = selection.request_for(input, observer).plan(input, observer)?;
        plan.notice().inspect(|notice| observer.notice(notice));
        let (method, points) = (&plan.method, plan.method.points(input.samples()?, observer)?);
        let found = match &neighbors {
            Some(lists) => Neighborhood::from_lists(points, lists, method.neighbor_count(), seed, observer)?,
            None => method.neighborhood(points, observer)?,
        };
        return job(found.points(), &method.graph(&found, observer)?);
    };
    let graph = Graph::new(&weights.data.whole()?.to_matrix().to_sparse())?;
    let mut method = selection.request_for(weights, observer).method;
    // The graph has a node for every cell, so equal cells must stay apart.
    method.common_mut().preparation.keep_copies = true;
    let points = match &arrays.values {
        Some(values) => method.points(values.samples()?, observer)?,
        // Points that are known by their edges alone have no coordinates. A heavier edge is a shorter one.
        None => {
            let edges = Samples::new(graph.weights().map(|weight| 1.0 - weight.ln()).into());
            Points::fit(edges, &method.common().preparation, Metric::Precomputed, seed, &Silent)?
        }
    };
    job(&points, &graph)
}

/// Places the `cells` that `query` selects on the `model` of the reference's map, and hands on the reference's
/// `labels`. Returns the changes that store the results in the query's `outline`.
pub fn ingest(
    model: Model,
    labels: Vec<Labels>,
    (query, outline): (&Query, &Outline),
    cells: &Input,
    false_alarms: Option<f64>,
    observer: &dyn Observer,
) -> Result<Vec<Change<'static>>> {
    let (method, keys) = (words::short_name(model.method().name()), &query.keys);
    let model = labels.into_iter().map(assigned).try_fold(model.without_labels(), Model::with_labels)?;
    let labels = model.labels().to_vec();
    let wishes = Wishes { false_alarms, ..Wishes::default() };
    let placed = place(&model.into(), &query.prepare(cells, observer)?, wishes, observer)?;
    let summary = placed.novel_count.to_string();
    if placed.novel_count.has_group() {
        observer.notice(&summary);
    }

    let mut columns = vec![
        (NOVELTY.to_owned(), Entry::Numbers(placed.novelty)),
        (IS_NOVEL.to_owned(), Entry::Truths(placed.is_novel)),
    ];
    for (labels, found) in labels.into_iter().zip(placed.labels) {
        let (name, confidence) = (labels.name.clone(), format!("{}_confidence", labels.name));
        columns.push((name, Entry::Classes(Labels { codes: found.codes, ..labels })));
        columns.push((confidence, Entry::Numbers(found.confidence)));
    }
    let earlier = outline.uns.get("ingest").and_then(|record| record["obs"].as_array());
    let mut written =
        Vec::from_iter(earlier.into_iter().flatten().filter_map(Json::as_str).map(String::from));
    let mut changes = Vec::new();
    for (name, column) in columns {
        changes.extend(put_column(outline, &name, column, written.contains(&name), observer));
        written.push(name);
    }
    written.sort_unstable();
    written.dedup();
    // The query's own settings under that key, if it had any, are not those of these positions.
    let record = outline.new_record(&method, keys, outline.runs());
    changes.extend([
        Change::Put(Slot::Obsm, keys.obsm.clone(), Entry::Dense(placed.map)),
        Change::Put(Slot::Uns, keys.uns.clone(), Entry::Plain(record.into())),
        Change::Put(
            Slot::Uns,
            "ingest".into(),
            Entry::Plain(json!({"params": {"key": keys.uns}, "obs": written, "summary": summary})),
        ),
    ]);
    Ok(changes)
}

/// Stores a column of `obs`. One of that name that no earlier call wrote is kept under another, with its colors.
fn put_column(
    outline: &Outline,
    name: &str,
    column: Entry<'static>,
    is_ours: bool,
    observer: &dyn Observer,
) -> Vec<Change<'static>> {
    let (mut changes, colors) = (Vec::new(), |name: &str| format!("{name}_colors"));
    let has_colors = outline.has(Slot::Uns, &colors(name));
    if outline.has(Slot::Obs, name) && !is_ours {
        let kept = outline.unused_name(&format!("{name}_original"), |kept| {
            [(Slot::Obs, kept.into()), (Slot::Uns, colors(kept))]
        });
        observer.notice(&format!("obs['{name}'] was already there, and is now obs['{kept}']"));
        changes.extend(has_colors.then(|| Change::Move(Slot::Uns, colors(name), colors(&kept))));
        changes.push(Change::Move(Slot::Obs, name.into(), kept));
    } else if has_colors {
        changes.push(Change::Remove(Slot::Uns, colors(name)));
    }
    changes.push(Change::Put(Slot::Obs, name.into(), column));
    changes
}
