//! The options of the table that depend on each other.

use nembed::layout::Schedule;
use nembed::objective::Curve;
use nembed::{Error, Method, Metric, Psne, Result, SMode, Tsne, Umap};

use super::parameter::{Given, Parameter};
use super::value::{Typed, Value};
use crate::choice::{Choice, choices};

/// A flag of p-SNE that is on unless it is turned off. A fit's schedule then shows what it did.
pub(super) fn switch(name: &'static str, help: &'static str, turn_off: fn(&mut Schedule)) -> Parameter {
    let set = move |psne: &mut Psne, is_on: bool, _: &Given| {
        if !is_on {
            turn_off(&mut psne.schedule);
        }
        Ok(())
    };
    Parameter::rule(name, |_| Value::Flag(true), set, help)
}

/// p-SNE's name for a metric.
#[derive(Debug, Clone, Copy)]
pub(super) struct Divergence(pub Metric);

impl Choice for Divergence {
    fn words() -> Vec<(&'static str, Self)> {
        vec![("adjusted", Self(Metric::Adjusted)), ("kl", Self(Metric::POISSON))]
    }

    fn is(self, other: Self) -> bool {
        self.0.is(other.0)
    }
}

pub(super) fn epsilon(metric: Metric) -> Value {
    if let Metric::Poisson { epsilon } = metric { Value::Real(epsilon) } else { Value::Auto }
}

/// ε belongs to the published divergence, so for p-SNE it selects that one.
pub(super) fn set_epsilon(method: &mut Method, epsilon: f64, given: &Given) -> Result<()> {
    let is_poisson = method.metric().is(Metric::POISSON);
    let remedy = match method {
        Method::Psne(Psne { divergence: metric, .. }) if is_poisson || !given.has("divergence") => Ok(metric),
        Method::Tsne(Tsne { metric, .. }) | Method::Umap(Umap { metric, .. }) if is_poisson => Ok(metric),
        Method::Psne(_) => Err("`divergence=kl`"),
        _ => Err("`metric=poisson`"),
    };
    *remedy.map_err(|remedy| only_with("epsilon", remedy))? = Metric::Poisson { epsilon };
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Perplexity,
    WeightExp,
}

choices! { Mode { "perplexity" => Perplexity, "weight_exp" => WeightExp } }

impl Mode {
    pub fn of(s_mode: &SMode) -> Self {
        if matches!(s_mode, SMode::WeightExp(_)) { Self::WeightExp } else { Self::Perplexity }
    }

    /// The number that this mode takes, if `s_mode` is in it.
    pub fn value_in(self, s_mode: &SMode) -> Value {
        match (self, s_mode) {
            (Self::Perplexity, SMode::Perplexity(perplexities)) => perplexities.to_value(),
            (Self::WeightExp, SMode::WeightExp(weight)) => weight.to_value(),
            _ => Value::Auto,
        }
    }
}

/// The published mode selects the published divergence.
pub(super) fn set_s_mode(psne: &mut Psne, mode: Mode, given: &Given) -> Result<()> {
    let source = if mode == Mode::WeightExp { Psne::published() } else { Psne::default() };
    psne.s_mode = source.s_mode;
    if !given.has("divergence") && !given.has("epsilon") {
        psne.divergence = source.divergence;
    }
    Ok(())
}

/// Each mode's option has the mode's name. An estimator cannot leave out its default perplexity.
pub(super) fn set_in_mode(psne: &mut Psne, name: &'static str, s_mode: SMode) -> Result<()> {
    if Mode::of(&psne.s_mode) == Mode::of(&s_mode) {
        psne.s_mode = s_mode;
    } else if s_mode != Psne::default().s_mode {
        return Err(only_with(name, &format!("`s_mode={name}`")));
    }
    Ok(())
}

pub(super) fn set_curve(umap: &mut Umap, _: f64, given: &Given) -> Result<()> {
    umap.curve = given.get("a").zip(given.get("b"));
    umap.curve.map(drop).ok_or_else(|| Error::setting("a", "and `b` must be given together"))
}

/// Whether the kernel follows from `min_dist`. A fit fills in `a` and `b` with the ones that do.
pub(super) fn has_fitted_curve(umap: &Umap, _: &Given) -> bool {
    let fitted = Curve::fitted(umap.min_dist, umap.spread).ok().map(|curve| curve.parameters());
    umap.curve
        .zip(fitted)
        .is_none_or(|((a, b), fitted)| (a / fitted.0 - 1.0).abs().max((b / fitted.1 - 1.0).abs()) < 1e-3)
}

/// `parameter`, which belongs to p-SNE's momentum.
pub(super) fn of_momentum(parameter: Parameter) -> Parameter {
    let is_used = |_: &Psne, given: &Given| given.get("use_momentum") != Some(false);
    parameter.acts_if(is_used, "when `use_momentum` is off; leave out one of them")
}

/// `parameter`, which belongs to p-SNE's early exaggeration.
pub(super) fn of_early_exaggeration(parameter: Parameter) -> Parameter {
    let is_used = |_: &Psne, given: &Given| given.get("use_early_exaggeration") != Some(false);
    parameter.acts_if(is_used, "when `use_early_exaggeration` is off; leave out one of them")
}

fn only_with(name: &'static str, other: &str) -> Error {
    Error::setting(name, format!("has no effect without {other}; set that, or leave it out"))
}
