"""Settings for every Python test of the workspace."""

import os
import sysconfig
from pathlib import Path

os.environ.setdefault("NEMBED_BIN", str(Path(sysconfig.get_path("scripts"), "nembed")))
os.environ.setdefault("MPLBACKEND", "Agg")
# On the tests' small inputs, umap-learn and scanpy run far sooner as plain Python than numba compiles them.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
