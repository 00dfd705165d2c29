"""An input that is read in blocks gives the same map from memory, from files and from a cluster's workers."""

import os
import signal
import subprocess
import time

import anndata
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import nembed

ROWS, GENES, LENGTH = 24_000, 3000, 1500
"""Its 36 million values take 288 MB, so a space is learned from a sample, and the command holds no matrix."""
SHORT = {"max_iter": 40, "perplexity": 5}
COMMAND = ["psne", "--max-iter", "40", "--perplexity", "5", "--quiet"]


@pytest.fixture(scope="module")
def cells():
    rng, types = np.random.default_rng(0), np.arange(ROWS) % 3
    columns = 2 * np.arange(LENGTH, dtype=np.int32) + rng.integers(2, size=(ROWS, LENGTH), dtype=np.int32)
    counts = rng.integers(1, 4, (ROWS, LENGTH), dtype=np.uint8)
    counts *= 1 + 4 * (np.arange(LENGTH) // 500 == types[:, None]).astype(np.uint8)
    matrix = sp.csr_matrix((counts.ravel(), columns.ravel(), LENGTH * np.arange(ROWS + 1)), (ROWS, GENES))
    cells = anndata.AnnData(matrix)
    cells.obs["type"], cells.var_names = (
        pd.Categorical(types.astype(str)),
        [f"G{gene}" for gene in range(GENES)],
    )
    return cells


@pytest.fixture(scope="module")
def model(cells):
    return nembed.PSNE(**SHORT).fit(cells)


def test_files_by_sample_and_by_feature_give_the_same_map_and_markers(cells, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert nembed.quality(model.latent_, model.embedding_, cells.obs["type"])["label_accuracy"] > 0.99
    # A model that is so small holds sketches alone, which are made block by block.
    model.save("model")
    assert (tmp_path / "model").stat().st_size < 1e7
    cells.write_h5ad("rows.h5ad")
    anndata.AnnData(cells.X.tocsc(), cells.obs, cells.var).write_h5ad("columns.h5ad")
    markers = nembed.explain(cells, "type")
    for name in ("rows.h5ad", "columns.h5ad"):
        subprocess.run([os.environ["NEMBED_BIN"], *COMMAND, name, "-o", "map.npy"], check=True)
        assert_array_equal(np.load("map.npy"), model.embedding_)
        backed = anndata.read_h5ad(name, backed="r")
        assert nembed.explain(backed, "type") == markers
    backed = anndata.read_h5ad("rows.h5ad", backed="r")
    assert_array_equal(nembed.PSNE(**SHORT).fit_transform(backed), model.embedding_)
    assert_array_equal(model.transform(cells[::500]), model.embedding_[::500])


def test_a_memory_map_gives_the_same_principal_components_and_names_a_bad_value(cells, tmp_path):
    X = cells.X.data.reshape(ROWS, LENGTH).astype(np.int8)
    np.save(tmp_path / "counts.npy", X)
    method = nembed.UMAP(preprocess="lognorm", pca=3, n_epochs=5)
    assert_array_equal(method.fit_transform(np.load(tmp_path / "counts.npy", "r")), method.fit_transform(X))
    np.load(tmp_path / "counts.npy", "r+")[20_001, 7] = -1
    with pytest.raises(ValueError, match="sample 20001, feature 7"):
        method.fit(np.load(tmp_path / "counts.npy", "r"))


def test_workers_reduce_their_blocks_to_the_same_map_although_one_is_killed(cells, model, tmp_path):
    starts = [0, 1, 1, 5000, 9000, 14_000, 19_000, ROWS]
    for number in range(len(starts) - 1):
        sp.save_npz(
            tmp_path / f"{number}.npz", cells.X[starts[number] : starts[number + 1]], compressed=False
        )

    def load(block_id):
        """One worker dies at a block's third reading, which follows the glance and the sample."""
        number = block_id[0]
        (tmp_path / f"read {number} {time.monotonic_ns()}").touch()
        if number == 4 and len(list(tmp_path.glob("read 4 *"))) == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        return sp.load_npz(tmp_path / f"{number}.npz")

    chunks = (tuple(np.diff(starts).tolist()), (GENES,))
    lazy = da.map_blocks(load, chunks=chunks, dtype=np.uint8, meta=cells.X[:0, :0])
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **settings) as cluster, Client(cluster) as client:
        client.wait_for_workers(2)
        before = set(client.run(os.getpid).values())
        fitted = nembed.dask.fit(nembed.PSNE(**SHORT), lazy)
        assert not before <= set(client.run(os.getpid).values())
        tasks = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))
        assert any("reduce" in name for name in tasks)
    assert_array_equal(fitted.embedding_, model.embedding_)
    assert len(fitted.sample_indices_) == ROWS
