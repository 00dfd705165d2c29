"""Maps raw counts by p-SNE and by the usual alternatives, and prints the table of docs/benchmarks/counts.md.

Each result is kept in bench/work/counts.json; delete the file to measure again.
"""

import argparse
import json
from collections.abc import Callable
from typing import Any

import inputs
import numpy as np
import scipy.sparse as sp
import shapes
from scipy.spatial import KDTree
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer

import nembed

CELLS = ["pbmc_facs", "worm_neuron", "worm_embryo", "mouse_bladder"]
# recordings.py has the recordings, whose neighbors in time would flatter these scores.
CORE = [*CELLS, "newsgroups20"]
MORE_CELLS = [
    "pancreas_trajectory",
    "pbmc_3tech",
    "mixology_cells",
    "mesc_smartseq",
    "atac_marrow",
    "visium_dlpfc",
]
SETS = [*CORE, *MORE_CELLS, "hmp_microbiome", "dblp_titles", "spikes_reach_trials"]
THINNED = "thinned"
# The rows after the accuracies: a data set and one of its scores.
OTHER_ROWS = [("worm_embryo", "time error"), (THINNED, "depth")]
RESULTS = inputs.WORK / "counts.json"


def normalized(counts: Any) -> Any:
    depths = np.asarray(counts.sum(axis=1)).ravel()
    return sp.csr_matrix(sp.diags(np.median(depths) / depths) @ counts)


def variable_genes(counts: Any, count: int) -> Any:
    """The genes of largest dispersion for their mean, in 20 bins of the mean."""
    values = normalized(counts)
    means = np.asarray(values.mean(axis=0)).ravel()
    used = np.flatnonzero(means)
    variances = np.asarray(values.power(2).mean(axis=0)).ravel() - means**2
    dispersions, sizes = np.log(variances[used] / means[used]), np.log1p(means[used])
    bins = np.digitize(sizes, np.linspace(sizes.min(), sizes.max(), 21)[1:-1])
    scores = np.ones(len(used))
    for number in np.flatnonzero(np.bincount(bins) > 1):
        peers = dispersions[bins == number]
        scores[bins == number] = (peers - peers.mean()) / peers.std(ddof=1)
    return np.sort(used[np.argsort(-scores)[:count]])


def reduced(values: Any, seed: int, count: int = 50) -> Any:
    if values.shape[1] <= 100:
        values = values.toarray()
    return PCA(min(count, values.shape[1]), random_state=seed).fit_transform(values)


def components(counts: Any, seed: int, count: int = 50, genes: int | None = None) -> Any:
    logs = normalized(counts).log1p()
    if genes:
        logs = logs[:, variable_genes(counts, genes)]
    return reduced(logs, seed, count)


def open_tsne(points: Any, seed: int) -> Any:
    from openTSNE import TSNE

    return np.asarray(TSNE(random_state=seed, n_jobs=-1).fit(points))


def glm_pca(counts: Any, seed: int) -> Any:
    """Two Poisson factors of the 500 features of largest deviance, since the package needs dense input."""
    from glmpca.glmpca import glmpca

    entries = counts.tocoo()
    depths, totals = (np.asarray(counts.sum(axis=axis), float).ravel() for axis in (1, 0))
    expected = depths[entries.row] * totals[entries.col] / depths.sum()
    deviances = np.bincount(entries.col, entries.data * np.log(entries.data / expected))
    np.random.seed(seed)  # noqa: NPY002 (the package draws from the global stream)
    dense = counts[:, np.argsort(-deviances)[:500]].T.toarray().astype(float)
    return glmpca(dense, 2, sz=depths / len(dense), penalty=10, ctl={"maxIter": 50, "eps": 1e-4})["factors"]


def tsne(points: Any, seed: int, metric: str = "euclidean") -> Any:
    return nembed.TSNE(metric=metric, random_state=seed).fit_transform(points)


