//! The options of supervised and density-preserving maps, and of the Minkowski metric.

use nembed::graph::{Supervision, TargetMetric};
use nembed::samples::Target;
use nembed::{Common, Error, Method, Metric, Result};

use super::parameter::Parameter;
use super::value::Value;
use crate::choice::Choice;

pub(super) fn minkowski() -> Parameter {
    let exponent =
        |metric: Metric| if let Metric::Minkowski { p } = metric { Value::Real(p) } else { Value::Auto };
    let set = |metric: &mut Metric, p: f64, _: &_| match metric {
        Metric::Minkowski { p: own } => {
            *own = p;
            Ok(())
        }
        _ => Err(Error::setting("p", "has no effect without `metric=minkowski`; set that, or leave it out")),
    };
    Parameter::rule(
        "p",
        move |metric: &mut Metric| exponent(*metric),
        set,
        "The exponent of `metric=minkowski`.",
    )
    .otherwise(exponent(Metric::MINKOWSKI))
    .of_metric()
}

pub(super) fn supervision() -> Vec<Parameter> {
    vec![
        Parameter::field(
            "target_weight",
            |common: &mut Common| &mut common.supervision.weight,
            "How much the labels count in a supervised map, from 0 (least) to 1 (most). auto is 0.5.",
        ),
        Parameter::field(
            "target_metric",
            |common: &mut Common| &mut common.supervision.metric,
            "How the labels of a supervised map are compared. auto is categorical for text and whole numbers, \
             where -1 means no label, and euclidean for other numbers.",
        ),
        Parameter::field(
            "target_n_neighbors",
            |common: &mut Common| &mut common.supervision.neighbors,
            "How many neighbors each sample has in the graph of numeric labels.",
        )
        .otherwise("as many as in the data's graph"),
    ]
}

/// Refuses a setting of `method` that says how labels guide the map, unless it has an effect with this `target`.
pub fn check_target(method: &Method, target: Option<&Target>) -> Result<()> {
    let Supervision { weight, metric, neighbors } = method.common().supervision;
    // UMAP's default is a weight, as in umap-learn. For the other methods, a weight is what asks for supervision.
    let is_weighted =
        weight.is_some_and(|weight| weight != Supervision::WEIGHT || !matches!(method, Method::Umap(_)));
    // umap-learn's default is categorical.
    let compares_numbers = !matches!(metric, TargetMetric::Auto | TargetMetric::Categorical);
    let Some(target) = target else {
        let given = [
            ("target_weight", is_weighted),
            ("target_metric", compares_numbers),
            ("target_n_neighbors", neighbors.is_some()),
        ];
        let needed = if weight.is_some() { "`supervise`" } else { "`supervise` and `target_weight`" };
        let problem = format!(
            "has no effect without {needed}; give the labels that are to guide the map, or leave it out"
        );
        return given
            .into_iter()
            .find(|option| option.1)
            .map_or(Ok(()), |(name, _)| Err(Error::setting(name, problem)));
    };
    let has_classes = metric == TargetMetric::Categorical || (!compares_numbers && target.is_discrete());
    if has_classes && neighbors.is_some() {
        let problem = format!(
            "has no effect on classes, which {:?} is taken to hold; set `target_metric=euclidean` for numbers, or leave it out",
            target.name()
        );
        return Err(Error::setting("target_n_neighbors", problem));
    }
    Ok(())
}

pub(super) fn density() -> Vec<Parameter> {
    let of_densmap = |parameter: Parameter| {
        parameter.acts_if(
            |common: &Common, _| common.density.is_preserved,
            "without `densmap`; set that, or leave it out",
        )
    };
    vec![
        Parameter::field(
            "densmap",
            |common: &mut Common| &mut common.density.is_preserved,
            "Preserve density, as densMAP does, so that a dense region of the data is dense in the map.",
        ),
        of_densmap(Parameter::field(
            "dens_lambda",
            |common: &mut Common| &mut common.density.weight,
            "With `densmap`, the weight of the density term in the cost.",
        )),
        of_densmap(Parameter::field(
            "dens_frac",
            |common: &mut Common| &mut common.density.fraction,
            "With `densmap`, the final fraction of the iterations that uses the density term.",
        )),
        of_densmap(Parameter::field(
            "dens_var_shift",
            |common: &mut Common| &mut common.density.variance_shift,
            "With `densmap`, a constant that is added to the variance of the map's log radii. A higher \
             value makes the radii differ more.",
        )),
        Parameter::field(
            "output_dens",
            |common: &mut Common| &mut common.density.is_reported,
            "Also output the logarithm of each sample's local radius in the data and in the map, as \
             rad_orig and \
             rad_emb.",
        ),
    ]
}

impl Choice for TargetMetric {
    const SYNONYMS: &'static [(&'static str, &'static str)] =
        &[("l2", "euclidean"), ("l1", "manhattan"), ("cityblock", "manhattan")];

    fn words() -> Vec<(&'static str, Self)> {
        vec![
            ("auto", Self::Auto),
            ("categorical", Self::Categorical),
            ("euclidean", Self::Euclidean),
            ("manhattan", Self::Manhattan),
        ]
    }
}
