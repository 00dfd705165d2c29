"""The matrices of an AnnData object, in memory or backed by a file, with their names."""

import dataclasses
from typing import Any

from . import _arrays, _core, _settings
from ._arrays import Matrix, Table
from ._watch import notice

_FIRST_VALUES = 1_000_000
"""About how many values tell whether a matrix holds counts."""


def is_anndata(X: object) -> bool:
    return hasattr(X, "obsm")


def table(adata: Any, layer: str | None = None, use_rep: str | None = None) -> Table:
    """`X`, a layer, `raw`, or an entry of `obsm`."""
    if layer is not None and use_rep is not None:
        raise ValueError("give layer or use_rep, not both")
    if use_rep not in (None, "X"):
        entry = adata.obsm[_settings.choice("use_rep", use_rep, ["X", *adata.obsm])]
        return dataclasses.replace(_arrays.table(_loaded(entry)), index=adata.obs_names)
    matrix, var = _stored(adata, layer)
    if matrix is None:
        raise ValueError("adata has no X; give layer or use_rep")

    def column(name: str) -> list[str] | None:
        return var[name].astype("string").fillna("").tolist() if name in var else None

    symbols, ids, variable = _core.genes(list(map(str, var.index)), column)
    return dataclasses.replace(
        _arrays.table(_loaded(matrix)),
        index=adata.obs_names,
        feature_names=symbols,
        feature_aliases=ids,
        variable=variable,
        is_expression=True,
    )


def counts_layer(adata: Any) -> str | None:
    """The layer with the raw counts, if `X` lacks them."""
    layers = [None, *_layers(adata)]
    names = ["X", *(f"layers/{name}" if name in adata.layers else "raw" for name in layers[1:])]

    def first_rows(place: int) -> "_core.Values | None":
        matrix = _stored(adata, layers[place])[0]
        if matrix is None:
            return None
        return _arrays.values(_loaded(matrix[: max(_FIRST_VALUES // max(matrix.shape[1], 1), 100)]))

    layer = layers[_core.choose_counts(names, first_rows)]
    if layer is not None:
        where = f"layers[{layer!r}]" if layer in adata.layers else "raw"
        notice(f"X is not raw counts, so the counts in adata.{where} were used")
    return layer


def matrix(adata: Any, layer: str | None) -> tuple[Matrix, Any]:
    """`X`, a layer or `raw` in memory, and the frame of its features."""
    stored, var = _stored(adata, layer)
    return _loaded(stored), var


def _layers(adata: Any) -> list[str]:
    return [*filter(None, adata.layers), *(["raw"] if adata.raw is not None else [])]


def _stored(adata: Any, layer: str | None) -> tuple[Matrix, Any]:
    """A matrix, and the frame of its features."""
    if layer is None:
        return adata.X, adata.var
    if _settings.choice("layer", layer, _layers(adata)) in adata.layers:
        return adata.layers[layer], adata.var
    return adata.raw.X, adata.raw.var


def _loaded(matrix: Matrix) -> Matrix:
    """A backed file's sparse matrix stays on disk, and a Dask array is lazy."""
    loads = (getattr(matrix, load) for load in ("to_memory", "compute") if hasattr(matrix, load))
    return next(loads, lambda: matrix)()
