"""Scores, studies, rankings of features, and pictures."""

import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import nembed
from nembed import TSNE, UMAP

SCORES = [
    "neighbor_recall",
    "trustworthiness",
    "continuity",
    "distance_correlation",
    "distance_rank_correlation",
]


def test_a_perfect_map_scores_one_and_a_random_one_does_not():
    X, noise = np.random.default_rng(0).normal(size=(2, 300, 2))
    assert nembed.quality(X, 3 * X) == pytest.approx({**dict.fromkeys(SCORES, 1), "false_gaps": 0}, abs=1e-3)
    scores = nembed.quality(X, noise, X[:, 0] > 0)
    assert 0 <= scores.pop("false_gaps") <= 1
    assert list(scores) == [*SCORES, "label_accuracy"]
    assert list(scores.values()) == pytest.approx([0, 0.5, 0.5, 0, 0, 0.5], abs=0.1)


def test_labels_of_any_kind_and_missing_ones(counts, labels):
    Y, text = UMAP().fit_transform(counts), [None if i % 5 == 0 else "abcd"[i % 4] for i in range(200)]
    kinds = [labels, labels.tolist(), pd.Categorical(text), pd.Series(text, dtype="string"), text]
    kinds += [[label or np.nan for label in text], np.where(np.arange(200) % 5, labels, np.nan)]
    assert [nembed.quality(counts, Y, kind)["label_accuracy"] for kind in kinds] == [1] * 7
    with pytest.raises(ValueError, match="3 labels for 200 samples"):
        nembed.quality(counts, Y, [1, 2, 3])
    with pytest.raises(TypeError, match="labels must be"):
        nembed.quality(counts, Y, "kind")
    with pytest.raises(ValueError, match="199 × 2"):
        nembed.quality(counts, Y[1:])


def test_neighbors_leave_out_the_sample_but_not_its_copy(counts):
    indices, distances = nembed.neighbors(np.vstack([counts, counts[:1]]), 3)
    assert (indices[0, 0], indices[200, 0], distances[0, 0]) == (200, 0, 0)
    assert not (indices == np.arange(201)[:, None]).any()
    with pytest.raises(ValueError, match="from 1 to 199"):
        nembed.neighbors(counts, 200)


def test_an_informative_start_is_more_reproducible():
    strips = np.random.default_rng(0).uniform(size=(3, 600, 2)) * [3, 1]
    informed, random = (
        np.mean([nembed.reproducibility(TSNE(init=init), X, [300])[300] for X in strips])
        for init in ("pca", "random")
    )
    assert informed > max(0.85, random)
    assert list(nembed.reproducibility(UMAP(), strips[0], [150, 50], draws=1)) == [50, 150]


def test_compare_is_a_table_with_maps(counts, labels):
    comparison = nembed.compare(counts, labels, sizes=[50], draws=1)
    table = pd.DataFrame(comparison)
    assert list(table.method) == ["t-SNE"] * 3 + ["UMAP"] * 3 + ["p-SNE"] * 3
    assert list(table.start) == ["random", "pca", "pca"] * 3
    assert list(table.global_strength) == [0, 0, 0.15] * 3
    assert (table.deviance_explained > 0.2).all()
    assert table.reproducibility.between(0, 1).all()
    direct = nembed.quality(counts, comparison.maps[3], labels, preprocess="lognorm", pca=50)
    assert direct == pytest.approx({name: comparison[3][name] for name in direct})
    assert len(repr(comparison).splitlines()) == comparison._repr_html_().count("<tr>") + 1 == 11
    assert b"UMAP, PCA start" in nembed.plot(comparison, labels, X=counts).render("svg")
    assert b"<script" in nembed.plot(comparison, labels, X=counts).render("html")
    assert "deviance_explained" not in nembed.compare(counts - 0.5, sizes=[])[0]


def test_a_figure_keeps_labels_as_text_and_in_their_order(counts, labels, tmp_path):
    classes = ["细胞", "</script>", "a & b", "=1+1"]
    column = pd.Series(pd.Categorical.from_codes(labels, classes), name="cell type")
    picture = nembed.plot(counts[:, :2], column, tmp_path / "map.svg", title="My map")
    texts = [
        text.text for text in ElementTree.parse(tmp_path / "map.svg").iter("{http://www.w3.org/2000/svg}text")
    ]
    assert [text for text in texts if text in classes] == classes
    assert {"cell type", "My map"} <= set(texts)
    png, size = picture._repr_png_()
    assert (png[:4], picture._repr_html_()) == (b"\x89PNG", None)
    assert 300 < size["width"] < 1200


def test_a_page_shows_itself_in_a_notebook(counts, labels, tmp_path):
    frame = pd.DataFrame(counts).add_prefix("gene")
    model = nembed.PSNE(perplexity=20).fit(frame)
    columns = {"kind": labels, "depth": counts.sum(1), "name": ["</script>"] * 200}
    picture = nembed.plot(model, columns, tmp_path / "map.html", X=frame, novelty=model.novelty(frame))
    page = (tmp_path / "map.html").read_text(encoding="utf-8")
    assert html.unescape(re.search(r'srcdoc="([^"]*)"', picture._repr_html_())[1]) == page
    assert picture._repr_png_() is None
    assert len(page) > len(nembed.plot(model, columns).render("html")) + 5000


def test_mistakes_in_a_plot_are_reported_at_once(counts, tmp_path):
    Y = counts[:, :2]
    with pytest.raises(ValueError, match="3 labels"):
        nembed.plot(Y, [1, 2, 3])
    with pytest.raises(ValueError, match="5 rows in X"):
        nembed.plot(Y, X=counts[:5])
    with pytest.raises(ValueError, match="png, svg, pdf or html"):
        nembed.plot(Y, path=tmp_path / "map.jpg")
    with pytest.raises(ValueError, match="finite"):
        nembed.plot(Y * np.nan, path=tmp_path / "map.png")
    assert list(tmp_path.iterdir()) == []
