"""Labels of any kind as classes and codes."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import MISSING, Ids, plain

Labels: TypeAlias = Any
"""One value for each sample: a list, an array or a Series. None, NaN and the class -1 mean no label."""
Column: TypeAlias = NDArray[np.float64] | tuple[list[str], Ids, bool]
"""Numbers, or classes with each sample's code and whether the order of the classes is the user's own."""


def label_array(labels: Labels) -> NDArray[Any]:
    if isinstance(labels, str) or not (hasattr(labels, "__array__") or isinstance(labels, Sequence)):
        raise TypeError(
            f"labels must be a list, an array or a Series with one value a sample, not {labels!r}"
        )
    # NumPy would turn the NaN in a list of text into "nan".
    mixed = isinstance(labels, Sequence) and len(set(map(type, labels))) > 1
    array = np.asarray(labels, dtype=object if mixed else None)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"labels must have one value for each sample, not the shape {array.shape}")
    return array


def encode(labels: Labels) -> tuple[list[Any], Ids]:
    """The classes, sorted or in a categorical's own order, and each sample's place among them."""
    categorical: Any = getattr(labels, "cat", labels)
    if hasattr(categorical, "categories"):
        used = categorical.remove_unused_categories()
        used = getattr(used, "cat", used)
        return used.categories.tolist(), np.asarray(used.codes).astype(np.uint32)
    values = label_array(labels).tolist()
    classes = [value for value in dict.fromkeys(values) if not _is_missing(value)]
    try:
        classes.sort()
    except TypeError:
        classes.sort(key=str)
    codes = {value: code for code, value in enumerate(classes)}
    return classes, np.array([codes.get(value, MISSING) for value in values], dtype=np.uint32)


def _is_missing(value: Hashable) -> bool:
    # NaN differs from itself, and pandas.NA answers a comparison with itself.
    return value is None or not isinstance(same := value == value, bool | np.bool_) or not same


def label_columns(labels: Labels, unnamed: str = "label") -> dict[str, Labels]:
    """The columns of a dict or a DataFrame, or a single column under its own name."""
    if isinstance(labels, Mapping):
        return {str(name): column for name, column in labels.items()}
    if hasattr(labels, "columns"):
        return {str(name): labels[name] for name in labels.columns}
    name = getattr(labels, "name", None)
    return {unnamed if name is None else str(name): labels}


def column(labels: Labels) -> Column:
    """One column, as the engine's side reads it. Integers that a float would round are ids."""
    categorical = hasattr(getattr(labels, "cat", labels), "categories")
    if not categorical:
        array = label_array(labels)
        if array.dtype.kind == "f" or (array.dtype.kind in "iu" and np.abs(array).max(initial=0) < 2**53):
            return plain(array, np.float64)
    classes, codes = encode(labels)
    # Numbers with None among them come as objects.
    if not categorical and all(_is_number(value) for value in classes):
        numbers: NDArray[np.float64] = np.array([*classes, np.nan], dtype=np.float64)
        return numbers[np.minimum(codes, len(classes))]
    return list(map(str, classes)), codes, categorical


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < 2**53
