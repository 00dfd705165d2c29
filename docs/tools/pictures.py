"""Draws the manual's pictures into docs/images.

    NEMBED_DATA=FOLDER python docs/tools/pictures.py [NAME ...]

docs/benchmarks/speed.md's chart comes from bench/speed.py instead.
"""

import argparse
import io
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from PIL import Image

import nembed
from nembed import PSNE, TSNE, UMAP, Picture

IMAGES = Path(__file__).parents[1] / "images"
DPI = 110


def counts(name: str) -> Any:
    return sp.load_npz(Path(os.environ["NEMBED_DATA"], name, "counts.npz"))


def column(name: str, file: str) -> Any:
    return np.array(Path(os.environ["NEMBED_DATA"], name, file).read_text("utf-8").splitlines())


def panels(maps: dict[str, Any], labels: dict[str, Any]) -> Picture:
    return nembed.plot(maps, labels, size=(9, 3), per_row=len(maps), axes="frame", dpi=DPI, point_size=1.6)


def blood(estimators: dict[str, Any]) -> Picture:
    data = counts("pbmc_facs")
    maps = {title: estimator.fit_transform(data) for title, estimator in estimators.items()}
    return panels(maps, {"cell type": column("pbmc_facs", "labels_coarse.txt")})


def pbmc() -> Picture:
    maps = {"p-SNE of raw counts": PSNE().fit_transform(counts("pbmc_facs"))}
    labels = {"sorted population": column("pbmc_facs", "labels.txt")}
    return nembed.plot(maps, labels, size=(6, 3.4), axes="none", dpi=DPI, point_size=2)


def methods() -> Picture:
    return blood({"p-SNE": PSNE(), "t-SNE": TSNE(preprocess="auto"), "UMAP": UMAP(preprocess="auto")})


def perplexity() -> Picture:
    return blood({f"perplexity {value}": TSNE(perplexity=value, preprocess="auto") for value in (5, 30, 300)})


def min_dist() -> Picture:
    return blood({f"min_dist {value}": UMAP(min_dist=value, preprocess="auto") for value in (0, 0.1, 0.8)})


def dof() -> Picture:
    data = counts("worm_embryo")
    maps = {f"dof {value}": PSNE(dof=value).fit_transform(data) for value in (0.5, 1, 3)}
    return panels(maps, {"minutes": column("worm_embryo", "time.txt").astype(float)})


def starts() -> Picture:
    rng = np.random.default_rng(0)
    angle = np.linspace(0, 2 * np.pi, 7000, endpoint=False)
    circle = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) + rng.normal(0, 0.001, (7000, 3))
    estimators = {
        "t-SNE, random": TSNE(init="random"),
        "t-SNE, default": TSNE(),
        "UMAP, random": UMAP(init="random"),
        "UMAP, default": UMAP(),
    }
    return panels({title: each.fit_transform(circle) for title, each in estimators.items()}, {"angle": angle})


def density() -> Picture:
    rng, groups = np.random.default_rng(0), np.arange(1800) % 3
    spreads = np.array([0.5, 1, 2])[groups]
    data = 25 * np.eye(3, 10)[groups] + spreads[:, None] * rng.normal(size=(1800, 10))
    maps = {"UMAP": UMAP().fit_transform(data), "UMAP, densmap": UMAP(densmap=True).fit_transform(data)}
    return panels(maps, {"true spread": spreads.astype(str)})


def batches() -> Picture:
    data, chemistry = counts("pbmc_3tech"), column("pbmc_3tech", "batch.txt")
    maps = {"p-SNE": PSNE().fit_transform(data), "p-SNE, batch": PSNE().fit_transform(data, batch=chemistry)}
    return panels(maps, {"10x chemistry": chemistry})


def ring() -> Picture:
    data = counts("spikes_head_direction")
    heading = column("spikes_head_direction", "angle.txt").astype(float)
    maps = {"default": PSNE().fit_transform(data), "with time": PSNE().fit_transform(data, time="rows")}
    return panels(maps, {"head direction": heading})


def main() -> None:
    every = [pbmc, methods, perplexity, min_dist, dof, starts, density, batches, ring]
    pictures = {draw.__name__: draw for draw in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", default=pictures, help=", ".join(pictures))
    warnings.simplefilter("ignore", nembed.NembedWarning)
    for name in parser.parse_args().names:
        image = Image.open(io.BytesIO(pictures[name]().render("png"))).convert("RGB")
        # A palette makes the file a third of the size.
        image.quantize(128, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
