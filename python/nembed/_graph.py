"""Neighbor lists on their way to the engine, and affinity graphs on their way back."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from ._arrays import MISSING, Floats, Ids, plain


def neighbor_lists(given: Any, wanted: int) -> tuple[Ids, Floats] | None:
    """Reads umap-learn's `(indices, distances[, index])`, of at least `wanted` others, or a sparse graph."""
    if sp.issparse(given):
        return _padded(given.tocsr())
    if given is None or (isinstance(given, tuple | list) and all(part is None for part in given)):
        return None
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise TypeError("precomputed_knn must be (indices, distances) or a sparse matrix of distances")
    indices, distances = np.asarray(given[0]), plain(given[1], np.float32)
    if indices.dtype.kind not in "iu":
        raise TypeError(f"the indices of precomputed_knn must be integers, not {indices.dtype}")
    if indices.ndim != 2 or indices.shape != distances.shape or not indices.size:
        raise ValueError(
            f"precomputed_knn needs two tables of the same shape, not {indices.shape} and {distances.shape}"
        )
    rows = len(indices)
    if indices.max() >= rows:
        raise ValueError(
            f"precomputed_knn has the index {indices.max()} for {rows} samples; mark a gap with -1"
        )
    others = int((indices != np.arange(rows)[:, None]).sum(axis=1).max())
    if others < min(wanted, rows - 1):
        raise ValueError(
            f"precomputed_knn has {others} neighbors besides the sample itself; "
            f"give {wanted}, or set n_neighbors={others + 1}"
        )
    return plain(indices, np.uint32), distances


def _padded(graph: Any) -> tuple[Ids, Floats]:
    if graph.shape[0] != graph.shape[1]:
        raise ValueError(f"a neighbor graph must be square, not {graph.shape}")
    lengths = np.diff(graph.indptr)
    present = np.arange(lengths.max(initial=1)) < lengths[:, None]
    indices, distances = np.full(present.shape, MISSING, np.uint32), np.zeros(present.shape, np.float32)
    indices[present], distances[present] = graph.indices[: graph.nnz], graph.data[: graph.nnz]
    return indices, distances


def matrix(offsets: NDArray[np.uint64], indices: Ids, values: Floats) -> Any:
    """A graph from the engine as a sparse matrix, which shares its memory."""
    side = len(offsets) - 1
    return sp.csr_matrix((values, indices.view(np.int32), offsets.view(np.int64)), (side, side))
