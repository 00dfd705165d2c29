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
from clusters import NOISE, noise_of
from sklearn.metrics import adjusted_rand_score
from studies import GENES, alike, cells

import nembed

anndata = pytest.importorskip("anndata")
MANUAL = Path(__file__).parent.parent / "docs" / "guides" / "single-cells.md"
COLUMNS = ["cluster", "cluster_coarse", "cluster_fine"]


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


def quick(values, **settings):
    return nembed.UMAP(n_epochs=1, init="random", **settings).fit(values)


@pytest.mark.parametrize("kind", NOISE)
def test_noise_of_each_kind_is_one_cluster(kind):
    draws = (noise_of(kind, np.random.default_rng([1, draw]))[:600] for draw in range(8))
    assert sum(quick(own, preprocess="auto").cluster(level="fine").max() > 0 for own in draws) <= 1


def test_groups_that_touch_are_found_and_seldom_split_further():
    groups, counts = np.arange(1000) % 4, []
    for seed in range(15):
        model = quick(np.random.default_rng(seed).normal(size=(1000, 10)) + 3.7 * np.eye(4, 10)[groups])
        assert adjusted_rand_score(model.cluster(), groups) > 0.8
        counts.append([model.cluster(level=level).max() + 1 for level in ("default", "fine")])
    assert np.all(np.mean(counts, axis=0) < [4.3, 5])


def test_the_tails_of_heavy_tailed_groups_are_seldom_clusters():
    groups, sizes = np.arange(4000) % 4, []
    for seed in range(10):
        values = np.random.default_rng(seed).standard_t(3, (4000, 30)) + 10 * np.eye(4, 30)[groups]
        for model in (quick(values), nembed.TSNE(max_iter=1, init="random").fit(values)):
            sizes.extend(np.bincount(model.cluster(level="fine")))
    assert 80 <= len(sizes) <= 92
    assert min(sizes) >= 4


@pytest.mark.parametrize("seed", [0, 3])
def test_half_a_ring_is_sliced_though_few_of_its_edges_lead_out(seed, real):
    counts = sp.load_npz(real("spikes_head_direction") / "counts.npz")
    clusters = nembed.PSNE(max_iter=1, init="random", random_state=seed).fit(counts).cluster(level="fine")
    assert np.bincount(clusters).max() < 0.35 * len(clusters)


def test_the_gap_between_no_count_and_one_is_no_split():
    rng = np.random.default_rng(0)
    counts = rng.poisson([0.4, 0.6, 0.8, 6, 7, 8, 9, 10], (600, 8))
    assert quick(counts, preprocess="lognorm").cluster(level="fine").max() == 0
    # The same logarithms as measurements do have gaps.
    assert quick(np.log1p(counts)).cluster(level="fine").max() > 0


@pytest.mark.parametrize("size", [4, 5, 30])
def test_many_small_groups_are_each_a_cluster(size):
    rng, groups = np.random.default_rng(size), np.arange(150 * size) % 150
    values = 10 * rng.normal(size=(150, 20))[groups] + rng.normal(size=(len(groups), 20))
    assert adjusted_rand_score(quick(values).cluster(), groups) == 1


def test_outliers_and_equal_rows_leave_the_groups_as_they_are():
    rng, groups = np.random.default_rng(0), np.arange(900) % 6
    values = 8 * np.eye(6, 10)[groups] + rng.normal(size=(900, 10))
    outliers, equal = 1e5 * rng.normal(size=(5, 10)), np.full((100, 10), -9.0)
    found = quick(np.vstack([values, equal, outliers])).cluster()
    assert adjusted_rand_score(found[:1000], [*groups, *[6] * 100]) == 1


def test_overlapping_bins_of_one_state_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    windows = np.lib.stride_tricks.sliding_window_view(rng.normal(size=(2000, 30)), 6, axis=0)
    assert quick(windows.mean(axis=2)).cluster(level="fine").max() == 0


