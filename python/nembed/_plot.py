"""Figures and interactive pages."""

import os
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils.validation import check_is_fitted

from . import _anndata, _arrays, _frames, _input, _labels, _settings, _time
from ._arrays import Floats, Matrix, Table
from ._estimator import Estimator
from ._labels import Labels
from ._picture import Named, Naming, Pick, Picture, Scene, Shown, checked_picture
from ._settings import Settings
from ._study import Comparison
from ._time import Time, Track

Names: TypeAlias = str | int | Sequence[str | int] | None
"""Names of labels or features. A feature without a name is called by its column."""
Palette: TypeAlias = str | PathLike[str] | Sequence[Any] | Mapping[Any, Any] | None
"""The name of a color map or a set, a list of colors, or colors by class in a dict, a Series or a file."""


def plot(
    Y: Any,
    labels: Labels = None,
    path: str | PathLike[str] | None = None,
    *,
    X: Matrix = None,
    color: Names | Labels = None,
    split: str | Labels = None,
    time: Time = None,
    track: Track = None,
    as_classes: Names = None,
    as_numbers: Names = None,
    per_row: int | None = None,
    size: float | tuple[float, float] | str | None = None,
    dpi: float | None = None,
    point_size: float | None = None,
    palette: Palette = None,
    limits: tuple[float | str | None, float | str | None] | None = None,
    xlim: tuple[float, float] | None = None,
    ylim: tuple[float, float] | None = None,
    axes: str | None = None,
    metric: str | None = None,
    names: Mapping[Any, str] | str | PathLike[str] | Sequence[str] | None = None,
    feature_names: Sequence[str] | None = None,
    novelty: Sequence[float] | Floats | None = None,
    title: str = "",
    interactive: bool | None = None,
    n_jobs: int | None = None,
) -> Picture:
    """Draws maps as a figure, or as an interactive page in one file that works offline.

    Parameters
    ----------
    Y : array, fitted estimator, dict of either by title, or the result of `compare`
        The maps. An estimator adds its settings and its cost curve to the page. Text names an entry of
        the `obsm` of X.
    labels : list, array or Series, or a dict or DataFrame of several, optional
        What to color by: classes or numbers. A figure uses the first column and a page offers all.
    path : path, optional
        A file to write. Its extension picks the format: png, svg, pdf or html.
    X : array, sparse matrix, DataFrame or AnnData, optional
        The data behind the maps. With it, the page has the scores, each sample's true neighbors, colors by
        feature, and the features that set a lassoed region apart. The page then contains much of X.
    color : str or list of str, optional
        The names of labels or of X's features, one panel each; "all" is every feature. Counts are
        normalized for depth. An AnnData's `obs` columns are labels too. An array gives the values themselves.
    split : str or array, optional
        Classes, one panel each, with the other samples in gray.
    time, track : optional
        As in `fit`. Tracks are drawn as paths, and a page has a slider. By default an estimator's own.
    as_classes, as_numbers : str or list of str, optional
        The columns to draw as classes, or as plain numbers, whatever they look like.
    per_row : int, optional
        How many panels a row has.
    size : float, (float, float) or str, optional
        The figure's width, or its width and height, in inches or as text such as "180x90mm".
    dpi : float, default=300
    point_size : float, optional
        The diameter of a sample's point, in points.
    palette : str, list, dict or path, optional
        A color map for numbers, such as "magma", and colors or a set such as "tab10" for classes. A dict, or
        a table of two columns, gives colors by class. By default, classes have those in an AnnData's `uns`.
    limits : (low, high), optional
        The ends of the color bars: each a number, a percentile such as "p99", or None.
    xlim, ylim : (float, float), optional
        The part of the map to draw.
    axes : {"ticks", "frame", "none"}, default="ticks"
    metric : str, optional
        The metric of true neighbors and scores. By default an estimator's own space, or else Euclidean.
    names : dict, Series, DataFrame or path, or list of str, optional
        Names for the clusters, which are written on the map: `{0: "B cells", 3: "NK cells"}`, or a table such
        as one with the columns `cluster` and `name`. They apply to `color`, the labels or Y's own clusters.
        A list or Series with an entry for each sample gives the samples' names, which are by default X's own.
    feature_names : list of str, optional
        The names of X's features. By default X's own.
    novelty : array, optional
        Each sample's novelty, as one more way to color the page.
    title : str, optional
    interactive : bool, optional
        Whether a notebook shows the page instead of the figure. By default it does if X is given
        without `color` or an option that only a figure has.
    n_jobs : int or None, default=None
        How many threads to use; None for every core.
    """
    space = _space(Y, metric)
    table = None if X is None else _input.read(X, space, _time.with_roles(X, _frames.NO_ROLES, time, track))
    index = getattr(table, "index", None)
    maps = _maps(Y, X, index)
    if index is None:
        index = Y.index if hasattr(Y, "iloc") else getattr(Y, "_index", None)
    for shown in maps:
        shown.novelty = None if novelty is None else _arrays.plain(novelty, np.float32)
    naming = _naming(names, len(maps[0].map) if maps else 0)
    samples: Any = names if naming is None else None
    if samples is None:
        samples = Y.index if hasattr(Y, "iloc") and not _input.has_names(index) else index

    def columns(given: Labels) -> list[Named]:
        return [_named(column, index, name) for name, column in _labels.label_columns(given).items()]

    scene = Scene(space, table, _feature_names(feature_names, table), title, maps, per_row=per_row)
    scene.timing = _time.columns(X, index, scene.rows, time, track)
    scene.maps_per_row = len(Y) // len({row["method"] for row in Y}) if isinstance(Y, Comparison) else None
    scene.names, scene.naming = None if samples is None else list(map(str, samples)), naming
    scene.labels = [] if labels is None else columns(_input.labels(labels, X, index))
    if _anndata.is_anndata(X):
        scene.own_labels, scene.stored_colors = columns(X.obs), _stored_colors(X)
    has_values = color is not None and maps and _are_values(color, len(maps[0].map), scene.feature_names)
    scene.color = [_values(color, index, "color")] if has_values else _picks(color)
    scene.split = split if split is None or isinstance(split, str) else _values(split, index, "split")
    if (scene.labels or has_values or naming) and hasattr(Y, "clusters_"):
        scene.clusters = Y.clusters_._found.profiles()
    scene.as_classes, scene.as_numbers = _picks(as_classes), _picks(as_numbers)
    ranges = {"limits": limits, "xlim": xlim, "ylim": ylim}
    _set_look(scene, palette, size=size, dpi=dpi, point_size=point_size, axes=axes, **ranges)
    return checked_picture(scene, path, interactive, n_jobs)


