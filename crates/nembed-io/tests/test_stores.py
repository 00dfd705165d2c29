"""Zarr, MuData, HDF5's plugins and CellBender, as their own libraries write them, against the command."""

import json
import os
import subprocess

import anndata
import h5py
import hdf5plugin
import mudata
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy import sparse
from test_anndata import assert_kept, embed

COMMAND = os.environ.get("NEMBED_BIN", "")
CELLS = 40

pytestmark = [
    pytest.mark.skipif(not COMMAND, reason="NEMBED_BIN is not set"),
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning"),
]


def run(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)


def total(source, *options):
    result = run("info", source, "--json", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["sum"]


@pytest.fixture
def cells():
    counts = np.random.default_rng(0).poisson(2, (CELLS, 6))
    obs = pd.DataFrame(
        {
            "kind": pd.Categorical(["b", None, "a", "b"] * 10, categories=["b", "a"], ordered=True),
            "flag": [True, False] * 20,
            "id": np.arange(CELLS, dtype="u8") + 2**63,
            "maybe": pd.array([2**60 + 1, None] * 20, dtype="Int64"),
        },
        index=[f"é{cell}" for cell in range(CELLS)],
    )
    var = pd.DataFrame(
        {"feature_name": pd.Categorical(list("ABCDEF"))}, index=[f"E{gene}" for gene in range(6)]
    )
    layers = {"dense": counts.astype("f2"), "columns": sparse.csc_matrix(counts)}
    return anndata.AnnData(sparse.csr_matrix(counts.astype("f4")), obs, var, uns={"a": 1}, layers=layers)


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "labels.txt").write_text("p\nq\n" * 20)
    return tmp_path / "labels.txt"


@pytest.mark.parametrize(("version", "sharded"), [(2, False), (3, False), (3, True)])
def test_zarr_is_read_and_gains_the_map_in_place(cells, labels, version, sharded, tmp_path):
    path = tmp_path / "cells.zarr"
    with anndata.settings.override(zarr_write_format=version):
        anndata.settings.auto_shard_zarr_v3 = sharded
        cells.write_zarr(path)
        anndata.settings.reset("auto_shard_zarr_v3")
    assert [total(path, "--layer", layer) for layer in ["X", "dense", "columns"]] == [cells.X.sum()] * 3
    cells.write_h5ad(tmp_path / "cells.h5ad")
    expected = np.load(embed(tmp_path / "cells.h5ad", tmp_path / "map.npy"))
    new = anndata.read_zarr(embed(path, path, "--labels", labels))
    assert_kept(cells, new)
    np.testing.assert_array_equal(new.obsm["X_umap"], expected)
    assert list(new.obs["label"]) == ["p", "q"] * 20
    assert "X_umap" in zarr.open_consolidated(path)["obsm"]


@pytest.mark.parametrize("store", ["h5ad", "zarr"])
def test_a_new_store_has_every_kind_of_column_and_both_names_of_the_genes(cells, store, tmp_path):
    source = tmp_path / ("cells.zarr" if store == "h5ad" else "cells.h5ad")
    (cells.write_zarr if store == "h5ad" else cells.write_h5ad)(source)
    new = getattr(anndata, f"read_{store}")(embed(source, tmp_path / f"out.{store}"))
    pd.testing.assert_frame_equal(new.obs, cells.obs)
    assert (list(new.var_names), list(new.var["gene_ids"])) == (list("ABCDEF"), list(cells.var_names))
    assert_kept(cells.X, new.X)


@pytest.mark.parametrize("store", ["h5ad", "zarr"])
def test_an_obs_without_columns_gains_one(cells, labels, store, tmp_path):
    path = tmp_path / f"cells.{store}"
    getattr(anndata.AnnData(cells.X), f"write_{store}")(path)
    new = getattr(anndata, f"read_{store}")(embed(path, path, "--labels", labels))
    assert list(new.obs["label"]) == ["p", "q"] * 20


