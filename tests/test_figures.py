"""Figures of features and labels, through Python and through the command."""

import subprocess
from xml.etree import ElementTree

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nembed

SVG = "{http://www.w3.org/2000/svg}"
GRAY = "#cfd2d6"


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def colors(svg):
    """Each panel's colors, from left to right."""
    panels = ElementTree.fromstring(svg).iter(f"{SVG}g")
    return [
        [dot.get("fill") for dot in sorted(panel, key=lambda dot: float(dot.get("cx")))] for panel in panels
    ]


@pytest.fixture
def cells():
    """Cell i lies at x = i. Every second cell is a copy of the one before it at three times the depth."""
    rng = np.random.default_rng(0)
    rates = np.where(np.arange(120) % 3 == np.arange(30)[:, None] % 3, 6.0, 0.3)
    counts = np.repeat(rng.poisson(rates), 2, axis=0) * np.tile([1, 3], 30)[:, None]
    obs = pd.DataFrame(
        {"kind": pd.Categorical(list("AABBCC") * 10), "donor": pd.Categorical(["x"] * 20 + ["y"] * 40)},
        index=[f"c{row}" for row in range(60)],
    )
    var = pd.DataFrame(index=[f"g{col}" for col in range(120)])
    positions = np.c_[np.arange(60), rng.normal(size=60)].astype(np.float32)
    return anndata.AnnData(sparse.csr_matrix(counts, dtype=np.float32), obs, var, obsm={"X_umap": positions})


def test_counts_are_normalized_for_depth_and_zeros_are_gray(cells):
    (shown,) = colors(nembed.plot("X_umap", X=cells, color="g0").render("svg"))
    assert shown[::2] == shown[1::2]
    assert len(set(shown)) > 5
    assert [color == GRAY for color in shown] == (cells.X[:, 0].toarray().ravel() == 0).tolist()


def test_whole_measurements_are_not_taken_for_counts():
    table = pd.DataFrame({"year": np.arange(1961, 2021), "age": np.arange(60) % 40 + 20})
    shown = texts(nembed.plot(table.to_numpy(), X=table, color="year", axes="none").render("svg"))
    assert shown == ["year", "1970", "1980", "1990", "2000", "2010", "2020"]


def test_intensities_are_on_the_arcsinh_scale_of_their_map():
    X = np.random.default_rng(0).lognormal(3, 2, size=(80, 4))
    model = nembed.UMAP(preprocess="arcsinh", cofactor=150, n_epochs=10).fit(X)
    scaled = nembed.plot(model.embedding_, X=np.arcsinh(X / 150), color=2)
    assert colors(nembed.plot(model, X=X, color=2).render("svg")) == colors(scaled.render("svg"))


def test_the_command_draws_an_h5ad_as_python_does(cells, tmp_path):
    cells.write_h5ad(tmp_path / "cells.h5ad")
    line = (
        "nembed plot cells.h5ad --color g0,kind --split donor --size 6x5 --point-size 4 "
        "--palette teal,red,magma --limits 0,p90 --xlim -5,40 --axes frame -o map.svg -o map.html"
    )
    subprocess.run(line.split(), cwd=tmp_path, check=True)
    subprocess.run(["nembed", "plot", "cells.h5ad", "--dot-plot", "dots.svg"], cwd=tmp_path, check=True)
    look = {"size": (6, 5), "point_size": 4, "limits": (0, "p90"), "xlim": (-5, 40), "axes": "frame"}
    picture = nembed.plot(
        "X_umap", X=cells, color=["g0", "kind"], split="donor", palette=["teal", "red", "magma"], **look
    )
    assert picture.render("svg") == (tmp_path / "map.svg").read_bytes()
    assert [len(panel) for panel in colors(picture.render("svg"))] == [41] * 4
    assert nembed.dot_plot(cells, "kind").render("svg") == (tmp_path / "dots.svg").read_bytes()
    assert '"total":120' in (tmp_path / "map.html").read_text(encoding="utf-8")


