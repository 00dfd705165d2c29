"""Measures is_novel and the confidence with each class in turn left out, and the time to place one row."""

import argparse
import time
import warnings
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import inputs
import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, normalize

import nembed

CELLS = ["pbmc_facs", "worm_neuron", "worm_embryo", "mouse_bladder"]
CYTOMETRY = ["samusik_marrow", "cytof_multicenter"]
SENTENCES = "sentences:16000"
MOST_EVENTS = 10_000
SMALLEST_CLASS = 20
"""A class is left out in its turn if it has so many new samples."""
SMALL_CALL = 300
PEER = "scikit-learn"
NOISES = {
    "normal, 2": lambda rng, rows: rng.normal(size=(rows, 2)),
    "normal, 100": lambda rng, rows: rng.normal(size=(rows, 100)),
    "uniform, 10": lambda rng, rows: rng.random((rows, 10)),
    "heavy tails, 10": lambda rng, rows: rng.standard_t(2, (rows, 10)),
    "counts, 20": lambda rng, rows: rng.poisson(np.geomspace(0.2, 5, 20), (rows, 20)),
    "counts, 1,000": lambda rng, rows: rng.poisson(
        rng.lognormal(0, 0.4, (rows, 1)) * np.geomspace(0.02, 5, 1000)
    ),
}


class Peer:
    """scikit-learn's local outlier factor at 5% and its vote of 15 neighbors, in UMAP's space."""

    def __init__(self, name: str, values: Any, labels: Any) -> None:
        self.space = FunctionTransformer()
        if name in CELLS:
            depth = np.median(np.asarray(values.sum(axis=1)))
            logs = FunctionTransformer(lambda counts: (depth * normalize(counts, "l1")).log1p())
            self.space = make_pipeline(logs, PCA(50, random_state=0))
        points = self.space.fit_transform(values)
        self.factor = LocalOutlierFactor(novelty=True, contamination=0.05, algorithm="brute").fit(points)
        self.vote = KNeighborsClassifier(15, algorithm="brute").fit(points, labels)

    def place(self, values: Any) -> Any:
        points = self.space.transform(values)
        shares = self.vote.predict_proba(points)
        return SimpleNamespace(
            is_novel=self.factor.predict(points) < 0,
            labels={"label": self.vote.classes_[shares.argmax(axis=1)]},
            confidence={"label": shares.max(axis=1)},
            summary="",
        )


def load(name: str) -> tuple[Any, Any]:
    """The values and the labels, in a random order."""
    if name in CYTOMETRY:
        values = np.load(inputs.source(name, "X.npz"))["X"][:MOST_EVENTS]
        labels = np.array(inputs.source(name, "labels.txt").read_text().splitlines()[:MOST_EVENTS])
    elif name in CELLS:
        values, labels = inputs.real(name)
    else:
        inputs.prepare(name)
        values, labels = inputs.load(name), np.load(inputs.WORK / f"{name}.labels.npy")
    order = np.random.default_rng(0).permutation(values.shape[0])
    return values[order], labels[order].astype(str) if len(labels) else labels


def estimator(method: str, name: str, **settings: Any) -> Any:
    if method != "PSNE":
        settings |= {"preprocess": "lognorm", "pca": 50} if name in CELLS else {"metric": inputs.metric(name)}
    return getattr(nembed, method)(n_jobs=1, **settings)


def reference(method: str, name: str, values: Any, labels: Any) -> Any:
    """A labeled model. Novelty and labels do not depend on its map, so that gets one step."""
    if method == PEER:
        return Peer(name, values, labels)
    steps = {"n_epochs" if method == "UMAP" else "max_iter": 1}
    return estimator(method, name, init="random", **steps).fit(values).set_labels(labels)


def calibration_error(placed: Any, labels: Any, rows: Any) -> float:
    """The expected calibration error over ten even bins."""
    confidence, right = placed.confidence["label"][rows], placed.labels["label"][rows] == labels[rows]
    bins = np.minimum(10 * confidence, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(confidence))


def left_out(method: str, name: str, values: Any, labels: Any) -> Iterator[list[float]]:
    """The figures for each class that a fit of the first half lacks, when the second half is placed."""
    half = len(labels) // 2
    new, kinds = values[half:], labels[half:]
    for kind, size in zip(*np.unique(kinds, return_counts=True), strict=True):
        if size < SMALLEST_CLASS or kind == "ungated":
            continue
        kept, missing = np.flatnonzero(labels[:half] != kind), kinds == kind
        model = reference(method, name, values[kept], labels[kept])
        placed = model.place(new)
        figures = [
            placed.is_novel[missing].mean(),
            placed.is_novel[~missing].mean(),
            (placed.confidence["label"][missing] > 0.8).mean(),
            calibration_error(placed, kinds, ~missing),
        ]
        if method == PEER:
            yield figures
            continue
        few = model.place(new[:SMALL_CALL]).is_novel[missing[:SMALL_CALL]]
        alone = [model.place(new[row : row + 1]).is_novel[0] for row in np.flatnonzero(missing)[:30]]
        yield [
            *figures,
            "a group" in placed.summary,
            few.mean() if len(few) else np.nan,
            model.place(new[np.flatnonzero(missing)]).is_novel.mean(),
            np.mean(alone),
        ]


