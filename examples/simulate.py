"""Writes the simulated files that the manual's commands read.

    python examples/simulate.py FOLDER

Needs anndata, flowio and pyarrow, which `pip install '.[examples]'` installs.
"""

import argparse
from pathlib import Path
from typing import Any

import anndata
import flowio
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

CELL_TYPES = np.array(["T cell", "B cell", "monocyte", "NK cell"])
GENES = ["CD3E", "MS4A1", "LYZ", "NKG7", *(f"gene{number}" for number in range(4, 300))]
TOPICS = {
    "space": ["orbit", "comet", "rocket", "planet", "telescope", "crater"],
    "football": ["goal", "league", "referee", "striker", "penalty", "corner"],
    "baking": ["butter", "oven", "flour", "dough", "yeast", "crust"],
}


def cells(donor: int, count: int = 200) -> Any:
    """Counts of four cell types with 15 marker genes each. The donor has an effect on every gene."""
    rng, genes = np.random.default_rng(donor), np.arange(len(GENES))
    types = rng.integers(4, size=count)
    markers = np.where((genes % 4 == types[:, None]) & (genes < 60), 7.0, 1.0)
    rates = np.random.default_rng(0).gamma(2.0, 0.5, len(GENES)) * rng.lognormal(0, 0.35, len(GENES))
    counts = rng.poisson(rates * markers * rng.lognormal(0, 0.3, (count, 1)))
    names = [f"donor{donor}_cell{row}" for row in range(count)]
    obs = pd.DataFrame({"cell_type": CELL_TYPES[types], "donor": f"donor{donor}"}, names)
    return anndata.AnnData(sp.csr_matrix(counts.astype(np.float32)), obs, pd.DataFrame(index=GENES))


def write_cells(folder: Path) -> None:
    donors = [cells(donor) for donor in (1, 2, 3)]
    donors[0].write_h5ad(folder / "cells.h5ad")
    anndata.concat(donors[:2]).write_h5ad(folder / "reference.h5ad")
    donors[2].write_h5ad(folder / "annotated.h5ad")
    donors[2].obs = donors[2].obs[["donor"]]
    donors[2].write_h5ad(folder / "query.h5ad")
    for number, adata in enumerate(donors, 1):
        run = folder / f"donor{number}"
        run.mkdir(exist_ok=True)
        scipy.io.mmwrite(run / "matrix.mtx", adata.X.T.astype(int))
        (run / "barcodes.tsv").write_text("".join(f"{name}\n" for name in adata.obs_names))
        (run / "features.tsv").write_text("".join(f"ID{gene}\t{gene}\tGene Expression\n" for gene in GENES))


def write_cytometry(folder: Path) -> None:
    """Three files of very different sizes, with four populations that each have one bright marker."""
    rng, levels = np.random.default_rng(0), 30 + 9000 * np.eye(4, 5)
    detectors, markers = [f"FL{number}-A" for number in range(1, 6)], ["CD3", "CD4", "CD8", "CD19", "CD14"]
    for name, size in {"blood": 600, "marrow": 2000, "spleen": 8000}.items():
        events = levels[rng.integers(4, size=size)] * rng.lognormal(0, 0.3, (size, 5))
        with (folder / f"{name}.fcs").open("wb") as file:
            flowio.create_fcs(file, events.astype(np.float32).ravel(), detectors, markers)


def write_documents(folder: Path, count: int = 450) -> None:
    rng = np.random.default_rng(0)
    topics = rng.integers(len(TOPICS), size=count)
    words = np.array(list(TOPICS.values()))[topics[:, None], rng.integers(6, size=(count, 6))]
    vectors = rng.normal(size=(len(TOPICS), 64))[topics] + 0.5 * rng.normal(size=(count, 64))
    documents = {
        "id": 1000 + 7 * rng.permutation(count),
        "text": [f"A note on the {', the '.join(own)}." for own in words],
        "embedding": list(vectors.astype(np.float32)),
    }
    pd.DataFrame(documents).to_parquet(folder / "documents.parquet")


def write_spikes(folder: Path, count: int = 500) -> None:
    """Consecutive time bins of 40 neurons, each tuned to one direction of a head that turns."""
    rng = np.random.default_rng(0)
    heading = np.cumsum(rng.normal(0.1, 0.2, count)) % (2 * np.pi)
    preferred = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    rates = 0.05 + 3 * np.exp(4 * (np.cos(heading[:, None] - preferred) - 1))
    np.save(folder / "spikes.npy", rng.poisson(rates))
    np.savetxt(folder / "heading.txt", heading, "%.4f")


def write_table(folder: Path, count: int = 300) -> None:
    """Measurements of three species in different units, with two empty cells."""
    rng = np.random.default_rng(0)
    species = rng.integers(3, size=count)
    means = {"beak_mm": [11, 15, 12], "wing_cm": [7, 8, 10], "tail_cm": [6, 4, 5], "mass_mg": [2e4, 3e4, 3e4]}
    table = pd.DataFrame(means).iloc[species] * rng.lognormal(0, 0.05, (count, len(means)))
    table.iloc[[4, 90], 0] = np.nan
    table.insert(0, "id", [f"bird{row}" for row in range(count)])
    table["species"] = np.array(["warbler", "finch", "swallow"])[species]
    table["site"] = rng.choice(["north", "south", "coast"], count)
    table.round(2).to_csv(folder / "birds.csv", index=False)


def write_genotypes(folder: Path, people: int = 240, variants: int = 2000) -> None:
    """PLINK's three files for three populations whose allele frequencies have drifted apart."""
    rng, population = np.random.default_rng(0), np.arange(people) % 3
    frequencies = (rng.uniform(0.2, 0.8, variants) + rng.normal(0, 0.1, (3, variants))).clip(0.01, 0.99)
    # Two bits a person, the first in the lowest. The code 1 would be a missing genotype.
    codes = np.array([3, 2, 0])[rng.binomial(2, frequencies[population].T)].reshape(variants, -1, 4)
    (folder / "people.bed").write_bytes(
        b"\x6c\x1b\x01" + (codes @ 4 ** np.arange(4)).astype(np.uint8).tobytes()
    )
    (folder / "people.bim").write_text(
        "".join(f"1 v{place} 0 {place + 1} A G\n" for place in range(variants))
    )
    (folder / "people.fam").write_text(
        "".join(f"pop{own} p{row} 0 0 0 -9\n" for row, own in enumerate(population))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for write in (write_cells, write_cytometry, write_documents, write_spikes, write_table, write_genotypes):
        write(folder)


if __name__ == "__main__":
    main()
