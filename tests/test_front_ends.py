"""The same tables, batches and models give the same bits through the command and through Python."""

import shlex
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import nembed
from nembed import PSNE, TSNE, UMAP, NembedWarning

pytestmark = pytest.mark.filterwarnings("ignore::nembed.NembedWarning")


def birds(rows, seed):
    """Measurements in different units with gaps, among ids, truths, dates and text."""
    rng, kind = np.random.default_rng(seed), np.arange(rows) % 3
    sizes = (rng.normal(10, 1, (rows, 4)) + 4 * np.eye(3, 4)[kind]) * [1, 1, 10, 1000]
    table = pd.DataFrame(sizes.round(3), columns=["wing", "tail", "beak", "mass"])
    table.insert(0, "bird_id", rng.permutation(rows) + 5000 * seed)
    table["species"] = np.array(["tit", "jay", "owl"])[kind]
    table["color"] = rng.choice(["red", "blue", "gray=ish"][: 2 + seed % 2], rows)
    table["is_adult"] = rng.random(rows) < 0.5
    table["seen"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    table["site"] = rng.integers(1, 3, rows) + seed
    table["wing"] += table["site"]
    table.loc[[3, 8], "tail"], table.loc[5, "color"] = np.nan, None
    return table


def proteins(rows, seed):
    """Intensities, of which the faint ones are missing."""
    levels = np.random.default_rng(9).normal(20, 2.5, 120) + np.random.default_rng(8).normal(0, 1, (3, 120))
    logs = levels[np.arange(rows) % 3] + np.random.default_rng(seed).normal(0, 0.4, (rows, 120))
    return pd.DataFrame(np.where(logs < 17.5, np.nan, 2**logs).round(2)).add_prefix("P")


def documents(rows, seed):
    """Two columns of vectors."""
    rng, topic = np.random.default_rng(seed), np.arange(rows) % 3
    vectors = (rng.normal(size=(rows, 12)) + 5 * np.eye(3, 12)[topic]).astype(np.float32)
    columns = {
        "topic": pd.Categorical.from_codes(topic, ["sport", "food", "space"]),
        "year": rng.integers(1990, 2020, rows),
    }
    return pd.DataFrame({**columns, "title": list(vectors[:, ::-1] ** 2), "body": list(vectors)})


def cells(rows, seed):
    """Counts from two donors, with a gap."""
    rng, kind, donor = np.random.default_rng(seed), np.arange(rows) % 3, np.arange(rows) % 2
    rates = (0.5 + 5.0 * (np.arange(40) // 10 == kind[:, None])) * (1 + np.outer(donor, np.arange(40) % 2))
    table = pd.DataFrame(rng.poisson(rates)).add_prefix("gene").astype("Int64")
    table.loc[4, "gene7"] = None
    return table.assign(kind=kind, donor=[f"d{number + seed}" for number in donor])


class Case(NamedTuple):
    table: object
    method: type
    options: str = ""
    settings: dict = {}  # noqa: RUF012
    fit: dict = {}  # noqa: RUF012
    batch: str | None = None


CASES = {
    "gaps, ids and labels": Case(birds, TSNE),
    "text features": Case(
        birds,
        UMAP,
        "--features mass,color,tail,is_adult",
        fit={"features": ["mass", "color", "tail", "is_adult"]},
    ),
    "numbers as batches": Case(birds, UMAP, "--labels color", fit={"labels": "color"}, batch="site"),
    "supervised": Case(birds, UMAP, "--supervise species", fit={"y": "species"}),
    "mostly missing features": Case(proteins, UMAP, "--preprocess log", {"preprocess": "log"}),
    "vectors": Case(documents, UMAP, "--layer body", fit={"features": "body"}),
    "counts in batches": Case(cells, PSNE, "--labels kind", fit={"labels": "kind"}, batch="donor"),
}
READERS = [pd.read_parquet, pl.read_parquet, pq.read_table]


def positions(table):
    return table[["x", "y"]].to_numpy(np.float32)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_table_is_fitted_on_either_side_and_placed_on_the_other(case, command, tmp_path):
    old, new = tmp_path / "old.parquet", tmp_path / "new.parquet"
    case.table(90, 0).to_parquet(old)
    case.table(30, 1).iloc[:, ::-1].to_parquet(new)
    batch = ["--batch", case.batch] if case.batch else []

    def run(*arguments):
        command(*arguments, *batch, "-o", "out.parquet", "-q")
        return pd.read_parquet(tmp_path / "out.parquet")

    fitted = run(case.method.__name__.lower(), old, *shlex.split(case.options), "--save-model", "theirs")
    for read in READERS:
        ours = case.method(**{"preprocess": "auto", **case.settings}).fit(
            read(old), batch=case.batch, **case.fit
        )
        assert_array_equal(ours.embedding_, positions(fitted))
    ours.save(tmp_path / "ours")

    placed, theirs = run("transform", "ours", new), nembed.load(tmp_path / "theirs")
    pd.testing.assert_frame_equal(run("transform", "theirs", new), placed)
    for read in READERS:
        found = theirs.place(read(new), batch=case.batch)
        assert_array_equal(found.embedding, positions(placed))
        assert_array_equal(found.novelty, placed["novelty"].astype(np.float32))
        assert [f"predicted_{name}" for name in found.labels] == list(placed.filter(like="predicted_"))
        for name, labels in found.labels.items():
            assert_array_equal(labels, placed[f"predicted_{name}"])

    added = run("transform", "ours", new, "--update", "--save-model", "grown")
    theirs.update(pd.read_parquet(new), batch=case.batch)
    assert_array_equal(theirs.embedding_[90:], positions(added))
    for grown in (theirs, nembed.load(tmp_path / "grown")):
        assert_array_equal(grown.transform(pd.read_parquet(old), batch=case.batch), positions(fitted))


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("table", [birds, documents])
def test_a_frame_of_a_text_file_gives_the_map_of_the_file(table, read, command, tmp_path):
    table = table(60, 0).drop(columns="title", errors="ignore")
    if "body" in table:
        table["body"] = [vector.round(3).tolist() for vector in table["body"]]
    table.to_csv(tmp_path / "table.csv", na_rep="?", index=False)
    command("umap", "table.csv", "-o", "map.csv")
    expected = positions(pd.read_csv(tmp_path / "map.csv"))
    assert_array_equal(UMAP(preprocess="auto").fit_transform(read(tmp_path / "table.csv")), expected)


def test_mostly_missing_features_are_left_out_and_may_be_absent():
    old, new = proteins(90, 0), proteins(12, 1)
    kept = old.columns[old.isna().mean() <= 0.5]
    with pytest.warns(NembedWarning, match=f"left out {120 - len(kept)} of the 120 features"):
        model = UMAP(preprocess="log").fit(old)
    medians = old[kept].quantile(0.5, interpolation="lower")
    assert_array_equal(model.feature_names_in_, kept)
    assert_array_equal(model.embedding_, UMAP(preprocess="log").fit_transform(old[kept].fillna(medians)))

    new[kept[:3]] = np.nan
    expected = model.transform(new[kept].fillna(medians))
    assert_array_equal(model.transform(new), expected)
    with pytest.warns(NembedWarning, match="count as missing values"):
        assert_array_equal(model.transform(new.dropna(axis=1, how="all")), expected)
    with pytest.raises(ValueError, match="lack"):
        model.transform(new.iloc[:, :60])

    unnamed = UMAP(preprocess="log").fit(pd.DataFrame(old.to_numpy()))
    assert_array_equal(unnamed.transform(pd.DataFrame(new.to_numpy())), expected)


def test_a_models_features_stay_features_whatever_new_rows_look_like(command, tmp_path):
    old = pd.DataFrame(np.random.default_rng(0).integers(0, 20, (60, 4)), columns=list("abcd"))
    new = old[:12].assign(a=range(12), b=np.nan)
    new.to_csv(tmp_path / "new.csv", index=False)
    model = UMAP().fit(old)
    model.save(tmp_path / "model")
    expected = model.transform(new.fillna(old.quantile(0.5, interpolation="lower")).to_numpy())
    assert_array_equal(model.transform(new), expected)
    command("transform", "model", "new.csv", "-o", "out.csv")
    assert_array_equal(positions(pd.read_csv(tmp_path / "out.csv")), expected)
    with pytest.raises(ValueError, match="is NaN"):
        model.transform(new.to_numpy())


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table])
def test_truths_among_numbers_alone_are_features(convert):
    values = np.random.default_rng(0).random((60, 3))
    table = convert({"size": values[:, 0], "is_red": values[:, 1] > 0.5, "is_old": values[:, 2] > 0.5})
    expected = UMAP().fit_transform(np.c_[values[:, 0], values[:, 1:] > 0.5])
    assert_array_equal(UMAP().fit_transform(table), expected)


def test_scores_and_rankings_take_a_table_too():
    table = birds(60, 0)
    sizes = table[["wing", "tail", "beak", "mass", "site"]]
    sizes = sizes.fillna(sizes.quantile(0.5, interpolation="lower"))
    layout = UMAP().fit_transform(sizes)
    assert nembed.quality(table, layout) == nembed.quality(sizes, layout)
    assert nembed.explain(table, table["species"]) == nembed.explain(sizes, table["species"])


def test_what_cannot_be_read_is_explained_in_pythons_terms():
    table = birds(60, 0)
    with pytest.warns(NembedWarning, match="read as labels, not features: bird_id, species"):
        UMAP().fit(table)
    with pytest.raises(ValueError, match=r"^features: there is no column \"height\""):
        UMAP().fit(table, features=["height"])
    with pytest.raises(ValueError, match="choose a column of vectors with features"):
        UMAP().fit(documents(60, 0))
    with pytest.raises(TypeError, match="must then be a table"):
        UMAP().fit(np.eye(60), features=["wing"])
    model = UMAP().fit(table, features=["mass", "color"])
    with pytest.raises(ValueError, match="color"):
        model.transform(table.drop(columns="color"))
    with pytest.raises(ValueError, match=r"is inf.*column mass"):
        UMAP().fit(table).transform(table.iloc[:, ::-1].assign(mass=np.inf))


def test_columns_may_have_repeated_names_numbers_for_names_or_fields(command, tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 3))
    expected = UMAP().fit_transform(values)
    assert_array_equal(UMAP().fit_transform(pd.DataFrame(values, columns=list("aab"))), expected)

    numbered = pd.DataFrame(np.c_[values[:, 0] ** 2, values])
    assert_array_equal(UMAP().fit(numbered, features=[1, 2, 3]).transform(numbered), expected)

    nested = pa.table({"a": values[:, 0], "size": [{"b": b, "c": c} for _, b, c in values]})
    pq.write_table(nested, tmp_path / "nested.parquet")
    command("umap", "nested.parquet", "--save-model", "model", "-o", "map.csv")
    for table in (nested, pl.from_arrow(nested)):
        assert_array_equal(nembed.load(tmp_path / "model").transform(table), expected)
