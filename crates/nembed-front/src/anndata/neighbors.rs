//! The graphs that scanpy and the tools around it leave in an AnnData, and what their settings say of them.

use nembed::search::{Search, nearest};
use nembed::{Csr, Dense, Error, Graph, Matrix, Metric, Neighbors, Observer, Result, Silent};
use nembed_io::anndata::{Outline, Slot};
use serde_json::Value as Json;

use super::cells::{Cells, Place};
use super::graph::fuzzy;
use super::settings::{count, number, text};
use crate::choice::Choice;
use crate::preparation::COMPONENTS;

/// The key in `uns` of the graph that scanpy's tools take by default.
pub(super) const MAIN: &str = "neighbors";
/// The field of a graph's dict that marks it as ours, and holds the record of the map that it came with.
/// `scanpy.pp.neighbors` replaces the whole dict, and so the mark.
pub(super) const OURS: &str = "nembed";
/// The share by which stored distances or weights may differ from ours, as rounding and approximate solvers make them.
const TOLERANCE: f32 = 0.01;

/// The entry of `obsm` that scanpy maps by default. It takes `X` itself if that has few features.
pub(super) fn usual_representation(outline: &Outline) -> Option<&'static str> {
    (outline.has(Slot::Obsm, "X_pca") && (outline.features > COMPONENTS || !outline.has_x)).then_some("X_pca")
}

/// The keys in `obsp` of the distances and the connectivities, for a graph that scanpy stores under `key`.
pub(super) fn matrix_keys(key: &str) -> [String; 2] {
    ["distances", "connectivities"]
        .map(|name| if key == MAIN { name.into() } else { format!("{key}_{name}") })
}

/// A graph of the cells.
#[derive(Debug, Clone)]
pub(super) struct StoredGraph<'a> {
    pub key: &'a str,
    pub dict: &'a Json,
    /// The keys of its matrices, where `obsp` has them.
    pub distances: Option<&'a str>,
    pub weights: Option<&'a str>,
    /// The matrix that it is said to be a search of: an entry of `obsm` with its number of columns, or `X`.
    pub use_rep: Option<&'a str>,
    pub n_pcs: Option<usize>,
}

impl<'a> StoredGraph<'a> {
    pub fn find(outline: &'a Outline, key: &str) -> Option<Self> {
        let (key, dict) = outline.uns.get_key_value(key)?;
        let matrix = |name: &'static str| {
            let named = text(&dict[format!("{name}_key")]).or((key == MAIN).then_some(name));
            named.filter(|name| outline.has(Slot::Obsp, name))
        };
        let (distances, weights, params) = (matrix("distances"), matrix("connectivities"), &dict["params"]);
        let n_pcs = count(&params["n_pcs"]);
        let use_rep = match &params["use_rep"] {
            Json::Null => Some(usual_representation(outline).filter(|_| n_pcs != Some(0)).unwrap_or("X")),
            // muon has a dict here, with a value for each modality.
            named => text(named),
        };
        // bbknn stores its default of 50 whatever the matrix has.
        let width = use_rep.and_then(|key| outline.width(key));
        let n_pcs = n_pcs.filter(|&count| count > 0).zip(width).map(|(count, width)| count.min(width));
        let use_rep = use_rep.filter(|&key| width.is_some() || (key == "X" && outline.has_x));
        distances.or(weights).map(|_| Self { key, dict, distances, weights, use_rep, n_pcs })
    }

    pub fn require(outline: &'a Outline, key: &str) -> Result<Self> {
        Self::find(outline, key).ok_or_else(|| {
            Error::Input(format!(
                "adata has no neighbors under '{key}'; run scanpy.pp.neighbors, or give use_rep"
            ))
        })
    }

    /// Every graph, with the one that scanpy takes by default last.
    pub fn all(outline: &'a Outline) -> Vec<Self> {
        let mut all = Vec::from_iter(outline.uns.keys().filter_map(|key| Self::find(outline, key)));
        all.sort_by_key(|graph| graph.key == MAIN);
        all
    }

    /// The record of the map that it came with, if it is ours.
    pub fn origin(&self) -> Option<&'a Json> {
        self.dict.get(OURS).filter(|record| record.is_object())
    }

    /// The size of a neighborhood, which counts the cell itself.
    pub fn n_neighbors(&self, cells: &dyn Cells) -> Result<usize> {
        if let Some(count) = count(&self.dict["params"]["n_neighbors"]).filter(|&count| count > 0) {
            return Ok(count);
        }
        let rows =
            cells.rows(Place::Obsp(self.distances.or(self.weights).unwrap_or_default()), &cells.sample())?;
        Ok(longest_row(&rows.to_matrix().to_sparse()) + 1)
    }

    pub fn metric_name(&self) -> &'a str {
        text(&self.dict["params"]["metric"]).unwrap_or(Metric::Euclidean.name())
    }

    /// `None` if nembed lacks it.
    pub fn metric(&self) -> Option<Metric> {
        match (metric_named(self.metric_name())?, number(&self.dict["params"]["metric_kwds"]["p"])) {
            (Metric::Minkowski { .. }, Some(p)) => Some(Metric::Minkowski { p }),
            (metric, _) => Some(metric),
        }
    }

    /// bbknn lists some cells of each batch, so its lists are not those of one search, and their nearest are all of
    /// the cell's own batch.
    pub fn is_balanced(&self) -> bool {
        self.dict["params"].get("bbknn").is_some()
    }

    /// Whether the distances of some cells to their neighbors are really those of the matrix that the settings name.
    pub fn fits_its_matrix(&self, cells: &dyn Cells) -> Result<bool> {
        const CHECKED: usize = 20;
        let (Some(key), Some(use_rep), Some(metric)) = (self.distances, self.use_rep, self.metric()) else {
            return Ok(false);
        };
        let (starts, mut edges) = (cells.spread(CHECKED), Vec::new());
        let lists = cells.rows(Place::Obsp(key), &starts)?;
        let lists = lists.to_matrix();
        let lists = lists.to_sparse();
        for (list, &start) in starts.iter().enumerate() {
            let others = lists.entries(list).filter(|edge| edge.0 != start as usize).take(CHECKED);
            edges.extend(others.map(|(end, length)| (start, end as u32, length)));
        }
        let mut rows = Vec::from_iter(edges.iter().flat_map(|&(start, end, _)| [start, end]));
        rows.sort_unstable();
        rows.dedup();
        if rows.is_empty() {
            return Ok(false);
        }
        let values =
            cells.rows(if use_rep == "X" { Place::Layer(None) } else { Place::Obsm(use_rep) }, &rows)?;
        let mut matrix = values.to_matrix();
        if let Some(width) = self.n_pcs {
            let all = matrix.to_sparse().to_dense();
            matrix = Dense::from_fn(all.rows(), width, |row, col| all.row(row)[col]).into();
        }
        // Values that the metric refuses cannot have given these distances.
        let Ok(found) = nearest(&matrix, rows.len() - 1, metric, Search::Exact, 0, &Silent) else {
            return Ok(false);
        };
        let longest = edges.iter().map(|edge| edge.2).fold(0.0, f32::max);
        let place = |row: u32| rows.partition_point(|&known| known < row);
        Ok(edges.iter().all(|&(start, end, stored)| {
            let (others, lengths) = found.row(place(start));
            let at = others.iter().position(|&other| other as usize == place(end));
            at.is_some_and(|at| (lengths[at] - stored).abs() <= TOLERANCE * (stored + longest))
        }))
    }
}

