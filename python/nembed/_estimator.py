"""What the three estimators share."""

import json
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _core, _input, _settings
from ._input import Floats, Ids, Labels, Matrix
from ._settings import Settings
from ._watch import Callback, Watcher, notice

if TYPE_CHECKING:
    from ._core import Graph

Init: TypeAlias = Literal["pca", "spectral", "random", "student_t"] | ArrayLike
Self = TypeVar("Self", bound="Estimator")

STARTS = ("pca", "spectral", "random", "student_t")

SHARED_PARAMETERS = """\
random_state : int, RandomState, Generator or None, default=42
        The seed. None draws a fresh one. A seed gives the same bits on any number of threads.
    n_jobs : int or None, default=None
        How many threads to use. None and -1 are every core that the process may use, -2 all but one.
    global_strength : float, default=0.0
        From 0 to 1, how strongly the map is pulled towards the PCA layout. About 0.15 keeps more of the
        large distances at little cost to neighborhoods.
    search : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found. "auto" is exact where that is about as quick.
    verbose : bool, default=False
        Show progress: a bar in a notebook or a terminal, a line per stage elsewhere.
    callback : callable or None, default=None
        Called as `callback(iteration, embedding)` during the descent. If it returns True, the fit ends
        with that map.
    callback_interval : int, default=10
        How many steps pass between calls of `callback`."""

PREPARATION_PARAMETERS = """\
preprocess : {"lognorm", "arcsinh"} or None, default=None
        A transform of the values, which `transform` repeats on new samples. "lognorm" scales each sample
        to the median depth and takes log(1 + x); "arcsinh" takes asinh(x / cofactor).
    cofactor : float, default=5.0
        The cofactor of "arcsinh".
    pca : int or None, default=None
        How many principal components to keep after `preprocess`. Sparse input stays sparse."""

SHARED_ATTRIBUTES = """\
embedding_ : ndarray of float32, samples × components
        The map. Copies of a row share a position.
    n_iter_ : int
        How many steps were taken.
    init_ : str
        The start that was really used: "pca", "spectral", "random", "student_t" or "given".
    timings_ : dict of str to float
        The seconds that each stage of the fit took. A model file does not hold them.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had names for its columns."""


