"""Batches, through the estimators, `tl` and the command."""

import json
import re
import shlex
import warnings
from contextlib import contextmanager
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
    assert np.median(placed.novelty[known]) < np.median(model.novelty(query.to_df())[known])
    # Principal components of the reference have no axis for the new type's markers.
    if method is nembed.PSNE:
        assert np.quantile(placed.novelty[known], 0.95) < np.quantile(placed.novelty[~known], 0.05)


@contextmanager
def without_notices():
    with warnings.catch_warnings():
        warnings.simplefilter("error", nembed.NembedWarning)
        yield


def blobs(kinds, seed=0, width=20):
    """Gaussian types, each 9 along an axis of its own."""
    return np.random.default_rng(seed).normal(size=(len(kinds), width)) + 9 * np.eye(width)[kinds]


def test_a_known_batch_is_corrected_though_it_is_not_named(study):
    model = nembed.PSNE(max_iter=20).fit(study, batch="donor")
    more = anndata.concat([cells(0, seed=1), cells(1, seed=1)])
    named = model.transform(more, batch="donor")
    with without_notices():
        assert np.array_equal(model.transform(more), named)
    del more.obs["donor"], study.obs["donor"]
    with pytest.warns(UserWarning, match="corrected for donor.*most like"):
        guessed, fitted, alone = (model.transform(rows) for rows in (more, study, more[7:8]))
    assert (guessed == named).all(axis=1).mean() > 0.98
    assert np.array_equal(fitted, model.embedding_)
    assert np.array_equal(alone, guessed[7:8])


def test_a_batch_is_known_whatever_the_order_of_its_columns_and_not_by_a_number_alone():
    kinds, donor, lane = np.arange(720) % 3, np.arange(720) // 360, np.arange(720) // 3 % 2
    shifts = 4 * np.eye(20)[10 + donor] + 4 * np.eye(20)[12 + lane]
    model = nembed.UMAP(n_epochs=20).fit(blobs(kinds) + shifts, batch={"donor": donor, "lane": lane})
    new = blobs(kinds, 1) + shifts
    expected = model.transform(new, batch={"donor": donor, "lane": lane})
    assert np.array_equal(model.transform(new, batch={"lane": lane, "donor": donor}), expected)
    model.fit(blobs(kinds) + 6 * np.eye(20)[10 + donor], batch={"donor": donor})
    others = blobs(kinds, 1) + 6 * np.eye(20)[11 - donor]
    assert np.median(model.novelty(others, batch={"lane": donor})) < 1.1
    assert np.median(model.novelty(others, batch={"donor": donor})) > 1.3


def test_a_file_is_known_by_its_samples_and_not_by_its_name(command, tmp_path):
    for seed, (path, axis) in enumerate({"ctrl/a.csv": 10, "stim/a.csv": 11, "later/a.csv": 12}.items()):
        (tmp_path / path).parent.mkdir()
        table = blobs(np.arange(300) % 3, seed) + 6 * np.eye(20)[axis]
        pd.DataFrame(table).add_prefix("m").to_csv(tmp_path / path, index=False)
    command(*shlex.split("umap ctrl/a.csv stim/a.csv --batch file --subsample 200 --save-model m -o fit.csv"))
    (tmp_path / "stim/a.csv").rename(tmp_path / "moved.csv")
    summary = command(*shlex.split("transform m moved.csv -o again.csv")).stderr
    assert "moved.csv (there stim/a.csv) is corrected as in the model" in summary
    fitted, again = (
        pd.read_csv(tmp_path / name, index_col=0)[["x", "y"]] for name in ("fit.csv", "again.csv")
    )
    assert np.array_equal(again.loc[fitted.index[200:] - 300], fitted[200:])
    (tmp_path / "later/a.csv").rename(tmp_path / "stim/a.csv")
    assert (
        "measured on the new" in command(*shlex.split("transform m ctrl/a.csv stim/a.csv -o new.csv")).stderr
    )
    assert pd.read_csv(tmp_path / "new.csv").novelty[300:].median() < 1.1


@pytest.mark.parametrize("effect", [0, 4])
@pytest.mark.parametrize("shares", [[1, 0, 0, 0, 0, 0], [0.8, 0.2, 0, 0, 0, 0], [1 / 6] * 6])
def test_a_sorted_query_keeps_its_labels(shares, effect):
    rng = np.random.default_rng(0)
    # Four close subtypes of one lineage, and two other lineages.
    centers = np.r_[12 * np.eye(30)[0] + 3.5 * np.eye(30)[3:7], 12 * np.eye(30)[1:3]]
    kinds, own = np.arange(1800) % 6, rng.choice(6, 300, p=shares)
    model = nembed.UMAP(n_epochs=1).fit(centers[kinds] + rng.normal(size=(1800, 30))).set_labels(kinds)
    query = centers[own] + rng.normal(size=(300, 30))
    plain, placed = model.place(query), model.place(query + effect * np.eye(30)[20], batch="sorted")
    assert (placed.labels["label"] == own).mean() > (plain.labels["label"] == own).mean() - 0.02
    assert np.median(placed.novelty) < np.median(plain.novelty) + 0.03


