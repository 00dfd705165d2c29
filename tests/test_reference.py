"""`nembed.reference` against the published package."""

import inspect
import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from psne.psne_core import PSNE as Published

from nembed.reference import PSNE


def assert_agree(ours, theirs):
    for name in ("D_", "S_", "Q_", "cost_history_", "hellinger_history_", "embedding_"):
        own, expected = getattr(ours, name), getattr(theirs, name)
        assert (type(own), np.shape(own)) == (type(expected), np.shape(expected)), name
        assert_allclose(own, expected, rtol=0, atol=1e-3 * np.abs(expected).max(), err_msg=name)
    assert ours.n_iter_ == theirs.n_iter_


@pytest.fixture
def generated(draw):
    """Features × samples, with a repeated sample."""
    counts = draw(90)[0].astype(float)
    return np.vstack([counts, counts[:1]]).T


@pytest.mark.parametrize("gamma", [0.0, 0.001])
@pytest.mark.parametrize("use_momentum", [True, False])
@pytest.mark.parametrize("s_mode", ["weight_exp", "perplexity"])
@pytest.mark.parametrize("data", ["generated", "spikes_reach_trials"])
def test_twenty_steps_agree(data, s_mode, use_momentum, gamma, generated, real):
    X = generated if data == "generated" else sp.load_npz(real(data) / "counts.npz").T.toarray().astype(float)
    settings = {
        "s_mode": s_mode,
        "use_momentum": use_momentum,
        "gamma": gamma,
        "max_iter": 20,
        "verbose": False,
    }
    assert_agree(PSNE(**settings).fit(X), Published(**settings).fit(X))


@pytest.mark.parametrize(
    "settings",
    [
        {"n_components": 2, "random_state": 7, "df": 5, "epsilon": 0.5, "weight_exp": 2.0, "eta": 50.0},
        {"momentum_alpha": 0.2, "momentum_alpha_final": 0.6, "momentum_switch_iter": 5},
        {"s_mode": "perplexity", "perplexity": 70.0, "use_early_exaggeration": False},
        {"tol": 0.004},
    ],
)
def test_other_settings_agree(settings, generated):
    settings = {"max_iter": 20, "verbose": False, **settings}
    assert_agree(PSNE(**settings).fit(generated), Published(**settings).fit(generated))


def test_the_signature_is_the_published_one():
    def defaults(kind):
        return [(name, parameter.default) for name, parameter in inspect.signature(kind).parameters.items()]

    assert defaults(PSNE) == defaults(Published)


def test_checkpoints_agree(generated, tmp_path):
    for kind, folder in [(PSNE, "ours"), (Published, "theirs")]:
        kind(max_iter=12, save_every=5, path_save=str(tmp_path / folder), verbose=False).fit(generated)
    assert sorted(path.name for path in (tmp_path / "ours").iterdir()) == [
        "checkpoint_10.npy",
        "checkpoint_5.npy",
    ]
    for path in (tmp_path / "theirs").iterdir():
        ours, theirs = (
            np.load(one, allow_pickle=True).item() for one in (tmp_path / "ours" / path.name, path)
        )
        for key in theirs:
            assert_allclose(ours[key], theirs[key], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("settings", "dims"),
    [
        ({"n_components": 2, "max_iter": 500, "eta": 100.0}, 2),
        (
            {
                "n_components": 3,
                "s_mode": "weight_exp",
                "weight_exp": 1.0,
                "eta": 200.0,
                "max_iter": 1000,
                "gamma": 0.0,
                "use_momentum": True,
                "use_early_exaggeration": True,
            },
            3,
        ),
    ],
)
def test_the_published_quick_starts_run(settings, dims):
    X = np.random.default_rng(0).poisson(5, size=(50, 30)).astype(float)
    model = PSNE(verbose=True, **settings)
    embedding = model.fit_transform(X)
    assert (embedding.shape, embedding.dtype) == ((30, dims), np.float64)
    assert min(model.cost_history_) < model.cost_history_[0]
    assert_array_equal(pickle.loads(pickle.dumps(model)).S_, model.S_)
