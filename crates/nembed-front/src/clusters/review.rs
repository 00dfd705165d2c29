//! Clusters, with what it takes to judge them.

use nembed::samples::Labels;
use nembed::{Clusters, Graph, Hierarchy, Observer, Points, Result};
use nembed_io::Part;
use serde_json::{Value as Json, json};

use crate::batches;

/// Clusters with their stability, and the batches of their samples.
#[derive(Debug)]
pub struct Review<'a> {
    pub(super) hierarchy: &'a Hierarchy,
    pub(super) points: &'a Points<'a>,
    pub(super) graph: &'a Graph,
    pub(super) stability: &'a [Vec<f64>],
    /// Those that were corrected, or else the inputs.
    pub(super) batches: Option<Labels>,
}

/// What an AnnData's `uns` holds about one level, under the name of its column.
#[derive(Debug, Clone)]
pub struct Record {
    /// That name.
    pub key: String,
    facts: Json,
}

impl<'a> Review<'a> {
    /// Resamples the `points` and the `graph` that have this `hierarchy`. The samples came from these `parts`.
    pub fn new(
        hierarchy: &'a Hierarchy,
        (points, graph): (&'a Points<'a>, &'a Graph),
        parts: &[Part],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let batches = points.annotations().batches.clone().or_else(|| batches::of_parts(parts));
        Ok(Self {
            hierarchy,
            points,
            graph,
            stability: hierarchy.stability(points, graph, observer)?,
            batches,
        })
    }

    /// The record of each level, where the default one has this `name`.
    pub fn records(&self, name: &str) -> Vec<Record> {
        let record = |(clusters, stability): (&Clusters, &Vec<f64>)| {
            let Clusters { level, sizes, parents, is_island, modularity, .. } = clusters;
            let mut facts = json!({
                "params": {}, "sizes": sizes, "stability": stability, "is_island": is_island, "modularity": modularity
            });
            self.hierarchy
                .resolution()
                .inspect(|&resolution| facts["params"]["resolution"] = resolution.into());
            if !parents.is_empty() {
                facts["parents"] = parents[..].into();
            }
            Record { key: level.column(name), facts }
        };
        self.hierarchy.levels().iter().zip(self.stability).map(record).collect()
    }
}

impl Record {
    /// Whether `entry` of `uns` is such a record.
    pub(crate) fn is_one(entry: &Json) -> bool {
        entry.get("is_island").is_some()
    }

    /// The entry, for clusters of the map whose settings have this key.
    pub(crate) fn of_map(&self, key: Option<&str>) -> Json {
        let mut entry = self.facts.clone();
        entry["params"]["key"] = key.into();
        entry
    }
}
