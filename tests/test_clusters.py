"""Clusters, through the estimators, `tl` and the command."""

import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score
from studies import GENES, alike, cells

import nembed

anndata = pytest.importorskip("anndata")
MANUAL = Path(__file__).parent.parent / "docs" / "guides" / "single-cells.md"


@pytest.fixture
def study():
    return anndata.concat([cells(0), cells(1)])


def test_topics_of_very_short_texts_are_clusters_and_random_words_are_not():
    rng = np.random.default_rng(0)
    topics, common = np.arange(1500) % 5, rng.dirichlet(np.ones(400))
    rates = 0.5 * common + 0.5 * (np.arange(400) // 6 == topics[:, None]) / 6
    assert adjusted_rand_score(nembed.PSNE(max_iter=1).fit(rng.multinomial(4, rates)).cluster(), topics) > 0.5
    assert nembed.PSNE(max_iter=1).fit(rng.multinomial(4, rates.mean(axis=0), 1500)).cluster().max() == 0


@pytest.mark.parametrize(
    ("features", "rate", "spread"),
    [(30, 2, 0.7), (60, 5, 0.5), (300, 1, 1.2), (1000, 8, 0.7), (1500, 0.1, 0.5)],
)
def test_poisson_noise_of_uneven_depth_is_one_cluster(features, rate, spread):
    rng = np.random.default_rng(features)
    counts = rng.poisson(rng.lognormal(0, spread, (1000, 1)) * rng.gamma(0.5, 2 * rate, features))
    model = nembed.PSNE(max_iter=1).fit(counts)
    assert model.cluster(1.0).max() > 2
    assert model.cluster().max() == 0


def test_a_rare_type_gets_its_own_cluster(method):
    adata = cells(0, [0, 1, 2] * 66 + [0, 4], 1600)
    model = method(preprocess="auto").fit(adata)
    assert adjusted_rand_score(model.cluster(), adata.obs.cell_type) == 1
    assert model.clusters_.sizes[-1] == 8
    assert model.clusters_.is_island.all()


def test_clusters_are_redone_and_become_labels(method, counts, draw, tmp_path):
    model = method().fit(counts).set_labels(np.arange(200) % 2)
    copy = pickle.loads(pickle.dumps(model))
    fine, clusters = model.cluster(resolution=8), model.cluster()
    assert fine.max() > clusters.max() == 3
    assert np.all(np.diff(np.bincount(fine)) <= 0)
    assert np.array_equal(copy.cluster(8), fine)
    assert np.array_equal(model.transfer_labels(draw(40, 1)[0], "cluster")[0], clusters[:40])
    model.save(tmp_path / "model")
    assert list(nembed.load(tmp_path / "model").place(counts).labels) == ["label", "cluster"]


@pytest.mark.parametrize(
    ("name", "start"), [("psne", {}), ("tsne", {}), ("umap", {}), ("umap", {"init": "spectral"})]
)
def test_tl_rebuilds_the_fit_of_a_saved_map(name, start, study, tmp_path):
    getattr(nembed.tl, name)(study, batch_key="donor", **start)
    study.obs["cluster"] = "mine"
    study.write_h5ad(tmp_path / "study.h5ad")
    reference, query = anndata.read_h5ad(tmp_path / "study.h5ad"), cells(2)
    model = getattr(nembed, name.upper())(preprocess="auto", **start).fit(study, batch="donor")
    for resolution in (None, 4):
        nembed.tl.cluster(reference, resolution)
        assert np.array_equal(reference.obs.cluster.astype(int), model.cluster(resolution))
    assert list(reference.obs) == ["cell_type", "donor", "cluster", "cluster_original"]
    reference.write_h5ad(tmp_path / "clustered.h5ad")
    nembed.tl.ingest(query, reference, obs="cell_type")
    assert list(query.obs.cell_type) == list(query.obs.cell_type_original)
    assert np.allclose(query.obsm[f"X_{name}"], model.transform(query, batch="donor"), atol=0.05)


def test_tl_follows_scanpys_components_and_graph():
    sc = pytest.importorskip("scanpy")
    reference, query = cells(0), cells(0, seed=1)[:, ::-1].copy()
    truth = list(query.obs.pop("cell_type"))
    for adata in (reference, query):
        sc.pp.normalize_total(adata, target_sum=400)
        sc.pp.log1p(adata)
    sc.pp.pca(reference, 10)
    sc.pp.neighbors(reference)
    nembed.tl.cluster(reference)
    assert adjusted_rand_score(reference.obs.cluster, reference.obs.cell_type) == 1
    with pytest.raises(ValueError, match="no map yet"):
        nembed.tl.ingest(query, reference)
    nembed.tl.umap(reference)
    nembed.tl.ingest(query, reference, obs=["cell_type", "cluster"])
    assert list(query.obs.cell_type) == truth
    assert 0.8 < query.obs.novelty.median() < 1.1


def write_10x(adata, folder):
    folder.mkdir()
    scipy.io.mmwrite(folder / "matrix.mtx", sp.coo_matrix(adata.X.T.astype(int)))
    (folder / "barcodes.tsv").write_text("".join(f"CELL{row}-1\n" for row in range(adata.n_obs)))
    (folder / "features.tsv").write_text("".join(f"ID{gene}\t{gene}\tGene Expression\n" for gene in GENES))


def test_the_manuals_three_folders(command, tmp_path):
    donors = [cells(batch) for batch in range(3)]
    for number, adata in enumerate(donors, 1):
        write_10x(adata, tmp_path / f"donor{number}")
    assert "--batch file" in command("psne", "donor1", "donor2", "donor3").stderr
    example = re.search(r"(nembed psne donor1 .*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1].replace(
        "\\\n", ""
    )
    summary = "".join(command(*shlex.split(line)[1:]).stderr for line in example.splitlines())
    assert re.search(r"corrected 3 batches \(file\); mixing was 0\.[01]\d and is now (0\.[89]|1\.0)", summary)
    assert "all are islands" in summary
    table, markers = pd.read_csv(tmp_path / "map.csv"), pd.read_csv(tmp_path / "markers.csv")
    assert adjusted_rand_score(table.cluster, anndata.concat(donors).obs.cell_type) > 0.99
    assert alike(table.iloc[:, 1:3], table.file).mean() < 0.45
    for cluster, rows in markers.groupby("group"):
        kind = np.flatnonzero(table.cluster == cluster)[0] % 4
        assert {GENES.index(gene) % 5 for gene in rows.feature} == {kind}
    assert (tmp_path / "genes.pdf").read_bytes().startswith(b"%PDF")
