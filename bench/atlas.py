"""Writes an h5ad of simulated cells a block at a time, so that it can be far larger than memory.

Each cell is a Poisson draw from a random mixture of three cells of one class of pbmc_facs. One class has only
one cell in 2,000. The four donors each express a twentieth of the genes at half the rate.
"""

import argparse
from pathlib import Path
from typing import Any

import inputs
import numpy as np

BLOCK = 2000
RARE_SHARE = 1 / 2000
DONORS = 4


def blocks(count: int, depth: float, rare: int) -> Any:
    """Each block's row lengths, columns, counts, classes and donors. `depth` is a share of the real one."""
    counts, labels = inputs.real("pbmc_facs")
    rng, genes = np.random.default_rng(0), counts.shape[1]
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    shares = np.where(np.arange(len(sizes)) == rare, 0.0, sizes)
    shares = np.where(shares > 0, shares / shares.sum() * (1 - RARE_SHARE), RARE_SHARE)
    # A Poisson draw from a cell is a Poisson number of its molecules.
    molecules = np.repeat(counts.indices, counts.data.astype(int)).astype(np.uint32)
    totals = np.asarray(counts.sum(axis=1), int).ravel()
    starts, halved = (np.cumsum(totals) - totals).astype(np.uint32), rng.random((DONORS, genes)) < 0.05
    kept = np.stack([~(own[molecules] & (rng.random(len(molecules)) < 0.5)) for own in halved])
    pools = np.where(kept, molecules, genes).astype(np.uint16).ravel()
    for first in range(0, count, BLOCK):
        rows = min(BLOCK, count - first)
        classes, donors = rng.choice(len(sizes), rows, p=shares), rng.integers(DONORS, size=rows)
        places = (np.cumsum(sizes) - sizes)[classes, None] + rng.integers(
            sizes[classes, None], size=(rows, 3)
        )
        parents = by_class[places]
        drawn = rng.poisson(depth * rng.dirichlet(np.ones(3), rows) * totals[parents])
        reach = np.repeat(totals[parents].astype(np.float32) - 0.01, drawn.ravel())
        picks = (rng.random(len(reach), np.float32) * reach).astype(np.uint32)
        picks += np.repeat(
            (starts[parents] + donors[:, None] * len(molecules)).astype(np.uint32), drawn.ravel()
        )
        keys = np.repeat(np.arange(rows, dtype=np.uint32) << 16, drawn.sum(axis=1)) | pools[picks]
        keys.sort()
        ends = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
        keys, values = keys[ends], np.diff(ends, prepend=-1)
        is_gene = (keys & 0xFFFF) < genes
        keys, values = keys[is_gene], values[is_gene]
        yield np.bincount(keys >> 16, minlength=rows), keys & 0xFFFF, values, classes, donors


def write(path: Path, count: int, depth: float = 1.0, rare: int = 0) -> None:
    import anndata
    import h5py
    import pandas as pd

    genes, lengths, classes, donors = inputs.real("pbmc_facs")[0].shape[1], [np.zeros(1, int)], [], []
    with h5py.File(path, "w") as file:
        matrix = file.create_group("X")
        matrix.attrs.update(
            {"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (count, genes)}
        )
        arrays = [
            matrix.create_dataset(name, (0,), kind, maxshape=(None,), chunks=(1 << 18,))
            for name, kind in (("indices", np.int32), ("data", np.float32))
        ]
        for own, columns, values, own_classes, own_donors in blocks(count, depth, rare):
            for array, entries in zip(arrays, (columns, values), strict=True):
                array.resize((len(array) + len(entries),))
                array[-len(entries) :] = entries.astype(array.dtype)
            lengths.append(own)
            classes.append(own_classes)
            donors.append(own_donors)
        matrix["indptr"] = np.cumsum(np.concatenate(lengths))
        obs = pd.DataFrame(index=pd.Index([f"cell{row:012}" for row in range(count)], dtype=object))
        for name, codes in (("type", np.concatenate(classes)), ("donor", np.concatenate(donors))):
            names = pd.Index([f"{name} {code}" for code in range(codes.max() + 1)], dtype=object)
            obs[name] = pd.Categorical.from_codes(codes, names)
        var = pd.DataFrame(index=pd.Index([f"G{gene}" for gene in range(genes)], dtype=object))
        for key, element in {"obs": obs, "var": var, "obsm": {}, "layers": {}, "uns": {}}.items():
            anndata.io.write_elem(file, key, element)
        file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("cells", type=int)
    parser.add_argument("--depth", type=float, default=1.0, help="the share of the real cells' depth")
    parser.add_argument("--rare", type=int, default=0, help="the rare class: 0 for monocytes, 1 for B cells")
    options = parser.parse_args()
    write(options.path, options.cells, options.depth, options.rare)
