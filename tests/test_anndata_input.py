"""AnnData and named pandas objects wherever Python takes X."""

import warnings

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from sklearn.preprocessing import normalize

import nembed
from nembed import PSNE, TSNE, UMAP, NembedWarning

pytestmark = pytest.mark.filterwarnings("error::nembed.NembedWarning")

SYMBOLS, IDS = [f"G{i}" for i in range(80)], [f"ENSG{i:011}" for i in range(80)]


@pytest.fixture
def adata(counts, labels):
    obs = pd.DataFrame({"kind": pd.Categorical(labels.astype(str))}, index=[f"cell{i}-1" for i in range(200)])
    return anndata.AnnData(counts, obs, pd.DataFrame({"gene_ids": IDS}, SYMBOLS))


def logged(counts):
    return np.log1p(100 * normalize(counts, "l1"))


@pytest.mark.parametrize("layout", [np.asarray, sp.csr_matrix, sp.csc_matrix])
def test_views_and_backed_files_give_the_map_of_their_values(adata, counts, layout, tmp_path):
    adata.X = layout(counts)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    for whole in (adata, anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")):
        for rows in (slice(None), np.arange(200) % 3 > 0, np.random.default_rng(0).permutation(200)[:90]):
            expected = PSNE(max_iter=20).fit_transform(counts[rows])
            assert_array_equal(PSNE(max_iter=20).fit_transform(whole[rows]), expected)
            assert_array_equal(nembed.tl.psne(whole[rows], max_iter=20, copy=True).obsm["X_psne"], expected)


def test_every_function_takes_an_anndata(adata, counts, labels):
    Y = adata.obsm["map"] = UMAP(n_epochs=20).fit_transform(counts)
    assert nembed.quality(adata, "map", "kind") == nembed.quality(counts, Y, labels)
    assert_array_equal(nembed.neighbors(adata, 5), nembed.neighbors(counts, 5))
    assert {marker.feature for marker in nembed.explain(adata, "kind")["1"]} == set(SYMBOLS[10:20])
    quick = TSNE(max_iter=20)
    assert nembed.reproducibility(quick, adata, [120]) == nembed.reproducibility(quick, counts, [120])
    assert nembed.compare(adata, "kind", sizes=[]) == nembed.compare(counts, labels, sizes=[])


def test_controls_are_left_out_as_tl_does_unless_they_are_named(adata, counts):
    adata.var_names = ["ERCC-00002", *SYMBOLS[1:]]
    with pytest.warns(NembedWarning, match="left out controls.*ERCC-00002"):
        model, found = PSNE(max_iter=20).fit(adata), nembed.neighbors(adata, 5)
    with pytest.warns(NembedWarning, match="left out controls"):
        assert_array_equal(nembed.tl.psne(adata, max_iter=20, copy=True).obsm["X_psne"], model.embedding_)
    assert_array_equal(found, nembed.neighbors(counts[:, 1:], 5))
    assert_array_equal(PSNE(max_iter=20).fit_transform(counts[:, 1:]), model.embedding_)
    named, unnamed = PSNE(max_iter=20).fit(adata, features=adata.var_names), PSNE(max_iter=20).fit(counts)
    assert_array_equal(named.embedding_, unnamed.embedding_)
    for fitted in (model, named, unnamed):
        assert_array_equal(fitted.transform(adata), fitted.embedding_)


def test_genes_are_matched_in_any_order_through_symbols_or_ids(method, adata, counts, command, tmp_path):
    atlas = anndata.AnnData(counts, var=pd.DataFrame({"feature_name": SYMBOLS}, IDS))
    model, order = method().fit(atlas), np.random.default_rng(0).permutation(80)
    assert list(model.feature_names_in_) == SYMBOLS
    model.save(tmp_path / "model")
    for var in (adata.var, pd.DataFrame(index=IDS), pd.DataFrame(index=SYMBOLS)):
        query = anndata.AnnData(counts[:30], var=var)[:, order].copy()
        assert_array_equal(model.transform(query), model.embedding_[:30])
        query.write_h5ad(tmp_path / "query.h5ad")
        command("transform", "model", "query.h5ad", "-o", "placed.npy")
        assert_array_equal(np.load(tmp_path / "placed.npy"), model.embedding_[:30])


def test_the_counts_are_found_for_whatever_needs_them(adata, counts):
    adata.layers["counts"], adata.X = counts, logged(counts)
    for estimator in (PSNE(), UMAP(preprocess="lognorm")):
        expected = estimator.fit_transform(counts)
        with pytest.warns(NembedWarning, match=r"layers\['counts'\]"):
            assert_array_equal(estimator.fit(adata).transform(adata), expected)
    assert_array_equal(UMAP().fit(adata).transform(adata), UMAP().fit_transform(adata.X))


@pytest.mark.parametrize("maker", ["python", "command"])
def test_counts_and_processed_values_never_share_a_map(maker, counts, command, tmp_path):
    for estimator, fitted, other in [(PSNE(), counts, logged(counts)), (UMAP(), logged(counts), counts)]:
        np.save(tmp_path / "fitted.npy", fitted)
        np.save(tmp_path / "other.npy", other)
        if maker == "python":
            estimator.fit(fitted).save(tmp_path / "model")
        else:
            command(estimator._key, "fitted.npy", "--save-model", "model")
        assert "--any-values" in command("transform", "model", "other.npy", status=2).stderr
        model = nembed.load(tmp_path / "model")
        with pytest.raises(ValueError, match=r"counts.*any_values=True"):
            model.transform(other)
        command("transform", "model", "other.npy", "--any-values", "-o", "placed.npy")
        with warnings.catch_warnings():
            # Such values are rightly called novel.
            warnings.filterwarnings("ignore", ".*form a group")
            placed = model.place(other, any_values=True)
        assert_array_equal(placed.embedding, np.load(tmp_path / "placed.npy"))


def test_labels_and_maps_with_names_are_matched_by_them(adata):
    model = UMAP().fit(adata)
    kinds = adata.obs["kind"].sample(frac=1, random_state=0)
    Y = pd.DataFrame(model.embedding_, adata.obs_names).sample(frac=1, random_state=1)
    assert nembed.quality(adata, Y, kinds) == nembed.quality(adata, model.embedding_, "kind")
    assert_array_equal(TSNE(init=Y).fit_transform(adata), TSNE(init=model.embedding_).fit_transform(adata))
    with pytest.warns(NembedWarning, match="matched"):
        model.set_labels(kinds.rename(lambda name: name.replace("-", ".")))
    assert_array_equal(model.transfer_labels(adata)[0], adata.obs["kind"])
    with pytest.warns(NembedWarning, match="no row for 20 of the samples"):
        assert nembed.quality(adata, Y, kinds[20:])["label_accuracy"] == 1
    with pytest.raises(ValueError, match=r'such as "other.*such as "cell0-1"'):
        nembed.explain(adata, kinds.rename(lambda name: name.replace("cell", "other")))
    with pytest.raises(ValueError, match="lacks 20 of the 200 samples"):
        nembed.quality(adata, Y[20:])


def test_features_can_have_cofactors_of_their_own(adata, counts, command, tmp_path):
    cofactors = np.r_[[2.0] * 78, 0.5, 16]
    expected = UMAP(preprocess="arcsinh", cofactor=1).fit_transform(counts / cofactors.astype(np.float32))
    model = UMAP(preprocess="arcsinh", cofactor={None: 2, "G78": 0.5, IDS[79]: 16}).fit(adata)
    assert_array_equal(model.embedding_, expected)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    line = ["umap", "cells.h5ad", "--preprocess", "arcsinh", "--cofactor"]
    command(*line, "2,G78=0.5,g79=16", "-o", "map.npy", "--save-model", "model")
    assert_array_equal(np.load(tmp_path / "map.npy"), expected)
    assert_array_equal(nembed.load(tmp_path / "model").transform(adata), expected)
    assert_array_equal(nembed.load(tmp_path / "model").fit_transform(adata), expected)
    assert '--cofactor names "CD3"' in command(*line, "CD3=5", status=2).stderr
