"""UMAP."""

from functools import cached_property
from typing import Any

from . import _graph, _peers, _settings
from ._estimator import Estimator, Init
from ._input import Matrix
from ._settings import Settings, integer, real
from ._watch import Callback, notice


class UMAP(Estimator):
    """Uniform manifold approximation and projection, with the parameters of umap-learn's `UMAP`.

    Parameters
    ----------
    n_neighbors : int, default=15
        The size of a neighborhood, the sample itself included.
    n_components : int, default=2
        The map's dimension.
    metric : str, default="euclidean"
        "euclidean", "cosine", "correlation", "manhattan", "hellinger", "poisson", "adjusted" or
        "precomputed".
    metric_kwds : dict or None, default=None
        `{"epsilon": ...}` for "poisson".
    n_epochs : int or None, default=None
        How many steps to take. None chooses by the number of samples.
    learning_rate : float, default=1.0
        A factor on the step size.
    init : {"spectral", "pca", "random"} or array, default="spectral"
        The initial layout. An array of samples × components is centered and scaled to a width of 10.
    min_dist : float, default=0.1
        How close points may sit in the map.
    spread : float, default=1.0
        The scale of the map's kernel.
    set_op_mix_ratio : float, default=1.0
        From the fuzzy intersection (0) to the fuzzy union (1) of the two directions of an edge.
    local_connectivity : float, default=1.0
        How many neighbors are fully connected to each sample.
    repulsion_strength : float, default=1.0
        A factor on the repulsion.
    negative_sample_rate : int, default=5
        Repelling pairs per attracting pair.
    a, b : float or None, default=None
        The map's kernel, 1 / (1 + a d^(2b)). Give both or neither; they replace `min_dist` and `spread`.
    precomputed_knn : tuple, sparse matrix or None, default=None
        The training samples' neighbors: `(indices, distances)` in any order, with or without each sample
        itself and with -1 for a gap, or a sparse matrix of distances. `transform` still searches by `metric`.
    {preparation parameters}
    {shared parameters}

    Attributes
    ----------
    {shared attributes}
    graph_ : sparse matrix, samples × samples
        The fuzzy graph.
    """

    _key, _title = "umap", "UMAP"

    @_peers.explaining(_peers.UMAP)
    def __init__(
        self,
        n_neighbors: int = 15,
        n_components: int = 2,
        metric: str = "euclidean",
        metric_kwds: dict[str, float] | None = None,
        *,
        n_epochs: int | None = None,
        learning_rate: float = 1.0,
        init: Init = "spectral",
        min_dist: float = 0.1,
        spread: float = 1.0,
        set_op_mix_ratio: float = 1.0,
        local_connectivity: float = 1.0,
        repulsion_strength: float = 1.0,
        negative_sample_rate: int = 5,
        a: float | None = None,
        b: float | None = None,
        precomputed_knn: Any = None,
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
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.metric = metric
        self.metric_kwds = metric_kwds
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.init = init
        self.min_dist = min_dist
        self.spread = spread
        self.set_op_mix_ratio = set_op_mix_ratio
        self.local_connectivity = local_connectivity
        self.repulsion_strength = repulsion_strength
        self.negative_sample_rate = negative_sample_rate
        self.a = a
        self.b = b
        self.precomputed_knn = precomputed_knn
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

    def fit(self, X: Matrix, y: object = None) -> "UMAP":
        """Maps X, and keeps what `transform` needs, a copy of the training data included.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame, samples × features
            With `metric="precomputed"`, a square matrix of distances or a sparse neighbor graph.
        y : ignored
            It gets a warning, because umap-learn would make a supervised map.
        """
        if y is not None:
            notice("y is not used: nembed's UMAP is unsupervised, unlike umap-learn's fit(X, y)")
        wanted = integer("n_neighbors", self.n_neighbors, 2) - 1
        return self._fit(X, _graph.neighbor_lists(self.precomputed_knn, wanted))

    @cached_property
    def graph_(self) -> Any:
        """The fuzzy graph. The first copy of a row has its edges, and the others an edge to the first."""
        watcher = self._watcher()
        return _graph.between_samples(self._graph or self._model.graph(watcher), copy_weight=1.0)

    def _configure(self, settings: Settings) -> None:
        settings["common"]["preparation"] = _settings.preparation(self.preprocess, self.cofactor, self.pca)
        settings["metric"] = _settings.metric(self.metric, self.metric_kwds)
        settings |= {name: real(name, getattr(self, name)) for name in _REALS}
        settings |= {name: integer(name, getattr(self, name)) for name in _INTEGERS}
        _settings.override(settings, "epochs", "n_epochs", self.n_epochs, int)
        if (self.a is None) != (self.b is None):
            raise ValueError("a and b must be given together, or both be None")
        if self.a is not None:
            settings["curve"] = [real("a", self.a), real("b", self.b)]

    @classmethod
    def _parameters(cls, settings: Settings) -> Settings:
        metric, fields = _settings.variant(settings["metric"])
        return {
            **_settings.preparation_parameters(settings["common"]["preparation"]),
            **{name: settings[name] for name in _REALS + _INTEGERS},
            "metric": metric,
            "metric_kwds": fields,
            "n_epochs": settings["epochs"],
            "a": settings["curve"][0],
            "b": settings["curve"][1],
        }


_REALS = (
    "learning_rate",
    "min_dist",
    "spread",
    "set_op_mix_ratio",
    "local_connectivity",
    "repulsion_strength",
)
_INTEGERS = ("n_neighbors", "negative_sample_rate")
