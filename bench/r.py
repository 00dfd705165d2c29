"""Times the R package beside Python's, uwot and Rtsne.

The `Rscript` on the PATH needs nembed, uwot 0.2, RcppHNSW and Rtsne.
"""

import os
import subprocess
import tempfile
import timeit
from pathlib import Path

import inputs
import judge
import numpy as np

import nembed

CORES = len(os.sched_getaffinity(0))
JOBS = [
    (
        "fashion",
        nembed.UMAP,
        ["nembed::umap(X)", f"uwot::umap2(X, n_threads = {CORES}, n_sgd_threads = {CORES})"],
    ),
    (
        "fashion:10000",
        nembed.TSNE,
        ["nembed::Rtsne(X)$Y", f"Rtsne::Rtsne(X, check_duplicates = FALSE, num_threads = {CORES})$Y"],
    ),
]


def report(name: str, contender: str, seconds: float, layout: np.ndarray) -> None:
    scores = judge.scores(name, layout)
    print(
        f"| {name} | `{contender}` | {seconds:.2f} | {scores['recall']:.3f} | {scores['accuracy']:.3f} |",
        flush=True,
    )


def in_r(X: np.ndarray, call: str) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        X.tofile(Path(folder, "X"))
        script = Path(__file__).with_suffix(".R")
        subprocess.run(["Rscript", script, folder, str(X.shape[1]), call], check=True)
        found = np.fromfile(Path(folder, "map"))
    return found[0], found[1:].reshape(len(X), -1)


def compare(name: str, method: type, calls: list[str]) -> None:
    inputs.prepare(name)
    X, model, (ours, peer) = np.array(inputs.load(name), np.float64), method(), calls
    # The two front ends take turns, since the machine's speed drifts by more than they differ.
    turns = [
        (np.median(timeit.repeat(lambda: model.fit(X), number=1, repeat=3)), *in_r(X, ours)) for _ in range(7)
    ]
    report(name, "Python", float(np.median([turn[0] for turn in turns])), model.embedding_)
    report(name, ours, float(np.median([turn[1] for turn in turns])), turns[0][2])
    report(name, peer, *in_r(X, peer))


if __name__ == "__main__":
    print("| Data | Contender | Seconds | Recall | Label accuracy |\n|---|---|--:|--:|--:|")
    for job in JOBS:
        compare(*job)
