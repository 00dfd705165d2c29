//! Every option of a fit: its name, its type, the methods that have it, what it sets, and its help.
//!
//! The type and the default are those of the setting, and the methods are those that have the [`Part`] which
//! the closure takes. Options are applied in this order.
//!
//! [`Part`]: super::parameter::Part

use nembed::layout::{Repulsion, Schedule};
use nembed::search::Search;
use nembed::{Common, Method, Metric, Psne, SMode, Tsne, Umap};

use super::parameter::Parameter;
use super::rules::{
    Divergence, Mode, epsilon, has_fitted_curve, of_early_exaggeration, of_momentum, set_curve, set_epsilon,
    set_in_mode, set_s_mode, switch,
};
use super::value::Typed;
use super::variants;
use crate::preparation::{COFACTOR, Preparing};

pub(super) fn all() -> Vec<Parameter> {
    let sections = [
        ("Preprocessing", preprocessing()),
        ("Map", map()),
        ("Neighbors", neighbors()),
        (
            "Layout",
            [sne_layout(), psne_layout(), tsne_layout(), umap_layout()].into_iter().flatten().collect(),
        ),
        ("Supervision", variants::supervision()),
        ("Density", variants::density()),
    ];
    let mut all = Vec::new();
    for (section, mut parameters) in sections {
        parameters.iter_mut().for_each(|parameter| parameter.section = section);
        all.append(&mut parameters);
    }
    all
}

fn preprocessing() -> Vec<Parameter> {
    vec![
        Parameter::field(
            "preprocess",
            |preparing: &mut Preparing| &mut preparing.transform,
            "How the values are transformed before samples are compared. lognorm scales each sample to the \
             median total count and takes log(1 + x), log takes log2(x) of intensities, arcsinh takes \
             asinh(x / cofactor), and standardize scales each feature to the same variance. auto inspects the values and chooses both the \
             transform and the PCA. New samples get the same transform.",
        ),
        Parameter::field(
            "cofactor",
            |preparing: &mut Preparing| &mut preparing.cofactor,
            "The cofactor of `preprocess=arcsinh`. A feature can be given its own cofactor by name.",
        )
        .otherwise(format!("the instrument's usual one, or else {COFACTOR}")),
        Parameter::field(
            "pca",
            |preparing: &mut Preparing| &mut preparing.pca,
            "How many principal components to keep after the transform. 0 turns PCA off. Sparse input is \
             not made dense.",
        )
        .otherwise("no PCA, unless `preprocess=auto` chooses it"),
        Parameter::field(
            "smoothing",
            |common: &mut Common| &mut common.preparation.smoothing,
            "With `time`, the standard deviation of the Gaussian kernel that smooths the counts within each track, in \
             the unit of the times. 0 turns smoothing off.",
        )
        .otherwise("the width that best predicts left-out samples, which may be 0"),
    ]
}

fn map() -> Vec<Parameter> {
    vec![
        Parameter::field(
            "n_components",
            |common: &mut Common| &mut common.dims,
            "How many dimensions the map has.",
        )
        .short_name("dims")
        .engine_name("the number of components"),
        Parameter::field(
            "init",
            |common: &mut Common| &mut common.start,
            "The initialization, which is the layout that the optimization starts from. auto is PCA, \
             except that UMAP uses spectral if the samples lie along curves.",
        ),
        Parameter::field(
            "random_state",
            |common: &mut Common| &mut common.seed,
            "The seed of every random choice. The same seed gives the same map on any number of threads.",
        )
        .short_name("seed"),
        Parameter::field(
            "global_strength",
            |common: &mut Common| &mut common.global_strength,
            "How strongly the map keeps the distances between whole neighborhoods, from 0 to 1. A value near \
             0.15 orders the map at little cost to local structure, and 0 leaves the term out.",
        ),
    ]
}

