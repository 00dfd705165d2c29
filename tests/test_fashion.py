"""The default maps of Fashion-MNIST, judged by the benchmark's own scores."""

import inputs
import judge
import pytest

from nembed import TSNE, UMAP


@pytest.fixture(scope="module")
def fashion():
    try:
        inputs.prepare("fashion")
    except inputs.MissingData as remedy:
        pytest.skip(str(remedy))
    return inputs.load("fashion")


@pytest.mark.parametrize(
    ("estimator", "recall", "correlation"),
    [
        (TSNE(), 0.38, 0.66),
        (TSNE(global_strength=0.15), 0.385, 0.86),
        (UMAP(), 0.14, 0.60),
        (UMAP(global_strength=0.15), 0.145, 0.8),
    ],
    ids=repr,
)
def test_local_and_global_structure(fashion, estimator, recall, correlation):
    scores = judge.scores("fashion", estimator.fit_transform(fashion))
    assert scores["recall"] >= recall
    assert scores["correlation"] >= correlation
