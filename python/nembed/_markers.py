"""The features or words that set groups apart."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _input, _labels, _settings
from ._arrays import Ids, Matrix, Table, plain
from ._labels import Labels
from ._watch import Watcher


class _Levels(NamedTuple):
    feature: str | int
    score: float
    inside: float
    outside: float


class Marker(_Levels):
    """A feature that sets a group apart. It unpacks into its first four attributes, and `_asdict()` has all.

    Attributes
    ----------
    feature : str or int
        Its name, or its column if features have no names.
    score : float
        For counts and words, log2 of the rate ratio; otherwise the difference in standard deviations.
    inside, outside : float
        Its level in the group and in the other samples: for counts, the mean count at the mean depth;
        otherwise the mean.
    share_inside, share_outside : float
        The share of either side that has the feature: above zero, or for measurements above the overall mean.
    weight : float
        How much of the score counts for the rank: 1 if at least half of the group supports it, and 0 if one
        sample alone does. It is also lower for a rate ratio under four, and for a common word.
    """

    share_inside: float
    share_outside: float
    weight: float

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | vars(self)

    def __repr__(self) -> str:
        return f"Marker({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"


class Question(NamedTuple):
    """What is compared with what, as the engine's side reads it."""

    classes: list[str]
    codes: Ids
    groups: list[int]
    against: list[int]
    among: NDArray[np.bool_] | None
    top: int
    by: str


def explain(
    X: Matrix | Sequence[str],
    groups: Labels,
    *,
    group: Hashable | Sequence[Hashable] = None,
    against: Hashable | Sequence[Hashable] = None,
    where: ArrayLike | None = None,
    top: int | None = 10,
    by: Literal["auto", "features", "words"] = "auto",
    feature_names: Sequence[str] | None = None,
    preprocess: _settings.Preprocess = None,
    cofactor: _settings.Cofactor = None,
    n_jobs: int | None = None,
) -> dict[Any, list[Marker]]:
    """For each group, the features or words that set it apart from the other samples, strongest first.

    Counts are scored by Poisson rate ratio and other values by standardized difference. A score counts
    in full only if most of the group supports it. The ranking describes the groups; it is no test.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or AnnData, samples × features, or a list of texts
    groups : list, array or Series, or a column of an AnnData's `obs`
        Each sample's group; None, NaN and -1 mean none. For a Boolean mask, read the result at `True`.
    group : class or list of classes, optional
        The groups whose markers are wanted. By default all.
    against : class or list of classes, optional
        What each group is compared with. By default all other samples.
    where : Boolean mask, optional
        The samples that take part.
    top : int or None, default=10
        How many features to list for each group; None for all.
    by : {"auto", "features", "words"}, default="auto"
        "auto" ranks the words of a table's texts if its features are an embedding or have no names.
        "words" also takes counts for those of words, where their names do not show it.
    feature_names : list of str, optional
        By default X's own.
    preprocess, cofactor
        The scale of the features, as in `TSNE`. By default the one that suits the values.
    n_jobs : int or None, default=None
        How many threads to use; None for every core.

    Returns
    -------
    dict
        A list of `Marker` for each group.
    """
    settings = _settings.space(preprocess=preprocess or "auto", cofactor=cofactor)
    subject = _texts(X) or _named(_input.read(X, settings), feature_names)
    table = subject if isinstance(subject, Table) else None
    if table is None and (
        by == "features" or any(own is not None for own in (feature_names, preprocess, cofactor))
    ):
        raise ValueError("X is a list of texts, which has words and no features to name, scale or rank")
    index = table.index if table else getattr(X, "index", None) if hasattr(X, "iloc") else None
    classes, codes = _labels.encode(_input.labels(groups, X, index))
    count = 2**32 if top is None else _settings.integer("top", top, 1)
    chosen, others = _codes("group", group, classes), _codes("against", against, classes)
    question = Question(list(map(str, classes)), codes, chosen, others, _mask(where, index), count, by)
    with Watcher(n_jobs=n_jobs, data=table) as watcher:
        found, words = _core.explain(subject, settings, question, watcher)
    given = table.feature_names if table and feature_names is None else feature_names
    names = words if words is not None else None if given is None else list(given)
    return {
        classes[own["label"]]: [_marker(names, **one) for one in own["markers"]] for own in json.loads(found)
    }


def _marker(names: Sequence[str] | None, feature: int, **numbers: float) -> Marker:
    levels = (numbers.pop(name) for name in _Levels._fields[1:])
    marker = Marker(feature if names is None else names[feature], *levels)
    vars(marker).update({name: numbers[name] for name in Marker.__annotations__})
    return marker


def _texts(X: Any) -> list[str] | None:
    """X as texts, if it is a list or a column of them. A missing one is empty."""
    if not isinstance(X, list | tuple) and len(getattr(X, "shape", ())) != 1:
        return None
    cells = list(X)
    if not any(isinstance(cell, str) for cell in cells):
        return None
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _named(table: Table, names: Sequence[str] | None) -> Table:
    if names is not None and len(names) != table.columns:
        raise ValueError(f"there are {len(names)} feature names for {table.columns} features")
    return table if names is None else replace(table, feature_names=list(map(str, names)))


def _codes(name: str, given: Any, classes: list[Any]) -> list[int]:
    """Clusters are numbers or their digits, depending on where they were stored, and either is taken."""
    wanted = [] if given is None else [given] if np.isscalar(given) else list(given)
    if given is not None and not wanted:
        raise ValueError(f"{name} must name at least one class")
    spelled = list(map(str, classes))
    return [
        classes.index(one) if one in classes else spelled.index(_settings.choice(name, str(one), spelled))
        for one in wanted
    ]


def _mask(where: ArrayLike | None, index: Any) -> NDArray[np.bool_] | None:
    if where is None:
        return None
    mask = np.asarray(_input.joined(where, index, "where", needs_all=True))
    if mask.dtype != bool or mask.ndim != 1:
        raise TypeError("where must hold True or False for each sample")
    return plain(mask, np.bool_)
