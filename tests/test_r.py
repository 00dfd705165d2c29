"""R gives the maps of Python, and each opens the other's models. tests/run sets NEMBED_RSCRIPT."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from test_options import CASES, ELSEWHERE, METHODS, REFUSED

import nembed
from nembed import _settings

pytestmark = [
    pytest.mark.skipif("NEMBED_RSCRIPT" not in os.environ, reason="the R package is not installed"),
    pytest.mark.filterwarnings("ignore::nembed.NembedWarning"),
]

ROWS = np.arange(120)
# Settings, with the columns of `fit` that they need.
WITH_COLUMNS = [
    ({"smoothing": 2}, {"time": ROWS // 2, "track": ROWS % 2}),
    ({"target_weight": 0.7, "target_metric": "euclidean", "target_n_neighbors": 9}, {"y": ROWS / 7}),
    ({"output_dens": True}, {"batch": ROWS % 3, "preserve": ROWS // 60}),
]
START = """
library(nembed)
X <- as.matrix(read.csv("counts.csv"))
keep <- function(map, name) writeBin(c(t(map)), name, size = 4)
"""


def in_r(settings):
    def text(value):
        if isinstance(value, bool):
            return str(value).upper()
        return (
            repr(value) if isinstance(value, str) else f"c({', '.join(map(repr, np.ravel(value).tolist()))})"
        )

    return ", ".join(f"{name} = {text(value)}" for name, value in settings.items())


@pytest.fixture
def table(draw, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(draw(120)[0].astype(int)).add_prefix("g")
    table.to_csv("counts.csv", index=False)
    return table


def run(lines):
    script = START + "\n".join(lines)
    done = subprocess.run([os.environ["NEMBED_RSCRIPT"], "-"], input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def kept(name):
    return np.fromfile(name, np.float32).reshape(120, -1)


@pytest.mark.parametrize("key", METHODS)
def test_every_option_gives_the_bits_of_python(key, table):
    names = [name for name in _settings.table(key) if name not in ELSEWHERE and (key, name) not in REFUSED]
    cases = [(name, own if isinstance(own := CASES[key][name], tuple) else (own, {})) for name in names]
    cases = [({**others, name: value}, {}) for name, (value, others) in cases] + WITH_COLUMNS
    assert {name for settings, _ in cases for name in settings} >= ELSEWHERE
    run(
        f"keep({key}(X, {in_r({'random_state': 42, **settings, **columns})})$embedding, '{place}')"
        for place, (settings, columns) in enumerate(cases)
    )
    for place, (settings, columns) in enumerate(cases):
        expected = METHODS[key](**settings).fit(table.to_numpy(), **columns).embedding_
        assert_array_equal(kept(str(place)), expected, str(settings))


@pytest.mark.parametrize("key", METHODS)
def test_each_front_end_opens_the_others_models(key, table, command):
    ours = METHODS[key](preprocess="auto").fit(sp.csr_matrix(table.to_numpy()))
    ours.save("python.nembed")
    command(key, "counts.csv", "--save-model", "command.nembed", "-o", "command.npy")
    run(
        [
            f"model <- {key}(as(Matrix::Matrix(X), 'CsparseMatrix'), preprocess = 'auto')",
            "keep(model$embedding, 'map')",
            "save_model(model, 'r.nembed')",
            *(
                f"keep(predict(load_model('{name}.nembed'), X + (X == 1))$embedding, '{name}')"
                for name in ("python", "command", "r")
            ),
        ]
    )
    assert_array_equal(kept("map"), ours.embedding_)
    assert_array_equal(kept("map"), np.load("command.npy"))
    new = table + (table == 1)
    new.to_csv("new.csv", index=False)
    command("transform", "r.nembed", "new.csv", "-o", "placed.npy")
    for found in [*map(kept, ("python", "command", "r")), np.load("placed.npy")]:
        assert_array_equal(found, nembed.load("r.nembed").transform(new))
