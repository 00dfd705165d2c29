"""Maps recordings of spikes, and prints the table of docs/benchmarks/spikes.md.

Each result is kept in bench/work/recordings.json; delete the file to measure again.
"""

import argparse
import json
import warnings
from collections.abc import Callable
from typing import Any

import baselines
import counts
import inputs
import numpy as np
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import nembed

SETS = ["spikes_head_direction", "spikes_reach_bins"]
RESULTS = inputs.WORK / "recordings.json"
BLOCKS = KFold(5)


def untimed(name: str) -> Callable[[Any, Any, int], Any]:
    return lambda x, _, seed: counts.METHODS[name](x, seed)


def latent(name: str) -> Callable[[Any, Any, int], Any]:
    return lambda x, times, seed: baselines.MODELS[name](x, baselines.Known(times=times), seed)


METHODS: dict[str, Callable[[Any, Any, int], Any]] = {
    "p-SNE with time": lambda x, times, seed: nembed.PSNE(random_state=seed).fit_transform(x, time=times),
    "square roots, t-SNE": lambda x, _, seed: nembed.TSNE(dof=3, random_state=seed).fit_transform(x.sqrt()),
    **{name: untimed(name) for name in counts.METHODS if "openTSNE" not in name and "genes" not in name},
    **{name: latent(name) for name in baselines.MODELS},
}


def held_out(layout: Any, labels: Any) -> float:
    """The accuracy of ten neighbors in the other four of five consecutive blocks."""
    return float(np.mean(cross_val_predict(KNeighborsClassifier(10), layout, labels, cv=BLOCKS) == labels))


def measure(method: str, name: str, seed: int) -> dict[str, float]:
    matrix, labels = inputs.real(name)
    # Normalizing an empty row is undefined, so no method gets one.
    rows = np.flatnonzero(matrix.getnnz(axis=1))
    layout = METHODS[method](matrix[rows], rows, seed)
    scores = {name: held_out(layout, labels[rows])}
    if name == "spikes_head_direction":
        angles = np.loadtxt(inputs.source(name, "angle.txt"))[rows]
        found = cross_val_predict(
            KNeighborsRegressor(10), layout, np.c_[np.cos(angles), np.sin(angles)], cv=BLOCKS
        )
        scores["angle error"] = float(
            np.abs(np.angle(found @ [1, 1j] / np.exp(1j * angles), deg=True)).mean()
        )
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS), metavar="METHOD")
    options = parser.parse_args()
    warnings.simplefilter("ignore", nembed.NembedWarning)
    inputs.WORK.mkdir(exist_ok=True)
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    print("| |", *(f"{column} |" for column in (SETS[0], "angle error", SETS[1])))
    for method in options.methods:
        if method not in results:
            results[method] = {
                score: value for name in SETS for score, value in measure(method, name, 0).items()
            }
            RESULTS.write_text(json.dumps(results, indent=1))
        cells = (f"{value:.{1 if 'error' in score else 3}f} |" for score, value in results[method].items())
        print(f"| {method} |", *cells, flush=True)


if __name__ == "__main__":
    main()