def test_a_dot_plot_shows_the_shares_that_numpy_finds(cells, tmp_path):
    picture = nembed.dot_plot(cells, cells.obs["kind"], tmp_path / "dots.pdf", features=["g1", "g0"])
    assert (tmp_path / "dots.pdf").read_bytes().startswith(b"%PDF")
    circles = ElementTree.fromstring(picture.render("svg")).iter(f"{SVG}circle")
    radii = np.array([float(circle.get("r")) for circle in circles])
    shares = (cells.to_df()[["g1", "g0"]] > 0).groupby(cells.obs["kind"], observed=True).mean()
    # The legend's first dot is a share of 1.
    np.testing.assert_allclose((radii[:6] / radii[6]) ** 2, shares.to_numpy().ravel(), atol=0.005)


def test_arrays_color_and_split_and_minus_one_is_gray(cells):
    Y, clusters = cells.obsm["X_umap"], np.arange(60) % 3 - 1
    (shown,) = colors(nembed.plot(Y, color=clusters).render("svg"))
    assert [color == GRAY for color in shown] == (clusters == -1).tolist()
    assert GRAY not in colors(nembed.plot(Y, clusters, as_numbers="label").render("svg"))[0]
    assert len(colors(nembed.plot(Y, split=clusters).render("svg"))) == 3
    assert len(colors(nembed.plot({"a": Y, "b": -Y}, X=cells, color=["g0", "g1"]).render("svg"))) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"color": "g1000"}, 'no label or feature is called "g1000"'),
        ({"size": (800, 600)}, "size must be"),
        ({"limits": (3, 1)}, "limits must be"),
        ({"color": "g0", "feature_names": ["g0"]}, "1 feature names for 120"),
    ],
)
def test_a_mistake_is_reported_by_the_call_that_makes_it(cells, options, cause):
    with pytest.raises(ValueError, match=cause):
        nembed.plot("X_umap", X=cells, **options)


def test_counts_can_be_colored_by_their_depth(cells):
    by_name, by_values = ("depth", np.ravel(cells.X.sum(axis=1)))
    Y = np.c_[np.arange(60.0), np.zeros(60)]
    assert colors(nembed.plot(Y, X=cells, color=by_name).render("svg")) == colors(
        nembed.plot(Y, color=by_values, as_numbers="color").render("svg")
    )


def tiles(svg):
    """The gray level of each cell of a heatmap."""
    squares = ElementTree.fromstring(svg).iter(f"{SVG}polygon")
    return [int(square.get("fill")[1:3], 16) / 255 for square in squares if square.get("stroke") == "#ffffff"]


def test_a_heatmap_has_each_groups_median_between_the_percentiles(command, tmp_path):
    rng, gates = np.random.default_rng(0), np.repeat(["B", "T", "NK"], 200)
    events = pd.DataFrame(rng.normal(size=(600, 3)), columns=["CD19", "CD3", "noise"])
    events["CD19"] += 6 * (gates == "B")
    # A third of the NK cells would raise their mean, and leave their median.
    events["CD3"] += 6 * (gates == "T") + 6 * (np.arange(600) >= 540)
    low, high = events.quantile(0.01), events.quantile(0.99)
    expected = ((events.groupby(gates).median() - low) / (high - low)).to_numpy().ravel()
    svg = nembed.heatmap(events, gates, palette="#000000,#ffffff").render("svg")
    bar = nembed.plot(np.c_[0:11, 0:11], np.r_[0, expected, 1] + 0.5, palette="#000000,#ffffff").render("svg")
    assert tiles(svg) == pytest.approx([int(own[1:3], 16) / 255 for own in colors(bar)[0][1:-1]], abs=0.015)
    assert {"B", "T", "NK", "CD19", "CD3", "noise"} < set(texts(svg))

    events.assign(gate=gates).to_csv(tmp_path / "events.csv", index=False)
    command("umap", "events.csv", "--heatmap", "a.svg", "--heatmap", "a.pdf", "--palette", "#000000,#ffffff")
    assert tiles((tmp_path / "a.svg").read_bytes()) == tiles(svg)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_heatmap_of_many_features_shows_the_markers(cells):
    shown = [text for text in texts(nembed.heatmap(cells, "kind").render("svg")) if text[0] == "g"]
    assert [int(gene[1:]) % 3 for gene in shown] == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_names_replace_the_clusters_and_are_written_on_the_map(counts, tmp_path):
    model = nembed.PSNE().fit(counts)
    clusters, names = model.cluster(), {0: "B cells", 1: "T & NK", 3: "T & NK"}
    svg = nembed.plot(model, clusters, names=names).render("svg")
    # A name stands in the legend, and with its halo on the map. A cluster without one keeps its number.
    assert texts(svg).count("B cells") == texts(svg).count("T & NK") == 3
    assert len(set(colors(svg)[0])) == 3
    series = pd.Series(names)
    series.to_csv(tmp_path / "headless.csv", header=False)
    series.rename_axis("cluster").rename("type").to_csv(tmp_path / "names.csv")
    for given in (series, series.to_frame("type"), tmp_path / "headless.csv", str(tmp_path / "names.csv")):
        assert nembed.plot(model, clusters, names=given).render("svg") == svg
    assert texts(nembed.plot(model, names=names).render("svg")).count("B cells") == 3
    assert "B cells" in texts(nembed.heatmap(counts, clusters, names=names).render("svg"))
    with pytest.raises(ValueError, match="has names for 7, but the classes of label are 0, 1, 2, 3"):
        nembed.plot(model.embedding_, clusters, names={7: "B cells"})


