"""The parts of the estimators' docstrings that they share or that come from the table of options."""

import inspect
import textwrap

from . import _settings

_WIDTH = 100

_MORE = {
    "cofactor": (" or None", "In a dict, the key None gives the cofactor of all other features."),
    "init": (" or array", "An array or a DataFrame gives samples × components."),
    "preprocess": (
        " or None",
        'None acts as "none", but warns if the features seem to be in different units.',
    ),
    "target_n_neighbors": ("", "-1 is the default."),
    "target_weight": (" or None", "With None, `fit` ignores y."),
    "random_state": (", RandomState, Generator or None", "None draws a fresh seed."),
}
"""The types that only Python has for an option, and what they mean."""

_OWN_PARAMETERS = """\
n_jobs : int or None, default=None
    How many threads to use. None and -1 are every core that the process may use, within the limits of
    `OMP_NUM_THREADS` and threadpoolctl, and -2 is one fewer.
verbose : bool, default=False
    Show progress: a bar in a notebook or a terminal, a line per stage elsewhere.
callback : callable or None, default=None
    Called as `callback(iteration, embedding)` during the descent. If it returns True, the fit ends
    with that map.
callback_interval : int, default=10
    How many iterations pass between calls of `callback`."""

_ATTRIBUTES = """\
embedding_ : ndarray of float32, samples × components
    The map. Copies of a row share a position.
n_iter_ : int
    How many iterations were run.
init_ : str
    The initialization that was used: "pca", "spectral", "random", "student_t" or "given".
rad_orig_, rad_emb_ : ndarray of float32
    The logarithm of each sample's local radius in the data and in the map, computed when first read.
timings_ : dict of str to float
    The seconds that each stage of the fit took. A model file does not hold them.
mixing_ : tuple of two floats
    How well the batches mixed before and after their correction, from 0 to 1. Only with `batch`.
smoothing_ : float
    The width over which the counts were smoothed, or 0. Only with `time` or `track`.
latent_ : ndarray of float32, samples × coordinates
    The coordinates in which neighbors were found, after any batch correction, computed when first read.
clusters_ : Clusters
    The clusters' `sizes`, `is_island` and `modularity`, and their `table()`. Only after `cluster`.
n_features_in_ : int
feature_names_in_ : ndarray of str
    Only if X had names for its columns."""


def complete(estimator: type, method: str) -> str | None:
    """The docstring of `estimator`, with `{parameters}` and `{attributes}` filled in."""
    if estimator.__doc__ is None:
        return None
    entries = [_entry(own, getattr(estimator, name)) for name, own in _settings.table(method).items()]
    text = inspect.cleandoc(estimator.__doc__).replace("{attributes}", _ATTRIBUTES)
    return text.replace("{parameters}", "\n".join([*entries, _OWN_PARAMETERS]))


def _entry(parameter: _settings.Parameter, default: object) -> str:
    types, meaning = _MORE.get(parameter.name, ("", ""))
    if not types and default in (None, "auto") and '"auto"' not in parameter.type:
        types = " or None" if default is None else ' or "auto"'
    otherwise = parameter.otherwise and f"Default: {parameter.otherwise}."
    text = " ".join(filter(None, [parameter.help, meaning, otherwise]))
    heading = f"{parameter.name} : {parameter.type}{types}, default={default!r}".replace("'", '"')
    return "\n".join([heading, textwrap.indent(textwrap.fill(text, _WIDTH), "    ")])
