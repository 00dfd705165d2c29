"""One table of options serves the command, the estimators and `tl`."""

import inspect
import json
import re
import shlex

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from sklearn.base import clone

import nembed
from nembed import _settings

pytestmark = pytest.mark.filterwarnings("ignore::nembed.NembedWarning")

METHODS = {"psne": nembed.PSNE, "tsne": nembed.TSNE, "umap": nembed.UMAP}
ONLY_IN_PYTHON = {"n_jobs", "verbose", "callback", "callback_interval"}
ONLY_IN_PYTHON |= {"metric_params", "metric_kwds", "precomputed_knn"}

# For each option, a value that changes the map; or that value and the settings that it needs.
SHARED = {
    "preprocess": "arcsinh",
    "cofactor": (2.0, {"preprocess": "arcsinh"}),
    "pca": 5,
    "n_components": 3,
    "init": "random",
    "random_state": (7, {"init": "random"}),
    "global_strength": 0.3,
    "search": "approximate",
    "metric": "cosine",
    "epsilon": (0.5, {"metric": "poisson"}),
    "perplexity": [5, 20],
    "max_iter": 77,
    "method": "barnes_hut",
    "p": (3, {"metric": "minkowski"}),
    "densmap": True,
    "dens_lambda": (5, {"densmap": True}),
    "dens_frac": (0.6, {"densmap": True}),
    "dens_var_shift": (1, {"densmap": True}),
}
CASES = {
    "psne": {
        **SHARED,
        "divergence": "kl",
        "epsilon": 0.01,
        "s_mode": "weight_exp",
        "weight_exp": (3.0, {"s_mode": "weight_exp"}),
        "gamma": 1e-3,
        "eta": 20,
        "tol": 1e-2,
        "use_momentum": False,
        "momentum_alpha": 0.1,
        "momentum_alpha_final": 0.1,
        "momentum_switch_iter": (5, {"momentum_alpha": 0.1}),
        "use_early_exaggeration": False,
        "dof": 0.7,
        "exaggeration": 2,
        "cohesion": 1,
        "exaggeration_factor": 4,
        "exaggeration_iters": 7,
    },
    "tsne": {
        **SHARED,
        "dof": 0.7,
        "exaggeration": 2,
        "early_exaggeration": 4,
        "early_exaggeration_iter": 7,
        "learning_rate": 20,
        "n_iter_without_progress": (1, {"learning_rate": 1e5}),
        "min_grad_norm": 1.0,
        "angle": (0.9, {"method": "barnes_hut"}),
    },
    "umap": {
        **SHARED,
        "n_neighbors": 8,
        "set_op_mix_ratio": 0.5,
        "local_connectivity": 2,
        "min_dist": 0.5,
        "spread": 2,
        "a": (2.0, {"a": 1.0, "b": 1.0}),
        "b": (0.7, {"a": 1.0, "b": 1.0}),
        "n_epochs": 30,
        "learning_rate": 0.3,
        "negative_sample_rate": 2,
        "repulsion_strength": 2,
    },
}
# So few samples are searched exactly in any case, and p-SNE refuses PCA.
WITHOUT_EFFECT = {"search"}
# These need labels or times, or give more than a map; test_variants.py and test_time.py have them.
ELSEWHERE = {"smoothing", "target_weight", "target_metric", "target_n_neighbors", "output_dens"}
REFUSED = {("psne", "pca")}


@pytest.fixture(scope="module")
def cells(draw, tmp_path_factory):
    """An AnnData, and its file."""
    counts, labels = draw(120)
    obs = pd.DataFrame({"kind": pd.Categorical(np.array(list("dcba"))[labels])}).rename("cell{}".format)
    adata = anndata.AnnData(sp.csr_matrix(counts), obs, pd.DataFrame(index=[f"g{i}" for i in range(80)]))
    path = tmp_path_factory.mktemp("options") / "cells.h5ad"
    adata.write_h5ad(path)
    return adata, path


def arguments(settings):
    typed = {name: ",".join(map(str, np.ravel(value))) for name, value in settings.items()}
    return [f"--{name.replace('_', '-')}={value}" for name, value in typed.items()]


