"""What the command and `tl` store in an AnnData, and what scanpy and `tl` then make of it."""

import anndata
import mudata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import nembed
from nembed import NembedWarning, tl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
METHODS = ["psne", "tsne", "umap"]
CELLS, GENES = 300, 120


@pytest.fixture
def cells():
    """Counts of three types from two donors, who differ about as much as the types do."""
    rng = np.random.default_rng(0)
    kind, donor = np.arange(CELLS) % 3, np.arange(CELLS) % 2
    effects = rng.normal(0, 0.7, (3, GENES))[kind] + rng.normal(0, 0.5, (2, GENES))[donor]
    counts = rng.poisson(np.exp(rng.normal(0, 1, GENES) + effects)).astype("f4")
    obs = pd.DataFrame(
        {"kind": [f"t{code}" for code in kind], "donor": [f"d{9 + code}" for code in donor]},
        index=[f"c{row}" for row in range(CELLS)],
    )
    return anndata.AnnData(
        sp.csr_matrix(counts), obs, pd.DataFrame(index=[f"g{col}" for col in range(GENES)])
    )


def read(path):
    return anndata.read_zarr(path) if path.suffix == ".zarr" else anndata.read_h5ad(path)


def write(adata, path):
    (adata.write_zarr if path.suffix == ".zarr" else adata.write_h5ad)(path)
    return path


def assert_same(ours, theirs):
    if hasattr(ours, "keys"):
        assert sorted(ours) == sorted(theirs)
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif sp.issparse(ours):
        for part in ("indptr", "indices", "data"):
            assert_array_equal(getattr(ours, part), getattr(theirs, part), strict=True)
    else:
        assert_array_equal(ours, theirs, strict=True)


def assert_reproduced(adata, method, key=None):
    again = getattr(tl, method)(adata, key_added="again", copy=True, **adata.uns[key or method]["params"])
    assert_array_equal(again.obsm["again"], adata.obsm[key or f"X_{method}"])


def across(adata, key="connectivities"):
    """The share of a graph's edges that join two donors."""
    donors = adata.obs["donor"].to_numpy()[np.array(adata.obsp[key].nonzero())]
    return np.mean(donors[0] != donors[1])


def log_normalize(adata):
    adata.X = 300 * normalize(adata.X, "l1")
    sc.pp.log1p(adata)


def agreement(adata):
    return adjusted_rand_score(adata.obs["kind"], adata.obs["cluster"])


