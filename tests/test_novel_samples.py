"""Which new samples are novel, what a confidence means, and what an update learns."""

import pickle
import warnings
from pathlib import Path

import new_samples as bench
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

import nembed
from nembed import PSNE, TSNE, UMAP, NembedWarning

pytestmark = pytest.mark.filterwarnings("ignore:.*form a group")
MODELS = Path(__file__).parents[1] / "crates/nembed/tests/hard_inputs/models"


def cells(kinds, seed, features=200, contrast=0.25):
    """Counts of kinds that noise nearly hides. Kind 4 is a relative of kind 0.

    It also differs from that along an axis of the known kinds, since a sketch keeps little else.
    """
    effects = np.random.default_rng(0).normal(0, contrast, (5, features))
    effects[4] += effects[0] + (effects[1] - effects[2]) / 2
    return np.random.default_rng(seed).poisson(2 * np.exp(effects[kinds])).astype(np.float32)


def known(rows):
    return np.arange(rows) % 4


def quick(method, **settings):
    """An estimator for tests that do not look at the map."""
    return method(**settings, **{"n_epochs" if method is UMAP else "max_iter": 1})


def test_a_missing_kind_is_novel_forms_a_group_and_gets_no_confident_label(method):
    model, kinds = quick(method).fit(cells(known(800), 1)).set_labels(known(800)), np.arange(750) % 5
    new = cells(kinds, 2)
    with pytest.warns(NembedWarning, match="of 750 samples are novel.* form a group"):
        placed = model.place(new)
    assert placed.is_novel[kinds == 4].mean() > 0.8
    assert placed.is_novel[kinds < 4].mean() < 0.07
    assert (
        placed.confidence["label"][kinds == 4].mean()
        < 0.3
        < 0.9
        < placed.confidence["label"][kinds < 4].mean()
    )
    assert placed.summary.startswith(f"{placed.is_novel.sum()} of 750")
    assert model.place(new[kinds == 4]).is_novel.mean() > 0.6
    # Neither the order of a call nor copies of its rows are evidence.
    assert_array_equal(model.place(new[::-1]).is_novel, placed.is_novel[::-1])
    assert model.place(new[[0, 1] * 100]).is_novel.sum() == 100 * model.place(new[:2]).is_novel.sum()
    assert not model.place(cells(known(800), 1)).is_novel.any()


@pytest.mark.parametrize("features", [2, 10, 100])
def test_noise_raises_about_the_stated_rate_of_alarms_and_forms_no_group(features):
    rng = np.random.default_rng(features)
    # There are more new samples than are pooled, so that both ways of scoring them count.
    model, new = quick(UMAP).fit(rng.normal(size=(1000, features))), rng.normal(size=(3000, features))
    for rate in (0.01, 0.05, 0.2):
        placed = model.place(new, false_alarms=rate)
        assert 0.4 * rate < placed.is_novel.mean() < 1.2 * rate + 0.01
        assert placed.summary.endswith("they form no group")
    assert np.mean([model.place(row[None], false_alarms=0.2).is_novel for row in new[:400]]) == pytest.approx(
        0.2, abs=0.06
    )


def test_known_kinds_in_other_proportions_are_not_novel(method):
    model = quick(method).fit(cells(known(800), 1))
    for kinds in (np.repeat([0, 1, 2], [700, 80, 20]), np.full(800, 3)):
        placed = model.place(cells(kinds, 2))
        assert placed.is_novel.mean() < 0.1
        assert "a group" not in placed.summary


@pytest.mark.parametrize("rows", [60, 400])
def test_components_that_fit_the_noise_of_wide_data_make_nothing_novel(rows):
    training, kinds = cells(known(rows), 1, 2000, 0.2), np.arange(500) % 5
    new, pca = cells(kinds, 2, 2000, 0.2), PCA(50, random_state=0).fit(training)
    for placed in (
        quick(PSNE).fit(training).place(new),
        quick(TSNE, pca=50).fit(training).place(new),
        quick(UMAP).fit(pca.transform(training)).place(pca.transform(new)),
    ):
        assert placed.is_novel[kinds < 4].mean() < 0.1


def test_one_far_sample_is_novel_on_any_model(method, counts, draw):
    far = np.float32(np.arange(80) >= 60)[None] * 20
    for rows in (12, 200):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            assert quick(method).fit(counts[:rows]).place(far).is_novel.all()


def test_a_bad_rate_is_refused_and_a_placement_still_unpacks(counts):
    model = quick(UMAP).fit(counts)
    for rate in (0, 1, 5, -0.1, np.nan):
        with pytest.raises(ValueError, match=r"false_alarms.* above 0 and below 1"):
            model.place(counts, false_alarms=rate)
    with pytest.raises(TypeError, match="false_alarms must be a number"):
        model.place(counts, false_alarms="5%")
    placed = pickle.loads(pickle.dumps(model.place(counts[:1])))
    embedding, _, labels, _ = placed
    assert (embedding.shape, labels, placed.is_novel.tolist()) == ((1, 2), {}, [False])


