"""Maps of Dask arrays: fit on all rows, or fit on a sample and place the rest block by block.

    model = nembed.dask.fit(nembed.PSNE(), X)

    model = nembed.dask.fit(nembed.UMAP(), X, n_samples=1_000_000)
    Y = nembed.dask.transform(model, X).compute()

X is a Dask array of samples × features, with NumPy or SciPy sparse blocks. This needs `nembed[dask]`.
"""

import copy
from typing import Any, TypeVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from . import _lazy, _settings
from ._arrays import Floats, Matrix
from ._estimator import Estimator

try:
    import dask
    import dask.array as da
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "nembed.dask needs Dask: pip install 'nembed[dask]'", name=error.name
    ) from error

__all__ = ["fit", "novelty", "transform"]

Fitted = TypeVar("Fitted", bound=Estimator)


def fit(estimator: Fitted, X: "da.Array", n_samples: int | None = None, **columns: Any) -> Fitted:
    """Fits `estimator` on all rows of X, or on `n_samples` rows that its `random_state` draws.

    This process learns the space from a sample. The workers of the current `distributed.Client` then
    reduce their blocks to points, and only those come here. That holds for p-SNE of cells, and with `pca`.
    Otherwise the points are the rows themselves. The map is that of `estimator.fit` in memory.

    `columns` are the arguments of `estimator.fit` with a value for each row, such as `batch`.
    `estimator.sample_indices_` lists the rows that were fitted, in order.
    """
    X = _by_rows(X)
    if np.isnan(X.shape[0]):
        X = X.copy().compute_chunk_sizes()
    rows = np.arange(X.shape[0])
    if n_samples is not None and _settings.integer("n_samples", n_samples, 2) < X.shape[0]:
        if getattr(estimator, "metric", None) == "precomputed":
            raise ValueError("a sample of rows cannot be taken from precomputed distances; give the data")
        generator = np.random.default_rng(_settings.seed(estimator.random_state))
        rows = np.sort(generator.choice(X.shape[0], n_samples, replace=False, shuffle=False))
        parts = np.split(rows, np.searchsorted(rows, np.cumsum(X.chunks[0])[:-1]))
        places = [own - start for own, start in zip(parts, np.cumsum([0, *X.chunks[0][:-1]]), strict=True)]
        blocks = (
            da.from_delayed(dask.delayed(_take)(block, own), (own.size, X.shape[1]), meta=X._meta)
            for block, own in zip(X.to_delayed().ravel(), places, strict=True)
            if own.size
        )
        X = da.concatenate(list(blocks))
        columns = {name: _sampled(column, rows) for name, column in columns.items()}
    estimator.fit(X, **columns)
    estimator.sample_indices_ = rows
    return estimator


def transform(estimator: Estimator, X: "da.Array", *, n_jobs: int | None = 1) -> "da.Array":
    """The lazy positions of X's rows on a fitted map, equal to those of `estimator.transform`.

    The model is one node of the task graph, so each worker gets it, and builds its index, once. `n_jobs` is
    the number of threads in each task.
    """
    X, model = _by_rows(X), _shared(estimator, n_jobs)
    dims = estimator.embedding_.shape[1]
    meta = np.empty((0, dims), np.float32)
    return X.map_blocks(
        _place, model, "embedding", chunks=(X.chunks[0], (dims,)), meta=meta, dtype=meta.dtype
    )


def novelty(estimator: Estimator, X: "da.Array", *, n_jobs: int | None = 1) -> "da.Array":
    """The lazy `estimator.novelty` of X's rows, computed as `transform` is."""
    X, model, meta = _by_rows(X), _shared(estimator, n_jobs), np.empty(0, np.float32)
    return X.map_blocks(_place, model, "novelty", drop_axis=1, meta=meta, dtype=meta.dtype)


def _by_rows(X: "da.Array") -> "da.Array":
    if not isinstance(X, da.Array):
        raise TypeError(f"X must be a Dask array, not {type(X).__name__}")
    if X.ndim != 2:
        raise ValueError(f"X must be samples × features, not {X.ndim}-D")
    return _lazy.by_rows(X)


def _sampled(column: Any, rows: Any) -> Any:
    if isinstance(column, dict):
        return {name: _sampled(own, rows) for name, own in column.items()}
    if column is None or isinstance(column, str):
        return column
    return column.iloc[rows] if hasattr(column, "iloc") else np.asarray(column)[rows]


def _shared(estimator: Estimator, n_jobs: int | None) -> Any:
    check_is_fitted(estimator)
    lean = copy.copy(estimator).set_params(n_jobs=n_jobs, verbose=False, callback=None, init="auto")
    lean._graph = lean._index = None
    if hasattr(lean, "precomputed_knn"):
        lean.precomputed_knn = None
    # Unlike scattered data, a node of the graph outlives the worker that held it.
    return dask.delayed(lean, traverse=False)


def _take(block: Matrix, rows: Any) -> Matrix:
    return _rows(block)[rows]


def _rows(block: Matrix) -> Matrix:
    return block.tocsr() if hasattr(block, "tocsr") else block


def _place(block: Matrix, estimator: Estimator, result: str) -> Floats:
    if block.shape[0] == 0:
        return np.empty((0, estimator.embedding_.shape[1]) if result == "embedding" else 0, np.float32)
    return estimator.transform(_rows(block)) if result == "embedding" else estimator.novelty(_rows(block))