@pytest.mark.parametrize("suffix", [".h5ad", ".zarr"])
@pytest.mark.parametrize("method", METHODS)
def test_the_command_and_tl_store_the_same(method, suffix, cells, command, tmp_path):
    cells.var["highly_variable"] = np.arange(GENES) % 3 > 0
    cells.var_names = ["ERCC-00002", *cells.var_names[1:]]
    path = write(cells, tmp_path / f"cells{suffix}")
    command(method, path, "--batch", "donor", "-o", path)
    command("tsne", path, "--perplexity", "10,20", "-o", path)
    getattr(tl, method)(cells, batch_key="donor")
    tl.tsne(cells, perplexity=[10, 20], key_added="X_tsne_2" if method == "tsne" else None)
    ours, theirs = read(path), read(write(cells, tmp_path / f"theirs{suffix}"))
    for slot in ("obsm", "obsp", "uns"):
        assert_same(getattr(ours, slot), getattr(theirs, slot))
    assert across(ours, f"{method}_neighbors_connectivities") > 0.35 > 0.1 > across(ours)
    assert len(ours.uns[method]["params"]["features"]) == GENES - 1
    assert_reproduced(ours, method)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("psne", {"s_mode": "weight_exp", "weight_exp": 2, "max_iter": 30}),
        ("psne", {"use_momentum": False, "use_early_exaggeration": False, "random_state": None}),
        ("psne", {"layer": "halves", "supervise": "kind", "random_state": 2**64 - 1}),
        ("psne", {"init": "start", "batch_key": ["donor", "kind"]}),
        ("tsne", {"perplexity": 1000, "densmap": True, "n_components": 3, "max_iter": 60}),
        ("tsne", {"n_pcs": 4, "use_rep": "X", "metric": "minkowski", "p": 3}),
        ("tsne", {"preprocess": "arcsinh", "cofactor": {None: 3, "g1": 40}, "features": ["g7", "g1", "g3"]}),
        ("umap", {"min_dist": 0.4, "n_neighbors": 25, "metric": "cosine", "use_rep": "components"}),
        ("umap", {"init_pos": "start", "preprocess": "lognorm", "mask_var": "chosen"}),
        ("umap", {"metric": "adjusted", "use_rep": "X"}),
    ],
)
def test_stored_settings_make_the_same_map(method, arguments, cells, tmp_path):
    rng = np.random.default_rng(1)
    cells.layers["halves"], cells.var["chosen"] = cells.X / 2, np.arange(GENES) < 40
    cells.obsm = {"start": rng.normal(size=(CELLS, 2)), "components": rng.normal(size=(CELLS, 6))}
    getattr(tl, method)(cells, **arguments)
    del cells.obsm["start"]
    for adata in (cells, read(write(cells, tmp_path / "cells.h5ad"))):
        assert_reproduced(adata, method)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("cells.csv", ["--batch", "donor", "--supervise", "kind"]),
        ("cells.csv", ["--preprocess", "arcsinh", "--cofactor", "2,g/3=9", "--subsample", "100"]),
        ("cells.h5ad", ["--batch", "runs.csv", "--init", "start.npy"]),
        ("cells.h5ad", ["--layer", "components"]),
        ("cells.h5ad", ["--layer", "halves", "--features", "g9,g2,g40,g41"]),
    ],
)
def test_what_the_command_read_is_among_the_settings(source, options, cells, command, tmp_path):
    rng = np.random.default_rng(1)
    cells.layers["halves"], cells.obsm["components"] = cells.X / 2, rng.normal(size=(CELLS, 6))
    write(cells, tmp_path / "cells.h5ad")
    cells.to_df().rename(columns={"g3": "g/3"}).join(cells.obs).to_csv(tmp_path / "cells.csv")
    runs = pd.Series(rng.choice(["a10", "B", "a9"], CELLS), cells.obs_names, name="run/lane")
    runs.to_csv(tmp_path / "runs.csv")
    np.save(tmp_path / "start.npy", rng.normal(size=(CELLS, 2)))
    command("umap", source, *options, "-o", "mapped.h5ad")
    assert_reproduced(read(tmp_path / "mapped.h5ad"), "umap")


@pytest.mark.parametrize("by_command", [False, True])
def test_scanpy_goes_on_from_the_corrected_graph(by_command, cells, command, tmp_path):
    if by_command:
        sp.save_npz(tmp_path / "counts.npz", cells.X)
        cells.obs.to_csv(tmp_path / "obs.csv", index=False)
        (tmp_path / "donors.txt").write_text("\n".join(cells.obs["donor"]))
        command("psne", "counts.npz", "--labels", "obs.csv", "--batch", "donors.txt", "-o", "cells.h5ad")
        cells = read(tmp_path / "cells.h5ad")
    else:
        tl.psne(cells, batch_key="donor")
    graph, distances = cells.obsp["connectivities"], cells.obsp["distances"]
    assert (graph != graph.T).nnz == 0
    assert 0.99 < graph.max() <= 1
    assert set(np.diff(distances.indptr)) == {cells.uns["neighbors"]["params"]["n_neighbors"] - 1}
    assert across(cells) > 0.35
    sc.tl.leiden(cells, resolution=0.3, flavor="igraph", key_added="cluster")
    assert agreement(cells) > 0.95
    sc.tl.paga(cells, groups="cluster")
    assert 0 < cells.uns["paga"]["connectivities"].max() < 0.01
    sc.tl.diffmap(cells)
    cells.uns["iroot"] = 0
    sc.tl.dpt(cells)
    times = cells.obs["dpt_pseudotime"].clip(upper=2).groupby(cells.obs["kind"], observed=True).median()
    assert times.idxmin() == "t0"
    sc.tl.umap(cells, maxiter=30)
    assert "X_pca" not in cells.obsm

    # scanpy's map of our graph is the latest, and new cells reach it through the correction.
    query = cells[:60].copy()
    tl.ingest(query, cells, obs="kind")
    assert query.uns["ingest"]["params"]["key"] == "umap"
    assert list(query.obs["kind"]) == list(query.obs["kind_original"])


