"""The estimators' parameters, as type checkers, `inspect.signature` and scikit-learn see them.

`DEFAULT` stands for the default in the table of options (`crates/nembed-front/src/options/table.rs`), which
also has each one's help. `None` leaves an option to nembed.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _settings
from ._settings import Auto, Callback

DEFAULT: Any = object()

Init: TypeAlias = Literal["auto", "pca", "spectral", "random", "student_t"] | ArrayLike
Repulsion: TypeAlias = Literal["auto", "exact", "barnes_hut", "fft"]


class Tabled:
    """Fills in a subclass's defaults, before `dataclass` reads them."""

    _key: ClassVar[str] = "tsne"
    """The method's name in the table. A shared parameter is declared again where its default differs."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in [name for name, value in vars(cls).items() if value is DEFAULT]:
            setattr(cls, name, _settings.table(cls._key)[name].default)


@dataclass(eq=False, repr=False, kw_only=True)
class Shared(Tabled):
    # An estimator promises scikit-learn's meaning, so it chooses no preprocessing unless it is given "auto".
    preprocess: _settings.Preprocess = None
    cofactor: _settings.Cofactor = None
    pca: int | None = None
    smoothing: float | None = None
    epsilon: float | None = None
    search: _settings.Search = DEFAULT
    global_strength: float = DEFAULT
    target_weight: float | None = None
    target_metric: str = DEFAULT
    target_n_neighbors: int = -1
    densmap: bool = DEFAULT
    dens_lambda: float = DEFAULT
    dens_frac: float = DEFAULT
    dens_var_shift: float = DEFAULT
    output_dens: bool = DEFAULT
    random_state: _settings.Seed = DEFAULT
    n_jobs: int | None = None
    verbose: int = False
    callback: Callback | None = None
    callback_interval: int = 10


@dataclass(eq=False, repr=False)
class PsneParameters(Shared):
    _key = "psne"
    n_components: int = DEFAULT
    _: KW_ONLY
    init: Init = DEFAULT
    global_strength: float = DEFAULT
    divergence: Literal["auto", "adjusted", "kl"] = DEFAULT
    s_mode: Literal["perplexity", "weight_exp"] = DEFAULT
    perplexity: float | Sequence[float] = DEFAULT
    weight_exp: float | None = None
    max_iter: int | Auto = DEFAULT
    gamma: float = DEFAULT
    eta: float | Auto = DEFAULT
    tol: float = DEFAULT
    use_momentum: bool = DEFAULT
    momentum_alpha: float | Auto = DEFAULT
    momentum_alpha_final: float | Auto = DEFAULT
    momentum_switch_iter: int | Auto = DEFAULT
    dof: float = DEFAULT
    exaggeration: float = DEFAULT
    cohesion: float | None = None
    use_early_exaggeration: bool = DEFAULT
    exaggeration_factor: float = DEFAULT
    exaggeration_iters: int | Auto = DEFAULT
    method: Repulsion = DEFAULT


@dataclass(eq=False, repr=False)
class TsneParameters(Shared):
    _key = "tsne"
    n_components: int = DEFAULT
    _: KW_ONLY
    init: Init = DEFAULT
    metric: str = DEFAULT
    metric_params: dict[str, float] | None = None
    p: float | None = None
    perplexity: float | Sequence[float] = DEFAULT
    max_iter: int | Auto = DEFAULT
    dof: float = DEFAULT
    exaggeration: float | None = DEFAULT
    early_exaggeration: float | Auto = DEFAULT
    early_exaggeration_iter: int | Auto = DEFAULT
    learning_rate: float | Auto = DEFAULT
    n_iter_without_progress: int | None = None
    min_grad_norm: float = DEFAULT
    method: Repulsion = DEFAULT
    angle: float = DEFAULT


@dataclass(eq=False, repr=False)
class UmapParameters(Shared):
    _key = "umap"
    n_neighbors: int = DEFAULT
    n_components: int = DEFAULT
    metric: str = DEFAULT
    metric_kwds: dict[str, float] | None = None
    _: KW_ONLY
    init: Init = DEFAULT
    precomputed_knn: Any = None
    p: float | None = None
    target_weight: float = DEFAULT
    set_op_mix_ratio: float = DEFAULT
    local_connectivity: float = DEFAULT
    min_dist: float = DEFAULT
    spread: float = DEFAULT
    a: float | None = None
    b: float | None = None
    n_epochs: int | None = None
    learning_rate: float = DEFAULT
    negative_sample_rate: int = DEFAULT
    repulsion_strength: float = DEFAULT