def test_an_unusual_column_of_zarr_is_read_or_named(cells, tmp_path):
    path = tmp_path / "cells.zarr"
    cells.obs = cells.obs.assign(fixed=1, packed=1, __score=np.arange(CELLS) / 2)
    with anndata.settings.override(zarr_write_format=2):
        cells.write_zarr(path)
    obs, words = zarr.open_group(path, use_consolidated=False)["obs"], np.array(["é", "long"] * 20)
    obs.create_array("fixed", data=words, overwrite=True)
    obs.create_array("packed", data=np.ones(CELLS), compressors={"id": "lzma"}, overwrite=True)
    result = run("umap", path, "-o", tmp_path / "map.csv")
    table = pd.read_csv(tmp_path / "map.csv")
    assert (list(table["fixed"]), list(table["__score"])) == (list(words), list(cells.obs["__score"]))
    assert "cannot be read: packed" in result.stderr


def test_a_huge_shard_needs_the_memory_of_a_chunk(cells, tmp_path):
    path = tmp_path / "cells.zarr"
    with anndata.settings.override(zarr_write_format=3):
        cells.write_zarr(path)
    layout = {"shards": (250_000_000,), "chunks": (250_000,), "overwrite": True}
    matrix = zarr.open_group(path, use_consolidated=False)["X"]
    matrix.create_array("data", shape=cells.X.data.shape, dtype="f4", **layout)[:] = cells.X.data
    # The limit is in kilobytes, and a shard has a gigabyte.
    limited = [
        "sh",
        "-c",
        'ulimit -v 900000 && exec "$@"',
        "sh",
        COMMAND,
        "info",
        path,
        "--json",
        "--threads=1",
    ]
    result = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["sum"] == cells.X.sum()


@pytest.mark.parametrize("plugin", ["Zstd", "Blosc", "LZ4"])
def test_a_compression_plugin_is_read_and_written_back(cells, plugin, tmp_path):
    path, settings = tmp_path / "cells.h5ad", getattr(hdf5plugin, plugin)()
    # h5py cannot give Blosc strings of variable length, so only the matrix is packed with it.
    cells.write_h5ad(path, **({"compression": settings.filter_id} if plugin == "Zstd" else {}))
    with h5py.File(path, "a") as file:
        anndata.io.write_elem(file, "X", cells.X, dataset_kwargs=dict(settings))
    assert total(path) == cells.X.sum()
    assert_kept(cells, anndata.read_h5ad(embed(path, tmp_path / "out.h5ad")))


@pytest.mark.parametrize(
    "filters",
    [
        {"compression": "gzip", "shuffle": True, "fletcher32": True},
        {"compression": "lzf", "shuffle": True},
        {"compression": "gzip", "scaleoffset": 0},
        {"shuffle": True},
        hdf5plugin.Zstd(),
        hdf5plugin.LZ4(nbytes=100),
        hdf5plugin.Blosc(cname="zstd", shuffle=hdf5plugin.Blosc.BITSHUFFLE),
        hdf5plugin.Bitshuffle(cname="zstd"),
    ],
)
def test_every_value_of_a_chunked_matrix_keeps_its_place(filters, tmp_path):
    values = np.random.default_rng(0).poisson(2, (50, 23)) * np.arange(1, 24)
    values[32:48] = 7
    path = tmp_path / "cells.h5ad"
    anndata.AnnData(values.astype("f4")).write_h5ad(path)
    written = np.r_[:32, 48:50]
    for dtype, chunks, rows in [("<f4", (16, 23), ...), (">i2", (16, 10), ...), ("u8", (16, 23), written)]:
        with h5py.File(path, "a") as file:
            del file["X"]
            matrix = file.create_dataset("X", values.shape, dtype, chunks=chunks, fillvalue=7, **filters)
            matrix[rows] = values[rows]
        new = anndata.read_zarr(embed(path, tmp_path / f"{dtype[-2:]}.zarr"))
        np.testing.assert_array_equal(new.X, values)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_the_threads_that_unpack_a_large_matrix_keep_its_order(layout, tmp_path):
    values = np.random.default_rng(0).integers(1, 99, (70, 3001)).astype("f4")
    anndata.AnnData(layout(values)).write_h5ad(tmp_path / "cells.h5ad", compression="lzf")
    fit = ["--n-epochs", "2", "--preprocess", "none"]
    assert_kept(
        layout(values), anndata.read_zarr(embed(tmp_path / "cells.h5ad", tmp_path / "out.zarr", *fit)).X
    )


def test_a_user_block_is_passed_over_and_kept(cells, tmp_path):
    with h5py.File(tmp_path / "block.h5ad", "w", userblock_size=2048) as file:
        anndata.io.write_elem(file, "/", cells)
    assert_kept(cells, anndata.read_h5ad(embed(tmp_path / "block.h5ad", tmp_path / "out.h5ad")))


