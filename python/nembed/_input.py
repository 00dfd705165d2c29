"""X in any of its forms, and what is joined to its samples."""

from collections.abc import Sequence, Sized
from typing import Any

from . import _anndata, _arrays, _core, _frames, _settings, _sheets
from ._arrays import Floats, Matrix, Table
from ._arrays import has_names as has_names
from ._frames import NO_ROLES, Roles
from ._watch import notice


def table(
    X: Matrix,
    takes_counts: bool = False,
    purpose: _settings.Settings | _core.Model | None = None,
    features: Sequence[str] = (),
) -> Table:
    """An AnnData gives its `X`, or with `takes_counts` its raw counts wherever it has them.

    It gives the `features` that are named, or else all but the controls that `purpose` has no use for.
    """
    if isinstance(X, Table):
        return X
    if _frames.is_frame(X):
        return _frames.table(X, NO_ROLES, None)
    if _anndata.is_anndata(X):
        layer = _anndata.counts_layer(X) if takes_counts else None
        return _anndata.table(X, layer, features=features or _anndata.measured(X, layer, purpose))
    return _arrays.table(X)


def read(X: Matrix, settings: _settings.Settings, roles: Roles = NO_ROLES) -> Table:
    """The values of X that `settings` take."""
    if _frames.is_frame(X):
        return _frames.table(X, roles, settings)
    if roles.labels or (roles.features and not _anndata.is_anndata(X)):
        raise TypeError(
            "features and labels name columns of X, which must then be a table such as a DataFrame"
        )
    return table(X, _core.takes_counts(settings), settings, roles.features)


def labels(given: Any, X: Matrix, index: Any, name: str = "labels") -> Any:
    """`given` in the order of the samples. Text names a column of an AnnData's `obs`. It may be a sheet."""
    if isinstance(given, str) and _anndata.is_anndata(X):
        return X.obs[_settings.choice(name, given, list(X.obs.columns))]
    return joined(_sheets.expanded(given, X, name), index, name)


def check_length(column: Any, rows: int, name: str) -> None:
    if not isinstance(column, Sized):
        raise ValueError(f"{name} takes a value for each sample, not {column!r}")
    if len(column) != rows:
        raise ValueError(f"{name} has {len(column)} values for {rows} samples; give one for each")


def coordinates(given: Any, X: Matrix, index: Any, name: str) -> Floats:
    """A map in the order of the samples. Text names an entry of an AnnData's `obsm`."""
    if isinstance(given, str) and _anndata.is_anndata(X):
        given = X.obsm[_settings.choice(name, given, list(X.obsm))]
    return _arrays.coordinates(joined(given, index, name, needs_all=True), name)


def joined(given: Any, index: Any, name: str, needs_all: bool = False) -> Any:
    """A Series or DataFrame matched by its index to the samples', where neither only counts the rows."""
    own: Any = given.index if hasattr(given, "iloc") else None
    if not (has_names(own) and has_names(index)) or own.equals(index):
        return given
    try:
        rows, note = _core.join(list(map(str, index)), list(map(str, own)), needs_all)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if note:
        notice(f"{name}: {note}")
    if None in rows:
        notice(f"{name} has no row for {rows.count(None)} of the samples")
    return given.reset_index(drop=True).reindex([-1 if row is None else row for row in rows]).set_axis(index)
