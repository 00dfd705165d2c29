"""FlowIO against the FCS files that the command writes."""

import os
from pathlib import Path

import flowio
import numpy as np
import pandas as pd
import pytest
from test_anndata import embed

DATA = os.environ.get("NEMBED_DATA")
SAMPLES = sorted(Path(DATA).glob("formats/fcs/*")) if DATA else []

pytestmark = [
    pytest.mark.skipif(not os.environ.get("NEMBED_BIN"), reason="NEMBED_BIN is not set"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]


def frame(file, preprocess=False):
    return pd.DataFrame(file.as_array(preprocess=preprocess), columns=file.pnn_labels)


def amplified(file):
    """The values with the amplifiers undone that flowCore undoes, which are those of integers."""
    values = file.as_array(preprocess=False)
    for number, channel in file.channels.items():
        decades, zero = channel["pne"]
        if decades > 0 and file.data_type == "I":
            values[:, number - 1] = zero * 10 ** (decades * values[:, number - 1] / channel["pnr"])
    return values


def as_flowcore_reads(file):
    """The values by the rules of flowCore's `read.FCS`. It fails where that would stop."""
    assert file.version in ["2.0", "3.0", "3.1"]
    assert not any("\0" in key + value for key, value in file.text.items())
    if file.text.get("transformation") == "custom":
        assert all(f"flowcore_p{n}r{end}" in file.text for n in file.channels for end in ["min", "max"])
    if "transformation" in file.text:
        return file.as_array(preprocess=False)
    assert not np.isnan(file.events).any()
    assert (file.as_array(preprocess=False) <= file.pnr_values).all()
    return amplified(file)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_real_file_keeps_its_values_and_their_meaning(sample, tmp_path):
    offsets = (
        {"use_header_offsets": True} if "wrong_text" in sample.name else {"ignore_offset_discrepancy": True}
    )
    old = flowio.FlowData(sample, ignore_offset_error=True, nextdata_offset=0, **offsets)
    new = flowio.FlowData(embed(sample, tmp_path / "out.fcs", "--subsample", "200", "--n-epochs", "2"))
    events = frame(new)["event"].astype(int)
    assert len(events) == min(200, old.event_count)
    assert new.pns_labels[: old.channel_count] == [stain.strip() for stain in old.pns_labels]
    assert new.text.get("spill") == old.text.get("spill")
    if old.text.get("timestep", "1")[0] == "x":
        del old.text["timestep"]
    linear = [number - 1 for number, channel in old.channels.items() if channel["pne"][0] == 0]
    np.testing.assert_array_equal(frame(new).to_numpy()[:, linear], frame(old).to_numpy()[events][:, linear])
    np.testing.assert_allclose(new.as_array()[:, : old.channel_count], old.as_array()[events], rtol=1e-7)
    np.testing.assert_allclose(
        as_flowcore_reads(new)[:, : old.channel_count], amplified(old)[events], rtol=1e-7
    )


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_nembed_reads_its_output_as_it_read_the_real_file(sample, tmp_path):
    fit = ["--subsample", "60", "--n-epochs", "2"]
    first = pd.read_csv(embed(sample, tmp_path / "first.csv", *fit))
    again = pd.read_csv(embed(embed(sample, tmp_path / "out.fcs", *fit), tmp_path / "again.csv", *fit))
    markers = first.columns[4:]
    assert list(again.columns[4:]) == list(markers)
    np.testing.assert_array_equal(again[[*markers, "x", "y"]], first[[*markers, "x", "y"]])


def test_equal_events_from_files_of_different_sizes(tmp_path):
    rng, channels = np.random.default_rng(0), ["FSC-A", "FITC-A", "PE-A"]
    files = {tmp_path / f"{size}.fcs": rng.gamma(1, 900, (size, 3)).astype("f4") for size in [40, 300, 2000]}
    for path, values in files.items():
        with path.open("wb") as file:
            flowio.create_fcs(file, values.ravel(), channels, ["", "CD3", "CD4/CD8"])
    first, *others = files
    new = flowio.FlowData(embed(first, tmp_path / "out.fcs", *others, "--subsample", "40"))
    table, found = pd.read_csv(embed(first, tmp_path / "out.csv", *others, "--subsample", "40")), frame(new)
    assert new.pns_labels[1:3] == ["CD3", "CD4/CD8"]
    np.testing.assert_array_equal(
        found[["umap_1", "umap_2", "event"]], table[["x", "y", "event"]].astype("f4")
    )
    for number, (path, values) in enumerate(files.items(), 1):
        own = found[found["file"] == number]
        assert list(table["file"][own.index]) == [path.name] * 40
        np.testing.assert_array_equal(own[channels], values[own["event"].astype(int)])
