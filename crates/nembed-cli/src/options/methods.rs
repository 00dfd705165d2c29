//! Each method's own options, under the names that they have in Python. Every default is the engine's.

use anyhow::{Result, bail};
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use nembed::forces::Repulsion;
use nembed::optimize::{Schedule, Stop};
use nembed::{Method, Metric, Psne, SMode, Tsne, Umap};

use super::values::{Auto, Choice, Divergence, Mode, choice};

/// Options that make a method.
pub trait MethodOptions: Args {
    fn defaults() -> Method;
    fn method(&self) -> Result<Method>;
}

/// The help of an option whose presence matters, so that the parser cannot fill in its default.
fn help(text: &str, defaults: &[f64]) -> String {
    let defaults: Vec<_> = defaults.iter().map(f64::to_string).collect();
    format!("{text} [default: {}]", defaults.join(","))
}

const PERPLEXITY: &str = "The effective number of neighbors; several, between commas, are averaged";

fn numbers(mode: SMode) -> Vec<f64> {
    match mode {
        SMode::Perplexity(perplexities) => perplexities,
        SMode::WeightExp(weight) => vec![weight],
    }
}

fn published_epsilon() -> Vec<f64> {
    if let Metric::Poisson { epsilon } = Metric::POISSON { vec![epsilon] } else { Vec::new() }
}

/// `metric` with `--epsilon`, which only the option `poisson` allows.
fn smoothed(metric: Metric, epsilon: Option<f64>, poisson: &str) -> Result<Metric> {
    match (metric, epsilon) {
        (metric, None) => Ok(metric),
        (Metric::Poisson { .. }, Some(epsilon)) => Ok(Metric::Poisson { epsilon }),
        _ => bail!("--epsilon has no effect on the {metric} measure; use {poisson}, or leave it out"),
    }
}

fn psne_schedule() -> Schedule {
    Psne::default().schedule
}

#[derive(Debug, Args)]
#[command(next_help_heading = "p-SNE")]
pub struct PsneOptions {
    /// How counts are compared: adjusted allows for depth and rarity, and kl is the published divergence
    /// [default: adjusted; kl with --epsilon or --s-mode weight_exp]
    #[arg(long, value_name = "NAME", value_parser = choice::<Divergence>())]
    divergence: Option<Divergence>,
    #[arg(long, value_name = "X", help = help("The smoothing constant of --divergence kl", &published_epsilon()))]
    epsilon: Option<f64>,
    /// How divergences become affinities: by each sample's perplexity, or by one weight over all pairs
    #[arg(long, value_name = "MODE", value_parser = choice::<Mode>(), default_value = Mode::Perplexity.word())]
    s_mode: Mode,
    #[arg(long, value_name = "P", value_delimiter = ',', help = help(PERPLEXITY, &numbers(Psne::default().s_mode)))]
    perplexity: Option<Vec<f64>>,
    #[arg(long, value_name = "W")]
    #[arg(help = help("The W of exp(-W D) in --s-mode weight_exp", &numbers(Psne::published().s_mode)))]
    weight_exp: Option<f64>,
    /// The weight of the group lasso, which flattens the axes that the map does not need; try 0.5 / samples
    #[arg(long, value_name = "X", default_value_t = Psne::default().gamma)]
    gamma: f64,
    /// The learning rate
    #[arg(long, value_name = "X", default_value_t = Auto(psne_schedule().learning_rate))]
    eta: Auto<f64>,
    /// The most iterations
    #[arg(long, value_name = "N", default_value_t = Auto(psne_schedule().iterations))]
    max_iter: Auto<usize>,
    /// Stop when the cost changes by less than this
    #[arg(long, value_name = "X", default_value_t = psne_schedule().stop.cost_change)]
    tol: f64,
    /// Whether the descent has momentum
    #[arg(long, value_name = "yes|no", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(default_value = "yes", hide_possible_values = true)]
    use_momentum: bool,
    /// The momentum at first
    #[arg(long, value_name = "X", default_value_t = psne_schedule().momentum)]
    momentum_alpha: f64,
    /// The momentum after the switch
    #[arg(long, value_name = "X", default_value_t = Auto(psne_schedule().final_momentum))]
    momentum_alpha_final: Auto<f64>,
    /// The iteration at which the momentum switches
    #[arg(long, value_name = "N", default_value_t = Auto(psne_schedule().momentum_switch))]
    momentum_switch_iter: Auto<usize>,
    /// Whether the attraction is exaggerated at first
    #[arg(long, value_name = "yes|no", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(default_value = "yes", hide_possible_values = true)]
    use_early_exaggeration: bool,
    /// The factor on the attraction at first
    #[arg(long, value_name = "X", default_value_t = psne_schedule().exaggeration)]
    exaggeration_factor: f64,
    /// How many iterations are exaggerated
    #[arg(long, value_name = "N", default_value_t = Auto(psne_schedule().exaggeration_iterations))]
    exaggeration_iters: Auto<usize>,
    /// How the repulsion is computed
    #[arg(long, value_parser = choice::<Repulsion>(), default_value = Psne::default().repulsion.word())]
    method: Repulsion,
}

