"""The worked examples run, and show what the manual says that they show."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs an example in an empty folder, and returns its printed figures and the files that it wrote."""

    def run(name):
        monkeypatch.chdir(tmp_path)
        runpy.run_path(str(ROOT / "examples" / name))
        figures = re.findall(r"^(.+): ([\d.]+)$", capsys.readouterr().out, re.MULTILINE)
        return {name: float(value) for name, value in figures}, {path.name for path in tmp_path.iterdir()}

    return run


def test_single_cells(run):
    figures, files = run("single_cells.py")
    assert files == {"cells.h5ad", "cells.html"}
    assert min(value for name, value in figures.items() if "cell_type" in name) > 0.95
    assert figures["p-SNE, raw counts, batch accuracy"] > 0.9
    assert max(figures["t-SNE, corrected, batch accuracy"], figures["UMAP, corrected, batch accuracy"]) < 0.65


def test_text(run):
    figures, files = run("text.py")
    assert files == {"topics.png", "topics.nembed"}
    assert min(figures["known topics, accuracy"], figures["unseen topic, AUC of novelty"]) > 0.95
    assert figures["unseen topic, marked as novel"] > 0.9


def test_spikes(run):
    figures, files = run("spikes.py")
    assert files == {"ring.png", "ring.html"}
    assert figures["median decoding error in degrees"] < 8
