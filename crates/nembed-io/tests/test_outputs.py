"""Every format of output, from seeded inputs of every kind, against that format's usual reader."""

import os

import anndata
import flowio
import mudata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from test_anndata import embed
from test_fcs import as_flowcore_reads

pytestmark = [
    pytest.mark.skipif(not os.environ.get("NEMBED_BIN"), reason="NEMBED_BIN is not set"),
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning"),
]

WORDS = [
    "T",
    "t",
    "a,b",
    'say "no"',
    "tab\there",
    "two\nlines",
    "=1+1",
    "$",
    "50%",
    "a/b",
    "a\\b",
    "细胞",
    "it's",
]
HEADINGS = ["kind", "time", "a,b", "=sum", "__score", "tsne_1", "细胞", 'say "no"', "50%", "Kind 2"]
FIT = ["--n-epochs", "3", "--preprocess", "none"]


def cells(rng):
    """An AnnData with awkward names, and a label of each type, with gaps."""
    count, width = rng.integers(20, 50), rng.integers(2, 9)
    gaps = rng.random(count) < 0.2
    columns = [
        pd.Categorical(np.where(gaps, None, rng.choice(WORDS, count))),
        np.where(gaps, np.nan, rng.integers(-999, 999, count) / 8),
        pd.array(np.where(gaps, None, rng.integers(-5, 5, count)), dtype="Int64"),
        rng.integers(2**40, 2**50, count),
        rng.random(count) < 0.5,
    ]
    names = [f"{rng.choice(WORDS)}{row}" for row in range(count)]
    obs = pd.DataFrame(dict(zip(map(str, rng.permutation(HEADINGS)), columns, strict=False)), index=names)
    values = rng.gamma(1, 10.0 ** rng.integers(-2, 5), (count, width)) * (rng.random((count, width)) < 0.9)
    values = values.astype("f4")
    var = pd.DataFrame(index=[f"m{col}" for col in range(width)])
    return anndata.AnnData(sparse.csr_matrix(values) if rng.random() < 0.5 else values, obs, var)


def dense(values):
    return values.toarray() if sparse.issparse(values) else values


def unguarded(cell):
    """CSV and TSV put an apostrophe before what a spreadsheet would run."""
    return cell[1:] if isinstance(cell, str) and cell.startswith("'=") else cell


def read_table(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    table = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",")
    assert not any(str(cell).startswith("=") for cell in [*table.columns, *table.to_numpy().flat])
    return table.map(unguarded).rename(columns=unguarded)


def read_fcs(path):
    file = flowio.FlowData(path)
    np.testing.assert_array_equal(as_flowcore_reads(file), file.as_array())
    table = pd.DataFrame(file.as_array(), columns=file.pns_labels)
    for number, name in enumerate(file.pns_labels, 1):
        prefix = f"nembed_p{number}_class"
        # FlowIO removes dollar signs.
        classes = {
            int(key[len(prefix) :]): text.strip() or "$" for key, text in file.text.items() if prefix in key
        }
        if classes:
            table[name] = table[name].map(classes)
    return table


def assert_same_labels(found, obs):
    def plain(column):
        return [None if pd.isna(cell) else cell for cell in column]

    assert {name: plain(found[name]) for name in obs} == {name: plain(obs[name]) for name in obs}


@pytest.mark.parametrize("seed", range(8))
def test_the_map_the_names_and_the_labels_reach_each_format_s_reader(seed, tmp_path):
    rng = np.random.default_rng(seed)
    data, kind = cells(rng), ["h5ad", "zarr", "h5mu", "parquet"][seed % 4]
    source, options, obs = tmp_path / f"in.{kind}", [*FIT, "--n-components", str(2 + seed // 4)], data.obs
    if kind == "parquet":
        features = pd.DataFrame(dense(data.X), obs.index, data.var_names)
        obs = obs.assign(id=obs.index)
        features.join(obs).to_parquet(source, index=False)
        options += [f"--labels={name}" for name in data.obs]
    else:
        getattr(mudata.MuData({"rna": data}) if kind == "h5mu" else data, f"write_{kind}")(source)

    def written(extension):
        return embed(source, tmp_path / f"out.{extension}", *options)

    expected = np.load(written("npy"))
    assert expected.shape == (len(obs), 2 + seed // 4)
    for table in map(read_table, map(written, ["csv", "tsv", "parquet"])):
        np.testing.assert_array_equal(table[list("xyz"[: expected.shape[1]])].astype("f4"), expected)
        assert list(table["sample"]) == list(obs.index)
        assert_same_labels(table, obs)

    stores = [anndata.read_h5ad(written("h5ad")), anndata.read_zarr(written("zarr"))]
    for store in stores + ([mudata.read_h5mu(written("h5mu"))["rna"]] if kind == "h5mu" else []):
        np.testing.assert_array_equal(store.obsm["X_umap"], expected)
        np.testing.assert_array_equal(dense(store.X), dense(data.X))
        assert (list(store.obs_names), list(store.var_names)) == (list(obs.index), list(data.var_names))
        assert_same_labels(store.obs, obs)

    events = read_fcs(written("fcs"))
    np.testing.assert_array_equal(events.filter(like="umap_"), expected)
    np.testing.assert_array_equal(events[data.var_names], dense(data.X))
    assert_same_labels(events, data.obs)


@pytest.mark.parametrize("seed", range(6))
def test_joined_fcs_files_have_each_marker_s_own_values_under_its_name(seed, tmp_path):
    rng, paths, truths = np.random.default_rng(seed), [], []
    detectors, stains = ["FITC-A", "PE-A", "APC-A"], ["CD3", "Ki67", "HLA-DR"]
    for number in range(2 + seed % 2):
        truth = pd.DataFrame(rng.gamma(2, [300, 3000, 200_000], (30, 3)), columns=stains)
        order, gains = rng.permutation(stains), rng.choice([1, 2], 3)
        spill = np.eye(3) + np.triu(np.full((3, 3), 0.1), 1) * (seed % 3 > 0)
        keywords = {f"p{n}g": str(gain) for n, gain in enumerate(gains, 1)} | {"timestep": "0.01"}
        keywords["spillover"] = ",".join(map(str, [3, *detectors, *spill.flat]))
        paths.append(tmp_path / f"{number}.fcs")
        with paths[-1].open("wb") as file:
            stored = truth[order].to_numpy() @ spill * gains
            flowio.create_fcs(file, stored.ravel(), detectors, list(order), metadata_dict=keywords)
        truths.append(truth)
    labels = pd.DataFrame({"time": np.resize([1.5, np.nan, 7], 30 * len(paths)), "CD3": 1})
    labels.to_csv(tmp_path / "labels.csv", index=False)
    path = embed(paths[0], tmp_path / "out.fcs", *paths[1:], *FIT, "--labels", tmp_path / "labels.csv")

    file = flowio.FlowData(path)
    as_flowcore_reads(file)
    events = pd.DataFrame(file.as_array(), columns=file.pnn_labels)
    if "spillover" in file.text:
        events[detectors] = events[detectors].to_numpy() @ np.linalg.inv(spill)
    events.columns = file.pns_labels
    np.testing.assert_allclose(events[stains], pd.concat(truths), rtol=1e-4, atol=0.01)
    np.testing.assert_array_equal(events["time"], labels["time"])
    again = pd.read_csv(embed(path, tmp_path / "again.csv", *FIT))
    np.testing.assert_allclose(again[stains], pd.concat(truths), rtol=1e-4, atol=0.01)
