"""Matrices that are not in memory: those of a backed or lazy AnnData, memory maps, and Dask arrays."""

import mmap
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Convert = Callable[[Any], "_core.Values"]

BLOCK_VALUES = 1 << 22
"""About how many values are read at once."""
FIRST_ROWS = 64
"""How many rows are read before their length is known."""
SHORT_GAP = 256
"""Rows that lie so near each other are read together with those between them."""


def is_lazy(X: object) -> bool:
    """Whether X is a matrix that is read on request. Arrays of h5py, zarr and Dask all have `chunks`."""
    is_stored = isinstance(X, np.memmap) or hasattr(X, "chunks") or hasattr(X, "to_memory")
    return is_stored and len(getattr(X, "shape", ())) == 2 and not hasattr(X, "dims")


def loaded(X: Any) -> Any:
    """All of X."""
    loads = (getattr(X, load) for load in ("to_memory", "compute") if hasattr(X, load))
    return next(loads, lambda: X)()


def blocks(X: Any, columns: Sequence[int] | None, convert: Convert) -> tuple[_core.Blocks, int, int]:
    """The `columns` of X, and their shape. `convert` turns a part of them into the engine's layout."""
    if getattr(X, "format", None) == "csc":
        values = _core.Blocks.by_feature(X.shape[0], map(convert, _features(X, columns)))
        return values, X.shape[0], X.shape[1] if columns is None else len(columns)
    reader = (DaskReader if hasattr(X, "to_delayed") else Reader)(X, columns, convert)
    return _core.Blocks(reader), *reader.shape


def by_rows(X: Any) -> Any:
    """A Dask array with whole rows in its blocks."""
    return X if X.numblocks[1] == 1 else X.rechunk({1: -1})


def _features(X: Any, columns: Sequence[int] | None) -> Iterator[Any]:
    """The transpose of X, a few rows at a time."""
    first, step = 0, 1
    while first < (X.shape[1] if columns is None else len(columns)):
        span = slice(first, first + step)
        block = X[:, span if columns is None else np.array(columns[span])]
        first, step = first + step, max(1, min(2 * step, step * BLOCK_VALUES // max(block.nnz, 1)))
        yield block.T


def _chosen(block: Any, columns: Sequence[int] | None, rows: Any = None) -> Any:
    block = block.tocsr() if hasattr(block, "tocsr") else np.asarray(block)
    block = block if rows is None else block[rows]
    return block if columns is None else block[:, columns]


class Reader:
    """What the engine calls, from any thread, for the rows of a matrix that can be sliced."""

    def __init__(self, X: Any, columns: Sequence[int] | None, convert: Convert) -> None:
        self.shape = (int(X.shape[0]), int(X.shape[1] if columns is None else len(columns)))
        self._X, self._columns, self._convert, self._step = X, columns, convert, FIRST_ROWS

    def block(self, first: int, end: int) -> "_core.Values":
        """The first rows from `first` up to `end`."""
        return self._convert(_chosen(self._read(first, end), self._columns))

    def select(self, rows: NDArray[np.uint32]) -> Iterator["_core.Values"]:
        for near in np.split(rows.astype(int), np.flatnonzero(np.diff(rows) > SHORT_GAP) + 1):
            while near.size:
                block = self._read(near[0], near[-1] + 1)
                inside, near = np.split(near, [np.searchsorted(near, near[0] + block.shape[0])])
                yield self._convert(_chosen(block, self._columns, inside - inside[0]))

    def reduced(self, space: bytes) -> "Points | None":
        """The points of the rows, if workers can make them."""
        return None

    def _read(self, first: int, end: int) -> Any:
        block = self._X[int(first) : int(min(end, first + self._step))]
        self._step = max(1, min(16 * self._step, BLOCK_VALUES * block.shape[0] // max(block.size, 1)))
        if isinstance(block, np.memmap):
            block = np.array(block)
            # Pages that were read would count as our memory. Those of other modes may hold changes.
            if self._X.mode == "r" and hasattr(mmap, "MADV_DONTNEED"):
                self._X._mmap.madvise(mmap.MADV_DONTNEED)
        return block


class DaskReader(Reader):
    """The same for a Dask array, whose blocks stay where they are made."""

    def __init__(self, X: Any, columns: Sequence[int] | None, convert: Convert) -> None:
        X = by_rows(X)
        X = X.copy().compute_chunk_sizes() if np.isnan(X.shape[0]) else X
        super().__init__(X, columns, convert)
        sizes = np.array(X.chunks[0])
        self._blocks, self._starts = X.to_delayed().ravel()[sizes > 0], (np.cumsum(sizes) - sizes)[sizes > 0]

    def block(self, first: int, end: int) -> "_core.Values":
        number = np.searchsorted(self._starts, first, "right") - 1
        rows = slice(first - self._starts[number], None)
        return self._convert(_chosen(self._blocks[number].compute(), self._columns, rows))

    def select(self, rows: NDArray[np.uint32]) -> Iterator["_core.Values"]:
        import dask

        parts = np.split(rows.astype(int), np.searchsorted(rows, self._starts[1:]))
        columns = self._shared(self._columns)
        tasks = (
            dask.delayed(_chosen)(block, columns, own - start)
            for block, own, start in zip(self._blocks, parts, self._starts, strict=True)
            if own.size
        )
        found = list(reversed(dask.compute(*tasks)))
        while found:
            yield self._convert(found.pop())

    def reduced(self, space: bytes) -> "Points | None":
        import dask

        try:
            client = sys.modules["distributed"].get_client()
        except (KeyError, ValueError):
            return None
        own = _core.Space(space)
        shared, columns = self._shared(own), self._shared(self._columns)
        tasks = [
            dask.delayed(_reduce)(block, columns, self._convert, shared, int(start))
            for block, start in zip(self._blocks, self._starts, strict=True)
        ]
        futures = dict(zip(self._starts.tolist(), client.compute(tasks), strict=True))
        return Points(futures, (self.shape[0], own.width))

    @staticmethod
    def _shared(value: Any) -> Any:
        """One node of the graph, so each worker gets it once. Unlike scattered data, it outlives a worker."""
        import dask

        return (
            None
            if value is None
            else dask.delayed(np.array(value) if isinstance(value, list) else value, traverse=False)
        )


def _reduce(
    block: Any, columns: Sequence[int] | None, convert: Convert, space: _core.Space, first: int
) -> Any:
    return space.reduce(convert(_chosen(block, columns)), first)


class Points:
    """The points that the workers are making, by each block's first row. Each is fetched once."""

    def __init__(self, futures: dict[int, Any], shape: tuple[int, int]) -> None:
        self.shape, self._futures = shape, futures

    def block(self, first: int, end: int) -> Any:
        return np.require(self._futures.pop(first).result(), np.float32, ["C", "A"])
