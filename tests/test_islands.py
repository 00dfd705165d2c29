"""Default maps keep a continuum whole and groups apart, and the false gaps score tells when one does not."""

import numpy as np
import pytest
import shapes
from shapes import evenness, islands

import nembed
import nembed.reference


@pytest.mark.parametrize(
    ("shape", "samples"), [("sheet", 3000), ("disc", 1500), ("ring", 1000), ("strip", 1000)]
)
def test_an_even_shape_is_one_even_island(shape, samples):
    layout = nembed.PSNE().fit_transform(shapes.even(shape, samples))
    assert islands(layout) == 1
    assert evenness(layout) >= 0.9


@pytest.mark.parametrize("sizes", [[60] * 10, [250] * 6, [1200] * 3, [2500, 800, 400, 150, 60], [2000]])
def test_separate_groups_are_as_many_islands(sizes):
    assert islands(nembed.PSNE().fit_transform(shapes.groups(sizes)[0])) == len(sizes)


@pytest.mark.parametrize("method", [nembed.PSNE, nembed.TSNE, nembed.UMAP])
def test_the_global_term_orders_groups_and_outliers_do_not_shrink_them(method):
    rng, labels = np.random.default_rng(0), np.arange(1500) % 10
    logs = rng.normal(size=(10, 2)) @ rng.normal(0, 0.5, (2, 200)) + rng.normal(0, 0.25, (10, 200))
    counts = rng.poisson(2 * np.exp(logs[labels])).astype(np.float32)

    def mapped(values, strength):
        return method(preprocess="auto", init="random", global_strength=strength).fit_transform(values)

    plain, ordered = (nembed.quality(counts, mapped(counts, strength)) for strength in (0, 0.15))
    assert ordered["distance_correlation"] > max(0.65, plain["distance_correlation"] + 0.15)
    assert ordered["neighbor_recall"] > plain["neighbor_recall"] - 0.03
    layout = mapped(np.vstack([counts, 1e4 * np.eye(200)[:3].repeat(4, axis=0) + counts[:12]]), 0.15)
    assert np.ptp(layout, axis=0).max() < 2 * np.ptp(layout[:1500], axis=0).max()


def test_a_small_group_keeps_its_area_beside_large_ones():
    sizes = [1000, 1000, 500, 120, 60, 30, 15]
    counts, labels = shapes.groups(sizes)
    layout = nembed.PSNE().fit_transform(counts)
    radii = np.array([layout[labels == group].std(axis=0).min() for group in range(len(sizes))])
    # An area in proportion to the size would give 1.
    assert (radii / radii[0] / np.sqrt(np.divide(sizes, sizes[0])) > 0.25).all()


def test_a_large_map_shakes_no_point_out_of_its_group():
    counts, labels = shapes.groups([8000] * 3)
    layout = nembed.PSNE().fit_transform(counts)
    for group in range(3):
        radii = np.linalg.norm(layout[labels == group] - layout[labels == group].mean(axis=0), axis=1)
        assert np.quantile(radii, 0.999) < 2.5 * np.median(radii)


def test_stray_counts_of_another_groups_marker_make_no_lumps():
    rng = np.random.default_rng(0)
    counts, labels = shapes.groups([600, 600])
    counts[:, 0] = rng.poisson(np.where(labels == 0, 0.7, 100))
    layout, has_it = nembed.PSNE().fit_transform(counts)[labels == 0], counts[labels == 0, 0] > 0
    assert nembed.quality(layout, layout, has_it)["label_accuracy"] < 0.8


def test_false_gaps_finds_a_torn_sheet_and_spares_true_groups():
    def gaps(counts, **settings):
        layout = nembed.PSNE(**settings).fit_transform(counts)
        return nembed.quality(counts, layout, metric="adjusted")["false_gaps"], islands(layout)

    sheet = shapes.even("sheet", 3000)
    (whole, _), (torn, pieces) = gaps(sheet), gaps(sheet, dof=1)
    assert pieces > 20
    assert torn > 0.1
    assert whole < 0.01
    apart, pieces = gaps(shapes.groups([250] * 6)[0])
    assert pieces == 6
    assert apart < 0.01


def test_false_gaps_counts_the_links_across_a_cut():
    """On a grid, the ten nearest reach two steps, so a cut is crossed by a known share of the links."""
    points = np.stack(np.meshgrid(np.arange(40.0), np.arange(40.0)), axis=-1).reshape(-1, 2)
    points += np.random.default_rng(0).normal(0, 1e-3, points.shape)
    side = points[:, 0] > 19.5
    crossing = side[nembed.neighbors(points, 10)[0]] != side[:, None]
    assert nembed.quality(points, points)["false_gaps"] == 0
    cut = points + np.outer(side, [30, 0])
    assert nembed.quality(points, cut)["false_gaps"] == pytest.approx(crossing.mean())


@pytest.mark.parametrize("groups", [3, 4])
def test_the_papers_demos_are_mapped_as_well_as_by_the_published_method(groups):
    draws = [shapes.demo(groups, seed) for seed in range(20)]

    def accuracy(embed):
        return np.mean([nembed.quality(X, embed(X), labels)["label_accuracy"] for X, labels in draws])

    published = nembed.reference.PSNE(n_components=2, verbose=False)
    assert accuracy(nembed.PSNE().fit_transform) >= accuracy(lambda X: published.fit_transform(X.T)) - 0.01


@pytest.mark.parametrize("method", [nembed.PSNE, nembed.TSNE, nembed.UMAP])
def test_new_samples_in_many_dimensions_lie_as_far_out_as_fitted_ones(method):
    if method is nembed.PSNE:
        X, labels = shapes.groups([750] * 3)
    else:
        rng = np.random.default_rng(0)
        labels = np.arange(2250) % 3
        X = rng.normal(size=(3, 200))[labels] + rng.normal(size=(2250, 200))
    new = np.arange(len(X)) % 5 == 0
    model = method().fit(X[~new])
    centers = np.array([np.median(model.embedding_[labels[~new] == kind], axis=0) for kind in range(3)])

    def radius(layout, kinds):
        return np.median(np.linalg.norm(layout - centers[kinds], axis=1))

    assert (
        0.85 <= radius(model.transform(X[new]), labels[new]) / radius(model.embedding_, labels[~new]) <= 1.1
    )
