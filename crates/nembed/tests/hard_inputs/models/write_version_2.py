"""Wrote the permanent `*-v2` files with nembed 0.2.0 (commit 40161e7). They must never be written again.

`new-v2.csv` has new rows. Beside each model is a JSON file with what that release made of them.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import nembed

HERE = Path(__file__).parent
CLASSES, FEATURES, SAMPLES = 4, 70, 300
rng = np.random.default_rng(2)
# The types overlap a little, so that a loss of accuracy shows.
RATES = rng.lognormal(-0.7, 0.8, FEATURES) * rng.lognormal(0, 0.55, (CLASSES, FEATURES))
BATCH_EFFECTS = rng.lognormal(0, 0.3, (3, FEATURES))
GENES = [f"g{gene}" for gene in range(FEATURES)]


def draw(rows):
    numbers = np.arange(rows)
    table = pd.DataFrame(rng.poisson(RATES[numbers % CLASSES] * BATCH_EFFECTS[numbers % 3]), columns=GENES)
    return table.assign(
        type=[f"type {row % CLASSES}" for row in numbers], run=[f"run {row % 3}" for row in numbers]
    )


def with_gaps(table):
    """`table` with one gene missing from each third row."""
    table = table.astype(dict.fromkeys(GENES, float))
    for row in range(0, len(table), 3):
        table.iloc[row, row % FEATURES] = np.nan
    return table


def record(name, placed, labels, novelty):
    model = nembed.load(HERE / f"{name}-v2.nembed")
    facts = {
        "map": model.embedding_.astype(float).round(4).tolist(),
        "placed": np.asarray(placed, float).round(3).tolist(),
        "novelty": np.asarray(novelty, float).round(3).tolist(),
        "accuracy": float(np.mean(np.asarray(labels) == NEW["type"])),
        "clusters": model.cluster().tolist(),
    }
    if name.startswith("psne"):
        facts["dissimilarities"] = model.D_[:3].astype(float).round(5).tolist()
    (HERE / f"{name}-v2.json").write_text(json.dumps(facts, separators=(",", ":")))


def from_python(name, estimator, batches=False, supervised=False):
    estimator.fit(
        TRAINING[GENES], TRAINING["type"] if supervised else None, batch=TRAINING["run"] if batches else None
    )
    estimator.set_labels({"type": TRAINING["type"]}).cluster()
    estimator.save(HERE / f"{name}-v2.nembed")
    placed = estimator.place(NEW[GENES], batch=NEW["run"] if batches else None)
    record(name, placed.embedding, placed.labels["type"], placed.novelty)


def from_command(method, *options):
    model = HERE / f"{method}-table-v2.nembed"
    with tempfile.TemporaryDirectory() as folder:
        with_gaps(TRAINING).to_csv(f"{folder}/training.csv", index=False)
        with_gaps(NEW).to_csv(f"{folder}/new.csv", index=False)
        fit = [method, "training.csv", "--labels", "type", "--cluster", "--save-model", model, *options]
        for words in (fit, ["transform", model, "new.csv"]):
            subprocess.run([sys.executable, "-m", "nembed", *words, "-o", "map.csv"], cwd=folder, check=True)
        placed = pd.read_csv(f"{folder}/map.csv")
    record(f"{method}-table", placed[["x", "y"]], placed["predicted_type"], placed["novelty"])


assert nembed.__version__ == "0.2.0"
TRAINING, NEW = draw(SAMPLES), draw(SAMPLES)
NEW.to_csv(HERE / "new-v2.csv", index=False)
reduced = {"preprocess": "lognorm", "pca": 10}
for method, make in [("psne", nembed.PSNE), ("tsne", nembed.TSNE), ("umap", nembed.UMAP)]:
    settings = {} if method == "psne" else reduced
    from_python(f"{method}-batches", make(**settings), batches=True)
    from_python(f"{method}-supervised", make(**settings), supervised=True)
    # The column of text becomes three features that indicate its classes.
    from_command(
        method, *([] if method == "psne" else ["--features", ",".join([*GENES, "run"]), "--pca", "10"])
    )