fn neighbors() -> Vec<Parameter> {
    const PERPLEXITY: &str =
        "The effective number of neighbors. If several are given, their affinities are averaged.";
    vec![
        Parameter::field(
            "metric",
            |metric: &mut Metric| metric,
            "How samples are compared. With precomputed, the input is a square matrix of distances or a sparse \
             neighbor graph.",
        ),
        Parameter::rule(
            "divergence",
            |psne: &mut Psne| Divergence(psne.divergence).to_value(),
            |psne, Divergence(divergence), _| {
                psne.divergence = divergence;
                Ok(())
            },
            "How counts are compared. adjusted corrects for each sample's total count and gives rare \
             features more weight. kl is the Poisson KL divergence of the p-SNE paper.",
        )
        .otherwise("adjusted, or kl with `epsilon`, `s_mode=weight_exp` or counts that are smoothed in time"),
        Parameter::rule(
            "epsilon",
            |method: &mut Method| epsilon(method.metric()),
            set_epsilon,
            "The constant that the Poisson KL divergence adds to each count, to avoid log(0).",
        )
        .otherwise(epsilon(Metric::POISSON))
        .of_metric(),
        variants::minkowski(),
        Parameter::rule(
            "s_mode",
            |psne: &mut Psne| Mode::of(&psne.s_mode).to_value(),
            set_s_mode,
            "How divergences become affinities. perplexity chooses a bandwidth for each sample, as t-SNE \
             does. The other mode uses one bandwidth for all pairs, so its time and memory grow with the \
             square of the number of samples.",
        ),
        Parameter::rule(
            "perplexity",
            |psne: &mut Psne| Mode::Perplexity.value_in(&psne.s_mode),
            |psne, perplexities, _| set_in_mode(psne, "perplexity", SMode::Perplexity(perplexities)),
            PERPLEXITY,
        ),
        Parameter::rule(
            "weight_exp",
            |psne: &mut Psne| Mode::WeightExp.value_in(&psne.s_mode),
            |psne, weight, _| set_in_mode(psne, "weight_exp", SMode::WeightExp(weight)),
            "The w in the affinity exp(-w D) of `s_mode=weight_exp`, where D is the divergence.",
        )
        .otherwise(Mode::WeightExp.value_in(&Psne::published().s_mode)),
        Parameter::field("perplexity", |tsne: &mut Tsne| &mut tsne.perplexities, PERPLEXITY),
        Parameter::field(
            "n_neighbors",
            |umap: &mut Umap| &mut umap.n_neighbors,
            "How many neighbors each sample has in the graph, counting the sample itself.",
        ),
        Parameter::field(
            "set_op_mix_ratio",
            |umap: &mut Umap| &mut umap.set_op_mix_ratio,
            "How the two directions of an edge are combined, from the fuzzy intersection (0) to the fuzzy \
             union (1).",
        ),
        Parameter::field(
            "local_connectivity",
            |umap: &mut Umap| &mut umap.local_connectivity,
            "How many of a sample's nearest neighbors get the full edge weight of 1.",
        ),
        Parameter::field(
            "search",
            |common: &mut Common| &mut common.search,
            "How neighbors are found. auto uses the exact search unless the approximate one is clearly \
             faster.",
        )
        .acts_if(
            |method: &Method, _| {
                method.metric() != Metric::Precomputed || method.common().search != Search::Approximate
            },
            "with `metric=precomputed`, whose distances need no search; leave it out",
        ),
    ]
}

fn sne_layout() -> Vec<Parameter> {
    vec![Parameter::field(
        "max_iter",
        |schedule: &mut Schedule| &mut schedule.iterations,
        "The maximum number of iterations, including those of early exaggeration.",
    )]
}

const DOF: &str = "The degrees of freedom of the map's kernel, (1 + d^2 / dof)^-dof. A higher value \
     keeps a continuum in one piece, and a lower one splits clusters further.";
const LASTING_EXAGGERATION: &str = "The factor that multiplies the attraction after early exaggeration. \
     Above 1, clusters are tighter and farther apart.";
const EXAGGERATION: &str = "The factor that multiplies the attraction during early exaggeration.";
const EXAGGERATED_STEPS: &str = "How many iterations early exaggeration lasts.";

fn psne_layout() -> Vec<Parameter> {
    vec![
        Parameter::field("dof", |psne: &mut Psne| &mut psne.dof, DOF),
        Parameter::field("exaggeration", |psne: &mut Psne| &mut psne.exaggeration, LASTING_EXAGGERATION),
        Parameter::field(
            "cohesion",
            |psne: &mut Psne| &mut psne.cohesion,
            "How strongly a neighbor that lies far away in the map keeps pulling. It keeps clusters from swelling until \
             they touch.",
        )
        .otherwise("0.25 if `dof` is above 1, else 0; it grows beyond 500,000 samples"),
        Parameter::field(
            "gamma",
            |psne: &mut Psne| &mut psne.gamma,
            "The weight of a group lasso penalty, which shrinks the axes that the map does not need to \
             zero. A good first value is 0.5 divided by the number of samples.",
        ),
        Parameter::field(
            "eta",
            |psne: &mut Psne| &mut psne.eta,
            "The learning rate. auto grows with the number of samples.",
        )
        .engine_name("the learning rate"),
        Parameter::field(
            "tol",
            |psne: &mut Psne| &mut psne.schedule.stop.cost_change,
            "Stop when the cost changes by less than this. It applies once the warm-up has ended.",
        ),
        of_momentum(Parameter::field(
            "momentum_alpha",
            |psne: &mut Psne| &mut psne.schedule.momentum,
            "The initial momentum.",
        )
        .engine_name("momentum")),
        of_momentum(Parameter::field(
            "momentum_alpha_final",
            |psne: &mut Psne| &mut psne.schedule.final_momentum,
            "The final momentum.",
        )
        .engine_name("final momentum")),
        of_momentum(Parameter::field(
            "momentum_switch_iter",
            |psne: &mut Psne| &mut psne.schedule.momentum_switch,
            "The iteration at which the final momentum takes over.",
        )),
        switch("use_momentum", "Whether the optimizer uses momentum.", |schedule| {
            (schedule.momentum, schedule.final_momentum) = (0.0, Some(0.0));
        }),
        of_early_exaggeration(Parameter::field(
            "exaggeration_factor",
            |psne: &mut Psne| &mut psne.schedule.early_exaggeration,
            EXAGGERATION,
        )
        .engine_name("early exaggeration")),
        of_early_exaggeration(Parameter::field(
            "exaggeration_iters",
            |psne: &mut Psne| &mut psne.schedule.exaggeration_iterations,
            EXAGGERATED_STEPS,
        )),
        switch("use_early_exaggeration", "Whether early exaggeration is used.", |schedule| {
            schedule.early_exaggeration = 1.0;
        }),
        Parameter::field(
            "method",
            |psne: &mut Psne| &mut psne.repulsion,
            "How the repulsion is computed. auto picks the fastest way at each iteration.",
        ),
    ]
}

