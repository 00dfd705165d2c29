"""Maps of AnnData objects, in the style of `scanpy.tl`.

Each function writes its map to `adata.obsm["X_psne"]`, `"X_tsne"` or `"X_umap"`, and its settings to
`adata.uns["psne"]["params"]` and so on. They share these parameters:

layer : str, optional
    Map this layer instead of `X`. "raw" is `adata.raw`, unless a layer has that name.
use_rep : str, optional
    Map this entry of `obsm`, such as batch-corrected components, or "X" as it is.
n_pcs : int, optional
    Use only this many components. 0 means `X` as it is.
key_added : str, optional
    The key in both `obsm` and `uns`.
copy : bool, default=False
    Return a changed copy instead of changing `adata`.
**parameters
    Any parameters of the estimator.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from . import _core, _input, _settings
from ._estimator import Estimator
from ._input import Matrix
from ._psne import PSNE
from ._settings import Settings
from ._tsne import TSNE
from ._umap import UMAP
from ._watch import Watcher, notice

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["psne", "tsne", "umap"]

_COMPONENTS = 50
_SCANPY_UMAP_NAMES = {
    "maxiter": "n_epochs",
    "alpha": "learning_rate",
    "gamma": "repulsion_strength",
    "init_pos": "init",
}


def psne(
    adata: "AnnData",
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    **parameters: Any,
) -> "AnnData | None":
    """p-SNE of the raw counts, to `obsm["X_psne"]`. `nembed.tl` describes the parameters.

    If `X` is normalized and a layer of counts or `raw` holds the counts, it maps those and says so.
    """
    estimator = _estimator(PSNE, adata, parameters)
    if layer is None and use_rep is None:
        layer = _counts_layer(adata, estimator.n_jobs)
    estimator.fit(_matrix(adata, layer, use_rep))
    return _store(adata, estimator, {"layer": layer, "use_rep": use_rep}, key_added, copy)


def tsne(
    adata: "AnnData",
    n_pcs: int | None = None,
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    **parameters: Any,
) -> "AnnData | None":
    """t-SNE, to `obsm["X_tsne"]`. `nembed.tl` describes the parameters.

    By default it maps `obsm["X_pca"]`. Without that, or given a layer, it normalizes and logs raw counts,
    keeps 50 principal components, and says so.
    """
    estimator = _estimator(TSNE, adata, parameters)
    return _store(
        adata, estimator, _fit(estimator, adata, layer, use_rep, n_pcs, parameters), key_added, copy
    )


def umap(
    adata: "AnnData",
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    neighbors_key: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    **parameters: Any,
) -> "AnnData | None":
    """UMAP, to `obsm["X_umap"]`. `nembed.tl` describes the parameters.

    It uses the neighbors from `scanpy.pp.neighbors`, under `neighbors_key`, if they are there and no argument
    asks for others. Otherwise it chooses its input as `tsne` does. scanpy's `maxiter`, `alpha`, `gamma` and
    `init_pos` are understood. `min_dist` is 0.1 by default, and scanpy's is 0.5.
    """
    parameters = {_SCANPY_UMAP_NAMES.get(name, name): value for name, value in parameters.items()}
    estimator = _estimator(UMAP, adata, parameters)
    own_search = {"n_neighbors", "metric", "metric_kwds", "preprocess", "pca", "precomputed_knn", "search"}
    asks_for_others = (layer, use_rep, n_pcs) != (None, None, None) or bool(own_search & set(parameters))
    if neighbors_key is not None and asks_for_others:
        raise ValueError(
            "neighbors_key names neighbors that are already found; leave out the input and the search"
        )
    if neighbors_key is not None or ("neighbors" in adata.uns and not asks_for_others):
        source = _fit_on_neighbors(estimator, adata, neighbors_key or "neighbors")
    else:
        source = _fit(estimator, adata, layer, use_rep, n_pcs, parameters)
    return _store(adata, estimator, source, key_added, copy)


def _estimator(kind: type[Estimator], adata: "AnnData", parameters: Settings) -> Estimator:
    if not hasattr(adata, "obsm"):
        raise TypeError(
            f"adata must be an AnnData object, not {type(adata).__name__}; use nembed.{kind.__name__}"
        )
    estimator = kind(**parameters)
    if isinstance(estimator.init, str) and estimator.init in adata.obsm:
        estimator.init = adata.obsm[estimator.init]
    return estimator


def _matrix(adata: "AnnData", layer: str | None = None, use_rep: str | None = None) -> Matrix:
    if layer is not None and use_rep is not None:
        raise ValueError("give layer or use_rep, not both")
    if use_rep not in (None, "X"):
        matrix = adata.obsm[_settings.choice("use_rep", use_rep, ["X", *adata.obsm])]
    elif layer is None:
        matrix = adata.X
    elif _settings.choice("layer", layer, _layers(adata)) in adata.layers:
        matrix = adata.layers[layer]
    else:
        matrix = adata.raw.X
    if matrix is None:
        raise ValueError("adata has no X; give layer or use_rep")
    # A backed file's sparse matrix stays on disk, and a Dask array is lazy.
    return next(
        (getattr(matrix, load)() for load in ("to_memory", "compute") if hasattr(matrix, load)), matrix
    )


def _layers(adata: "AnnData") -> list[str]:
    return [*filter(None, adata.layers), *(["raw"] if adata.raw is not None else [])]


def _is_counts(matrix: Matrix, n_jobs: int | None) -> bool:
    return _core.is_counts(_input.table(matrix).values, Watcher(n_jobs=n_jobs))


def _counts_layer(adata: "AnnData", n_jobs: int | None) -> str | None:
    """The layer with the raw counts, if `X` lacks them. The command makes the same choice."""
    named = [name for word in ("count", "umi", "raw") for name in _layers(adata) if word in name.lower()]
    if not named or (adata.X is not None and _is_counts(_matrix(adata), n_jobs)):
        return None
    for layer in sorted(dict.fromkeys(named), key=lambda name: name != "counts"):
        if _is_counts(_matrix(adata, layer), n_jobs):
            where = f"layers[{layer!r}]" if layer in adata.layers else "raw"
            notice(f"X is not raw counts, so the counts in adata.{where} were used (use_rep='X' uses X)")
            return layer
    return None


def _representation(
    adata: "AnnData", layer: str | None, use_rep: str | None, n_pcs: int | None
) -> tuple[Matrix, str | None]:
    """The matrix that scanpy would choose, and its name; None for an `X` or a layer that it would reduce."""
    if layer is None and use_rep is None:
        if n_pcs == 0:
            use_rep = "X"
        elif "X_pca" in adata.obsm and (adata.n_vars > _COMPONENTS or adata.X is None):
            use_rep = "X_pca"
    matrix = _matrix(adata, layer, use_rep)
    if use_rep not in (None, "X") and n_pcs is not None:
        count = _settings.integer("n_pcs", n_pcs, 1, matrix.shape[1])
        matrix = (matrix.iloc if hasattr(matrix, "iloc") else matrix)[:, :count]
    return matrix, use_rep


def _fit(
    estimator: Any,
    adata: "AnnData",
    layer: str | None,
    use_rep: str | None,
    n_pcs: int | None,
    given: Settings,
) -> Settings:
    # Preprocessing and the metrics for counts are meant for X, not for components that were made of it.
    on_values = (
        "preprocess" in given or "pca" in given or estimator.__sklearn_tags__().input_tags.positive_only
    )
    if on_values and layer is None and use_rep is None:
        use_rep = "X"
    matrix, use_rep = _representation(adata, layer, use_rep, n_pcs)
    if use_rep in (None, "X") and n_pcs:
        estimator.pca = n_pcs
    if use_rep is None and not on_values and n_pcs != 0:
        steps = []
        if _is_counts(matrix, estimator.n_jobs):
            estimator.preprocess = "lognorm"
            steps.append("normalized and logged")
        if n_pcs is None and min(matrix.shape) > _COMPONENTS:
            estimator.pca = _COMPONENTS
            steps.append(f"reduced to {_COMPONENTS} principal components")
        if steps:
            source = "X" if layer is None else f"layer {layer!r}"
            notice(f"{source} was {' and '.join(steps)} (n_pcs=0 maps it as it is)")
    estimator.fit(matrix)
    return {"layer": layer, "use_rep": use_rep, "n_pcs": n_pcs}


def _fit_on_neighbors(estimator: Any, adata: "AnnData", key: str) -> Settings:
    found = adata.uns.get(key, {})
    distances_key, search = found.get("distances_key", "distances"), found.get("params", {})
    if key not in adata.uns or distances_key not in adata.obsp:
        raise ValueError(
            f"adata has no neighbor distances under {key!r}; run scanpy.pp.neighbors, or give use_rep"
        )
    graph = sp.csr_matrix(adata.obsp[distances_key])
    # Files that were written from R hold a number as an array.
    estimator.n_neighbors = int(np.ravel(search.get("n_neighbors", np.diff(graph.indptr).max() + 1))[0])
    use_rep, n_pcs = search.get("use_rep"), search.get("n_pcs")
    # The data add little to the graph: they place its components and anchor global_strength.
    if use_rep in adata.obsm or (use_rep is None and "X_pca" in adata.obsm):
        matrix, use_rep = _representation(adata, None, use_rep or "X_pca", int(n_pcs) if n_pcs else None)
        estimator.set_params(precomputed_knn=graph).fit(matrix)
    else:
        estimator.set_params(metric="precomputed").fit(graph)
    return {"neighbors_key": key, "use_rep": use_rep, "n_pcs": n_pcs, "metric": search.get("metric")}


def _store(
    adata: "AnnData", estimator: Estimator, source: Settings, key_added: str | None, copy: bool
) -> "AnnData | None":
    """`write_h5ad` takes text, numbers, and lists and dicts of them, but not None in every version."""
    used = {
        **estimator.get_params(),
        **estimator._parameters(estimator._used),
        **source,
        "init": estimator.init_,
    }
    used["random_state"] = estimator._used["common"]["seed"]
    left_out = ("callback", "callback_interval", "n_jobs", "precomputed_knn", "verbose")
    params = {name: value for name, value in used.items() if value is not None and name not in left_out}
    adata = (adata.to_memory(copy=True) if adata.isbacked else adata.copy()) if copy else adata
    adata.obsm[key_added or f"X_{estimator._key}"] = estimator.embedding_
    adata.uns[key_added or estimator._key] = {"params": params}
    return adata if copy else None