def dot_plot(
    X: Matrix,
    groups: Labels,
    path: str | PathLike[str] | None = None,
    *,
    features: Names = None,
    split: Labels = None,
    names: Mapping[Any, str] | str | PathLike[str] | None = None,
    feature_names: Sequence[str] | None = None,
    title: str = "",
    size: float | tuple[float, float] | str | None = None,
    dpi: float | None = None,
    palette: Palette = None,
    n_jobs: int | None = None,
) -> Picture:
    """Draws features by group. A dot's area is the share of a group that has a feature, its color the mean.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or AnnData
        Counts are normalized for depth.
    groups : list, array or Series, or the name of a column of an AnnData's `obs`
        Each sample's class.
    path : path, optional
        A file to write. Its extension picks the format: png, svg or pdf.
    features : list of str, optional
        The features to show. By default the three highest markers of each group.
    split : list, array or Series, or the name of a column of an AnnData's `obs`, optional
        Classes, such as conditions. Each group gets a row for each of them.
    names, feature_names, title, size, dpi, palette, n_jobs
        As in `plot`.
    """
    scene = _overview(X, groups, features, split, names, feature_names, title)
    _set_look(scene, palette, size=size, dpi=dpi)
    return checked_picture(scene, path, False, n_jobs)


def heatmap(
    X: Matrix,
    groups: Labels,
    path: str | PathLike[str] | None = None,
    *,
    features: Names = None,
    split: Labels = None,
    names: Mapping[Any, str] | str | PathLike[str] | None = None,
    feature_names: Sequence[str] | None = None,
    title: str = "",
    size: float | tuple[float, float] | str | None = None,
    dpi: float | None = None,
    palette: Palette = None,
    n_jobs: int | None = None,
) -> Picture:
    """Draws each group's median of each feature.

    A feature's colors span its values from the 1st to the 99th percentile of all samples.

    Parameters
    ----------
    X, groups, path
        As in `dot_plot`.
    features : list of str, optional
        The features to show. By default all, or of more than 100 the three highest markers of each group.
    split, names, feature_names, title, size, dpi, palette, n_jobs
        As in `dot_plot`.
    """
    scene = _overview(X, groups, features, split, names, feature_names, title)
    scene.is_heatmap = True
    _set_look(scene, palette, size=size, dpi=dpi)
    return checked_picture(scene, path, False, n_jobs)


def _overview(
    X: Matrix,
    groups: Labels,
    features: Names,
    split: Labels,
    names: Any,
    feature_names: Sequence[str] | None,
    title: str,
) -> Scene:
    table = _input.table(X)
    scale = _settings.space(preprocess="auto")
    scene = Scene(scale, table, _feature_names(feature_names, table), title, color=_picks(features))
    scene.group_by = _values(_input.labels(groups, X, table.index), None, "group")
    if split is not None:
        scene.split = _values(_input.labels(split, X, table.index, "split"), None, "split")
    scene.naming = _naming(names, None)
    if names is not None and scene.naming is None:
        raise TypeError("names must be a dict, a Series, a table or a file from the groups to their names")
    return scene


