"""Measures clusters against the standard pipeline, on noise, and under resampling."""

import argparse
import random
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import inputs
import numpy as np
import scipy.sparse as sp
from batches import load, seconds, timed
from counts import components
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import nembed

LABELED = [
    *("pbmc_3tech", "mixology_cells", "mixology_rna", "mesc_smartseq", "worm_embryo", "glioblastoma_treated"),
    *("pbmc_facs", "worm_neuron", "mouse_bladder", "pancreas_trajectory", "atac_marrow", "visium_dlpfc"),
    *("hmp_microbiome", "newsgroups20", "dblp_titles"),
    *("spikes_head_direction", "spikes_reach_bins", "spikes_reach_trials"),
]
MARROW = "samusik_marrow"
LEVELS = ("coarse", "default", "fine")
# No point has to move for a model to have its graph.
METHODS: dict[str, Callable[..., Any]] = {
    "p-SNE": partial(nembed.PSNE, max_iter=1, init="random"),
    "t-SNE": partial(nembed.TSNE, max_iter=1, init="random", preprocess="auto"),
    "UMAP": partial(nembed.UMAP, n_epochs=1, init="random", preprocess="auto"),
}


def network(graph: Any) -> Any:
    import igraph

    edges = sp.triu(graph, 1).tocoo()
    return igraph.Graph(
        graph.shape[0], np.c_[edges.row, edges.col], edge_attrs={"weight": edges.data.tolist()}
    )


def leiden(graph: Any, resolution: float = 1.0) -> Any:
    random.seed(0)
    return graph.community_leiden("modularity", "weight", resolution, n_iterations=2).membership


def labeled(chosen: list[str] | None) -> Iterator[tuple[str, str, Any, Any]]:
    """Each set's name, a method for it, its values and its labels, in which -1 is no class."""
    for name in chosen or [*LABELED, MARROW]:
        if name != MARROW:
            yield name, "p-SNE", *load(name)[:2]
            continue
        names, labels = np.unique(
            inputs.source(name, "labels.txt").read_text().splitlines(), return_inverse=True
        )
        values = np.load(inputs.source(name, "X.npz"))["X"].astype(np.float32)
        for method in ("t-SNE", "UMAP"):
            yield name, method, values, np.where(names[labels] == "ungated", -1, labels)


def standard(values: Any) -> list[Any]:
    """The clusters of the standard pipeline at resolutions 1 and 4."""
    points = components(values, 0) if sp.issparse(values) else values
    graph = network(nembed.UMAP(n_epochs=1, init="random").fit(points).graph_)
    return [np.array(leiden(graph, resolution)) for resolution in (1.0, 4.0)]


def types_found(labels: Any, clusters: Any) -> int:
    """The classes of ten or more that have an F1 above 0.5 when each cluster is named after its majority."""
    table = contingency_matrix(labels[labels >= 0], clusters[labels >= 0])
    is_named = table.argmax(axis=0) == np.arange(len(table))[:, None]
    sizes, right, called = table.sum(axis=1), (table * is_named).sum(axis=1), is_named @ table.sum(axis=0)
    return int(((4 * right > sizes + called) & (sizes >= 10)).sum())


def levels(options: argparse.Namespace) -> None:
    print("types found (clusters): resolution 1, the default level, resolution 4, the fine level; then the")
    print("adjusted mutual information of the first two")
    rows = []
    for name, method, values, labels in labeled(options.sets):
        model, (one, four) = METHODS[method](random_state=options.seed).fit(values), standard(values)
        found = [one, model.cluster(), four, model.cluster(level="fine")]
        types = [types_found(labels, own) for own in found]
        scores = [adjusted_mutual_info_score(labels, own) for own in found[:2]]
        rows.append([*types, *scores])
        cells = [f"{count} ({own.max() + 1})" for count, own in zip(types, found, strict=True)]
        title = f"{name}, {method}" if name == MARROW else name
        print(f"| {title} |", " | ".join([*cells, *(f"{score:.3f}" for score in scores)]), "|", flush=True)
    print("| Mean |", " | ".join(f"{mean:.3f}" for mean in np.mean(rows, axis=0)), "|")


def noise_of(kind: str, rng: Any) -> Any:
    """Independent values of one kind, in a table of random shape. Counts differ in depth."""
    shape = (int(np.exp(rng.uniform(np.log(200), np.log(3000)))), int(rng.choice([10, 30, 100, 300])))
    rates = rng.lognormal(0, 0.4, (shape[0], 1)) * rng.gamma(1, rng.choice([0.5, 2, 8]), shape[1])
    draws: dict[str, Callable[[], Any]] = {
        "Gaussian": lambda: rng.normal(20, 1, shape) * rng.uniform(1, 3, shape[1]),
        "exponential": lambda: rng.exponential(5, shape),
        "log-normal": lambda: rng.lognormal(1, 1, shape),
        "Student's t, 3 degrees": lambda: np.maximum(50 + 3 * rng.standard_t(3, shape), 0),
        "Poisson": lambda: rng.poisson(rates),
        "negative binomial": lambda: rng.poisson(rates * rng.gamma(2, 0.5, shape)),
    }
    return draws[kind]().astype(np.float32)


