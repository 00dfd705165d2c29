"""Parameters on their way to the table of options, which checks their types and says what they mean."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from . import _core

Auto: TypeAlias = Literal["auto"]
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
Preprocess: TypeAlias = Literal["auto", "none", "lognorm", "log", "arcsinh", "standardize"] | None
Cofactor: TypeAlias = float | dict[str | None, float] | None
Search: TypeAlias = Literal["auto", "exact", "approximate"]
Callback: TypeAlias = Callable[[int, NDArray[np.float32]], object]


class Parameter(NamedTuple):
    """An entry of the table of options."""

    name: str
    type: str
    default: Any
    otherwise: str | None
    help: str
    of_metric: bool


class Settings(NamedTuple):
    """A method's options as the engine's side reads them, with the layout to start from if one is given."""

    method: str
    options: dict[str, Any]
    layout: NDArray[np.float32] | None = None
    selected: list[bool] | None = None
    """The only features that are compared."""


@cache
def table(method: str) -> dict[str, Parameter]:
    """The options of "psne", "tsne" or "umap"."""
    return {entry["name"]: Parameter(**entry) for entry in json.loads(_core.parameters(method))}


def settings(method: str, given: Mapping[str, Any], of_metric: object = None) -> Settings:
    """Those of `given` that are options of `method`, and a peer's dict of the metric's own."""
    options = {name: _plain(value) for name, value in given.items() if name in table(method)}
    if not isinstance(of_metric, Mapping | None):
        raise TypeError(f"a metric's parameters must be a dict, not {of_metric!r}")
    for name, value in (of_metric or {}).items():
        if name not in table(method) or not table(method)[name].of_metric:
            raise ValueError(f"the {given['metric']} metric has no parameter {name!r}")
        options[name] = _plain(value)
    # umap-learn's way to leave it open.
    if options.get("target_n_neighbors") == -1:
        del options["target_n_neighbors"]
    if "random_state" in options:
        options["random_state"] = seed(options["random_state"])
    return Settings(method, options)


def space(**options: Any) -> Settings:
    """The space in which neighbors are found or a map is scored, which is t-SNE's under the same options."""
    return settings("tsne", {**options, "preprocess": options.get("preprocess") or "none"})


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def integer(name: str, value: object, least: int = 0, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, Integral | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: object, options: Sequence[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")


def seed(random_state: object) -> int:
    if random_state is None:
        return secrets.randbits(63)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(7), "little")
    return integer("random_state", random_state, most=2**64 - 1)


def threads(n_jobs: object) -> int:
    """As in joblib, -1 is every core and -2 all but one. Both keep within the limit of `threadpoolctl`."""
    count = -1 if n_jobs is None else integer("n_jobs", n_jobs, -1024, 1024)
    if count == 0:
        raise ValueError("n_jobs must be a number of threads, or -1 or None for every core, not 0")
    if count > 0:
        return count
    limits: list[int] = [pool["num_threads"] for pool in _openmp().info() if pool["num_threads"]]
    return max(min([_core.cores(), *limits]) + 1 + count, 1)


@cache
def _openmp() -> Any:
    """threadpoolctl keeps its limit in the OpenMP runtime that scikit-learn has loaded."""
    return ThreadpoolController().select(user_api="openmp")