def test_equal_cells_each_have_their_neighbors(cells):
    cells = cells[np.r_[:CELLS, 5, 5, 7]].copy()
    tl.umap(cells)
    model = nembed.UMAP(preprocess="auto").fit(cells)
    assert (cells.obsp["connectivities"] != model.graph_).nnz == 0
    assert set(np.diff(cells.obsp["distances"].indptr)) == {14}
    assert cells.obsp["connectivities"][CELLS, 5] == 1
    latent, (rows, ends) = cells.obsm["X_umap_latent"], cells.obsp["distances"].nonzero()
    lengths = np.linalg.norm(latent[rows] - latent[ends], axis=1)
    np.testing.assert_allclose(np.ravel(cells.obsp["distances"][rows, ends]), lengths, rtol=0.02)


def test_scanpys_slots_hold_the_users_graph_or_else_the_latest(cells):
    tl.psne(cells)
    tl.psne(cells, batch_key="donor")
    assert sorted(cells.obsp) == ["connectivities", "distances"]
    assert across(cells) > 0.35
    # Our own graph is laid out only on request.
    assert_array_equal(
        tl.umap(cells, copy=True).obsm["X_umap"], nembed.UMAP(preprocess="auto").fit_transform(cells)
    )
    assert across(tl.umap(cells, neighbors_key="neighbors", copy=True)) > 0.35

    sc.pp.neighbors(cells, use_rep="X")
    theirs = cells.obsp["connectivities"].copy()
    for _ in range(2):
        tl.tsne(cells, batch_key="donor")
        assert_same(cells.obsp["connectivities"], theirs)
        assert len(cells.obsp) == 4
    assert across(cells, cells.uns["tsne_neighbors"]["connectivities_key"]) > 0.35
    sc.tl.diffmap(cells, neighbors_key="tsne_neighbors")

    tl.umap(cells, batch_key="donor")
    tl.umap(cells)
    assert "umap_neighbors" not in cells.uns
    assert len(cells.obsp) == 4
    assert_reproduced(cells, "umap")


@pytest.mark.parametrize("key", [None, "umap", "mine", "tsne"])
def test_the_latest_map_counts_under_any_key(key, cells, command, tmp_path):
    tl.umap(cells)
    tl.psne(cells)
    tl.umap(cells, batch_key="donor", key_added=key)
    cells.obsm["X_tsne_2"] = cells.obsm["X_psne"]
    saved = read(write(cells, tmp_path / "cells.h5ad"))
    tl.cluster(saved)
    assert agreement(saved) > 0.95
    query = cells[::10].copy()
    tl.ingest(query, saved)
    np.testing.assert_allclose(query.obsm[key or "X_umap"], cells.obsm[key or "X_umap"][::10], atol=0.05)
    assert f"obsm/{key or 'X_umap'}" in command("plot", "cells.h5ad", "-o", "map.svg").stderr
    tl.cluster(saved, key="psne")
    assert saved.obs["cluster"].nunique() == 6


def test_a_modality_keeps_its_settings_and_the_latest_is_drawn(cells, command, tmp_path):
    other = anndata.AnnData(np.random.default_rng(0).normal(size=(CELLS, 5)), cells.obs[[]])
    both = mudata.MuData({"rna": anndata.AnnData(cells.X, cells.obs[["kind"]], cells.var), "prot": other})
    both.obs["donor"] = cells.obs["donor"]
    both.write_h5mu(tmp_path / "both.h5mu")
    for modality, key in [("rna", "X_umap"), ("prot", "X_umap"), ("rna", "X_umap_2"), ("prot", "X_umap_2")]:
        command("umap", "both.h5mu", "--layer", modality, "--batch", "donor", "-o", "both.h5mu")
        assert f"read {modality}/obsm/{key} " in command("plot", "both.h5mu", "-o", "map.svg").stderr
    rna = mudata.read_h5mu(tmp_path / "both.h5mu")["rna"]
    assert_reproduced(rna, "umap", "X_umap_2")
    tl.cluster(rna)
    assert agreement(rna) > 0.95


def test_counts_are_followed_and_the_graph_outlives_them(cells):
    tl.psne(cells, batch_key="donor")
    expected, query = tl.cluster(cells, copy=True).obs["cluster"], cells[:30].copy()
    cells.layers["counts"] = cells.X.copy()
    log_normalize(cells)
    assert_array_equal(tl.cluster(cells, copy=True).obs["cluster"], expected)
    del cells.layers["counts"]
    with pytest.warns(NembedWarning, match="raw counts, which adata no longer has"):
        tl.cluster(cells)
    assert agreement(cells) > 0.95
    with pytest.raises(ValueError, match="raw counts, which adata no longer has"):
        tl.ingest(query, cells)


