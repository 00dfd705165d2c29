"""UMAP."""

from functools import cached_property
from typing import Any

from . import _arrays, _graph, _peers, _settings
from ._arrays import Floats, Matrix
from ._batches import Batch
from ._estimator import Estimator
from ._frames import Names
from ._labels import Labels
from ._parameters import UmapParameters
from ._time import Time, Track


@_peers.accepting(_peers.UMAP)
class UMAP(UmapParameters, Estimator):
    """Uniform manifold approximation and projection, with the parameters of umap-learn's `UMAP`.

    Parameters
    ----------
    {parameters}
    metric_kwds : dict or None, default=None
        The metric's own parameters, such as `epsilon`, in umap-learn's form.
    precomputed_knn : tuple, sparse matrix or None, default=None
        The training samples' neighbors: `(indices, distances)` in any order, with or without each sample
        itself and with -1 for a gap, or a sparse matrix of distances. `transform` still searches by `metric`.

    Attributes
    ----------
    {attributes}
    graph_ : sparse matrix, samples × samples
        The fuzzy graph.
    """

    _title = "UMAP"

    def fit(
        self,
        X: Matrix,
        y: object = None,
        ensure_all_finite: bool | str = True,
        *,
        batch: Batch = None,
        preserve: Batch = None,
        time: Time = None,
        track: Track = None,
        features: Names = None,
        labels: Names = None,
    ) -> "UMAP":
        """Maps X, and keeps what `transform` needs, a point for each sample included.

        Parameters
        ----------
        X : array, sparse matrix, table or AnnData, samples × features
            A pandas, polars or Arrow table is read as the command reads a file, and may have gaps.
            With `metric="precomputed"`, a square matrix of distances or a sparse neighbor graph.
        y : list, array or Series, optional
            Classes or numbers that guide the map. None, NaN and the class -1 mean no label. With a table or
            an AnnData, text names one of its columns.
        ensure_all_finite : ignored
            It turns off a check in umap-learn. Here infinity is always an error, and so is NaN in an array.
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
        wanted = _settings.integer("n_neighbors", self.n_neighbors, 2) - 1
        return self._fit(
            X,
            y,
            _graph.neighbor_lists(self.precomputed_knn, wanted),
            batch,
            features,
            labels,
            preserve,
            (time, track),
        )

    def fit_transform(
        self,
        X: Matrix,
        y: object = None,
        ensure_all_finite: bool | str = True,
        *,
        batch: Batch = None,
        preserve: Batch = None,
        time: Time = None,
        track: Track = None,
        features: Names = None,
        labels: Names = None,
    ) -> Any:
        """Maps X as `fit` does, and returns `embedding_`, or with `output_dens` that and the two radii."""
        return Estimator.fit_transform(
            self,
            X,
            y,
            batch=batch,
            preserve=preserve,
            time=time,
            track=track,
            features=features,
            labels=labels,
        )

    def transform(
        self,
        X: Matrix,
        ensure_all_finite: bool | str = True,
        *,
        batch: Batch = None,
        time: Time = None,
        track: Track = None,
    ) -> Floats:
        """The positions of new samples on the fitted map, as in `TSNE.transform`."""
        return Estimator.transform(self, X, batch=batch, time=time, track=track)

    def update(
        self,
        X: Matrix,
        ensure_all_finite: bool | str = True,
        *,
        labels: Labels = None,
        batch: Batch = None,
        any_values: bool = False,
    ) -> "UMAP":
        """Lets new samples join the map while the old ones stay where they are, as in `TSNE.update`."""
        return super().update(X, labels=labels, batch=batch, any_values=any_values)

    def inverse_transform(self, X: Matrix) -> Floats:
        """The features of a typical sample at each position of X: a weighted mean of the samples nearby.

        Preprocessing is undone. Log-normalized counts come back at the median depth, and features that the
        map did not compare are NaN. Far from every sample, the result is that of the map's nearest edge.
        """
        watcher = self._watcher()
        return self._model.inverse(_arrays.coordinates(X, "X"), watcher)

    @cached_property
    def graph_(self) -> Any:
        """The fuzzy graph. Among equal rows, the first has all the edges, and the others link to it."""
        watcher = self._watcher()
        return _graph.matrix(*self._model.graph(self._graph, watcher))
