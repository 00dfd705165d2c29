"""Neighbors, and the scores of a map."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _batches, _core, _frames, _input, _labels, _settings, _time
from ._arrays import Floats, Matrix
from ._batches import Batch
from ._labels import Labels
from ._time import Time, Track
from ._watch import Watcher


def named_scores(scores: list[tuple[str, float | None]]) -> dict[str, float]:
    return {name: np.nan if score is None else score for name, score in scores}


def neighbors(
    X: Matrix,
    k: int,
    metric: str = "euclidean",
    *,
    search: _settings.Search = "auto",
    random_state: _settings.Seed = 42,
    n_jobs: int | None = None,
) -> tuple[NDArray[np.int32], Floats]:
    """Each sample's `k` nearest other samples, nearest first.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or AnnData, samples × features
    k : int
    metric : str, default="euclidean"
        Any metric of `TSNE`.
    search : {"auto", "exact", "approximate"}, default="auto"
        "auto" uses the exact search unless the approximate one is clearly faster.
    random_state : int, default=42
        The seed of the approximate search and of the order of ties.
    n_jobs : int or None, default=None
        How many threads to use; None for every core.

    Returns
    -------
    indices, distances : ndarray, samples × k
    """
    settings = _settings.space(metric=metric, search=search, random_state=random_state)
    data, count = _input.read(X, settings), _settings.integer("k", k, 1)
    with Watcher(n_jobs=n_jobs, data=data) as watcher:
        indices, distances = _core.neighbors(data, settings, count, watcher)
    return indices.view(np.int32), distances


def quality(
    X: Matrix,
    Y: ArrayLike | str,
    labels: Labels = None,
    metric: str = "euclidean",
    *,
    batch: Batch = None,
    preserve: Batch = None,
    time: Time = None,
    track: Track = None,
    k: int = 10,
    preprocess: _settings.Preprocess = None,
    cofactor: _settings.Cofactor = None,
    pca: int | None = None,
    random_state: _settings.Seed = 42,
    n_jobs: int | None = None,
) -> dict[str, float]:
    """Scores how faithful any tool's map Y is to X. The best score is 1, or 0 for `false_gaps`.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or AnnData, samples × features
    Y : array or DataFrame, samples × components, or a key of an AnnData's `obsm`
    labels : list, array or Series, or a column of an AnnData's `obs`, optional
        Each sample's class or measurement. None, NaN and the class -1 mean no label.
    batch, preserve : optional
        As in `fit`. X is then measured after the batch correction.
    time, track : optional
        As in `fit`. The scores of `labels` then hold out whole tracks, or blocks of a single one.
    metric, preprocess, cofactor, pca
        The space in which X is measured, as in `TSNE`. Distances in Y are Euclidean.
    k : int, default=10
        The size of a neighborhood.
    random_state : int, default=42
        The seed of the sample of rows that is scored when there are over 10,000.
    n_jobs : int or None, default=None
        How many threads to use; None for every core.

    Returns
    -------
    dict
        `neighbor_recall`: the share of a sample's true neighbors that are its neighbors in the map.
        `false_gaps`: the share of the links to true neighbors that cross empty space; lower is better.
        `trustworthiness`: whether neighbors in the map are near in X; about 0.5 by chance.
        `continuity`: whether neighbors in X are near in the map; about 0.5 by chance.
        `distance_correlation`, `distance_rank_correlation`: Pearson's r and Spearman's ρ of all distances.
        `label_accuracy`, with classes: how often the vote of a sample's neighbors in the map gives its label.
        `label_r2`, with measurements: the share of their variance that the neighbors' mean predicts.
        `batch_mixing`, with `batch`: how well the batches mix in the map, from 0 for apart to 1.
        A score that the input does not define, such as a correlation of equal distances, is NaN.
    """
    settings = _settings.space(
        metric=metric, preprocess=preprocess, cofactor=cofactor, pca=pca, random_state=random_state
    )
    roles, batch = _frames.with_role(X, _time.with_roles(X, _frames.NO_ROLES, time, track), "batch", batch)
    roles, preserve = _frames.with_role(X, roles, "preserve", preserve)
    data = _batches.attached(_input.read(X, settings, roles), batch, X, preserve)
    data = _time.attached(data, X, time, track)
    embedding = _input.coordinates(Y, X, data.index, "Y")
    column = None if labels is None else _labels.column(_input.labels(labels, X, data.index))
    with Watcher(n_jobs=n_jobs, data=data) as watcher:
        scores = _core.quality(data, embedding, column, settings, _settings.integer("k", k, 1), watcher)
    return named_scores(scores)
