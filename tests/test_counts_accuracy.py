"""Default p-SNE on real counts, against fixed floors and the standard pipeline. See docs/counts.md."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors

import nembed

# Label accuracy of log-normalize, PCA 50 and openTSNE.
PIPELINE = {"pbmc_facs": 0.885, "worm_neuron": 0.918, "worm_embryo": 0.931, "mouse_bladder": 0.887}
FLOORS = {"pbmc_facs": 0.85, "worm_neuron": 0.88, "mouse_bladder": 0.89}


def nearest(layout):
    return NearestNeighbors(n_neighbors=10).fit(layout).kneighbors(return_distance=False)


def vote(layout, labels):
    return np.array([np.bincount(row).argmax() for row in labels[nearest(layout)]]) == labels


@pytest.fixture(scope="module")
def read(real):
    def read(name):
        labels = (real(name) / "labels.txt").read_text().splitlines()
        return sp.load_npz(real(name) / "counts.npz"), np.unique(labels, return_inverse=True)[1]

    return read


@pytest.fixture(scope="module")
def accuracies(read):
    sets = {name: read(name) for name in PIPELINE}
    return {name: vote(nembed.PSNE().fit_transform(X), labels).mean() for name, (X, labels) in sets.items()}


@pytest.mark.parametrize("name", FLOORS)
def test_cell_types_stay_together(accuracies, name):
    assert accuracies[name] >= FLOORS[name]


def test_it_beats_the_standard_pipeline_on_cells(accuracies):
    gains = [accuracies[name] - PIPELINE[name] for name in PIPELINE]
    assert np.mean(gains) >= 0.01
    assert min(gains) >= -0.02


def test_developmental_time_stays_continuous(real, read):
    counts, times = read("worm_embryo")[0], np.loadtxt(real("worm_embryo") / "time.txt")

    def error(estimator):
        layouts = [estimator.set_params(random_state=seed).fit_transform(counts) for seed in range(3)]
        return np.mean([np.abs(times[nearest(layout)].mean(axis=1) - times) for layout in layouts])

    # The standard pipeline's error is 20.9 minutes.
    assert error(nembed.PSNE()) <= 1.05 * 20.9


def test_depth_does_not_split_cell_types(read):
    counts, labels = read("pbmc_facs")
    rng = np.random.default_rng(0)
    thinned = rng.integers(2, size=len(labels))
    entries = np.repeat(thinned == 1, np.diff(counts.indptr))
    counts.data[entries] = rng.binomial(counts.data[entries], 1 / 3)
    layout = nembed.PSNE().fit_transform(counts)
    right = [vote(layout[labels == kind], thinned[labels == kind]) for kind in np.unique(labels)]
    assert np.concatenate(right).mean() <= 0.65
