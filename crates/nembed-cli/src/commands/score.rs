//! `nembed score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nembed::quality::{self, Scores, Settings};
use nembed::{Metric, Observer};

use crate::options::{Choice, Preparing, Reading, choice};
use crate::outputs::print;
use crate::report::Report;
use crate::wording::{self, Names};
use crate::{labels, maps, table};

#[derive(Debug, Args)]
pub struct Score {
    /// The data, in any format that `nembed tsne` reads
    input: PathBuf,
    /// The map: a table, npy, Parquet or h5ad file. Rows are matched by name if it names them, else by order
    map: PathBuf,
    /// How samples of the input are compared
    #[arg(long, value_name = "M", value_parser = choice::<Metric>())]
    #[arg(default_value = Settings::default().metric.word())]
    metric: Metric,
    /// The size of a neighborhood
    #[arg(long, value_name = "N", default_value_t = Settings::default().neighbors)]
    neighbors: usize,
    /// The seed with which large inputs are sampled
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// One map of several in MAP, such as an h5ad's obsm key
    #[arg(long, value_name = "NAME")]
    map_layer: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    preparing: Preparing,
}

/// Each score under the name that it has in JSON, in CSV and in Python.
pub fn named(scores: &Scores) -> [(&'static str, Option<f64>); 6] {
    [
        ("neighbor_recall", Some(scores.neighbor_recall)),
        ("trustworthiness", scores.trustworthiness),
        ("continuity", Some(scores.continuity)),
        ("distance_correlation", scores.distance_correlation),
        ("distance_rank_correlation", scores.distance_rank_correlation),
        ("label_accuracy", scores.label_accuracy),
    ]
}

impl Score {
    pub fn run(&self, report: &Report) -> Result<()> {
        let Self { metric, neighbors, seed, .. } = *self;
        let options = self.preparing.read_options(&self.reading, metric);
        let dataset = report.read(std::slice::from_ref(&self.input), &options)?;
        let map = maps::read_for(&dataset, &self.map, self.map_layer.clone())?;
        let preparation = self.preparing.announce(dataset.content, metric, report)?;
        let labels = labels::main_classes(&dataset).into_iter().next();
        if labels.is_none() && dataset.chosen_labels > 0 {
            report.notice("the labels are measurements, not classes, so there is no label accuracy");
        }
        let settings = Settings { metric, preparation, neighbors, seed };
        let codes = labels.as_ref().map(|labels| &labels.codes[..]);
        let scores = quality::score(&dataset.data, &map, codes, &settings, report)
            .map_err(|error| Names::of(&dataset).locate(error))?;

        let (space, neighbors) = (wording::space(preparation, metric), scores.settings.neighbors);
        let named =
            named(&scores).into_iter().filter(|score| score.0 != "label_accuracy" || labels.is_some());
        let text = if self.json {
            let mut json = serde_json::json!({
                "space": space,
                "neighbors": neighbors,
                "samples": map.rows(),
                "scored_samples": scores.scored_samples,
                "labels": labels.as_ref().map(|labels| &labels.name),
            });
            named.for_each(|(name, score)| json[name] = score.into());
            format!("{json:#}\n")
        } else {
            let sampled = format!("{neighbors} neighbors of {} samples", scores.scored_samples);
            let facts = [("space", Some(space)), ("neighborhoods", Some(sampled))];
            let facts =
                facts.into_iter().chain([("labels", labels.as_ref().map(|labels| labels.name.clone()))]);
            let rows = named.map(|(name, score)| vec![name.replace('_', " "), wording::score(score)]);
            table::aligned(
                &Vec::from_iter(rows.chain(facts.filter_map(|(name, fact)| Some(vec![name.into(), fact?])))),
                2,
            )
        };
        report.aside(|| print(&text))
    }
}