def test_the_records_of_earlier_releases_still_count(cells):
    tl.tsne(cells, batch_key="donor", key_added="mine")
    expected = tl.cluster(cells, copy=True).obs["cluster"]
    cells.obsm, cells.obsp = {"mine": cells.obsm["mine"]}, {}
    cells.uns = {"mine": {"method": "tsne", "params": cells.uns["mine"]["params"]}}
    assert_array_equal(tl.cluster(cells, copy=True).obs["cluster"], expected)
    cells.obsm["X_psne"] = cells.obsm["mine"]
    with pytest.warns(NembedWarning, match="whether X_psne is later than mine"):
        tl.cluster(cells)


def normalized(cells):
    """A reference and a query of one type, both normalized and logged."""
    log_normalize(cells)
    return cells, anndata.AnnData(cells.X[::3, ::-1], cells.obs.iloc[::3][[]], cells.var.iloc[::-1][[]])


@pytest.mark.parametrize("is_query_scaled", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        "scale pca",
        "clip pca",
        "divide pca",
        "pca scale",
        "clip",
        "clip pca forget",
        "clip scale pca",
        "genes clip pca",
    ],
)
def test_the_references_scaling_is_repeated_on_a_query(steps, is_query_scaled, cells):
    reference, query = normalized(cells)
    reference.raw = reference.copy()
    actions = {
        "scale": sc.pp.scale,
        "clip": lambda adata: sc.pp.scale(adata, max_value=2),
        "divide": lambda adata: sc.pp.scale(adata, zero_center=False, max_value=5),
        "pca": lambda adata: sc.pp.pca(adata, 10),
        "forget": lambda adata: adata.var.pop("mean"),
        "genes": lambda adata: sc.pp.highly_variable_genes(adata, n_top_genes=70, subset=True),
    }
    for step in steps.split():
        actions[step](reference)
    if is_query_scaled:
        sc.pp.scale(query)
    tl.tsne(reference)
    tl.ingest(query, reference, obs="kind")
    assert set(query.obs["kind"]) == {"t0"}
    errors = np.linalg.norm(query.obsm["X_tsne"] - reference.obsm["X_tsne"][::3], axis=1)
    spacing = np.sort(np.linalg.norm(reference.obsm["X_tsne"][:, None] - reference.obsm["X_tsne"], axis=2))[
        :, 5
    ]
    assert np.median(errors) < np.median(spacing)
    assert query.obs["novelty"].median() < 1.05


def test_a_query_that_cannot_be_processed_as_the_reference_is_refused(cells):
    counts = cells.copy()
    reference, query = normalized(cells)
    sc.pp.scale(reference)
    sc.pp.pca(reference, 10)
    tl.umap(reference)
    with pytest.raises(ValueError, match="holds raw counts"):
        tl.ingest(counts, reference)
    del reference.var["std"]
    with pytest.raises(ValueError, match="centered and the query's are not"):
        tl.ingest(query, reference)


@pytest.mark.parametrize(
    ("steps", "has_raw"),
    [
        ("depth scale", True),
        ("depth scale", False),
        ("depth", False),
        ("scale depth", False),
        ("donor scale", True),
    ],
)
def test_a_regression_is_refused_unless_both_sets_had_it_together(steps, has_raw, cells):
    cells.obs["depth"] = np.asarray(cells.X.sum(axis=1)).ravel()
    cells.obs["donor"] = cells.obs["donor"].astype("category")
    log_normalize(cells)
    cells.raw = cells.copy() if has_raw else None

    def processed(adata):
        adata = adata.copy()
        for step in steps.split():
            sc.pp.scale(adata, max_value=10) if step == "scale" else sc.pp.regress_out(adata, step)
        return adata

    def mapped(adata):
        sc.pp.pca(adata, 10)
        return tl.umap(adata, n_epochs=1, copy=True)

    old, new = np.arange(CELLS) < 200, (np.arange(CELLS) >= 200) & (cells.obs["kind"] == "t0")
    reference = mapped(processed(cells[old]))
    with pytest.raises(ValueError, match=r"such as regress_out|centered and the query's are not"):
        tl.ingest(cells[new].copy(), reference)
    # After a scaling, a regression cannot be told from values that never were counts.
    is_hidden = steps == "scale depth"
    with (
        pytest.warns(NembedWarning, match="regress_out")
        if is_hidden
        else pytest.raises(ValueError, match="own means")
    ):
        tl.ingest(processed(cells[new]), reference)
    together = processed(cells)
    placed = tl.ingest(together[new].copy(), mapped(together[old].copy()), obs="kind", copy=True)
    assert set(placed.obs["kind"]) == {"t0"}
    assert placed.obs["is_novel"].mean() < 0.2


