"""Sheets: tables with a row for each class of a column, in place of a value for each sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _anndata, _core, _labels
from ._arrays import Matrix
from ._watch import notice


def classes_of(X: Matrix) -> dict[str, Any]:
    """The columns of an AnnData's `obs`, or of a pandas table, that may hold classes."""
    table = X.obs if _anndata.is_anndata(X) else X
    if not hasattr(table, "iloc") or not table.columns.is_unique:
        return {}
    # Whole numbers are a table's measurements as a rule, and there may be thousands of them.
    kinds = "ObSUiu" if table is not X else "ObSU"
    return {str(name): table[name] for name, dtype in table.dtypes.items() if dtype.kind in kinds}


def expanded(given: Any, X: Matrix, name: str, known: Mapping[str, Any] | None = None) -> Any:
    """`given` with a row for each sample, if it is a sheet of a column of X or of the `known` ones.

    A sheet is a DataFrame, a Series whose index has the classes, or a dict from classes to values.
    """
    is_lookup = isinstance(given, Mapping) and len(given) > 0 and all(map(np.isscalar, given.values()))
    rows = getattr(X, "shape", (None,))[0]
    if not is_lookup and (not hasattr(given, "iloc") or len(given) == rows):
        return given
    import pandas as pd

    source = pd.Series(given, name=name) if is_lookup else given
    table = source.to_frame() if source.ndim == 1 else source
    has_key = not isinstance(table.index, pd.RangeIndex) or table.index.name is not None
    keys = [(str(table.index.name or ""), table.index.to_series())] if has_key else []
    columns = {**classes_of(X), **(known or {})}
    try:
        found = _core.join_sheet(
            readable([*keys, *((str(heading), table[heading]) for heading in table)]),
            readable(list(columns.items())),
        )
    except ValueError as error:
        if rows is None or 2 * len(table) >= rows:
            return given
        raise ValueError(f"{name}: {error}") from None
    if found is None:
        return given
    places, key, note = found
    if None in places:
        notice(f"{name}: {note}")
    if key >= len(keys):
        source = table.drop(columns=table.columns[key - len(keys)])
        source = source.iloc[:, 0] if source.shape[1] == 1 else source
    chosen = source.reset_index(drop=True).reindex([-1 if place is None else place for place in places])
    return chosen.reset_index(drop=True)


def readable(columns: list[tuple[str, Any]]) -> list[tuple[str, _labels.Column]]:
    """The named `columns` as the engine's side reads them, without those that hold lists or the like."""
    found = []
    for name, column in columns:
        try:
            found.append((name, _labels.column(column)))
        except (TypeError, ValueError):
            continue
    return found
