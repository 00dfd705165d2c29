"""Batches and clusters, through the estimators, `tl` and the command."""

import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

import nembed

anndata = pytest.importorskip("anndata")
GENES = ["CD3E", "MS4A1", "LYZ", "NKG7", *(f"gene{number}" for number in range(4, 300))]
MANUAL = Path(__file__).parent.parent / "docs" / "guides" / "single-cells.md"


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


@pytest.fixture
def study():
    return anndata.concat([cells(0), cells(1)])


def alike(layout, labels):
    """The share of ten map neighbors that have a sample's own label."""
    labels = np.asarray(labels)
    return (labels[KDTree(layout).query(layout, 11)[1][:, 1:]] == labels[:, None]).mean(axis=1)


def test_batches_mix_and_types_stay_apart(method, study):
    assert alike(method(preprocess="auto").fit_transform(study), study.obs.donor).mean() > 0.9
    model = method(preprocess="auto").fit(study, batch="donor")
    assert alike(model.embedding_, study.obs.donor).mean() < 0.62
    assert alike(model.embedding_, study.obs.cell_type).mean() > 0.99
    assert model.mixing_.before < 0.2 < 0.75 < model.mixing_.after
    assert adjusted_rand_score(model.cluster(), study.obs.cell_type) > 0.99


@pytest.mark.parametrize("kinds", [[(0, 1, 2), (0, 1, 3)], [(0, 2), (0, 3)], [(2,), (3,)]])
def test_types_that_share_no_batch_stay_apart(method, kinds):
    study = anndata.concat([cells(batch, types) for batch, types in enumerate(kinds)])
    layout = method(preprocess="auto").fit_transform(study, batch="donor")
    assert alike(layout, study.obs.cell_type)[study.obs.cell_type > "type1"].mean() > 0.95


def test_batches_that_differ_only_in_their_shares_of_a_continuum_are_left_alone():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3000, 30)) * np.r_[2.5, np.ones(29)]
    batch = rng.random(3000) < np.where(points[:, 0] > 0, 0.8, 0.2)
    model = nembed.UMAP(n_epochs=1).fit(points, batch=batch)
    assert model.mixing_.after == pytest.approx(model.mixing_.before, abs=0.02)
    # A shift of four standard deviations across the continuum is no mix of types.
    model.fit(points + 4 * np.outer(batch, np.eye(30)[1]), batch=batch)
    assert model.mixing_.before < 0.3 < 0.75 < model.mixing_.after


def test_batches_far_apart_mix_if_they_have_the_same_types():
    rng = np.random.default_rng(0)
    kinds, batch = np.arange(600) % 3, np.arange(600) // 300
    points = rng.normal(size=(600, 20)) + 9 * np.eye(20)[kinds] + 60 * np.eye(20)[10 + batch]
    layout = nembed.UMAP().fit_transform(points, batch=batch)
    assert alike(layout, batch).mean() < 0.6
    assert alike(layout, kinds).mean() > 0.99
    model = nembed.UMAP().fit(points[:300]).set_labels(kinds[:300])
    assert np.array_equal(model.transfer_labels(points[300:], batch="new")[0], kinds[300:])
    others = points + 9 * batch[:, None] * (np.eye(20)[kinds + 3] - np.eye(20)[kinds])
    assert alike(nembed.UMAP().fit_transform(others, batch=batch), batch).mean() > 0.99


