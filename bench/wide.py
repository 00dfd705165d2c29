"""Times every command and every Python function on a small and a large input, each in a process of its own.

The inputs are 2,000 and 100,000 cells simulated from mouse_bladder, which no other timing uses.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import inputs
import numpy as np

import nembed

# Later commands read what the first one writes.
COMMANDS = [
    "psne cells.h5ad --labels type -o map.csv --save-model map.nembed",
    "psne cells.h5ad --batch donor -o out.csv",
    "psne cells.h5ad --batch donor --preserve arm --corrected latent.csv -o out.csv",
    "psne cells.h5ad --cluster --markers markers.csv -o out.h5ad",
    "psne cells.h5ad --cluster --cluster-table clusters.csv --plot map.pdf",
    "psne cells.h5ad --where depth>1000 -o out.csv",
    "psne bins.npy --time rows -o out.csv",
    "tsne cells.h5ad -o out.csv",
    "umap cells.h5ad -o out.csv",
    "info cells.h5ad",
    "score cells.h5ad map.csv --labels type",
    "explain cells.h5ad --labels type",
    "explain cells.h5ad --labels type --group t0 --against t1",
    "transform map.nembed new.h5ad -o out.csv",
    "transform map.nembed new.h5ad --update --labels type -o out.csv",
    "plot map.csv -o map.png",
    "plot map.csv --data cells.h5ad -o map.html",
    "plot map.csv --data cells.h5ad --heatmap medians.png -o map.png",
    "compare cells.h5ad --labels type --draws 1 --out study",
]


@dataclass
class Case:
    """What the Python jobs start from. Each part is made when a job first asks for it, and is not timed."""

    folder: Path

    def read(self, name: str, **options: Any) -> Any:
        import anndata

        return anndata.read_h5ad(self.folder / name, **options)

    @cached_property
    def cells(self) -> Any:
        return self.read("cells.h5ad")

    @cached_property
    def chunks(self) -> Any:
        import dask.array

        return dask.array.from_array(self.cells.X, chunks=(5000, -1))

    @cached_property
    def new(self) -> Any:
        return self.read("new.h5ad")

    @cached_property
    def model(self) -> Any:
        return nembed.load(self.folder / "map.nembed")

    @cached_property
    def clusters(self) -> Any:
        self.model.cluster()
        return self.model.clusters_

    @cached_property
    def umap(self) -> Any:
        return nembed.UMAP(**REDUCED).fit(self.cells)

    @cached_property
    def mapped(self) -> Any:
        return nembed.tl.psne(self.cells, copy=True)


REDUCED: dict[str, Any] = {"preprocess": "lognorm", "pca": 50}
FUNCTIONS: dict[str, Callable[[Case], Callable[[], Any]]] = {
    "PSNE.fit": lambda c: partial(nembed.PSNE().fit, c.cells),
    "PSNE.fit, backed": lambda c: partial(nembed.PSNE().fit, c.read("cells.h5ad", backed="r")),
    "dask.fit": lambda c: partial(import_module("nembed.dask").fit, nembed.PSNE(), c.chunks),
    "TSNE.fit": lambda c: partial(nembed.TSNE(**REDUCED).fit, c.cells),
    "UMAP.fit": lambda c: partial(nembed.UMAP(**REDUCED).fit, c.cells),
    "load": lambda c: partial(nembed.load, c.folder / "map.nembed"),
    "save": lambda c: partial(c.model.save, c.folder / "copy.nembed"),
    "transform": lambda c: partial(c.model.transform, c.new),
    "novelty": lambda c: partial(c.model.novelty, c.new),
    "transfer_labels": lambda c: partial(c.model.transfer_labels, c.new),
    "place": lambda c: partial(c.model.place, c.new),
    "update": lambda c: partial(c.model.update, c.new),
    "cluster": lambda c: c.model.cluster,
    "clusters_.table": lambda c: partial(c.clusters.table, c.cells),
    "inverse_transform": lambda c: partial(c.umap.inverse_transform, c.umap.embedding_[:1000]),
    "neighbors": lambda c: partial(nembed.neighbors, c.cells, 15, "cosine"),
    "quality": lambda c: partial(nembed.quality, c.cells, c.model.embedding_, "type", **REDUCED),
    "explain": lambda c: partial(nembed.explain, c.cells, "type"),
    "plot": lambda c: partial(nembed.plot, c.model.embedding_, c.cells.obs["type"], c.folder / "map.pdf"),
    "dot_plot": lambda c: partial(nembed.dot_plot, c.cells, "type", c.folder / "dots.png"),
    "heatmap": lambda c: partial(nembed.heatmap, c.cells, "type", c.folder / "medians.png"),
    "reproducibility": lambda c: partial(nembed.reproducibility, nembed.PSNE(), c.cells, draws=1),
    "compare": lambda c: partial(nembed.compare, c.cells, "type", draws=1),
    "tl.psne": lambda c: partial(nembed.tl.psne, c.cells),
    "tl.tsne": lambda c: partial(nembed.tl.tsne, c.cells),
    "tl.umap": lambda c: partial(nembed.tl.umap, c.cells),
    "tl.cluster": lambda c: partial(nembed.tl.cluster, c.mapped),
    "tl.ingest": lambda c: partial(nembed.tl.ingest, c.new, c.mapped, obs="type"),
}


def prepare(folder: Path) -> None:
    """Writes as many cells as the folder's name says, and a tenth as many new ones."""
    import anndata

    count = int(folder.name)
    counts, labels = inputs.cells(count + count // 10, "mouse_bladder")
    cells = anndata.AnnData(counts)
    cells.obs["type"] = [f"t{label}" for label in labels]
    cells.obs["donor"] = [f"donor {row % 4}" for row in range(len(labels))]
    cells.obs["arm"] = ["treated" if row % 4 < 2 else "control" for row in range(len(labels))]
    # A recording: 50 neurons that are tuned to a wandering angle.
    rng = np.random.default_rng(0)
    angles = np.cumsum(rng.normal(0, 0.1, count))[:, None] - np.linspace(0, 2 * np.pi, 50)
    np.save(folder / "bins.npy", rng.poisson(0.3 * np.exp(2 * np.cos(angles))))
    cells[:count].copy().write_h5ad(folder / "cells.h5ad")
    cells[count:].copy().write_h5ad(folder / "new.h5ad")


def run(command: list[str], folder: Path) -> tuple[str, float, float]:
    """A process's output, its seconds and its peak megabytes."""
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return output, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def measure(job: str, folder: Path) -> str:
    if job in COMMANDS:
        _, seconds, megabytes = run([sys.executable, "-m", "nembed", *job.split(), "--quiet"], folder)
    else:
        output, _, megabytes = run([sys.executable, __file__, "--child", job], folder)
        seconds = float(output)
    return f"{seconds:.2f} | {megabytes:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs that hold one of these")
    parser.add_argument("--sizes", nargs="+", default=["2000", "100000"])
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child == "prepare":
        return prepare(Path.cwd())
    if options.child:
        warnings.simplefilter("ignore")
        call, began = FUNCTIONS[options.child](Case(Path.cwd())), time.perf_counter()
        call()
        return print(time.perf_counter() - began)
    folders = [inputs.WORK / "wide" / size for size in options.sizes]
    for folder in folders:
        if not (folder / "map.nembed").exists():
            folder.mkdir(parents=True, exist_ok=True)
            run([sys.executable, __file__, "--child", "prepare"], folder)
            measure(COMMANDS[0], folder)
    print("| Job |", " | ".join(f"{size} cells: seconds | MB" for size in options.sizes), "|")
    for job in [*COMMANDS, *FUNCTIONS]:
        if not options.words or any(word in job for word in options.words):
            print(f"| `{job}` |", " | ".join(measure(job, folder) for folder in folders), "|", flush=True)


if __name__ == "__main__":
    main()
