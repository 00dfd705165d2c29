"""What labels mean for scores, models and colors, in Python and in the command alike."""

import base64
import json
import re
import zlib

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor
from test_figures import GRAY, colors, texts

import nembed

STORED = {"B": "#aa1111", "NK": "#11aa11", "T": "#1111aa"}


def test_a_measurement_gets_the_r2_of_scikit_learns_neighbors(command, tmp_path):
    table = load_diabetes(as_frame=True, scaled=False).frame.assign(site=list("ns") * 221)
    table.to_csv(tmp_path / "t.csv", index=False)
    labels = ["--labels", "target", "--labels", "site"]
    summary = command("umap", "t.csv", *labels, "-o", "map.npy", "--plot", "map.html").stderr
    Y, y = np.load(tmp_path / "map.npy"), table["target"].to_numpy()
    expected = r2_score(y, y[KNeighborsRegressor(10).fit(Y, y).kneighbors()[1]].mean(axis=1))
    assert f"label R² {expected:.3f} (target" in summary
    assert re.findall(r"label accuracy \S+ \((\w+)", summary) == ["site"]
    assert '["label_r2",' in (tmp_path / "map.html").read_text(encoding="utf-8")
    scores = json.loads(command("score", "t.csv", "map.npy", *labels, "--json").stdout)
    assert scores["label_r2"] == pytest.approx(expected)
    for given in (y, y.astype(int), y / 7, y.astype(object)):
        scores = nembed.quality(table.iloc[:, :10], Y, given)
        assert "label_accuracy" not in scores
        assert scores["label_r2"] == pytest.approx(expected)
    assert "label_r2" in nembed.compare(table.iloc[:80, :10], y[:80], sizes=[])[0]
    command("compare", "t.csv", *labels, "--subsample", 80, "--draws", 1, "--format", "svg", "--out", "study")
    assert {"label_r2", "label_accuracy"} <= set(pd.read_csv(tmp_path / "study" / "table.csv"))


def spellings(codes):
    """The same classes, with no label where a code is -1."""
    known = codes >= 0
    yield from (codes, codes.astype(float), codes.astype(str), codes.astype(float).astype(str))
    yield from (pd.Categorical(codes), pd.Categorical(codes.astype(float)), pd.Categorical(codes.astype(str)))
    yield from (
        np.where(known, codes, np.nan),
        np.where(known, codes, None),
        pd.Series(codes, dtype="Int64").where(known),
    )
    yield from (np.where(known, codes.astype(str), word) for word in ("", "NA", "nan"))


def test_no_label_means_the_same_in_every_spelling(counts, labels):
    codes = np.where(np.arange(len(labels)) % 3 == 0, labels, -1)
    model = nembed.UMAP(n_epochs=30).fit(counts)
    guided = nembed.UMAP(n_epochs=30).fit_transform(counts, codes)
    markers = list(nembed.explain(counts, codes).values())
    assert len(markers) == 4
    for given in spellings(codes):
        assert nembed.quality(counts, model.embedding_, given)["label_accuracy"] == 1
        assert list(nembed.explain(counts, given).values()) == markers
        assert np.array_equal(nembed.UMAP(n_epochs=30).fit_transform(counts, given), guided)
        assert np.array_equal(model.set_labels(given).transfer_labels(counts)[0].astype(float), labels)
        (shown,) = colors(nembed.plot(np.c_[np.arange(len(codes)), codes], given).render("svg"))
        assert [color == GRAY for color in shown] == (codes == -1).tolist()


def test_minus_one_and_plus_one_are_two_classes(counts, labels):
    signs = np.where(labels < 2, -1, 1)
    model = nembed.UMAP(n_epochs=30).fit(counts, signs)
    assert np.array_equal(model.embedding_, nembed.UMAP(n_epochs=30).fit_transform(counts, signs + 1))
    assert np.array_equal(model.set_labels(signs).transfer_labels(counts)[0], signs)


def test_the_commands_model_does_not_predict_no_label(counts, labels, command, tmp_path):
    table = pd.DataFrame(counts).add_prefix("g")
    table.to_csv(tmp_path / "new.csv", index=False)
    table.assign(kind=np.where(np.arange(200) % 5 == 0, labels, -1)).to_csv(tmp_path / "t.csv", index=False)
    summary = command("umap", "t.csv", "--supervise", "kind", "--save-model", "model").stderr
    assert "label accuracy 1.000 (kind), not counting 160 samples without a label" in summary
    command("transform", "model", "new.csv", "-o", "placed.csv")
    assert (pd.read_csv(tmp_path / "placed.csv")["predicted_kind"] == labels).mean() > 0.95


@pytest.fixture
def cells():
    """Cell i lies at x = i. The categories are not in natural order, and the first has no cell."""
    kinds = pd.Categorical(["B", "NK", "T"] * 20, ["unused", "T", "B", "NK"])
    obs = pd.DataFrame({"kind": kinds, "site": pd.Categorical(list("ns") * 30)}).rename("c{}".format)
    X = np.random.default_rng(0).poisson(1 + 5 * (np.arange(12) % 3 == np.arange(60)[:, None] % 3))
    adata = anndata.AnnData(X.astype("f4"), obs, obsm={"X_umap": np.c_[np.arange(60.0), np.zeros(60)]})
    adata.uns["kind_colors"] = np.array(["black", "#1111aaff", STORED["B"], STORED["NK"]])
    return adata


