"""Batches, through the estimators, `tl` and the command."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from studies import alike, cells

import nembed

anndata = pytest.importorskip("anndata")
MANUAL = Path(__file__).parent.parent / "docs" / "guides" / "single-cells.md"


@pytest.fixture
def study():
    return anndata.concat([cells(0), cells(1)])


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
