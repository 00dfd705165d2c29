"""Under a limit on the address space, a job is done or refused, and never aborted."""

import os
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")

# Each of OpenBLAS's threads takes address space at import.
QUIET_BLAS = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}

# Raises the limit until the fit is let through, which is where too low an estimate would abort.
FIT_AT_THE_EDGE = """
import resource, sys
import numpy as np, nembed
X = np.random.default_rng(0).random((30000, 3), dtype=np.float32)
model = {
    "UMAP": nembed.UMAP(n_neighbors=100, n_epochs=3, n_jobs=2),
    "TSNE": nembed.TSNE(perplexity=50, max_iter=3, n_jobs=2),
    "spectral TSNE": nembed.TSNE(perplexity=50, max_iter=3, init="spectral", n_jobs=2),
    "supervised TSNE": nembed.TSNE(perplexity=50, max_iter=3, target_weight=0.5, n_jobs=2),
}[sys.argv[1]]
y = np.arange(len(X)) % 3 if "supervised" in sys.argv[1] else None
model.fit(X[:300], None if y is None else y[:300])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for megabytes in range(40, 1000, 10):
    resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 10**6, resource.RLIM_INFINITY))
    try:
        model.fit(X, y)
        break
    except MemoryError as error:
        assert "GB" in str(error), error
print(megabytes)
"""


@pytest.mark.parametrize("name", ["UMAP", "TSNE", "spectral TSNE", "supervised TSNE"])
def test_the_first_limit_that_lets_a_fit_through_is_enough_for_it(name):
    done = subprocess.run([sys.executable, "-c", FIT_AT_THE_EDGE, name], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 40 < int(done.stdout) < 400


def test_the_command_exits_with_the_need_and_the_limit(command, tmp_path):
    import resource

    np.save(tmp_path / "x.npy", np.random.default_rng(0).random((100_000, 3)))
    done = command(
        *("tsne", "x.npy", "--perplexity", 1000, "--threads", 2, "-o", "map.npy"),
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2),
        env=QUIET_BLAS,
    )
    assert "needs about" in done.stderr
    assert "the limit leaves 1." in done.stderr


def test_a_file_is_read_or_refused_under_any_limit(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((300, 100_000), np.float32))
    statuses = set()
    for megabytes in range(400, 1000, 50):
        line = f"ulimit -v {megabytes}000; exec {sys.executable} -m nembed info x.npy --threads 2"
        done = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, env=QUIET_BLAS)
        statuses.add(done.returncode)
    assert statuses == {0, 2}
