"""The first commands of the guides to cytometry and embeddings give what those pages say."""

import re
import shlex
from pathlib import Path

import flowio
import numpy as np
import pandas as pd

GUIDES = Path(__file__).parents[1] / "docs" / "guides"
PAGES = ("".join((GUIDES / name).read_text("utf-8") for name in ("cytometry.md", "embeddings.md"))).replace(
    "\\\n", ""
)


def arguments(first_input):
    return shlex.split(re.search(rf"^nembed (\w+ {re.escape(first_input)} .*)$", PAGES, re.MULTILINE)[1])


def test_three_fcs_files_give_equal_events_a_grid_and_their_values_back(command, tmp_path):
    rng, markers = np.random.default_rng(0), ["CD3", "CD4", "CD8", "CD19", "CD14"]
    levels, files = 30 + 9000 * np.eye(4, 5), {"blood": 600, "marrow": 4000, "spleen": 30_000}
    events = [
        (levels[np.arange(size) % 4] * rng.lognormal(0, 0.3, (size, 5))).astype("f4")
        for size in files.values()
    ]
    for name, values in zip(files, events, strict=True):
        with (tmp_path / f"{name}.fcs").open("wb") as file:
            flowio.create_fcs(file, values.ravel(), [f"FL{number}-A" for number in range(1, 6)], markers)
    command(*arguments("blood.fcs"))

    written = flowio.FlowData(tmp_path / "mapped.fcs")
    table = pd.DataFrame(np.reshape(written.events, (-1, written.channel_count)), columns=written.pnn_labels)
    for number, values in enumerate(events, 1):
        own = table[table["file"] == number]
        assert len(own) == 500
        np.testing.assert_array_equal(own.iloc[:, :5], values[own["event"].astype(int)])
    assert table.groupby("cluster")["event"].agg(lambda rows: (rows % 4).nunique()).tolist() == [1] * 4
    assert (tmp_path / "markers.png").read_bytes().startswith(b"\x89PNG")

    command(*[word.replace(".png", ".svg") for word in arguments("blood.fcs")])
    assert all(f">{marker}<" in (tmp_path / "markers.svg").read_text("utf-8") for marker in markers)


def test_documents_give_a_page_and_a_table_that_joins_on_the_id(command, tmp_path):
    rng, topics = np.random.default_rng(0), np.arange(600) % 3
    words = [["orbit", "comet", "rocket"], ["goal", "league", "referee"], ["butter", "oven", "flour"]]
    documents = pd.DataFrame(
        {
            "id": 2**60 + rng.permutation(600) * 7,
            "text": [
                f"Note {row} is on the {' and the '.join(rng.choice(words[topic], 2))}."
                for row, topic in enumerate(topics)
            ],
            "embedding": list(
                (rng.normal(size=(3, 64))[topics] + 0.5 * rng.normal(size=(600, 64))).astype("f4")
            ),
        }
    )
    documents.to_parquet(tmp_path / "documents.parquet")
    command(*arguments("documents.parquet"))

    mapped = pd.read_parquet(tmp_path / "map.parquet")
    joined = documents.assign(topic=topics).merge(mapped, on="id", validate="one_to_one")
    assert len(joined) == 600
    assert joined.groupby("cluster")["topic"].nunique().tolist() == [1] * 3
    assert (tmp_path / "documents.html").stat().st_size > documents["text"].str.len().sum()
