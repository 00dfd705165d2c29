"""A fitted model's clusters, and their table."""

import weakref
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _input
from ._arrays import Matrix, Table
from ._frames import NO_ROLES, Roles
from ._settings import Settings
from ._watch import Watcher, notice

Level: TypeAlias = Literal["coarse", "default", "fine"]
LEVELS = ["coarse", "default", "fine"]
COLUMNS = ["cluster", "cluster_coarse", "cluster_fine"]


class Training:
    """The way back to the X of a fit. It does not keep X alive, and a pickle does not have it."""

    def __init__(
        self, settings: Settings, X: Matrix = None, data: Table | None = None, roles: Roles = NO_ROLES
    ) -> None:
        self._settings, self._roles = settings._replace(layout=None), roles
        self._digest = None if data is None else _core.digest(data)
        self._link = weakref.ref(X) if type(X).__weakrefoffset__ else None

    def read(self, X: Matrix) -> Table | None:
        """The values of X, or else those of the fit if they are still there, unchanged."""
        if X is not None:
            return _input.read(X, self._settings, self._roles)
        own = self._link and self._link()
        data = None if own is None else _input.read(own, self._settings, self._roles)
        if data is not None and _core.digest(data) == self._digest:
            return data
        notice(
            "the fitted X is gone or has changed, so the table has no depths and no features; call table(X)"
        )
        return None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_link": None}


@dataclass
class Found:
    """All levels of one call. A pickle finds them again when they are wanted."""

    model: _core.Model
    edges: "_core.Graph | None"
    resolution: float | None
    training: Training
    n_jobs: int | None
    levels: _core.Clustering | None = None

    def engine(self, watcher: Watcher) -> _core.Clustering:
        if self.levels is None:
            self.levels = _core.Clustering(self.model, self.edges, self.resolution, watcher)
        return self.levels

    def profiles(self) -> "_core.ClusterProfiles":
        """What a page says about each cluster."""
        with Watcher(n_jobs=self.n_jobs) as watcher:
            return self.engine(watcher).profiles(self.model, self.edges, watcher)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"levels": None}


class _Facts(NamedTuple):
    sizes: NDArray[np.int64]
    is_island: NDArray[np.bool_]
    modularity: float


class Clusters(_Facts):
    """The clusters of a model's latest call of `cluster`. It unpacks into its three attributes.

    Attributes
    ----------
    sizes : ndarray of int
        How many samples each cluster of the chosen level has.
    is_island : ndarray of bool
        Whether each touches no other in the neighbor graph.
    modularity : float
        The modularity of the graph under these clusters.
    """

    _found: Found

    def table(self, X: Matrix = None, *, as_frame: bool = True) -> Any:
        """A row for each cluster of each level, as `--cluster-table` writes it.

        It has each cluster's size, parent and stability, the clusters that it touches, its median depth, its
        top features, and its shares of the batches and of the model's labels.

        Parameters
        ----------
        X : array, sparse matrix, table or AnnData, optional
            The fitted samples, from which depths and features come. It is needed only if the X of the fit
            no longer exists or has changed, as after `nembed.load`.
        as_frame : bool, default=True
            Whether to return a pandas DataFrame. Otherwise it is a dict of lists, which needs no pandas.
        """
        found = self._found
        data = found.training.read(X)
        with Watcher(n_jobs=found.n_jobs, data=data) as watcher:
            columns = dict(found.engine(watcher).table(found.model, found.edges, data, watcher))
        if not as_frame:
            return columns
        import pandas as pd

        return pd.DataFrame(columns).astype({"parent": "Int64"})

    def summary(self) -> str:
        """What the command says about the clusters: which are islands, unstable or of one batch."""
        found = self._found
        with Watcher(n_jobs=found.n_jobs) as watcher:
            return "\n".join(found.engine(watcher).summary(found.model, found.edges, watcher))
