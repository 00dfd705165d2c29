# Builds the wheels, the sdist and the command for each platform, and makes a map with each.
# A version tag also gathers them in a draft release. Nothing is published without a person.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: stable
  # The first macOS for Arm. Otherwise the C libraries would be built for the runner's own version.
  MACOSX_DEPLOYMENT_TARGET: "11.0"
  # Users then need no Visual C++ runtime.
  CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BUILD_COMMAND: cargo build --release --locked --package nembed-cli --target ${{ matrix.target }}
    steps:
      # Text files are compiled in, and must have the same bytes everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --locked --out dist
          rust-toolchain: stable
          manylinux: "2_28"
          # In the wheel's container, the command too needs only glibc 2.28.
          before-script-linux: ${{ env.BUILD_COMMAND }}
      - name: Build the command
        if: runner.os != 'Linux'
        run: ${{ env.BUILD_COMMAND }}
      - name: Pack the command with its licenses
        run: |
          folder=nembed-$TARGET
          mkdir "$folder"
          cp "target/$TARGET/release/nembed$SUFFIX" README.md LICENSE crates/nembed-cli/licenses/NOTICES.txt "$folder"
          tar -czf "dist/$folder.tar.gz" "$folder"
          "$folder/nembed" demo counts
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - name: Check what the command and the wheel need of the system
        run: |
          python -m pip install lief
          python tests/check_linkage.py "nembed-$TARGET/nembed$SUFFIX" dist/*.whl
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl pandas pytest
          python -m pytest tests/test_estimators.py tests/test_stored_models.py
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
          rust-toolchain: stable
      - name: Test the sdist
        run: |
          python -m pip install dist/*.tar.gz
          nembed demo counts
      - uses: actions/upload-artifact@v5
        with:
          name: sdist
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [build, sdist]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Check that the tag names the version
        run: test -f "dist/nembed-${GITHUB_REF_NAME#v}.tar.gz"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