def all_known(method: str, name: str, values: Any, labels: Any) -> list[Any]:
    """The figures for a model of every class, whose alarms are all false."""
    half, rng = len(labels) // 2, np.random.default_rng(1)
    model, new, kinds = reference(method, name, values[:half], labels[:half]), values[half:], labels[half:]
    _, codes, sizes = np.unique(kinds, return_inverse=True, return_counts=True)
    shares = np.exp(1.5 * rng.normal(size=(10, len(sizes))))
    shifted = [rng.random(len(kinds)) < (row / row.max())[codes] for row in shares]
    pure = [codes == code for code in np.flatnonzero(sizes >= 2 * SMALLEST_CLASS)]
    placed = model.place(new)
    shifted, pure = ([model.place(new[np.flatnonzero(rows)]) for rows in calls] for calls in (shifted, pure))
    return [
        placed.is_novel.mean(),
        calibration_error(placed, kinds, slice(None)),
        *(
            pool([call.is_novel.mean() for call in calls])
            for calls in (shifted, pure)
            for pool in (np.mean, max)
        ),
        np.mean([model.place(new[row : row + 1]).is_novel[0] for row in range(500)]),
        np.mean(["a group" in call.summary for call in (placed, *shifted, *pure)]),
    ]


def noise(method: str, name: str) -> list[Any]:
    """The false alarms of models of three sizes, in a call and alone, and the share of false groups."""
    rng, figures, groups = np.random.default_rng(0), [], []
    for rows, draws in [(30, 10), (200, 5), (2000, 2)]:
        alarms = []
        for _ in range(draws):
            model = reference(method, name, NOISES[name](rng, rows), np.zeros(rows))
            new = NOISES[name](rng, 1000)
            # A call of ten is too small for its samples to be evidence about each other.
            placed, alone = model.place(new), [model.place(few).is_novel for few in np.split(new, 100)]
            alarms.append([placed.is_novel.mean(), np.mean(alone)])
            groups.append("a group" in placed.summary)
        figures.extend(np.mean(alarms, axis=0))
    return [*figures, np.mean(groups)]


def one_row(method: str, name: str, values: Any) -> list[float]:
    """The median CPU milliseconds of a warm `transform` and `place` of one row."""
    model = estimator(method, name).fit(values[50:]).set_labels(np.arange(values.shape[0] - 50) % 10)
    model.place(values[:1])
    times = np.zeros((50, 2))
    for row in range(50):
        for place, call in enumerate([model.transform, model.place]):
            began = time.process_time()
            call(values[row : row + 1])
            times[row, place] = 1000 * (time.process_time() - began)
    transform, place = np.median(times, axis=0)
    return [transform, place, place / transform]


COLUMNS = {
    "left-out": "found, false alarms, confident, calibration error, group found; found in a small call, "
    "in a call of that class only, alone",
    "known": "false alarms, calibration error; mean and most in other proportions, in calls of one class; "
    "alone; false groups",
    "noise": "false alarms in a call and alone, for 30, 200 and 2,000 training samples; false groups",
    "time": "transform, place, ratio",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=[*CELLS, *CYTOMETRY, SENTENCES])
    parser.add_argument("--methods", nargs="+", default=["PSNE", "TSNE", "UMAP", PEER])
    parser.add_argument("--tables", nargs="+", choices=list(COLUMNS), default=list(COLUMNS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", nembed.NembedWarning)
    for table in arguments.tables:
        print(f"\n{table}: {COLUMNS[table]}")
        for name in NOISES if table == "noise" else arguments.sets:
            values, labels = (None, None) if table == "noise" else load(name)
            for method in arguments.methods:
                are_counts = name in CELLS or name.startswith("counts")
                if (method == "PSNE" and not are_counts) or (method == PEER and table != "left-out"):
                    continue
                if table == "left-out":
                    figures = np.nanmean(list(left_out(method, name, values, labels)), axis=0)
                elif table == "known":
                    figures = all_known(method, name, values, labels)
                else:
                    figures = noise(method, name) if table == "noise" else one_row(method, name, values)
                print(f"| {name} | {method} |", *(f"{figure:.3f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