@pytest.mark.parametrize("store", ["h5mu", "zarr"])
def test_a_modality_gains_the_map_and_has_the_shared_labels(cells, labels, store, tmp_path):
    proteins = anndata.AnnData(
        np.arange(90.0).reshape(30, 3) ** 0.5, pd.DataFrame(index=cells.obs_names[:9:-1])
    )
    both = mudata.MuData({"prot": proteins, "rna": cells})
    both.obs["donor"] = [f"d{name}" for name in both.obs_names]
    path = tmp_path / f"both.{store}"
    getattr(both, f"write_{store}")(path)
    assert (
        total(path) == total(path, "--layer", "rna/dense") == total(path, "--layer", "dense") == cells.X.sum()
    )
    assert "prot, rna" in run("info", path, "--layer", "atac").stderr
    table = pd.read_csv(embed(path, tmp_path / "map.csv", "--layer", "prot"))
    assert list(table["donor"]) == [f"d{name}" for name in proteins.obs_names]

    new = getattr(mudata, f"read_{store}")(embed(path, tmp_path / f"out.{store}", "--labels", labels))
    assert_kept(cells, new["rna"])
    assert_kept(proteins, new["prot"])
    assert new["rna"].obsm["X_umap"].shape == (CELLS, 2)
    assert list(new["rna"].obs["label"]) == ["p", "q"] * 20
    assert run("plot", tmp_path / f"out.{store}", "-o", tmp_path / "map.svg").returncode == 0


def write_cellbender(path, analyzed, probabilities, latents="droplet_latents/cell_probability", **features):
    """100 barcodes and 8 genes."""
    counts = sparse.csc_matrix(np.random.default_rng(0).poisson(3, (8, 100)))
    with h5py.File(path, "w") as file:
        for name in ["data", "indices", "indptr", "shape"]:
            file[f"matrix/{name}"] = getattr(counts, name)
        file["matrix/barcodes"] = np.arange(100).astype("S")
        features = {"id": range(8), "name": range(8), "genome": ["GRCh38", "mm10"] * 4} | features
        for name, values in features.items():
            file[f"matrix/features/{name}"] = np.array(values).astype("S")
        file[latents] = probabilities
        file[latents.split("/")[0] + "/barcode_indices_for_latents"] = analyzed
    return counts


def test_cellbender_s_droplets_are_in_their_own_order_even_if_all_were_analyzed(tmp_path):
    path, analyzed = tmp_path / "cellbender.h5", np.arange(100)[::-1]
    write_cellbender(path, analyzed, np.where(analyzed < 30, 0.9, 0.1))
    assert list(pd.read_csv(embed(path, tmp_path / "map.csv"))["sample"]) == list(range(30))


def test_cellbender_s_filtered_file_is_whole_whatever_its_name(tmp_path):
    path = tmp_path / "raw_feature_bc_matrix_filtered.h5"
    write_cellbender(path, np.arange(300), np.full(100, 0.9))
    result = run("umap", path)
    assert len(result.stdout.splitlines()) == 101
    assert "unfiltered" not in result.stderr


def test_cellbender_s_made_up_ids_match_no_genes(tmp_path):
    paths, ids = [tmp_path / "a.h5", tmp_path / "b.h5"], [f"NA_{gene}" for gene in range(8)]
    for path, names in zip(paths, ["ABCDEFGH", "STUVWXYZ"], strict=True):
        write_cellbender(path, np.arange(100), np.full(100, 0.9), id=ids, name=list(names))
    result = run("umap", *paths)
    assert result.returncode == 2
    assert "features" in result.stderr


@pytest.mark.parametrize("latents", ["droplet_latents/cell_probability", "matrix/latent_cell_probability"])
def test_cellbender_s_empty_droplets_are_left_out(latents, tmp_path):
    path, analyzed = tmp_path / "cellbender.h5", np.arange(99, 39, -1)
    counts = write_cellbender(path, analyzed, np.where(analyzed % 2, 0.9, 0.1), latents)
    assert list(pd.read_csv(embed(path, tmp_path / "map.csv"))["sample"]) == list(range(41, 100, 2))
    assert len(pd.read_csv(embed(path, tmp_path / "map.csv", "--layer", "unfiltered"))) == 100
    assert total(path, "--layer", "mm10") == counts[1::2].sum()
