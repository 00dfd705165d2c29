"""Runs the p-SNE paper's baselines scVI, ZIFA and Poisson GPFA, and scores them as counts.py does.

It needs bench/requirements-baselines.txt. Methods of counts.py can be named too, to run them on the paper's
two demos. Each result is kept in bench/work/baselines.json; delete the file to measure again.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import counts
import gpfa
import inputs
import numpy as np
import scipy.sparse as sp
import shapes
import zifa

DEMOS = {"demo of three groups": 3, "demo of four groups": 4}
BATCHED = ["worm_embryo", "pbmc_3tech", "mixology_cells", "mesc_smartseq", "atac_marrow"]
FEATURES = 2000
RESULTS = inputs.WORK / "baselines.json"


@dataclass
class Known:
    """What a model may use besides the counts."""

    batches: Any = None
    times: Any = None
    # The total is the signal in spike counts, and a nuisance elsewhere.
    spikes: bool = True


def variable(matrix: Any, known: Known) -> Any:
    """The most variable features, chosen as scVI's tutorials choose them."""
    import scanpy

    used = np.flatnonzero(matrix.getnnz(axis=0))
    if len(used) <= FEATURES:
        return used
    data = scanpy.AnnData(matrix[:, used])
    data.obs["batch"] = "all" if known.batches is None else known.batches
    data.obs["batch"] = data.obs["batch"].astype("category")
    options = {"n_top_genes": FEATURES, "flavor": "seurat_v3", "batch_key": "batch"}
    try:
        scanpy.pp.highly_variable_genes(data, **options)
    except ValueError:
        # The local regression is singular where many features have the same few counts.
        scanpy.pp.highly_variable_genes(data, span=1.0, **options)
    return used[data.var["highly_variable"]]


def orthonormalized(fit: zifa.Fit | gpfa.Fit) -> Any:
    """The factors on an orthonormal basis of their loadings, so that a weak one adds little to distances."""
    return np.inner(fit.factors, np.linalg.qr(fit.loadings, mode="r"))


def scvi_factors(matrix: Any, known: Known, count: int, seed: int) -> Any:
    import anndata
    import scvi

    scvi.settings.seed = seed
    data = anndata.AnnData(matrix[:, variable(matrix, known)])
    data.obs["batch"] = "all" if known.batches is None else known.batches
    scvi.model.SCVI.setup_anndata(data, batch_key="batch")
    model = scvi.model.SCVI(data, n_latent=count)
    model.train(accelerator="cpu", enable_progress_bar=False)
    return model.get_latent_representation()


def zifa_factors(matrix: Any, known: Known, count: int, seed: int) -> Any:
    logs = (matrix if known.spikes else counts.normalized(matrix)).log1p()
    return orthonormalized(zifa.fit(logs[:, variable(matrix, known)], count, seed))


def gpfa_factors(matrix: Any, known: Known, count: int, seed: int) -> Any:
    depths = None if known.spikes else np.asarray(matrix.sum(axis=1), float).ravel()
    dense = matrix[:, variable(matrix, known)].toarray().astype(float)
    return orthonormalized(gpfa.fit(dense, count, known.times, depths, seed))


Method = Callable[[Any, Known, int], Any]
MODELS: dict[str, Method] = {
    "scVI 2": lambda x, known, seed: scvi_factors(x, known, 2, seed),
    "scVI 10, t-SNE": lambda x, known, seed: counts.tsne(scvi_factors(x, known, 10, seed), seed),
    "ZIFA 2": lambda x, known, seed: zifa_factors(x, known, 2, seed),
    "ZIFA 10, t-SNE": lambda x, known, seed: counts.tsne(zifa_factors(x, known, 10, seed), seed),
    "Poisson GPFA 2": lambda x, known, seed: gpfa_factors(x, known, 2, seed),
    "Poisson GPFA 10, t-SNE": lambda x, known, seed: counts.tsne(gpfa_factors(x, known, 10, seed), seed),
}


def known_of(name: str) -> Known:
    """For the rows that `counts.measure` keeps."""
    rows = np.flatnonzero(inputs.real(name)[0].getnnz(axis=1))
    batches = (
        np.loadtxt(inputs.source(name, "batch.txt"), str, delimiter="\t")[rows] if name in BATCHED else None
    )
    return Known(batches, None, name.startswith("spikes"))


def measure(method: str, name: str, seed: int) -> dict[str, float]:
    known = Known() if name in DEMOS else known_of(name)

    def embed(matrix: Any, seed: int) -> Any:
        return (
            MODELS[method](matrix, known, seed) if method in MODELS else counts.METHODS[method](matrix, seed)
        )

    started = time.process_time()
    if name in DEMOS:
        matrix, labels = shapes.demo(DEMOS[name], seed)
        scores = {"accuracy": float(counts.vote(embed(sp.csr_matrix(matrix), seed), labels).mean())}
    else:
        scores = counts.measure(embed, name, seed)
    return scores | {"processor seconds": time.process_time() - started}


def main() -> None:
    methods, sets = [*counts.METHODS, *MODELS], [*DEMOS, *counts.SETS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=methods, default=list(MODELS), metavar="METHOD")
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets, metavar="SET")
    parser.add_argument("--seeds", type=int, default=1, help="runs on each real set")
    parser.add_argument("--draws", type=int, default=10, help="draws of each demo")
    options = parser.parse_args()
    inputs.WORK.mkdir(exist_ok=True)
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for name in options.sets:
        for method in options.methods:
            runs = results.setdefault(method, {}).setdefault(name, [])
            for seed in range(len(runs), options.draws if name in DEMOS else options.seeds):
                runs.append(measure(method, name, seed))
                RESULTS.write_text(json.dumps(results, indent=1))

    def cell(method: str, name: str, score: str) -> str:
        values = [run[score] for run in results[method].get(name, [])]
        return f"{np.mean(values):.{1 if 'error' in score else 3}f}" if values else ""

    methods = list(filter(results.get, methods))
    print("| | " + " | ".join(methods) + " |")
    print("|---" + "|--:" * len(methods) + "|")
    errors = [(name, score) for name, score in counts.OTHER_ROWS if name in sets]
    for name, score in [(name, "accuracy") for name in sets] + errors:
        title = name if score == "accuracy" else score
        print(f"| {title} | " + " | ".join(cell(method, name, score) for method in methods) + " |")


if __name__ == "__main__":
    main()
