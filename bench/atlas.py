"""Writes an h5ad of simulated cells a block at a time, so that it can be far larger than memory.

Each cell is a Poisson draw from a random mixture of three cells of one class of pbmc_facs. One class has only
one cell in 2,000. The four donors each express a twentieth of the genes at half the rate.
"""

import argparse
from pathlib import Path
from typing import Any

import inputs
import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

BLOCK = 20000
RARE_SHARE = 1 / 2000
DONORS = 4


@numba.njit
def draw(pools: Any, starts: Any, totals: Any, drawn: Any, genes: int, seed: int) -> Any:
    """The row lengths, columns and counts of cells that draw molecules from three spans of `pools` each."""
    state, tally = np.uint64(2 * seed + 1), np.zeros(64 * (genes // 64 + 1), np.int32)
    seen, lengths = np.zeros(genes // 64 + 1, np.uint64), np.zeros(len(drawn), np.int64)
    columns, values, end = np.empty(drawn.sum(), np.int32), np.empty(drawn.sum(), np.int32), 0
    for row in range(len(drawn)):
        for part in range(3):
            for _ in range(drawn[row, part]):
                # Knuth's linear congruential generator, whose high half picks the molecule.
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                gene = pools[starts[row, part] + (np.int64(state >> np.uint64(32)) * totals[row, part] >> 32)]
                tally[gene] += 1
                seen[gene >> 6] |= np.uint64(1) << np.uint64(gene & 63)
        first = end
        for word in range(len(seen)):
            while seen[word]:
                gene = 64 * word + np.int64(trailing_zeros(seen[word]))  # type: ignore[call-arg]
                columns[end], values[end], tally[gene] = gene, tally[gene], 0
                end += gene < genes
                seen[word] &= seen[word] - np.uint64(1)
        lengths[row] = end - first
    return lengths, columns[:end], values[:end]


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
    starts, halved = np.cumsum(totals) - totals, rng.random((DONORS, genes)) < 0.05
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
        spans = starts[parents] + donors[:, None] * len(molecules), totals[parents]
        yield *draw(pools, *spans, drawn, genes, rng.integers(2**62)), classes, donors


def write(path: Path, count: int, depth: float = 1.0, rare: int = 0, dtype: str = "float32") -> None:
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
            for name, kind in (("indices", np.int32), ("data", dtype))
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
    parser.add_argument(
        "--dtype", default="float32", help="of the counts; uint16 saves a quarter of the file"
    )
    options = parser.parse_args()
    write(options.path, options.cells, options.depth, options.rare, options.dtype)