def lineages():
    """Counts of two lineages, each of two types that touch. The last type has only the second donor."""
    rng, kinds = np.random.default_rng(0), np.arange(1600) % 4
    genes = np.arange(200) // 20
    blend = np.clip(kinds % 2 + rng.normal(0, 0.22, 1600), -0.3, None)[:, None]
    rates = 0.5 + 4 * (genes == kinds[:, None] // 2) + 1.5 * blend * (genes == 2 + kinds[:, None] // 2)
    donors = np.where(kinds == 3, "b", rng.choice(["a", "b"], 1600))
    return pd.DataFrame(rng.poisson(rates)).add_prefix("g"), kinds, donors


def test_the_table_describes_nested_levels():
    counts, kinds, donors = lineages()
    model = nembed.PSNE(max_iter=1).fit(counts, batch=donors).set_labels({"kind": kinds.astype(str)})
    found = {level: model.cluster(level=level) for level in ("coarse", "default", "fine")}
    assert pd.Series(kinds // 2).groupby(found["coarse"]).nunique().max() == 1
    assert adjusted_rand_score(found["default"], kinds) > 0.8
    table, above = model.clusters_.table(), None
    for level, codes in found.items():
        rows = table[table.level == level]
        assert list(rows["size"]) == list(np.bincount(codes))
        assert list(rows.median_depth) == list(counts.sum(axis=1).groupby(codes).median())
        assert np.allclose(rows["share_kind=3"], pd.Series(kinds == 3).groupby(codes).mean(), atol=1e-4)
        assert list(rows.is_island) == list(rows.touches == "")
        assert above is None or np.array_equal(rows.parent.to_numpy(int)[codes], above)
        above = codes
    coarse = table[table.level == "coarse"]
    assert coarse.stability.min() > 0.8
    assert not table[table.level == "default"].is_island.any()
    for cluster, features in zip(coarse.cluster, coarse.top_features, strict=True):
        lineage = kinds[found["coarse"] == cluster][0] // 2
        assert {int(name[1:]) // 20 % 2 for name in features.split(", ")} == {lineage}
    assert set(model.place(counts[:5], batch=donors[:5]).labels) == {"kind", *COLUMNS}
    assert pickle.loads(pickle.dumps(model)).clusters_.table(counts).equals(table)


def test_the_command_writes_the_same_table_and_names_a_cluster_of_one_batch(command, tmp_path):
    counts, kinds, donors = lineages()
    counts.loc[kinds == 3, "g180":] += 6
    counts.assign(donor=donors).to_csv(tmp_path / "cells.csv", index=False)
    fit = ["psne", "cells.csv", "--batch", "donor", "-o", "map.csv", "--cluster-table", "table.csv"]
    summary, written = command(*fit).stderr, pd.read_csv(tmp_path / "map.csv")
    (own,) = set(written.cluster[kinds == 3])
    assert f"1 cluster consists of one batch (donor): cluster {own} of b" in summary
    model = nembed.PSNE().fit(counts, batch=donors)
    for level, column in zip(("default", "coarse", "fine"), COLUMNS, strict=True):
        assert list(model.cluster(level=level)) == list(written[column])
    shared = ["level", "cluster", "size", "stability", "is_island", "median_depth", "top_features"]
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "table.csv")[shared], model.clusters_.table()[shared], check_dtype=False
    )


def test_slices_of_an_even_ring_are_called_unstable():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 2000)
    noise = np.random.default_rng(1).normal(0, 0.1, (2000, 5))
    model = quick(noise + np.c_[np.cos(angles), np.sin(angles), np.zeros((2000, 3))])
    assert model.cluster().max() > 3
    assert "none is an island" in model.clusters_.summary()
    assert "unstable" in model.clusters_.summary()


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
    assert list(nembed.load(tmp_path / "model").place(counts).labels) == ["label", *COLUMNS]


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


def test_a_page_of_a_model_has_the_rows_of_its_clusters(counts):
    model = nembed.PSNE().fit(counts)
    clusters = model.cluster()

    def has_rows(labels):
        return b"without a fifth of the data" in nembed.plot(model, labels).render("html")

    assert has_rows(clusters)
    assert not has_rows(clusters[::-1])