NOISE = ["Gaussian", "exponential", "log-normal", "Student's t, 3 degrees", "Poisson", "negative binomial"]


def noise(options: argparse.Namespace) -> None:
    print(f"draws of {options.draws} that are one cluster at the fine level:", ", ".join(METHODS))
    for kind in NOISE:
        whole = dict.fromkeys(METHODS, 0)
        for draw in range(options.draws):
            values = noise_of(kind, np.random.default_rng([options.seed, draw]))
            for name, method in METHODS.items():
                model = method(random_state=draw).fit(values.round() if name == "p-SNE" else values)
                whole[name] += model.cluster(level="fine").max() == 0
        print(f"| {kind} |", " | ".join(map(str, whole.values())), "|", flush=True)


def touching(options: argparse.Namespace) -> None:
    print("surplus clusters for each of four groups that touch, at the default and the fine level")
    for kind, rows in (("Gaussian", 300), ("Gaussian", 2000), ("Student's t", 2000), ("Student's t", 8000)):
        surplus = []
        for draw in range(options.draws):
            rng = np.random.default_rng([options.seed, draw])
            cols, offset = rng.choice([10, 30]), rng.uniform(3.5, 5)
            # Half of Student's t with 3 degrees has about the spread of a Gaussian.
            values = (
                rng.normal(size=(rows, cols)) if kind == "Gaussian" else rng.standard_t(3, (rows, cols)) / 2
            )
            values += offset * np.eye(4, cols)[np.arange(rows) % 4]
            model = METHODS[("t-SNE", "UMAP")[draw % 2]](random_state=draw).fit(values)
            surplus.append([max(model.cluster(level=level).max() - 3, 0) / 4 for level in LEVELS[1:]])
        print(f"| {kind}, {rows} |", " | ".join(f"{mean:.3f}" for mean in np.mean(surplus, axis=0)), "|")


def recurrence(method: Any, values: Any, seed: int) -> Any:
    """Each cluster's level, its stability in a fit of 80% of the rows, and its Jaccard index in another."""
    rng, count = np.random.default_rng(seed), values.shape[0]
    rows = [np.sort(rng.permutation(count)[: count * 4 // 5]) for _ in range(2)]
    models = [method(random_state=seed + fit).fit(values[own]) for fit, own in enumerate(rows)]
    shared, indices = np.intersect1d(rows[0], rows[1], return_indices=True)[1:], []
    for level in LEVELS:
        first, second = (model.cluster(level=level)[own] for model, own in zip(models, shared, strict=True))
        both = np.zeros((len(models[0].clusters_.sizes), second.max() + 1))
        np.add.at(both, (first, second), 1)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        indices.extend((both / np.maximum(either, 1)).max(axis=1))
    table = models[0].clusters_.table(values[rows[0]], as_frame=False)
    return np.c_[[LEVELS.index(level) for level in table["level"]], table["stability"], indices]


def stability(options: argparse.Namespace) -> None:
    print("the share of clusters that recur in a fresh fit (how many there are), by stability and level")
    sets = labeled(options.sets)
    found = np.concatenate([recurrence(METHODS[own[1]], own[2], options.seed) for own in sets])
    for title, low, high in (("0.8 or more", 0.8, 2), ("0.6 to 0.8", 0.6, 0.8), ("Below 0.6", 0, 0.6)):
        own = found[(low <= found[:, 1]) & (found[:, 1] < high)]
        parts = [own[own[:, 0] == level, 2] for level in range(len(LEVELS))] + [own[:, 2]]
        print(f"| {title} |", " | ".join(f"{(part >= 0.7).mean():.2f} ({len(part)})" for part in parts), "|")


def cells(options: argparse.Namespace) -> None:
    counts = inputs.cells(options.cells)[0]
    for model in (nembed.PSNE(), nembed.UMAP(preprocess="auto")):
        jobs: dict[str, Callable[[], Any]] = {"fit": partial(model.fit, counts), "levels": model.cluster}
        jobs["table"] = partial(lambda fitted: fitted.clusters_.table(as_frame=False), model)
        times = (f"{name} {seconds(timed(job)[1])}" for name, job in jobs.items())
        print(f"{options.cells} cells, {type(model).__name__}:", ", ".join(times), flush=True)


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
    parts = {part.__name__: part for part in (levels, noise, touching, stability, cells, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", choices=[*LABELED, MARROW])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=100, help="of each kind of noise")
    parser.add_argument("--cells", type=int, default=100_000, help="of the timed fit")
    parser.add_argument("--rows", type=int, default=200_000, help="of the timed Leiden")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
