"""The batches whose differences are taken out, and the condition that is left."""

import dataclasses
from typing import Any, TypeAlias

from . import _anndata, _core, _frames, _input, _labels, _sheets
from ._arrays import Matrix, Table

Batch: TypeAlias = Any
"""A value for each sample, a dict or DataFrame of several such columns, or a sheet. With an AnnData, one or
several names of columns of `obs`. Otherwise one name, which all the samples share."""


def attached(data: Table, batch: Batch, X: Matrix, preserve: Batch = None) -> Table:
    """`data`, the values of X, with the columns of `batch` and of `preserve`."""
    if isinstance(preserve, str) and not _anndata.is_anndata(X):
        raise ValueError(f"preserve: X has no column {preserve!r}; give each sample's condition")
    batches = _columns(data, batch, X, "batch", {})
    conditions = _columns(data, preserve, X, "preserve", batches)
    return dataclasses.replace(data, batch=_encoded(batches), preserve=_encoded(conditions))


def watching(data: Table, X: Matrix, y: Any = None) -> Table:
    """`data` with `y` and the columns of an AnnData, so that a fit can say if its correction mixes them."""
    if data.batch is None and not _frames.is_frame(X):
        return data
    given = []
    if y is not None:
        try:
            y = _input.labels(y, X, data.index)
        except ValueError:
            # A fit that is not supervised takes any `y`, as scikit-learn's transformers do.
            y = None
        given = _sheets.readable([(str(getattr(y, "name", None) or "y"), y)])
    others = _sheets.readable(list(_sheets.classes_of(X).items())) if _anndata.is_anndata(X) else []
    return dataclasses.replace(data, watched=(given + others, len(given)))


def implied(model: _core.Model, X: Matrix) -> list[str] | None:
    """The columns that `model` was corrected for, if X has them all."""
    names = _core.batch_columns(model)
    is_there = names and set(names) <= set(X.obs if _anndata.is_anndata(X) else _frames.names(X))
    return names if is_there else None


def _columns(data: Table, given: Batch, X: Matrix, option: str, known: dict[str, Any]) -> dict[str, Any]:
    unnamed = "batch" if option == "batch" else "condition"
    if given is None:
        return {}
    if _anndata.is_anndata(X) and _are_names(given, X):
        names = [given] if isinstance(given, str) else given
        columns = {name: _input.labels(name, X, data.index, option) for name in names}
    elif isinstance(given, str):
        columns = {unnamed: [given] * data.rows}
    elif _is_table(given, data.rows):
        several = given.T if hasattr(given, "T") else given
        columns = {f"{unnamed} {place}": column for place, column in enumerate(several)}
    else:
        columns = _labels.label_columns(_sheets.expanded(given, X, unnamed, known), unnamed)
    joined = {name: _input.joined(column, data.index, option) for name, column in columns.items()}
    for column in joined.values():
        _input.check_length(column, data.rows, option)
    return joined


def _encoded(columns: dict[str, Any]) -> list[tuple[str, Any]] | None:
    return [(name, _labels.column(column)) for name, column in columns.items()] or None


def _are_names(batch: Batch, adata: Any) -> bool:
    is_list = isinstance(batch, list | tuple) and all(isinstance(name, str) for name in batch)
    return isinstance(batch, str) or (is_list and (len(batch) != adata.n_obs or set(batch) <= set(adata.obs)))


def _is_table(batch: Batch, rows: int) -> bool:
    """Whether `batch` is an array of several columns, or a list of them."""
    if isinstance(batch, list | tuple):
        return 0 < len(batch) != rows and all(
            hasattr(item, "__len__") and not isinstance(item, str) for item in batch
        )
    return getattr(batch, "ndim", 1) == 2 and not hasattr(batch, "columns")
