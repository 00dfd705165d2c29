//! `nembed psne`, `tsne` and `umap`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use nembed::quality::{QuickScores, label_accuracy, quick_scores};
use nembed::{Method, Model, Start};
use nembed_io::{Dataset, ReadOptions, write_map};
use nembed_plot::{Figure, Format, Panel, View};

use super::transform::Training;
use crate::labels;
use crate::maps::{self, Explorer};
use crate::options::{Choice, Destination, Init, Mapping, MethodOptions, Preparing, Reading, Writing};
use crate::outputs::{Paths, Writer};
use crate::report::{Report, seconds};
use crate::wording::{self, Names};

#[derive(Debug, Args)]
pub struct Fit<M: MethodOptions> {
    #[arg(required = true, value_name = "INPUT", help = super::INPUT)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    /// Save the fit for `nembed transform`; a model contains its training data
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    preparing: Preparing,
    #[arg(long, value_name = "START", help_heading = "Map")]
    #[arg(help = format!(
        "The initial layout: pca, spectral, random, student_t, or a file with a map [default: {}]",
        M::defaults().common().start.word()
    ))]
    init: Option<Init>,
    #[command(flatten)]
    mapping: Mapping,
    #[command(flatten)]
    options: M,
}

impl<M: MethodOptions> Fit<M> {
    pub fn run(&self, report: &Report) -> Result<()> {
        let mut method = self.method()?;
        let layout = if let Some(Init::File(path)) = &self.init { Some(path) } else { None };
        let mut paths = Paths::reading(self.reading.files(&self.inputs).iter().chain(layout));
        let (destination, pictures) = self.writing.check(&mut paths, &self.inputs)?;
        self.save_model.iter().try_for_each(|path| paths.file(path))?;

        let read_options = self.preparing.read_options(&self.reading, method.metric());
        let dataset = report.read(&self.inputs, &read_options)?;
        let reading_time = report.elapsed();
        method.common_mut().preparation =
            self.preparing.announce(dataset.content, method.metric(), report)?;
        if let Some(path) = layout {
            let common = method.common_mut();
            (common.start, common.layout) = (Start::Given, Some(maps::read_for(&dataset, path, None)?));
        }
        let fit = method.fit(&dataset.data, report).map_err(|error| Names::of(&dataset).locate(error))?;
        report.line("method", describe(&fit));

        let (mut writer, key) = (Writer::new(report), wording::short_name(method.name()));
        let write = |path| Ok(write_map(path, &key, &fit.map, &dataset, &[])?);
        match destination {
            Destination::File(path) => {
                writer.file(path, |_| write(Some(path)).map(|notes| report.notes(&notes)))
            }
            Destination::StandardOutput => writer.standard_output(|| write(None).map(drop)),
            Destination::Nowhere => {}
        }
        if let Some(path) = &self.save_model {
            writer.bytes(path, || Ok(self.model(&fit, &dataset, &read_options)?.to_bytes()));
        }
        let has_page = pictures.iter().any(|picture| picture.format == Format::Html);
        let scores = (has_page || !report.is_quiet).then(|| Scores::of(&fit, &dataset, report)).transpose();
        let columns = if pictures.is_empty() { Vec::new() } else { labels::all_colors(&dataset) };
        for picture in &pictures {
            writer.bytes(&picture.path, || match picture.format {
                Format::Html => Explorer {
                    title: maps::title(&self.inputs),
                    views: vec![view(&fit, scores.as_ref().ok().and_then(Option::as_ref), report)],
                    views_per_row: None,
                    dataset: &dataset,
                    columns: &columns,
                    preprocess: method.common().preparation.preprocess,
                    neighborhood: &fit.neighborhood,
                    seed: method.common().seed,
                }
                .html(),
                format => {
                    let panel = Panel::map(method.name(), &fit.map, columns.first());
                    Ok(Figure::grid(1, vec![panel]).render(format)?)
                }
            });
        }
        writer.finish()?;
        report.line("time", describe_time(&fit, reading_time, report.elapsed()));
        scores?.inspect(|scores| scores.summarize(report));
        Ok(())
    }

