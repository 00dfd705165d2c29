"""Parameters of scikit-learn, openTSNE, umap-learn and the published p-SNE that nembed's estimators lack."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

Init = TypeVar("Init", bound=Callable[..., None])


class Lacking(NamedTuple):
    """What to tell a user who passes the parameter, and the values at which it asks for what we do anyway."""

    advice: str
    harmless: tuple[object, ...] = ()


def _each(names: str, lacking: Lacking) -> dict[str, Lacking]:
    return dict.fromkeys(names.split(), lacking)


TSNE = {
    "n_iter": Lacking("use max_iter, which counts the exaggerated steps too"),
    "square_distances": Lacking("distances are always squared", (True, "deprecated")),
    "initialization": Lacking("use init", ("pca",)),
    "theta": Lacking("use angle", (0.5,)),
    "negative_gradient_method": Lacking("use method='barnes_hut' or 'fft'", ("auto",)),
    "neighbors": Lacking("use search='exact' or 'approximate'", ("auto",)),
    "knn_kwargs": Lacking("use search='exact' or 'approximate'", (None,)),
    "callbacks": Lacking("use callback, a function of (iteration, embedding)", (None,)),
    "callbacks_every_iters": Lacking("use callback_interval"),
    "exaggeration": Lacking("only the first steps are exaggerated, by early_exaggeration", (None, 1)),
    "dof": Lacking("the map's kernel is always Cauchy", (1,)),
    "max_grad_norm": Lacking("gradients are not clipped", (None,)),
    **_each("initial_momentum final_momentum max_step_norm", Lacking("the optimizer sets it itself")),
    **_each(
        "n_interpolation_points min_num_intervals ints_in_interval", Lacking("the mesh sets its own size")
    ),
}

UMAP = {
    "output_metric": Lacking("the map is always Euclidean", ("euclidean",)),
    "output_metric_kwds": Lacking("the map is always Euclidean", (None,)),
    "low_memory": Lacking("memory is always kept low", (True, False)),
    "unique": Lacking("copies of a row are always embedded once", (True,)),
    "transform_mode": Lacking("read graph_ after fitting", ("embedding",)),
    "tqdm_kwds": Lacking("use verbose or callback", (None,)),
    "disconnection_distance": Lacking("no sample is ever left out of the map", (None,)),
    "force_approximation_algorithm": Lacking("use search='approximate'", (False,)),
    "nearest_neighbor_backend": Lacking("use search='exact' or 'approximate'", ("auto",)),
    "angular_rp_forest": Lacking("the search follows the metric", (False,)),
    "transform_seed": Lacking("transform draws no random numbers"),
    "transform_queue_size": Lacking("transform searches as fit does; use search='exact' for more accuracy"),
    **_each("densmap output_dens", Lacking("there is no densMAP", (False,))),
    "umato": Lacking("global_strength keeps more of the global structure", (False,)),
    **_each("umato_n_hubs umato_global_epochs", Lacking("there is no UMATO")),
    **_each("dens_lambda dens_frac dens_var_shift", Lacking("there is no densMAP")),
    **_each(
        "target_n_neighbors target_metric target_metric_kwds target_weight",
        Lacking("there is no supervised UMAP"),
    ),
    **_each("compatibility_layout optimizer", Lacking("there is one optimizer", (None,))),
    **_each(
        "negative_selection_range negative_sample_scale negative_sample_scale_adaptation_samples "
        "exclude_graph_neighbors",
        Lacking("negative samples are set by negative_sample_rate and repulsion_strength alone"),
    ),
    **_each(
        "recursive_coarsening_ratio coarse_layout_weights coarsen_on_layout_weights init_rescale "
        "init_scale_factor recursive_init_kwds",
        Lacking("pass init='spectral', 'pca', 'random' or an array"),
    ),
}

PSNE = {
    "df": Lacking("nembed.reference.PSNE has it; init='student_t' has three degrees of freedom"),
    "save_every": Lacking("use callback, or nembed.reference.PSNE", (0,)),
    "path_save": Lacking("use callback, or nembed.reference.PSNE", ("",)),
}


def explaining(lacks: dict[str, Lacking]) -> Callable[[Init], Init]:
    """Makes an `__init__` say what to do about these parameters. It keeps its signature."""

    def decorate(init: Init) -> Init:
        @functools.wraps(init)
        def checked(self: object, *args: Any, **kwargs: Any) -> None:
            for name in [name for name in kwargs if name in lacks]:
                value, (advice, harmless) = kwargs.pop(name), lacks[name]
                if not (isinstance(value, str | int | float | None) and value in harmless):
                    raise TypeError(f"nembed.{type(self).__name__} has no parameter {name!r}: {advice}")
            init(self, *args, **kwargs)

        return cast(Init, checked)

    return decorate