def test_the_confidence_is_the_chance_of_being_right(method):
    # Kinds that overlap make a vote's share too modest, and wrong training labels make it too bold.
    rng, kinds = np.random.default_rng(3), known(4000)
    labels = np.where(rng.random(4000) < 0.1, rng.integers(4, size=4000), kinds).astype(str)
    values = cells(kinds, 1, 40, 0.3)
    placed = quick(method).fit(values[:2000]).set_labels(labels[:2000]).place(values[2000:])
    assert 0.6 < np.mean(placed.labels["label"] == labels[2000:]) < 0.9
    assert bench.calibration_error(placed, labels[2000:], slice(None)) < 0.05


@pytest.mark.parametrize("none", [-1, "-1", -1.0, np.nan, None, "", "NA"])
def test_unlabeled_samples_never_win_and_lower_the_confidence_where_they_gather(none, counts, labels, draw):
    model, (new, kinds) = quick(TSNE).fit(counts), draw(100, seed=1)
    is_kept = (labels > 0) | (np.arange(200) < 16)
    placed = model.set_labels(
        [int(k) if keep else none for k, keep in zip(labels, is_kept, strict=True)]
    ).place(new)
    assert_array_equal(placed.labels["label"].astype(int), kinds)
    assert (
        placed.confidence["label"][kinds == 0].mean()
        < 0.3
        < 0.9
        < placed.confidence["label"][kinds > 0].mean()
    )


def test_the_command_hands_on_no_unlabeled_class_of_a_supervised_map(counts, labels, draw, command, tmp_path):
    partly, (new, kinds) = np.where(np.arange(200) % 3 == 0, labels, -1), draw(100, seed=1)
    pd.DataFrame(counts).add_prefix("f").assign(kind=partly).to_csv(tmp_path / "known.csv", index=False)
    pd.DataFrame(new).add_prefix("f").to_csv(tmp_path / "new.csv", index=False)
    command("umap", "known.csv", "--supervise", "kind", "--save-model", "model", "-o", "map.csv")
    command("transform", "model", "new.csv", "-o", "placed.csv")
    placed = pd.read_csv(tmp_path / "placed.csv")
    assert np.mean(placed["predicted_kind"] == kinds) > 0.95
    assert placed["kind_confidence"].mean() > 0.85


def test_an_update_makes_a_new_kind_known_and_learns_its_label_or_that_it_has_none(method):
    joining, later = np.repeat([4, 1], [150, 10]), cells(np.full(100, 4), 3, contrast=0.4)
    training, new = cells(known(600), 1, contrast=0.4), cells(joining, 2, contrast=0.4)
    fitted = pickle.dumps(quick(method).fit(training).set_labels({"kind": known(600)}))
    unlabeled = pickle.loads(fitted).update(new).place(later)
    assert unlabeled.is_novel.mean() < 0.2
    assert np.mean(unlabeled.confidence["kind"] > 0.8) < 0.05
    # A gap makes floats of these.
    labeled = pickle.loads(fitted).update(new, labels=np.where(np.arange(160) == 0, np.nan, joining))
    found, confidence = labeled.transfer_labels(later)
    assert found.dtype == np.int64
    assert np.mean(found == 4) > 0.85
    assert abs(confidence.mean() - np.mean(found == 4)) < 0.2
    assert_array_equal(labeled.transfer_labels(new[150:])[0], joining[150:])


def test_an_update_finds_the_column_that_its_labels_continue(counts, labels, draw):
    new, kinds = draw(40, seed=1)
    frame, names = pd.DataFrame(new).add_prefix("f"), np.array(list("abcd"))
    fitted = quick(UMAP).fit(pd.DataFrame(counts).add_prefix("f")).set_labels({"kind": names[labels]})

    def learned(X, given):
        placed = pickle.loads(pickle.dumps(fitted)).update(X, labels=given).place(frame)
        return {name: set(column) for name, column in placed.labels.items()}

    assert "z" in learned(frame.assign(kind="z"), "kind")["kind"]
    with pytest.warns(NembedWarning, match='"type" are added to the model\'s "kind"'):
        assert list(learned(frame, pd.Series(names[kinds], name="type"))) == ["kind"]
    with pytest.warns(NembedWarning, match='no labels "site"'):
        assert learned(frame, {"site": ["x"] * 40}) == {"kind": set("abcd"), "site": {"x"}}
    for given, problem in [
        ([1, 2], "2 values .* for 40 samples"),
        (new[:, 0] + 0.5, "measurements"),
        ("k", "'f0'"),
    ]:
        with pytest.raises(ValueError, match=problem):
            learned(frame, given)


