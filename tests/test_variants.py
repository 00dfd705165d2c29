"""Supervised, density-preserving and growing maps, the inverse and the further metrics, in each front end."""

import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import nembed

pytestmark = pytest.mark.filterwarnings("ignore::nembed.NembedWarning")

SIDES = np.arange(200) // 100


@pytest.fixture
def table(counts, tmp_path):
    """The counts as a file, with a numeric column that is no feature."""
    frame = pd.DataFrame(counts.astype(int)).add_prefix("g")
    frame.to_csv(tmp_path / "plain.csv", index=False)
    frame.assign(side=SIDES).to_csv(tmp_path / "cells.csv", index=False)
    return frame


@pytest.mark.parametrize("metric", ["chebyshev", "braycurtis", "canberra", "jaccard", "dice", "hamming"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_metrics_are_scipys(metric, form, counts):
    values = counts * (counts > 1)
    expected = cdist(*[values > 0 if metric == "dice" else values] * 2, metric)
    _, distances = nembed.neighbors(form(values), 5, metric=metric)
    assert_allclose(distances, np.sort(expected)[:, 1:6], rtol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_equal_sets_are_one_point_whatever_their_values(form, counts):
    sets = counts * (counts > 1)
    model = nembed.UMAP(metric="jaccard", n_epochs=10).fit(form(np.vstack([sets, 3 * sets[:50]])))
    assert_array_equal(model.embedding_[200:], model.embedding_[:50])
    assert_array_equal(model.transform(form(5 * sets)), model.embedding_[:200])


def test_minkowski_takes_p_in_each_peers_form(counts):
    own = nembed.UMAP(metric="minkowski", p=3, n_epochs=10).fit_transform(counts)
    assert_array_equal(
        nembed.UMAP(metric="minkowski", metric_kwds={"p": 3}, n_epochs=10).fit_transform(counts), own
    )
    with pytest.raises(ValueError, match="no effect without metric='minkowski'"):
        nembed.TSNE(metric_params={"p": 3}).fit(counts)


def test_y_guides_umap_and_the_others_only_with_a_weight(method, counts):
    plain, guided = method().fit_transform(counts), method(target_weight=0.5).fit_transform(counts, SIDES)
    assert nembed.quality(counts, guided, SIDES)["label_accuracy"] > 0.9
    assert nembed.quality(counts, plain, SIDES)["label_accuracy"] < 0.7
    assert_array_equal(method().fit_transform(counts, SIDES), guided if method is nembed.UMAP else plain)


def test_every_way_to_write_partial_labels_gives_one_map(counts):
    hidden = np.arange(200) % 3 == 0
    words = np.where(hidden, None, np.array(["a", "b"])[SIDES])
    forms = [
        np.where(hidden, np.nan, SIDES),
        np.where(hidden, None, SIDES).tolist(),
        np.where(hidden, -1, SIDES)[:, None],
        np.where(hidden, -1, SIDES).astype(str),
        pd.Series(SIDES, dtype="Int64").mask(hidden),
        pd.Categorical(words),
        pd.DataFrame({"kind": words}),
    ]
    expected = nembed.UMAP(n_epochs=10).fit_transform(counts, np.where(hidden, -1, SIDES))
    for y in forms:
        assert_array_equal(nembed.UMAP(n_epochs=10).fit_transform(counts, y), expected)


def test_numbers_take_a_metric_a_neighborhood_and_several_columns(counts):
    y = np.random.default_rng(0).normal(size=(200, 2))
    settings = [{}, {"target_metric": "l1"}, {"target_n_neighbors": 5}, {"target_weight": 0.2}]
    maps = [nembed.UMAP(n_epochs=10, **given).fit_transform(counts, y).tobytes() for given in settings]
    assert len(set(maps)) == len(settings)
    with pytest.raises(ValueError, match="199 labels for 200 samples"):
        nembed.UMAP().fit(counts, y[1:, 0])


def test_the_command_and_tl_supervise_alike_and_say_so(table, command, tmp_path):
    model = nembed.TSNE(target_weight=0.5, preprocess="auto").fit(table, pd.Series(SIDES, name="side"))
    np.savetxt(tmp_path / "sides.txt", SIDES, "%d")
    for data, labels in [("plain.csv", "sides.txt"), ("cells.csv", "side")]:
        outputs = ["-o", "map.npy", "--plot", "map.svg", "--save-model", "model"]
        summary = command("tsne", data, "--supervise", labels, *outputs).stderr
        assert_array_equal(np.load(tmp_path / "map.npy"), model.embedding_)
        assert "shaped this map" in summary
    assert "supervised by side" in (tmp_path / "map.svg").read_text()
    for extension in ("svg", "html"):
        nembed.plot(nembed.load(tmp_path / "model"), path=tmp_path / f"own.{extension}")
    assert "supervised by side" in (tmp_path / "own.svg").read_text()
    assert "--supervise" in command("tsne", "plain.csv", "--target-weight", "0.7", status=2).stderr

    adata = anndata.AnnData(table.to_numpy(np.float32), pd.DataFrame({"side": SIDES}).rename(str))
    nembed.tl.tsne(adata, supervise="side")
    assert_array_equal(adata.obsm["X_tsne"], model.embedding_)
    assert adata.uns["tsne"]["params"]["supervise"] == "side"


def test_output_dens_gives_the_radii_everywhere(table, command, tmp_path):
    model = nembed.UMAP(densmap=True, output_dens=True, preprocess="auto")
    embedding, in_data, in_map = model.fit_transform(table)
    assert np.corrcoef(in_data, in_map)[0, 1] > 0.7
    command("umap", "--densmap", "--output-dens", "plain.csv", "-o", "map.csv", "--save-model", "model")
    written = pd.read_csv(tmp_path / "map.csv")
    assert_allclose(written[["x", "y", "rad_orig", "rad_emb"]], np.c_[embedding, in_data, in_map], rtol=1e-6)
    assert_array_equal(nembed.load(tmp_path / "model").rad_emb_, in_map)
    adata = anndata.AnnData(table.to_numpy(np.float32))
    nembed.tl.umap(adata, densmap=True, output_dens=True)
    assert_array_equal(adata.obs["umap_rad_orig"], in_data)


def test_update_appends_to_the_model_as_the_command_does(method, table, labels, command, tmp_path):
    old, new = table[labels < 3], table[labels == 3]
    model = method().fit(old).set_labels(labels[labels < 3])
    before = model.embedding_.copy()
    model.save(tmp_path / "model")
    assert model.update(new[new.columns[::-1]]) is model
    assert_array_equal(model.embedding_[:150], before)
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(new), model.embedding_[150:])
    assert_array_equal(model.transfer_labels(old)[0], labels[labels < 3])
    assert len(model.rad_emb_) == 200

    new.to_csv(tmp_path / "new.csv", index=False)
    command("transform", "model", "new.csv", "--update", "-o", "new.npy", "--save-model", "grown")
    assert_array_equal(np.load(tmp_path / "new.npy"), model.embedding_[150:])
    assert_array_equal(nembed.load(tmp_path / "grown").embedding_, model.embedding_)


def test_a_corrected_map_grows_by_a_new_batch(method, draw):
    (old, labels), (new, kinds) = draw(400), draw(120, seed=1)
    factors = np.random.default_rng(0).integers(1, 3, (2, 80))
    batches = np.arange(400) // 200
    model = method().fit(old * factors[0] ** batches[:, None], batch=batches)
    layout = model.update(new * factors[1], batch=["late"] * 120).embedding_
    assert (labels[cdist(layout[400:], layout[:400]).argmin(axis=1)] == kinds).mean() > 0.95
    assert len(pickle.loads(pickle.dumps(model)).cluster()) == 520


def test_the_inverse_of_a_new_sample_is_near_its_classs_mean(draw, counts, labels):
    model, (new, kinds) = nembed.UMAP().fit(sp.csr_matrix(counts)), draw(20, seed=1)
    means = np.array([counts[labels == kind].mean(axis=0) for kind in range(4)])
    assert np.abs(model.inverse_transform(model.transform(new)) - means[kinds]).mean() < 0.3


def test_distances_have_no_update_and_no_inverse(counts):
    distances = cdist(counts, counts)
    model = nembed.UMAP(metric="precomputed", n_epochs=10).fit(distances)
    for call in (lambda: model.update(distances[:5]), lambda: model.inverse_transform(model.embedding_)):
        with pytest.raises(ValueError, match="precomputed distances"):
            call()
