name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    name: Every lint and test
    runs-on: ubuntu-latest
    # The tests install Debian's Chromium, Java and software GPU.
    container: rust:1.100-bookworm
    steps:
      - uses: actions/checkout@v6
      - run: apt-get update && apt-get install --yes python3-venv
      - run: rustup component add clippy rustfmt
      - run: bash .ci/run

  libraries:
    name: The libraries' tests on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable
      # The crates that are left out need a GPU, Python or Linux.
      - run: cargo test --locked --workspace --exclude gbt-cli --exclude gbt-fuzz --exclude gbt-gpu --exclude gbt-python

  crates:
    name: The packages and cargo install
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable
      - run: cargo package --locked --workspace --exclude gbt-bench --exclude gbt-capi --exclude gbt-fuzz --exclude gbt-python --exclude xtask
      - run: cargo install --locked --path crates/gbt-cli
      - run: gbt train examples/data/houses.csv --target price

  python:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: source, os: ubuntu-latest, command: sdist }
          - { name: linux-x86_64, os: ubuntu-latest, command: build }
          - { name: linux-aarch64, os: ubuntu-24.04-arm, command: build }
          - { name: macos-x86_64, os: macos-15-intel, command: build }
          - { name: macos-aarch64, os: macos-latest, command: build }
          - { name: windows-x86_64, os: windows-latest, command: build }
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable
      - uses: PyO3/maturin-action@v1
        with:
          command: ${{ matrix.command }}
          args: --manifest-path crates/gbt-python/Cargo.toml --out dist ${{ matrix.command == 'build' && '--release --locked' || '' }}
          manylinux: ${{ matrix.command == 'build' && 'auto' || '' }}
      - name: Install it, train and predict
        run: |
          python -m pip install dist/*
          gbt train examples/data/houses.csv --target price
          python -c 'import gbt; print(gbt.load("model.gbt").predict("examples/data/houses-valid.csv")[:5])'
      - uses: actions/upload-artifact@v6
        with:
          name: gbt-${{ matrix.name }}
          path: dist