def test_given_neighbors_are_stored_and_used_again(cells, tmp_path):
    # No search of the values would find these neighbors within a donor. Each list has the cell itself.
    indices, distances = nembed.neighbors(np.arange(CELLS)[:, None] % 2 * 9.0 + np.eye(CELLS), 14)
    lists = np.c_[np.arange(CELLS), indices], np.c_[np.zeros(CELLS), distances]
    tl.umap(cells, precomputed_knn=lists, n_epochs=20)
    cells = read(write(cells, tmp_path / "cells.h5ad"))
    assert_reproduced(cells, "umap")
    tl.cluster(cells, 0.1)
    assert adjusted_rand_score(cells.obs["donor"], cells.obs["cluster"]) == 1
    assert across(tl.umap(cells, neighbors_key="neighbors", n_epochs=1, copy=True)) == 0
    assert "X_umap_knn" not in tl.umap(cells, n_epochs=1, copy=True).obsp
    del cells.obsp["X_umap_knn"]
    with pytest.raises(ValueError, match=r"obsp\['X_umap_knn'\], which adata lacks"):
        tl.umap(cells, **cells.uns["umap"]["params"])


@pytest.mark.parametrize(
    "search",
    [
        {"method": "gauss"},
        {"method": "gauss", "knn": False},
        {"metric": "cosine", "n_pcs": 5, "key_added": "other"},
        {"metric": "minkowski", "metric_kwds": {"p": 3}},
        {"metric": "sqeuclidean"},
        {"n_pcs": 0},
        {"use_rep": "axes"},
    ],
)
def test_any_graph_of_scanpys_is_clustered_and_takes_new_cells(search, cells):
    reference, query = normalized(cells)
    sc.pp.pca(reference, 10)
    sc.pp.pca(reference, 6, key_added="axes")
    sc.pp.neighbors(reference, **search)
    groups = reference.obs["kind"] + reference.obs["donor"]
    assert adjusted_rand_score(groups, tl.cluster(reference, copy=True).obs["cluster"]) > 0.9
    tl.umap(reference, neighbors_key=search.get("key_added"))
    assert_reproduced(reference, "umap")
    tl.cluster(reference)
    assert adjusted_rand_score(groups, reference.obs["cluster"]) > 0.9
    tl.ingest(query, reference, obs="kind")
    assert set(query.obs["kind"]) == {"t0"}


@pytest.mark.parametrize("suffix", [".h5ad", ".zarr"])
def test_a_new_anndata_is_as_anndata_would_write_it(suffix, cells, command, tmp_path):
    sp.save_npz(tmp_path / "counts.npz", cells.X)
    cells.obs.assign(title=[f"cell {name}" for name in cells.obs_names]).to_csv(
        tmp_path / "obs.csv", index=False
    )
    path = tmp_path / f"ours{suffix}"
    command("psne", "counts.npz", "--labels", "obs.csv", "-o", path)
    ours = read(path)
    assert ours.X.indptr.dtype == ours.X.indices.dtype == np.int32
    assert list(ours.obs["donor"].cat.categories) == ["d9", "d10"]
    assert ours.obs["title"].dtype != "category"
    joined = tmp_path / f"joined{suffix}"
    anndata.experimental.concat_on_disk([path, path], joined, index_unique="-")
    assert_array_equal(read(joined).X.toarray(), np.tile(cells.X.toarray(), (2, 1)))
    sc.pp.filter_genes(ours, min_cells=3)
    log_normalize(ours)
    sc.pp.highly_variable_genes(ours, n_top_genes=60)
    sc.pp.pca(ours, 10)
    sc.tl.rank_genes_groups(ours, "kind")
    assert read(write(ours, tmp_path / f"again{suffix}")).obsm["X_pca"].shape == (CELLS, 10)
