"""The default preprocessing follows what the values are, in every format and front end."""

import json
import warnings

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter
from sklearn import datasets
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import normalize

import nembed

COUNTS, LOGGED, MIXED, AS_GIVEN = "lognorm + PCA 50", "PCA 50", "standardize", "the data as given"
ROWS = 300


def cells(rng, genes=200):
    rates = rng.lognormal(-1, 1.5, genes) * rng.gamma(2, 0.5, (4, genes))
    return rng.poisson(rates[np.arange(ROWS) % 4] * rng.lognormal(0, 0.5, (ROWS, 1))).astype(float)


def blobs(rng, features):
    return 2 * rng.normal(size=(5, features))[np.arange(ROWS) % 5] + rng.normal(size=(ROWS, features))


def with_fractions(rng):
    counts = cells(rng)
    return counts * np.where(rng.random(counts.shape) < 0.15, rng.random(counts.shape), 1)


def photographs(rng):
    smooth = gaussian_filter(rng.normal(size=(ROWS, 16, 16)), (0, 2, 2)).reshape(ROWS, -1)
    return np.round(20 + 210 * (smooth - smooth.min()) / np.ptp(smooth))


def circle(rng, features):
    angles = np.linspace(0, 2 * np.pi, ROWS, endpoint=False)
    points = 1e-3 * rng.normal(size=(ROWS, features))
    points[:, :2] += np.c_[np.cos(angles), np.sin(angles)]
    return points


def people(rng):
    """Whole numbers throughout: age, height, income, children, and answers of yes or no."""
    measured = rng.normal([45, 170, 50_000], [12, 8, 12_000], (ROWS, 3)).round().clip(1)
    return np.c_[measured, rng.poisson(1, (ROWS, 2)), rng.random((ROWS, 7)) < 0.4]


def markers(rng):
    """arcsinh of intensities, with most markers on few cells."""
    is_positive = rng.random((ROWS, 30)) < np.r_[[0.5] * 5, [0.008] * 25]
    return np.arcsinh(np.where(is_positive, rng.lognormal(5, 0.5, (ROWS, 30)), rng.random((ROWS, 30))) / 5)


def with_outlier(rng):
    values = blobs(rng, 8) + 10
    values[7, 3] = 1e9
    return values


WINE = datasets.load_wine().data
KINDS = {
    "counts": (cells, COUNTS),
    "counts with fractions": (with_fractions, COUNTS),
    "deep counts": (lambda rng: rng.poisson(100 * cells(rng) + 10), COUNTS),
    "few counts": (lambda rng: cells(rng, 40), "lognorm"),
    "peaks cut off at 1": (lambda rng: rng.random((ROWS, 500)) < 0.03, COUNTS),
    "counts per million": (lambda rng: 1e6 * normalize(cells(rng), "l1"), COUNTS),
    "log-normalized": (lambda rng: np.log1p(1e4 * normalize(cells(rng), "l1")), LOGGED),
    "log2 per million": (lambda rng: np.log2(1 + 1e6 * normalize(cells(rng), "l1")), LOGGED),
    "wine": (lambda rng: WINE, MIXED),
    "tumors": (lambda rng: datasets.load_breast_cancer().data, MIXED),
    "patients": (lambda rng: datasets.load_diabetes(scaled=False).data, MIXED),
    "people": (people, MIXED),
    "centered units": (lambda rng: blobs(rng, 6) * [1000, 1, 1, 0.1, 1, 0.01], MIXED),
    "many descriptors": (lambda rng: (blobs(rng, 200) + 5) * 10 ** rng.uniform(-2, 3, 200), MIXED),
    "intensities": (lambda rng: 2 ** (blobs(rng, 200) / 4 + rng.normal(20, 2.5, 200)), "log"),
    "digits": (lambda rng: datasets.load_digits().data, AS_GIVEN),
    "digits from 0 to 1": (lambda rng: datasets.load_digits().data / 16, AS_GIVEN),
    "photographs": (photographs, AS_GIVEN),
    "ratings": (lambda rng: rng.integers(1, 6, (ROWS, 30)), AS_GIVEN),
    "whole coordinates": (lambda rng: rng.poisson(20 * rng.random((ROWS, 3))), AS_GIVEN),
    "iris": (lambda rng: datasets.load_iris().data, AS_GIVEN),
    "components": (lambda rng: PCA(8).fit_transform(WINE), AS_GIVEN),
    "uncentered components": (
        lambda rng: TruncatedSVD(30, random_state=0).fit_transform(cells(rng)),
        AS_GIVEN,
    ),
    "components of one class": (lambda rng: PCA(30, random_state=0).fit_transform(cells(rng))[::4], AS_GIVEN),
    "embeddings": (
        lambda rng: blobs(rng, 384) * np.r_[30, 20, np.ones(382)] + rng.normal(size=384),
        AS_GIVEN,
    ),
    "activations": (lambda rng: blobs(rng, 256).clip(0), AS_GIVEN),
    "markers": (markers, AS_GIVEN),
    "circle": (lambda rng: circle(rng, 3), AS_GIVEN),
    "circle among noise": (lambda rng: circle(rng, 10), AS_GIVEN),
    "one outlier": (with_outlier, AS_GIVEN),
}


