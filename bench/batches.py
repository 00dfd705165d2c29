"""Measures batch correction against harmonypy."""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
import numpy as np
import scipy.sparse as sp
from counts import components, nearest, normalized, vote
from scipy.spatial import KDTree

import nembed

BATCHED = ["pbmc_3tech", "mixology_cells", "mixology_rna", "mesc_smartseq", "worm_embryo", "atac_marrow"]
TREATED = "glioblastoma_treated"
MOST_ROWS = 6000


def load(name: str) -> tuple[Any, Any, Any]:
    """The counts, labels and any batches of at most MOST_ROWS rows that are not empty."""
    counts, labels = inputs.real(name)
    rows = np.flatnonzero(counts.getnnz(axis=1))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])
    if name not in [*BATCHED, TREATED]:
        return counts[rows], labels[rows], None
    batches = np.unique(inputs.source(name, "batch.txt").read_text().splitlines(), return_inverse=True)[1]
    return counts[rows], labels[rows], batches[rows]


def stimulated(strength: float) -> tuple[Any, Any, Any]:
    """pbmc_facs, with a simulated stimulus in half of the cells that moves monocytes furthest.

    Every stimulated cell gains counts of one set of genes, by an amount of its own. Monocytes gain three
    times as much, gain a second set, and lose most counts of a fifth of their genes.
    """
    (counts, labels, _), rng = load("pbmc_facs"), np.random.default_rng(0)
    names = np.unique(inputs.source("pbmc_facs", "labels.txt").read_text().splitlines())
    is_monocyte = names[labels] == "CD14+ Monocyte"
    batches, values = rng.integers(2, size=len(labels)), counts.toarray().astype(np.int32)
    expressed = np.argsort(-values.sum(axis=0))[100:4000]
    gains = values.sum(axis=1) * batches * rng.lognormal(0, 0.3, len(labels)) * strength
    lost = np.ix_(is_monocyte & (batches == 1), rng.random(values.shape[1]) < 0.2)
    values[lost] = rng.binomial(values[lost], 0.3**strength)
    for amounts in (gains * np.where(is_monocyte, 0.24, 0.08), gains * is_monocyte * 0.15):
        genes, shares = rng.choice(expressed, 150, replace=False), rng.dirichlet(np.full(150, 0.5))
        values[:, genes] += rng.poisson(np.outer(amounts, shares))
    return sp.csr_matrix(values, dtype=np.float32), labels, batches


def scanpy_components(counts: Any) -> Any:
    """scanpy's usual steps: normalize, log, 2,000 variable genes, scale, and 30 principal components."""
    import scanpy as sc

    adata = sc.AnnData(normalized(counts)[:, counts.getnnz(axis=0) > 0])
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=min(2000, adata.n_vars), subset=True)
    adata.X = adata.X.toarray()
    sc.pp.scale(adata, max_value=10)
    return sc.pp.pca(adata.X, 30, svd_solver="randomized")


def harmony(points: Any, batches: Any, seed: int = 0) -> Any:
    import harmonypy
    import pandas as pd

    table = pd.DataFrame({"batch": batches.astype(str)})
    return np.asarray(harmonypy.run_harmony(points, table, "batch", verbose=False, random_state=seed).Z_corr)


def cross_batch_accuracy(layout: Any, labels: Any, batches: Any) -> float:
    """Label accuracy when only other batches vote, over the samples whose class they have."""
    right = []
    for batch in np.unique(batches):
        others = batches != batch
        own = ~others & np.isin(labels, labels[others])
        votes = labels[others][KDTree(layout[others]).query(layout[own], 10)[1]]
        right.extend(np.array([np.bincount(row).argmax() for row in votes]) == labels[own])
    return float(np.mean(right))


def mixing(layout: Any, labels: Any, batches: Any) -> float:
    """The share of other batches among ten neighbors of the same class, over that under perfect mixing."""
    found = expected = 0.0
    for label in np.flatnonzero(np.bincount(labels) > 10):
        own = batches[labels == label]
        found += (own[nearest(layout[labels == label])] != own[:, None]).mean(axis=1).sum()
        expected += (len(own) - np.bincount(own)[own]).sum() / (len(own) - 1)
    return found / expected


def purity(layout: Any, labels: Any, classes: Any) -> float:
    """The least share of its own kind among the map neighbors of any of the classes."""
    return min(float((labels[nearest(layout)[labels == label]] == label).mean()) for label in classes)


def timed(job: Callable[[], Any]) -> tuple[Any, Any]:
    """The result, and its wall-clock and CPU seconds."""
    began = np.array([time.perf_counter(), time.process_time()])
    return job(), np.array([time.perf_counter(), time.process_time()]) - began


