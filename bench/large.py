"""Runs scanpy's usual steps on an h5ad of bench/atlas.py, and writes the map as a table.

Run it, and the command beside it, under `/usr/bin/time -v`.
"""

import argparse

import pandas as pd
import scanpy as sc

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells")
    parser.add_argument("table")
    options = parser.parse_args()
    adata = sc.read_h5ad(options.cells)
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=2000)
    sc.pp.pca(adata)
    sc.pp.neighbors(adata)
    sc.tl.umap(adata)
    pd.DataFrame(adata.obsm["X_umap"], adata.obs_names, ["x", "y"]).join(adata.obs).to_csv(options.table)
