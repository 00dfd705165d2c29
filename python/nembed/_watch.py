"""Python's side of a running job: progress, notices and snapshots, all on the caller's thread."""

import inspect
import sys
import time
import warnings
from types import TracebackType

import numpy as np
from numpy.typing import NDArray

from . import _settings
from ._arrays import Table
from ._settings import Callback

BAR_WIDTH = 24


class NembedWarning(UserWarning):
    """Something that nembed did and that you should know of, such as lowering a setting for a small input."""


def notice(message: str) -> None:
    """Warns, pointing at the first line outside this package and scikit-learn's wrappers."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("nembed", "sklearn"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, NembedWarning, stacklevel=level)


class Watcher:
    """A context around one call of the engine."""

    def __init__(
        self,
        title: str = "",
        n_jobs: object = None,
        verbose: object = False,
        data: Table | None = None,
        callback: Callback | None = None,
        interval: object = 1,
    ) -> None:
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback must be a function of (iteration, embedding), not {callback!r}")
        self.threads = _settings.threads(n_jobs)
        self.interval = None if callback is None else _settings.integer("callback_interval", interval, 1)
        self._title, self._data, self._callback = title, data, callback
        self._verbose = _settings.flag("verbose", verbose)
        self._began, self._shown = time.monotonic(), ""
        # A notebook paints standard error red.
        in_notebook = "ipykernel" in sys.modules
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._redraws = self._verbose and (in_notebook or self._stream.isatty())

    def __enter__(self) -> "Watcher":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._verbose:
            self._show(
                f"{self._title}: {'stopped after' if error else 'done in'} {self._elapsed()}", final=True
            )
        if error is not None and hasattr(error, "entry") and self._data and self._data.feature_names:
            sample, feature = error.entry
            row = "" if self._data.index is None else f"row {self._data.index[sample]}, "
            error.args = (f"{error} ({row}column {self._data.feature_names[feature]})",)

    def progress(self, stage: str, done: int, total: int, left: str) -> None:
        if self._redraws:
            share = done / max(total, 1)
            bar = ("#" * round(BAR_WIDTH * share)).ljust(BAR_WIDTH, ".")
            self._show(f"{self._title}: {stage:<10} [{bar}] {share:4.0%} {self._elapsed()}  {left}".rstrip())
        elif self._verbose:
            self._show(f"{self._title}: {stage}")

    def notice(self, message: str) -> None:
        notice(message)

    def snapshot(self, iteration: int, embedding: NDArray[np.float32]) -> bool:
        # Only True stops the run, so that a callback such as `plt.scatter` does not.
        answer = self._callback and self._callback(iteration, embedding)
        return isinstance(answer, bool | np.bool_) and bool(answer)

    def _elapsed(self) -> str:
        return f"{time.monotonic() - self._began:.1f} s"

    def _show(self, line: str, final: bool = False) -> None:
        if line != self._shown:
            text = "\r" + line.ljust(len(self._shown)) if self._redraws else line
            print(text, end="\n" if final or not self._redraws else "", file=self._stream, flush=True)
            self._shown = line
