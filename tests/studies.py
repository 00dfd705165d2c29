"""Simulated studies of several donors, which the tests of batches and of clusters share."""

import numpy as np
import pytest
from scipy.spatial import KDTree

anndata = pytest.importorskip("anndata")
GENES = ["CD3E", "MS4A1", "LYZ", "NKG7", *(f"gene{number}" for number in range(4, 300))]


def cells(batch, types=(0, 1, 2, 3), count=240, seed=0):
    """Counts of types with 15 markers each, at uneven depths, in a batch that has a factor on every gene."""
    rng = np.random.default_rng([seed, batch])
    base = np.random.default_rng(99).gamma(2.0, 0.5, 300)
    kinds = np.resize(types, count)
    markers = np.where((np.arange(300) % 5 == kinds[:, None]) & (np.arange(300) < 75), 7.0, 1.0)
    rates = base * markers * np.random.default_rng(batch).lognormal(0, 0.35, 300)
    adata = anndata.AnnData(rng.poisson(rates * rng.lognormal(0, 0.3, (count, 1))).astype(np.float32))
    adata.obs_names, adata.var_names = [f"b{batch}s{seed}c{row}" for row in range(count)], GENES
    adata.obs["cell_type"], adata.obs["donor"] = [f"type{kind}" for kind in kinds], f"donor{batch}"
    return adata


def alike(layout, labels):
    """The share of ten map neighbors that have a sample's own label."""
    labels = np.asarray(labels)
    return (labels[KDTree(layout).query(layout, 11)[1][:, 1:]] == labels[:, None]).mean(axis=1)