@pytest.mark.parametrize("effect", ["of one type", "along a continuum", "of the noise"])
def test_an_effect_is_followed_where_it_differs(effect):
    rng, kinds, batch = np.random.default_rng(0), np.arange(1800) % 3, np.arange(1800) // 900
    points, place = 1.5 * blobs(kinds) + 5 * np.outer(batch, np.eye(20)[10]), rng.uniform(-1, 1, 1800)
    if effect == "of one type":
        points[:, 11] += 9 * batch * (kinds == 0)
    elif effect == "along a continuum":
        points[:, 12] += 8 * place
        points[:, 11] += 6 * place * batch
    else:
        points[:, 12:] *= 1 + batch[:, None]
    latent = nembed.UMAP(n_epochs=1).fit(points, batch=batch).latent_
    for kind in range(3):
        assert alike(latent[kinds == kind], batch[kinds == kind]).mean() < 0.58
    assert alike(latent, kinds).mean() > 0.99
    if effect == "along a continuum":
        assert np.corrcoef(latent[:, 12], place)[0, 1] > 0.9


@pytest.fixture
def trial():
    """Six samples of three types, each with a shift of its own. A drug moves three of them."""
    kinds, sample = np.arange(1200) % 3, np.arange(1200) // 200
    adata = anndata.AnnData(
        blobs(kinds) + 4 * np.eye(20)[10 + sample] + 5 * np.outer(sample % 2, np.eye(20)[5])
    )
    adata.obs["type"], adata.obs["sample"] = [f"t{kind}" for kind in kinds], [f"s{own}" for own in sample]
    adata.obs["drug"] = np.where(sample % 2, "yes", "no")
    return adata


def test_a_preserved_condition_stays_and_its_batches_mix(trial, tmp_path):
    with without_notices():
        model = nembed.UMAP(n_epochs=50).fit(trial, batch="sample", preserve="drug")
    assert alike(model.embedding_, trial.obs.drug).mean() > 0.97
    assert alike(model.embedding_, trial.obs["sample"]).mean() < 0.4
    assert model.mixing_.before < 0.3 < 0.9 < model.mixing_.after
    model.save(tmp_path / "model")
    assert np.array_equal(nembed.load(tmp_path / "model").transform(trial), model.embedding_)
    nembed.tl.umap(trial, use_rep="X", batch_key="sample", preserve_key="drug", n_epochs=50)
    assert np.array_equal(trial.obsm["X_umap_latent"], model.latent_)
    assert trial.uns["umap"]["params"]["preserve_key"] == "drug"
    sheet = trial.obs[["sample", "drug"]].drop_duplicates()[::-1]
    for given in (sheet, sheet.set_index("sample").drug, dict(sheet.to_numpy())):
        other = nembed.UMAP(n_epochs=1).fit(trial.X, batch=trial.obs["sample"].to_numpy(), preserve=given)
        assert np.array_equal(other.latent_, model.latent_)
    with pytest.raises(ValueError, match="preserve has no effect without batch"):
        model.fit(trial, preserve="drug")
    with pytest.warns(UserWarning, match="nothing is left to correct"):
        assert np.allclose(model.fit(trial, batch="drug", preserve="drug").latent_, trial.X, atol=1e-3)


def test_a_batch_of_two_conditions_links_them():
    # The second batch is far off and has only controls, so the controls' own mean is no yardstick.
    batch, drug = np.repeat([0, 0, 1], 300), np.repeat([0, 1, 0], 300)
    points = blobs(np.arange(900) % 3) + 6 * np.eye(20)[10 + batch] + 4 * np.outer(drug, np.eye(20)[5])
    latent = nembed.UMAP(n_epochs=1).fit(points, batch=batch, preserve=drug).latent_
    difference = latent[drug == 1].mean(axis=0) - latent[drug == 0].mean(axis=0)
    assert np.abs(difference - 4 * np.eye(20)[5]).max() < 0.6


def test_there_is_a_notice_when_the_correction_mixes_a_confounded_label(trial):
    model, batch, words = nembed.UMAP(n_epochs=1), trial.obs["sample"], "drug .* is confounded.*preserve"
    with pytest.warns(UserWarning, match=words):
        model.fit(trial.X, trial.obs.drug, batch=batch)
    with pytest.warns(UserWarning, match=words):
        model.set_labels(trial.obs[["type", "drug"]])
    with pytest.warns(UserWarning, match=words):
        model.fit(trial.to_df().join(trial.obs), batch="sample", labels="drug")
    with pytest.warns(UserWarning, match=words):
        nembed.tl.umap(trial, use_rep="X", batch_key="sample", n_epochs=1)
    with without_notices():
        model.fit(trial.X, trial.obs.type, batch=batch).set_labels(trial.obs[["type", "sample"]])


