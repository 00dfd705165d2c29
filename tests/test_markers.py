"""Markers of groups, and the conditions that choose samples."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import nembed


def table(done):
    return pd.read_csv(io.StringIO(done.stdout))


def features(markers):
    return [marker.feature for marker in markers]


def test_explain_finds_each_groups_features(counts, labels):
    ranking = nembed.explain(counts, labels)
    assert {group: {marker.feature // 10 for marker in markers} for group, markers in ranking.items()} == {
        group: {group} for group in range(4)
    }
    frame = pd.DataFrame(np.log1p(counts)).add_prefix("gene")
    markers = nembed.explain(frame, labels == 2, top=None)[True]
    column, inside = frame[markers[0].feature], labels == 2
    assert len(markers) == 80
    expected = (column[inside].mean() - column[~inside].mean()) / column.std(ddof=0)
    assert markers[0].score == pytest.approx(expected, rel=1e-4)


def test_a_marker_has_its_shares_and_still_unpacks_into_four(counts, labels):
    marker = pickle.loads(pickle.dumps(nembed.explain(counts, labels)[1][0]))
    feature, score, inside, outside = marker
    has = counts[:, feature] > 0
    assert score == pytest.approx(np.log2((inside + 0.12) / (outside + 0.12)))
    assert marker.share_inside == pytest.approx(has[labels == 1].mean())
    assert marker._asdict()["share_outside"] == pytest.approx(has[labels != 1].mean())
    assert marker.weight == 1


def test_a_stray_cell_does_not_mark_its_group(counts, labels):
    counts[0, 70:73] = 2500, 1500, 900
    assert set(features(nembed.explain(counts, labels, top=3)[0])) < set(range(10))


def test_counts_with_fractions_are_counts(counts, labels):
    counts[labels == 0] *= 3
    shared_out = counts + 0.5 * (np.random.default_rng(0).random(counts.shape) < 0.1) * (counts > 0)
    # The deeper group has more of every feature, but not a greater share.
    found = nembed.explain(shared_out, labels, top=None)[0]
    assert abs(np.mean([marker.score for marker in found if marker.feature >= 40])) < 0.2


def test_whole_measurements_are_no_counts():
    rng, is_active = np.random.default_rng(0), np.arange(400) < 200
    people = pd.DataFrame({"age": rng.integers(20, 70, 400), "height": rng.integers(150, 195, 400)})
    people["steps"] = np.where(is_active, 12000, 4000) + rng.integers(0, 2000, 400)
    found = {marker.feature: marker for marker in nembed.explain(people, is_active)[False]}
    assert next(iter(found)) == "steps"
    assert found["height"].inside == pytest.approx(people.height[~is_active].mean())


def test_one_cluster_has_no_markers(command, tmp_path):
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).normal(size=(100, 5)))
    done = command("umap", "noise.npy", "--markers", "markers.csv", "--resolution", 0.01, "-o", "map.csv")
    assert "no markers, since all samples have the same cluster" in done.stderr
    assert pd.read_csv(tmp_path / "markers.csv").empty


def test_a_group_against_another_within_a_subset(counts, labels, command, tmp_path):
    is_deep = counts.sum(axis=1) > 85
    kept = is_deep & (labels < 2)
    expected = nembed.explain(counts[kept], labels[kept])[0]
    found = nembed.explain(counts, labels, group=0, against="1", where=is_deep)
    assert list(found) == [0]
    assert np.array(found[0]) == pytest.approx(np.array(expected))
    assert list(nembed.explain(counts, labels, against=[1, 2])) == [0, 3]

    pd.DataFrame(counts).add_prefix("g").assign(kind=labels).to_csv(tmp_path / "cells.csv", index=False)
    line = ["explain", "cells.csv", "--labels", "kind", "--group", 0, "--against"]
    rows = table(command(*line, 1, "--where", "depth>85"))
    assert list(rows.feature) == [f"g{feature}" for feature in features(expected)]
    assert list(rows.share_outside) == pytest.approx([marker.share_outside for marker in expected])
    assert "cannot be compared with itself" in command(*line, 0, status=2).stderr
    assert 'has the class "1"' in command(*line, 1, "--where", "kind!=1", status=2).stderr
    with pytest.raises(ValueError, match="against"):
        nembed.explain(counts, labels, against=7)
    with pytest.raises(ValueError, match="5 values in the mask for 200"):
        nembed.explain(counts, labels, where=is_deep[:5])


@pytest.mark.filterwarnings("ignore:read as labels")
def test_the_markers_of_an_embedding_are_the_words_of_its_texts(command, tmp_path):
    topics = np.arange(120) % 3
    nouns = [["puck", "goalie"], ["comet", "orbit"], ["dough", "oven"]]
    texts = [
        f"Note {row} is about the {nouns[topic][row % 2]} that we saw." for row, topic in enumerate(topics)
    ]
    vectors = np.random.default_rng(0).normal(size=(120, 8)) + 9 * np.eye(8)[topics]
    frame = pd.DataFrame(vectors).add_prefix("dim").assign(text=texts)
    for X in (texts, frame["text"], frame):
        assert [set(features(own)) for own in nembed.explain(X, topics).values()] == list(map(set, nouns))
    assert nembed.explain(frame, topics, by="features")[2][0].feature == "dim2"
    assert b">goalie<" in nembed.dot_plot(frame, topics).render("svg")
    frame.to_csv(tmp_path / "notes.csv", index=False)
    command("umap", "notes.csv", "--markers", "markers.csv", "-o", "map.csv")
    assert set(pd.read_csv(tmp_path / "markers.csv").feature) == set(np.ravel(nouns))


def test_conditions_on_numbers_choose_samples(counts, labels, command, tmp_path):
    cells = pd.DataFrame(counts).add_prefix("g").assign(kind=labels, id=[f"c{row}" for row in range(200)])
    cells.to_csv(tmp_path / "cells.csv", index=False)
    depth, detected = counts.sum(axis=1), (counts > 0).sum(axis=1)
    conditions = ["depth >= 85", "features_detected<42", "g3<=6", "kind!=2"]
    rows = table(command("umap", "cells.csv", "--labels", "kind", *(f"--where={own}" for own in conditions)))
    kept = (depth >= 85) & (detected < 42) & (counts[:, 3] <= 6) & (labels != 2)
    assert list(rows.id) == list(cells.id[kept])
    assert (list(rows.depth), list(rows.features_detected)) == (list(depth[kept]), list(detected[kept]))

    (cells.iloc[:, :80] - 0.5).assign(site=["n", "s"] * 100).to_csv(tmp_path / "values.csv", index=False)
    for condition, problem in [
        ("depth>5", "only counts have a column depth"),
        ("depth", "unless the condition is in quotes"),
        ("site>5", "holds no numbers"),
        ("g1>many", "must end with a number"),
    ]:
        assert problem in command("umap", "values.csv", "--where", condition, status=2).stderr


def load(folder):
    labels, names = ((folder / name).read_text().splitlines() for name in ("labels.txt", "features.txt"))
    return sp.load_npz(folder / "counts.npz"), labels, names


def test_sorted_blood_cells_have_their_known_markers(real):
    counts, labels, genes = load(real("pbmc_facs"))
    found = nembed.explain(counts, labels, feature_names=genes, top=5)
    known = {
        "CD19+ B": "CD79A MS4A1",
        "CD14+ Monocyte": "S100A8 FCN1",
        "CD56+ NK": "GNLY NKG7",
        "CD34+": "SPINK2",
    }
    assert all(set(own.split()) <= set(features(found[kind])) for kind, own in known.items())
    assert np.mean([marker.share_inside > 0.5 for own in found.values() for marker in own]) > 0.9
    naive = {"group": "CD8+/CD45RA+ Naive Cytotoxic", "against": "CD4+/CD45RA+/CD25- Naive T"}
    assert features(nembed.explain(counts, labels, feature_names=genes, **naive)[naive["group"]])[0] == "CD8B"


def test_no_newsgroup_is_named_by_a_stop_word(real):
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    counts, labels, words = load(real("newsgroups20"))
    found = nembed.explain(counts, labels, feature_names=words, top=3)
    unnamed = nembed.explain(counts, labels, by="words", top=3)["sci.space"]
    assert [words[column] for column in features(unnamed)] == features(found["sci.space"])
    assert "hockey" in features(found["rec.sport.hockey"])
    assert not ENGLISH_STOP_WORDS & {word for own in found.values() for word in features(own)}