def page_colors(page):
    """Each class's color in the page's first column of classes."""
    for blob in re.findall(r'class="blob"[^>]*>([^< ]*)', page):
        data = zlib.decompress(base64.b64decode(blob))
        if data.startswith(b"{"):
            column = json.loads(data)
            return dict(zip(column["classes"], column["colors"], strict=True))


def test_classes_keep_the_colors_that_their_anndata_stores(cells, command, tmp_path):
    expected = [[STORED[kind] for kind in cells.obs["kind"]]]
    picture = nembed.plot("X_umap", "kind", X=cells)
    assert colors(picture.render("svg")) == expected
    assert page_colors(picture.render("html").decode()) == STORED
    part = cells[cells.obs["kind"] != "T"]
    assert set(colors(nembed.plot("X_umap", X=part, color="kind").render("svg"))[0]) == {"#aa1111", "#11aa11"}
    assert not set(colors(nembed.plot("X_umap", "kind", X=cells, palette="set1").render("svg"))[0]) & set(
        expected[0]
    )

    cells.write_h5ad(tmp_path / "t.h5ad")
    cells.write_zarr(tmp_path / "t.zarr")
    for name in ("t.h5ad", "t.zarr"):
        command("plot", name, "-o", "a.svg", "-o", "a.html")
        assert colors((tmp_path / "a.svg").read_bytes()) == expected
        assert page_colors((tmp_path / "a.html").read_text(encoding="utf-8")) == STORED
    command("umap", "t.h5ad", "--where", "kind=B,T", "-o", "map.csv", "--plot", "a.svg")
    command("plot", "map.csv", "--data", "t.h5ad", "-o", "b.svg")
    for name in ("a.svg", "b.svg"):
        assert set(colors((tmp_path / name).read_bytes())[0]) == {"#aa1111", "#1111aa"}


def test_the_users_colors_go_by_the_names_of_the_classes(cells, command, tmp_path):
    cells.write_h5ad(tmp_path / "t.h5ad")
    expected = [["#008080", STORED["NK"], "#ff0000"] * 20]
    tables = [
        "T,red\nB,#008080\n",
        "kind;color\r\nB;teal\r\nother;blue\r\nT;#F00\r\n",
        ",kind,color\n0,T,r\n1,B,teal\n",
    ]
    for number, table in enumerate(tables):
        (tmp_path / f"Colors{number}.csv").write_text(table)
    for palette in ("T=red,B=teal", "Colors0.csv", "Colors1.csv", "Colors2.csv"):
        command("plot", "t.h5ad", "--palette", palette, "-o", "a.svg")
        assert colors((tmp_path / "a.svg").read_bytes()) == expected
    named = {"T": (1.0, 0.0, 0.0), "B": "teal"}
    for palette in (named, pd.Series(named), tmp_path / "Colors0.csv"):
        assert colors(nembed.plot("X_umap", "kind", X=cells, palette=palette).render("svg")) == expected
    numbered = nembed.plot(cells.obsm["X_umap"], np.arange(60) % 3 - 1, palette={-1: "black", 1.0: "red"})
    assert colors(numbered.render("svg"))[0][:3:2] == ["#000000", "#ff0000"]
    with pytest.raises(ValueError, match="the classes are T, B, NK"):
        nembed.plot("X_umap", "kind", X=cells, palette={"b": "red"})
    assert (
        "this is an input"
        in command(
            "umap", "t.h5ad", "--palette", "Colors0.csv", "-o", "Colors0.csv", "--plot", "a.svg", status=2
        ).stderr
    )


def test_a_split_dot_plot_has_a_row_for_each_group_in_each_class(cells):
    shown = texts(nembed.dot_plot(cells, "kind", split="site").render("svg"))
    assert [text for text in shown if " / " in text][1:] == [
        f"{kind} / {site}" for kind in ("T", "B", "NK") for site in "ns"
    ]


def test_python_refuses_what_has_no_effect(cells, counts, labels):
    for call, name in [
        (lambda: nembed.UMAP(dens_lambda=5).fit(counts), "dens_lambda"),
        (lambda: nembed.tl.psne(cells, dens_frac=0.5), "dens_frac"),
        (lambda: nembed.UMAP(target_weight=0.9).fit(counts), "target_weight"),
        (lambda: nembed.TSNE(target_metric="l2").fit(counts, labels), "target_metric"),
        (lambda: nembed.plot("X_umap", X=cells, xlim=(0, 9), interactive=True), "xlim"),
        (lambda: nembed.plot("X_umap", "kind", X=cells, limits=(0, 1)), "limits"),
    ]:
        with pytest.raises(ValueError, match=f"{name} has no effect"):
            call()
    picture = nembed.plot("X_umap", X=cells, size=4)
    assert picture._repr_html_() is None
    with pytest.warns(nembed.NembedWarning, match="size has no effect on the interactive page"):
        picture.render("html")
