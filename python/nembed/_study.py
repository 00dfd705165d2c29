"""Kobak and Linderman's study on one's own data: how much of a map is owed to its start."""

import html
import json
from collections.abc import Iterable
from typing import Any

from . import _core, _input, _labels, _settings
from ._analysis import named_scores
from ._arrays import Floats, Matrix
from ._estimator import Estimator
from ._labels import Labels
from ._settings import Settings
from ._watch import Watcher


def _subsamples(sizes: Iterable[int] | None, draws: int) -> str:
    listed = None if sizes is None else [_settings.integer("a subsample size", size) for size in sizes]
    return json.dumps({"sizes": listed, "draws": _settings.integer("draws", draws, 1)})


def reproducibility(
    estimator: Estimator, X: Matrix, sizes: Iterable[int] | None = None, *, draws: int = 3
) -> dict[int, float]:
    """Whether subsamples of X, embedded afresh, get the layout that they have in the map of all of X.

    The score is the absolute correlation between the two maps' coordinates, averaged over the axes. A
    mirrored map scores as well as the original, but a rotated one does not.

    Parameters
    ----------
    estimator : PSNE, TSNE or UMAP
        Its parameters are used, and it is left as it is.
    X : array, sparse matrix, DataFrame or AnnData, samples × features
    sizes : list of int, optional
        By default 100, 200, 500 and so on, up to a quarter of the samples.
    draws : int, default=3
        How many subsamples of each size are averaged.

    Returns
    -------
    dict
        The score, from 0 to 1, by size.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(f"estimator must be nembed's PSNE, TSNE or UMAP, not {estimator!r}")
    if getattr(estimator, "precomputed_knn", None) is not None:
        raise ValueError("subsamples have neighbors of their own; leave out precomputed_knn")
    (settings, data), plan = estimator._read(X), _subsamples(sizes, draws)
    with Watcher("reproducibility", estimator.n_jobs, estimator.verbose, data) as watcher:
        curve = _core.reproducibility(settings, data, plan, watcher)
    return {point["size"]: point["mean"] for point in json.loads(curve)}


class Comparison(list[dict[str, Any]]):
    """The table of `compare`: a dict for each map, so `pandas.DataFrame(comparison)` works.

    `nembed.plot(comparison)` shows the maps side by side.
    """

    space: str
    """The one space in which every map was scored, such as "lognorm + PCA 50, euclidean"."""
    maps: list[Floats]
    """The map of each row."""
    curves: list[dict[int, float]]
    """The reproducibility of each row by subsample size. The table has that of the largest."""
    _settings: Settings
    _titles: list[str]

    def _cells(self) -> list[list[str]]:
        rows = [[v if isinstance(v, str) else f"{v:.3f}" for v in row.values()] for row in self]
        return [list(self[0]), *rows] if self else []

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join([*lines, f"Scored in: {self.space}"])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th"] + ["td"] * len(self), self._cells(), strict=False)
        )
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>Scored in: {html.escape(self.space)}</caption>{body}</table>"


def compare(
    X: Matrix,
    labels: Labels = None,
    *,
    metric: str = "euclidean",
    preprocess: _settings.Preprocess = None,
    cofactor: _settings.Cofactor = None,
    pca: int | None = None,
    counts: bool | None = None,
    sizes: Iterable[int] | None = None,
    draws: int = 3,
    global_strength: float = 0.15,
    n_components: int = 2,
    random_state: _settings.Seed = 42,
    n_jobs: int | None = None,
    verbose: int = False,
) -> Comparison:
    """Maps X with each method, from a random start, an informative one, and with the global term too.

    All the maps are scored in one space.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or AnnData, samples × features
    labels : list, array or Series, or a column of an AnnData's `obs`, optional
        Each sample's class or measurement, for `label_accuracy` or `label_r2`.
    metric, preprocess, cofactor, pca
        The space of t-SNE, UMAP and the scores, as in `TSNE`. None is "auto" here, so counts get the
        standard pipeline: lognorm and PCA 50.
    counts : bool or None, default=None
        Whether X holds counts; None looks at the values. Counts add p-SNE, and `deviance_explained`: how well
        a map of one half of the counts predicts the other half, which needs no labels and favors no space.
    sizes, draws
        The subsamples, as in `reproducibility`. `sizes=[]` skips them.
    global_strength : float, default=0.15
        That of each method's third map, which 0 leaves out. The other two have none.
    n_components, random_state, n_jobs, verbose
        As in the estimators.
    """
    settings = _settings.space(
        metric=metric,
        preprocess=preprocess or "auto",
        cofactor=cofactor,
        pca=pca,
        global_strength=global_strength,
        n_components=n_components,
        random_state=random_state,
    )
    counts = None if counts is None else _settings.flag("counts", counts)
    data = _input.read(X, settings) if counts is False or hasattr(X, "iloc") else _input.table(X, True)
    column = None if labels is None else _labels.column(_input.labels(labels, X, data.index))
    comparison, plan = Comparison(), _subsamples(sizes, draws)
    with Watcher("compare", n_jobs, verbose, data) as watcher:
        comparison.space, space, contenders = _core.compare(data, column, settings, counts, plan, watcher)
    options, selected = json.loads(space)
    comparison.maps, comparison.curves, comparison._titles = [], [], []
    comparison._settings = Settings("tsne", options, selected=selected)
    for text, scores, embedding in contenders:
        about = json.loads(text)
        names = {name: about[name] for name in ("method", "start", "global_strength", "input")}
        comparison.append(names | named_scores(scores))
        comparison.maps.append(embedding)
        comparison._titles.append(about["title"])
        comparison.curves.append({point["size"]: point["mean"] for point in about["reproducibility"]})
    return comparison
