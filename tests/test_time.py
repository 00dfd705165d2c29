"""Samples in time: smoothing, paths, and scores that hold out tracks or blocks."""

import json
import re

import anndata
import numpy as np
import pandas as pd
import pytest
import recordings as bench
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

import nembed
from nembed import PSNE, TSNE, UMAP

pytestmark = pytest.mark.filterwarnings("ignore::nembed.NembedWarning")


def recording(rows, speed=0.15, seed=0):
    """Few spikes of 20 neurons that are tuned to a wandering heading, and the heading's quadrant."""
    rng = np.random.default_rng(seed)
    heading = np.cumsum(rng.normal(speed, speed, rows))
    rates = 0.1 + 0.7 * np.exp(2 * (np.cos(heading[:, None] - np.linspace(0, 2 * np.pi, 20)) - 1))
    return rng.poisson(rates).astype(np.float32), (heading // (np.pi / 2) % 4).astype(int)


def overlapping(rows):
    """Noise in bins that overlap, and labels in runs that have nothing to do with it."""
    rng = np.random.default_rng(0)
    sums = rng.poisson(1, (rows + 8, 30)).cumsum(axis=0)
    return (sums[8:] - sums[:-8]).astype(np.float32), rng.integers(4, size=rows // 20).repeat(20)


def width(X, **timing):
    return PSNE(max_iter=1).fit(X, **{"time": "rows", **timing}).smoothing_


def test_smoothing_finds_what_single_bins_hide(method):
    X, labels = recording(600)
    model = method() if method is PSNE else method(preprocess="lognorm")
    plain = bench.held_out(model.fit_transform(X), labels)
    assert bench.held_out(model.fit_transform(X, time="rows"), labels) > plain + 0.1


def test_the_width_follows_the_pace_and_is_none_where_neighbors_say_little():
    (fast, _), (slow, _), rng = recording(800), recording(800, 0.02), np.random.default_rng(0)
    assert 1 <= width(fast) < width(slow) / 2
    assert width(fast, time=0.02 * np.arange(800)) == pytest.approx(0.02 * width(fast))
    assert width(fast, time=pd.date_range("2020", periods=800, freq="min", tz="UTC")) == 60 * width(fast)
    assert width(rng.permutation(fast)) == width(rng.poisson(1, (800, 20))) == 0
    # A slow drift lies under stimuli that change with every sample.
    drift, stimuli = np.linspace(1, 1.5, 800)[:, None], rng.gamma(2, size=(5, 20))
    assert width(rng.poisson(drift * stimuli[rng.integers(5, size=800)])) == 0
    assert width(fast + 0.25) == 0


def test_counts_are_smoothed_by_a_gaussian_within_their_track_in_any_order():
    X, track = recording(200)[0], np.arange(200) // 50
    model = TSNE(smoothing=2, metric="poisson", max_iter=1)
    latent = model.fit(X, track=track).latent_

    def smoothed(values):
        return gaussian_filter1d(values.reshape(4, 50, -1), 2, axis=1, mode="constant", truncate=3)

    expected = (smoothed(X) / smoothed(np.ones(200))).reshape(200, 20)
    assert_allclose(latent, 2 * 2 * np.sqrt(np.pi) * expected, rtol=0.01)
    order = np.random.default_rng(0).permutation(200)
    assert_array_equal(
        model.fit(sp.csr_matrix(X[order]), time=order % 50, track=track[order]).latent_, latent[order]
    )


def test_every_front_end_gives_one_map_and_places_new_samples_alike(command, tmp_path):
    (X, _labels), track = recording(300), np.array(list("cab")).repeat(100)
    timing = pd.DataFrame({"t": np.arange(300) % 100 / 10, "trial": track})
    table = pd.DataFrame(X).add_prefix("n").join(timing)
    table.to_csv(tmp_path / "bins.csv", index=False)
    options = ["--time", "t", "--track", "trial"]
    said = command("psne", "bins.csv", *options, "-o", "map.h5ad", "--save-model", "model").stderr
    assert "3 tracks in steps of 0.1; the counts are smoothed" in " ".join(said.split())
    stored, model = anndata.read_h5ad(tmp_path / "map.h5ad"), PSNE().fit(table, time="t", track="trial")
    assert_array_equal(stored.obsm["X_psne"], model.embedding_)
    again = nembed.tl.psne(stored, copy=True, **stored.uns["psne"]["params"])
    assert_array_equal(again.obsm["X_psne"], model.embedding_)

    command("transform", "model", "bins.csv", *options, "-o", "placed.npy")
    assert_array_equal(np.load(tmp_path / "placed.npy"), model.embedding_)
    loaded, query = nembed.load(tmp_path / "model"), stored[:100].copy()
    assert_array_equal(loaded.transform(X[:100], time=timing["t"][:100]), model.embedding_[:100])
    nembed.tl.ingest(query, stored)
    assert_array_equal(query.obsm["X_psne"], model.embedding_[:100])
    with pytest.raises(ValueError, match="smoothed in time; give the time"):
        loaded.transform(X)
    with pytest.raises(ValueError, match="fit it again"):
        loaded.update(X)


def test_neighbors_in_time_raise_neither_false_alarms_nor_the_confidence():
    X, labels = overlapping(1600)
    model = PSNE(max_iter=1).fit(X[:800], time="rows").set_labels(labels[:800])
    placed = model.place(X[800:], time="rows")
    assert placed.is_novel.mean() < 0.12
    assert placed.confidence["label"].mean() < 0.4


def test_scores_hold_out_blocks_or_tracks(command, tmp_path):
    X, labels = overlapping(800)
    Y, numbers = PSNE().fit_transform(X), labels + 0.5
    assert nembed.quality(X, Y, labels)["label_accuracy"] > 0.6
    blocks = nembed.quality(X, Y, labels, time="rows")["label_accuracy"]
    assert blocks == pytest.approx(bench.held_out(Y, labels), abs=0.02)
    assert blocks < 0.4
    assert nembed.quality(X, Y, labels, track=np.arange(800) // 20)["label_accuracy"] < 0.4
    errors = cross_val_score(
        KNeighborsRegressor(10), Y, numbers, cv=KFold(5), scoring="neg_mean_squared_error"
    )
    found = nembed.quality(X, Y, numbers, time="rows")["label_r2"]
    assert found == pytest.approx(1 + errors.mean() / numbers.var())

    for name, values in [("X", X), ("Y", Y)]:
        np.save(tmp_path / name, values)
    np.savetxt(tmp_path / "labels.txt", labels, "%d")
    scores = json.loads(
        command("score", "X.npy", "Y.npy", "--labels", "labels.txt", "--time", "rows", "--json").stdout
    )
    assert (scores["label_accuracy"], scores["held_out"]) == (blocks, "time (5 blocks)")


def test_the_summary_holds_out_blocks_only_where_consecutive_rows_are_neighbors(draw, command, tmp_path):
    def summary(X, labels):
        np.save(tmp_path / "X", X)
        np.savetxt(tmp_path / "labels.txt", labels, "%d")
        said = " ".join(command("umap", "X.npy", "--labels", "labels.txt", "-o", "Y.npy").stderr.split())
        return float(re.search(r"label accuracy ([\d.]+)", said)[1]), "held-out blocks of rows" in said

    accuracy, holds_out = summary(*overlapping(800))
    assert holds_out
    assert accuracy < 0.4
    # These rows are sorted by a finer class than their label.
    X, kinds = draw(400)
    assert summary(X[np.argsort(kinds)], np.sort(kinds) // 3) == (1, False)
    # Each label of a curve lies in one block, which must not be held out whole.
    accuracy, holds_out = summary(np.linspace(0, 1, 500)[:, None] ** [1, 2], np.arange(500) // 100)
    assert holds_out
    assert accuracy > 0.7


def test_figures_draw_each_tracks_path(command, tmp_path):
    Y, track = np.array([[0, 0], [5, 5], [1, 0], [6, 5], [2, 1], [7, 7.0]]), list("ababab")

    def paths(svg):
        group = re.search(r"stroke-opacity=.*?</g>", svg)
        lines = re.findall(r'points="(.*?)"', group[0]) if group else []
        return [
            np.sign(np.diff([float(point.split(",")[0]) for point in line.split()])).tolist()
            for line in lines
        ]

    assert paths(nembed.plot(Y).render("svg").decode()) == []
    assert paths(nembed.plot(Y, time=[3, 1, 2, 2, 1, 3], track=track).render("svg").decode()) == [
        [-1, -1],
        [1, 1],
    ]
    pd.DataFrame(Y, columns=["x", "y"]).assign(trial=track).to_csv(tmp_path / "map.csv", index=False)
    command("plot", "map.csv", "--track", "trial", "-o", "map.svg")
    assert paths((tmp_path / "map.svg").read_text("utf-8")) == [[1, 1], [1, 1]]
    X = recording(60)[0]
    model = UMAP(preprocess="lognorm", smoothing=1).fit(X, time="rows")
    assert sum(map(len, paths(nembed.plot(model, X=X, color=0).render("svg").decode()))) == 59


@pytest.mark.parametrize(
    ("settings", "timing", "problem"),
    [
        ({}, {"time": np.arange(200) % 100}, "is 0 for two samples of one track; give track"),
        ({}, {"time": np.r_[np.nan, 1:200]}, "time has no value for 1 of"),
        ({}, {"time": ["noon"] * 200}, "time takes numbers"),
        ({}, {"time": [1, 2]}, "2 values for 200 samples"),
        ({}, {"time": True}, "time takes a value for each sample, not True"),
        ({}, {"batch": 3}, "batch takes a value for each sample, not 3"),
        ({}, {"time": "when"}, "no column 'when'"),
        ({}, {"track": [None] + ["a"] * 199}, "track has no value for 1 of"),
        ({}, {"track": np.linspace(0, 1, 200)}, "holds measurements"),
        ({"smoothing": 1}, {}, "no effect without time"),
        ({"smoothing": -1}, {"time": "rows"}, "smoothing must"),
    ],
)
def test_mistakes_name_their_cause(settings, timing, problem, counts):
    with pytest.raises(ValueError, match=problem):
        PSNE(**settings).fit(counts, **timing)


@pytest.mark.parametrize(("name", "least"), [("spikes_head_direction", 0.51), ("spikes_reach_bins", 0.8)])
def test_real_recordings_are_decoded_in_held_out_time(name, least, real):
    real(name)
    counts, labels = bench.inputs.real(name)
    assert bench.held_out(PSNE().fit_transform(counts, time="rows"), labels) >= least


def test_a_slow_drift_of_noise_is_no_cluster_but_two_states_are():
    rng, order = np.random.default_rng(0), np.random.default_rng(1).permutation(600)
    drift = np.lib.stride_tricks.sliding_window_view(rng.normal(size=(609, 30)), 10, axis=0).mean(axis=2)
    states = np.arange(600) // 150 % 2

    def clusters(values, **timing):
        return nembed.TSNE(max_iter=1).fit(values[order], **timing).cluster(level="fine")

    assert clusters(drift).max() > 5
    assert clusters(drift, time=order).max() == 0
    found = clusters(drift + 0.5 * states[:, None], time=order)
    assert np.array_equal(found == found[0], states[order] == states[order][0])


def test_bins_that_overlap_are_smoothed_beyond_the_next_which_predicts_them_best():
    sums = recording(808, 0.05)[0].cumsum(axis=0)
    assert width(sums[8:] - sums[:-8]) >= 2
