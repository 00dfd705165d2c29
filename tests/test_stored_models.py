"""Files in model format 2 open whole, and do what they did under the release that wrote them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import homogeneity_score
from sklearn.neighbors import KNeighborsClassifier

import nembed

MODELS = Path(__file__).parents[1] / "crates/nembed/tests/hard_inputs/models"
METHODS = ["psne", "tsne", "umap"]
NEW = pd.read_csv(MODELS / "new-v2.csv")
GENES = NEW.filter(like="g")


def stored(name):
    return nembed.load(MODELS / f"{name}-v2.nembed"), json.loads((MODELS / f"{name}-v2.json").read_text())


def assert_placed_as_before(record, positions, labels, novelty):
    assert np.mean(np.asarray(labels) == NEW["type"]) >= record["accuracy"] - 0.01
    np.testing.assert_allclose(novelty, record["novelty"], atol=2e-3)
    # Today's placing rule finds other spots in an island, which must be no less among their own type.
    moves = np.linalg.norm(positions - np.array(record["placed"]), axis=1)
    assert np.median(moves) < 0.05 * np.ptp(record["map"])
    # The training rows have their types in the same order as the new ones.
    voters = KNeighborsClassifier(5).fit(record["map"], NEW["type"])
    assert voters.score(positions, NEW["type"]) >= voters.score(record["placed"], NEW["type"]) - 0.01


@pytest.mark.parametrize("kind", ["batches", "supervised", "table"])
@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_keeps_its_map_data_and_clusters_also_when_saved_again(method, kind, tmp_path):
    first, record = stored(f"{method}-{kind}")
    first.save(tmp_path / "again.nembed")
    for model in (first, nembed.load(tmp_path / "again.nembed")):
        np.testing.assert_allclose(model.embedding_, record["map"], atol=1e-4)
        # Today's clusters may also part a type by its runs, whose effects are real.
        then, now = (homogeneity_score(NEW["type"], own) for own in (record["clusters"], model.cluster()))
        assert now >= then - 0.02
        if method == "psne":
            np.testing.assert_allclose(model.D_[:3], record["dissimilarities"], atol=2e-5)


@pytest.mark.parametrize("kind", ["batches", "supervised"])
@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_places_and_grows(method, kind):
    model, record = stored(f"{method}-{kind}")
    batch = NEW["run"] if kind == "batches" else None
    placed = model.place(GENES, batch=batch)
    assert set(placed.labels) == {"type", "cluster"}
    assert_placed_as_before(record, placed.embedding, placed.labels["type"], placed.novelty)
    if method == "umap":
        counts = model.inverse_transform(placed.embedding)
        assert np.corrcoef(counts.mean(axis=0), GENES.mean())[0, 1] > 0.9
    grown = model.update(GENES, batch=batch).embedding_
    assert len(grown) == len(record["map"]) + len(NEW)
    np.testing.assert_allclose(grown[: len(record["map"])], record["map"], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_of_a_table_fills_the_gaps_of_new_rows(method, tmp_path):
    table = NEW.astype(dict.fromkeys(GENES, float))
    for row in range(0, len(table), 3):
        table.iloc[row, row % GENES.shape[1]] = np.nan
    table.to_csv(tmp_path / "new.csv", index=False)
    words = ["transform", MODELS / f"{method}-table-v2.nembed", "new.csv", "-o", "map.csv"]
    subprocess.run([sys.executable, "-m", "nembed", *words], cwd=tmp_path, check=True)
    placed = pd.read_csv(tmp_path / "map.csv")
    model, record = stored(f"{method}-table")
    assert_placed_as_before(
        record, placed[["x", "y"]].to_numpy(), placed["predicted_type"], placed["novelty"]
    )
    assert "predicted_cluster" in placed
    assert model.n_features_in_ == GENES.shape[1] + 3 * (method != "psne")
