"""The result of placing new samples, and the labels that an update is given."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _anndata, _frames, _input, _labels, _settings
from ._arrays import Floats, Matrix
from ._labels import Labels

FALSE_ALARMS = 0.05


class _Fields(NamedTuple):
    embedding: Floats
    novelty: Floats
    labels: dict[str, NDArray[Any]]
    confidence: dict[str, Floats]


class Placement(_Fields):
    """Where new samples lie on a fitted map, and what their neighbors say about them.

    It unpacks as `embedding, novelty, labels, confidence`.

    Attributes
    ----------
    embedding : array, samples × components
    novelty : array
        Near 1 for a sample like the training data, and higher for a novel one.
    is_novel : array of bool
        Whether each sample seems to be of a kind that the model lacks.
    summary : str
        How many samples are novel, and whether they form a group.
    labels : dict of arrays
        For each column of the model's labels, each sample's label; None if no neighbor has one.
    confidence : dict of arrays
        For each column, the chance that the label is right.
    """

    is_novel: NDArray[np.bool_]
    summary: str


def rate(false_alarms: object) -> float:
    if not isinstance(false_alarms, Real):
        raise TypeError(f"false_alarms must be a number, such as {FALSE_ALARMS}, not {false_alarms!r}")
    return float(false_alarms)


def column_names(labels: Labels, X: Matrix) -> list[str]:
    """The columns of X that `labels` names. There are none if it holds the labels themselves."""
    if not (_anndata.is_anndata(X) or _frames.is_frame(X)):
        return []
    known = list(X.obs.columns if _anndata.is_anndata(X) else getattr(X, "column_names", X.columns))
    if isinstance(labels, str):
        return [_settings.choice("labels", labels, known)]
    is_text = isinstance(labels, list | tuple) and all(isinstance(name, str) for name in labels)
    return list(labels) if is_text and len(set(labels) & set(known)) == len(labels) else []


def given_columns(labels: Labels, X: Matrix, index: Any) -> dict[str, Labels]:
    """Each column of `labels`, in the order of X's samples, whose names are `index`."""
    if names := column_names(labels, X):
        return {name: (X.obs if _anndata.is_anndata(X) else X)[name] for name in names}
    columns = {} if labels is None else _labels.label_columns(labels)
    return {name: _input.joined(column, index, "labels") for name, column in columns.items()}


def typed(texts: list[str], earlier: list[Any], given: dict[str, Labels]) -> list[Any]:
    """A column's classes after an update, which the model has as `texts`, in the types that they came in."""
    if earlier and all(isinstance(value, str) for value in earlier):
        return texts
    values = {}
    for value in (value for column in given.values() for value in _labels.encode(column)[0]):
        # Gaps make floats of a column of integers.
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        values[str(whole)] = values[str(value)] = whole
    return [*earlier, *(values.get(text, text) for text in texts[len(earlier) :])]
