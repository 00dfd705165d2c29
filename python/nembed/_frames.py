"""The columns of a pandas, polars or Arrow table, for the code that gives a file's columns their roles.

None of the three is imported. Each is known by its attributes, and hands over its columns through NumPy.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core, _labels
from ._arrays import Matrix, Table
from ._settings import Settings
from ._watch import notice

Names: TypeAlias = Hashable | Sequence[Hashable]
"""The name of a column, several, or None."""
Cells: TypeAlias = str | tuple[NDArray[np.float64], list[int]] | _labels.Column
"""NumPy's letter for a kind of numbers, the elements and the lengths of lists, or else classes."""
_Leaf: TypeAlias = tuple[str, NDArray[Any], bool]
"""A column, or a field of a struct as in Parquet: its name, its cells, and whether they are categories."""

_NUMBERS = "biufc"


class Columns(NamedTuple):
    """A table, with its columns of numbers side by side."""

    cells: list[tuple[str, Cells]]
    numbers: "_core.Values"
    is_named: bool
    sample_names: list[str] | None


class Roles(NamedTuple):
    """The columns that the user has given a role."""

    features: Sequence[str] = ()
    labels: Sequence[str] = ()
    batch: Sequence[str] = ()
    preserve: Sequence[str] = ()
    target: str | None = None
    others: Sequence[str] = ()


NO_ROLES = Roles()


def is_frame(X: object) -> bool:
    return any(hasattr(X, name) for name in ("iloc", "get_columns", "num_rows")) and hasattr(X, "columns")


def with_role(X: Matrix, roles: Roles, role: str, given: Any) -> tuple[Roles, Any]:
    """`roles` with what was `given` for `role`, if that names columns of X, and what is then left of it."""
    wanted = [given] if isinstance(given, str) else given
    are_names = isinstance(wanted, list | tuple) and all(isinstance(name, str) for name in wanted)
    if are_names and 0 < len(set(wanted)) == len(wanted) and set(wanted) <= set(names(X)):
        change: dict[str, Any] = {role: wanted}
        return roles._replace(**change), None
    return roles, given


def listed(given: Names) -> list[str]:
    if given is None:
        return []
    return [str(name) for name in np.atleast_1d(np.asarray(given, dtype=object))]


def table(X: Matrix, roles: Roles, purpose: Settings | _core.Model | None) -> Table:
    """X as the input of a fit with these settings, or as new samples for this model."""
    index = X.index if hasattr(X, "iloc") else None
    cells, numbers = _pandas(X) if hasattr(X, "iloc") else _columnar(X)
    is_named = any(isinstance(name, str) for name in names(X))
    # The columns of a matrix of distances may go by the rows' numbers.
    has_names = index is not None and (_arrays.has_names(index) or len(X) == len(cells))
    sample_names = list(map(str, X.index)) if has_names else None
    columns = Columns(cells, numbers, is_named, sample_names)
    if isinstance(purpose, _core.Model):
        frame = purpose.read_frame(columns, roles)
    else:
        frame = _core.read_frame(columns, roles, purpose)
    rows, features, feature_names, notes = frame.describe()
    for note in notes:
        notice(note)
    return Table(frame, rows, features, feature_names, index)


def names(X: Matrix) -> list[Hashable]:
    """The names of a table's columns; none for any other X."""
    if not is_frame(X):
        return []
    return list(X.column_names if hasattr(X, "num_rows") else X.columns)


def _pandas(X: Any) -> tuple[list[tuple[str, Cells]], "_core.Values"]:
    kinds = [dtype.kind for dtype in X.dtypes]
    cells = [
        (str(name), kind if kind in _NUMBERS else _others(X.iloc[:, place]))
        for place, (name, kind) in enumerate(zip(X.columns, kinds, strict=True))
    ]
    places = [place for place, kind in enumerate(kinds) if kind in _NUMBERS]
    # scikit-learn refuses repeated names, which a file may have.
    numbers = X.copy(deep=False) if len(places) == len(kinds) else X.iloc[:, places]
    numbers.columns = range(len(places))
    return cells, _matrix(numbers if places else None, len(X))


def _columnar(X: Any) -> tuple[list[tuple[str, Cells]], "_core.Values"]:
    """The columns of polars and of Arrow, but for those in which Arrow keeps pandas' index."""
    if hasattr(X, "get_columns"):
        columns = [leaf for column in X.get_columns() for leaf in _polars(column.name, column)]
    else:
        index = (X.schema.pandas_metadata or {}).get("index_columns", [])
        named = zip(X.column_names, X.columns, strict=True)
        columns = [leaf for name, column in named if name not in index for leaf in _arrow(name, column)]
    cells: list[tuple[str, Cells]] = []
    numbers = []
    for name, values, is_categorical in columns:
        if is_categorical:
            classes, codes = _labels.encode(values)
            cells.append((name, (list(map(str, classes)), codes, True)))
        elif values.ndim == 1 and values.dtype.kind in _NUMBERS:
            cells.append((name, values.dtype.kind))
            numbers.append(values)
        else:
            cells.append((name, _others(values)))
    return cells, _matrix(np.column_stack(numbers) if numbers else None, len(X))


def _polars(name: str, column: Any) -> Iterator[_Leaf]:
    if str(column.dtype).startswith("Struct"):
        for field in column.struct.unnest().get_columns():
            yield from _polars(f"{name}.{field.name}", field)
    else:
        yield name, column.to_numpy(), str(column.dtype).startswith(("Categorical", "Enum"))


def _arrow(name: str, column: Any) -> Iterator[_Leaf]:
    if str(column.type).startswith("struct"):
        for field, child in zip(column.type, column.flatten(), strict=True):
            yield from _arrow(f"{name}.{field.name}", child)
    else:
        yield name, np.asarray(column), str(column.type).startswith("dictionary")


def _matrix(numbers: Matrix | None, rows: int) -> "_core.Values":
    return np.empty((rows, 0), np.float32) if numbers is None else _arrays.values(numbers)


def _others(column: Any) -> Cells:
    """A column that NumPy does not hold as numbers."""
    if hasattr(column, "cat"):
        return _labels.column(column)
    cells = np.asarray(column)
    first = next((cell for cell in cells if not _is_missing(cell)), None)
    if isinstance(first, list | tuple | np.ndarray):
        try:
            lists = [np.array([] if _is_missing(cell) else cell, np.float64).ravel() for cell in cells]
            return np.concatenate(lists), list(map(len, lists))
        except (TypeError, ValueError):
            pass  # Lists of anything but numbers are text.
    classes, codes = _labels.encode([None if _is_missing(cell) else str(cell) for cell in cells])
    return classes, codes, False


def _is_missing(cell: Any) -> bool:
    return not isinstance(cell, np.ndarray) and _labels._is_missing(cell)
