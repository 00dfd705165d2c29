#!/usr/bin/env bash
# Installs nembed in each way that the manual offers, into clean places outside the checkout, and makes a map
# with each.
#
#   tests/check-install.sh [checkout] [wheel] [sdist] [git] [cargo] [r]     (default: all six)
#
# The last needs R with the packages that r/DESCRIPTION suggests, remotes and pandoc.
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
url="file://$repository"
commit=$(git -C "$repository" rev-parse HEAD)
# Cargo judges freshness by file times, so builds that share a target folder must have the same sources.
git -C "$repository" diff --quiet HEAD || { echo "commit your changes first: the git installs cannot see them" >&2; exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# One target folder, so that the dependencies are compiled once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}
unset PYTHONPATH VIRTUAL_ENV
cd "$work"

check_command() {
    awk 'BEGIN { print "a,b,c"; for (i = 0; i < 120; i++) print i % 3 * 20 + i % 7 "," i % 11 "," i % 13 }' >counts.csv
    rm -f map.csv map.png
    "$1" psne counts.csv -o map.csv --plot map.png --quiet
    test "$(wc -l <map.csv)" -eq 121
    test -s map.png
}

# Installs its argument into a new environment, and runs the package and the command there.
check_package() {
    rm -rf venv
    python3 -m venv venv
    venv/bin/pip install --quiet --disable-pip-version-check --no-compile "$1"
    venv/bin/python - <<'PYTHON'
from importlib.resources import files

import numpy as np

import nembed

assert files("nembed").joinpath("py.typed").is_file() and files("nembed").joinpath("_core.pyi").is_file()
labels = np.arange(300) % 3
X = np.random.default_rng(0).poisson(0.5 + 5 * (np.arange(30) // 10 == labels[:, None]))
for method in (nembed.PSNE, nembed.TSNE, nembed.UMAP):
    model = method().fit(X)
    assert nembed.quality(X, model.embedding_, labels)["label_accuracy"] > 0.95
assert b"<script" in nembed.plot(model, labels, X=X).render("html")
PYTHON
    check_command venv/bin/nembed
}

# Runs its arguments, which install the R package, with an empty library, and makes a map.
check_r() {
    rm -rf "$R_LIBS" && mkdir "$R_LIBS"
    "$@"
    Rscript -e 'stopifnot(summary(nembed::umap(iris))$scores[["label_accuracy"]] > 0.9)'
}

r_from_checkout() (
    cd "$repository"
    R CMD INSTALL --clean r
)

# Builds a distribution into ./dist with a maturin of its own.
build() {
    test -d tools || { python3 -m venv tools && tools/bin/pip install --quiet --disable-pip-version-check maturin; }
    (cd "$repository" && "$work/tools/bin/maturin" "$@" --out "$work/dist")
}

(($#)) || set -- checkout wheel sdist git cargo r
for way in "$@"; do
    case $way in
    checkout)
        # tests/test_manual.py looks for the manual's set-up commands here, each on a line of its own.
        python3 -m venv manual
        (
            source manual/bin/activate
            export CARGO_INSTALL_ROOT=$work/installed
            cd "$repository"
            rm -f demo/counts.png
            cargo run --release -- demo counts
            test -s demo/counts.png
            cargo install --locked --path crates/nembed-cli
            pip install '.[examples]'
            python examples/simulate.py "$work/demo"
        )
        check_command installed/bin/nembed
        check_command manual/bin/nembed
        ;;
    wheel)
        build build --release --locked
        check_package dist/nembed-*-abi3-*.whl
        ;;
    sdist)
        # An sdist's files are backdated, and would pass for those of any older build in the target folder.
        build build --release --locked
        build sdist
        check_package dist/nembed-*.tar.gz
        ;;
    git) check_package "git+$url@$commit" ;;
    cargo)
        cargo install --quiet --locked --git "$url" --rev "$commit" --root cargo nembed-cli
        check_command cargo/bin/nembed
        ;;
    r)
        export R_LIBS=$work/library
        check_r r_from_checkout
        R CMD build "$repository/r"
        check_r R CMD INSTALL nembed_*.tar.gz
        R CMD check --no-manual nembed_*.tar.gz
        if grep WARNING nembed.Rcheck/00check.log; then exit 1; fi
        check_r Rscript -e "remotes::install_git('$url', subdir = 'r', git = 'external', upgrade = 'never')"
        ;;
    *)
        echo "unknown way to install: $way" >&2
        exit 2
        ;;
    esac
    echo "ok: $way"
done
