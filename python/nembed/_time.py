"""When each sample was taken, and in which track."""

import dataclasses
from typing import Any, TypeAlias

import numpy as np

from . import _anndata, _frames, _input, _labels
from ._arrays import Matrix, Table
from ._frames import Roles

Time: TypeAlias = Any
"""A number or a date for each sample, the name of a column of X, or "rows" for the order of the rows."""
Track: TypeAlias = Any
"""A name or a whole number for each sample, the name of a column of X, or a sheet."""

ROWS = "rows"


def with_roles(X: Matrix, roles: Roles, time: Time, track: Track) -> Roles:
    """`roles` with the columns of a table that `time` and `track` name, which are no features."""
    return roles._replace(
        others=[one for one in (time, track) if isinstance(one, str) and one in _frames.names(X)]
    )


def attached(data: Table, X: Matrix, time: Time, track: Track) -> Table:
    """`data`, the values of X, with its times and tracks."""
    if time is None and track is None:
        return data
    return dataclasses.replace(data, timing=columns(X, data.index, data.rows, time, track))


def columns(X: Matrix, index: Any, rows: int, time: Time, track: Track) -> tuple[Any, Any]:
    """The two columns for so many `rows`, as the engine's side reads them."""
    return _column(time, X, index, rows, "time"), _column(track, X, index, rows, "track")


def _column(given: Any, X: Matrix, index: Any, rows: int, option: str) -> _labels.Column | None:
    if given is None:
        return None
    if isinstance(given, str) and given in _frames.names(X):
        given = X[given]
    elif isinstance(given, str) and (option, given) == ("time", ROWS):
        given = np.arange(rows)
    elif isinstance(given, str) and not _anndata.is_anndata(X):
        raise ValueError(f"{option}: X has no column {given!r}; give a value for each sample")
    given = _input.labels(given, X, index, option)
    _input.check_length(given, rows, option)
    if option == "time" and getattr(getattr(given, "dtype", None), "tz", None) is not None:
        given = np.asarray(given, dtype="datetime64[ns]")
    if option == "time" and (dates := np.asarray(given)).dtype.kind in "mM":
        # Seconds since the earliest keep the precision that seconds since 1970 would lose.
        given = (dates - np.sort(dates)[:1]) / np.timedelta64(1, "s")
    return _labels.column(given)
