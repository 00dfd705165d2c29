"""Tables as pandas, Arrow and openpyxl write them, through the `nembed` command that NEMBED_BIN names."""

import json
import os
import subprocess
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

COMMAND = os.environ.get("NEMBED_BIN", "")
ROWS = 24
IDS = 3378146800001100001 + np.arange(ROWS)[::-1]
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 4)), columns=list("abcd"))

pytestmark = pytest.mark.skipif(not COMMAND, reason="NEMBED_BIN is not set")


def run(*arguments):
    result = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def mapped(path, *options):
    """The map of `path` as text, once its features have been found to be those of `TABLE`."""
    facts = json.loads(run("info", path, "--json", *options))
    assert (facts["samples"], facts["features"]) == TABLE.shape
    assert facts["sum"] == pytest.approx(TABLE.to_numpy().sum())
    output = path.with_name("map.csv")
    run("umap", path, "-o", output, "--n-epochs", "2", *options)
    return pd.read_csv(output, dtype=str, keep_default_na=False)


INDEXES = {
    "64 bits": pd.Index(IDS, name="EntityID"),
    "unsigned": pd.Index(IDS.astype("u8") * 5),
    "accented": pd.Index(np.arange(ROWS) ** 2, name="numéro"),
    "range": pd.RangeIndex(100, 100 + 2 * ROWS, 2),
    "floats": pd.Index(np.arange(ROWS) + 0.5, name="depth"),
    "times": pd.date_range("1969-12-31 12:30", periods=ROWS, freq="h"),
    "levels": pd.MultiIndex.from_product([[7, 8], range(ROWS // 2)], names=["subject", "trial"]),
}


@pytest.mark.parametrize("engine", ["pyarrow", "fastparquet"])
@pytest.mark.parametrize("kind", INDEXES)
def test_an_index_of_any_kind_names_the_samples(tmp_path, kind, engine):
    index = INDEXES[kind]
    TABLE.set_index(index).to_parquet(tmp_path / "t.parquet", engine=engine)
    names = ["_".join(map(str, name)) if kind == "levels" else str(name) for name in index]
    assert list(mapped(tmp_path / "t.parquet")["sample"]) == names


@pytest.mark.parametrize("writer", ["pyarrow", "fastparquet", "without pandas"])
def test_categories_durations_and_ids_are_labels(tmp_path, writer):
    frame = TABLE.assign(
        title=[f"t{row}" for row in range(ROWS)],
        dose=pd.Categorical([200, 100] * (ROWS // 2)),
        age=pd.to_timedelta(np.arange(ROWS) % 5, "min"),
        tweet=IDS,
    )
    path = tmp_path / "t.parquet"
    if writer == "without pandas":
        pq.write_table(pa.Table.from_pandas(frame).replace_schema_metadata(), path)
    else:
        frame.to_parquet(path, engine=writer)
    found = mapped(path)
    assert list(found.loc[1, ["dose", "age"]]) == ["100", "60"]
    assert list(found["tweet"]) == list(map(str, IDS))


def test_periods_are_labels(tmp_path):
    TABLE.assign(month=pd.period_range("1970-03", periods=ROWS, freq="M")).to_parquet(tmp_path / "t.parquet")
    assert list(mapped(tmp_path / "t.parquet")["month"][:2]) == ["2", "3"]


def test_other_types_of_arrow(tmp_path):
    keys = [uuid.UUID(int=7**40 + row) for row in range(ROWS)]
    columns = {
        "key": pa.array([key.bytes for key in keys], pa.uuid()),
        "wide": pa.array([Decimal(10**25 + row) for row in range(ROWS)], pa.decimal128(38, 0)),
        "day": pa.array(range(ROWS), pa.date32()),
        "tags": [[1] * (row % 3) for row in range(ROWS)],
        "words": [["a"]] * ROWS,
        "box": [[1, 2]] * ROWS,
    }
    pq.write_table(
        pa.table(dict(TABLE) | columns), tmp_path / "t.parquet", compression="brotli", row_group_size=5
    )
    for options in [(), ("--drop", "tags", "--drop", "words")]:
        found = mapped(tmp_path / "t.parquet", *options)
        assert list(found.loc[1, ["key", "wide", "day"]]) == [str(keys[1]), str(10**25 + 1), "1970-01-02"]


def test_a_partitioned_folder(tmp_path):
    TABLE.assign(site=["a/b", "c"] * (ROWS // 2)).to_parquet(tmp_path / "t", partition_cols=["site"])
    assert list(mapped(tmp_path / "t")["site"]) == ["a/b"] * (ROWS // 2) + ["c"] * (ROWS // 2)


@pytest.mark.parametrize("spell", [list, np.array, str])
def test_vectors_in_a_column(tmp_path, spell):
    vectors = [str(row.tolist()) if spell is str else spell(row) for row in TABLE.to_numpy()]
    frame = pd.DataFrame({"stars": np.arange(ROWS) % 5, "embedding": vectors})
    frame.to_csv(tmp_path / "t.csv")
    frame.to_parquet(tmp_path / "t.parquet")
    assert list(mapped(tmp_path / "t.csv")["stars"]) == list(mapped(tmp_path / "t.parquet")["stars"])


def test_a_workbook_with_dates_and_a_sheet_of_labels(tmp_path):
    names = [f"s{row}" for row in range(ROWS)]
    frame = TABLE.set_axis(names).assign(day=pd.date_range("2024-02-28", periods=ROWS), ok=True)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        pd.DataFrame({"sample": names, "kind": [name.upper() for name in names]})[::-1].to_excel(
            workbook, index=False
        )
        frame.to_excel(workbook, sheet_name="Data", startrow=2, startcol=1)
    found = mapped(tmp_path / "t.xlsx", "--labels", tmp_path / "t.xlsx")
    assert list(found.loc[1, ["sample", "kind", "day", "ok"]]) == ["s1", "S1", "2024-02-29", "True"]


def test_class_labels_of_hugging_face(tmp_path):
    classes = {"names": ["cat", "dog"], "_type": "ClassLabel"}
    features = {"species": classes, "tags": {"feature": classes, "_type": "Sequence"}}
    table = pa.table(dict(TABLE) | {"species": np.arange(ROWS) % 3 - 1, "tags": [[0, 1] * 5] * ROWS})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(metadata), tmp_path / "t.parquet")
    assert list(mapped(tmp_path / "t.parquet")["species"][:3]) == ["", "cat", "dog"]


@pytest.mark.parametrize("is_map", [True, False])
def test_values_under_keys_are_not_read_by_their_places(tmp_path, is_map):
    entries = [[(f"k{(row + key) % 9}", float(key)) for key in range(9)] for row in range(ROWS)]
    record = pa.struct([("label", pa.string()), ("score", pa.float64())])
    scores = pa.array(entries, pa.map_(pa.string(), pa.float64()) if is_map else pa.list_(record))
    pq.write_table(pa.table(dict(TABLE) | {"scores": scores}), tmp_path / "t.parquet")
    mapped(tmp_path / "t.parquet")
    assert "maps of keys and lists of words: scores" in run("info", tmp_path / "t.parquet")


def test_json_lines_and_merged_cells_of_pandas(tmp_path):
    index = pd.MultiIndex.from_product([["control", "drug"], range(ROWS // 2)], names=["arm", "mouse_id"])
    frame = TABLE.set_index(index)
    frame.to_excel(tmp_path / "t.xlsx")
    frame.reset_index().to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    for name in ("t.xlsx", "t.jsonl"):
        assert list(mapped(tmp_path / name)["arm"]) == list(index.get_level_values("arm"))