impl MethodOptions for PsneOptions {
    fn defaults() -> Method {
        Psne::default().into()
    }

    fn method(&self) -> Result<Method> {
        let defaults = Psne::default();
        let implied = match (self.epsilon, self.s_mode) {
            (None, Mode::Perplexity) => defaults.divergence,
            _ => Metric::POISSON,
        };
        let divergence =
            smoothed(self.divergence.map_or(implied, |named| named.0), self.epsilon, "--divergence kl")?;
        let s_mode = match (self.s_mode, self.perplexity.clone(), self.weight_exp) {
            (Mode::Perplexity, perplexities, None) => perplexities.map_or(defaults.s_mode, SMode::Perplexity),
            (Mode::WeightExp, None, weight) => weight.map_or(Psne::published().s_mode, SMode::WeightExp),
            (Mode::Perplexity, ..) => {
                bail!(
                    "--weight-exp has no effect in perplexity mode; add --s-mode weight_exp, or leave it out"
                )
            }
            (Mode::WeightExp, ..) => {
                bail!("--perplexity has no effect with --s-mode weight_exp; leave one out")
            }
        };
        let schedule = Schedule {
            iterations: self.max_iter.0,
            exaggeration: if self.use_early_exaggeration { self.exaggeration_factor } else { 1.0 },
            exaggeration_iterations: self.exaggeration_iters.0,
            learning_rate: self.eta.0,
            momentum: if self.use_momentum { self.momentum_alpha } else { 0.0 },
            final_momentum: if self.use_momentum { self.momentum_alpha_final.0 } else { Some(0.0) },
            momentum_switch: self.momentum_switch_iter.0,
            stop: Stop { cost_change: self.tol, ..defaults.schedule.stop },
        };
        Ok(Psne { divergence, s_mode, gamma: self.gamma, schedule, repulsion: self.method, ..defaults }
            .into())
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "t-SNE")]
pub struct TsneOptions {
    /// How samples are compared
    #[arg(long, value_name = "M", value_parser = choice::<Metric>(), default_value = Tsne::default().metric.word())]
    metric: Metric,
    #[arg(long, value_name = "X", help = help("The smoothing constant of --metric poisson", &published_epsilon()))]
    epsilon: Option<f64>,
    #[arg(long, value_name = "P", value_delimiter = ',', help = help(PERPLEXITY, &Tsne::default().perplexities))]
    perplexity: Option<Vec<f64>>,
    /// The factor on the attraction at first
    #[arg(long, value_name = "X", default_value_t = Tsne::default().schedule.exaggeration)]
    early_exaggeration: f64,
    /// How many iterations are exaggerated
    #[arg(long, value_name = "N", default_value_t = Auto(Tsne::default().schedule.exaggeration_iterations))]
    early_exaggeration_iter: Auto<usize>,
    /// The step size, in scikit-learn's units
    #[arg(long, value_name = "X", default_value_t = Auto(Tsne::default().schedule.learning_rate))]
    learning_rate: Auto<f64>,
    /// The most iterations
    #[arg(long, value_name = "N", default_value_t = Auto(Tsne::default().schedule.iterations))]
    max_iter: Auto<usize>,
    /// Stop when the cost has not reached a new low for this many iterations
    #[arg(long, value_name = "N")]
    n_iter_without_progress: Option<usize>,
    /// Stop when the gradient's norm falls below this
    #[arg(long, value_name = "X", default_value_t = Tsne::default().schedule.stop.gradient_norm)]
    min_grad_norm: f64,
    /// How the repulsion is computed; exact also gives all pairs an affinity
    #[arg(long, value_parser = choice::<Repulsion>(), default_value = Tsne::default().repulsion.word())]
    method: Repulsion,
    /// The Barnes-Hut opening angle
    #[arg(long, value_name = "X", default_value_t = Tsne::default().angle)]
    angle: f64,
}

