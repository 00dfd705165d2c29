"""Maps of AnnData objects, in the style of `scanpy.tl`.

Each function writes its map to `adata.obsm["X_psne"]`, `"X_tsne"` or `"X_umap"`, the coordinates in which
it found the neighbors to `obsm["X_psne_latent"]` and so on, and their graph where scanpy's tools look for
one. `adata.uns["psne"]["params"]` are the arguments that make the same map again. The functions share these
parameters.

Other Parameters
----------------
layer : str, optional
    Map this layer instead of `X`. "raw" is `adata.raw`, unless a layer has that name.
use_rep : str, optional
    Map this entry of `obsm`, such as batch-corrected components, or "X", as it is.
n_pcs : int, optional
    Use only this many components. 0 means `X` as it is.
features : list of str or int, optional
    Read only the features of these names or positions. By default an assay's controls are left out.
mask_var : str, optional
    Compare cells only by the features that this column of `var` marks. Their totals still count all.
batch_key : str or list of str, optional
    Correct the effects of the batches in these columns of `obs`.
preserve_key : str or list of str, optional
    Leave the differences between the conditions in these columns of `obs`, such as a treatment.
supervise : str, optional
    Let the classes or numbers in this column of `obs` guide the map.
time_key, track_key : str, optional
    The columns of `obs` that say when each sample was taken and in which trial or subject, as `time` and
    `track` do in `fit`. `time_key` may be "rows".
key_added : str, optional
    The key in both `obsm` and `uns`.
copy : bool, default=False
    Return a changed copy instead of changing `adata`.
**parameters
    Any parameters of the estimator. As in the command, `preprocess` is "auto" for `X` or a layer. `init` may
    also be a key of `obsm`, or "paga". Such a start is stored, and the settings name it as `init_key`.
    `cofactor` may also be a list with a number for each feature.
"""

import json
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from . import _anndata, _arrays, _batches, _core, _graph, _input, _labels, _placement, _scanpy, _settings
from ._anndata import Cells
from ._estimator import Estimator
from ._parameters import Init
from ._psne import PSNE
from ._tsne import TSNE
from ._umap import UMAP
from ._watch import Watcher

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["cluster", "ingest", "psne", "tsne", "umap"]

_NAMED_STARTS = get_args(get_args(Init)[0])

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
    batch_key: str | list[str] | None = None,
    preserve_key: str | list[str] | None = None,
    supervise: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    **parameters: Any,
) -> "AnnData | None":
    """Writes p-SNE of the raw counts to `obsm["X_psne"]`. `nembed.tl` describes the parameters.

    If `X` is normalized and a layer of counts or `raw` holds the counts, it maps those and says so.
    """
    columns = {"batch_key": batch_key, "preserve_key": preserve_key, "supervise": supervise}
    source = {"layer": layer, "use_rep": use_rep, **columns}
    return _map(PSNE, adata, source, parameters, key_added, copy)


def tsne(
    adata: "AnnData",
    n_pcs: int | None = None,
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    batch_key: str | list[str] | None = None,
    preserve_key: str | list[str] | None = None,
    supervise: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    use_fast_tsne: bool = False,
    **parameters: Any,
) -> "AnnData | None":
    """Writes a t-SNE map to `obsm["X_tsne"]`. `nembed.tl` describes the parameters.

    By default it maps `obsm["X_pca"]`. Without that, or given a layer, it prepares the values as the command
    does, and says how. scanpy's `use_fast_tsne` changes nothing.
    """
    columns = {"batch_key": batch_key, "preserve_key": preserve_key, "supervise": supervise}
    source = {"layer": layer, "use_rep": use_rep, **columns}
    return _map(TSNE, adata, {**source, "n_pcs": n_pcs}, parameters, key_added, copy)