def test_topics_of_very_short_texts_are_clusters_and_random_words_are_not():
    rng = np.random.default_rng(0)
    topics, common = np.arange(1500) % 5, rng.dirichlet(np.ones(400))
    rates = 0.5 * common + 0.5 * (np.arange(400) // 6 == topics[:, None]) / 6
    assert adjusted_rand_score(nembed.PSNE(max_iter=1).fit(rng.multinomial(4, rates)).cluster(), topics) > 0.5
    assert nembed.PSNE(max_iter=1).fit(rng.multinomial(4, rates.mean(axis=0), 1500)).cluster().max() == 0


def test_every_form_of_batch_gives_one_map(study):
    study.obs["lane"] = np.arange(480) // 4 % 2
    donor, lane, model = study.obs.donor, study.obs.lane, nembed.UMAP(n_epochs=10, preprocess="auto")
    for expected, *forms in [
        [
            "donor",
            list(donor),
            donor.to_numpy(),
            donor[::-1],
            pd.factorize(donor)[0],
            donor.astype("category"),
        ],
        [["donor", "lane"], study.obs[["donor", "lane"]], [list(donor), lane], donor + lane.astype(str)],
    ]:
        expected = model.fit_transform(study, batch=expected)
        for form in forms:
            assert np.array_equal(model.fit_transform(study, batch=form), expected)
    for batch, cause in [
        ("day", "batch"),
        ([0, 1], "2 values for 480"),
        (np.linspace(0, 1, 480), "measurements"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.fit(study, batch=batch)


@pytest.mark.parametrize("trained_on", ["donor", None])
def test_an_unseen_batch_is_placed_and_its_new_type_stays_novel(method, study, trained_on, tmp_path):
    reference, query = study if trained_on else cells(0), cells(2, (0, 0, 1, 2, 4), 300)
    fitted = method(preprocess="auto").fit(reference, batch=trained_on).set_labels(reference.obs.cell_type)
    fitted.save(tmp_path / "model")
    model, known = nembed.load(tmp_path / "model"), (query.obs.cell_type != "type4").to_numpy()
    placed = model.place(query, batch="donor")
    assert np.array_equal(placed.embedding, fitted.transform(query, batch="donor"))
    assert (placed.labels["cell_type"] == query.obs.cell_type)[known].mean() > 0.99
    assert np.median(placed.novelty[known]) < np.median(model.novelty(query)[known])
    # Principal components of the reference have no axis for the new type's markers.
    if method is nembed.PSNE:
        assert np.quantile(placed.novelty[known], 0.95) < np.quantile(placed.novelty[~known], 0.05)


def test_new_samples_without_their_batch_get_a_notice(study):
    model = nembed.PSNE(max_iter=20).fit(study, batch="donor")
    with pytest.warns(UserWarning, match="corrected for donor"):
        model.transform(study[:5])
    assert np.array_equal(model.transform(study[3:4], batch="donor"), model.embedding_[3:4])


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


def test_the_manuals_query(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    query = cells(2)
    truth = list(query.obs.pop("cell_type"))
    study.write_h5ad("reference.h5ad")
    query.write_h5ad("query.h5ad")
    example = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[-1]
    assert len(example.splitlines()) <= 10
    exec(example, {})
    placed = anndata.read_h5ad("placed.h5ad")
    assert list(placed.obs.cell_type) == truth
    assert placed.obsm["X_psne"].shape == (240, 2)
    assert placed.obs.cell_type_confidence.min() > 0.5


def test_the_command_reads_batches_in_every_form(command, study, tmp_path):
    table = study.to_df().astype(int)
    table.to_csv(tmp_path / "plain.csv")
    table.assign(run=np.repeat([7, 9], 240), cluster="mine").to_csv(tmp_path / "cells.csv")
    study.obs.donor[::-1].to_csv(tmp_path / "donors.csv")
    summary = command(
        "psne", "cells.csv", "--batch", "run", "--cluster", "-o", "a.csv", "--save-model", "m"
    ).stderr
    assert "label accuracy" not in summary
    command(
        "psne", "plain.csv", "--batch", "donors.csv", "--resolution", 1, "-o", "b.csv", "--plot", "b.html"
    )
    first, second = (pd.read_csv(tmp_path / name) for name in ("a.csv", "b.csv"))
    assert first.iloc[:, :3].equals(second.iloc[:, :3])
    assert set(first.cluster) == {"mine"}
    assert list(first.cluster_2) == list(second.cluster)
    command("transform", "m", "cells.csv", "--batch", "run", "-o", "again.csv")
    assert pd.read_csv(tmp_path / "again.csv").iloc[:, :3].equals(first.iloc[:, :3])
    cells(2).write_h5ad(tmp_path / "new.h5ad")
    assert (
        "measured on the new"
        in command("transform", "m", "new.h5ad", "--batch", "file", "-o", "c.csv").stderr
    )
    assert list(pd.read_csv(tmp_path / "c.csv").predicted_cluster_2) == list(first.cluster_2[:240])
    assert "--batch: there is no" in command("psne", "plain.csv", "--batch", "day", status=2).stderr