impl MethodOptions for TsneOptions {
    fn defaults() -> Method {
        Tsne::default().into()
    }

    fn method(&self) -> Result<Method> {
        let mut tsne = Tsne {
            metric: smoothed(self.metric, self.epsilon, "--metric poisson")?,
            repulsion: self.method,
            angle: self.angle,
            ..Tsne::default()
        };
        tsne.perplexities = self.perplexity.clone().unwrap_or(tsne.perplexities);
        let schedule = &mut tsne.schedule;
        schedule.iterations = self.max_iter.0;
        schedule.exaggeration = self.early_exaggeration;
        schedule.exaggeration_iterations = self.early_exaggeration_iter.0;
        schedule.learning_rate = self.learning_rate.0;
        schedule.stop.gradient_norm = self.min_grad_norm;
        schedule.stop.patience = self.n_iter_without_progress.or(schedule.stop.patience);
        Ok(tsne.into())
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "UMAP")]
pub struct UmapOptions {
    /// How samples are compared
    #[arg(long, value_name = "M", value_parser = choice::<Metric>(), default_value = Umap::default().metric.word())]
    metric: Metric,
    #[arg(long, value_name = "X", help = help("The smoothing constant of --metric poisson", &published_epsilon()))]
    epsilon: Option<f64>,
    /// The size of a neighborhood, the sample itself included
    #[arg(long, value_name = "N", default_value_t = Umap::default().n_neighbors)]
    n_neighbors: usize,
    /// How close points may sit in the map
    #[arg(long, value_name = "X", default_value_t = Umap::default().min_dist)]
    min_dist: f64,
    /// The scale of the map's kernel
    #[arg(long, value_name = "X", default_value_t = Umap::default().spread)]
    spread: f64,
    /// The a of the kernel 1 / (1 + a d^2b) [default: fitted to --min-dist and --spread]
    #[arg(long, value_name = "X", requires = "b", conflicts_with = "min_dist")]
    a: Option<f64>,
    /// The kernel's b
    #[arg(long, value_name = "X", requires = "a")]
    b: Option<f64>,
    /// How many passes are made over the graph
    #[arg(long, value_name = "N", default_value_t = Auto(Umap::default().epochs))]
    n_epochs: Auto<usize>,
    /// A factor on the step size
    #[arg(long, value_name = "X", default_value_t = Umap::default().learning_rate)]
    learning_rate: f64,
    /// Repelling pairs per attracting pair
    #[arg(long, value_name = "N", default_value_t = Umap::default().negative_sample_rate)]
    negative_sample_rate: usize,
    /// A factor on the repulsion
    #[arg(long, value_name = "X", default_value_t = Umap::default().repulsion_strength)]
    repulsion_strength: f64,
    /// From the fuzzy intersection (0) to the fuzzy union (1) of an edge's two directions
    #[arg(long, value_name = "X", default_value_t = Umap::default().set_op_mix_ratio)]
    set_op_mix_ratio: f64,
    /// How many neighbors are fully connected to each sample
    #[arg(long, value_name = "X", default_value_t = Umap::default().local_connectivity)]
    local_connectivity: f64,
}

impl MethodOptions for UmapOptions {
    fn defaults() -> Method {
        Umap::default().into()
    }

    fn method(&self) -> Result<Method> {
        Ok(Method::Umap(Umap {
            metric: smoothed(self.metric, self.epsilon, "--metric poisson")?,
            n_neighbors: self.n_neighbors,
            min_dist: self.min_dist,
            spread: self.spread,
            curve: self.a.zip(self.b),
            epochs: self.n_epochs.0,
            learning_rate: self.learning_rate,
            negative_sample_rate: self.negative_sample_rate,
            repulsion_strength: self.repulsion_strength,
            set_op_mix_ratio: self.set_op_mix_ratio,
            local_connectivity: self.local_connectivity,
            ..Umap::default()
        }))
    }
}
