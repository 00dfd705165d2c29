"""Every code block of the manual runs, among the files that examples/simulate.py writes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import nembed

ROOT = Path(__file__).parents[1]
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# These build or install nembed, or run these very tests, so one of the scripts has to run them instead.
SET_UP = ("cargo ", "pip ", "R CMD ", "tests/")
SCRIPTS = [".ci/run", "tests/check-install.sh"]


def blocks(page):
    """Each block's language, first line and code. An indented block has no language."""
    tokens = MarkdownIt().parse((ROOT / page).read_text("utf-8"))
    return [(one.info, one.map[0] + 1, one.content) for one in tokens if one.type in ("fence", "code_block")]


def without_comment(line):
    return line.partition(" #")[0].strip()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    subprocess.run([sys.executable, ROOT / "examples" / "simulate.py", folder], check=True)
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


def run_shell(code):
    scripted = {line.strip() for name in SCRIPTS for line in (ROOT / name).read_text("utf-8").splitlines()}
    lines = code.splitlines()
    assert {without_comment(line) for line in lines if line.startswith(SET_UP)} <= scripted
    script = "\n".join(line for line in lines if not line.startswith(SET_UP))
    folders = [Path(os.environ["NEMBED_BIN"]).parent, Path(sys.executable).parent, os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(map(str, folders))}
    subprocess.run(["bash", "-euxo", "pipefail", "-c", script], check=True, env=environment)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_code_of_a_page_runs(page, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "demo"))
    names, in_r = {}, []
    for language, line, code in blocks(page):
        if language == "sh":
            run_shell(code)
        elif language == "python":
            # The blank lines make a traceback point into the page.
            exec(compile("\n" * line + code, ROOT / page, "exec"), names)
        elif language == "r":
            in_r.append(code)
        elif language == "rust":
            doctests = (ROOT / "crates/nembed-plot/src/lib.rs").read_text("utf-8")
            assert f'include_str!("../../../{page}")' in doctests, "cargo test would not run this block"
        else:
            assert language == "text", f"{page}:{line} must be marked sh, python, r, rust or text"
    if in_r:
        if "NEMBED_RSCRIPT" not in os.environ:
            pytest.skip("the R package is not installed")
        subprocess.run([os.environ["NEMBED_RSCRIPT"], "-"], input="".join(in_r), text=True, check=True)
    if page == "docs/getting-started.md":
        assert names["scores"]["label_accuracy"] > 0.9


def test_the_python_reference_has_every_public_name():
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    assert set(re.findall(r"^::: nembed\.(\w+)$", page, re.MULTILINE)) == {*nembed.__all__, "dask"}