    /// The method, checked as far as it can be before the input is read.
    fn method(&self) -> Result<Method> {
        let mut method = self.options.method()?;
        let common = method.common_mut();
        *common = self.mapping.apply(common.clone());
        if let Some(Init::Computed(start)) = self.init {
            common.start = start;
        }
        method.check(0)?;
        Ok(method)
    }

    fn model(&self, fit: &nembed::Fit, dataset: &Dataset, options: &ReadOptions) -> Result<Model> {
        let mut model = Training::new(&self.inputs, dataset, options).record(Model::new(fit))?;
        if let Some(names) = &dataset.feature_names {
            model = model.with_feature_names(names.clone())?;
        }
        Ok(labels::main_classes(dataset).into_iter().try_fold(model, Model::with_labels)?)
    }
}

fn describe(fit: &nembed::Fit) -> String {
    let (name, start) = (fit.method.name(), wording::start_name(fit.start));
    let (steps, cost) = match fit.method {
        Method::Psne(_) => ("iterations", "Hellinger distance"),
        Method::Tsne(_) => ("iterations", "KL divergence"),
        Method::Umap(_) => ("epochs", ""),
    };
    let cost = fit.divergence.map(|value| format!(", {cost} {value:.3}")).unwrap_or_default();
    let points = fit.neighborhood.prepared.points.rows();
    let copies = if (2..fit.map.rows()).contains(&points) {
        format!(", {points} distinct samples")
    } else {
        String::new()
    };
    format!("{name} from the {start} start{copies}, {} {steps}{cost}", fit.iterations)
}

/// The whole time, and the stages that took a good part of it.
fn describe_time(fit: &nembed::Fit, reading: Duration, total: Duration) -> String {
    let stages = fit.timings.iter().map(|&(stage, time)| (stage.name(), time));
    let slow = std::iter::once(("read", reading)).chain(stages).filter(|stage| stage.1 >= total / 20);
    let parts: Vec<_> = slow.map(|(name, time)| format!("{name} {}", seconds(time))).collect();
    if parts.is_empty() { seconds(total) } else { format!("{} ({})", seconds(total), parts.join(", ")) }
}

/// The quick scores of a fit, in the method's own space.
struct Scores {
    quick: QuickScores,
    space: String,
    /// The name of the labels that were asked for, and their accuracy.
    labels: Option<(String, f64)>,
}

impl Scores {
    fn of(fit: &nembed::Fit, dataset: &Dataset, report: &Report) -> Result<Self> {
        let (prepared, common) = (&fit.neighborhood.prepared, fit.method.common());
        let quick = quick_scores(prepared, &fit.neighborhood.neighbors, &fit.map, common.seed, report)?;
        let labels = match dataset.labels[..dataset.chosen_labels].iter().find_map(labels::classes) {
            Some(labels) => {
                report.busy("score");
                let k = nembed::quality::NEIGHBORS;
                let accuracy = label_accuracy(&fit.map, &labels.codes, k, common.seed, &nembed::Silent)?;
                accuracy.map(|accuracy| (labels.name, accuracy))
            }
            None => None,
        };
        let used = nembed::prepare::Preparation { pca: prepared.pipeline.components(), ..common.preparation };
        Ok(Self { quick, space: wording::space(used, quick.metric), labels })
    }

    fn summarize(&self, report: &Report) {
        if let Some((name, accuracy)) = &self.labels {
            report.line("labels", format!("label accuracy {accuracy:.3} ({name})"));
        }
        let (local, global) = (self.quick.neighbor_recall, wording::score(self.quick.distance_correlation));
        let scores = format!("neighbor recall {local:.3} (local), distance correlation {global} (global)");
        report.line("scores", format!("{scores}; space: {}", self.space));
    }
}