METHODS: dict[str, Callable[[Any, int], Any]] = {
    "p-SNE, adjusted": lambda x, seed: nembed.PSNE(random_state=seed).fit_transform(x),
    "p-SNE, kl": lambda x, seed: nembed.PSNE(divergence="kl", random_state=seed).fit_transform(x),
    "lognorm, PCA 50, openTSNE": lambda x, seed: open_tsne(components(x, seed), seed),
    "2,000 genes, PCA 50, openTSNE": lambda x, seed: open_tsne(components(x, seed, genes=2000), seed),
    "lognorm, PCA 50, t-SNE": lambda x, seed: tsne(components(x, seed), seed),
    "2,000 genes, PCA 50, t-SNE": lambda x, seed: tsne(components(x, seed, genes=2000), seed),
    "tf-idf, cosine, t-SNE": lambda x, seed: tsne(TfidfTransformer().fit_transform(x), seed, "cosine"),
    "tf-idf, PCA 50, t-SNE": lambda x, seed: tsne(reduced(TfidfTransformer().fit_transform(x), seed), seed),
    "lognorm, PCA 50, UMAP": lambda x, seed: nembed.UMAP(random_state=seed).fit_transform(
        components(x, seed)
    ),
    "lognorm, PCA 2": lambda x, seed: components(x, seed, 2),
    "GLM-PCA 2": glm_pca,
}


# The others are slow or far behind, and run on the core sets alone.
ON_EVERY_SET = ["p-SNE, adjusted", "lognorm, PCA 50, t-SNE", "tf-idf, cosine, t-SNE", "tf-idf, PCA 50, t-SNE"]


def nearest(layout: Any) -> Any:
    """Each row's ten nearest other rows in the map."""
    found = KDTree(layout).query(layout, 11)[1]
    own_last = np.argsort(found == np.arange(len(layout))[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, own_last, axis=1)[:, :10]


def vote(layout: Any, labels: Any) -> Any:
    """Whether each row's ten nearest vote for its label."""
    return np.array([np.bincount(row).argmax() for row in labels[nearest(layout)]]) == labels


def measure(method: Callable[[Any, int], Any], name: str, seed: int) -> dict[str, float]:
    counts, labels = inputs.real("pbmc_facs" if name == THINNED else name)
    if name == THINNED:
        rng = np.random.default_rng(seed)
        thinned = rng.integers(2, size=len(labels))
        entries = np.repeat(thinned == 1, np.diff(counts.indptr))
        counts.data[entries] = rng.binomial(counts.data[entries].astype(int), 1 / 3)
        counts.eliminate_zeros()
        layout = method(counts, seed)
        right = [vote(layout[labels == kind], thinned[labels == kind]) for kind in np.unique(labels)]
        return {"depth": float(np.concatenate(right).mean())}
    # Normalizing an empty row is undefined, so no method gets one.
    rows = np.flatnonzero(counts.getnnz(axis=1))
    layout = method(counts[rows], seed)
    scores = {"accuracy": float(vote(layout, labels[rows]).mean()), "evenness": shapes.evenness(layout)}
    if name == "worm_embryo":
        times = np.loadtxt(inputs.source(name, "time.txt"))[rows]
        scores["time error"] = float(np.abs(times[nearest(layout)].mean(axis=1) - times).mean())
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS), metavar="METHOD")
    parser.add_argument("--sets", nargs="+", choices=[*SETS, THINNED], default=[*SETS, THINNED])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    inputs.WORK.mkdir(exist_ok=True)
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for method in options.methods:
        for name in options.sets:
            if "genes" in method and name not in [*CELLS, THINNED]:
                continue
            if method not in ON_EVERY_SET and name not in [*CORE, THINNED]:
                continue
            runs = results.setdefault(method, {}).setdefault(name, [])
            for seed in range(len(runs), options.seeds):
                runs.append(measure(METHODS[method], name, seed))
                RESULTS.write_text(json.dumps(results, indent=1))

    def cell(method: str, name: str, score: str) -> str:
        values = [run[score] for run in results[method].get(name, []) if score in run]
        return f"{np.mean(values):.{1 if 'error' in score else 3}f}" if values else ""

    methods = list(filter(results.get, METHODS))
    print("| | " + " | ".join(methods) + f" | evenness of {methods[0]} |")
    print("|---" * (len(methods) + 2) + "|")
    for name, score in [(name, "accuracy") for name in SETS] + OTHER_ROWS:
        title, evenness = (name, cell(methods[0], name, "evenness")) if score == "accuracy" else (score, "")
        print(
            f"| {title} | " + " | ".join(cell(method, name, score) for method in methods) + f" | {evenness} |"
        )


if __name__ == "__main__":
    main()
