"""Prints how far the search and the descent are from what the processor can do. It needs Linux's perf."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import inputs
import numba
import numpy as np
from scipy.spatial import KDTree

import nembed

# An instruction of AVX2 multiplies 32 bytes, or 8 floats.
BYTES_PER_FLOAT = 4
EPOCHS = 200


def best(job: Callable[[], Any], runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def kernel_share(name: str, search: str) -> tuple[float, float]:
    """The share of a search that goes into the products of bytes, and those CPU seconds."""
    record, frequency = str(inputs.WORK / "perf.data"), 1000
    options = ["--quiet", "--freq", str(frequency), "--output", record]
    subprocess.run(["perf", "record", *options, sys.executable, __file__, name, search], check=True)
    script = ["perf", "script", "--fields", "ip,sym,dso", "--input", record]
    samples = subprocess.run(script, check=True, capture_output=True, text=True).stdout.splitlines()
    samples = [sample for sample in samples if "nembed/_core" in sample]
    in_kernel = sum(re.search("quantized::x86", sample) is not None for sample in samples)
    return in_kernel / len(samples), in_kernel / frequency


def search() -> None:
    square = np.ones((4096, 4096), np.float32)
    peak = BYTES_PER_FLOAT * len(square) ** 3 / best(lambda: square @ square)
    print(f"the limit: {peak / 1e9:.0f} billion products of bytes a second")
    few = inputs.load("words:34292")
    products = len(few) ** 2 / 2 * few.shape[1]
    rate = products / best(lambda: nembed.neighbors(few, 14, "cosine", search="exact"))
    of_kernel = products / kernel_share("words:34292", "exact")[1] * numba.get_num_threads()
    print(f"the kernel: {of_kernel / peak:.0%} of it; the exact search: {rate / peak:.0%}")
    for name in ("words", "sentences", "pixels"):
        print(f"the default search of {name}: {kernel_share(name, 'auto')[0] * of_kernel / peak:.0%}")


@numba.njit(parallel=True, fastmath=True)
def gather(offsets: Any, ends: Any, positions: Any, sums: Any) -> None:
    """The least that a step must do: fetch the far end of each edge, as one word of 64 bits."""
    for point in numba.prange(len(sums)):
        total = 0
        for edge in range(offsets[point], offsets[point + 1]):
            total += positions[ends[edge]]
        sums[point] = total


def descent(name: str) -> None:
    model = nembed.UMAP(n_epochs=EPOCHS).fit(inputs.load(name))
    order = KDTree(model.embedding_).indices
    graph = model.graph_[order][:, order].tocsr()
    arrays = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    positions = model.embedding_[order].view(np.int64).ravel()
    least = best(lambda: gather(*arrays, positions, np.empty_like(positions)), 50) / graph.nnz
    # Each step also meets five random points for each unit of weight.
    own = model.timings_["optimize"] / EPOCHS / (graph.nnz + 5 * graph.sum())
    print(f"{name}: fetching a point takes {least * 1e9:.2f} ns, and a pair of the descent {own * 1e9:.2f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        effort: Any = sys.argv[2]
        nembed.neighbors(inputs.load(sys.argv[1]), 14, inputs.metric(sys.argv[1]), search=effort)
    else:
        for data in ("words:34292", "words", "sentences", "pixels", "fashion", "cytof_multicenter"):
            inputs.prepare(data)
        search()
        descent("fashion")
        descent("cytof_multicenter")
