"""Compares the markers of labeled cells with scanpy's, and times the ranking. It needs NEMBED_DATA.

Markers are chosen on half of the cells and judged on the other half.
"""

import os
import time
import warnings
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import scanpy as sc
import scipy.sparse as sp
from sklearn.metrics import average_precision_score

import nembed

SETS = ["pbmc_facs", "pbmc_3tech", "mouse_bladder", "worm_neuron", "worm_embryo", "pancreas_trajectory"]
TOP = 5
FEWEST_CELLS = 20


def cells(name: str) -> Any:
    folder = Path(os.environ["NEMBED_DATA"], name)
    labels = np.array((folder / "labels.txt").read_text().splitlines())
    kinds, sizes = np.unique(labels, return_counts=True)
    kept = np.isin(labels, kinds[sizes >= FEWEST_CELLS])
    counts = sp.load_npz(folder / "counts.npz")[kept].astype(np.float32)
    adata = anndata.AnnData(counts.copy(), {"kind": labels[kept]}, layers={"counts": counts})
    adata.strings_to_categoricals()
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    return adata


def rank(adata: Any, tool: str) -> dict[str, list[int]]:
    if tool == "nembed":
        found = nembed.explain(adata.layers["counts"], adata.obs["kind"], top=TOP, n_jobs=1)
        return {kind: [int(marker.feature) for marker in own] for kind, own in found.items()}
    sc.tl.rank_genes_groups(adata, "kind", method=tool, n_genes=TOP)
    names = adata.uns["rank_genes_groups"]["names"]
    return {kind: list(map(int, names[kind])) for kind in names.dtype.names}


def judge(adata: Any, markers: dict[str, list[int]]) -> Any:
    """The shares inside and outside, and how well the sum of a type's markers finds its cells."""
    rows = []
    for kind, genes in markers.items():
        values, inside = adata.X[:, genes].toarray(), (adata.obs["kind"] == kind).to_numpy()
        precision = average_precision_score(inside, values.sum(axis=1))
        rows.append([(values[inside] > 0).mean(), (values[~inside] > 0).mean(), precision])
    return np.mean(rows, axis=0)


def main() -> None:
    warnings.simplefilter("ignore")
    print("set, tool, share inside, share outside, average precision, CPU seconds")
    for name in SETS:
        adata = cells(name)
        order = np.argsort(adata.obs["kind"].to_numpy(), kind="stable")
        training, held_out = adata[order[::2]].copy(), adata[order[1::2]].copy()
        for tool in ("nembed", "wilcoxon", "t-test"):
            start = time.process_time()
            markers = rank(training, tool)
            seconds = time.process_time() - start
            print(name, tool, *(f"{value:.3f}" for value in (*judge(held_out, markers), seconds)), sep=", ")


if __name__ == "__main__":
    main()