def umap(
    adata: "AnnData",
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    neighbors_key: str | None = None,
    batch_key: str | list[str] | None = None,
    preserve_key: str | list[str] | None = None,
    supervise: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    method: str = "umap",
    **parameters: Any,
) -> "AnnData | None":
    """Writes a UMAP map to `obsm["X_umap"]`. `nembed.tl` describes the parameters.

    It lays out the graph from `scanpy.pp.neighbors` or a tool like it, under `neighbors_key`, unless an
    argument names another input. A search setting such as `n_neighbors` searches the graph's own matrix
    again. Without a graph it chooses its input as `tsne` does. The graph of an earlier map of nembed's counts
    only if `neighbors_key` names it. `precomputed_knn` may also be a key of `obsp`. Such neighbors are
    stored, and the settings name them.

    scanpy's `maxiter`, `alpha`, `gamma` and `init_pos` are understood, and its `method` changes nothing.
    `min_dist` is 0.1 by default, and scanpy's is 0.5.
    """
    _settings.choice("method", method, ("umap", "rapids"))
    parameters = {_SCANPY_UMAP_NAMES.get(name, name): value for name, value in parameters.items()}
    columns = {"batch_key": batch_key, "preserve_key": preserve_key, "supervise": supervise}
    source = {"layer": layer, "use_rep": use_rep, **columns}
    return _map(
        UMAP, adata, {**source, "n_pcs": n_pcs, "neighbors_key": neighbors_key}, parameters, key_added, copy
    )


def cluster(
    adata: "AnnData",
    resolution: float | None = None,
    *,
    key: str | None = None,
    key_added: str = "cluster",
    copy: bool = False,
) -> "AnnData | None":
    """Clusters a map's neighbor graph at three nested levels. In each, the largest cluster is number 0.

    They go to the columns `cluster_coarse`, `cluster` and `cluster_fine` of `obs`. Under the same keys, `uns`
    has each level's `sizes`, `parents`, `stability` and `is_island`.

    Parameters
    ----------
    resolution : float, optional
        Gives one level of plain Leiden clusters. By default a split must hold on held-out cells.
    key : str, optional
        The map: "psne", "tsne", "umap" or a `key_added`, or else the `neighbors_key` of a graph. By default
        it is the latest map, or without one the graph from `scanpy.pp.neighbors`.
    """
    job = _core.Job.for_stored(_cells(adata, "adata"), key, False)
    with Watcher() as watcher:
        changes = job.cluster(_scanpy.fetch(adata, job), key_added, resolution, watcher)
    adata = _changed(adata, changes, copy)
    for record in (adata.uns[name] for action, _, name, _ in changes if action == "json"):
        record.update({name: np.array(value) for name, value in record.items() if isinstance(value, list)})
    return adata if copy else None


def ingest(
    query: "AnnData",
    reference: "AnnData",
    *,
    obs: str | list[str] | None = None,
    key: str | None = None,
    layer: str | None = None,
    batch_key: str | list[str] | None = None,
    false_alarms: float = _placement.FALSE_ALARMS,
    copy: bool = False,
) -> "AnnData | None":
    """Places `query` on the map of `reference`, which does not change.

    The positions go to the same key of `query.obsm`, each sample's novelty to `obs["novelty"]`, and whether
    it is of a kind that the reference lacks to `obs["is_novel"]`. `uns["ingest"]["summary"]` counts those,
    and there is a warning if they form a group.

    The reference's scaling by `scanpy.pp.scale` and its PCA are repeated on the query, which must be
    normalized as the reference was before them. A reference that went through `scanpy.pp.regress_out` is
    refused, unless the query was processed together with it.

    Parameters
    ----------
    obs : str or list of str, optional
        Columns of `reference.obs` to transfer. Each is written to the same column of `query.obs`, and its
        confidence to a column whose name ends in "_confidence".
    key : str, optional
        The reference's map, as in `cluster`.
    layer : str, optional
        The query's layer. By default it is chosen as the reference's was.
    batch_key : str or list of str, optional
        Columns of `query.obs` whose batches are corrected. If the reference was corrected, the default is
        its own `batch_key`, or the whole query as one new batch where the query lacks that.
    false_alarms : float, default=0.05
        The share of ordinary samples that may be called novel.
    """
    rate = _placement.rate(false_alarms)
    new, known = _cells(query, "query"), _cells(reference, "reference")
    job = _core.Job.for_stored(known, key, True)
    names = [obs] if isinstance(obs, str) else list(obs or [])
    columns = {name: reference.obs[_settings.choice("obs", name, list(reference.obs))] for name in names}
    encoded = {name: _labels.encode(column) for name, column in columns.items()}
    labels = [(name, list(map(str, classes)), codes) for name, (classes, codes) in encoded.items()]
    plan = job.query(new, known, _source({"layer": layer, "batch_key": batch_key}))
    positions = _arrays.coordinates(reference.obsm[json.loads(job.needs())["map"]], "the map")
    cells = _scanpy.values(query, json.loads(plan.source()))
    with Watcher() as watcher:
        changes = job.ingest(_scanpy.fetch(reference, job), positions, labels, (plan, cells), rate, watcher)
    query = _changed(query, changes, copy)
    for name, (classes, _) in encoded.items():
        typed = query.obs[name].cat.rename_categories({str(value): value for value in classes})
        query.obs[name] = typed.cat.set_categories(columns[name].astype("category").cat.categories)
    return query if copy else None