def seconds(times: Any) -> str:
    return f"{times[0]:.2f} s ({times[1]:.2f} s of CPU)"


def correction(options: argparse.Namespace) -> None:
    print("cross-batch accuracy / mixing: the Harmony pipeline, then p-SNE, t-SNE and UMAP with batch")
    sets = {name: partial(load, name) for name in BATCHED}
    sets |= {f"stimulus {strength}": partial(stimulated, strength) for strength in (0.3, 0.5)}
    rows = []
    for name, make in sets.items():
        counts, labels, batches = make()
        points, theirs, scores = components(counts, 0), scanpy_components(counts), []
        for seed in range(options.seeds):
            layouts = [
                nembed.TSNE(random_state=seed).fit_transform(harmony(theirs, batches, seed)),
                nembed.PSNE(random_state=seed).fit_transform(counts, batch=batches),
                *(
                    kind(random_state=seed).fit_transform(points, batch=batches)
                    for kind in (nembed.TSNE, nembed.UMAP)
                ),
            ]
            scores.append(
                [
                    (cross_batch_accuracy(one, labels, batches), mixing(one, labels, batches))
                    for one in layouts
                ]
            )
        rows.append(np.mean(scores, axis=0))
        print(f"| {name} |", " | ".join(f"{a:.3f} / {b:.2f}" for a, b in rows[-1]), "|", flush=True)
    print("| Mean |", " | ".join(f"{a:.3f} / {b:.2f}" for a, b in np.mean(rows, axis=0)), "|")


def treatment(batch: str | None, preserve: str | None) -> tuple[float, float]:
    """The condition's label accuracy and the patients' mixing in p-SNE's map of glioblastoma_treated."""
    counts, conditions, samples = load(TREATED)
    patients = np.unique(inputs.source(TREATED, "patient.txt").read_text().splitlines(), return_inverse=True)[
        1
    ]
    columns = {None: None, "sample": samples, "patient": patients, "condition": conditions}
    layout = nembed.PSNE().fit_transform(counts, batch=columns[batch], preserve=columns[preserve])
    return float(vote(layout, conditions).mean()), mixing(layout, conditions, patients)


def preserving(_: argparse.Namespace) -> None:
    print("batch, preserve: the condition's label accuracy, the patients' mixing")
    for design in [(None, None), ("patient", None), ("sample", None), ("sample", "condition")]:
        print("| {} | {} | {:.3f} | {:.2f} |".format(*design, *treatment(*design)), flush=True)


def sorting(_: argparse.Namespace) -> None:
    print("each type placed alone, its mean label accuracy: without batch, and as a new batch")
    for name in ["pbmc_facs", "pbmc_3tech", "worm_embryo", "mixology_rna"]:
        counts, labels, batches = load(name)
        held = (
            np.arange(len(labels)) % 2 == 0 if batches is None else batches == np.bincount(batches).argmax()
        )
        model = nembed.PSNE(max_iter=1).fit(counts[~held], batch=None if batches is None else batches[~held])
        model.set_labels(labels[~held])
        scores = [
            [
                (model.transfer_labels(counts[held & (labels == kind)], batch=batch)[0] == kind).mean()
                for batch in (None, "new")
            ]
            for kind in np.flatnonzero(np.bincount(labels[held]) >= 30)
        ]
        print("| {} | {:.3f} | {:.3f} |".format(name, *np.mean(scores, axis=0)), flush=True)


def scaling(_: argparse.Namespace) -> None:
    rng = np.random.default_rng(0)
    centers, times = rng.normal(size=(8, 20)) * 3, []
    for count in (1000, 10_000):
        batches = np.repeat(np.arange(count), 20)
        points = centers[rng.integers(8, size=len(batches))] + rng.normal(size=(len(batches), 20))
        points = (points + rng.normal(size=(count, 20))[batches]).astype(np.float32)
        times.append(timed(partial(nembed.UMAP(n_epochs=1, init="random").fit, points, batch=batches))[1])
        print(f"{count} batches of 20 samples: {seconds(times[-1])}", flush=True)
    print(f"{times[1][1] / times[0][1]:.1f} times the CPU time")


