"""Neighbors, the scores of a map, and the features that set groups apart."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _input, _settings
from ._input import Floats, Labels, Matrix
from ._settings import Settings
from ._watch import Watcher

SCORES = (
    "neighbor_recall",
    "trustworthiness",
    "continuity",
    "distance_correlation",
    "distance_rank_correlation",
    "label_accuracy",
)


def space(metric: object, k: object, random_state: object, preparation: Settings | None = None) -> Settings:
    """The engine's settings for the space in which neighbors are found and maps are judged."""
    settings = _settings.defaults("quality")
    settings["metric"], settings["neighbors"] = _settings.metric(metric), _settings.integer("k", k, 1)
    settings["seed"], settings["preparation"] = (
        _settings.seed(random_state),
        preparation or settings["preparation"],
    )
    return settings


def named_scores(scores: Settings, labeled: bool) -> dict[str, float]:
    names = SCORES if labeled else SCORES[:-1]
    return {name: np.nan if scores[name] is None else scores[name] for name in names}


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
    X : array, sparse matrix or DataFrame, samples × features
    k : int
    metric : str, default="euclidean"
        Any metric of `TSNE`.
    search : {"auto", "exact", "approximate"}, default="auto"
        "auto" is exact where that is about as quick.
    random_state : int, default=42
        The seed of the approximate search and of the order of ties.
    n_jobs : int or None, default=None
        How many threads to use; None for every core.

    Returns
    -------
    indices, distances : ndarray, samples × k
    """
    settings, effort, data = space(metric, k, random_state), _settings.search(search), _input.table(X)
    with Watcher(n_jobs=n_jobs, data=data) as watcher:
        indices, distances = _core.neighbors(data.values, json.dumps(settings), json.dumps(effort), watcher)
    return indices.view(np.int32), distances


def quality(
    X: Matrix,
    Y: ArrayLike,
    labels: Labels = None,
    metric: str = "euclidean",
    *,
    k: int = 10,
    preprocess: _settings.Preprocess = None,
    cofactor: float = _settings.COFACTOR,
    pca: int | None = None,
    random_state: _settings.Seed = 42,
    n_jobs: int | None = None,
) -> dict[str, float]:
    """How faithful the map Y, from any tool, is to X. Higher is better, and 1 is the most.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame, samples × features
    Y : array, samples × components
    labels : list, array or Series, optional
        Each sample's class. None and NaN mean no label.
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
        `trustworthiness`: whether neighbors in the map are near in X; about 0.5 by chance.
        `continuity`: whether neighbors in X are near in the map; about 0.5 by chance.
        `distance_correlation`, `distance_rank_correlation`: Pearson's r and Spearman's ρ of all distances.
        `label_accuracy`, with labels: how often the vote of a sample's neighbors in the map gives its label.
        A score that the input does not define, such as a correlation of equal distances, is NaN.
    """
    settings = space(metric, k, random_state, _settings.preparation(preprocess, cofactor, pca))
    data, embedding = _input.table(X), _input.coordinates(Y, "Y")
    codes = None if labels is None else _input.encode(labels)[1]
    with Watcher(n_jobs=n_jobs, data=data) as watcher:
        scores = _core.quality(data.values, embedding, codes, json.dumps(settings), watcher)
    return named_scores(json.loads(scores), labels is not None)


class Marker(NamedTuple):
    """A feature that sets a group apart."""

    feature: str | int
    """Its name, or its column if features have no names."""
    score: float
    """For counts, log2 of the rate ratio; otherwise the difference in standard deviations."""
    inside: float
    """Its level in the group: for counts, the mean count at the mean depth; otherwise the mean."""
    outside: float
    """Its level in all other samples."""


def explain(
    X: Matrix,
    groups: Labels,
    *,
    top: int | None = 10,
    feature_names: Sequence[str] | None = None,
    n_jobs: int | None = None,
) -> dict[Any, list[Marker]]:
    """For each group, the features that set it apart from all other samples, most telling first.

    Counts are ranked by Poisson rate ratio and other values by standardized difference, as by the lasso of
    `plot`'s page. The ranking describes the groups; it is no test of significance.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame, samples × features
    groups : list, array or Series
        Each sample's group. For a Boolean mask, read the result at `True`.
    top : int or None, default=10
        How many features to list for each group; None for all.
    feature_names : list of str, optional
        By default a DataFrame's columns.
    n_jobs : int or None, default=None
        How many threads to use; None for every core.
    """
    data, (classes, codes) = _input.table(X), _input.encode(groups)
    given = data.feature_names if feature_names is None else list(feature_names)
    names: Sequence[str | int] = range(data.columns) if given is None else given
    if len(names) != data.columns:
        raise ValueError(f"there are {len(names)} feature names for {data.columns} features")
    count = data.columns if top is None else _settings.integer("top", top, 1)
    with Watcher(n_jobs=n_jobs, data=data) as watcher:
        explanation = json.loads(_core.explain(data.values, codes, count, watcher))
    return {
        classes[group["label"]]: [Marker(names[own.pop("feature")], **own) for own in group["markers"]]
        for group in explanation["groups"]
    }
