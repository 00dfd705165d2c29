"""Prints how the time of a UMAP grows from 20,000 to 200,000 rows, under each metric."""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import inputs
import numpy as np

import nembed

SIZES = (20_000, 200_000)
ANGULAR = ["cosine", "correlation"]
NORMS = ["euclidean", "manhattan", "chebyshev", "minkowski"]
# For each input, its data set, what is made of the values, and its metrics.
INPUTS: dict[str, tuple[str, Callable[[Any], Any], list[str]]] = {
    "cytometry": ("cytof_multicenter", np.asarray, [*NORMS, *ANGULAR, "braycurtis", "canberra"]),
    "its counts": (
        "cytof_multicenter",
        lambda values: np.round(5 * np.sinh(values)),
        ["adjusted", "poisson", "hellinger", "hamming", "jaccard", "dice"],
    ),
    "words": ("words", np.asarray, [*NORMS, *ANGULAR, "braycurtis", "canberra"]),
    "their signs": ("words", lambda values: np.float32(values > 0), ["hamming", "jaccard", "dice"]),
}


def seconds(values: Any, metric: str) -> float:
    model = nembed.UMAP(metric=metric, metric_kwds={"p": 3} if metric == "minkowski" else None)
    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        began = time.perf_counter()
        model.fit(values)
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Input | Metric |", " | ".join(f"Seconds for {size:,}" for size in SIZES), "| Ratio |")
    for title, (name, change, metrics) in INPUTS.items():
        inputs.prepare(name)
        values = change(inputs.load(name)[: max(SIZES)])
        for metric in metrics:
            if not sys.argv[1:] or {title, metric} & set(sys.argv[1:]):
                few, many = (seconds(values[:size], metric) for size in SIZES)
                print(f"| {title} | `{metric}` | {few:.2f} | {many:.2f} | {many / few:.1f} |", flush=True)


if __name__ == "__main__":
    main()
