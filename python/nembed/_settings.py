"""Checks the types of parameters and spells them as the engine does. The engine checks their ranges."""

import json
import math
import secrets
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core

Settings: TypeAlias = dict[str, Any]
Auto: TypeAlias = Literal["auto"]
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
Preprocess: TypeAlias = Literal["lognorm", "arcsinh"] | None
Search: TypeAlias = Literal["auto", "exact", "approximate"]

METRICS = (
    "euclidean",
    "cosine",
    "correlation",
    "manhattan",
    "hellinger",
    "poisson",
    "adjusted",
    "precomputed",
)
SYNONYMS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan", "taxicab": "manhattan"}
EPSILON = 1e-2
COFACTOR = 5.0


def defaults(name: str) -> Settings:
    """A fresh copy of the engine's defaults for a method or a study."""
    settings: Settings = json.loads(_core.defaults())[name]
    return settings


def is_auto(value: object) -> bool:
    return value is None or (isinstance(value, str) and value == "auto")


def integer(name: str, value: object, least: int = 0, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def real(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def reals(name: str, value: object) -> list[float]:
    """One number or several."""
    several = isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return (
        [real(name, item) for item in np.ravel(np.array(value, dtype=object))]
        if several
        else [real(name, value)]
    )


def flag(name: str, value: object) -> bool:
    if not isinstance(value, Integral | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: object, options: Sequence[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")


def override(settings: Settings, key: str, name: str, value: object, kind: type[int] | type[float]) -> None:
    """Sets `settings[key]` from the parameter `name`, unless that leaves the choice to the engine."""
    if is_auto(value):
        return
    if isinstance(value, str):
        raise ValueError(f"{name} must be a number or 'auto', not {value!r}")
    settings[key] = integer(name, value) if kind is int else real(name, value)


def seed(random_state: object) -> int:
    if random_state is None:
        return secrets.randbits(63)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(7), "little")
    return integer("random_state", random_state, most=2**64 - 1)


def threads(n_jobs: object) -> int | None:
    """As in joblib, -1 is every core and -2 all but one."""
    if n_jobs is None:
        return None
    count = integer("n_jobs", n_jobs, -1024, 1024)
    if count == 0:
        raise ValueError("n_jobs must be a number of threads, or -1 or None for every core, not 0")
    return count if count > 0 else max(_core.cores() + 1 + count, 1)


def search(value: object) -> str:
    return choice("search", value, ("auto", "exact", "approximate"))


def metric(name: object, parameters: object = None) -> str | Settings:
    """The only parameter of any metric is the `epsilon` of "poisson"."""
    known = choice("metric", SYNONYMS.get(name, name) if isinstance(name, str) else name, METRICS)
    if not isinstance(parameters, dict | None):
        raise TypeError(f"a metric's parameters must be a dict, not {parameters!r}")
    given = dict(parameters or {})
    spelled = (
        {known: {"epsilon": real("epsilon", given.pop("epsilon", EPSILON))}} if known == "poisson" else known
    )
    if given:
        raise ValueError(f"the {known} metric has no parameter {next(iter(given))!r}")
    return spelled


def variant(value: str | Settings) -> tuple[str, Any]:
    """The name and the fields of one of the engine's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def preparation(preprocess: object, cofactor: object, pca: object) -> Settings:
    name = choice("preprocess", "none" if preprocess is None else preprocess, ("none", "lognorm", "arcsinh"))
    if real("cofactor", cofactor) != COFACTOR and name != "arcsinh":
        raise ValueError("cofactor is used only with preprocess='arcsinh'")
    transforms = {
        "none": "none",
        "lognorm": "log_norm",
        "arcsinh": {"arcsinh": {"cofactor": real("cofactor", cofactor)}},
    }
    components = None if pca is None else integer("pca", pca, 1)
    return {"preprocess": transforms[name], "pca": components, "keep_copies": False}


def preparation_parameters(settings: Settings) -> Settings:
    """The inverse of `preparation`."""
    name, fields = variant(settings["preprocess"])
    preprocess = {"none": None, "log_norm": "lognorm", "arcsinh": "arcsinh"}[name]
    return {"preprocess": preprocess, "pca": settings["pca"], **(fields or {})}