def test_the_command_takes_sheets_and_exports_and_scores_the_correction(command, trial, tmp_path):
    files = [f"s{sample}.csv" for sample in range(6)]
    for name, (_, table) in zip(
        files, trial.to_df().add_prefix("m").groupby(trial.obs["sample"]), strict=True
    ):
        table.to_csv(tmp_path / name, index=False)
    sheet = trial.obs[["sample", "drug"]].drop_duplicates()[::-1]
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    fit = ["umap", *files, "--labels", "sheet.csv", "--batch", "file", "--preprocess", "none"]
    assert re.search("drug .* is confounded.*--preserve", command(*fit, "-o", "map.csv").stderr)
    summary = command(*fit, "--preserve", "drug", "-o", "map.csv", "--corrected", "latent.csv").stderr
    assert "confounded" not in summary
    assert re.search("scores .* space: .*, corrected for file within each drug", summary)
    assert list(pd.read_csv(tmp_path / "map.csv").drug) == list(trial.obs.drug)
    latent = pd.read_csv(tmp_path / "latent.csv")[[f"m{col}" for col in range(20)]]
    assert np.allclose(
        latent, nembed.UMAP(n_epochs=1).fit(trial, batch="sample", preserve="drug").latent_, atol=1e-4
    )

    trial.to_df().add_prefix("m").assign(run=trial.obs["sample"]).to_csv(tmp_path / "all.csv", index=False)
    sheet.to_csv(tmp_path / "bare.csv", index=False, header=False)
    score = ["score", "all.csv", "map.csv", "--json", "--preprocess", "none"]
    plain, corrected = (
        json.loads(command(*score, *more).stdout)
        for more in ([], ["--batch", "run", "--preserve", "bare.csv"])
    )
    assert corrected["space"] == plain["space"] + ", corrected for run within each condition"
    assert corrected["neighbor_recall"] > 1.5 * plain["neighbor_recall"]
    assert corrected["batch_mixing"] > 0.9
    layout = pd.read_csv(tmp_path / "map.csv")[["x", "y"]].to_numpy()
    assert nembed.quality(trial, layout, batch="sample", preserve="drug")["batch_mixing"] == pytest.approx(
        corrected["batch_mixing"], abs=1e-3
    )
    sheet[1:].to_csv(tmp_path / "short.csv", index=False)
    assert "no value for 200" in command("umap", *files, "--batch", "short.csv", status=2).stderr


def test_corrected_markers_replace_the_measured_ones_in_fcs(command, tmp_path):
    flowio, kinds, spill = pytest.importorskip("flowio"), np.arange(600) % 3, np.eye(4) + 0.2 * np.eye(4, k=1)
    for seed, gain in enumerate([1, 3]):
        true = 150 * np.sinh(2 + blobs(kinds, seed, 4) / 4) * [gain, 1, 1, gain]
        events = np.c_[np.arange(600) + 5e4, true @ spill]
        detectors, stains = ["FSC-A", "B1-A", "B2-A", "R1-A", "R2-A"], ["", "CD3", "CD19", "CD14", "CD45"]
        matrix = ",".join(map(str, [4, *detectors[1:], *spill.ravel()]))
        with (tmp_path / f"{seed}.fcs").open("wb") as file:
            flowio.create_fcs(file, events.ravel().tolist(), detectors, stains, {"spillover": matrix})
    command(*shlex.split("umap 0.fcs 1.fcs --batch file --corrected both.fcs --save-model m -o map.csv"))
    written = flowio.FlowData(str(tmp_path / "both.fcs"))
    events = np.reshape(written.events, (1200, -1))
    assert "spillover" not in written.text
    assert np.array_equal(events[:, 0], np.tile(np.arange(600) + 5e4, 2))
    markers = np.arcsinh(events[:, 1:5] / 150)
    assert np.allclose(markers, nembed.load(tmp_path / "m").latent_, atol=1e-4)
    for kind in range(3):
        assert np.abs(markers[:600][kinds == kind].mean(0) - markers[600:][kinds == kind].mean(0)).max() < 0.1
    command(*shlex.split("transform m 1.fcs --corrected one.fcs -o placed.csv"))
    assert np.array_equal(
        np.reshape(flowio.FlowData(str(tmp_path / "one.fcs")).events, (600, -1))[:, :5], events[600:, :5]
    )
    command(*shlex.split("umap both.fcs --corrected again.npy -o map.csv"))
    assert np.allclose(np.load(tmp_path / "again.npy"), markers, atol=1e-4)
    assert "without --pca" in command(*shlex.split("umap 0.fcs --pca 2 --corrected x.fcs"), status=2).stderr


def test_real_batches_mix_and_a_real_treatment_stays(real):
    real("glioblastoma_treated")
    from batches import cross_batch_accuracy, load, mixing, treatment

    counts, labels, batches = load("mixology_rna")
    layout = nembed.PSNE().fit_transform(counts, batch=batches)
    assert cross_batch_accuracy(layout, labels, batches) > 0.91
    assert mixing(layout, labels, batches) > 0.85
    accuracy, patients = treatment("sample", "condition")
    assert accuracy >= 0.83
    assert patients >= 0.68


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
