"""p-SNE, t-SNE and UMAP maps that are fast to make and can be trusted.

from nembed import PSNE, TSNE, UMAP
Y = PSNE().fit_transform(counts)  # samples are rows: an array, a sparse matrix or a DataFrame
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION

__version__ = VERSION

__all__ = [
    "PSNE",
    "TSNE",
    "UMAP",
    "Clusters",
    "Comparison",
    "Marker",
    "NembedWarning",
    "Picture",
    "Placement",
    "compare",
    "dot_plot",
    "explain",
    "heatmap",
    "load",
    "neighbors",
    "plot",
    "quality",
    "reference",
    "reproducibility",
    "tl",
]

if TYPE_CHECKING:
    from . import dask as dask
    from . import reference, tl
    from ._analysis import neighbors, quality
    from ._clusters import Clusters
    from ._load import load
    from ._markers import Marker, explain
    from ._picture import Picture
    from ._placement import Placement
    from ._plot import dot_plot, heatmap, plot
    from ._psne import PSNE
    from ._study import Comparison, compare, reproducibility
    from ._tsne import TSNE
    from ._umap import UMAP
    from ._watch import NembedWarning
else:
    # Names load on first use, so that the `nembed` command does not wait for scikit-learn.
    _NAMES_BY_MODULE = {
        "_analysis": ["neighbors", "quality"],
        "_clusters": ["Clusters"],
        "_markers": ["Marker", "explain"],
        "_placement": ["Placement"],
        "_load": ["load"],
        "_picture": ["Picture"],
        "_plot": ["dot_plot", "heatmap", "plot"],
        "_psne": ["PSNE"],
        "_study": ["Comparison", "compare", "reproducibility"],
        "_tsne": ["TSNE"],
        "_umap": ["UMAP"],
        "_watch": ["NembedWarning"],
    }

    def __getattr__(name: str) -> object:
        if name in ("dask", "reference", "tl"):
            return import_module(f".{name}", __name__)
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "dask", "__version__"]
