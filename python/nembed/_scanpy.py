"""The arrays that a job needs from an AnnData, its results on their way back, and PAGA's layout."""

import dataclasses
import json
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from . import _anndata, _arrays, _batches, _core, _graph, _settings, _target, _time
from ._arrays import Floats, Ids, Table


class Arrays(NamedTuple):
    """What a job has asked for."""

    values: Table | None
    distances: Table | None
    weights: Table | None
    lists: tuple[Ids, Floats] | None = None


def fetch(adata: Any, job: _core.Job) -> Arrays:
    needs = json.loads(job.needs())
    source = needs["source"]

    def graph(key: str | None, is_graph: bool) -> Table | None:
        if key is None:
            return None
        edges = dataclasses.replace(_arrays.table(sp.csr_matrix(adata.obsp[key])), is_graph=is_graph)
        return _guided(edges, adata, source)

    matrix = _guided(values(adata, source), adata, source) if needs["values"] else None
    return Arrays(matrix, graph(needs["distances"], False), graph(needs["weights"], True))


def values(adata: Any, source: dict[str, Any]) -> Table:
    """The matrix that `source` names, with its batches, its preserved condition and its times."""
    choices = {name: source.get(name) for name in ("layer", "use_rep", "n_pcs", "features", "mask_var")}

    def columns(key: str) -> dict[str, Any] | None:
        names = np.ravel(source.get(key, [])).tolist()
        return {name: adata.obs[_settings.choice(key, name, list(adata.obs))] for name in names} or None

    table = _time.attached(
        _anndata.table(adata, **choices), adata, source.get("time_key"), source.get("track_key")
    )
    return _batches.attached(table, columns("batch_key"), adata, columns("preserve_key"))


def _guided(table: Table, adata: Any, source: dict[str, Any]) -> Table:
    if "supervise" not in source:
        return table
    return _target.guided(table, _settings.choice("supervise", source["supervise"], list(adata.obs)), adata)


def change(adata: Any, changes: "_core.Changes") -> None:
    """Puts a job's results in place."""
    import pandas as pd

    for action, slot, key, value in changes:
        if action == "json":
            value = json.loads(value)
        elif action == "graph":
            value = _graph.matrix(*value)
        elif action == "classes":
            value = pd.Categorical.from_codes(value[0].view(np.int32), value[1])
        if action == "move":
            getattr(adata, slot)[value] = getattr(adata, slot)[key]
        # A column that moves leaves its place in the frame to the one that takes its name.
        if action == "remove" or (action == "move" and slot != "obs"):
            del getattr(adata, slot)[key]
        elif action != "move":
            getattr(adata, slot)[key] = value


def paga_start(adata: Any, seed: int) -> Floats:
    """Each cell near its group's place in PAGA's layout, spread along the group's strongest link."""
    paga = adata.uns.get("paga", {})
    if "pos" not in paga:
        raise ValueError("init_pos='paga' needs PAGA's layout; run scanpy.tl.paga and then scanpy.pl.paga")
    places, links = np.asarray(paga["pos"], dtype=float), sp.csr_matrix(paga["connectivities"]).toarray()
    groups = np.asarray(adata.obs[paga["groups"]].astype("category").cat.codes)
    if groups.min() < 0 or groups.max() >= len(places):
        raise ValueError(f"obs[{paga['groups']!r}] no longer has PAGA's groups; run scanpy.tl.paga again")
    # A group without links would be a single point, so every group also gets a little room.
    reach = np.abs(places[links.argmax(axis=1)] - places) * (links.max(axis=1, keepdims=True) > 0)
    reach = reach + 0.02 * np.ptp(places)
    offsets = np.random.default_rng(seed).uniform(-0.5, 0.5, (len(groups), places.shape[1]))
    return _arrays.plain(places[groups] + offsets * reach[groups], np.float32)