def default(command, path):
    return json.loads(command("info", path, "--json").stdout)["preprocessing"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_values_gets_its_preprocessing(kind, command, tmp_path):
    make, expected = KINDS[kind]
    for seed in range(2):
        np.save(tmp_path / "values.npy", make(np.random.default_rng(seed)))
        assert default(command, "values.npy") == expected


def test_real_counts_are_counts_and_real_markers_keep_their_scale(real, command):
    for path in sorted(real("").glob("*/counts.npz")):
        assert default(command, path).startswith("lognorm"), path
    assert default(command, real("cytof_multicenter/X.npz")) == AS_GIVEN


@pytest.mark.filterwarnings("ignore::nembed.NembedWarning")
@pytest.mark.parametrize("kind", ["counts with fractions", "log-normalized", "wine", "photographs"])
def test_the_format_and_the_front_end_do_not_matter(kind, command, tmp_path):
    values = KINDS[kind][0](np.random.default_rng(0)).astype(np.float32)
    adata = anndata.AnnData(values)
    adata.write_h5ad(tmp_path / "values.h5ad")
    sp.save_npz(tmp_path / "values.npz", sp.csr_matrix(values))
    scipy.io.mmwrite(tmp_path / "values.mtx", sp.coo_matrix(values.astype(float)))
    pd.DataFrame(values.astype(float)).add_prefix("f").to_csv(tmp_path / "values.csv", index=False)
    expected = nembed.UMAP(preprocess="auto", n_epochs=5).fit_transform(values)
    assert_array_equal(nembed.tl.umap(adata, maxiter=5, copy=True).obsm["X_umap"], expected)
    for extension in ("h5ad", "npz", "mtx", "csv"):
        command("umap", f"values.{extension}", "--samples", "rows", "--n-epochs", 5, "-o", "map.npy")
        assert_array_equal(np.load(tmp_path / "map.npy"), expected, extension)


def test_mixed_units_are_standardized_by_the_command_and_a_warning_in_an_estimator(command, tmp_path):
    wine = datasets.load_wine(as_frame=True)
    wine.data.to_csv(tmp_path / "wine.csv", index=False)
    assert "standardize, the default for features in" in command("umap", "wine.csv", "-o", "map.npy").stderr
    standardized = np.load(tmp_path / "map.npy")
    with pytest.warns(nembed.NembedWarning, match="different units.*preprocess='standardize'"):
        plain = nembed.UMAP().fit_transform(wine.data)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_array_equal(nembed.UMAP(preprocess="none").fit_transform(wine.data), plain)
        assert_array_equal(nembed.UMAP(preprocess="standardize").fit_transform(wine.data), standardized)
        accuracy = [
            nembed.quality(wine.data, Y, wine.target)["label_accuracy"] for Y in (plain, standardized)
        ]
    assert accuracy[0] < 0.8 < 0.92 < accuracy[1]


@pytest.mark.parametrize("kind", ["counts", "log-normalized", "scaled"])
def test_only_highly_variable_genes_are_compared(kind, command, tmp_path):
    rng = np.random.default_rng(0)
    values = blobs(rng, 200) if kind == "scaled" else KINDS[kind][0](rng)
    adata = anndata.AnnData(values.astype(np.float32), var={"highly_variable": np.arange(200) < 120})
    adata.write_h5ad(tmp_path / "cells.h5ad")
    summary = command("tsne", "cells.h5ad", "--max-iter", 30, "-o", "map.npy").stderr
    assert "PCA 50 of the 120 highly variable" in summary
    # Shuffling the other genes within each cell keeps its depth.
    shuffled = adata.copy()
    shuffled.X[:, 120:] = rng.permuted(shuffled.X[:, 120:], axis=1)
    for data in (adata, shuffled):
        with pytest.warns(nembed.NembedWarning, match="120 highly variable"):
            nembed.tl.tsne(data, max_iter=30)
        assert_array_equal(data.obsm["X_tsne"], np.load(tmp_path / "map.npy"))