fn tsne_layout() -> Vec<Parameter> {
    vec![
        Parameter::field("dof", |tsne: &mut Tsne| &mut tsne.dof, DOF),
        Parameter::field("exaggeration", |tsne: &mut Tsne| &mut tsne.exaggeration, LASTING_EXAGGERATION),
        Parameter::field(
            "early_exaggeration",
            |tsne: &mut Tsne| &mut tsne.schedule.early_exaggeration,
            EXAGGERATION,
        )
        .engine_name("early exaggeration"),
        Parameter::field(
            "early_exaggeration_iter",
            |tsne: &mut Tsne| &mut tsne.schedule.exaggeration_iterations,
            EXAGGERATED_STEPS,
        ),
        Parameter::field(
            "learning_rate",
            |tsne: &mut Tsne| &mut tsne.learning_rate,
            "The learning rate, as scikit-learn defines it. Divide a rate from openTSNE by 4. auto grows \
             with the number of samples.",
        )
        .engine_name("the learning rate"),
        Parameter::field(
            "n_iter_without_progress",
            |tsne: &mut Tsne| &mut tsne.schedule.stop.patience,
            "Stop when the cost has not improved for this many iterations.",
        )
        .otherwise("off"),
        Parameter::field(
            "min_grad_norm",
            |tsne: &mut Tsne| &mut tsne.schedule.stop.gradient_norm,
            "Stop when the gradient's norm falls below this.",
        ),
        Parameter::field(
            "method",
            |tsne: &mut Tsne| &mut tsne.repulsion,
            "How the repulsion is computed. auto picks the fastest way at each iteration. exact also \
             computes the affinities of all pairs. barnes_hut works in up to three dimensions, and fft in \
             up to two.",
        ),
        Parameter::field(
            "angle",
            |tsne: &mut Tsne| &mut tsne.angle,
            "The Barnes-Hut angle. Lower is more exact.",
        )
        .acts_if(
            |tsne: &Tsne, _| matches!(tsne.repulsion, Repulsion::Auto | Repulsion::BarnesHut),
            "without `method=barnes_hut`; set that, or leave it out",
        ),
    ]
}

fn umap_layout() -> Vec<Parameter> {
    const FITTED: &str = "fitted to `min_dist` and `spread`";
    vec![
        Parameter::field(
            "min_dist",
            |umap: &mut Umap| &mut umap.min_dist,
            "The effective minimum distance between points in the map. A lower value packs clusters more \
             tightly.",
        )
        .acts_if(has_fitted_curve, "once `a` and `b` are set; leave out it, or those two"),
        Parameter::field("spread", |umap: &mut Umap| &mut umap.spread, "The scale of the map's kernel."),
        Parameter::rule(
            "a",
            |umap: &mut Umap| umap.curve.map(|curve| curve.0).to_value(),
            set_curve,
            "The a of the map's kernel, 1 / (1 + a d^(2b)).",
        )
        .otherwise(FITTED),
        Parameter::rule(
            "b",
            |umap: &mut Umap| umap.curve.map(|curve| curve.1).to_value(),
            set_curve,
            "The b of the map's kernel.",
        )
        .otherwise(FITTED),
        Parameter::field("n_epochs", |umap: &mut Umap| &mut umap.epochs, "The number of epochs.")
            .otherwise("chosen by the number of samples"),
        Parameter::field(
            "learning_rate",
            |umap: &mut Umap| &mut umap.learning_rate,
            "The factor that multiplies the optimizer's step size.",
        ),
        Parameter::field(
            "negative_sample_rate",
            |umap: &mut Umap| &mut umap.negative_sample_rate,
            "How many random samples repel a sample for each edge that attracts it.",
        ),
        Parameter::field(
            "repulsion_strength",
            |umap: &mut Umap| &mut umap.repulsion_strength,
            "The factor that multiplies the repulsion.",
        ),
    ]
}