def restraint(options: argparse.Namespace) -> None:
    def show(
        title: str, counts: Any, batches: Any, score: Callable[[Any], float], change: bool = False
    ) -> None:
        """Prints the mean score of p-SNE's and t-SNE's maps, or its change from that without `batch`."""
        cells = []
        for kind, values in [(nembed.PSNE, counts), (nembed.TSNE, components(counts, 0))]:
            fits = [kind(random_state=seed).fit_transform for seed in range(options.seeds)]
            after = np.mean([score(fit(values, batch=batches)) for fit in fits])
            cells.append(after - np.mean([score(fit(values)) for fit in fits]) if change else after)
        print(f"| {title} | {cells[0]:.3f} | {cells[1]:.3f} |", flush=True)

    def accuracy(layout: Any, labels: Any) -> float:
        return float(vote(layout, labels).mean())

    print("purity: p-SNE, t-SNE")
    counts, labels, batches = load("mixology_cells")
    lacking = [label for label in np.unique(labels) if len(set(batches[labels == label])) < len(set(batches))]
    show("the lines that some batches lack", counts, batches, partial(purity, labels=labels, classes=lacking))
    for name, pair, other_batch in [("mixology_cells", (1, 2), 4), ("pbmc_3tech", (0, 1), 1)]:
        counts, labels, batches = load(name)
        rows = ((batches == 0) & (labels != pair[0])) | ((batches == other_batch) & (labels != pair[1]))
        score = partial(purity, labels=labels[rows], classes=pair)
        show(f"two types of {name} that share no batch", counts[rows], batches[rows], score)
    print("change in label accuracy: p-SNE, t-SNE")
    for name in ["pbmc_facs", "worm_embryo", "atac_marrow"]:
        counts, labels, batches = load(name)
        if name != "atac_marrow":
            batches = np.random.default_rng(0).integers(4, size=len(labels))
        title = f"{name}, {'donors' if name == 'atac_marrow' else 'random batches'}"
        show(title, counts, batches, partial(accuracy, labels=labels), change=True)
    for name in ["pbmc_facs", "pancreas_trajectory"]:
        counts, labels, _ = load(name)
        rng = np.random.default_rng(0)
        batches = rng.random(len(labels)) < rng.permutation(np.linspace(0.1, 0.9, labels.max() + 1))[labels]
        title = f"{name}, batches that differ in their shares of the types alone"
        show(title, counts, batches, partial(accuracy, labels=labels), change=True)


def unseen(_: argparse.Namespace) -> None:
    print("p-SNE's label accuracy on the training batches / on the batch left out / on it in a fit of all")
    for name in BATCHED[:-1]:
        (counts, labels, batches), rows = load(name), []
        fitted = vote(nembed.PSNE().fit_transform(counts, batch=batches), labels)
        for batch in np.unique(batches):
            known = batches != batch
            model = nembed.PSNE().fit(counts[known], batch=batches[known])
            placed = model.transform(counts[~known], batch=batches[~known])
            votes = labels[known][KDTree(model.embedding_).query(placed, 10)[1]]
            right = np.array([np.bincount(row).argmax() for row in votes]) == labels[~known]
            rows.append([vote(model.embedding_, labels[known]).mean(), right.mean(), fitted[~known].mean()])
        mean, worst = np.average(rows, 0, np.bincount(batches)), min(rows, key=lambda row: row[1])
        cells = (" / ".join(f"{value:.3f}" for value in row) for row in (mean, worst))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def speed(options: argparse.Namespace) -> None:
    rng, rows = np.random.default_rng(0), options.rows
    kinds, batches = rng.integers(20, size=rows), rng.integers(4, size=rows)
    shifts = rng.normal(size=(4, 1, 50)) * 0.6 + rng.normal(size=(4, 20, 50)) * 0.2
    points = (rng.normal(size=(20, 50)) * 2)[kinds] + shifts[batches, kinds]
    points = (points + rng.normal(size=(rows, 50)) * 3 / np.arange(1, 51) ** 0.5).astype(np.float32)
    fit = partial(nembed.UMAP(n_epochs=1, init="random").fit, points)
    added = timed(partial(fit, batch=batches))[1] - timed(fit)[1]
    theirs = timed(partial(harmony, points, batches))[1]
    print(f"{rows} × 50: batch adds {seconds(added)} to a fit, and harmonypy takes {seconds(theirs)}")
    for name in ["pbmc_3tech", "atac_marrow"]:
        counts, _, donors = load(name)
        # The median of seven, since a fit is over in an instant.
        runs = [
            [timed(partial(nembed.PSNE().fit, counts, batch=b))[1] for b in (None, donors)] for _ in range(7)
        ]
        plain, corrected = np.median(runs, axis=0)
        print(f"p-SNE of {name}: {seconds(plain)}, and with batch {seconds(corrected)}")


def main() -> None:
    parts = {
        part.__name__: part for part in (correction, preserving, restraint, unseen, sorting, speed, scaling)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rows", type=int, default=200_000, help="of the timed input")
    parser.add_argument(
        "--seeds", type=int, default=3, help="over which correction and restraint are averaged"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