pub(super) fn metric_named(name: &str) -> Option<Metric> {
    Metric::from_word(Metric::SYNONYMS.iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1))
}

fn longest_row(matrix: &Csr) -> usize {
    (0..matrix.rows()).map(|row| matrix.span(row).len()).max().unwrap_or(0)
}

/// The rows of `distances` as lists of one length, with an index past the last row for each gap.
pub(super) fn lists(distances: &Csr) -> Result<Neighbors> {
    let (width, mut edges) = (longest_row(distances).max(1), (Vec::new(), Vec::new()));
    for row in 0..distances.rows() {
        let own = distances.entries(row).map(|(end, length)| (end as u32, length));
        edges.extend(own.chain(std::iter::repeat((u32::MAX, 0.0))).take(width));
    }
    Neighbors::new(width, edges.0, edges.1)
}

/// The distances of which [`lists`] makes the same neighbors again. A neighbor that is listed twice counts where it is first.
pub(super) fn of_lists(lists: &Neighbors) -> Result<Csr<'static>> {
    let (mut offsets, mut edges) = (vec![0], (Vec::new(), Vec::new()));
    for row in 0..lists.rows() {
        let (ends, lengths) = lists.row(row);
        let own = ends.iter().copied().zip(lengths.iter().copied());
        let mut own = Vec::from_iter(own.filter(|edge| (edge.0 as usize) < lists.rows()));
        own.sort_by_key(|edge| edge.0);
        own.dedup_by_key(|edge| edge.0);
        edges.extend(own);
        offsets.push(edges.0.len() as u64);
    }
    Csr::keeping_zeros(lists.rows(), offsets, edges.0, edges.1)
}

/// Whether `weights` are those that UMAP makes of `distances`, and not another kernel's or the user's own.
pub(super) fn are_umaps(
    weights: &Csr,
    distances: &Csr,
    n_neighbors: usize,
    observer: &dyn Observer,
) -> Result<bool> {
    if !(2..distances.rows()).contains(&n_neighbors) {
        return Ok(false);
    }
    let lists = nearest(
        &Matrix::Sparse(distances.view()),
        n_neighbors - 1,
        Metric::Precomputed,
        Search::Exact,
        0,
        observer,
    )?;
    let ours = Graph::from_neighbors(lists, &fuzzy(), observer)?.into_weights();
    let sum = |matrix: &Csr| matrix.values().iter().copied().map(f64::from).sum::<f64>();
    // The sum of |a − b| is that of a and b, less twice that of min(a, b).
    let mut shared = 0.0;
    for row in 0..ours.rows() {
        let (ends, theirs) = weights.row(row);
        let common = ours
            .entries(row)
            .filter_map(|(end, own)| Some(own.min(theirs[ends.binary_search(&(end as u32)).ok()?])));
        shared += f64::from(common.sum::<f32>());
    }
    Ok(sum(&ours) + sum(weights) - 2.0 * shared <= f64::from(TOLERANCE) * sum(weights))
}