fn view<'a>(fit: &'a nembed::Fit, scores: Option<&Scores>, report: &Report) -> View<'a> {
    let title = format!("{}, {} start", fit.method.name(), wording::start_name(fit.start));
    let mut view = View { settings: report.invocation.command_line.clone(), ..View::of_fit(title, fit) };
    if let Some(Scores { quick, space, labels }) = scores {
        view.space.clone_from(space);
        view.scores = maps::defined([
            ("neighbor_recall", Some(quick.neighbor_recall)),
            ("distance_correlation", quick.distance_correlation),
            ("label_accuracy", labels.as_ref().map(|labels| labels.1)),
        ]);
    }
    view
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::commands::Command;

    fn method(line: &str) -> Method {
        match crate::Cli::parse_from(line.split_whitespace()).command {
            Command::Psne(fit) => fit.method(),
            Command::Tsne(fit) => fit.method(),
            Command::Umap(fit) => fit.method(),
            _ => unreachable!(),
        }
        .unwrap()
    }

    #[test]
    fn the_defaults_are_the_engine_s() {
        assert_eq!(method("nembed psne x"), nembed::Psne::default().into());
        assert_eq!(method("nembed tsne x"), nembed::Tsne::default().into());
        assert_eq!(method("nembed umap x"), nembed::Umap::default().into());
    }

    #[test]
    fn each_option_reaches_its_own_setting() {
        let shared = "x --dims 3 --seed 9 --global-strength 0.2 --search exact --init student-t";
        for (options, settings) in [
            (
                "psne --epsilon 0.5 --s-mode weight-exp --weight-exp 7 --gamma 0.3 --eta 11 \
                 --max-iter 90 --tol 0.01 --momentum-alpha 0.1 --momentum-alpha-final 0.6 \
                 --momentum-switch-iter 20 --exaggeration-factor 3 --exaggeration-iters 30 --method barnes-hut",
                "epsilon:0.5 weight_exp:7.0 gamma:0.3 learning_rate:11.0 iterations:90 cost_change:0.01 \
                 momentum:0.1 final_momentum:0.6 momentum_switch:20 exaggeration:3.0 \
                 exaggeration_iterations:30 repulsion:barnes_hut",
            ),
            (
                "psne --perplexity 5 --use-momentum no --use-early-exaggeration false --divergence adjusted",
                "perplexity:[5.0] momentum:0.0 final_momentum:0.0 exaggeration:1.0 divergence:adjusted",
            ),
            (
                "tsne --metric cosine --perplexity 5 --early-exaggeration 3 --learning-rate 11 --max-iter 90 \
                 --n-iter-without-progress 8 --min-grad-norm 0.01 --method exact --angle 0.3",
                "metric:cosine perplexities:[5.0] exaggeration:3.0 learning_rate:11.0 iterations:90 patience:8 \
                 gradient_norm:0.01 repulsion:exact angle:0.3",
            ),
            (
                "umap --metric manhattan --n-neighbors 7 --min-dist 0.4 --spread 2 --n-epochs 90 \
                 --learning-rate 3 --negative-sample-rate 8 --repulsion-strength 4 --set-op-mix-ratio 0.6 \
                 --local-connectivity 2.5",
                "metric:manhattan n_neighbors:7 min_dist:0.4 spread:2.0 epochs:90 learning_rate:3.0 \
                 negative_sample_rate:8 repulsion_strength:4.0 set_op_mix_ratio:0.6 local_connectivity:2.5",
            ),
            ("umap --a 2 --b 0.7", "curve:[2.0 0.7]"),
        ] {
            let json = serde_json::to_string(&method(&format!("nembed {options} {shared}"))).unwrap();
            let json = json.replace('"', "");
            let found: Vec<_> = json.split([',', '{', '}']).collect();
            let shared = "dims:3 seed:9 global_strength:0.2 search:exact start:student_t";
            for setting in settings.split_whitespace().chain(shared.split_whitespace()) {
                assert!(found.contains(&setting), "{setting} is not in {json}");
            }
        }
    }
}