class Placement(NamedTuple):
    """Where new samples lie on a fitted map, and what their neighbors say about them."""

    embedding: Floats
    """Samples × components."""
    novelty: Floats
    """Near 1 for a sample like the training data, and higher for a novel one."""
    labels: dict[str, NDArray[Any]]
    """For each column of the model's labels, each sample's label; None if no neighbor has one."""
    confidence: dict[str, Floats]
    """For each column, the share of the neighbors' vote that the label won."""


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A method's parameters, and once it is fitted, the engine's model."""

    _key: ClassVar[str]
    """The engine's name for the method."""
    _title: ClassVar[str]

    n_components: int
    init: Init
    random_state: _settings.Seed
    n_jobs: int | None
    global_strength: float
    search: _settings.Search
    verbose: int
    callback: Callback | None
    callback_interval: int

    _model: _core.Model
    embedding_: Floats
    n_iter_: int
    init_: str
    timings_: dict[str, float]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for marker, text in [
            ("{shared parameters}", SHARED_PARAMETERS),
            ("{preparation parameters}", PREPARATION_PARAMETERS),
            ("{shared attributes}", SHARED_ATTRIBUTES),
        ]:
            # From 3.13 on, Python strips a docstring's indentation.
            if cls.__doc__ and f"\n{marker}" in cls.__doc__:
                text = text.replace("\n    ", "\n")
            cls.__doc__ = cls.__doc__ and cls.__doc__.replace(marker, text)

    def fit(self: Self, X: Matrix, y: object = None) -> Self:
        """Maps X, and keeps what `transform` needs, a copy of the training data included.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame, samples × features
            With `metric="precomputed"`, a square matrix of distances or a sparse neighbor graph.
        y : ignored
        """
        return self._fit(X)

    def fit_transform(self, X: Matrix, y: object = None) -> Floats:
        """Maps X as `fit` does, and returns `embedding_`."""
        return self.fit(X, y).embedding_

    def transform(self, X: Matrix) -> Floats:
        """The positions of new samples on the fitted map, which does not move.

        A sample's position does not depend on the others that come with it, and a training sample gets
        its fitted position. Features are matched by name where both sides have names. With
        `metric="precomputed"`, a row of X holds the distances to the training samples.
        """
        return self.place(X).embedding

    def novelty(self, X: Matrix) -> Floats:
        """How unlike the training data each new sample is: near 1 for a typical one, higher for a novel one.

        It is the sample's mean dissimilarity to its neighbors, divided by theirs to their own.
        """
        return self.place(X).novelty

    def set_labels(self: Self, labels: Labels) -> Self:
        """Gives the fitted model the labels of its training samples, in place of any that it had.

        They do not change the map. `transfer_labels` and `place` hand them on; `save` stores them as text.

        Parameters
        ----------
        labels : list, array or Series, or a dict or DataFrame of several
            None and NaN mean no label.
        """
        check_is_fitted(self)
        encoded = {name: _input.encode(column) for name, column in _input.label_columns(labels).items()}
        columns = [(name, list(map(str, classes)), codes) for name, (classes, codes) in encoded.items()]
        self._model = self._model.with_labels(columns)
        self._classes = {name: classes for name, (classes, _) in encoded.items()}
        return self

    def transfer_labels(self, X: Matrix, column: str | None = None) -> tuple[NDArray[Any], Floats]:
        """Each new sample's label by the vote of its training neighbors, and the share of the vote that won.

        The model needs labels, from `set_labels` or from its file; `column` names one of several. A novel
        sample can win a confident vote, so read `novelty` as well. `place` gives both in one pass.
        """
        check_is_fitted(self)
        if not self._classes:
            raise ValueError("the model has no labels; call set_labels(labels) after fit")
        if column is not None or len(self._classes) > 1:
            column = _settings.choice("column", column or "", list(self._classes))
        placement, column = self.place(X), column or next(iter(self._classes))
        return placement.labels[column], placement.confidence[column]

    def place(self, X: Matrix) -> Placement:
        """The results of `transform`, `novelty` and `transfer_labels`, for the cost of one."""
        check_is_fitted(self)
        data = _input.table(X)
        known = hasattr(self, "feature_names_in_")
        names = data.feature_names if known else None
        if names is None and data.columns != self.n_features_in_:
            raise ValueError(
                f"X has {data.columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        if known and names is None:
            notice(
                "the map was fitted with feature names and X has none, so features are matched by position"
            )
        reordered = names is not None and names != self.feature_names_in_.tolist()
        with Watcher(self._title, self.n_jobs, self.verbose, None if reordered else data) as watcher:
            embedding, novelty, votes = self._model.place(data.values, names, watcher)
        placement = Placement(embedding, novelty, {}, {})
        for (name, classes), (codes, confidence) in zip(self._classes.items(), votes, strict=True):
            placement.labels[name], placement.confidence[name] = _decode(classes, codes), confidence
        return placement

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model for `nembed.load` and `nembed transform`. The file contains the training data.

        Unlike a pickle, it holds no code and loads in later versions. It appears whole or not at all.
        """
        check_is_fitted(self)
        _core.write(path, bytes(self._model))

    def _configure(self, settings: Settings) -> None:
        """Writes the method's own parameters into the engine's defaults."""
        raise NotImplementedError

    @classmethod
    def _parameters(cls, settings: Settings) -> Settings:
        """The inverse of `_configure`."""
        raise NotImplementedError

    def _defaults(self) -> Settings:
        return _settings.defaults(self._key)

    def _method(self) -> tuple[Settings, Floats | None]:
        """The engine's settings, and the layout to start from if one is given."""
        settings, layout = self._defaults(), None
        common = settings["common"]
        if not isinstance(self.init, str):
            common["start"], layout = "given", _input.coordinates(self.init, "init")
        elif self.init != "auto":
            common["start"] = _settings.choice("init", self.init, STARTS)
        common["dims"] = _settings.integer("n_components", self.n_components, 1, 1024)
        common["seed"] = _settings.seed(self.random_state)
        common["global_strength"] = _settings.real("global_strength", self.global_strength)
        common["search"] = _settings.search(self.search)
        self._configure(settings)
        return {self._key: settings}, layout

    def _fit(self: Self, X: Matrix, neighbors: tuple[Ids, Floats] | None = None) -> Self:
        (method, layout), data = self._method(), _input.table(X)
        watcher = Watcher(self._title, self.n_jobs, self.verbose, data, self.callback, self.callback_interval)
        with watcher:
            fitted = _core.fit(
                json.dumps(method), data.values, layout, neighbors, data.feature_names, watcher
            )
        self._adopt(*fitted[:3])
        self.timings_ = dict(fitted[3])
        return self

    def _adopt(self, model: _core.Model, history: str = "[]", graph: "Graph | None" = None) -> Settings:
        """Sets the fitted attributes, and returns the model's description."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        about: Settings = json.loads(model.describe())
        self._model, self._history, self._graph = model, history, graph
        self._used: Settings = about["method"][self._key]
        self._classes = {labels["name"]: labels["classes"] for labels in about["labels"]}
        self.embedding_ = model.map()
        self.n_iter_, self.init_, self.n_features_in_ = about["iterations"], about["start"], about["features"]
        self._n_features_out = self.embedding_.shape[1]
        if about["feature_names"] is not None:
            self.feature_names_in_ = np.array(about["feature_names"], dtype=object)
        return about

    def _watcher(self) -> Watcher:
        """The watcher for an attribute that is computed when it is asked for."""
        check_is_fitted(self)
        return Watcher(n_jobs=self.n_jobs)

    def _is_lazy(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def __dir__(self) -> list[str]:
        """Leaves out what is not yet computed: scikit-learn reads all that is listed to show an estimator."""
        ready = (name for name in object.__dir__(self) if name in vars(self) or not self._is_lazy(name))
        return [name for name in ready if hasattr(self, name)]

    def __getstate__(self) -> Settings:
        """Leaves out what can be computed again."""
        return {name: value for name, value in super().__getstate__().items() if not self._is_lazy(name)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        metric = str(getattr(self, "metric", "poisson"))
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = metric == "precomputed"
        tags.input_tags.positive_only = metric in ("hellinger", "poisson", "adjusted", "precomputed")
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _decode(classes: list[Any], codes: Ids) -> NDArray[Any]:
    plain = len(set(map(type, classes))) == 1 and isinstance(classes[0], int | float)
    if plain and (codes != _input.MISSING).all():
        return np.array(classes)[codes]
    return np.fromiter([*classes, None], dtype=object)[np.minimum(codes, len(classes))]