def test_the_command_adds_names_to_the_map_and_the_model(counts, command, tmp_path):
    np.save(tmp_path / "counts.npy", counts)
    (tmp_path / "names.csv").write_text("cluster,type\n0,B cells\n1,T cells\n2,T cells\n9,mast cells\n")
    fit = ["psne", "counts.npy", "--names", "names.csv", "-o", "map.csv"]
    assert "there are no clusters" in command(*fit, status=2).stderr
    summary = command(*fit, "--cluster", "--save-model", "model").stderr
    assert "no name is given for cluster 3; names are given for cluster 9, which no sample has" in summary
    rows = pd.read_csv(tmp_path / "map.csv")
    assert list(rows["type"]) == [["B cells", "T cells", "T cells", "3"][own] for own in rows.cluster]
    assert list(nembed.load(tmp_path / "model").place(counts).labels["type"]) == list(rows["type"])
    command("plot", "map.csv", "--names", "names.csv", "-o", "map.svg")
    assert texts((tmp_path / "map.svg").read_bytes()).count("T cells") == 3
    (tmp_path / "names.csv").write_text("cluster,type\n0,B cells\n0,T cells\n")
    assert "--names has two names" in command(*fit, "--cluster", status=2).stderr


def test_a_table_of_clusters_names_each_of_its_levels(command, tmp_path):
    fine = np.arange(60) % 6
    levels = {
        "cluster_coarse": fine // 3,
        "cluster": np.array([0, 0, 1, 2, 2, 3])[fine],
        "cluster_fine": fine,
    }
    rows = pd.DataFrame({"x": 9 * fine + np.linspace(0, 1, 60), "y": fine % 2 * 20.0, **levels})
    rows.to_csv(tmp_path / "map.csv", index=False)
    table = pd.DataFrame({"level": np.repeat(["coarse", "default", "fine"], [2, 4, 6])})
    table["cluster"], table["size"] = table.groupby("level").cumcount(), 10
    table["name"] = ["lymphoid", "myeloid", "T", "B", None, "DC", "naive", *[None] * 5]
    table.to_csv(tmp_path / "clusters.csv", index=False)
    names = set(table.name.dropna())
    for color, expected in [([], {"T", "B", "DC"}), (["--color", "cluster_coarse"], {"lymphoid", "myeloid"})]:
        command("plot", "map.csv", "--names", "clusters.csv", *color, "-o", "map.svg")
        assert names & set(texts((tmp_path / "map.svg").read_bytes())) == expected
    # Without a column's name, the number of its clusters tells the level.
    assert names & set(texts(nembed.plot(rows[["x", "y"]], fine, names=table).render("svg"))) == {"naive"}
    with pytest.raises(ValueError, match="there is no column cluster"):
        nembed.plot(rows[["x", "y"]], fine % 5, names=table)