def _map(
    kind: type[Estimator],
    adata: "AnnData",
    source: dict[str, Any],
    parameters: dict[str, Any],
    key_added: str | None,
    copy: bool,
) -> "AnnData | None":
    cells = _cells(adata, "adata", f"; use nembed.{kind.__name__}")
    others = ("features", "mask_var", "time_key", "track_key")
    source = {**source, **{name: parameters.pop(name, None) for name in others}}
    if np.ndim(parameters.get("cofactor")) == 1:  # type: ignore[arg-type]
        source["cofactor"] = [float(value) for value in parameters.pop("cofactor")]
    init_key = parameters.pop("init_key", None)
    if kind is UMAP and isinstance(parameters.get("precomputed_knn"), str):
        source["precomputed_knn"] = parameters.pop("precomputed_knn")
    estimator = kind(**{"preprocess": "auto", **parameters})
    estimator.init = _start(adata, estimator, init_key)
    settings, lists = estimator._options(), None
    if not isinstance(estimator.init, str):
        settings = settings._replace(
            layout=_input.coordinates(estimator.init, adata, adata.obs_names, "init")
        )
    if isinstance(estimator, UMAP):
        wanted = _settings.integer("n_neighbors", estimator.n_neighbors, 2) - 1
        parameters["precomputed_knn"] = lists = _graph.neighbor_lists(estimator.precomputed_knn, wanted)
    given = [name for name, value in parameters.items() if value is not None]
    job = _core.Job.for_map(cells, settings, _source(source), given)
    arrays = _scanpy.fetch(adata, job)._replace(lists=lists)
    if arrays.values is not None:
        arrays = arrays._replace(values=_batches.watching(arrays.values, adata))
    watched = (
        estimator.n_jobs,
        estimator.verbose,
        arrays.values,
        estimator.callback,
        estimator.callback_interval,
    )
    with Watcher(estimator._title, *watched) as watcher:
        changes = job.map(arrays, key_added or None, watcher)
    adata = _changed(adata, changes, copy)
    return adata if copy else None


def _start(adata: "AnnData", estimator: Estimator, init_key: str | None) -> Any:
    """The estimator's `init`, with a layout in place of a word that names one."""
    init = "auto" if estimator.init is None else estimator.init
    if not isinstance(init, str) or init in _NAMED_STARTS:
        return init
    if init == "given" and init_key is not None:
        return adata.obsm[_settings.choice("init_key", init_key, list(adata.obsm))]
    if init == "paga" and init not in adata.obsm:
        return _scanpy.paga_start(adata, _settings.seed(estimator.random_state))
    return adata.obsm.get(init, init)


def _source(arguments: dict[str, Any]) -> str:
    """The JSON of the arguments that name a job's input, once their types are checked."""
    source = {name: value for name, value in arguments.items() if value is not None}
    for name, value in source.items():
        if name == "n_pcs":
            source[name] = _settings.integer(name, value)
        elif name in ("batch_key", "preserve_key", "features", "cofactor"):
            source[name] = np.ravel(value).tolist()
            kinds = {"features": (str, int), "cofactor": (float,)}.get(name, (str,))
            if not all(type(item) in kinds for item in source[name]):
                raise TypeError(f"{name} must be a name or a list of names, not {value!r}")
        elif not isinstance(value, str):
            raise TypeError(f"{name} must be a name, not {value!r}")
    return json.dumps(source)


def _cells(given: object, name: str, advice: str = "") -> Cells:
    if not _anndata.is_anndata(given):
        raise TypeError(f"{name} must be an AnnData object, not {type(given).__name__}{advice}")
    return Cells(given)


def _changed(adata: "AnnData", changes: "_core.Changes", copy: bool) -> "AnnData":
    if copy:
        adata = adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    _scanpy.change(adata, changes)
    return adata
