"""Measures clusters against igraph."""

import argparse
import random
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from batches import load, seconds, timed
from counts import components
from sklearn.metrics import adjusted_mutual_info_score

import nembed

LABELED = [
    *("pbmc_3tech", "mixology_cells", "mesc_smartseq", "worm_embryo"),
    *("pbmc_facs", "worm_neuron", "mouse_bladder", "pancreas_trajectory", "atac_marrow", "visium_dlpfc"),
    *("hmp_microbiome", "newsgroups20", "dblp_titles"),
    *("spikes_head_direction", "spikes_reach_bins", "spikes_reach_trials"),
]


def network(graph: Any) -> Any:
    import igraph

    edges = sp.triu(graph, 1).tocoo()
    return igraph.Graph(
        graph.shape[0], np.c_[edges.row, edges.col], edge_attrs={"weight": edges.data.tolist()}
    )


def leiden(graph: Any, resolution: float = 1.0) -> Any:
    random.seed(0)
    return graph.community_leiden("modularity", "weight", resolution, n_iterations=2).membership


def clusters(_: argparse.Namespace) -> None:
    print("adjusted mutual information (clusters): the standard pipeline with igraph, and p-SNE's default")
    gains = []
    for name in LABELED:
        counts, labels, _batches = load(name)
        standard = leiden(network(nembed.UMAP(n_epochs=1, init="random").fit(components(counts, 0)).graph_))
        both = [standard, nembed.PSNE(max_iter=1).fit(counts).cluster()]
        scores = [adjusted_mutual_info_score(labels, found) for found in both]
        gains.append(scores[1] - scores[0])
        cells = (f"{score:.3f} ({max(found) + 1})" for score, found in zip(scores, both, strict=True))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    print(f"mean gain {np.mean(gains):.3f}, least {min(gains):.3f}")


def speed(options: argparse.Namespace) -> None:
    rng, rows = np.random.default_rng(0), options.rows
    kinds, batches = rng.integers(20, size=rows), rng.integers(4, size=rows)
    shifts = rng.normal(size=(4, 1, 50)) * 0.6 + rng.normal(size=(4, 20, 50)) * 0.2
    points = (rng.normal(size=(20, 50)) * 2)[kinds] + shifts[batches, kinds]
    points = (points + rng.normal(size=(rows, 50)) * 3 / np.arange(1, 51) ** 0.5).astype(np.float32)
    model = nembed.UMAP(n_epochs=1, init="random")
    model.fit(points, batch=batches)
    graph = network(model.graph_)
    jobs: dict[str, Callable[[float], Any]] = {"igraph": partial(leiden, graph), "nembed": model.cluster}
    for resolution in (1.0, 3.0):
        for name, job in jobs.items():
            found, times = timed(partial(job, resolution))
            modularity = graph.modularity(found, "weight", resolution)
            print(f"Leiden at {resolution}: {name} {seconds(times)}, modularity {modularity:.4f}", flush=True)
    print("the default clusters:", seconds(timed(model.cluster)[1]))


def main() -> None:
    parts = {part.__name__: part for part in (clusters, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rows", type=int, default=200_000, help="of the timed input")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
