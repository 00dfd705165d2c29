//! `nembed score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nembed::quality;
use nembed_front::agreement::ACCURACY;
use nembed_front::compare::{MIXING, named_scores, score};
use nembed_front::labels::Columns;
use nembed_front::{batches, words};

use crate::options::{Choosing, Correcting, ForScore, Reading, Settings, Timing};
use crate::outputs::{Paths, print};
use crate::report::Report;
use crate::wording::{self, Names};
use crate::{maps, table};

#[derive(Debug, Args)]
pub struct Score {
    /// The data, in any format that `nembed tsne` reads
    input: PathBuf,
    /// The map: a table, npy, Parquet or h5ad file. Its rows are matched by name if they have names, and
    /// otherwise by order
    map: PathBuf,
    /// How many neighbors the local scores use
    #[arg(long, value_name = "N", default_value_t = quality::NEIGHBORS)]
    neighbors: usize,
    /// Which map to read if MAP has several, such as an h5ad's obsm key
    #[arg(long, value_name = "NAME")]
    map_layer: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    correcting: Correcting,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    settings: Settings<ForScore>,
}

impl Score {
    pub fn run(&self, report: &Report) -> Result<()> {
        let request = self.settings.request()?;
        let files = [
            self.reading.files(&[self.input.clone(), self.map.clone()]),
            self.correcting.files(),
            self.timing.files(),
        ]
        .concat();
        Paths::reading(files.iter().chain(&self.choosing.keep)).standard_output()?;
        let options = self.reading.options_for(&request);
        let (mut dataset, batch_columns) = self
            .correcting
            .read(&self.reading, std::slice::from_ref(&self.input), &self.timing.complete(&options), report)
            .map_err(|error| self.timing.blame(error))?;
        let time_columns = self.timing.attach(&mut dataset, &options)?;
        let dataset = self.choosing.apply(dataset, &options, request.method.common().seed, report)?;
        let map = maps::read_for(&dataset, &self.map, self.map_layer.clone(), report)?;
        let (mut input, labels) = (batch_columns.input(&dataset)?, Columns::of(&dataset).scored_or_leading());
        input.timeline = time_columns.timeline(&dataset)?;
        let method = report.plan(&request, &input)?.method;
        if labels.is_empty() && dataset.chosen_labels > 0 {
            report.line(
                "note",
                "the labels are texts that differ for nearly every sample, so they get no score",
            );
        }
        let (scores, agreements) = score(&method, &input, &map, &labels, self.neighbors, report)
            .map_err(|error| Names::of(&dataset).locate(error))?;

        let corrected = batches::correction_words(input.batches.as_ref(), input.preserved.as_ref());
        let (space, neighbors) = (
            words::space(&method.common().preparation, method.metric()) + &corrected,
            scores.settings.neighbors,
        );
        let named = named_scores(&scores, &agreements).into_iter();
        let agreements = Vec::from_iter(agreements.iter().filter(|own| own.measure != MIXING));
        let labels = agreements.iter().find(|own| own.measure == ACCURACY).or(agreements.first());
        let held_out = labels.and_then(|labels| labels.held_out.clone());
        let text = if self.json {
            let mut json = serde_json::json!({
                "space": space,
                "neighbors": neighbors,
                "samples": map.rows(),
                "scored_samples": scores.scored_samples,
                "labels": labels.map(|labels| &labels.column),
            });
            held_out.into_iter().for_each(|held_out| json["held_out"] = held_out.into());
            named.for_each(|(name, score)| json[name.as_str()] = score.into());
            format!("{json:#}\n")
        } else {
            let rows = named.map(|(name, score)| {
                let direction = if name == "false_gaps" { " (lower is better)" } else { "" };
                vec![wording::score_title(&name), wording::score(score) + direction]
            });
            let sampled = format!("{neighbors} neighbors for each of {} samples", scores.scored_samples);
            let columns = words::listed(agreements.iter().map(|own| &own.column));
            let facts = [
                ("space", space),
                ("neighborhoods", sampled),
                ("labels", columns),
                ("held out", held_out.unwrap_or_default()),
            ];
            let facts = facts
                .into_iter()
                .filter(|fact| !fact.1.is_empty())
                .map(|(name, fact)| vec![name.into(), fact]);
            table::aligned(&Vec::from_iter(rows.chain(facts)), 2)
        };
        report.aside(|| print(&text))
    }
}