def _naming(names: Any, samples: int | None) -> Naming | None:
    """`names` as those of classes; None if they are those of the samples."""
    if isinstance(names, str | PathLike):
        return Path(names)
    if hasattr(names, "columns"):
        has_index = len(names.columns) == 1 and hasattr(names, "reset_index")
        columns = _labels.label_columns(
            names.reset_index(names=names.index.name or "") if has_index else names
        )
        return [(name, _labels.column(column)) for name, column in columns.items()]
    if isinstance(names, Mapping):
        return "", [(str(group), str(name)) for group, name in names.items() if name is not None]
    if hasattr(names, "iloc") and len(names) != samples:
        return str(names.index.name or ""), [
            (str(group), str(name)) for group, name in names.dropna().items()
        ]
    return None


def _feature_names(given: Sequence[str] | None, table: Table | None) -> list[str] | None:
    names = table.feature_names if given is None and table else given
    return None if names is None else list(map(str, names))


def _stored_colors(adata: Any) -> list[tuple[str, list[str], list[str]]]:
    stored = {name: adata.uns.get(f"{name}_colors") for name in adata.obs.select_dtypes("category")}
    return [
        (str(name), list(map(str, adata.obs[name].cat.categories)), list(map(_color, colors)))
        for name, colors in stored.items()
        if isinstance(colors, list | tuple | np.ndarray)
    ]


def _are_values(color: Any, rows: int, feature_names: Sequence[str] | None) -> bool:
    """Whether `color` has a value for each sample, and not names."""
    if isinstance(color, str | int | np.integer) or len(color) != rows:
        return False
    return feature_names is None or not set(map(str, feature_names)).issuperset(color)


def _named(labels: Labels, index: Any, name: str) -> Named:
    return name, _labels.column(_input.joined(labels, index, name))


def _values(labels: Labels, index: Any, unnamed: str) -> Named:
    return _named(labels, index, str(getattr(labels, "name", None) or unnamed))


def _picks(given: Names) -> list[Pick]:
    each: Any = [] if given is None else np.atleast_1d(np.asarray(given, dtype=object))
    return [int(one) if isinstance(one, int | np.integer) and one >= 0 else str(one) for one in each]


def _set_look(scene: Scene, palette: Palette, **options: Any) -> None:
    def text(name: str, value: Any) -> str:
        parts = [value] if np.isscalar(value) else value
        return ("x" if name == "size" else ",").join("" if part is None else str(part) for part in parts)

    if palette is not None and hasattr(palette, "items"):
        scene.class_colors = [(str(name), _color(color)) for name, color in palette.items()]
    elif palette is not None:
        options["palette"] = (
            os.fspath(palette) if isinstance(palette, str | PathLike) else map(_color, palette)
        )
    scene.look = [(name, text(name, value)) for name, value in options.items() if value is not None]


def _color(color: Any) -> str:
    """matplotlib and seaborn give red, green and blue from 0 to 1."""
    if isinstance(color, str) or np.ndim(color) != 1 or not all(0 <= part <= 1 for part in color):
        return str(color)
    return "#" + "".join(f"{round(255 * part):02x}" for part in color[:3])


def _maps(Y: Any, X: Matrix, index: Any) -> list[Shown]:
    if isinstance(Y, Comparison):
        return [
            Shown(title, embedding, scores=_defined(row), space=Y.space)
            for row, title, embedding in zip(Y, Y._titles, Y.maps, strict=True)
        ]
    if isinstance(Y, Mapping):
        return [_shown(str(title), one, X, index) for title, one in Y.items()]
    return [_shown(Y._title if isinstance(Y, Estimator) else "", Y, X, index)]


def _shown(title: str, Y: Any, X: Matrix, index: Any) -> Shown:
    if not isinstance(Y, Estimator):
        return Shown(title, _input.coordinates(Y, X, index, "Y"))
    check_is_fitted(Y)
    embedding = _arrays.coordinates(Y.embedding_, "embedding_")
    return Shown(title, embedding, history=Y._history, settings=f"nembed.{Y!r}.fit(X)", model=Y._model)


def _space(Y: Any, metric: str | None) -> Settings:
    if metric is None and isinstance(Y, Estimator):
        check_is_fitted(Y)
        return Settings(Y._key, Y._used, selected=Y._selected)
    if metric is None and isinstance(Y, Comparison):
        return Y._settings
    return _settings.space(metric=metric)


def _defined(scores: Mapping[str, Any]) -> list[tuple[str, float]]:
    return [
        (name, value)
        for name, value in scores.items()
        if isinstance(value, float) and np.isfinite(value) and name != "global_strength"
    ]
