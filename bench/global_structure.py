"""Measures what `global_strength` gains and costs, and prints the tables of docs/benchmarks/global.md."""

import argparse
import warnings
from functools import partial
from typing import Any

import counts
import inputs
import judge
import numpy as np
from batches import timed
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import nembed

SETS = [*counts.SETS, "spikes_head_direction", "spikes_reach_bins"]
SCORES = ["distance_correlation", "arrangement", "neighbor_recall", "label_accuracy", "false_gaps"]
USUAL = 0.15


def center_distances(points: Any, labels: Any) -> Any:
    return pdist([points[labels == kind].mean(axis=0) for kind in np.unique(labels)])


def scored(values: Any, layout: Any, labels: Any, centers: Any) -> list[float]:
    """The scores under p-SNE's divergence, and the rank correlation with the distances of the `centers`."""
    scores = nembed.quality(values, layout, labels, metric="adjusted")
    scores["arrangement"] = spearmanr(center_distances(layout, labels), centers).statistic
    return [scores[name] for name in SCORES]


def psne(options: argparse.Namespace) -> None:
    print("without the term and with it:", ", ".join(SCORES))
    rows = []
    for name in options.sets:
        values, labels = inputs.real(name)
        values, labels = values[values.getnnz(axis=1) > 0], labels[values.getnnz(axis=1) > 0]
        centers = center_distances(counts.components(values, 0), labels)
        models = [nembed.PSNE(random_state=options.seed, global_strength=own) for own in (0, USUAL)]
        rows.append([scored(values, model.fit_transform(values), labels, centers) for model in models])
        print(f"| {name} |", *(f"{off:.3f} → {on:.3f} |" for off, on in np.transpose(rows[-1])), flush=True)
    print("| Mean |", *(f"{off:.3f} → {on:.3f} |" for off, on in np.mean(rows, axis=0).T))


def fashion(options: argparse.Namespace) -> None:
    print("Fashion-MNIST: the strength, the least seconds of three fits, recall, distance correlation")
    inputs.prepare("fashion")
    values = inputs.load("fashion")
    for method in (nembed.TSNE, nembed.UMAP):
        for strength in (0, USUAL, 0.5):
            fit = partial(method(global_strength=strength, random_state=options.seed).fit_transform, values)
            runs = [timed(fit) for _ in range(3)]
            scores, seconds = judge.scores("fashion", runs[0][0]), min(run[1][0] for run in runs)
            cells = f"{seconds:.2f} | {scores['recall']:.3f} | {scores['correlation']:.3f}"
            print(f"| {method.__name__} | {strength} | {cells} |", flush=True)


def marrow(options: argparse.Namespace) -> None:
    print("samusik_marrow, as means over five seeds: distance correlation, reproducibility, recall")
    values = np.load(inputs.source("samusik_marrow", "X.npz"))["X"]
    arms: dict[Any, list[dict[str, Any]]] = {
        nembed.TSNE: [{"init": "random"}, {"init": "pca"}, {"init": "pca", "global_strength": USUAL}],
        nembed.UMAP: [{"init": "random"}, {"init": "spectral"}, {}, {"global_strength": USUAL}],
    }
    for method, settings in ((method, own) for method, all_own in arms.items() for own in all_own):
        rows = []
        for seed in range(options.seed, options.seed + 5):
            model = method(random_state=seed, **settings)
            scores = nembed.quality(values, model.fit_transform(values))
            again = nembed.reproducibility(model, values, sizes=[2000], draws=1)[2000]
            rows.append([scores["distance_correlation"], again, scores["neighbor_recall"]])
        print(f"| {method.__name__} | {settings} |", *(f"{mean:.3f} |" for mean in np.mean(rows, axis=0)))


def main() -> None:
    parts = {part.__name__: part for part in (psne, fashion, marrow)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore", nembed.NembedWarning)
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
