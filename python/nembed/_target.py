"""`y`, as the target of a supervised map."""

import dataclasses
from typing import Any

import numpy as np

from . import _input, _labels
from ._arrays import Matrix, Table, plain


def guided(data: Table, y: Any, X: Matrix) -> Table:
    """`data`, which was read from X, with `y` as its target. Text names a column of an AnnData's `obs`."""
    y = _input.labels(y, X, data.index)
    if len(getattr(y, "columns", ())) == 1:
        y = y.iloc[:, 0]
    name = getattr(y, "name", None)
    return dataclasses.replace(data, target=("y" if name is None else str(name), _values(y)))


def _values(y: Any) -> Any:
    """Several columns are numbers."""
    shape = np.asarray(y).shape
    if len(shape) == 2 and shape[1] > 1:
        try:
            return plain(y, np.float64)
        except (TypeError, ValueError):
            raise ValueError("y must be one column of classes, or numbers") from None
    return _labels.column(y)
