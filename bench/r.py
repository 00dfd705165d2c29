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


def compare(name: str, method: type, calls: list[str]) -> None:
    inputs.prepare(name)
    X, model = np.array(inputs.load(name), np.float64), method()
    report(name, "Python", float(np.median(timeit.repeat(lambda: model.fit(X), number=1))), model.embedding_)
    for call in calls:
        with tempfile.TemporaryDirectory() as folder:
            X.tofile(Path(folder, "X"))
            subprocess.run(
                ["Rscript", Path(__file__).with_suffix(".R"), folder, str(X.shape[1]), call], check=True
            )
            found = np.fromfile(Path(folder, "map"))
        report(name, call, found[0], found[1:].reshape(len(X), -1))


if __name__ == "__main__":
    print("| Data | Contender | Seconds | Recall | Label accuracy |\n|---|---|--:|--:|--:|")
    for job in JOBS:
        compare(*job)