@pytest.mark.parametrize(
    ("key", "name"),
    [(key, name) for key in METHODS for name in _settings.table(key) if name not in ELSEWHERE],
)
def test_each_option_gives_one_map_in_every_front_end(key, name, cells, command, tmp_path):
    assert name in CASES[key], f"add a case for {name}"
    value, others = CASES[key][name] if isinstance(CASES[key][name], tuple) else (CASES[key][name], {})
    (adata, path), settings = cells, {**others, name: value}
    estimator = METHODS[key](**{"preprocess": "auto", **settings})
    if (key, name) in REFUSED:
        assert f"--{name}" in command(key, path, *arguments(settings), status=2).stderr
        for call in (lambda: estimator.fit(adata), lambda: getattr(nembed.tl, key)(adata, **settings)):
            with pytest.raises(ValueError, match=name):
                call()
        return

    expected = estimator.fit_transform(adata)
    command(key, path, *arguments(settings), "-o", "map.npy", "--save-model", "model")
    assert_array_equal(np.load(tmp_path / "map.npy"), expected)
    assert_array_equal(getattr(nembed.tl, key)(adata, copy=True, **settings).obsm[f"X_{key}"], expected)
    assert_array_equal(clone(nembed.load(tmp_path / "model")).fit_transform(adata), expected)
    without = METHODS[key](**{"preprocess": "auto", **others}).fit_transform(adata)
    assert name in WITHOUT_EFFECT or not np.array_equal(without, expected)


@pytest.mark.parametrize("key", METHODS)
def test_an_estimators_parameters_are_the_tables(key):
    table, parameters = _settings.table(key), inspect.signature(METHODS[key]).parameters
    assert set(parameters) - ONLY_IN_PYTHON == set(table), (
        "python/nembed/_parameters.py must list each option"
    )
    assert set(METHODS[key]().get_params()) == set(parameters)
    for name, entry in table.items():
        # umap-learn writes an automatic number of neighbors as -1.
        automatic = [None, "auto", -1]
        assert parameters[name].default in (automatic if entry.default == "auto" else [entry.default]), name
        assert f"\n{name} : " in METHODS[key].__doc__
        words = set(re.findall(r'"(\w+)"', entry.type))
        listed = set(re.findall(r"'(\w+)'", "".join(re.findall(r"Literal\[.*?\]", str(parameters[name])))))
        assert not listed or listed - {"auto"} == words - {"auto"}, name


@pytest.mark.parametrize("key", METHODS)
def test_the_help_of_the_command_has_each_option_with_its_default(key, command):
    text = " ".join(command(key, "--help").stdout.split())
    plain = text.replace("--", "").replace("_", "-")
    for name, entry in _settings.table(key).items():
        assert re.search(rf"--{name.replace('_', '-')}\b", text), name
        assert entry.help.split(".")[0].split(" of ")[0].replace("_", "-") in plain, name
    assert not re.search(rf"`({'|'.join(_settings.table(key))})[`=]", text)


@pytest.mark.parametrize("key", METHODS)
def test_the_pages_agree(key, cells, command, tmp_path):
    adata, path = cells
    command(key, path, "--labels", "kind", "--plot", "map.html")
    model = METHODS[key](preprocess="auto").fit(adata)
    ours = nembed.plot(model, "kind", X=adata, title=path.name).render("html").decode()
    # Each page says in its own language how to make it again.
    theirs = (tmp_path / "map.html").read_text(encoding="utf-8")
    assert theirs.count(f"nembed {key} {path} --labels kind") == 1
    again = json.dumps(f"nembed.{model!r}.fit(X)")[1:-1]
    is_same = theirs.replace(f"nembed {key} {path} --labels kind", again) == ours
    assert is_same


def test_a_peers_dict_holds_the_metrics_options(counts):
    for method, name in [(nembed.TSNE, "metric_params"), (nembed.UMAP, "metric_kwds")]:
        expected = method(metric="poisson", epsilon=0.5).fit_transform(counts)
        assert_array_equal(
            method(metric="poisson", **{name: {"epsilon": 0.5}}).fit_transform(counts), expected
        )


def test_the_line_on_a_page_makes_the_map_again(cells, command, tmp_path):
    settings = ["--cluster", "--densmap", "--where", "kind=a,b", "--n-epochs", 20]
    command("umap", cells[1], *settings, "-o", "first.csv", "--plot", "map.html")
    line = re.search(r'"(nembed umap [^"]*)"', (tmp_path / "map.html").read_text(encoding="utf-8"))[1]
    command(*shlex.split(line)[1:], "-o", "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()
