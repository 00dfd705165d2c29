"""What the three estimators share."""

import json
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _batches, _core, _docs, _frames, _input, _labels, _placement, _settings, _sheets, _target, _time
from ._arrays import MISSING, Floats, Ids, Matrix, Table
from ._batches import Batch
from ._clusters import COLUMNS, LEVELS, Clusters, Found, Level, Training
from ._frames import Names, Roles
from ._labels import Labels
from ._parameters import Init, Shared
from ._placement import FALSE_ALARMS, Placement
from ._settings import Settings
from ._time import Time, Track
from ._watch import Watcher, notice

Self = TypeVar("Self", bound="Estimator")
About: TypeAlias = dict[str, Any]
"""Everything in a model but its long arrays."""


class Mixing(NamedTuple):
    """How well batches mix, from 0 for batches that are apart to 1 for perfect mixing."""

    before: float
    after: float


class Estimator(Shared, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A method's parameters, and once it is fitted, the engine's model."""

    _title: ClassVar[str]

    n_components: int
    init: Init

    _model: _core.Model
    _index: Any
    _classes: dict[str, list[Any]]
    _training: Training | None = None
    embedding_: Floats
    n_iter_: int
    init_: str
    timings_: dict[str, float]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    mixing_: Mixing
    smoothing_: float
    clusters_: Clusters

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.__doc__ = _docs.complete(cls, cls._key)

    def fit(
        self: Self,
        X: Matrix,
        y: object = None,
        *,
        batch: Batch = None,
        preserve: Batch = None,
        time: Time = None,
        track: Track = None,
        features: Names = None,
        labels: Names = None,
    ) -> Self:
        """Maps X, and keeps what `transform` needs, a point for each sample included.

        Parameters
        ----------
        X : array, sparse matrix, table or AnnData, samples × features
            A pandas, polars or Arrow table is read as the command reads a file, and may have gaps.
            An AnnData gives its `X`, or its raw counts to p-SNE and to `preprocess="lognorm"`.
            With `metric="precomputed"`, a square matrix of distances or a sparse neighbor graph.
        y : list, array or Series, optional
            Classes or numbers that guide the map, if `target_weight` is set. None, NaN and the class -1 mean
            no label. With a table or an AnnData, text names one of its columns.
        batch : list, array or Series, or a dict or DataFrame of several, optional
            Each sample's batch. Batch effects are corrected. With a table or an AnnData, one or several
            names of its columns.
        preserve : as `batch`, optional
            A condition that the correction must leave, such as a treatment. Batches are then compared only
            within a condition. Both may also be a sheet, with a row for each class of another column.
        time : list, array or Series, or "rows", optional
            When each sample was taken, or "rows" for the order of the rows. Dates count in seconds. Counts
            are then smoothed within each track, as `smoothing` says. Text may name a column of X.
        track : list, array or Series, optional
            Each sample's trial or subject. Without `time`, the samples of a track are in order.
        features : name or list of names, optional
            The only columns of a table that are features. A column of text gives a 0/1 feature for each of
            its classes. By default they are the columns of measurements, or a column of vectors. Of an
            AnnData they are names in `var_names`, and by default all but an assay's controls.
        labels : name or list of names, optional
            The columns of a table that `place` hands on to new samples, and that are then no features. By
            default it is the first column with a few classes.
        """
        return self._fit(X, y, None, batch, features, labels, preserve, (time, track))

    def fit_transform(
        self,
        X: Matrix,
        y: object = None,
        *,
        batch: Batch = None,
        preserve: Batch = None,
        time: Time = None,
        track: Track = None,
        features: Names = None,
        labels: Names = None,
    ) -> Any:
        """Maps X as `fit` does, and returns `embedding_`, or with `output_dens` that and the two radii."""
        self.fit(
            X, y, batch=batch, preserve=preserve, time=time, track=track, features=features, labels=labels
        )
        return (self.embedding_, self.rad_orig_, self.rad_emb_) if self.output_dens else self.embedding_

    def transform(self, X: Matrix, *, batch: Batch = None, time: Time = None, track: Track = None) -> Floats:
        """The positions of new samples on the fitted map, which does not move.

        A sample's position does not depend on the others that come with it, and a training sample gets
        its fitted position. Features are matched by name where both sides have names. With
        `metric="precomputed"`, a row of X holds the distances to the training samples.

        `batch` is given as in `fit`, or as one name for all of X, and corrects batch effects first. The
        effect of a batch that the model has not seen is estimated from X, so the positions of that batch's
        samples do depend on each other. Without `batch`, a corrected model takes its own columns from a table
        or an AnnData, or else corrects each sample as the known batch that it is most like.

        If the model's counts were smoothed in time, give the `time` and any `track` of X as in `fit`. A
        sample's position then depends on its neighbors in time.
        """
        data, watcher = self._read_new(X, batch, (time, track))
        with watcher:
            return self._model.transform(data, watcher)

    def novelty(self, X: Matrix, *, batch: Batch = None, time: Time = None, track: Track = None) -> Floats:
        """How unlike the training data each new sample is: near 1 for a typical one, higher for a novel one.

        It is a local outlier factor: the sample's mean dissimilarity to its nearest training samples,
        divided by the average of that quantity among those training samples.
        """
        data, watcher = self._read_new(X, batch, (time, track))
        with watcher:
            return self._model.place(data, False, None, watcher)[1]

    def cluster(self, resolution: float | None = None, *, level: Level = "default") -> NDArray[np.int64]:
        """Clusters the neighbor graph, and returns each sample's cluster. The largest is number 0.

        Three nested levels become the model's labels "cluster", "cluster_coarse" and "cluster_fine", so new
        samples get all three. `clusters_.table()` describes every cluster.

        Parameters
        ----------
        resolution : float, optional
            Gives one level of plain Leiden clusters, and more of them at a higher value. By default a split
            stands only if it holds on held-out samples, so pure noise is one cluster.
        level : {"coarse", "default", "fine"}, default="default"
            The level to return: lineages, types or states.
        """
        if _settings.choice("level", level, LEVELS) != "default" and resolution is not None:
            raise ValueError("a resolution gives only one level; leave out either level or resolution")
        watcher = self._watcher()
        # Another level of the latest clusters needs no more work.
        found = self.clusters_._found if hasattr(self, "clusters_") else None
        if found is None or found.resolution != resolution:
            training = self._training or Training(self._options())
            found = Found(self._model, self._graph, resolution, training, self.n_jobs)
        with watcher:
            engine = found.engine(watcher)
        found.model = self._model = engine.labeled(self._model)
        levels = {own[0]: own for own in engine.levels()}
        self._classes = {name: classes for name, classes in self._classes.items() if name not in COLUMNS}
        for _, column, _, is_island, _ in sorted(levels.values(), key=lambda own: COLUMNS.index(own[1])):
            self._classes[column] = list(range(len(is_island)))
        _, _, codes, is_island, modularity = levels[level]
        self.clusters_ = Clusters(np.bincount(codes), np.array(is_island), modularity)
        self.clusters_._found = found
        return codes.astype(np.int64)

    def set_labels(self: Self, labels: Labels) -> Self:
        """Gives the fitted model the labels of its training samples, in place of any that it had.

        They do not change the map. `transfer_labels` and `place` hand them on; `save` stores them as text.

        Parameters
        ----------
        labels : list, array or Series, or a dict or DataFrame of several
            None and NaN mean no label. An index is matched to the training samples' names, if they had any.
        """
        check_is_fitted(self)
        given = {
            name: _input.joined(column, self._index, "labels")
            for name, column in _labels.label_columns(labels).items()
        }
        encoded = {name: _labels.encode(column) for name, column in given.items()}
        columns = [(name, list(map(str, classes)), codes) for name, (classes, codes) in encoded.items()]
        self._model = self._model.with_labels(columns)
        self._classes = {name: classes for name, (classes, _) in encoded.items()}
        if hasattr(self, "clusters_"):
            self.clusters_._found.model = self._model
        if hasattr(self, "mixing_"):
            _core.notice_erased(self._model, _sheets.readable(list(given.items())), self._watcher())
        return self

    def transfer_labels(
        self,
        X: Matrix,
        column: str | None = None,
        *,
        batch: Batch = None,
        time: Time = None,
        track: Track = None,
    ) -> tuple[NDArray[Any], Floats]:
        """Each new sample's label by the vote of its training neighbors, and the confidence in that label.

        The model needs labels, from `set_labels` or from its file; `column` names one of several. The
        confidence is the chance that the label is right, as in `place`.
        """
        check_is_fitted(self)
        if not self._classes:
            raise ValueError("the model has no labels; call set_labels(labels) after fit")
        if column is None and list(self._classes) == COLUMNS:
            column = COLUMNS[0]
        if column is not None or len(self._classes) > 1:
            column = _settings.choice("column", column or "", list(self._classes))
        placement, column = (
            self.place(X, batch=batch, time=time, track=track),
            column or next(iter(self._classes)),
        )
        return placement.labels[column], placement.confidence[column]

    def place(
        self,
        X: Matrix,
        *,
        batch: Batch = None,
        time: Time = None,
        track: Track = None,
        any_values: bool = False,
        false_alarms: float = FALSE_ALARMS,
    ) -> Placement:
        """The results of `transform`, `novelty` and `transfer_labels`, and which samples are novel.

        The other samples of X are evidence for `is_novel` and the confidence, so place all of them in one
        call. There is a warning if novel samples form a group.

        Parameters
        ----------
        any_values : bool, default=False
            Allows normalized values on a map of raw counts, or raw counts on a map of normalized values.
        false_alarms : float, default=0.05
            The share of ordinary samples that may be called novel.
        """
        data, watcher = self._read_new(X, batch, (time, track))
        with watcher:
            found = self._model.place(data, any_values, _placement.rate(false_alarms), watcher)
        embedding, novelty, is_novel, (summary, has_group), votes = found
        if has_group:
            notice(summary)
        placement = Placement(embedding, novelty, {}, {})
        placement.is_novel, placement.summary = is_novel, summary
        for (name, classes), (codes, confidence) in zip(self._classes.items(), votes, strict=True):
            placement.labels[name], placement.confidence[name] = _decode(classes, codes), confidence
        return placement

    def update(
        self: Self, X: Matrix, *, labels: Labels = None, batch: Batch = None, any_values: bool = False
    ) -> Self:
        """Lets new samples join the map. The old ones stay where they are, and come first in `embedding_`.

        Unlike in `transform`, the new samples attract each other, so a new kind forms an island of its own.
        They become training samples. X and `batch` are as for `transform`, and the model learns a new batch.

        Parameters
        ----------
        labels : list, array or Series, or a dict or DataFrame of several, optional
            The new samples' labels, as in `set_labels`, which may have new classes. With a table or an
            AnnData, one or several names of its columns. They continue the model's column of the same name,
            or its only one. Without them, the new samples have no labels.
        """
        data, watcher = self._read_new(X, batch, roles=Roles(labels=_placement.column_names(labels, X)))
        given = _placement.given_columns(labels, X, data.index)
        columns = [(name, _labels.column(column)) for name, column in given.items()]
        with watcher:
            model = self._model.updated(data, columns, any_values, watcher)
        earlier, index = self._classes, self._index
        self._adopt(model, self._history)
        self._classes = {
            name: _placement.typed(
                texts, earlier.get(name, []), {name: given[name]} if name in given else given
            )
            for name, texts in self._classes.items()
        }
        if _input.has_names(index) and _input.has_names(data.index):
            self._index = index.append(data.index)
        return self

    @cached_property
    def latent_(self) -> Floats:
        """The coordinates in which each sample's neighbors were found, after any batch correction."""
        watcher = self._watcher()
        if self._used.get("metric") == "precomputed":
            raise AttributeError("a map of precomputed distances has no latent_")
        return _core.latent(self._model, watcher)

    @cached_property
    def _radii_(self) -> tuple[Floats, Floats]:
        watcher = self._watcher()
        return self._model.radii(watcher)

    @cached_property
    def rad_orig_(self) -> Floats:
        """The logarithm of each sample's mean squared distance to its neighbors."""
        return self._radii_[0]

    @cached_property
    def rad_emb_(self) -> Floats:
        """The logarithm of each sample's mean squared distance in the map to those same neighbors."""
        return self._radii_[1]

    def _read_new(
        self,
        X: Matrix,
        batch: Batch,
        timing: tuple[Time, Track] = (None, None),
        roles: Roles = _frames.NO_ROLES,
    ) -> tuple[Table, Watcher]:
        """The values of new samples, and the watcher of the work on them."""
        check_is_fitted(self)
        batch = _batches.implied(self._model, X) if batch is None else batch
        roles, batch = _frames.with_role(X, _time.with_roles(X, roles, *timing), "batch", batch)
        data = (
            _frames.table(X, roles, self._model)
            if _frames.is_frame(X)
            else _input.table(X, self._takes_counts, self._model)
        )
        is_by_name = hasattr(self, "feature_names_in_") and data.feature_names is not None
        # The engine would refuse it too, but not in the words that scikit-learn's checks look for.
        if not is_by_name and data.columns not in self._widths:
            raise ValueError(
                f"X has {data.columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        data = _time.attached(_batches.attached(data, batch, X), X, *timing)
        return data, Watcher(self._title, self.n_jobs, self.verbose, data)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model for `nembed.load` and `nembed transform`. It holds a point for each sample.

        Unlike a pickle, it holds no code and loads in later versions. A failed save leaves no partial file.
        """
        check_is_fitted(self)
        self._model.save(path)

    def _options(self) -> Settings:
        """The parameters as options."""
        given = {name: getattr(self, name) for name in _settings.table(self._key)}
        of_metric = getattr(self, "metric_params", getattr(self, "metric_kwds", None))
        if not isinstance(self.init, str):
            del given["init"]
        return _settings.settings(self._key, given, of_metric)

    def _read(self, X: Matrix, roles: Roles = _frames.NO_ROLES) -> tuple[Settings, Table]:
        """The settings, and the values of X that they take."""
        settings = self._options()
        data = _input.read(X, settings, roles)
        if not isinstance(self.init, str):
            settings = settings._replace(layout=_input.coordinates(self.init, X, data.index, "init"))
        return settings, data

    def _fit(
        self: Self,
        X: Matrix,
        y: object = None,
        neighbors: tuple[Ids, Floats] | None = None,
        batch: Batch = None,
        features: Names = None,
        labels: Names = None,
        preserve: Batch = None,
        timing: tuple[Time, Track] = (None, None),
    ) -> Self:
        roles = _time.with_roles(X, Roles(_frames.listed(features), _frames.listed(labels)), *timing)
        roles, batch = _frames.with_role(X, roles, "batch", batch)
        roles, preserve = _frames.with_role(X, roles, "preserve", preserve)
        if isinstance(y, str) and _frames.is_frame(X):
            target = None if self.target_weight is None else y
            roles, y = roles._replace(labels=list(dict.fromkeys([*roles.labels, y])), target=target), None
        settings, data = self._read(X, roles)
        data = _batches.watching(_batches.attached(data, batch, X, preserve), X, y)
        data = _time.attached(data, X, *timing)
        if y is not None and self.target_weight is not None:
            data = _target.guided(data, y, X)
        watcher = Watcher(self._title, self.n_jobs, self.verbose, data, self.callback, self.callback_interval)
        with watcher:
            fitted = _core.fit(settings, data, neighbors, watcher)
        self._adopt(*fitted[:3])
        self.timings_, self._index = dict(fitted[3]), data.index
        self._training = Training(settings, X, data, roles)
        return self

    def _adopt(self, model: _core.Model, history: str = "[]", graph: "_core.Graph | None" = None) -> About:
        """Sets the fitted attributes, and returns the model's description."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        about: About = json.loads(model.describe())
        self._model, self._history, self._graph = model, history, graph
        self._used: dict[str, Any] = about["options"]
        self._index = self._training = None
        self._selected, self._takes_counts = about["selected"], about["takes_counts"]
        self._classes = {labels["name"]: labels["classes"] for labels in about["labels"]}
        self.embedding_ = model.map()
        self.n_iter_, self.init_, self.n_features_in_ = about["iterations"], about["start"], about["features"]
        self._widths = (about["features"], about["features"] + about["left_out"])
        self._n_features_out = self.embedding_.shape[1]
        if about["mixing"] is not None:
            self.mixing_ = Mixing(*about["mixing"])
        if about["smoothing"] is not None:
            self.smoothing_ = about["smoothing"]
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

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out what can be computed again."""
        return {name: value for name, value in super().__getstate__().items() if not self._is_lazy(name)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        metric = str(getattr(self, "metric", "poisson"))
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = metric == "precomputed"
        tags.input_tags.positive_only = _core.needs_non_negative(metric)
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _decode(classes: list[Any], codes: Ids) -> NDArray[Any]:
    plain = len(set(map(type, classes))) == 1 and isinstance(classes[0], int | float)
    if plain and (codes != MISSING).all():
        return np.array(classes)[codes]
    return np.fromiter([*classes, None], dtype=object)[np.minimum(codes, len(classes))]
