"""t-SNE."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from . import _graph, _peers, _settings
from ._estimator import Estimator, Init
from ._settings import Auto, Settings, override
from ._watch import Callback


class TSNE(Estimator):
    """t-distributed stochastic neighbor embedding, with the parameters of scikit-learn's `TSNE`.

    Parameters
    ----------
    n_components : int, default=2
        The map's dimension. Its kernel is Cauchy in every dimension.
    perplexity : float or list of float, default=30.0
        The effective number of neighbors. The affinities of several values are averaged. One that is too
        high for the number of samples is lowered, with a warning.
    early_exaggeration : float or "auto", default=12.0
        The factor on the attraction in the first steps.
    early_exaggeration_iter : int or "auto", default="auto"
        How many steps are exaggerated.
    learning_rate : float or "auto", default="auto"
        In scikit-learn's units, which are a quarter of openTSNE's. "auto" grows with the number of samples.
    max_iter : int or "auto", default="auto"
        The most steps, the exaggerated ones included.
    n_iter_without_progress : int or None, default=None
        Stop when the cost has not reached a new low for this many steps.
    min_grad_norm : float, default=0.0
        Stop when the gradient's norm falls below this.
    metric : str, default="euclidean"
        "euclidean", "cosine", "correlation", "manhattan", "hellinger", "poisson", "adjusted" or
        "precomputed". Distances are squared, precomputed ones too; "poisson" and "adjusted" are not.
    metric_params : dict or None, default=None
        `{"epsilon": ...}` for "poisson".
    init : {"pca", "spectral", "random"} or array, default="pca"
        The initial layout. An array of samples × components is used as it is, so scale it to a standard
        deviation near 1e-4.
    method : {"auto", "exact", "barnes_hut", "fft"}, default="auto"
        How the repulsion is computed; "auto" takes the quickest at each step. "exact" also takes all
        pairs as neighbors. "barnes_hut" goes up to three dimensions and "fft" up to two.
    angle : float, default=0.5
        The Barnes-Hut opening angle.
    {preparation parameters}
    {shared parameters}

    Attributes
    ----------
    {shared attributes}
    kl_divergence_ : float
        The final cost.
    affinities_ : sparse matrix, samples × samples
        The joint probabilities P, computed when first read.
    """

    _key, _title = "tsne", "t-SNE"
    kl_divergence_: float

    @_peers.explaining(_peers.TSNE)
    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float | Sequence[float] = 30.0,
        early_exaggeration: float | Auto = 12.0,
        early_exaggeration_iter: int | Auto = "auto",
        learning_rate: float | Auto = "auto",
        max_iter: int | Auto = "auto",
        n_iter_without_progress: int | None = None,
        min_grad_norm: float = 0.0,
        metric: str = "euclidean",
        metric_params: dict[str, float] | None = None,
        init: Init = "pca",
        method: Literal["auto", "exact", "barnes_hut", "fft"] = "auto",
        angle: float = 0.5,
        preprocess: _settings.Preprocess = None,
        cofactor: float = _settings.COFACTOR,
        pca: int | None = None,
        random_state: _settings.Seed = 42,
        n_jobs: int | None = None,
        global_strength: float = 0.0,
        search: _settings.Search = "auto",
        verbose: int = False,
        callback: Callback | None = None,
        callback_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.early_exaggeration_iter = early_exaggeration_iter
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.n_iter_without_progress = n_iter_without_progress
        self.min_grad_norm = min_grad_norm
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.method = method
        self.angle = angle
        self.preprocess = preprocess
        self.cofactor = cofactor
        self.pca = pca
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.global_strength = global_strength
        self.search = search
        self.verbose = verbose
        self.callback = callback
        self.callback_interval = callback_interval

    @cached_property
    def affinities_(self) -> Any:
        """The joint probabilities P. Of copies of a row, the first has them all."""
        watcher = self._watcher()
        return _graph.between_samples(self._model.graph(watcher), copy_weight=0.0)

    def _configure(self, settings: Settings) -> None:
        settings["common"]["preparation"] = _settings.preparation(self.preprocess, self.cofactor, self.pca)
        settings["metric"] = _settings.metric(self.metric, self.metric_params)
        settings["perplexities"] = _settings.reals("perplexity", self.perplexity)
        settings["repulsion"] = _settings.choice(
            "method", self.method, ("auto", "exact", "barnes_hut", "fft")
        )
        settings["angle"] = _settings.real("angle", self.angle)
        schedule, stop = settings["schedule"], settings["schedule"]["stop"]
        override(schedule, "exaggeration", "early_exaggeration", self.early_exaggeration, float)
        override(
            schedule, "exaggeration_iterations", "early_exaggeration_iter", self.early_exaggeration_iter, int
        )
        override(schedule, "learning_rate", "learning_rate", self.learning_rate, float)
        override(schedule, "iterations", "max_iter", self.max_iter, int)
        override(stop, "gradient_norm", "min_grad_norm", self.min_grad_norm, float)
        override(stop, "patience", "n_iter_without_progress", self.n_iter_without_progress, int)

    @classmethod
    def _parameters(cls, settings: Settings) -> Settings:
        (metric, fields), schedule = _settings.variant(settings["metric"]), settings["schedule"]
        perplexities = settings["perplexities"]
        return {
            **_settings.preparation_parameters(settings["common"]["preparation"]),
            "metric": metric,
            "metric_params": fields,
            "perplexity": perplexities if len(perplexities) > 1 else perplexities[0],
            "method": settings["repulsion"],
            "angle": settings["angle"],
            "early_exaggeration": schedule["exaggeration"],
            "early_exaggeration_iter": schedule["exaggeration_iterations"],
            "learning_rate": schedule["learning_rate"] or "auto",
            "max_iter": schedule["iterations"],
            "min_grad_norm": schedule["stop"]["gradient_norm"],
            "n_iter_without_progress": schedule["stop"]["patience"],
        }

    def _adopt(self, *fitted: Any, **named: Any) -> Settings:
        about = super()._adopt(*fitted, **named)
        self.kl_divergence_ = about["divergence"]
        return about
