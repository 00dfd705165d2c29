//! `nembed compare`.

mod figures;
mod tables;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::BoolishValueParser;
use nembed::study::{Comparison, Contender, Subsamples};
use nembed::{Method, Metric, Silent};
use nembed_front::compare::Named;
use nembed_front::labels::Columns;
use nembed_front::page::{self, Truth};
use nembed_front::{Input, compare, counts};
use nembed_io::write_map;
use nembed_plot::{Column, Format, Page, View};

use crate::maps;
use crate::options::{Choice, Choosing, ForCompare, INPUT, Reading, Settings, choice};
use crate::outputs::{Paths, Writer, print};
use crate::report::Report;
use crate::wording::{self, Names};

const TEXT: &str = "table.txt";
const TABLE: &str = "table.csv";
const CURVES: &str = "reproducibility.csv";
const PAGE: &str = "maps.html";
const ARMS: [&str; 3] = ["random", "informative", "global"];
const FIGURES: [&str; 3] = ["maps", "distances", "reproducibility"];

#[derive(Debug, Args)]
pub struct Compare {
    #[arg(required = true, value_name = "INPUT", help = INPUT)]
    inputs: Vec<PathBuf>,
    /// The folder for the tables, the figures, the page and the maps
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// The format of the figures
    #[arg(long, value_parser = choice::<Format>(), default_value = Format::Png.word())]
    format: Format,
    /// Whether the values are raw counts. If so, p-SNE takes part, and the scores are measured after lognorm
    /// and PCA [default: detected]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    counts: Option<bool>,
    /// The subsample sizes for reproducibility, separated by commas [default: 100, 200, 500 and so on, up to
    /// a quarter of the samples]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    sizes: Option<Vec<usize>>,
    /// How many subsamples of each size are drawn
    #[arg(long, value_name = "N", default_value_t = Subsamples::default().draws)]
    draws: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    settings: Settings<ForCompare>,
}

impl Compare {
    pub fn run(&self, report: &Report) -> Result<()> {
        let figure_files = FIGURES.map(|name| format!("{name}.{}", self.format.word()));
        let map_files = ["p-SNE", "t-SNE", "UMAP"].map(|method| ARMS.map(|arm| map_file(method, arm)));
        let files = [TEXT, TABLE, CURVES, PAGE].map(String::from).into_iter().chain(figure_files.clone());
        let request = self.settings.request()?;
        let mut paths = Paths::reading(self.reading.files(&self.inputs).iter().chain(&self.choosing.keep));
        paths.folder(&self.out, files.chain(map_files.concat()))?;
        paths.standard_output()?;

        let mut options = self.reading.options_for(&request);
        let may_be_counts = self.counts != Some(false) && request.method.metric() != Metric::Precomputed;
        counts::take(&mut options, request.takes_counts() || may_be_counts);
        let dataset = self.reading.read(&self.inputs, &options, report)?;
        let dataset = self.choosing.apply(dataset, &options, request.method.common().seed, report)?;
        let (input, labels) = (Input::of(&dataset), Columns::of(&dataset).scored_or_leading());
        let subsamples = Subsamples { sizes: self.sizes.clone(), draws: self.draws };
        let (comparison, results) =
            compare::compare(&request, self.counts, subsamples, &input, &labels, report)
                .map_err(|error| Names::of(&dataset).locate(error))?;

        let mut writer = Writer::in_folder(report, &self.out)?.limited_to(paths.access());
        let text = tables::text(&comparison, &results);
        writer.bytes(TEXT, || Ok(text.clone().into()));
        writer.table(TABLE, &tables::scores(&comparison, &results));
        writer.table(CURVES, &tables::curves(&comparison));
        for (Contender { method, map, .. }, arm) in
            comparison.contenders.iter().zip(ARMS[..comparison.arms].iter().cycle())
        {
            let write = |path: &_| write_map(Some(path), &wording::short_name(method), map, &dataset, &[]);
            writer.file(map_file(method, arm), |path| Ok(write(path).map(drop)?));
        }
        let columns = Columns::of(&dataset).colors();
        let figures = [
            figures::maps(&comparison, columns.iter().find(|column| column.has_colors())),
            figures::distances(&comparison),
            figures::reproducibility(&comparison),
        ];
        for (file, figure) in figure_files.iter().zip(figures) {
            writer.bytes(file, || Ok(figure.render(self.format)?));
        }
        let method = compare::space(&request, &comparison);
        writer.bytes(PAGE, || self.page((&comparison, &results), &method, &input, &columns, report));
        writer.standard_output(|| print(&text));
        writer.finish().map(|()| report.time())
    }

    fn page(
        &self,
        (comparison, results): (&Comparison, &[Named]),
        method: &Method,
        input: &Input,
        columns: &[Column],
        report: &Report,
    ) -> Result<Vec<u8>> {
        let views = figures::in_grid(comparison, &comparison.contenders)
            .zip(figures::in_grid(comparison, results))
            .map(|(contender, scores)| {
                let mut view = View::new(compare::title(contender), &contender.map);
                (view.scores, view.space) = (page::defined(scores.clone()), comparison.space.clone());
                view.settings = report.invocation.command_line.clone() + " --out study";
                view
            });
        let (title, views_per_row) = (maps::title(&self.inputs), Some(figures::methods(comparison)));
        let page = Page { title, views: views.collect(), views_per_row, columns, ..Page::default() };
        Ok(Truth::search(input, method, &Silent)?.html(page, &Silent)?.into())
    }
}

fn map_file(method: &str, arm: &str) -> String {
    format!("{}-{arm}.csv", wording::short_name(method))
}
