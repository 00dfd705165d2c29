"""p-SNE."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from . import _peers, _settings
from ._estimator import Estimator, Init
from ._input import Floats
from ._settings import EPSILON, Auto, Settings, override, real
from ._watch import Callback

PERPLEXITY = 30.0


class PSNE(Estimator):
    """Poisson stochastic neighbor embedding (Mudrik and Charles), for raw counts with samples as rows.

    Give it the counts themselves, not normalized or logged. The parameters are those of the published
    package, with defaults that work on real data; `nembed.reference.PSNE` behaves as that package does.

    Parameters
    ----------
    n_components : int, default=2
        The map's dimension.
    divergence : {"auto", "adjusted", "kl"}, default="auto"
        "kl" is the published Poisson divergence. "adjusted" is nembed's, which allows for each sample's
        depth and each feature's rarity. "auto" is "adjusted", unless `epsilon` or s_mode="weight_exp" is
        set: both belong to "kl".
    s_mode : {"perplexity", "weight_exp"}, default="perplexity"
        How divergences become affinities: by a kernel for each sample that meets `perplexity`, or by
        exp(-weight_exp * D) over all pairs, which takes time and memory quadratic in the samples.
    perplexity : float or list of float, default=30.0
        The effective number of neighbors, for s_mode="perplexity".
    weight_exp : float or None, default=None
        The weight, for s_mode="weight_exp". None is 1.
    epsilon : float, default=0.01
        The smoothing constant of divergence="kl".
    gamma : float, default=0.0
        The weight of a group lasso on the map's axes, which brings spare axes to zero. Start from
        0.5 / samples.
    init : {"pca", "spectral", "random", "student_t"} or array, default="pca"
        The initial layout. An array of samples × components is used as it is.
    eta : float or "auto", default="auto"
        The learning rate. "auto" grows with the number of samples.
    max_iter : int or "auto", default="auto"
        The most steps.
    tol : float, default=1e-8
        Stop when the cost changes by less than this, once the map has unfolded.
    use_momentum : bool, default=True
    momentum_alpha, momentum_alpha_final : float or "auto", default="auto"
        The momentum before and after step `momentum_switch_iter`.
    momentum_switch_iter : int or "auto", default="auto"
    use_early_exaggeration : bool, default=True
    exaggeration_factor : float, default=12.0
        The factor on the attraction in the first `exaggeration_iters` steps.
    exaggeration_iters : int or "auto", default="auto"
    {shared parameters}

    Attributes
    ----------
    {shared attributes}
    cost_history_, hellinger_history_ : list of float
        The total cost and the Hellinger distance before each step. A model file does not hold them.
    D_, S_, Q_ : ndarray of float32, samples × samples
        The divergences, and the joint probabilities in the input and in the map. Each is computed when
        first read.
    """

    _key, _title = "psne", "p-SNE"
    cost_history_: list[float]
    hellinger_history_: list[float]

    @_peers.explaining(_peers.PSNE)
    def __init__(
        self,
        n_components: int = 2,
        *,
        divergence: Literal["auto", "adjusted", "kl"] = "auto",
        s_mode: Literal["perplexity", "weight_exp"] = "perplexity",
        perplexity: float | Sequence[float] = PERPLEXITY,
        weight_exp: float | None = None,
        epsilon: float = EPSILON,
        gamma: float = 0.0,
        init: Init = "pca",
        eta: float | Auto = "auto",
        max_iter: int | Auto = "auto",
        tol: float = 1e-8,
        use_momentum: bool = True,
        momentum_alpha: float | Auto = "auto",
        momentum_alpha_final: float | Auto = "auto",
        momentum_switch_iter: int | Auto = "auto",
        use_early_exaggeration: bool = True,
        exaggeration_factor: float = 12.0,
        exaggeration_iters: int | Auto = "auto",
        random_state: _settings.Seed = 42,
        n_jobs: int | None = None,
        global_strength: float = 0.0,
        search: _settings.Search = "auto",
        verbose: int = False,
        callback: Callback | None = None,
        callback_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.divergence = divergence
        self.s_mode = s_mode
        self.perplexity = perplexity
        self.weight_exp = weight_exp
        self.epsilon = epsilon
        self.gamma = gamma
        self.init = init
        self.eta = eta
        self.max_iter = max_iter
        self.tol = tol
        self.use_momentum = use_momentum
        self.momentum_alpha = momentum_alpha
        self.momentum_alpha_final = momentum_alpha_final
        self.momentum_switch_iter = momentum_switch_iter
        self.use_early_exaggeration = use_early_exaggeration
        self.exaggeration_factor = exaggeration_factor
        self.exaggeration_iters = exaggeration_iters
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.global_strength = global_strength
        self.search = search
        self.verbose = verbose
        self.callback = callback
        self.callback_interval = callback_interval

    @cached_property
    def D_(self) -> Floats:
        """The divergence from each sample to each other."""
        return self._pairs("D")

    @cached_property
    def S_(self) -> Floats:
        """The joint probabilities in the input. Copies of a row share that row's equally."""
        return self._pairs("S")

    @cached_property
    def Q_(self) -> Floats:
        """The joint probabilities in the map."""
        return self._pairs("Q")

    def _pairs(self, name: Literal["D", "S", "Q"]) -> Floats:
        watcher = self._watcher()
        return self._model.pairs(name, watcher)

    def _configure(self, settings: Settings) -> None:
        settings["s_mode"] = self._s_mode()
        settings["divergence"] = self._divergence()
        settings["gamma"] = real("gamma", self.gamma)
        schedule = settings["schedule"]
        for name, (key, kind) in _SCHEDULE.items():
            override(schedule, key, name, getattr(self, name), kind)
        schedule["stop"]["cost_change"] = real("tol", self.tol)
        if not _settings.flag("use_momentum", self.use_momentum):
            schedule["momentum"] = schedule["final_momentum"] = 0.0
        if not _settings.flag("use_early_exaggeration", self.use_early_exaggeration):
            schedule["exaggeration"] = 1.0

    def _s_mode(self) -> Settings:
        perplexities = _settings.reals("perplexity", self.perplexity)
        if _settings.choice("s_mode", self.s_mode, ("perplexity", "weight_exp")) == "perplexity":
            if self.weight_exp is not None:
                raise ValueError(
                    "weight_exp is used only with s_mode='weight_exp'; set that, or leave it out"
                )
            return {"perplexity": perplexities}
        if perplexities != [PERPLEXITY]:
            raise ValueError("perplexity is used only with s_mode='perplexity'; set that, or leave it out")
        return {"weight_exp": 1.0 if self.weight_exp is None else real("weight_exp", self.weight_exp)}

    def _divergence(self) -> str | Settings:
        epsilon = real("epsilon", self.epsilon)
        name = _settings.choice("divergence", self.divergence, ("auto", "adjusted", "kl"))
        if name == "kl" or (name == "auto" and (epsilon != EPSILON or self.s_mode == "weight_exp")):
            return {"poisson": {"epsilon": epsilon}}
        if epsilon != EPSILON:
            raise ValueError("epsilon is used only with divergence='kl'; set that, or leave it out")
        return "adjusted"

    @classmethod
    def _parameters(cls, settings: Settings) -> Settings:
        (s_mode, value), schedule = _settings.variant(settings["s_mode"]), settings["schedule"]
        divergence, fields = _settings.variant(settings["divergence"])
        return {
            **{
                name: "auto" if schedule[key] is None else schedule[key]
                for name, (key, _) in _SCHEDULE.items()
            },
            **(fields or {}),
            "divergence": "kl" if divergence == "poisson" else divergence,
            "s_mode": s_mode,
            s_mode: value[0] if isinstance(value, list) and len(value) == 1 else value,
            "gamma": settings["gamma"],
            "tol": schedule["stop"]["cost_change"],
        }

    def _adopt(self, *fitted: Any, **named: Any) -> Settings:
        about = super()._adopt(*fitted, **named)
        history = json.loads(self._history)
        self.cost_history_ = [cost["total"] for cost in history]
        self.hellinger_history_ = [cost["divergence"] for cost in history]
        return about


_SCHEDULE: dict[str, tuple[str, type[int] | type[float]]] = {
    "eta": ("learning_rate", float),
    "max_iter": ("iterations", int),
    "momentum_alpha": ("momentum", float),
    "momentum_alpha_final": ("final_momentum", float),
    "momentum_switch_iter": ("momentum_switch", int),
    "exaggeration_factor": ("exaggeration", float),
    "exaggeration_iters": ("exaggeration_iterations", int),
}