@pytest.mark.parametrize("has_batches", [True, False])
def test_an_update_learns_its_batch(method, has_batches, tmp_path):
    late = cells(known(200), 2, contrast=0.6) + np.arange(200) % 3
    batch = np.arange(400) // 200 if has_batches else None
    model = method().fit(cells(known(400), 1, contrast=0.6), batch=batch).update(late, batch="late")
    model.save(tmp_path / "model")
    for grown in (model, nembed.load(tmp_path / "model")):
        assert_allclose(grown.transform(late[:5], batch="late"), model.embedding_[400:405])


def test_the_command_agrees_with_python_over_several_chunks_and_learns_labels(command, tmp_path):
    kinds = np.arange(6000) % 5
    model, new = quick(UMAP).fit(cells(known(800), 1)).set_labels({"kind": known(800)}), cells(kinds, 2)
    model.save(tmp_path / "model")
    np.save(tmp_path / "new.npy", new)
    said = command("transform", "model", "new.npy", "--false-alarms", 0.02, "-o", "placed.parquet").stderr
    placed, table = model.place(new, false_alarms=0.02), pd.read_parquet(tmp_path / "placed.parquet")
    assert_array_equal(table["is_novel"], placed.is_novel, strict=True)
    assert_allclose(table["kind_confidence"], placed.confidence["kind"])
    assert placed.summary in " ".join(said.split())

    np.save(tmp_path / "few.npy", new[:500])
    np.savetxt(tmp_path / "kinds.txt", kinds[:500], "%d")
    command("transform", "model", "few.npy", "--update", "--labels", "kinds.txt", "--save-model", "grown")
    found = nembed.load(tmp_path / "grown").transfer_labels(new[500:1000])[0]
    assert np.mean(found[kinds[500:1000] == 4] == "4") > 0.7


@pytest.mark.parametrize("name", ["psne-large-v1", "tsne-large-v1", "umap-large-v1", "psne-supervised-v2"])
def test_old_models_find_novel_samples_and_learn_their_label(name):
    model = nembed.load(MODELS / f"{name}.nembed")
    far = np.random.default_rng(0).poisson(
        30.0 * (np.arange(model.n_features_in_) % 7 == 0), (80, model.n_features_in_)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        before = model.place(far[:40])
        after = model.update(far[:40], labels={"type": ["new"] * 40}).place(far[40:])
    # These rows lie off the axes of a PCA, which hides most of what sets them apart.
    assert before.is_novel.mean() >= (0.3 if model.get_params().get("pca") else 1)
    assert "a group" in before.summary
    assert set(after.labels["type"]) == {"new"}


def test_unnamed_features_are_warned_of_once_and_only_where_names_say_more_than_places(counts):
    named = quick(UMAP).fit(pd.DataFrame(counts).add_prefix("gene"))
    with pytest.warns(NembedWarning, match="vectors"):
        of_vectors = quick(UMAP).fit(pd.DataFrame({"vector": list(counts)}))
    with pytest.warns(NembedWarning, match="by position"):
        named.place(counts[:1])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for model in (named, of_vectors):
            model.place(counts[:1])


@pytest.mark.parametrize(("method", "name"), [("PSNE", "worm_embryo"), ("UMAP", "cytof_multicenter")])
def test_classes_that_real_references_lack_are_found(method, name, real):
    real(name)
    values, labels = bench.load(name)
    figures = np.mean([row[:4] for row in bench.left_out(method, name, values[:4000], labels[:4000])], axis=0)
    assert figures[0] >= 0.6
    assert (figures[1:] <= [0.07, 0.12, 0.04]).all()


def test_ingest_marks_novel_cells(method):
    anndata, kinds = pytest.importorskip("anndata"), np.arange(500) % 5
    reference, query = (
        anndata.AnnData(cells(known(600), 1, contrast=0.4)),
        anndata.AnnData(cells(kinds, 2, contrast=0.4)),
    )
    getattr(nembed.tl, method._key)(reference)
    with pytest.warns(NembedWarning, match="form a group"):
        nembed.tl.ingest(query, reference)
    is_novel = query.obs["is_novel"].to_numpy()
    assert is_novel[kinds == 4].mean() > 0.8
    assert is_novel[kinds < 4].mean() < 0.07
    assert query.uns["ingest"]["summary"].startswith(f"{is_novel.sum()} of 500")
    nembed.tl.ingest(query, reference, false_alarms=0.5)
    assert query.obs["is_novel"].sum() > is_novel.sum() + 50
    assert "is_novel_original" not in query.obs
