"""t-SNE."""

from functools import cached_property
from typing import Any

from . import _graph, _peers
from ._estimator import About, Estimator
from ._parameters import TsneParameters


@_peers.accepting(_peers.TSNE)
class TSNE(TsneParameters, Estimator):
    """t-distributed stochastic neighbor embedding, with the parameters of scikit-learn's `TSNE`.

    Distances, including precomputed ones, are squared. The divergences "poisson" and "adjusted" are not.

    Parameters
    ----------
    {parameters}
    metric_params : dict or None, default=None
        The metric's own parameters, such as `epsilon`, in scikit-learn's form.

    Attributes
    ----------
    {attributes}
    kl_divergence_ : float
        The final cost.
    learning_rate_ : float
        The learning rate. If it was automatic, this is its value after early exaggeration.
    affinities_ : sparse matrix, samples × samples
        The joint probabilities P, computed when first read.
    """

    _title = "t-SNE"
    kl_divergence_: float
    learning_rate_: float

    @cached_property
    def affinities_(self) -> Any:
        """The joint probabilities P. Among equal rows, the first holds all their probability."""
        watcher = self._watcher()
        return _graph.matrix(*self._model.graph(None, watcher))

    def _adopt(self, *fitted: Any, **named: Any) -> About:
        about = super()._adopt(*fitted, **named)
        self.kl_divergence_, self.learning_rate_ = about["divergence"], about["learning_rate"]
        return about
