"""From what users pass to the few array layouts that the engine borrows. The input is never changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _lazy

if TYPE_CHECKING:
    from ._core import Blocks, Frame, Values

Matrix: TypeAlias = Any
"""Samples × features: whatever NumPy reads as a 2-D array, a sparse matrix, a table or an AnnData."""
Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.uint32]

MISSING = 2**32 - 1
"""The engine's code for no label, and an index that is no neighbor."""


@dataclass(frozen=True)
class Table:
    """Checked input."""

    values: "Values | Frame | Blocks"
    rows: int
    columns: int
    feature_names: list[str] | None
    index: Any
    """The samples' names as a pandas index, or None."""
    feature_aliases: list[str] | None = None
    variable: list[bool] | None = None
    """Which features are marked as highly variable."""
    is_graph: bool = False
    """Whether the values are the weights of a graph between the samples."""
    is_expression: bool = False
    """Whether the values are an AnnData's own measurements, and not something derived from them."""
    batch: list[tuple[str, Any]] | None = None
    """The columns that divide the samples into batches."""
    preserve: list[tuple[str, Any]] | None = None
    """The columns of the condition that the batch correction leaves."""
    watched: tuple[list[tuple[str, Any]], int] | None = None
    """Labels that the batch correction may mix, and how many of the first the user gave."""
    target: tuple[str, Any] | None = None
    """The name and the values of what is to guide the map."""
    timing: tuple[Any, Any] = (None, None)
    """The columns that say when each sample was taken, and in which track."""


def plain(values: Any, dtype: type[np.generic]) -> NDArray[Any]:
    """An aligned array of `dtype` in C order; the same memory if `values` is one."""
    return np.require(values, dtype, ["C", "A", "E"])


def table(X: Matrix, features: Sequence[int] | None = None) -> Table:
    """X as a matrix, in which every column is a feature, or those at the places `features`."""
    if _lazy.is_lazy(X):
        return Table(*_lazy.blocks(X, features, values), None, None)
    if features is not None:
        X = (X if hasattr(X, "tocsr") else np.asarray(X))[:, features]
    names, index = None, None
    if hasattr(X, "columns"):
        for name, dtype in zip(X.columns, getattr(X, "dtypes", ()), strict=False):
            if getattr(dtype, "kind", "f") in "mM" or str(dtype) == "category":
                raise ValueError(f"column {name!r} is not numeric; drop it, or pass it as labels")
        names = list(X.columns) if all(isinstance(name, str) for name in X.columns) else None
        index = getattr(X, "index", None)
    held = values(X)
    rows, columns = (len(held[1]) - 1, held[0]) if isinstance(held, tuple) else held.shape
    return Table(held, rows, columns, names, index)


def values(X: Matrix) -> "Values":
    """Borrows C-ordered floats and tidy CSR matrices of float32; converts anything else."""
    if isinstance(X, str | bytes) or not (
        sp.issparse(X) or hasattr(X, "__array__") or isinstance(X, Sequence)
    ):
        raise TypeError(
            f"X must be an array, a sparse matrix, a DataFrame or an AnnData, not {type(X).__name__}"
        )
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    if isinstance(X, np.matrix):
        X = np.asarray(X)
    # The engine looks for NaN and infinity, since it can say where they are.
    X = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    return _sparse(X) if sp.issparse(X) else _dense(X)


def has_names(index: Any) -> bool:
    """Whether `index` is pandas', and does more than count the rows."""
    if not hasattr(index, "equals"):
        return False
    return index.dtype.kind not in "iu" or not np.array_equal(index, np.arange(len(index)))


def _dense(X: NDArray[Any]) -> "Values":
    if X.dtype.kind in "mM":
        raise TypeError(f"X must hold numbers, not {X.dtype}")
    exact = np.can_cast(X.dtype, np.float32) or (
        X.dtype.kind in "iu" and -(2**24) <= X.min() <= X.max() <= 2**24
    )
    return plain(X, np.float32 if exact else np.float64)


def _sparse(X: Any) -> "Values":
    # SciPy's own `astype` would first tidy the caller's matrix in place.
    values, indices = X.data[: X.nnz], X.indices[: X.nnz]
    if values.dtype.kind == "f" and values.itemsize > 4 and values.size:
        size = max(abs(values.min()), abs(values.max()))
        if 0 < size < 1e-30 or 1e38 < size < np.inf:
            raise ValueError(
                f"sparse input is held as float32, which cannot take values near {size:.0e}; rescale X"
            )
    indices = indices.view(np.uint32) if indices.dtype == np.int32 else indices
    return (
        X.shape[1],
        plain(X.indptr, np.uint64),
        plain(indices, np.uint32),
        plain(values, np.float32),
    )


def coordinates(Y: Any, name: str) -> Floats:
    """A map, samples × components."""
    if not (hasattr(Y, "__array__") or isinstance(Y, list | tuple)):
        raise TypeError(f"{name} must be an array of samples × components, not {type(Y).__name__}")
    Y = np.asarray(Y) if isinstance(Y, np.matrix) else Y
    return plain(check_array(Y, ensure_all_finite=False, input_name=name), np.float32)
