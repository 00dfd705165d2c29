"""The matrices of an AnnData object, in memory or backed by a file, with their names."""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _arrays, _core, _lazy, _settings
from ._arrays import Matrix, Table
from ._watch import notice

_LONGEST_SETTING = 100_000
"""Enough for the names of all genes, and too few for a value of each cell in a large AnnData."""


def is_anndata(X: object) -> bool:
    return hasattr(X, "obsm")


def table(
    adata: Any,
    layer: str | None = None,
    use_rep: str | None = None,
    *,
    n_pcs: int | None = None,
    features: Sequence[str | int] | None = None,
    mask_var: str | None = None,
) -> Table:
    """The `features` of `X`, a layer or `raw`, or of the first `n_pcs` columns of an entry of `obsm`."""
    if layer is not None and use_rep is not None:
        raise ValueError("give layer or use_rep, not both")
    if use_rep not in (None, "X"):
        entry = _lazy.loaded(adata.obsm[_settings.choice("use_rep", use_rep, ["X", *adata.obsm])])
        if n_pcs:
            entry = _by_position(entry)[:, : _settings.integer("n_pcs", n_pcs, 1, entry.shape[1])]
        if features is not None:
            entry = _by_position(entry)[:, _places(getattr(entry, "columns", None), features)]
        return dataclasses.replace(_arrays.table(entry), index=adata.obs_names)
    matrix, var = _stored(adata, layer)
    places, (symbols, ids, variable) = None, _genes(var)
    if mask_var is not None:
        marks = var[_settings.choice("mask_var", mask_var, list(var))]
        variable = _genes(marks.to_frame("highly_variable"))[2]
    if features is not None:
        places = _places(var.index, features)
        symbols = [symbols[place] for place in places]
        ids = ids and [ids[place] for place in places]
        variable = variable and [variable[place] for place in places]
    return dataclasses.replace(
        _arrays.table(matrix, places),
        index=adata.obs_names,
        feature_names=symbols,
        feature_aliases=ids,
        variable=variable,
        is_expression=True,
    )


def measured(
    adata: Any, layer: str | None, purpose: _settings.Settings | _core.Model | None
) -> list[int] | None:
    """The features without an assay's controls, for a job with these settings or this model; None for all."""
    names = _genes(_stored(adata, layer)[1])[0]
    if isinstance(purpose, _core.Model):
        return purpose.measured(names)
    if (found := _core.measured(names, purpose)) is None:
        return None
    notice(found[1])
    return found[0]


def counts_layer(adata: Any) -> str | None:
    """The layer with the raw counts, if `X` lacks them."""
    layer, notices = _core.counts_layer(Cells(adata))
    for message in notices:
        notice(message)
    return layer


class Cells:
    """An AnnData as the engine's side sees it: its keys and settings, and a few rows on request."""

    def __init__(self, adata: Any) -> None:
        def keys(slot: Any) -> list[str]:
            return [key for key in slot if isinstance(key, str)]

        self._adata, self.n_obs, self.n_vars = adata, adata.n_obs, adata.n_vars
        self.has_x, self.has_raw = adata.X is not None, adata.raw is not None
        self.layers, self.obs = keys(adata.layers), keys(adata.obs)
        self.obsp, self.varm = keys(adata.obsp), keys(adata.varm)
        self.obsm = [(key, math.prod(getattr(adata.obsm[key], "shape", ())[1:])) for key in keys(adata.obsm)]
        self.uns = json.dumps({key: _record(adata.uns[key]) for key in keys(adata.uns)})

    def rows(self, slot: str, key: str | None, rows: list[int]) -> "_core.Values":
        matrix = _stored(self._adata, key)[0] if slot == "layers" else getattr(self._adata, slot)[key]
        return _arrays.values(_lazy.loaded(_by_position(matrix)[np.array(rows, dtype=int)]))

    def features(self, layer: str | None) -> tuple[list[str], list[str] | None]:
        return _genes(_stored(self._adata, layer)[1])[:2]

    def var_names(self, layer: str | None) -> list[str]:
        return list(map(str, _stored(self._adata, layer)[1].index))

    def var(self, name: str) -> list[float] | None:
        column = self._adata.var.get(name)
        return None if column is None or column.dtype.kind != "f" else column.astype(float).tolist()


def _record(value: Any) -> Any:
    """An entry of `uns` if it holds a tool's settings."""
    is_record = isinstance(value, Mapping) and not {"params", "method", "connectivities_key"}.isdisjoint(
        value
    )
    return plain(value) if is_record else None


def plain(value: Any) -> Any:
    """`value` as JSON has it, with None for anything but numbers, texts, short lists of those, and dicts."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or (getattr(value, "ndim", 0) == 1 and value.dtype.kind != "V"):
        return [plain(item) for item in value] if len(value) <= _LONGEST_SETTING else None
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return (
        value if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)) else None
    )


def _genes(var: Any) -> tuple[list[str], list[str] | None, list[bool] | None]:
    """The symbols, the ids, and which genes are highly variable."""

    def column(name: str) -> list[str] | None:
        return var[name].astype("string").fillna("").tolist() if name in var else None

    return _core.genes(list(map(str, var.index)), column)


def _places(names: Any, features: Sequence[str | int]) -> list[int]:
    """The columns of `features`, which are among the `names` or are positions."""
    known = {str(name): place for place, name in reversed(list(enumerate(() if names is None else names)))}
    absent = [feature for feature in features if isinstance(feature, str) and feature not in known]
    if absent:
        raise ValueError(f"adata lacks {len(absent)} of the features, such as {absent[0]!r}")
    return [known[feature] if isinstance(feature, str) else feature for feature in features]


def _stored(adata: Any, layer: str | None) -> tuple[Matrix, Any]:
    """A matrix, and the frame of its features."""
    if layer is None:
        if (matrix := adata.X) is None:
            raise ValueError("adata has no X; give layer or use_rep")
        return matrix, adata.var
    choices = [*filter(None, adata.layers), *(["raw"] if adata.raw is not None else [])]
    if _settings.choice("layer", layer, choices) in adata.layers:
        return adata.layers[layer], adata.var
    return adata.raw.X, adata.raw.var


def _by_position(matrix: Matrix) -> Matrix:
    """What takes the positions of rows and columns, which a DataFrame itself does not."""
    return matrix.iloc if hasattr(matrix, "iloc") else matrix
